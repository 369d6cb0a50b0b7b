"""Claude Code transcripts: JSON Lines, with calls and results paired by id."""

from collections.abc import Iterator

from borg.capture.events import Event, Prompt, Start
from borg.capture.fields import Record, content, record, records, string
from borg.capture.readers.source import Source
from borg.capture.tools import Tools


def accepts(source: Source) -> bool:
    return any(map(_is_message, source.sample))


def read(source: Source) -> Iterator[Event]:
    first = next(filter(_is_message, source.sample))
    thread = string(first, "agentId") if first.get("isSidechain") else ""
    yield Start("claude-code", string(first, "sessionId"), string(first, "cwd"), thread, "", string(first, "gitBranch"))
    tools = Tools()
    calls: dict[str, Record] = {}
    for line in source.lines():
        if text := _prompt(line):
            yield Prompt(text)
        body = record(line.get("message")).get("content") if line.get("type") in ("user", "assistant") else None
        for block in records(body):
            if block.get("type") == "tool_use":
                # The result's record has the folder in which the command ended; this one, where it started.
                calls[string(block, "id")] = block | {"cwd": line.get("cwd")}
            elif call := calls.pop(string(block, "tool_use_id"), None):
                yield from tools.steps(
                    string(call, "name"),
                    record(call.get("input")),
                    content(block.get("content")),
                    failed=bool(block.get("is_error")),
                    details=record(line.get("toolUseResult")),
                    call=string(call, "id"),
                    cwd=string(call, "cwd") or string(line, "cwd"),
                    time=string(line, "timestamp"),
                )


def _is_message(line: Record) -> bool:
    return "sessionId" in line and line.get("type") in ("user", "assistant") and "message" in line


def _prompt(line: Record) -> str:
    """What is typed while the agent works is queued, and then saved as an attachment, not as a user's message."""
    attachment = record(line.get("attachment"))
    if attachment.get("type") == "queued_command":
        return content(attachment.get("prompt"))
    if line.get("type") == "queue-operation":
        return content(line.get("content"))
    if line.get("type") == "user" and not line.get("isMeta"):
        return content(record(line.get("message")).get("content"))
    return ""
