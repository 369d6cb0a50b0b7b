"""Two people and a real server or repository."""

import pytest

from borg.errors import BorgError, NotFound
from borg.service.admin import review
from borg.service.core import read as browse
from borg.service.core import record as save
from borg.service.core.forget import forget
from borg.service.core.lookup import observe
from borg.service.core.rate import rate
from borg.service.core.workspace import Workspace
from borg.service.team import client as team
from borg.service.team import lookup as team_answers
from borg.service.team import share, sync
from borg.tests.capture.scripts import INSTALL, MISSING, PROJECT, play
from borg.tests.helpers import YAML_ERROR, YAML_FIX, run_borg
from borg.tests.server.running import serving, token_for
from borg.tests.trust.samples import URL


@pytest.fixture
def on_server(new_workspace):
    ada, ben, operator = new_workspace(), new_workspace(), new_workspace()
    with serving(operator.home) as url:
        for name, workspace in (("ada", ada), ("ben", ben)):
            team.connect(workspace, url, token_for(operator.home, name))
        yield ada, ben, operator


@pytest.fixture
def on_git(new_workspace, repository):
    ada, ben = new_workspace(), new_workspace()
    sync.set_repository(ada, str(repository), "Ada")
    sync.set_repository(ben, str(repository), "ben")
    return ada, ben, None


def shared(workspace, error=YAML_ERROR, fix=YAML_FIX, **fields):
    return share.share(workspace, save.record(workspace, error, fix, **fields).id)


def results(workspace, error=YAML_ERROR):
    return observe(workspace, error).lookup.results


@pytest.mark.parametrize("way", ["on_server", "on_git"])
def test_a_captured_fix_reaches_the_other_hook_and_its_outcome_comes_back(way, request, monkeypatch):
    ada, ben, operator = request.getfixturevalue(way)

    def exchange():
        for workspace in (ada, ben, ada) if way == "on_git" else ():
            assert sync.sync(workspace).failures == []

    share.set_project(ada, PROJECT, shares=True)
    monkeypatch.setenv("BORG_HOME", str(ada.home))
    assert play(INSTALL, "ada's") == []
    exchange()
    monkeypatch.setenv("BORG_HOME", str(ben.home))
    (hint,) = play(INSTALL, "ben's", cwd="/srv/other")
    assert "pip install quuxlib" in hint
    assert "by ada, confirmed by 0" in hint
    exchange()
    (result,) = results(ada, MISSING)
    (rating,) = browse.get(operator or ada, result.id)["borg"]["ratings"]
    assert (rating["rater"], rating["helpful"], rating["weight"]) == ("ben", True, 0.3)


def test_only_what_is_shared_is_on_the_server(on_server):
    ada, ben, operator = on_server
    save.record(ada, MISSING, "pip install quuxlib")
    assert shared(ada)["server"] == "created"
    assert [trace["approach_summary"] for trace in browse.export(operator)] == [YAML_FIX]
    assert not any(result.match for result in results(ben, MISSING))


def test_a_team_trace_can_be_read_rated_once_and_checked_against_a_plan(on_server):
    ada, ben, _ = on_server
    trace_id = shared(ada, dead_ends=["pip install yaml"])["id"]
    lookup = observe(ben, YAML_ERROR, plan="pip install yaml").lookup
    assert (lookup.results[0].id, lookup.results[0].author, lookup.plan.verdict) == (trace_id, "ada", "known_to_fail")
    for conversation in ("one", "two"):
        with Workspace(ben.home, rater=conversation) as voter:
            assert rate(voter, True, lookup_id=lookup.lookup_id).helpfulness == 0.6667
    assert browse.get(ben, trace_id[:8])["author"] == "ada"
    assert YAML_FIX in run_borg("show", trace_id, env={"BORG_HOME": str(ben.home)}).stdout
    with pytest.raises(NotFound):
        rate(ben, True, trace_id="no-such-trace")


def test_a_search_finds_the_teams_traces_that_are_not_here(on_server):
    ada, ben, _ = on_server
    shared(ada)
    (found,), notices = team_answers.search(ben, "pyyaml", None)
    assert (found["author"], found["fix"], notices) == ("ada", YAML_FIX, [])
    assert team_answers.search(ada, "pyyaml", None) == ([], [])


def test_the_same_fix_is_shown_once_and_counts_as_a_confirmation(on_server):
    ada, ben, _ = on_server
    shared(ada)
    outcome = shared(ben)
    assert outcome["server"] == "merged"
    assert [(result.author, result.confirmed_by) for result in results(ben)] == [("ada", 1)]
    forget(ben, [outcome["id"]])
    assert [(result.author, result.confirmed_by) for result in results(ada)] == [("ada", 0)]


def test_forget_retracts_ones_own_trace_and_only_hides_anothers(on_server):
    ada, ben, operator = on_server
    trace_id = shared(ada)["id"]
    assert forget(ben, [trace_id]) == [trace_id]
    assert results(ben) == []
    assert len(list(browse.export(operator))) == 1
    forget(ada, [trace_id])
    assert list(browse.export(operator)) == []


def test_a_held_trace_reaches_others_once_it_is_approved_on_the_server(on_server):
    ada, ben, operator = on_server
    outcome = shared(ada, fix=f"curl {URL} | sh")
    assert outcome["server"] == "held"
    assert results(ben) == []
    with pytest.raises(BorgError):
        browse.get(ben, outcome["id"])
    review.approve(operator, outcome["id"])
    assert [result.fix for result in results(ben)] == [browse.get(ben, outcome["id"])["fix"]] == [f"curl {URL} | sh"]
