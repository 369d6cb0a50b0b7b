"""The plugins that clients install from Borg's repository: their files, and whether a client has one enabled.

The files are committed, and `scripts/build_plugins.py` writes them from here. Each client gets a manifest of its own,
because their events and payloads differ. A plugin yields to settings that `borg install` wrote. It has no skill,
because a skill cannot yield, and would be listed twice.
"""

import json
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from borg import __version__
from borg.errors import BorgError
from borg.integrations.install import files, portable
from borg.integrations.install.clients import START_SECONDS, Client
from borg.integrations.install.entries import NAME, Hooks
from borg.integrations.install.json_document import JsonDocument
from borg.integrations.install.launch import SERVER_MODULE
from borg.integrations.install.settings import Settings

PLUGIN_ID = f"{NAME}@{NAME}"  # plugin@marketplace
_DESCRIPTION = "Tells your agent what fixed an error before. Needs the borg-traces program; see Borg's README."
_MANIFEST = {"name": NAME, "version": __version__, "description": _DESCRIPTION}
_MANIFEST_FOLDERS = {"claude-code": ".claude-plugin", "codex": ".codex-plugin", "copilot": ".github/plugin"}

_PROJECT_HOOK_FILES = {
    "claude-code": "$CLAUDE_PROJECT_DIR/.claude/settings.json",
    "codex": "$(git rev-parse --show-toplevel || pwd)/.codex/hooks.json",
    "copilot": "$COPILOT_PROJECT_DIR/.github/hooks/borg.json",
    # Its hooks run in the project. Gemini CLI would paste $GEMINI_PROJECT_DIR into the command, breaking the quotes.
    "gemini": ".gemini/settings.json",
}
# Codex itself prefers the user's server to a plugin's of the same name.
_SERVER_FILES = {
    "claude-code": ("${CLAUDE_CONFIG_DIR:-$HOME}/.claude.json", ".mcp.json"),
    "copilot": ("${COPILOT_HOME:-$HOME/.copilot}/mcp-config.json", ".github/mcp.json", ".mcp.json"),
    "gemini": ("${GEMINI_CLI_HOME:-$HOME}/.gemini/settings.json", ".gemini/settings.json"),
}
# The end of the arguments that `borg install` writes, for this machine or for any.
_SERVER_PATTERN = f"{SERVER_MODULE}|for program in {portable.PROGRAM}"


@dataclass(frozen=True)
class _PluginLaunch(portable.PortableLaunch):
    def hook(self, agent: str) -> str:
        return portable.hook_command(agent, (*portable.USER_HOOK_FILES[agent], _PROJECT_HOOK_FILES[agent]))


def plugin_files() -> dict[str, str]:
    """The content of each file, by its path in the repository."""
    listing = {"name": NAME, "source": "./plugin", "description": _DESCRIPTION}
    documents: dict[str, Any] = {
        ".claude-plugin/marketplace.json": {
            "name": NAME,
            "description": "A shared cache of debugging traces for coding agents",
            "owner": {"name": "Borg"},
            "plugins": [listing],
        },
        # Gemini CLI takes a whole repository as an extension, and looks for these two paths.
        "gemini-extension.json": _MANIFEST | _servers("gemini"),
        "hooks/hooks.json": _hooks("gemini"),
    }
    for agent, folder in _MANIFEST_FOLDERS.items():
        parts = {"hooks": f"./{agent}/hooks.json", "mcpServers": f"./{agent}/mcp.json"}
        documents[f"plugin/{folder}/plugin.json"] = _MANIFEST | {"author": {"name": "Borg"}, "license": "MIT"} | parts
        documents[f"plugin/{agent}/hooks.json"] = _hooks(agent)
        documents[f"plugin/{agent}/mcp.json"] = _servers(agent)
    return {path: json.dumps(document, indent=2) + "\n" for path, document in documents.items()}


def _hooks(agent: str) -> Any:
    document = JsonDocument("")
    Hooks(agent).add(document, _PluginLaunch())
    return document.data


def _servers(agent: str) -> dict[str, Any]:
    # If the user's server has the same name, Copilot CLI drops the user's and Gemini CLI starts one twice.
    name = portable.PROGRAM if agent in ("copilot", "gemini") else NAME
    steps, extras = [], dict[str, Any]()
    if agent == "codex":
        extras = {"env_vars": ["BORG_HOME"], "startup_timeout_sec": START_SECONDS}
    if agent == "copilot":
        # Copilot CLI starts the server in the plugin's folder, which Borg would take for the project. So it moves to
        # Copilot's own folder, or else to "/", which stands for no project.
        extras = {"env": {"START_FOLDER": "${PWD}"}}
        steps.append('cd -P "/proc/$PPID/cwd" 2>/dev/null || cd "$START_FOLDER" 2>/dev/null || cd /')
    if agent in _SERVER_FILES:
        is_wired = portable.mentions(_SERVER_PATTERN, _SERVER_FILES[agent])
        steps.append(f"if {is_wired}; then {portable.EMPTY_SERVER}; exit; fi")
    # Whoever installed the plugin wants Borg, so here its absence is an error that the client shows.
    steps += [portable.START_SERVER, f"echo '{portable.NOT_FOUND}' >&2", "exit 127"]
    program, *arguments = portable.server_command(*steps)
    return {"mcpServers": {name: {"command": program, "args": arguments, **extras}}}


def has_plugin(client: Client) -> bool:
    """Whether the user's settings have Borg's plugin or extension, switched on."""
    folder = client.known_paths[0]
    if client.name == "gemini":
        return (folder / "extensions" / NAME).is_dir()
    if client.name not in _MANIFEST_FOLDERS:
        return False
    is_codex = client.name == "codex"
    path = folder / ("config.toml" if is_codex else "settings.json")
    with suppress(BorgError, OSError):
        document = Settings(path, ()).open(files.read(path))
        return bool(document.get(("plugins", PLUGIN_ID, "enabled") if is_codex else ("enabledPlugins", PLUGIN_ID)))
    return False
