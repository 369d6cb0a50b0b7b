"""Capture without hooks: `run`. `hook` is listed here for its help, and dispatched before this framework loads."""

import os
import shlex
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Annotated

import typer

from borg.config import find_home
from borg.faults import log_fault

app = typer.Typer()


@app.command(context_settings={"allow_interspersed_args": False})
def run(
    command: Annotated[list[str], typer.Argument(metavar="-- COMMAND...", help="The command and its arguments.")],
) -> None:
    """Run a command. Its output and exit status pass through, and a known error gets a hint on standard error."""
    from borg.integrations.process import run_through
    from borg.service.capture.run import CapturedRun

    captured = None
    with _faults_logged():
        captured = CapturedRun(find_home(), os.getcwd())
    status, output = run_through(command)
    with _faults_logged():
        if captured and (hint := captured.finish(shlex.join(command), output.decode(errors="replace"), status)):
            print(f"\n{hint}", file=sys.stderr)
    raise typer.Exit(status)


@app.command()
def hook(agent: Annotated[str, typer.Argument(help="claude-code, codex, cursor or gemini.")]) -> None:
    """Handle one event from an agent's hook, given on standard input. `borg install` sets this up."""
    from borg.integrations import hooks

    raise typer.Exit(hooks.main([agent]))


@contextmanager
def _faults_logged() -> Iterator[None]:
    """No fault of Borg's may change what the command does or how it ends."""
    try:
        yield
    except Exception as error:  # noqa: BLE001
        log_fault(find_home(), "run", error)
