"""`borg scrub`: apply your own patterns to what is already stored."""

import sys
from dataclasses import asdict
from typing import Annotated

import typer

from borg.cli.output import JsonOption, print_json
from borg.cli.session import DatabaseOption, cli_session

app = typer.Typer()


@app.command()
def scrub(
    yes: Annotated[bool, typer.Option("--yes", "-y", help="Rewrite without asking.")] = False,
    database: DatabaseOption = None,
    as_json: JsonOption = False,
) -> None:
    """Show what your scrub patterns would remove from stored text, and remove it for good if you agree."""
    from borg.service.admin import rescrub

    with cli_session(database=database) as session:
        report = rescrub.preview(session.open(seeds=False))
        has_changes = bool(report.traces or report.other_texts)
        if not as_json and has_changes:
            print(f"Traces that would change: {report.traces:,}. Comments, logs and lookups: {report.other_texts:,}.")
            for example in report.examples:
                print(f"  {example['id'][:8]}  {example['line']}")
        may_ask = has_changes and not as_json and sys.stdin.isatty()
        applied = yes or (may_ask and typer.confirm("Rewrite them? This cannot be undone."))
        if applied:
            rescrub.apply(session.open(seeds=False))
    if as_json:
        print_json(asdict(report) | {"applied": applied})
    elif not has_changes:
        print("Your patterns match nothing that is stored.")
    else:
        print("Rewritten." if applied else "Nothing was changed; --yes rewrites them.")
