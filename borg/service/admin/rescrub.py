"""Apply the user's own scrub patterns to what is already stored. That cannot be undone, so there is a preview."""

import difflib
import json
from dataclasses import dataclass, field

from borg.service.core.reindex import rescrub_other_text, rescrub_trace
from borg.service.core.workspace import Workspace
from borg.store import traces
from borg.store.database import Tier
from borg.text import clip
from borg.trace.fields import TraceLike
from borg.trace.scrubbed import scrub_trace

_MAX_EXAMPLES = 10
_EXAMPLE_CHARS = 200


@dataclass
class RescrubReport:
    """How many traces and other texts, such as comments and logs, the patterns change."""

    traces: int = 0
    other_texts: int = 0
    examples: list[dict[str, str]] = field(default_factory=list)  # A trace's id, and one of its lines as it would read.


def preview(workspace: Workspace) -> RescrubReport:
    """Nothing is changed. The examples show only what would remain, as the rest is what the user wants hidden."""
    report = RescrubReport()
    for batch in traces.batches(workspace.database, Tier.REAL):
        for stored in batch:
            scrubbed = scrub_trace(stored.trace, workspace.scrubber)
            if scrubbed != stored.trace:
                report.traces += 1
                if len(report.examples) < _MAX_EXAMPLES:
                    report.examples.append({"id": scrubbed["id"], "line": _first_changed_line(stored.trace, scrubbed)})
    report.other_texts = rescrub_other_text(workspace.database, workspace.home, workspace.scrubber, dry_run=True)
    return report


def apply(workspace: Workspace) -> None:
    """Seeds are left as they are: they are read from their packs, and scrubbed on their way out."""
    database = workspace.database
    for batch in traces.batches(database, Tier.REAL):
        changed = [stored.number for stored in batch if scrub_trace(stored.trace, workspace.scrubber) != stored.trace]
        with database.transaction():
            # Read again under the lock, so that a change made meanwhile is not overwritten.
            for stored in traces.by_numbers(database, Tier.REAL, changed):
                rescrub_trace(database, stored, workspace.scrubber)
    rescrub_other_text(database, workspace.home, workspace.scrubber)
    database.finish_purge()


def _first_changed_line(before: TraceLike, after: TraceLike) -> str:
    old, new = (
        json.dumps(trace, indent=0, sort_keys=True, ensure_ascii=False).splitlines() for trace in (before, after)
    )
    added = (line[1:] for line in difflib.unified_diff(old, new, n=0) if line[0] == "+" and not line.startswith("+++"))
    line = next(added, "")
    start = max(line.find("[REDACTED") - _EXAMPLE_CHARS // 2, 0)
    return clip(line[start:], _EXAMPLE_CHARS)
