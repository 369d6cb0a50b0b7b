"""Workspaces for the server's worker threads, each lent for one request in the caller's name."""

import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from contextvars import ContextVar
from pathlib import Path

from borg.config import config_stamp
from borg.errors import InvalidInput, StorageError
from borg.seeds.packs import enabled_packs
from borg.server.settings import Settings
from borg.service.admin.tokens import Caller, authenticate, holder_of
from borg.service.core.reindex import refuse_newer_signatures
from borg.service.core.workspace import Workspace
from borg.store.database import Database
from borg.trace.scrubbed import safe_id

CONNECTIONS = 12
# Writers queue for one lock, and must not take every connection from the lookups while they do.
_WRITERS = 4
_WAIT_SECONDS = 30

CALLER: ContextVar[Caller] = ContextVar("caller")


class RemoteWorkspace(Workspace):
    """Leaves upkeep to the pool, and never reads the server's disk for a caller."""

    is_on_callers_machine = False

    @property
    def database(self) -> Database:
        if self._database is None:
            self._database = self.connect()
        return self._database

    @property
    def seeded_database(self) -> Database:
        return self.database

    @property
    def rater(self) -> str:
        return self.author


class Pool:
    def __init__(self, home: Path, settings: Settings) -> None:
        self.home, self._settings = home, settings
        self._idle: list[RemoteWorkspace] = []
        self._connections, self._writers = threading.Semaphore(CONNECTIONS), threading.Semaphore(_WRITERS)
        self._upkeep = threading.Lock()
        self._kept_up_with: object = None

    def keep_up(self) -> None:
        """Apply this replica's scrub rules and packs when they change here, and only then.

        Replicas that disagreed would otherwise undo each other's work on every request.
        """
        state = config_stamp(self.home), enabled_packs(self.home)
        if state != self._kept_up_with:
            with self._upkeep, Workspace(self.home, database=self._settings.database) as workspace:
                if state != self._kept_up_with:
                    workspace.seeded_database  # noqa: B018
                    self._kept_up_with = state

    def authenticate(self, token: str) -> Caller | None:
        """Asked of the database every time, so that a revocation reaches all replicas at once."""
        with self._take() as workspace:
            return authenticate(workspace.database, token)

    def holder_of(self, token_id: str) -> Caller | None:
        with self._take() as workspace:
            return holder_of(workspace.database, token_id)

    @contextmanager
    def lend(self, door: str, name: str | None = None, *, writing: bool = False) -> Iterator[Workspace]:
        """A workspace that acts for this person, by default the request's caller."""
        name = CALLER.get().name if name is None else name
        try:
            self.keep_up()
        except InvalidInput as error:  # The operator's mistake: a client must keep its write and try again.
            raise StorageError(str(error)) from None
        with ExitStack() as stack:
            if writing:
                stack.enter_context(_turn(self._writers))
            workspace = stack.enter_context(self._take())
            workspace.refresh()
            refuse_newer_signatures(workspace.database)
            workspace.door, workspace.author = door, safe_id(name, workspace.scrubber)
            yield workspace

    def close(self) -> None:
        while self._idle:
            self._idle.pop().close()

    @contextmanager
    def _take(self) -> Iterator[RemoteWorkspace]:
        with _turn(self._connections):
            try:
                workspace = self._idle.pop()
            except IndexError:
                workspace = RemoteWorkspace(self.home, database=self._settings.database)
                workspace.keeps_queries = self._settings.keep_queries
            try:
                yield workspace
            finally:
                self._idle.append(workspace)


@contextmanager
def _turn(places: threading.Semaphore) -> Iterator[None]:
    if not places.acquire(timeout=_WAIT_SECONDS):
        raise StorageError("every database connection is busy")
    try:
        yield
    finally:
        places.release()
