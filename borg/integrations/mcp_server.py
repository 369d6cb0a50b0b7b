"""The MCP server on standard input and output: `python -m borg.integrations.mcp_server`."""

import gc
import io
import json
import os
import re
import signal
import sys
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import TYPE_CHECKING

from borg.capture.folders import local_path
from borg.integrations.mcp_tools import Tools, build_server
from borg.service.core.caller import Caller, EntryPoint
from borg.service.core.home import BRIEF_LOCK_TIMEOUT
from borg.service.core.reindex import reindex
from borg.service.core.warm_up import warm_up
from borg.service.session import Session
from borg.text import new_id

if TYPE_CHECKING:
    from _typeshed import WriteableBuffer

_EXIT_WAIT_SECONDS = 1
_IDLE_SECONDS = 0.1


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


class _SharedSession:
    """Lends one session to the SDK's worker threads in turn, and looks after the store between requests."""

    def __init__(self, session: Session) -> None:
        self._session, self._lock, self._was_used = session, threading.Lock(), threading.Event()
        self._is_reindexed = False

    @contextmanager
    def lend(self) -> Iterator[Session]:
        with self._lock:
            try:
                yield self._session
            finally:
                self._was_used.set()

    def work_in_background(self) -> None:
        # An agent's first lookup comes long after the start, and should not be the one that loads the seeds.
        with suppress(Exception), self.lend() as session:  # The first request meets the same fault, and reports it.
            warm_up(session.open())
        while self._was_used.wait():
            self._was_used.clear()
            time.sleep(_IDLE_SECONDS)
            with self._lock:
                if not self._was_used.is_set():
                    self._reindex_some()
                    self._session.home.checkpoint()

    def close(self) -> None:
        if not self._lock.acquire(timeout=_EXIT_WAIT_SECONDS):
            os._exit(0)  # Reindexing commits in steps, and the next start carries it on.
        self._session.close()

    def _reindex_some(self) -> None:
        """Requests wait for this, so it does not wait for another writer. It tries again after the next request."""
        if self._is_reindexed:
            return
        with suppress(Exception):
            database = self._session.open().database
            with database.lock_timeout(BRIEF_LOCK_TIMEOUT):
                self._is_reindexed = reindex(database, self._session.home.path, time.monotonic() + _IDLE_SECONDS)
            self._was_used.set()  # Go on with the next step.


def _project_folder() -> str | None:
    """None if the client started the server in the home folder, the root or a plugin's folder, as several do."""
    # A client with no folder open leaves ${workspaceFolder} as it is.
    if os.path.isabs(named := local_path(os.path.expanduser(os.environ.get("BORG_PROJECT", "")))):
        return named
    folder, home = Path.cwd(), Path.home().resolve()
    is_plugin = any((folder / name).is_file() for name in (".claude-plugin/plugin.json", "plugin.json"))
    # Someone who develops a plugin does not keep it in a client's hidden folder.
    is_installed = any(part.startswith(".") for part in folder.parts)
    return None if folder in (home, Path(folder.anchor)) or (is_plugin and is_installed) else str(folder)


def main() -> None:
    # A client starts one process for each conversation, which is one rater.
    shared = _SharedSession(Session(Caller(EntryPoint.MCP, rater=new_id(), folder=_project_folder())))
    # A thread blocked on standard input would hold up Ctrl-C. Every acknowledged write is already on disk.
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    sys.stdin = io.TextIOWrapper(io.BufferedReader(_WellFormedInput(iter(sys.stdin.detach()))))  # type: ignore[union-attr]
    server = build_server(Tools(shared.lend))
    gc.freeze()  # Or every full collection walks the SDK's models, in the middle of a lookup.
    gc.set_threshold(50_000)  # A lookup makes many objects and hardly a cycle.
    threading.Thread(target=shared.work_in_background, daemon=True).start()
    try:
        server.run()
    except* BrokenPipeError:
        pass  # The client went away while an answer was on its way.
    shared.close()


if __name__ == "__main__":
    main()
