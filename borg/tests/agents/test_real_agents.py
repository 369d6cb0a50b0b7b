"""Real agent CLIs after `borg install`."""

import pytest

from borg.tests.agents.agents import AGENTS
from borg.tests.agents.desk import CLOSE, ERROR, FIX, Desk, require

pytestmark = pytest.mark.slow


@pytest.mark.parametrize("name", AGENTS)
def test_a_fix_from_one_conversation_reaches_the_model_in_the_next(name, tmp_path, make_home):
    agent = AGENTS[name]
    require(agent.command[0])
    desk = Desk(tmp_path, agent)
    assert desk.borg("install", name)["ok"]
    assert desk.borg("observe", ERROR)["status"] == "no_match", "a seed knows the error"

    first = desk.converse(*map(agent.shell, (CLOSE, FIX, CLOSE)))
    assert ERROR in first[1] and FIX not in first[1] and "Books closed" in first[3]
    [trace] = desk.borg("observe", ERROR)["results"]
    assert trace["source_tier"] == "real" and FIX in trace["fix"]

    (desk.project / "calendar.dat").unlink()
    get = agent.get_tool | {"args": {"id": trace["id"]}}
    before, after, *_, last = desk.converse(agent.shell(CLOSE), *agent.wait_for_server, get)
    assert trace["id"] not in before and FIX not in before
    assert trace["id"] in after and FIX in after
    assert agent.skill_listing is None or agent.skill_listing in before
    for tool in ("borg_observe", "error_lookup", "borg_rate", "borg_record", "borg_get"):
        assert agent.tool_listing.format(tool) in last
    assert "approach_summary" in last and "approach_summary" not in after, "borg_get gave no trace"
    assert not (desk.home / ".borg").exists()
    assert not (desk.home / "borg store/faults.jsonl").exists()

    # The transcripts that the agent wrote teach the same fix, and do not count twice beside the hooks.
    make_home(desk.home / "other store")
    learned = desk.borg("learn", store="other store")
    assert (learned["runs"], learned["created"]) == (2, 1)
    assert FIX in learned["traces"][0]["approach_summary"]
    again = desk.borg("learn")
    assert (again["created"], again["merged"], again["unchanged"]) == (0, 0, 1)
