import pytest

from borg.tests.helpers import new_session
from borg.tests.postgres import each_database  # noqa: F401
from borg.tests.web.running import Visitor, local_dashboard


@pytest.fixture
def store(each_database, empty_home):  # noqa: F811
    """A session on each database in turn."""
    with new_session(empty_home) as opened:
        yield opened


@pytest.fixture
def address(empty_home):
    """List it after `store`, which chooses the database."""
    with local_dashboard(empty_home) as printed:
        yield printed


@pytest.fixture
def owner(address):
    visitor = Visitor(address)
    yield visitor
    visitor.http.close()
