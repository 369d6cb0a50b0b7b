"""Search by meaning: `semantic enable`, `index`, `status` and `disable`."""

from dataclasses import asdict
from typing import Annotated

import typer

from borg.cli.output import JsonOption, print_json, progress_bar
from borg.cli.session import cli_session
from borg.service.admin import semantic
from borg.service.admin.semantic import DEFAULT_MODEL, SemanticStatus

app = typer.Typer(name="semantic", help="Switch search by meaning on and off.", no_args_is_help=True)


@app.command()
def enable(
    model: Annotated[str, typer.Argument(help="A name on Hugging Face, or a folder.")] = DEFAULT_MODEL,
    as_json: JsonOption = False,
) -> None:
    """Use a sentence encoder in searches and for descriptions. Downloads it, and indexes every trace."""
    with cli_session() as session, progress_bar("Encoding traces") as progress:
        status = semantic.enable(session.open(), model, progress)
    _print_status(status, as_json)


@app.command()
def index(as_json: JsonOption = False) -> None:
    """Index the traces that are new, edited, or were indexed with another model."""
    with cli_session() as session, progress_bar("Encoding traces") as progress:
        status = semantic.index(session.open(), progress)
    _print_status(status, as_json)


@app.command("status")
def show_status(as_json: JsonOption = False) -> None:
    """Show the model and how much is indexed. The exit status is 1 if it is switched on and cannot work."""
    with cli_session() as session:
        status = semantic.status(session.open())
    _print_status(status, as_json)
    raise typer.Exit(1 if status.problem else 0)


@app.command()
def disable(as_json: JsonOption = False) -> None:
    """Search by words alone again. Deletes the vectors and the downloaded models."""
    with cli_session() as session:
        status = semantic.disable(session.open())
    _print_status(status, as_json)


def _print_status(status: SemanticStatus, as_json: bool) -> None:
    if as_json:
        print_json(asdict(status))
    elif not status.model:
        print("Search by meaning is off. `borg semantic enable` switches it on.")
    elif status.problem:
        print(f"Search by meaning is on, with {status.model}, but {status.problem}.")
        print("Until that is mended, Borg uses words alone. `borg semantic index` tries to set it up again.")
    else:
        print(f"Search by meaning is on, with {status.model}. Traces indexed: {status.indexed:,}.")
        if status.waiting:
            print(f"Waiting: {status.waiting:,}. `borg semantic index` adds them.")
