import secrets

import pytest

from borg.capture.adherence import follows_hint
from borg.capture.changes import COMMAND, Change
from borg.capture.cleaning import cleaner, owners
from borg.capture.events import Command
from borg.integrations.hooks import AGENTS
from borg.scrub import Scrubber
from borg.service.capture import learn
from borg.tests.capture import formats
from borg.tests.capture.everyday import FIXES, JUNK, cured, traceback
from borg.tests.capture.scripts import INSTALL, edit, episodes, fails, hook, passes, payload, play, stored, taught_by
from borg.tests.capture.test_hooks import on_disk
from borg.tests.helpers import new_session

with_and_without_status = pytest.mark.parametrize("has_status", [True, False])


def traces(steps, has_status):
    bare = [step._replace(status=None) if isinstance(step, Command) else step for step in steps]
    taught = map(taught_by, episodes(*(steps if has_status else bare)))
    return [trace for trace in taught if isinstance(trace, dict)]


@with_and_without_status
@pytest.mark.parametrize("name", FIXES)
def test_an_everyday_fix_gives_one_trace_with_the_right_scope(name, has_status):
    steps, fix, scope = FIXES[name]
    (trace,) = traces(steps, has_status)
    assert fix in trace["approach_summary"]
    assert scope in ("", trace["borg"]["scope"])


@with_and_without_status
@pytest.mark.parametrize("name", JUNK)
def test_junk_gives_none(name, has_status):
    assert traces(JUNK[name], has_status) == []


def test_without_a_status_an_install_does_not_vouch_for_the_command_after_it():
    failure = fails("node a.js", "Error: Cannot find module 'quux'")
    again = fails("npm i quuz && node a.js", f"added 1 package in 1s\n{failure.output}")
    assert traces([failure, again], has_status=False) == []


@pytest.mark.parametrize(
    ("agent", "response"),
    [
        ("claude-code", {"structuredPatch": [{"lines": [" a = 1", '-year = "none"', '+year = "fiscal"']}]}),
        ("claude-code", {"originalFile": 'a = 1\nyear = "none"\nb = 2\n'}),
        ("gemini", {"returnDisplay": {"fileDiff": '--- a\n+++ a\n@@ -1 +1 @@\n-year = "none"\n+year = "fiscal"\n'}}),
        ("gemini", {"returnDisplay": {"originalContent": 'year = "none"'}}),
    ],
)
def test_an_edit_of_part_of_a_line_shows_the_whole_line(empty_home, agent, response):
    failure, change, check = cured("./close", "Error: unknown kind of year", edit("books.toml", '"none"', '"fiscal"'))
    play([failure], "s", agent)
    hook(agent, payload(agent, change, "s") | {"tool_response": response})
    play([check], "s", agent)
    assert '- year = "none"\n+ year = "fiscal"' in stored()[0]["approach_summary"]


def test_a_server_started_in_the_background_is_a_fix(empty_home):
    failure, server, check = cured("npm test", "Error: connect ECONNREFUSED 127.0.0.1:6379", "redis-server")
    play([failure], "s")
    started = {"command": server.command, "run_in_background": True}
    hook("claude-code", payload("claude-code", server, "s") | {"tool_input": started})
    play([check], "s")
    assert stored()[0]["approach_summary"] == "Run `redis-server`."


@pytest.mark.parametrize(
    ("folder", "expected"),
    [("/srv/site/home/books", "books"), ("/home/airflow/dags", "airflow"), ("/home/zofia/shop", "USER")],
)
def test_only_the_owner_of_a_home_folder_is_taken_for_a_user(folder, expected):
    name = folder.partition("/home/")[2].partition("/")[0]
    assert cleaner(Scrubber(), owners(folder))(f"./close-{name}.sh") == f"./close-{expected}.sh"


@pytest.mark.parametrize(
    ("fix", "command", "followed"),
    [
        ("Run `pip install 'werkzeug<3'`.", 'python -m pip install -q "werkzeug<3"', True),
        ("Run `pip install 'werkzeug<3'`.", "pip install -U werkzeug", False),
        ("Run `pip install pyyaml`.", "uv add pyyaml==6.0.1 rich", True),
        ("Run `pip install pyyaml`.", "pip uninstall pyyaml", False),
        ("Run `npm install express`.", "npm install", False),
        ("Run `npm install`.", "npm install", True),
        ("pip install pyyaml", "pip install PyYAML", True),
        ("Use pip install pyyaml, as the package has another name.", "pip install pyyaml", True),
    ],
)
def test_an_install_follows_a_hint_only_if_it_installs_the_same(fix, command, followed):
    assert follows_hint(fix, [Change(COMMAND, command)], "python app.py") == followed


@pytest.mark.parametrize("agent", AGENTS)
def test_secrets_in_commands_diffs_and_output_reach_no_file(empty_home, home, agent):
    key, word, plain, pem = "ghp_" + secrets.token_hex(18), *(secrets.token_urlsafe(n) for n in (12, 9, 48))
    error = traceback(f"ConnectionError: cannot reach postgres://shop:{word}@db/shop with {key}")
    steps = cured(
        f"DB_PASSWORD={word} python app.py",
        error,
        f"export API_TOKEN={key}",
        f"cat > db.yaml <<'EOF'\npassword: {word}\nEOF",
        f"cat > .env <<'EOF'\nNAME={plain}\nEOF",
        edit("/srv/shop/db.toml", "a = 1", f"-----BEGIN PRIVATE KEY-----\n{pem}\n-----END PRIVATE KEY-----"),
        ...,
        edit("/srv/shop/db.ini", "password = old", f"password = {word}"),
    )
    for step in steps:
        play([step], "s", agent)
        assert [secret for secret in (key, word, plain, pem) if secret.encode() in on_disk(home)] == []
    assert len(stored()) == 1


def go_private(session):
    hook("claude-code", {"hook_event_name": "UserPromptSubmit", "session_id": session, "prompt": "#private please"})


def test_a_later_private_takes_back_what_was_captured_and_others_may_still_find_it(empty_home, home):
    play(FIXES["npm install"][0], "other")
    play(INSTALL, "s")
    go_private("s")
    assert b"quuxlib" not in on_disk(home)
    assert len(stored()) == 1
    play(INSTALL, "third")
    assert len(stored()) == 2


def test_a_later_private_takes_back_a_confirmation_and_leaves_the_trace(empty_home):
    play(INSTALL, "first")
    play(INSTALL, "s")
    assert len(stored()[0]["borg"]["confirmations"]) == 1
    go_private("s")
    assert not stored()[0]["borg"].get("confirmations")


def test_learning_a_run_that_has_since_gone_private_takes_its_trace_back(empty_home, tmp_path):
    run = tmp_path / "run.jsonl"
    for prompt, count in (("fix it", 1), ("#private", 0)):
        run.write_text(formats.claude_code(INSTALL, prompt=prompt))
        with new_session() as session:
            learn.learn(session, [run])
        assert len(stored()) == count


def test_events_of_one_instant_are_told_apart_and_a_double_firing_is_not(empty_home):
    for name in ("quuxlib", "zorblib"):
        for step in [INSTALL[0], passes("pip install quux"), *INSTALL]:
            event = payload("gemini", step._replace(output=step.output.replace("quuxlib", name)), name)
            for _ in range(2):
                hook("gemini", event | {"timestamp": "2026-01-05T10:00:00.000Z"})
    assert [trace["tool_calls"] for trace in stored()] == [4, 4]
