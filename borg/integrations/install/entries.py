"""Borg's entries in a settings file: how each is recognised, written and removed."""

from dataclasses import dataclass, field
from typing import Any, ClassVar

from borg.errors import InvalidInput
from borg.integrations.hooks.wiring import HOOKS, Hook
from borg.integrations.install.documents import Document, Keys, dig
from borg.integrations.install.launch import VARIABLES, AnyLaunch, is_our_hook, is_our_server

NAME = "borg"


@dataclass(frozen=True)
class Server:
    """The MCP server's entry. Clients differ in the details, which these fields hold."""

    label: ClassVar[str] = "mcp"
    table: str = "mcpServers"  # The key that holds all servers.
    extras: dict[str, str] = field(default_factory=dict)  # Always written.
    defaults: dict[str, Any] = field(default_factory=dict)  # Written unless the user has set a value.
    args_in_command: bool = False  # `command` is a list that includes the arguments.
    env_key: str = "env"
    client_env: dict[str, str] = field(default_factory=dict)  # Variables whose values the client fills in.

    @property
    def keys(self) -> Keys:
        return self.table, NAME

    def command(self, document: Document, name: str = NAME) -> list[str]:
        values = [document.get((*self._start_keys(document, name), part)) for part in ("command", "args")]
        return [str(word) for value in values if value for word in (value if isinstance(value, list) else [value])]

    def env(self, document: Document) -> dict[str, Any]:
        """The entry's variables, without those that only the client can fill in."""
        variables = document.get((*self._start_keys(document), self.env_key), dict) or {}
        return {name: value for name, value in variables.items() if name not in self.client_env}

    def is_in(self, document: Document) -> bool:
        return is_our_server(self.command(document))

    def other_names(self, document: Document) -> list[str]:
        """The names, other than "borg", under which the user has added Borg by hand."""
        servers = document.get((self.table,))
        names = servers if isinstance(servers, dict) else ()
        return [name for name in names if name != NAME and is_our_server(self.command(document, name))]

    def add(self, document: Document, launch: AnyLaunch) -> None:
        program, *arguments = launch.server
        start = {"command": launch.server} if self.args_in_command else {"command": program, "args": arguments}
        unset = {name: value for name, value in self.defaults.items() if document.get((*self.keys, name)) is None}
        variables = launch.env | self.client_env
        if document.get(self.keys) is None:
            env = {self.env_key: variables} if variables else {}
            document.set(self.keys, {**self.extras, **start, **unset, **env})
            return
        if not self.is_in(document):
            raise InvalidInput(f"another server is named {NAME!r}; rename or remove it, then install again")
        # Field by field, so that what the user added (a timeout, approved tools, a variable) stays.
        start_keys = self._start_keys(document)
        for name, value in {**self.extras, **start}.items():
            document.set((*start_keys, name), value)
        for name, value in unset.items():
            document.set((*self.keys, name), value)
        for name, value in variables.items():
            document.set((*start_keys, self.env_key, name), value)
        for name in VARIABLES:
            if name not in variables and name in self.env(document):
                document.delete((*start_keys, self.env_key, name))

    def remove(self, document: Document, original: Any) -> None:
        if self.is_in(document):
            document.delete(self.keys)
            document.prune((self.table,), original)

    def _start_keys(self, document: Document, name: str = NAME) -> Keys:
        """Where the command and its variables are. Cline 4 moves them under "transport" when it saves an entry."""
        nested = (self.table, name, "transport")
        return nested if isinstance(document.get(nested), dict) else (self.table, name)


@dataclass(frozen=True)
class Hooks:
    """One handler for each event in `HOOKS`. Cursor lists handlers directly; the others group them by matcher."""

    label: ClassVar[str] = "hooks"
    agent: str

    def commands(self, document: Document) -> list[str]:
        return [document.get((*keys, "command")) for keys in self._borg_handlers(document)]

    def is_in(self, document: Document) -> bool:
        return bool(self._borg_handlers(document))

    def missing_events(self, document: Document) -> list[str]:
        wired = {keys[1] for keys in self._borg_handlers(document)}
        return [hook.event for hook in HOOKS[self.agent] if hook.event not in wired]

    def add(self, document: Document, launch: AnyLaunch) -> None:
        if self.agent == "cursor" and document.get(("version",)) is None:
            document.set(("version",), 1)
        kept = [self._add_one(document, hook, launch) for hook in HOOKS[self.agent]]
        self._delete(document, [keys for keys in self._borg_handlers(document) if keys not in kept], None)

    def remove(self, document: Document, original: Any) -> None:
        handlers = self._borg_handlers(document)
        self._delete(document, handlers, original)
        if handlers and document.data == {"version": 1} and dig(original, ("version",)) is None:
            document.delete(("version",))

    def _add_one(self, document: Document, hook: Hook, launch: AnyLaunch) -> Keys:
        handler, matcher = self._handler(hook, launch), {"matcher": hook.matcher} if hook.matcher else {}
        is_flat = self.agent == "cursor"
        items = document.get(("hooks", hook.event), list) or []
        # An entry is updated where it stands: Codex remembers trust by position, for the user's hooks too.
        for keys in self._borg_handlers(document):
            if keys[1] != hook.event or is_flat != (len(keys) == 3):
                continue
            group = document.get(keys[:3])
            if group.get("matcher", "") != hook.matcher:
                if not hook.matcher or (not is_flat and len(group["hooks"]) > 1):
                    continue
                document.set((*keys[:3], "matcher"), hook.matcher)
            for name, value in handler.items():
                document.set((*keys, name), value)
            if "shell" in document.get(keys) and "shell" not in handler:
                document.delete((*keys, "shell"))
            return keys
        place = ("hooks", hook.event, len(items))
        document.set(place, handler | matcher if is_flat else matcher | {"hooks": [handler]})
        return place if is_flat else (*place, "hooks", 0)

    def _handler(self, hook: Hook, launch: AnyLaunch) -> dict[str, Any]:
        handler = {"command": launch.hook(self.agent), "timeout": hook.timeout}
        if self.agent == "cursor":
            return handler
        if self.agent == "gemini":
            return {"type": "command", "name": NAME, **handler, "timeout": hook.timeout * 1000}
        # On Windows the others use PowerShell; Claude Code prefers Git Bash.
        shell = {"shell": "powershell"} if self.agent == "claude-code" and launch.needs_powershell else {}
        return {"type": "command", **handler, **shell}

    def _borg_handlers(self, document: Document) -> list[Keys]:
        """The keys of each handler that runs Borg's hook."""
        events = document.get(("hooks",))
        places: list[Keys] = []
        for event, items in events.items() if isinstance(events, dict) else ():
            for index in _indexes(items):
                group = ("hooks", event, index)
                places += [group, *((*group, "hooks", inner) for inner in _indexes(dig(items, (index, "hooks"))))]
        return [keys for keys in places if is_our_hook(document.get((*keys, "command")), self.agent)]

    def _delete(self, document: Document, places: list[Keys], original: Any) -> None:
        for keys in reversed(places):
            is_alone = len(keys) > 3 and len(document.get(keys[:-1])) == 1
            document.delete(keys[:3] if is_alone else keys)
            document.prune(keys[:2], original)


Entry = Server | Hooks


def _indexes(items: object) -> range:
    return range(len(items) if isinstance(items, list) else 0)
