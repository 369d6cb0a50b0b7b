"""What happened to traces: lookups, ratings and confirmations. They name a trace of either store by its id."""

from sqlalchemy import Index
from sqlmodel import Field, SQLModel


class Rating(SQLModel, table=True):
    __tablename__ = "ratings"

    trace_id: str = Field(primary_key=True)
    rater: str = Field(primary_key=True)
    helpful: bool
    weight: float  # 1 for an explicit rating, less for one inferred from an outcome.
    imported: bool
    comment: str
    lookup_id: str
    error_key: str  # The error that the rater had, when that is known.
    created_at: str


class Confirmation(SQLModel, table=True):
    __tablename__ = "confirmations"

    trace_id: str = Field(primary_key=True)
    id: str = Field(primary_key=True, index=True)  # Of the trace that was merged, so that it counts once.
    rater: str
    created_at: str
    document: str  # The merged trace itself, which takes over if the confirmed one is retracted. It may be empty.


class LookupEntry(SQLModel, table=True):
    __tablename__ = "lookups"
    __table_args__ = (Index("ix_lookups_rater", "rater", "error_key"),)

    id: str = Field(primary_key=True)
    created_at: str = Field(index=True)
    door: str  # The entry point.
    agent: str  # Such as claude-code, where the entry point knows it.
    rater: str
    project_id: str
    error_key: str
    headline: str  # The decisive line, scrubbed. The log itself is not kept.
    status: str
    environment: str  # Versions that the log gave away, as "name=version name=version".


class LookupResult(SQLModel, table=True):
    __tablename__ = "lookup_results"

    lookup_id: str = Field(primary_key=True)
    position: int = Field(primary_key=True)
    trace_id: str
    tier: str
    matched: bool
    confidence: float
