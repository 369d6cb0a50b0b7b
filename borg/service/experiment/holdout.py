"""The running experiment's holdout: who gets no answers, and what came of each error. Hooks import this."""

import json
import os
import time
from datetime import datetime
from typing import Any

from borg.experiment.assignment import assign, day_of
from borg.service.core.caller import EntryPoint
from borg.service.core.results import Result
from borg.service.core.workspace import Workspace
from borg.store import experiments
from borg.store.experiments import ExperimentRow
from borg.store.tallies import read_tallies
from borg.text import digest

# A person at the dashboard is no agent, and a team server's callers are assigned by their own homes.
_AGENT_ENTRY_POINTS = (EntryPoint.HOOK, EntryPoint.RUN, EntryPoint.MCP, EntryPoint.CLI, EntryPoint.PYTHON)
# A conversation that has had no event for this long is taken not to be the one who is asking.
_ACTIVE_SECONDS = 30 * 60


def running_plan(workspace: Workspace) -> dict[str, Any] | None:
    plan = experiments.running_plan(workspace.database)
    return dict(json.loads(plan)) if plan else None


def is_withheld(workspace: Workspace) -> bool:
    """Whether this caller is, or may be, in the control arm."""
    caller = workspace.caller
    if caller.remote_user or caller.entry_point not in _AGENT_ENTRY_POINTS or not (plan := running_plan(workspace)):
        return False
    conversation = _conversation(workspace)
    if plan["unit"] == "conversation" and not conversation:
        return not _only_treated_are_active(workspace, plan)
    return assign(plan, caller.project_id, conversation).arm == "control"


def enrol(workspace: Workspace, error_key: str, hint: Result) -> None:
    """Note that a hook had a hint for this error, shown or not. It counts as unresolved until `note_outcome`."""
    if workspace.caller.entry_point != EntryPoint.HOOK or not (plan := running_plan(workspace)):
        return
    unit, arm = assign(plan, workspace.caller.project_id, _conversation(workspace))
    if unit and _compares_conversations(plan):
        note_source(workspace, _source_of(hint))
    elif unit:
        row = ExperimentRow(
            id=_row_id(workspace, plan, error_key),
            unit=unit,
            conversation=digest(plan["salt"], "conversation", _conversation(workspace)),
            arm=arm,
            day=day_of(plan),
            run="scripted" if _is_scripted() else "live",
            served=_source_of(hint),
        )
        experiments.add_row(workspace.database, plan["salt"], row)


def note_source(workspace: Workspace, served: str) -> None:
    """Note where something came from that a conversation was told, or in the control arm would have been.

    A whole conversation's outcome comes from its tally. This only decides whether its row is evidence.
    """
    if served == "organic" or workspace.caller.entry_point != EntryPoint.HOOK:
        return
    if (plan := running_plan(workspace)) and _compares_conversations(plan):
        row = conversation_row(plan, _conversation(workspace), None, scripted=_is_scripted())
        experiments.add_row(workspace.database, plan["salt"], row)
        experiments.set_served(workspace.database, row.id, served)


def note_outcome(workspace: Workspace, error_key: str, cleared: bool, tool_calls: int) -> None:
    """Only an error's first episode in a conversation counts, since only that one gets the hint."""
    if workspace.caller.entry_point == EntryPoint.HOOK and (plan := running_plan(workspace)):
        experiments.close_row(workspace.database, _row_id(workspace, plan, error_key), cleared, tool_calls)


def conversation_row(
    plan: dict[str, Any], conversation: str, began: datetime | None, *, scripted: bool
) -> ExperimentRow:
    """The row of a whole conversation, as yet without its outcome."""
    unit, arm = assign(plan, "", conversation)
    return ExperimentRow(unit, unit, unit, arm, day_of(plan, began), "scripted" if scripted else "live", "organic")


def _only_treated_are_active(workspace: Workspace, plan: dict[str, Any]) -> bool:
    """A caller with no conversation id, such as the MCP server, may be serving any conversation that is active."""
    recent = read_tallies(workspace.home, time.time() - _ACTIVE_SECONDS)
    return {assign(plan, "", tally.conversation).arm for tally in recent if not tally.ended} == {"treatment"}


def _compares_conversations(plan: dict[str, Any]) -> bool:
    return bool(plan["format"] == 2)


def _is_scripted() -> bool:
    return bool(os.environ.get("BORG_SCRIPTED"))


def _source_of(hint: Result) -> str:
    """Only an organic trace is evidence. A teammate's own fix is one, and what a server imported is not."""
    if hint.source_tier == "synthetic":
        return "seed"
    return "imported" if hint.provenance.startswith("imported") else "organic"


def _conversation(workspace: Workspace) -> str:
    """Only hooks know the conversation id."""
    return workspace.rater if workspace.caller.entry_point == EntryPoint.HOOK else ""


def _row_id(workspace: Workspace, plan: dict[str, Any], error_key: str) -> str:
    return digest(plan["salt"], _conversation(workspace), error_key)
