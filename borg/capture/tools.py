"""Turns a tool call and its result into steps. Hooks, native transcripts and ATIF all name tools the same way."""

import re
import shlex

from borg.capture import edits, results
from borg.capture.events import Command, Other, Step, ToolCall
from borg.capture.fields import Record, string
from borg.capture.folders import resolve
from borg.capture.results import Result

SHELLS = {
    "bash", "powershell", "shell", "shell_command", "exec_command", "local_shell", "run_shell_command",
    "execute_bash", "terminal", "bash_command", "run_in_terminal", "run_terminal_cmd",
}  # fmt: skip
# People name the shell tool of their own agent freely: "run_command", "execute_shell", "sandboxExec".
SHELL_LIKE_NAME = r"bash|shell|terminal|command|cmd|exec|^run$"
EDITORS = {
    "edit", "multiedit", "write", "notebookedit", "replace", "write_file", "strreplace", "edit_file", "create_file",
    "str_replace", "str_replace_editor", "str_replace_based_edit_tool", "file_editor",
}  # fmt: skip
# How a tool's failure begins, for the agents and formats that have no flag for it.
TOOL_ERROR = r"\s*(?:ERROR\b|Error\b|Failed\b|<tool_use_error>|apply_patch verification failed|Exit code: [1-9])"
FOLDER_ARGUMENTS = ("workdir", "working_directory", "working_dir", "dir_path", "directory", "cwd")
# Arguments that hold a file's text or a message. They are never passed on.
CONTENT_ARGUMENT = r"(?i)content|text$|^(?:old|new)_?(?:str|source)|^(?:input|patch|diff|body|prompt|message|code)$"
MAX_ARGUMENT = 300
MAX_TOOL_ERROR = 4000
MAX_RUNNING_OUTPUT = 1_000_000


class Tools:
    """One conversation's tools. It remembers Codex's slow commands, which end in a later `write_stdin` call."""

    def __init__(self) -> None:
        self._running: dict[str, Command] = {}

    def steps(
        self,
        name: str,
        arguments: Record,
        text: str,
        *,
        failed: bool | None = None,
        details: Record | None = None,
        call: str = "",
        cwd: str = "",
        time: str = "",
    ) -> list[Step]:
        """At least one step. `failed` is the agent's verdict and `details` its structured result, if it has them."""
        details = details or {}
        if is_shell(name, arguments):
            command = new_command(arguments, call, cwd, time)
            if (arguments.get("run_in_background") or arguments.get("is_background")) and not failed:
                return [command._replace(background=True)]
            if details.get("backgroundTaskId") or details.get("interrupted"):
                return [Other(call)]
            is_gemini = name == "run_shell_command"
            result = results.unwrap_gemini(text) if is_gemini else results.unwrap(text, failed, details)
            return self.advance(command, result) or [Other(call)]
        if name == "write_stdin":
            return self.poll(arguments, results.unwrap(text, failed)) or [Other(call)]
        if not name or name.lower() in SHELLS or results.is_refusal(text):
            return [Other(call)]
        used = ToolCall(name, short_arguments(arguments), "", call, cwd, time)
        changes = _edits(name.lower(), arguments, details, call, cwd, time)
        if failed or ((failed is None or changes) and re.match(TOOL_ERROR, text)):
            return [used._replace(error=_tool_error(text))]
        return changes or [used]

    def advance(self, command: Command, result: Result) -> list[Step]:
        """Add a result to a command. Gives no step while the command is still running."""
        output = command.output[-MAX_RUNNING_OUTPUT:] + result.output
        command = command._replace(output=output, status=result.status, truncated=result.truncated)
        if result.process:
            self._running[result.process] = command
        if not result.finished:
            return []
        if command.command.startswith("apply_patch"):
            patch = {"patch": command.command}
            return [] if result.status else _edits("apply_patch", patch, {}, command.call, command.cwd, command.time)
        return [command]

    def poll(self, arguments: Record, result: Result) -> list[Step]:
        """Codex's `write_stdin`. A command that it stops with Ctrl-C has neither failed nor passed."""
        command = self._running.pop(str(arguments.get("session_id")), None)
        return self.advance(command, result) if command and "\x03" not in string(arguments, "chars") else []


def is_shell(name: str, arguments: Record) -> bool:
    """An MCP server's tool does not count, because it may run its command on another machine."""
    name = name.lower()
    is_named_so = name in SHELLS or (re.search(SHELL_LIKE_NAME, name) and not name.startswith("mcp"))
    return bool(is_named_so and name != "slashcommand" and command_line(arguments))


def new_command(arguments: Record, call: str, cwd: str, time: str) -> Command:
    """The command that a shell tool was given, with no result yet."""
    unsandboxed = arguments.get("sandbox_permissions") == "require_escalated" or any(
        arguments.get(flag) is True for flag in ("with_escalated_permissions", "dangerouslyDisableSandbox")
    )
    folder = resolve(cwd, string(arguments, *FOLDER_ARGUMENTS))
    return Command(command_line(arguments), "", None, call, folder, time, unsandboxed)


def command_line(arguments: Record) -> str:
    words = arguments.get("command")
    if not isinstance(words, list):
        return string(arguments, "command", "cmd", "keystrokes").strip()
    words = [str(word) for word in words]
    is_script = len(words) >= 3 and words[-2] in ("-c", "-lc", "-Command") and re.search(r"sh(?:ell)?\b", words[0])
    return words[-1] if is_script else shlex.join(words)


def short_arguments(arguments: Record) -> dict[str, str]:
    """The arguments that say what a tool was asked for: paths, patterns, names and numbers."""
    scalars = {name: str(value) for name, value in arguments.items() if isinstance(value, str | int | float)}
    return {
        name: value
        for name, value in scalars.items()
        if len(value) <= MAX_ARGUMENT and "\n" not in value and not re.search(CONTENT_ARGUMENT, name)
    }


def _edits(name: str, arguments: Record, details: Record, call: str, cwd: str, time: str) -> list[Step]:
    if name == "apply_patch":
        found = edits.from_patch(string(arguments, "input", "command", "patch"), call)
    elif name in EDITORS:
        found = edits.from_arguments(arguments, call, details)
    elif name == "delete" and (path := string(arguments, "file_path", "path")):
        found = edits.from_patch(f"*** Delete File: {path}", call)
    else:
        return []
    return [edit._replace(path=resolve(cwd, edit.path), time=time) for edit in found]


def _tool_error(text: str) -> str:
    """The message alone. A failed edit goes on to quote the text that it looked for, which is a file's content."""
    message = re.sub(r"</?tool_use_error>", "", text).strip()
    message = message.partition("\n" if message.startswith("apply_patch") else "\nString: ")[0]
    if len(message) > MAX_TOOL_ERROR:
        message = message[:MAX_TOOL_ERROR].rpartition("\n")[0]
    return message or "The tool failed."
