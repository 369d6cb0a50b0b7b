"""Plans and estimates in words, for the terminal, the plot and the dashboard."""

from typing import NamedTuple

from borg.experiment.estimate import Estimate
from borg.experiment.plan import Metric, Plan, Trial
from borg.experiment.verdict import Evaluation

_ROW_NAMES = {"errors": "error", "conversations": "conversation", "trial": "run"}


class Comparison(NamedTuple):
    """One row of the table of results."""

    metric: str
    with_borg: str
    without: str
    benefit: str
    interval: str


def comparison(plan: Plan, estimate: Estimate) -> Comparison:
    metric = estimate.metric
    interval = " to ".join(_effect(plan, metric, end) for end in estimate.interval())
    return Comparison(
        metric=plan.metric_name(metric),
        with_borg=_mean(metric, estimate.treatment),
        without=_mean(metric, estimate.control),
        benefit=f"{_effect(plan, metric, estimate.effect)} {'points' if metric == 'resolution' else 'saved'}",
        interval=interval if estimate.degrees_of_freedom else "needs 2 tasks",
    )


def tables(evaluation: Evaluation) -> dict[str, list[Comparison]]:
    """By title. A trial has one for new work and one for repeated tasks."""
    if not (plan := evaluation.plan):
        return {}
    groups = evaluation.comparisons or {"estimates": list(filter(None, (evaluation.primary, evaluation.guardrail)))}
    return {title: [comparison(plan, one) for one in estimates] for title, estimates in groups.items() if estimates}


def evidence(evaluation: Evaluation) -> str:
    assert evaluation.plan
    counts, noun = evaluation.counts, _ROW_NAMES[evaluation.plan.design]
    parts = [f"{counted(counts['episodes'], noun)}, {counts['unresolved']:,} unresolved"]
    if counts["not_evidence"]:
        parts.append(f"{counts['not_evidence']:,} more that are no evidence")
    if counts["beyond_sample"]:
        parts.append(f"{counts['beyond_sample']:,} beyond the planned sample")
    return "; ".join(parts)


def plan_facts(plan: Plan) -> dict[str, str]:
    guarded = plan.guardrail_metric
    facts = {
        "Metric": f"{plan.metric_name(plan.metric)}; worth shipping from {_amount(plan, plan.metric, plan.min_effect)}",
        "Guardrail": f"{plan.metric_name(guarded)} may be worse by at most {_amount(plan, guarded, plan.guardrail)}",
    }
    if not plan.trial:
        return facts | {"Sample": f"{plan.sample_size:,} {plan.unit}s, in both arms together"}
    sample = f"{counted(plan.sample_size, 'task')}, {counted(plan.trial.pairs_per_task, 'pair')} of runs each"
    return facts | {"Sample": f"{sample}; agent: {plan.trial.agent}", "Knowledge": _knowledge(plan.trial)}


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def _knowledge(trial: Trial) -> str:
    same = f"{trial.repeated_tasks:,} of the same tasks" if trial.repeated_tasks else ""
    if trial.knowledge == "store":
        return "your store, " + (f"which has seen {same}" if same else "with no task marked as seen")
    return f"earlier runs of the trial, on {same or 'other tasks'}"


def _amount(plan: Plan, metric: Metric, value: float) -> str:
    if metric == "resolution":
        return f"{100 * value:.3g} points"
    return f"{100 * value:.3g}%" if plan.is_relative(metric) else f"{value:g} calls"


def _mean(metric: Metric, value: float) -> str:
    return f"{value:.0%}" if metric == "resolution" else f"{value:,.0f}" if metric == "tokens" else f"{value:,.1f}"


def _effect(plan: Plan, metric: Metric, value: float) -> str:
    if metric == "resolution":
        return f"{100 * max(-1, min(value, 1)):+z.0f}"
    if plan.is_relative(metric):
        return "below -999%" if value < -9.99 else f"{min(value, 1):+z.0%}"
    return f"{value:+z.2f}"
