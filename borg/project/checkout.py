"""Reads files of a work tree that may be a stranger's: never outside it, and never more than a bounded size."""

import os
from functools import cached_property
from pathlib import Path

from borg.text import decode

MAX_FILE_BYTES = 1_000_000


class Checkout:
    """Paths are relative to the root. `consulted` lists those that were asked about, for a cache to watch."""

    def __init__(self, root: Path) -> None:
        self.root = Path(os.path.realpath(root))
        self.consulted: set[str] = set()
        self._texts: dict[str, str] = {}

    @property
    def has_tracked_files(self) -> bool:
        """If not, as in a repository that was only just made, a missing file or line says nothing."""
        return os.path.isfile(self.root / ".git") or os.path.isfile(self.root / ".git/index")

    @cached_property
    def root_files(self) -> list[str]:
        return self.files("")

    def real_path(self, path: str) -> Path | None:
        """With its links resolved, or None if that leads out of the work tree."""
        real = Path(os.path.realpath(self.root / path.replace("\0", "")))
        return real if real.is_relative_to(self.root) else None

    def exists(self, path: str) -> bool:
        real = self._consult(path)
        return real is not None and os.path.exists(real)

    def text(self, path: str) -> str:
        """The start of the file, or "" if it is missing or is no regular file."""
        if path not in self._texts:
            self._texts[path] = self._read(self._consult(path))
        return self._texts[path]

    def files(self, folder: str) -> list[str]:
        """The paths of the files directly in a folder, sorted."""
        real = self.real_path(folder)
        try:
            names = sorted(entry.name for entry in os.scandir(real) if entry.is_file()) if real else []
        except OSError:
            return []
        return [f"{folder}/{name}" if folder else name for name in names]

    def _consult(self, path: str) -> Path | None:
        if real := self.real_path(path):
            self.consulted.add(path.replace("\0", ""))
        return real

    @staticmethod
    def _read(path: Path | None) -> str:
        if path is None or not os.path.isfile(path):
            return ""
        try:
            with open(path, "rb") as file:
                return decode(file.read(MAX_FILE_BYTES))
        except OSError:
            return ""
