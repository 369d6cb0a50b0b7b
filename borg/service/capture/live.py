"""A live conversation in which something is failing: advances its episodes, and hints, rates and saves."""

from contextlib import suppress
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from borg.capture.cleaning import cleaner, owners
from borg.capture.engine import Engine, Failure, Progress
from borg.capture.events import Start, Step
from borg.capture.hints import hint_text
from borg.capture.privacy import Ignored
from borg.config import read_config, scrub_patterns
from borg.errors import BorgError, NotFound, StorageError
from borg.scrub import Scrubber
from borg.service.capture.events import LOCK_TIMEOUT, mark_private
from borg.sharing import has_team
from borg.store.conversations import Conversation, State
from borg.text import derived_id, digest

if TYPE_CHECKING:
    from borg.service.session import Session

OUTCOME_WEIGHT = 0.3  # An explicit rating weighs 1.
MAX_REMEMBERED = 300
MAX_KEPT_FIX = 2000


class Following:
    def __init__(self, home: Path, start: Start, door: str, transcript: str) -> None:
        self._home, self._start, self._door, self._transcript = home, start, door, transcript
        self._conversation = Conversation(home, start.conversation, start.thread)
        self._private = self._conversation.is_private or Ignored(start.cwd).everything
        self._scrubber = Scrubber(scrub_patterns(read_config(home)))
        self._has_team = has_team(home)

    def take(self, steps: list[Step]) -> str:
        """The conversation stays locked throughout, so a second firing of the event finds it handled."""
        hint = ""
        with self._conversation.state() as state:
            if steps[0].call and not _is_new(state, "seen", digest(repr(steps))[:12]):
                return ""
            # A private conversation still gets hints, from an engine whose state is thrown away.
            engine = self._engine({} if self._private else state)
            made = [engine.feed(step) for step in steps]
            try:
                for progress in made:
                    self._record(progress)
                    if progress.failure:
                        hint = self._hint(state, engine, progress.failure)
            except BorgError as error:  # A busy store loses this hint. A fix is saved at the next event.
                from borg.faults import log_fault

                log_fault(self._home, self._door, error)
                engine.open += [episode for progress in made for episode in progress.closed if episode.verify]
            finally:
                self._close()
            engine.save()
            if self._private:
                state["open"] = []
        return hint

    def end(self) -> None:
        with self._conversation.state() as state:
            engine = self._engine(state)
            try:
                self._record(Progress(engine.finish(), []))
            finally:
                self._close()
            engine.save()

    def _engine(self, state: State) -> Engine:
        cwd = self._start.cwd
        names = owners(cwd, str(Path.home()))
        return Engine(state, cwd, cleaner(self._scrubber, names))

    @cached_property
    def _session(self) -> "Session":
        from borg.service.core.caller import Caller, EntryPoint
        from borg.service.session import Session

        rater = derived_id("conversation", self._start.conversation)
        caller = Caller(EntryPoint(self._door), rater, agent=self._start.agent, lock_timeout=LOCK_TIMEOUT)
        session = Session(caller._replace(folder=self._start.cwd), self._home)
        session.home.scrubber = self._scrubber
        return session

    def _close(self) -> None:
        if "_session" in vars(self):
            with self._session as session, suppress(StorageError):
                if self._has_team and not self._private:
                    session.open(seeds=False).team.send_queued()

    def _record(self, progress: Progress) -> None:
        if self._private or not (progress.closed or progress.votes):
            return
        from borg.service.capture import episodes
        from borg.service.experiment import holdout

        if self._must_not_send():
            return
        for trace_id, helped in progress.votes:
            try:
                self._session.rate(helped, trace_id=trace_id, weight=OUTCOME_WEIGHT)
            except NotFound:  # It was forgotten in the meantime.
                continue
        if any(episode.verify for episode in progress.closed) and self._opted_out_earlier():
            return
        workspace = self._session.open(seeds=False)
        for episode in progress.closed:
            episodes.close(workspace, self._start, episode)
            holdout.note_outcome(workspace, episode.key, episode.cleared, episode.calls)

    def _must_not_send(self) -> bool:
        """Nothing sent can be taken back, so with a team the transcript is asked first. Most need no parsing."""
        if self._has_team and self._transcript and not self._private:
            with suppress(OSError, ValueError):
                if b"#private" in Path(self._transcript).read_bytes().lower():
                    return self._opted_out_earlier()
        return self._private

    def _opted_out_earlier(self) -> bool:
        """The prompt may be older than the hooks, or its own hook may be missing."""
        if not self._transcript:
            return False
        from borg.capture.runs import is_private

        self._private = is_private(Path(self._transcript))
        if self._private:
            from borg.service.capture.withdrawal import withdraw

            mark_private(self._conversation, self._start)
            withdraw(self._session, self._start)
        return self._private

    def _hint(self, state: State, engine: Engine, failure: Failure) -> str:
        # `borg run` cannot tell where a conversation ends, so it repeats its hints.
        repeats = self._door == "run"
        if failure.key in state.get("hinted", []) and not repeats:
            return ""
        from borg.service.session import Session

        caller = self._session.caller._replace(private=self._must_not_send() or failure.ignored)
        lookup = Session(caller, self._session.home).hint(
            failure.log,
            lambda _, found: next((result for result in found.results if result.works and result.fix), None),
            error_key=failure.key,
            already_given=() if repeats else state.get("given", ()),
        )
        if not lookup:
            return ""
        (best,) = lookup.results
        _is_new(state, "hinted", failure.key)
        _is_new(state, "given", best.id)
        for episode in engine.open:
            if episode.key == failure.key:
                episode.hint_id, episode.hint_fix = best.id, best.fix[:MAX_KEPT_FIX]
        return hint_text(
            best.id,
            best.fix,
            best.dead_ends,
            best.verify,
            seed=best.source_tier != "real",
            author=best.author,
            confirmed_by=best.confirmed_by,
            comes_next="".join(link.error for link in lookup.comes_next[:1]),
        )


def _is_new(state: State, name: str, value: str) -> bool:
    """Remembers the value, and says whether it was new."""
    known = state.get(name, [])
    if value not in known:
        state[name] = [*known, value][-MAX_REMEMBERED:]
    return value not in known
