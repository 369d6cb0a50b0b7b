"""The files that Borg writes whole: the skill, and the plugin that gives OpenCode hooks."""

import json
import re
from importlib import resources

from borg.integrations.hooks.wiring import HOOKS
from borg.integrations.install.launch import AnyLaunch

# A file with this text is Borg's to update and remove. Without it, the file is the user's.
MARK = b"Written by `borg install`."


def skill() -> bytes:
    return _read("SKILL.md")


def opencode_plugin(launch: AnyLaunch) -> bytes:
    timeouts = {hook.event: hook.timeout for hook in HOOKS["opencode"]}
    script = _read("opencode.js").replace(b"__TIMEOUTS__", json.dumps(timeouts).encode())
    return script.replace(b"__COMMAND__", json.dumps(launch.hook("opencode")).encode())


def command_in_plugin(script: bytes) -> str | None:
    """The hook command in a file from `opencode_plugin`."""
    found = re.search(rb'(?m)^const COMMAND = ("(?:[^"\\]|\\.)*");', script)
    return json.loads(found[1]) if found else None


def _read(name: str) -> bytes:
    return resources.files(__package__).joinpath(name).read_bytes()
