"""How traces stand to each other, and what has happened to them."""

from sqlmodel import Field, SQLModel


class Conflict(SQLModel, table=True):
    """An open conflict. Resolving it moves it to `resolutions`."""

    __tablename__ = "conflicts"

    id: str = Field(primary_key=True)
    kind: str
    trace_id: str = Field(index=True)
    challenger_id: str = Field(index=True)
    created_at: str


class Resolution(SQLModel, table=True):
    """A resolved conflict, kept so that it can be undone."""

    __tablename__ = "resolutions"

    id: str = Field(primary_key=True)  # The conflict's.
    kind: str
    trace_id: str
    challenger_id: str
    resolution: str
    created_at: str
    document: str  # The challenger before a merge. Emptied when the merged trace is edited.


class EarlierFix(SQLModel, table=True):
    """A fix that was rewritten. Its ratings and confirmations are filed under this row's id."""

    __tablename__ = "earlier_fixes"

    id: str = Field(primary_key=True)
    trace_id: str = Field(index=True)
    replaced_at: str
    actor: str
    fix: str


class HistoryEvent(SQLModel, table=True):
    __tablename__ = "history"

    trace_id: str = Field(primary_key=True)
    created_at: str = Field(primary_key=True)
    event: str = Field(primary_key=True)
    other_id: str = Field(primary_key=True)
    actor: str


class Attachment(SQLModel, table=True):
    __tablename__ = "attachments"

    trace_id: str = Field(primary_key=True)
    log: str


class Succession(SQLModel, table=True):
    """In one episode, this trace's fix was followed by the error with this key."""

    __tablename__ = "successions"

    trace_id: str = Field(primary_key=True)
    next_key: str = Field(primary_key=True)
    episode: str = Field(primary_key=True)


class Unexamined(SQLModel, table=True):
    """An imported organic trace that has not yet been compared with its neighbours."""

    __tablename__ = "unexamined"

    number: int = Field(primary_key=True)
