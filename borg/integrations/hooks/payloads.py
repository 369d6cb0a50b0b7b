"""Reads which event and conversation each agent's hook payload is about, and words the reply to its model."""

import os

from borg.capture.events import Start
from borg.capture.fields import Record, content, string
from borg.capture.folders import local_path

START_EVENTS = ("SessionStart", "sessionStart", "SubagentStart")
PROMPT_EVENTS = ("UserPromptSubmit", "beforeSubmitPrompt", "BeforeAgent")
END_EVENTS = ("SessionEnd", "sessionEnd")
# These show a reply's `systemMessage` to the person.
SHOW_SYSTEM_MESSAGES = ("claude-code", "codex", "gemini")
FAILURE_EVENTS = ("PostToolUseFailure", "postToolUseFailure")
RESULT_EVENTS = ("PostToolUse", "postToolUse", "AfterTool")


def event_of(payload: Record) -> str:
    return string(payload, "hook_event_name", "hookEventName")


def prepared(agent: str, payload: Record) -> Record | None:
    """The payload as the functions below read it, or None for one to pass over."""
    if agent == "copilot":
        from borg.integrations.hooks import copilot

        return copilot.with_conversation(payload)
    # Copilot CLI also runs the hooks in a project's Claude Code settings, beside its own. It sets this for hooks only.
    return None if agent == "claude-code" and "COPILOT_PROJECT_DIR" in os.environ else payload


def start_of(agent: str, payload: Record) -> Start:
    # Cursor also runs the hooks in Claude Code's settings, with payloads of its own.
    if "cursor_version" in payload or event_of(payload)[:1].islower():
        agent = "cursor"
    cwd = string(payload, "cwd") or content(payload.get("workspace_roots")).partition("\n")[0]
    conversation = string(payload, "conversation_id", "session_id", "sessionId", "transcript_path") or cwd
    return Start(agent, conversation, local_path(cwd), string(payload, "agent_id"))


def reply(start: Start, payload: Record, hint: str) -> Record:
    if start.agent == "cursor":
        return {"additional_context": hint}
    nested: Record = {"hookSpecificOutput": {"hookEventName": event_of(payload), "additionalContext": hint}}
    if (
        start.agent in SHOW_SYSTEM_MESSAGES
        and event_of(payload) not in START_EVENTS
        and (line := _line_for_person(hint))
    ):
        nested["systemMessage"] = line
    # Copilot CLI reads only the top-level field, and VS Code, which runs the same hooks, the nested one.
    return {"additionalContext": hint, **nested} if start.agent == "copilot" else nested


def _line_for_person(hint: str) -> str:
    from borg.capture.hints import line_for_person
    from borg.config import find_home, read_config, shows_hints

    return line_for_person(hint) if shows_hints(read_config(find_home())) else ""
