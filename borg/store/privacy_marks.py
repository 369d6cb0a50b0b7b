"""Small files that say what has opted out, and which withdrawals are still to be done. None holds any text of a user's.

They are files because they must be written even while the database is locked or out of reach.
"""

import os
import time
from contextlib import suppress
from pathlib import Path

from borg.config import open_private, prepare_home
from borg.text import digest

CONVERSATIONS = "conversations"
WITHDRAWALS = "withdrawals"
WORK_TREES = "opted-out"
# Not every agent says when a conversation ends, so a private one counts as open for this long after its last event.
OPEN_SECONDS = 12 * 3600
_ANYWHERE = "anywhere"
_PRIVATE_MARKS = (".private", ".open")


def is_private(home: Path, conversation: str) -> bool:
    return _mark(home, conversation, "private").exists()


def mark_private(home: Path, conversation: str, project: Path | None) -> None:
    """Also notes that the conversation is open in this project or, with None, that it may be in any."""
    path, place = _mark(home, conversation, "private"), _place(project) if project else _ANYWHERE
    _create(home, path)
    try:
        with open(path, "r+") as mark:
            if place not in mark.read():
                mark.write(f"{place}\n")
    except OSError:  # A full disk still has room for an empty file, which stands for any project.
        _create(home, _mark(home, conversation, "open"))


def mark_ended(home: Path, conversation: str) -> None:
    """It stays private, in case it is resumed, but is no longer open anywhere."""
    with suppress(FileNotFoundError, NotADirectoryError):
        os.truncate(_mark(home, conversation, "private"), 0)
        _mark(home, conversation, "open").unlink()


def private_is_open(home: Path, project: Path) -> bool:
    """Whether a private conversation may be open in this folder or one above it."""
    marks = [home / CONVERSATIONS / name for name in _names(home, CONVERSATIONS) if name.endswith(_PRIVATE_MARKS)]
    if not marks:
        return False
    project = Path(os.path.realpath(project))
    places = {_ANYWHERE, *(digest(str(folder)) for folder in (project, *project.parents))}
    for mark in marks:
        with suppress(FileNotFoundError):
            is_recent = time.time() - mark.stat().st_mtime < OPEN_SECONDS
            if is_recent and (mark.suffix == ".open" or places.intersection(mark.read_text().split())):
                return True
    return False


def mark_continued(home: Path, conversation: str) -> None:
    """Notes that a conversation carries on from one that may be private. Needless where none ever was."""
    if any(name.endswith(".private") for name in _names(home, CONVERSATIONS)):
        _create(home, _mark(home, conversation, "continued"))


def unmark_continued(home: Path, conversation: str) -> None:
    with suppress(OSError):
        _mark(home, conversation, "continued").unlink()


def is_continued(home: Path, conversation: str) -> bool:
    return _mark(home, conversation, "continued").exists()


def mark_work_tree(home: Path, root: Path) -> None:
    """Notes that a linked work tree had opted out, which cannot be seen once it is removed."""
    _create(home, home / WORK_TREES / _place(root))


def is_in_marked_work_tree(home: Path, folder: Path) -> bool:
    return any((home / WORK_TREES / _place(root)).exists() for root in (folder, *folder.parents))


def add_withdrawal(home: Path, database: str, rater: str) -> None:
    """`database` is a PostgreSQL URL, or "" for the home's own file."""
    _create(home, home / WITHDRAWALS / f"{digest(database)}.{rater}")


def has_withdrawals(home: Path) -> bool:
    return bool(_names(home, WITHDRAWALS))


def withdrawals(home: Path, database: str) -> list[str]:
    """The raters whose withdrawal from this database is waiting."""
    return [name.partition(".")[2] for name in _names(home, WITHDRAWALS) if name.startswith(digest(database))]


def remove_withdrawal(home: Path, database: str, rater: str) -> None:
    (home / WITHDRAWALS / f"{digest(database)}.{rater}").unlink(missing_ok=True)


def _names(home: Path, folder: str) -> list[str]:
    try:
        return os.listdir(os.path.join(home, folder))
    except (FileNotFoundError, NotADirectoryError):
        return []


def _mark(home: Path, conversation: str, kind: str) -> Path:
    return home / CONVERSATIONS / f"{digest(conversation)}.{kind}"


def _place(folder: Path) -> str:
    return digest(os.path.realpath(folder))


def _create(home: Path, path: Path) -> None:
    prepare_home(home)
    path.parent.mkdir(mode=0o700, exist_ok=True)
    with open(path, "a", opener=open_private):
        os.utime(path)
