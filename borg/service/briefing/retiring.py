"""Finds the lessons that no longer hold in a checkout. Silence retires none: a lesson that works stops recurring."""

import posixpath
import re
from collections.abc import Iterator
from dataclasses import replace
from functools import lru_cache
from pathlib import Path

from borg.project.checkout import Checkout
from borg.service.briefing.lessons import Lesson
from borg.service.core.passed_commands import passed_since
from borg.text import digest
from borg.trace.fields import LessonKind

# A task's name and the files that may define it: "pnpm run test:unit", "make seed-periods".
_TASKS = (
    (r"(?:npm|pnpm|yarn|bun) run ([\w:.-]+)(?: |$)(?!.*(?:--workspace|--filter|--prefix|-w\b))", "package.json"),
    (r"make ([a-z][\w-]*)$", "Makefile"),
)
# As capture words an edit: "in setup.cfg change `a` to `b`", "in setup.cfg add `b`".
_EDIT = r"\bin (\S+) (?:change `([^`]*)` to|add) `([^`]*)`"
_SCRIPT = r"(?:(?:ba)?sh |python3? |node )?((?:\./|bin/|scripts/)[\w./-]+)"
_LOCK_FILES = ("package-lock.json", "yarn.lock", "pnpm-lock.yaml", "bun.lock", "bun.lockb", "poetry.lock", "uv.lock")
_LINTER_SETTINGS = r"(?i).*(?:lint|golangci|biome|ruff|flake8|rubocop|clippy|mypy).*|pyproject\.toml|setup\.cfg"
# The rule's own line in a linter's settings: `"no-console": "off"`, `no-console: 0`.
_SWITCHED_OFF = r"""["']?\s*[:=]\s*\[?\s*["']?(?:off|allow|0)\b"""

Baselines = dict[str, list[str]]


def review(lessons: list[Lesson], checkout: Checkout, baselines: Baselines) -> tuple[list[Lesson], Baselines]:
    """The lessons with `retired` filled in, and the baselines to keep for next time.

    A baseline is what a lesson rested on when it was last met. To meet it again sets a new one.
    """
    reviewed, kept = [], {}
    for lesson in lessons:
        facts = _facts(lesson, checkout)
        then = baselines.get(lesson.identity, [])
        if then[:1] != [lesson.last_met]:
            then = [lesson.last_met, *facts]
        if then[1:]:
            kept[lesson.identity] = then
        changed = "" if set(then[1:]) <= set(facts) else "a file or setting that it rests on has changed"
        reason = lesson.retired or _contradiction(lesson, lessons) or next(_misfits(lesson, checkout), changed)
        reviewed.append(replace(lesson, retired=reason))
    return reviewed, kept


def unless_passed_since(lesson: Lesson, home: Path, project_id: str) -> Lesson:
    """Retire a lesson that says a command fails here, if that command has passed since the lesson was last met."""
    command = "" if lesson.retired else passed_since(lesson.trace, lesson.last_met, home, project_id)
    return replace(lesson, retired=f"`{command}` has passed since") if command else lesson


def _contradiction(lesson: Lesson, lessons: list[Lesson]) -> str:
    """A later lesson of this home says that the command which this one advises fails in its turn."""
    advised = lesson.advised_commands if lesson.kind == LessonKind.DETOUR else []
    for other in lessons if advised else ():
        is_later = other.is_own and not other.retired and other.last_met > lesson.last_met
        if is_later and other.kind == LessonKind.DETOUR and other.folder == lesson.folder and other.command in advised:
            return f"`{other.command}` has failed since"
    return ""


def _misfits(lesson: Lesson, checkout: Checkout) -> Iterator[str]:
    """What the files show by themselves, as they must in a fresh clone."""
    for path in _files_used(lesson):
        if checkout.has_tracked_files and not checkout.exists(path):
            yield f"{path} is gone"
    for key in lesson.keys:
        if key.startswith("path:") and checkout.exists(path := key.removeprefix("path:")):
            yield f"{path} exists now"
    for command in lesson.advised_commands:
        for pattern, name in _TASKS:
            text = checkout.text(path := posixpath.join(lesson.folder, name))
            has_tasks = '"scripts"' in text or (name == "Makefile" and text and not re.search(r"include |%|\):", text))
            if has_tasks and (task := re.match(pattern, command)) and task[1] not in text:
                yield f"{path} no longer has {task[1]}"
    yield from _edit_misfits(lesson, checkout)
    settings = _settings_of_rule(lesson, checkout)
    if settings and all(re.search(_SWITCHED_OFF, line) for line in settings):
        yield "the linter's settings switch it off"


def _edit_misfits(lesson: Lesson, checkout: Checkout) -> Iterator[str]:
    edits = re.findall(_EDIT, lesson.statement)
    made = 0
    for path, old, new in edits:
        text = " ".join(checkout.text(path).split())
        if new in text and (not old or old in new or old not in text):
            made += 1
        elif text and old not in text and checkout.has_tracked_files:
            yield f"{path} no longer reads as it did"
    if edits and made == len(edits) and not lesson.advised_commands:
        yield "its edit has been made in this checkout"


def _files_used(lesson: Lesson) -> list[str]:
    """Files that a fresh clone must have. One that a lesson adds to or deletes may well be absent."""
    if lesson.kind == LessonKind.HABIT:
        paths = lesson.details.get("rests_on", [])
    else:
        paths = [path for path, old, _ in re.findall(_EDIT, lesson.statement) if old]
        scripts = [re.match(_SCRIPT, command) for command in lesson.advised_commands]
        paths += [posixpath.join(lesson.folder, script[1]) for script in scripts if script]
    is_generated = r"(?:^|/)(?:node_modules|\.?venv|dist|build|target)/"
    return [posixpath.normpath(path) for path in paths if not re.search(rf"^[/~]|\.\./|{is_generated}", path)]


def _facts(lesson: Lesson, checkout: Checkout) -> list[str]:
    """Digests of what is true now, and must stay true for the lesson to hold."""
    paths = _files_used(lesson)
    if lesson.kind == LessonKind.RECIPE or lesson.details.get("goal") == "install":
        paths += [posixpath.join(lesson.folder, name) for name in _LOCK_FILES]
    facts = [path for path in paths if checkout.exists(path)]
    for path, old, new in re.findall(_EDIT, lesson.statement):
        text = " ".join(checkout.text(path).split())
        facts += [f"{path} has the line to edit"] if old and (old in text or new in text) else []
    if lesson.rule and _linter_settings(checkout):
        facts.append(" ".join(["settings:", *_settings_of_rule(lesson, checkout)]))
    return [digest(fact)[:12] for fact in facts]


def _settings_of_rule(lesson: Lesson, checkout: Checkout) -> list[str]:
    """The lines that name the rule in the linters' settings, each from that name on."""
    if not lesson.rule:
        return []
    named = rf"(?<![\w-]){re.escape(lesson.rule.rpartition('/')[2])}(?![\w-]).{{0,12}}"
    lines = [line for path in _linter_settings(checkout) for line in re.findall(named, checkout.text(path))]
    return sorted({line.strip(" ,\r") for line in lines})


@lru_cache(maxsize=1)
def _linter_settings(checkout: Checkout) -> list[str]:
    return [path for path in checkout.root_files if re.fullmatch(_LINTER_SETTINGS, path) and "cache" not in path]
