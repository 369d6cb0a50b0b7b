"""What the store needs from a database. Its SQL is portable, with `?` for parameters."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Sequence
from contextlib import AbstractContextManager
from typing import TYPE_CHECKING, Any, Protocol

from borg.trace.tier import Tier

if TYPE_CHECKING:
    from sqlalchemy import Engine

__all__ = ["Database", "Index", "Row", "Tier", "placeholders"]

Row = tuple[Any, ...]


class Index(Protocol):
    """Candidate search over one tier. Traces are named by their row `number`."""

    def add(self, entries: Sequence[tuple[int, Sequence[str]]]) -> None: ...

    def remove(self, numbers: Sequence[int]) -> None: ...

    def search(self, terms: Sequence[str], limit: int) -> list[int]:
        """The traces most likely to be about these terms, best first."""

    def compact(self) -> None: ...

    def known(self, terms: Sequence[str]) -> set[str]:
        """Which of the terms at least one trace is indexed under."""


class Database(ABC):
    """One connection, used by one thread at a time. Every failure is raised as a StorageError."""

    name: str  # Where it is, for messages. Never holds a password.
    dialect: str  # As SQLAlchemy names it.
    shared = False  # Whether other machines use it too.
    # Told of each query, with its parameters and rows, while `rereading` records them. SQLite only.
    on_read: Callable[[str, Sequence[object], list[Row]], None] | None = None

    @abstractmethod
    def rows(self, sql: str, parameters: Sequence[object] = ()) -> list[Row]: ...

    @abstractmethod
    def run(self, sql: str, parameters: Sequence[object] = ()) -> int:
        """Returns the number of rows changed."""

    @abstractmethod
    def run_many(self, sql: str, rows: Iterable[Sequence[object]]) -> None: ...

    @abstractmethod
    def transaction(self, *, durable: bool = True, exclusive: bool = True) -> AbstractContextManager[None]:
        """A nested transaction joins the outer one. Only a `durable` one is sure to survive a power cut.

        `exclusive` transactions run one at a time. A writer that only appends rows can go without.
        """

    @abstractmethod
    def lock_timeout(self, seconds: float) -> AbstractContextManager[None]:
        """Inside the block, wait no longer than this for another writer."""

    @abstractmethod
    def index(self, tier: Tier) -> Index: ...

    @abstractmethod
    def purge(self) -> None:
        """Remove from the files whatever is left of deleted rows."""

    @abstractmethod
    def check(self) -> None:
        """Raises StorageError if the files are damaged, as far as the database can tell."""

    @abstractmethod
    def revision(self) -> str | None:
        """The schema version, or None for an empty database."""

    @abstractmethod
    def engine(self) -> AbstractContextManager["Engine"]:
        """The same database through SQLAlchemy, for migrations."""

    @abstractmethod
    def close(self) -> None: ...

    def must_reconnect(self) -> bool:
        """Whether this connection may no longer show the store as it is now."""
        return False

    def reconnect(self) -> None:  # noqa: B027
        """Whoever holds this object can go on using it. If this raises, the object is closed."""

    def checkpoint(self) -> None:  # noqa: B027
        """Leave the files in a state in which a person can safely move or replace them."""

    def value(self, sql: str, parameters: Sequence[object] = ()) -> Any:
        """The first column of the first row, or None."""
        found = self.rows(sql, parameters)
        return found[0][0] if found else None

    def setting(self, name: str) -> str | None:
        found: str | None = self.value("SELECT value FROM settings WHERE name = ?", (name,))
        return found

    def set_setting(self, name: str, value: str) -> None:
        self.run(
            "INSERT INTO settings (name, value) VALUES (?, ?) ON CONFLICT (name) DO UPDATE SET value = excluded.value",
            (name, value),
        )

    def delete_setting(self, name: str) -> None:
        self.run("DELETE FROM settings WHERE name = ?", (name,))

    def schedule_purge(self) -> None:
        """Call this in the transaction that deletes text, so that a crash cannot leave the text in the files."""
        self.set_setting("purge", "due")

    def finish_purge(self) -> None:
        """Wipe deleted text from the files, if that has been scheduled. Not inside a transaction."""
        if self.setting("purge"):
            self.purge()
            self.delete_setting("purge")


def placeholders(values: Sequence[object]) -> str:
    """One `?` for each value, for `IN (...)` and `VALUES (...)`."""
    return ", ".join("?" * len(values)) or "NULL"
