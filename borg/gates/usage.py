"""Counts of real use in one home, which a maintainer names. The home is only read, and no text leaves it."""

from pathlib import Path

from borg.bench.results import Figure, Result
from borg.config import DATABASE_FILE
from borg.store.organic_use import read_counts

KINDS = ("organic", "imported", "seed")
BY_KIND = ("traces", "answered", "helpful", "unhelpful")


def usage(home: Path | None) -> Result:
    if home is None:
        return Result()
    counts = read_counts(home.expanduser().absolute() / DATABASE_FILE)
    names = ["lookups", "raters", "projects", "days", *(f"{what}_{kind}" for what in BY_KIND for kind in KINDS)]
    figures = {name: Figure(value=counts[name]) for name in names}
    rated = counts["helpful_organic"] + counts["unhelpful_organic"]
    for name, part, whole in (
        ("hit_rate", counts["answered_organic"], counts["lookups"]),
        ("helpful_share", counts["helpful_organic"], rated),
    ):
        if whole:
            figures[name] = Figure(value=round(part / whole, 3), count=whole)
    return Result(figures=figures)
