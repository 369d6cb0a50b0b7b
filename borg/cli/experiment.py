"""`borg experiment`: does Borg help your agents?"""

import sys
from pathlib import Path
from typing import Annotated, Literal

import typer

from borg.cli.experiment_view import print_evaluation, print_facts
from borg.cli.output import JsonOption, print_json
from borg.cli.session import cli_session
from borg.cli.trial import trial
from borg.config import find_home
from borg.errors import InvalidInput

app = typer.Typer()
commands = typer.Typer(no_args_is_help=True)
app.add_typer(commands, name="experiment", help="Measure whether Borg helps your agents, on paired tasks or real work.")
commands.command()(trial)


@commands.command()
def start(
    metric: Annotated[
        Literal["tool-calls", "resolution"] | None, typer.Option(help="The primary metric; the default is tool-calls.")
    ] = None,
    min_effect: Annotated[
        float | None, typer.Option(help="The smallest effect worth shipping: a tenth of your calls, or 0.05.")
    ] = None,
    guardrail: Annotated[
        float | None, typer.Option(help="How much worse the other metric may get: 0.1, or a fifth of your calls.")
    ] = None,
    sample_size: Annotated[int | None, typer.Option(help="Units in all; the default gives 80% power.")] = None,
    unit: Annotated[
        Literal["project-day", "conversation"] | None,
        typer.Option(help="What is assigned; the default is conversation."),
    ] = None,
    join: Annotated[
        Path | None, typer.Option(metavar="PACKET", help="Take a teammate's plan from their packet.")
    ] = None,
    people: Annotated[int, typer.Option(min=1, help="How many will take part at about this pace.")] = 1,
    history: Annotated[
        list[Path] | None, typer.Option(metavar="PATH", help="Saved runs to plan from; the default is your own.")
    ] = None,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Show the plan and its length, and do not start.")] = False,
    yes: Annotated[bool, typer.Option("--yes", "-y", help="Start without asking, however long it takes.")] = False,
    as_json: JsonOption = False,
) -> None:
    """Fix the plan, say how long it will take, and begin to withhold Borg from half of your conversations."""
    from borg.experiment import planning, report
    from borg.experiment.packet import read_plan
    from borg.service.experiment import manage
    from borg.service.experiment.history import read_history

    if join and any(value is not None for value in (metric, min_effect, guardrail, sample_size, unit)):
        raise InvalidInput("--join takes the whole plan from the packet, so leave the other options out")
    past = read_history(find_home(), history or ())
    if join:
        plan = read_plan(join)
    else:
        plan = planning.make_plan(
            metric or "tool-calls", unit or "conversation", min_effect, guardrail, sample_size, past
        )
    forecast = planning.forecast(plan, past, people)
    if not as_json:
        spread = planning.spread_in_words(past) if plan.design == "conversations" and not join else ""
        print_facts(report.plan_facts(plan) | {"History": spread, "Length": forecast.in_words()})
        # The one who starts it has decided for the team. A script is not asked.
        if forecast.is_too_long and not (yes or dry_run or join) and sys.stdin.isatty():
            typer.confirm("Start it all the same?", abort=True)
    if not dry_run:
        with cli_session() as session:
            manage.start(session.open(seeds=False), plan)
    if as_json:
        print_json(plan.to_dict() | ({} if join else {"expected_days": forecast.days}))
    elif not dry_run:
        print("Started. Outcomes are measured by hooks, so make sure that `borg install` has been run.")


@commands.command()
def status(
    packets: Annotated[
        list[Path] | None, typer.Argument(help="Judge these packets instead of this home's rows.")
    ] = None,
    as_json: JsonOption = False,
) -> None:
    """Show the sample, the integrity checks, the estimates and the verdict."""
    from borg.service.experiment import manage

    if packets:
        evaluation = manage.status_of(packets)
        if as_json:
            print_json(evaluation.to_dict())
        else:
            print_evaluation(evaluation, {})
        return
    with cli_session() as session:
        found = manage.status(session.open(seeds=False))
    if as_json:
        print_json(found.to_dict() if found else {"running": False, "verdict": None})
    elif found:
        state = f"stopped on {found.stopped_at[:10]}" if found.stopped_at else "running"
        print_evaluation(found.evaluation, {"State": f"{state}, started on {found.started_at[:10]}"})
    else:
        print("There has been no experiment; `borg experiment start` begins one.")


@commands.command()
def stop(as_json: JsonOption = False) -> None:
    """End the experiment, and answer everyone again. Its rows are kept."""
    from borg.service.experiment import manage

    with cli_session() as session:
        manage.stop(session.open(seeds=False))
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
    from borg.service.experiment import manage

    with cli_session() as session:
        rows = manage.export_packet(session.open(seeds=False), out, merge or ())
    if as_json:
        print_json({"out": str(out), "rows": rows})
    else:
        print(f"Wrote {rows:,} rows to {out}")
