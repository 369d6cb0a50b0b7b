"""Hits against false matches, and calibration, drawn from a retrieval result."""

from pathlib import Path

from borg.bench.results import Result, as_json, sha256
from borg.bench.tables import CALIBRATION, CURVE


def is_plotted(result: Result) -> bool:
    return bool(result.tables.get(CURVE) and result.tables.get(CALIBRATION))


def shows(path: Path, result: Result) -> bool:
    """Whether the file was drawn from this result. Pixels vary with matplotlib, so the file names its source."""
    return path.is_file() and _source(result).encode() in path.read_bytes()


def _source(result: Result) -> str:
    return f"sha256:{sha256(as_json(result).encode())}"


def plot(result: Result, title: str, path: Path) -> None:
    import pandas as pd
    from matplotlib.figure import Figure

    picture = Figure(figsize=(10, 4.4), layout="constrained")
    picture.suptitle(title + (" (in-sample)" if result.in_sample else ""), parse_math=False)
    trade, calibration = picture.subplots(1, 2)

    for system, points in pd.DataFrame(result.tables[CURVE]).groupby("system", sort=False):
        trade.plot(points.false_match_log, points.hit_log, marker=".", label=system)
    false, hit = result.figures["false_match_log"], result.figures["hit_log"]
    across, up = ([[abs(end - figure.value)] for end in figure.interval or ()] for figure in (false, hit))
    trade.errorbar(false.value, hit.value, up, across, fmt="o", color="black", capsize=3, label="Borg as shipped")
    trade.set(title=CURVE, xlabel="false_match_log, as the cut-off falls", ylabel="hit_log", xlim=(-0.01, 0.51))
    trade.legend(loc="lower right")

    bins = pd.DataFrame(result.tables[CALIBRATION])
    calibration.plot([0, 1], [0, 1], color="grey", linestyle="--", label="perfect")
    calibration.plot(bins.confidence, bins.right, marker="o", label="Borg (number of answers)")
    for confidence, right, answers in zip(bins.confidence, bins.right, bins.answers, strict=True):
        calibration.annotate(str(answers), (confidence, right), xytext=(5, -11), textcoords="offset points", size=8)
    calibration.set(title=CALIBRATION, xlabel="stated confidence", ylabel="share that are right", xlim=(0, 1.07))
    calibration.legend(loc="lower right")

    for axes in (trade, calibration):
        axes.set_ylim(-0.06, 1.03)
        axes.grid(alpha=0.25)
    path.parent.mkdir(parents=True, exist_ok=True)
    picture.savefig(path, dpi=90, metadata={"Software": None, "Source": _source(result)})
