"""What the service hands back for a write. These classes are public, like those of results.py."""

from dataclasses import dataclass, field

from borg.service.core.results import Link


@dataclass(frozen=True)
class Saved:
    """`status` is created, merged (a confirmation), unchanged (already here) or forgotten (kept out by a tombstone)."""

    id: str
    status: str
    links: list[Link] = field(default_factory=list)


@dataclass(frozen=True)
class Rated:
    id: str
    helpfulness: float
    error: str = ""  # Of the trace that was rated, so that the caller can see that it was the right one.
