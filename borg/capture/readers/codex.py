"""Codex rollouts: JSON Lines of {timestamp, type, payload}."""

from collections.abc import Iterator

from borg.capture import rollout
from borg.capture.events import Command, Edit, Event, Other, Prompt, Start, Step
from borg.capture.fields import Record, content, record, string
from borg.capture.folders import local_path
from borg.capture.readers.chat_calls import ChatCalls
from borg.capture.readers.prompts import typed_text
from borg.capture.readers.source import Source
from borg.capture.tools import command_line, new_command

CALLS = ("function_call", "custom_tool_call", "local_shell_call")
OUTPUTS = ("function_call_output", "custom_tool_call_output")


def accepts(source: Source) -> bool:
    return any(line.get("type") in ("session_meta", "response_item") and "payload" in line for line in source.sample)


def read(source: Source) -> Iterator[Event]:
    meta = next((record(line.get("payload")) for line in source.sample if line.get("type") == "session_meta"), {})
    cwd, own = local_path(string(meta, "cwd")), string(meta, "id")
    spawn = record(record(record(meta.get("source")).get("subagent")).get("thread_spawn"))
    parent = string(spawn, "parent_thread_id")
    git = record(meta.get("git"))
    yield Start(
        "codex", parent or own, cwd, own if parent else "", string(git, "repository_url"), string(git, "branch")
    )
    reader = _Reader(source, cwd)
    for line in source.lines():
        yield from reader.events(line)


class _Reader:
    """A command may be reported twice, by a record of its own and by its call's output. The first is used."""

    def __init__(self, source: Source, cwd: str) -> None:
        self._cwd, self._tools = cwd, ChatCalls(source)
        self._calls: dict[str, Record] = {}
        self._unsandboxed: set[str] = set()
        self._reported: set[str] = set()
        self._has_own_records = False

    def events(self, line: Record) -> Iterator[Event]:
        payload, time = record(line.get("payload")), string(line, "timestamp")
        kind, call_id = payload.get("type"), string(payload, "call_id")
        if line.get("type") == "turn_context":
            self._cwd = local_path(string(payload, "cwd")) or self._cwd
        elif kind == "user_message":
            yield Prompt(string(payload, "message"))
        elif kind == "message" and payload.get("role") == "user":
            if text := typed_text(payload.get("content")):
                yield Prompt(text)
        elif kind in CALLS:
            self._calls[call_id] = payload
            if new_command(_arguments(payload), "", "", "").unsandboxed:
                self._unsandboxed.add(call_id)
        elif kind in OUTPUTS and (call := self._calls.pop(call_id, None)):
            yield from self._unreported(self._from_output(call, content(payload.get("output")), time))
        elif item := rollout.completed_item(line):
            self._has_own_records = True
            yield from self._unreported(self._from_record(item, time))

    def _from_output(self, call: Record, text: str, time: str) -> list[Step]:
        name, call_id = string(call, "name") or "local_shell", string(call, "call_id")
        if call_id in self._reported or (name == "exec" and self._has_own_records and "Script error:" not in text):
            return []
        return self._tools.steps(name, _arguments(call), text, call=call_id, cwd=self._cwd, time=time)

    def _from_record(self, item: Record, time: str) -> list[Step]:
        if item["type"] == "FileChange":
            return rollout.edits_of(item, self._cwd, time)
        call_id, line = string(item, "id"), command_line(item)
        if not line:
            return [Other(call_id)]
        return [
            rollout.with_result(Command(line, "", None, call_id, self._cwd, time, call_id in self._unsandboxed), item)
        ]

    def _unreported(self, steps: list[Step]) -> list[Step]:
        new = [step for step in steps if step.call not in self._reported]
        self._reported.update(step.call for step in new if step.call and isinstance(step, Command | Edit))
        return new


def _arguments(call: Record) -> Record:
    return record(call.get("arguments") or call.get("action")) or {"input": call.get("input")}
