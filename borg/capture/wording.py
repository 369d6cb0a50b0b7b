"""Puts changes into words: in full for a trace, and in one line for a briefing."""

import re
from itertools import accumulate

from borg.capture import changes, diffs, files, scopes, symptoms
from borg.capture.changes import Change
from borg.capture.episode import Episode
from borg.capture.evidence import STRONG, bearing
from borg.capture.shell import file_name
from borg.text import clip

MAX_SHOWN_LINES = 80
MAX_SHOWN_COMMAND = 300
FEW_CHANGES = 3
MAX_BRIEF = 900  # characters, of what was also done
MAX_SHOWN_SCOPE = 100
MAX_LINES_IN_A_PHRASE = 3
ONLY_THE_TEST = "This changed the test itself, and not the code that it tests."
OUTSIDE_SANDBOX = "The agent's sandbox blocked the command. It passed when run outside the sandbox, with approval."


def steps(made: list[Change], episode: Episode) -> list[str]:
    """The changes in their order. Of many edits, those that bear most on the error are shown."""
    edits = [change for change in made if change.kind == changes.EDIT and change.text]
    different: dict[tuple[str, ...], Change] = {}
    for edit in edits:
        # Lines that are only added can be applied only where their scope says.
        different.setdefault((*diffs.essence(edit), _scope_line(edit)), edit)
    ranked = sorted(different.values(), key=lambda edit: _bearing(edit, episode), reverse=True)
    # One of each kind comes before the repeats of a search and replace.
    firsts = {diffs.swap(edit): edit for edit in reversed(ranked)}.values()
    ranked.sort(key=lambda edit: edit not in firsts)
    totals = accumulate(map(diffs.shown_lines, ranked))
    shown = [edit for edit, total in zip(ranked, totals, strict=True) if total <= MAX_SHOWN_LINES]
    lines: list[str] = []
    last_path = ""
    for change in made:
        if change in shown and change.path == last_path:
            lines[-1] += f"\n{_scope_line(change) or '…'}\n{diffs.shown(change)}"
        elif change in shown:
            lines.append("\n".join(filter(None, (f"Edit {change.path}:", _scope_line(change), diffs.shown(change)))))
        elif change not in edits:
            lines.append(_step(change))
        last_path = change.path if change in shown else last_path if change in edits else ""
    if others := list(dict.fromkeys(edit.path for edit in edits if edit not in shown)):
        what = "More edits, not shown," if len(shown) < len(ranked) else "The same edits"
        places = [f"other places of {path}" if any(edit.path == path for edit in shown) else path for path in others]
        lines.append(f"{what} were made in {clip(', '.join(places), 200)}.")
    return list(dict.fromkeys(lines))


def phrase(change: Change) -> str:
    """The change as part of a sentence."""
    if change.kind in (changes.COMMAND, changes.SHELL_EDIT):
        return f"run `{short(change.shown)}`"
    if change.kind == changes.DELETE:
        return f"delete {change.path}"
    removed, added = (_joined(change.lines(mark)) for mark in "-+")
    if not change.lines("+-") or max(len(change.lines(mark)) for mark in "-+") > MAX_LINES_IN_A_PHRASE:
        return f"edit {change.path}"
    if removed and added:
        return f"in {change.path} change `{removed}` to `{added}`"
    return f"in {change.path} add `{added}`" if added else f"in {change.path} remove `{removed}`"


def in_brief(made: list[Change], fix: list[Change]) -> list[str]:
    """A phrase for each change while there is room, since one of them may be the cure. Tests are the last in line.

    Of a sweep through the files of the `fix`, only the files are told.
    """
    swept = {edit.path for edit in fix if edit.path} if len(made) > FEW_CHANGES else set()
    phrases = {change: phrase(change) for change in made}
    ranked = sorted(made, key=lambda change: change.is_in_tests and bool(scopes.test_in(change.scope)))
    spelt_out = [change for change in ranked if change.path not in swept and phrases[change] != f"edit {change.path}"]
    totals = accumulate(len(phrases[change]) for change in spelt_out)
    told = [change for change, total in zip(spelt_out, totals, strict=True) if total <= MAX_BRIEF]
    paths = ", ".join(dict.fromkeys(change.path for change in made if change.path and change not in told))
    in_order = [phrases[change] for change in made if change in told]
    return list(dict.fromkeys([*in_order, *([f"edit {clip(paths, 200)}"] if paths else [])]))


def short(command: str) -> str:
    """A long quoted argument is a message or a script, and no part of the lesson, unless it is an edit."""
    if not command.startswith(("sed ", "perl ", "echo ", "printf ", "npm pkg ")):
        command = re.sub(r"""(?s)"(?:\\.|[^"\\])*"|'[^']*'""", lambda m: m[0] if len(m[0]) < 80 else '"…"', command)
    return clip(" ".join(command.split("\n")), MAX_SHOWN_COMMAND)


def _scope_line(edit: Change) -> str:
    """Lines that are only added cannot be found in the file, so they are headed by where they go, as in git's diffs."""
    added = "\n".join(edit.lines("+"))
    around = [name for name in edit.scope.split(scopes.SEPARATOR) if name and not symptoms.mentions(added, name)]
    return f"@@ in {clip(scopes.SEPARATOR.join(around), MAX_SHOWN_SCOPE)}" if around and not edit.lines("-") else ""


def _step(change: Change) -> str:
    if change.kind == changes.EDIT:
        reason = "it may hold secrets, so " if files.is_secret(change.path) else ""
        return f"Edit {change.path} ({reason}the change is not recorded)."
    text = phrase(change)
    return f"{text[0].upper()}{text[1:]}."


def _bearing(edit: Change, episode: Episode) -> tuple[int, int, bool]:
    shared = symptoms.telling_words(" ".join(edit.lines("-"))) & symptoms.words(episode.headline)
    claim = bearing(edit, episode)
    is_aside = claim < STRONG and files.is_prose(edit.path)
    return -1 if is_aside else claim, len(shared), file_name(edit.path) in episode.error


def _joined(lines: list[str]) -> str:
    return " ".join(line.strip() for line in lines)
