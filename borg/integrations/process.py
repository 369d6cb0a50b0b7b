"""Runs a command so that its output and status pass through, and keeps both ends of what it printed."""

import os
import shutil
import signal
import subprocess
import sys
import threading
import time
from collections.abc import Sequence
from typing import IO

KEPT_BYTES = 200_000  # of each end
# After the command has ended, a job that it left in the background may still hold its pipes. Reading stops after this
# much silence, or after more output than a pipe can have held.
LINGER_SECONDS = 0.3
PIPE_BYTES = 1 << 20
# Copies such a job's output once Borg has gone. With no reader, the job would die of SIGPIPE at its next write.
# A terminal that has closed gives another error than a pipe does, and kills no job, so there the output is discarded.
RELAY = """
import os
while data := os.read(0, 65536):
    try:
        while data:
            data = data[os.write(1, data):]
    except BrokenPipeError:
        break
    except OSError:
        pass
"""


class _Recording:
    """The start and the end of everything that is added, from any thread."""

    def __init__(self) -> None:
        self._head, self._tail, self._cut = bytearray(), bytearray(), False
        self._lock = threading.Lock()

    def add(self, data: bytes) -> None:
        with self._lock:
            (self._head if len(self._head) < KEPT_BYTES else self._tail).extend(data)
            if len(self._tail) > 2 * KEPT_BYTES:
                del self._tail[:-KEPT_BYTES]
                self._cut = True

    def output(self) -> bytes:
        with self._lock:
            if not self._cut:
                return bytes(self._head + self._tail)
            # Half a line could be half a secret, which the scrubber would not recognise.
            return bytes(self._head.rpartition(b"\n")[0] + b"\n" + self._tail.partition(b"\n")[2])


class _Copier(threading.Thread):
    """Copies one of the command's pipes to a descriptor of ours, and records it."""

    def __init__(self, pipe: IO[bytes], target: int, recording: _Recording) -> None:
        super().__init__(daemon=True)
        self._pipe, self._descriptor, self._recording = pipe, target, recording
        self._bytes_copied = 0
        self._seconds_waited = 0.0
        self._waiting_since: float | None = None
        self._handed_over = False
        self._closing = threading.Lock()
        self.start()

    def run(self) -> None:
        try:
            while not self._handed_over and (data := self._read()):
                self._recording.add(data)
                self._write(data)
        except OSError:
            pass  # Our reader has gone. Closing the pipe tells the command, as it would be told without Borg.
        finally:
            with self._closing:
                self._pipe.close()

    def finish(self) -> None:
        """Call when the command has ended. Time spent on a slow reader does not count, so no output is lost."""
        silence_limit, byte_limit = self._silence() + LINGER_SECONDS, self._bytes_copied + PIPE_BYTES
        while self.is_alive() and self._silence() < silence_limit and self._bytes_copied <= byte_limit:
            self.join(0.02)
        with self._closing:
            if not self._pipe.closed:
                self._handed_over = True
                subprocess.Popen(
                    [sys.executable, "-I", "-S", "-c", RELAY],
                    stdin=self._pipe,
                    stdout=self._descriptor,
                    stderr=subprocess.DEVNULL,
                    cwd=os.sep,
                    start_new_session=True,
                )

    def _silence(self) -> float:
        since = self._waiting_since
        return self._seconds_waited + (time.monotonic() - since if since else 0)

    def _read(self) -> bytes:
        since = self._waiting_since = time.monotonic()
        data = os.read(self._pipe.fileno(), 65536)
        self._waiting_since = None
        self._seconds_waited += time.monotonic() - since
        return data

    def _write(self, data: bytes) -> None:
        while data:
            try:
                written = os.write(self._descriptor, data)
            except BlockingIOError:
                time.sleep(0.01)
            else:
                data, self._bytes_copied = data[written:], self._bytes_copied + written


def run_through(command: Sequence[str]) -> tuple[int, bytes]:
    """The status, as a shell would give it, and the output."""
    try:
        child = subprocess.Popen(
            [find_program(command[0]), *command[1:]],
            bufsize=0,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            close_fds=False,
        )
    except OSError as error:
        missing = isinstance(error, FileNotFoundError)
        message = os.fsencode(f"{command[0]}: {'command not found' if missing else error.strerror}\n")
        os.write(2, b"borg: " + message)
        return 127 if missing else 126, message

    def forward(number: int, _: object) -> None:
        if number != signal.SIGINT or not os.isatty(0):  # A terminal sends Ctrl-C to the command itself.
            child.send_signal(number)

    numbers = [getattr(signal, name) for name in ("SIGINT", "SIGTERM", "SIGHUP") if hasattr(signal, name)]
    handlers = {number: signal.signal(number, forward) for number in numbers}
    recording = _Recording()
    copiers = [_Copier(pipe, target, recording) for target, pipe in enumerate((child.stdout, child.stderr), 1) if pipe]
    status = child.wait()
    for number, handler in handlers.items():
        signal.signal(number, handler)
    for copier in copiers:
        copier.finish()
    return 128 - status if status < 0 else status, recording.output()


def find_program(name: str) -> str:
    """Windows itself tries only NAME.exe, while npm, yarn and many others are NAME.cmd."""
    return (shutil.which(name) or name) if sys.platform == "win32" else name
