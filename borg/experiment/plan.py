"""The plan, which is fixed at the start, and the rows that are gathered under it."""

from datetime import date
from typing import Annotated, Any, Literal, Self, TypeVar

from pydantic import BaseModel, ConfigDict, Field, ValidationError, model_validator

from borg.errors import InvalidInput

Metric = Literal["tool-calls", "resolution", "time", "tokens"]
Design = Literal["errors", "conversations", "trial"]
Ending = Literal["finished", "crashed", "timed-out"]
Name = Annotated[str, Field(min_length=1, max_length=200)]
Model = TypeVar("Model", bound=BaseModel)

MIN_SAMPLE = 20
MIN_TRIAL_TASKS = 10  # A smaller trial is reported, but gives no SHIP.
ERROR_HORIZON = 50  # Capture stops following an error after this many calls.

_METRIC_NAMES: dict[Design, dict[Metric, str]] = {
    "errors": {"tool-calls": "tool calls until the error clears", "resolution": "share of errors that clear"},
    "conversations": {
        "tool-calls": "tool calls in a conversation",
        "resolution": "share of conversations that leave no error open",
    },
    "trial": {"tool-calls": "tool calls", "resolution": "success", "time": "seconds", "tokens": "tokens"},
}


class _Frozen(BaseModel):
    model_config = ConfigDict(frozen=True, allow_inf_nan=False)


class Trial(_Frozen):
    """How a paired trial was set up."""

    agent: Name
    knowledge: Literal["store", "earlier-runs"]
    repeated_tasks: int = Field(ge=0)  # How many of the tasks Borg's knowledge came from.
    starter_tasks: bool  # Whether any task is one of those that ship with Borg.
    pairs_per_task: int = Field(ge=1)


class Plan(_Frozen):
    format: Literal[1, 2] = 1  # In format 1 a row is an error, and in format 2 a whole conversation.
    salt: Name  # Also the experiment's id.
    metric: Metric
    min_effect: float = Field(gt=0)
    guardrail: float = Field(gt=0)  # How much worse the guardrail's metric may become.
    sample_size: int = Field(ge=1)  # Units, both arms together. A trial's unit is a task.
    unit: Literal["project-day", "conversation", "pair"]
    horizon: int = Field(default=ERROR_HORIZON, ge=1, le=100_000)  # The most calls that a row counts for.
    day_starts_utc: int = Field(default=0, ge=0, le=23)
    trial: Trial | None = None

    @model_validator(mode="after")
    def _is_one_design(self) -> Self:
        if self.trial and (self.format, self.unit) != (2, "pair"):
            raise ValueError("a trial has format 2 and the unit 'pair'")
        if self.design == "conversations" and self.unit != "conversation":
            raise ValueError("format 2 has the unit 'conversation', unless it is a trial")
        if self.metric not in _METRIC_NAMES[self.design]:
            raise ValueError(f"only a trial measures {self.metric}")
        if self.sample_size < MIN_SAMPLE and not self.trial:
            raise ValueError(f"the sample size must be {MIN_SAMPLE} at least")
        return self

    @property
    def design(self) -> Design:
        return "trial" if self.trial else "conversations" if self.format == 2 else "errors"

    @property
    def guardrail_metric(self) -> Metric:
        return guardrail_metric(self.metric, self.design)

    def is_relative(self, metric: Metric) -> bool:
        """Whether an effect is a share of the control arm's cost. A trial cannot know its tasks' costs in advance."""
        return self.design == "trial" and metric != "resolution"

    def metric_name(self, metric: Metric) -> str:
        return _METRIC_NAMES[self.design][metric]

    def to_dict(self) -> dict[str, Any]:
        return self.model_dump(exclude_none=True)


class Row(_Frozen):
    """One error that Borg had a match for (format 1), or one whole conversation (format 2). It holds no text."""

    id: Name
    unit: Name
    conversation: Name
    arm: Literal["control", "treatment"]
    day: date
    cleared: bool  # In a trial: the task's check passed.
    tool_calls: int | None = Field(ge=0)  # None if a trial's agent did not report them.
    run: Literal["live", "scripted", "synthetic"]
    served: Literal["organic", "imported", "seed"]
    evidence: bool  # The writer's claim that the row counts, which the integrity check holds it to.
    # Only a trial's rows have the rest.
    pair: int | None = None
    repeat: bool | None = None  # Borg's knowledge came from this same task.
    ending: Ending | None = None
    seconds: float | None = Field(default=None, ge=0)
    tokens: int | None = Field(default=None, ge=0)

    @property
    def is_organic(self) -> bool:
        return self.run == "live" and self.served == "organic"


def is_evidence(plan: Plan, row: Row) -> bool:
    return row.is_organic and not (plan.trial and (plan.trial.starter_tasks or row.repeat))


def marked(plan: Plan, row: Row) -> Row:
    return row.model_copy(update={"evidence": is_evidence(plan, row)})


def guardrail_metric(metric: Metric, design: Design) -> Metric:
    if metric != "resolution":
        return "resolution"
    return "time" if design == "trial" else "tool-calls"


def validated(model: type[Model], data: object, where: str) -> Model:
    """From JSON text or a dict. Raises InvalidInput, naming the field and not its value."""
    try:
        return model.model_validate_json(data) if isinstance(data, str) else model.model_validate(data)
    except ValidationError as error:
        # A misspelt field is both unknown and missing, and the first is the more helpful message.
        first = min(error.errors(), key=lambda found: found["type"] != "extra_forbidden")
        field = "".join(f"field '{name}': " for name in first["loc"][:1])
        problem = "there is no such field" if first["type"] == "extra_forbidden" else first["msg"]
        raise InvalidInput(f"{where}: {field}{problem.removeprefix('Value error, ')}") from None
