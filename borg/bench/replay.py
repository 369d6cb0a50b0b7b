"""Replay: take runs in time order, and count the failures that an earlier run's trace would have matched.

This is coverage. Whether a hint would have saved any work is not measured here.
"""

import tempfile
from collections.abc import Sequence
from datetime import datetime
from pathlib import Path
from typing import Any

from borg.capture.episode import Episode
from borg.capture.runs import Run, read_runs
from borg.match.lookup import find
from borg.match.rank import Situation
from borg.service.capture import episodes
from borg.service.capture.learn import run_files
from borg.service.core.caller import Caller, EntryPoint
from borg.service.core.home import Home
from borg.service.core.workspace import Workspace
from borg.service.session import Session
from borg.signature import extract


def replay(paths: Sequence[Path] = ()) -> dict[str, Any]:
    """With no paths, the user's own history. The store is a scratch one without seeds; the user's is not opened."""
    own = Home()
    runs: list[tuple[float, Run]] = []
    for file in read_runs(run_files(paths), own.scrubber):
        public = [r for r in file.runs if not r.private]
        runs += [(file.path.stat().st_mtime, run) for run in public]
    # Runs overlap in time, so it is their failures that are put in order.
    timeline = [(_seconds(e.time, saved), run, e) for saved, run in runs for e in run.episodes if not e.ignored]
    timeline.sort(key=lambda entry: entry[0])
    failures = repeated = matched = 0
    seen: set[str] = set()
    met_in: dict[str, set[str]] = {}
    learned_in: dict[str, set[str]] = {}
    unsolved: list[tuple[float, Run, Episode]] = []
    with tempfile.TemporaryDirectory() as home, Session(Caller(EntryPoint.BENCH), home) as session:
        session.home.config = own.config
        store = session.open(seeds=False)

        def learn_until(moment: float) -> None:
            """A trace exists from when its command passed, which is after the failure."""
            for entry in [entry for entry in unsolved if entry[0] <= moment]:
                unsolved.remove(entry)
                if trace := episodes.close(store, entry[1].start, entry[2]).trace:
                    learned_in.setdefault(trace["id"], set()).add(entry[1].start.conversation)

        for moment, run, episode in timeline:
            learn_until(moment)
            if episode.resolved:
                unsolved.append((_seconds(episode.passed_at, moment), run, episode))
            marks, conversation = episodes.marks_of(run.start, episode), run.start.conversation
            if seen.isdisjoint(marks):
                failures += 1
                repeated += bool(met_in.get(episode.key, set()) - {conversation})
                matched += any(learned_in.get(found, set()) - {conversation} for found in _matches(store, run, episode))
                met_in.setdefault(episode.key, set()).add(conversation)
            seen.update(marks)
        learn_until(float("inf"))
    return {
        "runs": len(runs),
        "failures": failures,
        "seen_in_an_earlier_run": repeated,
        "matched_by_an_earlier_trace": matched,
        "coverage": round(matched / failures, 4) if failures else None,
        "traces": len(learned_in),
    }


def _matches(store: Workspace, run: Run, episode: Episode) -> list[str]:
    situation = Situation(episode.key, episodes.project_of_run(store, run.start)["id"], episode.environment)
    return [item.stored.id for item in find(store.database, extract(episode.error), situation, 5) if item.verdict.match]


def _seconds(time: str, otherwise: float) -> float:
    try:
        return datetime.fromisoformat(time).timestamp()
    except (ValueError, OverflowError):
        return otherwise
