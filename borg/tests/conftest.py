import os
import shutil

import pytest
from hypothesis import settings

from borg import Borg
from borg.seeds.packs import all_packs, disabled_marker
from borg.tests.helpers import new_session
from borg.tests.postgres import each_database, postgres_url  # noqa: F401

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=100)
settings.load_profile("seeded")

AGENT_SETTINGS = (
    "BORG_",
    "CLAUDE_",
    "CLINE_",
    "CODEX_",
    "COPILOT_",
    "GEMINI_",
    "LOCALAPPDATA",
    "OPENCODE_",
    "VSCODE_",
    "XDG_",
)
SLOW_FIXTURES = {"browser", "postgres_url"}


@pytest.hookimpl(tryfirst=True)  # Before `-m` selects by marker.
def pytest_collection_modifyitems(items):
    """A test is slow if its fixtures start Chromium or PostgreSQL. The SQLite run of `each_database` stays quick."""
    for item in items:
        parameters = item.callspec.params if hasattr(item, "callspec") else {}
        if SLOW_FIXTURES.intersection(item.fixturenames) or parameters.get("each_database") == "postgresql":
            item.add_marker(pytest.mark.slow)


@pytest.fixture(autouse=True)
def home(tmp_path_factory, monkeypatch):
    """A scratch BORG_HOME inside a scratch user folder, so that no test can reach the real ones."""
    user = tmp_path_factory.mktemp("user")
    for name in [name for name in os.environ if name.startswith(AGENT_SETTINGS)]:
        monkeypatch.delenv(name)
    for name in ("HOME", "USERPROFILE", "APPDATA"):
        monkeypatch.setenv(name, str(user))
    monkeypatch.setenv("BORG_HOME", str(user / ".borg"))
    return user / ".borg"


@pytest.fixture(scope="session")
def empty_home_template(tmp_path_factory):
    template = tmp_path_factory.mktemp("template") / ".borg"
    for pack in all_packs(template):
        marker = disabled_marker(template, pack.name)
        marker.parent.mkdir(parents=True, exist_ok=True)
        marker.touch()
    with new_session(template) as session:
        session.open().database.purge()  # The seeds that it began with have left empty pages.
    return template


@pytest.fixture
def make_home(empty_home_template, tmp_path_factory):
    """Makes migrated homes with the shipped seeds disabled, which is quick and keeps them out of answers."""
    return lambda path=None: shutil.copytree(empty_home_template, path or tmp_path_factory.mktemp("other") / ".borg")


@pytest.fixture
def empty_home(home, make_home):
    return make_home(home)


@pytest.fixture
def ready_home(request, empty_home):
    """A home is bound to its database when it is opened, so a test's choice of database has to come first."""
    if "each_database" in request.fixturenames:
        request.getfixturevalue("each_database")
    return empty_home


@pytest.fixture
def borg(ready_home):
    with Borg(ready_home) as opened:
        yield opened


@pytest.fixture
def session(ready_home):
    with new_session(ready_home) as opened:
        yield opened
