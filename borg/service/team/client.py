"""A workspace's line to its team server: who may use it, for how long, and the delivery of the outbox."""

import os
import time
from contextlib import suppress
from typing import Any
from weakref import WeakKeyDictionary

from borg.capture.privacy import Ignored
from borg.errors import InvalidInput, StorageError
from borg.project import project_root
from borg.scrub import Scrubbed
from borg.service.core.screening import is_harmless
from borg.service.core.workspace import Workspace
from borg.sharing.outgoing import outgoing
from borg.sharing.server import NOT_BORG, Refused, Server, Unreachable, server_url, trace_path
from borg.sharing.settings import Team, read_team, write_team
from borg.store import outbox, traces
from borg.store import team_links as links
from borg.store.conversations import private_is_live
from borg.text import clip
from borg.trace.scrubbed import safe_id

HOOK_SECONDS = 1.0  # For all of one event's requests together.
REQUEST_SECONDS = 4.0
SYNC_SECONDS = 30.0
BACK_OFF_SECONDS = 30
_BACK_OFF_FILE = "team.down"
_MAX_FAILURES = 10
_PASSING_FLUSH = 20  # Items that a command delivers on its way.

Folder = str | os.PathLike[str] | None
_hook_servers: "WeakKeyDictionary[Workspace, Server]" = WeakKeyDictionary()


def connect(workspace: Workspace, address: str, token: str, *, allow_http: bool = False) -> dict[str, str]:
    """Check the token with the server, and keep both."""
    url, token = server_url(address, allow_http=allow_http), token.strip()
    if len(token) < 8 or not all("!" <= character <= "~" for character in token):
        raise InvalidInput("that is not a token; the server's operator makes one with `borg token create`")
    me = Server(url, token, SYNC_SECONDS).call("GET", "/v1/me")
    if not all(isinstance(me.get(field), str) for field in ("name", "role")):
        raise Unreachable(NOT_BORG)
    name, role = safe_id(me["name"], workspace.scrubber), workspace.scrubber.text(me["role"])
    write_team(workspace.home, read_team(workspace.home)._replace(url=url, token=token, name=name))
    (workspace.home / _BACK_OFF_FILE).unlink(missing_ok=True)
    return {"url": url, "name": name, "role": role}


def why_not_sent(workspace: Workspace, folder: Folder = None, text: str = "") -> str:
    """Why nothing may go to the team from here, or "". A hook knows its own conversation and decides by itself."""
    if workspace.door == "hook":
        return ""
    folders = [os.path.abspath(os.path.expanduser(os.fspath(folder).replace("\0", "")))] if folder else []
    with suppress(OSError):
        folders.append(os.getcwd())
    for path in folders:
        ignored = Ignored(path)
        if ignored.everything or ignored.named_in(text):
            return ".borgignore covers this project or a file in the error"
        if private_is_live(workspace.home, project_root(path)):
            return "a #private conversation is open in this project"
    return ""


def call(
    workspace: Workspace, team: Team, method: str, path: str, body: object = None, seconds: float = REQUEST_SECONDS
) -> dict[str, Any]:
    """Raises Unreachable or Refused. After a failure, hooks leave the server alone for a while."""
    mark = workspace.home / _BACK_OFF_FILE
    if workspace.patience is None:
        server = Server(team.url, team.token, seconds)
    else:
        with suppress(OSError):
            if abs(time.time() - mark.stat().st_mtime) < BACK_OFF_SECONDS:
                raise Unreachable("failed a moment ago")
        server = _hook_servers.setdefault(workspace, Server(team.url, team.token, HOOK_SECONDS, overall=True))
    try:
        reply = server.call(method, path, body)
    except Unreachable:
        with suppress(OSError):
            mark.touch(0o600)
        raise
    with suppress(OSError):
        mark.unlink()
    return reply


def explained(workspace: Workspace, refusal: Refused) -> Scrubbed:
    detail = workspace.scrubber.text(refusal.detail[:10_000])
    said = f": {clip(' '.join(detail.split()), 300)}" if detail and is_harmless(refusal.detail, detail) else ""
    return workspace.scrubber.text(f"{refusal}{said}")


def flush_quietly(workspace: Workspace) -> dict[int, dict[str, Any]]:
    """Deliver a little of the outbox if that can be done now; what cannot, waits. Never inside a transaction."""
    replies: dict[int, dict[str, Any]] = {}
    with suppress(Unreachable, StorageError):
        flush(workspace, read_team(workspace.home), replies, everything=False)
    return replies


def flush(workspace: Workspace, team: Team, replies: dict[int, dict[str, Any]], *, everything: bool) -> None:
    """Adds the server's answers to `replies`, by item. Raises Unreachable at the first item that must wait."""
    database, place = workspace.database, team.server_place
    if not outbox.count(database, [place]):
        return
    seconds = SYNC_SECONDS if everything else REQUEST_SECONDS
    stop = time.monotonic() + seconds
    with outbox.sole_sender(workspace.home, "outbox", 0 if workspace.patience else seconds) as is_ours:
        if not is_ours:
            raise Unreachable("is being written to by another Borg process")
        # One at a time, so that what is forgotten meanwhile is not sent.
        while (everything or (len(replies) < _PASSING_FLUSH and time.monotonic() < stop)) and (
            items := outbox.waiting(database, place, 1)
        ):
            try:
                replies[items[0].number] = _deliver(workspace, team, items[0], seconds)
                outbox.done(database, items)
            except Refused as refusal:
                # A trace keeps its link: an earlier attempt may have arrived, and `forget` must still reach it.
                outbox.refuse(database, items[0], explained(workspace, refusal))
            except Unreachable as error:
                if error.status != 500:
                    raise
                outbox.note_failure(database, items[0])
                if items[0].failures + 1 < _MAX_FAILURES:
                    raise
                # One item that the server cannot digest must not block the rest for good.
                outbox.refuse(database, items[0], workspace.scrubber.text(f"{error} {_MAX_FAILURES} times"))


def _deliver(workspace: Workspace, team: Team, item: outbox.Item, seconds: float) -> dict[str, Any]:
    database = workspace.database
    if item.kind == outbox.RETRACTION:
        try:
            return call(workspace, team, "DELETE", trace_path(item.trace_id), seconds=seconds)
        except Refused as refusal:
            if refusal.status != 404:
                raise
            return {}
    if not (link := links.of_trace(database, item.trace_id).get(team.server_place)):
        return {}  # It was forgotten just now.
    if item.kind == outbox.VOTE:
        vote = {"trace_id": link.team_id, "comment": workspace.scrubber.text(item.comment)} | item.details
        return call(workspace, team, "POST", "/v1/ratings", vote, seconds)
    if not (stored := traces.by_ids(database, [item.trace_id]).get(item.trace_id)):
        return {}
    reply = call(workspace, team, "POST", "/v1/traces", outgoing(stored.trace, workspace.scrubber), seconds)
    if not isinstance(reply.get("id"), str):
        raise Unreachable(NOT_BORG)
    kept = safe_id(reply["id"], workspace.scrubber)
    database.run("UPDATE team_links SET team_id = ? WHERE trace_id = ? AND place = ?", (kept, *link[:2]))
    return reply
