"""What search by meaning gains and costs: one store and its descriptions, asked by words alone and with the model."""

import time
from collections.abc import Callable, Sequence
from functools import partial
from typing import NamedTuple, TypeVar

import pandas as pd

from borg.bench.datasets import Dataset, Family
from borg.bench.figures import share
from borg.bench.homes import scratch_folder
from borg.bench.results import Figure, Result
from borg.errors import InvalidInput
from borg.search.encoder import DEFAULT_MODEL, download_model, load_encoder
from borg.seeds.packs import all_packs, disabled_marker
from borg.service.admin.semantic import enable
from borg.service.core.search import search
from borg.service.session import Session

BASELINE = "words"
_SHARES = ("search_first", "search_top3", "search_top10", "lookup_hit", "lookup_top3", "lookup_wrong")
_NOTE = (
    "The descriptions and the stored causes are model-written, so they may be closer in meaning than users' would be. "
    "Every family is stored, so this does not measure false matches."
)
_IN_SAMPLE = "In-sample: the judge was trained on this data."

T = TypeVar("T")


class Question(NamedTuple):
    text: str
    trace_id: str
    group: str


def semantic(dataset: Dataset, seed: int) -> Result:
    model = download_model(DEFAULT_MODEL)
    with scratch_folder() as home, Session(home=home) as session:
        # A seed may be a right answer too, which the labels would count as a wrong one.
        for pack in all_packs(home):
            disabled_marker(home, pack.name).parent.mkdir(exist_ok=True)
            disabled_marker(home, pack.name).touch()
        if not (questions := _store(session, dataset.families)):
            raise InvalidInput("the semantic suite needs queries of the kind prose")
        search(session.open(), "", index_seconds=float("inf"))
        by_words = pd.DataFrame([_ask(session, question) for question in questions])
        _, load_ms = _timed(partial(load_encoder, model))
        status, index_ms = _timed(partial(enable, session.open(), str(model), lambda *_: None))
        by_meaning = pd.DataFrame([_ask(session, question) for question in questions])
    groups = pd.Series([question.group for question in questions])
    figures = {name: share(by_meaning[name], groups, seed) for name in _SHARES}
    for name, figure in figures.items():
        figure.baselines[BASELINE] = round(by_words[name].mean(), 3)
    for name in ("search_cpu_ms", "lookup_cpu_ms"):
        baselines = {BASELINE: round(by_words[name].median(), 1)}
        figures[name] = Figure(value=round(by_meaning[name].median(), 1), kind="machine", baselines=baselines)
    figures["load_cpu_ms"] = Figure(value=round(load_ms), kind="machine")
    figures["index_cpu_ms"] = Figure(value=round(index_ms / status.indexed, 1), kind="machine", count=status.indexed)
    notes = [_NOTE, *([_IN_SAMPLE] if dataset.in_sample else [])]
    return Result(inputs=dataset.hashes, figures=figures, notes=notes, in_sample=dataset.in_sample)


def _store(session: Session, families: Sequence[Family]) -> list[Question]:
    questions = []
    for family in families:
        saved = session.record(**family.trace.model_dump())
        questions += [Question(query.text, saved.id, family.group) for query in family.queries if query.kind == "prose"]
    return questions


def _ask(session: Session, question: Question) -> dict[str, float]:
    # A description is not written in the query language, so what would be read as its syntax is taken out.
    words = " ".join(word.strip("+-") for word in question.text.translate(str.maketrans('()"', "   ")).split())
    answer, search_ms = _timed(partial(search, session.open(), words))
    lookup, lookup_ms = _timed(partial(session.lookup, question.text))
    found = [result["id"] for result in answer["results"]]
    first_match = next((result.id for result in lookup.results if result.match), None)
    return {
        "search_first": question.trace_id in found[:1],
        "search_top3": question.trace_id in found[:3],
        "search_top10": question.trace_id in found,
        "lookup_hit": first_match == question.trace_id,
        "lookup_top3": question.trace_id in [result.id for result in lookup.results[:3]],
        "lookup_wrong": first_match not in (None, question.trace_id),
        "search_cpu_ms": search_ms,
        "lookup_cpu_ms": lookup_ms,
    }


def _timed(work: Callable[[], T]) -> tuple[T, float]:
    """The result, and the milliseconds of processor time that it took."""
    start = time.process_time()
    return work(), (time.process_time() - start) * 1000
