"""The difference between the arms, with an interval clustered by the unit that was assigned."""

import math
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import asdict, dataclass
from statistics import fmean
from typing import Any

from borg.experiment.distributions import t_quantile
from borg.experiment.plan import Metric, Plan, Row

# With fewer units than this in an arm, the spread between them says too little.
MIN_UNITS_PER_ARM = 5
_LARGEST_EXPONENT = 100  # Keeps a hopelessly wide interval finite.


@dataclass(frozen=True)
class Estimate:
    """`effect` is positive when Borg helps: cost saved, or resolution gained."""

    metric: Metric
    control: float
    treatment: float
    effect: float
    standard_error: float
    degrees_of_freedom: int
    relative: bool  # Whether the effect is a share of `control`.

    def interval(self, confidence: float = 0.95) -> tuple[float, float]:
        if not self.degrees_of_freedom:  # A single task says nothing of any other.
            return -math.inf, math.inf
        half = t_quantile((1 + confidence) / 2, self.degrees_of_freedom) * self.standard_error
        if self.relative and (ratio := 1 - self.effect) > 0:
            # On a log scale. A ratio's error shrinks with the ratio, so a plain interval would favour savings.
            factor = math.exp(min(half / ratio, _LARGEST_EXPONENT))
            return 1 - ratio * factor, 1 - ratio / factor
        return self.effect - half, self.effect + half

    def to_dict(self) -> dict[str, Any]:
        return asdict(self) | {"interval": list(self.interval()) if self.degrees_of_freedom else None}


@dataclass
class _Arm:
    """One arm's outcomes, by unit."""

    outcomes: dict[str, list[float]]

    def __post_init__(self) -> None:
        self.total = sum(map(sum, self.outcomes.values()))
        self.count = sum(map(len, self.outcomes.values()))

    def mean(self, without_unit: str = "") -> float:
        left_out = self.outcomes.get(without_unit, ())
        return (self.total - sum(left_out)) / (self.count - len(left_out))


def estimate(rows: Sequence[Row], metric: Metric, plan: Plan) -> Estimate | None:
    """None if too few units have the metric.

    Leaving out one unit at a time (the jackknife) serves clusters of any size, and pairs, which span both arms.
    """
    by_arm: dict[str, dict[str, list[float]]] = {"control": defaultdict(list), "treatment": defaultdict(list)}
    for row, value in outcomes(rows, metric, plan):
        by_arm[row.arm][row.unit].append(value)
    fewest = min(map(len, by_arm.values()))
    if fewest < (1 if plan.trial else MIN_UNITS_PER_ARM):  # Even a trial of one task is worth a table.
        return None
    control, treatment = _Arm(by_arm["control"]), _Arm(by_arm["treatment"])
    relative = plan.is_relative(metric)

    def effect(without_unit: str = "") -> float:
        saved = control.mean(without_unit) - treatment.mean(without_unit)
        return -saved if metric == "resolution" else saved / control.mean(without_unit) if relative else saved

    try:
        replicates = [effect(unit) for unit in control.outcomes | treatment.outcomes] if fewest > 1 else [effect()]
    except ZeroDivisionError:  # The control arm cost nothing, so there is no share to save.
        return None
    centre = fmean(replicates)
    error = math.sqrt((len(replicates) - 1) * fmean([(value - centre) ** 2 for value in replicates]))
    if metric == "resolution" and plan.design != "errors":
        error = max(error, smallest_error_of_a_rate(min(control.count, treatment.count)))
    # Adding zero turns -0.0 into 0.0.
    return Estimate(metric, control.mean(), treatment.mean(), effect() + 0.0, error, fewest - 1, relative)


def smallest_error_of_a_rate(rows_per_arm: int) -> float:
    """Runs that all succeed have no spread, yet leave room for about 3 failures in as many runs (the rule of three)."""
    return 1.5 / rows_per_arm


def outcomes(rows: Sequence[Row], metric: Metric, plan: Plan) -> Iterator[tuple[Row, float]]:
    """What each row counts for."""
    if plan.design == "trial":
        for pair in pairs(rows):
            yield from _pair_outcomes(pair, metric)
        return
    for row in rows:
        calls = plan.horizon if row.tool_calls is None else row.tool_calls
        if plan.design == "conversations":
            yield row, row.cleared if metric == "resolution" else min(calls, plan.horizon)
        else:
            # An error that never cleared costs the whole horizon, so giving up early cannot look like a saving.
            resolved = row.cleared and calls <= plan.horizon
            yield row, resolved if metric == "resolution" else calls if resolved else plan.horizon


def pairs(rows: Sequence[Row]) -> list[list[Row]]:
    grouped = defaultdict(list)
    for row in rows:
        grouped[row.unit, row.pair].append(row)
    return list(grouped.values())


def _pair_outcomes(pair: Sequence[Row], metric: Metric) -> list[tuple[Row, float]]:
    """A run that failed, crashed or timed out costs at least what its partner did, so stopping early saves nothing."""
    values = [
        {"resolution": row.cleared, "tool-calls": row.tool_calls, "time": row.seconds, "tokens": row.tokens}[metric]
        for row in pair
    ]
    most = max((value for value in values if value is not None), default=None)
    counted = []
    for row, value in zip(pair, values, strict=True):
        went_well = row.cleared and row.ending == "finished"
        outcome = value if went_well or metric == "resolution" else most
        if outcome is None:  # The agent does not report this metric.
            return []
        counted.append((row, float(outcome)))
    return counted
