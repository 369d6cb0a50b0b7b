import pytest

from borg.service.briefing.briefing import prepare
from borg.tests.briefing.projects import Project
from borg.tests.helpers import new_session


@pytest.fixture
def shop(tmp_path, ready_home):
    return Project(tmp_path / "shop")


@pytest.fixture
def owner(shop):
    """The owner's session in the project."""
    with new_session(entry_point="cli", folder=str(shop.root)) as session:
        yield session


@pytest.fixture
def standings(owner):
    return lambda: list(prepare(owner.open()).standings)
