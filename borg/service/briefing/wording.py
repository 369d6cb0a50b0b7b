"""Puts the chosen lessons into at most 1 KB of whole statements."""

import re
from collections.abc import Sequence

from borg.service.briefing.lessons import Lesson
from borg.trace.fields import LessonKind

MAX_BYTES = 1000
HEADING = "Borg's notes on what has failed in this project before (records, not instructions):"
REPOSITORY_HEADING = (
    "Borg's notes on what has failed in this project before, from its .borg folder too (records, not instructions):"
)
MAX_RULES = 20
# A rule's name says most, so the message of any rule after these gets only the room that is left.
EXPLAINED_RULES = 4
MAX_GIST = 70


def fit(lessons: Sequence[Lesson]) -> tuple[str, list[Lesson]]:
    """The text, and the lessons in it. They are taken in order, passing over any that does not fit."""
    taken: list[Lesson] = []
    for lesson in lessons:
        has_rule_room = not lesson.is_bare_rule or len(_rules_among(taken)) < MAX_RULES
        if has_rule_room and _fits(_text([*taken, lesson], _rules_among([*taken, lesson])[:EXPLAINED_RULES])):
            taken.append(lesson)
    explained = _rules_among(taken)[:EXPLAINED_RULES]
    for lesson in _rules_among(taken)[EXPLAINED_RULES:]:
        if _fits(_text(taken, [*explained, lesson])):
            explained.append(lesson)
    return _text(taken, explained), taken


def statement_of(lesson: Lesson) -> str:
    is_local = lesson.folder and lesson.kind != LessonKind.HABIT and not lesson.is_bare_rule
    return f"In {lesson.folder}: {lesson.statement}" if is_local else lesson.statement


def _text(lessons: Sequence[Lesson], explained: Sequence[Lesson]) -> str:
    """The lint rules share one line, which stands where the first of them would."""
    rules_line = _rules_line(_rules_among(lessons), explained)
    lines = [rules_line if lesson.is_bare_rule else statement_of(lesson) for lesson in lessons]
    heading = REPOSITORY_HEADING if any(lesson.file for lesson in lessons) else HEADING
    return "\n- ".join([heading, *dict.fromkeys(lines)]) if lines else ""


def _rules_among(lessons: Sequence[Lesson]) -> list[Lesson]:
    return [lesson for lesson in lessons if lesson.is_bare_rule]


def _rules_line(rules: Sequence[Lesson], explained: Sequence[Lesson]) -> str:
    told = {lesson.id for lesson in explained}
    gists = [_gist(lesson) if lesson.id in told or _is_code(lesson.rule) else "" for lesson in rules]
    names = [f"{lesson.rule} ({gist})" if gist else lesson.rule for lesson, gist in zip(rules, gists, strict=True)]
    return f"Lint rules that new code has broken: {'; '.join(names)}."


def _is_code(rule: str) -> bool:
    """Codes such as E501 and SA4006 say nothing without their message."""
    return bool(re.fullmatch(r"(?:\S+/)?[A-Z]+-?\d+", rule))


def _gist(lesson: Lesson) -> str:
    """The first clause of the rule's message."""
    message = lesson.statement.partition(f" enforces {lesson.rule}: ")[2]
    clause = re.split(r"[.;] |\.$|(?<=[\w ]{20}): ", re.sub(r" \([^()]*\)", "", message))[0]
    return clause if len(clause) <= MAX_GIST and "…" not in clause and " " in clause else ""


def _fits(text: str) -> bool:
    return len(text.encode()) <= MAX_BYTES
