"""Starts a configured command as its client would. Nothing reaches the store: the test conversation is private."""

import json
import os
import subprocess
import tempfile
from pathlib import Path

from borg.errors import BorgError
from borg.faults import read_faults
from borg.integrations.hooks.payloads import PROMPT_EVENTS, RESULT_EVENTS
from borg.integrations.hooks.wiring import HOOKS
from borg.integrations.install.launch import VARIABLES
from borg.service.admin.health import Level
from borg.service.admin.probe import ProbeConversation
from borg.text import clip

TIMEOUT_SECONDS = 60
# An error that a shipped seed answers.
_COMMAND = "python app.py"
_OUTPUT = """Traceback (most recent call last):
  File "app.py", line 1, in <module>
    import yaml
ModuleNotFoundError: No module named 'yaml'"""


def probe_server(command: list[str], env: dict[str, str]) -> tuple[Level, str]:
    import anyio
    from mcp import Client, StdioServerParameters
    from mcp.client.stdio import stdio_client

    with tempfile.TemporaryFile("w+", errors="replace") as log:

        async def list_tools() -> list[str]:
            server = StdioServerParameters(command=command[0], args=command[1:], env=env)
            with anyio.fail_after(TIMEOUT_SECONDS):
                async with Client(stdio_client(server, errlog=log), mode="legacy") as client:
                    return [tool.name for tool in (await client.list_tools()).tools]

        try:
            tools = anyio.run(list_tools)
        except Exception as error:  # noqa: BLE001
            log.seek(0)
            cause = f"{command[0]}: {error.strerror}" if isinstance(error, OSError) and error.strerror else "no answer"
            return "error", f"the server did not start ({_last_line(log.read()) or cause})"
    if "error_lookup" not in tools:
        return "error", "the server started, but without Borg's tools"
    return "ok", f"the server started and offers {len(tools)} tools"


def probe_hook(agent: str, command: str, home: Path, remedy: str) -> tuple[Level, str]:
    """`remedy` is the advice for a command that does not start."""
    conversation, faults = ProbeConversation(home), read_faults(home)
    name = conversation.name
    events = [hook.event for hook in HOOKS[agent]]
    prompt, result = (next(e for e in events if e in kind) for kind in (PROMPT_EVENTS, RESULT_EVENTS))
    # Every agent has an event for a command that ran, and Borg reads a failure from the output alone.
    failure = {"tool_name": "Bash", "tool_input": {"command": _COMMAND}, "tool_response": _OUTPUT}
    try:
        _fire(command, {"session_id": name, "hook_event_name": prompt, "prompt": "#private"})
        arrived = conversation.is_private
        reply = _fire(command, {"session_id": name, "hook_event_name": result, **failure}) if arrived else ""
    except BorgError as error:
        return "error", f"the hook did not start ({error}); {remedy}"
    finally:
        conversation.delete_files()
    if (latest := read_faults(home)[-1:]) != faults[-1:]:
        return "error", f"the hook failed ({latest[0]['message']})"
    if not arrived:
        return "warning", f"the hook ran, but did not reach {home}; is it set up with another BORG_HOME?"
    if not reply:
        return "ok", "the hook ran; no seed is enabled for the test error, so it gave no hint"
    if not reply.startswith("{"):
        return "error", f"the hook printed something besides its reply ({clip(reply.splitlines()[0], 200)})"
    return "ok", "the hook answered a test failure with a hint"


def _fire(command: str, payload: dict[str, object]) -> str:
    shell = ["powershell", "-NoProfile", "-Command"] if os.name == "nt" else ["/bin/sh", "-c"]
    # A client started from the desktop has none of this shell's variables.
    env = {name: value for name, value in os.environ.items() if name not in VARIABLES}
    data = json.dumps({"cwd": os.getcwd(), **payload}).encode()
    try:
        done = subprocess.run([*shell, command], input=data, env=env, capture_output=True, timeout=TIMEOUT_SECONDS)
    except (OSError, ValueError, subprocess.TimeoutExpired) as error:
        raise BorgError(str(error)) from None
    if done.returncode:
        raise BorgError(_last_line(done.stderr.decode(errors="replace")) or f"exit status {done.returncode}")
    return done.stdout.decode(errors="replace").strip()


def _last_line(text: str) -> str:
    return clip(text.strip().rpartition("\n")[2], 300)
