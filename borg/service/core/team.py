"""Where a team plugs into the core operations."""

from __future__ import annotations

from typing import TYPE_CHECKING

from borg.errors import NotFound
from borg.service.core.query import Query
from borg.service.core.results import Result
from borg.store.votes import Vote
from borg.trace.fields import Document

if TYPE_CHECKING:
    from borg.service.core.receipts import Rated, Saved


class Team:
    """The team of a home that has none, which does nothing. service/team/connected.py has the real one.

    The methods that take `missing` are called for an id that is not in the local store, and raise it by default.
    """

    def add_results(self, query: Query, local: list[Result]) -> tuple[list[Result], list[str]]:
        """The local results merged with the team's, and notices about what is missing."""
        return local, []

    def search(self, query: str, limit: int) -> tuple[list[Document] | None, list[str]]:
        """The team's traces that are not stored here, or None without a team, and notices."""
        return None, []

    def get(self, trace_id: str, page: int | None, missing: NotFound) -> Document:
        raise missing

    def get_many(self, trace_ids: list[str]) -> dict[str, Document]:
        """By id, those of the team's traces that can be read now."""
        return {}

    def whole_id(self, trace_id: str, missing: NotFound) -> str:
        raise missing

    def rate(self, vote: Vote, missing: NotFound) -> Rated:
        raise missing

    def queue_saved(self, trace: Document, saved: Saved) -> None:
        """Called inside the transaction that saves a trace."""

    def queue_vote(self, vote: Vote) -> None:
        """Called inside the transaction that saves a vote."""

    def send_queued(self) -> None:
        """Deliver what is queued, if that can be done now. Never called inside a transaction."""
