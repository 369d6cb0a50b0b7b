"""The recipe that a conversation's answers make.

It is put together for each hint and never stored, so it leaves out whatever is later replaced, rated down or forgotten.
"""

from collections.abc import Callable

from borg.capture.hints import LaterStep
from borg.service.core import lookup as lookups
from borg.service.core.answers import is_served_everywhere
from borg.service.core.results import Result
from borg.service.core.workspace import Workspace
from borg.store import episodes, traces
from borg.store.episodes import EpisodeRecord
from borg.trace.fields import Origin, Status

MAX_CONVERSATIONS = 5  # that are looked at, of those that met the first error


def steps_after(workspace: Workspace, first: Result, is_usable: Callable[[Result], bool]) -> list[LaterStep]:
    """The rest of the latest recipe that starts with this trace, if there is one."""
    met = episodes.with_trace(workspace.database, workspace.caller.project_id, first.id)
    for episode in reversed(met[-MAX_CONVERSATIONS:]):
        chain = _chain(workspace, episode, is_usable)
        if chain and chain[0][1].id == first.id:
            by_fix: dict[str, LaterStep] = {}  # One change may have cleared several errors.
            for record, result in chain:
                by_fix.setdefault(result.fix, LaterStep(result.error, record.folder, result.fix))
            return list(by_fix.values())[1:]
    return []


def _chain(
    workspace: Workspace, episode: EpisodeRecord, is_usable: Callable[[Result], bool]
) -> list[tuple[EpisodeRecord, Result]]:
    """In the order of the errors: the conversation's answers, and its installs that were too plain to ask about."""
    database = workspace.database
    met = episodes.in_conversation(database, episode.conversation)
    met = [record for record in met if record.trace_id and record.project_id == episode.project_id]
    found = traces.by_ids(database, sorted({record.trace_id for record in met}))
    active = [stored for stored in found.values() if stored.status == Status.ACTIVE]
    if all(stored.origin != Origin.RECORDED for stored in active):
        return []
    kept = [stored for stored in active if stored.origin == Origin.RECORDED or is_served_everywhere(stored)]
    results = {result.id: result for result in lookups.exact_results(workspace, kept, "") if is_usable(result)}
    return [(record, results[record.trace_id]) for record in met if record.trace_id in results]
