"""The recipe that a conversation's answers make.

It is put together for each hint and never stored, so it follows whatever is later corrected, rated down or forgotten.
"""

from collections.abc import Callable

from borg.capture.recipes import Step, numbered
from borg.service.core import lookup as lookups
from borg.service.core.answers import has_general_fix
from borg.service.core.results import Result
from borg.service.core.workspace import Workspace
from borg.store import episodes, traces
from borg.store.episodes import EpisodeRecord
from borg.trace.fields import Origin, Status


def recipe_from(workspace: Workspace, first: Result, is_usable: Callable[[Result], bool]) -> str:
    """The text of the recipe that starts with this trace, or "" if none does."""
    database = workspace.database
    met = episodes.with_trace(database, workspace.caller.project_id, first.id)
    chain = _chain(workspace, met[0], is_usable) if met else []
    if len({result.fix for result in chain}) < 2 or chain[0].id != first.id:
        return ""
    heading = f"This is the first of {len(chain)} errors that an earlier run cleared here. Its fixes:"
    return "\n".join([heading, *numbered([Step(result.error, [result.fix]) for result in chain])])


def _chain(workspace: Workspace, episode: EpisodeRecord, is_usable: Callable[[Result], bool]) -> list[Result]:
    """In the order of the errors: the conversation's answers, and its installs that were too plain to ask about."""
    database = workspace.database
    met = episodes.in_conversation(database, episode.conversation)
    met = [record for record in met if record.trace_id and record.project_id == episode.project_id]
    found = traces.by_ids(database, sorted({record.trace_id for record in met}))
    active = [stored for stored in found.values() if stored.status == Status.ACTIVE]
    answers = {stored.id for stored in active if stored.origin == Origin.RECORDED}
    if not answers:
        return []
    ids = [record.trace_id for record in met if record.trace_id in answers or has_general_fix(database, record)]
    results = {result.id: result for result in lookups.exact_results(workspace, active, "") if is_usable(result)}
    return [results[name] for name in dict.fromkeys(ids) if name in results]
