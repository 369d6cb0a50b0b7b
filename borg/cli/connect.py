"""`borg connect`: use a team server."""

import os
import sys
from typing import Annotated

import typer

from borg.cli.output import JsonOption, print_json
from borg.cli.session import cli_session
from borg.errors import InvalidInput

app = typer.Typer()
TOKEN_VARIABLE = "BORG_TOKEN"


@app.command()
def connect(
    url: Annotated[str, typer.Argument(metavar="[URL]", help="The team server. Without it, show the settings.")] = "",
    token: Annotated[
        str, typer.Option(help=f"Your token, or - for standard input. The default is {TOKEN_VARIABLE}, then a prompt.")
    ] = "",
    allow_http: Annotated[bool, typer.Option("--allow-http", help="Accept plain http to another machine.")] = False,
    disconnect: Annotated[bool, typer.Option("--disconnect", help="Forget the server and the token.")] = False,
    as_json: JsonOption = False,
) -> None:
    """Look errors up in a team server's traces as well as your own."""
    from borg.service.team import settings as team
    from borg.sharing.settings import read_team, write_team

    if disconnect and url:
        raise InvalidInput("--disconnect takes no address")
    with cli_session() as session:
        workspace = session.open(seeds=False)
        if disconnect:
            write_team(workspace.home, read_team(workspace.home)._replace(url="", token="", name=""))
        if url:
            state = team.connect(workspace, url, _token(token), allow_http=allow_http)
        else:
            settings = read_team(workspace.home)
            state = {"url": settings.url, "name": settings.name}
    if as_json:
        print_json(state)
    elif url:
        print(f"Connected to {state['url']} as {state['name']} ({state['role']}).")
        print("Lookups now send it an error's decisive messages, scrubbed. Your traces stay here until `borg share`.")
    else:
        print(f"Connected to {state['url']} as {state['name']}." if state["url"] else "Not connected to a team server.")


def _token(given: str) -> str:
    if given != "-" and (token := given or os.environ.get(TOKEN_VARIABLE)):
        return token
    if sys.stdin and sys.stdin.isatty():
        return str(typer.prompt("Token", hide_input=True, err=True))
    if sys.stdin and (token := sys.stdin.buffer.readline(10_000).decode(errors="replace").strip()):
        return token
    raise InvalidInput(f"give your token on standard input, in {TOKEN_VARIABLE} or with --token")
