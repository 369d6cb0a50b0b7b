"""Fits and calibrates the two regressions with scikit-learn.

In cross-validation, boosted trees and a small network did no better than a logistic regression.
"""

import zlib
from collections.abc import Collection, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from sklearn.linear_model import LogisticRegression
from sklearn.preprocessing import StandardScaler

from borg.bench.training.examples import Example
from borg.match import descriptions, measures
from borg.match.model import Regression

FOLDS = 5
INVERSE_REGULARISATION = 0.04

Numbers = NDArray[np.float64]


class Fitted(NamedTuple):
    final: Regression
    by_fold: list[Regression]  # each fitted without the groups of that fold


def fold_of(group: str) -> int:
    return zlib.crc32(group.encode()) % FOLDS


def _fit(values: Numbers, labels: Numbers, weights: Numbers, signs: Numbers) -> tuple[Numbers, float]:
    """The slopes and the bias. A measure whose slope would have the wrong sign is left out.

    Left free, the fit would learn from the overlap between measures that some difference makes a match likelier.
    """
    scaler = StandardScaler()
    scaled = scaler.fit_transform(values)
    while True:
        line = LogisticRegression(C=INVERSE_REGULARISATION, solver="newton-cholesky", tol=1e-8)
        line.fit(scaled, labels, weights)
        wrong = line.coef_[0] * signs < 0
        if not wrong.any():
            break
        scaled[:, wrong] = 0
    slopes = line.coef_[0] / scaler.scale_
    return slopes, float(line.intercept_[0] - slopes @ scaler.mean_)


def _fit_calibrated(examples: Sequence[Example], rows: Sequence[dict[str, float]], against: Collection[str]) -> Fitted:
    """Platt scaling is fitted on the folds' predictions for the groups that they have not seen."""
    names = sorted(rows[0])
    values = np.log1p(np.array([[row[name] for name in names] for row in rows], dtype=float))
    labels, weights = np.array([one.same for one in examples]), np.array([one.weight for one in examples])
    folds = np.array([fold_of(one.group) for one in examples])
    signs = np.array([-1.0 if name in against else 1.0 for name in names])
    by_fold = [_fit(values[folds != n], labels[folds != n], weights[folds != n], signs) for n in range(FOLDS)]
    unseen = np.choose(folds, [values @ slopes + bias for slopes, bias in by_fold])
    platt = LogisticRegression(C=100, solver="newton-cholesky", tol=1e-8).fit(unseen[:, None], labels, weights)
    scale, shift = float(platt.coef_[0, 0]), float(platt.intercept_[0])

    def calibrated(slopes: Numbers, bias: float) -> Regression:
        scaled = {name: round(float(slope) * scale, 3) for name, slope in zip(names, slopes, strict=True)}
        return Regression(round(bias * scale + shift, 3), scaled)

    return Fitted(calibrated(*_fit(values, labels, weights, signs)), [calibrated(*line) for line in by_fold])


def fit_logs(examples: Sequence[Example]) -> Fitted:
    # A description shares words with a trace's notes and none of its wording, and would teach this model to trust that.
    logs = [one for one in examples if one.kind != "prose" and not one.evidence.veto]
    return _fit_calibrated(logs, [one.evidence.measures for one in logs], measures.AGAINST)


def fit_descriptions(examples: Sequence[Example]) -> Fitted:
    prose = [one for one in examples if one.kind == "prose" and one.evidence.description]
    return _fit_calibrated(prose, [one.evidence.description for one in prose], descriptions.AGAINST)
