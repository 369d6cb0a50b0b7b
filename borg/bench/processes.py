"""Runs Borg in other processes, as users do: as a command, as a hook, and as an MCP server."""

import json
import os
import re
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import IO, Any, NamedTuple

from borg.bench.provenance import CHECKOUT
from borg.errors import BorgError
from borg.text import new_id

BARE_PYTHON = ("-c", "import json, re, sqlite3")  # What a hook's time is compared with.
_REPLY_SECONDS = 120
_COMMAND_SECONDS = 3600
_POLL_SECONDS = 0.05
# The last is dropped so that hooks are timed with cached bytecode, as an installed Borg has.
_DROPPED_VARIABLES = ("BORG_", "PYTHONPATH", "PYTHONDONTWRITEBYTECODE")


class Finished(NamedTuple):
    output: str
    seconds: float
    cpu_seconds: float  # Of every child that ended meanwhile. 0 on Windows.
    peak_mb: float | None


def peak_memory(pid: int) -> float | None:
    """Peak resident megabytes, on Linux. `getrusage` would count the memory of this process, which forked it."""
    with suppress(OSError):
        if found := re.search(r"VmHWM:\s*(\d+) kB", Path(f"/proc/{pid}/status").read_text()):
            return int(found[1]) * 1024 / 1e6
    return None


def cpu_seconds(pid: int) -> float:
    """Of a running process, on Linux. Elsewhere it is 0."""
    with suppress(OSError):
        user, system = Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[11:13]
        return (int(user) + int(system)) / os.sysconf("SC_CLK_TCK")
    return 0.0


def _children_cpu_seconds() -> float:
    times = os.times()
    return times.children_user + times.children_system


@contextmanager
def _file_holding(text: str) -> Iterator[IO[bytes]]:
    with tempfile.TemporaryFile() as file:
        file.write(text.encode())
        file.seek(0)
        yield file


class McpClient:
    """An MCP conversation in plain JSON-RPC, so that a client library's time is not counted as the server's."""

    def __init__(self, pid: int, requests: IO[str], replies: IO[str]) -> None:
        self.pid, self._requests, self._replies = pid, requests, replies
        self._request_id = 0
        self.waiting_since: float | None = None

    def notify(self, method: str, **fields: Any) -> None:
        with suppress(BrokenPipeError):  # Reported when no reply comes.
            print(json.dumps({"jsonrpc": "2.0", "method": method, **fields}), file=self._requests, flush=True)

    def request(self, method: str, **parameters: Any) -> Any:
        self._request_id += 1
        self.waiting_since = time.monotonic()
        self.notify(method, id=self._request_id, params=parameters)
        reply = next((reply for reply in map(json.loads, self._replies) if reply.get("id") == self._request_id), None)
        self.waiting_since = None
        if reply is None or "error" in reply:
            raise BorgError(f"the MCP server failed on {method}: {reply['error'] if reply else 'no reply'}")
        return reply["result"]

    def call(self, tool: str, **arguments: Any) -> Any:
        result = self.request("tools/call", name=tool, arguments=arguments)
        if result.get("isError"):
            raise BorgError(f"{tool} failed: {result['content'][0]['text']}")
        return result["structuredContent"]


@dataclass(frozen=True)
class Install:
    """An installation of Borg and the home that it uses. Without `python`, it is the code that is running now."""

    home: Path
    python: Path | None = None

    def start(self, *arguments: str, **streams: Any) -> "subprocess.Popen[str]":
        environment = {name: text for name, text in os.environ.items() if not name.startswith(_DROPPED_VARIABLES)}
        environment |= {"BORG_HOME": str(self.home)} | ({} if self.python else {"PYTHONPATH": str(CHECKOUT)})
        command = [str(self.python or sys.executable), *arguments]
        return subprocess.Popen(command, cwd=self.home.parent, env=environment, encoding="utf-8", **streams)

    def run(self, *arguments: str, stdin: str = "") -> Finished:
        """The interpreter with these arguments, which must succeed."""
        pipes = dict.fromkeys(("stdout", "stderr"), subprocess.PIPE)
        peak, began, cpu_before = None, time.perf_counter(), _children_cpu_seconds()
        # Not a pipe: after a timeout, `communicate` would not write the rest of a long input.
        with _file_holding(stdin) as file, self.start(*arguments, stdin=file, **pipes) as process:
            while True:
                try:
                    output, errors = process.communicate(timeout=_POLL_SECONDS)
                    break
                except subprocess.TimeoutExpired:
                    peak = peak_memory(process.pid) or peak
                    if time.perf_counter() - began > _COMMAND_SECONDS:
                        process.kill()
        seconds = time.perf_counter() - began
        if process.returncode:
            raise BorgError(f"`python {' '.join(arguments[:3])}` exited {process.returncode}: {errors.strip()[-500:]}")
        return Finished(output, seconds, _children_cpu_seconds() - cpu_before, peak)

    def borg(self, *arguments: str, stdin: str = "") -> Finished:
        return self.run("-m", "borg", *arguments, stdin=stdin)

    def hook(self, conversation: str, command: str, output: str, *, failed: bool) -> Finished:
        """One shell command's result, as Claude Code reports it."""
        call = {"tool_name": "Bash", "tool_input": {"command": command}, "tool_use_id": new_id()}
        if failed:
            return self.hook_event(conversation, "PostToolUseFailure", **call, error=f"Exit code 1\n{output}")
        return self.hook_event(conversation, "PostToolUse", **call, tool_response={"stdout": output, "stderr": ""})

    def hook_event(self, conversation: str, event: str, **fields: object) -> Finished:
        project = self.home.parent / "project"
        project.mkdir(exist_ok=True)
        payload = {"session_id": conversation, "cwd": str(project), "hook_event_name": event} | fields
        return self.borg("hook", "claude-code", stdin=json.dumps(payload))

    @contextmanager
    def mcp(self) -> Iterator[McpClient]:
        ended = threading.Event()
        with tempfile.TemporaryFile() as log:
            pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": log}
            process = self.start("-m", "borg.integrations.mcp_server", **pipes)
            assert process.stdin and process.stdout
            client = McpClient(process.pid, process.stdin, process.stdout)

            def end_if_stuck() -> None:
                while not ended.wait(5):
                    if (since := client.waiting_since) and time.monotonic() - since > _REPLY_SECONDS:
                        process.kill()

            threading.Thread(target=end_if_stuck, daemon=True).start()
            try:
                info = {"name": "borg-bench", "version": "1"}
                client.request("initialize", protocolVersion="2025-06-18", capabilities={}, clientInfo=info)
                client.notify("notifications/initialized")
                yield client
            finally:
                ended.set()
                try:
                    process.communicate(timeout=30)
                except subprocess.TimeoutExpired:
                    process.kill()
                    process.communicate()
