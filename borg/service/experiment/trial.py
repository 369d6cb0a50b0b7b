"""Runs a paired trial, or the rest of one, and writes its packet and plot."""

import os
import shutil
import tempfile
from collections.abc import Callable, Iterator
from datetime import UTC, datetime
from pathlib import Path

from borg.config import find_home, read_config, scrub_patterns
from borg.errors import BorgError
from borg.experiment.packet import write_packet
from borg.experiment.plan import Ending
from borg.experiment.trial import verify
from borg.experiment.trial.agents import read_usage
from borg.experiment.trial.clones import Mirrors
from borg.experiment.trial.design import Design
from borg.experiment.trial.journal import Journal, PlannedRun, RunResult, schedule
from borg.experiment.trial.plot import plot
from borg.experiment.trial.processes import Finished
from borg.experiment.trial.scratch import Scratch, remove_tree, scratch_at
from borg.experiment.trial.tasks import Task
from borg.experiment.verdict import Evaluation, evaluate
from borg.scrub import Scrubber
from borg.service.experiment import frozen_store
from borg.store.tallies import read_tallies

FOLDER = "trials"
# Two whole pairs, so both arms. An agent that is signed out, or over its limit, would waste all the remaining runs.
MAX_CRASHES_IN_A_ROW = 4
_CHECK = "Check"
_LOG_CHARACTERS = 20_000  # Kept of the end of each output.


class PairedTrial:
    """Making one reads what an earlier call left in the folder, and changes nothing."""

    def __init__(self, design: Design, folder: Path | None = None) -> None:
        _require_tools()
        self.design, self._home = design, find_home()
        # The default is outside any checkout, and the same command finds it again.
        self.journal = Journal((folder or self._home / FOLDER / design.fingerprint[:12]).expanduser().absolute())
        self.plan = self.journal.stored_plan(design.fingerprint) or design.new_plan()
        assert self.plan.trial
        self.runs = schedule(design.tasks, design.learning_tasks, self.plan.trial.pairs_per_task, self.plan.salt)
        self._mirrors = Mirrors(self.journal.working / "repositories")
        self._scrubber = _scrubber(self._home)

    def remaining(self) -> list[PlannedRun]:
        done = self.journal.results()
        return [run for run in self.runs if run.number not in done]

    def run(
        self, on_start: Callable[[PlannedRun], None], on_result: Callable[[RunResult], None], say: Callable[[str], None]
    ) -> Evaluation:
        with self.journal.running(self.design.fingerprint, self.plan):
            remaining = self.remaining()
            for task in {id(run.task): run.task for run in remaining}.values():
                self._mirrors.fetch(task)
            first_measured = next((run for run in remaining if run.role != "learning"), None)
            crashes = 0
            for run in remaining:
                if crashes == MAX_CRASHES_IN_A_ROW:
                    raise BorgError(self._why_paused(run.number - 1))
                store = self._store_before(run)
                if run is first_measured:
                    say(f"Traces in the store that every run starts from: {frozen_store.count_traces(store):,}")
                on_start(run)
                result = self._execute(run, store)
                on_result(result)
                crashes = crashes + 1 if result.ending == "crashed" and not result.success else 0
            return self._finish()

    def _why_paused(self, last_run: int) -> str:
        output = self.journal.log_of(last_run).read_text(encoding="utf-8").partition(f"== {_CHECK}\n")[0]
        return (
            f"the trial is paused, because the agent crashed {MAX_CRASHES_IN_A_ROW} times in a row. Is it signed in, "
            "within its usage limit, and given its files by their full paths? The same command goes on, and counts "
            f"those runs as failed; a new --out begins again.\n{output[-1000:].strip()}"
        )

    def _store_before(self, run: PlannedRun) -> Path:
        """Each learning run leaves the next store, so one that is interrupted has taught nothing."""
        learned = min(run.number - 1, len(self.design.learning_tasks))
        store = self._store_path(learned)
        if not store.exists():
            if run.number > 1:
                raise BorgError(f"the trial's copy of the store, {store}, is gone; begin again with a new --out")
            source = None if self.design.learning_tasks else self._home
            frozen_store.freeze(source, self._home, store, all_sources=self.design.all_sources)
        return store

    def _store_path(self, learning_runs: int) -> Path:
        return self.journal.working / f"store-{learning_runs}"

    def _execute(self, run: PlannedRun, store: Path) -> RunResult:
        # Every run has the same path, so that not even the name of its folder differs between the arms.
        with scratch_at(Path(tempfile.gettempdir()).resolve() / f"borg-trial-{self.plan.salt}") as scratch:
            self._prepare(scratch, run, store)
            conversation = scratch.converse(self.design.agent, run.task)
            check = scratch.script(run.task.check)
            hooks_ran = any(read_tallies(scratch.home))
            if run.role == "learning":
                frozen_store.freeze(
                    scratch.home, store, self._store_path(run.number), all_sources=self.design.all_sources
                )
        ending: Ending = (
            "timed-out" if conversation.status is None else "crashed" if conversation.status else "finished"
        )
        result = RunResult(
            number=run.number,
            task=run.task.name,
            role=run.role,
            day=datetime.now(UTC).date(),
            success=check.passed,
            ending=ending,
            seconds=round(conversation.seconds, 3),
            hooks_ran=hooks_ran,
            **read_usage(conversation.stdout)._asdict(),
        )
        self.journal.add(result, self._log(conversation, check))
        return result

    def _prepare(self, scratch: Scratch, run: PlannedRun, store: Path) -> None:
        setup = scratch.prepare(run.task, self._mirrors, keep_lessons=self.design.all_sources)
        if not setup.passed:
            raise BorgError(
                f"the setup of {run.task.name!r} failed before the agent began, so the run does not count. "
                f"The same command tries it again.\n{_tail(setup.output, self._scrubber, 1000)}"
            )
        remove_tree(scratch.home)  # The setup may have run Borg.
        shutil.copytree(store, scratch.home)
        if run.role == "control":
            frozen_store.withhold_everything(scratch.home, self.plan)
        scratch.configure(self.design.agent, with_borg=run.role != "control")

    def _log(self, conversation: Finished, check: Finished) -> str:
        parts = {"The agent's output": conversation.stdout, "Its errors": conversation.stderr, _CHECK: check.output}
        return "".join(f"== {title}\n{_tail(text, self._scrubber)}\n" for title, text in parts.items())

    def _finish(self) -> Evaluation:
        packet = self.design.packet(self.plan, self.runs, self.journal.results())
        remove_tree(self.journal.working)
        remove_tree(self.journal.packet)
        write_packet(self.journal.packet, packet)
        evaluation = evaluate([self.journal.packet])
        self.journal.plot.write_text(plot(packet, evaluation, self.design.task_names), encoding="utf-8")
        return evaluation


def verify_tasks(tasks: list[Task]) -> Iterator[verify.Verified]:
    _require_tools()
    scrubber = _scrubber(find_home())
    return (found._replace(output=_tail(found.output, scrubber, 1000)) for found in verify.verify(tasks))


def _require_tools() -> None:
    if os.name != "posix":
        raise BorgError("a trial needs Linux or macOS; on Windows, run it in WSL")
    if not shutil.which("git"):
        raise BorgError("a trial needs git, which is not on PATH")


def _scrubber(home: Path) -> Scrubber:
    return Scrubber(scrub_patterns(read_config(home)))


def _tail(text: str, scrubber: Scrubber, characters: int = _LOG_CHARACTERS) -> str:
    # Far more is scrubbed than is kept, since a cut through a secret would hide it from the scrubber.
    return scrubber.text(text[-characters - 100_000 :])[-characters:].strip()
