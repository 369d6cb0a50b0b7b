"""What travels of a trace that is shared."""

from borg.scrub import Scrubber
from borg.trace.fields import Document, TraceLike, extras
from borg.trace.scrubbed import scrub_trace

SHARED_EXTRAS = ("project", "scope", "environment", "references", "supersedes", "rewritten_at", "history_dropped_at")


def travelling(trace: TraceLike) -> Document:
    """Without its log, status, votes, history and local raters: they are neither sent nor believed on arrival."""
    fields = {name: value for name, value in trace.items() if name != "helpfulness_score"}
    return fields | {"borg": {name: value for name, value in extras(trace).items() if name in SHARED_EXTRAS}}


def outgoing(trace: TraceLike, scrubber: Scrubber) -> Document:
    return dict(scrub_trace(travelling(trace), scrubber))
