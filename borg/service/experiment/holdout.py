"""The running experiment's hold on lookups: who is answered, and what came of it. Hooks import this."""

import json
import os
from typing import Any

from borg.errors import BorgError
from borg.experiment.assignment import assign, day_of
from borg.service.core.workspace import Workspace
from borg.text import digest

# A person at the dashboard is no agent, and a team server's callers are assigned by their own homes.
_AGENT_DOORS = ("hook", "run", "mcp", "cli", "python")


def running_plan(workspace: Workspace) -> dict[str, Any] | None:
    plan = workspace.database.value("SELECT plan FROM experiments WHERE stopped_at = ''")
    return dict(json.loads(plan)) if plan else None


def is_withheld(workspace: Workspace, project_id: str) -> bool:
    """Whether this asker is, or may be, in the control arm."""
    if workspace.author or workspace.door not in _AGENT_DOORS or not (plan := running_plan(workspace)):
        return False
    return assign(plan, project_id, _conversation(workspace)).arm == "control"


def refuse_in_control(workspace: Workspace, folder: str | None) -> None:
    """For the ways to a stored fix other than a lookup."""
    if running_plan(workspace) and is_withheld(workspace, workspace.project_id(folder)):
        raise BorgError("stored traces are withheld here for now, because an experiment is running")


def enrol(workspace: Workspace, project_id: str, error_key: str, served: str) -> None:
    """Note that a hook had a match for this error, shown or not. It stays unresolved unless `note_outcome` says so."""
    if workspace.door != "hook" or not (plan := running_plan(workspace)):
        return
    unit, arm = assign(plan, project_id, _conversation(workspace))
    if unit:
        conversation = digest(plan["salt"], "conversation", _conversation(workspace))
        run = "scripted" if os.environ.get("BORG_SCRIPTED") else "live"
        workspace.database.run(
            "INSERT INTO experiment_rows (id, experiment_id, unit, conversation, arm, day, run, served, cleared, "
            "tool_calls) VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, 0) ON CONFLICT DO NOTHING",
            (
                _row_id(workspace, plan, error_key),
                plan["salt"],
                unit,
                conversation,
                arm,
                day_of(plan),
                run,
                served,
                False,
            ),
        )


def note_outcome(workspace: Workspace, error_key: str, cleared: bool, tool_calls: int) -> None:
    """Only an error's first episode in a conversation counts, since only that one gets the hint."""
    if workspace.door == "hook" and (plan := running_plan(workspace)):
        workspace.database.run(
            "UPDATE experiment_rows SET cleared = ?, tool_calls = ? WHERE id = ? AND tool_calls = 0",
            (cleared, tool_calls, _row_id(workspace, plan, error_key)),
        )


def _conversation(workspace: Workspace) -> str:
    return workspace.rater if workspace.door == "hook" else ""  # Only hooks are told which conversation they serve.


def _row_id(workspace: Workspace, plan: dict[str, Any], error_key: str) -> str:
    return digest(plan["salt"], _conversation(workspace), error_key)
