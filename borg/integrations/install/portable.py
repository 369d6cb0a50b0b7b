"""Commands that hold on any machine, for a project's shared settings and for the plugins.

They look for the `borg-traces` program, never `borg`, which may be BorgBackup. They install nothing.
"""

import json
import shlex
import shutil
from dataclasses import dataclass, field
from pathlib import Path

PROGRAM = "borg-traces"
NOT_FOUND = f"Borg stays idle until {PROGRAM} is on PATH: run `uv tool install .` or `pipx install .` in its clone"
# uv and pipx put their tools in ~/.local/bin, which a program started from the desktop may not have on its PATH.
_PLACES = (PROGRAM, f"~/.local/bin/{PROGRAM}")

# The files, as a shell spells them, whose hooks take precedence over a project's.
USER_HOOK_FILES = {
    "claude-code": (
        "${CLAUDE_CONFIG_DIR:-$HOME/.claude}/settings.json",
        "$CLAUDE_PROJECT_DIR/.claude/settings.local.json",
    ),
    "codex": ("${CODEX_HOME:-$HOME/.codex}/hooks.json",),
    "copilot": ("${COPILOT_HOME:-$HOME/.copilot}/hooks/borg.json",),
    "cursor": ("$HOME/.cursor/hooks.json",),
    "gemini": ("${GEMINI_CLI_HOME:-$HOME}/.gemini/settings.json",),
    "opencode": ("${OPENCODE_CONFIG_DIR:-${XDG_CONFIG_HOME:-$HOME/.config}/opencode}/plugins/borg.js",),
}

# A client reports a server that exits, so where Borg is not to run, this stands in as a server with no tools.
# Its one reply is a valid answer to each request that such a server gets. Gemini CLI takes a server that offers nothing
# at all for a broken one, hence the prompt, which users see in a menu and the model does not see.
_EMPTY_RESULT = {
    "protocolVersion": "2025-06-18",
    "capabilities": {"prompts": {}},
    "serverInfo": {"name": "borg", "version": "0"},
    "tools": [],
    "prompts": [{"name": "idle"}],
    "messages": [],
}
EMPTY_SERVER = (
    """while read -r request; do printf '%s\\n' "$request" | sed -nE 's|.*"id": ?([0-9]+).*|"""
    + '{"jsonrpc":"2.0","id":\\1,"result":'
    + json.dumps(_EMPTY_RESULT, separators=(",", ":"))
    + "}|p'; done"
)
START_SERVER = f'for program in {" ".join(_PLACES)}; do command -v "$program" >/dev/null && exec "$program" "$@"; done'


@dataclass(frozen=True)
class PortableLaunch:
    """Silent where Borg is not installed. A hook also does nothing if the user's own settings already run Borg."""

    env: dict[str, str] = field(default_factory=dict)
    needs_powershell: bool = False

    @property
    def server(self) -> list[str]:
        return server_command(START_SERVER, EMPTY_SERVER)

    def hook(self, agent: str) -> str:
        return hook_command(agent, USER_HOOK_FILES[agent])


def server_command(*steps: str) -> list[str]:
    # With PYTHONPATH=. a project's own borg/ or json.py would be imported.
    return ["sh", "-c", "; ".join(["unset PYTHONPATH", *steps]), "borg", "mcp"]


def hook_command(agent: str, preferred_files: tuple[str, ...]) -> str:
    """Runs the hook unless one of `preferred_files` has it too, so that each event reaches Borg once."""
    attempts = [mentions(f"borg(-traces)? hook {agent}", preferred_files), *(f'{place} "$@"' for place in _PLACES)]
    # `cat` takes the payload if nothing else did, or the agent would be writing to a closed pipe.
    script = f"exec 2>/dev/null; unset PYTHONPATH; {' || '.join(attempts)}; cat >/dev/null"
    return shlex.join(["sh", "-c", script, "borg", "hook", agent])


def mentions(pattern: str, files: tuple[str, ...]) -> str:
    """A shell command that succeeds if one of the files holds the pattern."""
    return "grep -qsE " + " ".join(f'"{word}"' for word in (pattern, *files))


def find_program() -> str | None:
    """The program that these commands would start on this machine."""
    return shutil.which(PROGRAM) or shutil.which(PROGRAM, path=Path.home() / ".local/bin")
