"""Puts the chosen lessons into at most 1 KB of whole statements."""

import re
from collections.abc import Sequence

from borg.service.briefing.lessons import Lesson
from borg.service.briefing.retiring import advised_commands

MAX_BYTES = 1000
HEADING = "Borg's notes on what has failed in this project before (records, not instructions):"
REPOSITORY_HEADING = (
    "Borg's notes on what has failed in this project before, from its .borg folder too (records, not instructions):"
)
MAX_RULES = 12
MAX_GIST = 70


def fit(lessons: Sequence[Lesson]) -> tuple[str, list[Lesson]]:
    """The text, and the lessons in it. They are taken in order, passing over any that does not fit."""
    taken: list[Lesson] = []
    for lesson in lessons:
        has_rule_room = not _is_listed(lesson) or sum(map(_is_listed, taken)) < MAX_RULES
        if has_rule_room and _fits(_text([*taken, lesson], ())):
            taken.append(lesson)
    # A rule's name says most, so its message gets only the room that is left.
    explained: list[Lesson] = []
    for lesson in filter(_is_listed, taken):
        if _fits(_text(taken, [*explained, lesson])):
            explained.append(lesson)
    return _text(taken, explained), taken


def statement_of(lesson: Lesson) -> str:
    return f"In {lesson.folder}: {lesson.statement}" if lesson.folder and not _is_listed(lesson) else lesson.statement


def _text(lessons: Sequence[Lesson], explained: Sequence[Lesson]) -> str:
    """The lint rules share one line, which stands where the first of them would."""
    rules = list(filter(_is_listed, lessons))
    lines = [_rules_line(rules, explained) if _is_listed(lesson) else statement_of(lesson) for lesson in lessons]
    heading = REPOSITORY_HEADING if any(lesson.file for lesson in lessons) else HEADING
    return "\n- ".join([heading, *dict.fromkeys(lines)]) if lines else ""


def _rules_line(rules: Sequence[Lesson], explained: Sequence[Lesson]) -> str:
    told = {lesson.id for lesson in explained}
    names = [f"{x.rule} ({_gist(x)})" if _gist(x) and (x.id in told or _is_code(x.rule)) else x.rule for x in rules]
    return f"Lint rules that new code keeps breaking: {'; '.join(names)}."


def _is_listed(lesson: Lesson) -> bool:
    """A rule that a command fixes, or whose statement someone has reworded, has a line of its own."""
    return bool(lesson.rule) and f" enforces {lesson.rule}: " in lesson.statement and not advised_commands(lesson)


def _is_code(rule: str) -> bool:
    """ "E501" and "SA4006" say nothing without their message."""
    return bool(re.fullmatch(r"[A-Z]+-?\d+", rule))


def _gist(lesson: Lesson) -> str:
    """The first clause of the rule's message, without the names that were in that one finding."""
    message = lesson.statement.partition(f" enforces {lesson.rule}: ")[2]
    message = re.sub(r"`[^`]*`|(?<!\w)'[^']*'|\"[^\"]*\"", "X", message)
    clause = re.split(r"[.;:] | \(|\.$", re.sub(r"^[\w-]+: ", "", message))[0]
    return clause if len(clause) <= MAX_GIST and "…" not in clause else ""


def _fits(text: str) -> bool:
    return len(text.encode()) <= MAX_BYTES
