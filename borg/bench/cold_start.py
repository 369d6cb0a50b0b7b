"""What a fresh install, with only its seeds, does for real logs. An answer is right if it holds an answer key."""

from collections.abc import Callable

import pandas as pd

from borg.bench import baselines, figures
from borg.bench.datasets import Background, Dataset, Family
from borg.bench.homes import scratch_home
from borg.bench.overlap import without_seed_reports
from borg.bench.results import Result, Row
from borg.errors import InvalidInput
from borg.service.api import Borg
from borg.trace.fields import fix_of

NOISE_BUDGET = 0.02
OVERLAP = "In-sample: some seeds were written from this data's causes, so these figures overstate a cold start."
_POOLED_BELOW = 10

Answer = Callable[[str], tuple[list[str], float]]  # The cause and fix of each match, and the first one's score.


def cold_start(dataset: Dataset, background: Background, seed: int) -> Result:
    if unkeyed := [family.family for family in dataset.families if not family.answer_keys]:
        raise InvalidInput(f"the cold-start suite needs answer_keys, and family {unkeyed[0]!r} has none")
    families = without_seed_reports(dataset.families)
    if not any(query.kind == "log" for family in families for query in family.queries):
        raise InvalidInput("the cold-start suite needs queries of the kind log, from reports that no seed cites")
    with scratch_home() as home, Borg(home) as borg:

        def by_borg(text: str) -> tuple[list[str], float]:
            return [f"{r.root_cause}\n{r.fix}" for r in borg.observe(text).results if r.match], 0

        frame = _ask(by_borg, families, background)
        seeds = sorted(borg.export(seeds=True), key=lambda trace: trace["id"])
    measured = {name: figures.share(values, frame.group, seed) for name, values in _cases(frame).items()}
    if len(each := frame[frame.matched & ~frame.own_bug].explode("each_right", ignore_index=True)):
        measured["precision_of_all"] = figures.share(each.each_right.astype(bool), each.group, seed)
    traces = [("\n".join(s["errors_encountered"]), f"{s.get('root_cause', '')}\n{fix_of(s)}") for s in seeds]
    for name in baselines.BASELINES:
        for figure, values in _cases(_baseline(name, traces, families, background)).items():
            if figure in measured:
                measured[figure].baselines[name] = round(float(values.mean()), 3)
    notes = [OVERLAP] if dataset.in_sample else figures.mark_noise(measured, background)
    if left_out := len(dataset.families) - len(families):
        notes.append(f"{left_out} of {len(dataset.families)} families share a report with a seed, and are left out.")
    return Result(
        inputs=dataset.hashes | background.hashes,
        figures=measured,
        tables={"By ecosystem": _by_ecosystem(frame[~frame.own_bug])},
        notes=notes,
        in_sample=dataset.in_sample,
    )


def _ask(answer: Answer, families: list[Family], background: Background) -> pd.DataFrame:
    asked = [(log.text, log.source or log.text, "", list[str]()) for log in background.own_bugs]
    for family in families:
        logs = [query.text for query in family.queries if query.kind == "log"]
        asked += [(text, family.group, family.ecosystem, family.answer_keys) for text in logs]
    rows = []
    for text, group, ecosystem, keys in asked:
        matches, score = answer(text)
        right = [any(key.lower() in advice.lower() for key in keys) for advice in matches]
        rows.append((group, ecosystem, not keys, bool(matches), any(right[:1]), right, score))
    return pd.DataFrame(rows, columns=["group", "ecosystem", "own_bug", "matched", "right", "each_right", "score"])


def _baseline(name: str, traces: list[tuple[str, str]], families: list[Family], background: Background) -> pd.DataFrame:
    """Its best seed for each log, under the lowest cut-off that keeps quiet about a project's own bugs."""
    search = baselines.search_traces(name, traces)

    def answer(text: str) -> tuple[list[str], float]:
        return next((([traces[at][1]], score) for at, score in search(text)), ([], 0))

    frame = _ask(answer, families, background)
    noise = sorted(frame.score[frame.own_bug], reverse=True)
    return frame.assign(matched=frame.score > noise[int(NOISE_BUDGET * len(noise))])


def _cases(frame: pd.DataFrame) -> dict[str, "pd.Series[bool]"]:
    logs = frame[~frame.own_bug]
    found = {
        "named_fix": logs.matched & logs.right,
        "precision": logs.right[logs.matched],
        "noise_match": frame.matched[frame.own_bug],
    }
    return {name: values for name, values in found.items() if len(values)}


def _by_ecosystem(logs: pd.DataFrame) -> list[Row]:
    return [
        {"ecosystem": str(name), "logs": len(part), "matched": int(part.matched.sum()), "right": int(part.right.sum())}
        for name, part in logs.groupby(figures.pooled(logs.ecosystem, _POOLED_BELOW))
    ]
