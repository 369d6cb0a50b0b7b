"""Checks that must pass before a packet's figures mean anything."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from borg.experiment.distributions import fair_coin_p_value
from borg.experiment.estimate import pairs
from borg.experiment.packet import Packet
from borg.experiment.plan import Row, is_evidence

MISMATCH_P = 0.001
MAX_IN_BOTH_ARMS = 0.01


@dataclass(frozen=True)
class Check:
    name: str
    passed: bool
    detail: str


def check_integrity(packet: Packet) -> list[Check]:
    plan, rows = packet
    if plan.trial:
        ratio = _whole_tasks(rows, plan.sample_size, plan.trial.pairs_per_task)
    elif plan.unit == "pair":
        ratio = _whole_pairs([row for row in rows if row.is_organic])
    else:
        # Every conversation is assigned, whatever it is served later. An error is a row only if it had a match.
        ratio = _sample_ratio([row for row in rows if row.is_organic or plan.design == "conversations"])
    return [ratio, _both_arms(packet), _duplicates(rows), _evidence(packet)]


def _arms(members: Iterable[tuple[str, str]]) -> list[set[str]]:
    """The arms in which each name occurs."""
    arms = defaultdict(set)
    for name, arm in members:
        arms[name].add(arm)
    return list(arms.values())


def _sample_ratio(rows: Sequence[Row]) -> Check:
    units = Counter(arm for _, arm in {(row.unit, row.arm) for row in rows})
    p = fair_coin_p_value(units["treatment"], units.total())
    detail = f"{units['treatment']} treatment and {units['control']} control units, p = {p:.2g}"
    return Check("sample ratio", p >= MISMATCH_P, detail)


def _whole_pairs(rows: Sequence[Row]) -> Check:
    halves = sum(len(arms) < 2 for arms in _arms((row.unit, row.arm) for row in rows))
    return Check("sample ratio", not halves, f"{halves} pairs lack an arm")


def _whole_tasks(rows: Sequence[Row], tasks: int, pairs_per_task: int) -> Check:
    """A trial's packet has every planned run, so that none that went badly can be left out."""
    whole = Counter(pair[0].unit for pair in pairs(rows) if sorted(row.arm for row in pair) == ["control", "treatment"])
    planned = 2 * tasks * pairs_per_task
    passed = list(whole.values()) == [pairs_per_task] * tasks and len(rows) == planned
    return Check("sample ratio", passed, f"{2 * whole.total()} of the {planned} planned runs are there, in pairs")


def _both_arms(packet: Packet) -> Check:
    conversations = _arms((row.conversation, row.arm) for row in packet.rows)
    mixed = sum(len(arms) > 1 for arms in conversations)
    detail = f"{mixed} of {len(conversations)} conversations are in both arms"
    units = [] if packet.plan.unit == "pair" else _arms((row.unit, row.arm) for row in packet.rows)
    if split := sum(len(arms) > 1 for arms in units):
        return Check("separate arms", False, f"{split} units are in both arms, which assignment cannot cause")
    return Check("separate arms", mixed <= MAX_IN_BOTH_ARMS * len(conversations), detail)


def _duplicates(rows: Sequence[Row]) -> Check:
    repeated = len(rows) - len({row.id for row in rows})
    advice = "; a packet has all of its machine's rows, so use only the latest from each" if repeated else ""
    return Check("duplicates", not repeated, f"{repeated} rows are repeated{advice}")


def _evidence(packet: Packet) -> Check:
    false = sum(row.evidence and not is_evidence(packet.plan, row) for row in packet.rows)
    detail = f"{false} rows are marked as evidence that are not live, organic and new work"
    return Check("organic evidence", not false, detail)
