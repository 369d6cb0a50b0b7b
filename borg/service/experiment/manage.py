"""Start and stop an experiment, see how it stands, and write its packet."""

from collections.abc import Sequence
from datetime import UTC, datetime
from pathlib import Path
from typing import Any, NamedTuple

from borg.errors import InvalidInput, NotFound
from borg.experiment.packet import Packet, read_packets, write_packet
from borg.experiment.plan import Plan, Row, marked
from borg.experiment.verdict import Evaluation, evaluate, evaluate_packet
from borg.service.core.workspace import Workspace
from borg.service.experiment.holdout import conversation_row
from borg.store import experiments
from borg.store.experiments import StoredExperiment
from borg.store.tallies import read_tallies
from borg.trace.scrubbed import safe_id


class Status(NamedTuple):
    evaluation: Evaluation
    started_at: str
    stopped_at: str  # Empty while it runs.

    def to_dict(self) -> dict[str, Any]:
        times = {"running": not self.stopped_at, "started_at": self.started_at, "stopped_at": self.stopped_at or None}
        return times | self.evaluation.to_dict()


def start(workspace: Workspace, plan: Plan) -> None:
    if plan.unit == "pair":
        raise InvalidInput("that is a plan for paired runs, which `borg experiment trial` or a framework makes")
    if safe_id(plan.salt, workspace.scrubber) != plan.salt:
        raise InvalidInput("the plan's salt looks like a secret or personal data; use a UUID")
    with workspace.database.transaction():
        if experiments.running_plan(workspace.database):
            raise InvalidInput("an experiment is running, and its plan is fixed; `borg experiment stop` ends it")
        if not experiments.start(workspace.database, plan.salt, plan.model_dump_json(exclude_none=True)):
            raise InvalidInput("that experiment has been stopped here and cannot be resumed")


def stop(workspace: Workspace) -> None:
    with workspace.database.transaction():
        _latest(workspace)
        if not experiments.stop(workspace.database):
            raise NotFound("no experiment is running")


def status(workspace: Workspace) -> Status | None:
    """How the latest experiment stands on this home's rows, or None if there has been none."""
    if not (latest := _latest(workspace)):
        return None
    return Status(evaluate_packet(_packet(workspace, latest)), latest.started_at, latest.stopped_at)


def status_of(packets: Sequence[Path]) -> Evaluation:
    for folder in packets:
        if not folder.is_dir():
            raise InvalidInput(f"{folder} is not a packet's folder")
    return evaluate(packets)


def export_packet(workspace: Workspace, folder: Path, merge: Sequence[Path] = ()) -> int:
    """Write the latest experiment's packet, or the packets in `merge` as one. Returns the number of rows."""
    if merge:
        plan, rows = read_packets(merge)
        packet = Packet(plan, [_with_safe_names(row, workspace) for row in rows])
    elif latest := _latest(workspace):
        packet = _packet(workspace, latest)
    else:
        raise NotFound("there has been no experiment; `borg experiment start` begins one")
    write_packet(folder, packet)
    return len(packet.rows)


def _with_safe_names(row: Row, workspace: Workspace) -> Row:
    """A framework's names are its own, and may hold anything."""
    names = ("id", "unit", "conversation")
    return row.model_copy(update={name: str(safe_id(getattr(row, name), workspace.scrubber)) for name in names})


def _latest(workspace: Workspace) -> StoredExperiment | None:
    """The latest experiment, with its rows brought up to date if it is running."""
    latest = experiments.latest(workspace.database)
    if latest and not latest.stopped_at and (plan := Plan.model_validate_json(latest.plan)).design == "conversations":
        _store_tallies(workspace, plan, datetime.fromisoformat(latest.started_at).timestamp())
    return latest


def _store_tallies(workspace: Workspace, plan: Plan, started_at: float) -> None:
    """Hooks count in files, to stay quick. A conversation that began before the experiment is in neither arm."""
    database = workspace.database
    stored = {row.id: (row.cleared, row.tool_calls) for row in experiments.rows_of(database, plan.salt)}
    changed = []
    for tally in read_tallies(workspace.home, started_at):
        if tally.calls and tally.started_at >= started_at:
            began = datetime.fromtimestamp(tally.started_at, UTC)
            row = conversation_row(plan.to_dict(), tally.conversation, began, scripted=tally.scripted)
            if stored.get(row.id) != (not tally.error_open, tally.calls):
                changed.append(row._replace(cleared=not tally.error_open, tool_calls=tally.calls))
    if changed:
        with database.transaction():
            for row in changed:
                experiments.add_row(database, plan.salt, row)
                experiments.set_outcome(database, row.id, row.cleared, row.tool_calls)


def _packet(workspace: Workspace, experiment: StoredExperiment) -> Packet:
    plan = Plan.model_validate_json(experiment.plan)
    stored = experiments.rows_of(workspace.database, experiment.id)
    if plan.design == "conversations":  # A row with no calls only noted a seed, in a conversation that is not counted.
        stored = [row for row in stored if row.tool_calls]
    return Packet(plan, [marked(plan, Row.model_validate(row._asdict() | {"evidence": False})) for row in stored])
