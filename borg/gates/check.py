"""`borg gate check`: whether what is committed is true. It writes nothing, and is always strict."""

from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from borg.bench.results import Result
from borg.errors import BorgError
from borg.gates import claims, files
from borg.gates.evidence import ACCEPTANCE, CROSS_VALIDATION, INVARIANTS, gather
from borg.gates.measurements import plot_file
from borg.gates.policy import USAGE, Policy, read_policy
from borg.gates.verdict import GateRun, decide

# Its fresh figures are never printed: a failing check must not become a way to tune on the held-out set.
_HELD_OUT = "wild200"
# Suites that start other processes. They run one after another, because the operating system adds up the CPU time
# of all finished children, and one suite's would be counted toward another's.
_SUBPROCESS_SUITES = (INVARIANTS, ACCEPTANCE, CROSS_VALIDATION, "first-hit", "scale", "databases")


def check(root: Path, *, everything: bool = False, progress: Callable[[str], None] = lambda _: None) -> list[str]:
    """The problems. Nothing is measured again until the files agree with each other."""
    policy, run = read_policy(root), files.read_run(root)
    if run is None:
        return [f"{files.SNAPSHOT} is missing: run `borg gate run`"]
    if run.mode != "strict":
        return [f"{files.SNAPSHOT} is from a relaxed run, which is no evidence: run `borg gate run`"]
    if problems := list(_problems_in_files(policy, run, root)):
        return problems
    names = [name for name, entry in policy.evidence.items() if name != USAGE and (everything or not entry.slow)]

    def measure(in_other_processes: bool) -> list[str]:
        found = []
        for name in names:
            if (policy.evidence[name].suite in _SUBPROCESS_SUITES) == in_other_processes:
                progress(name)
                found += [f"{name}: {problem}" for problem in _problems_in_fresh_run(name, policy, run, root)]
        return found

    # No elapsed time is compared, so the suites that wait for other processes can run beside the rest.
    with ThreadPoolExecutor(1) as pool:
        beside = pool.submit(measure, True)
        return measure(False) + beside.result()


def _problems_in_files(policy: Policy, run: GateRun, root: Path) -> Iterator[str]:
    yield from files.unexplained_lowerings(policy, root)
    expected = decide(policy, run.evidence, "strict")
    for name, text in files.generated(policy, expected).items():
        if not (root / name).is_file() or (root / name).read_text(encoding="utf-8", errors="replace") != text:
            yield f"{name} is not what the policy and the evidence give: run `borg gate run`, and do not edit it"
    for name in files.stale_plots(expected, root):
        yield f"{plot_file(name)} is missing or is not of this evidence: run `borg gate run`, and commit it"
    for gate in expected.failed():
        found = "was not measured" if gate.value is None else f"is {gate.value:g}, and its floor is {gate.floor:g}"
        yield f"the gate {gate.name} fails: it {found}"
    yield from claims.unbacked(root)


def _problems_in_fresh_run(name: str, policy: Policy, run: GateRun, root: Path) -> list[str]:
    entry, advice = policy.evidence[name], f"if that is intended, run `borg gate run --only {name}`"
    if name not in run.evidence:
        return [f"not measured: run `borg gate run --only {name}`"]
    recorded = run.evidence[name].result
    try:
        fresh = gather(entry, root).result
        if slower := _slower(recorded, fresh, policy.ratio_tolerance):
            # One busy moment is not a regression: a ratio has to be out of bounds twice.
            again = _slower(recorded, gather(entry, root).result, policy.ratio_tolerance)
            slower = {figure: again[figure] for figure in slower if figure in again}
    except BorgError as error:
        return [f"cannot be measured: {error}"]
    if entry.suite == ACCEPTANCE:  # Any change of the code gives another wheel.
        fresh.inputs = recorded.inputs
    changes = list(_changes(recorded, fresh))
    if changes and entry.dataset == _HELD_OUT:
        changes = ["a fresh run differs from the snapshot"]
    problems = [*changes, *slower.values()]
    return [f"{'; '.join(problems)}; {advice}"] if problems else []


def _changes(recorded: Result, fresh: Result) -> Iterator[str]:
    for file in sorted(recorded.inputs | fresh.inputs):
        if recorded.inputs.get(file) != fresh.inputs.get(file):
            yield f"{file} has changed"
    before, after = ({n: f for n, f in result.figures.items() if f.kind == "exact"} for result in (recorded, fresh))
    for name in before | after:
        old, new = (f"{figures[name].value:g}" if name in figures else "absent" for figures in (before, after))
        if old != new:
            yield f"{name} is {old} in the snapshot and {new} in a fresh run"
        elif before[name] != after[name]:
            yield f"the interval, cases or baselines of {name} differ"
    for title in recorded.tables | fresh.tables:
        if recorded.tables.get(title) != fresh.tables.get(title):
            yield f"the table {title!r} differs"
    if (recorded.notes, recorded.in_sample) != (fresh.notes, fresh.in_sample):
        yield "the notes differ"


def _slower(recorded: Result, fresh: Result, tolerance: float) -> dict[str, str]:
    pairs = {n: (recorded.figures[n].value, f.value) for n, f in fresh.figures.items() if n in recorded.figures}
    return {
        name: f"{name} is {old:g} in the snapshot and {new:g} in a fresh run, over {tolerance:g} times as much"
        for name, (old, new) in pairs.items()
        if fresh.figures[name].kind == "ratio" and new > old * tolerance
    }
