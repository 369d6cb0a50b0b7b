"""A project's instruction files, such as AGENTS.md, and the marked block that Borg can keep in one."""

import posixpath
import re
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from borg.errors import InvalidInput
from borg.project.checkout import Checkout

BLOCK_START = "<!-- borg:lessons:start -->"
BLOCK_END = "<!-- borg:lessons:end -->"
BLOCK_FILES = ("AGENTS.md", "CLAUDE.md", "GEMINI.md")
MAX_FILES = 100

# The file that each agent reads in preference to AGENTS.md. An agent that is not listed is taken to read them all.
OWN_FILES = {
    "claude-code": ("CLAUDE.md", "CLAUDE.local.md", ".claude/"),
    "codex": ("AGENTS.md", "AGENTS.override.md"),
    "gemini": ("GEMINI.md",),
}
_NAMES = (*BLOCK_FILES, "AGENTS.override.md", "CLAUDE.local.md")
_ROOT_FILES = (".claude/CLAUDE.md", ".github/copilot-instructions.md", ".cursorrules", ".windsurfrules")
_RULE_FOLDERS = (".claude/rules", ".cursor/rules", ".github/instructions")
# "See @docs/testing.md" makes Claude Code and Gemini CLI read that file too.
_IMPORT = r"(?<!\S)@([\w./-]+\.md)\b"


class Line(NamedTuple):
    file: str
    number: int
    text: str
    is_borgs: bool  # It is in the marked block.


def instruction_lines(checkout: Checkout, folders: Iterable[str] = (), agent: str = "") -> list[Line]:
    """Those at the root, and on the way down to each folder. With an agent, only those that it reads."""
    paths = [path for path in _candidates(checkout, folders) if checkout.text(path)]
    paths = [path for path in paths if _is_own_file(path, agent)] or paths
    lines: list[Line] = []
    seen: set[object] = set()
    while paths and len(seen) < MAX_FILES:
        path = paths.pop(0)
        text, real = checkout.text(path), checkout.real_path(path)
        if text and real not in seen:  # CLAUDE.md is often a link to AGENTS.md.
            seen.add(real)
            lines += _lines_of(path, text)
            folder = posixpath.dirname(path)
            paths += [posixpath.normpath(posixpath.join(folder, name)) for name in re.findall(_IMPORT, text)]
    return lines


def has_block(text: str) -> bool:
    return any(line.strip() == BLOCK_START for line in _split(text))


def with_block(text: str, content: Sequence[str]) -> str:
    """The text with these lines between the markers, or without the block if there are none. The rest is untouched."""
    newline = found[0] if (found := re.search(r"\r\n|\n|\r", text)) else "\n"
    block = "".join(line + newline for line in (BLOCK_START, *content, BLOCK_END)) if content else ""
    lines = _split(text)
    starts, ends = ([n for n, line in enumerate(lines) if line.strip() == mark] for mark in (BLOCK_START, BLOCK_END))
    if not starts and not ends:
        gap = "" if not text else newline if text.endswith(("\n", "\r")) else 2 * newline
        return text + gap + block if block else text
    if len(starts) != 1 or len(ends) != 1 or ends < starts:
        raise InvalidInput(f"it must have one line {BLOCK_START} and, after it, one line {BLOCK_END}")
    return "".join([*lines[: starts[0]], block, *lines[ends[0] + 1 :]])


def _candidates(checkout: Checkout, folders: Iterable[str]) -> list[str]:
    on_the_way = {
        "/".join(parts[:depth]) for parts in (f.split("/") for f in folders) for depth in range(len(parts) + 1)
    }
    paths = [posixpath.join(folder, name) for folder in sorted({"", *on_the_way}) for name in _NAMES]
    checkout.consulted.update(_RULE_FOLDERS)
    rules = [path for folder in _RULE_FOLDERS for path in checkout.files(folder) if path.endswith((".md", ".mdc"))]
    return [*paths, *_ROOT_FILES, *rules[:MAX_FILES]]


def _is_own_file(path: str, agent: str) -> bool:
    own = OWN_FILES.get(agent, ())
    return posixpath.basename(path) in own or path.startswith(own)


def _lines_of(path: str, text: str) -> list[Line]:
    lines, is_borgs = [], False
    for number, line in enumerate(map(str.strip, _split(text)), 1):
        if line in (BLOCK_START, BLOCK_END):
            is_borgs = line == BLOCK_START
        elif line:
            lines.append(Line(path, number, line, is_borgs))
    return lines


def _split(text: str) -> list[str]:
    """Lines with their ends, as an editor counts them. `splitlines` would also break at a form feed."""
    return re.findall(r"[^\r\n]*(?:\r\n|\n|\r)|[^\r\n]+", text)
