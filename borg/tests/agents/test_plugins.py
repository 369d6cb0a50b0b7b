"""Real agent CLIs with Borg's plugin, or with a project's committed settings."""

import re
import shutil

import pytest

from borg.integrations.install.plugins import plugin_files
from borg.tests.agents.agents import AGENTS
from borg.tests.agents.desk import CLOSE, ERROR, FIX, Desk, require
from borg.tests.helpers import ROOT

pytestmark = pytest.mark.slow

INSTALL_VERBS = {"claude-code": "install", "codex": "add", "copilot": "install"}
STORE = ".borg"


def desk_with_a_fix(name, folder, make_home):
    require(AGENTS[name].command[0])
    # Some clients paste folders' names into a hook's command.
    desk = Desk(folder / "o'neil & co", AGENTS[name])
    make_home(desk.home / STORE)
    desk.borg("record", "--error", ERROR, "--fix", FIX, store=STORE)
    return desk


def install_plugin(desk, name):
    # A copy of the plugins' files, because a client would copy the whole checkout, .venv included.
    repository = desk.home / "repository"
    for path in plugin_files():
        (repository / path).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(ROOT / path, repository / path)
    if name == "gemini":
        desk.client("extensions", "install", repository, "--consent")
    else:
        desk.client("plugin", "marketplace", "add", repository)
        desk.client("plugin", INSTALL_VERBS[name], "borg@borg")


def fail_once(desk):
    """Asserts that the hint reaches the model, and returns the names under which `borg_get` is offered."""
    before, *_, last = desk.converse(desk.agent.shell(CLOSE), *desk.agent.wait_for_server)
    assert FIX not in before and FIX in last
    return set(re.findall(r'name": "([\w-]*borg_get)"', last))


@pytest.mark.parametrize("name", [*INSTALL_VERBS, "gemini"])
def test_the_plugin_alone_gives_hints_and_tools(name, tmp_path, make_home):
    desk = desk_with_a_fix(name, tmp_path, make_home)
    starts = desk.add_borg_to_path()
    install_plugin(desk, name)
    assert len(fail_once(desk)) == 1
    assert f"mcp in {desk.project}\n" in starts.read_text() and f"hook {name}" in starts.read_text()


@pytest.mark.parametrize("name", ["claude-code", "copilot"])
def test_the_plugin_and_project_settings_double_nothing_beside_an_install(name, tmp_path, make_home):
    desk = desk_with_a_fix(name, tmp_path, make_home)
    starts = desk.add_borg_to_path()
    install_plugin(desk, name)
    desk.borg("install", name, store=STORE)
    desk.borg("install", "--project", name, store=STORE)
    assert fail_once(desk) == {desk.agent.get_tool["name"]}
    assert "hook" not in starts.read_text() and starts.read_text().count("mcp") <= 1


def test_committed_settings_work_for_whoever_has_borg(tmp_path, make_home):
    desk = desk_with_a_fix("opencode", tmp_path, make_home)
    desk.borg("install", "--project", "opencode", store=STORE)
    desk.add_borg_to_path()
    assert len(fail_once(desk)) == 1


def test_committed_settings_are_silent_without_borg(tmp_path):
    """Gemini CLI is the client that asks most of a server."""
    require("gemini")
    desk = Desk(tmp_path, AGENTS["gemini"])
    desk.borg("install", "--project", "gemini")
    assert "borg_get" not in desk.converse(desk.agent.shell(CLOSE))[-1].replace("`borg_get`", "")
    assert "project-level hooks" in desk.output, "the settings were not read"
    # On a busy machine the client's own profiler says that it has "not found" one of its marks.
    said = [line for line in desk.output.splitlines() if not line.startswith("[STARTUP] Cannot measure phase")]
    assert not re.search(r"(?i)MCP issues|hook.*(failed|error)|not found", "\n".join(said)), desk.output
