"""`borg share`: send a trace to the team, or let a project do so by itself."""

import json
import os
from typing import Annotated

import typer

from borg.cli.output import JsonOption, confirm, print_json
from borg.cli.session import cli_session
from borg.errors import InvalidInput
from borg.trace.fields import Document

app = typer.Typer()
_OUTCOMES = {
    "created": "Shared with the team server.",
    "merged": "The team server knew this fix; it counts as your confirmation.",
    "unchanged": "The team server has it already.",
    "held": "The team server holds it until an admin approves it.",
    "forgotten": "The team server has forgotten this trace before, and keeps it out.",
    "waiting": "The team server is away, so it waits in the outbox; `borg sync` tries again.",
}


@app.command()
def share(
    trace_id: Annotated[str, typer.Argument(metavar="[ID]", help="The trace to share.")] = "",
    yes: Annotated[bool, typer.Option("--yes", "-y", help="Send it without asking.")] = False,
    auto: Annotated[
        bool | None,
        typer.Option("--auto/--no-auto", help="Share this project's new traces by themselves.", show_default=False),
    ] = None,
    project: Annotated[str, typer.Option(metavar="FOLDER", help="With --auto; the default is this folder.")] = "",
    as_json: JsonOption = False,
) -> None:
    """Show what would be sent of a trace, and share it with your team."""
    from borg.service.team import share as sharing

    if bool(trace_id) == (auto is not None):
        raise InvalidInput("give either a trace's id, or --auto or --no-auto for a project")
    if project and not os.path.isdir(project):
        raise InvalidInput("--project must name a folder")
    with cli_session() as session:
        workspace = session.open()
        if auto is not None:
            named = sharing.set_project(workspace, project or os.getcwd(), shares=auto)
            result: Document = {"project": named, "auto": auto}
            lines = [f"New traces of {named['name']} {'are shared without a preview' if auto else 'stay here'}."]
        else:
            result = sharing.preview(workspace, trace_id)
            if not as_json:
                _print_preview(result)
            if not (yes or (not as_json and confirm("Share it?"))):
                if as_json:
                    print_json(result | {"shared": False})
                raise InvalidInput("nothing was shared; --yes shares it without asking")
            result |= sharing.share(workspace, trace_id) | {"shared": True}
            lines = [_OUTCOMES[result["server"]]] if "server" in result else []
            lines += ["The next `borg sync` pushes it to the repository."] if "git" in result else []
    if as_json:
        print_json(result)
    else:
        print("\n".join(lines))


def _print_preview(preview: Document) -> None:
    from borg.trust.hidden import visible
    from borg.trust.screen import MEANINGS

    print(f"This is all that goes to {' and '.join(preview['to'])}, under your name:")
    print(visible(json.dumps(preview["trace"], indent=2, ensure_ascii=False)))
    for reason in preview["reasons"]:
        print(f"It will be held for review, as {reason['field']} {MEANINGS[reason['kind']]}: {reason['evidence']}")
