"""The team's past conversations, from which an experiment's size and length are planned. Only counts are read."""

import time
from collections.abc import Sequence
from contextlib import suppress
from datetime import datetime
from pathlib import Path

from borg.capture import readers
from borg.capture.events import Command, Start, Step
from borg.capture.readers.source import Source
from borg.experiment.sizing import MIN_HISTORY, History, PastConversation, summarise
from borg.store.tallies import read_tallies

_MAX_FILES = 500  # The latest. More would slow `start` and say little more.


def read_history(home: Path, saved_runs: Sequence[Path] = ()) -> History:
    """From `saved_runs` if there are any. Else from what the hooks counted, or if that is little, the agents' files."""
    tallies = () if saved_runs else read_tallies(home)
    past = [PastConversation(t.started_at, t.calls, not t.error_open) for t in tallies if t.calls and not t.scripted]
    if len(past) < MIN_HISTORY:
        past = max(past, _from_files(saved_runs or readers.history()), key=len)
    return summarise(past, time.time())


def _from_files(paths: Sequence[Path]) -> list[PastConversation]:
    files = sorted(readers.files(paths), key=lambda path: path.stat().st_mtime)[-_MAX_FILES:]
    found: dict[str, PastConversation] = {}
    for path in files:
        with suppress(OSError):
            _add_file(path, found)
    return list(found.values())


def _add_file(path: Path, found: dict[str, PastConversation]) -> None:
    """A subagent's file adds to its parent's conversation."""
    name, saved_at = str(path), path.stat().st_mtime
    for event in readers.read(Source(path)) or ():
        if isinstance(event, Start):
            name = event.conversation or f"{path} {len(found)}"
        elif isinstance(event, Step):
            started_at, calls, _ = found.get(name, (saved_at, 0, None))
            with suppress(ValueError):  # Not every format has times.
                if isinstance(event, Command):
                    started_at = min(started_at, datetime.fromisoformat(event.time).timestamp())
            found[name] = PastConversation(started_at, calls + 1, None)
