"""Starts one of Borg's commands in a process of its own, which ends when its work is done. Nobody waits for it."""

import os
import sys
import time
from collections.abc import Mapping, Sequence
from pathlib import Path


def start_if_due(
    home: Path, arguments: Sequence[str], stamp: str, seconds: float, variables: Mapping[str, str]
) -> None:
    """Run `python -m ARGUMENTS`, unless that was done in the last `seconds`, as the home's file `stamp` tells.

    Raises OSError if the home cannot be written or the process cannot be started.
    """
    if _seconds_since(home / stamp) < seconds:
        return
    import subprocess
    import threading

    (home / stamp).touch(0o600)
    # An agent waits until its hook's pipes close, so the child gets none of them.
    process = subprocess.Popen(
        [sys.executable, "-P", "-m", *arguments],
        stdin=subprocess.DEVNULL,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
        cwd=home,
        env={**os.environ, "BORG_HOME": str(home), **variables},
        start_new_session=True,
        creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
    )
    threading.Thread(target=process.wait, daemon=True).start()  # A long-lived MCP server would collect zombies.


def _seconds_since(stamp: Path) -> float:
    try:
        return abs(time.time() - stamp.stat().st_mtime)
    except FileNotFoundError:
        return float("inf")
