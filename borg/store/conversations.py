"""What hooks keep between events: one small file a conversation, holding only scrubbed text.

Files, so that a passing command costs one read, and agents wait neither for each other nor for a long import.
"""

import json
import os
import sys
import time
from _thread import get_ident
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from borg.config import open_private, prepare_home
from borg.errors import StorageError
from borg.text import digest

State = dict[str, Any]
FOLDER = "conversations"
DAY = 86_400
# Idle seconds after which a file goes. A privacy mark holds no text, and must outlast a conversation that is resumed.
LIFETIMES = {".json": 2 * DAY, ".open": 2 * DAY, ".private": 90 * DAY, ".continued": 90 * DAY, ".marker": 90 * DAY}
LOCK_TIMEOUT = 3.0  # Seconds that a hook waits for a busy store.
LOCK_WAIT_SECONDS = 5
MAX_REMEMBERED = 300
# Exists while some project may have a known failure. Without it a passing check need not open the store.
_KNOWN_FAILURES = "known-failures.marker"
# The files that each thread has locked, with the changes that `drop_episodes` asked for meanwhile.
_held: dict[tuple[int, Path], list[Callable[[str], str]]] = {}


class Conversation:
    def __init__(self, home: Path, name: str) -> None:
        """A conversation and its subagents share one file."""
        self._home = home
        self._path = home / FOLDER / f"{digest(name)}.json"

    @property
    def exists(self) -> bool:
        return self._path.exists()

    @property
    def is_writable(self) -> bool:
        """False in a read-only home, and on a disk too full for another file."""
        try:
            self._prepare()
            with open(self._path, "ab", opener=open_private):
                return True
        except OSError:
            return False

    @property
    def idle_seconds(self) -> float:
        return time.time() - self._path.stat().st_mtime

    @property
    def has_open_episode(self) -> bool:
        return self._may_hold(b'"open": [{')

    @property
    def reads_matter(self) -> bool:
        """An open episode could be settled by a call that only reads."""
        return self._may_hold(b'"reads_matter": true')

    def clear(self) -> None:
        if self.exists:
            with self.state() as state:
                state.clear()

    @contextmanager
    def state(self) -> Iterator[State]:
        """Locked for the block, and saved when it ends without a fault."""
        self._prepare()
        with _locked(self._path) as state:
            yield state

    def _may_hold(self, text: bytes) -> bool:
        """Answers without taking the lock or parsing."""
        try:
            saved = self._path.read_bytes()
        except (FileNotFoundError, NotADirectoryError):
            return False
        except PermissionError:  # On Windows, another hook's lock keeps readers out too.
            return True
        # An empty or cut file is being written, so only the lock can tell.
        return text in saved or not saved.endswith(b"}")

    def _prepare(self) -> None:
        prepare_home(self._home)
        self._path.parent.mkdir(mode=0o700, exist_ok=True)
        expire(self._home)


def remember(state: State, name: str, value: str) -> None:
    """Add the value to one of the state's lists, which keeps only its newest entries."""
    if value not in state.get(name, []):
        state[name] = [*state.get(name, []), value][-MAX_REMEMBERED:]


def has_known_failures(home: Path) -> bool:
    return (home / FOLDER / _KNOWN_FAILURES).exists()


def note_known_failures(home: Path) -> None:
    prepare_home(home)
    (home / FOLDER).mkdir(mode=0o700, exist_ok=True)
    (home / FOLDER / _KNOWN_FAILURES).touch(mode=0o600)


def expire(home: Path) -> None:
    now = time.time()
    with suppress(FileNotFoundError), os.scandir(home / FOLDER) as entries:
        for entry in entries:
            with suppress(OSError):
                if now - entry.stat().st_mtime > LIFETIMES.get(os.path.splitext(entry.name)[1], now):
                    os.unlink(entry)


def drop_episodes(home: Path, change: Callable[[str], str]) -> None:
    """Drop every open episode that holds a text which `change` would alter: for `forget`, and for new scrub rules."""
    expire(home)
    for path in (home / FOLDER).glob("*.json"):
        # A hook may be the first to open the store under new rules, and must not wait for its own lock.
        if (get_ident(), path) in _held:
            _held[get_ident(), path].append(change)
        else:
            with _locked(path) as state:
                _drop_altered(state, change)


def _drop_altered(state: State, change: Callable[[str], str]) -> None:
    def is_intact(value: object) -> bool:
        return all(change(text) == text for text in _texts(value))

    state["open"] = list(filter(is_intact, state.get("open", [])))
    # With one of its changes or links missing, an episode or a recipe would tell only part of a fix.
    if not is_intact(state.get("changes")):
        state.update(open=[], changes=[])
    if not is_intact(state.get("recipe")):
        state["recipe"] = []


def _texts(value: object) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, dict | list | tuple):
        for item in value.values() if isinstance(value, dict) else value:
            yield from _texts(item)


@contextmanager
def _locked(path: Path) -> Iterator[State]:
    with open(path, "a+b", buffering=0, opener=open_private) as file:
        deadline = time.monotonic() + LOCK_WAIT_SECONDS
        file.seek(0)
        while not _try_lock(file.fileno()):
            if time.monotonic() > deadline:
                raise StorageError("another hook of this conversation did not finish in time, so an event was skipped")
            time.sleep(0.005)
        before, state = file.read(), {}
        with suppress(ValueError):  # New, or cut short by a killed hook.
            state = dict(json.loads(before))
        changes = _held[get_ident(), path] = []
        try:
            yield state
        finally:
            del _held[get_ident(), path]
        for change in changes:
            _drop_altered(state, change)
        if (after := json.dumps(state).encode()) != before:
            file.truncate(0)
            with suppress(OSError):  # On a full disk the open episodes are lost, but the hint still goes out.
                file.write(after)


def _try_lock(descriptor: int) -> bool:
    """The lock ends when the file is closed or its process dies."""
    try:
        if sys.platform == "win32":
            import msvcrt

            msvcrt.locking(descriptor, msvcrt.LK_NBLCK, 1)
        else:
            import fcntl

            fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except (BlockingIOError, PermissionError):
        return False
    return True
