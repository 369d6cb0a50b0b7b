"""mini-swe-agent trajectories: a chat in which every action is a shell command."""

import re
from collections.abc import Iterator

from borg.capture.cuts import join_at_cuts
from borg.capture.events import Command, Event, Other, Prompt, Start
from borg.capture.fields import Record, content, integer, record, records, string
from borg.capture.readers.source import Source
from borg.capture.readers.tasks import repository


def accepts(source: Source) -> bool:
    # The format's name comes last, so a file that was cut off has only its "info".
    named = str(source.value("trajectory_format")).startswith("mini-swe-agent")
    return named or "mini_version" in record(source.value("info"))


def read(source: Source) -> Iterator[Event]:
    cwd = string(record(record(record(source.value("info")).get("config")).get("environment")), "cwd")
    yield Start("mini-swe-agent", "", cwd, remote=repository(str(source.value("instance_id") or source.path.name)))
    waiting: list[str] = []
    for message in source.items("messages"):
        text, extra = content(message.get("content")), record(message.get("extra"))
        if message.get("role") == "assistant":
            waiting = [string(action, "command") for action in records(extra.get("actions"))] or _fenced(text)
        elif waiting:
            yield _result(waiting.pop(0).strip(), text, extra, cwd)
        elif message.get("role") == "user":
            yield Prompt(text)


def _fenced(text: str) -> list[str]:
    _, *blocks = re.split(r"```(?:bash|mswea_bash_command)[ \t]*\r?\n", text)
    return [blocks[0].partition("\n```")[0]] if len(blocks) == 1 else []


def _result(command: str, text: str, extra: Record, cwd: str) -> Event:
    status = integer(extra, "returncode")
    if status is None and (found := re.search(r"<returncode>(-?\d{1,9})</returncode>", text[:500])):
        status = int(found[1])
    if status is None or status < 0:
        return Other()
    output = _inside("output", text) or join_at_cuts([_inside("output_head", text), _inside("output_tail", text)])
    return Command(command, string(extra, "raw_output") or output, status, cwd=cwd)


def _inside(tag: str, text: str) -> str:
    return text.partition(f"<{tag}>")[2].rpartition(f"</{tag}>")[0].strip("\n")
