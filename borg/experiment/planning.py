"""The plan of a running experiment, from the user's options and the team's history, and how long it will take."""

import math
import time
from typing import Literal, NamedTuple

from borg.errors import InvalidInput
from borg.experiment import sizing
from borg.experiment.plan import ERROR_HORIZON, MIN_SAMPLE, Metric, Plan, guardrail_metric, validated
from borg.experiment.report import counted
from borg.experiment.sizing import History
from borg.text import new_id

TOO_LONG_DAYS = 60
_NO_HISTORY = History()
_DEFAULT_RATE_EFFECT, _DEFAULT_RATE_MARGIN = 0.05, 0.1
_DEFAULT_ERROR_CALLS = 2.0
_DEFAULT_SHARE_OF_CALLS = 0.1
# The local hour at which a project-day turns. Few conversations run across it, and one that does is in two units.
_QUIET_HOUR = 4


class Forecast(NamedTuple):
    days: int | None  # None if the team's pace is not known.
    basis: str

    @property
    def is_too_long(self) -> bool:
        return self.days is not None and self.days > TOO_LONG_DAYS

    def in_words(self) -> str:
        length = "not known:" if self.days is None else f"about {counted(self.days, 'day')},"
        advice = "\n`borg experiment trial` can answer in an afternoon, on paired tasks of your own."
        return f"{length} {self.basis}." + (advice if self.days is None or self.is_too_long else "")


def make_plan(
    metric: Metric,
    unit: Literal["project-day", "conversation"],
    min_effect: float | None,
    guardrail: float | None,
    sample_size: int | None,
    history: History = _NO_HISTORY,
) -> Plan:
    """By conversation, whole conversations are compared. By project-day, the errors that Borg had a match for."""
    whole = unit == "conversation"
    calls = round(_DEFAULT_SHARE_OF_CALLS * history.mean_calls, 1) if whole else _DEFAULT_ERROR_CALLS
    default_effect = {"tool-calls": calls, "resolution": _DEFAULT_RATE_EFFECT}[metric]
    default_margin = {"tool-calls": 2 * calls, "resolution": _DEFAULT_RATE_MARGIN}[guardrail_metric(metric, "errors")]
    fields = {
        "format": 2 if whole else 1,
        "salt": new_id(),
        "metric": metric,
        "unit": unit,
        "min_effect": default_effect if min_effect is None else min_effect,
        "guardrail": default_margin if guardrail is None else guardrail,
        "sample_size": MIN_SAMPLE if sample_size is None else sample_size,
        "horizon": history.horizon if whole else ERROR_HORIZON,
        "day_starts_utc": round(_QUIET_HOUR - time.localtime().tm_gmtoff / 3600) % 24,
    }
    plan = validated(Plan, fields, "the plan")
    if not 0.001 <= (plan.min_effect if metric == "resolution" else plan.guardrail) < 1:
        raise InvalidInput("a change in resolution rate is a share from 0.001 to 1: write 0.05 for five points")
    if not 0.001 <= (plan.guardrail if metric == "resolution" else plan.min_effect) < plan.horizon:
        raise InvalidInput(f"a change in tool calls must be from 0.001 to {plan.horizon}")
    spread = history.spread if whole else sizing.ERROR_SPREAD
    size = sample_size or sizing.sample_size(metric, plan.min_effect, plan.guardrail, spread)
    return plan.model_copy(update={"sample_size": size})


def forecast(plan: Plan, history: History, people: int) -> Forecast:
    if plan.unit == "project-day":
        return Forecast(plan.sample_size, "for one project that meets a known error every day")
    if history.per_day is None:
        return Forecast(None, f"no conversation of the last {sizing.PACE_DAYS} days was found to give your pace")
    pace = f"{history.per_day:.3g}"
    basis = f"at {pace} conversation{'' if pace == '1' else 's'} a day"
    basis += f" for each of {people:,} people" if people > 1 else ""
    return Forecast(math.ceil(plan.sample_size / (history.per_day * people)), basis)


def spread_in_words(history: History) -> str:
    calls = f"{history.mean_calls:,.1f} calls a conversation, with a standard deviation of {history.calls_spread:,.1f}"
    found = counted(history.conversations, "past conversation")
    if history.conversations < sizing.MIN_HISTORY:
        return f"{found}, which is too few; assuming {calls}"
    return f"{found}: {calls}"
