"""Finds what the training data and the seeds have in common with the held-out data. It prints only counts.

usage: python -m borg.bench.overlap [--remove]
"""

import argparse
import re
import sys
import tomllib
from collections.abc import Iterable, Sequence
from functools import cached_property
from pathlib import Path

from borg.bench import datasets
from borg.bench.datasets import Family
from borg.errors import BorgError
from borg.seeds.packs import BUILT_IN
from borg.signature import extract

PHRASE_WORDS = 6
MIN_PHRASES = 15  # A shorter text is one standard message, which many people's reports hold word for word.
COPIED_SHARE = 0.9


class Report:
    """One person's account of an error."""

    def __init__(self, text: str, source: str | None) -> None:
        self.text = text
        address = re.fullmatch(r"https?://(?:www\.)?([^#?]+).*", (source or "").lower())
        # GitHub shows a pull request under /issues/ as well.
        self.address = address[1].rstrip("/").replace("/pull/", "/issues/") if address else ""

    @cached_property
    def key(self) -> str:
        return extract(self.text).key

    @cached_property
    def phrases(self) -> set[tuple[str, ...]]:
        words = re.findall(r"\w+", self.text.lower())
        return {tuple(words[start : start + PHRASE_WORDS]) for start in range(len(words) - PHRASE_WORDS + 1)}

    def is_same_report(self, other: "Report") -> bool:
        """Taken from the same page, or retyped from the same text."""
        if self.address and self.address == other.address:
            return True
        fewer, more = sorted((len(self.phrases), len(other.phrases)))
        needed = COPIED_SHARE * more
        return fewer >= max(MIN_PHRASES, needed) and len(self.phrases & other.phrases) >= needed

    def overlaps(self, other: "Report") -> bool:
        """The same report, or an error that the judge cannot tell from it."""
        return self.key == other.key or self.is_same_report(other)


def reports_of(family: Family) -> list[Report]:
    queries = [Report(query.text, query.source) for query in family.queries]
    return [Report(family.trace.error, family.trace.source), *queries]


def seed_reports() -> list[Report]:
    """The reports that the curated seeds cite. The other seeds were made by running a recipe."""
    packs = [tomllib.loads(path.read_text(encoding="utf-8")) for path in sorted(BUILT_IN.glob("*.toml"))]
    seeds = [seed for pack in packs for seed in pack.get("seed", []) if "url" in seed]
    return [Report(text, seed["url"]) for seed in seeds for text in (seed["error"], *seed.get("other_wordings", []))]


def without_seed_reports(families: Iterable[Family]) -> list[Family]:
    """The families that can test a cold start: no seed was written from one of their reports."""
    seeds = seed_reports()
    return [
        family
        for family in families
        if not any(report.is_same_report(seed) for report in reports_of(family) for seed in seeds)
    ]


def overlapping(families: Iterable[Family], others: Sequence[Report]) -> set[str]:
    """The names of the families that have a report in common with `others`."""
    return {
        family.family
        for family in families
        if any(report.overlaps(other) for report in reports_of(family) for other in others)
    }


def _remove(path: Path, names: set[str]) -> None:
    lines = [line for line in path.read_bytes().split(b"\n") if line.strip()]
    path.write_bytes(b"".join(line + b"\n" for line in lines if Family.model_validate_json(line).family not in names))


def _reports_in(paths: Iterable[Path]) -> list[Report]:
    return [report for path in paths for family in datasets.load(path).families for report in reports_of(family)]


def check(folder: Path, *, remove: bool = False) -> bool:
    """Print the counts, and return whether the training data is now free of overlap."""
    training, held_out = (datasets.files(names, folder) for names in (datasets.TRAINING_DATA, datasets.HELD_OUT))
    trained_on, kept_back = _reports_in(training), _reports_in(held_out)
    for path in held_out:
        families = datasets.load(path).families
        with_training = len(overlapping(families, trained_on))
        with_seeds = len(families) - len(without_seed_reports(families))
        print(f"{path.name}: of {len(families)} families, {with_training} overlap training and {with_seeds} a seed")
    is_clean = True
    for path in training:
        names = overlapping(datasets.load(path).families, kept_back)
        print(f"{path.name}: {len(names)} families {'removed' if remove else 'overlap the held-out data'}")
        if names and remove:
            _remove(path, names)
        elif names:
            is_clean = False
    return is_clean


def main(arguments: Sequence[str] | None = None) -> int:
    parser = argparse.ArgumentParser(prog="python -m borg.bench.overlap", description=__doc__.partition("\n")[0])
    parser.add_argument("--data", type=Path, help="the folder of data sets")
    parser.add_argument("--remove", action="store_true", help="delete the overlapping families from the training files")
    options = parser.parse_args(arguments)
    try:
        return 0 if check(options.data or datasets.data_folder(), remove=options.remove) else 1
    except (BorgError, OSError) as error:
        print(f"error: {error}", file=sys.stderr)
        return 2


if __name__ == "__main__":
    sys.exit(main())
