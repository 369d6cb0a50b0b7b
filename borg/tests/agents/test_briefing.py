"""Real agent CLIs, in a fresh clone with an empty home, are briefed from the repository's files."""

import shutil

import pytest

from borg.tests.agents.agents import AGENTS
from borg.tests.agents.desk import CLOSE, ERROR, FIX, Desk, require
from borg.tests.briefing.projects import Project


def desk_in_a_fresh_clone(name, folder, make_home):
    """A teammate has committed a lesson and the project's settings. Nothing else of theirs is on this desk."""
    require(AGENTS[name].command[0])
    theirs, desk = (Desk(folder / who, AGENTS[name]) for who in ("teammate", "newcomer"))
    make_home(theirs.home / "borg store")
    theirs.borg("lessons", "write", theirs.borg("record", "--error", ERROR, "--fix", FIX)["id"], "--yes")
    theirs.borg("install", "--project", name)
    Project(theirs.project).commit()
    shutil.rmtree(desk.project)
    Project(theirs.project).clone(desk.project)
    shutil.rmtree(folder / "teammate")
    desk.add_borg_to_path()
    assert not (desk.home / ".borg").exists()
    return desk


@pytest.mark.parametrize("name", ["claude-code", "copilot", "gemini", "opencode"])
def test_the_briefing_comes_before_the_first_command(name, tmp_path, make_home):
    desk = desk_in_a_fresh_clone(name, tmp_path, make_home)
    before_first_command, *_ = desk.converse(desk.agent.shell(CLOSE))
    assert f'For \\"{ERROR}\\": {FIX}' in before_first_command


def test_a_subagent_is_briefed_too(tmp_path, make_home):
    desk = desk_in_a_fresh_clone("claude-code", tmp_path, make_home)
    task = {"description": "Close", "prompt": "You are the bookkeeper.", "subagent_type": "general-purpose"}
    turns = desk.converse({"name": "Agent", "args": task})
    subagents = [turn for turn in turns if "You are the bookkeeper." in turn and "Close the books." not in turn]
    assert subagents and FIX in subagents[0]
