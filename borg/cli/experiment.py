"""`borg experiment`: does Borg help your agents?"""

from pathlib import Path
from typing import Annotated, Any, Literal

import typer

from borg.cli.output import JsonOption, print_fields, print_json
from borg.cli.session import cli_session
from borg.errors import InvalidInput

app = typer.Typer()
commands = typer.Typer(no_args_is_help=True)
app.add_typer(commands, name="experiment", help="Measure whether Borg helps, by withholding half of its answers.")

_UNITS = {"tool-calls": "tool calls until the error clears", "resolution": "resolution rate"}
_STYLES = {"SHIP": "bold green", "HOLD": "bold yellow", "KILL": "bold red"}


@commands.command()
def start(
    metric: Annotated[
        Literal["tool-calls", "resolution"] | None, typer.Option(help="The primary metric; the default is tool-calls.")
    ] = None,
    min_effect: Annotated[
        float | None, typer.Option(help="The smallest effect worth shipping: 2 calls, or 0.05.")
    ] = None,
    guardrail: Annotated[float | None, typer.Option(help="How much worse the other metric may get: 0.1, or 4.")] = None,
    sample_size: Annotated[int | None, typer.Option(help="Units in all; the default gives 80% power.")] = None,
    unit: Annotated[
        Literal["project-day", "conversation"] | None,
        typer.Option(help="What is assigned; the default is project-day."),
    ] = None,
    join: Annotated[
        Path | None, typer.Option(metavar="PACKET", help="Take a teammate's plan from their packet.")
    ] = None,
    as_json: JsonOption = False,
) -> None:
    """Fix the plan, and begin to withhold answers from the control arm."""
    from borg.experiment.packet import read_plan
    from borg.service.experiment import manage as experiment

    if join and any(value is not None for value in (metric, min_effect, guardrail, sample_size, unit)):
        raise InvalidInput("--join takes the whole plan from the packet, so leave the other options out")
    if join:
        plan = read_plan(join)
    else:
        plan = experiment.make_plan(metric or "tool-calls", unit or "project-day", min_effect, guardrail, sample_size)
    with cli_session() as session:
        experiment.start(session.open(seeds=False), plan)
    if as_json:
        print_json(plan.model_dump())
        return
    print_fields(_plan_fields(plan.model_dump()))
    print("Started. Outcomes are measured by hooks, so make sure that `borg install` has been run.")


@commands.command()
def status(
    packets: Annotated[
        list[Path] | None, typer.Argument(help="Judge these packets instead of this home's rows.")
    ] = None,
    as_json: JsonOption = False,
) -> None:
    """Show the sample, the integrity checks, the estimates and the verdict."""
    from borg.service.experiment import manage as experiment

    with cli_session() as session:
        found = experiment.status_of(packets) if packets else experiment.status(session.open(seeds=False))
    if as_json:
        print_json(found or {"running": False, "verdict": None})
    elif found:
        _print_status(found)
    else:
        print("There has been no experiment; `borg experiment start` begins one.")


@commands.command()
def stop(as_json: JsonOption = False) -> None:
    """End the experiment, and answer everyone again. Its rows are kept."""
    from borg.service.experiment import manage as experiment

    with cli_session() as session:
        experiment.stop(session.open(seeds=False))
    if as_json:
        print_json({"running": False})
    else:
        print("Stopped. `borg experiment status` has the result, and `borg experiment packet` writes it out.")


@commands.command()
def packet(
    merge: Annotated[
        list[Path] | None, typer.Argument(help="Merge these packets instead of writing this home's.")
    ] = None,
    out: Annotated[Path, typer.Option(metavar="FOLDER", help="A new folder.")] = Path("borg-packet"),
    as_json: JsonOption = False,
) -> None:
    """Write the plan, the rows and their manifest. A packet holds none of your text."""
    from borg.service.experiment import manage as experiment

    with cli_session() as session:
        rows = experiment.export_packet(session.open(seeds=False), out, merge or ())
    if as_json:
        print_json({"out": str(out), "rows": rows})
    else:
        print(f"Wrote {rows:,} rows to {out}")


def _plan_fields(plan: dict[str, Any]) -> list[tuple[str, str, str]]:
    other = next(name for metric, name in _UNITS.items() if metric != plan["metric"])
    return [
        ("Metric", f"{_UNITS[plan['metric']]}; worth shipping from {plan['min_effect']:g}", "bold"),
        ("Guardrail", f"{other} may be worse by at most {plan['guardrail']:g}", "bold"),
        ("Sample", f"{plan['sample_size']:,} units, each a {plan['unit']}", "bold"),
    ]


def _print_status(found: dict[str, Any]) -> None:
    fields = [("Verdict", "\n".join([found["verdict"], *found["reasons"]]), _STYLES[found["verdict"]])]
    if "running" in found:
        state = "running" if found["running"] else f"stopped on {found['stopped_at'][:10]}"
        fields.append(("State", f"{state}, started on {found['started_at'][:10]}", "bold"))
    fields += _plan_fields(found["plan"]) if found["plan"] else []
    fields.append(("Rows", ", ".join(f"{n:,} {name.replace('_', ' ')}" for name, n in found["counts"].items()), "bold"))
    for estimate in filter(None, (found["primary"], found["guardrail"])):
        low, high = estimate["interval"]
        text = f"{_UNITS[estimate['metric']]}: {estimate['treatment']:.2f} with Borg, {estimate['control']:.2f} without"
        fields.append(
            ("Estimate", f"{text}\nbenefit {estimate['effect']:.2f}, 95% interval {low:.2f} to {high:.2f}", "bold")
        )
    for check in found["integrity"]:
        fields.append(("ok" if check["passed"] else "failed", f"{check['name']}: {check['detail']}", "bold"))
    print_fields(fields)
