"""Turns families into labelled pairs of a query and a trace, measured exactly as a lookup would measure them."""

import random
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cache

from borg.bench.training.data import Background, Family, Trace
from borg.bench.training.synthetic import as_captured, with_another_name
from borg.match.evidence import Evidence, gather_evidence
from borg.match.rarity import Rarity
from borg.match.shortlist import shortlist
from borg.match.weighted import Candidate, Notes, WeightedSignature
from borg.signature import extract

signature = cache(extract)
# A variant is often no likelier than a look-alike by its text alone, and should not teach the model to guess.
VARIANT_WEIGHT = 0.4
MADE_UP_WEIGHT = 0.3


@dataclass
class Example:
    group: str
    kind: str
    same: bool
    weight: float
    evidence: Evidence
    score: float  # from the shortlist


def candidate(trace: Trace) -> Candidate:
    return Candidate(signature(trace.error), trace.task, trace.root_cause, trace.fix)


def by_source(families: Sequence[Family]) -> list[list[Family]]:
    """Two sources may hold the same problem under different names, so only a source's own families are compared."""
    sources = defaultdict(list)
    for family in families:
        sources[family.source].append(family)
    return list(sources.values())


class Pairs:
    def __init__(self, rarity: Rarity, background: Background) -> None:
        self._rarity, self._background = rarity, background
        self._rng = random.Random(0)
        self._side = cache(lambda text: WeightedSignature(signature(text), rarity))

    def _ask(
        self,
        text: str,
        kind: str,
        weight: float,
        family: Family | None,
        group: str,
        store: Sequence[tuple[Family, Trace]],
    ) -> Iterator[Example]:
        query = signature(text)
        candidates = [candidate(trace) for _, trace in store]
        for n, score in shortlist(query, candidates, self._rarity):
            evidence = gather_evidence(
                self._side(text), self._side(store[n][1].error), Notes(candidates[n]), self._rarity
            )
            same = store[n][0] is family
            share = VARIANT_WEIGHT if same and kind == "variant" else 1.0
            yield Example(group, kind, same, weight * share, evidence, score)

    def _disguised(self, text: str, family: Family, others: Sequence[Family]) -> str:
        """The log as agents really send it: behind a task, among passing runs, or beside an unrelated error."""
        way = self._rng.randrange(3)
        if way == 0:
            return f"{self._rng.choice(others).trace.task}\n{text}"
        if way == 1 and self._background.passing:
            return "\n".join([*self._rng.choices(self._background.passing, k=4), text])
        stranger = self._rng.choice([other for other in others if other.group != family.group]).trace.error
        return "\n\n\n".join(self._rng.sample([stranger, text], 2))

    def _of_family(self, family: Family, source: Sequence[Family]) -> Iterator[Example]:
        group = family.group
        written = [(other, other.trace) for other in source]
        siblings = [pair for pair in written if pair[0].group == group]
        captured = [(other, as_captured(trace)) for other, trace in siblings]
        scale = MADE_UP_WEIGHT if family.source == "templates" else 1.0
        for kind, text in family.queries:
            yield from self._ask(text, kind, scale, family, group, written)
            if kind != "prose":
                yield from self._ask(text, kind, 0.4 * scale, family, group, captured)
                yield from self._ask(self._disguised(text, family, source), kind, 0.3 * scale, family, group, siblings)
        # Any report could have been the one that was stored.
        for other, trace in siblings if family.source != "templates" else ():
            for stored in [text for kind, text in other.queries if kind == "log"][:2]:
                for kind, text in (("log", family.trace.error), *family.queries):
                    if kind != "prose" and text != stored:
                        yield from self._ask(text, kind, 0.3, family, group, [(other, replace(trace, error=stored))])
        for text in with_another_name(family, self._rarity, self._rng):
            own = [(family, family.trace), (family, as_captured(family.trace))]
            yield from self._ask(text, "swapped", MADE_UP_WEIGHT, None, group, own)

    def examples(self, families: Sequence[Family]) -> list[Example]:
        found = [e for source in by_source(families) for family in source for e in self._of_family(family, source)]
        everything = [(family, family.trace) for family in families if family.source != "templates"]
        for n, text in enumerate(self._background.own_bugs):
            found += self._ask(text, "own-bug", MADE_UP_WEIGHT, None, f"own-bug-{n}", everything)
        return found
