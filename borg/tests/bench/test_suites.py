import json

import jsonschema
import pytest
from typer.testing import CliRunner

from borg.bench import datasets, growth, plots, scale
from borg.bench.corpus import synthetic_traces
from borg.bench.datasets import load
from borg.bench.results import Settings, Snapshot
from borg.bench.suites import Sources, measure
from borg.cli import bench
from borg.errors import BorgError, InvalidInput
from borg.tests.bench.samples import BACKGROUND, ERRORS, FAMILIES, family, without_seeds, write_rows  # noqa: F401
from borg.tests.helpers import ROOT

pytestmark = pytest.mark.slow


@pytest.fixture
def run(tmp_path):
    def run(suite, rows=FAMILIES, **settings):
        sources = Sources(background=write_rows(tmp_path / "background.jsonl", BACKGROUND))
        dataset = str(write_rows(tmp_path / "own.jsonl", rows))
        return measure(Settings(suite=suite, dataset=dataset, **settings), sources).result

    return run


@pytest.mark.usefixtures("without_seeds")
def test_a_run_on_ones_own_dataset_repeats_and_writes_a_valid_snapshot_and_a_plot(run, tmp_path, home):
    first = run("retrieval")
    options = ["--dataset", tmp_path / "own.jsonl", "--background", tmp_path / "background.jsonl", "--out", tmp_path]
    done = CliRunner().invoke(bench.app, ["retrieval", *map(str, options)], catch_exceptions=False)
    text = (tmp_path / "retrieval-on-own-jsonl.json").read_text()
    schema = json.loads((ROOT / "eval" / "bench-snapshot.schema.json").read_text())
    jsonschema.validate(json.loads(text), schema)
    assert schema == Snapshot.model_json_schema()
    assert Snapshot.model_validate_json(text).result == first
    assert (first.figures["hit_log"].value, first.figures["false_match"].value) == (1, 0)
    assert first.figures["hit_log"].baselines.keys() == {"exact match", "BM25", "TF-IDF"}
    assert (tmp_path / "retrieval-on-own-jsonl.png").read_bytes().startswith(b"\x89PNG")
    assert plots.shows(tmp_path / "retrieval-on-own-jsonl.png", first)
    assert not plots.shows(tmp_path / "retrieval-on-own-jsonl.png", first.model_copy(update={"notes": ["Other"]}))
    assert "hit_buried" in done.output
    assert "quillform" not in text + done.output
    assert str(tmp_path) not in text
    assert not home.exists()


def test_a_cold_start_counts_a_match_as_right_only_by_its_answer_keys(run):
    rows = [
        family("yaml", "ModuleNotFoundError: No module named 'yaml'", answer_keys=["PyYAML"]),
        family("yaml-too", "ModuleNotFoundError: No module named 'yaml'", answer_keys=["something else"]),
        family("unknown", "QuillformError: the inkwell ran dry", answer_keys=["refill"]),
    ]
    found = {name: figure.value for name, figure in run("cold-start", rows).figures.items()}
    assert found == {"named_fix": 0.333, "precision": 0.5, "precision_of_all": 0.5, "noise_match": 0}


@pytest.mark.usefixtures("without_seeds")
@pytest.mark.parametrize(
    ("suite", "marked"), [("retrieval", ["noise_match", "noise_shown"]), ("cold-start", ["noise_match"])]
)
def test_noise_that_the_judge_was_trained_on_is_marked_in_sample(run, monkeypatch, suite, marked):
    rows = [row | {"answer_keys": ["remedy"]} for row in FAMILIES]
    assert run(suite, rows).notes == []
    monkeypatch.setattr(datasets, "_was_trained_on", lambda hashes: "background.jsonl" in hashes)
    result = run(suite, rows)
    assert [name for name, figure in result.figures.items() if figure.in_sample] == marked
    assert (result.in_sample, " and ".join(marked) in result.notes[0]) == (False, True)


def test_a_cold_start_refuses_data_that_cannot_test_it(run):
    with pytest.raises(InvalidInput, match="needs answer_keys"):
        run("cold-start")
    with pytest.raises(InvalidInput, match="share their text"):
        measure(Settings(suite="cold-start", dataset="reports"), Sources())


@pytest.mark.usefixtures("without_seeds")
def test_scale_drives_the_importer_the_server_and_the_hooks(run, monkeypatch):
    monkeypatch.setattr(scale, "_HOOK_RUNS", 1)
    figures = run("scale", traces=12).figures
    assert (figures["answered"].value, figures["answered"].count) == (1, 3)
    assert figures["hook_answered"].value == 1
    ratios = {name for name, figure in figures.items() if figure.kind == "ratio"}
    assert ratios - {"lookup_cpu_vs_fts5"} == {f"{hook}_hook_cpu_vs_python" for hook in ("failure", "success", "start")}
    assert figures["failure_hook_cpu_vs_python"].value > 1


@pytest.mark.usefixtures("without_seeds")
def test_growth_asks_a_small_store_and_a_large_one(run, monkeypatch):
    monkeypatch.setattr(growth, "SMALL_STORE", 1)
    figures = run("growth", traces=12).figures
    answered, p95 = figures["answered"], figures["lookup_p95_ms"]
    assert answered.value == 1 > answered.baselines["1 traces"]
    assert figures["p95_vs_small_store"].value == pytest.approx(p95.value / p95.baselines["1 traces"], rel=0.1)


def test_the_trust_suite_records_the_hash_of_its_data(tmp_path):
    dataset = load(write_rows(tmp_path / "dev.jsonl", FAMILIES))
    inputs = measure(Settings(suite="trust"), Sources(data=tmp_path)).result.inputs
    assert inputs == dataset.hashes | {"blind.toml": inputs["blind.toml"]}


def test_the_synthetic_store_is_the_real_traces_then_look_alikes(tmp_path):
    families = load(write_rows(tmp_path / "own.jsonl", FAMILIES)).families
    traces = list(synthetic_traces(families, 60, 1))
    errors = [trace["errors_encountered"][0] for trace in traces]
    assert errors[:3] == list(ERRORS.values())
    assert len(set(errors)) > 30
    assert traces == list(synthetic_traces(families, 60, 1))


def test_a_missing_extra_is_named(monkeypatch):
    monkeypatch.setattr(bench, "find_spec", lambda name: name != "pandas")
    with pytest.raises(BorgError, match=r"pandas: install Borg with \[bench\]"):
        bench.need_bench_extra()
