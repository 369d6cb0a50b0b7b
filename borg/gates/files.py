"""The generated files, and the check that no gate was lowered since the last committed snapshots."""

import json
from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import islice
from pathlib import Path
from typing import Any

from pydantic import BaseModel

from borg.bench import plots
from borg.bench.provenance import git
from borg.bench.results import Settings, as_json, read_bytes, validated
from borg.errors import InvalidInput
from borg.gates import status, value_report
from borg.gates.evidence import ACCEPTANCE
from borg.gates.measurements import MEASUREMENTS, measurements, plot_file
from borg.gates.policy import POLICY, USAGE, Policy
from borg.gates.verdict import Gate, GateRun

SNAPSHOT = "eval/gate_run_snapshot.json"
VALUE_REPORT = "docs/VALUE_ANALYSIS_REPORT.md"


class _OldEvidence(BaseModel):
    settings: Settings


class _OldSnapshot(BaseModel):
    """Only what is needed of an old snapshot, whose other fields may have had another shape."""

    gates: list[Gate]
    evidence: dict[str, _OldEvidence] = {}


def read_run(root: Path) -> GateRun | None:
    return validated(GateRun, read_bytes(root / SNAPSHOT), SNAPSHOT) if (root / SNAPSHOT).exists() else None


def generated(policy: Policy, run: GateRun) -> dict[str, str]:
    """The text of each file, by its path."""
    acceptance = next((name for name, entry in policy.evidence.items() if entry.suite == ACCEPTANCE), ACCEPTANCE)
    return {
        SNAPSHOT: as_json(run),
        "eval/uat_scoreboard_snapshot.json": _evidence_snapshot(run, acceptance),
        "eval/value_analysis_snapshot.json": _evidence_snapshot(run, USAGE),
        VALUE_REPORT: value_report.report(run),
        MEASUREMENTS: measurements(policy, run),
        "PROJECT_STATUS.md": status.status(policy, run),
        "GO_NO_GO_DECISION.md": status.decision(run),
    }


def stale_plots(run: GateRun, root: Path) -> list[str]:
    """The evidence whose plot is missing, or was drawn from another result."""
    plotted = {name: found.result for name, found in run.evidence.items() if plots.is_plotted(found.result)}
    return [name for name, result in plotted.items() if not plots.shows(root / plot_file(name), result)]


def _evidence_snapshot(run: GateRun, name: str) -> str:
    found = run.evidence.get(name)
    document: dict[str, Any] = {
        "format": run.format,
        "mode": run.mode,
        "measured": bool(found and found.result.figures),
        "gates": {gate.name: gate.status for gate in run.gates if gate.evidence == name},
        "evidence_hash": run.evidence_hashes.get(name),
        "evidence": found.model_dump(mode="json") if found else None,
    }
    return json.dumps(document, indent=1, ensure_ascii=False) + "\n"


def unexplained_lowerings(policy: Policy, root: Path) -> list[str]:
    """Gates that are easier than in a committed snapshot, or gone, with no new reason in the policy."""
    # The last two versions, since one commit may lower a floor and renew the snapshot.
    earlier = islice(_committed_snapshots(root), 2)
    return list(dict.fromkeys(problem for snapshot in earlier for problem in _lowered_since(snapshot, policy)))


def _lowered_since(earlier: _OldSnapshot, policy: Policy) -> Iterator[str]:
    rules = policy.rules
    for old in earlier.gates:
        rule, measured = rules.get(old.name), earlier.evidence.get(old.evidence)
        if rule is None:
            if not policy.retired.get(old.name, "").strip():
                yield f"{POLICY}: the gate {old.name} was removed; give the reason under [retired]"
        elif rule.reason.strip() in ("", old.reason.strip()):
            if rule.is_easier_than(old):
                was = f"floor {old.floor:g}, target {old.target:g}"
                yield f"{POLICY}: the gate {old.name} was lowered (from {was}) without a new `reason`"
            elif measured and _has_other_data(measured.settings, policy.evidence[old.evidence].settings.public()):
                yield f"{POLICY}: the gate {old.name} has another suite, dataset or size without a new `reason`"


def _has_other_data(old: Settings, new: Settings) -> bool:
    """Easier data lowers a gate as a lower floor does. Any change of size counts, since some gates are ratios."""
    return (old.suite, old.dataset, old.traces) != (new.suite, new.dataset, new.traces)


def _committed_snapshots(root: Path) -> Iterator[_OldSnapshot]:
    """The snapshot's versions, newest first."""
    commits = git(root, "log", "--diff-filter=AM", "--format=%H", "--", SNAPSHOT)
    texts: Iterable[str | bytes | None]
    if commits is None:  # No repository: the file itself is all that there is to go by.
        texts = [read_bytes(root / SNAPSHOT)] if (root / SNAPSHOT).exists() else []
    else:
        texts = (git(root, "show", f"{commit}:./{SNAPSHOT}") for commit in commits.split())
    for text in texts:
        with suppress(InvalidInput):  # A version that a merge damaged must not block the run that replaces it.
            yield validated(_OldSnapshot, text or "", SNAPSHOT)
