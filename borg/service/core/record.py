"""Write an organic trace: scrub, then merge it into its twin or insert it."""

from collections.abc import Sequence

from borg.coherence import conflicts
from borg.errors import InvalidInput, NotFound
from borg.scrub import is_all_removed
from borg.service.core.dead_ends import keep_apart
from borg.service.core.limits import MAX_DEAD_ENDS, MAX_LOG_CHARS, check_text
from borg.service.core.lookup import ProjectPath, environment_of, link_to
from borg.service.core.prepare import EXCERPT_CHARS, prepare
from borg.service.core.read import get, resolve
from borg.service.core.results import Link, Saved
from borg.service.core.screening import is_held, screened, without_hold
from borg.service.core.workspace import Workspace
from borg.sharing import has_team
from borg.signature import excerpt, extract
from borg.store import attachments, traces, votes
from borg.store.database import Database, Tier
from borg.store.traces import Entry, Stored
from borg.text import digest, new_id, timestamp
from borg.trace.environment import technology_in
from borg.trace.fields import HISTORY, Document, content_hash, extras, fix_key, is_seed, merged, source_name
from borg.trace.normalise import normalise

_MAX_LINKS = 5
_IS_BURIED = "SELECT 1 FROM tombstones WHERE digest = ?"


def record(
    workspace: Workspace,
    error: str,
    fix: str,
    *,
    task: str = "",
    root_cause: str = "",
    dead_ends: Sequence[str] = (),
    verify: str = "",
    supersedes: str | None = None,
    project_path: ProjectPath = None,
) -> Saved:
    attempts = [dead_ends] if isinstance(dead_ends, str) else list(dead_ends)
    check_text("error", error, MAX_LOG_CHARS, required=True)
    check_text("fix", fix, required=True)
    notes = {"task_description": task, "root_cause": root_cause, "verify": verify}
    for name, text in [*notes.items(), *(("a dead end", attempt) for attempt in attempts)]:
        check_text(name, text)
    if len(attempts) > MAX_DEAD_ENDS:
        raise InvalidInput(f"there are {len(attempts)} dead ends and the limit is {MAX_DEAD_ENDS}")
    # Scrubbed whole before it is cut: half a secret is no longer recognisable.
    whole_log = workspace.scrubber.text(error)
    log = excerpt(whole_log, EXCERPT_CHARS)
    check_text("error", log, required=True)
    for name, text in (("error", log), ("fix", workspace.scrubber.text(fix))):
        if is_all_removed(text):
            raise InvalidInput(f"the {name} holds only private data, which is never stored; describe it in words")
    own: Document = {"environment": environment_of(workspace, log)}
    if log != whole_log:
        own["log"] = whole_log
    if project := workspace.project(project_path):
        own["project"] = project
    if supersedes:
        try:
            own["supersedes"] = resolve(workspace, supersedes).id
        except NotFound:  # It may be the team server's.
            own["supersedes"] = get(workspace, supersedes)["id"]
    trace = {
        "id": new_id(),
        "task_description": task if task.strip() else extract(log).headline,
        "outcome": "success",
        "created_at": timestamp(),
        "source": "auto",
        "technology": technology_in(log),
        "errors_encountered": [log],
        "root_cause": root_cause or None,
        "approach_summary": fix,
        "dead_ends": [attempt for attempt in attempts if attempt.strip()],
        "verify": verify or None,
        "borg": own,
    }
    return save(workspace, trace, "recorded", project_path)


def save(workspace: Workspace, record: object, origin: str, folder: ProjectPath = None) -> Saved:
    """Save a trace-format record as `recorded` or `captured`. Saving one id twice counts once.

    Raises InvalidInput, a ValueError, for a seed, for a malformed trace, and for a known id with other content.
    """
    trace = without_hold(normalise(record))
    if is_seed(trace):
        raise InvalidInput(
            f"a trace whose source is {source_name(trace['source'])} is a seed and cannot be saved as an organic trace"
        )
    own = {name: value for name, value in extras(trace).items() if name not in HISTORY or name == "log"}
    if workspace.author:
        own["author"] = workspace.author
    entry = (screened if workspace.author else prepare)(trace | {"borg": own | {"origin": origin}}, workspace.scrubber)
    database, rater = workspace.database, workspace.rater
    is_in_team = has_team(workspace.home, workspace.author)
    with database.transaction():
        saved = _write(workspace, entry, origin, rater)
        if saved.status not in ("created", "merged"):
            return saved
        conflicts.reconsider(database, [saved.id])
        stored = traces.by_ids(database, [saved.id])[saved.id]
        if (log := extras(entry.trace).get("log")) and _may_add_to(workspace, stored):
            attachments.attach(database, saved.id, log)
        # A merged trace keeps its own author, but what it supersedes is the newcomer's claim.
        if claim := extras(entry.trace).get("supersedes"):
            claimed = stored.trace | {"borg": extras(stored.trace) | {"supersedes": claim}}
            stored = stored._replace(trace=claimed, author=extras(entry.trace).get("author", ""), origin=origin)
        related = [(relation.other(stored), relation.kind) for relation in conflicts.examine(database, stored)]
        links = [link_to(other, kind) for other, kind in related if other.status != "held"]  # A link quotes the error.
        if is_in_team:
            from borg.service.team import client as team
            from borg.service.team import share

            share.note_saved(workspace, entry.trace, saved, folder)
    if is_in_team and origin == "recorded":  # A capture is still inside its caller's transaction.
        team.flush_quietly(workspace)
    return Saved(saved.id, saved.status, list(dict.fromkeys(sorted(links, key=_is_harmless)))[:_MAX_LINKS])


def retraction_mark(author: str, trace_id: str) -> str:
    """A tombstone that keeps out one person's trace of this id, and nobody else's."""
    return digest("retracted", author, trace_id)


def _is_harmless(link: Link) -> bool:
    return link.kind in ("duplicate", "complement")


def same_content(stored: Stored, entry: Entry) -> bool:
    """Whether the entry is this stored trace, as it arrived or as it is now."""
    known = (stored.content_hash, content_hash(without_hold(stored.trace)))
    return content_hash(entry.trace) in known or content_hash(without_hold(entry.trace)) in known


def _write(workspace: Workspace, entry: Entry, origin: str, rater: str) -> Saved:
    database, trace_id = workspace.database, entry.trace["id"]
    if known := traces.by_ids(database, [trace_id]).get(trace_id):
        # A capture is made again from the same run by hooks, transcripts and later releases, not always alike.
        if origin != "captured" and not same_content(known, entry):
            raise InvalidInput(f"the id {trace_id} belongs to a trace with other content, which is kept")
        return Saved(trace_id, "held" if known.status == "held" else "unchanged")
    if earlier := votes.merged_into(database, trace_id):
        return Saved(earlier, "unchanged")
    # Someone who records a forgotten fix again, under a new id, means it.
    if traces.is_forgotten(database, entry, by_content=origin != "recorded"):
        return Saved(trace_id, "forgotten")
    if workspace.author and database.rows(_IS_BURIED, (retraction_mark(workspace.author, trace_id),)):
        return Saved(trace_id, "forgotten")
    if is_held(entry):
        traces.insert(database, [entry], origin)
        return Saved(trace_id, "held")
    if twin := _twin(database, entry):
        votes.confirm(database, twin.id, trace_id, rater, timestamp())
        if _may_add_to(workspace, twin):
            traces.update(database, twin, prepare(merged(twin.trace, entry.trace), workspace.scrubber))
        else:
            keep_apart(workspace, twin, entry, origin)
        return Saved(twin.id, "merged")
    traces.insert(database, [entry], origin)
    return Saved(trace_id, "created")


def _may_add_to(workspace: Workspace, stored: Stored) -> bool:
    """Text under another person's name could be neither attributed nor withdrawn."""
    return not workspace.author or stored.author == workspace.author


def _twin(database: Database, entry: Entry) -> Stored | None:
    """The organic trace of the same error, fix and outcome that is served wherever this one would be."""
    if entry.keys[1] == fix_key(""):
        return None
    own = extras(entry.trace)
    project_id = own.get("project", {}).get("id", "") if own.get("scope") == "project" else ""
    clause = (
        "WHERE error_key = ? AND fix_key = ? AND status IN ('active', 'disputed') "
        "AND (scope = 'global' OR project_id = ?)"
    )
    twins = traces.select(database, Tier.REAL, f"{clause} ORDER BY number LIMIT 20", (*entry.keys, project_id))
    return next((twin for twin in twins if twin.trace["outcome"] == entry.trace["outcome"]), None)
