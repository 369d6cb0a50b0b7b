"""SWE-agent .traj files. They have no exit codes, and edits are commands of the agent's own."""

import re
import shlex
from collections.abc import Iterator

from borg.capture import cuts, edits
from borg.capture.events import Command, Edit, Event, Other, Prompt, Start, Step
from borg.capture.fields import Record, content, record, string
from borg.capture.readers.source import Source
from borg.capture.readers.tasks import repository

VIEWERS = {
    "open",
    "goto",
    "scroll_up",
    "scroll_down",
    "find_file",
    "search_dir",
    "search_file",
    "submit",
    "filemap",
    "",
}
REFUSED_EDIT = r"Your proposed edit has introduced|No replacement was performed|Invalid `|No file open|already exists"


def accepts(source: Source) -> bool:
    return {"action", "observation"} <= source.first("trajectory").keys()


def read(source: Source) -> Iterator[Event]:
    cwd = string(record(source.first("trajectory").get("state")), "working_dir")
    yield Start("swe-agent", "", cwd, remote=repository(source.path.name))
    for message in source.items("history"):
        if message.get("role") == "user" and not message.get("is_demo"):
            yield Prompt(content(message.get("content")))
            break
    for step in source.items("trajectory"):
        yield from _steps(step) or [Other()]


def _steps(step: Record) -> list[Step]:
    action, seen, state = string(step, "action").strip(), string(step, "observation"), record(step.get("state"))
    name, argument = [*action.split(maxsplit=1), "", ""][:2]
    if name in VIEWERS or "was cancelled because it took" in seen[:500] or "EXECUTION TIMED OUT" in seen[-500:]:
        return []
    if name not in ("create", "edit", "insert", "str_replace_editor"):
        output, truncated = cuts.repair(seen)
        return [Command(action, output, None, cwd=string(state, "working_dir"), truncated=truncated)]
    if re.search(REFUSED_EDIT, seen[:500]):
        return []
    if name == "create":
        return [Edit(argument, "", "create")]
    if name != "str_replace_editor":
        body = action.partition("\n")[2].removesuffix("end_of_edit")
        return [Edit(string(state, "open_file"), edits.difference("", body))]
    try:
        verb, path, *options = shlex.split(argument)
    except ValueError:
        return []
    arguments = {option.lstrip("-"): value for option, value in zip(options[::2], options[1::2], strict=False)}
    return [*edits.from_arguments({**arguments, "command": verb, "path": path}, "", {})]
