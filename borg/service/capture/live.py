"""A live conversation in which something is failing: advances its episodes, and hints, rates and saves."""

from collections.abc import Iterator
from contextlib import contextmanager, nullcontext, suppress
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from borg.capture import replies
from borg.capture.activity import Activity
from borg.capture.cleaning import cleaner, owners
from borg.capture.engine import Engine, Progress
from borg.capture.episode import Episode
from borg.capture.events import Start, Step
from borg.capture.files import is_in_repository
from borg.config import asks_for_fixes, read_config, scrub_patterns
from borg.errors import BorgError, NotFound, StorageError
from borg.scrub import Scrubber
from borg.service.capture import privacy, question
from borg.service.core.caller import Caller, EntryPoint
from borg.store import conversations
from borg.store.conversations import Conversation, State, remember
from borg.text import conversation_rater, derived_id

if TYPE_CHECKING:
    from borg.service.core.workspace import Workspace
    from borg.service.session import Session

LOCK_TIMEOUT = conversations.LOCK_TIMEOUT
MIGRATION_TIMEOUT = 10.0
OUTCOME_WEIGHT = 0.3  # An explicit rating weighs 1.
MAX_KEPT_FIX = 2000


class LiveCapture:
    def __init__(self, home: Path, start: Start, entry_point: EntryPoint, transcript: str = "") -> None:
        self._home, self._start, self._entry_point, self._transcript = home, start, entry_point, transcript
        self._conversation = Conversation(home, start.conversation)
        config = read_config(home)
        self._scrubber, self._asks_for_fixes = Scrubber(scrub_patterns(config)), asks_for_fixes(config)
        self._clean = cleaner(self._scrubber, owners(start.cwd, str(Path.home())))
        self._just_learned: set[str] = set()  # traces from this event, which the agent need not be told
        self.is_private = False
        self.is_failing = False  # after the last event, an error is waiting to be cleared

    def handle(self, steps: list[Step]) -> str:
        """Returns what the agent should be told. A second firing of the event waits for the lock and finds it done."""
        self.is_private = privacy.has_opted_out(self._home, self._start, steps, self._transcript)
        texts: list[str] = []
        with self._running() as (state, engine):
            if not Activity(state, self._start.cwd).is_new(steps):
                return ""
            made = [engine.feed(step, self._start.thread) for step in steps]
            try:
                for step, progress in zip(steps, made, strict=True):
                    self._record(state, progress)
                    texts += [self._take_replies(state, engine, step), self._hint(state, engine, progress)]
                    texts.append(self._question(state, engine, progress))
            except BorgError as error:  # A busy store loses this hint. A fix is saved at the next event.
                from borg.faults import log_fault

                log_fault(self._home, self._entry_point, error)
                engine.open += [episode for progress in made for episode in progress.closed if episode.resolved]
        return "\n\n".join(filter(None, texts))

    def look_for_edits(self) -> None:
        """For `borg run`, which is told of no edits."""
        self.is_private = privacy.has_opted_out(self._home, self._start, [])
        with self._running() as (_, engine):
            engine.look_for_edits(self._start.cwd)

    def pause(self) -> None:
        """Record the open episodes as they stand. They go on if the session is resumed."""
        self.is_private = privacy.has_opted_out(self._home, self._start, [])
        with self._running() as (state, engine):
            self._record_last(state, engine.unfinished())

    def abandon(self) -> None:
        """Record the open episodes and forget them."""
        self.is_private = privacy.has_opted_out(self._home, self._start, [])
        with self._running() as (state, engine):
            self._record_last(state, engine.finish())

    def _record_last(self, state: State, closed: list[Episode]) -> None:
        """No later event would save a fix that waits for a migration, and no agent is waiting any more."""
        if any(episode.resolved for episode in closed):
            self._session.home.connect(MIGRATION_TIMEOUT)
        self._record(state, Progress(closed=closed))

    @contextmanager
    def _running(self) -> Iterator[tuple[State, Engine]]:
        """A private conversation still gets hints, from an engine whose state is thrown away.

        So does one in a home that cannot be written, where a `#private` would have left no mark.
        """
        is_writable = self._conversation.is_writable
        self.is_private |= not is_writable
        with self._conversation.state() if is_writable else nullcontext(State()) as state:
            if self.is_private:  # It may be so only for this folder.
                state["is_guarded"] = True
            engine = Engine({} if self.is_private else state, self._start.cwd, self._clean, is_live=not self.is_private)
            try:
                yield state, engine
            finally:
                self._close_session()
            engine.save()
            self.is_failing = engine.is_failing

    @cached_property
    def _session(self) -> "Session":
        from borg.service.session import Session

        caller = Caller(
            self._entry_point,
            rater=conversation_rater(self._start.conversation),
            agent=self._start.agent,
            folder=self._start.cwd,
            lock_timeout=LOCK_TIMEOUT,
            private=self.is_private,
        )
        session = Session(caller, self._home)
        session.home.scrubber = self._scrubber
        return session

    def _close_session(self) -> None:
        if "_session" not in vars(self):
            return
        from borg.sharing import has_team

        with self._session as session, suppress(StorageError):
            if has_team(self._home) and not self.is_private:
                session.open(seeds=False).team.send_queued()

    def _record(self, state: State, progress: Progress) -> None:
        """Save what the step settled."""
        may_expire = progress.passed and conversations.has_known_failures(self._home)
        if self.is_private or not (progress.closed or progress.votes or may_expire):
            return
        from borg.service.capture import known_failures
        from borg.service.experiment import holdout

        for trace_id, helped in progress.votes:
            with suppress(NotFound):  # It was forgotten in the meantime.
                self._session.rate(helped, trace_id=trace_id, weight=OUTCOME_WEIGHT)
        if may_expire:
            workspace = self._session.open(self._project_folder(progress.location), seeds=False)
            known_failures.expire(workspace.database, workspace.caller.project_id, progress.passed)
        for episode in progress.closed:
            self._save(state, episode)
            holdout.note_outcome(self._workspace_of(episode), episode.error_key, episode.cleared, episode.calls)

    def _workspace_of(self, episode: Episode) -> "Workspace":
        return self._session.open(self._project_folder(episode.location), seeds=False)

    def _save(self, state: State, episode: Episode) -> None:
        from borg.service.capture import episodes

        workspace = self._workspace_of(episode)
        may_ask = self._may_ask(state) and not workspace.withheld
        closed = episodes.close(workspace, self._start, episode, may_ask=may_ask, has_asked="has_asked" in state)
        if closed.trace and episode.failed_when_stashed:  # The agent has just found that out for itself.
            remember(state, "given", self._for_thread(closed.trace["id"]))
        if closed.trace and closed.status == "created":
            self._just_learned.add(closed.trace["id"])
        if closed.doubt and may_ask:
            question.note_doubt(state, closed.doubt, closed.cost, self._for_thread(""))

    def _may_ask(self, state: State) -> bool:
        is_agent = self._entry_point != EntryPoint.RUN
        return is_agent and self._asks_for_fixes and not (self.is_private or state.get("has_asked"))

    def _question(self, state: State, engine: Engine, progress: Progress) -> str:
        thread = self._for_thread("")
        question.note_progress(state, progress)
        if not (self._may_ask(state) and question.is_due(state, thread, engine, progress)):
            return ""
        # A fix may be in place although its pass was never recognised.
        for episode in question.in_doubt(engine.unfinished(), self._start.thread):
            self._save(state, episode)
        return question.ask(self._session.open(seeds=False).database, state, thread) if state.get("doubts") else ""

    def _take_replies(self, state: State, engine: Engine, step: Step) -> str:
        written = replies.written_in(step)
        if not written or self.is_private:
            return ""
        if not state.get("has_asked"):
            return "Borg recorded nothing, as it has asked nothing in this conversation."
        from borg.service.capture.replies import Replies

        try:
            for episode in engine.unfinished():  # So that an answer finds its error, though no pass was recognised.
                if episode.may_have_been_fixed:
                    self._save(state, episode)
            taker = Replies(self._session.open(seeds=False), self._start, is_guarded=engine.is_guarded)
            return taker.take(self._clean("\n".join(written)))
        except StorageError:
            return "Borg could not write to its store, which may be busy. The same command can be sent again."

    def _hint(self, state: State, engine: Engine, progress: Progress) -> str:
        # `borg run` cannot tell where a conversation ends, so it repeats its hints.
        repeats = self._entry_point == EntryPoint.RUN
        hinted = [] if repeats else state.get("hinted", [])
        given = [] if repeats else state.get("given", [])
        failures = [failure for failure in progress.failures if self._for_thread(failure.key) not in hinted]
        if not failures:
            return ""
        from borg.capture.hints import text_of
        from borg.service.capture.hinting import hints_for
        from borg.service.session import Session

        caller = self._session.caller._replace(private=self.is_private or any(failure.ignored for failure in failures))
        found = hints_for(
            Session(caller, self._session.home),
            failures,
            self._project_folder(progress.location),
            was_given=lambda trace_id: trace_id in self._just_learned or self._for_thread(trace_id) in given,
        )
        for failure, hint in found:
            remember(state, "hinted", self._for_thread(failure.key))
            remember(state, "given", self._for_thread(hint.trace_id))
            for episode in engine.waiting_for(failure):
                if not episode.rule or hint.rule == episode.rule:
                    episode.hint_id, episode.hint_fix = hint.trace_id, hint.fix[:MAX_KEPT_FIX]
        return text_of([hint for _, hint in found]) if found else ""

    def _project_folder(self, location: str) -> str:
        return location if is_in_repository(location) else self._start.cwd

    def _for_thread(self, name: str) -> str:
        """A subagent has not seen what its parent was told."""
        return derived_id(self._start.thread, name)[:13]
