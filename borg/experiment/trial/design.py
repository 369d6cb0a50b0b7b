"""What a trial is asked to do, the plan that follows from it, and the packet that its runs make."""

import json
import math
import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from borg.errors import InvalidInput
from borg.experiment.packet import Packet
from borg.experiment.plan import MIN_TRIAL_TASKS, Metric, Plan, Row, marked, validated
from borg.experiment.sizing import default_pairs, trial_power
from borg.experiment.trial.agents import Agent
from borg.experiment.trial.journal import PlannedRun, RunResult
from borg.experiment.trial.tasks import Task, has_starter_task
from borg.text import digest, new_id

DEFAULT_EFFECT = 0.15
DEFAULT_SUCCESS_MARGIN, DEFAULT_TIME_MARGIN = 0.15, 0.5


@dataclass(frozen=True)
class Design:
    tasks: Sequence[Task]
    agent: Agent
    learning_tasks: Sequence[Task] = ()  # Empty if Borg's knowledge is the user's store.
    metric: Metric = "tool-calls"
    min_effect: float | None = None
    guardrail: float | None = None
    pairs_per_task: int | None = None
    all_sources: bool = False  # Whether seeds, imports and a repository's lesson files stay in.
    scripted: bool = False

    @property
    def fingerprint(self) -> str:
        tasks = [[task.model_dump() for task in group] for group in (self.tasks, self.learning_tasks)]
        # Not the program's folder, which a version manager changes with every shell.
        agent = [self.agent.name, os.path.basename(self.agent.command[0]), *self.agent.command[1:]]
        options = [self.metric, self.min_effect, self.guardrail, self.pairs_per_task, self.all_sources, self.scripted]
        return digest(json.dumps([tasks, agent, options]))

    @property
    def task_names(self) -> dict[str, str]:
        """By the unit that stands for each task in the packet."""
        return {f"task-{number:04}": task.name for number, task in enumerate(self.tasks, 1)}

    def is_repeat(self, task: Task) -> bool:
        return any(map(task.is_same_work, self.learning_tasks)) if self.learning_tasks else task.seen

    def new_plan(self) -> Plan:
        min_effect = DEFAULT_EFFECT if self.min_effect is None else self.min_effect
        margin = DEFAULT_TIME_MARGIN if self.metric == "resolution" else DEFAULT_SUCCESS_MARGIN
        margin = margin if self.guardrail is None else self.guardrail
        if not (0.001 <= min_effect < 1 and 0.001 <= margin < 1):
            raise InvalidInput("a trial's --min-effect and --guardrail are shares from 0.001 to 1: write 0.15 for 15%")
        pairs = self.pairs_per_task or default_pairs(self.metric, min_effect, margin, self._tasks_with_evidence())
        trial = {
            "agent": self.agent.name,
            "knowledge": "earlier-runs" if self.learning_tasks else "store",
            "repeated_tasks": sum(map(self.is_repeat, self.tasks)),
            "starter_tasks": has_starter_task(self.tasks),
            "pairs_per_task": pairs,
        }
        fields = {"format": 2, "salt": new_id(), "unit": "pair", "sample_size": len(self.tasks), "trial": trial}
        return validated(Plan, fields | {"metric": self.metric, "min_effect": min_effect, "guardrail": margin}, "plan")

    def power_in_words(self, plan: Plan) -> str:
        assert plan.trial
        if (tasks := self._tasks_with_evidence()) < MIN_TRIAL_TASKS:
            return (
                f"none: SHIP takes {MIN_TRIAL_TASKS} new tasks of your own, a live model and Borg's own lessons, "
                "so this trial gives figures and no more"
            )
        power = trial_power(plan.metric, plan.min_effect, plan.guardrail, tasks, plan.trial.pairs_per_task)
        return f"about {math.floor(100 * power)}% chance of SHIP if the true benefit is {2 * plan.min_effect:.0%}"

    def _tasks_with_evidence(self) -> int:
        if self.scripted or self.all_sources or has_starter_task(self.tasks):
            return 0
        return sum(not self.is_repeat(task) for task in self.tasks)

    def packet(self, plan: Plan, runs: Sequence[PlannedRun], results: Mapping[int, RunResult]) -> Packet:
        units = {name: unit for unit, name in self.task_names.items()}
        rows = []
        for run in runs:
            if run.role == "learning":
                continue
            result, name = results[run.number], f"run-{run.number:04}"
            row = Row(
                id=name,
                unit=units[run.task.name],
                conversation=name,
                arm=run.role,
                cleared=result.success,
                run="scripted" if self.scripted else "live",
                served="seed" if self.all_sources else "organic",
                evidence=False,
                pair=run.pair,
                repeat=self.is_repeat(run.task),
                **result.model_dump(include={"day", "ending", "seconds", "tool_calls", "tokens"}),
            )
            rows.append(marked(plan, row))
        return Packet(plan, rows)
