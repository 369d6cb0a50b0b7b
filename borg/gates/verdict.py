"""Gates and the verdict, as a pure function of the policy and the evidence."""

from collections.abc import Mapping
from typing import Literal

from pydantic import Field

from borg.bench.results import Result, Snapshot, Strict, as_json, sha256
from borg.gates.policy import EXPERIMENT, Policy, Rule, Sample

Mode = Literal["strict", "relaxed"]
Status = Literal["PASS", "MISSED", "FAIL"]  # MISSED: above the floor and short of the target.
RELAXED_VARIABLE = "BORG_ALLOW_RELAXED_EXPERIMENT_PACKET"
NO_PACKET = "No experiment packet from live agents exists, so nothing shows that Borg helps an agent."


class Gate(Rule):
    name: str
    status: Status
    value: float | None  # None if it was not measured, which fails.
    interval: tuple[float, float] | None
    evidence_hash: str | None
    # Older snapshots lack these two.
    label: str = ""
    sample: Sample = "check"

    @property
    def evidence(self) -> str:
        return self.name.partition(".")[0]

    @property
    def figure(self) -> str:
        return self.name.partition(".")[2]


class Obstacle(Strict):
    reason: str
    remedy: str


class GateRun(Strict):
    format: Literal[1] = 1
    mode: Mode
    verdict: Literal["GO", "NO-GO"]
    obstacles: list[Obstacle]
    gates: list[Gate]
    titles: dict[str, str] = Field(default_factory=dict)  # Of the evidence, for the dashboard.
    evidence_hashes: dict[str, str]
    evidence: dict[str, Snapshot]

    def failed(self, evidence: str | None = None) -> list[Gate]:
        return [gate for gate in self.gates if gate.status == "FAIL" and evidence in (None, gate.evidence)]

    def edited(self) -> list[str]:
        """The evidence that is no longer what was measured."""
        return [name for name, snapshot in self.evidence.items() if _hash(snapshot) != self.evidence_hashes.get(name)]

    def value(self, evidence: str, figure: str) -> float | None:
        found = self.evidence[evidence].result.figures.get(figure) if evidence in self.evidence else None
        return found.value if found else None


def _hash(snapshot: Snapshot) -> str:
    return sha256(as_json(snapshot).encode())


def decide(policy: Policy, measured: Mapping[str, Snapshot], mode: Mode) -> GateRun:
    """Evidence that was taken with other settings than the policy's counts as not measured."""
    evidence = {
        name: measured[name]
        for name, entry in policy.evidence.items()
        if name in measured and measured[name].settings == entry.settings.public()
    }
    hashes = {name: _hash(snapshot) for name, snapshot in evidence.items()}
    gates = [_gate(name, policy, evidence, hashes) for name in policy.rules]
    run = GateRun(mode=mode, verdict="NO-GO", obstacles=[], gates=gates, evidence_hashes=hashes, evidence=evidence)
    run.titles = {name: entry.title for name, entry in policy.evidence.items()}
    run.obstacles = [_obstacle(gate) for gate in run.failed()] + (_experiment(run) if mode == "strict" else [])
    run.verdict = "NO-GO" if run.obstacles else "GO"
    return run


def _gate(name: str, policy: Policy, evidence: Mapping[str, Snapshot], hashes: Mapping[str, str]) -> Gate:
    source, _, figure_name = name.partition(".")
    rule, result = policy.rules[name], evidence[source].result if source in evidence else Result()
    figure = result.figures.get(figure_name)
    status: Status = "FAIL"
    if figure and rule.reaches(figure.value, rule.floor):
        status = "PASS" if rule.reaches(figure.value, rule.target) else "MISSED"
    in_sample = result.in_sample or (figure and figure.in_sample)
    return Gate(
        **rule.model_dump(),
        name=name,
        status=status,
        label=policy.label(figure_name).says,
        sample="in-sample" if in_sample else policy.evidence[source].sample,
        value=figure.value if figure else None,
        interval=figure.interval if figure else None,
        evidence_hash=hashes.get(source),
    )


def _obstacle(gate: Gate) -> Obstacle:
    rerun = f"`borg gate run --only {gate.evidence}`"
    if gate.value is None:
        return Obstacle(reason=f"The gate `{gate.name}` has not been measured.", remedy=f"Run {rerun}.")
    return Obstacle(reason=f"The gate `{gate.name}` fails its floor.", remedy=f"Repair the fault, then run {rerun}.")


def _experiment(run: GateRun) -> list[Obstacle]:
    if not run.value(EXPERIMENT, "packets"):
        remedy = (
            "Run a [trial or an experiment](docs/experiment.md) with live agents on your own work, put its packets in "
            "`eval/packets/`, and run `borg gate run --only experiment`. The packets must pass the integrity checks "
            "and give SHIP."
        )
        return [Obstacle(reason=NO_PACKET, remedy=remedy)]
    if not run.value(EXPERIMENT, "integrity"):
        remedy = "Make the packets again from the machines that ran the experiment, or start a new one."
        return [Obstacle(reason="The experiment's packets fail an integrity check.", remedy=remedy)]
    if not run.value(EXPERIMENT, "units") and run.value(EXPERIMENT, "not_evidence"):
        reason = "The packets hold no evidence: their runs are scripted, repeats, starter tasks or served by seeds."
        return [Obstacle(reason=reason, remedy="A trial or an experiment with live agents, on new work of your own.")]
    if not run.value(EXPERIMENT, "ship"):
        remedy = "An experiment that reaches its planned sample and effect, with its guardrail holding."
        return [Obstacle(reason="The experiment's verdict is not SHIP.", remedy=remedy)]
    return []
