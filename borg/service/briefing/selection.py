"""Decides which lessons are worth saying before anything has failed, and why each of the others is not."""

import re
from collections.abc import Sequence
from enum import StrEnum
from typing import NamedTuple

from borg.capture import files, goals
from borg.project.instructions import Line
from borg.service.briefing.lessons import Lesson
from borg.store.lessons import Choice
from borg.trace.fields import LessonKind, fix_of

PROVEN_CONVERSATIONS = 2
# Two wrong guesses at a source file tend to come from one piece of work, which soon ends.
PROVEN_SOURCE_PATH_CONVERSATIONS = 3
COSTLY_CALLS = 8
MAX_STATEMENT_BYTES = 320
MAX_RECIPE_BYTES = 800
# The mark of a cut, the scrubber's placeholders, and a temporary file.
_INCOMPLETE = r"…|\[REDACTED|/USER/|(?<![\w=])/tmp/\S+\.\w"
# "...: edit src/cart.ts, then run `npm test`."
_UNTOLD_EDIT = r"(?:: |; |then )edit \S+(?:[,;] |\.$)"
_GIT_STATE = r"git (?!config|submodule|lfs|-c )|rm .*\.git/"
_SHOWN_FIELDS = ("id", "kind", "statement", "error", "folder", "conversations", "calls", "last_met", "file", "choice")


class State(StrEnum):
    BRIEFED = "briefed"
    NO_ROOM = "no room"
    ALREADY_SAID = "already said"
    UNPROVEN = "unproven"
    HINT_ONLY = "hint only"
    MUTED = "muted"
    RETIRED = "retired"


class Standing(NamedTuple):
    lesson: Lesson
    state: State
    reason: str = ""

    def to_dict(self) -> dict[str, object]:
        shown = {name: getattr(self.lesson, name) for name in _SHOWN_FIELDS}
        return shown | {"state": self.state, "reason": self.reason}


def select(lessons: Sequence[Lesson], instructions: Sequence[Line]) -> list[Standing]:
    """Each lesson's standing, in the same order. Those that may be briefed are NO_ROOM until they are given some."""
    standings = []
    subjects: dict[str, Lesson] = {}
    # Where a linter keeps failing, one more of its rules is likely to, and its name costs a few bytes.
    linters = {lesson.command for lesson in lessons if lesson.is_bare_rule and is_proven(lesson) and not lesson.retired}
    for lesson in lessons:
        has_proof = is_proven(lesson) or (lesson.is_bare_rule and lesson.command in linters)
        standing = _standing(lesson, instructions, has_proof)
        if standing.state in (State.NO_ROOM, State.ALREADY_SAID):
            rival = next((subjects[subject] for subject in _subjects(lesson) if subject in subjects), None)
            if rival and lesson.choice != Choice.PINNED:
                standing = Standing(lesson, State.ALREADY_SAID, f"lesson {rival.id[:8]} covers it")
            else:
                subjects |= dict.fromkeys(_subjects(lesson), lesson)
        standings.append(standing)
    return standings


def in_order_of_claim(standings: Sequence[Standing]) -> list[Lesson]:
    """The lessons that may be briefed. A rule that was broken only once gets the room that the others leave."""
    waiting = [standing.lesson for standing in standings if standing.state == State.NO_ROOM]
    return sorted(waiting, key=lambda lesson: lesson.choice != Choice.PINNED and not is_proven(lesson))


def _standing(lesson: Lesson, instructions: Sequence[Line], has_proof: bool) -> Standing:
    if lesson.choice == Choice.MUTED:
        return Standing(lesson, State.MUTED)
    if lesson.choice == Choice.PINNED and not lesson.is_withdrawn:
        return Standing(lesson, State.NO_ROOM)
    if lesson.retired:
        return Standing(lesson, State.RETIRED, lesson.retired)
    if not has_proof:
        return Standing(lesson, State.UNPROVEN, "too few conversations have met it")
    if reason := _why_only_a_hint(lesson):
        return Standing(lesson, State.HINT_ONLY, reason)
    if line := _line_that_says(lesson, instructions):
        return Standing(lesson, State.ALREADY_SAID, f"{line.file}:{line.number} says it")
    return Standing(lesson, State.NO_ROOM)


def is_proven(lesson: Lesson) -> bool:
    """It was met twice, or it cost much, or someone has committed it to the repository."""
    is_source_path = lesson.kind == LessonKind.HABIT and _rests_on_source_code(lesson)
    needed = PROVEN_SOURCE_PATH_CONVERSATIONS if is_source_path else PROVEN_CONVERSATIONS
    return lesson.conversations >= needed or (lesson.is_own and _was_costly(lesson)) or bool(lesson.file)


def _rests_on_source_code(lesson: Lesson) -> bool:
    return any(map(files.is_code, lesson.details.get("rests_on", ())))


def _was_costly(lesson: Lesson) -> bool:
    """A whole chain of fixes, or a long way to a command that gets the checks running. A long edit is other work."""
    if lesson.kind == LessonKind.KNOWN_FAILURE:  # An agent stashed its work to prove that.
        return "stashed" in fix_of(lesson.trace)
    is_command = bool(lesson.advised_commands) and not lesson.details.get("rests_on")
    is_set_up = is_command and lesson.details.get("goal") in (goals.INSTALL, goals.BUILD, *goals.CHECKS)
    return lesson.kind == LessonKind.RECIPE or (is_set_up and lesson.trace.get("tool_calls", 0) >= COSTLY_CALLS)


def _why_only_a_hint(lesson: Lesson) -> str:
    """A statement is given whole or not at all, and only if it is of use before the error."""
    advised = lesson.advised_commands
    limit = MAX_RECIPE_BYTES if lesson.kind == LessonKind.RECIPE else MAX_STATEMENT_BYTES
    if len(lesson.statement.encode()) > limit:
        return "it is too long for a briefing"
    if any(re.search(_INCOMPLETE, text) for text in (*advised, *lesson.details.get("rests_on", ()))):
        return "a part of its command or path was cut, scrubbed or temporary"
    if lesson.kind in (LessonKind.FIX, LessonKind.RECIPE) and re.search(_UNTOLD_EDIT, lesson.statement):
        return "its edit cannot be told in one line"
    # Such an edit is committed with the work that it belonged to, and no later checkout needs it.
    if lesson.kind != LessonKind.HABIT and not lesson.file and _rests_on_source_code(lesson):
        return "it edits source code"
    if lesson.file or not advised:
        return ""
    if any(files.is_scratch(word) for word in lesson.command.split() if re.fullmatch(r"[\w./-]+\.\w+", word)):
        return "it is about a scratch script"
    if lesson.kind == LessonKind.FIX and all(re.match(_GIT_STATE, command) for command in advised):
        return "it mends the state that git was in at the time"
    if lesson.kind == LessonKind.FIX and advised == [lesson.error.strip()]:
        return "its error already says what to run, and not when"
    only_asks = all(re.search(r" (?:--help|-h|help)$", command) for command in advised)
    return "it only asks for help text" if only_asks else ""


def _subjects(lesson: Lesson) -> list[str]:
    """Two lessons with a subject in common would say the same, or give rival advice."""
    return [f"{lesson.folder} {subject}" for subject in (*lesson.keys, *lesson.advised_commands, lesson.error)]


def _line_that_says(lesson: Lesson, instructions: Sequence[Line]) -> Line | None:
    """The line with the first of the lesson's essential phrases, if the instructions have them all."""
    phrases = _essential_phrases(lesson)
    lines = [next((line for line in instructions if _has_phrase(line, phrase, lesson)), None) for phrase in phrases]
    whole = (line for line in instructions if lesson.statement.rstrip(".") in " ".join(line.text.split()))
    return lines[0] if lines and all(lines) else next(whole, None)


def _essential_phrases(lesson: Lesson) -> list[str]:
    edits = re.findall(r"\b(?:to|add) `([^`]+)`", lesson.statement)
    if lesson.kind == LessonKind.DETOUR and lesson.advised_commands:
        return [_as_far_as_it_differs(lesson.advised_commands[-1], lesson.command)]
    if advice := lesson.advised_commands + edits:
        return advice
    if lesson.rule:
        return [lesson.rule.rpartition("/")[2]]
    if lesson.kind == LessonKind.KNOWN_FAILURE:
        return [re.split(r"::|:| > ", key)[-1] for key in lesson.keys if key.startswith("test:")]
    if lesson.kind == LessonKind.HABIT:
        return list(lesson.details.get("rests_on", ()))
    fix = lesson.statement.partition('": ')[2].rstrip(".")
    return re.findall(r"`([^`]+)`", fix) or [fix] * bool(fix)


def _as_far_as_it_differs(working: str, failing: str) -> str:
    """`uv run pytest` of `uv run pytest -q tests`, if it was `pytest -q tests` that failed."""
    words = working.split()
    new = [number for number, word in enumerate(words) if word not in failing.split()]
    return " ".join(words[: new[-1] + 2]) if new else working


def _has_phrase(line: Line, phrase: str, lesson: Lesson) -> bool:
    text = " ".join(line.text.split())
    if phrase not in text or not re.search(rf"(?<![\w-]){re.escape(phrase)}(?![\w:-]\w|\w)", text):
        return False
    # A rule may be named by an ordinary word, such as "unused".
    if lesson.rule and phrase.isalpha():
        return f"`{phrase}`" in text or "lint" in text.lower()
    # `slim yarn lint` holds `yarn lint`, and says the opposite.
    return not (phrase in lesson.command != phrase and phrase not in text.replace(lesson.command, ""))
