"""Each gate is broken on purpose, and must be seen to fail."""

import json
import shutil
import subprocess

import pytest
from typer.testing import CliRunner

from borg.bench import plots, privacy
from borg.bench.canaries import cases
from borg.bench.results import Figure
from borg.cli import gate
from borg.errors import InvalidInput
from borg.experiment.packet import Packet, write_packet
from borg.gates import check as checking
from borg.gates import claims, evidence, files
from borg.gates.check import check
from borg.gates.packets import PACKETS
from borg.gates.policy import read_policy
from borg.gates.run import RELAXED_FOLDER, run_gates
from borg.gates.verdict import NO_PACKET, RELAXED_VARIABLE, decide
from borg.scrub import scrubber
from borg.scrub.engine import RuleSet
from borg.scrub.rules import RULES, personal
from borg.tests.bench.samples import FAMILIES, write_rows
from borg.tests.experiment.simulation import plan, simulate, simulate_trial, trial_plan
from borg.tests.helpers import ROOT

POLICY = "eval/policy.toml"


def command(root, monkeypatch, *arguments):
    monkeypatch.chdir(root)
    return CliRunner().invoke(gate.app, ["gate", *arguments], catch_exceptions=False)


def forge(root, change):
    """An edit by someone who also renews the hashes and the pages."""
    run, policy = files.read_run(root), read_policy(root)
    change(run.evidence["small"].result)
    for name, text in files.generated(policy, decide(policy, run.evidence, "strict")).items():
        (root / name).write_text(text, encoding="utf-8")
    plots.plot(run.evidence["small"].result, "", root / "eval/plots/small.png")


def commit(root):
    git = ["git", "-c", "user.name=Test", "-c", "user.email=test@example.org"]
    for arguments in (["init"], ["add", "."], ["commit", "-m", "Measure"]):
        subprocess.run([*git, *arguments], cwd=root, check=True, capture_output=True)


def test_an_honest_no_go_passes_even_after_an_unrelated_change(root, monkeypatch):
    (root / "docs" / "new.md").write_text("A request times out after 5 seconds.\n")
    assert command(root, monkeypatch, "check").exit_code == 0
    run = files.read_run(root)
    assert (run.verdict, [obstacle.reason for obstacle in run.obstacles]) == ("NO-GO", [NO_PACKET])
    assert [gate.status for gate in run.gates] == ["PASS", "MISSED"]
    assert "| MISSED |" in (root / "PROJECT_STATUS.md").read_text(encoding="utf-8")
    assert "at their floor: 2 of 2. At their target too: 1." in (root / "GO_NO_GO_DECISION.md").read_text()
    assert "100%<!--" in (root / "README.md").read_text()


@pytest.mark.parametrize(
    ("name", "old", "new", "problem"),
    [
        ("README.md", "100%", "99%", "README.md:3: small.hit_log is 100 in the snapshot, not 99"),
        ("README.md", "<!-- small.hit_log -->", "", "no snapshot backs"),
        ("README.md", "errors.", "errors, and saves 27% of tool calls.", "'27%' reads as a measurement"),
        ("GO_NO_GO_DECISION.md", "NO-GO", "GO", "GO_NO_GO_DECISION.md is not what"),
        ("PROJECT_STATUS.md", "| MISSED |", "| PASS |", "PROJECT_STATUS.md is not what"),
        (files.VALUE_REPORT, "not known", "known", "VALUE_ANALYSIS_REPORT.md is not what"),
        (files.SNAPSHOT, '"NO-GO"', '"GO"', "gate_run_snapshot.json is not what"),
        (files.SNAPSHOT, '"count": 6', '"count": 600', "gate_run_snapshot.json is not what"),
        (files.SNAPSHOT, '"strict"', '"relaxed"', "relaxed run"),
        ("eval/uat_scoreboard_snapshot.json", "false", "true", "uat_scoreboard_snapshot.json is not what"),
        ("eval/value_analysis_snapshot.json", "false", "true", "value_analysis_snapshot.json is not what"),
        ("eval/plots/small.png", "sha256:", "sha256:0", "small.png is missing or is not of this evidence"),
        ("eval/data/own.jsonl", "remedy", "cure", "own.jsonl has changed"),
        (POLICY, "floor = 0.7, target = 0.8", "floor = 1.1, target = 1.1", "the gate small.hit_log fails"),
        (POLICY, 'title = "Retrieval"', 'title = "Retrieval"\nseed = 1', "was not measured"),
    ],
)
def test_an_edit_fails_the_check(root, edit, monkeypatch, name, old, new, problem):
    edit(name, old, new)
    done = command(root, monkeypatch, "check")
    assert done.exit_code == 1
    assert problem in done.output


def test_a_partial_run_does_not_give_edited_evidence_a_new_hash(root, edit):
    edit(files.SNAPSHOT, '"count": 6', '"count": 600')
    with pytest.raises(InvalidInput, match="was edited: restore it, or measure again with `--only small`"):
        run_gates(root, only=["experiment"])
    run_gates(root, only=["small"])
    assert check(root) == []


def test_a_forged_figure_differs_from_a_fresh_run(root):
    forge(root, lambda result: setattr(result.figures["top3"], "value", 0.5))
    assert "top3 is 0.5 in the snapshot and 1 in a fresh run" in check(root)[0]


@pytest.mark.parametrize(("ratios", "passes"), [([2.9], True), ([9, 1], True), ([9, 9], False)])
def test_a_timing_fails_only_as_a_ratio_beyond_the_tolerance_twice(root, monkeypatch, ratios, passes):
    def timed(ratio):
        return {"ratio": Figure(value=ratio, kind="ratio"), "ms": Figure(value=ratio * 1000, kind="machine")}

    def gather(entry, _):
        snapshot = files.read_run(root).evidence["small" if entry.gates else "experiment"]
        snapshot.result.figures |= timed(next(fresh)) if entry.gates else {}
        return snapshot

    fresh = iter(ratios)
    forge(root, lambda result: result.figures.update(timed(1)))
    monkeypatch.setattr(checking, "gather", gather)
    assert (check(root) == []) == passes


def test_lowering_a_floor_takes_a_new_reason_each_time(root, edit):
    commit(root)
    edit(POLICY, "floor = 0.7,", "floor = 0.6,")
    (root / files.SNAPSHOT).unlink()
    with pytest.raises(InvalidInput, match=r"small.hit_log was lowered \(from floor 0.7"):
        run_gates(root)
    edit(POLICY, "floor = 0.6,", 'floor = 0.6, reason = "Harder data",')
    run_gates(root)
    commit(root)
    assert files.unexplained_lowerings(read_policy(root), root) == []
    assert "lowered: Harder data" in (root / "PROJECT_STATUS.md").read_text(encoding="utf-8")
    edit(POLICY, "floor = 0.6,", "floor = 0.5,")
    assert "without a new `reason`" in check(root)[0]


def test_a_floor_lowered_together_with_its_snapshot_is_caught(root, edit):
    commit(root)
    edit(POLICY, "floor = 0.05,", "floor = 0.5,")
    forge(root, lambda _: None)
    commit(root)
    assert "small.false_match was lowered" in check(root)[0]


@pytest.mark.parametrize("setting", ['dataset = "eval/data/easy.jsonl"', 'dataset = "eval/data/own.jsonl"\ntraces = 5'])
def test_moving_a_gate_to_other_data_takes_a_reason(root, edit, setting):
    commit(root)
    write_rows(root / "eval/data/easy.jsonl", FAMILIES)
    edit(POLICY, 'dataset = "eval/data/own.jsonl"', setting)
    with pytest.raises(InvalidInput, match=r"small.hit_log has another suite, dataset or size"):
        run_gates(root)
    for floor in ("floor = 0.7,", "floor = 0.05,"):
        edit(POLICY, floor, f'{floor} reason = "The old data was withdrawn",')
    assert run_gates(root).run.failed() == []


def test_a_snapshot_that_was_committed_damaged_is_replaced_and_hides_no_lowering(root, edit):
    commit(root)
    for _ in range(2):
        edit(files.SNAPSHOT, "{", "<<<<<<< HEAD\n{")
        commit(root)
    run_gates(root)
    commit(root)
    assert check(root) == []
    edit(POLICY, "floor = 0.7,", "floor = 0.6,")
    forge(root, lambda _: None)
    commit(root)
    assert "small.hit_log was lowered" in check(root)[0]


def test_a_missing_plot_is_drawn_again_without_measuring(root):
    (root / "eval/plots/small.png").unlink()
    assert "small.png is missing" in check(root)[0]
    run_gates(root, only=["experiment"])
    assert check(root) == []


@pytest.mark.parametrize("name", ["run", "check"])
def test_a_clone_is_not_measured_with_another_copy_of_the_code(root, monkeypatch, name):
    (root / "borg").mkdir()
    (root / "borg/__init__.py").touch()
    with pytest.raises(InvalidInput, match="would not measure this clone"):
        command(root, monkeypatch, name)


@pytest.mark.slow
def test_cross_validation_is_measured_and_not_read_from_the_shipped_model(tmp_path):
    for name, count in (("dev.jsonl", 45), ("background.jsonl", 14)):
        lines = (ROOT / "eval/data" / name).read_bytes().split(b"\n")[:count]
        write_rows(tmp_path / "eval/data" / name, map(json.loads, lines))
    found = {name: figure.value for name, figure in evidence.cross_validation(tmp_path).figures.items()}
    assert (found["trained_on_this_data"], found["model_is_current"]) == (0, 0)
    assert found["hit_log"] > 0.5
    assert not json.loads(evidence.MODEL_FILE.read_bytes())["cross_validated"]["all"].items() <= found.items()


def test_removing_a_gate_takes_a_reason(root, edit):
    edit(POLICY, "hit_log =", "# hit_log =")
    assert "small.hit_log was removed" in check(root)[0]
    edit(POLICY, "[evidence.small]", '[retired]\n"small.hit_log" = "Replaced"\n[evidence.small]')
    assert files.unexplained_lowerings(read_policy(root), root) == []


def test_a_packet_that_ships_gives_go_until_it_is_tampered_with(root, edit):
    write_packet(root / PACKETS / "one", simulate(plan(), seed=1, saved_calls=6))
    kept = files.read_run(root).evidence["small"]
    run = run_gates(root, only=["experiment"]).run
    assert (run.verdict, run.evidence["small"]) == ("GO", kept)
    edit(f"{PACKETS}/one/rows.jsonl", "true", "false")
    assert "integrity is 1 in the snapshot and 0 in a fresh run" in check(root)[0]
    run = run_gates(root, only=["experiment"]).run
    assert (run.verdict, "integrity" in run.obstacles[0].reason) == ("NO-GO", True)
    assert str(root) not in (root / files.SNAPSHOT).read_text(encoding="utf-8")


def test_a_packet_without_an_effect_is_no_go(root):
    write_packet(root / PACKETS / "one", simulate(plan(), seed=1))
    assert [o.reason for o in run_gates(root, only=["experiment"]).run.obstacles] == [
        "The experiment's verdict is not SHIP."
    ]


@pytest.mark.parametrize(("starter", "fields"), [(True, {}), (False, {"repeat": True}), (False, {"run": "scripted"})])
def test_only_a_live_trial_on_new_work_of_ones_own_gives_go(root, starter, fields):
    the_plan, rows = simulate_trial(trial_plan(starter=starter), 1, saved=0.6, success=1)
    rows = [row.model_copy(update=fields | {"evidence": False}) for row in rows]
    write_packet(root / PACKETS / "try-out", Packet(the_plan, rows))
    run = run_gates(root, only=["experiment"]).run
    assert "hold no evidence" in run.obstacles[0].reason and run.value("experiment", "effect") is None
    write_packet(root / PACKETS / "live", simulate_trial(trial_plan(salt="live"), 1, saved=0.6, success=1))
    assert run_gates(root, only=["experiment"]).run.verdict == "GO"
    write_packet(root / PACKETS / "harm", simulate_trial(trial_plan(salt="harm"), 1, saved=-0.6))
    assert run_gates(root, only=["experiment"]).run.verdict == "NO-GO"


def test_a_relaxed_run_is_stamped_kept_apart_and_refused(root, monkeypatch):
    before = {path: path.read_bytes() for path in root.rglob("*") if path.is_file()}
    monkeypatch.setenv(RELAXED_VARIABLE, "1")
    assert "\nGO (RELAXED" in command(root, monkeypatch, "run", "--only", "experiment").output
    assert {path: path.read_bytes() for path in before} == before
    written = [path for path in (root / RELAXED_FOLDER).rglob("*") if path.is_file()]
    assert [bool("relaxed" in path.read_text(encoding="utf-8").lower()) for path in written] == [True] * 8
    shutil.copytree(root / RELAXED_FOLDER, root, dirs_exist_ok=True)
    assert "relaxed run" in command(root, monkeypatch, "check").output


def test_a_disabled_scrub_rule_fails_the_privacy_gate(root, edit, monkeypatch):
    gates = 'gates.leaked = { better = "lower", floor = 0, target = 0 }'
    edit(POLICY, "[evidence.small]", f'[evidence.privacy]\nsuite = "privacy"\ntitle = "P"\n{gates}\n[evidence.small]')
    monkeypatch.setattr(privacy, "cases", lambda seed: [case for case in cases(seed) if case.kind == "pii.iban"])
    monkeypatch.setattr(privacy, "keeps", list)
    assert run_gates(root, only=["privacy"]).run.failed() == []
    monkeypatch.setattr(scrubber, "_ALL_RULES", RuleSet([rule for rule in RULES if rule not in personal.RULES]))
    assert "leaked is 0 in the snapshot and 2 in a fresh run" in check(root)[0]
    assert command(root, monkeypatch, "run", "--only", "privacy").exit_code == 1
    assert "the gate privacy.leaked fails" in check(root)[0]


@pytest.mark.slow
def test_a_store_that_admits_a_seed_row_in_traces_fails_i3(tmp_path, monkeypatch):
    shutil.copytree(ROOT / "borg", tmp_path / "borg", ignore=shutil.ignore_patterns("recipes"))
    shutil.copy(ROOT / "pyproject.toml", tmp_path)
    (tmp_path / "borg/seeds/prebuilt.db").unlink(missing_ok=True)  # It has the sound schema.
    (migration,) = tmp_path.glob("borg/store/migrations/versions/0001_*.py")
    assert "'curated'" in migration.read_text()
    migration.write_text(migration.read_text().replace("NOT (", "1 OR NOT ("))
    monkeypatch.setenv("PYTEST_ADDOPTS", "-k 'i3_the_database and seed_pack' -x")
    result = evidence.invariants(tmp_path)
    assert result.figures["I3"].value == 0
    assert [row["outcome"] for row in result.tables["Tests that did not pass"]] == ["failure"]


def test_an_invariant_holds_only_if_it_has_tests_and_none_fails_or_is_skipped(tmp_path):
    bodies = {"i1_a": "pass", "i2_a": "pass", "i2_b": "pytest.skip()", "i3_a": "assert 0", "i4_a": "pytest.xfail()"}
    path = tmp_path / evidence.INVARIANT_TESTS
    path.parent.mkdir(parents=True)
    path.write_text("import pytest\n" + "".join(f"def test_{name}(): {body}\n" for name, body in bodies.items()))
    assert [figure.value for figure in evidence.invariants(tmp_path).figures.values()] == [1, 0, 0, 0, 0]


def test_the_invariants_commands_run_the_clones_code(tmp_path):
    (tmp_path / "borg/tests").mkdir(parents=True)
    (tmp_path / "borg/__init__.py").write_text("IS_THE_CLONE = True\n")
    (tmp_path / evidence.INVARIANT_TESTS).write_text(
        "import subprocess, sys\ndef test_i1_a(tmp_path):\n"
        "    subprocess.run([sys.executable, '-c', 'from borg import IS_THE_CLONE'], cwd=tmp_path, check=True)\n"
    )
    assert evidence.invariants(tmp_path).figures["I1"].value == 1


def test_the_readme_is_renewed_before_i2_reads_it(root, edit):
    edit("README.md", "100%", "0%")
    seen = []
    run_gates(root, only=["experiment"], progress=lambda _: seen.append(claims.unbacked(root)))
    assert seen == [[]]


def test_evidence_that_cannot_be_gathered_fails_its_gates(root):
    (root / "eval/data/own.jsonl").write_text("{")
    done = run_gates(root)
    assert "line 1" in done.faults[0]
    assert [(gate.status, gate.value) for gate in done.run.gates] == [("FAIL", None)] * 2


def test_the_projects_own_policy_gates_every_invariant_and_scenario():
    from borg.gates.acceptance import SCENARIOS

    policy = read_policy(ROOT)
    assert {entry.suite for entry in policy.evidence.values()} == set(evidence.GATED_SUITES)
    assert list(policy.evidence["uat"].gates) == [scenario.__name__ for scenario in SCENARIOS]
    assert list(policy.evidence["invariants"].gates) == ["I1", "I2", "I3", "I4", "I5"]
