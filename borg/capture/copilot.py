"""Copilot CLI's tools, for its hooks and its saved sessions alike."""

import os
import re
from pathlib import Path

from borg.capture import cuts
from borg.capture.events import Command, Other, Step
from borg.capture.fields import Record, record, string
from borg.capture.tools import MAX_RUNNING_OUTPUT, Tools, new_command

SHELL_TOOLS = ("bash", "powershell")
POLLING_TOOLS = ("read_bash", "read_powershell")
# Hooks get Claude Code's names for these tools, and saved sessions have Copilot's own.
HOOK_NAMES = {"view": "Read", "create": "Write", "edit": "Edit", "grep": "Grep", "glob": "Glob", "task": "Agent"}

# A shell result's last line: "<shellId: 0 completed with exit code 1>", "<exited with exit code 1>",
# "<command started in background with shellId: 2>" or "<command with shellId: 2 is still running after ...>".
STATUS_LINE = r"(?:\A|\n)<([^\n]*(?:shellId: |exit code )[^\n]*)>\s*\Z"
# A saved result also holds what the hooks added, which may be Borg's own hint.
HOOK_TEXT = r'\n\nTool "[^"\n]+" succeeded\. Additional guidance from '
PREVIEW = r"(?s)Output too large to read at once [^\n]*Saved to: ([^\n]*)\n.*?\nPreview \(first \d+ chars\):\n(.*)"


def sessions_folder() -> Path:
    return Path(os.environ.get("COPILOT_HOME") or Path.home() / ".copilot") / "session-state"


class CopilotTools:
    """One conversation's tools. It remembers slow commands, which end in a later `read_bash` call."""

    def __init__(self) -> None:
        self._running: dict[str, Command] = {}

    def steps(
        self, name: str, arguments: Record, text: str, failed: bool, call: str, cwd: str, time: str
    ) -> list[Step]:
        text = re.split(HOOK_TEXT, text, maxsplit=1)[0]
        if name.lower() in SHELL_TOOLS:
            command: Command | None = new_command(arguments, call, cwd, time)
        elif name in POLLING_TOOLS:
            command = self._running.pop(string(arguments, "shellId"), None)
        else:
            name = HOOK_NAMES.get(name, name)
            return Tools().steps(name, arguments, text, failed=failed, call=call, cwd=cwd, time=time)
        # A command that exits with an error is a success of the tool. A failed tool did not run it.
        status_line = None if failed else re.search(STATUS_LINE, text)
        if not command or not status_line:
            return [Other(call)]
        command = _with_output(command, text[: status_line.start()])
        if status := re.search(r"exit code (-?\d{1,9})$", status_line[1]):
            return [command._replace(status=int(status[1]))]
        if shell := re.search(r"shellId: ([\w-]+)", status_line[1]):
            self._running[shell[1]] = command
        return [command._replace(background=True)] if arguments.get("mode") == "async" else [Other(call)]


def _with_output(command: Command, text: str) -> Command:
    preview = re.match(PREVIEW, text)
    output, truncated = cuts.with_saved_end(preview[2].rstrip(), preview[1]) if preview else cuts.repair(text)
    # A poll gives either what is new or all of the output again.
    earlier = "" if output.startswith(command.output) else command.output[-MAX_RUNNING_OUTPUT:] + "\n"
    return command._replace(output=earlier + output, truncated=truncated)


def arguments_of(value: object) -> Record:
    """`apply_patch` takes the bare text of its patch."""
    return record(value) or ({"patch": value} if isinstance(value, str) else {})
