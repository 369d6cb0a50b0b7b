"""Import traces in batches. Nothing is overwritten, and a bad record does not stop the others."""

import os
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from itertools import islice

from borg.coherence.conflicts import examine_imports
from borg.config import scrub_patterns
from borg.errors import InvalidInput
from borg.service.admin.workers import prepared
from borg.service.core.record import same_content
from borg.service.core.screening import is_held
from borg.service.core.workspace import Workspace
from borg.store import attachments, conflicts, history, tombstones, traces, votes
from borg.store.database import Database, Tier
from borg.store.traces import Entry
from borg.text import clip
from borg.trace.fields import Origin, content_hash, extras
from borg.trace.files import read_traces
from borg.trace.json_files import Record

MAX_PROBLEMS_LISTED = 1000
_BATCH = 500
_EXAMINED_AT_ONCE = 200


@dataclass
class ImportReport:
    """`organic` and `seeds` count new traces, `held` of which await review.

    `problems` names the rejected ones by file, line and field.
    """

    organic: int = 0
    seeds: int = 0
    unchanged: int = 0
    forgotten: int = 0
    rejected: int = 0
    held: int = 0
    unexamined: int = 0
    problems: list[str] = field(default_factory=list)

    @property
    def total(self) -> int:
        return self.organic + self.seeds + self.unchanged + self.forgotten + self.rejected


def import_files(
    workspace: Workspace,
    paths: Iterable[str | os.PathLike[str]],
    *,
    organic: bool = False,
    progress: Callable[[ImportReport], None] = lambda _: None,
    workers: int = 1,
) -> ImportReport:
    """Only Borg's own command passes `workers`: worker processes import the program's main module again."""
    records = (record for path in paths for record in _records(path, organic))
    return import_records(workspace, records, progress, workers)


def import_records(
    workspace: Workspace,
    records: Iterator[Record],
    progress: Callable[[ImportReport], None] = lambda _: None,
    workers: int = 1,
) -> ImportReport:
    """`records` hold normalised traces or problems."""
    report, database = ImportReport(), workspace.database
    batches = iter(lambda: list(islice(records, _BATCH)), [])
    # Prepared before the write lock is taken, so that other writers get their turn.
    for ready in prepared(batches, scrub_patterns(workspace.config), workers):
        with database.transaction():
            problems = _write(database, ready, report)
        report.rejected += len(problems)
        listed = problems[: MAX_PROBLEMS_LISTED - len(report.problems)]
        report.problems += [f"{r.place}: {clip(workspace.scrubber.text(str(r.problem)), 300)}" for r in listed]
        progress(report)
    if report.organic >= _BATCH:
        workspace.database.index(Tier.REAL).compact()
    # Finding conflicts takes several times as long as importing, so a bulk import leaves it to `borg conflicts`.
    left = conflicts.count_unexamined(database)
    report.unexamined = examine_imports(database) if left <= _EXAMINED_AT_ONCE else left
    return report


def _records(path: str | os.PathLike[str], organic: bool) -> Iterator[Record]:
    name = os.fspath(path)
    try:
        yield from (record._replace(place=f"{name}, {record.place}") for record in read_traces(path, organic=organic))
    except InvalidInput as error:
        yield Record(name, problem=str(error))


def _write(database: Database, records: list[Record], report: ImportReport) -> list[Record]:
    known = traces.by_ids(database, [record.value.trace["id"] for record in records if record.value])
    new: dict[str, Entry] = {}
    problems = []
    for record in records:
        if record.problem:
            problems.append(record)
            continue
        entry: Entry = record.value
        trace_id = entry.trace["id"]
        if trace_id in known or trace_id in new:
            if trace_id in known:
                is_same = same_content(known[trace_id], entry)
            else:
                is_same = content_hash(new[trace_id].trace) == content_hash(entry.trace)
            if not is_same:
                problem = f"field 'id': {trace_id} already belongs to a trace with other content, which is kept"
                problems.append(Record(record.place, problem=problem))
                continue
            report.unchanged += 1
            if is_held(entry):  # Its comments or log must not join a trace that is served.
                continue
        elif tombstones.is_forgotten(database, trace_id, entry.keys):
            report.forgotten += 1
            continue
        else:
            new[trace_id] = entry
        own = extras(entry.trace)
        votes.restore_history(database, trace_id, own)
        history.restore(database, trace_id, own)
        if "log" in own:
            attachments.attach(database, trace_id, own["log"])
    traces.insert(database, list(new.values()), Origin.IMPORTED)
    seeds = sum(entry.tier is Tier.SYNTHETIC for entry in new.values())
    report.held += sum(map(is_held, new.values()))
    report.seeds += seeds
    report.organic += len(new) - seeds
    return problems
