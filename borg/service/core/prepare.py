"""The way from a normalised trace to something that the store accepts: scrub, then derive."""

from collections.abc import Iterable
from itertools import chain

from borg.match.judge import index_terms
from borg.match.lookup import as_candidate
from borg.scrub import Scrubber
from borg.signature import Signature, excerpt, extract
from borg.store.traces import Entry
from borg.trace.fields import Document, errors_of
from borg.trace.scrubbed import ScrubbedTrace, scrub_trace

# A log is matched by its decisive regions, and `record` stores no more than these.
EXCERPT_CHARS = 16_000
MAX_ERRORS_MATCHED = 8


def prepare(trace: Document, scrubber: Scrubber) -> Entry:
    return prepare_all([trace], scrubber)[0]


def prepare_all(traces: Iterable[Document], scrubber: Scrubber) -> list[Entry]:
    """Step by step, not trace by trace: each step's rules then stay in the processor's cache."""
    scrubbed = [scrub_trace(trace, scrubber) for trace in traces]
    signatures = list(map(_signatures, scrubbed))
    return list(map(_entry, scrubbed, signatures))


def _signatures(trace: ScrubbedTrace) -> list[Signature]:
    return [extract(excerpt(error, EXCERPT_CHARS)) for error in errors_of(trace)[:MAX_ERRORS_MATCHED]]


def _entry(trace: ScrubbedTrace, signatures: list[Signature]) -> Entry:
    terms = chain.from_iterable(index_terms(as_candidate(trace, signature)) for signature in signatures)
    return Entry.of(trace, signatures, dict.fromkeys(terms))
