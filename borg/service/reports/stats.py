"""Counts of what is stored and how it is used, with real and synthetic kept apart."""

from typing import Any

from sqlmodel import Session, col, func, select

from borg.service.core.workspace import Workspace
from borg.store.tables.traces import OrganicTrace, SeedTrace
from borg.store.tables.usage import Confirmation, LookupEntry, LookupResult, Rating
from borg.trace.fields import ORIGINS


def stats(workspace: Workspace) -> dict[str, Any]:
    with workspace.seeded_database.engine() as engine, Session(engine) as session:

        def count_by(column: Any, *conditions: Any) -> dict[Any, int]:
            return dict(session.exec(select(column, func.count()).where(*conditions).group_by(column)).all())

        def ratings(table: type[OrganicTrace | SeedTrace]) -> dict[str, int]:
            own = count_by(Rating.helpful, col(Rating.trace_id).in_(select(table.id)), ~col(Rating.imported))
            return {"helpful": own.get(True, 0), "unhelpful": own.get(False, 0)}

        origins, sources = count_by(OrganicTrace.origin), count_by(SeedTrace.source)
        statuses = count_by(LookupEntry.status)
        answered = count_by(LookupResult.tier, LookupResult.position == 0, col(LookupResult.matched))
        return {
            "traces": sum(origins.values()),
            "traces_by_origin": dict.fromkeys(ORIGINS, 0) | origins,
            "seed_traces": sum(sources.values()),
            "seed_traces_by_source": sources,
            "confirmations": session.exec(select(func.count()).select_from(Confirmation)).one(),
            "lookups": sum(statuses.values()),
            "lookups_by_answer": {
                "real": answered.get("real", 0),
                "synthetic": answered.get("synthetic", 0),
                "related": statuses.get("related", 0),
                "no_match": statuses.get("no_match", 0),
            },
            "ratings": {"real": ratings(OrganicTrace), "synthetic": ratings(SeedTrace)},
        }
