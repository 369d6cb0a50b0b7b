"""Turn a normalised trace into an entry that the store accepts: scrub it, then compute its signatures and terms."""

from collections.abc import Iterable
from itertools import chain

from borg.match.judge import index_terms
from borg.match.lookup import as_candidate
from borg.scrub import Scrubber
from borg.signature import Signature
from borg.store.traces import Entry, signatures_of
from borg.trace.fields import TraceLike
from borg.trace.scrubbed import ScrubbedTrace, scrub_trace


def prepare(trace: TraceLike, scrubber: Scrubber) -> Entry:
    return prepare_all([trace], scrubber)[0]


def prepare_all(traces: Iterable[TraceLike], scrubber: Scrubber) -> list[Entry]:
    """Step by step, not trace by trace: each step's rules then stay in the processor's cache."""
    scrubbed = [scrub_trace(trace, scrubber) for trace in traces]
    signatures = list(map(signatures_of, scrubbed))
    return list(map(_entry, scrubbed, signatures))


def _entry(trace: ScrubbedTrace, signatures: list[Signature]) -> Entry:
    terms = chain.from_iterable(index_terms(as_candidate(trace, signature)) for signature in signatures)
    return Entry.of(trace, signatures, dict.fromkeys(terms))
