"""Stored traces: `show`, `list` and `forget`."""

from typing import Annotated

import typer

from borg.cli.output import JsonOption, console, print_fields, print_json
from borg.cli.session import ProjectFilter, cli_session
from borg.service.core import read
from borg.service.core.forget import pending_retractions
from borg.service.core.projects import find_project
from borg.text import clip
from borg.trace.fields import Document, extras
from borg.trace.tier import Tier

app = typer.Typer()
_MAX_PIPED_LINE = 500
_MAX_PROJECT_NAME = 24


@app.command()
def show(
    trace_id: Annotated[str, typer.Argument(metavar="ID", help="A trace's id, or its first 6 or more characters.")],
    page: Annotated[int | None, typer.Option(help="Print this page of its attached log.")] = None,
    as_json: JsonOption = False,
) -> None:
    """Show a whole trace."""
    with cli_session() as session:
        trace = session.get(trace_id, page)
    if as_json:
        print_json(trace)
        return
    if page is not None:
        print(trace["log"])
        return
    own = extras(trace)
    ratings = own.get("ratings", [])
    kind = trace["source"].replace("_", " ") if trace["source_tier"] == "synthetic" else trace["origin"]
    project = own.get("project", {}).get("name", "")
    fields = [
        ("Trace", trace["id"]),
        ("Source", f"{trace['source_tier']} ({kind}), {trace['created_at'][:10]}, outcome {trace['outcome']}"),
        ("Status", "" if trace["status"] == "active" else f"{trace['status']}: not served"),
        ("Stale", trace["stale"] and f"keeps failing on {trace['stale']} and later"),
        ("Author", trace["author"] and f"{trace['author']}, confirmed by {trace['confirmed_by']} others"),
        ("Task", trace["task_description"]),
        *(("Error", error) for error in trace.get("errors_encountered", ())),
        ("Log", f"{trace['log_pages']} pages; read them with --page" if trace["log_pages"] else ""),
        ("Cause", trace.get("root_cause", "")),
        ("Fix", trace["fix"]),
        *(("Dead end", attempt) for attempt in trace.get("dead_ends", ())),
        ("Check", trace.get("verify", "")),
        ("Project", f"{project} (served only there)" if own.get("scope") == "project" else project),
        ("Environment", ", ".join(f"{name} {version}" for name, version in own.get("environment", {}).items())),
        ("Executed", own.get("verified_at", "no") if trace["source_tier"] == "synthetic" else ""),
        *(("Reference", link) for link in own.get("references", ())),
        (
            "Helpfulness",
            f"{trace['helpfulness']:.2f} (ratings: {len(ratings)}, confirmations: {trace['confirmations']})",
        ),
        *(("Comment", rating.get("comment", "")) for rating in ratings),
    ]
    print_fields((label, text, "bold") for label, text in fields)


@app.command("list")
def list_traces(
    seeds: Annotated[bool, typer.Option("--seeds", help="List seeds instead of organic traces.")] = False,
    limit: Annotated[int, typer.Option(min=1, max=10_000, help="How many to list.")] = 50,
    offset: Annotated[int, typer.Option(min=0, max=10**12, help="How many to skip.")] = 0,
    project: ProjectFilter = "",
    as_json: JsonOption = False,
) -> None:
    """List traces, newest first."""
    with cli_session() as session:
        workspace = session.open()
        project_id = find_project(workspace, project)
        found = read.newest(workspace, Tier.SYNTHETIC if seeds else Tier.REAL, limit, offset, project_id)
    if as_json:
        print_json(found)
    elif found:
        print_table(found)
    elif project or offset:
        print("No traces on this page." if offset else "No traces from this project.")
    else:
        print("No traces. Add some with `borg record`, `borg learn` or `borg import`; `borg list --seeds` has seeds.")


@app.command()
def forget(
    trace_ids: Annotated[list[str], typer.Argument(metavar="ID...", help="The traces to forget.")],
    as_json: JsonOption = False,
) -> None:
    """Remove traces from every file, for good. An import will not bring them back."""
    from borg.service.admin.timeline import effects_of_forgetting

    with cli_session() as session:
        notes = effects_of_forgetting(session.open(), trace_ids)
        forgotten = session.forget(trace_ids)
        pending = pending_retractions(session.open(), forgotten)
    if as_json:
        others = {"retractions_waiting": pending, "notes": notes}
        print_json({"forgotten": forgotten} | {name: value for name, value in others.items() if value})
        return
    for trace_id in forgotten:
        if trace_id in pending:
            print(f"Forgot {trace_id} here. The team still has it: the retraction waits in the outbox for `borg sync`.")
        else:
            print(f"Forgot {trace_id}")
    for note in notes:
        print(note)


def print_table(traces: list[Document]) -> None:
    """A line for each described trace and one for its fix, cut to the width of a terminal."""
    out = console()
    rows = [("ID", "CREATED", "ORIGIN", "HELPFUL", "PROJECT"), *map(_cells, traces)]
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    heading, *starts = ("  ".join(map(str.ljust, row, widths)) for row in rows)
    out.print(f"{heading}  ERROR", style="bold", soft_wrap=True)
    limit = out.width if out.is_terminal else _MAX_PIPED_LINE
    for start, trace in zip(starts, traces, strict=True):
        status = "" if trace["status"] == "active" else f"({trace['status']}) "
        out.print(clip(f"{start}  {status}{trace['error']}", limit), soft_wrap=True)
        if trace["fix"]:
            label = "Failed" if trace["outcome"] == "failure" else "Fix"
            fix = " ".join(trace["fix"].replace("\n", " ⏎ ").split())
            out.print(clip(f"{'':<{widths[0]}}  {label}: {fix}", limit), style="dim", soft_wrap=True)


def _cells(trace: Document) -> tuple[str, str, str, str, str]:
    origin = "seed" if trace["source_tier"] == "synthetic" else trace["origin"]
    project = clip(" ".join(extras(trace).get("project", {}).get("name", "-").split()), _MAX_PROJECT_NAME)
    return read.abbreviation(trace["id"]), trace["created_at"][:10], origin, f"{trace['helpfulness']:.2f}", project
