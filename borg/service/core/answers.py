"""An agent's answer to capture's question: a recorded fix that gives an episode's reference in place of its error."""

import re

from borg.coherence import conflicts
from borg.errors import InvalidInput
from borg.service.core.workspace import Workspace
from borg.store import captures, episodes, history, traces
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
    """What the rules guessed for the episode, or an earlier answer that is now corrected."""
    stored = traces.by_id(database, episode.trace_id) if episode.trace_id else None
    return stored if stored and stored.status in (Status.ACTIVE, Status.DISCARDED) else None


def note_answer(database: Database, episode: EpisodeRecord, new_id: str, kept_id: str) -> None:
    """`kept_id` is the trace that holds the answer. The answer goes if its conversation later says `#private`."""
    episodes.set_trace(database, episode.id, kept_id)
    captures.note_source(database, episode.conversation, new_id)
    for guess in _guesses(database, episode.conversation):
        conflicts.retire(database, guess, Status.DISCARDED, history.NOT_CONFIRMED)


def _guesses(database: Database, conversation: str) -> list[Stored]:
    """What the rules made of the errors in the question, as a fix or as the start of a recipe.

    An agent that answers leaves out what it did not really fix, so a guess that it passes over is likely wrong.
    """
    asked = episodes.asked_about(database, conversation)
    made = traces.by_ids(database, captures.from_conversation(database, conversation)).values()
    return [
        stored
        for stored in made
        if (stored.origin, stored.status) == (Origin.CAPTURED, Status.ACTIVE)
        and any(stored.id == one.trace_id or errors_of(stored.trace)[:1] == [one.excerpt] for one in asked)
    ]


def earlier_answer(database: Database, episode: EpisodeRecord, *, only_its_own: bool) -> Stored | None:
    """What an agent has said fixes this error in this project, if that is still served."""
    same_error = episodes.of_error(database, episode.project_id, episode.error_key)
    ids = {other.trace_id for other in same_error if other.trace_id and (other.id == episode.id or not only_its_own)}
    found = traces.by_ids(database, sorted(ids)).values() if ids else ()
    return next((one for one in found if one.origin == Origin.RECORDED and one.status == Status.ACTIVE), None)
