"""The wiring checks of `borg doctor`, for the user's settings and this project's."""

import shlex
from collections.abc import Iterator
from contextlib import suppress
from functools import cached_property, partial
from pathlib import Path

from borg.config import find_home
from borg.errors import BorgError
from borg.integrations.install import files, templates
from borg.integrations.install.clients import Client, Machine, Project, all_clients
from borg.integrations.install.dialects import why_refused
from borg.integrations.install.documents import Document
from borg.integrations.install.entries import NAME, Entry, Hooks, Server
from borg.integrations.install.installer import mentions_borg, reason_of
from borg.integrations.install.launch import Launch, without_fallback
from borg.integrations.install.plugins import has_plugin
from borg.integrations.install.portable import NOT_FOUND, PortableLaunch, find_program
from borg.integrations.install.probes import probe_hook, probe_server
from borg.integrations.install.settings import Settings
from borg.project import project_root
from borg.service.admin.health import Check, Level

_Result = tuple[Level, str]
# A project's files come with the clone, so they may name any program.
_NOT_RUN = "not started: the project's entry is not the one that this installation writes"


def check_wiring() -> list[Check]:
    machine, doctor = Machine.current(), _Doctor()
    project_clients = all_clients(machine, Project(project_root(".")))
    checks, unwired = [], []
    for user_client, project_client in zip(all_clients(machine), project_clients, strict=True):
        found = list(doctor.check(user_client, user_client))
        if not found and has_plugin(user_client):
            level, detail = _probe_program(user_client.name)
            found.append(Check(f"{user_client.name} plugin", level, detail))
        if project_client.files.keys() != user_client.files.keys():
            found += doctor.check(project_client, user_client)
        checks += found
        if user_client.is_installed and not found:
            unwired.append(user_client.name)
    if unwired:
        checks.append(Check("clients", "warning", f"Borg is not wired into {', '.join(unwired)}; run `borg install`"))
    return checks or [Check("clients", "ok", "none found; `borg install CLIENT` wires one by name")]


class _Doctor:
    def __init__(self) -> None:
        self._servers: dict[str, _Result] = {}  # Most clients start the same command.

    @cached_property
    def _launch(self) -> Launch:
        return Launch.current()

    def check(self, client: Client, user_client: Client) -> Iterator[Check]:
        """`client` has the files to check, and `user_client` is the same client with the user's files."""
        in_project = client is not user_client
        remedy = f"run `borg install {client.name}{' --project' * in_project}`"
        seen = set()
        parts = [
            (path, entry.label, partial(self._entry, user_client, Settings(path, entries), entry))
            for path, entries in client.all_files.items()
            for entry in entries
        ]
        if client.hook_script:
            parts.append((client.hook_script, Hooks.label, partial(self._script, client.name, client.hook_script)))
        for path, label, check_part in parts:
            try:
                result = check_part(in_project, remedy)
            except (BorgError, OSError) as error:
                result = "error", f"cannot be read: {reason_of(error)}"
            if result:
                seen.add(label)
                level, detail = result
                place = "" if level == "ok" else f"\nin {path}"
                yield Check(f"{client.name} {label}{' (project)' * in_project}", level, detail + place)
        if seen and not in_project:
            for label in sorted({label for _, label, _ in parts} - seen):
                yield Check(f"{client.name} {label}", "warning", f"not wired; {remedy}")

    def _entry(
        self, user_client: Client, settings: Settings, entry: Entry, in_project: bool, remedy: str
    ) -> _Result | None:
        """None if the file has no such entry."""
        if not mentions_borg(data := files.read(settings.path) or b""):
            return None
        if not entry.is_in(document := settings.open(data)):
            return _unmanaged_server(entry, document) if isinstance(entry, Server) else None
        if reason := why_refused(user_client.name, settings.path, data):
            return "error", reason
        if isinstance(entry, Server):
            level, detail = self._server(entry, document, in_project, remedy)
            obstacle = "the client has it switched off" if _is_off(entry, document) else ""
        else:
            level, detail = self._hooks(entry.agent, entry.commands(document), in_project, remedy)
            obstacle = _why_skipped(user_client, settings.path, document)
            if missing := entry.missing_events(document):
                obstacle = f"it is not wired to {', '.join(missing)}; {remedy}"
        return ("warning", f"{detail}, but {obstacle}") if level == "ok" and obstacle else (level, detail)

    def _script(self, agent: str, path: Path, in_project: bool, remedy: str) -> _Result | None:
        command = templates.command_in_plugin(files.read(path) or b"")
        return self._hooks(agent, [command], in_project, remedy) if command else None

    def _server(self, entry: Server, document: Document, in_project: bool, remedy: str) -> _Result:
        command, env = entry.command(document), {name: str(value) for name, value in entry.env(document).items()}
        if (command, env) == (PortableLaunch().server, {}):
            if not find_program():
                return "warning", NOT_FOUND
            env = {"BORG_HOME": str(find_home())}  # It takes the variable from its client, which has this shell's.
        elif in_project and (command, env) != (self._launch.server, self._launch.env):
            return "warning", f"{_NOT_RUN}; {remedy}"
        if (key := repr((command, env))) not in self._servers:
            self._servers[key] = probe_server(command, env)
        level, detail = self._servers[key]
        if level != "ok":
            return level, f"{detail}; {remedy}"
        if (home := find_home(env.get("BORG_HOME") or "~/.borg")) != find_home():
            return "warning", f"{detail}, but it uses another BORG_HOME, {home}"
        return level, detail

    def _hooks(self, agent: str, commands: list[str], in_project: bool, remedy: str) -> _Result:
        commands = list(dict.fromkeys(commands))
        if commands == [PortableLaunch().hook(agent)]:
            return _probe_program(agent)
        if in_project and commands != [self._launch.hook(agent)]:
            return "warning", f"{_NOT_RUN}; {remedy}"
        results = [_probe_command(agent, command, remedy) for command in commands]
        return next((result for result in results if result[0] != "ok"), results[0])


def _probe_command(agent: str, command: str, remedy: str) -> _Result:
    """The whole command hides a failure to start, so its first choice is tried alone."""
    first_choice = without_fallback(command)
    level, detail = probe_hook(agent, first_choice, find_home(), remedy)
    if level == "error" and first_choice != command and probe_hook(agent, command, find_home(), remedy)[0] == "ok":
        return "warning", f"the program on PATH stands in, because {detail}"
    return level, detail


def _probe_program(agent: str) -> _Result:
    """For a plugin or shared settings. Their own command may yield to the user's hooks, and so show nothing."""
    if not (program := find_program()):
        return "warning", NOT_FOUND
    command = shlex.join(["env", f"BORG_HOME={find_home()}", program, "hook", agent])
    return probe_hook(agent, command, find_home(), "install Borg again")


def _unmanaged_server(entry: Server, document: Document) -> _Result | None:
    """A warning for a server that Borg did not write, where "not wired" would be untrue or bad advice."""
    if document.get(entry.keys) is not None:
        return "warning", f"not tested: the server named {NAME!r} is remote, or another program"
    if names := entry.other_names(document):
        return "warning", f"not tested: Borg is wired by hand, as {names[0]!r}"
    return None


def _is_off(entry: Server, document: Document) -> bool:
    if document.get((*entry.keys, "disabled")) or document.get((*entry.keys, "enabled")) is False:
        return True
    allowed = _names(document, "mcp", "allowed")  # Gemini CLI's lists.
    return NAME in _names(document, "mcp", "excluded") or (bool(allowed) and NAME not in allowed)


def _names(document: Document, *keys: str) -> list[object]:
    names = document.get(keys)
    return names if isinstance(names, list) else []


def _why_skipped(client: Client, path: Path, document: Document) -> str:
    """Why the client would skip a hook that works."""
    if document.get(("disableAllHooks",)) or document.get(("hooksConfig", "enabled")) is False:
        return "this file switches all hooks off"
    if NAME in _names(document, "hooksConfig", "disabled"):
        return "hooksConfig.disabled switches it off"
    if client.name == "codex":
        config = next(file for file in client.files if file.suffix == ".toml")
        with suppress(BorgError, OSError):
            settings = Settings(config, ()).open(files.read(config))
            if any(settings.get(("features", name)) is False for name in ("hooks", "codex_hooks")):
                return f"[features] in {config.name} switches all hooks off"
            trusted = settings.get(("hooks", "state"), dict) or {}
            if not any(Path(key.rsplit(":", 3)[0]).resolve() == path.resolve() for key in trusted):
                return "Codex skips it until you trust it in /hooks"
    return ""
