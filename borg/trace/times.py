"""Read the times that people and other programs write. dateutil parses them; this module refuses ambiguous ones."""

import re
from datetime import UTC, datetime

_RFC_3339 = r"\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d(\.\d+)?(Z|[+-]\d\d:\d\d)"
# Seconds, or milli-, micro- or nanoseconds. Twelve digits such as 202601310930 are a date instead.
_UNIX_TIME = r"(?!20\d{10}$)(\d{9,13}|\d{16}|\d{19})(\.\d+)?"
# Hours from UTC. CST and IST each name several zones, so they are refused.
_ZONES = {"EST": -5, "EDT": -4, "CDT": -5, "MST": -7, "MDT": -6, "PST": -8, "PDT": -7, "CET": 1, "CEST": 2, "JST": 9}


def read_time(value: object) -> str:
    """RFC 3339 text, unchanged if it already is. A time without a zone is UTC. Raises ValueError."""
    try:
        moment = _parse(value)
        utc = (moment if moment.tzinfo else moment.replace(tzinfo=UTC)).astimezone(UTC)
    except (OverflowError, OSError):
        raise ValueError("is out of range") from None
    if isinstance(value, str) and re.fullmatch(_RFC_3339, value, re.ASCII):
        return value
    return utc.isoformat().replace("+00:00", "Z")


def _parse(value: object) -> datetime:
    if isinstance(value, datetime):
        return value
    text = str(value).strip() if isinstance(value, str | int | float) else ""
    if re.fullmatch(_UNIX_TIME, text):
        seconds = float(text)
        while seconds >= 1e11:  # As seconds this is the year 5138, so these are milli-, micro- or nanoseconds.
            seconds /= 1000
        return datetime.fromtimestamp(seconds, UTC)
    # Java adds the zone's name in brackets, and Go after the offset.
    text = re.sub(r"\[[\w/+-]+\]$|(?<= [+-]\d{4}) [A-Z]{3,5}(?: m=\S+)?$", "", text)
    try:
        return datetime.fromisoformat(text.upper())
    except ValueError:
        return _parse_free_form(text)


def _parse_free_form(text: str) -> datetime:
    from dateutil import parser

    def offset(zone: str | None, seconds: int | None) -> int | None:
        if zone and seconds is None:
            if zone not in _ZONES:
                raise ValueError(f"unknown zone {zone}")
            return _ZONES[zone] * 3600
        return seconds

    # dateutil reads "GMT+0200" the POSIX way, with the sign reversed; JavaScript means it as written.
    text = re.sub(r"(?:GMT|UTC)(?=[+-]\d)|\s*\([A-Za-z ]+\)$", "", text)
    year_first = bool(re.match(r"\d{4}", text))
    try:
        # Two readings with different defaults disagree when a part is missing or day and month can be swapped.
        one = parser.parse(text, default=datetime(2000, 1, 1), tzinfos=offset)
        other = parser.parse(text, default=datetime(2004, 3, 3), dayfirst=not year_first, tzinfos=offset)
    except ValueError:
        raise ValueError("is not a date; write it as 2026-01-31T09:30:00Z") from None
    if one != other:
        raise ValueError("is incomplete, or its day and month could be swapped; write it as 2026-01-31T09:30:00Z")
    return one
