"""The public Python API."""

import os
import threading
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from typing import TYPE_CHECKING, Any, Self

from borg.errors import StorageError
from borg.service.admin.importing import ImportReport, import_files
from borg.service.capture.conversation import Conversation
from borg.service.core.caller import Caller, EntryPoint
from borg.service.core.limits import MAX_RESULTS
from borg.service.core.receipts import Rated, Saved
from borg.service.core.results import Lookup
from borg.service.session import Session
from borg.text import new_id

if TYPE_CHECKING:
    from borg.trace.model import Trace


class Borg:
    """A Borg home: `home`, else BORG_HOME, else ~/.borg. Safe to share between threads.

    An instance stands for one conversation and has one vote on each trace, unless `rater` names who is voting.
    Every method raises a `BorgError` that names the cause.
    """

    def __init__(self, home: str | os.PathLike[str] | None = None, *, rater: str | None = None) -> None:
        self._session = Session(Caller(EntryPoint.PYTHON, rater=rater or new_id()), home)
        self._lock = threading.RLock()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def observe(
        self,
        task: str,
        context: str = "",
        *,
        project_path: str | os.PathLike[str] | None = None,
        limit: int = MAX_RESULTS,
        plan: str = "",
    ) -> Lookup:
        """Look up an error, which may be in `task`, in `context` or in both, and check a `plan` to fix it."""
        with self._lock:
            return self._session.lookup(task, context, folder=project_path, limit=limit, plan=plan)

    def record(
        self,
        error: str,
        fix: str,
        *,
        task: str = "",
        root_cause: str = "",
        dead_ends: Sequence[str] = (),
        verify: str = "",
        supersedes: str | None = None,
        project_path: str | os.PathLike[str] | None = None,
    ) -> Saved:
        """Store a fix that worked. The same error with the same fix is merged and counts as a confirmation."""
        with self._lock:
            return self._session.record(
                error,
                fix,
                task=task,
                root_cause=root_cause,
                dead_ends=dead_ends,
                verify=verify,
                supersedes=supersedes,
                folder=project_path,
            )

    def rate(
        self, helpful: bool, *, trace_id: str | None = None, lookup_id: str | None = None, comment: str = ""
    ) -> Rated:
        """Say whether a trace helped. With no id, the first result of this instance's last lookup is rated."""
        with self._lock:
            return self._session.rate(helpful, trace_id=trace_id, lookup_id=lookup_id, comment=comment)

    def conversation(
        self,
        conversation_id: str | None = None,
        *,
        project_path: str | os.PathLike[str] | None = None,
        agent: str = "python",
    ) -> Conversation:
        """Capture for one run of an agent, as hooks would do it. The default project is the current folder's."""
        if self._session.home.has_store:  # A hook would leave an old store's migration to the background.
            with self._lock, suppress(StorageError):
                self._session.open(seeds=False)
        return Conversation(self._session.home.path, conversation_id or new_id(), project_path or os.getcwd(), agent)

    def get(self, trace_id: str, *, page: int | None = None) -> dict[str, Any]:
        """The whole trace, or one page of its attached log."""
        with self._lock:
            return self._session.get(trace_id, page, folder=os.getcwd())

    def forget(self, trace_id: str) -> None:
        """Remove the trace's text from every file; an import will not bring it back."""
        with self._lock:
            self._session.forget([trace_id])

    def save_trace(self, trace: "Mapping[str, Any] | Trace") -> Saved:
        """Store an organic trace, given in trace format. Raises ValueError if its `source` marks a seed."""
        record = trace.model_dump(mode="json") if hasattr(trace, "model_dump") else trace
        with self._lock:
            return self._session.save_trace(record)

    def import_file(self, path: str | os.PathLike[str], *, organic: bool = False) -> ImportReport:
        """Read JSON, JSON Lines or agent-borg's database. Bad records are listed in the report, not raised."""
        with self._lock:
            return import_files(self._session.open(), [path], organic=organic)

    def export(self, *, seeds: bool = False) -> Iterator[dict[str, Any]]:
        """Every organic trace in trace format, and the seeds if asked."""
        # On a connection of its own, as the caller may use this instance between two traces.
        with Session(self._session.caller, self._session.home.path) as session:
            yield from session.export(seeds=seeds)

    def close(self) -> None:
        with self._lock:
            self._session.close()


def save_trace(trace: "Mapping[str, Any] | Trace") -> Saved:
    """`Borg.save_trace` on the default home."""
    with Borg() as borg:
        return borg.save_trace(trace)
