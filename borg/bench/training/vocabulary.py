"""Counts in how many unrelated problems each word occurs."""

import math
import tomllib
from collections import Counter, defaultdict
from collections.abc import Iterable

from borg.bench.datasets import Family
from borg.match.rarity import Rarity
from borg.seeds.packs import BUILT_IN
from borg.signature.words import stems

# A word of fewer problems than this is a name, and the table must not know the names of what it was trained on.
MIN_PROBLEMS = 4
COMMONEST_SHARE = 0.6


def seed_texts() -> list[str]:
    """One text for each seed that was made by running a recipe. The others quote reports, perhaps held-out ones."""
    packs = [tomllib.loads(path.read_text(encoding="utf-8")) for path in sorted(BUILT_IN.glob("golden-*.toml"))]
    fields = ("task", "error", "root_cause", "fix")
    return [" ".join(seed.get(name, "") for name in fields) for pack in packs for seed in pack["seed"]]


def count_rarity(families: Iterable[Family], other_texts: Iterable[str]) -> Rarity:
    by_group: dict[str, set[str]] = defaultdict(set)
    for family in families:
        trace = family.trace
        texts = [trace.error, trace.task, trace.root_cause, trace.fix, *(query.text for query in family.queries)]
        by_group[family.group].update(stems(" ".join(texts)))
    problems = [*by_group.values(), *(set(stems(text)) for text in other_texts)]
    counts = Counter(stem for problem in problems for stem in problem)
    scale = math.log(COMMONEST_SHARE * len(problems) / 2)
    return Rarity(
        {
            stem: max(round(20 * (1 - math.log(count / 2) / scale)) / 20, 0.1)
            for stem, count in sorted(counts.items())
            if count >= MIN_PROBLEMS and stem.isalpha() and len(stem) > 1 and stem.isascii()
        }
    )


def as_json(rarity: Rarity) -> dict[str, str]:
    """The stems of each value in one string, which is the quickest form for a new process to load."""
    values = sorted(set(rarity.values()))
    return {str(value): " ".join(stem for stem in sorted(rarity) if rarity[stem] == value) for value in values}
