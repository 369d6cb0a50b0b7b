import pytest

from borg.errors import InvalidInput
from borg.gates import files
from borg.gates.policy import POLICY, read_policy
from borg.gates.run import run_gates
from borg.gates.verdict import decide

PRESENTATION = """headlines = ["small.hit_log"]
labels.hit_log = { says = "Known errors found", unit = "%" }

[reported.work]
title = "Real work"
about = "Replayed conversations."
commit = "abc1234"
figures = [
    { says = "Hints that were right", unit = "%", value = 0.72, target = 0.85 },
    { says = "Misleading lessons", value = 2, target = 0, better = "lower" },
]

[evidence.small]
sample = "held-out"
"""


def test_the_status_leads_with_the_verdict_then_real_work_then_the_headlines(root, edit):
    edit(POLICY, "[evidence.small]\n", PRESENTATION)
    run_gates(root, only=["experiment"])
    page = (root / "PROJECT_STATUS.md").read_text(encoding="utf-8")
    reported = ["| Hints that were right | 72% | ≥ 85% |", "| Misleading lessons | 2 | ≤ 0 |"]
    parts = ["verdict is NO-GO", *reported, "| Known errors found | 100% |"]
    positions = [page.index(part) for part in [*parts, "| false match | 0 | ≤ -1 | MISSED |"]]
    assert positions == sorted(positions)
    assert "BM25" not in page and "BM25" in (root / "docs/MEASUREMENTS.md").read_text(encoding="utf-8")


def test_a_figure_that_its_suite_calls_in_sample_is_not_counted_as_held_out(root, edit):
    edit(POLICY, "[evidence.small]\n", PRESENTATION)
    policy, evidence = read_policy(root), files.read_run(root).evidence
    evidence["small"].result.figures["hit_log"].in_sample = True
    page = files.generated(policy, decide(policy, evidence, "strict"))["PROJECT_STATUS.md"]
    assert "not built from | 0 | 1 | 0 |" in page and "tuned on | 1 | 0 | 0 |" in page


def test_a_headline_must_be_a_gate(root, edit):
    edit(POLICY, "[evidence.small]\n", PRESENTATION.replace("small.hit_log", "small.top3"))
    with pytest.raises(InvalidInput, match=r"'small\.top3' is not a gate"):
        read_policy(root)


def test_a_snapshot_without_labels_still_reads_and_is_not_taken_for_edited(root):
    newer = {"titles": True, "gates": {"__all__": {"label", "sample"}}}
    (root / files.SNAPSHOT).write_text(files.read_run(root).model_dump_json(exclude=newer))
    assert [gate.label for gate in run_gates(root, only=["experiment"]).run.gates] == ["hit log", "false match"]
