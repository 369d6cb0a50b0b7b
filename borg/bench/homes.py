"""Scratch homes. No suite opens the user's own."""

import atexit
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from pathlib import Path

from borg.service.session import Session


@contextmanager
def scratch_folder() -> Iterator[Path]:
    with tempfile.TemporaryDirectory(prefix="borg-bench-") as folder:
        yield Path(folder)


@contextmanager
def scratch_home() -> Iterator[Path]:
    """A home as it is after its first use: the shipped seeds and nothing else. Its parent is scratch space too."""
    with scratch_folder() as folder:
        yield Path(shutil.copytree(_seeded_home(), folder / "home"))


@cache
def _seeded_home() -> Path:
    home = Path(tempfile.mkdtemp(prefix="borg-bench-"))
    atexit.register(shutil.rmtree, home, ignore_errors=True)
    with Session(home=home) as session:
        session.open()
    return home
