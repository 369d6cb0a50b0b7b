"""`borg sync`: deliver the outbox, and share through a git repository."""

import sys
from dataclasses import asdict
from typing import Annotated

import typer

from borg.cli.output import JsonOption, print_json
from borg.cli.session import cli_session
from borg.errors import BorgError, InvalidInput
from borg.faults import log_fault

app = typer.Typer()


@app.command()
def sync(
    repository: Annotated[
        str, typer.Argument(metavar="[REPOSITORY]", help="The team's git repository; it is remembered.")
    ] = "",
    author: Annotated[str, typer.Option(help="Your name there; the default is git's user.name.")] = "",
    disconnect: Annotated[bool, typer.Option("--disconnect", help="Forget the repository.")] = False,
    auto: Annotated[
        bool | None,
        typer.Option("--auto/--no-auto", help="From now on, sync in the background as you work.", show_default=False),
    ] = None,
    background: Annotated[bool, typer.Option("--background", hidden=True)] = False,
    as_json: JsonOption = False,
) -> None:
    """Send what you have shared, and pull your team's traces. The exit status is 1 if something could not be done."""
    from borg.service.team import sync as syncing
    from borg.service.team.settings import set_auto_sync, set_repository
    from borg.sharing.settings import read_team, write_team

    with cli_session() as session:
        workspace = session.open()
        if disconnect:
            if repository:
                raise InvalidInput("--disconnect takes no repository")
            write_team(workspace.home, read_team(workspace.home)._replace(repository="", author="", auto_sync=False))
            print('{"repository": ""}' if as_json else "Not syncing with a repository. What was pulled stays.")
            return
        if repository or author:
            set_repository(workspace, repository, author)
        if auto is not None:
            set_auto_sync(workspace, auto)
        if auto is False:
            print('{"auto": false}' if as_json else "From now on, only `borg sync` syncs with the repository.")
            return
        report, team = syncing.sync(workspace), read_team(workspace.home)
    if background:  # Nobody reads its output, so `borg doctor` shows what failed.
        for failure in report.failures:
            log_fault(workspace.home, "automatic sync", BorgError(failure))
    for message in (*(f"skipped {problem}" for problem in report.problems), *report.failures):
        print(f"borg: {message}", file=sys.stderr)
    if as_json:
        print_json(asdict(report) | {"author": team.author})
    else:
        pulled = (
            f" as {team.author}, pulled {report.pulled:,}, withdrew {report.withdrawn:,}" if team.repository else ""
        )
        print(f"Sent {report.sent:,}{pulled}.")
        if auto:
            print("From now on, Borg also syncs in the background. `borg doctor` shows if that fails.")
        if report.waiting:
            print(f"Still in the outbox: {report.waiting:,}. Lookups here work meanwhile.")
        if report.held:
            print(f"Held for review: {report.held:,}. See `borg review`.")
    raise typer.Exit(1 if report.failures else 0)
