"""The team server: `serve`, and `migrate` to move it to PostgreSQL."""

from contextlib import suppress
from typing import Annotated

import typer

from borg.cli.output import JsonOption, console, fail, print_json
from borg.cli.session import DatabaseOption, cli_session
from borg.config import find_home
from borg.errors import install_advice
from borg.server.settings import Operation, Settings
from borg.service.admin.tokens import list_tokens
from borg.service.core.workspace import Workspace

app = typer.Typer()


@app.command()
def serve(
    host: Annotated[str, typer.Option(help="The address to listen on.")] = Settings.host,
    port: Annotated[int, typer.Option(min=0, max=65535, help="0 picks a free one.")] = Settings.port,
    database: DatabaseOption = None,
    allow_host: Annotated[
        list[str] | None, typer.Option(metavar="NAME", help="A name that clients reach the server by. Repeatable.")
    ] = None,
    refuse: Annotated[
        list[Operation] | None, typer.Option(help="An operation that nobody may use. Repeatable.")
    ] = None,
    max_body: Annotated[int, typer.Option(min=1024, help="The largest request, in bytes.")] = Settings.max_body,
    rate_limit: Annotated[int, typer.Option(min=1, help="Requests a minute for each person.")] = Settings.rate_limit,
    keep_queries: Annotated[
        bool, typer.Option("--keep-queries", help="Keep each lookup's decisive line, scrubbed, in the lookup log.")
    ] = False,
) -> None:
    """Run the team server: MCP at /mcp and a REST API at /v1, behind tokens."""
    try:
        from borg.server.app import create_app, http_server, listen, log_requests
        from borg.server.pool import Pool
    except ModuleNotFoundError as error:
        fail(f"the server needs {error.name}: {install_advice('team')}")

    settings = Settings(host, port, database, allow_host or (), refuse or (), max_body, rate_limit, keep_queries)
    with listen(settings) as listener, suppress(KeyboardInterrupt):
        with cli_session(database=database) as session:
            pool = Pool(session.home.path, settings)
            server = http_server(create_app(pool, settings))
            pool.update_store()
            _greet(session.open(), settings, listener.getsockname()[1])
        log_requests()
        server.run([listener])


@app.command()
def migrate(
    to: Annotated[str, typer.Option(metavar="URL", envvar="BORG_DATABASE", help="An empty PostgreSQL database.")],
    as_json: JsonOption = False,
) -> None:
    """Copy this home's SQLite database to PostgreSQL, with ratings, history and tokens. Stop the server first."""
    from borg.service.admin.migrate_to_postgres import move_to_postgres

    with console(stderr=True).status("Copying") as status:
        copied = move_to_postgres(find_home(), to, lambda table, rows: status.update(f"Copying {table}: {rows:,}"))
    if as_json:
        print_json(copied)
        return
    print(
        "Copied "
        + (
            ", ".join(f"{rows:,} {table}" for table, rows in copied.items() if rows and table != "settings")
            or "an empty store"
        )
        + "."
    )
    print("The SQLite file is kept. With BORG_DATABASE set to that URL, `borg serve` and every command use the copy.")


def _greet(workspace: Workspace, settings: Settings, port: int) -> None:
    url = f"http://[{settings.host}]:{port}" if ":" in settings.host else f"http://{settings.host}:{port}"
    lines = [
        f"Serving {workspace.database.name} at {url}",
        "MCP is at /mcp and the pages at /ui; /openapi.json describes the REST API.",
    ]
    if all(info.revoked_at for info in list_tokens(workspace)):
        same = " --database URL" if settings.database else ""
        lines.append(f"Nobody has a token yet. In another terminal: borg token create NAME --role admin{same}")
    if settings.host not in ("127.0.0.1", "localhost", "::1"):
        lines.append("This is plain HTTP: put a TLS proxy in front of it, and give its name with --allow-host.")
    print("\n".join(lines), flush=True)
