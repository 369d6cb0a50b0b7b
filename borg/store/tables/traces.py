"""The two stores. They have one shape, and constraints that keep each one's rows out of the other."""

from sqlalchemy import CheckConstraint, Index
from sqlmodel import Field, SQLModel

_IS_SEED = "replace(replace(lower(trim(source)), '-', '_'), ' ', '_') IN ('seed_pack', 'golden_seed', 'curated')"


class TraceColumns(SQLModel):
    """`document` is the trace; the other columns are derived from it or say how it got here."""

    number: int | None = Field(default=None, primary_key=True)
    id: str = Field(index=True, unique=True)
    source: str
    origin: str  # How it reached this store: recorded, captured or imported, whatever the document claims.
    status: str  # Only an "active" trace is served.
    technology: str
    project_id: str
    scope: str
    pack: str  # The seed pack that owns the row and may replace it.
    error_key: str
    fix_key: str
    content_hash: str  # Of the trace as it arrived, so that it is still known after a merge has added to it.
    created_at: str = Field(index=True)
    stored_at: str
    author: str  # Empty for this home's owner.
    stale: str  # The oldest version that the fix keeps failing on, such as "python 3.13".
    used_at: str  # Its last match among the lookups that have been pruned.
    rules_version: int = Field(index=True)  # Of the rules that scrubbed and indexed the row.
    signatures: str
    document: str


class OrganicTrace(TraceColumns, table=True):
    __tablename__ = "traces"
    __table_args__ = (
        CheckConstraint(f"NOT ({_IS_SEED})", name="organic_source"),
        Index("ix_traces_keys", "error_key", "fix_key"),
        Index("ix_traces_project", "project_id"),
    )


class SeedTrace(TraceColumns, table=True):
    __tablename__ = "seed_traces"
    __table_args__ = (
        CheckConstraint(_IS_SEED, name="seed_source"),
        Index("ix_seed_traces_keys", "error_key", "fix_key"),
    )


class TermCount(SQLModel):
    """How many traces are indexed under a term. FTS5 can only tell by walking the term's whole list."""

    term: str = Field(primary_key=True)
    traces: int


class OrganicTerm(TermCount, table=True):
    __tablename__ = "traces_terms"


class SeedTerm(TermCount, table=True):
    __tablename__ = "seed_traces_terms"


class Tombstone(SQLModel, table=True):
    """A digest of a forgotten trace's id, or of its error and fix."""

    __tablename__ = "tombstones"

    digest: str = Field(primary_key=True)
    created_at: str


class Setting(SQLModel, table=True):
    __tablename__ = "settings"

    name: str = Field(primary_key=True)
    value: str
