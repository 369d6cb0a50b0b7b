"""What a trace's fields mean, for a trace that has been through `normalise`."""

import json
import re
import unicodedata
from collections.abc import Mapping
from datetime import datetime
from enum import StrEnum
from typing import TYPE_CHECKING, Any

from borg.text import digest, timestamp

if TYPE_CHECKING:
    from borg.trace.shape import Extras as Extras
    from borg.trace.shape import TraceDict as TraceDict
else:  # At run time a TypedDict is a dict. Importing the real ones would load pydantic in every hook.
    Extras = TraceDict = dict

# Any other JSON object, such as an answer, or a trace that is still being put together.
Document = dict[str, Any]
# For a function that only reads a trace, and so takes either.
TraceLike = Mapping[str, Any]

MAX_ID_LENGTH = 500
SEED_SOURCES = ("seed_pack", "golden_seed", "curated")
STANDARD_SOURCES = (*SEED_SOURCES, "auto")
# Fields under `borg` that the store keeps in their own tables and columns, and puts back on export.
HISTORY = ("ratings", "confirmations", "status", "stale", "history", "followed_by", "log")
_LESSON_FIELDS_OF_FIX = ("statement", "rests_on", "right_words")


class Outcome(StrEnum):
    SUCCESS = "success"
    FAILURE = "failure"
    PARTIAL = "partial"


class Status(StrEnum):
    """Only an active trace is served."""

    ACTIVE = "active"
    SUPERSEDED = "superseded"
    DISPUTED = "disputed"
    DISCARDED = "discarded"
    HELD = "held"


class Origin(StrEnum):
    RECORDED = "recorded"
    CAPTURED = "captured"
    IMPORTED = "imported"


class Scope(StrEnum):
    GLOBAL = "global"
    PROJECT = "project"


class LessonKind(StrEnum):
    """The kinds that capture writes. A trace from a later release may name another."""

    FIX = "fix"
    RECIPE = "recipe"
    DETOUR = "detour"
    RULE = "rule"
    KNOWN_FAILURE = "known_failure"
    HABIT = "habit"


def source_name(source: str) -> str:
    """The source in lower case with underscores, so that "Seed-Pack" is recognised as `seed_pack`."""
    return "_".join(re.findall(r"[^\W_]+", unicodedata.normalize("NFKC", source).lower()))


def is_seed(trace: TraceLike) -> bool:
    return source_name(trace.get("source", "")) in SEED_SOURCES


def extras(trace: TraceLike) -> Extras:
    """The trace's `borg` object, or an empty one."""
    found: Extras = trace.get("borg", {})
    return found


def errors_of(trace: TraceLike) -> list[str]:
    """The trace's errors, or its task if it lists none, as traces from other programs often do."""
    return [error for error in trace.get("errors_encountered", ()) if error.strip()] or [trace["task_description"]]


def fix_of(trace: TraceLike) -> str:
    fix: str = trace.get("approach_summary") or trace.get("causal_intervention", "")
    return fix


def fix_key(fix: str) -> str:
    """Equal for fixes that differ only in spacing, case, back quotes or a full stop. Flags keep their case."""
    words = fix.replace("`", "").strip().rstrip(".").split()
    return digest(*[word if word[0] == "-" else word.casefold() for word in words])


def with_fix(trace: TraceLike, fix: str) -> Document:
    """The trace with another fix, and without the fields that restate the old one."""
    if fix == fix_of(trace):
        return dict(trace)
    own: Document = dict(extras(trace))
    if fix_key(fix) != fix_key(fix_of(trace)):
        own["rewritten_at"] = timestamp()
    if "lesson" in own:
        own["lesson"] = {name: value for name, value in own["lesson"].items() if name not in _LESSON_FIELDS_OF_FIX}
    kept = {name: value for name, value in trace.items() if name not in ("causal_intervention", "diff")}
    return kept | {"approach_summary": fix, "borg": own}


def created_utc(trace: TraceLike) -> str:
    return timestamp(datetime.fromisoformat(trace["created_at"]))


def content_hash(trace: TraceLike) -> str:
    """A digest that ignores ratings, status and origin, so that it is equal for two copies of one trace."""
    own = {name: value for name, value in extras(trace).items() if name not in (*HISTORY, "origin")}
    content = {**trace, "borg": own, "created_at": created_utc(trace), "helpfulness_score": None}
    return digest(json.dumps(content, sort_keys=True))


def merged(kept: TraceLike, other: TraceLike) -> Document:
    """The kept trace, with the fields that it lacks and the dead ends that are new."""
    whole = dict(kept) | {
        name: value for name, value in other.items() if kept.get(name) in (None, "") and name != "borg"
    }
    attempts: dict[str, str] = {}
    for attempt in kept.get("dead_ends", []) + other.get("dead_ends", []):
        attempts.setdefault(fix_key(attempt), attempt)
    return whole | ({"dead_ends": list(attempts.values())} if attempts else {})
