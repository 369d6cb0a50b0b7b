"""SHIP, HOLD or KILL, from a packet and nothing else."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any, Literal

from borg.errors import InvalidInput
from borg.experiment.estimate import Estimate, estimate
from borg.experiment.integrity import Check, check_integrity
from borg.experiment.packet import Packet, read_packets
from borg.experiment.plan import MIN_TRIAL_TASKS, Metric, Plan, Row, is_evidence

Verdict = Literal["SHIP", "HOLD", "KILL"]
NEW_WORK, REPEATS = "new work", "repeated tasks"
_TRIAL_METRICS: tuple[Metric, ...] = ("resolution", "tool-calls", "time", "tokens")
# People look at a running experiment again and again, so harm before its end has to be very clear.
_EARLY_CONFIDENCE = 0.999
_ONE_SIDED_95 = 0.90


@dataclass(frozen=True)
class Evaluation:
    verdict: Verdict
    reasons: list[str]
    integrity: list[Check]
    plan: Plan | None = None
    counts: dict[str, int] = field(default_factory=dict)
    primary: Estimate | None = None
    guardrail: Estimate | None = None
    # A trial's every metric, for NEW_WORK and REPEATS apart, whether or not its runs are evidence.
    comparisons: dict[str, list[Estimate]] = field(default_factory=dict)

    def to_dict(self) -> dict[str, Any]:
        return {
            "verdict": self.verdict,
            "reasons": self.reasons,
            "integrity": [asdict(check) for check in self.integrity],
            "plan": self.plan and self.plan.to_dict(),
            "counts": self.counts,
            "primary": self.primary and self.primary.to_dict(),
            "guardrail": self.guardrail and self.guardrail.to_dict(),
            "comparisons": {kind: [one.to_dict() for one in found] for kind, found in self.comparisons.items()},
        }


def evaluate(packet_folders: Sequence[Path]) -> Evaluation:
    try:
        packet = read_packets(packet_folders)
    except InvalidInput as error:
        return Evaluation("KILL", [f"integrity failed: {error}"], [Check("manifest", False, str(error))])
    return evaluate_packet(packet, [Check("manifest", True, "every file is whole and follows one plan")])


def evaluate_packet(packet: Packet, earlier_checks: Sequence[Check] = ()) -> Evaluation:
    plan = packet.plan
    integrity = [*earlier_checks, *check_integrity(packet)]
    # Chosen by what a row is, not by its mark, so that a writer cannot leave out the rows that went badly.
    evidence = [row for row in packet.rows if is_evidence(plan, row)]
    rows = _planned_sample(evidence, plan.sample_size)
    counts = {
        "units": len({row.unit for row in rows}),
        "episodes": len(rows),
        "unresolved": sum(not row.cleared for row in rows),
        "beyond_sample": len(evidence) - len(rows),
        "not_evidence": len(packet.rows) - len(evidence),
    }
    primary, guardrail = (estimate(rows, metric, plan) for metric in (plan.metric, plan.guardrail_metric))
    verdict: Verdict = "KILL"
    reasons = [f"integrity failed: {check.detail}" for check in integrity if not check.passed]
    if not reasons:
        shortfalls = _shortfalls(packet, counts["units"]) or _unreported(plan, primary)
        verdict, reasons = _decide(plan, shortfalls, primary, guardrail)
    return Evaluation(verdict, reasons, integrity, plan, counts, primary, guardrail, _comparisons(packet))


def split_by_repeat(rows: Sequence[Row]) -> dict[str, list[Row]]:
    groups = {NEW_WORK: [row for row in rows if not row.repeat], REPEATS: [row for row in rows if row.repeat]}
    return {kind: group for kind, group in groups.items() if group}


def _comparisons(packet: Packet) -> dict[str, list[Estimate]]:
    groups = split_by_repeat(packet.rows) if packet.plan.trial else {}
    return {
        kind: [found for metric in _TRIAL_METRICS if (found := estimate(rows, metric, packet.plan))]
        for kind, rows in groups.items()
    }


def _planned_sample(rows: Sequence[Row], size: int) -> list[Row]:
    """The first units, up to the planned number. Running on until the result looks good then changes nothing."""
    units = dict.fromkeys(row.unit for row in sorted(rows, key=lambda row: (row.day, row.unit)))
    first = set(list(units)[:size])
    return [row for row in rows if row.unit in first]


def _shortfalls(packet: Packet, units: int) -> list[str]:
    """Why the evidence is not yet enough for a verdict. Empty if it is."""
    plan, rows = packet
    if not plan.trial:
        short = units < plan.sample_size
        return [f"{units:,} of the {plan.sample_size:,} planned units have organic evidence"] if short else []
    if units >= MIN_TRIAL_TASKS:
        return []
    causes = {
        "runs against a scripted model are no evidence": any(row.run != "live" for row in rows),
        "Borg's own starter tasks are no evidence": plan.trial.starter_tasks,
        "a repeat of a task that Borg learned from says nothing about new work": any(row.repeat for row in rows),
        "runs that seeds or imported traces could help are no evidence": any(row.served != "organic" for row in rows),
    }
    needed = f"a verdict needs evidence from {MIN_TRIAL_TASKS} tasks, and there is evidence from {units}"
    return [*(cause for cause, applies in causes.items() if applies), needed]


def _unreported(plan: Plan, primary: Estimate | None) -> list[str]:
    """A task whose runs lack the metric is no part of the estimate, so it does not count toward the tasks needed."""
    if plan.trial and primary and (tasks := primary.degrees_of_freedom + 1) < MIN_TRIAL_TASKS:
        return [f"a verdict needs {plan.metric} from {MIN_TRIAL_TASKS} tasks, and the agent reported them for {tasks}"]
    return []


def _decide(
    plan: Plan, shortfalls: list[str], primary: Estimate | None, guardrail: Estimate | None
) -> tuple[Verdict, list[str]]:
    if not primary or not guardrail:
        lacking = f"the agent did not report {plan.metric}" if plan.trial else "an arm has too few units"
        return "HOLD", shortfalls or [lacking]
    confidence = _EARLY_CONFIDENCE if shortfalls else 0.95
    # A few identical outcomes have no spread, which is no proof.
    if primary.interval(confidence)[1] < 0 and (not shortfalls or primary.standard_error > 1e-9):
        return "KILL", [f"harm: {primary.metric} is worse with Borg"]
    if guardrail.interval(confidence)[1] < 0 and guardrail.effect < -plan.guardrail:
        return "KILL", [f"harm: {guardrail.metric} is worse with Borg by more than the guardrail allows"]
    if shortfalls:
        return "HOLD", shortfalls
    unmet = {
        "the 95% interval includes no effect": primary.interval()[0] <= 0,
        f"the estimate is below the planned effect of {plan.min_effect:g}": primary.effect < plan.min_effect,
        "the guardrail is not shown to hold": guardrail.interval(_ONE_SIDED_95)[0] <= -plan.guardrail,
    }
    if reasons := [reason for reason, applies in unmet.items() if applies]:
        return "HOLD", reasons
    return "SHIP", ["the planned sample shows the planned effect, and the guardrail holds"]
