"""The evidence that is not a benchmark: the invariants, the judge's training and the seeds' record."""

import json
import os
import subprocess
import sys
from collections.abc import Callable
from pathlib import Path
from xml.etree import ElementTree

from borg.bench.homes import scratch_folder
from borg.bench.processes import Install
from borg.bench.results import Figure, Result, Row, Snapshot
from borg.bench.suites import SUITES, Sources, measure
from borg.errors import BorgError, InvalidInput
from borg.gates.packets import experiment
from borg.gates.policy import EXPERIMENT, POLICY, USAGE, Evidence
from borg.match.model import MODEL_FILE

INVARIANTS, ACCEPTANCE, CROSS_VALIDATION = "invariants", "acceptance", "cross-validation"
INVARIANT_TESTS = "borg/tests/test_invariants.py"
_TESTS_RAN = (0, 1)  # pytest's exit statuses when all tests passed, and when some failed.


def invariants(root: Path) -> Result:
    """An invariant holds if it has tests and every one passes. A skipped test is not a pass."""
    with scratch_folder() as folder:
        report = folder / "report.xml"
        command = [sys.executable, "-m", "pytest", "-p", "no:cacheprovider", f"--junitxml={report}", INVARIANT_TESTS]
        # The tests start commands in other folders, which must run this code and not an installed copy.
        environment = os.environ | {"PYTHONPATH": str(root)}
        done = subprocess.run(command, cwd=root, env=environment, capture_output=True, check=False)
        if done.returncode not in _TESTS_RAN:
            output = (done.stdout + done.stderr).decode(errors="replace")
            raise BorgError(f"pytest could not run {INVARIANT_TESTS}: {output[-500:]}")
        tests = list(ElementTree.parse(report).iter("testcase"))
    outcomes = [(test.get("name", ""), {part.tag for part in test} & {"failure", "error", "skipped"}) for test in tests]
    figures = {}
    for number in range(1, 6):
        own = [faults for name, faults in outcomes if name.startswith(f"test_i{number}_")]
        figures[f"I{number}"] = Figure(value=bool(own) and not any(own))
    faulty: list[Row] = [{"test": name, "outcome": min(faults)} for name, faults in outcomes if faults]
    return Result(figures=figures, tables={"Tests that did not pass": faulty})


def cross_validation(root: Path) -> Result:
    """Trains again, in a scratch folder: the figures beside the shipped model are those of the code that made it."""
    with scratch_folder() as folder:
        options = ("--data", str(root / "eval" / "data"), "--out", str(folder))
        Install(folder / "home").run("-m", "borg.bench.training", *options)
        fresh, shipped = (json.loads(path.read_bytes()) for path in (folder / MODEL_FILE.name, MODEL_FILE))
    inputs, by_data = fresh["trained_on"], dict(fresh["cross_validated"])
    figures = {name: Figure(value=value) for name, value in by_data.pop("all").items()}
    figures["trained_on_this_data"] = Figure(value=inputs == shipped.get("trained_on"))
    figures["model_is_current"] = Figure(value=fresh["cross_validated"] == shipped.get("cross_validated"))
    rows: list[Row] = [{"data": name} | values for name, values in by_data.items()]
    return Result(inputs=inputs, figures=figures, tables={"By data file, and with traces stored as captured": rows})


def seeds(root: Path) -> Result:
    from borg.seeds import golden, packs
    from borg.seeds.recipe import built_in_recipes
    from borg.seeds.row_recipes import row_recipes

    record = golden.Checkout(root).read_record()
    recipes, rows = built_in_recipes(), list(row_recipes())
    proved = {f"seed-{recipe.id}" for recipe in recipes if golden.is_proved(recipe, record)}
    shipped = [seed for path in sorted(packs.BUILT_IN.glob("*.toml")) for seed in packs.read_pack(path)]
    executed = {seed["id"] for seed in shipped if seed["source"] == "golden_seed"}
    from_tables = {f"seed-{recipe.id}" for recipe in rows}
    checked = {f"seed-{recipe.id}" for recipe in rows if golden.is_proved(recipe, record)}
    counts = {
        "executed": len(executed & proved),
        "from_checked_tables": len(checked),
        "curated": len({seed["id"] for seed in shipped} - executed - from_tables),
        "without_proof": len((executed | from_tables) - proved - checked),
    }
    return Result(figures={name: Figure(value=count) for name, count in counts.items()})


def _acceptance(root: Path) -> Result:
    from borg.gates.acceptance import on_the_wheel

    return on_the_wheel(root)


_OWN_SUITES: dict[str, Callable[[Path], Result]] = {
    INVARIANTS: invariants,
    CROSS_VALIDATION: cross_validation,
    "seeds": seeds,
    ACCEPTANCE: _acceptance,
    EXPERIMENT: experiment,
}
_UNGATED_SUITES = (
    "replay",  # This and the next read a person's own runs, which nobody else could check.
    "hook-time",
    "growth",  # It takes longer than all the other evidence together.
)
GATED_SUITES = [*(name for name in SUITES if name not in _UNGATED_SUITES), *_OWN_SUITES, USAGE]


def gather(entry: Evidence, root: Path, home: Path | None = None) -> Snapshot:
    """`home` is the one whose use is analysed."""
    from borg.bench.datasets import BUILT_IN
    from borg.gates.usage import usage

    if entry.suite not in GATED_SUITES:
        raise InvalidInput(f"{POLICY}: there is no suite {entry.suite!r}; choose from {', '.join(GATED_SUITES)}")
    settings, sources = entry.settings, Sources(data=root / "eval" / "data")
    if entry.suite == USAGE:
        return measure(settings, sources, lambda *_: usage(home))
    if entry.suite in _OWN_SUITES:
        return measure(settings, sources, lambda *_: _OWN_SUITES[entry.suite](root))
    if settings.dataset not in BUILT_IN:
        settings.dataset = str(root / settings.dataset)
    return measure(settings, sources)
