"""An experiment's or a trial's result, for the terminal."""

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING

from borg.cli.output import print_fields

if TYPE_CHECKING:
    from borg.experiment.report import Comparison
    from borg.experiment.verdict import Evaluation

_STYLES = {"SHIP": "bold green", "HOLD": "bold yellow", "KILL": "bold red"}


def print_facts(facts: Mapping[str, str]) -> None:
    print_fields((label, text, "bold") for label, text in facts.items())


def print_evaluation(evaluation: "Evaluation", more_facts: Mapping[str, str]) -> None:
    from borg.experiment import report

    for title, rows in report.tables(evaluation).items():
        _print_table(title, rows)
    facts = report.plan_facts(evaluation.plan) | {"Evidence": report.evidence(evaluation)} if evaluation.plan else {}
    failed = [f"{check.name} failed: {check.detail}" for check in evaluation.integrity if not check.passed]
    print_facts(facts | {"Integrity": "\n".join(failed) or "every check passed"} | dict(more_facts))
    print_fields([("Verdict", "\n".join([evaluation.verdict, *evaluation.reasons]), _STYLES[evaluation.verdict])])


def _print_table(title: str, rows: "Sequence[Comparison]") -> None:
    lines = [(title.capitalize(), "with Borg", "without", "benefit", "95% interval"), *rows]
    first, *others = (max(map(len, column)) for column in zip(*lines, strict=True))
    for name, *cells in lines:
        print(name.ljust(first), *(cell.rjust(width) for cell, width in zip(cells, others, strict=True)), sep="   ")
    print()
