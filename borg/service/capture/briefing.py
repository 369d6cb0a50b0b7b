"""The briefing at a conversation's start.

Preparing one takes several times as long as the rest of the hook. So it is prepared as a conversation ends, and kept in
the cache with all that it came from: the state of each file, and what was read from the store. A start only checks that
none of that has changed.
"""

from __future__ import annotations

import os
from collections.abc import Callable
from contextlib import closing
from typing import TYPE_CHECKING, NamedTuple

from borg.config import CONFIG_FILE, DATABASE_FILE
from borg.errors import StorageError
from borg.store import briefings, cache, passes, privacy_marks
from borg.store.conversations import LOCK_TIMEOUT
from borg.text import conversation_rater, digest

if TYPE_CHECKING:
    from pathlib import Path

    from borg.capture.events import Start
    from borg.store.database import Database
    from borg.store.rereading import Read

_STORE_FILES = (DATABASE_FILE, f"{DATABASE_FILE}-wal")
_OTHER_HOME_FILES = (CONFIG_FILE, passes.LATEST, privacy_marks.WITHDRAWALS)


class _Entry(NamedTuple):
    text: str
    project_id: str
    project_ids: list[str]  # With its aliases, as `reads` asked for them.
    lesson_ids: list[str]
    paths: list[str]  # The project's files that it depends on, relative to the conversation's folder.
    files_state: str  # Of those, and of the home's files other than the store.
    store_state: str  # While the store's files stay so, `reads` need not be repeated.
    reads: list[Read]


def briefing_for(home: Path, start: Start, *, is_private: bool) -> str:
    if not start.cwd:
        return ""
    if (entry := _cached(home, start)) is None:
        return _prepare(home, start, is_private=is_private, deliver=True)
    if entry.lesson_ids and not is_private:
        briefings.log_delivery(home, entry.project_id, conversation_rater(start.conversation), entry.lesson_ids)
    return entry.text


def refresh(home: Path, start: Start) -> None:
    """Have the next conversation's briefing ready. This also notes what the newest lessons rest on."""
    if start.cwd and not os.environ.get("BORG_DATABASE") and _cached(home, start) is None:
        _prepare(home, start, is_private=False, deliver=False)


def _cached(home: Path, start: Start) -> _Entry | None:
    try:
        entry = _Entry(**cache.read(home, _name(start)))
    except TypeError:
        return None
    files_state = _state(home, _OTHER_HOME_FILES) + _project_state(start, entry.paths)
    if os.environ.get("BORG_DATABASE") or entry.files_state != files_state:
        return None
    if entry.store_state == _state(home, _STORE_FILES):
        return entry
    from borg.store.rereading import is_unchanged

    if not entry.reads or entry.project_ids != _project_ids(home, start):
        return None
    return entry if _store_confirms(home, lambda database: is_unchanged(database, entry.reads)) else None


def _prepare(home: Path, start: Start, *, is_private: bool, deliver: bool) -> str:
    from borg.project import lesson_files, project_root

    root = project_root(start.cwd)
    if not lesson_files.file_names(root, home) and _store_has_nothing(home, start):
        return ""
    from borg.service.core.caller import Caller, EntryPoint
    from borg.service.session import Session

    store_state, home_state = _state(home, _STORE_FILES), _state(home, _OTHER_HOME_FILES)
    caller = Caller(
        EntryPoint.HOOK,
        conversation_rater(start.conversation),
        agent=start.agent,
        folder=start.cwd,
        lock_timeout=LOCK_TIMEOUT,
        private=is_private,
    )
    with Session(caller, home) as session:
        briefing = session.briefing(log=deliver)
    # After a `forget` in the meantime, its text must not be written anywhere.
    if briefing.is_reusable and store_state == _state(home, _STORE_FILES):
        git = ".git" if os.path.isfile(root / ".git") else ".git/config"
        in_root = [".", git, ".borgignore", lesson_files.FOLDER, *briefing.consulted]
        up = os.path.relpath(root, start.cwd)
        paths = [os.path.normpath(os.path.join(up, path)) for path in in_root]
        entry = _Entry(
            text=briefing.text,
            project_id=briefing.project_id,
            project_ids=_project_ids(home, start),
            lesson_ids=briefing.lesson_ids,
            paths=paths,
            files_state=home_state + _project_state(start, paths),
            store_state=store_state,
            reads=list(briefing.reads),
        )
        if home_state == _state(home, _OTHER_HOME_FILES):
            cache.write(home, _name(start), entry._asdict())
    return briefing.text


def _project_ids(home: Path, start: Start) -> list[str]:
    from borg.project import all_ids, project_id_of

    return list(all_ids(project_id_of(start.cwd, home)))


def _store_has_nothing(home: Path, start: Start) -> bool:
    """Whether the store holds nothing from which this project could have a lesson."""
    if os.environ.get("BORG_DATABASE"):
        return False
    if not os.path.exists(home / DATABASE_FILE):
        return True
    from borg.project import project_id_of
    from borg.store.lessons import has_no_sources

    return _store_confirms(home, lambda database: has_no_sources(database, project_id_of(start.cwd, home)))


def _store_confirms(home: Path, claim: Callable[[Database], bool]) -> bool:
    """Asks the home's own file without a Session, which is slow to import. That is left to deal with any fault."""
    from borg.store.sqlite import SqliteDatabase

    if not os.path.exists(home / DATABASE_FILE):
        return False
    try:
        with closing(SqliteDatabase(home / DATABASE_FILE, LOCK_TIMEOUT, may_migrate=False)) as database:
            return claim(database)
    except StorageError:
        return False


def _state(home: Path, names: tuple[str, ...]) -> str:
    return cache.state_of(os.path.join(home, name) for name in names)


def _project_state(start: Start, paths: list[str]) -> str:
    """The first path is the root. Only the names in it matter: a linter's settings may appear there."""
    root, *others = (os.path.normpath(os.path.join(start.cwd, path)) for path in paths)
    names = sorted(os.listdir(root)) if os.access(root, os.R_OK) else []
    return digest(*names, cache.state_of(others))


def _name(start: Start) -> str:
    return f"briefing for {start.agent} in {start.cwd}"
