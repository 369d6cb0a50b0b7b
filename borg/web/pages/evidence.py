"""What is known about whether Borg works and helps: the gates and the experiment."""

from fastapi import Response

from borg.errors import BorgError, InvalidInput, StorageError
from borg.service.experiment import manage as experiment
from borg.web.gate_snapshot import read_snapshot
from borg.web.visit import Page, Visit


def show_experiment(visit: Visit) -> Response:
    try:
        return visit.show("experiment.html", found=experiment.status(visit.workspace))
    except StorageError:
        raise
    except BorgError as error:  # The statistics are an extra.
        return visit.show("experiment.html", found=None, problem=str(error))


def show_gates(visit: Visit) -> Response:
    try:
        return visit.show("gates.html", snapshot=read_snapshot())
    except InvalidInput as error:
        return visit.show("gates.html", snapshot=None, problem=str(error))


PAGES = (Page("GET", "/gates", show_gates), Page("GET", "/experiment", show_experiment))
