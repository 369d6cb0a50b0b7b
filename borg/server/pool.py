"""A pool of database connections. Each request borrows one, as a session for its token's holder."""

import threading
from collections.abc import Iterator
from contextlib import AbstractContextManager, ExitStack, closing, contextmanager
from contextvars import ContextVar
from pathlib import Path

from borg.errors import InvalidInput, StorageError
from borg.seeds.packs import enabled_packs
from borg.server.settings import Settings
from borg.service.admin.tokens import TokenHolder, authenticate
from borg.service.core.caller import Caller, EntryPoint
from borg.service.core.home import Home
from borg.service.core.reindex import reindex
from borg.service.core.seed_loading import load_packs
from borg.service.session import Session
from borg.trace.scrubbed import safe_id

CONNECTIONS = 12
# Writers queue for one lock, and must not take every connection from the lookups while they do.
_WRITERS = 4
_WAIT_SECONDS = 30

TOKEN_HOLDER: ContextVar[TokenHolder] = ContextVar("token holder")


class Pool:
    def __init__(self, home: Path, settings: Settings) -> None:
        self.home, self._settings = home, settings
        self._idle: list[Home] = []
        self._connections, self._writers = threading.Semaphore(CONNECTIONS), threading.Semaphore(_WRITERS)
        self._update_lock = threading.Lock()
        self._loaded_packs: object = None

    def update_store(self) -> None:
        """Load this replica's seed packs and reindex: at the start, and when its packs change.

        Doing so on every request would not work: replicas with different packs would keep undoing each other's work.
        """
        packs = enabled_packs(self.home)
        if packs != self._loaded_packs:
            with self._update_lock, closing(self._new_home()) as home:
                if packs != self._loaded_packs:
                    database = home.connect(Caller().lock_timeout)
                    load_packs(database, self.home)
                    reindex(database, self.home, float("inf"))
                    self._loaded_packs = packs

    def authenticate(self, token: str) -> TokenHolder | None:
        """Check the token in the database, with no cache, so that a revocation reaches all replicas at once."""
        with self.lend_to_server() as session:
            return authenticate(session.open(), token)

    def lend_to_server(self) -> AbstractContextManager[Session]:
        """A session for the server's own work, such as checking a token."""
        return self.lend(EntryPoint.HTTP, "server")

    @contextmanager
    def lend(
        self, entry_point: EntryPoint, name: str | None = None, *, writing: bool = False, project_id: str = ""
    ) -> Iterator[Session]:
        """A session that acts for this person, by default the holder of the request's token."""
        self.update_store()
        with ExitStack() as stack:
            if writing:
                stack.enter_context(_acquired(self._writers))
            home = stack.enter_context(self._borrow_home())
            try:
                home.reload_settings()
                scrubber = home.scrubber
            except InvalidInput as error:  # A fault in the server's set-up, so the client should retry later.
                raise StorageError(str(error)) from None
            caller = Caller(
                entry_point,
                remote_user=safe_id(name or TOKEN_HOLDER.get().name, scrubber),
                project_id=safe_id(project_id, scrubber),
                log_query_text=self._settings.keep_queries,
            )
            yield Session(caller, home, updates_store=False)

    def close(self) -> None:
        while self._idle:
            self._idle.pop().close()

    def _new_home(self) -> Home:
        return Home(self.home, database=self._settings.database)

    @contextmanager
    def _borrow_home(self) -> Iterator[Home]:
        with _acquired(self._connections):
            try:
                home = self._idle.pop()
            except IndexError:
                home = self._new_home()
            try:
                yield home
            finally:
                self._idle.append(home)


@contextmanager
def _acquired(semaphore: threading.Semaphore) -> Iterator[None]:
    if not semaphore.acquire(timeout=_WAIT_SECONDS):
        raise StorageError("every database connection is busy")
    try:
        yield
    finally:
        semaphore.release()
