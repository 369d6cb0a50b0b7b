"""`borg backup` and `borg restore`."""

from dataclasses import asdict
from pathlib import Path
from typing import Annotated

import typer

from borg.cli.output import JsonOption, print_json
from borg.cli.session import DatabaseOption, cli_session

app = typer.Typer()


@app.command()
def backup(
    file: Annotated[Path, typer.Argument(metavar="FILE", help="Where to write it, such as borg-backup.db.")],
    as_json: JsonOption = False,
) -> None:
    """Save the whole store to one file. Agents can go on working meanwhile."""
    from borg.service.admin.backup import back_up

    with cli_session() as session:
        count = back_up(session.open(seeds=False), file)
    if as_json:
        print_json({"traces": count, "out": str(file)})
    else:
        print(f"Backed up {count:,} {'trace' if count == 1 else 'traces'} to {file}, with their ratings and history.")


@app.command()
def restore(
    file: Annotated[Path, typer.Argument(metavar="FILE", help="A file from `borg backup`.")],
    overwrite: Annotated[
        bool, typer.Option("--overwrite", help="Also give traces that have changed since their text in the backup.")
    ] = False,
    database: DatabaseOption = None,
    as_json: JsonOption = False,
) -> None:
    """Bring back what a backup has and the store lacks. Newer traces stay, and a damaged store is replaced."""
    from borg.service.admin.backup import restore_backup

    with cli_session(database=database) as session:
        report = restore_backup(session, file, overwrite=overwrite)
    if as_json:
        print_json(asdict(report))
        return
    if report.damaged_file:
        print(f"The store was damaged. Traces saved from it: {report.salvaged:,}.")
        print(f"It is now {report.damaged_file}. Delete that once you are content, as `borg forget` does not reach it.")
    print(f"Traces restored from the backup: {report.restored:,}.")
    if report.changed:
        outcome = "set back to the backup's text" if overwrite else "left as they are (--overwrite sets them back)"
        print(f"Changed since the backup, and {outcome}: {report.changed:,}.")
    if report.forgotten:
        print(f"Forgotten since the backup, and kept out: {report.forgotten:,}.")
