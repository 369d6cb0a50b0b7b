"""`borg gate run`: measure, decide, and write the snapshots and pages."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

from borg.bench import plots
from borg.errors import BorgError, InvalidInput
from borg.gates import claims, files
from borg.gates.evidence import INVARIANTS, gather
from borg.gates.measurements import plot_file
from borg.gates.policy import POLICY, USAGE, Policy, read_policy
from borg.gates.verdict import GateRun, Mode, decide

RELAXED_FOLDER = "build/gates-relaxed"


@dataclass(frozen=True)
class Outcome:
    run: GateRun
    folder: Path
    faults: list[str]  # Evidence that could not be gathered.


def run_gates(
    root: Path,
    *,
    mode: Mode = "strict",
    only: Sequence[str] = (),
    skip: Sequence[str] = (),
    home: Path | None = None,
    progress: Callable[[str], None] = lambda _: None,
) -> Outcome:
    """Evidence that is not asked for is kept from the last run, with its own commit and date."""
    policy = read_policy(root)
    if unknown := [name for name in (*only, *skip) if name not in policy.evidence]:
        raise InvalidInput(f"{POLICY} has no evidence {unknown[0]!r}; choose from {', '.join(policy.evidence)}")
    if lowered := files.unexplained_lowerings(policy, root):
        raise InvalidInput("\n".join(lowered))
    asked = [*(only or policy.evidence), *([USAGE] if home else [])]
    names = [name for name in policy.evidence if name in asked and name not in skip]
    # I2 reads the pages and the snapshot, so the invariants come when the rest is written.
    names.sort(key=lambda name: policy.evidence[name].suite == INVARIANTS)
    try:
        earlier = files.read_run(root)
    except InvalidInput:
        if len(names) < len(policy.evidence):
            raise
        earlier = None  # A full run replaces a damaged snapshot.
    measured = dict(earlier.evidence) if earlier and earlier.mode == "strict" else {}
    # Edited evidence must be measured again. Keeping it would give it a valid hash,
    # and `gate check` does not measure every figure.
    edited = [name for name in earlier.edited() if name in policy.evidence] if earlier else []
    if not set(edited) <= set(names):
        raise InvalidInput(
            f"{files.SNAPSHOT} was edited: restore it, or measure again with `--only {','.join(edited)}`"
        )
    measured = {name: snapshot for name, snapshot in measured.items() if name not in edited}
    folder, faults = root if mode == "strict" else root / RELAXED_FOLDER, []
    for name in names:
        # Before each step, so that I2 sees the pages as they will be, and an interrupted run keeps what it measured.
        _write(policy, decide(policy, measured, mode), folder)
        progress(name)
        try:
            measured[name] = gather(policy.evidence[name], root, home)
        except BorgError as error:
            measured.pop(name, None)
            faults.append(f"{name}: {error}")
    run = decide(policy, measured, mode)
    _write(policy, run, folder)
    return Outcome(run, folder, faults)


def _write(policy: Policy, run: GateRun, folder: Path) -> None:
    for name, text in files.generated(policy, run).items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        partial = (folder / name).with_suffix(".partial")
        partial.write_text(text, encoding="utf-8", newline="\n")
        partial.replace(folder / name)
    for name in files.stale_plots(run, folder):
        title = policy.evidence[name].title + (" (RELAXED)" if run.mode == "relaxed" else "")
        plots.plot(run.evidence[name].result, title, folder / plot_file(name))
    claims.refresh(folder, run)
