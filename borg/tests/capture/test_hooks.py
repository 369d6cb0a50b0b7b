import json
import os
import secrets
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

from borg.faults import read_faults
from borg.integrations.hooks import AGENTS, payloads, wiring
from borg.seeds.packs import all_packs, read_pack
from borg.service.capture import live as following
from borg.tests.capture import formats
from borg.tests.capture.scripts import (
    INSTALL,
    MISSING,
    PROJECT,
    edit,
    fails,
    hook,
    passes,
    payload,
    play,
    recorded_episodes,
    stored,
)
from borg.tests.helpers import new_session, run_borg

FAILURE = INSTALL[:1]
pytestmark = pytest.mark.usefixtures("empty_home")


def record(fix="Run `pip install quuxlib`.", **fields):
    with new_session() as session:
        return session.record(MISSING, fix, **fields).id


def on_disk(home):
    return b"".join(path.read_bytes() for path in home.rglob("*") if path.is_file())


@pytest.mark.parametrize("agent", AGENTS)
def test_a_fix_from_one_conversation_is_hinted_once_in_the_next(agent):
    assert play(INSTALL, "first", agent) == []
    (trace,) = stored()
    (hint,) = play(FAILURE * 2, "second", agent, cwd="/srv/other")
    assert "pip install quuxlib" in hint
    assert trace["id"] in hint


@pytest.mark.parametrize("agent", AGENTS)
def test_an_edit_is_hinted_only_in_its_own_project(agent):
    failure = fails("make", "cart.c:3:1: error: unknown type name 'quux_t'")
    play([failure, edit("/srv/shop/cart.c", "int a;", "#include <quux.h>\nint a;"), passes("make", "done")], "1", agent)
    assert play([failure], "2", agent, cwd="/srv/other") == []
    assert "+ #include <quux.h>" in play([failure], "3", agent)[0]


def test_a_reply_is_small_and_keeps_its_dead_ends():
    record('"é\\"\n' * 900, dead_ends=["Reinstalling Python"] + ["y" * 500] * 5)
    reply = hook("claude-code", payload("claude-code", INSTALL[0], "s"))
    assert len(json.dumps(reply, ensure_ascii=False).encode()) < 1024
    assert "Reinstalling Python" in reply["hookSpecificOutput"]["additionalContext"]
    assert reply["hookSpecificOutput"]["hookEventName"] == "PostToolUseFailure"


def test_a_related_error_and_a_viewed_one_get_no_hint():
    record()
    assert play([fails("python app.py", MISSING.replace("quuxlib", "zorblib")), passes("cat log", MISSING)], "s") == []


def test_cursor_gets_its_own_reply_and_one_hint_when_both_settings_fire():
    record()
    event = payload("cursor", INSTALL[0], "s")
    assert list(hook("claude-code", event)) == ["additional_context"]
    assert hook("cursor", event) is None


@pytest.mark.parametrize(
    ("steps", "direction"),
    [
        (INSTALL, 1),
        ([*INSTALL[:2], INSTALL[0]], -1),
        ([INSTALL[0], passes("pip install other"), INSTALL[0]], 0),
        ([INSTALL[0], passes("PYTHONPATH=lib python app.py")], 0),
    ],
)
def test_only_an_applied_hint_is_rated_and_more_weakly_than_by_hand(steps, direction):
    trace_id = record()
    play(steps, "s")
    with new_session() as session:
        results = session.lookup(MISSING).results
        change = next(result.helpfulness for result in results if result.id == trace_id) - 0.5
    assert (change > 0) - (change < 0) == direction
    assert abs(change) < 2 / 3 - 0.5


def test_a_fix_that_was_rated_as_failed_is_not_hinted():
    trace_id = record()
    for rater in "abc":
        with new_session(rater=rater) as session:
            session.rate(False, trace_id=trace_id, lookup_id=session.lookup(MISSING).lookup_id)
    assert play(FAILURE, "s") == []


@pytest.mark.parametrize("agent", AGENTS)
def test_private_in_a_prompt_leaves_nothing_but_still_gets_hints(agent, home):
    record()
    (event,) = [entry.event for entry in wiring.HOOKS[agent] if entry.event in payloads.PROMPT_EVENTS]
    secret = [step._replace(output=step.output.replace("quuxlib", "hushlib")) for step in INSTALL]
    play(secret[:1], "s", agent)
    with new_session() as session:
        session.open().database.run("DELETE FROM lookups")
        session.open().database.purge()
    assert hook(agent, {"hook_event_name": event, "session_id": "s", "prompt": "fix it #private"}) is None
    assert len(play([*secret, *FAILURE], "s", agent)) == 1
    assert b"hushlib" not in on_disk(home)


def test_private_is_found_in_the_transcript_when_no_prompt_hook_ran(tmp_path):
    (tmp_path / "s.jsonl").write_text(formats.claude_code(INSTALL, prompt="#private please"))
    for step in INSTALL:
        hook("claude-code", payload("claude-code", step, "s") | {"transcript_path": str(tmp_path / "s.jsonl")})
    assert stored() == []


def test_a_project_that_opted_out_leaves_nothing(tmp_path, home):
    (tmp_path / ".borgignore").write_text("*\n")
    play(INSTALL, "s", cwd=tmp_path / "src")
    assert b"quuxlib" not in on_disk(home)


def test_what_is_kept_between_events_is_scrubbed_and_expires(home):
    token = "ghp_" + secrets.token_hex(18)
    play([fails(f"GH_TOKEN={token} python app.py", f"{token}\n{MISSING}"), edit("a.py", "x", f"t = '{token}'")], "s")
    (kept,) = (home / "conversations").iterdir()
    assert "quuxlib" in kept.read_text()
    assert token.encode() not in on_disk(home)
    os.utime(kept, (0, 0))
    play(INSTALL[1:], "s")
    assert "quuxlib" not in kept.read_text()
    assert stored() == []


def test_forget_reaches_an_open_episode(home):
    trace_id = record()
    play(FAILURE, "s")
    with new_session() as session:
        session.forget([trace_id])
    assert b"quuxlib" not in on_disk(home)


def test_a_fix_is_kept_when_the_session_ends_and_is_resumed_before_the_pass():
    play(INSTALL[:2], "s")
    hook("claude-code", {"hook_event_name": "SessionEnd", "session_id": "s", "cwd": PROJECT})
    assert [(record.cleared, record.rejection) for record in recorded_episodes()] == [(False, "never passed")]
    hook("claude-code", {"hook_event_name": "SessionStart", "session_id": "s", "source": "resume"})
    play(INSTALL[2:], "s")
    assert [(record.cleared, record.trace_id) for record in recorded_episodes()] == [(True, stored()[0]["id"])]


@pytest.mark.parametrize("data", [b"", b"[1]", b'{"hook_event_name": "Post', b"\xff\x00\xfe", b'{"a":' * 5000])
def test_a_bad_payload_is_silent_and_logged(home, data):
    assert hook("codex", data) is None
    assert [fault["where"] for fault in read_faults(home)] == ["hook codex"]


def test_a_broken_store_is_silent_and_logged(home):
    (home / "borg.db").write_bytes(b"not a database" * 100)
    assert play(INSTALL, "s") == []
    assert "corrupt" in read_faults(home)[0]["message"]


def test_a_fix_that_met_a_locked_store_is_saved_at_the_next_event(monkeypatch):
    monkeypatch.setattr(following, "LOCK_TIMEOUT", 0.05)
    play(INSTALL[:2], "s")
    with new_session() as session, session.open().database.transaction():
        play(INSTALL[2:], "s")
    assert stored() == []
    play([passes("ls")], "s")
    assert len(stored()) == 1


def test_a_seed_is_hinted_as_a_seed(home):
    pack = all_packs(home)[0]
    run_borg("seeds", "enable", pack.name)
    seed = read_pack(pack.path)[0]
    (hint,) = play([fails("make", seed["errors_encountered"][0])], "s")
    assert "from a seed" in hint


def run_hook(event, *options):
    command = [sys.executable, *options, "-m", "borg", "hook", "claude-code"]
    return subprocess.run(command, input=json.dumps(event), text=True, capture_output=True, check=True)


def test_simultaneous_firings_give_one_hint():
    record()
    with ThreadPoolExecutor() as pool:
        replies = pool.map(run_hook, [payload("claude-code", INSTALL[0], "s")] * 3)
    assert sum(bool(reply.stdout) for reply in replies) == 1


def test_a_pass_imports_nothing_heavy_and_writes_nothing(home):
    report = run_hook(payload("claude-code", INSTALL[2], "s"), "-X", "importtime").stderr
    imported = {line.rpartition("|")[2].strip() for line in report.splitlines()}
    assert "borg.service.capture.events" in imported
    assert not imported & {"re2", "dataclasses", "sqlite3", "typer", "borg.signature"}
    assert not (home / "conversations").exists()


def test_new_scrub_patterns_reach_an_open_conversation(home):
    record()
    play([fails("make", "error: cannot open the hushword ledger")], "s")
    (home / "config.toml").write_text('[scrub]\npatterns = ["hushword"]\n')
    assert len(play(FAILURE, "s")) == 1
    assert read_faults(home) == []
    run_borg("scrub", "--yes")
    assert b"hushword" not in on_disk(home / "conversations")
    assert b"quuxlib" in on_disk(home / "conversations")


def test_private_that_is_found_late_in_the_transcript_takes_back_the_earlier_trace(home, tmp_path):
    play(INSTALL, "s")
    (tmp_path / "s.jsonl").write_text(formats.claude_code(INSTALL, prompt="#private please"))
    for step in INSTALL:
        step = step._replace(output=step.output.replace("quuxlib", "hushlib"))
        hook("claude-code", payload("claude-code", step, "s") | {"transcript_path": str(tmp_path / "s.jsonl")})
    assert (stored(), read_faults(home)) == ([], [])
