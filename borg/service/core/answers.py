"""An agent's answer to capture's question: a recorded fix that gives an episode's reference in place of its error."""

import re
from collections.abc import Sequence

from borg.coherence import conflicts
from borg.errors import InvalidInput
from borg.service.core.workspace import Workspace
from borg.store import captures, episodes, history, lessons, traces, votes
from borg.store.database import Database
from borg.store.episodes import EpisodeRecord
from borg.store.traces import Stored
from borg.trace.fields import Origin, Status, errors_of

EPISODE_REFERENCE = "episode:"  # followed by the episode's id


def referenced_episode(workspace: Workspace, error: str) -> EpisodeRecord | None:
    reference = re.fullmatch(rf"{EPISODE_REFERENCE}([0-9a-f]{{16}})", error.strip())
    if not reference:
        return None
    episode = None if workspace.author else episodes.by_id(workspace.database, reference[1])
    if episode is None or not episode.excerpt:
        raise InvalidInput(f"{reference[0]} is not known here; give the error's own text instead")
    return episode


def replaced_by_answer(database: Database, episode: EpisodeRecord) -> Stored | None:
    """What the rules guessed for the episode, or its earlier answer, which is now corrected."""
    own = [stored for stored in _untouched(database, episode.conversation) if stored.id == episode.trace_id]
    return next((stored for stored in own if stored.status in (Status.ACTIVE, Status.DISCARDED)), None)


def note_answer(database: Database, episode: EpisodeRecord, new_id: str, kept_id: str) -> None:
    """`kept_id` is the trace that holds the answer. The answer goes if its conversation later says `#private`.

    An agent that answers leaves out what it did not really fix, so a guess that it passes over is likely wrong. So is a
    recipe that starts with a guess.
    """
    episodes.set_trace(database, episode.id, kept_id)
    captures.note_source(database, episode.conversation, new_id)
    asked = episodes.asked_about(database, episode.conversation)
    for stored in _untouched(database, episode.conversation):
        is_guess = any(stored.id == one.trace_id or errors_of(stored.trace)[:1] == [one.excerpt] for one in asked)
        if is_guess and (stored.origin, stored.status) == (Origin.CAPTURED, Status.ACTIVE):
            conflicts.retire(database, stored, Status.DISCARDED, history.NOT_CONFIRMED)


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
