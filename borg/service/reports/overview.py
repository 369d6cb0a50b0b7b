"""Use over time and the errors that keep coming back, with real and synthetic kept apart."""

from collections import Counter
from dataclasses import dataclass, field
from datetime import UTC, date, datetime, timedelta
from typing import NamedTuple

from borg.service.admin import review
from borg.service.core.read import describe
from borg.service.core.workspace import Workspace
from borg.store import traces
from borg.store.database import Database, Tier, marks
from borg.trace.fields import extras

_LISTED = 6
_MAX_PROJECTS = 200
# An experiment's control arm was told nothing, which is neither a hit nor a miss.
_ANSWERED = "lookups.status <> 'withheld'"
_FIRST_MATCH = "lookup_results ON lookup_id = lookups.id AND position = 0 AND matched"


@dataclass
class Usage:
    """From `start` on. `answers` counts lookups by their first match: real, synthetic, forgotten (since) or none."""

    start: date
    answers: Counter[str] = field(default_factory=Counter)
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


class Overview(NamedTuple):
    total: Usage
    periods: list[Usage]
    repeated: list[Recurring]
    unanswered: list[Recurring]
    served: dict[str, int]


def overview(workspace: Workspace, periods: int, days_each: int = 1) -> Overview:
    """The last period ends today, in UTC."""
    database = workspace.seeded_database
    first = datetime.now(UTC).date() - timedelta(days=periods * days_each - 1)
    total, series = Usage(first), [Usage(first + timedelta(days=n * days_each)) for n in range(periods)]
    span = first.isoformat(), (first + timedelta(days=periods * days_each)).isoformat()

    def containing(day: str) -> tuple[Usage, Usage]:
        return total, series[(date.fromisoformat(day) - first).days // days_each]

    for day, status, tier, count in database.rows(
        f"SELECT substr(created_at, 1, 10), status, tier, count(*) FROM lookups LEFT JOIN {_FIRST_MATCH} "
        f"WHERE created_at >= ? AND created_at < ? AND {_ANSWERED} GROUP BY 1, 2, 3",
        span,
    ):
        for usage in containing(day):
            usage.answers[tier or ("forgotten" if status == "match" else "none")] += count
    for tier in Tier:
        for day, helpful, count, weight in database.rows(
            "SELECT substr(ratings.created_at, 1, 10), helpful, count(*), sum(weight) FROM ratings "
            f"JOIN {tier.table} AS rated ON rated.id = trace_id "
            "WHERE NOT imported AND ratings.created_at >= ? AND ratings.created_at < ? GROUP BY 1, 2",
            span,
        ):
            for usage in containing(day):
                usage.votes[tier] += count
                usage.weights[tier, bool(helpful)] = usage.weights.get((tier, bool(helpful)), 0.0) + weight
    served = {tier.value: database.value(f"SELECT count(*) FROM {tier.table} WHERE status = 'active'") for tier in Tier}
    return Overview(total, series, _repeated(database, span[0]), _unanswered(database, span[0]), served)


def waiting(workspace: Workspace) -> dict[str, int]:
    """How much is in each queue."""
    return {"conflicts": workspace.database.value("SELECT count(*) FROM conflicts"), "review": review.count(workspace)}


def project_names(workspace: Workspace) -> dict[str, str]:
    """By id, for the projects that have served traces."""
    clause = (
        "WHERE number IN (SELECT max(number) FROM traces WHERE project_id <> '' AND status = 'active' "
        f"GROUP BY project_id) ORDER BY number DESC LIMIT {_MAX_PROJECTS}"
    )
    found = [extras(stored.trace)["project"] for stored in traces.select(workspace.database, Tier.REAL, clause)]
    return {project["id"]: project.get("name") or project["id"][:8] for project in found}


def _repeated(database: Database, since: str) -> list[Recurring]:
    # A server keeps no text of a query by default. The matched trace then names the error.
    rows = database.rows(
        f"SELECT error_key, max(headline), count(*), max(created_at) FROM lookups LEFT JOIN {_FIRST_MATCH} "
        f"WHERE created_at >= ? AND error_key <> '' AND {_ANSWERED} GROUP BY error_key "
        f"HAVING count(*) > 1 AND (max(headline) <> '' OR count(trace_id) > 0) ORDER BY 3 DESC, 4 DESC LIMIT {_LISTED}",
        (since,),
    )
    keys = [row[0] for row in rows]
    matches = database.rows(
        f"SELECT error_key, trace_id, tier FROM lookups JOIN {_FIRST_MATCH} WHERE created_at >= ? "
        f"AND error_key IN ({marks(keys)}) GROUP BY 1, 2, 3 ORDER BY max(created_at)",
        (since, *keys),
    )
    latest_match = {key: (trace_id, tier) for key, trace_id, tier in matches}
    found = traces.by_ids(database, [trace_id for trace_id, _ in latest_match.values()])
    errors = {trace["id"]: trace["error"] for trace in describe(database, list(found.values()))}
    repeated = []
    for key, headline, count, latest in rows:
        trace_id, tier = latest_match.get(key, ("", ""))
        repeated.append(Recurring(headline or errors.get(trace_id, ""), count, latest, trace_id, tier))
    return repeated


def _unanswered(database: Database, since: str) -> list[Recurring]:
    """Errors whose latest lookup found no match, and that nobody has recorded since."""
    unrecorded = " AND ".join(
        f"NOT EXISTS (SELECT 1 FROM {tier.table} AS known WHERE known.error_key = lookups.error_key "
        "AND known.status = 'active' AND (scope = 'global' OR known.project_id = lookups.project_id))"
        for tier in Tier
    )
    rows = database.rows(
        f"SELECT max(headline), count(*), max(created_at) FROM lookups WHERE created_at >= ? AND headline <> '' "
        f"AND {_ANSWERED} AND {unrecorded} GROUP BY error_key "
        "HAVING max(created_at) = max(CASE WHEN status <> 'match' THEN created_at END) "
        f"ORDER BY 2 DESC, 3 DESC LIMIT {_LISTED}",
        (since,),
    )
    return [Recurring(*row) for row in rows]
