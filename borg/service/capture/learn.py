"""Learn from saved runs, and count the errors that agents keep meeting."""

import tempfile
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing, contextmanager, nullcontext
from dataclasses import dataclass, field
from pathlib import Path

from borg.capture import readers
from borg.capture.episode import Episode
from borg.capture.events import Start
from borg.capture.runs import Run, read_runs
from borg.config import DATABASE_FILE
from borg.errors import InvalidInput
from borg.service.capture import episodes, known_failures
from borg.service.capture.withdrawal import withdraw
from borg.service.core.home import Home
from borg.service.core.workspace import Workspace
from borg.service.session import Session
from borg.store.sqlite import SqliteDatabase
from borg.trace.fields import Document

MAX_RECURRING = 10


@dataclass
class Recurring:
    error: str
    conversations: int = 0
    failures: int = 0
    tool_calls: int = 0
    trace_id: str = ""


@dataclass
class LearnReport:
    dry_run: bool
    files: int = 0  # that held a run
    runs: int = 0
    private: int = 0
    skipped: int = 0  # files that are not runs
    problems: list[str] = field(default_factory=list)
    failures: int = 0
    created: int = 0
    merged: int = 0
    unchanged: int = 0
    not_stored: dict[str, int] = field(default_factory=dict)
    traces: list[Document] = field(default_factory=list)  # those created
    recurring: list[Recurring] = field(default_factory=list)
    failures_by_folder: dict[str, int] = field(default_factory=dict)  # to choose a project to report on; not shown


def run_files(paths: Sequence[Path]) -> list[Path]:
    """The files at or under the paths, or with none, in the user's own history."""
    if not paths and not (paths := readers.history()):
        raise InvalidInput(
            "found no history of Claude Code, Codex, Copilot CLI, Gemini CLI, OpenCode or OpenHands; "
            "name a file or folder of runs"
        )
    return readers.files(paths)


def learn(
    session: Session, files: list[Path], *, dry_run: bool = False, progress: Callable[[], None] = lambda: None
) -> LearnReport:
    """`progress` is called after each file."""
    report, tally = LearnReport(dry_run), _Tally()
    with _copy(session) if dry_run else nullcontext(session.home) as home:
        for file in read_runs(files, session.home.scrubber, session.home.path):
            report.files += bool(file.runs)
            report.skipped += not file.runs
            if file.problem:
                report.problems.append(f"{file.path}: {file.problem}")
            for run in file.runs:
                report.runs += 1
                if run.private:
                    report.private += 1
                    if run.asked_privacy and not dry_run:
                        withdraw(session, run.start)
                else:
                    caller = session.caller._replace(rater=episodes.rater_of(run.start), agent=run.start.agent)
                    _learn_run(Session(caller, home).open(seeds=False), run, report, tally)
            progress()
    report.not_stored = dict(Counter(report.not_stored).most_common())
    report.recurring = tally.recurring()
    return report


def _learn_run(target: Workspace, run: Run, report: LearnReport, tally: "_Tally") -> None:
    recipes: dict[str, Document] = {}  # A recipe is saved again each time that its chain grows.
    new_recipes: set[str] = set()
    for episode in run.episodes:
        closed = episodes.close(target, run.start, episode)
        if closed.recipe and closed.recipe.trace:
            recipes[closed.recipe.trace["id"]] = closed.recipe.trace
            new_recipes |= {closed.recipe.trace["id"]} if closed.recipe.status == "created" else set()
        is_new = tally.add(run.start, episode, closed.trace["id"] if closed.trace else "")
        report.failures += is_new
        if closed.status == "created" and closed.trace:
            report.created += 1
            report.traces.append(target.scrubber.value(closed.trace))
        elif closed.status == "merged":
            report.merged += 1
        elif is_new and closed.status == "unchanged":
            report.unchanged += 1
        elif is_new:
            reason = closed.reason or "forgotten earlier"
            report.not_stored[reason] = report.not_stored.get(reason, 0) + 1
    report.created += len(new_recipes)
    report.traces += [target.scrubber.value(recipes[trace_id]) for trace_id in sorted(new_recipes)]
    report.failures_by_folder[run.start.cwd] = report.failures_by_folder.get(run.start.cwd, 0) + len(run.episodes)
    _expire_known_failures(target, run)


def _expire_known_failures(target: Workspace, run: Run) -> None:
    """A pass with no time cannot be placed after a failure, so it counts for nothing."""
    project_id = episodes.project_of_run(target, run.start)["id"]
    for part, time in run.passed.values():
        if time:
            known_failures.expire(target.database, project_id, [part], episodes.moment_of(time))


class _Tally:
    """What each error cost, with copies of a run counted once."""

    def __init__(self) -> None:
        self._errors: dict[str, Recurring] = {}
        self._seen: set[object] = set()

    def add(self, start: Start, episode: Episode, trace_id: str) -> bool:
        """False for an episode that another file has already given."""
        names = {(start.conversation, start.thread, episode.key, episode.first_call), *episode.marks}
        is_copy = not self._seen.isdisjoint(names)
        self._seen |= names
        if is_copy:
            return False
        if not episode.ignored:
            entry = self._errors.setdefault(episode.key, Recurring(episode.headline))
            entry.conversations += (start.conversation, episode.key) not in self._seen
            self._seen.add((start.conversation, episode.key))
            entry.failures += episode.times
            entry.tool_calls += episode.calls
            entry.trace_id = entry.trace_id or trace_id
        return True

    def recurring(self) -> list[Recurring]:
        repeated = [entry for entry in self._errors.values() if entry.failures > 1]
        return sorted(repeated, key=lambda entry: (-entry.conversations, -entry.tool_calls))[:MAX_RECURRING]


@contextmanager
def _copy(session: Session) -> Iterator[Home]:
    """A dry run does all the work, on a copy of the store in a private folder that is thrown away."""
    with tempfile.TemporaryDirectory() as folder, closing(Home(folder, database="")) as copy:
        copy.config = session.home.config
        if session.home.has_store and isinstance(database := session.open(seeds=False).database, SqliteDatabase):
            database.back_up(Path(folder, DATABASE_FILE))
        yield copy
