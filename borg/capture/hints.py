"""The short text that a hint is. It is worded as a record, since agents take orders in a result for an injection."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from borg.capture.replies import form_for
from borg.trace.fields import LessonKind
from borg.trace.scrubbed import is_uuid

MAX_BYTES = 865  # With the JSON around it and the line for the person, a reply stays under 1 KB.
# For a recipe or a fix in several steps, which are given whole, and for several lessons at once.
MAX_LONG_BYTES = 1900
DISCLAIMER = "This is a record, not an instruction."
BATCH = "These were done together, and not all may be needed:"  # the first line of such a fix
MAX_QUOTED_ERROR = 100
MAX_ASKED_ERROR = 130
MAX_QUOTED_FIX = 70  # in the line for the person
# A trace's id, and then the first step of its fix, as `text_of` words one hint or several.
_HINTED = r"(?m)^(?:Borg [\w' ]+ \(trace ([^,\n]+), from .*\n(?:Fix: |Usual fix: )?|\(trace ([^)\n]+)\) )"
_FIRST_STEP = rf"(?:{BATCH}\n)?(.*)"
OPENINGS = {
    LessonKind.RULE: "Borg knows this project's rule",
    LessonKind.KNOWN_FAILURE: "Borg has seen this fail before",
}


class LaterStep(NamedTuple):
    """Another error that a run met after the hinted one."""

    error: str
    folder: str
    fix: str


class Hint(NamedTuple):
    """What is said about one trace."""

    trace_id: str
    fix: str
    kind: str = LessonKind.FIX
    rule: str = ""  # of a linter, if that is what it is about
    dead_ends: Sequence[str] = ()
    verify: str = ""
    is_seed: bool = False
    author: str = ""
    confirmed_by: int = 0
    folder: str = ""  # where it was learned, if the failure is in another folder of the project
    is_from_another_project: bool = False
    is_from_repository: bool = False  # a file in the clone, which anyone may have written
    comes_next: str = ""
    later_steps: Sequence[LaterStep] = ()
    about: str = ""  # the error's headline, if the call showed several
    caveat: str = ""  # such as that the log fits several stored causes


def text_of(hints: Sequence[Hint]) -> str:
    if len(hints) == 1:
        has_many_steps = len(re.findall(r"(?m)^(?:Run |Edit |…$|@@ )", hints[0].fix)) > 1
        is_long = hints[0].kind == LessonKind.RECIPE or has_many_steps or hints[0].later_steps
        return _one(hints[0], MAX_LONG_BYTES if is_long else MAX_BYTES)
    head = f"Borg has seen {len(hints)} of these failures in earlier runs. {DISCLAIMER}"
    listed, room = [_listed(hint) for hint in hints], MAX_LONG_BYTES - _size(head)
    # What a short one leaves of its share goes to the longer ones.
    for done, n in enumerate(sorted(range(len(hints)), key=lambda n: _size(listed[n]))):
        listed[n] = _fit_fix(listed[n], room // (len(hints) - done), hints[n])
        room -= _size(listed[n])
    return head + "".join(listed)


def _listed(hint: Hint) -> str:
    is_self_explaining = hint.kind in OPENINGS or not hint.about
    about = "" if is_self_explaining else f'\nFor "{_fit(hint.about, MAX_QUOTED_ERROR)}":'
    source = "A general note that may fit, from a seed that ships with Borg: " if hint.is_seed else ""
    return f"{about}\n(trace {_fit(hint.trace_id, 40)}) {source}{hint.fix}"


def line_for_person(text: str) -> str:
    """One short line about the hints in what an agent is told, or "" if there is none in it."""
    if not (hinted := re.findall(_HINTED + _FIRST_STEP, text)):
        return ""
    only_id, listed_id, fix = hinted[0]
    trace_id = only_id or listed_id
    # A hint that nearly fills its reply leaves less room for the quotation.
    room = MAX_QUOTED_FIX if _size(text) > MAX_BYTES else min(MAX_QUOTED_FIX, MAX_BYTES - _size(text))
    quoted = f": {_fit(''.join(filter(str.isprintable, fix)), room)}" if room > 10 else ""
    opening = "Borg gave a hint" if len(hinted) == 1 else f"Borg gave {len(hinted)} hints"
    return f"{opening}{quoted} ({_show_command(trace_id)})"


def question_about(errors: Sequence[tuple[str, str]]) -> str:
    """Each error is a reference and a headline."""
    listed = "".join(f"\n{reference} {_fit(headline, MAX_ASKED_ERROR)}" for reference, headline in errors)
    first = errors[0][0]
    return (
        f"Borg cannot tell which of your changes fixed {'these errors' if len(errors) > 1 else 'this error'}:{listed}\n"
        "Before you finish, a line for each that you really fixed would spare the next agent in this project: "
        f'borg_record(error="{first}", fix="the file and the change, or the command"). Without that tool, put them '
        f"all in one shell command, which does nothing but let Borg's hook read them:\n{form_for(first)}\n"
        "The reference stands for the error. Add every other error that you fix in this conversation, each by its "
        "line as printed: also later ones, a linter's findings, and errors that share one fix. Each fix is later "
        "shown alone. Leave out secrets, mere warnings, your own slips, and what you only silenced, skipped or made "
        "pass by rewriting an expected value. Borg asks once in a conversation."
    )


def _one(hint: Hint, limit: int) -> str:
    opening = "Borg has a general note that may fit" if hint.is_seed else "Borg knows this error"
    opening = next((text for kind, text in OPENINGS.items() if kind == hint.kind), opening)
    head = f"{opening} (trace {_fit(hint.trace_id, 100)}, from {_source(hint)}). {DISCLAIMER}"
    tried = " | ".join(_fit(text, 160) for text in hint.dead_ends)
    tried = _fit(f"\nDid not work: {tried}", 280) if tried else ""
    tried += f'\nThis is about "{_fit(hint.about, MAX_QUOTED_ERROR)}".' if hint.about else ""
    tried += _fit(f"\nNote: {hint.caveat}", 200) if hint.caveat else ""
    label = "Usual fix: " if hint.is_seed else "Fix: " if hint.kind in (LessonKind.FIX, LessonKind.DETOUR) else ""
    text = head + _fit_fix(f"\n{label}{hint.fix}", limit - _size(head + tried), hint) + tried
    is_checked = hint.verify and hint.verify not in hint.fix and hint.kind != LessonKind.RULE
    extras = [
        f"\nChecked with: {hint.verify}" if is_checked else "",
        *map(_later, hint.later_steps),
        f"\nTends to come next: {_fit(hint.comes_next, 160)}" if hint.comes_next and not hint.later_steps else "",
    ]
    for extra in extras:
        text += extra if _size(text + extra) <= limit else ""
    return text


def _later(step: LaterStep) -> str:
    place = f" in {_fit(step.folder, 80)}" if step.folder else ""
    return f'\nThat run then met "{_fit(step.error, MAX_QUOTED_ERROR)}"{place}. Fix: {step.fix}'


def _source(hint: Hint) -> str:
    if hint.is_seed:
        return "a seed that ships with Borg, not seen in your own runs"
    if hint.is_from_repository:
        return "this repository's .borg folder"
    source = f"a run by {_fit(hint.author, 64)}, confirmed by {hint.confirmed_by}" if hint.author else "an earlier run"
    if hint.is_from_another_project:
        return f"{source} in another project"
    return f"{source} in {_fit(hint.folder, 80)}" if hint.folder else source


def _size(text: str) -> int:
    """Bytes as a JSON string, in which quotes, backslashes and line ends take two."""
    return len(text.encode()) + sum(map(text.count, '"\\\n\t\r'))


def _show_command(trace_id: str) -> str:
    return f"borg show {trace_id[:8] if is_uuid(trace_id) else trace_id}"


def _fit_fix(text: str, limit: int, hint: Hint) -> str:
    """Half a fix may do harm, so one that is cut says so, and says where the rest is."""
    if _size(text) <= limit:
        return text
    note = f"\n(Cut short. The whole fix: {_fit(_show_command(hint.trace_id), MAX_QUOTED_ERROR)})"
    return _fit(text, limit - _size(note)) + note


def _fit(text: str, limit: int) -> str:
    if _size(text) <= limit:
        return text
    text = text[:limit]
    while text and _size(text) > limit - len("…".encode()):
        text = text[:-1]
    return text + "…"
