"""`borg report`: what keeps costing calls in a project."""

from collections.abc import Iterator
from dataclasses import asdict
from typing import TYPE_CHECKING, Annotated

import typer

from borg.cli.briefing import ProjectOption
from borg.cli.output import JsonOption, print_json
from borg.cli.session import project_session
from borg.text import clip

if TYPE_CHECKING:
    from borg.service.reports.project import CostlyError, Hints, ProjectReport

app = typer.Typer()
_MAX_TEXT = 200
_PERIOD = "A date, or a span such as 7d."


@app.command()
def report(
    project: ProjectOption = "",
    since: Annotated[str, typer.Option(metavar="WHEN", help=f"{_PERIOD} The default is all that is kept.")] = "",
    until: Annotated[str, typer.Option(metavar="WHEN", help=_PERIOD)] = "",
    limit: Annotated[int, typer.Option(min=1, help="How many errors to list.")] = 10,
    as_json: JsonOption = False,
) -> None:
    """Show the errors that keep costing calls in this project, what Borg said, and what it could not learn."""
    from borg.service.reports import project as reports

    with project_session(project) as session:
        made = reports.report(session.open(seeds=False), since, until, limit)
    if as_json:
        print_json(asdict(made))
    else:
        print("\n".join(report_lines(made)))


def report_lines(made: "ProjectReport") -> Iterator[str]:
    period = (f" since {made.since[:10]}" if made.since else "") + (f" before {made.until[:10]}" if made.until else "")
    if made.failures:
        failures, conversations = _count(made.failures, "failure"), _count(made.conversations, "conversation")
        yield f"In {made.project}{period}: {failures} in {conversations}."
    else:
        yield f"Borg has seen no failure in {made.project}{period}. `borg learn` reads your agents' history."
    if made.errors:
        yield "\nErrors that keep costing calls:"
        for number, error in enumerate(made.errors, 1):
            yield from _error_lines(number, error)
        if made.more_errors:
            total = len(made.errors) + made.more_errors
            yield f"\n... and {made.more_errors:,} more, which `borg report --limit {total}` shows."
    elif made.failures:
        yield "No error was met by two conversations."
    if made.briefings or made.hints.given or made.lookups:
        yield "\nWhat Borg said:"
        yield f"  Briefed {_count(made.briefings, 'conversation')}. Gave {_hints(made.hints)}."
        if made.lookups:
            yield f"  Was asked {_count(made.lookups, 'time')}, and had a fix for {made.lookups_answered:,}."
    if made.not_learned:
        yield "\nFailures that gave no lesson:"
        yield from (f"  {count:>5,}  {reason}" for reason, count in made.not_learned.items())


def _error_lines(number: int, error: "CostlyError") -> Iterator[str]:
    yield f"\n{number:>2}. {clip(error.error, _MAX_TEXT)}"
    said = [f"{_hints(error.hints)}."] if error.hints.given else []
    if error.briefed:
        said.append(
            f"Briefed {_count(error.briefed, 'conversation')}, of which {error.met_though_briefed:,} still met it."
        )
    source = error.source
    fields = {
        "Spent": f"{_count(error.calls, 'call')} in {error.conversations:,} conversations, last {error.last_met[:10]}",
        "Command": clip(error.command, _MAX_TEXT),
        "Given by": f"{source.file}:{source.line}: {source.text}" if source else "",
        "Lesson": f"{clip(error.lesson, 2 * _MAX_TEXT)} [{error.lesson_id[:8]}]" if error.lesson else "",
        "No lesson": error.not_learned,
        "Borg said": " ".join(said),
    }
    yield from (f"    {label + ':':<11}{text}" for label, text in fields.items() if text)


def _hints(hints: "Hints") -> str:
    unused = hints.given - hints.helped - hints.failed
    outcomes = {
        "followed and cleared": hints.helped,
        "followed in vain": hints.failed,
        "not seen to be followed": unused,
    }
    told = ", ".join(f"{count:,} {outcome}" for outcome, count in outcomes.items() if count)
    return _count(hints.given, "hint") + (f" ({told})" if told else "")


def _count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"
