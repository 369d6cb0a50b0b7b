"""What travels of a trace that is shared."""

from borg.scrub import Scrubber
from borg.trace.fields import Document, TraceLike, extras
from borg.trace.scrubbed import scrub_trace

_TRAVELS = ("project", "scope", "environment", "references", "supersedes")


def travelling(trace: TraceLike) -> Document:
    """Without its log, status, votes, history and local raters: they are neither sent nor believed on arrival."""
    fields = {name: value for name, value in trace.items() if name != "helpfulness_score"}
    return fields | {"borg": {name: value for name, value in extras(trace).items() if name in _TRAVELS}}


def outgoing(trace: TraceLike, scrubber: Scrubber) -> Document:
    return dict(scrub_trace(travelling(trace), scrubber))
