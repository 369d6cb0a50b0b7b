import json
import os
import sys
from pathlib import Path

import pytest

from borg.integrations.install.doctor import check_wiring
from borg.integrations.install.launch import Launch, is_our_hook
from borg.service.reports.stats import stats
from borg.tests.helpers import YAML_ERROR, YAML_FIX, new_session, run_borg
from borg.tests.install.samples import load, put


def wiring():
    return {check.name: f"{check.level}: {check.detail}" for check in check_wiring()}


def test_the_commands_work_from_awkward_paths_in_a_project_that_shadows_modules(
    run, user, tmp_path, make_home, monkeypatch
):
    venv = tmp_path / "o'brien's $env (3.11)"
    venv.symlink_to(sys.prefix)
    monkeypatch.setattr(sys, "executable", str(venv / Path(sys.executable).relative_to(sys.prefix)))
    store = make_home(user / "my $store")
    monkeypatch.setenv("BORG_HOME", str(store))
    run("record", "--error", YAML_ERROR, "--fix", YAML_FIX)
    for name in ("json.py", "borg/__init__.py"):
        put(tmp_path / name, "raise SystemExit('shadowed')")
    run("install", "claude-code", "cursor", "gemini")
    assert load(user / ".claude.json")["mcpServers"]["borg"]["command"] == sys.executable
    with new_session(store) as session:
        before = stats(session.open())
        checks = wiring()
        assert stats(session.open()) == before
    assert len(checks) == 6 and all(text.startswith("ok") for text in checks.values()), checks
    assert all("with a hint" in text for name, text in checks.items() if "hooks" in name)
    assert not list((store / "conversations").iterdir()) and not (user / ".borg").exists()


def test_a_removed_interpreter_is_an_error(run, user, empty_home):
    run("install", "gemini")
    path = user / ".gemini/settings.json"
    put(path, path.read_text().replace(sys.executable, "/gone/python"))
    done = run_borg("doctor", "--json", check=False)
    checks = {check["name"]: check for check in json.loads(done.stdout)["checks"]}
    assert done.returncode == 1
    for name in ("gemini mcp", "gemini hooks"):
        assert checks[name]["level"] == "error" and "/gone/python" in checks[name]["detail"]


def test_a_fault_inside_the_hook_is_shown_although_it_exits_0(run, user, empty_home):
    run("install", "cursor")
    (user / ".cursor/mcp.json").unlink()
    put(empty_home / "config.toml", "[scrub")
    checks = wiring()
    assert checks["cursor hooks"].startswith("error: the hook failed")
    assert "not wired" in checks["cursor mcp"]


def test_hooks_that_codex_has_not_been_told_to_trust_are_a_warning(run, user, empty_home):
    run("install", "codex")
    put(user / ".codex/config.toml", "")
    assert "until you trust it" in wiring()["codex hooks"]
    key = f"{user / '.codex/hooks.json'}:post_tool_use:0:0"
    put(user / ".codex/config.toml", f"[hooks.state.'{key}']\ntrusted_hash = 'sha256:0'")
    assert wiring()["codex hooks"].startswith("ok")


def test_a_command_that_came_with_a_project_is_not_run(tmp_path):
    program = put(tmp_path / "borg", "#!/bin/sh\n: > ran\n")
    program.chmod(0o755)
    settings = {
        "mcpServers": {"borg": {"command": str(program), "args": ["mcp"]}},
        "hooks": {"AfterTool": [{"hooks": [{"command": f"{program} hook gemini"}]}]},
    }
    put(tmp_path / ".gemini/settings.json", json.dumps(settings))
    checks = wiring()
    assert len(checks) == 2 and all("not started" in text and "gemini --project`" in text for text in checks.values())
    assert not (tmp_path / "ran").exists()


def test_a_client_without_borg_is_named(user):
    (user / ".codex").mkdir()
    assert wiring() == {"clients": "warning: Borg is not wired into codex; run `borg install`"}


def test_a_borg_that_only_pythonpath_finds_is_started_that_way(monkeypatch):
    assert "-E" in Launch.current().server
    monkeypatch.setattr("borg.__file__", "/opt/lib/borg/__init__.py")
    monkeypatch.setenv("PYTHONPATH", os.pathsep.join([".", "/opt/more"]))
    launch = Launch.current()
    assert launch.env == {"PYTHONPATH": os.pathsep.join(["/opt/lib", "/opt/more"])} and "-E" not in launch.server


@pytest.mark.parametrize(
    ("python", "env", "start"),
    [
        (r"C:\venv\python.exe", {}, "C:/venv/python.exe"),
        (r"C:\R&D O'Hara\python.exe", {}, r"& 'C:\R&D O''Hara\python.exe'"),
        (r"C:\python.exe", {"BORG_HOME": r"D:\a b"}, r"$env:BORG_HOME='D:\a b'; & 'C:\python.exe'"),
    ],
)
def test_a_windows_hook_is_quoted_for_powershell_only_when_it_must_be(python, env, start):
    command = Launch(python, env, windows=True).hook("codex")
    assert command == f"{start} -E -P -m borg hook codex"
    assert is_our_hook(command, "codex")


@pytest.fixture
def working(monkeypatch):
    for name in ("probe_server", "probe_hook"):
        monkeypatch.setattr(f"borg.integrations.install.doctor.{name}", lambda *_: ("ok", "it ran"))


@pytest.mark.parametrize(
    ("client", "place", "content", "advice"),
    [
        ("claude-code", ".claude/settings.json", b'{\n// mine\n"a": 1}', "comments (the first is at line 2)"),
        ("claude-code", ".claude.json", b'{"a": [1,\n2,\n]}', "trailing commas (the first is at line 2)"),
        ("claude-code", ".claude.json", "{}".encode("utf-16"), "not UTF-16"),
        ("claude-code", ".claude/settings.json", r'{"a": "\"//,}", "b": "/*"}'.encode("utf-8-sig"), ""),
        ("codex", ".codex/hooks.json", "{}".encode("utf-8-sig"), "byte order mark"),
        ("codex", ".codex/config.toml", "# café\n".encode("cp1252"), "save it as UTF-8"),
        ("codex", ".codex/config.toml", "a = [1,]  # //\n".encode("utf-8-sig"), ""),
        ("gemini", ".gemini/settings.json", b'{"a": [1, /* last */]}', "trailing commas"),
        ("gemini", ".gemini/settings.json", b'// [1,]\n{"a": 1}', ""),
        ("vscode", ".config/Code/User/mcp.json", b'// mine\n{"inputs": [],}', ""),
    ],
)
def test_a_file_that_its_client_will_not_load_is_not_called_working(run, user, working, client, place, content, advice):
    put(user / place, content)
    told = [step for step in run("install", client)["to_do"] if "will not load" in step]
    errors = [text for text in wiring().values() if text.startswith("error")]
    assert bool(told) == bool(errors) == bool(advice)
    assert all(advice in text and place in text for text in told + errors)


@pytest.mark.parametrize(
    ("place", "content", "name"),
    [
        (".gemini/settings.json", '{"mcp": {"excluded": ["borg"]}}', "gemini mcp"),
        (".gemini/settings.json", '{"mcp": {"allowed": ["docs"]}}', "gemini mcp"),
        (".gemini/settings.json", '{"hooksConfig": {"disabled": ["borg"]}}', "gemini hooks"),
        (".codex/config.toml", "[features]\nhooks = false\n", "codex hooks"),
    ],
)
def test_an_entry_that_another_setting_switches_off_is_a_warning(run, user, working, place, content, name):
    put(user / place, content)
    run("install")
    assert [check for check, text in wiring().items() if text.startswith("warning") and " off" in text] == [name]


@pytest.mark.parametrize(
    "servers", [{"borg": {"url": "https://borg.example.org/mcp"}}, {"traces": {"command": "borg", "args": ["mcp"]}}]
)
def test_a_server_that_was_wired_by_hand_is_not_called_missing(user, servers):
    put(user / ".cursor/mcp.json", json.dumps({"mcpServers": servers}))
    assert wiring()["cursor mcp"].startswith("warning: not tested")
