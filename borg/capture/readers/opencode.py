"""OpenCode sessions: its database, opencode.db, or the JSON that `opencode export` prints."""

import os
from collections.abc import Iterable, Iterator
from datetime import UTC, datetime
from fnmatch import fnmatch
from pathlib import Path

from borg.capture import opencode
from borg.capture.events import Event, Prompt, Start
from borg.capture.fields import Record, integer, record, records, string
from borg.capture.readers.source import Source
from borg.store.opencode_database import sessions

DATABASE = "opencode*.db"  # A preview release adds its channel to the name.
MAX_MILLISECONDS = 10**14  # A later time cannot be written as a date.


def databases() -> list[Path]:
    data_home = Path(os.environ.get("XDG_DATA_HOME") or Path.home() / ".local/share")
    return sorted((data_home / "opencode").glob(DATABASE))


def accepts(source: Source) -> bool:
    if fnmatch(source.path.name, DATABASE):
        return True
    if len(source.sample) > 1:  # JSON Lines, which is not worth parsing as one document.
        return False
    return string(record(source.value("info")), "id").startswith("ses_") and "parts" in source.first("messages")


def read(source: Source) -> Iterator[Event]:
    if fnmatch(source.path.name, DATABASE):
        yield from _read_database(source.path)
        return
    info = record(source.value("info"))
    start = _start(string(info, "id"), string(info, "parentID"), string(info, "directory"))
    messages = source.items("messages")
    yield from _session(start, ((part, record(m.get("info"))) for m in messages for part in records(m.get("parts"))))


def _read_database(path: Path) -> Iterator[Event]:
    roots: dict[str, str] = {}  # The conversation of each subagent, which may have subagents of its own.
    for row in sessions(path):
        if row.parent_id:
            roots[row.id] = roots.get(row.parent_id, row.parent_id)
        start = _start(row.id, roots.get(row.id, ""), row.directory)
        yield from _session(start, ((record(part), record(message)) for part, message in row.parts))


def _start(session: str, root: str, folder: str) -> Start:
    return Start("opencode", root or session, folder, thread=session if root else "")


def _session(start: Start, parts: Iterable[tuple[Record, Record]]) -> Iterator[Event]:
    """`parts` has each part with its message."""
    yield start
    for part, message in parts:
        state = record(part.get("state"))
        # A synthetic part is text that OpenCode added, such as an attached file.
        if part.get("type") == "text" and message.get("role") == "user" and not part.get("synthetic"):
            yield Prompt(string(part, "text"))
        elif part.get("type") == "tool" and state.get("status") in ("completed", "error"):
            yield from opencode.steps(string(part, "tool"), state, string(part, "callID"), start.cwd, _end_time(state))


def _end_time(state: Record) -> str:
    milliseconds = integer(record(state.get("time")), "end") or 0
    return datetime.fromtimestamp(milliseconds / 1000, UTC).isoformat() if 0 < milliseconds < MAX_MILLISECONDS else ""
