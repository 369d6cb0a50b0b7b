"""A trial's folder: its plan, and each run as it finishes, so that an interrupted trial can resume."""

import random
import shutil
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from datetime import date
from pathlib import Path
from typing import Literal, NamedTuple

from pydantic import BaseModel

from borg.errors import BorgError, InvalidInput
from borg.experiment.plan import Ending, Plan, validated
from borg.experiment.trial.tasks import Task
from borg.store.file_lock import file_lock

# "learning" runs come first, and make the store that the two arms start from.
Role = Literal["learning", "control", "treatment"]
_TRIAL, _RUNS, _LOCK = "trial.json", "runs", "trial.lock"


class PlannedRun(NamedTuple):
    number: int
    task: Task
    role: Role
    pair: int = 0


class RunResult(BaseModel):
    number: int
    task: str
    role: Role
    day: date
    success: bool
    ending: Ending
    seconds: float
    tool_calls: int | None
    tokens: int | None
    hooks_ran: bool


class _Trial(BaseModel):
    fingerprint: str  # Of the tasks and the options, which may not change while the trial is under way.
    plan: Plan


def schedule(tasks: Sequence[Task], learning: Sequence[Task], pairs_per_task: int, seed: str) -> list[PlannedRun]:
    """The two runs of a pair are adjacent, so that a slow hour or a new model version meets both."""
    rng = random.Random(seed)
    runs: list[tuple[Task, Role, int]] = [(task, "learning", 0) for task in learning]
    arms: list[Role] = ["control", "treatment"]
    for pair in range(1, pairs_per_task + 1):
        runs += [(task, arm, pair) for task in rng.sample(tasks, len(tasks)) for arm in rng.sample(arms, 2)]
    return [PlannedRun(number, *run) for number, run in enumerate(runs, 1)]


class Journal:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.packet, self.plot = folder / "packet", folder / "plot.svg"
        self.working = folder / "working"  # The frozen store and the repositories, until the trial ends.

    def stored_plan(self, fingerprint: str) -> Plan | None:
        """The plan of the trial that is under way here. Until a run has finished, the tasks may still be corrected."""
        path = self.folder / _TRIAL
        is_empty = not self.folder.exists() or (self.folder.is_dir() and not any(self.folder.iterdir()))
        if not is_empty and not (self.folder / _LOCK).exists():
            raise InvalidInput(f"{self.folder} already holds something; name a new folder with --out")
        if not self.results():
            return None
        trial = validated(_Trial, path.read_text(encoding="utf-8"), str(path))
        if trial.fingerprint != fingerprint:
            raise InvalidInput(
                f"{self.folder} holds a trial with other tasks or options. Give the same ones to resume it, "
                "or name a new folder with --out"
            )
        return trial.plan

    @contextmanager
    def running(self, fingerprint: str, plan: Plan) -> Iterator[None]:
        """Records the plan if it is new, and keeps a second process out."""
        self.folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        with file_lock(self.folder / _LOCK, 0) as acquired:
            if not acquired or (stored := self.stored_plan(fingerprint)) not in (None, plan):
                raise BorgError(f"another process has taken up the trial in {self.folder}")
            if not stored:
                shutil.rmtree(self.working, ignore_errors=True)
                _write_whole(self.folder / _TRIAL, _Trial(fingerprint=fingerprint, plan=plan))
            (self.folder / _RUNS).mkdir(exist_ok=True)
            yield

    def results(self) -> dict[int, RunResult]:
        paths = sorted((self.folder / _RUNS).glob("*.json"))
        results = (validated(RunResult, path.read_text(encoding="utf-8"), str(path)) for path in paths)
        return {result.number: result for result in results}

    def log_of(self, number: int) -> Path:
        return self.folder / _RUNS / f"{number:04}.log"

    def add(self, result: RunResult, scrubbed_log: str) -> None:
        self.log_of(result.number).write_text(scrubbed_log, encoding="utf-8")
        _write_whole(self.log_of(result.number).with_suffix(".json"), result)


def _write_whole(path: Path, model: BaseModel) -> None:
    partial = path.with_suffix(".partial")
    partial.write_text(model.model_dump_json(indent=2) + "\n", encoding="utf-8")
    partial.replace(path)
