"""How many tool calls each conversation made, for planning and measuring an experiment. A tally holds no text.

Each conversation has a file to which hooks append a line an event, so counting needs neither a lock nor the database.
"""

from __future__ import annotations

import os
import time
from collections.abc import Iterator
from contextlib import suppress

from borg.config import open_private, prepare_home
from borg.text import conversation_rater, digest

TYPE_CHECKING = False
if TYPE_CHECKING:
    from pathlib import Path

FOLDER = "tallies"
LIFETIME_SECONDS = 180 * 86_400
_NO_CALL_ID = "-"


class Tally:
    """One conversation's totals. `conversation` is the id that the conversation also has as a rater."""

    def __init__(self, conversation: str, lines: list[list[str]]) -> None:
        calls = [(call, state) for _, event, call, state, _ in lines if event == "call"]
        call_ids = [call for call, _ in calls]
        self.conversation = conversation
        self.started_at = int(lines[0][0]) / 1000  # Seconds since the epoch.
        # A client that loads two sets of hooks reports a call twice.
        self.calls = call_ids.count(_NO_CALL_ID) + len(set(call_ids) - {_NO_CALL_ID})
        self.error_open = bool(calls) and calls[-1][1] == "failing"
        self.ended = lines[-1][1] == "end"
        self.scripted = any(run == "scripted" for *_, run in lines)


def note_activity(home: Path, conversation: str) -> None:
    """The conversation has started, or was given a prompt."""
    _append(home, conversation, "prompt")


def renew(home: str, conversation: str) -> bool:
    """A quicker `note_activity`, which only dates the file anew. False if the conversation has no tally."""
    try:
        os.utime(os.path.join(home, FOLDER, conversation_rater(conversation)))
    except OSError:
        return False
    return True


def note_call(home: Path, conversation: str, call_id: str, *, error_open: bool) -> None:
    """`error_open`: after this call, an error of the conversation has not cleared."""
    _append(home, conversation, "call", digest(call_id)[:12] if call_id else _NO_CALL_ID, error_open)


def note_end(home: Path, conversation: str) -> None:
    _append(home, conversation, "end")
    for entry in _files(home):
        with suppress(OSError):
            if time.time() - entry.stat().st_mtime > LIFETIME_SECONDS:
                os.unlink(entry)


def discard(home: Path, conversation: str) -> None:
    """For a conversation that has turned private."""
    with suppress(OSError):  # A read-only home must not cost the agent its hint.
        os.unlink(_path(home, conversation))


def read_tallies(home: Path, active_since: float = 0) -> Iterator[Tally]:
    for entry in _files(home):
        with suppress(FileNotFoundError):
            if entry.stat().st_mtime >= active_since:
                lines = [line.split() for line in (home / FOLDER / entry.name).read_text(errors="replace").splitlines()]
                # A full disk can cut a line short.
                if whole := [line for line in lines if len(line) == 5 and line[0].isdecimal()]:
                    yield Tally(entry.name, whole)


def _path(home: Path, conversation: str) -> Path:
    return home / FOLDER / conversation_rater(conversation)


def _files(home: Path) -> list[os.DirEntry[str]]:
    try:
        return [entry for entry in os.scandir(home / FOLDER) if entry.is_file()]
    except (FileNotFoundError, NotADirectoryError):
        return []


def _append(home: Path, conversation: str, event: str, call: str = _NO_CALL_ID, error_open: bool = False) -> None:
    run = "scripted" if os.environ.get("BORG_SCRIPTED") else "live"
    line = f"{time.time_ns() // 1_000_000} {event} {call} {'failing' if error_open else 'clear'} {run}\n"
    path = _path(home, conversation)
    with suppress(OSError):  # A full or read-only home must not cost the agent its hint.
        if not path.parent.is_dir():
            prepare_home(home)
            path.parent.mkdir(mode=0o700, exist_ok=True)
        with open(path, "ab", opener=open_private) as file:
            file.write(line.encode())
