"""Sharing a trace with the team, from a local home."""

from starlette.responses import Response

from borg.errors import BorgError, InvalidInput, StorageError
from borg.service.team import share
from borg.sharing.settings import read_team
from borg.text import digest
from borg.trace.fields import Document
from borg.trust.hidden import visible
from borg.trust.screen import MEANINGS
from borg.web.display import pretty
from borg.web.pages.traces import wanted
from borg.web.visit import Page, Visit


def show_preview(visit: Visit, status: int = 200, problem: str = "") -> Response:
    trace = _shareable(visit)
    if not read_team(visit.workspace.home).places:
        return visit.show("share.html", trace=trace, preview=None)
    preview = share.preview(visit.workspace, trace["id"])
    shown = {"preview": preview, "text": visible(pretty(preview["trace"])), "seen": digest(pretty(preview))}
    return visit.show("share.html", status, trace=trace, meanings=MEANINGS, problem=problem, **shown)


def share_trace(visit: Visit) -> Response:
    trace_id = _shareable(visit)["id"]
    if visit.field("seen") != digest(pretty(share.preview(visit.workspace, trace_id))):
        return show_preview(visit, 409, "nothing was sent, as the trace or the team has changed; read it again")
    try:
        outcome = share.share(visit.workspace, trace_id)
    except StorageError:
        raise
    except BorgError as refusal:
        return show_preview(visit, 400, str(refusal))
    return visit.go("/trace", id=trace_id, done=f"share-{outcome.get('server', 'git')}")


def _shareable(visit: Visit) -> Document:
    if not visit.is_local:
        raise InvalidInput("the whole team sees this server's traces already")
    return wanted(visit)


PAGES = (Page("GET", "/trace/share", show_preview, "share"), Page("POST", "/trace/share", share_trace, "share"))
