"""The events that each agent must send to `borg hook AGENT`, for the installer, `borg doctor` and replays."""

from typing import Any, NamedTuple

TIMEOUT_SECONDS = 10  # Gemini CLI takes milliseconds.


class Hook(NamedTuple):
    event: str
    matcher: str = ""  # tool names; "" for an event that takes no matcher
    timeout: int = TIMEOUT_SECONDS


# The start of a session is for the briefing, and prompts are read for #private and pasted errors. The end of a session
# closes the episodes that never passed. Tools that only read are wired so that Borg sees a wrong path or argument, and
# the call that corrects it. Codex sends no event when one of those fails.
HOOKS = {
    "claude-code": (
        Hook("PostToolUseFailure", ".*"),
        Hook("PostToolUse", "Bash|PowerShell|Edit|MultiEdit|Write|NotebookEdit|Read|Grep|Glob|WebFetch|mcp__.*"),
        Hook("SessionStart"),
        Hook("SubagentStart"),
        Hook("UserPromptSubmit"),
        Hook("SessionEnd", timeout=3),
    ),
    "codex": (
        Hook("PostToolUse", "Bash|apply_patch"),
        Hook("SessionStart"),
        Hook("SubagentStart"),
        Hook("UserPromptSubmit"),
        Hook("SessionEnd", timeout=3),
    ),
    # Copilot CLI takes Claude Code's names too, and only then says in the payload which event it is.
    "copilot": (
        Hook("PostToolUseFailure"),
        Hook("PostToolUse"),
        Hook("SessionStart"),
        Hook("UserPromptSubmit"),
        Hook("SessionEnd", timeout=3),
    ),
    "cursor": (
        Hook("postToolUseFailure", ".*"),
        Hook("postToolUse", "Shell|Delete|Read|Grep|MCP:.*"),
        Hook("afterFileEdit"),
        Hook("sessionStart"),
        Hook("beforeSubmitPrompt"),
        Hook("sessionEnd", timeout=3),
    ),
    "gemini": (
        Hook("AfterTool", ".*"),
        Hook("SessionStart"),
        Hook("BeforeAgent"),
        Hook("SessionEnd", timeout=3),
    ),
    # Sent by the plugin in install/opencode.js, for every tool.
    "opencode": (
        Hook("PostToolUseFailure"),
        Hook("PostToolUse"),
        Hook("SessionStart"),
        Hook("UserPromptSubmit"),
        Hook("SessionEnd", timeout=3),
    ),
}


def tool_payload(tool: str, arguments: dict[str, Any], error: str = "", output: str = "") -> dict[str, Any]:
    """What Claude Code sends after a tool call. The build and the benchmark feed these to the hook."""
    call = {"tool_name": tool, "tool_input": arguments}
    if error:
        return call | {"hook_event_name": "PostToolUseFailure", "error": error}
    return call | {"hook_event_name": "PostToolUse", "tool_response": {"stdout": output, "stderr": ""}}
