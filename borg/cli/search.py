"""Finding traces by words: `search` and `who`."""

import os
from typing import Annotated, Literal

import typer

from borg.cli.output import JsonOption, console, print_fields, print_json
from borg.cli.session import cli_session
from borg.service.core.read import abbreviation
from borg.trace.fields import Document

app = typer.Typer()


# No one-letter options, and unknown ones are words: `borg search yaml -helm` excludes "helm".
@app.command(context_settings={"ignore_unknown_options": True, "help_option_names": ["--help"]})
def search(
    query: Annotated[
        list[str] | None, typer.Argument(help='Words, "a phrase", (several spellings), +required, -excluded.')
    ] = None,
    project: Annotated[str, typer.Option(help="A project's name or folder.")] = "",
    technology: Annotated[str, typer.Option(help="Such as python or docker.")] = "",
    author: Annotated[str, typer.Option(help="A person, an agent, or 'you'.")] = "",
    tier: Annotated[Literal["real", "synthetic"] | None, typer.Option(help="Organic traces or seeds only.")] = None,
    since: Annotated[str, typer.Option(help="A date, or a span such as 7d.")] = "",
    until: Annotated[str, typer.Option(help="A date, or a span such as 7d.")] = "",
    typos: Annotated[bool, typer.Option("--typos", help="Allow one wrong letter in a word that is not found.")] = False,
    detail: Annotated[Literal["headline", "summary", "full"], typer.Option(help="How much of each.")] = "summary",
    budget: Annotated[int | None, typer.Option(metavar="BYTES", help="The most that the JSON may take.")] = None,
    limit: Annotated[int, typer.Option(help="Results on a page.")] = 10,
    offset: Annotated[int, typer.Option(help="Results to skip.")] = 0,
    as_json: JsonOption = False,
) -> None:
    """Search traces by words. With no query, list the newest."""
    from borg.service.core import search as searching

    with cli_session() as session, console(stderr=True).status("Searching") as status:
        workspace = session.open(text=" ".join(query or ()))
        if project and os.path.isdir(project) and (os.sep in project or project.startswith(".")):
            project = workspace.project_id(project)
        answer = searching.search(
            workspace,
            " ".join(query or ()),
            searching.Filters(project, technology, author, tier, since, until),
            limit=limit,
            offset=offset,
            detail=detail,
            budget=budget,
            typos=typos,
            index_seconds=float("inf"),
            progress=lambda left: status.update(f"Indexing new traces: {left:,} left"),
        )
    if as_json:
        print_json(answer)
    else:
        _print_answer(answer, offset, typos)


@app.command()
def who(
    subject: Annotated[list[str], typer.Argument(metavar="PATH-OR-TOPIC", help="A file, a folder or some words.")],
    as_json: JsonOption = False,
) -> None:
    """Say whose traces cover a path or a topic."""
    from borg.service.core import search as searching

    with cli_session() as session:
        authors = searching.who(session.open(), " ".join(subject), folder=os.getcwd())
    if as_json:
        print_json({"results": authors})
        return
    for author in authors:
        count = "1 trace," if author["traces"] == 1 else f"{author['traces']:,} traces, the latest"
        print(f"{author['author']}: {count} on {author['latest'][:10]}")
        print("\n".join(f"  {abbreviation(trace['id'])}  {trace['error']}" for trace in author["examples"]))
    if not authors:
        print("Nobody's traces cover that.")


def _print_answer(answer: Document, offset: int, typos: bool) -> None:
    listed = [(f"{number}.", result) for number, result in enumerate(answer["results"], offset + 1)]
    position = answer.get("team_position", 0)
    listed[position:position] = [("Team", result) for result in answer.get("team_results", ())]
    for label, result in listed:
        covered = _coverage(result.get("ideas_covered"), answer["ideas"])
        author = f", by {result['author']}" if result["author"] else ""
        print_fields(
            [
                (label, result["error"], "bold"),
                ("  Cause", result.get("root_cause", ""), "bold"),
                ("  Failed" if result.get("outcome") == "failure" else "  Fix", result.get("fix", ""), "green"),
                *(("  Dead end", attempt, "red") for attempt in result.get("dead_ends", ())),
                ("  Check", result.get("verify", ""), "bold"),
                ("  Trace", f"{abbreviation(result['id'])} ({result['source_tier']}{author}{covered})", "dim"),
            ]
        )
        print()
    more = f" For more: --offset {answer['next_offset']}" if answer["next_offset"] else ""
    print(f"{len(answer['results'])} of {answer['total']:,} traces.{more}")
    for typed, found in answer["corrections"].items():
        print(f"Read {typed} as {' or '.join(found)}")
    if answer["unmatched"] and not answer.get("team_results"):
        print(f"Nothing has: {', '.join(answer['unmatched'])}{'' if typos else ' (--typos allows a wrong letter)'}")
    for notice in answer["notices"]:
        print(notice)


def _coverage(covered: int | None, ideas: int) -> str:
    if covered == 0 and ideas:
        return ", similar in meaning"
    return f", covers {covered} of {ideas}" if covered and ideas > 1 else ""
