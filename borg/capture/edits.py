"""Reads the edit tools of every agent into `Edit` events."""

import re

from borg.capture.events import Edit
from borg.capture.fields import Record, record, records, string

# Comparing is quadratic at worst, and a longer change is never shown in a trace.
MAX_COMPARED_LINES = 400
PATCH_ACTIONS = {"Add": "create", "Update": "update", "Delete": "delete"}


def difference(old: str, new: str) -> str:
    """The changed lines, each group after one line of context."""
    before, after = old.splitlines(), new.splitlines()
    if not before or not after or len(before) + len(after) > MAX_COMPARED_LINES:
        return "\n".join([*(f"-{line}" for line in before), *(f"+{line}" for line in after)])
    from difflib import unified_diff

    lines = list(unified_diff(before, after, n=1, lineterm=""))[2:]
    return "\n".join(line for line in lines if not line.startswith("@@"))


def from_arguments(arguments: Record, call: str, result: Record) -> list[Edit]:
    """An edit tool's arguments; empty when it only viewed the file."""
    path = string(arguments, "file_path", "path", "filePath", "notebook_path", "target_file")
    if not path or arguments.get("command") == "view":
        return []
    if whole := string(arguments, "content", "contents", "file_text"):
        if original := string(result, "originalFile"):
            return [Edit(path, difference(original, whole), "update", call)]
        created = result.get("type") == "create" or arguments.get("command") == "create"
        return [Edit(path, difference("", whole), "create" if created else "write", call)]
    original = string(result, "originalFile") or string(record(result.get("returnDisplay")), "originalContent")
    if not original and (applied := _applied(result)):
        return [Edit(path, applied, "update", call)]
    diffs = [
        _in_file(original, string(part, "old_string", "old_str"), string(part, "new_string", "new_str", "new_source"))
        for part in records(arguments.get("edits")) or [arguments]
    ]
    return [Edit(path, "\n".join(diffs), "update", call)]


def _applied(result: Record) -> str:
    """The diff that the agent reports, with whole lines. Claude Code's turns tabs into spaces, so it comes second."""
    hunks = [hunk.get("lines") for hunk in records(result.get("structuredPatch"))]
    lines = [line for hunk in hunks if isinstance(hunk, list) for line in hunk if isinstance(line, str)]
    return _near_changes(lines) or from_unified(string(record(result.get("returnDisplay")), "fileDiff"))


def from_unified(diff: str) -> str:
    """A unified diff, reduced to the changed lines and one line of context."""
    return _near_changes(diff.partition("@@")[2].splitlines()[1:])


def _in_file(original: str, old: str, new: str) -> str:
    """The difference, widened to whole lines if the file's text is known."""
    before, found, after = original.partition(old) if old else ("", "", "")
    start, end = (before.rpartition("\n")[2], after.partition("\n")[0]) if found else ("", "")
    end = "" if old.endswith("\n") else end
    return difference(start + old + end, start + new + end)


def _near_changes(hunks: list[str]) -> str:
    lines = [line for line in hunks if line.startswith(("+", "-", " "))]
    near = {n + step for n, line in enumerate(lines) if line[0] != " " for step in (-1, 0, 1)}
    return "\n".join(line for n, line in enumerate(lines) if n in near)


def from_patch(patch: str, call: str) -> list[Edit]:
    """Codex's patch format: "*** Update File: a.py", then hunks."""
    pieces = re.split(r"(?m)^\*\*\* (Add|Update|Delete) File: (.+)$", patch)
    edits = []
    for verb, path, body in zip(pieces[1::3], pieces[2::3], pieces[3::3], strict=True):
        edits.append(Edit(path.strip(), _near_changes(body.splitlines()), PATCH_ACTIONS[verb], call))
    return edits
