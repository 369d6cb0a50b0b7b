"""Counts of what is stored and how it is used, with real and synthetic kept apart."""

from collections import Counter
from typing import Any

from borg.service.core.workspace import Workspace
from borg.store import usage
from borg.store.database import Database, Tier
from borg.store.lookups import LookupStatus
from borg.trace.fields import Origin


def stats(workspace: Workspace, project_id: str = "") -> dict[str, Any]:
    """Of one project, or with "" of all. Seeds belong to none, and are always counted whole."""
    database = workspace.database
    origins = usage.count_traces(database, Tier.REAL, by="origin", project_id=project_id)
    sources = usage.count_traces(database, Tier.SYNTHETIC, by="source")
    answers: Counter[str] = Counter()
    for row in usage.lookups_by_day(database, project_id=project_id):
        answers[row.tier or row.status] += row.lookups
    kinds_of_answer = (*Tier, LookupStatus.RELATED, LookupStatus.NO_MATCH)
    return {
        "traces": origins.total(),
        "traces_by_origin": {origin.value: origins[origin] for origin in Origin},
        "seed_traces": sources.total(),
        "seed_traces_by_source": dict(sources),
        "confirmations": usage.count_confirmations(database, project_id),
        "lookups": answers.total(),
        "lookups_by_answer": {kind.value: answers[kind] for kind in kinds_of_answer},
        "ratings": {tier.value: _ratings(database, tier, project_id) for tier in Tier},
    }


def traces_by_status(workspace: Workspace, tier: Tier) -> Counter[str]:
    return usage.count_traces(workspace.database, tier, by="status")


def lookups_by_status(workspace: Workspace) -> Counter[str]:
    return usage.count_lookups(workspace.database)


def _ratings(database: Database, tier: Tier, project_id: str) -> dict[str, int]:
    counts = {"helpful": 0, "unhelpful": 0}
    for row in usage.votes_by_day(database, tier, project_id=project_id):
        counts["helpful" if row.helpful else "unhelpful"] += row.votes
    return counts
