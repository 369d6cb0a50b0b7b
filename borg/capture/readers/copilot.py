"""Copilot CLI sessions: session-state/ID/events.jsonl. A subagent's events are in the same file, with `agentId`."""

from collections import defaultdict
from collections.abc import Iterator

from borg.capture.copilot import CopilotTools, arguments_of
from borg.capture.events import Event, Prompt, Start
from borg.capture.fields import Record, record, string
from borg.capture.readers.source import Source


def accepts(source: Source) -> bool:
    return bool(_header(source))


def read(source: Source) -> Iterator[Event]:
    header = _header(source)
    start = Start("copilot", string(header, "sessionId"), string(record(header.get("context")), "cwd"))
    yield start
    subagents: dict[str, list[Event]] = defaultdict(list)
    for thread, event in replay(source, CopilotTools(), start.cwd):
        if thread:
            subagents[thread].append(event)
        else:
            yield event
    for thread, events in subagents.items():
        yield start._replace(thread=thread)
        yield from events


def replay(source: Source, tools: CopilotTools, cwd: str) -> Iterator[tuple[str, Event]]:
    """Each prompt and step, with the id of its subagent or ""."""
    calls: dict[str, Record] = {}
    for line in source.lines():
        kind, data, thread = line.get("type"), record(line.get("data")), string(line, "agentId")
        call_id = string(data, "toolCallId")
        if kind in ("session.resume", "session.context_changed"):
            cwd = string(record(data.get("context")) or data, "cwd") or cwd
        elif kind == "user.message":
            yield thread, Prompt(string(data, "content"))
        elif kind == "tool.execution_start":
            calls[call_id] = data
        elif kind == "tool.execution_complete" and (call := calls.pop(call_id, None)):
            failed = data.get("success") is False
            text = string(record(data.get("error" if failed else "result")), "message", "content")
            name, arguments = string(call, "toolName"), arguments_of(call.get("arguments"))
            steps = tools.steps(name, arguments, text, failed, call_id, cwd, string(line, "timestamp"))
            yield from ((thread, step) for step in steps)


def _header(source: Source) -> Record:
    starts = (record(line.get("data")) for line in source.sample if line.get("type") == "session.start")
    return next((data for data in starts if "sessionId" in data), {})
