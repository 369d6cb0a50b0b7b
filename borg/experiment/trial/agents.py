"""The agents that a trial can drive: how each is started, where its settings are, and what it says it used."""

import json
import os
import shutil
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import Any, NamedTuple

from borg.errors import InvalidInput

ANY_COMMAND = "command"
PROMPT_PLACEHOLDER = "{prompt}"
_CODEX_HOOK_FLAG = "--dangerously-bypass-hook-trust"
_CODEX_TOOLS = ("command_execution", "file_change", "mcp_tool_call", "collab_tool_call", "web_search", "todo_list")
_CLAUDE_TOKENS = ("inputTokens", "outputTokens", "cacheReadInputTokens", "cacheCreationInputTokens")


@dataclass(frozen=True)
class Preset:
    """`command` reads the prompt from standard input, prints JSON events, and grants no permission."""

    command: tuple[str, ...]
    variable: str  # Moves the agent's settings.
    default_folder: str  # What the variable stands for when it is not set, from the user's home.
    settings: tuple[str, ...]  # Patterns of what is copied for each run.
    sign_in: tuple[str, ...]  # Linked and not copied, so that a renewed token is not lost with the run.
    example: str  # Arguments with which the agent can do a task.


PRESETS = {
    "claude-code": Preset(
        ("claude", "--print", "--output-format", "stream-json", "--verbose"),
        "CLAUDE_CONFIG_DIR",
        ".claude",
        ("settings.json", ".claude.json", "CLAUDE.md", "agents", "commands", "output-styles", "rules", "skills"),
        (".credentials.json",),
        "--allowedTools Bash,Edit,Write,mcp__borg",
    ),
    "codex": Preset(
        ("codex", "exec", "--json"),
        "CODEX_HOME",
        ".codex",
        ("*config.toml", "hooks.json", "AGENTS*.md", "agents", "rules", "skills"),
        ("auth.json", ".env"),
        f"--sandbox workspace-write {_CODEX_HOOK_FLAG}",
    ),
    "gemini": Preset(
        ("gemini", "--output-format", "stream-json"),
        "GEMINI_CLI_HOME",
        "",
        tuple(f".gemini/{name}" for name in ("settings.json", "GEMINI.md", "agents", "policies", "skills")),
        tuple(
            f".gemini/{name}"
            for name in ("oauth_creds.json", "google_accounts.json", "gemini-credentials.json", ".env")
        ),
        "--skip-trust --approval-mode yolo",
    ),
}


class Agent(NamedTuple):
    name: str
    command: list[str]

    def command_for(self, prompt: str) -> list[str]:
        return [word.replace(PROMPT_PLACEHOLDER, prompt) for word in self.command]


class Usage(NamedTuple):
    """None where the agent reported nothing."""

    tool_calls: int | None
    tokens: int | None


def find_agent(name: str, arguments: Sequence[str]) -> Agent:
    if name != ANY_COMMAND and name not in PRESETS:
        raise InvalidInput(f"there is no agent {name!r}; choose from {', '.join([*PRESETS, ANY_COMMAND])}")
    if name == ANY_COMMAND and not arguments:
        raise InvalidInput("give the agent's command after --, as in: --agent command -- my-agent --task {prompt}")
    if name == "codex" and _CODEX_HOOK_FLAG not in arguments:
        raise InvalidInput(
            "Codex skips hooks that nobody has trusted, and each run has new settings, so Borg would take no part. "
            f"A trial grants nothing by itself: to allow the hooks, add -- {_CODEX_HOOK_FLAG}"
        )
    program, *rest = [*(PRESETS[name].command if name in PRESETS else ()), *arguments]
    if not (found := shutil.which(program)):
        raise InvalidInput(f"cannot run {program}: it is not on PATH, or is not executable")
    return Agent(name, [os.path.abspath(found), *rest])


def read_usage(output: str) -> Usage:
    """From any preset's events, which a wrapper may pass on, or from a line {"tool_calls": N, "tokens": N}."""
    calls: set[str] = set()
    tokens: list[int] = []
    stated: dict[str, int] = {}
    is_a_preset = False
    for event in _events(output):
        with suppress(AttributeError, KeyError, TypeError):  # Some other program's JSON.
            calls.update(_call_ids(event))
            tokens += _tokens(event)
            is_a_preset |= event.get("type") in ("system", "thread.started", "init")
        stated |= {name: event[name] for name in Usage._fields if type(event.get(name)) is int and event[name] >= 0}
    return Usage(len(calls) if is_a_preset else None, sum(tokens) or None)._replace(**stated)


def _events(output: str) -> Iterator[dict[str, Any]]:
    for line in output.split("\n"):
        if line.startswith("{"):
            with suppress(ValueError, RecursionError):
                yield json.loads(line)


def _call_ids(event: dict[str, Any]) -> list[str]:
    match event.get("type"):
        case "assistant":  # Claude Code, subagents included.
            return [block["id"] for block in event["message"]["content"] if block["type"].endswith("tool_use")]
        case "item.started" | "item.completed" if event["item"]["type"] in _CODEX_TOOLS:
            return [event["item"]["id"]]
        case "tool_use":  # Gemini CLI.
            return [event["tool_id"]]
    return []


def _tokens(event: dict[str, Any]) -> list[int]:
    """Input and output, cached or not."""
    match event:
        case {"type": "result", "modelUsage": models}:  # Claude Code.
            return [usage.get(kind, 0) for usage in models.values() for kind in _CLAUDE_TOKENS]
        case {"type": "turn.completed", "usage": {"input_tokens": int(read), "output_tokens": int(written)}}:  # Codex.
            return [read, written]
        case {"type": "result", "stats": {"total_tokens": int(total)}}:  # Gemini CLI.
            return [total]
    return []
