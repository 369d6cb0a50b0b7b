"""`borg share`: send traces to the team, or let a project do so by itself."""

import json
import os
from typing import Annotated

import typer

from borg.cli.output import JsonOption, confirm, print_json
from borg.cli.session import cli_session
from borg.errors import BorgError, InvalidInput
from borg.service.core.projects import find_project
from borg.service.core.read import abbreviation
from borg.service.core.workspace import Workspace
from borg.trace.fields import Document

app = typer.Typer()
_OUTCOMES = {
    "created": "Shared with the team server.",
    "merged": "The team server knew this fix; it counts as your confirmation.",
    "unchanged": "The team server has it already.",
    "held": "The team server holds it until an admin approves it.",
    "forgotten": "The team server has forgotten this trace before, and keeps it out.",
    "corrected": "The team server has the correction.",
}


@app.command()
def share(
    trace_ids: Annotated[list[str] | None, typer.Argument(metavar="[ID...]", help="The traces to share.")] = None,
    yes: Annotated[bool, typer.Option("--yes", "-y", help="Send them without asking.")] = False,
    auto: Annotated[
        bool | None,
        typer.Option("--auto/--no-auto", help="Share this project's new traces by themselves.", show_default=False),
    ] = None,
    project: Annotated[
        str,
        typer.Option(help="Share the traces of this folder or name. With --auto, a folder; the default is this one."),
    ] = "",
    as_json: JsonOption = False,
) -> None:
    """Show what would be sent of some traces, and share them with your team."""
    from borg.service.team import share as sharing

    if bool(trace_ids) == (auto is not None or bool(project)):
        raise InvalidInput("give either a trace's id, or --project, --auto or --no-auto for a project")
    with cli_session() as session:
        workspace = session.open()
        if auto is not None:
            _set_automatic(workspace, project or os.getcwd(), auto, as_json)
            return
        names = trace_ids or sharing.unshared_in_project(workspace, find_project(workspace, project))
        # Every id is checked before anything is sent.
        previews = list({(found := sharing.preview(workspace, name))["trace"]["id"]: found for name in names}.values())
        for preview in () if as_json else previews:
            _print_preview(preview)
        is_agreed = (
            yes or not previews or (not as_json and confirm("Share it?" if len(previews) == 1 else "Share them?"))
        )
        results = [_send(workspace, preview) if is_agreed else preview | {"shared": False} for preview in previews]
    if as_json:
        print_json(results[0] if len(trace_ids or ()) == 1 else results)
    elif is_agreed:
        _print_results(results)
    if not is_agreed:
        raise InvalidInput("nothing was shared; --yes shares it without asking")
    if refusals := [str(result["refusal"]) for result in results if "refusal" in result]:
        raise BorgError("\n".join(refusals))


def _set_automatic(workspace: Workspace, folder: str, auto: bool, as_json: bool) -> None:
    from borg.service.team.share import set_project

    if not os.path.isdir(folder):
        raise InvalidInput("--project must name a folder")
    project = set_project(workspace, folder, shares=auto)
    if as_json:
        print_json({"project": project, "auto": auto})
    else:
        print(f"New traces of {project['name']} {'are shared without a preview' if auto else 'stay here'}.")


def _send(workspace: Workspace, preview: Document) -> Document:
    """One trace that is refused does not stop the others."""
    from borg.service.team import share as sharing

    try:
        return preview | sharing.share(workspace, preview["trace"]["id"], seen=preview) | {"shared": True}
    except BorgError as error:
        return preview | {"shared": False, "refusal": str(error)}


def _print_results(results: list[Document]) -> None:
    if not results:
        print("This project has no traces of yours that are not shared yet.")
    for result in results:
        name = f"{abbreviation(result['trace']['id'])}: " if len(results) > 1 else ""
        if result.get("server") == "waiting":
            print(f"{name}Not shared yet: {result['cause']}. It waits in the outbox; `borg sync` tries again.")
        elif "server" in result:
            print(name + _OUTCOMES[result["server"]])
    if any("git" in result for result in results):
        print(f"The next `borg sync` pushes {'them' if len(results) > 1 else 'it'} to the repository.")


def _print_preview(preview: Document) -> None:
    from borg.trust.hidden import visible
    from borg.trust.screen import MEANINGS

    print(f"This is all that goes to {' and '.join(preview['to'])}, under your name:")
    print(visible(json.dumps(preview["trace"], indent=2, ensure_ascii=False)))
    for reason in preview["reasons"]:
        print(f"It will be held for review, as {reason['field']} {MEANINGS[reason['kind']]}: {reason['evidence']}")
