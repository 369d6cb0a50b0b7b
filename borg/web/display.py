"""Format values for display. Every function here returns plain text."""

import json
import re
import unicodedata
from datetime import UTC, datetime

from borg.trace.scrubbed import is_uuid

_ENTRY_POINTS = {
    "mcp": "MCP",
    "cli": "Command line",
    "run": "borg run",
    "http": "REST",
    "python": "Python",
    "hook": "Hook",
}
_DIRECTION_SAMPLE = 2000
_FIELDS = {
    "fix": "the fix",
    "borg.log": "the attached log",
    "approach_summary": "the fix",
    "root_cause": "the cause",
    "task_description": "the task",
    "errors_encountered": "the error",
    "dead_ends": "a dead end",
    "verify": "the check",
}


def _parsed(time: str) -> datetime:
    parsed = datetime.fromisoformat(time)
    return parsed.astimezone(UTC) if parsed.tzinfo else parsed.replace(tzinfo=UTC)


def moment(time: str) -> str:
    return f"{_parsed(time):%Y-%m-%d %H:%M} UTC"


def ago(time: str) -> str:
    then = _parsed(time)
    minutes = int((datetime.now(UTC) - then).total_seconds() / 60)
    if not 0 <= minutes < 30 * 24 * 60:
        return f"{then.day} {then:%b %Y}"
    for unit, length in (("day", 24 * 60), ("hour", 60), ("minute", 1)):
        if minutes >= length:
            return f"{count(minutes // length, unit)} ago"
    return "just now"


def percent(share: float | None) -> str:
    return "–" if share is None else f"{share:.0%}"


def count(number: int, noun: str = "") -> str:
    return f"{number:,} {noun}{'s' if noun and number != 1 else ''}".rstrip()


def figure(value: float) -> str:
    return f"{value:,.0f}" if abs(value) >= 1000 else f"{value:.4g}"


def unlinked(markdown: str) -> str:
    return re.sub(r"\[([^]]+)\]\(([^)]+)\)", r"\1 (\2)", markdown)


def sentence(message: str) -> str:
    """Turn an error message, which is written to follow "borg: ", into a full sentence."""
    return message[:1].upper() + message[1:] + ("" if message.endswith((".", "?")) else ".")


def person(rater: str, own: str = "") -> str:
    """Locally, a rater other than the owner is one conversation of an agent."""
    return "you" if rater == own else f"conversation {rater[:6]}" if is_uuid(rater) else rater


def entry_point(name: str) -> str:
    return _ENTRY_POINTS.get(name, name)


def direction(text: str) -> str:
    """A value for `dir`. With "auto", a browser goes by the first letter, which in a fix is often that of a command."""
    prose = re.sub(r"`[^`]*`", " ", text[:_DIRECTION_SAMPLE])
    kinds = [unicodedata.bidirectional(word[0]) for word in re.findall(r"[^\W\d_]+", prose)]
    right_to_left = sum(kind in ("R", "AL") for kind in kinds)
    return "rtl" if right_to_left and right_to_left * 3 >= len(kinds) else "auto"


def field_name(name: str) -> str:
    return _FIELDS.get(name, name)


def pretty(value: object) -> str:
    return json.dumps(value, indent=2, ensure_ascii=False)


def is_web_address(text: str) -> bool:
    return bool(re.fullmatch(r"(?ai)https?://[!-~]+", text))
