import json
import re
from pathlib import Path

import pytest
from typer.testing import CliRunner

from borg.bench.replay import replay
from borg.cli.learn import app
from borg.errors import InvalidInput
from borg.tests.capture import formats
from borg.tests.capture.scripts import INSTALL, fails, passes, play, stored
from borg.tests.helpers import new_session

REAL_RUNS = Path(__file__).parents[4] / "shared" / "runs"


def learn(*arguments):
    result = CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False)
    return json.loads(result.stdout) if "--json" in arguments else result.stdout


def counts(*arguments):
    report = learn(*arguments, "--json")
    return report["created"], report["merged"], report["unchanged"]


def test_a_run_counts_once_however_it_arrives(tmp_path, empty_home):
    steps = [step._replace(call=f"toolu_0123456789abcdefghij{n}") for n, step in enumerate(INSTALL)]
    play(steps, "s1")
    (tmp_path / "native.jsonl").write_text(formats.claude_code(steps))
    (tmp_path / "converted.json").write_text(formats.atif(steps))
    (tmp_path / "resumed.jsonl").write_text(formats.claude_code(steps, session="s2"))
    assert counts(tmp_path) == counts(tmp_path) == (0, 0, 1)
    assert [trace["borg"].get("confirmations") for trace in stored()] in ([None], [[]])


def test_another_conversation_confirms_the_fix_and_the_error_is_reported_with_its_cost(tmp_path):
    (tmp_path / "a.jsonl").write_text(formats.claude_code(INSTALL))
    (tmp_path / "b.jsonl").write_text(formats.claude_code(INSTALL, session="s2"))
    (tmp_path / "package.json").write_text("{}")
    text = learn(tmp_path)
    assert "Stored 1 new trace; 1 confirming a known fix." in text
    assert "Skipped 1 file" in text
    assert re.search(rf"(?s)1\. ModuleNotFoundError.*6 calls in 2 conversations.*{stored()[0]['id'][:8]}", text)


def test_a_dry_run_shows_the_fix_and_writes_nothing(tmp_path, home):
    (tmp_path / "a.jsonl").write_text(formats.codex(INSTALL))
    assert "pip install quuxlib" in learn(tmp_path, "--dry-run")
    assert not home.exists()
    assert counts(tmp_path) == (1, 0, 0)
    assert counts(tmp_path, "--dry-run") == (0, 0, 1)


def test_a_forgotten_trace_is_not_learned_again(tmp_path, empty_home):
    (tmp_path / "a.jsonl").write_text(formats.claude_code(INSTALL))
    learn(tmp_path)
    with new_session() as session:
        session.forget([stored()[0]["id"]])
    (tmp_path / "b.jsonl").write_text(formats.claude_code(INSTALL, session="s2"))
    learn(tmp_path)
    assert stored() == []


def test_a_private_conversation_and_its_subagents_are_left_out(tmp_path, empty_home):
    subagents = tmp_path / "s1" / "subagents"
    subagents.mkdir(parents=True)
    (tmp_path / "s1.jsonl").write_text(
        formats.claude_code(INSTALL) + formats.claude_code(INSTALL[2:], prompt="#private")
    )
    (subagents / "agent-1.jsonl").write_text(formats.claude_code(INSTALL))
    assert learn(tmp_path, "--json")["private"] == 2
    assert learn(subagents, "--json")["private"] == 1
    assert stored() == []


def test_a_user_name_goes_from_outside_paths_too(tmp_path, empty_home):
    cwd, command = "/home/zaphodb/shop", "git push origin zaphodb/cart"
    steps = [
        fails(command, "error: no askpass for zaphodb/cart", cwd=cwd),
        passes(f"GIT_ASKPASS=ask {command}", cwd=cwd),
    ]
    (tmp_path / "a.jsonl").write_text(formats.claude_code(steps))
    learn(tmp_path)
    assert "USER/cart" in stored()[0]["approach_summary"]
    assert "zaphodb" not in json.dumps(stored())


def test_with_no_path_the_users_history_is_read():
    with pytest.raises(InvalidInput, match="no history"):
        learn()
    folder = Path.home() / ".codex" / "sessions" / "2026"
    folder.mkdir(parents=True)
    (folder / "rollout-1.jsonl").write_text(formats.codex(INSTALL))
    assert counts() == (1, 0, 0)


def test_replay_counts_only_what_an_earlier_run_had_solved(tmp_path, home):
    (tmp_path / "a.jsonl").write_text(formats.claude_code(INSTALL[:1], "after", day="2026-03-01"))
    (tmp_path / "b.jsonl").write_text(formats.claude_code(INSTALL, "solved", day="2026-02-01"))
    (tmp_path / "c.jsonl").write_text(formats.claude_code(INSTALL[:1], "before", day="2026-01-01"))
    figures = replay([tmp_path])
    assert (figures["failures"], figures["seen_in_an_earlier_run"], figures["matched_by_an_earlier_trace"]) == (3, 2, 1)
    assert not home.exists()


@pytest.mark.skipif(not REAL_RUNS.is_dir(), reason="the recorded runs are not beside the checkout")
@pytest.mark.slow
def test_real_runs_give_traces_and_no_user_names(home):
    report = learn(REAL_RUNS, "--json")
    assert (report["files"], report["problems"]) == (54, [])
    assert report["created"] >= 15
    recorded = b"".join(path.read_bytes() for path in REAL_RUNS.glob("c*/*"))
    names = set(re.findall(rb'"cwd": ?"/(?:home|Users)/(\w+)', recorded))
    kept = b"".join(path.read_bytes() for path in home.glob("borg.db*")).lower()
    assert len(names) > 3
    assert [name for name in names if name in kept] == []


def test_a_subagents_fix_for_its_parents_failure_is_learned(tmp_path, empty_home):
    failure, fix, success = (formats.claude_code([step], day=f"2026-01-0{day}") for day, step in enumerate(INSTALL, 1))
    (tmp_path / "s1/subagents").mkdir(parents=True)
    (tmp_path / "s1.jsonl").write_text(failure + success.replace('"t0"', '"t2"'))
    own = fix.replace('"sessionId"', '"isSidechain": true, "agentId": "a1", "sessionId"').replace('"t0"', '"t1"')
    (tmp_path / "s1/subagents/agent-a1.jsonl").write_text(own)
    assert counts(tmp_path) == (1, 0, 0)
    assert "pip install quuxlib" in stored()[0]["approach_summary"]
