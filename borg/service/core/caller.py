"""Who is using Borg, and from where."""

from enum import StrEnum
from typing import NamedTuple


class EntryPoint(StrEnum):
    HOOK = "hook"
    RUN = "run"  # `borg run`
    LEARN = "learn"  # `borg learn`
    MCP = "mcp"
    CLI = "cli"
    PYTHON = "python"
    UI = "ui"  # The dashboard.
    HTTP = "http"  # The team server's REST API.
    BENCH = "bench"


class Caller(NamedTuple):
    entry_point: EntryPoint = EntryPoint.PYTHON
    # Whose votes and lookups these are, such as one conversation. Empty for the home's owner.
    rater: str = ""
    # On a team server, the owner of the request's token. Empty everywhere else.
    remote_user: str = ""
    # Such as "claude-code", where the entry point knows it.
    agent: str = ""
    # Where the caller works. A server never reads a remote user's folder on its own disk.
    folder: str | None = None
    # Session fills this in from `folder`. A remote user states it.
    project_id: str = ""
    # Seconds to wait for another writer.
    lock_timeout: float = 60.0
    # True if the entry point already knows that the caller has opted out. Session also checks for itself.
    private: bool = False
    # False on a team server, unless its operator asks for the text of lookups to be logged.
    log_query_text: bool = True

    @property
    def is_watching(self) -> bool:
        """True for hooks and `borg run`, which speak unasked and must never keep the agent waiting."""
        return self.entry_point in (EntryPoint.HOOK, EntryPoint.RUN)
