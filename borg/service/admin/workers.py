"""Scrub, screen and compute the signatures of a large import's records on several processors."""

import gc
import multiprocessing
import os
import signal
import threading
from collections import deque
from collections.abc import Iterator, Sequence
from concurrent.futures import Future, ProcessPoolExecutor
from functools import cache
from itertools import islice

from borg.errors import InvalidInput
from borg.scrub import Scrubber
from borg.service.core.screening import screen_and_prepare_all
from borg.store.traces import Entry
from borg.trace.fields import errors_of, fix_of
from borg.trace.json_files import Record
from borg.trace.scrubbed import refuse_if_only_private

# One process writes, and it cannot keep up with more.
_MOST_WORKERS = 4
_BATCHES_WORTH_WORKERS = 3


def worker_count() -> int:
    available = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    return min(available, _MOST_WORKERS)


def collect_rarely() -> None:
    """Run the garbage collector less often. An import makes many objects and no cycles, so it would find nothing."""
    gc.set_threshold(50_000)


def prepared(batches: Iterator[list[Record]], patterns: Sequence[str], workers: int) -> Iterator[list[Record]]:
    """The batches in their order, each trace as an `Entry`. Few are in flight, so memory stays flat."""
    first = list(islice(batches, _BATCHES_WORTH_WORKERS))
    if workers < 2 or len(first) < _BATCHES_WORTH_WORKERS:
        for source in (first, batches):
            yield from (_prepare(batch, tuple(patterns)) for batch in source)
        return
    # A forked child would inherit the open database and its locks.
    pool = ProcessPoolExecutor(workers, multiprocessing.get_context("spawn"), _follow_parent)
    pending: deque[Future[list[Record]]] = deque()
    try:
        for source in (first, batches):
            for batch in source:
                pending.append(pool.submit(_prepare, batch, tuple(patterns)))
                if len(pending) > workers + 1:
                    yield pending.popleft().result()
        while pending:
            yield pending.popleft().result()
    finally:
        pool.shutdown(cancel_futures=True)


def _prepare(batch: list[Record], patterns: tuple[str, ...]) -> list[Record]:
    entries = iter(
        screen_and_prepare_all([record.value for record in batch if not record.problem], _scrubber(patterns))
    )
    return [record if record.problem else _with_entry(record, next(entries)) for record in batch]


def _with_entry(record: Record, entry: Entry) -> Record:
    try:
        refuse_if_only_private("\n".join(errors_of(entry.trace)), fix_of(entry.trace))
    except InvalidInput as error:
        return Record(record.place, problem=str(error))
    return record._replace(value=entry)


@cache
def _scrubber(patterns: tuple[str, ...]) -> Scrubber:
    return Scrubber(patterns)


def _follow_parent() -> None:
    """A worker leaves Ctrl-C to its parent, and does not outlive it even if it is killed."""

    def exit_with_parent() -> None:
        if parent := multiprocessing.parent_process():
            parent.join()
            os._exit(1)

    collect_rarely()
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=exit_with_parent, daemon=True).start()
