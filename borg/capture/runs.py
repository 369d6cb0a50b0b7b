"""Reads saved runs into their episodes. A run is streamed; only its episodes are held."""

import os
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

from borg.capture import opt_out, readers
from borg.capture.cleaning import cleaner, owners
from borg.capture.engine import Engine, Progress
from borg.capture.episode import Episode
from borg.capture.events import Command, Event, Prompt, Start, Step
from borg.capture.lineage import private_conversations
from borg.capture.opt_out import Reason
from borg.capture.privacy import asks_privacy
from borg.capture.readers.source import Source
from borg.capture.shell import Part
from borg.capture.subagents import interleave
from borg.config import find_home
from borg.project.remotes import addresses
from borg.scrub import Scrubber
from borg.text import digest

# Two runs that begin with this many identical commands are copies of one.
DISTINCTIVE_COMMANDS = 10


@dataclass
class Run:
    start: Start
    opt_out: Reason = Reason.NONE
    episodes: list[Episode] = field(default_factory=list)
    passed: dict[str, tuple[Part, str]] = field(default_factory=dict)  # each check that passed, and when it last did

    @property
    def private(self) -> bool:
        return bool(self.opt_out)

    @property
    def asked_privacy(self) -> bool:
        return self.opt_out is Reason.PRIVATE


@dataclass
class RunFile:
    path: Path
    runs: list[Run] = field(default_factory=list)
    problem: str = ""  # why some or all of it was not read


def read_runs(paths: list[Path], scrubber: Scrubber, home: Path | None = None) -> Iterator[RunFile]:
    """`home` is the Borg home whose hooks may have seen a conversation opt out."""
    survey = _Survey(paths, find_home(home))
    for path in paths:
        found, source = RunFile(path), Source(path)
        try:
            if path.suffix == ".zst":
                source.note("compressed with zstd; unpack it first")
            else:
                found.runs = list(_runs(readers.read(source) or (), path, scrubber, survey))
        except OSError as error:
            source.note(f"cannot be read: {error.strerror or error}")
        if found.runs and source.damaged:
            source.note("cut short or damaged; the rest was read")
        for run in found.runs:
            if run.opt_out in (Reason.MAYBE_PRIVATE, Reason.MAYBE_IGNORED):
                source.note(f"left out, as {run.opt_out}")
        found.problem = "; ".join(source.notes)
        yield found


class _Survey:
    """What must be known about all the files before any of them is learned from."""

    def __init__(self, paths: list[Path], home: Path) -> None:
        self._home = home
        starts = {path: start for path in paths if (start := _first_start(path))}
        # One user's name turns up in another's run, as a reviewer or in a module's path.
        self.user_names = {name for start in starts.values() for name in owners(start.cwd)}
        self._paths = {start.thread or start.conversation: path for path, start in starts.items()}
        self._paths.pop("", None)
        # One conversation may be in several files: resumed, converted, or a subagent's part.
        self._first_conversation = {path: start.conversation for path, start in starts.items() if start.conversation}
        self._private = {name for path in self._first_conversation for name in _private_conversations(path)}
        with_remote = {(start.cwd, start.remote) for start in starts.values() if start.remote}
        self._ignored_remotes = {addresses(remote)[0] for cwd, remote in with_remote if opt_out.of_folder(cwd)}
        parents = {start.conversation: path for path, start in reversed(starts.items()) if not start.thread}
        # The file of each subagent that is read as a part of its parent's, and that parent's file.
        self.parent_of = {
            path: parents[start.conversation]
            for path, start in starts.items()
            if start.thread and start.conversation in parents and not self.reason_for_run(start, path)
        }

    def reason_for_run(self, start: Start, path: Path) -> Reason:
        # Where a file holds many conversations, each has prompts of its own.
        transcript = path if start.conversation == self._first_conversation.get(path) else None
        reason = opt_out.of_conversation(
            self._home, start.conversation, transcript, also_private=self._private.__contains__, elsewhere=self._paths
        )
        # OpenCode exports each session to a file of the user's choice, so a subagent's parent must be among these.
        if not reason and transcript and start.agent == "opencode" and start.conversation not in self._paths:
            return Reason.MAYBE_PRIVATE
        return reason or self.reason_for_folder(start, start.cwd)

    def reason_for_folder(self, start: Start, folder: str) -> Reason:
        if start.remote and not os.path.exists(folder) and addresses(start.remote)[0] in self._ignored_remotes:
            return Reason.IGNORED
        return opt_out.of_saved_folder(self._home, start, folder)


def _events(path: Path) -> Iterator[Event]:
    """What can be read of the file. A problem with it is reported when its own turn comes."""
    with suppress(OSError):
        yield from readers.read(Source(path)) or ()


def _first_start(path: Path) -> Start | None:
    return next((event for event in _events(path) if isinstance(event, Start)), None)


def _private_conversations(path: Path) -> set[str]:
    with suppress(OSError):
        return private_conversations(path)
    return set()


def _runs(events: Iterable[Event], path: Path, scrubber: Scrubber, survey: _Survey) -> Iterator[Run]:
    follower = None
    own_subagents = [_events(other) for other, parent in survey.parent_of.items() if parent == path]
    for event, thread in interleave(events, own_subagents):
        if isinstance(event, Start):
            before = follower.finish() if follower else None
            if before:
                yield before
            # A subagent follows its parent in the file, and neither need have an id.
            inherited = before.opt_out if before and event.thread and not event.conversation else Reason.NONE
            clean = cleaner(scrubber, {*survey.user_names, *owners(event.cwd)})
            follower = _Follower(Run(event, inherited or survey.reason_for_run(event, path)), clean, survey)
        elif follower and isinstance(event, Prompt):
            follower.prompt(event.text)
        elif follower and not isinstance(event, Prompt) and path not in survey.parent_of:
            follower.step(event, thread)
    if follower:
        yield follower.finish()


class _Follower:
    """Feeds one run to the engine, until it turns out to have opted out."""

    def __init__(self, run: Run, clean: Callable[[str], str], survey: _Survey) -> None:
        self._run, self._survey = run, survey
        self._engine = Engine({}, run.start.cwd, clean)
        self._folders = {run.start.cwd}
        self._history, self._commands, self._task = "", 0, ""

    def prompt(self, text: str) -> None:
        if asks_privacy(text):
            self._run.opt_out = Reason.PRIVATE
        self._task = self._task or digest(text)

    def step(self, step: Step, thread: str) -> None:
        run = self._run
        if run.private:
            return
        if isinstance(step, Command):
            self._history, self._commands = digest(self._history, step.command), self._commands + 1
            if not run.start.cwd and step.cwd:
                run.start = run.start._replace(cwd=step.cwd)
            if step.cwd not in self._folders:
                self._folders.add(step.cwd)
                run.opt_out = self._survey.reason_for_folder(run.start, step.cwd)
        progress = self._engine.feed(step, thread)
        run.episodes += progress.closed
        self._note_passes(step, progress)
        for episode in progress.opened:
            if self._commands >= DISTINCTIVE_COMMANDS:
                episode.marks.append(digest(self._history, episode.key))
            if not run.start.conversation:
                # Benchmark runs have no id. This one is the same for a copy that was cut short.
                run.start = run.start._replace(conversation=digest(run.start.remote, self._task, self._history))

    def _note_passes(self, step: Step, progress: Progress) -> None:
        if isinstance(step, Command):
            self._run.passed |= {part.plain: (part, step.time) for part in progress.passed}

    def finish(self) -> Run:
        self._run.episodes = sorted(self._run.episodes + self._engine.finish(), key=lambda episode: episode.first_call)
        return self._run
