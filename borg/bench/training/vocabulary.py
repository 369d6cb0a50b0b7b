"""Counts in how many unrelated problems each word occurs."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterable

from borg.bench.training.data import Family
from borg.match.rarity import Rarity
from borg.signature.words import stems

# A word of fewer problems than this is a name, and the table must not know the names of what it was trained on.
MIN_PROBLEMS = 4
COMMONEST_SHARE = 0.6


def count_rarity(families: Iterable[Family], other_texts: Iterable[str]) -> Rarity:
    by_group: dict[str, set[str]] = defaultdict(set)
    for family in families:
        trace = family.trace
        texts = [trace.error, trace.task, trace.root_cause, trace.fix, *(text for _, text in family.queries)]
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
