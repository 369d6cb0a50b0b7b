"""One request of someone who is signed in, as a page's function sees it."""

from collections.abc import Callable, Collection
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

from starlette.requests import Request
from starlette.responses import RedirectResponse, Response

from borg.errors import InvalidInput
from borg.service.core.workspace import Workspace
from borg.service.reports.overview import waiting
from borg.service.session import Session
from borg.trace.fields import Document
from borg.web.access import Form, Refused, SignIn, first, obstacle
from borg.web.gate_snapshot import has_snapshot
from borg.web.rendering import render, url_of

_MAX_NUMBER = 1_000_000
# Confirmation messages. The URL holds only the key, so a crafted link cannot put its own text on the page.
_DONE = {
    "rated": "Your rating is saved.",
    "rated-without-comment": "Your rating is saved. The team does not get the comment, as it could steer an agent.",
    "recorded": "The fix is recorded.",
    "confirmed": "This fix was known already, so yours counts as a confirmation.",
    "edited": "The trace is saved.",
    "rewritten": "The trace is saved. Its new fix starts afresh, and the old one is kept below with its votes.",
    "edited-and-wiped": "The trace is saved, and its old text is wiped here.",
    "wiped": "The earlier fixes are wiped here.",
    "forgotten": "The trace is forgotten.",
    "resolved": "The conflict is resolved.",
    "resolved-unserved": "The conflict is resolved, but agents are not offered the fix that you chose. See why below.",
    "resolved-already": "That conflict has been resolved already. See how below.",
    "undone": "The resolution is undone.",
    "undone-text-kept": "The resolution is undone. The merged trace has been edited since, and keeps its text.",
    "restored": "The trace is no longer retired.",
    "approved": "The trace is approved.",
    "approved-unserved": "The trace is approved, but agents are not offered it as a fix. Its page says why.",
    "not-held": "That trace has been approved already.",
    "rejected": "The trace is rejected and deleted.",
    "pinned": "The lesson is pinned.",
    "muted": "The lesson is muted. It is still a hint when its error appears.",
    "reset": "The lesson is neither pinned nor muted.",
    "share-corrected": "The team has the correction.",
    "share-created": "The trace is shared.",
    "share-merged": "The team knew this fix already, so yours counts as a confirmation.",
    "share-unchanged": "The team has this trace already.",
    "share-held": "The trace is sent, and waits for an admin's approval.",
    "share-forgotten": "The team has forgotten this trace before, and keeps it out.",
    "share-git": "The trace goes to the repository with the next `borg sync`.",
}


@dataclass
class Visit:
    request: Request
    form: Form
    sign_in: SignIn
    session: Session
    refused: Collection[str]

    @cached_property
    def workspace(self) -> Workspace:
        return self.session.open()

    @property
    def is_local(self) -> bool:
        return not self.sign_in.visitor.name

    def query(self, name: str) -> str:
        return self.request.query_params.get(name, "")

    def field(self, name: str) -> str:
        return first(self.form, name)

    def choice(self, name: str, allowed: Collection[str]) -> str:
        if self.field(name) not in allowed:
            raise InvalidInput(f"{name} must be one of: {', '.join(allowed)}")
        return self.field(name)

    def number(self, name: str, lowest: int = 0) -> int:
        text = self.query(name) or str(lowest)
        if not (text.isdecimal() and len(text) < 10 and lowest <= int(text) <= _MAX_NUMBER):
            raise InvalidInput(f"{name} must be a whole number from {lowest} to {_MAX_NUMBER:,}")
        return int(text)

    def obstacle(self, action: str, *traces: Document) -> str:
        is_own = all(trace["source_tier"] == "real" and trace["author"] == self.workspace.author for trace in traces)
        return obstacle(action, self.sign_in.visitor.role, self.refused, is_own=is_own)

    def require(self, action: str, *traces: Document) -> None:
        if reason := self.obstacle(action, *traces):
            raise Refused(reason)

    def show(self, template: str, status: int = 200, /, **context: Any) -> Response:
        frame = {"waiting": waiting(self.workspace), "has_gates": has_snapshot(), "done": _DONE.get(self.query("done"))}
        return render(self.request, template, status, visit=self, **frame, **context)

    def go(self, path: str, **query: object) -> Response:
        return RedirectResponse(url_of(self.request, path, **query), 303)


class Page(NamedTuple):
    method: str
    path: str
    handle: Callable[[Visit], Response]
    needs: str = ""  # The permission that the page needs. Its function checks those for a particular trace.
