"""Trace files: `import` and `export`."""

import json
import os
import sys
import tempfile
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import asdict
from pathlib import Path
from typing import Annotated, TextIO

import typer

from borg.cli.output import JsonOption, console, print_json
from borg.cli.session import ProjectFilter, cli_session
from borg.errors import DamagedStore, InvalidInput
from borg.project import all_ids
from borg.service.admin.importing import ImportReport, import_files
from borg.service.admin.workers import collect_rarely, worker_count
from borg.service.core.projects import find_project
from borg.trace.fields import Document, extras, is_seed

app = typer.Typer()
_SECONDS_BETWEEN_LINES = 2


@app.command("import")
def import_traces(
    files: Annotated[list[str], typer.Argument(metavar="FILE...", help="JSON, JSON Lines, a traces.db, or -.")],
    organic: Annotated[
        bool, typer.Option("--organic", help="Take agent-borg's rows as organic, unless their source marks a seed.")
    ] = False,
    as_json: JsonOption = False,
) -> None:
    """Import traces. Good records are kept; the exit status is 1 if any was rejected."""
    collect_rarely()
    with cli_session() as session, _progress() as progress:
        report = import_files(session.open(), files, organic=organic, progress=progress, workers=worker_count())
    for problem in report.problems:
        print(problem, file=sys.stderr)
    if unlisted := report.rejected - len(report.problems):
        print(f"... and {unlisted:,} more", file=sys.stderr)
    if as_json:
        print_json(asdict(report))
    else:
        counts = {"already here": report.unchanged, "forgotten earlier": report.forgotten, "rejected": report.rejected}
        others = "".join(f", {count:,} {name}" for name, count in counts.items() if count)
        print(f"Imported {report.organic:,} organic and {report.seeds:,} seed traces{others}.")
        if report.held:
            print(f"{report.held:,} held and not served until you approve: borg review")
        if report.unexamined:
            print(f"`borg conflicts` compares the {report.unexamined:,} new ones with each other.")
    raise typer.Exit(1 if report.rejected else 0)


@app.command()
def export(
    out: Annotated[Path | None, typer.Option(metavar="FILE", help="Write here, not to standard output.")] = None,
    seeds: Annotated[bool, typer.Option("--seeds", help="Include the seeds.")] = False,
    project: ProjectFilter = "",
    as_json: Annotated[bool, typer.Option("--json", help="With --out, print the summary as JSON.")] = False,
) -> None:
    """Write every organic trace, private ones included, as JSON Lines."""
    with cli_session() as session:
        traces = session.export(seeds=seeds)
        if project:
            ids = all_ids(find_project(session.open(), project))
            traces = (trace for trace in traces if is_seed(trace) or extras(trace).get("project", {}).get("id") in ids)
        if out is None or str(out) == "-":
            _write_lines(traces, sys.stdout)
            return
        count = _write_file(traces, out)
    if as_json:
        print_json({"exported": count, "out": str(out)})
    else:
        print(f"Exported {count:,} {'trace' if count == 1 else 'traces'} to {out}")


def _write_lines(traces: Iterable[Document], file: TextIO) -> int:
    return sum(bool(file.write(json.dumps(trace) + "\n")) for trace in traces)


def _write_file(traces: Iterable[Document], path: Path) -> int:
    """An earlier export is replaced only by a complete one."""
    try:
        if path.exists() and not path.is_file():  # A pipe or a device cannot be replaced.
            with path.open("w") as device:
                return _write_lines(traces, device)
        if path.exists() and path.suffix in (".db", ".db-wal", ".db-shm"):
            raise InvalidInput(f"{path} is a database and will not be overwritten; name a .jsonl file")
        return _write_and_replace(traces, path.resolve())
    except OSError as error:
        raise InvalidInput(f"cannot write {path}: {error.strerror}") from None


def _write_and_replace(traces: Iterable[Document], path: Path) -> int:
    descriptor, temporary = tempfile.mkstemp(dir=path.parent, prefix=f".{path.name}.")
    try:
        with open(descriptor, "w", newline="\n") as file:
            count = _write_lines(traces, file)
        if not count and path.exists() and path.stat().st_size:
            raise InvalidInput(f"there are no traces to export, so {path} is kept; `borg import` reads it")
        os.replace(temporary, path)
    except DamagedStore as error:
        saved = path.with_name(f"{path.name}.partial") if path.exists() else path
        os.replace(temporary, saved)
        raise DamagedStore(f"{error}. What could be read is in {saved}") from None
    finally:
        with suppress(FileNotFoundError):
            os.unlink(temporary)
    return count


@contextmanager
def _progress() -> Iterator[Callable[[ImportReport], None]]:
    """A spinner on a terminal; elsewhere a line now and then."""
    errors = console(stderr=True)
    if errors.is_terminal:
        with errors.status("Importing") as status:
            yield lambda report: status.update(f"Importing: {report.total:,} records read")
        return
    shown = time.monotonic()

    def show(report: ImportReport) -> None:
        nonlocal shown
        if time.monotonic() - shown >= _SECONDS_BETWEEN_LINES:
            shown = time.monotonic()
            errors.print(f"Importing: {report.total:,} records read")

    yield show
