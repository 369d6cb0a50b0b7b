"""Copilot CLI's payloads. Wired with Claude Code's event names, they differ from Claude Code's only in what is here."""

import os

from borg.capture.copilot import POLLING_TOOLS, CopilotTools, arguments_of, sessions_folder
from borg.capture.events import Start, Step
from borg.capture.fields import Record, record, string


def with_conversation(payload: Record) -> Record | None:
    """The payload with the user's conversation and its transcript, as Claude Code gives them.

    A subagent has a session id of its own and names only its parent. If that is a subagent too, nothing says whose
    conversation this is, or whether it is private, so the event is dropped: None. `borg learn` still reads it.
    """
    parent = string(payload, "parent_agent_id")
    conversation = parent or string(payload, "session_id")
    folder = sessions_folder() / os.path.basename(conversation)
    if parent and not os.path.isdir(folder):
        return None
    return {"transcript_path": str(folder / "events.jsonl"), **payload, "session_id": conversation}


def steps_of(start: Start, payload: Record, call: str) -> list[Step]:
    name, tools = string(payload, "tool_name"), CopilotTools()
    if name in POLLING_TOOLS:
        _recall_running_commands(tools, string(payload, "transcript_path"), start.cwd)
    error = string(payload, "error")
    text = error or string(record(payload.get("tool_result")), "text_result_for_llm")
    return tools.steps(name, arguments_of(payload.get("tool_input")), text, bool(error), call, start.cwd, "")


def _recall_running_commands(tools: CopilotTools, transcript: str, cwd: str) -> None:
    """A poll names a shell and not its command, which an earlier hook process saw."""
    from pathlib import Path

    from borg.capture.readers.copilot import replay
    from borg.capture.readers.source import Source

    if os.path.isfile(transcript):
        for _ in replay(Source(Path(transcript)), tools, cwd):
            pass
