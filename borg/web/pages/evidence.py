"""What is known about whether Borg works and helps: the gates and the experiment."""

from fastapi import Response

from borg.errors import InvalidInput
from borg.experiment import report
from borg.service.experiment import manage
from borg.web.gate_snapshot import read_snapshot
from borg.web.visit import Page, Visit


def show_experiment(visit: Visit) -> Response:
    if not (status := manage.status(visit.workspace)):
        return visit.show("experiment.html", found=None)
    evaluation = status.evaluation
    assert evaluation.plan
    return visit.show(
        "experiment.html",
        found=status.to_dict(),
        facts=report.plan_facts(evaluation.plan),
        evidence=report.evidence(evaluation),
        comparisons=[row for rows in report.tables(evaluation).values() for row in rows],
    )


def show_gates(visit: Visit) -> Response:
    try:
        return visit.show("gates.html", snapshot=read_snapshot())
    except InvalidInput as error:
        return visit.show("gates.html", snapshot=None, problem=str(error))


PAGES = (Page("GET", "/gates", show_gates), Page("GET", "/experiment", show_experiment))
