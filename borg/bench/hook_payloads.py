"""Turns the events of a saved run, from any agent, into the payloads that Claude Code would have sent to its hooks."""

import re
from collections.abc import Iterable, Iterator
from typing import Any

from borg.capture.events import Command, Edit, Event, Prompt, Start, Step, ToolCall
from borg.integrations.hooks.wiring import HOOKS, tool_payload

Payload = dict[str, Any]
_WIRED_TOOLS = {hook.event: hook.matcher for hook in HOOKS["claude-code"]}


def payloads_of(events: Iterable[Event], project: str) -> Iterator[Payload]:
    """One conversation's, with its subagents', to its end. They have no session id, and `project` is their folder."""
    start = Start("", "")
    for event in events:
        if isinstance(event, Start):
            start = event
        if payload := _payload(event):
            moved = _moved(payload, start.cwd.rstrip("/"), project)
            yield moved | {"cwd": moved.get("cwd") or project, "agent_id": start.thread}
    yield {"hook_event_name": "SessionEnd", "cwd": project}


def _payload(event: Event) -> Payload | None:
    if isinstance(event, Start):
        return {"hook_event_name": "SubagentStart" if event.thread else "SessionStart", "source": "startup"}
    if isinstance(event, Prompt):
        return {"hook_event_name": "UserPromptSubmit", "prompt": event.text}
    call = _tool_call(event)
    if call and re.fullmatch(_WIRED_TOOLS[call["hook_event_name"]], call["tool_name"]):
        return call | {"tool_use_id": event.call}
    return None


def _tool_call(step: Step) -> Payload | None:
    """None for a call that was refused or did not finish."""
    if isinstance(step, Command):
        arguments = {"command": step.command, "run_in_background": step.background}
        error = f"Exit code {step.status}\n{step.output}" if step.status else ""
        return tool_payload("Bash", arguments, error, step.output) | {"cwd": step.cwd}
    if isinstance(step, Edit):
        lines = step.diff.splitlines()
        old = "\n".join(line[1:] for line in lines if not line.startswith("+"))
        new = "\n".join(line[1:] for line in lines if not line.startswith("-"))
        return tool_payload("Edit", {"file_path": step.path, "old_string": old, "new_string": new})
    if isinstance(step, ToolCall):
        return tool_payload(step.name, step.arguments, step.error)
    return None


def _moved(value: Any, old_folder: str, new_folder: str) -> Any:
    """With the folder replaced in every text."""
    if isinstance(value, dict):
        return {name: _moved(item, old_folder, new_folder) for name, item in value.items()}
    return value.replace(old_folder, new_folder) if isinstance(value, str) and old_folder else value
