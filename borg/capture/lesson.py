"""What an episode taught, and the trace that holds it."""

import re
from dataclasses import dataclass, field
from typing import Any

from borg.capture.episode import Episode
from borg.capture.shell import parse
from borg.capture.wording import short
from borg.trace.fields import LessonKind

TECHNOLOGIES = {
    "python": r"python|pip|pytest|uv|poetry|ruff|mypy|pyright|ty|tox|.*\.py",
    "node": r"node|npm|pnpm|yarn|bun|tsc|jest|vitest|eslint|prettier|biome",
    "go": r"go|gofmt|golangci-lint",
    "rust": r"cargo|rustc",
    "java": r"mvn|gradlew?|javac?",
    "git": r"git|gh",
    "docker": r"docker.*",
}


@dataclass
class Lesson:
    """The fields of the same names are described under `borg.lesson` in the trace format."""

    kind: LessonKind
    identity: str
    statement: str
    steps: list[str]  # the fix in full
    also: list[str] = field(default_factory=list)
    dead_ends: list[str] = field(default_factory=list)
    keys: list[str] = field(default_factory=list)
    wrong_words: list[str] = field(default_factory=list)
    right_words: list[str] = field(default_factory=list)
    rests_on: list[str] = field(default_factory=list)
    summary: str = ""  # the steps in one line
    travels: bool = False
    needs_second_sighting: bool = False  # one conversation is too little evidence for it
    is_unsure: bool = False  # the agent could tell the fix better: it is a guess, or too long for a hint


def trace_of(episode: Episode, lesson: Lesson) -> dict[str, Any]:
    """The fields of the trace that the episode itself decides."""
    programs = [part.program for part in parse(episode.command)]
    technology = next((n for n, known in TECHNOLOGIES.items() if any(re.fullmatch(known, p) for p in programs)), "")
    described = {
        "kind": lesson.kind.value,
        "identity": lesson.identity,
        "statement": lesson.statement,
        "goal": episode.goal,
        "command": short(episode.command),
        "folder": episode.folder,
        "rests_on": lesson.rests_on,
        "keys": lesson.keys,
        "wrong_words": lesson.wrong_words,
        "right_words": lesson.right_words,
    }
    also = [f"Also done, and perhaps not needed: {'; '.join(lesson.also)}."] if lesson.also else []
    return {
        "task_description": f"{'Calling' if episode.tool else 'Running'} `{short(episode.command)}`",
        "outcome": "partial" if lesson.kind == LessonKind.KNOWN_FAILURE else "success",
        "source": "auto",
        **({"technology": technology} if technology else {}),
        "tool_calls": episode.calls,
        "errors_encountered": [episode.error if lesson.keys else episode.whole_error, *episode.other_views.values()],
        "approach_summary": "\n".join([*lesson.steps, *also]),
        "dead_ends": lesson.dead_ends,
        **({"verify": short(episode.verify)} if episode.verify and lesson.kind != LessonKind.HABIT else {}),
        "borg": {
            "origin": "captured",
            "scope": "global" if lesson.travels else "project",
            "environment": episode.environment,
            "lesson": {name: value for name, value in described.items() if value},
        },
    }
