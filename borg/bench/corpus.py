"""A store of any size, in which every real trace has many look-alikes."""

import random
import re
import uuid
from collections.abc import Iterator, Sequence
from typing import Any

from borg.bench.datasets import Family

_WORD = re.compile(r"[A-Za-z]{4,}")
_VOCABULARY = 50_000
_SHARE_SWAPPED = 1 / 3


def synthetic_traces(families: Sequence[Family], count: int, seed: int) -> Iterator[dict[str, Any]]:
    """In trace format: each family's trace, then copies in which a third of the words are invented ones."""
    rng = random.Random(seed)
    syllables = [consonant + vowel for consonant in "bdfgklmnprstvz" for vowel in "aeiou"]
    invented = ["".join(rng.choices(syllables, k=4)) for _ in range(_VOCABULARY)]
    for number in range(count):
        trace = families[number % len(families)].trace
        texts = [trace.task or "Fixing an error", trace.error, trace.root_cause, trace.fix]
        if number >= len(families):
            words = [word for word in dict.fromkeys(_WORD.findall(" ".join(texts))) if rng.random() < _SHARE_SWAPPED]
            # Ranks are log-uniform, as in a language: a few words are everywhere, and most are rare.
            swaps = {word: invented[int(_VOCABULARY ** rng.random()) - 1] for word in words}
            texts = [_swapped(text, swaps) for text in texts]
        yield {
            "id": str(uuid.UUID(int=rng.getrandbits(128), version=4)),
            "created_at": "2026-01-01T00:00:00Z",
            "outcome": "success",
            "source": "auto",
            "task_description": texts[0],
            "errors_encountered": [texts[1]],
            "root_cause": texts[2],
            "approach_summary": texts[3],
        }


def _swapped(text: str, swaps: dict[str, str]) -> str:
    return _WORD.sub(lambda word: swaps.get(word[0], word[0]), text)
