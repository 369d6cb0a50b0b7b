"""The only kind of trace that the store accepts."""

import re
from typing import Any

from borg.errors import InvalidInput
from borg.scrub import Scrubbed, Scrubber, is_all_removed
from borg.text import derived_id
from borg.trace.fields import STANDARD_SOURCES, Document, Extras, TraceLike, extras

_ENTRY_LISTS = ("ratings", "confirmations", "history", "followed_by")


class ScrubbedTrace(dict[str, Any]):
    """A normalised trace whose every field has been through the scrubber. Made by `scrub_trace` alone."""


def scrub_trace(trace: TraceLike, scrubber: Scrubber) -> ScrubbedTrace:
    # Fields with a fixed vocabulary hold nothing private, and a user's pattern must not make them invalid.
    fixed = {"outcome", "created_at", "tool_calls", "helpfulness_score"}
    if trace.get("source") in STANDARD_SOURCES:
        fixed.add("source")
    texts = {"task_description", "errors_encountered", "root_cause", "approach_summary", "dead_ends", "verify"}
    result = ScrubbedTrace(_scrub_object(trace, scrubber, fixed | {"borg"}, texts, {"id"}))
    if "borg" in trace:
        result["borg"] = _scrub_extras(extras(trace), scrubber)
    return result


def refuse_if_only_private(error: str, fix: str) -> None:
    """Raises InvalidInput if scrubbing left nothing but placeholders of the error or of the fix."""
    for name, text in (("error", error), ("fix", fix)):
        if is_all_removed(text):
            raise InvalidInput(f"the {name} holds only private data, which is never stored; describe it in words")


def is_uuid(value: str) -> bool:
    return bool(re.fullmatch(r"[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}", value))


def safe_id(value: str, scrubber: Scrubber) -> Scrubbed:
    """An id that holds something private becomes a digest of itself: a placeholder would make ids collide."""
    if is_uuid(value) or scrubber.text(value) == value:
        return Scrubbed(value)
    return Scrubbed(derived_id("id", value))


def _scrub_extras(own: Extras, scrubber: Scrubber) -> Document:
    nested = {"project", *_ENTRY_LISTS}
    fixed = {"origin", "status", "scope", "rewritten_at", "history_dropped_at"}
    result = _scrub_object(own, scrubber, nested | fixed, {"log"}, {"supersedes", "author"})
    if "project" in own:
        result["project"] = _scrub_object(own["project"], scrubber, set(), {"name"}, {"id"})
    for name in _ENTRY_LISTS:
        if name in own:
            result[name] = [
                _scrub_object(entry, scrubber, {"at", "helpful", "weight"}, {"comment"}, {"id", "rater", "by", "error"})
                for entry in result[name]
            ]
    return result


def _scrub_object(record: TraceLike, scrubber: Scrubber, fixed: set[str], texts: set[str], ids: set[str]) -> Document:
    """`fixed` fields are kept as they are, `texts` are scrubbed, and `ids` go through `safe_id`."""
    result: Document = {}
    others: Document = {}
    for name, value in record.items():
        if name in fixed:
            result[name] = value
        elif name in ids:
            result[name] = safe_id(str(value), scrubber)
        elif name in texts:
            result[name] = scrubber.value(value)
        else:
            others[name] = value  # Scrubbed with their names, which may be private or mark the value as a secret.
    return result | (scrubber.value(others) if others else {})
