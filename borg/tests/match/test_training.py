import hashlib
import json
import shutil
from pathlib import Path

import pytest

from borg.bench import datasets, figures
from borg.bench.training import data
from borg.bench.training.__main__ import main
from borg.bench.training.validation import Trial
from borg.errors import InvalidInput
from borg.match import descriptions, measures, model

ROOT = Path(__file__).parents[3]
DATA = ROOT / "eval" / "data"


@pytest.mark.parametrize("name", ["wild200.jsonl", "reports-WILD-200.jsonl"])
def test_the_benchmark_is_refused_by_name(tmp_path, name):
    shutil.copy(DATA / "dev.jsonl", tmp_path / name)
    with pytest.raises(InvalidInput, match="WILD-200, the published"):
        data.read_families(tmp_path / name)


@pytest.mark.parametrize("newline", [b"\n", b"\r\n"])
def test_a_renamed_copy_of_the_benchmark_is_refused(tmp_path, capsys, newline):
    content = (DATA / "wild200.jsonl").read_bytes()
    shutil.copy(DATA / "dev.jsonl", tmp_path)
    (tmp_path / "reports-new.jsonl").write_bytes(content.replace(b"\n", newline))
    assert main(["--data", str(tmp_path), "--out", str(tmp_path / "out")]) == 1
    assert "WILD-200, the published" in capsys.readouterr().err
    assert not (tmp_path / "out").exists()


def test_a_file_of_another_format_is_named(tmp_path):
    (tmp_path / "dev.jsonl").write_text('{"family": "x"}\n')
    with pytest.raises(InvalidInput, match=r"dev\.jsonl, line 1: field 'trace'"):
        data.read_families(tmp_path / "dev.jsonl")


@pytest.mark.slow
def test_training_gives_a_model_that_the_judge_can_load(tmp_path):
    for name, count in (("dev.jsonl", 45), ("background.jsonl", 14)):
        (tmp_path / name).write_bytes(b"\n".join((DATA / name).read_bytes().split(b"\n")[:count]))
    assert main(["--data", str(tmp_path), "--out", str(tmp_path)]) == 0
    document = json.loads((tmp_path / "model.json").read_text())
    assert document["cross_validated"]["dev"]["hit_log"] > 0.5
    for fitted in (model.load(tmp_path / "model.json", model.shipped().rarity), model.shipped()):
        assert fitted.logs.slopes.keys() == measures.FOR.keys() | measures.AGAINST.keys()
        assert fitted.descriptions.slopes.keys() == descriptions.FOR.keys() | descriptions.AGAINST.keys()


def test_the_shipped_model_was_fitted_on_the_data_as_it_stands():
    trained_on = json.loads(model.MODEL_FILE.read_text())["trained_on"]
    assert trained_on == {name: hashlib.sha256((DATA / name).read_bytes()).hexdigest() for name in trained_on}


@pytest.mark.slow
def test_the_shipped_model_meets_its_targets_on_the_development_set():
    trial = Trial(data.read_families(DATA / "dev.jsonl"), datasets.load_background())
    found = figures.shares(trial.run(lambda _: model.shipped()))
    floors = {"hit_log": 0.88, "hit_buried": 0.85, "hit_variant": 0.3, "hit_prose": 0.3, "top3": 0.96}
    ceilings = {"false_match_log": 0.03, "false_match_prose": 0.05, "wrong_match": 0.01, "noise_match": 0.01}
    assert all(found[name] >= floor for name, floor in floors.items()), found
    assert all(found[name] <= ceiling for name, ceiling in (ceilings | {"noise_shown": 0.2}).items()), found
