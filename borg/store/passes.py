"""When a command that a lesson says will fail was last seen to pass, which contradicts the lesson.

Every passing command is checked against this, so it is a folder of empty files, named by digests and dated by their
times. A command is watched once a briefing has been prepared with its lesson.
"""

import os
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from borg.text import digest, timestamp

FOLDER = "briefings/watched"
# Touched at every pass of a watched command, which tells a cached briefing that it is out of date.
LATEST = "briefings/passed"


def watch(home: Path, words: Sequence[str]) -> None:
    with suppress(OSError):
        for folder in (home, (home / FOLDER).parent, home / FOLDER, home / FOLDER / digest(*words)):
            folder.mkdir(mode=0o700, exist_ok=True)


def is_watched(home: Path, words: Sequence[str]) -> bool:
    return os.path.exists(os.path.join(home, FOLDER, digest(*words)))


def note(home: Path, words: Sequence[str], project_id: str, folder: str) -> None:
    """`folder` is where it ran, relative to the project's root."""
    with suppress(OSError):
        _path(home, words, project_id, folder).touch(mode=0o600)
        (home / LATEST).touch(mode=0o600)


def last(home: Path, words: Sequence[str], project_id: str, folder: str) -> str:
    """A timestamp, or "" for never."""
    from datetime import UTC, datetime

    try:
        return timestamp(datetime.fromtimestamp(_path(home, words, project_id, folder).stat().st_mtime, UTC))
    except OSError:
        return ""


def _path(home: Path, words: Sequence[str], project_id: str, folder: str) -> Path:
    return home / FOLDER / digest(*words) / digest(project_id, folder)
