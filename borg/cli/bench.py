"""`borg bench`, which is also the command `borg-bench`."""

import re
import sys
from importlib.util import find_spec
from pathlib import Path
from typing import Annotated

import typer

from borg.cli.output import JsonOption, print_json
from borg.errors import BorgError, InvalidInput, install_advice

app = typer.Typer()


def need_bench_extra() -> None:
    if missing := [name for name in ("matplotlib", "pandas", "pytest", "scipy", "sklearn") if not find_spec(name)]:
        raise BorgError(f"this command needs {missing[0]}: {install_advice('bench')}")


@app.command()
def bench(
    suites: Annotated[
        list[str] | None,
        typer.Argument(
            help="Default: retrieval, cold-start, privacy, first-hit, scale. "
            "Also: growth, capture, replay, hook-time, trust, databases, semantic."
        ),
    ] = None,
    dataset: Annotated[str, typer.Option(help="dev, reports, wild200, or a file of your own.")] = "dev",
    background: Annotated[Path | None, typer.Option(help="Your own passing and own-bug logs.")] = None,
    traces: Annotated[int, typer.Option(help="The store's size, for scale, growth and databases.")] = 10_000,
    runs: Annotated[list[Path] | None, typer.Option(help="Saved runs to replay. Default: your own history.")] = None,
    database: Annotated[
        str | None, typer.Option(help="A PostgreSQL URL for databases. Default: a throwaway one.")
    ] = None,
    seed: Annotated[int, typer.Option(help="For resampling, canaries and the synthetic store.")] = 0,
    out: Annotated[Path, typer.Option(help="The folder for snapshots and plots.")] = Path("build/bench"),
    as_json: JsonOption = False,
) -> None:
    """Measure Borg beside plain baselines, in scratch homes."""
    need_bench_extra()
    from borg.bench import plots, results, tables
    from borg.bench.suites import SUITES, USUAL, Sources, measure, title

    if unknown := [name for name in suites or () if name not in SUITES]:
        raise InvalidInput(f"there is no suite {unknown[0]!r}; choose from {', '.join(SUITES)}")
    options = {"dataset": dataset, "traces": traces, "seed": seed}
    asked = [results.validated(results.Settings, {"suite": name} | options, "options") for name in suites or USUAL]
    out.mkdir(parents=True, exist_ok=True)
    for settings in asked:
        snapshot = measure(settings, Sources(background=background, runs=runs or (), database=database))
        name = title(snapshot.settings)
        files = [out / (re.sub(r"\W+", "-", name.replace(",", "")) + ".json")]
        files[0].write_text(results.as_json(snapshot), encoding="utf-8")
        if plots.is_plotted(snapshot.result):
            files.append(files[0].with_suffix(".png"))
            plots.plot(snapshot.result, name, files[1])
        if as_json:
            print_json(snapshot.model_dump(mode="json"))
        else:
            print(
                f"== {name}\n\n{tables.as_text(snapshot.result)}\n\nWrote {' and '.join(map(str, files))}\n", flush=True
            )


def main() -> None:
    from borg import cli

    cli.main(["bench", *sys.argv[1:]])
