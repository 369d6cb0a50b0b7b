"""How large an experiment has to be, and how long it will take.

Power is always stated for a true effect of twice `min_effect`. At `min_effect` itself no sample gives more than even
odds, since the estimate has to reach it.
"""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from statistics import NormalDist, fmean, stdev
from typing import NamedTuple

from borg.experiment.distributions import t_probability, t_quantile
from borg.experiment.estimate import smallest_error_of_a_rate
from borg.experiment.plan import MIN_SAMPLE, MIN_TRIAL_TASKS, Metric, guardrail_metric

POWER = 0.8
MIN_HISTORY = 20  # Conversations. Fewer say too little about the spread.
PACE_DAYS = 28  # The pace is that of the last four weeks.
MAX_DEFAULT_PAIRS = 5

# The standard deviation of a unit's mean when rows are errors: a wide spread of calls, and 4 errors in 5 cleared.
ERROR_SPREAD: Mapping[Metric, float] = {"tool-calls": 15.0, "resolution": 0.4}
# The standard deviation of the difference within a trial's pair. A cost varies by 30% between runs of one task, and
# somewhat more once tasks of different sizes are pooled. One run in 20 fails by chance.
_PAIR_COST_SPREAD, _PAIR_FAILURE_SPREAD = 0.5, 0.31
# A trial that aims at success has tasks that often fail.
_PAIR_SUCCESS_SPREAD = 0.7
_LEAST_RATE_SPREAD = 0.2
_LEAST_HORIZON = 20
_DAY = 86_400


class PastConversation(NamedTuple):
    started_at: float
    calls: int
    resolved: bool | None  # None if that is not known.


@dataclass(frozen=True)
class History:
    """What planning needs to know of a team's conversations. The defaults are assumptions, for a team with none."""

    conversations: int = 0
    per_day: float | None = None  # None if there was no conversation lately.
    horizon: int = 200
    mean_calls: float = 40.0
    calls_spread: float = 40.0
    resolution_spread: float = 0.5

    @property
    def spread(self) -> Mapping[Metric, float]:
        return {"tool-calls": self.calls_spread, "resolution": self.resolution_spread}


def summarise(past: Sequence[PastConversation], now: float) -> History:
    if not past:
        return History()
    ages = [(now - one.started_at) / _DAY for one in past]
    per_day = sum(age <= PACE_DAYS for age in ages) / max(min(max(ages), PACE_DAYS), 1) or None
    if len(past) < MIN_HISTORY:
        return History(len(past), per_day)
    # A few very long conversations would otherwise decide the result, and multiply the sample.
    horizon = max(sorted(one.calls for one in past)[int(0.95 * (len(past) - 1))], _LEAST_HORIZON)
    calls = [min(one.calls, horizon) for one in past]
    resolved = [one.resolved for one in past if one.resolved is not None]
    resolution_spread = stdev(resolved) if len(resolved) >= MIN_HISTORY else History.resolution_spread
    return History(len(past), per_day, horizon, fmean(calls), stdev(calls), max(resolution_spread, _LEAST_RATE_SPREAD))


def sample_size(
    metric: Metric, min_effect: float, guardrail: float, spread: Mapping[Metric, float] = ERROR_SPREAD
) -> int:
    """The units, in both arms together, that give a running experiment its POWER."""
    z = NormalDist().inv_cdf
    power = z(1 - (1 - POWER) / 2)  # The effect and the guardrail may each cause half of the misses.
    primary = spread[metric] * (z(0.975) + power) / (2 * min_effect)
    guard = spread[guardrail_metric(metric, "conversations")] * (z(0.95) + power) / guardrail
    return max(math.ceil(4 * max(primary, guard) ** 2), MIN_SAMPLE)


def trial_power(metric: Metric, min_effect: float, guardrail: float, tasks: int, pairs_per_task: int) -> float:
    """The probability of SHIP if Borg has twice the smallest effect, and leaves the guardrail's metric as it is."""
    if tasks < MIN_TRIAL_TASKS:
        return 0.0
    pairs, freedom = tasks * pairs_per_task, tasks - 1
    cost_error = _PAIR_COST_SPREAD / math.sqrt(pairs)
    if metric == "resolution":
        error, guard_error = _PAIR_SUCCESS_SPREAD / math.sqrt(pairs), cost_error
    else:
        error, guard_error = cost_error, max(_PAIR_FAILURE_SPREAD / math.sqrt(pairs), smallest_error_of_a_rate(pairs))
    needed = max(t_quantile(0.975, freedom) * error, min_effect)
    effect_shown = t_probability((2 * min_effect - needed) / error, freedom)
    guardrail_shown = t_probability(guardrail / guard_error - t_quantile(0.95, freedom), freedom)
    return effect_shown * guardrail_shown


def default_pairs(metric: Metric, min_effect: float, guardrail: float, tasks: int) -> int:
    """The fewest pairs a task that reach POWER, within reason. One, where the trial is too small for a verdict."""
    if tasks < MIN_TRIAL_TASKS:
        return 1
    enough = (n for n in range(1, MAX_DEFAULT_PAIRS) if trial_power(metric, min_effect, guardrail, tasks, n) >= POWER)
    return next(enough, MAX_DEFAULT_PAIRS)
