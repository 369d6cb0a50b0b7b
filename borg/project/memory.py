"""Remembers the ids that a project has had, in BORG_HOME/projects, so that they outlast a move or a new remote.

Each file is named by the hash of something that such a change leaves as it was, and lists ids. None holds a path or
an address. They are files so that a lookup need not write to the database, and a failure to write is ignored.
"""

import os
from contextlib import suppress
from itertools import islice
from pathlib import Path

from borg.config import open_private
from borg.project.repository import Repository, read_text
from borg.text import digest

FOLDER = "projects"
MAX_IDS = 50
MAX_ENTRIES_COMPARED = 200
GIT_SECONDS = 1.0


def exchange(home: Path, root: Path, repository: Repository | None, project_id: str) -> list[str]:
    """Note the project's present id, and return those noted before."""
    if not home.is_dir():
        return []
    keys = [_fingerprint(root, repository)]
    if repository and (first_commit := _first_commit(home, root, repository, keys[0])):
        # Projects made from one template share their first commit too, but not their name.
        keys.append(digest("history", first_commit, repository.name))
    if repository and repository.main_root != root:
        _add(home, digest("work tree", str(root)), project_id)
    return [known for key in keys if key for known in _add(home, key, project_id)]


def ids_of_removed(home: Path, folder: Path) -> list[str]:
    """The ids of the linked work tree that this folder was in, if Borg saw it before it was removed. Newest first."""
    found = (_read(home, digest("work tree", str(root))) for root in (folder, *folder.parents))
    return next(filter(None, found), [])[::-1]


def _fingerprint(root: Path, repository: Repository | None) -> str:
    """Tells this very folder from every other, wherever it moves on its disk.

    An inode number is reused once its file is deleted, so the time of a file that does not change goes with it.
    """
    try:
        if repository:
            anchor = os.stat(repository.git_folder / "description")  # Written once, by `git init`.
            return digest("clone", str(anchor.st_ino), str(anchor.st_mtime_ns))
        with os.scandir(root) as entries:
            times = [entry.stat(follow_symlinks=False).st_mtime_ns for entry in islice(entries, MAX_ENTRIES_COMPARED)]
        folder = os.stat(root)
        return digest("folder", str(folder.st_ino), str(min(times, default=folder.st_mtime_ns)))
    except OSError:
        return ""


def _first_commit(home: Path, root: Path, repository: Repository, fingerprint: str) -> str:
    """Git is asked once for each clone. A history that takes it too long to walk counts as that clone's alone."""
    if not fingerprint or not (repository.git_folder / "logs").is_dir():  # No log, no commit yet.
        return ""
    key = digest("first commit", fingerprint)
    if known := _read(home, key):
        return known[0]
    import subprocess

    command = ["git", "rev-list", "--max-parents=0", "--first-parent", "HEAD", "--"]
    try:
        done = subprocess.run(command, cwd=root, stdin=subprocess.DEVNULL, capture_output=True, timeout=GIT_SECONDS)
        commit = done.stdout.decode(errors="replace").strip()
    except (OSError, subprocess.TimeoutExpired):
        commit = ""
    _add(home, key, value := digest(commit or fingerprint))
    return value


def _read(home: Path, key: str) -> list[str]:
    return read_text(os.path.join(home, FOLDER, key)).split()[-MAX_IDS:]


def _add(home: Path, key: str, value: str) -> list[str]:
    """Returns the values that were there."""
    known = _read(home, key)
    if value not in known:
        with suppress(OSError):
            (home / FOLDER).mkdir(mode=0o700, exist_ok=True)
            with open(home / FOLDER / key, "a", opener=open_private) as file:
                file.write(f"{value}\n")
    return known
