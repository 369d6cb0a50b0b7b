"""Start `borg sync` in a process of its own, so that nobody waits for git. A hook imports this, so it stays light."""

from contextlib import suppress
from pathlib import Path

from borg.background import start_if_due
from borg.errors import StorageError
from borg.sharing.settings import read_team

STAMP_FILE = "sync.started"
PULL_SECONDS = 600
PUSH_SECONDS = 60
# Without a terminal, git must fail instead of asking for a password.
_NO_PROMPTS = {"GIT_TERMINAL_PROMPT": "0", "GCM_INTERACTIVE": "never"}


def sync_if_due(home: Path, seconds: float = PULL_SECONDS) -> None:
    """Does nothing unless automatic sync is on and none was started in the last `seconds`."""
    with suppress(StorageError, OSError):
        team = read_team(home)
        if team.auto_sync and team.repository:
            start_if_due(home, ("borg", "sync", "--background"), STAMP_FILE, seconds, _NO_PROMPTS)
