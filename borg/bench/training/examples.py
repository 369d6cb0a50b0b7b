"""Turns families into labelled pairs of a query and a trace, measured exactly as a lookup would measure them."""

import random
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from typing import NamedTuple

from borg.bench.datasets import Family, Fix
from borg.bench.training import synthetic
from borg.bench.training.data import TrainingData
from borg.match.evidence import Evidence, gather_evidence
from borg.match.rarity import Rarity
from borg.match.shortlist import shortlist
from borg.match.weighted import Candidate
from borg.signature import Signature, extract

signature = cache(extract)
# How much a pair counts, beside one of two real reports.
# By its text a variant is often no likelier to be right than a look-alike, and must not teach the model to guess.
VARIANT_WEIGHTS = {True: 0.2, False: 0.5}
RENAMED_WEIGHT = 0.1
CAPTURED_WEIGHT = 0.4
MADE_UP_WEIGHT = 0.3
FILE_WEIGHTS = {"templates": MADE_UP_WEIGHT, "recipes": 0.25}  # A recipe's logs are many and much alike.


@dataclass
class Example:
    group: str
    kind: str
    same: bool
    weight: float
    evidence: Evidence


class Case(NamedTuple):
    """One query, and the traces to compare it with."""

    kind: str
    text: str
    right: Sequence[Candidate]
    wrong: Sequence[Candidate]
    weight: float = 1.0


def candidate(trace: Fix) -> Candidate:
    return Candidate(signature(trace.error), trace.task, trace.root_cause, trace.fix)


class Examples:
    def __init__(self, data: TrainingData, rarity: Rarity) -> None:
        self._data, self._rarity = data, rarity
        self._rng = random.Random(0)
        self.gather = cache(gather_evidence)  # Cross-validation asks about the same pairs again.

    def all(self) -> list[Example]:
        found: list[Example] = []
        for name, families in (self._data.files | {"templates": synthetic.template_families()}).items():
            traces = [candidate(family.trace) for family in families]
            for family in families:
                for case in self._cases(family, families, traces, has_real_reports=name not in FILE_WEIGHTS):
                    found += self._measure(case, family.group, FILE_WEIGHTS.get(name, 1.0))
        everything = [candidate(family.trace) for family in self._data.families]
        for log in self._data.background.own_bugs:
            found += self._measure(Case("own-bug", log.text, [], everything), log.source, MADE_UP_WEIGHT)
        for text in synthetic.vague_descriptions():
            found += self._measure(Case("prose", text, [], everything), text, 1.0)
        return found

    def _measure(self, case: Case, group: str, scale: float) -> Iterator[Example]:
        query, candidates = signature(case.text), [*case.right, *case.wrong]
        for n in shortlist(query, candidates, self._rarity):
            same = n < len(case.right)
            weight = scale * case.weight
            if case.kind == "variant":
                weight *= VARIANT_WEIGHTS[same]
            yield Example(group, case.kind, same, weight, self.gather(query, candidates[n], self._rarity))

    def _cases(
        self, family: Family, families: list[Family], traces: list[Candidate], *, has_real_reports: bool
    ) -> Iterator[Case]:
        own = candidate(family.trace)
        others = [trace for other, trace in zip(families, traces, strict=True) if other is not family]
        siblings = [other for other in families if other.group == family.group and other is not family]
        look_alikes = [candidate(other.trace) for other in siblings]
        for query in family.queries:
            yield Case(query.kind, query.text, [own], others)
            if query.kind != "prose" and (has_real_reports or query is family.queries[0]):
                captured = [synthetic.as_captured(trace) for trace in (own, *look_alikes)]
                yield Case(query.kind, query.text, captured[:1], captured[1:], CAPTURED_WEIGHT)
                disguised = self._disguised(query.text, family, families)
                yield Case(query.kind, disguised, [own], look_alikes, MADE_UP_WEIGHT)
        if has_real_reports:
            yield from _with_other_reports_stored(family, siblings)
        for text in synthetic.with_another_name(family, self._rarity, self._rng):
            yield Case("swapped", text, [], [own, synthetic.as_captured(own)], RENAMED_WEIGHT)

    def _disguised(self, text: str, family: Family, families: Sequence[Family]) -> str:
        """The log as agents really send it: behind a task, after passing runs, or beside an unrelated error."""
        way = self._rng.choice(["task", "passing runs", "another error"])
        if way == "task":
            return f"{self._rng.choice(families).trace.task}\n{text}"
        if way == "passing runs":
            return "\n".join([*(log.text for log in self._rng.choices(self._data.background.passing, k=2)), text])
        unrelated = self._rng.choice([other for other in families if other.group != family.group]).trace.error
        return "\n\n\n".join(self._rng.sample([unrelated, text], 2))


def _stored_from_other_reports(family: Family) -> list[Candidate]:
    logs = [query.text for query in family.queries if query.kind == "log"][:2]
    return [candidate(family.trace)._replace(signature=signature(text)) for text in logs]


def _with_other_reports_stored(family: Family, siblings: Sequence[Family]) -> Iterator[Case]:
    """Any report could have been the one that was stored, and the stored one could have been the query."""
    own = _stored_from_other_reports(family)
    look_alikes = [trace for sibling in siblings for trace in _stored_from_other_reports(sibling)]
    for kind, text in [("log", family.trace.error), *((query.kind, query.text) for query in family.queries)]:
        asked: Signature = signature(text)
        if kind != "prose":
            yield Case(kind, text, [trace for trace in own if trace.signature is not asked], look_alikes, 0.5)
