"""Every failure that capture followed, whether or not it taught anything."""

from sqlmodel import Field, SQLModel


class EpisodeRow(SQLModel, table=True):
    """The columns are described at `borg.store.episodes.EpisodeRecord`."""

    __tablename__ = "episodes"

    id: str = Field(primary_key=True)
    created_at: str
    project_id: str = Field(index=True)
    conversation: str = Field(index=True)
    agent: str
    folder: str
    goal: str
    command: str
    error: str
    error_key: str
    times: int
    calls: int
    cleared: bool
    kind: str
    identity: str = Field(index=True)
    trace_id: str
    rejection: str
    hint_id: str
    hint_outcome: str
    excerpt: str
