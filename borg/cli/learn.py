"""Saved runs: `learn`."""

import itertools
import os
import sys
from collections.abc import Iterator
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from borg.cli.output import JsonOption, print_json, progress_bar
from borg.cli.report import report_lines
from borg.text import clip

if TYPE_CHECKING:
    from borg.service.capture.learn import LearnReport

app = typer.Typer()
_MAX_LISTED = 20
_ERROR_WIDTH = 100


@app.command()
def learn(
    paths: Annotated[
        list[Path] | None,
        typer.Argument(metavar="[PATH]...", help="Runs, or folders of them. Default: your agents' history."),
    ] = None,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Show what would be stored, and store nothing.")] = False,
    as_json: JsonOption = False,
) -> None:
    """Learn fixes from saved runs of Claude Code, Codex, Gemini CLI, ATIF, SWE-agent, mini-swe-agent or OpenHands."""
    from borg.service.capture import learn as learning
    from borg.service.core.caller import Caller, EntryPoint
    from borg.service.reports.project import report_after_learning
    from borg.service.session import Session

    files = learning.run_files(paths or [])
    with Session(Caller(EntryPoint.LEARN)) as session, progress_bar("Reading runs") as show:
        done = itertools.count(1)
        report = learning.learn(session, files, dry_run=dry_run, progress=lambda: show(next(done), len(files)))
        folders = [os.getcwd(), *sorted(report.failures_by_folder, key=lambda name: -report.failures_by_folder[name])]
        # A dry run has stored nothing to report on.
        costs = report_after_learning(session, folders) if report.failures and not dry_run else None
    for problem in report.problems:
        print(problem, file=sys.stderr)
    if as_json:
        shown = {name: value for name, value in asdict(report).items() if name != "failures_by_folder"}
        print_json(shown | {"report": costs and asdict(costs)})
        return
    print("\n".join([*_lines(report), *([] if costs else _dry_run_lines(report))]))
    if costs:
        if costs.failures < report.failures:
            print("\nThe report below is on one project. For another, run `borg report` in its folder.")
        print("", *report_lines(costs), sep="\n")


def _lines(report: "LearnReport") -> Iterator[str]:
    from borg.signature import extract

    skipped = f" Skipped {_count(report.skipped, 'file')} with no run in a known format." if report.skipped else ""
    private = f" Left out {_count(report.private, 'private run')}." if report.private else ""
    read = f"Read {_count(report.runs, 'run')} in {_count(report.files, 'file')}"
    yield f"{read}, with {_count(report.failures, 'failure')}.{skipped}{private}"
    others = {"confirming a known fix": report.merged, "already stored": report.unchanged}
    rest = "".join(f"; {count:,} {name}" for name, count in others.items() if count)
    yield f"{'Would store' if report.dry_run else 'Stored'} {_count(report.created, 'new trace')}{rest}."
    for trace in report.traces[: None if report.dry_run else _MAX_LISTED]:
        yield f"  {trace['id'][:8]}  {clip(extract(trace['errors_encountered'][0]).headline, _ERROR_WIDTH)}"
        if report.dry_run:
            yield from (f"{'':12}{line}" for line in trace["approach_summary"].splitlines())
    if report.created > _MAX_LISTED and not report.dry_run:
        yield f"  ... and {report.created - _MAX_LISTED:,} more, which `borg list` shows"


def _dry_run_lines(report: "LearnReport") -> Iterator[str]:
    if report.not_stored:
        yield "\nNot stored:"
        yield from (f"  {count:>5,}  {reason}" for reason, count in report.not_stored.items())
    if report.recurring:
        yield "\nErrors that your agents keep meeting:"
        yield f"  {'Runs':>5}  {'Times':>5}  {'Tool calls':>10}  {'Trace':8}  Error"
        for entry in report.recurring:
            counts = f"{entry.conversations:>5,}  {entry.failures:>5,}  {entry.tool_calls:>10,}"
            yield f"  {counts}  {entry.trace_id[:8] or '-':8}  {clip(entry.error, _ERROR_WIDTH)}"
    elif report.failures:
        yield "\nNo error was met twice."


def _count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"
