import errno
import json
import os
import sys

import pytest

from borg.integrations.hooks.wiring import HOOKS
from borg.integrations.install import files
from borg.integrations.install.entries import Server
from borg.integrations.install.settings import Settings
from borg.tests.install.samples import CODEX, GEMINI, JSON_LAYOUTS, TOML_LAYOUTS, load, put, snapshot, statuses

EVERY_CLIENT = ["claude-code", "codex", "cursor", "gemini", "copilot", "claude-desktop", "cline", "vscode", "opencode"]
HOOK_FILES = {
    "claude-code": ".claude/settings.json",
    "codex": ".codex/hooks.json",
    "copilot": ".copilot/hooks/borg.json",
    "cursor": ".cursor/hooks.json",
    "gemini": ".gemini/settings.json",
}
LAYOUTS = [
    *(pytest.param("gemini", ".gemini/settings.json", data, id=f"json, {name}") for name, data in JSON_LAYOUTS.items()),
    *(pytest.param("codex", ".codex/config.toml", data, id=f"toml, {name}") for name, data in TOML_LAYOUTS.items()),
]


def test_clients_are_found_by_their_folder_or_their_program(run, user, tmp_path):
    assert "found no client" in run("install", status=1)["stderr"]
    (user / ".cursor").mkdir()
    put(tmp_path / "bin/codex", "#!/bin/sh\n").chmod(0o755)
    report = run("install")
    assert statuses(report) == {(c, part): "added" for c in ("codex", "cursor") for part in ("mcp", "hooks", "skill")}
    assert any("/hooks" in step for step in report["to_do"])


def test_an_unknown_name_changes_nothing(run, user):
    assert "unknown client 'emacs'" in run("install", "cursor", "emacs", status=1)["stderr"]
    assert "no settings per project" in run("install", "cursor", "cline", "--project", status=1)["stderr"]
    assert snapshot(user) == {}


def test_every_event_is_wired_in_the_shape_that_its_client_reads(run, user):
    run("install", "Claude Code", "codex,cursor", "gemini", "Copilot CLI")
    for agent, place in HOOK_FILES.items():
        hooks, wired = HOOKS[agent], load(user / place)["hooks"]
        assert list(wired) == [hook.event for hook in hooks]
        for hook in hooks:
            [item] = wired[hook.event]
            [handler] = [item] if agent == "cursor" else item["hooks"]
            assert item.get("matcher", "") == hook.matcher
            assert sys.executable in handler["command"] and handler["command"].endswith(f"hook {agent}")
            assert handler["timeout"] == hook.timeout * (1000 if agent == "gemini" else 1)
    assert load(user / ".cursor/hooks.json")["version"] == 1
    assert load(user / ".cursor/mcp.json")["mcpServers"]["borg"]["env"] == {"BORG_PROJECT": "${workspaceFolder}"}


def test_a_second_install_changes_nothing_and_uninstall_leaves_nothing(run, user):
    (user / ".cursor").mkdir()
    run("install", *EVERY_CLIENT)
    installed = snapshot(user)
    again = run("install")
    assert set(statuses(again).values()) == {"unchanged"} and not again["to_do"]
    assert {change["client"] for change in again["changes"]} == set(EVERY_CLIENT)
    assert set(statuses(run("uninstall", "--dry-run")).values()) == {"removed"}
    assert snapshot(user) == installed
    run("uninstall")
    assert snapshot(user) == {".cursor": False}
    assert run("uninstall")["changes"] == []


def test_a_dry_run_writes_nothing_and_reports_what_would_happen(run, user, home):
    put(user / ".codex/config.toml", CODEX)
    before, planned = snapshot(user), run("install", *EVERY_CLIENT, "--dry-run")
    assert snapshot(user) == before and not home.exists()
    assert planned["changes"] == run("install", *EVERY_CLIENT)["changes"]


def test_a_project_is_wired_at_its_root_and_the_user_is_not(run, user, tmp_path, monkeypatch):
    project = put(tmp_path / "shop/.git/HEAD", "").parents[1]
    monkeypatch.chdir(put(project / "src/app.py", "").parent)
    before = snapshot(project)
    run("install", "--project", "--local", "claude-code", "vscode", "opencode")
    assert load(project / ".mcp.json")["mcpServers"]["borg"]["command"] == sys.executable
    assert load(project / ".vscode/mcp.json")["servers"]["borg"]["type"] == "stdio"
    assert load(project / "opencode.json")["mcp"]["borg"]["command"][0] == sys.executable
    assert "hooks" in load(project / ".claude/settings.local.json") and snapshot(user) == {}
    run("uninstall", "--project")
    assert snapshot(project) == before


@pytest.mark.parametrize(("client", "place", "original"), LAYOUTS)
def test_the_file_is_only_added_to_and_comes_back_byte_for_byte(run, user, monkeypatch, client, place, original):
    path = put(user / place, original)
    before = snapshot(user)
    run("install", client)
    installed = path.read_bytes()
    assert Settings(path, (Server("mcp_servers"), Server())).has_borg(installed)
    remaining = iter(installed)
    assert all(byte in remaining for byte in original.replace(b"null", b"").replace(b"{ }", b"{}"))
    assert b"\r\n" not in original or installed.count(b"\n") == installed.count(b"\r\n")
    assert set(statuses(run("install", client)).values()) == {"unchanged"}

    monkeypatch.setenv("BORG_HOME", str(user / ".borg/other"))
    assert statuses(run("install", client))[client, "mcp"] == "updated"
    assert files.backup_of(path).read_bytes() == original
    monkeypatch.setenv("BORG_HOME", str(user / ".borg"))
    run("uninstall")
    assert snapshot(user) == before


def test_uninstall_keeps_later_edits(run, user):
    gemini, codex = put(user / ".gemini/settings.json", GEMINI), put(user / ".codex/config.toml", CODEX)
    run("install", "gemini", "codex", "cursor")
    later = '\n# Added later\n[mcp_servers.other]\ncommand = "other"\n'
    put(gemini, gemini.read_text().replace("Café", "light"))
    put(codex, codex.read_text() + later)
    cursor = put(user / ".cursor/mcp.json", json.dumps(load(user / ".cursor/mcp.json") | {"mine": 1}))
    run("uninstall")
    assert gemini.read_text() == GEMINI.replace("Café", "light")
    assert codex.read_text() == CODEX + later
    assert load(cursor) == {"mine": 1}


def test_a_stale_entry_is_updated_and_keeps_what_the_user_added(run, user):
    stale = {"command": "/old/borg", "args": ["mcp"], "env": {"BORG_HOME": "/old", "TZ": "UTC"}, "trust": True}
    ours = {"type": "command", "command": "'/old env/python' -m borg hook gemini"}
    theirs = [{"type": "command", "command": text} for text in ("cyborg hook gemini", "tee log | borg hook gemini")]
    hooks = {"AfterTool": [{"matcher": "old", "hooks": [*theirs, ours]}], "Retired": [{"hooks": [ours]}]}
    path = put(user / ".gemini/settings.json", json.dumps({"mcpServers": {"borg": stale}, "hooks": hooks}))
    assert statuses(run("install", "gemini"))["gemini", "hooks"] == "updated"
    server = load(path)["mcpServers"]["borg"]
    assert (server["command"], server["env"], server["trust"]) == (sys.executable, {"TZ": "UTC"}, True)
    assert "/old" not in path.read_text() and "Retired" not in path.read_text()
    run("uninstall")
    assert load(path) == {"hooks": {"AfterTool": [{"matcher": "old", "hooks": theirs}]}}


@pytest.mark.parametrize(
    ("content", "reason"),
    [
        ('{"mcpServers": {', "ends too early"),
        ('{\n"a": 1\n"b": 2}', "line 3"),
        ("{'a': 1}", "double quotes"),
        ("{} /* open", "after the end"),
        ("[]", "not a JSON object"),
        ("[" * 5000, "nested"),
        ('{"mcpServers": []}', "'mcpServers' should be"),
        ('{"mcpServers": {}, "mcpServers": {}}', "twice"),
        ('{"mcpServers": {"borg": {"command": "borgbackup-mcp"}}}', "another server"),
        ('{"mcpServers": {"borg": {"url": "https://borg.example.org"}}}', "another server"),
    ],
    ids=lambda value: value[:20],
)
def test_a_file_that_cannot_be_edited_is_left_alone_and_the_rest_go_on(run, user, content, reason):
    path = put(user / ".cursor/mcp.json", content)
    report = run("install", "cursor", "gemini", status=1)
    assert str(path) in report["stderr"] and reason in report["stderr"]
    assert [part for part, status in statuses(report).items() if status != "added"] == [("cursor", "mcp")]
    run("uninstall")
    assert snapshot(user) == {".cursor": False, ".cursor/mcp.json": content.encode()}


def test_uninstall_reports_a_broken_file_that_names_borg(run, user):
    run("install", "codex")
    path = user / ".codex/config.toml"
    broken = put(path, path.read_text() + "[oops").read_text()
    assert "not valid TOML" in run("uninstall", status=1)["stderr"]
    assert path.read_text() == broken and not (user / ".codex/hooks.json").exists()


def test_a_skill_of_the_users_own_is_kept(run, user):
    path = put(user / ".cursor/skills/borg/SKILL.md", "Mine")
    assert statuses(run("install", "cursor"))["cursor", "skill"] == "unchanged"
    run("uninstall")
    assert path.read_text() == "Mine"


def test_links_and_modes_are_kept_and_the_backup_is_private(run, user, home):
    target = put(user / "dotfiles/gemini.json", GEMINI)
    target.chmod(0o640)
    link = user / ".gemini/settings.json"
    link.parent.mkdir()
    link.symlink_to("../dotfiles/gemini.json")
    run("install", "gemini")
    assert link.is_symlink() and "borg" in load(target)["mcpServers"] and target.stat().st_mode & 0o777 == 0o640
    assert files.backup_of(link).stat().st_mode & 0o777 == 0o600
    assert not any(path.stat().st_size for path in home.rglob("*") if path.is_file())
    run("uninstall")
    assert link.is_symlink() and target.read_text() == GEMINI


def test_a_read_only_file_or_a_folder_in_its_place_is_reported(run, user):
    put(user / ".cursor/mcp.json", "{}").chmod(0o444)
    (user / ".cursor/hooks.json").mkdir()
    problems = run("install", status=1)["stderr"]
    assert "read-only" in problems and "not a regular file" in problems


def test_a_failed_write_leaves_the_file_whole(run, user, monkeypatch):
    path, rename = put(user / ".gemini/settings.json", GEMINI), os.replace

    def full_disk(source, target):
        if target == path:
            raise OSError(28, "No space left on device")
        rename(source, target)

    monkeypatch.setattr(os, "replace", full_disk)
    assert "No space left" in run("install", status=1)["stderr"]
    assert path.read_text() == GEMINI and not list(path.parent.glob(".settings*"))


def test_a_change_by_the_client_during_the_install_is_not_lost(run, user, monkeypatch):
    path, save = put(user / ".claude.json", "{}"), files.save_backup
    monkeypatch.setattr(files, "save_backup", lambda *arguments: (save(*arguments), put(path, '{"new": 1}')))
    assert "changed it just now" in run("install", status=1)["stderr"]
    assert load(path) == {"new": 1}


@pytest.mark.parametrize("make_link", [os.symlink, os.link])
def test_a_linked_file_is_changed_under_both_names_and_never_deleted(run, user, make_link):
    target = put(user / "dotfiles/mcp.json", '{"mcpServers": {"borg": {"command": "borg", "args": ["mcp"]}}}')
    (user / ".cursor").mkdir()
    make_link(target, link := user / ".cursor/mcp.json")
    run("install", "cursor")
    assert load(target)["mcpServers"]["borg"]["command"] == sys.executable
    run("uninstall")
    assert link.samefile(target) and load(target) == {}


def test_a_file_that_is_a_mount_point_is_written_in_place(run, user, monkeypatch):
    path, rename = put(user / ".gemini/settings.json", GEMINI), os.replace

    def mounted(source, target):
        if target == path:
            raise OSError(errno.EBUSY, "Device or resource busy")
        rename(source, target)

    monkeypatch.setattr(os, "replace", mounted)
    run("install")
    assert "borg" in load(path)["mcpServers"]
    run("uninstall")
    assert path.read_text() == GEMINI


@pytest.mark.parametrize(("later", "status"), [('{"a": 2}', "removed"), ("{", "unchanged"), ("", "unchanged")])
def test_after_removal_by_hand_the_backup_goes_unless_it_is_the_only_good_copy(run, user, later, status):
    path = put(user / ".cursor/mcp.json", '{"a": 1}')
    run("install", "cursor")
    put(path, later)
    assert statuses(run("uninstall"))["cursor", "backup"] == status
    assert files.backup_of(path).exists() == (status == "unchanged") and path.read_text() == later


def test_a_home_folder_is_not_taken_for_a_project(run, user, monkeypatch):
    put(user / ".git/HEAD", "")
    monkeypatch.chdir(put(user / "notes/todo.txt", "").parent)
    run("install", "cursor")
    before = snapshot(user)
    for command in ("install", "uninstall"):
        assert "your home folder" in run(command, "--project", status=1)["stderr"]
    assert snapshot(user) == before


def test_borg_under_another_name_is_kept_and_pointed_out(run, user):
    content = '{"mcpServers": {"traces": {"command": "borg", "args": ["mcp"]}}}'
    path = put(user / ".cursor/mcp.json", content)
    assert "'traces' is Borg too" in run("install", "cursor")["to_do"][0]
    run("uninstall")
    assert path.read_text() == content


def test_an_entry_that_cline_has_nested_is_updated_in_place_and_removed(run, user):
    transport = {"type": "stdio", "command": "/old/python", "args": ["-m", "borg.integrations.mcp_server"]}
    entry = {"transport": transport | {"env": {"BORG_HOME": "/old"}}, "autoApprove": ["borg_get"]}
    path = put(user / ".cline/data/settings/cline_mcp_settings.json", json.dumps({"mcpServers": {"borg": entry}}))
    assert statuses(run("install", "cline")) == {("cline", "mcp"): "updated"}
    server = load(path)["mcpServers"]["borg"]
    assert server.keys() == {"transport", "autoApprove", "timeout"}
    assert (server["transport"]["command"], server["transport"]["env"]) == (sys.executable, {})
    run("uninstall")
    assert "borg" not in (path.read_text() if path.exists() else "")


def test_an_install_from_a_cache_is_pointed_out(run, tmp_path, monkeypatch):
    put(tmp_path / "uv/CACHEDIR.TAG", "")
    monkeypatch.setattr(sys, "prefix", str(tmp_path / "uv/archive-v0/abc"))
    assert "uv tool install" in run("install", "cursor")["to_do"][0]
