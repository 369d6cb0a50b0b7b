"""Results that a hook cannot afford to compute again, in BORG_HOME/cache. Any of them may be deleted at any time.

An entry is valid for one state of the files that it was made from. It holds only scrubbed text, and `forget` and new
scrub rules empty the whole cache. A conversation's start reads it before anything else is imported.
"""

import json
import os
import stat
from collections.abc import Iterable
from contextlib import suppress

from borg import __version__
from borg.text import digest

TYPE_CHECKING = False
if TYPE_CHECKING:
    from pathlib import Path
    from typing import Any

FOLDER = "cache"
MAX_ENTRIES = 200


def state_of(paths: Iterable["str | Path"]) -> str:
    """Changes when one of the files does, or one that is directly in one of the folders, or Borg itself."""
    return digest(__version__, _file_state(__file__), *map(_state, paths))


def read(home: "Path", name: str) -> "dict[str, Any]":
    """Empty if there is no such entry."""
    try:
        with open(os.path.join(home, FOLDER, digest(name)), "rb") as file:
            return dict(json.loads(file.read()))
    except (OSError, ValueError, TypeError):
        return {}


def write(home: "Path", name: str, entry: "dict[str, Any]") -> None:
    """A home that cannot be written goes without."""
    from borg.config import open_private, prepare_home
    from borg.errors import StorageError

    path = home / FOLDER / digest(name)
    partial = path.with_suffix(f".{os.getpid()}")
    with suppress(OSError, StorageError):
        prepare_home(home)
        path.parent.mkdir(mode=0o700, exist_ok=True)
        if len(os.listdir(path.parent)) >= MAX_ENTRIES:
            clear(home)
        with open(partial, "w", opener=open_private) as file:
            json.dump(entry, file)
        os.replace(partial, path)


def clear(home: "Path") -> None:
    for path in (home / FOLDER).glob("*"):
        path.unlink(missing_ok=True)


def _state(path: "str | Path") -> str:
    try:
        with os.scandir(path) as entries:
            return " ".join(sorted(f"{entry.name}:{_file_state(entry.path)}" for entry in entries))
    except OSError:
        return _file_state(path)


def _file_state(path: "str | Path") -> str:
    try:
        status = os.stat(path)
    except OSError:
        return ""
    if stat.S_ISDIR(status.st_mode):
        return "folder"
    # SQLite makes an empty log for every reader, which is no change.
    is_empty_log = not status.st_size and os.fspath(path).endswith("-wal")
    return "" if is_empty_log else f"{status.st_ino},{status.st_size},{status.st_mtime_ns}"
