"""Reduces a series of edits to the few lines that a reader needs."""

import re
from collections import Counter

from borg.capture import changes, files, roles
from borg.capture.changes import Change
from borg.capture.shell import file_name
from borg.text import clip

MAX_LINES = 16  # of an edit, beyond which the lines that it removes are left out
MAX_WRITTEN_LINES = 40
MIN_REMOVED_LINES = 3
CUT = "…"
FREE_FORM_SOURCE = rf"(?:{files.NATIVE_ENDING}|\.(?:[cm]?[jt]sx?|go|rs|java))$"
TOKEN = r"""["'`/].*|\w+|\S"""  # From the first quote or slash on, spaces may be part of a text or a pattern.
RESTORES = r"git (?:restore|checkout)(?: --| HEAD)* (?!-)"


def still_in_effect(made: list[Change]) -> list[Change]:
    """Without the edits that were taken back: with a later edit, with git, or by removing a new file."""
    kept: list[Change] = []
    for change in made:
        undone = [earlier for earlier in kept if _takes_back(change, earlier)]
        kept = [earlier for earlier in kept if earlier not in undone] if undone else [*kept, change]
    return _folded(kept)


def without_editing_scripts(made: list[Change], failure: str) -> list[Change]:
    """An agent writes a script to edit other files. It quotes all their code, and git shows what it did to them.

    A script that the `failure` names is kept.
    """
    new_files = [edit for edit in made if edit.is_new_file]
    scripts = [edit for edit in new_files if _edits_others(edit, made) and file_name(edit.path) not in failure]
    return [change for change in made if not any(_concerns_only(change, script) for script in scripts)]


def _edits_others(script: Change, made: list[Change]) -> bool:
    is_read_by_tools = script.is_in_tests or files.is_settings(file_name(script.path).lstrip("."))  # conftest.py
    if is_read_by_tools or not re.search(roles.WRITING_CODE, script.text):
        return False
    return any(other.path not in ("", script.path) and file_name(other.path) in script.text for other in made)


def _concerns_only(change: Change, script: Change) -> bool:
    """It writes or removes that script."""
    has_one_operand = [len(part.operands) for part in change.parts] == [1]
    return change.path == script.path or (has_one_operand and _takes_back(change, script))


def is_restored(made: list[Change], later: list[Change]) -> bool:
    """Git later took back one of the edits."""
    return any(_takes_back(command, edit) for command in filter(restores, later) for edit in made)


def restores(change: Change) -> bool:
    return change.kind == changes.COMMAND and bool(re.match(RESTORES, change.text))


def _takes_back(command: Change, edit: Change) -> bool:
    is_removal = command.text.startswith("rm ") and not edit.lines("- ")
    if command.kind != changes.COMMAND or not edit.path or not (is_removal or restores(command)):
        return False
    # Either path may start in a subfolder.
    path = f"/{edit.path}"
    named = [files.ending(word) for part in command.parts for word in part.operands]
    return any(path.endswith(name) or name.endswith(path) for name in named)


def _folded(made: list[Change]) -> list[Change]:
    """The changes, with each edit folded into an earlier one whose lines it rewrote, so that they apply to the
    failing code. An edit that was taken back disappears."""
    kept: list[Change] = []
    for change in made:
        removed = set(change.lines("-"))
        bases = [base for base in kept if base.path == change.path and removed and removed <= set(base.lines("+"))]
        if len(bases) == 1:
            kept.remove(bases[0])
            change = change._replace(text=_fold(bases[0], change))
            if not change.lines("+-"):
                continue
        # Git shows a line that was edited twice as two edits of the committed line.
        kept = [base for base in kept if not _is_redone(base, change)]
        kept.append(change)
    return kept


def shown(edit: Change) -> str:
    lines = [line for line in edit.text.split("\n") if line[1:].strip()]
    lines = lines or [f"{line[:1]}(a blank line)" for line in edit.text.split("\n")]
    if len(lines) > MAX_LINES:
        lines = [line for line in lines if not line.startswith(" ")]
        # What is written matters more than the rest of what it replaces.
        removed = [n for n, line in enumerate(lines) if line.startswith("-")]
        left_out = removed[max(MAX_LINES - len(lines) + len(removed), MIN_REMOVED_LINES) :]
        if len(left_out) > 1 and len(removed) < len(lines):
            lines = [CUT if n == left_out[0] else line for n, line in enumerate(lines) if n not in left_out[1:]]
    indent = min((len(line[1:]) - len(line[1:].lstrip()) for line in lines if line != CUT), default=0)
    kept = [line if line == CUT else clip(f"{line[0]} {line[1 + indent :]}", 200) for line in lines]
    limit = MAX_WRITTEN_LINES if edit.lines("+") else MAX_LINES
    return "\n".join(kept if len(kept) <= limit + 1 else [*kept[:limit], CUT])


def shown_lines(edit: Change) -> int:
    return max(min(len(edit.lines("+-")), MAX_LINES), min(len(edit.lines("+")), MAX_WRITTEN_LINES))


def essence(change: Change) -> tuple[str, ...]:
    """Equal for two edits that do the same in different places."""
    return tuple(mark + line.strip() for mark in "-+" for line in change.lines(mark)) or (change.text,)


def swap(change: Change) -> tuple[frozenset[str], ...]:
    """The words that an edit takes out and puts in, which all the edits of one search and replace share."""
    before, after = (Counter(re.findall(r"\w+", " ".join(change.lines(mark)))) for mark in "-+")
    return (frozenset(before - after), frozenset(after - before)) if before != after else (frozenset([change.text]),)


def only_changes_layout(diff: str) -> bool:
    """Its words stay as they were, as after a formatter."""
    before, after = (re.findall(r"\w+", " ".join(n for n in diff.split("\n") if n[:1] == mark)) for mark in "-+")
    return bool(diff) and before == after


def only_changes_spaces(edit: Change) -> bool:
    """In a language where they mean nothing, and outside its strings. A line break may mean something."""
    before, after = ([re.findall(TOKEN, line) for line in edit.lines(mark)] for mark in "-+")
    return bool(before and re.search(FREE_FORM_SOURCE, edit.path)) and before == after


def hunks(edit: Change) -> list[Change]:
    """Each run of changed lines as an edit of its own."""
    groups: list[list[str]] = [[]]
    for line in edit.text.split("\n") if edit.kind == changes.EDIT else []:
        if line.startswith(("+", "-")):
            groups[-1].append(line)
        elif groups[-1]:
            groups.append([])
    return [edit._replace(text="\n".join(group)) for group in groups if group]


def _is_redone(first: Change, second: Change) -> bool:
    removed = {line for line in first.lines("-") if line.strip()}
    return second.may_redo and first.path == second.path and bool(removed) and removed <= set(second.lines("-"))


def _fold(first: Change, second: Change) -> str:
    lines, rewritten = first.text.split("\n"), set(second.lines("-"))
    gone = [n for n, line in enumerate(lines) if line.startswith("+") and line[1:] in rewritten]
    new = [line for line in second.text.split("\n") if line.startswith("+")]
    lines = [*lines[: gone[0]], *new, *(line for n, line in enumerate(lines) if n > gone[0] and n not in gone)]
    restored = set(first.lines("-")) & set(second.lines("+"))
    return "\n".join(line for line in lines if line.startswith(" ") or line[1:] not in restored)
