"""Stored traces: `show`, `list` and `forget`."""

from typing import Annotated

import typer

from borg.cli.output import JsonOption, console, print_fields, print_json
from borg.cli.session import cli_session
from borg.service.core import read
from borg.service.core.forget import pending_retractions
from borg.text import clip
from borg.trace.fields import Document, extras
from borg.trace.tier import Tier

app = typer.Typer()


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
    as_json: JsonOption = False,
) -> None:
    """List traces, newest first."""
    with cli_session() as session:
        found = read.newest(session.open(), Tier.SYNTHETIC if seeds else Tier.REAL, limit, offset)
    if as_json:
        print_json(found)
    elif found:
        print_table(found)
    else:
        print("No traces. Add some with `borg record`, `borg learn` or `borg import`; `borg list --seeds` has seeds.")


@app.command()
def forget(
    trace_ids: Annotated[list[str], typer.Argument(metavar="ID...", help="The traces to forget.")],
    as_json: JsonOption = False,
) -> None:
    """Remove traces from every file, for good. An import will not bring them back."""
    with cli_session() as session:
        forgotten = session.forget(trace_ids)
        pending = pending_retractions(session.open(), forgotten)
    if as_json:
        print_json({"forgotten": forgotten} | ({"retractions_waiting": pending} if pending else {}))
        return
    for trace_id in forgotten:
        if trace_id in pending:
            print(f"Forgot {trace_id} here. The team still has it: the retraction waits in the outbox for `borg sync`.")
        else:
            print(f"Forgot {trace_id}")


def print_table(traces: list[Document]) -> None:
    """One line for each described trace, cut to the width of a terminal."""
    out = console()
    ids = [read.abbreviation(trace["id"]) for trace in traces]
    width = max(map(len, ids))
    out.print(f"{'ID':<{width}}  CREATED     ORIGIN    HELPFUL  ERROR", style="bold", soft_wrap=True)
    for short_id, trace in zip(ids, traces, strict=True):
        origin = "seed" if trace["source_tier"] == "synthetic" else trace["origin"]
        status = "" if trace["status"] == "active" else f"({trace['status']}) "
        line = f"{short_id:<{width}}  {trace['created_at'][:10]}  {origin:<8}  {trace['helpfulness']:<7.2f}  "
        line += status + trace["error"]
        out.print(clip(line, out.width) if out.is_terminal else line, soft_wrap=True)
