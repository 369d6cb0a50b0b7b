"""Runs a command to its end or its time limit, and stops whatever it left running."""

import os
import signal
import subprocess
import tempfile
import time
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

# An agent runs its tools in process groups of their own, and needs a moment to stop them.
_GRACE_SECONDS = 5


class Finished(NamedTuple):
    status: int | None  # None if the time ran out.
    seconds: float
    stdout: str
    stderr: str

    @property
    def passed(self) -> bool:
        return self.status == 0

    @property
    def output(self) -> str:
        return self.stdout + self.stderr


def run(command: Sequence[str], folder: Path, env: Mapping[str, str], timeout: float, stdin: str = "") -> Finished:
    # Files and not pipes: a server that was left in the background would hold a pipe open.
    with tempfile.TemporaryFile() as given, tempfile.TemporaryFile() as out, tempfile.TemporaryFile() as errors:
        given.write(stdin.encode())
        given.seek(0)
        started, status = time.monotonic(), None
        # Task files are Unicode, whatever the locale.
        words = [word.encode(errors="surrogateescape") for word in command]
        process = subprocess.Popen(
            words, cwd=folder, env=env, stdin=given, stdout=out, stderr=errors, start_new_session=True
        )
        try:
            with suppress(subprocess.TimeoutExpired):
                status = process.wait(timeout)
            seconds = time.monotonic() - started
        finally:
            _stop_group(process)
        out.seek(0)
        errors.seek(0)
        return Finished(status, seconds, out.read().decode(errors="replace"), errors.read().decode(errors="replace"))


def _stop_group(process: subprocess.Popen[bytes]) -> None:
    for how in (signal.SIGTERM, signal.SIGKILL):
        # macOS answers "not permitted" for a group that has only ended processes.
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(process.pid, how)
        with suppress(subprocess.TimeoutExpired):
            process.wait(_GRACE_SECONDS)
