"""The hooks' total time over real conversations: saved runs are replayed through one real process for each event.

No command of a run is executed. The project is a git repository without files, so a hook that asks git for changes
gets a quicker answer than in a large checkout.
"""

import json
import subprocess
from collections import defaultdict
from collections.abc import Iterable, Sequence
from pathlib import Path
from statistics import fmean, median
from typing import NamedTuple

from borg.bench.homes import scratch_home
from borg.bench.hook_payloads import Payload, payloads_of
from borg.bench.processes import BARE_PYTHON, Finished, Install
from borg.bench.results import Figure, Result, Row
from borg.capture import readers
from borg.capture.events import Event, Start
from borg.capture.readers.source import Source
from borg.capture.runs import read_runs
from borg.errors import BorgError, InvalidInput
from borg.faults import read_faults
from borg.service.capture.learn import run_files
from borg.service.core.home import Home
from borg.text import digest

MAX_CONVERSATIONS = 30
_HOOKS_PER_BARE_PYTHON = 4


class _Timed(NamedTuple):
    conversation: int
    event: str
    hook: Finished
    bare: Finished  # The latest run of a bare Python before it.


def hook_time(paths: Sequence[Path] = ()) -> Result:
    """With no paths, the user's own history. The home is a scratch one with the seeds, which learns as it goes."""
    if not (conversations := _newest_conversations(run_files(paths))):
        raise InvalidInput("found no saved run to replay; private ones are left out")
    timed: list[_Timed] = []
    with scratch_home() as home:
        install = Install(home)
        for number, events in enumerate(conversations):
            project = _scratch_project(home.parent, events)
            timed += _replay(install, number, payloads_of(events, str(project)))
        if faults := read_faults(home):  # A broken hook exits 0 and seems fast.
            raise BorgError(f"a hook failed while it was timed: {faults[-1]['message']}")
    return Result(figures=_figures(timed), tables={"By event": _by_event(timed)})


def _newest_conversations(files: list[Path]) -> list[list[Event]]:
    """Oldest first. A file that holds a private run is left out."""
    found: dict[str, list[list[Event]]] = defaultdict(list)
    for file in read_runs(sorted(files, key=lambda path: -path.stat().st_mtime), Home().scrubber):
        if not file.runs or any(run.private for run in file.runs):
            continue
        for event in readers.read(Source(file.path)) or ():
            if isinstance(event, Start):
                part: list[Event] = []
                # A subagent's part comes after its parent's, which may be in another file.
                parts = found[event.conversation or str(file.path)]
                parts.insert(len(parts) if event.thread else 0, part)
            part.append(event)
        if len(found) >= MAX_CONVERSATIONS:
            break
    newest = list(found.values())[:MAX_CONVERSATIONS]
    return [[event for part in parts for event in part] for parts in reversed(newest)]


def _scratch_project(parent: Path, events: list[Event]) -> Path:
    """Conversations that worked in one folder get the same one, so that the later are briefed."""
    folder = parent / digest(next(event.cwd for event in events if isinstance(event, Start)))
    if not folder.exists():
        folder.mkdir()
        git = ["git", "-c", "user.name=Bench", "-c", "user.email=bench@example.org", "-c", "commit.gpgsign=false"]
        for arguments in (["init"], ["commit", "--allow-empty", "--no-verify", "-m", "Start"]):
            subprocess.run([*git, *arguments], cwd=folder, capture_output=True, check=True)
    return folder


def _replay(install: Install, conversation: int, payloads: Iterable[Payload]) -> list[_Timed]:
    timed = []
    for position, payload in enumerate(payloads):
        if position % _HOOKS_PER_BARE_PYTHON == 0:
            bare = install.run(*BARE_PYTHON)
        sent = json.dumps(payload | {"session_id": f"conversation-{conversation}"})
        hook = install.borg("hook", "claude-code", stdin=sent)
        timed.append(_Timed(conversation, payload["hook_event_name"], hook, bare))
    return timed


def _figures(timed: list[_Timed]) -> dict[str, Figure]:
    conversations = defaultdict(list)
    for item in timed:
        conversations[item.conversation].append(item)
    count = len(conversations)
    seconds = [sum(item.hook.seconds for item in items) for items in conversations.values()]
    bare_seconds = [sum(item.bare.seconds for item in items) for items in conversations.values()]
    figures = {
        "hooks_per_conversation": Figure(value=round(len(timed) / count, 1), count=count),
        # Reported beside the times, since hooks that no longer say anything would seem fast.
        "replies_per_conversation": Figure(value=round(_replies(timed) / count, 1), count=count),
        "hooks_vs_python": Figure(value=round(sum(seconds) / sum(bare_seconds), 2), kind="machine", count=len(timed)),
    }
    for name, summarise in (("mean", fmean), ("median", median), ("max", max)):
        baselines = {"bare Python": round(summarise(bare_seconds), 1)}
        figures[f"conversation_{name}_s"] = Figure(
            value=round(summarise(seconds), 1), kind="machine", count=count, baselines=baselines
        )
    if (ratio := _cpu_ratio(timed)) is not None:
        figures["hooks_cpu_vs_python"] = Figure(value=ratio, kind="ratio", count=len(timed))
    return figures


def _by_event(timed: list[_Timed]) -> list[Row]:
    total = sum(item.hook.seconds for item in timed)
    rows: list[Row] = []
    for event in sorted({item.event for item in timed}):
        items = [item for item in timed if item.event == event]
        rows.append(
            {
                "event": event,
                "hooks": len(items),
                "replies": _replies(items),
                "median_ms": round(median(item.hook.seconds for item in items) * 1000),
                "cpu_vs_python": _cpu_ratio(items),
                "share_of_time": round(sum(item.hook.seconds for item in items) / total, 2),
            }
        )
    return rows


def _replies(timed: list[_Timed]) -> int:
    return sum(bool(item.hook.output) for item in timed)


def _cpu_ratio(timed: list[_Timed]) -> float | None:
    """None where the CPU time of a child is not known, as on Windows."""
    bare = sum(item.bare.cpu_seconds for item in timed)
    return round(sum(item.hook.cpu_seconds for item in timed) / bare, 2) if bare else None
