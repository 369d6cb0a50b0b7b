"""The recipe that a conversation's answers make. It takes the place of the one that the rules had guessed."""

from borg.capture import keys
from borg.capture.recipes import Step, numbered, statement_of
from borg.service.core.answers import recipe_id
from borg.store import episodes, traces
from borg.store.database import Database
from borg.store.episodes import EpisodeRecord
from borg.store.traces import Stored
from borg.trace.fields import Document, LessonKind, Origin, Scope, Status, errors_of, extras, fix_of


def recipe_after(database: Database, answered: EpisodeRecord, project: Document) -> Document | None:
    """The recipe as it stands with this answer, or None if there is no chain or the project has its recipe."""
    chain = _chain(database, answered)
    if len({fix_of(stored.trace) for _, stored in chain}) < 2:
        return None
    first, first_fix = chain[0]
    own_id, identity = recipe_id(answered.conversation), keys.of_recipe(first.error)
    others = episodes.lessons(database, answered.project_id, LessonKind.RECIPE)
    if any(other.id != own_id and extras(other.trace)["lesson"].get("identity") == identity for other in others):
        return None
    steps = [Step(record.error, [fix_of(stored.trace)], fix_of(stored.trace).rstrip(".")) for record, stored in chain]
    heading = f"This is the first of {len(steps)} errors that an earlier run cleared here. Its fixes:"
    lesson = {
        "kind": LessonKind.RECIPE.value,
        "identity": identity,
        "statement": statement_of(steps, "this project"),
        "keys": [keys.of_error(first.error_key)],
    }
    return {
        "id": own_id,
        "task_description": first_fix.trace["task_description"],
        "outcome": "success",
        "created_at": first.created_at,
        "source": "auto",
        "tool_calls": sum(record.calls for record, _ in chain),
        "errors_encountered": errors_of(first_fix.trace)[:1],
        "approach_summary": "\n".join([heading, *numbered(steps)]),
        "borg": {"origin": Origin.CAPTURED.value, "scope": Scope.PROJECT.value, "project": project, "lesson": lesson},
    }


def _chain(database: Database, answered: EpisodeRecord) -> list[tuple[EpisodeRecord, Stored]]:
    """In the order in which they appeared, the errors that have an answer or a fix too plain to ask about."""
    met = episodes.in_conversation(database, answered.conversation)
    met = [record for record in met if record.trace_id and record.project_id == answered.project_id]
    found = traces.by_ids(database, sorted({record.trace_id for record in met}))
    chain: dict[str, tuple[EpisodeRecord, Stored]] = {}
    for record in met:
        stored = found.get(record.trace_id)
        if stored and stored.status == Status.ACTIVE and (record.excerpt or _travels(record, stored)):
            chain.setdefault(stored.id, (record, stored))
    return list(chain.values())


def _travels(record: EpisodeRecord, stored: Stored) -> bool:
    return record.kind == LessonKind.FIX and extras(stored.trace).get("scope") == Scope.GLOBAL
