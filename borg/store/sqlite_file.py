"""Creating the SQLite file, connecting to it, and explaining why that failed."""

import os
import sqlite3
from contextlib import closing, suppress
from pathlib import Path

from borg.config import open_private
from borg.errors import DamagedStore, StorageError
from borg.store.file_lock import file_lock
from borg.store.schema import upgrade

_DAMAGED = (
    "{path} is corrupt or is not a Borg database ({error}). `borg export --out FILE` saves what can still be read, "
    "and `borg restore BACKUP` brings back a backup. To start afresh, move the file away"
)
_NOT_WRITABLE = "cannot write to {path}: it or its folder is read-only, or permission is denied ({error})"
_EXPLANATIONS = {
    sqlite3.SQLITE_FULL: "cannot write to {path}: the disk is full. Free some space and try again",
    sqlite3.SQLITE_IOERR: "cannot read or write {path}: the disk is full, over a quota or failing ({error})",
    sqlite3.SQLITE_BUSY: "{path} is locked by another process; try again when it has finished",
    sqlite3.SQLITE_READONLY: _NOT_WRITABLE,
    sqlite3.SQLITE_CANTOPEN: _NOT_WRITABLE,
    sqlite3.SQLITE_PERM: _NOT_WRITABLE,
}


def explain(error: BaseException, path: Path) -> StorageError:
    code = getattr(error, "sqlite_errorcode", 0) & 0xFF
    if code in (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB):
        return damaged(path, str(error))
    return StorageError(_EXPLANATIONS.get(code, "cannot use {path}: {error}").format(path=path, error=error))


def damaged(path: Path, cause: str) -> DamagedStore:
    return DamagedStore(_DAMAGED.format(path=path, error=cause))


def log_files(path: Path) -> list[Path]:
    """SQLite's write-ahead log and its index, which belong to the file and must never meet another one."""
    return [Path(f"{path}-wal"), Path(f"{path}-shm")]


def connect(path: Path, lock_timeout: float, options: str = "mode=rw") -> sqlite3.Connection:
    uri = f"{path.absolute().as_uri()}?{options}"
    return sqlite3.connect(uri, timeout=lock_timeout, isolation_level=None, check_same_thread=False, uri=True)


def connect_without_writing(path: Path) -> sqlite3.Connection:
    """For a read-only folder or a full disk, where SQLite cannot make the files that even its readers share."""
    write_ahead_log = log_files(path)[0]
    if not write_ahead_log.exists():
        return connect(path, 0, "immutable=1")
    # With no locks and in exclusive mode, SQLite keeps the log's index in memory.
    connection = connect(path, 0, f"mode=ro&vfs={'win32' if os.name == 'nt' else 'unix'}-none")
    connection.execute("PRAGMA locking_mode = EXCLUSIVE")
    return connection


def create(path: Path, lock_timeout: float, template: Path | None) -> None:
    """Build the file under another name and move it into place, so that an empty file always means damage."""
    partial = path.with_name(f".{path.name}.new")
    with file_lock(path.with_name("create.lock"), lock_timeout) as acquired:
        if not acquired:
            raise StorageError(f"another process is creating {path}; try again when it has finished")
        if path.exists():
            return
        try:
            for leftover in (partial, *log_files(partial), *log_files(path)):
                leftover.unlink(missing_ok=True)
            # SQLite gives its log files the mode of this one.
            with open(partial, "wb", opener=open_private) as file:
                if template and template.exists():
                    file.write(template.read_bytes())
                    file.flush()
                    os.fsync(file.fileno())
            if not partial.stat().st_size:
                with closing(connect(partial, lock_timeout)) as connection:
                    migrate(connection, path)
                    connection.execute("PRAGMA journal_mode = WAL")
            partial.replace(path)
        except OSError as error:
            raise StorageError(f"cannot create {path}: {error.strerror}") from None
        finally:
            with suppress(OSError):
                partial.unlink()


def migrate(connection: sqlite3.Connection, path: Path) -> None:
    """Bring the schema up to date in one transaction. `path` is for messages."""
    from sqlalchemy import StaticPool, create_engine
    from sqlalchemy.exc import DBAPIError

    if not connection.execute("SELECT 1 FROM pragma_module_list WHERE name = 'fts5'").fetchall():
        raise StorageError("this Python's SQLite was built without FTS5, which Borg needs")
    engine = create_engine("sqlite://", creator=lambda: connection, poolclass=StaticPool)
    try:
        with engine.begin() as transaction:
            # The driver would run schema changes outside any transaction.
            transaction.exec_driver_sql("BEGIN IMMEDIATE")
            upgrade(transaction)
    except DBAPIError as error:
        raise explain(error.orig or error, path) from None
