"""The one question of a conversation: what fixed the errors that the rules could not explain.

The conversation's state holds only the ids of their records, so whatever removes a record also takes it out of the
question.
"""

from typing import TYPE_CHECKING

from borg.capture.engine import Engine, Progress
from borg.capture.episode import Episode
from borg.store.conversations import State

if TYPE_CHECKING:
    from borg.store.database import Database

MAX_ERRORS = 20
SEVERAL_ERRORS = 3
MANY_ERRORS = 6
MAX_PASSES_WAITED = 2


def note_doubt(state: State, record_id: str, cost: int, thread: str) -> None:
    """`thread` names the subagent that did the work. Nobody else is asked about it."""
    state.setdefault("doubts", {}).setdefault(thread, {})[record_id] = cost


def note_progress(state: State, progress: Progress) -> None:
    """The work may never be seen to come to rest: one check is left failing, or some output is taken for an error."""
    if state.get("doubts") and (progress.passed or progress.checked):
        state["passes_waited"] = state.get("passes_waited", 0) + 1


def is_due(state: State, thread: str, engine: Engine, progress: Progress) -> bool:
    """The work has come to rest, so that one question can cover it all, or to wait longer would not pay."""
    errors = len(state.get("doubts", {}).get(thread, {}))
    passes_to_wait = 1 if errors >= SEVERAL_ERRORS or engine.is_setting_up else MAX_PASSES_WAITED
    if state.get("passes_waited", 0) >= passes_to_wait or engine.is_at_rest(progress):
        return True
    # Agents that compile by hand seldom run one command twice, so no pass may ever be recognised.
    has_run, enough = bool(progress.checked or progress.failures), MANY_ERRORS if progress.failures else 1
    return errors >= MAX_ERRORS or (has_run and engine.count_out_of_sight() >= enough)


def in_doubt(unfinished: list[Episode], thread: str) -> list[Episode]:
    """The open episodes that belong in the question."""
    own = [episode for episode in unfinished if episode.thread == thread and episode.may_have_been_fixed]
    if not own:
        return []
    from borg.capture.doubts import is_in_doubt
    from borg.capture.kinds import learn

    return [episode for episode in own if is_in_doubt(episode, learn(episode)[1])]


def ask(database: "Database", state: State, thread: str) -> str:
    """The question, or "" if those errors cost too little to be worth it."""
    from borg.capture.doubts import COSTLY_CALLS
    from borg.capture.hints import question_about
    from borg.service.core.answers import EPISODE_REFERENCE
    from borg.store import episodes as records

    costs: dict[str, int] = state["doubts"].get(thread, {})
    found = [record for name in costs if (record := records.by_id(database, name)) and record.excerpt]
    # Those of which nothing is known come first, and then the costliest.
    found.sort(key=lambda record: (bool(record.trace_id), -costs[record.id]))
    different = {record.error: record for record in found}
    if sum(costs[record.id] for record in different.values()) < COSTLY_CALLS:
        return ""
    state["has_asked"] = True
    chosen = list(different.values())[:MAX_ERRORS]
    # From here on, the conversation's records that have an excerpt are those that an answer should cover.
    doubted = {name for costs in state.pop("doubts").values() for name in costs}
    headlines = {record.error for record in chosen}
    records.drop_excerpts(database, sorted(doubted - {record.id for record in found if record.error in headlines}))
    return question_about([(f"{EPISODE_REFERENCE}{record.id}", record.error) for record in chosen])
