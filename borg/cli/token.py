"""Who may use the team server: `token create`, `list` and `revoke`."""

from typing import Annotated

import typer

from borg.cli.output import JsonOption, print_json
from borg.cli.session import DatabaseOption, cli_session
from borg.service.admin import tokens
from borg.service.admin.tokens import Role

app = typer.Typer(name="token", help="Make, list and revoke the team server's tokens.", no_args_is_help=True)


@app.command()
def create(
    name: Annotated[str, typer.Argument(help="The person. All tokens under one name share one vote.")],
    role: Annotated[
        Role, typer.Option(help="read looks up; write also records and rates; admin deletes any trace.")
    ] = (Role.WRITE),
    database: DatabaseOption = None,
    as_json: JsonOption = False,
) -> None:
    """Make a token. It is shown once: only its hash is stored."""
    with cli_session(database=database) as session:
        workspace = session.open(seeds=False)
        info, token = tokens.create_token(workspace, name, role)
        place = workspace.database.name
    if as_json:
        print_json(info._asdict() | {"token": token})
        return
    typer.echo(f"A token for {info.name} with the role {info.role}, in {place}. It is not shown again:", err=True)
    print(token)


@app.command("list")
def list_tokens(database: DatabaseOption = None, as_json: JsonOption = False) -> None:
    """Show who has a token."""
    with cli_session(database=database) as session:
        found = tokens.list_tokens(session.open(seeds=False))
    if as_json:
        print_json([info._asdict() for info in found])
        return
    for info in found:
        state = f"revoked {info.revoked_at[:10]}" if info.revoked_at else f"created {info.created_at[:10]}"
        print(f"{info.id}  {info.role:<5}  {state}  {info.name}")
    if not found:
        print("There are no tokens. Make one with `borg token create NAME --role write`.")


@app.command()
def revoke(
    name: Annotated[str, typer.Argument(help="A person, for all of their tokens, or the id of one token.")],
    withdraw: Annotated[
        bool, typer.Option("--withdraw", help="Also delete their votes and hold their traces for `borg review`.")
    ] = False,
    database: DatabaseOption = None,
    as_json: JsonOption = False,
) -> None:
    """Revoke tokens, on every replica at once."""
    with cli_session(database=database) as session:
        revoked = tokens.revoke(session.open(seeds=False), name, withdraw=withdraw)
    if as_json:
        print_json(revoked._asdict())
        return
    print(f"Tokens of {revoked.name} revoked: {revoked.tokens}.")
    if withdraw:
        print(f"Votes and confirmations deleted: {revoked.votes}. Traces held for `borg review`: {revoked.traces}.")
