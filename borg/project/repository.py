"""Reads what Borg needs from a git repository's own files. Hooks do this on every failure, so git is not started."""

import os
import re
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

from borg.project import remotes

Folder = str | os.PathLike[str]
MAX_FILE_BYTES = 2_000_000
UUID = r"[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}"


class Repository(NamedTuple):
    git_folder: Path  # the one that all its work trees share
    main_root: Path  # the main work tree; if the repository is bare, the one that was asked about
    remotes: dict[str, str]  # each remote's address, by name
    configured_ids: list[str]  # `git config borg.project`: an id, and any aliases after commas

    @property
    def own_remote(self) -> str:
        return self.remotes.get("origin") or next(iter(self.remotes.values()), "")

    @property
    def name(self) -> str:
        return remotes.name(self.own_remote) or self.main_root.name.lower()

    def linked_roots(self) -> list[Path]:
        """The other work trees, including any that were deleted without `git worktree remove`."""
        notes = self.git_folder.glob("worktrees/*/gitdir")
        return [Path(os.path.normpath(note.parent / read_text(note).strip())).parent for note in notes]

    def has_branch(self, branch: str) -> bool:
        is_loose = os.path.isfile(f"{self.git_folder}/refs/heads/{branch}")
        return is_loose or f" refs/heads/{branch}\n" in read_text(self.git_folder / "packed-refs")


def project_root(path: Folder) -> Path:
    """The enclosing git work tree, or else the folder itself, which need not exist."""
    start = folder = os.path.abspath(os.path.expanduser(os.fspath(path).replace("\0", "")))
    while not os.path.exists(os.path.join(folder, ".git")):  # Not pathlib, which would show in a lookup's time.
        if (parent := os.path.dirname(folder)) == folder:
            return Path(start)
        folder = parent
    return Path(folder)


def repository_at(root: Path) -> Repository | None:
    """The repository of the work tree whose root this is."""
    git, main_root = root / ".git", root
    if os.path.isfile(git):  # A linked work tree or a submodule.
        git = root / read_text(git).removeprefix("gitdir:").strip()
        if common := read_text(git / "commondir").strip():
            git = Path(os.path.normpath(git / common))
            main_root = git.parent if git.name.startswith(".") else root
    if not os.path.isfile(git / "config"):
        return None
    settings = _settings(read_text(git / "config"))
    urls = {name: value for (section, name, key), value in settings.items() if (section, key) == ("remote", "url")}
    configured = settings.get(("borg", "", "project"), "")
    return Repository(git, main_root, urls, [part for part in configured.split(",") if re.fullmatch(UUID, part)])


def read_text(path: Folder) -> str:
    """Nothing for a file that cannot be read."""
    try:
        with open(path, "rb", buffering=0) as file:  # Text mode would double the time that these small files take.
            data = file.read(min(os.fstat(file.fileno()).st_size, MAX_FILE_BYTES))
    except (OSError, ValueError):
        return ""
    return data.decode(errors="replace").removeprefix("\ufeff").replace("\r\n", "\n")


@lru_cache(maxsize=16)
def _settings(config: str) -> dict[tuple[str, str, str], str]:
    """The first value of each section, subsection and key."""
    settings: dict[tuple[str, str, str], str] = {}
    section = subsection = ""
    for line in config.splitlines():
        if header := re.match(r'\s*\[(\w+)(?:\s+"(.*)")?\]', line):
            section, subsection = header[1].lower(), header[2] or ""
        elif entry := re.match(r"\s*(\w+)\s*=\s*(\S+)", line):
            settings.setdefault((section, subsection, entry[1].lower()), entry[2].strip('"'))
    return settings
