"""The web pages, for people with a token."""

from contextlib import AbstractContextManager

from fastapi import FastAPI

from borg.server.pool import Pool
from borg.server.settings import Settings
from borg.service.admin.tokens import Caller
from borg.service.core.workspace import Workspace
from borg.web.access import Visitor
from borg.web.app import create_app
from borg.web.team_access import TeamAccess


def create_pages(pool: Pool, settings: Settings) -> FastAPI:
    return create_app(TeamAccess(_Team(pool, settings)))


class _Team:
    def __init__(self, pool: Pool, settings: Settings) -> None:
        self._pool, self.refused = pool, settings.refused

    def workspace(self, name: str) -> AbstractContextManager[Workspace]:
        return self._pool.lend("ui", name)

    def identify(self, token: str) -> Visitor | None:
        return _as_visitor(self._pool.authenticate(token))

    def visitor(self, token_id: str) -> Visitor | None:
        return _as_visitor(self._pool.holder_of(token_id))


def _as_visitor(caller: Caller | None) -> Visitor | None:
    return Visitor(caller.name, caller.role.value, caller.token_id) if caller else None
