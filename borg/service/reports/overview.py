"""Use over time and the errors that keep coming back, with real and synthetic kept apart."""

from collections import Counter
from dataclasses import dataclass, field
from datetime import UTC, date, datetime, timedelta
from typing import NamedTuple

from borg.project import all_ids
from borg.service.core.projects import project_labels
from borg.service.core.read import describe_ids
from borg.service.core.repository_lessons import served_in
from borg.service.core.workspace import Workspace
from borg.service.reports.activity import recorded_since
from borg.store import conflicts, lessons, usage
from borg.store.database import Tier
from borg.store.lookups import LookupStatus
from borg.trace.fields import Status

_LISTED = 6
_MAX_MISSES_READ = 200


@dataclass
class Usage:
    """From `start` on. `answers` counts lookups by the first fix that they delivered: real, synthetic or none.

    A lookup is "forgotten" if an earlier release deleted its results along with a forgotten trace.
    """

    start: date
    answers: Counter[str] = field(default_factory=Counter)
    withheld: int = 0  # Lookups in an experiment's control arm, which are neither hits nor misses.
    votes: Counter[str] = field(default_factory=Counter)
    weights: dict[tuple[str, bool], float] = field(default_factory=dict)

    @property
    def lookups(self) -> int:
        return self.answers.total()

    def hit_rate(self, tier: str) -> float | None:
        return self.answers[tier] / self.lookups if self.lookups else None

    def helpful_share(self, tier: str) -> float | None:
        """By weight, so that an inferred outcome counts for less than a rating. None without votes."""
        helped, failed = self.weights.get((tier, True), 0.0), self.weights.get((tier, False), 0.0)
        return helped / (helped + failed) if helped + failed else None


class Recurring(NamedTuple):
    error: str
    lookups: int
    latest: str
    trace_id: str = ""  # Its latest match.
    tier: str = ""
    lookup_id: str = ""  # Of an unanswered error, the lookup to record a fix from.


class ProjectSummary(NamedTuple):
    id: str
    name: str
    traces: int
    failures: int
    is_here: bool


class Overview(NamedTuple):
    total: Usage
    periods: list[Usage]
    repeated: list[Recurring]
    unanswered: list[Recurring]
    served: dict[str, int]


def overview(workspace: Workspace, periods: int, days_each: int = 1) -> Overview:
    """The last period ends today, in UTC."""
    database = workspace.database
    first = datetime.now(UTC).date() - timedelta(days=periods * days_each - 1)
    total, series = Usage(first), [Usage(first + timedelta(days=n * days_each)) for n in range(periods)]
    since, until = first.isoformat(), (first + timedelta(days=periods * days_each)).isoformat()

    def containing(day: str) -> tuple[Usage, Usage]:
        return total, series[(date.fromisoformat(day) - first).days // days_each]

    for day, status, first_tier, lookups in usage.lookups_by_day(database, since, until):
        for period in containing(day):
            if status == LookupStatus.WITHHELD:
                period.withheld += lookups
            else:
                period.answers[first_tier or ("forgotten" if status == LookupStatus.MATCH else "none")] += lookups
    for tier in Tier:
        for day, helpful, votes, weight in usage.votes_by_day(database, tier, since, until):
            for period in containing(day):
                period.votes[tier] += votes
                period.weights[tier, helpful] = period.weights.get((tier, helpful), 0.0) + weight
    served = {tier.value: usage.count_traces(database, tier, by="status")[Status.ACTIVE] for tier in Tier}
    return Overview(total, series, _repeated(workspace, since), _unanswered(workspace, since), served)


def waiting(workspace: Workspace) -> dict[str, int]:
    """How much is in each queue."""
    held = sum(usage.count_traces(workspace.database, tier, by="status")[Status.HELD] for tier in Tier)
    return {"conflicts": conflicts.count(workspace.database), "review": held}


def project_summaries(workspace: Workspace) -> list[ProjectSummary]:
    """The caller's own project if Borg knows anything of it, then the others, those with most failures first."""
    database, names = workspace.database, project_labels(workspace)
    failures, traces = (
        Counter(lessons.failures_by_project(database)),
        usage.count_traces(database, Tier.REAL, "project_id"),
    )
    own_ids = all_ids(workspace.caller.project_id)
    summaries = [
        ProjectSummary(other, names.get(other, f"Unnamed project {other[:8]}"), traces[other], failures[other], False)
        for other in sorted({*names, *failures} - {"", *own_ids})
    ]
    summaries.sort(key=lambda summary: (summary.failures, summary.traces), reverse=True)
    own_traces, own_failures = (sum(counts[alias] for alias in own_ids) for counts in (traces, failures))
    if (here := workspace.project(workspace.caller.folder)) and (own_traces or own_failures or served_in(workspace)):
        summaries.insert(0, ProjectSummary(own_ids[0], here["name"], own_traces, own_failures, True))
    return summaries


def _repeated(workspace: Workspace, since: str) -> list[Recurring]:
    errors = usage.repeated_errors(workspace.database, since, _LISTED)
    fixes = usage.latest_fixes(workspace.database, [error.error_key for error in errors], since)
    described = describe_ids(workspace, [trace_id for trace_id, _ in fixes.values()])
    repeated = []
    for error in errors:
        trace_id, tier = fixes.get(error.error_key, ("", ""))
        # A server keeps no text of a query by default. The trace that answered it then names the error.
        headline = workspace.scrubber.text(error.headline) or described.get(trace_id, {}).get("error", "")
        repeated.append(Recurring(headline, error.lookups, error.latest, trace_id, tier))
    return repeated


def _unanswered(workspace: Workspace, since: str) -> list[Recurring]:
    """Errors whose latest lookup delivered no fix, and that nobody has recorded since. Each line is listed once."""
    rows: dict[str, Recurring] = {}
    for error in usage.missed_errors(workspace.database, since, _MAX_MISSES_READ):
        if not recorded_since(workspace.database, error.error_key, error.headline, error.project_id, error.latest):
            headline = workspace.scrubber.text(error.headline)
            row = rows.get(headline, Recurring(headline, 0, "", lookup_id=error.lookup_id))
            rows[headline] = row._replace(lookups=row.lookups + error.lookups, latest=max(row.latest, error.latest))
    return sorted(rows.values(), key=lambda row: (row.lookups, row.latest), reverse=True)[:_LISTED]
