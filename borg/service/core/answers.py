"""An agent's answer to capture's question: a recorded fix that gives an episode's reference in place of its error."""

import re

from borg.errors import InvalidInput
from borg.service.core.workspace import Workspace
from borg.store import captures, episodes, traces
from borg.store.database import Database
from borg.store.episodes import EpisodeRecord
from borg.store.traces import Stored
from borg.trace.fields import Origin, Status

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
    return stored if stored and stored.status == Status.ACTIVE else None


def note_answer(database: Database, episode: EpisodeRecord, new_id: str, kept_id: str) -> None:
    """`kept_id` is the trace that holds the answer. The answer goes if its conversation later says `#private`."""
    episodes.set_trace(database, episode.id, kept_id)
    captures.note_source(database, episode.conversation, new_id)


def earlier_answer(database: Database, episode: EpisodeRecord, *, only_its_own: bool) -> Stored | None:
    """What an agent has said fixes this error in this project, if that is still served."""
    same_error = episodes.of_error(database, episode.project_id, episode.error_key)
    ids = {other.trace_id for other in same_error if other.trace_id and (other.id == episode.id or not only_its_own)}
    found = traces.by_ids(database, sorted(ids)).values() if ids else ()
    return next((one for one in found if one.origin == Origin.RECORDED and one.status == Status.ACTIVE), None)
