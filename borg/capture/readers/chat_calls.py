"""Tool calls in a saved run whose tools may be any agent's. What cannot be read is reported, not passed over."""

from borg.capture.events import Command, Other, Step, ToolCall
from borg.capture.fields import Record, string
from borg.capture.readers.code_mode import UnreadableScript, script_steps
from borg.capture.readers.source import Source
from borg.capture.tools import Tools

MAX_NAMES_SHOWN = 8


class ChatCalls:
    def __init__(self, source: Source) -> None:
        self._source, self._tools = source, Tools()
        self._other_tools: dict[str, None] = {}
        self._has_commands = False

    def steps(
        self, name: str, arguments: Record, text: str, *, failed: bool | None = None, call: str, cwd: str, time: str
    ) -> list[Step]:
        if name == "exec" and (script := string(arguments, "input")):
            try:
                steps = script_steps(self._tools, script, text, call, cwd, time)
            except UnreadableScript:
                self._source.note(
                    "some code-mode scripts do not show which command gave which result, and were skipped"
                )
                steps = [Other(call)]
        else:
            steps = self._tools.steps(name, arguments, text, failed=failed, call=call, cwd=cwd, time=time)
        self._has_commands |= any(isinstance(step, Command) for step in steps)
        self._other_tools |= {step.name: None for step in steps if isinstance(step, ToolCall)}
        return steps

    def note_if_no_shell(self) -> None:
        """Call at the end of a run. A shell tool that Borg does not know would otherwise look like flawless work."""
        if self._other_tools and not self._has_commands:
            names = ", ".join(repr(name[:40]) for name in list(self._other_tools)[:MAX_NAMES_SHOWN])
            self._source.note(f"found no shell command among the calls of {names}")
