"""Real agent CLIs, in a fresh clone with an empty home, are briefed from the repository's files."""

import shutil

import pytest

from borg.tests.agents.agents import AGENTS, PROMPT
from borg.tests.agents.desk import CLOSE, ERROR, FIX, Desk, require
from borg.tests.briefing.projects import Project

pytestmark = pytest.mark.slow

TASK = "You are the bookkeeper."
SUBAGENT_CALLS = {
    "claude-code": [{"name": "Agent", "args": {"description": "Close", "prompt": TASK}}],
    # Codex does not wait for a subagent. Whichever of the two asks first gets the command.
    "codex": [
        {"namespace": "multi_agent_v1", "name": "spawn_agent", "args": {"message": TASK}},
        *[AGENTS["codex"].shell("sleep 5")] * 6,
    ],
}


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
    if name == "codex":  # It reads a project's settings once the user has said that they trust the folder.
        with open(desk.home / ".codex/config.toml", "a") as settings:
            settings.write(f'\n[projects."{desk.project}"]\ntrust_level = "trusted"\n')
    assert not (desk.home / ".borg").exists()
    return desk


@pytest.mark.parametrize("name", ["claude-code", "codex", "copilot", "gemini", "opencode"])
def test_the_briefing_comes_before_the_first_command(name, tmp_path, make_home):
    desk = desk_in_a_fresh_clone(name, tmp_path, make_home)
    before_first_command, *_ = desk.converse(desk.agent.shell(CLOSE))
    assert f'For \\"{ERROR}\\": {FIX}' in before_first_command


@pytest.mark.parametrize("name", SUBAGENT_CALLS)
def test_a_subagent_is_briefed_too(name, tmp_path, make_home):
    turns = desk_in_a_fresh_clone(name, tmp_path, make_home).converse(*SUBAGENT_CALLS[name])
    of_subagent = [turn for turn in turns if TASK in turn and PROMPT not in turn]
    assert of_subagent and of_subagent[0].count(FIX) == 1
