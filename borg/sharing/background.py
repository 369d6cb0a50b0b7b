"""Start `borg sync` in a process of its own, so that nobody waits for git. A hook imports this, so it stays light."""

import os
import sys
import time
from contextlib import suppress
from pathlib import Path

from borg.errors import StorageError
from borg.sharing.settings import read_team

STAMP_FILE = "sync.started"
PULL_SECONDS = 600
PUSH_SECONDS = 60


def sync_if_due(home: Path, seconds: float = PULL_SECONDS) -> None:
    """Does nothing unless automatic sync is on and none was started in the last `seconds`."""
    with suppress(StorageError, OSError):
        team = read_team(home)
        if team.auto_sync and team.repository and _seconds_since_start(home) >= seconds:
            (home / STAMP_FILE).touch(0o600)
            _start(home)


def _seconds_since_start(home: Path) -> float:
    try:
        return abs(time.time() - (home / STAMP_FILE).stat().st_mtime)
    except FileNotFoundError:
        return float("inf")


def _start(home: Path) -> None:
    import subprocess
    import threading

    # An agent waits until its hook's pipes close, so the child gets none of them. Without a terminal, git cannot ask
    # for a password and fails instead.
    process = subprocess.Popen(
        [sys.executable, "-P", "-m", "borg", "sync", "--background"],
        stdin=subprocess.DEVNULL,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
        cwd=home,
        env=os.environ | {"BORG_HOME": str(home), "GIT_TERMINAL_PROMPT": "0", "GCM_INTERACTIVE": "never"},
        start_new_session=True,
        creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
    )
    threading.Thread(target=process.wait, daemon=True).start()  # A long-lived MCP server would collect zombies.
