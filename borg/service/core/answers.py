"""An agent's answer to capture's question: a recorded fix that gives an episode's reference in place of its error."""

import re
from collections.abc import Sequence

from borg.coherence import conflicts
from borg.errors import InvalidInput
from borg.project import all_ids
from borg.service.core.workspace import Workspace
from borg.store import captures, episodes, history, lessons, traces, votes
from borg.store.database import Database
from borg.store.episodes import EpisodeRecord
from borg.store.traces import Stored
from borg.trace.fields import Document, LessonKind, Origin, Scope, Status, extras

EPISODE_REFERENCE = "episode:"  # followed by the episode's id


def episode_id_in(error: str) -> str:
    """The id that the text refers to, or "". An agent may quote it, or copy the question's whole line."""
    reference = re.fullmatch(rf"\W?{EPISODE_REFERENCE}([0-9a-f]{{16}})\b.*", error.strip())
    return reference[1] if reference else ""


def referenced_episode(workspace: Workspace, error: str) -> EpisodeRecord | None:
    if not (episode_id := episode_id_in(error)):
        return None
    episode = None if workspace.author else episodes.by_id(workspace.database, episode_id)
    if episode is None or not episode.excerpt:
        raise InvalidInput(f"{EPISODE_REFERENCE}{episode_id} is not known here; give the error's own text instead")
    return episode


def refuse_if_ignored(workspace: Workspace, texts: Sequence[str]) -> None:
    """Borg asked for the answer, so it is held to what capture may store."""
    from borg.capture.privacy import Ignored

    if workspace.caller.folder and Ignored(workspace.caller.folder).named_in("\n".join(texts)):
        raise InvalidInput("the answer names a file in .borgignore")


def replaced_by_answer(database: Database, episode: EpisodeRecord) -> Stored | None:
    """What the rules guessed for the episode, or its earlier answer, which is now corrected."""
    own = [stored for stored in _untouched(database, episode.conversation) if stored.id == episode.trace_id]
    # A conversation that meets one error in two projects makes one trace, which is the first project's.
    here = all_ids(episode.project_id)
    own = [stored for stored in own if extras(stored.trace).get("project", {}).get("id") in here]
    return next((stored for stored in own if stored.status in (Status.ACTIVE, Status.DISCARDED)), None)


def as_rule(episode: EpisodeRecord, fix: str) -> tuple[str, Document] | None:
    """For a linter's finding, the fix's full text and the lesson by which its rule is recognised in any file."""
    from borg.capture import findings, keys  # An ordinary record has no need of capture.

    rule = findings.rule_in_description(episode.error) if episode.kind == LessonKind.RULE else ""
    if not rule:
        return None
    key = keys.of_rule(rule)
    text = f"This project's linter enforces {rule}. How it was fixed: {fix}"
    return text, {"kind": LessonKind.RULE.value, "identity": key, "keys": [key]}


def note_answer(database: Database, episode: EpisodeRecord, new_id: str, kept_id: str) -> None:
    """`kept_id` is the trace that holds the answer. The answer goes if its conversation later says `#private`.

    An agent that answers leaves out what it did not really fix, so a guess that it passes over is likely wrong. So is a
    recipe that was made of guesses.
    """
    episodes.set_trace(database, episode.id, kept_id)
    captures.note_source(database, episode.conversation, new_id)
    met = episodes.in_conversation(database, episode.conversation)
    guesses = {one.trace_id for one in met if one.excerpt and one.project_id in all_ids(episode.project_id)}
    for stored in _untouched(database, episode.conversation):
        is_recipe = extras(stored.trace).get("lesson", {}).get("kind") == LessonKind.RECIPE
        if (stored.id in guesses or is_recipe) and (stored.origin, stored.status) == (Origin.CAPTURED, Status.ACTIVE):
            conflicts.retire(database, stored, Status.DISCARDED, history.NOT_CONFIRMED)


def has_general_fix(database: Database, episode: EpisodeRecord) -> bool:
    """An answer in the place of its trace would be served in one project only."""
    stored = traces.by_id(database, episode.trace_id) if episode.trace_id else None
    return stored is not None and is_served_everywhere(stored)


def is_served_everywhere(stored: Stored) -> bool:
    return stored.status == Status.ACTIVE and extras(stored.trace).get("scope") == Scope.GLOBAL


def standing_answer(database: Database, records: Sequence[EpisodeRecord]) -> Stored | None:
    """What an agent has said fixed one of these episodes, unless it has been seen to fail."""
    ids = sorted({record.trace_id for record in records if record.trace_id})
    found = traces.by_ids(database, ids).values() if ids else ()
    answers = [stored for stored in found if (stored.origin, stored.status) == (Origin.RECORDED, Status.ACTIVE)]
    cast = votes.votes_for(database, ids) if answers else {}
    return next((stored for stored in answers if all(vote.helpful for vote in cast[stored.id])), None)


def _untouched(database: Database, conversation: str) -> list[Stored]:
    """The conversation's traces that nobody else has edited, restored, pinned, confirmed or found helpful."""
    made = traces.by_ids(database, captures.from_conversation(database, conversation))
    if not made:
        return []
    ids = list(made)
    events, cast = history.events_for(database, ids), votes.votes_for(database, ids)
    confirmations, pinned = votes.confirmations_for(database, ids), lessons.pinned_traces(database)
    return [
        stored
        for name, stored in made.items()
        if not any(event["event"] in (history.EDITED, history.RESTORED) for event in events[name])
        and not any(vote.helpful and vote.rater != conversation for vote in cast[name])
        and not votes.confirmers(confirmations[name], conversation)
        and name not in pinned
    ]
