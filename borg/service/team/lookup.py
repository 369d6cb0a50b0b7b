"""The team server's traces beside the local ones. What it returns is checked, scrubbed and screened like an import."""

from typing import Any
from urllib.parse import urlencode

from borg.errors import InvalidInput, NotFound, StorageError
from borg.match.rank import Judged
from borg.service.core.limits import MAX_RESULTS
from borg.service.core.lookup import Query
from borg.service.core.results import Result
from borg.service.core.workspace import Workspace
from borg.service.team import client as line
from borg.service.team.merging import Answer, merge
from borg.sharing.decisive import decisive_text
from borg.sharing.server import NOT_BORG, Refused, Unreachable, trace_path
from borg.sharing.settings import Team, read_team
from borg.store import outbox, traces
from borg.store import team_links as links
from borg.trace.environment import RUNTIMES
from borg.trace.fields import Document
from borg.trace.normalise import MAX_ID_LENGTH
from borg.trace.scrubbed import is_uuid, safe_id

_SHAPE = Result("", "real", False, 0.0, 0.0, "")


def with_team(
    workspace: Workspace, query: Query, found: list[Judged], results: list[Result], limit: int
) -> tuple[list[Judged], list[Result], list[str]]:
    """What was found and its results, with the team's among them, and notices. The local ones always stand."""
    try:
        team = read_team(workspace.home)
        if not team.url:
            return found, results, []
        if reason := line.why_not_sent(workspace, query.folder, query.text):
            return found, results, [f"The team's traces are missing, as nothing was sent: {reason}."]
        reply = line.call(workspace, team, "POST", "/v1/lookups", _question(query))
        remote = _accepted(workspace, team, reply)
    except (Unreachable, Refused, StorageError) as error:
        return found, results, [f"The team's traces are missing: {error}."]
    merged, twins = merge(list(map(Answer, found, results)), remote)
    notices = []
    try:
        _remember(workspace, team, twins, str(reply.get("lookup_id")))
        line.flush_quietly(workspace)
        if refused := outbox.count(workspace.database, team.places, refused=True):
            notices.append(f"The team server refused {refused} of this home's writes; `borg sync` says why.")
    except StorageError:  # The lookup log fails in the same way, and says so.
        pass
    return [answer.found for answer in merged[:limit]], [answer.result for answer in merged[:limit]], notices


def get(workspace: Workspace, trace_id: str, page: int | None, missing: NotFound) -> Document:
    """A trace that only the server has. Raises `missing` if it has none either."""
    team, wanted = read_team(workspace.home), safe_id(trace_id.strip(), workspace.scrubber)
    if not team.url or len(wanted) > MAX_ID_LENGTH:
        raise missing
    if reason := line.why_not_sent(workspace):
        raise NotFound(f"{missing} here, and the team was not asked: {reason}")
    try:
        whole = line.call(workspace, team, "GET", trace_path(wanted))
        if not all(name in whole for name in ("id", "status", "fix", "author")):
            raise Unreachable(NOT_BORG)
        reply = whole if page is None else line.call(workspace, team, "GET", f"{trace_path(wanted)}?page={page}")
    except Refused as refusal:
        raise (missing if refusal.status == 404 else InvalidInput(line.explained(workspace, refusal))) from None
    except Unreachable as error:
        raise NotFound(f"{missing} here, and {error}") from None
    if _is_barred(workspace, str(whole["id"])):
        raise missing
    scrubbed = _scrubbed(workspace, reply)
    if _is_suspect(reply, scrubbed) and whole.get("approved") is not True:
        raise NotFound(f"the team's trace {wanted[:80]} is withheld until an admin approves it")
    return scrubbed


def search(workspace: Workspace, query: str, folder: line.Folder, limit: int = 10) -> tuple[list[Document], list[str]]:
    """Summaries of the server's organic traces that are not stored here, and notices."""
    team = read_team(workspace.home)
    if not team.url:
        return [], []
    if reason := line.why_not_sent(workspace, folder, query):
        return [], [f"The team's traces are missing, as nothing was sent: {reason}."]
    project_id = workspace.project_id(folder)
    asked = urlencode({"q": workspace.scrubber.text(query), "tier": "real", "limit": limit, "project_id": project_id})
    try:
        listed = line.call(workspace, team, "GET", f"/v1/search?{asked}").get("results")
        if not isinstance(listed, list) or not all(
            isinstance(r, dict) and isinstance(r.get("id"), str) for r in listed
        ):
            raise Unreachable(NOT_BORG)
    except (Unreachable, Refused) as error:
        return [], [f"The team's traces are missing: {error}."]
    admitted = _admitted(workspace, team, listed[:limit])
    here = traces.by_ids(workspace.database, [result["id"] for result in admitted])
    return [result for result in admitted if result["id"] not in here], []


def _question(query: Query) -> Document:
    versions = {name: value for name, value in query.situation.environment.items() if name in (*RUNTIMES, "os")}
    text = decisive_text(query.text, query.signature)
    return {"text": text, "project_id": query.situation.project_id, "environment": versions, "limit": MAX_RESULTS}


def _accepted(workspace: Workspace, team: Team, reply: Document) -> list[Result]:
    """Only organic traces are taken: which seeds answer is this home's own choice."""
    if not isinstance(reply.get("results"), list):
        raise Unreachable(NOT_BORG)
    organic = [raw for raw in map(_checked, reply["results"][:MAX_RESULTS]) if raw["source_tier"] == "real"]
    return [Result(**fields) for fields in _admitted(workspace, team, organic)]


def _admitted(workspace: Workspace, team: Team, results: list[Document]) -> list[Document]:
    """Scrubbed, and without those that are barred here or that the screen holds back and no admin has approved."""
    pairs = [(raw, _scrubbed(workspace, raw)) for raw in results if not _is_barred(workspace, raw["id"])]
    return [clean for raw, clean in pairs if not _is_suspect(raw, clean) or _is_approved(workspace, team, raw["id"])]


def _checked(fields: Any) -> Document:
    """The fields that this release knows, each of the right type."""
    if isinstance(fields, dict) and all(name in fields for name in ("id", "source_tier", "match", "error")):
        known = {name: fields.get(name, default) for name, default in vars(_SHAPE).items()}
        if all(_fits(known[name], default) for name, default in vars(_SHAPE).items()):
            return known
    raise Unreachable(NOT_BORG)


def _fits(value: Any, default: object) -> bool:
    if isinstance(default, float):
        return type(value) in (int, float) and 0 <= value <= 1
    if isinstance(default, list):
        return isinstance(value, list) and len(value) <= 100 and all(_fits(item, "") for item in value)
    return type(value) is type(default) and len(str(value)) <= 10_000


def _scrubbed(workspace: Workspace, fields: Document) -> Document:
    ids = {name: safe_id(str(fields[name]), workspace.scrubber) for name in ("id", "author") if name in fields}
    scrubbed: Document = workspace.scrubber.value({name: fields[name] for name in fields if name not in ids})
    return ids | scrubbed


def _is_suspect(raw: Document, scrubbed: Document) -> bool:
    from borg.trust.screen import screen

    return bool(screen(raw, scrubbed))


def _is_approved(workspace: Workspace, team: Team, trace_id: str) -> bool:
    try:
        return line.call(workspace, team, "GET", trace_path(trace_id)).get("approved") is True
    except (Unreachable, Refused):
        return False


def _is_barred(workspace: Workspace, trace_id: str) -> bool:
    """Forgotten, rejected, held or retired here."""
    database, trace_id = workspace.database, safe_id(trace_id, workspace.scrubber)
    if known := traces.by_ids(database, [trace_id]).get(trace_id):
        return known.status not in ("active", "disputed")
    buried = traces.tombstone_digests(trace_id, ("", ""))[:1]
    return bool(database.rows("SELECT 1 FROM tombstones WHERE digest = ?", buried))


def _remember(workspace: Workspace, team: Team, twins: dict[str, Result], lookup_id: str) -> None:
    """So that a vote on what was shown finds its way to the server, with the lookup that it is about."""
    database, mark = workspace.database, lookup_id if is_uuid(lookup_id) else ""
    shown = {name: result for name, result in twins.items() if result.match or name == result.id}
    if shown:
        with database.transaction(durable=False):
            for name, result in shown.items():
                known = links.of_trace(database, name).get(team.server_place)
                is_own = name == result.id and result.author == team.name
                link = known or links.TeamLink(name, team.server_place, links.SEEN, result.id, is_own=is_own)
                links.put(database, link._replace(team_id=result.id, author=result.author, mark=mark))
