"""A database that several servers share. An advisory lock makes writers take turns, as they do on SQLite."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from functools import lru_cache
from typing import TYPE_CHECKING, Any

import psycopg
from psycopg.conninfo import make_conninfo
from psycopg.pq import TransactionStatus

from borg.errors import StorageError, UpgradeNeeded
from borg.store.database import Database, Index, Row, Tier
from borg.store.postgres_index import PostgresIndex
from borg.store.schema import needs_upgrade, upgrade

if TYPE_CHECKING:
    from sqlalchemy import Engine

_LOCK = f"SELECT pg_advisory_xact_lock({int.from_bytes(b'borg')})"
# A database that has vanished must become an error within seconds. The URL may override these.
_DEFAULTS = {"application_name": "borg", "connect_timeout": "5", "keepalives_idle": "10", "tcp_user_timeout": "30000"}
_SESSION = (
    # Each statement must see what the lock's last holder wrote.
    "SET default_transaction_isolation = 'read committed'; "
    # A frozen replica must not keep other writers waiting. Nothing slow is done between a transaction's statements.
    "SET idle_in_transaction_session_timeout = '15s'; "
    "SET jit = off; SET max_parallel_workers_per_gather = 0"
)


class PostgresDatabase(Database):
    dialect = "postgresql"
    shared = True

    def __init__(self, options: Mapping[str, str], lock_timeout: float, *, may_migrate: bool = True) -> None:
        """Connect, creating or upgrading the tables if need be. `lock_timeout` is the seconds to wait for a lock.

        Without `may_migrate`, tables with an old schema raise UpgradeNeeded.
        """
        self._conninfo = make_conninfo("", **{**_DEFAULTS, **options, "client_encoding": "utf8"})
        self._password, self._lock_timeout = options.get("password"), lock_timeout
        place = ":".join(options[part] for part in ("host", "port") if part in options)
        self.name = f"PostgreSQL ({place}/{options.get('dbname', '')})"
        self._connection: psycopg.Connection[Row] | None = None
        self._in_transaction = False
        try:
            if self.value("SELECT current_setting('server_encoding')") != "UTF8":
                raise StorageError(f"{self.name} must have the encoding UTF8; create it with `createdb -E UTF8`")
            if needs_upgrade(revision := self.revision(), self.name):
                if revision and not may_migrate:
                    raise UpgradeNeeded(self.name)
                with self.engine() as engine, engine.begin() as connection:
                    connection.exec_driver_sql(_LOCK)
                    upgrade(connection)
        except BaseException:
            self.close()
            raise

    def rows(self, sql: str, parameters: Sequence[object] = ()) -> list[Row]:
        cursor = self._execute(_numbered(sql), parameters, repeatable=sql.startswith("SELECT"))
        return cursor.fetchall() if cursor.description else []

    def run(self, sql: str, parameters: Sequence[object] = ()) -> int:
        return self._execute(_numbered(sql), parameters).rowcount

    def run_many(self, sql: str, rows: Iterable[Sequence[object]]) -> None:
        if listed := list(rows):
            with self._explaining():
                self._cursor().executemany(_numbered(sql), listed)

    @contextmanager
    def transaction(self, *, durable: bool = True, exclusive: bool = True) -> Iterator[None]:
        if self._in_transaction:
            if exclusive:
                self.run(_LOCK)
            yield
            return
        steps = ["BEGIN", *([] if durable else ["SET LOCAL synchronous_commit = off"]), *([_LOCK] if exclusive else [])]
        try:
            connection = self._execute("; ".join(steps), (), repeatable=True).connection
            self._in_transaction = True
            yield
            # After a fault that the caller caught, COMMIT would roll back and still report success.
            if connection.info.transaction_status != TransactionStatus.INTRANS:
                raise StorageError(f"cannot use {self.name}: a statement failed, so nothing was written")
            self.run("COMMIT")
        except BaseException:
            if self._connection is not None:
                with suppress(psycopg.Error):
                    self._connection.rollback()
            raise
        finally:
            self._in_transaction = False

    @contextmanager
    def lock_timeout(self, seconds: float) -> Iterator[None]:
        self.run(_set_lock_timeout(min(seconds, self._lock_timeout)))
        try:
            yield
        finally:
            self.run(_set_lock_timeout(self._lock_timeout))

    def index(self, tier: Tier) -> Index:
        return PostgresIndex(self, tier)

    def purge(self) -> None:
        """Frees deleted rows. PostgreSQL overwrites them, and its write-ahead log, in its own time."""
        tables = self.value(
            "SELECT string_agg(quote_ident(tablename), ', ') FROM pg_tables WHERE schemaname = current_schema()"
        )
        self.run(f"VACUUM (SKIP_LOCKED, TRUNCATE false) {tables}")

    def check(self) -> None:
        if self.value("SELECT 'off' IN (current_setting('fsync'), current_setting('synchronous_commit'))"):
            raise StorageError(
                f"{self.name} has fsync or synchronous_commit off, so a crash can lose acknowledged writes"
            )

    @contextmanager
    def engine(self) -> Iterator["Engine"]:
        from sqlalchemy import NullPool, create_engine
        from sqlalchemy.exc import DBAPIError

        engine = create_engine("postgresql+psycopg://", creator=lambda: self._connect(False), poolclass=NullPool)
        try:
            yield engine
        except DBAPIError as error:
            raise self._explained(error.orig or error) from None
        finally:
            engine.dispose()

    def close(self) -> None:
        if self._connection is not None:
            self._connection.close()

    def _execute(self, sql: str, parameters: Sequence[object], *, repeatable: bool = False) -> psycopg.RawCursor[Row]:
        with self._explaining():
            cursor = self._cursor()
            try:
                return cursor.execute(sql, parameters or None)
            except psycopg.Error:
                # A connection that was idle while the database restarted finds out only now.
                if not (cursor.connection.closed and repeatable) or self._in_transaction:
                    raise
            return self._cursor().execute(sql, parameters or None)

    def _cursor(self) -> psycopg.RawCursor[Row]:
        # Never in a transaction: the rest of it would be written without its first half.
        if self._connection is None or (self._connection.closed and not self._in_transaction):
            self._connection = self._connect(True)
        return psycopg.RawCursor(self._connection)

    def _connect(self, autocommit: bool) -> psycopg.Connection[Any]:
        connection = psycopg.connect(self._conninfo, autocommit=True)
        connection.execute(f"{_SESSION}; {_set_lock_timeout(self._lock_timeout)}")
        connection.autocommit = autocommit
        return connection

    def revision(self) -> str | None:
        sql = "SELECT tablename FROM pg_tables WHERE schemaname = current_schema()"
        tables = {name for (name,) in self.rows(sql)}
        if not tables:
            return None
        if "alembic_version" not in tables or "seed_traces" not in tables:
            raise StorageError(f"{self.name} has tables that Borg did not make and is left as it is; use an empty one")
        return str(self.value("SELECT version_num FROM alembic_version"))

    @contextmanager
    def _explaining(self) -> Iterator[None]:
        try:
            yield
        except psycopg.Error as error:
            raise self._explained(error) from None

    def _explained(self, error: BaseException) -> StorageError:
        if isinstance(error, psycopg.errors.LockNotAvailable):
            return StorageError(f"{self.name} is locked by another process; try again when it has finished")
        # The lines after the first quote rows and statements.
        cause = " ".join(str(error).partition("\n")[0].split())
        return StorageError(
            f"cannot use {self.name}: {cause.replace(self._password, '***') if self._password else cause}"
        )


def _set_lock_timeout(seconds: float) -> str:
    return f"SET lock_timeout = {max(int(seconds * 1000), 1)}"  # To PostgreSQL, 0 means for ever.


@lru_cache(maxsize=512)
def _numbered(sql: str) -> str:
    """`?` as $1, $2 and so on, except in a quoted text."""
    numbers = iter(range(1, len(sql) + 1))
    return re.sub(r"'[^']*'|\?", lambda found: f"${next(numbers)}" if found[0] == "?" else found[0], sql)
