"""The MCP server on standard input and output: `python -m borg.integrations.mcp_server`."""

import gc
import io
import json
import os
import re
import signal
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import TYPE_CHECKING

from borg.integrations.mcp_tools import Tools, build_server
from borg.service.core.lookup import warm_up
from borg.service.core.workspace import Workspace
from borg.text import new_id

if TYPE_CHECKING:
    from _typeshed import WriteableBuffer

_EXIT_WAIT_SECONDS = 1


class _WellFormedInput(io.RawIOBase):
    """Requests with half a surrogate pair replaced. A log cut mid-emoji has one, and the SDK's parser refuses it."""

    def __init__(self, lines: Iterator[bytes]) -> None:
        self._lines, self._pending = lines, io.BytesIO()

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: "WriteableBuffer") -> int:
        if count := self._pending.readinto(buffer):
            return count
        self._pending = io.BytesIO(well_formed(next(self._lines, b"")))
        return self._pending.readinto(buffer)


def well_formed(line: bytes) -> bytes:
    if not re.search(rb"\\u[dD][89a-fA-F]", line):
        return line
    try:
        request = json.loads(line.decode(errors="replace"))
    except (ValueError, RecursionError):
        return line
    return json.dumps(request, ensure_ascii=False).encode(errors="replace") + b"\n"


def main() -> None:
    # One process serves one conversation, which is one rater.
    workspace, lock = Workspace(door="mcp", rater=new_id()), threading.Lock()

    @contextmanager
    def lend() -> Iterator[Workspace]:
        with lock:  # The SDK runs tools on worker threads.
            yield workspace

    def prepare() -> None:
        with lend(), suppress(Exception):  # The first request meets the same fault, and reports it.
            warm_up(workspace)

    # A thread blocked on standard input would hold up Ctrl-C. Every acknowledged write is already on disk.
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    sys.stdin = io.TextIOWrapper(io.BufferedReader(_WellFormedInput(iter(sys.stdin.detach()))))  # type: ignore[union-attr]
    # Desktop clients start their servers in the home or root folder, which is no project.
    directory = None if Path.cwd() in (Path.home(), Path(Path.cwd().anchor)) else os.getcwd()
    server = build_server(Tools(lend, directory=directory, remembers=True))
    gc.freeze()  # Or every full collection walks the SDK's models, in the middle of a lookup.
    # An agent's first lookup comes long after the start, and should not be the one that loads the seeds.
    threading.Thread(target=prepare, daemon=True).start()
    try:
        server.run()
    except* BrokenPipeError:
        pass  # The client went away while an answer was on its way.
    if not lock.acquire(timeout=_EXIT_WAIT_SECONDS):
        os._exit(0)  # Upkeep commits in steps, and the next start carries it on.
    workspace.close()


if __name__ == "__main__":
    main()
