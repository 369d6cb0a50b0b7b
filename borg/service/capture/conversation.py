"""Capture for agent frameworks, which call these methods where a coding agent would fire its hooks."""

import os
from collections.abc import Mapping
from pathlib import Path
from typing import Self

from borg.capture.edits import difference
from borg.capture.events import Command, Edit, Start, Step, ToolCall
from borg.errors import InvalidInput
from borg.service.capture import events, turns

MAX_ARGUMENT = 500
Folder = str | os.PathLike[str]


class Conversation:
    """One run of an agent. `Borg.conversation` makes one.

    `briefing` is what the model should be told before its first call. `prompt`, `command`, `edit` and `tool` each
    return what it should be told with that prompt or the call's result. Any of them may be "".
    """

    def __init__(self, home: Path, conversation_id: str, folder: Folder, agent: str) -> None:
        self.id = conversation_id
        self._home, self._start = home, Start(agent, conversation_id, os.path.abspath(folder))
        self.briefing = turns.on_start(home, self._start)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def prompt(self, text: str) -> str:
        """Pass on what the user wrote, for `#private` and for an error pasted into it. The text is not stored."""
        return turns.on_prompt(self._home, self._start, _text("text", text))

    def command(self, command: str, output: str | bytes, status: int | None, *, cwd: Folder | None = None) -> str:
        """A shell command has ended. `output` is both of its streams; `status` is None if it is not known."""
        if status is not None and not isinstance(status, int):
            raise InvalidInput(f"status must be a whole number or None, not {type(status).__name__}")
        printed = output.decode(errors="replace") if isinstance(output, bytes) else _text("output", output)
        return self._take(Command(_text("command", command), printed, status, cwd=self._path(cwd or "")))

    def edit(self, path: Folder, old: str, new: str) -> str:
        """`old` was replaced with `new`: a part of the file or all of it. `old` is "" for a new file."""
        diff = difference(_text("old", old), _text("new", new))
        return self._take(Edit(self._path(path), diff, "update" if old else "create"))

    def tool(self, name: str, arguments: Mapping[str, object], error: str = "") -> str:
        """Any other tool was called. `error` is its message if it failed."""
        short = {key: str(value) for key, value in arguments.items() if len(str(value)) <= MAX_ARGUMENT}
        return self._take(ToolCall(_text("name", name), short, _text("error", error), cwd=self._start.cwd))

    def close(self) -> None:
        """Record the errors that were left open. The conversation can be taken up again under its id."""
        events.on_end(self._home, self._start)

    def _take(self, step: Step) -> str:
        return events.on_steps(self._home, self._start, [step])

    def _path(self, path: Folder) -> str:
        return os.path.normpath(os.path.join(self._start.cwd, path))


def _text(name: str, value: object) -> str:
    if not isinstance(value, str):
        raise InvalidInput(f"{name} must be text, not {type(value).__name__}")
    return value
