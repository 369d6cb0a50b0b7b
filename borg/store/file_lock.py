"""A lock between processes, for work that must not run twice at once."""

import os
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path

from borg.config import open_private
from borg.errors import StorageError


@contextmanager
def file_lock(path: Path, timeout: float) -> Iterator[bool]:
    """Wait up to `timeout` seconds for the lock, and yield whether it was taken.

    It is SQLite's lock on an empty file, because that is portable, can be waited for, and ends with its process.
    """
    try:
        with suppress(FileExistsError):
            os.close(open_private(str(path), os.O_CREAT | os.O_EXCL | os.O_WRONLY))
    except OSError as error:
        raise StorageError(f"cannot write to {path.parent}: {error.strerror}") from None
    with closing(sqlite3.connect(path, timeout=timeout, isolation_level=None)) as connection:
        try:
            connection.execute("PRAGMA journal_mode = OFF")
            connection.execute("BEGIN EXCLUSIVE")
        except sqlite3.OperationalError:
            acquired = False
        else:
            acquired = True
        yield acquired
