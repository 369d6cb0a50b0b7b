"""What a conversation is told at its start."""

import asyncio
import os
import subprocess
import sys
from contextlib import nullcontext

import pytest
from mcp import Client

from borg import Borg
from borg.errors import BorgError, InvalidInput, NotFound
from borg.integrations.mcp_tools import Tools, build_server
from borg.service.admin.prune import unused_traces
from borg.service.briefing.briefing import Choice, choose
from borg.store import briefings, usage
from borg.tests.briefing.projects import CLOSE, GENERATE, LEDGER, NO_PYTEST, SET_UP, Project, lint_failure
from borg.tests.capture.scripts import INSTALL, MISSING, edit, fails, passes, play
from borg.tests.helpers import bytes_under, new_session, run_borg

WRONG_PATH = [
    fails("cat config/lint.yml", "cat: config/lint.yml: No such file or directory"),
    passes("cat config/lint.yaml", "rules: []"),
]


def test_a_lesson_is_briefed_whole_once_a_second_conversation_has_met_it(shop, tmp_path, each_database):
    shop.converse(SET_UP)
    assert shop.briefing() == ""
    shop.converse(SET_UP)
    assert shop.briefing().splitlines()[1:] == [f'- When `{CLOSE}` fails with "{LEDGER}": run `{GENERATE}`.']
    assert Project(tmp_path / "other", "https://git.example.org/team/other").briefing() == ""


def test_a_set_up_step_that_took_long_to_find_needs_no_second_conversation(shop):
    looking = [passes(f"cat docs/page{number}.md", "Text") for number in range(6)]
    shop.converse([fails("npm test", "sh: 1: vitest: not found", 127), *looking, passes("npm ci"), passes("npm test")])
    assert "run `npm ci`" in shop.briefing()


def test_a_failure_that_stayed_with_the_work_stashed_is_briefed_until_it_passes(shop):
    failing = fails("pytest -q", "FAILED tests/test_tax.py::test_rate - assert 19 == 20\n1 failed in 0.2s")
    shop.converse([edit("cart.py", "a = 1", "a = 2"), failing, passes("git stash"), failing, passes("git stash pop")])
    assert "Pre-existing failure of `pytest -q`: tests/test_tax.py::test_rate" in shop.briefing()
    shop.converse([passes("pytest", "10 passed in 0.2s")])
    assert shop.briefing() == ""


def test_a_new_home_says_nothing_and_creates_no_store(tmp_path, home):
    assert Project(tmp_path / "shop").briefing() == ""
    assert not (home / "borg.db").exists()


def test_it_is_given_again_after_compaction_and_to_subagents(shop):
    shop.converse(SET_UP, times=2)
    assert GENERATE in shop.briefing("one") == shop.briefing("one", source="compact")
    assert shop.tell("SubagentStart", "one", agent_id="helper") == shop.briefing("one")


@pytest.mark.parametrize("setting", ["briefing = false\n", "[hooks]\nbriefing = false\n"])
def test_it_can_be_turned_off(shop, home, setting):
    shop.converse(SET_UP, times=2)
    assert shop.briefing()
    (home / "config.toml").write_text(setting)
    assert shop.briefing() == ""


def test_lint_rules_share_a_line_costliest_first(shop):
    shop.converse(lint_failure("goconst", "string has 3 occurrences", calls=3))
    assert shop.briefing() == ""
    shop.converse(lint_failure("errcheck"), times=2)
    for name in ("os.Open", "db.Ping"):
        shop.converse(lint_failure("wrapcheck", f"error returned from `{name}` is unwrapped", calls=3))
    (line,) = shop.briefing().splitlines()[1:]
    assert (
        "wrapcheck (error returned from X is unwrapped); errcheck (Error return value is not checked); goconst" in line
    )


def test_statements_are_whole_within_1_kb_and_the_cheapest_are_left_out(shop, owner, standings):
    names = [letter * 3 for letter in "甲乙丙丁戊己"]
    for number, name in enumerate(names):
        for rater in range(2 + number):
            owner.caller = owner.caller._replace(rater=f"rater {rater}")
            owner.record(f"Ledger{'ABCDEF'[number]}Error: {name} is closed", f"Run `open {name * 20}`.")
    text = shop.briefing()
    assert 700 < len(text.encode()) <= 1000
    assert [line[-5:-2] for line in text.splitlines()[1:]] == names[:2:-1]
    assert [standing.state for standing in standings()] == 3 * ["briefed"] + 3 * ["no room"]


@pytest.mark.parametrize(
    ("files", "is_briefed"),
    [
        ({"CLAUDE.md": "Tests: `uv run pytest -q`"}, False),
        ({"AGENTS.md": "```sh\r\nuv  run pytest -q\r\n```\r\n".encode("utf-16")}, False),
        ({"CLAUDE.md": "See @docs/testing.md", "docs/testing.md": "uv run pytest -q"}, False),
        ({"CLAUDE.md": "Test with `uv run pytest <file>`."}, False),
        ({"CLAUDE.md": "Tests: `pytest -q`"}, True),
        ({"CLAUDE.md": "Be brief.", "AGENTS.md": "uv run pytest -q"}, True),
    ],
)
def test_what_the_agents_instruction_files_say_is_not_repeated(shop, files, is_briefed):
    shop.converse(NO_PYTEST, times=2)
    assert "`uv run pytest -q` works" in shop.briefing()
    for path, text in files.items():
        shop.write(path, text)
    assert bool(shop.briefing()) == is_briefed


def test_silence_retires_nothing_and_a_briefed_lesson_is_not_unused(shop, owner):
    shop.converse(SET_UP, times=2)
    shop.converse([passes(GENERATE), passes(CLOSE)], times=5)
    workspace = owner.open()
    for table, column in (
        ("traces", "stored_at"),
        *((t, "created_at") for t in ("lookups", "ratings", "confirmations")),
    ):
        workspace.database.run(f"UPDATE {table} SET {column} = '2020-01-01T00:00:00Z'")
    workspace.database.run("DELETE FROM episodes")
    assert len(unused_traces(workspace, 180)) == 1
    assert GENERATE in shop.briefing()
    assert unused_traces(workspace, 180) == []


def test_a_lesson_that_is_rated_down_retires(shop, owner, standings):
    shop.converse(SET_UP, times=6)
    assert shop.briefing()
    owner.rate(False, trace_id=standings()[0].lesson.id)
    assert shop.briefing() == ""
    assert "rated down" in standings()[0].reason


def test_a_detour_retires_when_the_failing_command_passes_and_returns_when_it_fails_again(shop, tmp_path):
    shop.converse(NO_PYTEST, times=2)
    Project(tmp_path / "other", "https://git.example.org/team/other").converse([passes("pytest -q", "1 passed in 1s")])
    assert shop.briefing()
    shop.converse([passes("pytest tests/test_cart.py", "3 passed in 0.1s")])
    assert shop.briefing() == ""
    shop.converse(NO_PYTEST)
    assert shop.briefing()


@pytest.mark.parametrize(
    ("steps", "before", "after", "reason"),
    [
        (WRONG_PATH, {"config/lint.yaml": "a"}, {"config/lint.yaml": None}, "has changed"),
        (WRONG_PATH, {"config/lint.yaml": "a"}, {"config/lint.yml": "a"}, "config/lint.yml exists now"),
        (SET_UP, {"Makefile": "generate-calendar:\n"}, {"Makefile": "all:\n"}, "no longer has generate-calendar"),
        (lint_failure("errcheck"), {".golangci.yml": "- errcheck\n"}, {".golangci.yml": "- vet\n"}, "has changed"),
        (lint_failure("errcheck"), {}, {".lintrc": '{"errcheck": "off"}'}, "switch it off"),
    ],
)
def test_a_lesson_retires_when_what_it_rests_on_changes(shop, standings, steps, before, after, reason):
    for path, text in before.items():
        shop.write(path, text)
    shop.converse(steps, times=2)
    assert shop.briefing()
    for path, text in after.items():
        shop.write(path, text) if text else (shop.root / path).unlink()
    assert reason in standings()[0].reason
    assert shop.briefing() == ""


def test_an_edit_is_briefed_only_in_a_checkout_that_still_needs_it(shop):
    error = "ImportError: cannot import name 'soft_unicode' from 'markupsafe'"
    old, new = "markupsafe>=2", "markupsafe==2.0.1"
    shop.write("setup.cfg", new)
    shop.converse([fails("python app.py", error), edit("setup.cfg", old, new), passes("python app.py")], times=2)
    for text, is_briefed in ((old, True), (new, False), ("jinja2", False)):
        shop.write("setup.cfg", text)
        assert (new in shop.briefing()) == is_briefed


def test_the_owner_can_pin_and_mute(shop, owner, standings, each_database):
    shop.converse(SET_UP, times=2)
    shop.converse(NO_PYTEST)
    proven, unproven = (standing.lesson.id for standing in standings())
    assert choose(owner.open(), unproven[:8], Choice.PINNED).state == "briefed"
    assert "uv run" in shop.briefing().splitlines()[1]
    choose(owner.open(), proven, Choice.MUTED)
    assert GENERATE not in shop.briefing()
    assert GENERATE in shop.converse(SET_UP)
    for lesson_id in (proven, unproven):
        choose(owner.open(), lesson_id, Choice.NONE)
    assert GENERATE in shop.briefing() and "uv run" not in shop.briefing()
    with pytest.raises(NotFound):
        choose(owner.open(), "no such lesson", Choice.PINNED)


def test_a_superseded_lesson_is_not_brought_back_by_a_pin(shop, owner):
    old = owner.record(LEDGER, "Open a period by hand.").id
    choose(owner.open(), old, Choice.PINNED)
    assert "by hand" in shop.briefing()
    owner.record(LEDGER, f"Run `{GENERATE}`.", supersedes=old)
    assert "by hand" not in shop.briefing()
    with pytest.raises(InvalidInput, match="superseded"):
        choose(owner.open(), old, Choice.PINNED)


def test_the_command_line_shows_lists_and_mutes(shop):
    shop.converse(SET_UP, times=2)
    assert run_borg("briefing", cwd=shop.root).stdout == shop.briefing() + "\n"
    (lesson,) = shop.borg("lessons")
    assert (lesson["state"], lesson["conversations"], lesson["calls"]) == ("briefed", 2, 6)
    assert "(muted; 2 conversations)" in run_borg("lessons", "mute", lesson["id"][:8], "--project", shop.root).stdout
    assert shop.briefing() == ""


def test_deliveries_are_logged_apart_from_lookups_unless_the_conversation_is_private(shop, owner, home, standings):
    shop.converse(SET_UP, times=2)
    lookups = usage.count_lookups(owner.open().database)
    shop.tell("UserPromptSubmit", "secret", prompt="#private")
    assert all(map(shop.briefing, ("secret", "one", "two", "secret")))
    assert [delivery.lesson_ids for delivery in briefings.deliveries(home)] == 2 * [[standings()[0].lesson.id]]
    assert usage.count_lookups(owner.open().database) == lookups


def test_the_control_arm_gets_no_briefing_and_none_is_logged(shop, home, standings):
    shop.converse(SET_UP, times=2)
    assert shop.briefing("before")
    run_borg("experiment", "start", cwd=shop.root)
    told = [shop.briefing(f"arm {number}") for number in range(24)]
    assert "" in told and any(told)
    assert told[:6] == [shop.briefing(f"arm {number}") for number in range(6)]
    assert len({delivery.conversation for delivery in briefings.deliveries(home)}) == 1 + sum(map(bool, told))
    with pytest.raises(BorgError, match="withheld"):
        standings()


@pytest.mark.parametrize("way", ["forget", "scrub", "private"])
def test_text_that_is_taken_back_leaves_the_cached_briefing(shop, owner, home, standings, way):
    for name in ("one", "two"):
        shop.converse(SET_UP, conversation=name)
    assert "quillfeather" in shop.briefing() and b"quillfeather" in bytes_under(home / "cache")
    if way == "forget":
        owner.forget([standings()[0].lesson.id])
    elif way == "scrub":
        (home / "config.toml").write_text("[scrub]\npatterns = ['quillfeather']\n")
        run_borg("scrub", "--yes")
    else:
        shop.tell("UserPromptSubmit", "two", prompt="#private")
    assert b"quillfeather" not in bytes_under(home / "cache")
    assert "quillfeather" not in shop.briefing()


@pytest.mark.parametrize("event", ["SessionStart", "UserPromptSubmit"])
def test_the_usual_start_and_prompt_load_neither_the_store_nor_the_scrubber(shop, event):
    shop.converse(SET_UP, times=2)
    shop.briefing("new")
    payload = (
        f'{{"hook_event_name": "{event}", "session_id": "new", "cwd": "{shop.root}", "prompt": "Fix the error page"}}'
    )
    command = [sys.executable, "-X", "importtime", "-m", "borg", "hook", "claude-code"]
    done = subprocess.run(command, input=payload, capture_output=True, text=True, check=True)
    assert (GENERATE in done.stdout) == (event == "SessionStart")
    assert not {"sqlite3", "borg.scrub", "borg.signature", "borg.service.session"} & set(done.stderr.split())
    assert ("borg.service.capture.turns" in done.stderr) == (event == "SessionStart")


def start_in_a_process(project):
    """The reply, and whether the briefing had to be prepared."""
    payload = f'{{"hook_event_name": "SessionStart", "session_id": "new", "cwd": "{project.root}"}}'
    command = [sys.executable, "-X", "importtime", "-m", "borg", "hook", "claude-code"]
    done = subprocess.run(command, input=payload, capture_output=True, text=True, check=True)
    return done.stdout, "borg.scrub" in done.stderr.split()


def test_only_a_write_that_bears_on_the_briefing_has_it_prepared_again(shop, owner, standings, tmp_path):
    shop.converse(SET_UP, times=2)
    lesson_id = standings()[0].lesson.id
    Project(tmp_path / "other", "https://git.example.org/team/other").converse(NO_PYTEST)
    play([fails(CLOSE, LEDGER)], "still open", cwd=shop.root)
    reply, was_prepared = start_in_a_process(shop)
    assert GENERATE in reply and not was_prepared
    owner.rate(False, trace_id=lesson_id)
    assert start_in_a_process(shop) == ("", True)


def test_a_kept_briefing_takes_in_what_is_learned_under_a_new_id_of_the_project(shop, tmp_path):
    shop.commit()
    shop.converse(SET_UP, times=2)
    moved = shop.clone(tmp_path / "moved")
    moved.git("remote", "set-url", "origin", "https://git.example.org/new-team/shop")
    moved.converse(NO_PYTEST, times=2)
    assert "pytest" in start_in_a_process(shop)[0]


def test_a_project_without_lessons_needs_no_preparation(shop, tmp_path):
    shop.converse(SET_UP, times=2)
    assert start_in_a_process(Project(tmp_path / "other", "https://git.example.org/team/other")) == ("", False)


def test_a_client_without_hooks_and_a_framework_can_ask_for_it(shop, borg):
    shop.converse(SET_UP, times=2)

    async def ask():
        with new_session(entry_point="mcp") as session:
            async with Client(build_server(Tools(lambda: nullcontext(session)))) as client:
                assert "borg_briefing" in client.instructions
                return await client.call_tool("borg_briefing", {"project_path": str(shop.root)})

    assert GENERATE in asyncio.run(ask()).content[0].text == borg.conversation(project_path=shop.root).briefing


@pytest.mark.parametrize(
    ("steps", "reason"),
    [
        (
            [
                fails(
                    "git push", " ! [rejected] main -> main (fetch first)\nerror: failed to push some refs to 'origin'"
                ),
                passes("git pull --rebase"),
                passes("git push"),
            ],
            "state that git was in",
        ),
        ([fails("python repro.py", MISSING), INSTALL[1], passes("python repro.py")], "scratch script"),
        (
            [fails(CLOSE, LEDGER), edit("books.py", "calendar = None", "calendar = generate()"), passes(CLOSE)],
            "source code",
        ),
    ],
)
def test_what_is_of_no_use_beforehand_stays_a_hint(shop, standings, steps, reason):
    shop.converse(steps, times=3)
    assert shop.briefing() == "" and reason in standings()[0].reason


@pytest.mark.parametrize(("command", "is_told"), [("rm -rf *", False), ("rm -rf build", True)])
def test_a_fix_that_deletes_broadly_and_does_not_say_where_is_not_briefed(shop, command, is_told):
    with Borg() as borg:
        borg.record(LEDGER, f"Run `{command}`.", project_path=shop.root)
    for _ in range(2):
        with Borg(rater=os.urandom(4).hex()) as borg:
            borg.observe(LEDGER, project_path=shop.root)
    assert (command in shop.briefing()) == is_told
