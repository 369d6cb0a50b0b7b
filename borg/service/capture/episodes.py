"""Where every closed episode arrives, from hooks, `borg run` and `borg learn` alike."""

from datetime import datetime
from typing import NamedTuple

from borg import project
from borg.capture import recipes
from borg.capture.doubts import cost_of, cost_to_confirm, is_in_doubt, is_weak_guess, is_worth_confirming
from borg.capture.episode import Episode, Link
from borg.capture.events import Start
from borg.capture.files import is_in_repository
from borg.capture.kinds import learn
from borg.capture.lesson import Lesson, trace_of
from borg.capture.reach import MAY_BE_CONFIRMED_ELSEWHERE
from borg.capture.rejections import Rejection
from borg.capture.wording import short
from borg.service.core.answers import standing_answer
from borg.service.core.prepare import prepare
from borg.service.core.record import save
from borg.service.core.workspace import Workspace
from borg.store import captures, conversations, history, traces, votes
from borg.store import episodes as records
from borg.store.episodes import EpisodeRecord
from borg.store.traces import Stored
from borg.text import conversation_rater, derived_id, digest, timestamp
from borg.trace.fields import Document, LessonKind, Origin, Scope, Status, extras, fix_of
from borg.trace.normalise import normalise

SEEN_ONCE = "waiting for a second sighting"


class Closed(NamedTuple):
    """`status` is that of `Saved`, or "rejected" with its `reason`."""

    status: str
    trace: Document | None = None
    reason: str = ""
    doubt: str = ""  # the id of its record, if the agent may know more than the rules could tell
    cost: int = 0  # what that doubt counts towards a question
    recipe: "Closed | None" = None


def close(
    workspace: Workspace, start: Start, episode: Episode, *, may_ask: bool = False, has_asked: bool = False
) -> Closed:
    """Save the episode's lesson, if it has one, and its record. Do not pass episodes of a private conversation.

    After the question, an answer that passes over a later error discards its guess only if that is a weak one.
    """
    kind, learned = learn(episode)
    if episode.ignored:
        return Closed("rejected", reason="opted out")
    place = project_of_run(workspace, start, episode.location)
    record = _record_of(workspace, start, episode, place["id"])._replace(kind=kind.value)
    is_doubtful = is_in_doubt(episode, learned)
    with workspace.database.transaction():
        if answer := _answer_for(workspace, record, is_doubtful):
            closed = Closed("unchanged", dict(answer.trace))
        elif isinstance(learned, Rejection):
            closed = Closed("rejected", reason=learned.reason)
            record = record._replace(identity=digest(episode.key) if episode.rule else "")
        else:
            record = record._replace(identity=digest(learned.identity))
            is_unproven = learned.needs_second_sighting and not _was_seen_before(workspace, record)
            closed = (
                Closed("rejected", reason=SEEN_ONCE)
                if is_unproven
                else _save(workspace, start, episode, learned, place)
            )
        if has_asked:
            is_listed = is_doubtful or is_weak_guess(episode, learned)
        else:
            is_listed = may_ask and (is_doubtful or is_worth_confirming(episode, learned))
        if is_listed and closed.status in ("rejected", "created"):
            cost = cost_of(episode, learned) if is_doubtful else cost_to_confirm(episode)
            closed = closed._replace(doubt=record.id, cost=cost)
            record = record._replace(excerpt=workspace.scrubber.text(episode.error))
        trace_id = closed.trace["id"] if closed.trace else ""
        if closed.trace or closed.reason:  # Otherwise its trace was forgotten, and so should its error be.
            records.save(workspace.database, record._replace(trace_id=trace_id, rejection=closed.reason))
        if episode.recipe:
            episode.recipe = [_with_answer(workspace, link, record.project_id) for link in episode.recipe]
            closed = closed._replace(recipe=_save(workspace, start, *recipes.recipe_of(episode), place))
    if closed.trace and kind == LessonKind.KNOWN_FAILURE:
        conversations.note_known_failures(workspace.home)
    return closed


def rater_of(start: Start) -> str:
    return conversation_rater(start.conversation)


def marks_of(start: Start, episode: Episode) -> list[str]:
    """An error counts once a conversation. The other marks recognise a resumed or forked copy, which has a new id."""
    return [digest(start.conversation, episode.key), *episode.marks]


def project_of_run(workspace: Workspace, start: Start, folder: str = "") -> dict[str, str]:
    """The project of the folder in which a command ran, or else of the conversation."""
    return project.project_of_run(
        folder if is_in_repository(folder) else start.cwd,
        workspace.scrubber,
        workspace.home,
        remote=start.remote,
        branch=start.branch,
    )


def moment_of(time: str) -> str:
    try:
        return timestamp(datetime.fromisoformat(time))
    except (ValueError, OverflowError):
        return timestamp()


def _record_of(workspace: Workspace, start: Start, episode: Episode, project_id: str) -> EpisodeRecord:
    scrub = workspace.scrubber.text
    own_mark = digest(start.conversation, episode.key, str(episode.occurrence))
    return EpisodeRecord(
        id=(episode.marks[0] if episode.has_unique_call else own_mark)[:16],
        created_at=moment_of(episode.time),
        project_id=str(project_id),
        conversation=rater_of(start),
        agent=start.agent,
        folder=scrub(episode.folder),
        goal=episode.goal,
        command=scrub(short(episode.command)),
        error=scrub(episode.headline),
        error_key=episode.key if episode.rule or not episode.key.startswith("path:") else digest(episode.key),
        times=episode.times,
        calls=episode.calls,
        cleared=episode.cleared,
        hint_id=episode.hint_id,
        hint_outcome=episode.hint_outcome,
    )


def _answer_for(workspace: Workspace, record: EpisodeRecord, is_doubtful: bool) -> Stored | None:
    """The episode's own answer or, if the rules are in doubt, any for the same error in the project."""
    database = workspace.database
    if is_doubtful:
        return standing_answer(database, records.of_error(database, record.project_id, record.error_key))
    own = records.by_id(database, record.id)
    return standing_answer(database, [own]) if own else None


def _with_answer(workspace: Workspace, link: Link, project_id: str) -> Link:
    answer = standing_answer(workspace.database, records.of_error(workspace.database, project_id, link.key))
    return link._replace(steps=[fix_of(answer.trace)], summary=fix_of(answer.trace).rstrip(".")) if answer else link


def _was_seen_before(workspace: Workspace, record: EpisodeRecord) -> bool:
    earlier = records.with_identity(workspace.database, record.identity)
    return any(
        other.project_id == record.project_id and other.conversation != record.conversation and other.id != record.id
        for other in earlier
    )


def _save(workspace: Workspace, start: Start, episode: Episode, lesson: Lesson, place: dict[str, str]) -> Closed:
    database, marks = workspace.database, marks_of(start, episode)
    if lesson.kind in (LessonKind.RECIPE, LessonKind.KNOWN_FAILURE):  # The same error may also give a fix.
        marks = [digest(mark, lesson.kind) for mark in marks]
    trace = trace_of(episode, lesson)
    trace |= {
        "id": derived_id("captured", marks[0]),
        "created_at": moment_of(episode.time),
        "agent_id": start.agent,
        "borg": trace["borg"] | {"project": place},
    }
    if lesson.kind == LessonKind.RECIPE and (shorter := traces.by_id(database, trace["id"])):
        return _lengthen(workspace, shorter, trace)
    if captures.is_captured(database, marks):
        kept = votes.merged_into(database, trace["id"]) or _saved_by_a_copy(workspace, lesson) or trace["id"]
        return Closed("unchanged", trace | {"id": kept} if traces.by_id(database, kept) else None)
    twin = _twin(workspace, lesson, place["id"])
    saved = save(workspace, trace, Origin.CAPTURED, same_as=twin)
    captures.note_captured(database, marks)
    captures.note_source(database, rater_of(start), trace["id"])
    if saved.status == "forgotten":
        return Closed(saved.status)
    if twin and saved.status == "merged" and not _is_served_in(twin, place["id"]):
        _serve_everywhere(workspace, saved.id)
    if episode.next_key and lesson.kind != LessonKind.RECIPE:
        history.note_succession(database, saved.id, episode.next_key, trace["id"])
    return Closed(saved.status, trace | {"id": saved.id})


def _lengthen(workspace: Workspace, recipe: Stored, trace: Document) -> Closed:
    """The conversation's chain has grown since its recipe was saved."""
    is_edited = history.latest(workspace.database, recipe.id, history.EDITED)
    if not is_edited and len(trace["approach_summary"]) > len(recipe.trace.get("approach_summary", "")):
        traces.update(workspace.database, recipe, prepare(normalise(trace), workspace.scrubber))
    return Closed("unchanged", trace)


def _saved_by_a_copy(workspace: Workspace, lesson: Lesson) -> str:
    earlier = records.with_identity(workspace.database, digest(lesson.identity))
    return next((record.trace_id for record in reversed(earlier) if record.trace_id), "")


def _twin(workspace: Workspace, lesson: Lesson, project_id: str) -> Stored | None:
    """The trace of the same lesson: in this project or, for a kind that may hold elsewhere, in any."""
    database = workspace.database
    found = records.lessons(database, project_id, lesson.kind)
    if lesson.kind in MAY_BE_CONFIRMED_ELSEWHERE:
        ids = {record.trace_id for record in records.with_identity(database, digest(lesson.identity))} - {""}
        found += traces.by_ids(database, sorted(ids)).values() if ids else ()
    identity = workspace.scrubber.text(lesson.identity)
    same = [stored for stored in found if extras(stored.trace).get("lesson", {}).get("identity") == identity]
    return next((stored for stored in same if stored.status == Status.ACTIVE), None)


def _is_served_in(stored: Stored, project_id: str) -> bool:
    own = extras(stored.trace)
    return own.get("scope") != Scope.PROJECT or own.get("project", {}).get("id") in project.all_ids(project_id)


def _serve_everywhere(workspace: Workspace, trace_id: str) -> None:
    """A second project has confirmed the lesson. Once a person has edited it, its reach is theirs to change."""
    stored = traces.by_id(workspace.database, trace_id)
    if stored and not history.latest(workspace.database, trace_id, history.EDITED):
        trace = stored.trace | {"borg": extras(stored.trace) | {"scope": Scope.GLOBAL.value}}
        traces.update(workspace.database, stored, prepare(trace, workspace.scrubber))
