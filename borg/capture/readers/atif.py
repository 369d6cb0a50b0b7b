"""ATIF trajectories. Tool names and results are the original agent's, so its ids and wrappings are read as they are."""

from collections.abc import Iterable, Iterator

from borg.capture.events import Event, Other, Prompt, Start
from borg.capture.fields import Record, content, record, records, string
from borg.capture.readers.chat_calls import ChatCalls
from borg.capture.readers.prompts import typed_text
from borg.capture.readers.source import Source

FAILURE_MARK = "[error] tool reported failure"


def accepts(source: Source) -> bool:
    return str(source.value("schema_version")).startswith("ATIF")


def read(source: Source) -> Iterator[Event]:
    agent = record(source.value("agent"))
    extra, conversation = record(agent.get("extra")), source.value("session_id")
    start = Start(
        (string(agent, "name") or "atif").removesuffix("-cli"),
        conversation if isinstance(conversation, str) else "",
        string(extra, "cwd") or content(extra.get("cwds")).partition("\n")[0],
        remote=string(record(extra.get("git")), "repository_url"),
    )
    tools = ChatCalls(source)
    yield from _steps(start, source.items("steps"), tools)
    for number, inner in enumerate(source.items("subagent_trajectories")):
        thread = string(inner, "trajectory_id", "session_id") or str(number)
        yield from _steps(start._replace(thread=thread), records(inner.get("steps")), tools)
    tools.note_if_no_shell()


def _steps(start: Start, steps: Iterable[Record], tools: ChatCalls) -> Iterator[Event]:
    yield start
    for step in steps:
        if step.get("source") == "user":
            yield Prompt(typed_text(step.get("message")))
        if step.get("is_copied_context"):
            continue
        results = records(record(step.get("observation")).get("results"))
        named = {string(result, "source_call_id"): result for result in results}
        unnamed = (result for result in results if not string(result, "source_call_id"))
        for call in records(step.get("tool_calls")):
            call_id = string(call, "tool_call_id")
            result = named[call_id] if call_id and call_id in named else next(unnamed, None)
            if result is None:
                yield Other(call_id)
                continue
            text = content(result.get("content")).rstrip()
            failed = text.endswith(FAILURE_MARK)
            if start.agent == "claude-code":
                # The converter appends a second copy of the output, and the rest of the structured result.
                text = text.partition("\n\n[stdout]\n")[0].partition("\n\n[metadata] ")[0]
            yield from tools.steps(
                string(call, "function_name"),
                record(call.get("arguments")),
                text.removesuffix(FAILURE_MARK),
                failed=failed if failed or start.agent == "claude-code" else None,
                call=call_id,
                cwd=start.cwd,
                time=string(step, "timestamp"),
            )
