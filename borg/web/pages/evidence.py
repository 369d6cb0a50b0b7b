"""What is known about whether Borg works and helps: the gates and the experiment."""

from starlette.responses import Response

from borg.errors import InvalidInput, NotFound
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
        snapshot = read_snapshot()
    except InvalidInput as error:
        return visit.show("gates.html", snapshot=None, problem=str(error))
    if not snapshot:
        raise NotFound("there is no snapshot of the gates here; it is kept in Borg's checkout")
    return visit.show("gates.html", snapshot=snapshot)


PAGES = (Page("GET", "/gates", show_gates), Page("GET", "/experiment", show_experiment))
