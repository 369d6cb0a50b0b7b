"""`borg review`: shared and imported traces that wait for a person."""

import json
import shlex
from typing import Annotated

import typer

from borg.cli.output import JsonOption, SeenOption, print_fields, print_json
from borg.cli.session import DatabaseOption, cli_session
from borg.service.admin.timeline import why_not_offered
from borg.service.core.read import abbreviation
from borg.service.core.workspace import Workspace
from borg.text import clip
from borg.trace.fields import Document

app = typer.Typer()
commands = typer.Typer()
app.add_typer(commands, name="review")

Id = Annotated[str, typer.Argument(metavar="ID")]
Ids = Annotated[list[str], typer.Argument(metavar="ID...")]
# What `describe` adds to a trace. Every other field is its writer's, and is shown.
_ADDED_FIELDS = {
    "reasons",
    "version",
    "source_tier",
    "origin",
    "status",
    "error",
    "fix",
    "helpfulness",
    "confirmations",
    "confirmed_by",
    "approved",
    "stale",
    "log_pages",
}


@commands.callback(invoke_without_command=True)
def review(
    context: typer.Context,
    limit: Annotated[int, typer.Option(min=1, max=10_000, help="How many to list.")] = 100,
    database: DatabaseOption = None,
    as_json: JsonOption = False,
) -> None:
    """List the shared and imported traces that are withheld from agents until you approve them."""
    context.obj = context.with_resource(cli_session(database=database)).open()
    if context.invoked_subcommand:
        return
    from borg.service.admin import review as reviewing

    held, total = reviewing.held_traces(context.obj, limit), reviewing.count(context.obj)
    if as_json:
        print_json(held)
        return
    for trace in held:
        why = ", ".join(dict.fromkeys(map(_meaning, trace["reasons"])))
        author = f" by {trace['author']}" if trace["author"] else ""
        print(f"{abbreviation(trace['id'])}{author}: {why}\n  {clip(trace['error'], 100)}")
    print(f"Held: {total:,}. Next: borg review show|approve|reject ID" if total else "Nothing is held for review.")


@commands.command()
def show(
    context: typer.Context,
    trace_id: Id,
    page: Annotated[int | None, typer.Option(help="Print this page of its attached log.")] = None,
    as_json: JsonOption = False,
) -> None:
    """Show a held trace, with hidden characters made visible, and why it is held."""
    from borg.service.admin import review as reviewing

    trace = reviewing.show(context.obj, trace_id) if page is None else reviewing.read_log(context.obj, trace_id, page)
    if as_json:
        print_json(trace)
        return
    if page is not None:
        print(trace["log"])
        return
    for reason in trace["reasons"]:
        print_fields([("Held", f"{reason['field']} {_meaning(reason)}\n{reason['evidence']}", "bold red")])
    for name, value in trace.items():
        if value and name not in _ADDED_FIELDS:
            print(f"\n{name}")
            for item in value if isinstance(value, list) else [value]:
                text = item if isinstance(item, str) else json.dumps(item, ensure_ascii=False)
                print("\n".join(f"  {line}" for line in text.splitlines()))
    short_id = shlex.quote(abbreviation(trace["id"]))
    if trace["log_pages"]:
        print(f"\nIts attached log has {trace['log_pages']} pages: borg review show {short_id} --page 1")
    print(f"\nNext: borg review approve|reject {short_id} --seen {trace['version']}")


@commands.command()
def approve(context: typer.Context, trace_ids: Ids, seen: SeenOption = "", as_json: JsonOption = False) -> None:
    """Serve these traces to agents."""
    from borg.service.admin import review as reviewing

    approved = [reviewing.approve(context.obj, name, seen=seen) for name in _whole_ids(context.obj, trace_ids, seen)]
    _report("approved", approved, as_json)
    for trace_id in () if as_json else approved:
        if reason := why_not_offered(context.obj, trace_id):
            print(f"{abbreviation(trace_id)} {reason}.")


@commands.command()
def reject(context: typer.Context, trace_ids: Ids, seen: SeenOption = "", as_json: JsonOption = False) -> None:
    """Delete these traces. An import or a sync will not bring them back."""
    from borg.service.admin import review as reviewing

    rejected = [reviewing.reject(context.obj, name, seen=seen) for name in _whole_ids(context.obj, trace_ids, seen)]
    _report("rejected", rejected, as_json)


def _whole_ids(workspace: Workspace, trace_ids: list[str], seen: str) -> list[str]:
    """One wrong id stops the command before it has changed anything."""
    from borg.service.admin.review import find_held

    return list(dict.fromkeys([find_held(workspace, trace_id, seen).id for trace_id in trace_ids]))


def _meaning(reason: Document) -> str:
    from borg.trust.screen import MEANINGS

    return MEANINGS.get(reason["kind"], "was held where it came from")


def _report(verb: str, trace_ids: list[str], as_json: bool) -> None:
    print(json.dumps({verb: trace_ids}) if as_json else "\n".join(f"{verb.title()} {name}" for name in trace_ids))
