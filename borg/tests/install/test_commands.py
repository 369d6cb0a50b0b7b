"""The commands that `borg install` and the plugins write, run by a real shell with Borg present, moved or absent."""

import json
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from borg.integrations.hooks.wiring import HOOKS
from borg.integrations.install.doctor import check_wiring
from borg.integrations.install.launch import Launch
from borg.integrations.install.plugins import plugin_files
from borg.integrations.install.portable import PortableLaunch
from borg.tests.helpers import ROOT
from borg.tests.install.samples import load, put, snapshot

PROJECT_CLIENTS = [*HOOKS, "vscode"]
PLUGIN_HOOKS = {
    "claude-code": "plugin/claude-code/hooks.json",
    "codex": "plugin/codex/hooks.json",
    "copilot": "plugin/copilot/hooks.json",
    "gemini": "hooks/hooks.json",
}


@pytest.fixture(autouse=True)
def project(tmp_path, monkeypatch):
    folder = put(tmp_path / "shop/.git/HEAD", "").parents[1]
    monkeypatch.chdir(folder)
    for name in ("CLAUDE_PROJECT_DIR", "COPILOT_PROJECT_DIR"):
        monkeypatch.setenv(name, str(folder))
    # BorgBackup, which must never be started.
    put(tmp_path / "bin/borg", "#!/bin/sh\necho backup\n").chmod(0o755)
    return folder


def add_program(folder):
    """A stand-in for Borg that shows its arguments and input."""
    put(folder / "borg-traces", '#!/bin/sh\necho "$@" "$(cat)"\n').chmod(0o755)


def output_of(command, text="payload"):
    words = ["sh", "-c", command] if isinstance(command, str) else command
    done = subprocess.run(words, input=text, capture_output=True, text=True, timeout=60)
    assert (done.returncode, done.stderr) == (0, "")
    return done.stdout.strip()


def plugin_hook(agent):
    return load(ROOT / PLUGIN_HOOKS[agent])["hooks"]["SessionStart"][0]["hooks"][0]["command"]


def plugin_server(agent):
    path = "gemini-extension.json" if agent == "gemini" else f"plugin/{agent}/mcp.json"
    [server] = load(ROOT / path)["mcpServers"].values()
    return [server["command"], *server["args"]]


@pytest.mark.parametrize("python", ["/gone/python", "/bin/false"], ids=["interpreter gone", "Borg uninstalled"])
def test_a_hook_whose_installation_has_gone_is_silent_or_uses_the_program_on_path(python, tmp_path):
    command = Launch(python, {"BORG_HOME": "/some where"}).hook("codex")
    assert output_of(command) == ""
    put(tmp_path / "bin/borg-traces", '#!/bin/sh\necho "$BORG_HOME" "$@" "$(cat)"\n').chmod(0o755)
    assert output_of(command) == "/some where hook codex payload"


def test_doctor_says_when_the_program_on_path_stands_in(run, user, tmp_path, empty_home):
    run("install", "cursor")
    (user / ".cursor/mcp.json").unlink()
    path = user / ".cursor/hooks.json"
    put(path, path.read_text().replace(sys.executable, "/gone/python"))
    (tmp_path / "bin/borg-traces").symlink_to(Path(sys.executable).with_name("borg-traces"))
    [check] = [check for check in check_wiring() if check.name == "cursor hooks"]
    assert check.level == "warning" and "stands in" in check.detail and "/gone/python" in check.detail


def test_project_settings_hold_nothing_of_this_machine(run, user, project, monkeypatch):
    before = snapshot(project)
    monkeypatch.setenv("BORG_HOME", str(user / ".borg/elsewhere"))
    steps = " ".join(run("install", "--project", *PROJECT_CLIENTS)["to_do"])
    assert "until borg-traces is on PATH" in steps and "Set BORG_HOME" in steps
    written = b"".join(filter(None, snapshot(project).values())).decode()
    assert all(f"borg hook {agent}" in written for agent in HOOKS)
    assert not any(str(path) in written for path in (sys.prefix, ROOT, user, project))
    assert not list(project.rglob("SKILL.md"))
    assert "hooks" in load(project / ".claude/settings.json") and snapshot(user) == {}
    assert {check.level for check in check_wiring()} == {"warning"}
    run("uninstall", "--project")
    assert snapshot(project) == before


def test_local_settings_are_made_fit_to_share(run, project):
    run("install", "--project", "--local", "gemini")
    run("install", "--project", "gemini")
    assert sys.executable not in (project / ".gemini/settings.json").read_text()
    assert "--project" in run("install", "--local", status=1)["stderr"]


@pytest.mark.parametrize("agent", HOOKS)
def test_a_shared_hook_is_silent_without_borg_and_yields_to_the_users_own(run, user, agent):
    command = PortableLaunch().hook(agent)
    assert output_of(command) == ""
    add_program(user / ".local/bin")
    assert output_of(command) == f"hook {agent} payload"
    run("install", agent)
    assert output_of(command) == ""


def test_a_shared_server_has_no_tools_without_borg(tmp_path):
    requests = [{"id": 0, "method": "initialize"}, {"method": "notifications/initialized"}, {"id": 12, "method": "x"}]
    replies = output_of(PortableLaunch().server, "".join(json.dumps(request) + "\n" for request in requests))
    assert [(reply["id"], reply["result"]["tools"]) for reply in map(json.loads, replies.split())] == [
        (0, []),
        (12, []),
    ]
    add_program(tmp_path / "bin")
    assert output_of(PortableLaunch().server) == "mcp payload"


def test_the_committed_plugin_files_are_current():
    stale = [name for name, content in plugin_files().items() if (ROOT / name).read_text() != content]
    assert not stale, "run scripts/build_plugins.py"


@pytest.mark.parametrize("scope", [[], ["--project"]], ids=["user", "project"])
@pytest.mark.parametrize("agent", PLUGIN_HOOKS)
def test_a_plugins_hook_yields_to_installed_settings(run, tmp_path, agent, scope):
    assert list(load(ROOT / PLUGIN_HOOKS[agent])["hooks"]) == [hook.event for hook in HOOKS[agent]]
    assert output_of(plugin_hook(agent)) == ""
    add_program(tmp_path / "bin")
    assert output_of(plugin_hook(agent)) == f"hook {agent} payload"
    run("install", agent, *scope)
    assert output_of(plugin_hook(agent)) == ""


@pytest.mark.parametrize("scope", [[], ["--project"]], ids=["user", "project"])
@pytest.mark.parametrize("agent", ["claude-code", "copilot", "gemini"])
def test_a_plugins_server_yields_to_installed_settings(run, tmp_path, agent, scope):
    missing = subprocess.run(plugin_server(agent), input="", capture_output=True, text=True)
    assert missing.returncode == 127 and "uv tool install" in missing.stderr
    add_program(tmp_path / "bin")
    assert output_of(plugin_server(agent)) == "mcp payload"
    run("install", agent, *scope)
    assert json.loads(output_of(plugin_server(agent), '{"id":1}\n'))["result"]["tools"] == []


def test_doctor_knows_a_client_that_has_only_the_plugin(user, tmp_path, empty_home, monkeypatch):
    monkeypatch.delenv("COPILOT_PROJECT_DIR")
    put(user / ".claude/settings.json", '{"enabledPlugins": {"borg@borg": true}}')
    assert [(check.name, check.level) for check in check_wiring()] == [("claude-code plugin", "warning")]
    shutil.copy(Path(sys.executable).with_name("borg-traces"), tmp_path / "bin")
    assert [(check.name, check.level) for check in check_wiring()] == [("claude-code plugin", "ok")]
