import shutil
import subprocess
from contextlib import ExitStack

import pytest

from borg.tests.helpers import new_session
from borg.tests.postgres import unavailable
from borg.tests.sharing.stand_in import standing_in


@pytest.fixture
def server(empty_home):
    """A stand-in that the default home is connected to."""
    with standing_in(empty_home) as running:
        yield running


@pytest.fixture
def other_session(make_home):
    with ExitStack() as stack:
        yield lambda: stack.enter_context(new_session(make_home()))


@pytest.fixture
def repository(tmp_path):
    if not shutil.which("git"):
        unavailable("git is not installed")
    subprocess.run(["git", "init", "-q", "--bare", "-b", "trunk", tmp_path / "team.git"], check=True)
    return tmp_path / "team.git"
