from contextlib import ExitStack

import pytest

from borg.tests.server.running import Client, serving, token_for

PEOPLE = {"ada": "write", "bob": "write", "rita": "read", "root": "admin"}


class Team:
    """A running server, with a client for each of PEOPLE and one without a token."""

    def __init__(self, home, url):
        self.home, self.url, self.stranger = home, url, Client(url)
        for name, role in PEOPLE.items():
            setattr(self, name, self.join(name, role))

    def join(self, name, role="write"):
        return Client(self.url, token_for(self.home, name, role))


@pytest.fixture
def start(empty_home):
    with ExitStack() as stack:
        yield lambda **options: Team(empty_home, stack.enter_context(serving(empty_home, **options)))


@pytest.fixture
def team(start):
    return start()
