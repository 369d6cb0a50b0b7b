"""`borg gate run` and `borg gate check`."""

import os
import sys
from pathlib import Path
from typing import Annotated

import typer

from borg.cli.bench import need_bench_extra
from borg.cli.output import JsonOption, print_json
from borg.errors import InvalidInput

app = typer.Typer()
gate = typer.Typer(no_args_is_help=True, help="Compute and check what Borg may claim. Run in a clone of Borg.")
app.add_typer(gate, name="gate")


def _root() -> Path:
    need_bench_extra()
    from borg.bench.provenance import CHECKOUT
    from borg.gates.policy import POLICY

    for folder in (Path.cwd(), *Path.cwd().parents):
        if (folder / POLICY).is_file():
            # The figures of an installed copy, or of another clone, would be written down as this code's.
            if (folder / "borg" / "__init__.py").is_file() and not folder.samefile(CHECKOUT):
                raise InvalidInput(
                    f"this command runs the Borg in {CHECKOUT}, and would not measure this clone: "
                    f"run `python -m borg gate` in {folder}"
                )
            return folder
    raise InvalidInput(f"there is no {POLICY} in this folder or above it: run this in a clone of Borg")


def _progress(name: str) -> None:
    sys.stderr.write(f"measuring {name}\n")  # In one piece, as two threads report.


def _names(values: list[str] | None) -> list[str]:
    return [name.strip() for value in values or () for name in value.split(",")]


@gate.command()
def run(
    only: Annotated[list[str] | None, typer.Option(help="Measure only this evidence, and keep the rest.")] = None,
    skip: Annotated[list[str] | None, typer.Option(help="Keep this evidence from the last run.")] = None,
    home: Annotated[Path | None, typer.Option(help="A home whose organic use is counted. Default: none.")] = None,
    as_json: JsonOption = False,
) -> None:
    """Measure against the policy, and write the snapshots and pages. Exits 1 if an engineering gate fails."""
    root = _root()
    from borg.bench.tables import cell
    from borg.gates.run import run_gates
    from borg.gates.verdict import RELAXED_VARIABLE, Mode

    mode: Mode = "relaxed" if os.environ.get(RELAXED_VARIABLE) == "1" else "strict"
    done = run_gates(root, mode=mode, only=_names(only), skip=_names(skip), home=home, progress=_progress)
    for fault in done.faults:
        print(f"borg: {fault}", file=sys.stderr)
    if as_json:
        print_json(done.run.model_dump(mode="json"))
    else:
        width = max((len(found.name) for found in done.run.gates), default=0)
        for found in done.run.gates:
            limits = f"floor {cell(found.floor)}, target {cell(found.target)}"
            print(f"{found.status:<7}{found.name:<{width}} {cell(found.value) or 'not measured':>12}  ({limits})")
        print(f"\n{done.run.verdict}" + (" (RELAXED: no evidence)" if mode == "relaxed" else ""))
        print(*(obstacle.reason for obstacle in done.run.obstacles), f"Wrote the files in {done.folder}", sep="\n")
    if done.faults or done.run.failed():
        raise typer.Exit(1)


@gate.command()
def check(
    everything: Annotated[bool, typer.Option("--all", help="Measure the slow evidence again too.")] = False,
    as_json: JsonOption = False,
) -> None:
    """Fail unless the snapshots, pages and docs are true of this code. An honest NO-GO passes."""
    root = _root()
    from borg.gates import check as checking

    problems = checking.check(root, everything=everything, progress=_progress)
    if as_json:
        print_json({"passed": not problems, "problems": problems})
    else:
        print("\n".join(problems) or "The snapshots, pages and docs agree with a fresh run.")
    if problems:
        raise typer.Exit(1)
