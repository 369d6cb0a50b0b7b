"""Which traces a search may return."""

import re
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from typing import Literal

from borg.errors import InvalidInput
from borg.project import all_ids
from borg.search.documents import facet
from borg.store import queries, word_index
from borg.store.database import Database, Tier
from borg.text import timestamp
from borg.trace.times import read_time

_HOURS_IN = {"h": 1, "d": 24, "w": 168}


@dataclass(frozen=True)
class Filters:
    """`project` is a name or an id. `since` and `until` are dates, or spans back from now such as 7d."""

    project: str = ""
    technology: str = ""
    author: str = ""
    tier: Literal["real", "synthetic"] | None = None
    since: str = ""
    until: str = ""
    # An agent sees project-scoped traces only of this project ("" for none); a person, with None, sees them all.
    asking_from: str | None = None


def visible_keys(database: Database, asking_from: str | None, since: str = "", until: str = "") -> list[int]:
    """The keys of the traces that are served to the asker: organic before seeds, then newest first."""
    return [
        word_index.key_of(tier, number)
        for tier in Tier
        for number in queries.active_numbers(database, tier, asking_from, since, until)
    ]


def keys_by_filter(database: Database, filters: Filters, visible: list[int]) -> dict[str, set[int]]:
    """For each filter that is set, the keys that pass it."""
    passing = {}
    for name in ("project", "technology", "author"):
        if value := getattr(filters, name):
            passing[name] = word_index.having(database, [(facet(name, alias),) for alias in all_ids(value)])
    if filters.tier:
        passing["tier"] = {key for key in visible if word_index.is_seed(key) == (Tier(filters.tier) is Tier.SYNTHETIC)}
    if filters.since:
        passing["since"] = set(visible_keys(database, filters.asking_from, since=read_moment("since", filters.since)))
    if filters.until:
        passing["until"] = set(visible_keys(database, filters.asking_from, until=read_moment("until", filters.until)))
    return passing


def explain_no_results(found: list[int], passing: dict[str, set[int]]) -> str:
    """A notice for a query that found these keys, none of which passed all the filters."""
    if unknown := [name for name, keys in passing.items() if not keys]:
        return f"No trace at all passes the {unknown[0]} filter. Without filters, the search finds {len(found):,}."
    blamed = [name for name, keys in passing.items() if keys.isdisjoint(found)] or list(passing)
    return f"The search finds {len(found):,} without filters, but none with this {' and '.join(blamed)} filter."


def read_moment(name: str, text: str) -> str:
    """The timestamp for a user's "since" or "until", which is a date or a span back from now."""
    if span := re.fullmatch(r"(\d{1,4})\s*([hdw])", text.strip().lower()):
        return timestamp(datetime.now(UTC) - timedelta(hours=int(span[1]) * _HOURS_IN[span[2]]))
    try:
        moment = datetime.fromisoformat(read_time(text))
        if name == "until" and ":" not in text:  # A date with no time includes that whole day.
            moment += timedelta(days=1)
        return timestamp(moment)
    except (ValueError, OverflowError):
        raise InvalidInput(f"{name} must be a date such as 2026-01-31, or a span such as 12h, 7d or 4w") from None
