"""A real PostgreSQL for tests. Import the fixtures: `from borg.tests.postgres import each_database, postgres_url`.

BORG_TEST_POSTGRES names a server on which the user may create databases; without it a throwaway one is started.
"""

import os
from contextlib import ExitStack

import pytest

from borg.errors import BorgError
from borg.store.postgres_url import open_postgres

# Read now, as every test's environment is cleared of Borg's variables.
GIVEN = os.environ.get("BORG_TEST_POSTGRES")


def unavailable(reason):
    (pytest.fail if os.environ.get("CI") else pytest.skip)(reason)


def start_scratch(stack, initdb=None):
    """A server of the test's own, which it may restart."""
    from borg.bench.scratch_postgres import ScratchPostgres

    try:
        return stack.enter_context(ScratchPostgres(initdb))
    except BorgError as error:
        return unavailable(str(error))


def shared_server(config):
    """The URL of an empty server and of a migrated database on it. Each module that imports a fixture gets its own
    copy of that fixture, so what is shared is kept with pytest's configuration."""
    if not hasattr(config, "borg_postgres"):
        try:
            import psycopg  # noqa: F401
        except ImportError:
            unavailable("psycopg is not installed")
        from borg.bench.scratch_postgres import scratch_database

        stack = ExitStack()
        config.add_cleanup(stack.close)
        server = GIVEN or start_scratch(stack).url
        template = stack.enter_context(scratch_database(server))
        open_postgres(template, 10).close()
        config.borg_postgres = server, template
    return config.borg_postgres


def new_database(request, *, migrated=True):
    """The URL of a database that is dropped after the test."""
    server, template = shared_server(request.config)
    from borg.bench.scratch_postgres import scratch_database

    stack = ExitStack()
    request.addfinalizer(stack.close)
    return stack.enter_context(scratch_database(server, template if migrated else None))


@pytest.fixture
def postgres_url(request):
    """A migrated, empty database."""
    return new_database(request)


@pytest.fixture(params=["sqlite", "postgresql"])
def each_database(request, empty_home, monkeypatch):
    """Runs the test twice. Workspaces and `borg` commands on the default home use that database."""
    if request.param == "postgresql":
        monkeypatch.setenv("BORG_DATABASE", new_database(request))
    return request.param
