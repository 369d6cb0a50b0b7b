"""The WILD protocol: three rounds, each with one fold of the families left out of the store."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager
from typing import NamedTuple

import pandas as pd

from borg.bench.datasets import FOLDS, Background, Family
from borg.bench.figures import OWN_BUG, Outcome

BURIED_UNDER = 4  # passing runs


class Question(NamedTuple):
    kind: str
    text: str
    group: str
    family: Family | None = None  # None for a project's own bug


class Found(NamedTuple):
    """One result. A system gives them best first."""

    family: str
    match: bool
    score: float


Ask = Callable[[str], list[Found]]
System = Callable[[Sequence[Family]], AbstractContextManager[Ask]]


def stored_in_round(families: Sequence[Family], fold: int) -> list[Family]:
    return [family for family in families if family.fold != fold]


def questions(families: Sequence[Family], background: Background, fold: int) -> Iterator[Question]:
    for log in background.own_bugs[fold::FOLDS]:
        yield Question(OWN_BUG, log.text, log.source or log.text)
    for number, family in enumerate(families):
        for query in family.queries:
            yield Question(query.kind, query.text, family.group, family)
        if family.fold == (fold + 1) % FOLDS:
            runs = [background.passing[(number + n) % len(background.passing)].text for n in range(BURIED_UNDER)]
            yield Question("buried", "\n".join([*runs, family.queries[0].text]), family.group, family)


def outcome(question: Question, fold: int, results: Sequence[Found]) -> Outcome:
    family = question.family
    name = family.family if family else None
    lead = next((found for found in results if found.match), results[0] if results else None)
    return Outcome(
        kind=question.kind,
        group=question.group,
        ecosystem=family.ecosystem if family else "",
        stored=family is not None and family.fold != fold,
        shown=lead is not None,
        matched=lead is not None and lead.match,
        right=lead is not None and lead.family == name,
        score=lead.score if lead else 0.0,
        top3=name in [found.family for found in results[:3]],
    )


def ask_all(system: System, families: Sequence[Family], background: Background) -> pd.DataFrame:
    """One row for each question of each round."""
    outcomes = []
    for fold in range(FOLDS):
        with system(stored_in_round(families, fold)) as ask:
            for question in questions(families, background, fold):
                outcomes.append(outcome(question, fold, ask(question.text)))
    return pd.DataFrame(outcomes)
