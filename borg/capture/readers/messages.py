"""A plain list of chat messages with tool calls, as OpenAI's or Anthropic's API takes it.

The list may be the whole file, its "messages" field, or a message a line. A file with one {"messages": [...]} a line
holds a run a line.
"""

import json
from collections.abc import Iterable, Iterator
from itertools import islice

from borg.capture.events import Event, Prompt, Start
from borg.capture.fields import Record, content, record, records, string
from borg.capture.folders import local_path
from borg.capture.readers.chat_calls import ChatCalls
from borg.capture.readers.codex import CALLS, OUTPUTS
from borg.capture.readers.prompts import typed_text
from borg.capture.readers.source import Source

ROLES = ("system", "developer", "user", "assistant", "tool", "function")


def accepts(source: Source) -> bool:
    return any(any(map(_is_message, islice(messages, 3))) for _, messages in islice(_runs(source), 3))


def read(source: Source) -> Iterator[Event]:
    for cwd, messages in _runs(source):
        yield Start("messages", "", local_path(cwd))
        tools = ChatCalls(source)
        waiting: dict[str, tuple[str, Record]] = {}
        for message in messages:
            if message.get("role") == "user" and (text := typed_text(message.get("content"))):
                yield Prompt(text)
            waiting.update(_calls(message))
            for call_id, text, failed in _results(message):
                if call := waiting.pop(call_id, None):
                    yield from tools.steps(*call, text, failed=failed, call=call_id, cwd=local_path(cwd), time="")
        tools.note_if_no_shell()


def _runs(source: Source) -> Iterator[tuple[str, Iterable[Record]]]:
    """Each run's working folder, if the file names one, and its messages."""
    if any(records(line.get("messages")) for line in source.sample):
        yield from ((string(line, "cwd"), records(line.get("messages"))) for line in source.lines())
    elif source.first("messages"):
        yield content(source.value("cwd")), source.items("messages")
    else:
        yield "", source.lines()


def _is_message(message: Record) -> bool:
    is_chat = message.get("role") in ROLES and ("content" in message or "tool_calls" in message)
    return is_chat or (message.get("type") in CALLS and "call_id" in message)


def _calls(message: Record) -> Iterator[tuple[str, tuple[str, Record]]]:
    """Each call's id, with its tool's name and its arguments."""
    for call in records(message.get("tool_calls")):  # OpenAI's Chat Completions
        function = record(call.get("function")) or call
        yield string(call, "id"), (string(function, "name"), record(function.get("arguments", function.get("args"))))
    if message.get("type") in CALLS:  # OpenAI's Responses
        arguments = record(message.get("arguments") or message.get("action")) or {"input": message.get("input")}
        yield string(message, "call_id"), (string(message, "name") or "local_shell", arguments)
    for block in records(message.get("content")):  # Anthropic
        if block.get("type") == "tool_use":
            yield string(block, "id"), (string(block, "name"), record(block.get("input")))


def _results(message: Record) -> Iterator[tuple[str, str, bool | None]]:
    """Each result's call id and text, and True if it is marked as an error.

    Many programs mark only a tool that could not run at all, so the lack of a mark does not show a pass.
    """
    if message.get("role") == "tool":
        yield string(message, "tool_call_id"), _text(message.get("content")), None
    if message.get("type") in OUTPUTS:
        yield string(message, "call_id"), _text(message.get("output")), None
    for block in records(message.get("content")):
        if block.get("type") == "tool_result":
            yield string(block, "tool_use_id"), _text(block.get("content")), bool(block.get("is_error")) or None


def _text(value: object) -> str:
    return json.dumps(value) if isinstance(value, dict) else content(value)
