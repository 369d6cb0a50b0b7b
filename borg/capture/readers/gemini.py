"""Gemini CLI chats: JSON Lines in which later records amend earlier ones, or one older JSON document."""

from collections.abc import Iterable, Iterator
from pathlib import Path

from borg.capture.events import Event, Other, Prompt, Start
from borg.capture.fields import Record, content, record, records, string
from borg.capture.readers.prompts import typed_text
from borg.capture.readers.source import Source
from borg.capture.tools import Tools

MAX_ROOT_BYTES = 4096


def accepts(source: Source) -> bool:
    if any("sessionId" in line and "projectHash" in line for line in source.sample):
        return True
    return bool(source.value("sessionId")) and source.first("messages").get("type") in ("user", "gemini", "info")


def read(source: Source) -> Iterator[Event]:
    header = next((line for line in source.sample if "sessionId" in line and "messages" not in line), None)
    conversation = string(header, "sessionId") if header else str(source.value("sessionId"))
    if header and header.get("kind") == "subagent":  # Its chat is in chats/PARENT_ID/.
        cwd = _project_root(source.path.parent.parent) or content(header.get("directories")).partition("\n")[0]
        yield Start("gemini", source.path.parent.name, cwd, conversation)
    else:
        yield Start("gemini", conversation, cwd := _project_root(source.path.parent))
    tools = Tools()
    done: set[str] = set()
    for message in _messages(source.lines()) if header else source.items("messages"):
        if message.get("type") == "user" and (text := typed_text(message.get("content"))):
            yield Prompt(text)
        for call in records(message.get("toolCalls")):
            # A message is written again whenever one of its calls gets a result.
            call_id = string(call, "id")
            if not call.get("result") or call_id in done:
                continue
            done.update(filter(None, [call_id]))
            if call.get("status") == "cancelled":
                yield Other(call_id)
                continue
            time = string(call, "timestamp") or string(message, "timestamp")
            arguments = record(call.get("args"))
            name, details = string(call, "name"), {"returnDisplay": call.get("resultDisplay")}
            failed = call.get("status") == "error"
            yield from tools.steps(
                name, arguments, _result(call), failed=failed, details=details, call=call_id, cwd=cwd, time=time
            )


def _messages(lines: Iterable[Record]) -> Iterator[Record]:
    """A rewind is ignored: what was rewound still happened."""
    for line in lines:
        yield from records(record(line.get("$set")).get("messages"))
        yield record(line.get("$patch")) or line


def _result(call: Record) -> str:
    parts = records(call["result"]) or [record(call["result"])]
    responses = [record(record(part.get("functionResponse")).get("response")) for part in parts]
    return "\n".join(filter(None, (string(r, "output", "error") for r in responses))) or content(call["result"])


def _project_root(chats: Path) -> str:
    """Chats are in tmp/PROJECT/chats, and tmp/PROJECT/.project_root names the folder that they are about."""
    try:
        with (chats.parent / ".project_root").open(errors="replace") as file:
            return file.read(MAX_ROOT_BYTES).strip()
    except OSError:
        return ""
