"""Whether the command that a lesson says will fail has passed since."""

from pathlib import Path

from borg.capture.shell import parse
from borg.store import passes
from borg.trace.fields import LessonKind, TraceLike, extras


def passed_since(trace: TraceLike, moment: str, home: Path, project_id: str) -> str:
    """The command if it has, or else "". Hooks watch for it from now on."""
    lesson = extras(trace).get("lesson")
    if not lesson or lesson["kind"] not in (LessonKind.DETOUR, LessonKind.KNOWN_FAILURE):
        return ""
    if len(parts := parse(lesson.get("command", ""))) != 1:
        return ""
    is_program_missing = any(key.startswith("missing:") for key in lesson.get("keys", ()))
    words = (*parts[0].prefix, parts[0].path) if is_program_missing else parts[0].words
    passes.watch(home, words)
    return " ".join(words) if passes.last(home, words, project_id, lesson.get("folder", "")) > moment else ""
