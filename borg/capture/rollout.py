"""The records in which a Codex rollout says how a command ended and what a patch changed.

Codex's hook payload has no exit code, and for a slow command only the output since the last poll. Both are in the
rollout by the time that the hook runs.
"""

import os

from borg.capture import cuts, edits
from borg.capture.events import Command, Edit, Other, Step
from borg.capture.fields import Record, integer, record, string
from borg.capture.folders import resolve

# A hook's record is among the last, and holds at most 64 KB of output.
SEARCHED_BYTES = 2_000_000


def completed_item(line: Record) -> Record:
    """The finished command or patch that this line of a rollout reports, if it reports one."""
    payload = record(line.get("payload"))
    item = record(payload.get("item")) if payload.get("type") == "item_completed" else {}
    return item if item.get("type") in ("CommandExecution", "FileChange") else {}


def with_result(command: Command, item: Record) -> Step:
    status = integer(item, "exit_code")
    if status is None or status < 0 or item.get("status") == "declined":
        return Other(command.call)
    output, truncated = cuts.repair(string(item, "aggregated_output"))
    folder = resolve(command.cwd, string(item, "cwd"))
    return command._replace(output=output, status=status, truncated=truncated, cwd=folder)


def edits_of(item: Record, cwd: str, time: str) -> list[Step]:
    if item.get("status") in ("failed", "declined"):
        return []
    found: list[Edit] = []
    for name, value in record(item.get("changes")).items():
        change, path, call = record(value), resolve(cwd, name), string(item, "id")
        if change.get("type") == "add":
            found.append(Edit(path, edits.difference("", string(change, "content")), "create", call))
        elif change.get("type") == "delete":
            found.append(Edit(path, "", "delete", call))
        else:
            moved_to = resolve(cwd, string(change, "move_path") or name)
            found += [Edit(path, "", "delete", call)] if moved_to != path else []
            found.append(Edit(moved_to, edits.from_unified(string(change, "unified_diff")), "update", call))
    return [edit._replace(time=time) for edit in found]


def complete(command: Command, rollout: str) -> Step:
    """A command from a hook's payload, with its exit code and whole output if the rollout has them."""
    for line in reversed(_last_lines_with(command.call, rollout)):
        item = completed_item(line)
        if item.get("type") == "CommandExecution" and item.get("id") == command.call:
            return with_result(command, item)
        if "Process running with session ID" in string(record(line.get("payload")), "output")[:200]:
            return command._replace(truncated=True)  # It was polled, so the payload has only part of its output.
    return command


def _last_lines_with(text: str, path: str) -> list[Record]:
    if not text or not os.path.isfile(path):
        return []
    try:
        with open(path, "rb") as file:
            file.seek(max(os.fstat(file.fileno()).st_size - SEARCHED_BYTES, 0))
            lines = file.read().split(b"\n")
    except OSError:
        return []
    wanted = text.encode(errors="replace")
    return [record(line.decode(errors="replace")) for line in lines if wanted in line]
