"""The REST API. Docstrings here are its OpenAPI descriptions."""

from contextlib import AbstractContextManager
from datetime import UTC, datetime
from typing import Annotated, Any, Literal

from fastapi import APIRouter, Body, Depends
from fastapi.security import HTTPBearer
from pydantic import AwareDatetime, BaseModel, Field, StrictBool

from borg.server.pool import TOKEN_HOLDER, Pool
from borg.server.settings import WRITES, Operation, Settings
from borg.service.admin import remote
from borg.service.admin.tokens import Role
from borg.service.core import search
from borg.service.core.caller import EntryPoint
from borg.service.core.limits import MAX_NOTE_CHARS, MAX_RESULTS
from borg.service.core.rate import EXPLICIT
from borg.service.core.receipts import Rated, Saved
from borg.service.core.results import Lookup
from borg.service.session import Session
from borg.trace.fields import MAX_ID_LENGTH

Id = Annotated[str, Field(max_length=MAX_ID_LENGTH)]
Note = Annotated[str, Field(max_length=MAX_NOTE_CHARS)]
Moment = Annotated[AwareDatetime, Field(gt=datetime(1970, 1, 1, tzinfo=UTC))]


class Question(BaseModel):
    text: str = Field(description="The error as printed, or its decisive messages")
    project_id: Id | None = Field(None, description="Admits the traces that are scoped to this project")
    environment: dict[str, str] | None = Field(None, max_length=50, examples=[{"os": "linux", "python": "3.12"}])
    limit: int = Field(MAX_RESULTS, ge=1, description="At most 5 results are given")
    plan: Note | None = Field(None, description="A fix that you mean to try")


class Rating(BaseModel):
    trace_id: Id
    helpful: StrictBool
    weight: float = Field(EXPLICIT, gt=0, le=EXPLICIT, description="Below 1 for a vote inferred from an outcome")
    comment: Note | None = None
    lookup_id: Id | None = None
    at: Moment | None = Field(None, description="When it was cast; an older vote never replaces a newer one")


class Person(BaseModel):
    name: str
    role: Role


class Deleted(BaseModel):
    id: str
    status: str = Field(description="forgotten, or absent if there was nothing to delete")


class Problem(BaseModel):
    detail: str


def build_router(pool: Pool, settings: Settings) -> APIRouter:
    router = APIRouter(
        # The guard has checked the token; this only declares it.
        dependencies=[Depends(HTTPBearer(auto_error=False))],
        responses={"4XX": {"model": Problem}, 503: {"model": Problem}},
    )

    def permitted(operation: Operation, project_id: str = "") -> AbstractContextManager[Session]:
        settings.require(TOKEN_HOLDER.get().role, operation)
        return pool.lend(EntryPoint.HTTP, writing=operation in WRITES, project_id=project_id)

    @router.get("/v1/me")
    def me() -> Person:
        """Whose token this is. An answer also shows that the database is reachable."""
        return Person(name=TOKEN_HOLDER.get().name, role=TOKEN_HOLDER.get().role)

    @router.post("/v1/lookups")
    def look_up(question: Question) -> Lookup:
        """What fixed this error before, and what did not."""
        with permitted(Operation.LOOKUP, question.project_id or "") as session:
            return session.lookup(
                question.text, limit=question.limit, plan=question.plan or "", environment=question.environment
            )

    @router.post("/v1/traces")
    def record(trace: Annotated[dict[str, Any], Body(description="A trace in Borg's trace format")]) -> Saved:
        """Share a trace in your name. Sending one id again changes nothing."""
        with permitted(Operation.RECORD) as session:
            return remote.share(session.open(), trace)

    @router.put("/v1/traces/{id:path}")
    def correct(id: str, trace: Annotated[dict[str, Any], Body(description="The whole trace, corrected")]) -> Saved:
        """Correct a trace of your own, or share it if it is new. Another fix starts without votes."""
        with permitted(Operation.RECORD) as session:
            may_edit = settings.allows(TOKEN_HOLDER.get().role, Operation.EDIT)
            return remote.correct(session.open(), id, trace, may_edit=may_edit)

    @router.get("/v1/traces/{id:path}")
    def get(id: str, page: int | None = None) -> dict[str, Any]:
        """A whole trace, or one page of its attached log."""
        with permitted(Operation.GET) as session:
            return session.get(id, page)

    @router.delete("/v1/traces/{id:path}")
    def delete(id: str) -> Deleted:
        """Forget a trace of your own or, as an admin, any. Repeating it is harmless."""
        with permitted(Operation.DELETE) as session:
            return Deleted(
                id=id, status=remote.retract(session.open(), id, is_admin=TOKEN_HOLDER.get().role is Role.ADMIN)
            )

    @router.post("/v1/ratings")
    def rate(rating: Rating) -> Rated:
        """Say whether a trace helped. A person has one vote on each trace."""
        with permitted(Operation.RATE) as session:
            return remote.vote(
                session.open(),
                rating.trace_id,
                rating.helpful,
                weight=rating.weight,
                comment=rating.comment or "",
                lookup_id=rating.lookup_id,
                at=rating.at,
            )

    @router.get("/v1/search")
    def find(
        q: str = "",
        project: str = "",
        technology: str = "",
        author: str = "",
        tier: Literal["real", "synthetic"] | None = None,
        since: str = "",
        until: str = "",
        project_id: Id = "",
        typos: bool = False,
        detail: search.Detail = "summary",
        limit: int = 10,
        offset: int = 0,
    ) -> dict[str, Any]:
        """Search by words, as `borg search` does. `project_id` admits the traces that are scoped to that project."""
        with permitted(Operation.SEARCH, project_id) as session:
            here = session.caller.project_id
            filters = search.Filters(project, technology, author, tier, since, until, asking_from=here)
            return search.search(session.open(), q, filters, limit=limit, offset=offset, detail=detail, typos=typos)

    return router
