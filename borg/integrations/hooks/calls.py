"""Reads the steps of a tool call from each agent's hook payload."""

from borg.capture import results, rollout
from borg.capture.events import Command, Start, Step
from borg.capture.fields import Record, content, integer, record, string
from borg.capture.folders import starting_folder
from borg.capture.tools import Tools, is_shell
from borg.integrations.hooks.payloads import FAILURE_EVENTS, RESULT_EVENTS, event_of


def steps_of(start: Start, payload: Record) -> list[Step]:
    event, name = event_of(payload), string(payload, "tool_name")
    if (steps := _own_steps(start, payload)) is not None:
        return steps
    arguments = record(payload.get("tool_input"))
    details: Record = {}
    failed: bool | None
    if event == "afterFileEdit":
        name, arguments, text, failed = "edit", payload, "", False
    elif event in FAILURE_EVENTS:
        if payload.get("is_interrupt") or payload.get("failure_type") in ("timeout", "permission_denied"):
            return []
        text, failed = string(payload, "error", "error_message"), True
    elif event in RESULT_EVENTS:
        response = payload.get("tool_response", payload.get("tool_output"))
        # Codex's response is the bare output, which may happen to be JSON.
        details = record(response) if start.agent == "cursor" or isinstance(response, dict) else {}
        text, failed = _result(details) if details else (content(response), None)
        if start.agent in ("claude-code", "cursor") and not is_shell(name, arguments):
            failed = False  # These have another event for a failure.
    else:
        return []
    steps = Tools().steps(name, arguments, text, failed=failed, details=details, call=_call_id(payload), cwd=start.cwd)
    return [_corrected(step, start, payload) if isinstance(step, Command) else step for step in steps]


def _own_steps(start: Start, payload: Record) -> list[Step] | None:
    """For the agents whose results have a shape of their own. VS Code runs Copilot CLI's hooks, without that shape."""
    if start.agent == "copilot" and ("tool_result" in payload or event_of(payload) in FAILURE_EVENTS):
        from borg.integrations.hooks import copilot

        return copilot.steps_of(start, payload, _call_id(payload))
    if start.agent == "opencode" and (isinstance(payload.get("tool_response"), dict) or "error" in payload):
        from borg.capture import opencode

        state = {"input": payload.get("tool_input"), "error": payload.get("error")}
        state |= record(payload.get("tool_response"))
        return opencode.steps(string(payload, "tool_name"), state, _call_id(payload), start.cwd)
    return None


def _call_id(payload: Record) -> str:
    # Gemini CLI and Copilot CLI give no call id, but an event that fires twice has one time. That is unique only in its
    # conversation, so the date is left off, which keeps it from being taken for a call id.
    return string(payload, "tool_use_id") or string(payload, "timestamp").partition("T")[2][:15]


def _corrected(command: Command, start: Start, payload: Record) -> Step:
    """Make up for what an agent's payload leaves out, or reports in a way of its own."""
    if start.agent == "codex":
        return rollout.complete(command, string(payload, "agent_transcript_path", "transcript_path"))
    # Claude Code's shell keeps a change of folder only if the line succeeds.
    if start.agent == "claude-code" and command.status == 0:
        return command._replace(cwd=starting_folder(command.command, command.cwd))
    return command


def _result(details: Record) -> tuple[str, bool | None]:
    if "llmContent" in details:
        return content(details["llmContent"]), bool(details.get("error"))
    text = results.output_of(details)
    status = integer(details, "exitCode", "exit_code")
    return (text, False) if status is None else (f"Exit code {status}\n{text}", status != 0)
