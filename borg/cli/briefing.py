"""A project's lessons: `briefing`, and `lessons` with its subcommands."""

import sys
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, Annotated

import typer

from borg.cli.output import JsonOption, confirm, print_json
from borg.cli.session import project_session
from borg.errors import InvalidInput

if TYPE_CHECKING:
    from borg.service.briefing.publishing import Plan
    from borg.service.briefing.selection import Standing

app = typer.Typer()
lessons = typer.Typer(invoke_without_command=True)
app.add_typer(lessons, name="lessons")

ProjectOption = Annotated[str, typer.Option("--project", metavar="FOLDER", help="The default is this folder.")]
IdArgument = Annotated[str, typer.Argument(metavar="ID", help="As `borg lessons` shows it.")]
_MAX_UNPROVEN = 5


@app.command()
def briefing(
    project: ProjectOption = "",
    agent: Annotated[str, typer.Option(help="Such as claude-code: only its instruction files count.")] = "",
    as_json: JsonOption = False,
) -> None:
    """Show what an agent is told at the start of a conversation in this project."""
    from borg.service.briefing.briefing import agents_told_otherwise, is_enabled, prepare

    with project_session(project, agent) as session:
        workspace = session.open(seeds=False)
        prepared, enabled = prepare(workspace), is_enabled(workspace.config)
        others = [] if agent else agents_told_otherwise(workspace, prepared.text)
    _print_notes([f"{name} reads only some of the instruction files: see --agent {name}." for name in others])
    _print_notes(prepared.problems)
    if as_json:
        print_json({"text": prepared.text, "lessons": prepared.lesson_ids, "enabled": enabled})
    elif prepared.text:
        print(prepared.text)
    else:
        _print_notes(["Nothing to say. `borg lessons` shows what Borg knows here, and why it is not said."])
    if not enabled and not as_json:
        _print_notes(["Agents are not given a briefing, because config.toml has briefing = false."])


@lessons.callback()
def list_lessons(
    context: typer.Context,
    project: ProjectOption = "",
    everything: Annotated[bool, typer.Option("--all", help="List every lesson that was met only once.")] = False,
    as_json: JsonOption = False,
) -> None:
    """List this project's lessons, and pin, mute or write them into the repository."""
    from borg.service.briefing.briefing import prepare
    from borg.service.briefing.selection import State

    if context.invoked_subcommand:
        if project or as_json:
            raise InvalidInput(f"give --project and --json after `{context.invoked_subcommand}`")
        return
    with project_session(project) as session:
        prepared = prepare(session.open(seeds=False))
    _print_notes(prepared.problems)
    if as_json:
        print_json([standing.to_dict() for standing in prepared.standings])
        return
    unproven = [standing for standing in prepared.standings if standing.state == State.UNPROVEN]
    hidden = [] if everything else unproven[_MAX_UNPROVEN:]
    for standing in sorted(prepared.standings, key=lambda standing: list(State).index(standing.state)):
        if standing not in hidden:
            print(_described(standing))
    if hidden:
        print(f"... and {len(hidden):,} more that are unproven, which --all shows.")
    if not prepared.standings:
        print("This project has no lessons yet. `borg learn` reads your agents' history.")


@lessons.command()
def pin(lesson_id: IdArgument, project: ProjectOption = "", as_json: JsonOption = False) -> None:
    """Put a lesson first in this project's briefing, and keep it there."""
    _choose(lesson_id, "pinned", project, as_json)


@lessons.command()
def mute(lesson_id: IdArgument, project: ProjectOption = "", as_json: JsonOption = False) -> None:
    """Keep a lesson out of this project's briefing. It is still a hint when its error appears."""
    _choose(lesson_id, "muted", project, as_json)


@lessons.command()
def reset(lesson_id: IdArgument, project: ProjectOption = "", as_json: JsonOption = False) -> None:
    """Undo a pin or a mute."""
    _choose(lesson_id, "", project, as_json)


@lessons.command()
def write(
    lesson_ids: Annotated[
        list[str] | None, typer.Argument(metavar="[ID]...", help="The default is every proven lesson.")
    ] = None,
    block: Annotated[
        str, typer.Option(metavar="FILE", help="Also keep a marked block in this file, such as AGENTS.md.")
    ] = "",
    yes: Annotated[bool, typer.Option("--yes", "-y", help="Write without asking.")] = False,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Show what would be written, and stop.")] = False,
    project: ProjectOption = "",
    as_json: JsonOption = False,
) -> None:
    """Preview this project's lessons, and write them to .borg/lessons to be committed."""
    from borg.service.briefing import publishing

    with project_session(project) as session:
        plan = publishing.plan(session.open(seeds=False), lesson_ids or (), block)
    has_changes = bool(plan.files or plan.blocks)
    if not as_json:
        _print_notes(plan.notes)
        print("\n".join(_preview(plan)) if has_changes else "Nothing to write: no proven lesson is new here.")
    agreed = has_changes and not dry_run and (yes or (not as_json and confirm("Write this?")))
    if agreed:
        publishing.write(plan)
    if as_json:
        files = [{"path": file.path, "text": file.text} for file in plan.files]
        blocks = [{"path": change.file, "lines": change.lines} for change in plan.blocks]
        print_json({"files": files, "blocks": blocks, "notes": plan.notes, "written": agreed})
    elif agreed:
        print(f"Written in {plan.root}. Review and commit it like any other change.")
    if has_changes and not agreed and not dry_run:
        raise InvalidInput("nothing was written; --yes writes without asking")


def _choose(lesson_id: str, choice: str, project: str, as_json: bool) -> None:
    from borg.service.briefing.briefing import Choice, choose

    with project_session(project) as session:
        standing = choose(session.open(seeds=False), lesson_id, Choice(choice))
    if as_json:
        print_json(standing.to_dict())
    else:
        print(_described(standing))


def _described(standing: "Standing") -> str:
    from borg.service.briefing.wording import statement_of
    from borg.text import clip

    lesson = standing.lesson
    state = ", ".join(dict.fromkeys(filter(None, [lesson.choice, standing.state])))
    met = f"{lesson.conversations:,} conversation{'' if lesson.conversations == 1 else 's'}"
    facts = [
        f"{state}: {standing.reason}" if standing.reason else state,
        met if lesson.conversations else "",
        lesson.file,
    ]
    return f"{lesson.id[:8]:8}  {clip(statement_of(lesson), 800)}\n{'':10}({'; '.join(filter(None, facts))})"


def _preview(plan: "Plan") -> Iterator[str]:
    for file in plan.files:
        yield f"New file {file.path}:\n{file.text}"
    for change in plan.blocks:
        yield f"The marked block in {change.file} {'becomes:' if change.lines else 'is removed, as it would be empty.'}"
        yield "\n".join([*change.lines, ""])


def _print_notes(notes: Sequence[str]) -> None:
    for note in notes:
        print(note, file=sys.stderr)
