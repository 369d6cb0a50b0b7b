"""Shows that a task is worth running: its check fails at the start, and passes after its known solution."""

import tempfile
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from borg.experiment.trial.clones import Mirrors
from borg.experiment.trial.scratch import scratch_at
from borg.experiment.trial.tasks import Task

UNSOLVED = "fails before; it has no solution to try"


class Verified(NamedTuple):
    task: str
    passed: bool
    detail: str
    output: str  # Of the command that `detail` speaks of, or of the check before the solution.


def verify(tasks: Sequence[Task]) -> Iterator[Verified]:
    with tempfile.TemporaryDirectory(prefix="borg-trial-") as folder:
        mirrors = Mirrors(Path(folder, "repositories"))
        for task in tasks:
            mirrors.fetch(task)
            yield _verify(task, mirrors, Path(folder, "run"))


def _verify(task: Task, mirrors: Mirrors, folder: Path) -> Verified:
    with scratch_at(folder) as scratch:
        if not (setup := scratch.prepare(task, mirrors)).passed:
            return Verified(task.name, False, "the setup fails", setup.output)
        if (before := scratch.script(task.check)).passed:
            return Verified(task.name, False, "the check passes before any work is done", before.output)
        if not task.solution:
            # Only the output can tell a check that finds the work undone from one with a typo.
            return Verified(task.name, True, UNSOLVED, before.output)
        if not (solution := scratch.script(task.solution)).passed:
            return Verified(task.name, False, "the solution fails", solution.output)
        if not (after := scratch.script(task.check)).passed:
            return Verified(task.name, False, "the check still fails after the solution", after.output)
        return Verified(task.name, True, "fails before, and passes after the solution", before.output)
