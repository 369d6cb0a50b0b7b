"""The two short pages, PROJECT_STATUS.md and GO_NO_GO_DECISION.md. The full figures are in `measurements`."""

from collections import Counter
from collections.abc import Iterator

from borg.bench.results import Row
from borg.gates.markdown import anchor, escape, page, table
from borg.gates.measurements import MEASUREMENTS
from borg.gates.policy import Label, Policy, Reported, Sample
from borg.gates.verdict import Gate, GateRun

_SAMPLES: dict[Sample, str] = {
    "held-out": "Held out: on data that Borg was not built from",
    "in-sample": "In-sample: on data that Borg was built or tuned on",
    "check": "Speed, invariants and acceptance",
}


def decision(run: GateRun) -> str:
    counts: Counter[str] = Counter(gate.status for gate in run.gates)
    rule = (
        "GO needs every engineering gate at its floor, and an experiment on live agents whose packets pass the "
        f"integrity checks and give SHIP. Engineering gates at their floor: {len(run.gates) - counts['FAIL']} of "
        f"{len(run.gates)}. At their target too: {counts['PASS']}. "
        "[PROJECT_STATUS.md](PROJECT_STATUS.md) counts the held-out ones apart, and [docs/gates.md](docs/gates.md) "
        "has the rules."
    )
    remedies = "\n".join(dict.fromkeys(f"- {obstacle.remedy}" for obstacle in run.obstacles))
    change = remedies or "A gate that falls below its floor, or packets that no longer give SHIP."
    why = f"## Why\n\n{_reasons(run)}" if run.obstacles else ""
    return page(f"Rollout verdict: {run.verdict}", run, why, "## What would change it", change, "## The rule", rule)


def status(policy: Policy, run: GateRun) -> str:
    verdict = f"**The rollout verdict is {run.verdict}.**" + (f"\n\n{_reasons(run)}" if run.obstacles else "")
    pointers = (
        "[GO_NO_GO_DECISION.md](GO_NO_GO_DECISION.md) says what would change it. "
        f"[{MEASUREMENTS}]({MEASUREMENTS}) has every figure, with its baselines, command and machine."
    )
    reported = [block for entry in policy.reported.values() for block in _reported(entry)]
    return page("Project status", run, verdict, pointers, *reported, *_headlines(policy, run), *_gates(policy, run))


def _reasons(run: GateRun) -> str:
    return "\n".join(f"- {obstacle.reason}" for obstacle in run.obstacles)


def _reported(entry: Reported) -> Iterator[str]:
    yield f"## {entry.title}"
    rows: list[Row] = [
        {"figure": figure.says, "measured": figure.show(figure.value), "target": figure.shown_target}
        for figure in entry.figures
    ]
    yield table(rows)
    yield f"{' '.join(entry.about.split())} Measured at commit {entry.commit}. No gate measures these again."


def _headlines(policy: Policy, run: GateRun) -> Iterator[str]:
    gates = [gate for name in policy.headlines for gate in run.gates if gate.name == name]
    if gates:
        yield "## Benchmarks"
        yield table([_row(policy, gate) for gate in gates], is_markdown=True)


def _gates(policy: Policy, run: GateRun) -> Iterator[str]:
    yield "## Gates"
    yield "A gate is PASS at its target, MISSED between its floor and its target, and FAIL short of its floor."
    counts: Counter[tuple[str, str]] = Counter((gate.sample, gate.status) for gate in run.gates)
    rows: list[Row] = [
        {"gates": meaning, **{status: counts[sample, status] for status in ("PASS", "MISSED", "FAIL")}}
        for sample, meaning in _SAMPLES.items()
    ]
    yield table(rows)
    if short := [gate for gate in run.gates if gate.status != "PASS" and gate.name not in policy.headlines]:
        yield "Also short of target:" if policy.headlines else "Short of target:"
        yield table([_row(policy, gate) | {"95% interval": None} for gate in short], is_markdown=True)
    by_reason: dict[str, list[str]] = {}
    for gate in filter(lambda gate: gate.reason, run.gates):
        by_reason.setdefault(gate.reason, []).append(f"`{gate.name}`")
    yield "\n".join(f"- {', '.join(names)} lowered: {escape(reason)}" for reason, names in by_reason.items())


def _row(policy: Policy, gate: Gate) -> Row:
    label: Label = policy.label(gate.figure)
    title = policy.evidence[gate.evidence].title
    return {
        "figure": escape(label.says),
        "measured": "not measured" if gate.value is None else label.show(gate.value),
        "95% interval": gate.interval and " to ".join(map(label.show, gate.interval)),
        "target": f"{gate.sign} {label.show(gate.target)}",
        "status": gate.status,
        "evidence": f"[{title}]({MEASUREMENTS}#{anchor(title)})"
        + ("" if gate.sample == "check" else f", {gate.sample}"),
    }
