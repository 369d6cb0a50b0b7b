"""The fitted model, read from JSON and evaluated in plain Python. `python -m borg.bench.training` writes it."""

import json
import math
from collections.abc import Mapping
from functools import cache
from pathlib import Path
from typing import NamedTuple

from borg.match import rarity
from borg.match.rarity import Rarity

MODEL_FILE = Path(__file__).with_name("model.json")


class Regression(NamedTuple):
    """A logistic regression on log(1 + measure), with the calibration already folded in."""

    bias: float
    slopes: dict[str, float]
    match_cut: float = 0.5

    def log_odds(self, measures: Mapping[str, float]) -> float:
        return self.bias + sum([slope * math.log1p(measures[name]) for name, slope in self.slopes.items()])

    def probability(self, measures: Mapping[str, float]) -> float:
        return 1 / (1 + math.exp(-max(min(self.log_odds(measures), 30), -30)))


class Model(NamedTuple):
    logs: Regression  # on the measures of measures.py
    descriptions: Regression  # on those of descriptions.py
    rarity: Rarity


def load(path: Path, words: Rarity) -> Model:
    fitted = json.loads(path.read_text(encoding="utf-8"))["model"]
    return Model(Regression(**fitted["logs"]), Regression(**fitted["descriptions"]), words)


@cache
def shipped() -> Model:
    return load(MODEL_FILE, rarity.shipped())
