"""Splits a fix into prose, code and diffs. It returns data, which the templates escape."""

import re
from itertools import pairwise
from typing import NamedTuple

# "Edit src/app.py:" as capture writes it, or the headers of a unified diff.
_CAPTURED_EDIT = re.compile(r"Edit (.+):")
_UNIFIED_HEADER = re.compile(r"diff --git |@@ |index [0-9a-f]+\.\.")
_FENCE = re.compile(r"( *)```([\w+-]*)\s*")  # Indented under a step of a list.
_CHANGES = {"+": "added", "-": "removed", " ": "context"}


class Block(NamedTuple):
    kind: str  # prose, code or diff
    lines: list[str]
    title: str = ""


def blocks(text: str) -> list[Block]:
    """Split the text into blocks. A diff needs a header or a fence, so a list of "- steps" stays prose."""
    found: list[Block] = []
    lines, fenced, indent = text.replace("\r\n", "\n").split("\n"), False, ""
    current: Block | None = None
    for line, following in zip(lines, [*lines[1:], ""], strict=True):
        fence = _FENCE.fullmatch(line)
        # In a diff, an indented fence is a line of the file.
        if fence and not (current and current.kind == "diff" and len(fence[1]) > len(indent)):
            fenced = not fenced
            indent = fence[1] if fenced else ""
            current = Block("diff" if fence[2] in ("diff", "patch") else "code", []) if fenced else None
            found += [current] if current else []
        elif current and (fenced or (current.kind == "diff" and _continues_diff(line))):
            current.lines.append(line.removeprefix(indent))
        elif (edit := _CAPTURED_EDIT.fullmatch(line)) and _continues_diff(following):
            found.append(current := Block("diff", [], edit[1]))
        elif line.startswith(("diff --git ", "@@ ")) or (line.startswith("--- ") and following.startswith("+++ ")):
            found.append(current := Block("diff", [line]))
        elif current and current.kind == "prose":
            current.lines.append(line)
        else:
            found.append(current := Block("prose", [line]))
    return [block for block in found if any(line.strip() for line in block.lines)]


def gist(text: str) -> str:
    """A short form for lists. Diffs are only named: on one line, removed code would look like the fix."""
    pieces = []
    for block in blocks(text):
        if block.kind == "diff":
            pieces.append(f"Edit `{block.title}`." if block.title else "(a diff)")
        else:
            pieces += [f"`{line}`" if block.kind == "code" else line for line in block.lines if line.strip()]
    return "\n".join(pieces)


def diff_lines(lines: list[str]) -> list[tuple[str, str]]:
    """Each line with its kind: added, removed, context or header."""
    kinds = ["header" if _UNIFIED_HEADER.match(line) else _CHANGES.get(line[:1], "context") for line in lines]
    # "---" and "+++" are file headers only as a pair. A lone "--- note" is a removed SQL comment.
    for n, (line, following) in enumerate(pairwise(lines)):
        if line.startswith("--- ") and following.startswith("+++ "):
            kinds[n : n + 2] = "header", "header"
    return list(zip(kinds, lines, strict=True))


def code_spans(text: str) -> list[tuple[bool, str]]:
    """The pieces of the text, each with whether it stood in back quotes."""
    return [(bool(n % 2), piece) for n, piece in enumerate(re.split(r"`([^`\n]+)`", text)) if piece]


def _continues_diff(line: str) -> bool:
    return line[:1] in _CHANGES or line == "…" or bool(_UNIFIED_HEADER.match(line))
