"""Which project a caller is in, and its opt-outs, through the entry points that are not told the conversation."""

import asyncio
import os
import sys
from pathlib import Path

import pytest
from mcp import Client, StdioServerParameters

from borg.tests.capture.scripts import edit, fails, hook, passes, play
from borg.tests.helpers import bytes_under, run_borg
from borg.tests.test_project import git, repository

pytestmark = pytest.mark.usefixtures("empty_home")
ERROR = "cart.c:3:1: error: unknown type name 'quux_t'"
SECRET = "LedgerError: no open period for hushlib"


def hints(folder, session):
    return play([fails("make", ERROR, cwd=str(folder))], session, cwd=folder)


def learn_a_fix(folder):
    change = edit(f"{folder}/cart.c", "int a;", "#include <quux.h>\nint a;")
    play([fails("make", ERROR, cwd=str(folder)), change, passes("make", "done", cwd=str(folder))], "first", cwd=folder)


def test_a_projects_fix_is_still_served_after_a_rename_a_first_remote_and_a_fork(tmp_path):
    learn_a_fix(repository(tmp_path / "draft"))
    shop = (tmp_path / "draft").rename(tmp_path / "shop")
    assert "quux.h" in hints(shop, "renamed")[0]
    for remote in ("origin", "upstream"):
        git(shop, "remote", "add", remote, f"git@host.org:{remote}/shop")
        assert "quux.h" in hints(shop, remote)[0]
    assert hints(repository(tmp_path / "blog"), "elsewhere") == []


def lookups(home, cwd, *calls, **env):
    async def run():
        variables = {"BORG_HOME": str(home), "HOME": os.environ["HOME"], **env}
        server = StdioServerParameters(command=sys.executable, args=["-m", "borg", "mcp"], env=variables, cwd=cwd)
        async with Client(server) as client:
            return [(await client.call_tool("error_lookup", call)).structured_content for call in calls]

    return asyncio.run(run())


def test_a_server_in_the_home_folder_asks_for_the_project_and_logs_nothing_without_it(tmp_path, home):
    learn_a_fix(shop := repository(tmp_path / "shop"))
    calls = [{"input": SECRET}, {"input": ERROR}, {"input": ERROR, "project_path": str(shop)}]
    _, unplaced, placed = lookups(home, Path.home(), *calls, BORG_PROJECT="${workspaceFolder}")
    assert unplaced["status"] == "no_match" and "project_path" in unplaced["notices"][0]
    assert (placed["status"], placed["notices"]) == ("match", [])
    assert b"hushlib" not in bytes_under(home)


def test_a_server_that_is_told_its_project_finds_its_fixes_and_heeds_its_opt_outs(tmp_path, home):
    learn_a_fix(shop := repository(tmp_path / "shop"))
    (shop / ".borgignore").write_text("*")
    _, found = lookups(home, "/", {"input": SECRET}, {"input": ERROR}, BORG_PROJECT=str(shop))
    assert found["status"] == "match"
    assert b"hushlib" not in bytes_under(home)


def test_commands_keep_nothing_while_a_private_conversation_is_open_in_their_project(tmp_path, home):
    shop, conversation = repository(tmp_path / "shop"), {"session_id": "s", "cwd": str(tmp_path / "shop")}
    hook("claude-code", conversation | {"hook_event_name": "UserPromptSubmit", "prompt": "#private"})
    run_borg("observe", SECRET, cwd=shop)
    run_borg("run", "--", "sh", "-c", f"echo {SECRET}; exit 1", cwd=shop, check=False)
    assert b"hushlib" not in bytes_under(home)
    hook("claude-code", conversation | {"hook_event_name": "SessionEnd"})
    run_borg("observe", SECRET, cwd=shop)
    assert b"hushlib" in bytes_under(home)


def test_a_fix_is_filed_where_the_command_ran_not_where_the_conversation_started(tmp_path):
    shop, blog = repository(tmp_path / "shop"), repository(tmp_path / "blog")
    change = edit(f"{shop}/cart.c", "int a;", "#include <quux.h>\nint a;")
    play([fails("cd shop && make", ERROR), change], "above", cwd=tmp_path)
    play([passes("cd shop && make", "done")], "above", cwd=shop)  # Claude Code reports where a success ended.
    assert hints(blog, "blog") == []
    assert "quux.h" in hints(shop, "shop")[0]


def test_a_hint_from_another_part_of_a_monorepo_names_its_folder(tmp_path):
    apps = repository(tmp_path / "shop") / "apps"
    for name in ("web", "api"):
        (apps / name).mkdir(parents=True)
    learn_a_fix(apps / "web")
    assert "apps/web" in hints(apps / "api", "api")[0].replace("apps/web/cart.c", "")
