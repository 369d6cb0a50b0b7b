"""docs/MEASUREMENTS.md: every figure of a gate run, with its baselines, command and machine."""

from collections.abc import Iterator

from borg.bench import tables
from borg.bench.plots import is_plotted
from borg.bench.results import Result, Row, Snapshot
from borg.bench.suites import BUILD_A_STORE, READ_A_DATASET, SUITES
from borg.gates.markdown import escape, page, table
from borg.gates.policy import USAGE, Evidence, Policy
from borg.gates.verdict import Gate, GateRun

MEASUREMENTS = "docs/MEASUREMENTS.md"


def plot_file(name: str) -> str:
    return f"eval/plots/{name}.png"


def measurements(policy: Policy, run: GateRun) -> str:
    opening = (
        "[PROJECT_STATUS.md](../PROJECT_STATUS.md) is the summary of this page. `measured` is Borg's figure, and the "
        "columns after `status` are baselines. [benchmark.md](benchmark.md) defines the figures and baselines, and "
        "[VALUE_ANALYSIS_REPORT.md](VALUE_ANALYSIS_REPORT.md) covers real use."
    )
    sections = [
        block
        for name, entry in policy.evidence.items()
        if name != USAGE
        for block in _section(name, entry, run, policy.ratio_tolerance)
    ]
    origins = [_origin(name, snapshot, run) for name, snapshot in run.evidence.items()]
    origin = ["## Where the evidence comes from", table(origins)] if origins else []
    return page("Measurements", run, opening, *sections, *origin)


def _section(name: str, entry: Evidence, run: GateRun, tolerance: float) -> Iterator[str]:
    yield f"## {entry.title}"
    yield " ".join(entry.about.split())
    if name not in run.evidence:
        yield f"Not measured: `borg gate run --only {name}`."
        return
    result = run.evidence[name].result
    yield from map(escape, result.notes)
    gates = {gate.figure: gate for gate in run.gates if gate.evidence == name}
    rows = []
    for label in dict.fromkeys([*gates, *result.figures]):
        figure = result.figures.get(label)
        row = tables.figure_row(label, figure) if figure else {"figure": label, "measured": "not measured"}
        rows.append(row | _gate_columns(gates.get(label)) | dict(figure.baselines if figure else {}))
    yield table(rows) if rows else ""
    if is_plotted(result):
        yield f"![Hits against false matches, and calibration](../{plot_file(name)})"
    for title, detail in tables.details(result):
        yield f"{title}:\n\n{table(detail)}"
    checker = "`borg gate check --all` measures" if entry.slow else "`borg gate check` measures"
    yield f"Command: `{_command(name, entry)}`. {checker} it again{_what_is_compared(result, tolerance)}."


def _what_is_compared(result: Result, tolerance: float) -> str:
    kinds = {figure.kind for figure in result.figures.values()}
    ratios = f", and allows a ratio of CPU times to be {tolerance:g} times as high" if "ratio" in kinds else ""
    return ratios + (". It does not compare elapsed times or memory" if "machine" in kinds else "")


def _gate_columns(gate: Gate | None) -> Row:
    if gate is None:
        return dict.fromkeys(("floor", "target", "status"))
    floor, target = (f"{gate.sign} {tables.cell(limit)}" for limit in (gate.floor, gate.target))
    return {"floor": floor, "target": target, "status": gate.status}


def _command(name: str, entry: Evidence) -> str:
    if entry.suite not in SUITES:
        return f"borg gate run --only {name}"
    dataset = f" --dataset {entry.dataset}" if entry.suite in READ_A_DATASET else ""
    traces = f" --traces {entry.traces}" if entry.suite in BUILD_A_STORE else ""
    return f"borg-bench {entry.suite}{dataset}{traces}" + (f" --seed {entry.seed}" if entry.seed else "")


def _origin(name: str, snapshot: Snapshot, run: GateRun) -> Row:
    made = snapshot.provenance
    return {
        "evidence": name,
        "hash": run.evidence_hashes[name][:12],
        "date": made.created_at[:10],
        "commit": (made.commit or "unknown")[:10] + (" with changes" if made.dirty else ""),
        "machine": f"{made.hardware}, Python {made.versions.get('python')}",
    }
