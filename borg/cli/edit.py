"""`borg edit`: correct a trace with flags, or in an editor."""

import os
import shlex
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Annotated

import typer

from borg.cli import edit_form
from borg.cli.output import JsonOption, confirm, print_json
from borg.cli.session import cli_session
from borg.errors import InvalidInput
from borg.service.core.reach import Reach
from borg.service.core.results import Link
from borg.service.core.workspace import Workspace
from borg.text import decode
from borg.trace.fields import Document, Outcome, fix_key

app = typer.Typer()


@app.command()
def edit(
    trace_id: Annotated[str, typer.Argument(metavar="ID", help="A trace's id, or its first 6 or more characters.")],
    fix: Annotated[str | None, typer.Option(help="A new fix, which starts without votes.")] = None,
    root_cause: Annotated[str | None, typer.Option(help="Why it happened.")] = None,
    task: Annotated[str | None, typer.Option(help="What was being done.")] = None,
    verify: Annotated[str | None, typer.Option(help="The command that passes once it is fixed.")] = None,
    technology: Annotated[str | None, typer.Option(help="Such as python.")] = None,
    dead_end: Annotated[list[str] | None, typer.Option(help="Add a failed attempt; may be repeated.")] = None,
    clear_dead_ends: Annotated[bool, typer.Option("--clear-dead-ends", help="Remove the present ones.")] = False,
    outcome: Annotated[Outcome | None, typer.Option(help="Whether the fix worked.")] = None,
    reach: Annotated[Reach | None, typer.Option(help="Where the trace is served.")] = None,
    drop_history: Annotated[
        bool, typer.Option("--drop-history", help="Wipe the earlier fixes and their votes, as for a secret.")
    ] = False,
    as_json: JsonOption = False,
) -> None:
    """Correct a trace. Without flags it opens in $EDITOR."""
    from borg.service.admin import editing
    from borg.service.admin.timeline import timeline
    from borg.service.core.read import abbreviation
    from borg.service.team.status import limits_of_wiping

    flags = {
        "approach_summary": fix,
        "root_cause": root_cause,
        "task_description": task,
        "verify": verify,
        "technology": technology,
        "outcome": outcome and outcome.value,
        "reach": reach and reach.value,
    }
    changes: Document = {name: value for name, value in flags.items() if value is not None}
    with cli_session() as session:
        before = timeline(session.open(), trace_id)["trace"]
        editing.check_editable(before["source_tier"], before["status"])
        values = editing.editable_values(before)
        seen = {name: editing.fingerprint(value) for name, value in values.items()}
        if dead_end or clear_dead_ends:
            changes["dead_ends"] = [*([] if clear_dead_ends else values["dead_ends"]), *(dead_end or ())]
        if changes or drop_history:
            editing.edit(session.open(), before["id"], changes, seen=seen, drop_history=drop_history)
        else:
            _edit_in_editor(
                edit_form.write(before["error"], values),
                lambda typed: editing.edit(session.open(), before["id"], typed, seen=seen),
            )
        workspace = session.open()
        after = timeline(workspace, before["id"])["trace"]
        changed = [name for name, value in editing.editable_values(after).items() if value != values[name]]
        notes = notes_on(workspace, after["id"]) if changed or drop_history else []
        limits = limits_of_wiping(workspace, after["id"])
    if drop_history:
        notes = ["Its earlier fixes are wiped from this home, but not from backups.", *limits, *notes]
    elif fix_key(after["fix"]) != fix_key(before["fix"]):
        kept = "The old fix keeps its votes, and its text stays in the history (`borg timeline`)."
        wipe = f"If it held a secret, wipe it: borg edit {abbreviation(after['id'])} --drop-history"
        notes = [kept, wipe, *limits, *notes]
    if as_json:
        print_json({"id": after["id"], "changed": changed, "status": after["status"], "notes": notes})
    else:
        print(f"Edited {after['id']}" if changed or drop_history else "Nothing was changed.", *notes, sep="\n")


def notes_on(workspace: Workspace, trace_id: str) -> list[str]:
    """What a person should know of a trace that they have just changed or chosen."""
    from borg.service.admin.timeline import why_not_offered
    from borg.service.core.read import abbreviation
    from borg.service.team.status import sharing_states

    reason = why_not_offered(workspace, trace_id)
    notes = [f"{abbreviation(trace_id)} {reason}."] if reason else []
    return notes + [state.detail for state in sharing_states(workspace, trace_id)]


def notes_on_displaced(workspace: Workspace, links: Iterable[Link]) -> list[str]:
    """Which of the traces that a new record replaces or contradicts are not offered to agents, and why."""
    from borg.service.admin.timeline import why_not_offered
    from borg.service.core.read import abbreviation

    opposed = [link.id for link in links if link.kind in ("replacement", "contradiction")]
    return [f"{abbreviation(one)} {reason}." for one in opposed if (reason := why_not_offered(workspace, one))]


def _edit_in_editor(form: str, save: Callable[[Document], object]) -> None:
    """Only the sections that the person changed are saved. After a mistake they can mend what they typed."""
    # The folder is private and is removed, with whatever copies the editor makes in it.
    with tempfile.TemporaryDirectory(prefix="borg-edit-") as folder:
        path = Path(folder, "trace.md")
        path.write_text(form, encoding="utf-8")
        shown = edit_form.read(form)
        while True:
            _run_editor(path)
            text = decode(path.read_bytes())
            if not text.strip():
                return
            try:
                save({name: value for name, value in edit_form.read(text).items() if value != shown[name]})
                return
            except InvalidInput as error:
                if not sys.stdin.isatty() or not confirm(f"borg: {error}\nEdit it again?"):
                    raise


def _run_editor(path: Path) -> None:
    editor = os.environ.get("VISUAL") or os.environ.get("EDITOR")
    if not editor and not sys.stdin.isatty():
        raise InvalidInput("say what to change with a flag such as --fix, or set EDITOR")
    editor = editor or ("notepad" if os.name == "nt" else "vi")
    # As in git, the setting is a shell command, such as "code --wait".
    quoted = f'"{path}"' if os.name == "nt" else shlex.quote(str(path))
    if status := subprocess.run(f"{editor} {quoted}", shell=True).returncode:
        raise InvalidInput(f"the editor ({editor}) ended with status {status}, so nothing was changed")
