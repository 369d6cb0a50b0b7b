"""Reading from the team server. What it returns is checked, scrubbed and screened like an import."""

from typing import Any
from urllib.parse import urlencode

from borg.errors import InvalidInput, NotFound
from borg.service.core.home import BRIEF_LOCK_TIMEOUT
from borg.service.core.limits import MAX_RESULTS
from borg.service.core.query import Query
from borg.service.core.results import Result
from borg.service.core.workspace import Workspace
from borg.service.team import client
from borg.sharing.decisive import decisive_text
from borg.sharing.server import NOT_BORG, Refused, Unreachable, trace_path
from borg.sharing.settings import TeamSettings
from borg.store import team_links, tombstones, traces
from borg.store.team_links import Relation, TeamLink
from borg.trace.environment import RUNTIMES
from borg.trace.fields import MAX_ID_LENGTH, Document, Status
from borg.trace.scrubbed import is_uuid, safe_id

# Each field of a result, with a default that also shows its type.
_RESULT_DEFAULTS = vars(Result("", "real", False, 0.0, 0.0, ""))
_REQUIRED_FIELDS = ("id", "source_tier", "match", "error")
_MAX_LIST_ITEMS = 100
_MAX_FIELD_CHARS = 10_000


def ask(workspace: Workspace, team: TeamSettings, query: Query) -> tuple[list[Result], str]:
    """The server's organic results and its lookup id. Which seeds answer is this home's own choice."""
    question = {
        "text": decisive_text(query.text, query.signature),
        "project_id": workspace.caller.project_id,
        "environment": {name: value for name, value in query.environment.items() if name in (*RUNTIMES, "os")},
        "limit": MAX_RESULTS,
    }
    reply = client.call(workspace, team, "POST", "/v1/lookups", question)
    if not isinstance(reply.get("results"), list):
        raise Unreachable(NOT_BORG)
    checked = [_checked_result(fields) for fields in reply["results"][:MAX_RESULTS]]
    organic = [fields for fields in checked if fields["source_tier"] == "real"]
    return [Result(**fields) for fields in _admitted(workspace, team, organic)], str(reply.get("lookup_id"))


def link_results(workspace: Workspace, team: TeamSettings, team_copies: dict[str, Result], lookup_id: str) -> None:
    """Remember the server's ids, so that a vote on a result reaches the server with the lookup that it is about."""
    database = workspace.database
    shown = {local_id: copy for local_id, copy in team_copies.items() if copy.match or local_id == copy.id}
    if not shown:
        return
    with database.lock_timeout(BRIEF_LOCK_TIMEOUT), database.transaction(durable=False):
        for local_id, copy in shown.items():
            is_own = local_id == copy.id and copy.author == team.name
            new_link = TeamLink(local_id, team.server_place, Relation.SEEN, copy.id, is_own=is_own)
            link = team_links.of_trace(database, local_id).get(team.server_place, new_link)
            mark = lookup_id if is_uuid(lookup_id) else ""
            team_links.put(database, link._replace(team_id=copy.id, author=copy.author, mark=mark))


def get(workspace: Workspace, team: TeamSettings, trace_id: str, page: int | None, missing: NotFound) -> Document:
    """A trace that only the server has. Raises `missing` if it has none either."""
    trace_id = safe_id(trace_id.strip(), workspace.scrubber)
    if not team.url or len(trace_id) > MAX_ID_LENGTH:
        raise missing
    try:
        whole = client.call(workspace, team, "GET", trace_path(trace_id))
        if not all(name in whole for name in ("id", "status", "fix", "author")):
            raise Unreachable(NOT_BORG)
        reply = whole if page is None else client.call(workspace, team, "GET", f"{trace_path(trace_id)}?page={page}")
    except Refused as refusal:
        if refusal.status == 404:
            raise missing from None
        raise InvalidInput(client.explain_refusal(workspace, refusal)) from None
    except Unreachable as error:
        raise NotFound(f"{missing} here, and {error}") from None
    if _is_removed_here(workspace, str(whole["id"])):
        raise missing
    scrubbed = _scrubbed(workspace, reply)
    if _fails_screen(reply, scrubbed) and whole.get("approved") is not True:
        raise NotFound(f"the team's trace {trace_id[:80]} is withheld until an admin approves it")
    return scrubbed


def search(workspace: Workspace, team: TeamSettings, query: str, limit: int) -> list[Document]:
    """Summaries of the server's organic traces that are not stored here."""
    parameters = {"q": workspace.scrubber.text(query), "tier": "real", "limit": limit}
    path = "/v1/search?" + urlencode(parameters | {"project_id": workspace.caller.project_id})
    listed = client.call(workspace, team, "GET", path).get("results")
    if not isinstance(listed, list) or not all(map(_has_id, listed)):
        raise Unreachable(NOT_BORG)
    admitted = _admitted(workspace, team, listed[:limit])
    stored_here = traces.by_ids(workspace.database, [result["id"] for result in admitted])
    return [result for result in admitted if result["id"] not in stored_here]


def _has_id(result: object) -> bool:
    return isinstance(result, dict) and isinstance(result.get("id"), str)


def _admitted(workspace: Workspace, team: TeamSettings, results: list[Document]) -> list[Document]:
    """The results, scrubbed, less those that were removed here and those that fail the screen without an approval."""
    admitted = []
    for result in results:
        if not _is_removed_here(workspace, result["id"]):
            scrubbed = _scrubbed(workspace, result)
            if not _fails_screen(result, scrubbed) or _is_approved(workspace, team, result["id"]):
                admitted.append(scrubbed)
    return admitted


def _checked_result(fields: Any) -> Document:
    """The fields that this release knows, each of the right type."""
    if isinstance(fields, dict) and all(name in fields for name in _REQUIRED_FIELDS):
        known = {name: fields.get(name, default) for name, default in _RESULT_DEFAULTS.items()}
        if all(_is_like(known[name], default) for name, default in _RESULT_DEFAULTS.items()):
            return known
    raise Unreachable(NOT_BORG)


def _is_like(value: Any, example: object) -> bool:
    if isinstance(example, float):
        return type(value) in (int, float) and 0 <= value <= 1
    if isinstance(example, list):
        return isinstance(value, list) and len(value) <= _MAX_LIST_ITEMS and all(_is_like(item, "") for item in value)
    return type(value) is type(example) and len(str(value)) <= _MAX_FIELD_CHARS


def _scrubbed(workspace: Workspace, fields: Document) -> Document:
    ids = {name: safe_id(str(fields[name]), workspace.scrubber) for name in ("id", "author") if name in fields}
    others: Document = workspace.scrubber.value({name: fields[name] for name in fields if name not in ids})
    return ids | others


def _fails_screen(raw: Document, scrubbed: Document) -> bool:
    from borg.trust.screen import Author, screen

    return bool(screen(raw, scrubbed, Author.TEAMMATE))


def _is_approved(workspace: Workspace, team: TeamSettings, trace_id: str) -> bool:
    try:
        return client.call(workspace, team, "GET", trace_path(trace_id)).get("approved") is True
    except (Unreachable, Refused):
        return False


def _is_removed_here(workspace: Workspace, trace_id: str) -> bool:
    """Forgotten, rejected, held or retired in this home."""
    trace_id = safe_id(trace_id, workspace.scrubber)
    if stored := traces.by_id(workspace.database, trace_id):
        return stored.status not in (Status.ACTIVE, Status.DISPUTED)
    return tombstones.has_any(workspace.database, tombstones.of_id(trace_id))
