"""Fits the judge, prints its cross-validated figures, and writes model.json and words.json into borg/match."""

import argparse
import json
import sys
from collections.abc import Sequence
from pathlib import Path

import pandas as pd

from borg.bench import figures
from borg.bench.training import data, fitting, vocabulary
from borg.bench.training.examples import Examples
from borg.bench.training.validation import Trial
from borg.errors import BorgError, InvalidInput
from borg.match.model import MODEL_FILE, Model
from borg.match.rarity import WORDS_FILE, Rarity

PACKAGE = Path(__file__).parents[2]
# The targets are 0.03 and 0.05. The rest is a margin for tools that the measures were not written against.
FALSE_MATCH_BUDGETS = {"log": 0.02, "prose": 0.027}
CUTS = [n / 100 for n in range(50, 100)]  # Below one half, "this is your problem" would more often be wrong.
NOT_SCORED = "recipes"  # Its logs are easier than other people's, and would flatter the cut-offs and the figures.

Figures = dict[str, dict[str, float]]


class Models:
    """The final model and those of the folds, under one pair of cut-offs, which is at first the lowest."""

    def __init__(self, logs: fitting.Fitted, descriptions: fitting.Fitted, rarity: Rarity) -> None:
        self.final = Model(logs.final, descriptions.final, rarity)
        self._by_fold = [Model(*pair, rarity) for pair in zip(logs.by_fold, descriptions.by_fold, strict=True)]

    def blind_to(self, group: str) -> Model:
        return self._by_fold[fitting.fold_of(group)]

    def set_cuts(self, for_logs: float, for_descriptions: float) -> None:
        self.final, *self._by_fold = (
            Model(
                one.logs._replace(match_cut=for_logs), one.descriptions._replace(match_cut=for_descriptions), one.rarity
            )
            for one in (self.final, *self._by_fold)
        )


def _lowest_cut(absent: pd.DataFrame, kind: str) -> float:
    """The lowest cut-off that keeps the false matches of one kind of query within their budget."""
    asked = absent[absent.kind == kind]
    allowed = FALSE_MATCH_BUDGETS[kind] * len(asked)
    return next((cut for cut in CUTS if (asked.matched & (asked.score >= cut)).sum() <= allowed), CUTS[-1])


def _cross_validate(training: data.TrainingData, examples: Examples, models: Models) -> Figures:
    """Sets the cut-offs, and returns the figures under them."""
    trials = {
        name: Trial(families, training.background, examples.gather)
        for name, families in training.files.items()
        if name != NOT_SCORED
    }
    absent = pd.concat([trial.run(models.blind_to, absent_only=True) for trial in trials.values()])
    models.set_cuts(_lowest_cut(absent, "log"), _lowest_cut(absent, "prose"))
    outcomes = {name: trial.run(models.blind_to) for name, trial in trials.items()}
    captured = [trial.as_captured().run(models.blind_to) for trial in trials.values()]
    totals = {
        "all": pd.concat(outcomes.values(), ignore_index=True),
        "all, as captured": pd.concat(captured, ignore_index=True),
    }
    return {name: dict(sorted(figures.shares(frame).items())) for name, frame in (totals | outcomes).items()}


def train(folder: Path, out: Path) -> Figures:
    """Write the model and the word table into `out`, and return the cross-validated figures."""
    training = data.read(folder)
    if len({fitting.fold_of(family.group) for family in training.families}) < fitting.FOLDS:
        raise InvalidInput(f"{folder} holds too few groups to cross-validate")
    if not any(query.kind == "prose" for family in training.families for query in family.queries):
        raise InvalidInput(f"{folder} holds no query of the kind prose")
    rarity = vocabulary.count_rarity(training.families, vocabulary.seed_texts())
    examples = Examples(training, rarity)
    pairs = examples.all()
    models = Models(fitting.fit_logs(pairs), fitting.fit_descriptions(pairs), rarity)
    found = _cross_validate(training, examples, models)
    model = {"logs": models.final.logs._asdict(), "descriptions": models.final.descriptions._asdict()}
    document = {"trained_on": training.hashes, "cross_validated": found, "model": model}
    out.mkdir(parents=True, exist_ok=True)
    (out / MODEL_FILE.name).write_text(json.dumps(document, indent=1) + "\n", encoding="utf-8")
    (out / WORDS_FILE.name).write_text(json.dumps(vocabulary.as_json(rarity), indent=0) + "\n", encoding="utf-8")
    return found


def main(arguments: Sequence[str] | None = None) -> int:
    parser = argparse.ArgumentParser(prog="python -m borg.bench.training", description=__doc__)
    parser.add_argument("--data", type=Path, default=PACKAGE.parent / "eval" / "data", help="the folder of data sets")
    parser.add_argument("--out", type=Path, default=MODEL_FILE.parent, help="where to write the two files")
    options = parser.parse_args(arguments)
    try:
        found = train(options.data, options.out)
    except (BorgError, OSError) as error:
        print(f"error: {error}", file=sys.stderr)
        return 1
    for name, values in found.items():
        print(f"{name}: {json.dumps(values)}")
    return 0


if __name__ == "__main__":
    sys.exit(main())
