"""The loop: `observe`, `record` and `rate`, and the commands that agents start: `mcp` and `hook`."""

import io
import sys
from dataclasses import asdict
from typing import Annotated

import typer

from borg.cli.lookup_view import print_lookup
from borg.cli.output import JsonOption, print_json
from borg.cli.session import cli_session
from borg.errors import InvalidInput
from borg.service.core.limits import MAX_LOG_CHARS, MAX_RESULTS
from borg.service.core.reach import Reach
from borg.signature import extract
from borg.text import decode_lines

app = typer.Typer()

ProjectOption = Annotated[str | None, typer.Option(metavar="FOLDER", help="The project; the default is this folder.")]


@app.command()
def observe(
    words: Annotated[
        list[str] | None, typer.Argument(metavar="[TEXT]", help="The error, or - to read it from standard input.")
    ] = None,
    context: Annotated[str, typer.Option(help="More output, or what you were doing.")] = "",
    project: ProjectOption = None,
    limit: Annotated[int, typer.Option(min=1, help="Results to show, 5 at most.")] = MAX_RESULTS,
    plan: Annotated[str, typer.Option(help="A fix you mean to try: is it known to work or to fail?")] = "",
    explain: Annotated[bool, typer.Option("--explain", help="Show why each result does or does not match.")] = False,
    as_json: JsonOption = False,
) -> None:
    """Ask what fixed an error before: some-command 2>&1 | borg observe -"""
    text = " ".join(words or ["-"])
    with cli_session(folder=project) as session:
        query = session.read_query(_text_or_input(text), context)
        lookup, found = session.lookup_query(query, limit=limit, plan=plan)
    reasons = found.explanations() if explain else {}
    if as_json:
        print_json(lookup.to_dict() | ({"explanations": reasons} if explain else {}))
    else:
        print_lookup(lookup, query.signature.headline, reasons)


@app.command()
def record(
    fix: Annotated[str, typer.Option(help="What cleared it.")],
    error: Annotated[
        str | None, typer.Option(help="The error as printed, or - to read it from standard input.")
    ] = None,
    last: Annotated[bool, typer.Option("--last", help="Take the error that Borg last saw in this project.")] = False,
    task: Annotated[str, typer.Option(help="What you were doing.")] = "",
    root_cause: Annotated[str, typer.Option(help="Why it happened.")] = "",
    dead_end: Annotated[list[str] | None, typer.Option(help="An attempt that did not work; may be repeated.")] = None,
    verify: Annotated[str, typer.Option(help="The command that now passes.")] = "",
    supersedes: Annotated[
        str | None, typer.Option(metavar="ID", help="An outdated trace that this replaces; its error is the default.")
    ] = None,
    reach: Annotated[Reach | None, typer.Option(help="Where it is served; the default is everywhere.")] = None,
    project: ProjectOption = None,
    as_json: JsonOption = False,
) -> None:
    """Store a fix that you have seen work."""
    from borg.cli.edit import notes_on, notes_on_displaced
    from borg.service.core.recent_error import last_error

    if last and error is not None:
        raise typer.BadParameter("give either --error or --last")
    if error is None and not last and not supersedes:
        raise typer.BadParameter("say which error this fixes, with --error, --last or --supersedes")
    with cli_session(folder=project) as session:
        text = last_error(session.open(seeds=False)) if last else _text_or_input(error or "")
        saved = session.record(
            text,
            fix,
            task=task,
            root_cause=root_cause,
            dead_ends=dead_end or (),
            verify=verify,
            supersedes=supersedes,
            reach=reach,
        )
        notes = notes_on(session.open(seeds=False), saved.id) if supersedes else []
        notes += notes_on_displaced(session.open(seeds=False), saved.links)
    if as_json:
        print_json(asdict(saved))
    else:
        print(
            f"Already known; counted as a confirmation of {saved.id}"
            if saved.status == "merged"
            else f"Recorded {saved.id}"
        )
        if last:
            print(f"  for: {extract(text).headline}")
        for link in saved.links:
            print(f"  {link.kind}: {link.id}")
        for note in notes:
            print(note)


@app.command()
def rate(
    helpful: Annotated[
        bool, typer.Option("--helpful/--not-helpful", " /--unhelpful", help="Whether it helped.", show_default=False)
    ],
    trace_id: Annotated[
        str | None, typer.Argument(metavar="[ID]", help="The default is your last lookup's first result.")
    ] = None,
    lookup_id: Annotated[str | None, typer.Option(metavar="ID", help="Rate this lookup's first result.")] = None,
    comment: Annotated[str, typer.Option(help="A note kept with the rating.")] = "",
    rater: Annotated[str | None, typer.Option(help="Who votes, such as a conversation; the default is you.")] = None,
    as_json: JsonOption = False,
) -> None:
    """Say whether a trace helped. Rating it again changes your vote."""
    from borg.service.team.status import is_comment_withheld

    with cli_session() as asker, cli_session(rater=rater) as voter:
        lookup_id = lookup_id or asker.last_logged_lookup_id()
        rated = voter.rate(helpful, trace_id=trace_id, lookup_id=lookup_id, comment=comment)
        if comment and is_comment_withheld(voter.open(), rated.id, comment):
            print("borg: the team does not get the comment, as it could steer an agent", file=sys.stderr)
    if as_json:
        print_json(asdict(rated))
    else:
        verdict = "helpful" if helpful else "not helpful"
        print(f"Rated {rated.id} as {verdict}; its helpfulness is {rated.helpfulness:.2f}")
        if rated.error:
            print(f"  {rated.error}")


@app.command()
def mcp() -> None:
    """Serve MCP on standard input and output."""
    from borg.integrations import mcp_server

    mcp_server.main()


@app.command()
def hook(agent: Annotated[str, typer.Argument(help="claude-code, codex, cursor or gemini.")]) -> None:
    """Handle one hook event from standard input. Agents call this; `borg install` wires it."""
    from borg.integrations import hooks

    raise typer.Exit(hooks.main([agent]))


def _text_or_input(text: str) -> str:
    if text != "-":
        return text
    if sys.stdin is None or sys.stdin.isatty():
        raise InvalidInput("give the error as text, or pipe it in: some-command 2>&1 | borg observe -")
    data = sys.stdin.buffer.read(MAX_LOG_CHARS + 1)
    if len(data) > MAX_LOG_CHARS:
        raise InvalidInput(f"the input is too long: the limit is {MAX_LOG_CHARS:,} bytes. Pipe its end through `tail`")
    return "".join(decode_lines(io.BufferedReader(io.BytesIO(data))))
