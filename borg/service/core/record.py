"""Write an organic trace: scrub it, then merge it into its duplicate or insert it."""

from collections.abc import Sequence

from borg.coherence import conflicts
from borg.errors import InvalidInput, NotFound
from borg.project import all_ids
from borg.service.core import answers
from borg.service.core import dead_ends as added_dead_ends
from borg.service.core.limits import MAX_DEAD_ENDS, MAX_LOG_CHARS, check_text
from borg.service.core.lookup import link_to
from borg.service.core.prepare import prepare
from borg.service.core.query import environment_of
from borg.service.core.reach import Reach, reach_of, with_reach
from borg.service.core.read import resolve
from borg.service.core.receipts import Saved
from borg.service.core.results import Link
from borg.service.core.screening import is_held, screen_and_prepare, without_hold
from borg.service.core.workspace import Workspace
from borg.signature import excerpt, extract
from borg.store import attachments, queries, tombstones, traces, votes
from borg.store.database import Database
from borg.store.traces import EXCERPT_CHARS, Entry, Stored
from borg.store.votes import MergedRecord
from borg.text import new_id, timestamp
from borg.trace.environment import technology_in
from borg.trace.fields import (
    HISTORY,
    Document,
    Origin,
    Outcome,
    Scope,
    Status,
    content_hash,
    errors_of,
    extras,
    fix_key,
    is_seed,
    merged,
    source_name,
    with_fix,
)
from borg.trace.normalise import normalise
from borg.trace.scrubbed import refuse_if_only_private

_MAX_LINKS = 5
# Of one author's repeats of a trace, this many are kept whole. Other authors' always are.
_MAX_REPEATS_KEPT = 3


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
    reach: Reach | None = None,
    project: dict[str, str] | None = None,
) -> Saved:
    """Store a fix that a person or an agent has seen work.

    A trace that `supersedes` another takes over its reach, and its error if none is given. `project` is for a caller
    who has no folder.
    """
    old = _superseded(workspace, supersedes, needs_text=not error) if supersedes else {}
    if old and not error:
        error, task = errors_of(old)[0], task or old["task_description"]
    attempts = [dead_ends] if isinstance(dead_ends, str) else list(dead_ends)
    notes = {"task_description": task, "root_cause": root_cause, "verify": verify}
    _check_sizes(error, fix, notes, attempts)
    if episode := answers.referenced_episode(workspace, error):
        answers.refuse_if_ignored(workspace, [episode.excerpt, fix, *notes.values(), *attempts])
        error, task = episode.excerpt, task or (episode.command and f"Running `{episode.command}`")
        if not old and (guess := answers.replaced_by_answer(workspace.database, episode)):
            old, verify = dict(guess.trace), verify or guess.trace.get("verify", "")
    # Scrubbed whole before it is cut: half a secret is no longer recognisable.
    whole_log = workspace.scrubber.text(error)
    log = excerpt(whole_log, EXCERPT_CHARS)
    check_text("error", log, required=True)
    refuse_if_only_private(log, workspace.scrubber.text(fix))
    own: Document = {"environment": environment_of(workspace.caller, log)}
    if log != whole_log:
        own["log"] = whole_log
    if project := project or workspace.project(workspace.caller.folder):
        own["project"] = project
    if episode:  # Like anything that capture learns, it stays in its project.
        name = {"name": project["name"]} if project and episode.project_id in all_ids(project["id"]) else {}
        own |= {"project": {"id": episode.project_id, **name}, "scope": Scope.PROJECT.value}
        if rule := answers.as_rule(episode, fix):
            fix, own["lesson"] = rule
    if old:
        own |= _inherited(old, fix)
    trace: Document = {
        "id": new_id(),
        "task_description": task if task.strip() else extract(log).headline,
        "outcome": Outcome.SUCCESS.value,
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
    trace = with_reach(trace, reach, project) if reach else trace
    if not episode:
        return save(workspace, trace, Origin.RECORDED)
    with workspace.database.transaction():
        # In its conversation's name, so that it can be withdrawn even if it only confirms another trace.
        saved = save(workspace._replace(rater=episode.conversation), trace, Origin.RECORDED)
        answers.note_answer(workspace.database, episode, trace["id"], saved.id)
    return saved


def save(workspace: Workspace, record: object, origin: Origin, *, same_as: Stored | None = None) -> Saved:
    """Save a trace-format record. Saving one id twice counts once. The caller then sends what is queued for the team.

    `same_as` is a trace that the caller knows to hold the same lesson in other words; the record then confirms it.
    Raises InvalidInput, a ValueError, for a seed, for a malformed trace, and for a known id with other content.
    """
    entry = _prepared(workspace, record, origin)
    database = workspace.database
    with database.transaction():
        if known := _earlier_outcome(workspace, entry, origin):
            return known
        if same_as and "rewritten_at" in extras(same_as.trace) and entry.keys[1] != same_as.fix_key:
            return Saved(same_as.id, "unchanged")  # Seeing the old fix again neither confirms nor undoes a correction.
        if is_held(entry):
            traces.insert(database, [entry], origin)
            if log := extras(entry.trace).get("log"):
                attachments.attach(database, entry.trace["id"], log)
            return Saved(entry.trace["id"], "held")
        saved = insert_or_merge(workspace, entry, origin, same_as)
        conflicts.reconsider(database, [saved.id])
        stored = traces.by_ids(database, [saved.id])[saved.id]
        if (log := extras(entry.trace).get("log")) and _may_add_to(workspace, stored):
            attachments.attach(database, saved.id, log)
        links = _examine(workspace, stored, entry, origin)
        workspace.team.queue_saved(entry.trace, saved)
    return Saved(saved.id, saved.status, links)


def insert_or_merge(workspace: Workspace, entry: Entry, origin: Origin, same_as: Stored | None = None) -> Saved:
    """Call it inside a transaction."""
    database, trace_id = workspace.database, entry.trace["id"]
    duplicate = same_as or _duplicate_of(database, entry)
    if not duplicate:
        traces.insert(database, [entry], origin)
        return Saved(trace_id, "created")
    # The record is kept with its confirmation, so that it survives if the duplicate's author takes that back.
    is_repeat = duplicate.author == workspace.author
    keeps_record = not is_repeat or len(votes.merged_records(database, duplicate.id)) < _MAX_REPEATS_KEPT
    votes.confirm(database, duplicate.id, trace_id, workspace.rater, timestamp(), entry.trace if keeps_record else None)
    if _may_add_to(workspace, duplicate):
        traces.update(database, duplicate, prepare(merged(duplicate.trace, entry.trace), workspace.scrubber))
    else:
        added_dead_ends.store_separately(workspace, duplicate, entry, origin)
    return Saved(duplicate.id, "merged")


def save_merged_record(workspace: Workspace, record: MergedRecord) -> None:
    """Save a merged record again, in the name of whoever made it. Call it inside a transaction."""
    own = extras(record.trace)
    maker = workspace._replace(rater=record.rater, caller=workspace.caller._replace(remote_user=own.get("author", "")))
    entry = prepare(record.trace, workspace.scrubber)
    saved = insert_or_merge(maker, entry, Origin(own["origin"]))
    if saved.status == "created":
        if log := extras(entry.trace).get("log"):
            attachments.attach(workspace.database, saved.id, log)
        conflicts.examine(workspace.database, resolve(workspace, saved.id))


def same_content(stored: Stored, entry: Entry) -> bool:
    """Whether the entry is this stored trace, as it arrived or as it is now."""
    known = (stored.content_hash, content_hash(without_hold(stored.trace)))
    return content_hash(entry.trace) in known or content_hash(without_hold(entry.trace)) in known


def _check_sizes(error: str, fix: str, notes: dict[str, str], attempts: Sequence[str]) -> None:
    check_text("error", error, MAX_LOG_CHARS, required=True)
    check_text("fix", fix, required=True)
    for name, text in notes.items():
        check_text(name, text)
    for attempt in attempts:
        check_text("a dead end", attempt)
    if len(attempts) > MAX_DEAD_ENDS:
        raise InvalidInput(f"there are {len(attempts)} dead ends and the limit is {MAX_DEAD_ENDS}")


def _superseded(workspace: Workspace, trace_id: str, *, needs_text: bool) -> Document:
    """The trace with this id. Of one that cannot be read now only the id is returned, unless its text is needed."""
    try:
        stored = resolve(workspace, trace_id)
    except NotFound as missing:
        try:
            return workspace.team.get(trace_id, None, missing)
        except NotFound:
            if needs_text:
                raise
            return {"id": workspace.team.whole_id(trace_id, missing)}
    if stored.status != Status.HELD:
        return dict(stored.trace)
    if needs_text:
        raise InvalidInput(f"the trace {stored.id} is held for review, so its error must be given")
    return {"id": stored.id}


def _inherited(old: Document, fix: str) -> Document:
    """The `borg` fields that a trace takes over from the one that it supersedes."""
    own: Document = {"supersedes": old["id"]}
    if reach_of(old) is Reach.PROJECT:
        own |= {"scope": Scope.PROJECT.value, "project": extras(old)["project"]}
    if "lesson" in extras(old):  # Its keys are how a rule or a detour is recognised.
        rewritten = with_fix(old, fix)["borg"]
        own |= {name: rewritten[name] for name in ("lesson", "rewritten_at") if name in rewritten}
    return own


def _prepared(workspace: Workspace, record: object, origin: Origin) -> Entry:
    trace = without_hold(normalise(record))
    if is_seed(trace):
        raise InvalidInput(
            f"a trace whose source is {source_name(trace['source'])} is a seed and cannot be saved as an organic trace"
        )
    # A new trace has no votes, status or history, whatever it claims.
    own = {name: value for name, value in extras(trace).items() if name not in HISTORY or name == "log"}
    own["origin"] = origin.value
    if workspace.author:
        return screen_and_prepare(trace | {"borg": own | {"author": workspace.author}}, workspace.scrubber)
    return prepare(trace | {"borg": own}, workspace.scrubber)


def _earlier_outcome(workspace: Workspace, entry: Entry, origin: Origin) -> Saved | None:
    """What became of this trace before, if it is already stored, was merged, or has been forgotten."""
    database, trace_id = workspace.database, entry.trace["id"]
    if known := traces.by_id(database, trace_id):
        # Hooks, transcripts and later releases capture the same episode again, and not always in the same words.
        if origin != Origin.CAPTURED and not same_content(known, entry):
            raise InvalidInput(f"the id {trace_id} belongs to a trace with other content, which is kept")
        return Saved(trace_id, "held" if known.status == Status.HELD else "unchanged")
    if merged_into := votes.merged_into(database, trace_id):
        return Saved(merged_into, "unchanged")
    keeping_out = [tombstones.of_id(trace_id)]
    if origin != Origin.RECORDED:  # Someone who records a forgotten fix again, under a new id, means it.
        keeping_out.append(tombstones.of_content(*entry.keys))
    if workspace.author:
        keeping_out.append(tombstones.of_retraction(workspace.author, trace_id))
    return Saved(trace_id, "forgotten") if tombstones.has_any(database, *keeping_out) else None


def _examine(workspace: Workspace, stored: Stored, entry: Entry, origin: Origin) -> list[Link]:
    """Act on how the saved trace relates to the others of its error, and link to them, conflicts first."""
    # A merged trace keeps its first author, but the claim to supersede another trace is the new record's.
    if superseded_id := extras(entry.trace).get("supersedes"):
        claiming = stored.trace | {"borg": extras(stored.trace) | {"supersedes": superseded_id}}
        stored = stored._replace(trace=claiming, author=extras(entry.trace).get("author", ""), origin=origin)
    links = []
    for relation in conflicts.examine(workspace.database, stored):
        other = relation.other(stored)
        if other.status != Status.HELD:  # A link quotes the error, which is withheld until it has been reviewed.
            links.append(link_to(workspace, other, relation.kind))
    links.sort(key=lambda link: link.kind in ("duplicate", "complement"))
    return list(dict.fromkeys(links))[:_MAX_LINKS]


def _may_add_to(workspace: Workspace, stored: Stored) -> bool:
    """On a server, text under another person's name could be neither attributed nor withdrawn."""
    return not workspace.author or stored.author == workspace.author


def _duplicate_of(database: Database, entry: Entry) -> Stored | None:
    """The organic trace with the same error, fix and outcome that is served wherever this one would be."""
    if entry.keys[1] == fix_key(""):
        return None
    own = extras(entry.trace)
    project_id = own.get("project", {}).get("id", "") if own.get("scope") == Scope.PROJECT else ""
    same_fix = queries.duplicates(database, entry.keys, project_id)
    return next((stored for stored in same_fix if stored.trace["outcome"] == entry.trace["outcome"]), None)
