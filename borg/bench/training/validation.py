"""Cross-validation: the WILD protocol on the judge alone, each query judged by a model that has not seen its group."""

from collections.abc import Callable, Iterator
from copy import copy

import pandas as pd

from borg.bench import protocol
from borg.bench.datasets import FOLDS, Background, Family
from borg.bench.figures import Outcome
from borg.bench.protocol import Found
from borg.bench.training import synthetic
from borg.bench.training.examples import candidate, signature
from borg.match.evidence import gather_evidence
from borg.match.judge import Gather, judge
from borg.match.model import Model
from borg.match.shortlist import by_resemblance

NEAREST = 12  # These stand in for the candidates that a store's index would offer.


class Trial:
    """The families of one file, stored in memory."""

    def __init__(self, families: list[Family], background: Background, gather: Gather = gather_evidence) -> None:
        self._families, self._background, self._gather = families, background, gather
        self._traces = [candidate(family.trace) for family in families]
        self._nearest: dict[str, list[int]] = {}

    def as_captured(self) -> "Trial":
        """The same trial with the traces as hooks would have stored them."""
        trial = copy(self)
        trial._traces = [synthetic.as_captured(trace) for trace in self._traces]
        return trial

    def _ask(self, text: str, fold: int, model: Model) -> list[Found]:
        query = signature(text)
        if text not in self._nearest:
            self._nearest[text] = [n for n, _ in by_resemblance(query, self._traces, model.rarity)[:NEAREST]]
        offered = [n for n in self._nearest[text] if self._families[n].fold != fold]
        verdicts = judge(query, [self._traces[n] for n in offered], model, gather=self._gather)
        found = [
            Found(self._families[n].family, verdict.match, verdict.confidence)
            for n, verdict in zip(offered, verdicts, strict=True)
            if verdict.match or verdict.related
        ]
        return sorted(found, key=lambda one: (not one.match, -one.score))

    def _outcomes(self, model_for: Callable[[str], Model], absent_only: bool) -> Iterator[Outcome]:
        for fold in range(FOLDS):
            for question in protocol.questions(self._families, self._background, fold):
                if not absent_only or (question.family and question.family.fold == fold):
                    yield protocol.outcome(question, fold, self._ask(question.text, fold, model_for(question.group)))

    def run(self, model_for: Callable[[str], Model], *, absent_only: bool = False) -> pd.DataFrame:
        """`model_for` gives the model for a group. `absent_only` asks only about families that are not stored."""
        return pd.DataFrame(self._outcomes(model_for, absent_only))
