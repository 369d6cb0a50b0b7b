"""Picks the one short example that shows how a linter's finding was fixed."""

import re
from difflib import get_close_matches

from borg.capture import changes, diffs, files, findings, roles
from borg.capture.changes import Change
from borg.capture.episode import Episode
from borg.capture.evasions import silences
from borg.capture.findings import Finding
from borg.capture.shell import file_name
from borg.capture.symptoms import telling_words

MAX_LINES = 12


def example_for(episode: Episode) -> Change | None:
    """An edit of a line that the linter objected to, or else a command that applied the linter's own fixes."""
    fixers = [c for c in episode.changes if c.kind == changes.COMMAND and any(map(roles.reformats, c.parts))]
    fixers = [fixer for fixer in fixers if fixer.number > episode.last_seen_at]
    if episode.rule == findings.FORMATTING:
        return fixers[-1] if fixers else None
    # A formatter that is run before every check fixes no rule; a linter that is told to fix does.
    asked = [fixer for fixer in fixers if re.search(r"fix\b|check --write|--apply", fixer.text)]
    edits = [edit for edit in diffs.still_in_effect(episode.changes) if edit.kind in (changes.EDIT, changes.SHELL_EDIT)]
    in_file = {
        finding: [edit for edit in edits if file_name(edit.path) == file_name(finding.path)]
        for finding in episode.findings
    }
    # The fewer edits a file had, the surer it is which was for the finding.
    for finding in sorted(in_file, key=lambda finding: len(in_file[finding])):
        if example := _fixing_edit(finding, in_file[finding], may_guess=not asked):
            return example
    if all(finding.path for finding in in_file):
        may_be_edited = any(in_file.values()) or any(_was_moved(finding, episode.changes) for finding in in_file)
    else:  # A filter took the file's name out.
        may_be_edited = any(files.is_code(edit.path) for edit in edits)
    return asked[-1] if asked and not (may_be_edited or _was_left_by(asked[-1], episode)) else None


def _was_left_by(fixer: Change, episode: Episode) -> bool:
    """A fixer prints only what it cannot fix, so the same options will not fix it the next time."""
    options = {word for part in fixer.parts for word in part.arguments if word.startswith("-")}
    return any(roles.reformats(part) and options <= set(part.arguments) for part in episode.attempts[0].parts)


def _was_moved(finding: Finding, made: list[Change]) -> bool:
    """Its file may then have been edited under another name."""
    moves = [part for change in made for part in change.parts if re.match(r"(?:git )?mv ", part.plain)]
    return any(file_name(finding.path) in map(file_name, part.operands) for part in moves)


def _fixing_edit(finding: Finding, edits: list[Change], *, may_guess: bool) -> Change | None:
    """`may_guess`: only these edits can have cleared it, so one that is not on its line will do."""
    # Only the hunks that came last can have cleared it: an earlier one may be an attempt that failed.
    flagged = _flagged_line(finding)
    edits = [_against_flagged_line(edit, flagged) for edit in edits]
    hunks = [hunk for edit in reversed(edits) for hunk in diffs.hunks(edit) or [edit]]
    on_the_line = [hunk for hunk in hunks if flagged and any(_is_line(line, flagged) for line in hunk.lines("-"))]
    if not on_the_line and (not may_guess or any(map(silences, edits))):
        return None
    about = telling_words(f"{finding.message} {finding.rule.rpartition('/')[2]}")
    on_topic = [hunk for hunk in hunks if about & telling_words(" ".join(hunk.lines("-")) or hunk.text)]
    candidates = on_the_line or (hunks if len(hunks) == 1 else []) or ([] if flagged else on_topic[:1])
    if not candidates:
        return None
    # A small edit is shown whole, since its other hunks usually belong to the same fix.
    whole = next(edit for edit in edits if edit.number == candidates[0].number)
    shown = _without_comments(whole if len(whole.lines("+-")) <= MAX_LINES // 2 else candidates[0])
    is_rewrite = len(shown.lines("+-")) > MAX_LINES or (not shown.lines("+") and len(whole.lines("+-")) > 2)
    return None if silences(candidates[0]) or silences(shown) or is_rewrite or not shown.text else shown


def _against_flagged_line(edit: Change, flagged: str) -> Change:
    """Git and a rewritten file show code that was never committed only as added. The finding has what it replaced."""
    if not flagged or edit.lines("- ") or not edit.lines("+"):
        return edit
    closest = get_close_matches(flagged, [line.strip() for line in edit.lines("+")], n=1)
    return edit._replace(text=f"-{flagged}\n+{closest[0]}") if closest and closest[0] != flagged else edit


def _without_comments(edit: Change) -> Change:
    """Unless comments are all that it changed."""
    lines = [line for line in edit.text.split("\n") if line[:1] in "+-" and not re.match(r".\s*(?://|# )", line)]
    return edit._replace(text="\n".join(lines)) if edit.kind == changes.EDIT and any(lines) else edit


def _flagged_line(finding: Finding) -> str:
    """The source line in what the linter printed: bare, or behind a gutter such as "> 313 │"."""
    marked = re.search(rf"(?m)^>? ?{finding.line} +[│|] ?(.*)", finding.quoted)
    if marked:
        return marked[1].strip()
    first = finding.quoted.partition("\n")[0]
    is_summary = re.match(r"✖|Found \d|\d+ issues|\S+\.\w+$|-->|error|make|\d+:\d+ |\[", first)
    return "" if is_summary else first


def _is_line(removed: str, flagged: str) -> bool:
    """Some agents report only the replaced part of a line."""
    removed = removed.strip()
    return (removed == flagged and bool(re.search(r"\w", flagged))) or (len(removed) > 5 and removed in flagged)
