"""The evidence on whether Borg helps an agent: the packets in eval/packets, judged one experiment at a time."""

from collections import defaultdict
from pathlib import Path

from borg.bench.results import Figure, Result, Row, read_bytes, sha256
from borg.errors import InvalidInput
from borg.experiment import report
from borg.experiment.packet import read_plan
from borg.experiment.verdict import Evaluation, evaluate

PACKETS = "eval/packets"


def experiment(root: Path) -> Result:
    """One SHIP is enough, unless another experiment gives KILL. The figures are those of the best-supported one."""
    folders = sorted(path for path in (root / PACKETS).glob("*") if path.is_dir())
    if not folders:
        return Result(figures={"packets": Figure(value=0)})
    judged = {group[0].name: evaluate(group) for group in _by_experiment(folders)}
    verdicts = {found.verdict for found in judged.values()}
    leading = max(judged.values(), key=lambda found: (found.verdict == "SHIP", found.counts.get("units", 0)))
    intact = all(check.passed for found in judged.values() for check in found.integrity)
    counts = {"packets": len(folders), "integrity": intact, "ship": "SHIP" in verdicts and "KILL" not in verdicts}
    figures = {name: Figure(value=count) for name, count in (counts | leading.counts).items()}

    def portable(text: str) -> str:
        return text.replace(str(root / PACKETS), PACKETS)

    checks: list[Row] = [
        {"packet": name, "check": one.name, "status": "PASS" if one.passed else "FAIL", "detail": portable(one.detail)}
        for name, found in judged.items()
        for one in found.integrity
    ]
    notes = [portable(f"{name}: {found.verdict}: {'; '.join(found.reasons)}.") for name, found in judged.items()]
    if leading.plan and leading.primary:
        notes.append(f"The effect is on {leading.plan.metric_name(leading.plan.metric)}, and positive when Borg helps.")
    files = sorted(path for folder in folders for path in folder.iterdir() if path.is_file())
    return Result(
        inputs={path.relative_to(root / PACKETS).as_posix(): sha256(read_bytes(path)) for path in files},
        figures=figures | (_effects(leading) if intact else {}),
        tables={"Integrity": checks, "Trials, whether or not they are evidence": _trial_rows(judged)},
        notes=notes,
    )


def _by_experiment(folders: list[Path]) -> list[list[Path]]:
    groups = defaultdict(list)
    for folder in folders:
        try:
            groups[read_plan(folder).salt].append(folder)
        except InvalidInput:  # It is judged alone, and fails its manifest check.
            groups[str(folder)].append(folder)
    return list(groups.values())


def _effects(found: Evaluation) -> dict[str, Figure]:
    """From evidence alone: never from repeated tasks, starter tasks or scripted runs."""
    figures = {}
    for name, estimate in (("effect", found.primary), ("guardrail", found.guardrail)):
        if estimate and estimate.degrees_of_freedom:
            low, high = (round(end, 3) for end in estimate.interval())
            figures[name] = Figure(value=round(estimate.effect, 3), interval=(low, high))
    return figures


def _trial_rows(judged: dict[str, Evaluation]) -> list[Row]:
    return [
        {"packet": name, "tasks": kind, "metric": row.metric, "benefit": row.benefit, "95% interval": row.interval}
        for name, found in judged.items()
        if found.comparisons
        for kind, rows in report.tables(found).items()
        for row in rows
    ]
