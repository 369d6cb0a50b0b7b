"""The local database: one SQLite file in WAL mode."""

import sqlite3
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from typing import TYPE_CHECKING

from borg.errors import DamagedStore, StorageError, UpgradeNeeded
from borg.store import sqlite_file
from borg.store.database import Database, Index, Row, Tier
from borg.store.schema import needs_upgrade

if TYPE_CHECKING:
    from sqlalchemy import Engine

# The default of 2 MB holds too little of the indexes.
_CACHE_KIB = 24_000
_MAX_LOG_BYTES = 16_000_000


class SqliteDatabase(Database):
    dialect = "sqlite"

    def __init__(
        self, path: Path, lock_timeout: float, *, template: Path | None = None, may_migrate: bool = True
    ) -> None:
        """Open the file, creating or migrating it if need be. `lock_timeout` is the seconds to wait for a writer.

        A new file starts as a copy of `template`, if that exists. Without `may_migrate`, an existing file with an old
        schema raises UpgradeNeeded.
        A file that cannot be written is opened for reading, and each write then raises the reason.
        """
        self.path, self.name, self._lock_timeout = path, str(path), lock_timeout
        self._template, self._may_migrate = template, may_migrate
        self._connect()

    def _connect(self) -> None:
        path, lock_timeout = self.path, self._lock_timeout
        self._why_read_only: StorageError | None = None
        with self._explaining():
            if is_new := not path.exists():
                sqlite_file.create(path, lock_timeout, self._template)
            self._status = path.stat()
            if not self._status.st_size:
                raise sqlite_file.damaged(path, "the file is empty")
            self._connection = sqlite_file.connect(path, lock_timeout)
        try:
            self._set_up(may_migrate=self._may_migrate or is_new)
        except BaseException:
            self._connection.close()
            raise

    def rows(self, sql: str, parameters: Sequence[object] = ()) -> list[Row]:
        try:
            found = self._connection.execute(sql, parameters).fetchall()
        except sqlite3.Error as error:
            raise self._explain(error) from None
        if self.on_read:
            self.on_read(sql, parameters, found)
        return found

    def stream(self, sql: str, size: int) -> Iterator[list[Row]]:
        """The rows in batches, for more of them than fit in memory."""
        with self._explaining():
            cursor = self._connection.execute(sql)
            while batch := cursor.fetchmany(size):
                yield batch

    def run(self, sql: str, parameters: Sequence[object] = ()) -> int:
        try:
            return self._connection.execute(sql, parameters).rowcount
        except sqlite3.Error as error:
            raise self._explain(error) from None

    def run_many(self, sql: str, rows: Iterable[Sequence[object]]) -> None:
        with self._explaining():
            self._connection.executemany(sql, rows)

    @contextmanager
    def transaction(self, *, durable: bool = True, exclusive: bool = True) -> Iterator[None]:
        if self._connection.in_transaction:
            yield
            return
        self.run(f"PRAGMA synchronous = {'FULL' if durable else 'NORMAL'}")
        # Taking the lock up front lets SQLite wait for it; upgrading a read lock would fail at once.
        self.run("BEGIN IMMEDIATE")
        try:
            yield
            if self._was_moved():
                raise StorageError(f"{self.path} was moved or replaced just now, so nothing was written; try again")
            self.run("COMMIT")
        except BaseException:
            with suppress(sqlite3.Error):
                self._connection.rollback()
            raise

    @contextmanager
    def lock_timeout(self, seconds: float) -> Iterator[None]:
        before = self.value("PRAGMA busy_timeout")
        self.rows(f"PRAGMA busy_timeout = {int(min(seconds * 1000, before))}")
        try:
            yield
        finally:
            self.rows(f"PRAGMA busy_timeout = {before}")

    def index(self, tier: Tier) -> Index:
        from borg.store.index import Fts5Index  # It loads `signature`, which a start hook has no use for.

        return Fts5Index(self, tier)

    def purge(self) -> None:
        # FTS5 marks a deleted token and keeps its text, which VACUUM would copy. Only a rebuild drops it.
        with self.transaction():
            for (table,) in self.rows("SELECT name FROM sqlite_master WHERE sql LIKE 'CREATE VIRTUAL%USING fts5(%'"):
                self.run(f"INSERT INTO {table} ({table}) VALUES ('rebuild')")
        self.run("VACUUM")
        if self.value("PRAGMA wal_checkpoint(TRUNCATE)"):
            raise StorageError(f"another process is reading {self.path}, so deleted text is still in its log")

    def check(self) -> None:
        if (verdict := self.value("PRAGMA quick_check(1)")) != "ok":
            raise sqlite_file.damaged(self.path, " ".join(verdict.split()))

    def revision(self) -> str | None:
        if not self.rows("SELECT 1 FROM sqlite_master WHERE name = 'alembic_version'"):
            raise StorageError(f"{self.path} was not made by Borg and is left as it is; move it or change BORG_HOME")
        return str(self.value("SELECT version_num FROM alembic_version"))

    @contextmanager
    def engine(self) -> Iterator["Engine"]:
        from sqlalchemy import StaticPool, create_engine

        yield create_engine("sqlite://", creator=lambda: self._connection, poolclass=StaticPool)

    def must_reconnect(self) -> bool:
        if self._connection.in_transaction:  # The transaction itself fails if the file has been replaced.
            return False
        # Copying another file over this one keeps the inode, so the time is compared too. Another process's
        # checkpoint also changes the time, which causes a needless but harmless reconnect.
        try:
            now = self.path.stat()
        except OSError:
            return True
        is_unchanged = (now.st_ino, now.st_mtime_ns) == (self._status.st_ino, self._status.st_mtime_ns)
        return not is_unchanged or self._why_read_only is not None

    def reconnect(self) -> None:
        self.close()
        self._connect()

    def checkpoint(self) -> None:
        # Pages left in the write-ahead log would be applied to whatever file next has this name.
        is_current = not self.must_reconnect()
        if is_current or self._was_moved():
            with suppress(StorageError, OSError), self.lock_timeout(0):
                self.rows("PRAGMA wal_checkpoint(TRUNCATE)")
                if is_current:
                    self._status = self.path.stat()

    def back_up(self, path: Path) -> None:
        """Write a consistent snapshot to a new or empty file. Other processes can go on writing meanwhile."""
        with self._explaining(), closing(sqlite_file.connect(path, 0, "mode=rwc")) as target:
            self._connection.backup(target)

    def close(self) -> None:
        if self._was_moved():
            self.checkpoint()
        self._connection.close()

    def _set_up(self, *, may_migrate: bool) -> None:
        try:
            self.rows("SELECT 1 FROM sqlite_master LIMIT 1")
        except DamagedStore:
            raise
        except StorageError as error:
            self._connection.close()
            with self._explaining():
                self._connection = sqlite_file.connect_without_writing(self.path)
            self._why_read_only = error
        if needs_upgrade(self.revision(), self.name):
            if not may_migrate:
                raise UpgradeNeeded(self.name)
            self._migrate()
        # Deleted text is overwritten at once, not left in free pages.
        self.rows("PRAGMA secure_delete = ON")
        self.run(f"PRAGMA cache_size = -{_CACHE_KIB}")
        self.rows(f"PRAGMA journal_size_limit = {_MAX_LOG_BYTES}")
        if self._why_read_only:
            self.run("PRAGMA query_only = ON")

    def _migrate(self) -> None:
        """If the file cannot be migrated, a copy in memory is, so that it can still be read."""
        try:
            sqlite_file.migrate(self._connection, self.path)
        except StorageError as error:
            copy = sqlite3.connect(":memory:", isolation_level=None, check_same_thread=False)
            with self._explaining(), closing(self._connection):
                self._connection.backup(copy)
            self._connection = copy
            sqlite_file.migrate(copy, self.path)
            self._why_read_only = self._why_read_only or error

    def _was_moved(self) -> bool:
        try:
            return self.path.stat().st_ino != self._status.st_ino
        except OSError:
            return True

    @contextmanager
    def _explaining(self) -> Iterator[None]:
        try:
            yield
        except sqlite3.Error as error:
            raise self._explain(error) from None
        except OSError as error:
            raise StorageError(f"cannot use {self.path}: {error.strerror}") from None

    def _explain(self, error: sqlite3.Error) -> StorageError:
        if self._why_read_only and getattr(error, "sqlite_errorcode", 0) == sqlite3.SQLITE_READONLY:
            return self._why_read_only
        return sqlite_file.explain(error, self.path)
