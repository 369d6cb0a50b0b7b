"""Reads saved runs into their episodes. A run is streamed; only its episodes are held."""

from collections.abc import Callable, Collection, Iterable, Iterator
from dataclasses import dataclass, field
from itertools import islice
from pathlib import Path

from borg.capture import readers
from borg.capture.cleaning import cleaner, owners
from borg.capture.engine import Engine
from borg.capture.episode import Episode
from borg.capture.events import Command, Event, Prompt, Start, Step
from borg.capture.privacy import Ignored, asks_privacy
from borg.capture.readers.source import Source
from borg.scrub import Scrubber
from borg.text import digest

# Two runs that begin with this many identical commands are copies of one.
DISTINCTIVE_COMMANDS = 10


@dataclass
class Run:
    start: Start
    private: bool = False
    asked_privacy: bool = False  # by a prompt of its own
    episodes: list[Episode] = field(default_factory=list)


@dataclass
class RunFile:
    path: Path
    runs: list[Run] = field(default_factory=list)
    problem: str = ""  # why some or all of it was not read


def read_runs(paths: list[Path], scrubber: Scrubber) -> Iterator[RunFile]:
    # One user's name turns up in another's run, as a reviewer or in a module's path.
    names = {name for path in paths for name in _owners(path)}
    private: set[str] = set()
    for path in paths:
        found = RunFile(path)
        source = Source(path)
        try:
            if path.suffix == ".zst":
                found.problem = "compressed with zstd; unpack it first"
            else:
                found.runs = list(_runs(readers.read(source) or (), scrubber, names))
        except OSError as error:
            found.problem = f"cannot be read: {error.strerror or error}"
        if found.runs and source.damaged:
            source.note("cut short or damaged; the rest was read")
        found.problem = found.problem or "; ".join(source.notes)
        private.update(run.start.conversation for run in found.runs if run.private)
        for run in found.runs:
            run.private |= run.start.conversation in private or _parent_is_private(path)
        yield found


def is_private(transcript: Path) -> bool:
    """Whether a prompt in this file opts out."""
    try:
        events = readers.read(Source(transcript)) if transcript.is_file() else None
        return any(isinstance(event, Prompt) and asks_privacy(event.text) for event in events or ())
    except OSError:
        return False


def _parent_is_private(path: Path) -> bool:
    """Claude Code keeps SESSION/subagents/NAME.jsonl beside SESSION.jsonl."""
    folder = path.resolve().parent
    return folder.name == "subagents" and is_private(folder.parent.with_name(f"{folder.parent.name}.jsonl"))


def _owners(path: Path) -> set[str]:
    try:
        starts = islice(readers.read(Source(path)) or (), 1)
        return {name for start in starts if isinstance(start, Start) for name in owners(start.cwd)}
    except OSError:
        return set()


def _runs(events: Iterable[Event], scrubber: Scrubber, names: Collection[str]) -> Iterator[Run]:
    follower = None
    for event in events:
        if isinstance(event, Start):
            if follower:
                yield follower.finish()
            follower = _Follower(event, cleaner(scrubber, {*names, *owners(event.cwd)}))
        elif follower and isinstance(event, Prompt):
            follower.prompt(event.text)
        elif follower and not isinstance(event, Prompt):
            follower.step(event)
    if follower:
        yield follower.finish()


class _Follower:
    def __init__(self, start: Start, clean: Callable[[str], str]) -> None:
        self._run = Run(start, private=Ignored(start.cwd).everything)
        self._engine = Engine({}, start.cwd, clean)
        self._history, self._commands, self._task = "", 0, ""

    def prompt(self, text: str) -> None:
        self._run.asked_privacy |= asks_privacy(text)
        self._run.private |= self._run.asked_privacy
        self._task = self._task or digest(text)

    def step(self, step: Step) -> None:
        run = self._run
        if run.private:
            return
        if isinstance(step, Command):
            self._history, self._commands = digest(self._history, step.command), self._commands + 1
            if not run.start.cwd and step.cwd:
                run.start = run.start._replace(cwd=step.cwd)
            if step.cwd != run.start.cwd and Ignored(step.cwd).everything:
                run.private = True
        progress = self._engine.feed(step)
        run.episodes += progress.closed
        if episode := progress.opened:
            if self._commands >= DISTINCTIVE_COMMANDS:
                episode.marks.append(digest(self._history, episode.key))
            if not run.start.conversation:
                # Benchmark runs have no id. This one is the same for a copy that was cut short.
                run.start = run.start._replace(conversation=digest(run.start.remote, self._task, self._history))

    def finish(self) -> Run:
        self._run.episodes = sorted(self._run.episodes + self._engine.finish(), key=lambda episode: episode.first_call)
        return self._run
