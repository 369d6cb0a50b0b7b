"""The running experiment that compares whole conversations."""

import json
import subprocess
import sys

import pytest

from borg.experiment.packet import read_packets
from borg.store import experiments, tallies
from borg.tests.briefing.projects import SET_UP, Project
from borg.tests.capture.scripts import INSTALL, MISSING, fails, play
from borg.tests.helpers import borg_json, run_borg, trace, write_traces

pytestmark = pytest.mark.slow

FIX = "pip install quuxlib"
RELEASED_PLAN = {
    "format": 1,
    "salt": "0b0e6f0e-5d0c-4a55-a1f4-6f3c2f1d7a11",
    "metric": "tool-calls",
    "min_effect": 2.0,
    "guardrail": 0.1,
    "sample_size": 592,
    "unit": "conversation",
    "horizon": 50,
    "day_starts_utc": 4,
}


def rows(folder):
    run_borg("experiment", "packet", "--out", folder)
    return read_packets([folder]).rows


def test_a_row_is_a_whole_conversation_whether_or_not_anything_failed(borg, tmp_path, monkeypatch):
    seeded = "LedgerError: no open period for the ledger"
    borg.import_file(write_traces(tmp_path / "t.jsonl", trace("seed", seeded, "open one", source="curated")))
    play(INSTALL[-1:], "earlier")
    assert borg_json("experiment", "start")["unit"] == "conversation"
    play([fails("make", seeded)], "earlier")
    play(INSTALL[-1:], "nothing failed")
    play(INSTALL, "resolved")
    play([fails("make", seeded)], "seeded")
    monkeypatch.setenv("BORG_SCRIPTED", "1")
    play(INSTALL[:1], "scripted")
    run_borg("experiment", "stop")
    play(INSTALL, "later")
    assert sorted((r.tool_calls, r.cleared, r.run, r.served, r.evidence) for r in rows(tmp_path / "packet")) == [
        (1, False, "live", "seed", False),
        (1, False, "scripted", "organic", False),
        (1, True, "live", "organic", True),
        (len(INSTALL), True, "live", "organic", True),
    ]


def test_a_rows_arm_is_the_one_that_its_conversation_was_treated_as(borg, home, tmp_path):
    borg.save_trace(trace(error=MISSING, fix=FIX))
    run_borg("experiment", "start")
    hinted = {}
    for calls in range(1, 25):
        hinted[calls] = FIX in "".join(play(INSTALL[:1], f"conversation-{calls}"))
        for _ in range(calls - 1):
            tallies.note_call(home, f"conversation-{calls}", "", error_open=False)
    assert {row.tool_calls: row.arm == "treatment" for row in rows(tmp_path / "packet")} == hinted


def test_a_briefing_from_the_repositorys_files_is_no_evidence_in_either_arm(
    empty_home, make_home, tmp_path, monkeypatch
):
    shop = Project(tmp_path / "shop")
    shop.converse(SET_UP, times=2)
    run_borg("lessons", "write", "--yes", cwd=shop.root)
    for name, home in (("organic", empty_home), ("imported", make_home())):
        monkeypatch.setenv("BORG_HOME", str(home))
        run_borg("experiment", "start")
        briefed = [bool(shop.briefing(f"arm {number}")) for number in range(24)]
        for number in range(24):
            tallies.note_call(home, f"arm {number}", "", error_open=False)
        assert set(briefed) == {True, False}
        assert [row.served for row in rows(tmp_path / name)] == [name] * 24


def test_a_caller_with_no_conversation_is_answered_only_beside_treated_ones_and_is_told_otherwise(borg, home):
    borg.save_trace(trace(error=MISSING, fix=FIX))
    run_borg("experiment", "start")
    by_arm = {}
    for name in map(str, range(40)):
        by_arm[FIX in "".join(play(INSTALL[:1], name))] = name
        tallies.note_end(home, name)
    tallies.note_activity(home, by_arm[True])
    assert borg.observe(MISSING).status == "match"

    tallies.note_activity(home, by_arm[False])
    lookup, said = borg.observe(MISSING), run_borg("observe", MISSING).stdout
    assert (lookup.status, lookup.withheld) == ("no_match", True)
    assert "experiment" in said and "does not know" not in said and FIX not in said


def test_the_length_comes_from_the_teams_own_pace_and_variance(empty_home):
    def planned():
        return borg_json("experiment", "start", "--dry-run", "--min-effect", 1, "--guardrail", 0.5)

    assert planned()["expected_days"] is None
    for number in range(30):
        for _ in range(10):
            tallies.note_call(empty_home, str(number), "", error_open=False)
    assert (planned()["sample_size"], planned()["expected_days"]) == (20, 1)
    for number in range(15):
        for _ in range(60):
            tallies.note_call(empty_home, str(number), "", error_open=False)
    assert planned()["sample_size"] > 2000
    assert "borg experiment trial" in run_borg("experiment", "start", "--dry-run", "--min-effect", 1).stdout
    assert borg_json("experiment", "status")["running"] is False


def test_before_any_hook_has_counted_the_history_is_the_agents_saved_runs(empty_home):
    folder = empty_home.parent / ".claude/projects/shop"
    folder.mkdir(parents=True)
    for number in range(21):
        use = {"type": "tool_use", "name": "Bash", "input": {"command": "make"}}
        records = [
            {"type": role, "sessionId": f"s{number}", "cwd": "/shop", "message": {"role": role, "content": [block]}}
            for call in "abc"
            for role, block in (
                ("assistant", use | {"id": call}),
                ("user", {"type": "tool_result", "tool_use_id": call, "content": "ok"}),
            )
        ]
        (folder / f"s{number}.jsonl").write_text("".join(json.dumps(record) + "\n" for record in records))
    assert "21 past conversations: 3.0 calls" in run_borg("experiment", "start", "--dry-run").stdout


def test_a_running_plan_of_format_1_is_still_measured_by_errors(borg, session, tmp_path):
    borg.save_trace(trace(error=MISSING, fix=FIX))
    experiments.start(session.open().database, RELEASED_PLAN["salt"], json.dumps(RELEASED_PLAN))
    play(INSTALL[-1:], "nothing failed")
    play(INSTALL, "resolved")
    assert [row.cleared for row in rows(tmp_path / "packet")] == [True]
    assert json.loads((tmp_path / "packet/plan.json").read_text()) == RELEASED_PLAN


def test_status_needs_no_extra(empty_home):
    run_borg("experiment", "start")
    block = "import sys; sys.modules.update(dict.fromkeys(['scipy', 'numpy', 'pandas', 'matplotlib']))"
    code = f"{block}; import borg.service.experiment.trial, borg.cli; borg.cli.main(['experiment', 'status'])"
    assert "HOLD" in subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout
