"""OpenHands: a list of events, an output.jsonl with one run a line, or the SDK's folder of one file an event."""

from collections.abc import Iterable, Iterator
from pathlib import Path

from borg.capture import cuts, edits
from borg.capture.events import Command, Event, Other, Prompt, Start, Step
from borg.capture.fields import Record, content, integer, record, records, string
from borg.capture.folders import starting_folder
from borg.capture.readers.source import Source
from borg.capture.readers.tasks import repository

SDK_EVENTS = "event-*.json"


def accepts(source: Source) -> bool:
    if source.path.is_dir():
        return any(source.path.glob(SDK_EVENTS))
    return any(map(_is_run, source.sample)) or _is_event(source.first("")) or _is_event(source.first("history"))


def read(source: Source) -> Iterator[Event]:
    if source.path.is_dir():
        yield from _run(_files(source.path), "")
    elif any(map(_is_run, source.sample)):
        for run in filter(_is_run, source.lines()):
            yield from _run(records(run["history"]), string(run, "instance_id"))
    else:
        yield from _run(source.items("" if source.first("") else "history"), str(source.value("instance_id")))


def _is_event(event: Record) -> bool:
    return {"id", "source"} <= event.keys() and bool({"action", "observation", "kind"} & event.keys())


def _is_run(line: Record) -> bool:
    return any(map(_is_event, records(line.get("history"))[:1]))


def _files(folder: Path) -> Iterator[Record]:
    for path in sorted(folder.glob(SDK_EVENTS)):
        yield record(path.read_text("utf-8-sig", errors="replace"))


def _run(events: Iterable[Record], task: str) -> Iterator[Event]:
    yield Start("openhands", "", remote=repository(task))
    actions: dict[str, Record] = {}
    for event in events:
        if event.get("source") == "user" and (event.get("action") == "message" or "llm_message" in event):
            yield Prompt(string(event, "message") or content(record(event.get("llm_message")).get("content")))
        elif event.get("source") == "agent" and event.get("action"):
            actions[str(event.get("id"))] = event
        elif action := actions.pop(str(event.get("cause", event.get("action_id"))), None):
            yield from _steps(action, event) or [Other()]


def _steps(action: Record, event: Record) -> list[Step]:
    arguments, seen = record(action.get("args") or action["action"]), record(event.get("observation")) or event
    text = content(seen.get("content"))
    metadata = record(record(seen.get("extras")).get("metadata")) or record(seen.get("metadata"))
    status = integer({**record(seen.get("extras")), **metadata, **seen}, "exit_code")
    if status is not None:
        command, time = string(arguments, "command"), string(event, "timestamp")
        unfinished = status < 0 or arguments.get("is_input") or not command
        output, truncated = cuts.repair(text)
        folder = starting_folder(command, string(metadata, "working_dir"))
        return [] if unfinished else [Command(command, output, status, "", folder, time, truncated=truncated)]
    changed = action["action"] in ("edit", "write") or "editor" in string(action, "tool_name")
    if not changed or seen.get("is_error") or event.get("observation") == "error" or text.startswith("ERROR:"):
        return []
    return [*edits.from_arguments(arguments, "", {})]
