"""Export every trace. The owner's export is whole, even in an experiment's control arm."""

from collections.abc import Iterator, Sequence

from borg.errors import DamagedStore
from borg.service.core.read import with_history
from borg.service.core.workspace import Workspace
from borg.store import attachments, salvage, traces
from borg.store.database import Tier
from borg.store.traces import Stored
from borg.trace.fields import Document
from borg.trace.scrubbed import scrub_trace


def export(workspace: Workspace, *, seeds: bool = False) -> Iterator[Document]:
    """Every organic trace, and the seeds if asked, in trace format and scrubbed once more.

    From a damaged store it yields all that can still be read, and then raises DamagedStore.
    """
    for tier in list(Tier) if seeds else [Tier.REAL]:
        last_number = 0
        try:
            for batch in traces.batches(workspace.database, tier):
                yield from _whole_traces(workspace, batch)
                last_number = batch[-1].number
        except DamagedStore:
            yield from _salvaged(workspace, tier, last_number)


def _whole_traces(workspace: Workspace, batch: Sequence[Stored]) -> list[Document]:
    database = workspace.database
    has_log = attachments.page_counts(database, [stored.id for stored in batch])
    whole = with_history(database, batch)
    for trace in whole:
        if trace["id"] in has_log:
            trace["borg"]["log"] = attachments.read_log(database, trace["id"])
    return [dict(scrub_trace(trace, workspace.scrubber)) for trace in whole]


def _salvaged(workspace: Workspace, tier: Tier, after: int) -> Iterator[Document]:
    lost = without_history = 0
    for stored in salvage.read_one_by_one(workspace.database, tier, after):
        if stored is None:
            lost += 1
            continue
        try:
            (trace,) = _whole_traces(workspace, [stored])
        except DamagedStore:
            without_history += 1
            trace = dict(scrub_trace(stored.trace, workspace.scrubber))
        yield trace
    if lost or without_history:
        raise DamagedStore(
            f"{workspace.database.name} is corrupt, so the export is not whole. Traces that could not be read: up to "
            f"{lost:,}. Traces exported without their ratings, history or log: {without_history:,}. "
            "`borg restore BACKUP` brings back a backup. Without one, move the file away and `borg import` this export"
        )
