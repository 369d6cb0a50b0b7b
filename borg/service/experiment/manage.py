"""Start and stop an experiment, see how it stands, and write its packet."""

import time
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from borg.errors import BorgError, InvalidInput, NotFound
from borg.experiment import plan as planning
from borg.experiment.packet import Packet, read_packets, write_packet
from borg.experiment.plan import Metric, Plan, Row, validated
from borg.service.core.workspace import Workspace
from borg.service.experiment.holdout import running_plan
from borg.store import experiments
from borg.text import new_id
from borg.trace.scrubbed import safe_id

# Few conversations run across this hour of local time, and one that does is in two units.
_QUIET_HOUR = 4


def make_plan(
    metric: Metric, unit: str, min_effect: float | None, guardrail: float | None, sample_size: int | None
) -> Plan:
    fields = {
        "salt": new_id(),
        "metric": metric,
        "unit": unit,
        "min_effect": planning.DEFAULT_EFFECT[metric] if min_effect is None else min_effect,
        "guardrail": planning.DEFAULT_MARGIN[planning.guardrail_metric(metric)] if guardrail is None else guardrail,
        "sample_size": planning.MIN_SAMPLE if sample_size is None else sample_size,
        "day_starts_utc": round(_QUIET_HOUR - time.localtime().tm_gmtoff / 3600) % 24,
    }
    plan = validated(Plan, fields, "the plan")
    if not 0.001 <= (plan.min_effect if metric == "resolution" else plan.guardrail) < 1:
        raise InvalidInput("a change in resolution rate is a share from 0.001 to 1: write 0.05 for five points")
    if not 0.001 <= (plan.guardrail if metric == "resolution" else plan.min_effect) < plan.horizon:
        raise InvalidInput(f"a change in tool calls must be from 0.001 to {plan.horizon}")
    return plan.model_copy(
        update={"sample_size": sample_size or planning.sample_size(metric, plan.min_effect, plan.guardrail)}
    )


def start(workspace: Workspace, plan: Plan) -> None:
    if plan.unit == "pair":
        raise InvalidInput("paired runs are made by a framework, which submits its own packet")
    if safe_id(plan.salt, workspace.scrubber) != plan.salt:
        raise InvalidInput("the plan's salt looks like a secret or personal data; use a UUID")
    with workspace.database.transaction():
        if running_plan(workspace):
            raise InvalidInput("an experiment is running, and its plan is fixed; `borg experiment stop` ends it")
        if not experiments.start(workspace.database, plan.salt, plan.model_dump_json()):
            raise InvalidInput("that experiment has been stopped here and cannot be resumed")


def stop(workspace: Workspace) -> None:
    if not experiments.stop(workspace.database):
        raise NotFound("no experiment is running")


def status(workspace: Workspace) -> dict[str, Any] | None:
    """How the latest experiment stands on this home's rows, or None if there has been none."""
    if not (latest := _latest(workspace)):
        return None
    packet, times = latest
    _require_statistics()
    from borg.experiment.verdict import evaluate_packet

    return times | evaluate_packet(packet).to_dict()


def status_of(packets: Sequence[Path]) -> dict[str, Any]:
    _require_statistics()
    from borg.experiment.verdict import evaluate

    for folder in packets:
        if not folder.is_dir():
            raise InvalidInput(f"{folder} is not a packet's folder")
    return evaluate(packets).to_dict()


def export_packet(workspace: Workspace, folder: Path, merge: Sequence[Path] = ()) -> int:
    """Write the latest experiment's packet, or the packets in `merge` as one. Returns the number of rows."""
    if merge:
        packet = read_packets(merge)
    elif latest := _latest(workspace):
        packet = latest[0]
    else:
        raise NotFound("there has been no experiment; `borg experiment start` begins one")
    # A framework's names are its own, and may hold anything.
    names = ("id", "unit", "conversation")
    rows = [
        row.model_copy(update={name: str(safe_id(getattr(row, name), workspace.scrubber)) for name in names})
        for row in packet.rows
    ]
    write_packet(folder, Packet(packet.plan, rows if merge else packet.rows))
    return len(rows)


def _latest(workspace: Workspace) -> tuple[Packet, dict[str, Any]] | None:
    if not (latest := experiments.latest(workspace.database)):
        return None
    experiment_id, plan, started_at, stopped_at = latest
    rows = [Row(**row._asdict(), evidence=False) for row in experiments.rows_of(workspace.database, experiment_id)]
    marked = [row.model_copy(update={"evidence": row.is_organic}) for row in rows]
    times = {"running": not stopped_at, "started_at": started_at, "stopped_at": stopped_at or None}
    return Packet(Plan.model_validate_json(plan), marked), times


def _require_statistics() -> None:
    try:
        import scipy  # noqa: F401
    except ImportError:
        raise BorgError(
            "the statistics need scipy: install Borg with its `bench` extra, or run `pip install scipy`"
        ) from None
