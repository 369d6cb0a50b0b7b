import json
import sys
from contextlib import nullcontext

import pandas as pd
import pytest

from borg.bench import baselines, datasets, figures
from borg.bench.protocol import Found, ask_all
from borg.errors import InvalidInput
from borg.tests.bench.samples import BACKGROUND, ERRORS, FAMILIES, family, write_rows
from borg.tests.helpers import ROOT


@pytest.fixture
def score(tmp_path):
    families = datasets.load(write_rows(tmp_path / "d.jsonl", FAMILIES)).families
    background = datasets.load_background(write_rows(tmp_path / "b.jsonl", BACKGROUND))
    return lambda answer: ask_all(lambda stored: nullcontext(lambda text: answer(stored, text)), families, background)


def test_a_perfect_system_and_one_that_always_answers_score_as_they_should(score):
    perfect = score(lambda stored, text: [Found(f.family, True, 1) for f in stored if f.trace.error in text])
    eager = score(lambda stored, _: [Found(f.family, True, 1) for f in stored])
    wrong = dict.fromkeys(["wrong_match", "false_match", "false_match_log", "noise_match", "noise_shown"], 0)
    assert figures.shares(perfect) == {"hit_log": 1, "hit_buried": 1, "top3": 1} | wrong
    assert figures.shares(eager).items() >= {"hit_log": 0.5, "top3": 1, "false_match": 1, "noise_match": 1}.items()


def test_a_related_result_is_shown_but_is_no_match(score):
    found = figures.shares(score(lambda stored, _: [Found(f.family, False, 0.2) for f in stored]))
    assert (found["top3"], found["noise_shown"], found["hit_log"], found["false_match"]) == (1, 1, 0, 0)


def test_a_baselines_cut_off_keeps_to_its_budget(score):
    frame = score(lambda stored, text: [Found(stored[0].family, True, len(text))])
    assert [figures.shares(figures.cut_at(frame, b))["false_match"] for b in (0, 0.5, 1)] == [0, 0.333, 1]


def test_cases_of_one_group_widen_the_interval():
    values = pd.Series([True] * 100 + [False] * 100)
    alone, grouped = (figures.share(values, pd.Series(range(200)) // size, 0).interval for size in (1, 25))
    assert alone == pytest.approx((0.43, 0.57), abs=0.011)
    assert grouped[1] - grouped[0] > 3 * (alone[1] - alone[0])
    assert figures.share(values[100:], pd.Series(range(200)), 0).interval == (0, 0.036)


def test_a_rare_exception_does_not_tighten_the_interval():
    groups = pd.Series(range(600)) // 15
    none, one = (pd.Series(range(600)) < count for count in (0, 1))
    assert figures.share(one, groups, 0).interval[1] >= figures.share(none, groups, 0).interval[1] == 0.088
    assert figures.share(~one, groups, 0).interval[0] <= figures.share(~none, groups, 0).interval[0] == 0.912


@pytest.mark.parametrize("name", baselines.BASELINES)
def test_each_baseline_finds_a_repeated_error_and_survives_search_syntax(name):
    search = baselines.search_traces(name, [(error, "") for error in ERRORS.values()])
    assert search(f"$ git commit\n{ERRORS['lock']}")[0][0] == 1
    assert search('"zz* NEAR( ^') == []


def test_the_protocol_is_that_of_the_outside_check(monkeypatch):
    checks = ROOT.parent / "shared" / "checks"
    if not checks.is_dir():
        pytest.skip("the outside checks are not beside this checkout")
    monkeypatch.syspath_prepend(checks)
    monkeypatch.setattr(sys, "dont_write_bytecode", True)
    import wild

    def system(traces):
        search = baselines.bm25(error for _, error in traces)
        return lambda text: [Found(traces[at][0], score > 25, score) for at, score in search(text)]

    def for_the_check(stored):
        ask = system([(f["family"], f["trace"]["error"]) for f in stored])
        return nullcontext(lambda text: [found[:2] for found in ask(text)])

    ours = ask_all(
        lambda stored: nullcontext(system([(f.family, f.trace.error) for f in stored])),
        datasets.load("dev").families,
        datasets.load_background(wild.BACKGROUND),
    )
    assert figures.shares(ours) == wild.score(for_the_check, wild.load(ROOT / "eval/data/dev.jsonl"), [])


@pytest.mark.parametrize(
    ("lines", "message"),
    [
        (["", "{not json"], "line 2: Invalid JSON"),
        (["[" * 100_000], "line 1: Invalid JSON"),
        ([{"family": "a", "trace": {"error": "E"}}], "line 1: field 'trace.fix': Field required"),
        ([family("a", "E", fold=3)], "field 'fold'"),
        ([family("a", "E", queries=[{"kind": "essay", "text": "E"}])], "field 'queries.0.kind'"),
        ([family("a", " ")], "field 'trace.error'"),
        ([], "each of the folds"),
        ([*FAMILIES, FAMILIES[0]], "2 families are named 'quill'"),
    ],
)
def test_a_bad_dataset_is_named_by_line_and_field(tmp_path, lines, message):
    path = tmp_path / "own.jsonl"
    path.write_text("\n".join(line if isinstance(line, str) else json.dumps(line) for line in lines))
    with pytest.raises(InvalidInput, match=message):
        datasets.load(path)


def test_a_dataset_reads_the_same_in_utf16_with_crlf(tmp_path):
    clean = write_rows(tmp_path / "a.jsonl", FAMILIES)
    (tmp_path / "b.jsonl").write_text(clean.read_text(), encoding="utf-16", newline="\r\n")
    assert datasets.load(tmp_path / "b.jsonl").families == datasets.load(clean).families


def test_training_data_is_marked_in_sample_and_other_data_is_not(tmp_path):
    assert datasets.load("dev").in_sample
    assert datasets.load("reports").in_sample
    assert not datasets.load(write_rows(tmp_path / "dev.jsonl", FAMILIES)).in_sample
