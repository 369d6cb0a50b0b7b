"""Keeping the cache true: `conflicts`, `resolve`, `undo`, `timeline` and `prune`."""

import json
import sys
from typing import Annotated

import typer

from borg.cli.edit import notes_on
from borg.cli.output import JsonOption, SeenOption, confirm, console, print_fields, print_json
from borg.cli.session import cli_session
from borg.cli.traces import print_table
from borg.errors import InvalidInput
from borg.service.admin import curate
from borg.service.admin import prune as pruning
from borg.service.admin.timeline import timeline as timeline_of
from borg.service.core.read import abbreviation
from borg.service.core.workspace import Workspace
from borg.text import clip
from borg.trace.fields import Document

app = typer.Typer()
_MAX_LISTED = 5000
_MEANINGS = {
    "contradiction": "the trace's fix is the challenger's dead end",
    "replacement": "the challenger would supersede the trace",
}


@app.command()
def conflicts(
    limit: Annotated[int, typer.Option(min=1, max=_MAX_LISTED, help="How many to list.")] = 100,
    as_json: JsonOption = False,
) -> None:
    """List the traces that contradict or would replace each other, after examining any new imports."""
    with cli_session() as session:
        workspace = session.open()
        with console(stderr=True).status("Examining imports") as status:
            curate.examine_imports(workspace, progress=lambda left: status.update(f"Examining imports: {left:,} left"))
        found = curate.list_conflicts(workspace, limit)
    if as_json:
        print_json(found)
        return
    for conflict in found:
        print_fields(
            [
                ("Conflict", f"{abbreviation(conflict['id'])}: {_MEANINGS[conflict['kind']]}", "bold yellow"),
                ("Error", conflict["trace"]["error"], "bold"),
                ("Trace", _side(conflict["trace"]), "bold"),
                ("Challenger", _side(conflict["challenger"]), "bold"),
                ("Decide", f"borg resolve {abbreviation(conflict['id'])} --seen {conflict['version']} CHOICE", "bold"),
            ]
        )
        print()
    print("CHOICE is replace, keep-both, discard or merge." if found else "No open conflicts.")


@app.command()
def resolve(
    conflict_id: Annotated[str, typer.Argument(metavar="ID", help="A conflict from `borg conflicts`.")],
    resolution: Annotated[
        curate.Resolution,
        typer.Argument(help="replace: the challenger wins. discard: it loses. keep-both. merge: one trace of both."),
    ],
    fix: Annotated[str, typer.Option(help="With merge, the fix of the merged trace.")] = "",
    seen: SeenOption = "",
    yes: Annotated[
        bool, typer.Option("--yes", "-y", help="Merge a private trace into a shared one without asking.")
    ] = False,
    as_json: JsonOption = False,
) -> None:
    """Decide a conflict. Nothing is deleted, and `borg undo` takes the decision back."""
    from borg.service.team.share import places_shared

    with cli_session() as session:
        workspace = session.open()
        if resolution == "merge" and not yes and (preview := curate.preview_merge(workspace, conflict_id, fix)):
            if as_json or not _agrees_to_send(preview["trace"]):
                raise InvalidInput("nothing was merged: it would send a private trace to the team; --yes allows that")
            seen = seen or preview["version"]
        outcome = curate.resolve_conflict(workspace, conflict_id, resolution, fix, seen=seen)
        notes = [note for trace_id in outcome["chosen"] for note in notes_on(workspace, trace_id)]
        for trace_id in outcome["traces"].keys() - set(outcome["chosen"]):
            if places_shared(workspace, trace_id):
                notes.append(f"The team is still served {abbreviation(trace_id)}; `borg forget` retracts it.")
    _print_outcome(outcome, [*notes, f"To take it back: borg undo {abbreviation(outcome['id'])}"], as_json)


@app.command()
def undo(
    name: Annotated[str, typer.Argument(metavar="ID", help="A resolved conflict, or a trace that was retired.")],
    as_json: JsonOption = False,
) -> None:
    """Take a resolution back, or serve a superseded or discarded trace again."""
    with cli_session() as session:
        workspace = session.open()
        outcome = curate.undo(workspace, name)
        is_open = any(c["trace"]["id"] in outcome["traces"] for c in curate.list_conflicts(workspace, _MAX_LISTED))
        was_unmerged = outcome["undone"] == "merge" and not outcome["merged_text_kept"]
        team_notes = _notes_on_unmerging(workspace, outcome["challenger"]) if was_unmerged else []
    notes = ["A conflict is open again; see `borg conflicts`."] if is_open else []
    if outcome["merged_text_kept"]:
        notes.append("The merged trace has been edited since, and keeps its text.")
    _print_outcome(outcome, notes + team_notes, as_json)


@app.command()
def timeline(trace_id: Annotated[str, typer.Argument(metavar="ID")], as_json: JsonOption = False) -> None:
    """Show what has happened to a trace, and the traces that it is linked to."""
    with cli_session() as session:
        found = timeline_of(session.open(), trace_id)
    if as_json:
        print_json(found)
        return
    print_fields([("Error", found["trace"]["error"], "bold"), ("Trace", _side(found["trace"]), "bold")])
    print()
    for event in found["events"]:
        other = f" {abbreviation(event['id'])}" if "id" in event else ""
        actor = f" ({abbreviation(event['by'])})" if "by" in event else ""
        comment = f": {event['comment']}" if "comment" in event else ""
        print(f"{event['at'][:10]} {event['at'][11:16]}  {event['event']}{other}{actor}{comment}")
    for earlier in found["earlier_fixes"]:
        helpful = sum(rating["helpful"] for rating in earlier["ratings"])
        votes = f"helpful: {helpful}, not helpful: {len(earlier['ratings']) - helpful}"
        details = f"Until {earlier['replaced_at'][:10]} ({votes}, confirmations: {earlier['confirmations']})"
        print()
        print_fields([("Earlier fix", f"{earlier['fix']}\n{details}", "bold")])
    for link in found["links"]:
        print()
        heading = f"{link['kind']}: {abbreviation(link['id'])} ({link['status']})"
        print_fields([("Link", f"{heading}\n{link['error']}\nFix: {clip(link['fix'], 300)}", "bold")])


@app.command()
def prune(
    lookup_days: Annotated[int | None, typer.Option(help="Keep lookups this long; the default is 90.")] = None,
    unused_days: Annotated[int | None, typer.Option(help="List traces unused this long; the default is 180.")] = None,
    yes: Annotated[bool, typer.Option("--yes", help="Forget the listed traces without asking.")] = False,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Delete nothing.")] = False,
    as_json: JsonOption = False,
) -> None:
    """Delete old lookups, and list unused traces, which are forgotten only if you confirm."""
    with cli_session() as session:
        workspace = session.open()
        kept_days = pruning.retention(workspace, "lookup_days", lookup_days)
        idle_days = pruning.retention(workspace, "unused_days", unused_days)
        unused = pruning.unused_traces(workspace, idle_days)
        lookups = pruning.prune_lookups(workspace, kept_days, dry_run=dry_run)
        if not as_json:
            print(f"{'Would delete' if dry_run else 'Deleted'} {lookups:,} lookups older than {kept_days} days.")
            print(f"{len(unused):,} traces have not been used for {idle_days} days.")
            if unused:
                print_table(unused)
        may_ask = bool(unused) and not dry_run and not as_json and sys.stdin.isatty()
        confirmed = unused and not dry_run and (yes or (may_ask and typer.confirm("Forget them for good?")))
        forgotten = session.forget([trace["id"] for trace in unused]) if confirmed else []
    if as_json:
        listed = [{name: trace[name] for name in ("id", "error", "created_at")} for trace in unused]
        print_json({"lookups": lookups, "unused": listed, "forgotten": forgotten, "dry_run": dry_run})
    elif unused:
        print(f"Forgot {len(forgotten):,} traces." if forgotten else "They are kept; --yes forgets them.")


def _agrees_to_send(merged: Document) -> bool:
    from borg.trust.hidden import visible

    print("You shared the challenger, but not the other trace. After the merge, the team gets this:")
    print(visible(json.dumps(merged, indent=2, ensure_ascii=False)))
    return confirm("Merge them and send it?")


def _notes_on_unmerging(workspace: Workspace, trace_id: str) -> list[str]:
    """Undoing a merge does not take back what the team has already been sent."""
    from borg.service.team.share import places_shared
    from borg.service.team.status import limits_of_wiping

    if not places_shared(workspace, trace_id):
        return []
    wipe = f"borg edit {abbreviation(trace_id)} --drop-history"
    kept = f"A merged fix that the team was sent stays in the trace's history. To wipe it: {wipe}"
    return [*notes_on(workspace, trace_id), kept, *limits_of_wiping(workspace, trace_id)]


def _print_outcome(outcome: Document, notes: list[str], as_json: bool) -> None:
    if as_json:
        print_json(outcome | {"notes": notes})
    else:
        print(*(f"{trace_id} is {status}" for trace_id, status in outcome["traces"].items()), *notes, sep="\n")


def _side(trace: Document) -> str:
    author = f", by {trace['author']}" if trace["author"] else ""
    lines = [f"{abbreviation(trace['id'])} ({trace['status']}{author})", f"Fix: {clip(trace['fix'], 300)}"]
    return "\n".join(lines + [f"Dead end: {clip(attempt, 200)}" for attempt in trace.get("dead_ends", ())[:5]])
