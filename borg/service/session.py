"""What every entry point calls. This is the one place that picks the team and applies privacy and the holdout."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from typing import TYPE_CHECKING, Self

from borg.capture.opt_out import Reason
from borg.errors import InvalidInput, StorageError
from borg.project import project_id_of
from borg.service.core.caller import Caller, EntryPoint
from borg.service.core.home import BRIEF_LOCK_TIMEOUT, Home
from borg.service.core.limits import MAX_RESULTS, check_text
from borg.service.core.opt_out import opt_out_reason
from borg.service.core.query import Query, read_query
from borg.service.core.results import Lookup, Result
from borg.service.core.team import Team
from borg.service.core.workspace import Workspace
from borg.service.experiment import holdout
from borg.sharing import has_team
from borg.store import privacy_marks
from borg.store.database import Database
from borg.store.lookups import has_asked, latest_lookup_id
from borg.text import new_id
from borg.trace.fields import Document, Origin
from borg.trace.scrubbed import safe_id

if TYPE_CHECKING:
    from borg.service.briefing.briefing import Briefing
    from borg.service.core.lookup import Found
    from borg.service.core.reach import Reach
    from borg.service.core.receipts import Rated, Saved

Folder = str | os.PathLike[str] | None
# After an upgrade, the first command spends up to this long on reindexing. A hook spends none.
_REINDEX_SECONDS = 3.0
_REMEMBERED_LOOKUPS = 100


class Session:
    """One caller's use of one home, from one thread at a time. Nothing is read or created until a method is called.

    The everyday operations are methods. The others, in service/admin and service/reports, take what `open` returns.
    The methods that only some entry points need import their code when called, to keep a hook's start quick.
    """

    def __init__(self, caller: Caller | None = None, home: Home | Folder = None, *, updates_store: bool = True) -> None:
        """`updates_store` is False where something else loads the seeds and reindexes, as on a team server."""
        self.caller = caller or Caller()
        self.home = home if isinstance(home, Home) else Home(home)
        self._updates_store = updates_store
        # The first result of each recent lookup, or "", so that even one that was not logged can be rated.
        self._first_results: dict[str, str] = {}

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self.home.close()

    def open(self, folder: Folder = None, *, text: str = "", seeds: bool = True) -> Workspace:
        """Open the store for one operation, and decide what the caller may see, log and send.

        `folder` replaces the caller's own. `text` is what the operation is about, which may name an ignored file.
        Without `seeds`, changed seed packs are not loaded first.
        """
        home, caller = self.home, self._caller_in(folder)
        home.reload_settings()
        scrubber = home.scrubber  # Before the store is touched, so that a mistake in the settings changes nothing.
        database = self._connect(seeds)
        named_rater = caller.remote_user or (caller.rater and safe_id(caller.rater, scrubber))
        workspace = Workspace(
            home=home.path,
            config=home.config,
            scrubber=scrubber,
            database=database,
            caller=caller,
            rater=named_rater or database.setting("owner") or new_id(),
            opt_out=opt_out_reason(home.path, caller, text),
        )
        workspace = workspace._replace(withheld=holdout.is_withheld(workspace))
        if not _try_withdrawals(workspace, home.database_url):
            # What waits in the outbox may be from the private conversation, so there is no team until then.
            return workspace._replace(opt_out=Reason.WITHDRAWAL_WAITING)
        return workspace._replace(team=_team_for(workspace))

    def lookup(
        self,
        task: str,
        context: str = "",
        *,
        folder: Folder = None,
        limit: int = MAX_RESULTS,
        plan: str = "",
        environment: Mapping[str, str] | None = None,
    ) -> Lookup:
        """Answer a caller who asks about an error, and check their `plan` to fix it."""
        query = self.read_query(task, context, environment)
        return self.lookup_query(query, folder=folder, limit=limit, plan=plan)[0]

    def lookup_query(
        self, query: Query, *, folder: Folder = None, limit: int = MAX_RESULTS, plan: str = ""
    ) -> tuple[Lookup, Found]:
        """`lookup`, which also returns what the answer was made from."""
        from borg.service.core import lookup as lookups

        if limit < 1:
            raise InvalidInput(f"limit must be from 1 to {MAX_RESULTS}")
        check_text("plan", plan)
        workspace = self.open(folder, text=query.text)
        if workspace.withheld:
            found, plan = lookups.Found(query, [], [], {}), ""
        else:
            found = lookups.find(workspace, query, min(limit, MAX_RESULTS))
        return self._deliver(workspace, found, plan), found

    def hint(
        self,
        log: str,
        choose: Callable[[Workspace, Found], list[Result]],
        *,
        folder: Folder = None,
        error_key: str = "",
        was_given: Callable[[str], bool] = lambda _: False,
    ) -> Lookup | None:
        """Look up a failure that nobody asked about. Returns a lookup whose results the caller must show, or None.

        `choose` picks the results that are worth interrupting for. A trace that `was_given` is not delivered or logged
        again. `error_key` names the error in an experiment's rows; the default is its signature's key.
        """
        from borg.service.core import lookup as lookups

        query = self.read_query(log)
        workspace = self.open(folder, text=query.text)
        found = lookups.find(workspace, query)
        fitting = choose(workspace, found)
        chosen = [result for result in fitting if not was_given(result.id)]
        if fitting and not chosen:
            return None
        if chosen and not workspace.opt_out:
            holdout.enrol(workspace, error_key or query.signature.key, chosen[0])
        if chosen and not workspace.withheld:
            return self._deliver(workspace, found._replace(results=chosen))
        # A conversation is given a hint once, so an unanswered error also counts once. `borg run` repeats both.
        is_repeat = self.caller.entry_point == EntryPoint.HOOK and has_asked(
            workspace.database, workspace.rater, query.signature.key
        )
        if not is_repeat:
            self._deliver(workspace, found._replace(results=[]))
        return None

    def briefing(self, *, folder: Folder = None, log: bool = True) -> Briefing:
        """What to tell a conversation before anything has failed. Without `log`, it is not being delivered yet."""
        from borg.service.briefing import briefing as briefings
        from borg.store import rereading
        from borg.store.briefings import log_delivery

        home = self.home
        home.reload_settings()
        if self.caller.remote_user or not (folder or self.caller.folder) or not briefings.is_enabled(home.config):
            return briefings.Briefing(is_reusable=True)
        if not home.has_store:
            return self._briefing_without_store(self._caller_in(folder), log)
        workspace = self.open(folder, seeds=False)
        with rereading.recording(workspace.database) as reads:
            is_experiment = holdout.running_plan(workspace) is not None
            # Prepared in both arms, so that both lose the conversations that a repository's lessons would reach.
            briefing = briefings.prepare(workspace._replace(withheld=False))
        is_logged, project_id = log and not workspace.opt_out, workspace.caller.project_id
        if is_logged and briefing.has_repository_lessons:
            holdout.note_source(workspace, "imported")
        if workspace.withheld:
            return briefings.Briefing(project_id=project_id)
        if is_logged and briefing.text:
            log_delivery(home.path, project_id, safe_id(self.caller.rater, home.scrubber), briefing.lesson_ids)
        is_reusable = not (workspace.opt_out or is_experiment or home.database_url)
        return briefing._replace(project_id=project_id, is_reusable=is_reusable, reads=reads)

    def read_query(self, task: str, context: str = "", environment: Mapping[str, str] | None = None) -> Query:
        self.home.reload_settings()
        return read_query(self.home.scrubber, self.caller, task, context, environment)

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
        reach: Reach | None = None,
        project: dict[str, str] | None = None,
        folder: Folder = None,
    ) -> Saved:
        from borg.service.core.record import record

        workspace = self.open(folder, seeds=bool(supersedes))
        saved = record(
            workspace,
            error,
            fix,
            task=task,
            root_cause=root_cause,
            dead_ends=dead_ends,
            verify=verify,
            supersedes=supersedes,
            reach=reach,
            project=project,
        )
        _finish_write(workspace)
        return saved

    def save_trace(self, trace: object) -> Saved:
        """Record a trace that is given in trace format."""
        from borg.service.core.record import save

        workspace = self.open(seeds=False)
        saved = save(workspace, trace, Origin.RECORDED)
        _finish_write(workspace)
        return saved

    def rate(
        self,
        helpful: bool,
        *,
        trace_id: str | None = None,
        lookup_id: str | None = None,
        comment: str = "",
        weight: float = 1.0,
        folder: Folder = None,
    ) -> Rated:
        """Rate the trace, or else the lookup's first result. The default is this session's last lookup."""
        from borg.service.core.rate import rate

        lookup_id = lookup_id or next(reversed(self._first_results), None)
        trace_id = trace_id or self._first_results.get(lookup_id or "")
        workspace = self.open(folder)
        rated = rate(workspace, helpful, trace_id=trace_id, lookup_id=lookup_id, comment=comment, weight=weight)
        _finish_write(workspace)
        return rated

    def last_logged_lookup_id(self) -> str | None:
        """For `borg rate`, which runs in a new process. None where lookups are not logged, as it would be stale."""
        workspace = self.open()
        return None if workspace.opt_out else latest_lookup_id(workspace.database, workspace.rater)

    def get(self, trace_id: str, page: int | None = None, *, folder: Folder = None) -> Document:
        from borg.service.core.read import get

        return get(self.open(folder), trace_id, page)

    def forget(self, trace_ids: Sequence[str]) -> list[str]:
        from borg.service.core.forget import forget

        workspace = self.open()
        forgotten = forget(workspace, trace_ids)
        _finish_write(workspace)
        return forgotten

    def export(self, *, seeds: bool = False) -> Iterator[Document]:
        from borg.service.core.export import export

        return export(self.open(seeds=seeds), seeds=seeds)

    def _briefing_without_store(self, caller: Caller, log: bool) -> Briefing:
        from borg.service.briefing.briefing import from_repository_alone
        from borg.store.briefings import log_delivery

        home = self.home
        opt_out = opt_out_reason(home.path, caller)
        briefing = from_repository_alone(home.path, home.scrubber, caller, may_cache=not opt_out)
        if log and briefing.text and not opt_out:
            log_delivery(home.path, caller.project_id, safe_id(caller.rater, home.scrubber), briefing.lesson_ids)
        return briefing._replace(project_id=caller.project_id, is_reusable=not opt_out)

    def _connect(self, seeds: bool) -> Database:
        if self.caller.is_watching:
            return self.home.connect_at_once(self.caller.lock_timeout, seeds=seeds)
        database = self.home.connect(self.caller.lock_timeout)
        if self._updates_store:
            self.home.update(database, seeds=seeds, reindex_seconds=_REINDEX_SECONDS)
        return database

    def _caller_in(self, folder: Folder) -> Caller:
        caller = self.caller
        if caller.remote_user:
            return caller._replace(folder=None)
        if folder := folder or caller.folder:
            return caller._replace(folder=os.fspath(folder), project_id=project_id_of(folder, self.home.path))
        return caller

    def _deliver(self, workspace: Workspace, found: Found, plan: str = "") -> Lookup:
        from borg.service.core import lookup as lookups

        lookup = lookups.answer(workspace, found, plan)
        if not workspace.opt_out:
            lookup = lookups.log_delivery(workspace, found.query, lookup)
        self._first_results[lookup.lookup_id] = lookup.results[0].id if lookup.results else ""
        if len(self._first_results) > _REMEMBERED_LOOKUPS:
            del self._first_results[next(iter(self._first_results))]
        return lookup


def _try_withdrawals(workspace: Workspace, database_url: str) -> bool:
    """Finish those that an earlier process could not. Returns False if one still waits."""
    if not privacy_marks.withdrawals(workspace.home, database_url):
        return True
    from borg.service.core.withdrawal import finish_withdrawals

    with suppress(StorageError), workspace.database.lock_timeout(BRIEF_LOCK_TIMEOUT):
        finish_withdrawals(workspace, database_url)
        return True
    return False


def _team_for(workspace: Workspace) -> Team:
    # A server never forwards what it is asked.
    if workspace.caller.remote_user or not has_team(workspace.home):
        return Team()
    from borg.service.team.connected import ConnectedTeam, OptedOutTeam

    return OptedOutTeam(workspace) if workspace.opt_out else ConnectedTeam(workspace)


def _finish_write(workspace: Workspace) -> None:
    workspace.team.send_queued()
    workspace.database.checkpoint()
