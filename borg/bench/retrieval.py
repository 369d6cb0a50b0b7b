"""The retrieval suite: Borg and the baselines under the WILD protocol."""

from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager, nullcontext
from functools import partial

import pandas as pd

from borg.bench import baselines, figures
from borg.bench.datasets import Background, Dataset, Family
from borg.bench.homes import scratch_home
from borg.bench.protocol import Ask, Found, System, ask_all
from borg.bench.results import Result
from borg.bench.tables import CALIBRATION, CURVE
from borg.errors import InvalidInput
from borg.service.api import Borg

BASELINE_BUDGET = 0.05
IN_SAMPLE = "In-sample: the judge was trained on this data, so these figures overstate what it does on unseen errors."
_POOLED_BELOW = 30


@contextmanager
def borg_system(families: Sequence[Family]) -> Iterator[Ask]:
    """Borg with its seeds present, as in any real home, although only organic results count."""
    with scratch_home() as home, Borg(home) as borg:
        names: dict[str, str] = {}
        for family in families:
            try:
                names[borg.record(**family.trace.model_dump()).id] = family.family
            except InvalidInput as error:
                raise InvalidInput(f"the trace of family {family.family!r} cannot be stored: {error}") from None
        yield lambda text: [
            Found(names[result.id], result.match, result.confidence)
            for result in borg.observe(text).results
            if result.source_tier == "real"
        ]


def _baseline(name: str, families: Sequence[Family]) -> AbstractContextManager[Ask]:
    traces = [family.trace for family in families]
    search = baselines.search_traces(name, [(t.error, f"{t.task}\n{t.root_cause}\n{t.fix}") for t in traces])
    return nullcontext(lambda text: [Found(families[at].family, True, score) for at, score in search(text)])


def retrieval(dataset: Dataset, background: Background, seed: int) -> Result:
    def answers(system: System) -> pd.DataFrame:
        return pd.concat([ask_all(system, part, background) for part in dataset.parts], ignore_index=True)

    frame = answers(borg_system)
    measured = {name: figures.share(values, frame.group, seed) for name, values in figures.cases(frame).items()}
    curves = figures.curve("Borg", frame)
    for name in baselines.BASELINES:
        plain = answers(partial(_baseline, name))
        curves += figures.curve(name, plain)
        for figure, value in figures.shares(figures.cut_at(plain, BASELINE_BUDGET)).items():
            measured[figure].baselines[name] = value
    tables = {
        "By query kind": figures.breakdown(frame, "kind"),
        "By ecosystem": figures.breakdown(frame, "ecosystem", _POOLED_BELOW),
        CURVE: curves,
        CALIBRATION: figures.calibration(frame),
    }
    inputs = dataset.hashes | background.hashes
    notes = [IN_SAMPLE] if dataset.in_sample else figures.mark_noise(measured, background)
    return Result(inputs=inputs, figures=measured, tables=tables, notes=notes, in_sample=dataset.in_sample)
