"""Claude Code transcripts: JSON Lines, with calls and results paired by id."""

from collections.abc import Iterator

from borg.capture.events import Event, Prompt, Start
from borg.capture.fields import Record, content, record, records, string
from borg.capture.readers.source import Source
from borg.capture.tools import Tools


def accepts(source: Source) -> bool:
    return any(
        "sessionId" in line and line.get("type") in ("user", "assistant") and "message" in line
        for line in source.sample
    )


def read(source: Source) -> Iterator[Event]:
    tools, started = Tools(), False
    calls: dict[str, Record] = {}
    for line in source.lines():
        attachment = record(line.get("attachment"))
        if started and attachment.get("type") == "queued_command":  # Typed while the agent was working.
            yield Prompt(content(attachment.get("prompt")))
        if line.get("type") not in ("user", "assistant"):
            continue
        if not started:
            started = True
            thread = string(line, "agentId") if line.get("isSidechain") else ""
            yield Start(
                "claude-code", string(line, "sessionId"), string(line, "cwd"), thread, branch=string(line, "gitBranch")
            )
        body = record(line.get("message")).get("content")
        if line["type"] == "user" and not line.get("isMeta") and (text := content(body)):
            yield Prompt(text)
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
