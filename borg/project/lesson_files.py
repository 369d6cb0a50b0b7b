"""The folder of lessons in a repository. It may be a stranger's, so no link is followed and its size is bounded."""

import os
import stat
from pathlib import Path

from borg.config import find_home
from borg.errors import InvalidInput

FOLDER = ".borg/lessons"
MAX_FILES = 200
MAX_FILE_BYTES = 32_000


def why_unusable(root: Path, home: Path) -> str:
    """Why this project cannot keep lessons, or ""."""
    if os.path.islink(root / ".borg") or os.path.islink(root / FOLDER):
        return f"{FOLDER} is reached through a link, and links are not followed"
    # A dotfiles repository has the default home at its root.
    if os.path.realpath(root / ".borg") in map(os.path.realpath, (home, find_home("~/.borg"))):
        return "this folder's .borg is a Borg home, which is private and must not be committed"
    return ""


def file_names(root: Path, home: Path) -> list[str]:
    """All of them, sorted, even beyond MAX_FILES."""
    try:
        names = os.listdir(root / FOLDER)
    except (OSError, ValueError):
        return []
    is_lesson = [name for name in names if name.lower().endswith(".json") and not name.startswith(".")]
    return [] if why_unusable(root, home) else sorted(is_lesson)


def read_file(root: Path, name: str) -> bytes:
    """Raises InvalidInput, worded to follow the file's name."""
    path = root / FOLDER / name
    try:
        if not stat.S_ISREG(path.lstat().st_mode):
            raise InvalidInput("is a link or a folder, not a file")
        with open(path, "rb") as file:
            data = file.read(MAX_FILE_BYTES + 1)
    except OSError as error:
        raise InvalidInput(f"cannot be read: {error.strerror}") from None
    if len(data) > MAX_FILE_BYTES:
        raise InvalidInput(f"is larger than {MAX_FILE_BYTES:,} bytes")
    return data


def create_file(root: Path, name: str, text: str) -> None:
    """Never replaces a file, and so never writes through a link."""
    (root / FOLDER).mkdir(parents=True, exist_ok=True)
    with open(root / FOLDER / name, "x", encoding="utf-8", newline="\n") as file:
        file.write(text)
