"""One reader per format. Each has `accepts(source)` and `read(source)`, whose first event is a `Start`."""

import os
from collections.abc import Iterable, Iterator
from fnmatch import fnmatch
from pathlib import Path

from borg.capture.copilot import sessions_folder
from borg.capture.events import Event
from borg.capture.readers import (
    atif,
    claude_code,
    codex,
    copilot,
    gemini,
    messages,
    mini_swe_agent,
    opencode,
    openhands,
    swe_agent,
)
from borg.capture.readers.source import Source
from borg.errors import InvalidInput

# Several formats contain a list of messages, so the plain list is tried last.
READERS = (opencode, claude_code, codex, copilot, atif, gemini, mini_swe_agent, swe_agent, openhands, messages)
SUFFIXES = (".json", ".jsonl", ".ndjson", ".traj", ".json.gz", ".jsonl.gz", ".jsonl.zst")
SKIPPED_FOLDERS = {".git", "node_modules", ".venv", "__pycache__"}


def read(source: Source) -> Iterator[Event] | None:
    """The file's events, or None if it is not a run."""
    for reader in (openhands,) if source.path.is_dir() else READERS:
        if reader.accepts(source):
            source.damaged = False  # Trying the other formats is bound to have failed.
            events: Iterator[Event] = reader.read(source)
            return events
    return None


def history() -> list[Path]:
    """The folders and files in which this user's agents keep their runs."""
    home = Path.home()
    codex_home = Path(os.environ.get("CODEX_HOME") or home / ".codex")
    folders = [
        Path(os.environ.get("CLAUDE_CONFIG_DIR") or home / ".claude") / "projects",
        codex_home / "sessions",
        codex_home / "archived_sessions",
        *sorted(Path(os.environ.get("GEMINI_CLI_HOME") or home).glob(".gemini/tmp/*/chats")),
        home / ".openhands" / "conversations",
    ]
    files = [*sorted(sessions_folder().glob("*/events.jsonl")), *opencode.databases()]
    return [folder for folder in folders if folder.is_dir()] + files


def files(paths: Iterable[Path]) -> list[Path]:
    """What may be a run at or under these paths. A folder's files come before its subfolders, where subagents are."""
    found: list[Path] = []
    for path in paths:
        if path.is_dir():
            found += _walk(path)
        elif path.is_file():
            found.append(path)
        else:
            raise InvalidInput(f"{path} is not a file or folder")
    return list({path.resolve(): path for path in found}.values())


def _walk(root: Path) -> Iterator[Path]:
    for folder, folders, names in os.walk(root):
        folders[:] = sorted(set(folders) - SKIPPED_FOLDERS)
        if any(fnmatch(name, openhands.SDK_EVENTS) for name in names):
            yield Path(folder)
        paths = (Path(folder, name) for name in sorted(names) if not fnmatch(name, openhands.SDK_EVENTS))
        yield from (path for path in paths if _may_be_a_run(path.name) and path.is_file())


def _may_be_a_run(name: str) -> bool:
    return name.lower().endswith(SUFFIXES) or fnmatch(name, opencode.DATABASE)
