"""The clients that Borg can be wired into, and where each keeps its settings."""

import os
import shutil
import sys
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from borg.errors import InvalidInput
from borg.integrations.install.entries import NAME, Entry, Hooks, Server

_STDIO = {"type": "stdio"}
_ALIASES = {
    "claude": "claude-code",
    "copilot-cli": "copilot",
    "gemini-cli": "gemini",
    "code": "vscode",
    "vs-code": "vscode",
}
# On a busy machine the server has missed the 10 s that Codex allows, and OpenCode allows 5.
START_SECONDS = 60
_EDITORS = ("Code", "Code - Insiders", "VSCodium")

Files = dict[Path, tuple[Entry, ...]]


@dataclass(frozen=True)
class Project:
    root: Path
    shared: bool = True  # The settings are for everyone who clones it, so they hold no path of this machine.


@dataclass(frozen=True)
class Client:
    name: str
    files: Files
    known_paths: Sequence[Path]  # One of these exists where the client has been used.
    program: str = ""
    skills: Path | None = None
    manual_step: str = ""  # What the user has to do in the client after an install.
    hook_script: Path | None = None  # For a client whose hooks are code and not settings.
    other_files: Files = field(default_factory=dict)  # Not written by this install, but an earlier one may have.

    @property
    def all_files(self) -> Files:
        return self.files | self.other_files

    @property
    def skill(self) -> Path | None:
        return self.skills and self.skills / NAME / "SKILL.md"

    @property
    def is_installed(self) -> bool:
        return any(map(os.path.exists, self.known_paths)) or bool(self.program and shutil.which(self.program))


@dataclass(frozen=True)
class Machine:
    platform: str
    home: Path
    environ: Mapping[str, str]

    @classmethod
    def current(cls) -> "Machine":
        return cls(sys.platform, Path.home(), os.environ)

    def path(self, variable: str, default: Path) -> Path:
        value = self.environ.get(variable, "").strip()
        return Path(os.path.abspath(os.path.expanduser(value))) if value else default

    @property
    def xdg_config(self) -> Path:
        return self.path("XDG_CONFIG_HOME", self.home / ".config")

    @property
    def app_data(self) -> Path:
        if self.platform == "win32":
            return self.path("APPDATA", self.home / "AppData/Roaming")
        return self.home / "Library/Application Support" if self.platform == "darwin" else self.xdg_config


def all_clients(machine: Machine, project: Project | None = None) -> list[Client]:
    """Each client with the user's files, or with the project's: none for a client that has no project settings."""
    builders = (_claude_code, _codex, _cursor, _gemini, _copilot, _claude_desktop, _cline, _vscode, _opencode)
    return [build(machine, project) for build in builders]


def named(clients: list[Client], names: Sequence[str]) -> list[Client]:
    known = {client.name: client for client in clients}
    normalised = ("-".join(part.lower().replace("_", " ").split()) for name in names for part in name.split(","))
    wanted = dict.fromkeys(_ALIASES.get(name, name) for name in normalised if name)
    if unknown := [name for name in wanted or [""] if name not in known]:
        raise InvalidInput(f"unknown client {unknown[0]!r}; choose from {', '.join(known)}")
    return [known[name] for name in wanted]


def _claude_code(machine: Machine, project: Project | None) -> Client:
    user_folder = machine.path("CLAUDE_CONFIG_DIR", machine.home / ".claude")
    state = _first_existing(
        user_folder / ".config.json", machine.path("CLAUDE_CONFIG_DIR", machine.home) / ".claude.json"
    )
    folder = project.root / ".claude" if project else user_folder
    hooks = (Hooks("claude-code"),)
    settings, other = folder / "settings.json", folder / "settings.local.json"
    if project and not project.shared:
        settings, other = other, settings
    files: Files = {project.root / ".mcp.json" if project else state: (Server(extras=_STDIO),), settings: hooks}
    other_files: Files = {other: hooks} if project else {}
    manual_step = "approve the project's MCP server when it asks" if project else ""
    return Client(
        "claude-code", files, (user_folder, state), "claude", folder / "skills", manual_step, other_files=other_files
    )


def _codex(machine: Machine, project: Project | None) -> Client:
    user_folder = machine.path("CODEX_HOME", machine.home / ".codex")
    folder = project.root / ".codex" if project else user_folder
    # Codex gives a server only the variables that its entry names.
    forwarded = {"env_vars": ["BORG_HOME"]} if project and project.shared else {}
    server = Server("mcp_servers", defaults={"startup_timeout_sec": START_SECONDS, **forwarded})
    files: Files = {folder / "config.toml": (server,), folder / "hooks.json": (Hooks("codex"),)}
    manual_step = (
        f"{'trust the project, then ' if project else ''}type /hooks and trust Borg's hooks, or they are skipped"
    )
    # Not .agents/skills: Gemini CLI reads that too, and warns of a second skill with one name.
    return Client("codex", files, (user_folder,), "codex", folder / "skills", manual_step)


def _cursor(machine: Machine, project: Project | None) -> Client:
    folder = (project.root if project else machine.home) / ".cursor"
    # Cursor starts a user's server in the home folder, so Borg has to be told the project.
    server = Server(extras=_STDIO, client_env={"BORG_PROJECT": "${workspaceFolder}"})
    files: Files = {folder / "mcp.json": (server,), folder / "hooks.json": (Hooks("cursor"),)}
    return Client("cursor", files, (machine.home / ".cursor", machine.app_data / "Cursor"), "cursor", folder / "skills")


def _gemini(machine: Machine, project: Project | None) -> Client:
    user_folder = machine.path("GEMINI_CLI_HOME", machine.home) / ".gemini"
    folder = project.root / ".gemini" if project else user_folder
    files: Files = {folder / "settings.json": (Server(), Hooks("gemini"))}
    manual_step = "trust the folder if it asks; an untrusted one gets no MCP servers"
    return Client("gemini", files, (user_folder,), "gemini", folder / "skills", manual_step)


def _copilot(machine: Machine, project: Project | None) -> Client:
    user_folder = machine.path("COPILOT_HOME", machine.home / ".copilot")
    folder = project.root / ".github" if project else user_folder
    files: Files = {
        folder / ("mcp.json" if project else "mcp-config.json"): (Server(extras=_STDIO),),
        folder / "hooks/borg.json": (Hooks("copilot"),),
    }
    manual_step = "trust the folder when it asks" if project else ""
    return Client("copilot", files, (user_folder,), "copilot", folder / "skills", manual_step)


def _claude_desktop(machine: Machine, project: Project | None) -> Client:
    # The packaged Windows app reads its own copy of AppData.
    packages = machine.path("LOCALAPPDATA", machine.home / "AppData/Local") / "Packages"
    packaged = sorted(packages.glob("Claude_*/LocalCache/Roaming/Claude")) if machine.platform == "win32" else []
    folders = packaged or [machine.app_data / "Claude"]
    files: Files = {} if project else {folder / "claude_desktop_config.json": (Server(),) for folder in folders}
    return Client("claude-desktop", files, folders)


def _cline(machine: Machine, project: Project | None) -> Client:
    """The extension has settings in each editor that it is installed in, and the CLI has its own."""
    editors = [*_editor_folders(machine), *(machine.app_data / name / "User" for name in ("Cursor", "Windsurf"))]
    folders = [editor / "globalStorage/saoudrizwan.claude-dev" for editor in editors]
    folders.append(machine.path("CLINE_DATA_DIR", machine.path("CLINE_DIR", machine.home / ".cline") / "data"))
    paths = {folder: folder / "settings/cline_mcp_settings.json" for folder in folders}
    if machine.environ.get("CLINE_MCP_SETTINGS_PATH"):
        moved = machine.path("CLINE_MCP_SETTINGS_PATH", paths.pop(folders[-1]))
        paths[moved.parent] = moved
    server = Server(defaults={"timeout": START_SECONDS})
    files: Files = {} if project else {paths[folder]: (server,) for folder in _existing(list(paths))}
    return Client("cline", files, list(paths))


def _vscode(machine: Machine, project: Project | None) -> Client:
    editors = _editor_folders(machine)
    folders = [project.root / ".vscode"] if project else _existing(editors)
    return Client("vscode", {folder / "mcp.json": (Server("servers", _STDIO),) for folder in folders}, editors, "code")


def _opencode(machine: Machine, project: Project | None) -> Client:
    user_folder = machine.xdg_config / "opencode"
    folder = project.root if project else machine.path("OPENCODE_CONFIG_DIR", user_folder)
    path = _first_existing(folder / "opencode.jsonc", folder / "opencode.json")
    timeout = {"timeout": START_SECONDS * 1000}
    server = Server("mcp", {"type": "local"}, timeout, args_in_command=True, env_key="environment")
    files: Files = {path if project else machine.path("OPENCODE_CONFIG", path): (server,)}
    plugin = folder / (".opencode/plugins" if project else "plugins") / f"{NAME}.js"
    return Client("opencode", files, (user_folder,), "opencode", hook_script=plugin)


def _editor_folders(machine: Machine) -> list[Path]:
    if machine.environ.get("VSCODE_PORTABLE"):
        return [machine.path("VSCODE_PORTABLE", machine.home) / "user-data/User"]
    return [machine.path("VSCODE_APPDATA", machine.app_data) / editor / "User" for editor in _EDITORS]


def _existing(folders: list[Path]) -> list[Path]:
    """The folders that exist, or else the first one."""
    return list(filter(os.path.exists, folders)) or folders[:1]


def _first_existing(preferred: Path, default: Path) -> Path:
    return preferred if os.path.exists(preferred) else default
