"""The web pages, for people with a token."""

from contextlib import AbstractContextManager

from starlette.applications import Starlette

from borg.server.pool import Pool
from borg.server.settings import Settings
from borg.service.core.caller import EntryPoint
from borg.service.session import Session
from borg.web.app import create_app
from borg.web.team_access import TeamAccess


def create_pages(pool: Pool, settings: Settings) -> Starlette:
    def lend(name: str) -> AbstractContextManager[Session]:
        return pool.lend(EntryPoint.UI, name)

    return create_app(TeamAccess(lend, pool.lend_to_server, settings.refused))
