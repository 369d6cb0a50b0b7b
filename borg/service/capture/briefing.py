"""The briefing at a conversation's start.

Preparing one means opening the store, which takes several times as long as the rest of the hook. So it is kept in the
cache with the state of every file that it came from, the store included, and prepared again as a conversation ends.
"""

import os

from borg.config import CONFIG_FILE
from borg.store import briefings, cache, passes, privacy_marks
from borg.text import conversation_rater, digest

TYPE_CHECKING = False
if TYPE_CHECKING:
    from pathlib import Path

    from borg.capture.events import Start

_DATABASE_FILE = "borg.db"  # borg.store.sqlite, which names it, takes too long to import.
_HOME_FILES = (_DATABASE_FILE, f"{_DATABASE_FILE}-wal", CONFIG_FILE, passes.LATEST, privacy_marks.WITHDRAWALS)


def briefing_for(home: "Path", start: "Start", *, is_private: bool) -> str:
    if not start.cwd:
        return ""
    if (entry := _cached(home, start)) is None:
        return _prepare(home, start, is_private=is_private, deliver=True)
    if entry.lesson_ids and not is_private:
        briefings.log_delivery(home, entry.project_id, conversation_rater(start.conversation), entry.lesson_ids)
    return entry.text


def refresh(home: "Path", start: "Start") -> None:
    """Have the next conversation's briefing ready. This also notes what the newest lessons rest on."""
    if start.cwd and not os.environ.get("BORG_DATABASE") and _cached(home, start) is None:
        _prepare(home, start, is_private=False, deliver=False)


class _Entry:
    def __init__(self, state: str, paths: list[str], text: str, project_id: str, lesson_ids: list[str]) -> None:
        self.state, self.paths = state, paths  # The paths are relative to the conversation's folder.
        self.text, self.project_id, self.lesson_ids = text, project_id, lesson_ids


def _cached(home: "Path", start: "Start") -> _Entry | None:
    try:
        entry = _Entry(**cache.read(home, _name(start)))
    except TypeError:
        return None
    is_current = entry.state == _home_state(home) + _project_state(start, entry.paths)
    return entry if is_current and not os.environ.get("BORG_DATABASE") else None


def _prepare(home: "Path", start: "Start", *, is_private: bool, deliver: bool) -> str:
    from borg.project import lesson_files, project_root

    root = project_root(start.cwd)
    has_store = os.environ.get("BORG_DATABASE") or os.path.exists(home / _DATABASE_FILE)
    if not has_store and not lesson_files.file_names(root, home):
        return ""
    from borg.service.core.caller import Caller, EntryPoint
    from borg.service.session import Session
    from borg.store.conversations import LOCK_TIMEOUT

    before = _home_state(home)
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
    if briefing.is_reusable and before == _home_state(home):
        git = ".git" if os.path.isfile(root / ".git") else ".git/config"
        in_root = [".", git, ".borgignore", lesson_files.FOLDER, *briefing.consulted]
        up = os.path.relpath(root, start.cwd)
        paths = [os.path.normpath(os.path.join(up, path)) for path in in_root]
        entry = _Entry(
            before + _project_state(start, paths), paths, briefing.text, briefing.project_id, briefing.lesson_ids
        )
        cache.write(home, _name(start), vars(entry))
    return briefing.text


def _home_state(home: "Path") -> str:
    return cache.state_of(os.path.join(home, name) for name in _HOME_FILES)


def _project_state(start: "Start", paths: list[str]) -> str:
    """The first path is the root. Only the names in it matter: a linter's settings may appear there."""
    root, *others = (os.path.normpath(os.path.join(start.cwd, path)) for path in paths)
    names = sorted(os.listdir(root)) if os.access(root, os.R_OK) else []
    return digest(*names, cache.state_of(others))


def _name(start: "Start") -> str:
    return f"briefing for {start.agent} in {start.cwd}"
