import asyncio
import hashlib
import json
from contextlib import nullcontext

import pytest
from mcp import Client

from borg import InvalidInput
from borg.experiment.assignment import assign
from borg.experiment.packet import read_packets
from borg.experiment.planning import make_plan
from borg.integrations.mcp_tools import Tools, build_server
from borg.project import project_id_of
from borg.service.experiment import manage as experiment
from borg.tests.capture.scripts import INSTALL, MISSING, fails, play
from borg.tests.helpers import ROOT, borg_json, bytes_under, new_session, run_borg, trace, write_traces


@pytest.fixture
def folders(borg, session, tmp_path):
    """A running experiment, a known error, and a project in each arm today."""
    borg.save_trace(trace(error=MISSING, fix="pip install quuxlib"))
    plan = make_plan("tool-calls", "project-day", None, None, None)
    experiment.start(session.open(), plan)
    paths = [tmp_path / f"project-{n}" for n in range(60)]
    found = {assign(plan.to_dict(), project_id_of(path), "").arm: path for path in paths}
    for path in found.values():
        path.mkdir()
    return found


def over_mcp(folder):
    async def ask():
        with new_session(entry_point="mcp", folder=str(folder)) as session:
            async with Client(build_server(Tools(lambda: nullcontext(session)))) as client:
                calls = {"error_lookup": {"input": MISSING}, "borg_get": {"id": "t-1"}, "borg_search": {}}
                return [(await client.call_tool(*call)).model_dump_json() for call in calls.items()]

    return asyncio.run(ask())


@pytest.mark.parametrize("arm", ["control", "treatment"])
def test_the_control_arm_is_answered_through_no_door(borg, folders, arm):
    folder = folders[arm]
    answers = [
        "".join(play(INSTALL[:1], "conversation", cwd=folder)),
        json.dumps(borg.observe(MISSING, project_path=folder).to_dict()),
        run_borg("observe", MISSING, "--explain", cwd=folder).stdout,
        run_borg("search", cwd=folder, check=False).stdout,
        run_borg(
            "run", "--", "sh", "-c", 'echo "$0" >&2; exit 1', MISSING.splitlines()[-1], cwd=folder, check=False
        ).stderr,
        *over_mcp(folder),
    ]
    assert ["pip install quuxlib" in answer for answer in answers] == [arm == "treatment"] * len(answers)


def test_only_matched_errors_are_rows_and_unresolved_ones_stay_in(borg, session, folders, tmp_path, monkeypatch):
    seeded = "LedgerError: no open period for the ledger"
    borg.import_file(write_traces(tmp_path / "t.jsonl", trace("seed", seeded, "open one", source="curated")))
    play(INSTALL, "resolved", cwd=folders["treatment"])
    play(INSTALL[:1], "abandoned", cwd=folders["control"])
    play([fails("make", "fatal: refusing to merge unrelated histories")], "unknown", cwd=folders["control"])
    play([fails("make", seeded)], "seeded", cwd=folders["control"])
    monkeypatch.setenv("BORG_SCRIPTED", "1")
    play(INSTALL[:1], "scripted", cwd=folders["control"])
    experiment.export_packet(session.open(), tmp_path / "packet")
    rows = read_packets([tmp_path / "packet"]).rows
    assert sorted((row.arm, row.cleared, row.tool_calls, row.run, row.served, row.evidence) for row in rows) == [
        ("control", False, 0, "live", "organic", True),
        ("control", False, 0, "live", "seed", False),
        ("control", False, 0, "scripted", "organic", False),
        ("treatment", True, 3, "live", "organic", True),
    ]
    assert not any(word in bytes_under(tmp_path / "packet") for word in (b"quuxlib", b"abandoned"))
    assert experiment.status(session.open()).evaluation.counts == {
        "units": 2,
        "episodes": 2,
        "unresolved": 1,
        "beyond_sample": 0,
        "not_evidence": 2,
    }


def test_the_plan_is_fixed_a_teammate_can_join_and_stopping_answers_everyone(
    borg, folders, make_home, tmp_path, monkeypatch
):
    assert "plan is fixed" in run_borg("experiment", "start", "--min-effect", 1, check=False).stderr
    run_borg("experiment", "packet", "--out", tmp_path / "mine")
    run_borg("experiment", "stop")
    assert borg.observe(MISSING, project_path=folders["control"]).status == "match"
    monkeypatch.setenv("BORG_HOME", str(make_home()))
    joined = borg_json("experiment", "start", "--join", tmp_path / "mine")
    assert joined == read_packets([tmp_path / "mine"]).plan.to_dict()


def test_by_conversation_only_hooks_are_answered(borg, session):
    borg.save_trace(trace(error=MISSING, fix="pip install quuxlib"))
    experiment.start(session.open(), make_plan("resolution", "conversation", None, None, None))
    assert {bool(play(INSTALL[:1], f"conversation-{n}")) for n in range(30)} == {True, False}
    assert borg.observe(MISSING, project_path="/srv/shop").status == "no_match"


def test_the_documented_packet_of_a_framework_is_read(tmp_path):
    plan, rows = (part.split("```")[0] for part in (ROOT / "docs/experiment.md").read_text().split("```json\n")[1:])
    for name, text in (("plan.json", plan), ("rows.jsonl", rows)):
        (tmp_path / name).write_bytes(text.encode())
        with (tmp_path / "manifest.sha256").open("a") as manifest:
            print(hashlib.sha256(text.encode()).hexdigest(), "", name, file=manifest)
    assert "1 of the 200 planned units" in run_borg("experiment", "status", tmp_path).stdout


@pytest.mark.parametrize("fields", [(0, None, None), (float("nan"), None, None), (2, 5, None), (2, None, 3)])
def test_a_senseless_plan_is_refused(fields):
    with pytest.raises(InvalidInput):
        make_plan("tool-calls", "project-day", *fields)
