"""From one row a question to figures: shares with intervals, break-downs, the trade-off curve and calibration.

A frame has the columns of `Outcome`.
"""

from typing import NamedTuple

import numpy as np
import pandas as pd

from borg.bench.datasets import Background
from borg.bench.results import Figure, Row

RESAMPLES = 2000
OWN_BUG = "own-bug"
KINDS = ("log", "variant", "prose", "buried")
BUDGETS = (0.0, 0.01, 0.02, 0.03, 0.05, 0.075, 0.1, 0.15, 0.2, 0.3, 0.4, 0.5)
CONFIDENCE_BINS = (0.0, 0.2, 0.4, 0.6, 0.8, 0.9, 0.95, 1.0)


class Outcome(NamedTuple):
    """How one question was answered, without its text. The lead result is the first match, or else the first result."""

    kind: str
    group: str
    ecosystem: str
    stored: bool  # Whether the question's family was in the store.
    shown: bool
    matched: bool
    right: bool  # The lead result is the question's family.
    score: float  # The lead result's.
    top3: bool


def share(values: "pd.Series[bool]", groups: "pd.Series[str]", seed: int) -> Figure:
    """The mean with a 95% interval. Questions of one group fail together, so whole groups are resampled."""
    totals = values.groupby(groups).agg(["sum", "count"]).to_numpy()
    # Unlike a Generator's, this stream is the same in every version of NumPy.
    drawn = totals[np.random.RandomState(seed).randint(len(totals), size=(RESAMPLES, len(totals)))].sum(axis=1)
    low, high = np.quantile(drawn[:, 0] / drawn[:, 1], [0.025, 0.975])
    # Resampling finds too little doubt when nearly all cases agree. One exception must not give a tighter interval
    # than none would, which is the exact binomial bound on the groups.
    bound = 0.025 ** (1 / len(totals))
    low, high = min(low, bound), max(high, 1 - bound)
    return Figure(value=round(values.mean(), 3), interval=(round(low, 3), round(high, 3)), count=len(values))


def cases(frame: pd.DataFrame) -> dict[str, "pd.Series[bool]"]:
    """For each figure of the WILD protocol that has questions, whether each of them counts toward it."""
    noise, stored = frame[frame.kind == OWN_BUG], frame[frame.stored]
    absent = frame[~frame.stored & (frame.kind != OWN_BUG)]
    hit = stored.matched & stored.right
    found = {
        **{f"hit_{kind}": hit[stored.kind == kind] for kind in KINDS},
        **{f"false_match_{kind}": absent.matched[absent.kind == kind] for kind in KINDS},
        "top3": stored.top3,
        "wrong_match": stored.matched & ~stored.right,
        "false_match": absent.matched,
        "noise_match": noise.matched,
        "noise_shown": noise.shown,
    }
    return {name: values for name, values in found.items() if len(values)}


def mark_noise(measured: dict[str, Figure], background: Background) -> list[str]:
    """Held-out errors are often asked beside noise that the judge was trained on. Marks those figures, with a note."""
    if not background.in_sample:
        return []
    names = [name for name in measured if name.startswith("noise_")]
    for name in names:
        measured[name].in_sample = True
    return [f"In-sample: {' and '.join(names)}, since the judge was trained on these background logs."]


def shares(frame: pd.DataFrame) -> dict[str, float]:
    return {name: round(float(values.mean()), 3) for name, values in cases(frame).items()}


def cut_at(frame: pd.DataFrame, budget: float) -> pd.DataFrame:
    """The answers under the lowest cut-offs that keep false matches within the budget on these very questions.

    Each kind of query has its own cut-off: descriptions score lower than logs, and would dilute the logs' share.
    """
    kinds = frame.kind.replace({"buried": "log", OWN_BUG: "log"})
    cuts = {}
    for kind in kinds.unique():
        absent = frame[~frame.stored & (frame.kind == kind)]
        scores = np.sort(absent.score[absent.shown])[::-1]
        allowed = int(budget * len(absent) + 1e-9)
        cuts[kind] = scores[allowed] if allowed < len(scores) else -np.inf
    return frame.assign(matched=frame.shown & (frame.score > kinds.map(cuts)))


def curve(system: str, frame: pd.DataFrame) -> list[Row]:
    points = [shares(cut_at(frame, budget)) for budget in BUDGETS]
    distinct = dict.fromkeys((point["false_match_log"], point["hit_log"]) for point in points if "hit_log" in point)
    return [{"system": system, "false_match_log": false, "hit_log": hit} for false, hit in distinct]


def pooled(labels: "pd.Series[str]", least: int) -> "pd.Series[str]":
    """The labels, with "other" for those that occur too seldom to say anything."""
    return labels.where(labels.map(labels.value_counts()) >= least, "other")


def breakdown(frame: pd.DataFrame, column: str, least: int = 1) -> list[Row]:
    asked = frame[frame.kind != OWN_BUG]
    rows: list[Row] = []
    for label, part in asked.groupby(pooled(asked[column], least)):
        found = shares(part)
        # Hits by kind are figures of their own.
        shown = ["hit_log"] * (column != "kind") + ["top3", "wrong_match", "false_match"]
        rows.append({column: str(label), "questions": len(part), **{name: found.get(name) for name in shown}})
    return rows


def calibration(frame: pd.DataFrame) -> list[Row]:
    """How often the lead result is right, by its stated confidence."""
    answered = frame[frame.shown]
    bins = answered.groupby(pd.cut(answered.score, list(CONFIDENCE_BINS), include_lowest=True), observed=True)
    return [
        {"confidence": round(part.score.mean(), 3), "right": round(part.right.mean(), 3), "answers": len(part)}
        for _, part in bins
    ]
