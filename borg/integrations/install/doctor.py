"""The wiring checks of `borg doctor`, for the user's settings and this project's."""

from collections.abc import Iterator
from contextlib import suppress
from functools import cached_property
from pathlib import Path

from borg.config import find_home
from borg.errors import BorgError
from borg.integrations.install import files
from borg.integrations.install.clients import Client, Machine, all_clients
from borg.integrations.install.dialects import why_refused
from borg.integrations.install.documents import Document
from borg.integrations.install.entries import NAME, Entry, Hooks, Server
from borg.integrations.install.installer import mentions_borg, reason_of
from borg.integrations.install.launch import Launch
from borg.integrations.install.probes import probe_hook, probe_server
from borg.integrations.install.settings import Settings
from borg.project import project_root
from borg.service.admin.health import Check, Level

_Result = tuple[Level, str]
# A project's files come with the clone, so they may name any program.
_NOT_RUN = "not started: the project's entry is not the one that this installation writes"


def check_wiring() -> list[Check]:
    machine, doctor = Machine.current(), _Doctor()
    checks, unwired = [], []
    for own, local in zip(all_clients(machine), all_clients(machine, project_root(".")), strict=True):
        found = list(doctor.check(own, own))
        if local.files.keys() != own.files.keys():
            found += doctor.check(local, own)
        checks += found
        if own.is_installed and not found:
            unwired.append(own.name)
    if unwired:
        checks.append(Check("clients", "warning", f"Borg is not wired into {', '.join(unwired)}; run `borg install`"))
    return checks or [Check("clients", "ok", "none found; `borg install CLIENT` wires one by name")]


class _Doctor:
    def __init__(self) -> None:
        self._servers: dict[str, _Result] = {}  # Most clients start the same command.

    @cached_property
    def _launch(self) -> Launch:
        return Launch.current()

    def check(self, client: Client, own: Client) -> Iterator[Check]:
        """`own` is the same client with the user's files."""
        is_local = client is not own
        mend = f"run `borg install {client.name}{' --project' * is_local}`"
        seen = set()
        for path, entries in client.files.items():
            for entry in entries:
                try:
                    result = self._entry(own, Settings(path, entries), entry, is_local, mend)
                except (BorgError, OSError) as error:
                    result = "error", f"cannot be read: {reason_of(error)}"
                if result:
                    seen.add(entry.label)
                    level, detail = result
                    place = "" if level == "ok" else f"\nin {path}"
                    yield Check(f"{client.name} {entry.label}{' (project)' * is_local}", level, detail + place)
        if seen and not is_local:
            wanted = {entry.label for entries in client.files.values() for entry in entries}
            for label in sorted(wanted - seen):
                yield Check(f"{client.name} {label}", "warning", f"not wired; {mend}")

    def _entry(self, own: Client, settings: Settings, entry: Entry, is_local: bool, mend: str) -> _Result | None:
        """None if the file has no such entry."""
        if not mentions_borg(data := files.read(settings.path) or b""):
            return None
        if not entry.is_in(document := settings.open(data)):
            return _foreign(entry, document) if isinstance(entry, Server) else None
        if reason := why_refused(own.name, settings.path, data):
            return "error", reason
        if isinstance(entry, Server):
            level, detail = self._server(entry, document, is_local, mend)
            obstacle = "the client has it switched off" if _is_off(entry, document) else ""
        else:
            level, detail = self._hooks(entry, document, is_local, mend)
            obstacle = _obstacle(own, settings.path, document)
        return ("warning", f"{detail}, but {obstacle}") if level == "ok" and obstacle else (level, detail)

    def _server(self, entry: Server, document: Document, is_local: bool, mend: str) -> _Result:
        command, env = entry.command(document), {name: str(value) for name, value in entry.env(document).items()}
        if is_local and (command, env) != (self._launch.server, self._launch.env):
            return "warning", f"{_NOT_RUN}; {mend}"
        if (key := repr((command, env))) not in self._servers:
            self._servers[key] = probe_server(command, env)
        level, detail = self._servers[key]
        if level != "ok":
            return level, f"{detail}; {mend}"
        if (home := find_home(env.get("BORG_HOME") or "~/.borg")) != find_home():
            return "warning", f"{detail}, but it uses another BORG_HOME, {home}"
        return level, detail

    def _hooks(self, entry: Hooks, document: Document, is_local: bool, mend: str) -> _Result:
        commands = dict.fromkeys(entry.commands(document))
        if is_local and list(commands) != [self._launch.hook(entry.agent)]:
            return "warning", f"{_NOT_RUN}; {mend}"
        results = [probe_hook(entry.agent, command, find_home(), mend) for command in commands]
        level, detail = next((result for result in results if result[0] != "ok"), results[0])
        if level == "ok" and (missing := entry.missing_events(document)):
            return "warning", f"{detail}, but it is not wired to {', '.join(missing)}; {mend}"
        return level, detail


def _foreign(entry: Server, document: Document) -> _Result | None:
    """For these, "not wired" would be untrue, or its advice would fail."""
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


def _obstacle(own: Client, path: Path, document: Document) -> str:
    """Why the client would skip a hook that works."""
    if document.get(("disableAllHooks",)) or document.get(("hooksConfig", "enabled")) is False:
        return "this file switches all hooks off"
    if NAME in _names(document, "hooksConfig", "disabled"):
        return "hooksConfig.disabled switches it off"
    if own.name == "codex":
        config = next(file for file in own.files if file.suffix == ".toml")
        with suppress(BorgError, OSError):
            chosen = Settings(config, ()).open(files.read(config))
            if any(chosen.get(("features", name)) is False for name in ("hooks", "codex_hooks")):
                return f"[features] in {config.name} switches all hooks off"
            trusted = chosen.get(("hooks", "state"), dict) or {}
            if not any(Path(key.rsplit(":", 3)[0]).resolve() == path.resolve() for key in trusted):
                return "Codex skips it until you trust it in /hooks"
    return ""
