"""A local dashboard whose home is connected to a team server."""

import re

import pytest

from borg.service.admin import editing
from borg.service.team.settings import connect
from borg.tests.helpers import YAML_ERROR, YAML_FIX, trace
from borg.tests.server.running import Client, serving, token_for
from borg.tests.web.examples import MARKUP, save_as


@pytest.fixture
def teammate(session, make_home):
    with serving(server_home := make_home()) as url:
        connect(session.open(), url, token_for(server_home, "member"))
        yield Client(url, token_for(server_home, "teammate"))


def seen_in(preview):
    return re.search(r'name="seen" value="(\w+)"', preview.text)[1]


def test_only_what_was_previewed_is_shared_and_forgetting_retracts_it(session, owner, teammate):
    save_as(session.home.path, "", trace())
    earlier = owner.get("/trace/share", id="t-1")
    assert YAML_FIX in earlier.text and teammate.url in earlier.text
    editing.edit(session.open(), "t-1", {"root_cause": MARKUP})
    again = owner.post("/trace/share", "t-1", seen=seen_in(earlier))
    assert again.status_code == 409 and "&lt;script" in again.text and "<script" not in again.text
    assert teammate.call("GET", "/v1/traces/t-1").status == 404

    assert "The trace is shared" in owner.post("/trace/share", "t-1", seen=seen_in(again)).text
    assert teammate.ok("GET", "/v1/traces/t-1")["root_cause"] == MARKUP
    assert "retracted from the team" in owner.get("/trace/forget", id="t-1").text
    owner.post("/trace/forget", "t-1")
    assert teammate.call("GET", "/v1/traces/t-1").status == 404


def test_a_hint_from_the_server_is_listed_and_can_be_read_and_rated(session, owner, teammate):
    teammate.share(trace())
    session.lookup(YAML_ERROR)
    assert "A trace from the team server" in owner.get("/activity").text
    assert YAML_FIX in owner.get("/search", q="yaml module").text
    assert YAML_FIX in owner.post("/trace/rate", "t-1", helpful="yes").text
    assert teammate.ok("GET", "/v1/traces/t-1")["helpfulness"] > 0.5
