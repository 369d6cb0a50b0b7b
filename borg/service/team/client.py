"""Requests to the team server, and the delivery of the outbox."""

import time
from contextlib import suppress
from typing import Any
from weakref import WeakKeyDictionary

from borg.capture.opt_out import Reason
from borg.config import open_private
from borg.errors import StorageError
from borg.scrub import Scrubbed
from borg.service.core.screening import is_harmless
from borg.service.core.workspace import Workspace
from borg.sharing.outgoing import outgoing
from borg.sharing.server import NOT_BORG, Refused, Server, Unreachable, trace_path
from borg.sharing.settings import TeamSettings, read_team
from borg.store import outbox, team_links, traces
from borg.store.database import Database
from borg.store.file_lock import file_lock
from borg.store.team_links import Relation
from borg.text import clip
from borg.trace.scrubbed import safe_id

HOOK_SECONDS = 1.0  # For all of one event's requests together.
REQUEST_SECONDS = 4.0
SYNC_SECONDS = 30.0
BACK_OFF_SECONDS = 30
BACK_OFF_FILE = "team.down"
_MAX_FAILURES = 10
_ITEMS_ON_THE_WAY = 20  # The most that a command other than `borg sync` delivers.

Replies = dict[int, dict[str, Any]]  # The server's answers, by the number of the outbox item.
# A hook has one connection to the store, so this gives each hook one time budget for all of its requests.
_hook_servers: "WeakKeyDictionary[Database, Server]" = WeakKeyDictionary()


def call(
    workspace: Workspace,
    team: TeamSettings,
    method: str,
    path: str,
    body: object = None,
    seconds: float = REQUEST_SECONDS,
) -> dict[str, Any]:
    """Raises Unreachable or Refused. After a failure, hooks leave the server alone for a while."""
    back_off = workspace.home / BACK_OFF_FILE
    server = Server(team.url, team.token, seconds)
    if workspace.caller.is_watching:
        with suppress(OSError):
            if abs(time.time() - back_off.stat().st_mtime) < BACK_OFF_SECONDS:
                raise Unreachable("failed a moment ago")
        server = _hook_servers.setdefault(workspace.database, Server(team.url, team.token, HOOK_SECONDS, overall=True))
    try:
        reply = server.call(method, path, body)
    except Unreachable as error:
        with suppress(OSError), open(back_off, "w", encoding="utf-8", opener=open_private) as file:
            file.write(str(error))
        raise
    with suppress(OSError):
        back_off.unlink()
    return reply


def last_failure(workspace: Workspace) -> str:
    """Why the latest request to the server failed, or "" if it did not."""
    with suppress(OSError):
        return (workspace.home / BACK_OFF_FILE).read_text(encoding="utf-8", errors="replace")
    return ""


def explain_refusal(workspace: Workspace, refusal: Refused) -> Scrubbed:
    """The server's own words are included only if they pass the screen."""
    detail = workspace.scrubber.text(refusal.detail[:10_000])
    if detail and is_harmless(refusal.detail, detail):
        return workspace.scrubber.text(f"{refusal}: {clip(' '.join(detail.split()), 300)}")
    return workspace.scrubber.text(str(refusal))


def send_some(workspace: Workspace) -> Replies:
    """Deliver the start of the outbox if that can be done now. The rest waits. Never call it inside a transaction."""
    replies: Replies = {}
    with suppress(Unreachable, StorageError):
        send(workspace, read_team(workspace.home), replies, everything=False)
    return replies


def send(workspace: Workspace, team: TeamSettings, replies: Replies, *, everything: bool) -> None:
    """Adds the server's answers to `replies`. Raises Unreachable at the first item that must wait."""
    if not outbox.count(workspace.database, [team.server_place]):
        return
    if workspace.opt_out is Reason.WITHDRAWAL_WAITING:
        raise StorageError(f"nothing was sent: {workspace.opt_out}")
    seconds = SYNC_SECONDS if everything else REQUEST_SECONDS
    deadline = time.monotonic() + seconds
    # With two senders, a trace could overtake its own retraction.
    with file_lock(workspace.home / "outbox.lock", 0 if workspace.caller.is_watching else seconds) as acquired:
        if not acquired:
            raise Unreachable("is being written to by another Borg process")
        while everything or (len(replies) < _ITEMS_ON_THE_WAY and time.monotonic() < deadline):
            # Read one at a time, so that what is forgotten meanwhile is not sent.
            items = outbox.waiting(workspace.database, team.server_place, 1)
            if not items:
                return
            _send_item(workspace, team, items[0], seconds, replies)


def _send_item(workspace: Workspace, team: TeamSettings, item: outbox.Item, seconds: float, replies: Replies) -> None:
    database = workspace.database
    try:
        replies[item.number] = _request_for(workspace, team, item, seconds)
        outbox.acknowledge(database, [item])
    except Refused as refusal:
        _refuse(database, team, item, explain_refusal(workspace, refusal))
    except Unreachable as error:
        if error.status != 500:
            raise
        outbox.count_failure(database, item)
        if item.failures + 1 < _MAX_FAILURES:
            raise
        # One item that always breaks the server must not block the rest for good.
        _refuse(database, team, item, workspace.scrubber.text(f"{error} {_MAX_FAILURES} times"))


def _refuse(database: Database, team: TeamSettings, item: outbox.Item, reason: Scrubbed) -> None:
    """A trace keeps its link: an earlier attempt may have arrived, and `forget` must still reach it."""
    outbox.refuse(database, item, reason)
    link = team_links.of_trace(database, item.trace_id).get(team.server_place)
    if link and item.kind == outbox.Kind.TRACE and link.relation != Relation.REFUSED:
        relation = Relation.OUTDATED if item.details.get("is_correction") else Relation.REFUSED
        team_links.update(database, link._replace(relation=relation))


def _request_for(workspace: Workspace, team: TeamSettings, item: outbox.Item, seconds: float) -> dict[str, Any]:
    database = workspace.database
    if item.kind == outbox.Kind.RETRACTION:
        return _retract(workspace, team, item.trace_id, seconds)
    link = team_links.of_trace(database, item.trace_id).get(team.server_place)
    if not link:
        return {}  # The trace was forgotten just now.
    if item.kind == outbox.Kind.VOTE:
        # The server knows what was shared from here by its own id too, even once the trace that it merged into is gone.
        trace_id = link.trace_id if link.relation == team_links.Relation.SHARED else link.team_id
        vote = {"trace_id": trace_id, "comment": workspace.scrubber.text(item.comment)} | item.details
        return call(workspace, team, "POST", "/v1/ratings", vote, seconds)
    stored = traces.by_id(database, item.trace_id)
    if not stored:
        return {}
    trace = outgoing(stored.trace, workspace.scrubber)
    if item.details.get("is_correction"):
        reply = _correct(workspace, team, trace, seconds)
    else:
        reply = call(workspace, team, "POST", "/v1/traces", trace, seconds)
    if not isinstance(reply.get("id"), str):
        raise Unreachable(NOT_BORG)
    relation = Relation.REFUSED if reply.get("status") == "forgotten" else Relation.SHARED
    team_links.update(database, link._replace(team_id=safe_id(reply["id"], workspace.scrubber), relation=relation))
    outbox.drop_refused_trace(database, team.server_place, item.trace_id)
    return reply


def _correct(workspace: Workspace, team: TeamSettings, trace: dict[str, Any], seconds: float) -> dict[str, Any]:
    """A server of an earlier release has no route for corrections. It still takes a trace that it does not have."""
    try:
        return call(workspace, team, "PUT", trace_path(trace["id"]), trace, seconds)
    except Refused as refusal:
        if refusal.status != 405:
            raise
    with suppress(Refused):
        reply = call(workspace, team, "POST", "/v1/traces", trace, seconds)
        if reply.get("status") != "unchanged" or reply.get("id") == trace["id"]:
            return reply
    raise Refused(405, "its release of Borg takes no corrections. Once it is upgraded, share the trace again")


def _retract(workspace: Workspace, team: TeamSettings, trace_id: str, seconds: float) -> dict[str, Any]:
    """Borg's server answers "absent" for a trace that it does not have. A 404 comes from something in between."""
    try:
        reply = call(workspace, team, "DELETE", trace_path(trace_id), seconds=seconds)
    except Refused as refusal:
        if refusal.status == 404:
            raise Unreachable(f"{NOT_BORG} (HTTP 404)") from None
        raise
    if reply.get("status") not in ("forgotten", "absent"):
        raise Unreachable(NOT_BORG)
    return reply
