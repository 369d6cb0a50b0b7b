import json
import sqlite3
from contextlib import closing

import pytest
from hypothesis import given
from hypothesis import strategies as st

from borg import Borg, InvalidInput
from borg.tests.helpers import YAML_ERROR, YAML_FIX, trace, write_traces
from borg.trace.normalise import normalise
from borg.trace.times import read_time

TWO = [trace("a", fix="Réinstaller le paquet"), trace("b", fix="uv add pyyaml", custom={"depth": [1, None]})]
LINES = "".join(json.dumps(item, ensure_ascii=False) + "\n" for item in TWO)
SPELLINGS = {
    "bom": LINES.encode("utf-8-sig"),
    "utf-16": LINES.encode("utf-16"),
    "utf-16 without a mark": LINES.encode("utf-16-be"),
    "windows-1252": LINES.encode("cp1252"),
    "crlf and blank lines": ("\n" + LINES).replace("\n", "\r\n \r\n").encode(),
    "cr": LINES.replace("\n", "\r").encode(),
    "array": json.dumps(TWO).encode(),
    "indented array": json.dumps(TWO, indent=2).encode(),
    "indented objects": "\n".join(json.dumps(item, indent=2) for item in TWO).encode(),
    "wrapped": json.dumps({"traces": TWO}).encode(),
    "wrapped in capitals": json.dumps({"Traces": TWO}).encode(),
    "letter case": LINES.replace('"id"', '"ID"')
    .replace("task_description", "taskDescription")
    .replace("success", "Success")
    .encode(),
    "date": LINES.replace("2026-03-14T09:30:00Z", "14 March 2026 09:30").encode(),
}


def imported(item):
    return item | {"borg": {"origin": "imported"}}


@pytest.mark.parametrize("name", SPELLINGS)
def test_files_as_people_save_them_read_like_clean_ones(borg, tmp_path, name):
    (tmp_path / "t").write_bytes(SPELLINGS[name])
    assert borg.import_file(tmp_path / "t").problems == []
    assert list(borg.export()) == [imported(item) for item in TWO]


@pytest.mark.parametrize(
    "value",
    [
        "2026-03-14 09:30:00",
        "2026-03-14t09:30z",
        "2026/03/14 09:30",
        "14.03.2026 09:30",
        "3/14/2026 9:30 AM",
        "Sat, 14 Mar 2026 09:30:00 GMT",
        "Sat Mar 14 2026 11:30:00 GMT+0200 (Eastern European Standard Time)",
        1773480600,
        "1773480600000",
        1773480600000000,
        "Sat, 14 Mar 2026 04:30:00 EST",
        "2026-03-14 10:30:00 +0100 CET",
        "2026-03-14T10:30:00+01:00[Europe/Paris]",
    ],
)
def test_date_spellings(value):
    assert read_time(value) == "2026-03-14T09:30:00Z"


@pytest.mark.parametrize("value", ["01/02/2026", "March", "soon", "", True, [], "0001-01-01T00:00:00+10:00"])
def test_a_date_is_never_guessed(value):
    with pytest.raises(ValueError, match=r"write it as|out of range"):
        read_time(value)


def test_a_bad_record_is_named_by_file_line_and_field_and_the_good_ones_are_kept(borg, tmp_path):
    bad = [
        json.dumps(trace("x", outcome="maybe")),
        '{"id": "cut", "task_description": ',
        json.dumps(trace("b", fix="other")),
        "not json",
        json.dumps({"id": "y", "outcome": "success", "created_at": "2026-01-31"}),
        json.dumps(trace("z", score=float("nan"))),
        '{"deep": ' + "[" * 100_000,
    ]
    file = tmp_path / "t.jsonl"
    file.write_text("\n".join([json.dumps(trace("a")), *bad, json.dumps(trace("c", fix="third"))]))
    report = borg.import_file(file)
    assert [item["id"] for item in borg.export()] == ["a", "b", "c"]
    expected = {
        2: "'outcome'",
        3: "not valid JSON",
        5: "not valid JSON",
        6: "'task_description'",
        7: "'score'",
        8: "nested",
    }
    assert report.rejected == len(expected)
    for problem, (line, cause) in zip(report.problems, expected.items(), strict=True):
        assert problem.startswith(f"{file}, line {line}: ")
        assert cause in problem


def test_a_syntax_error_in_an_indented_array_costs_one_record(borg, tmp_path):
    items = [trace(f"t{n}", fix=f"fix {n} " + "pad " * 9000) for n in range(5)]
    (tmp_path / "t.json").write_text(json.dumps(items, indent=2).replace('"t3",', '"t3"'))
    report = borg.import_file(tmp_path / "t.json")
    assert (report.organic, report.rejected) == (4, 1)
    assert "line 35" in report.problems[0]


def test_import_is_idempotent_and_the_same_id_never_overwrites(borg, tmp_path):
    file = write_traces(tmp_path / "t.jsonl", trace(), trace())
    assert (borg.import_file(file).organic, borg.import_file(file).unchanged) == (1, 2)
    borg.record(YAML_ERROR, YAML_FIX, dead_ends=["added by a merge"])
    assert borg.import_file(file).unchanged == 2
    report = borg.import_file(write_traces(file, trace(fix="other"), trace(source="curated")))
    assert report.rejected == 2
    with pytest.raises(InvalidInput, match="other content"):
        borg.save_trace(trace(fix="other"))
    assert borg.get("t-1")["fix"] == YAML_FIX


def test_export_then_import_loses_nothing(borg, make_home, tmp_path):
    borg.import_file(write_traces(tmp_path / "in.jsonl", *TWO, trace("seed", source="Golden_Seed")))
    old = borg.record(YAML_ERROR, "easy_install pyyaml", project_path=tmp_path)
    new = borg.record(YAML_ERROR, YAML_FIX, dead_ends=["reboot"], verify="make", supersedes=old.id)
    borg.record(YAML_ERROR, YAML_FIX)
    borg.rate(True, trace_id=new.id, comment="quick")
    exported = list(borg.export(seeds=True))
    assert len(exported) == len(list(borg.export())) + 1 == 5
    file = write_traces(tmp_path / "out.jsonl", *exported)
    assert borg.import_file(file).unchanged == 5
    with Borg(make_home()) as other:
        other.import_file(file)
        assert list(other.export(seeds=True)) == exported
        copy = other.get(new.id)
        assert (copy["origin"], copy["helpfulness"], copy["confirmations"]) == ("imported", 0.6667, 1)
        assert old.id not in [result.id for result in other.observe(YAML_ERROR).results]


def test_ids_that_hold_private_text_stay_distinct(borg, tmp_path):
    file = write_traces(tmp_path / "t.jsonl", *(trace(f"{name}@corp-mail.com", fix=name) for name in ("one", "two")))
    assert (borg.import_file(file).organic, borg.import_file(file).unchanged) == (2, 2)
    assert "corp-mail" not in json.dumps(list(borg.export()))


@pytest.fixture
def agent_borg_database(tmp_path):
    path = tmp_path / "old" / "traces.db"
    path.parent.mkdir()
    with closing(sqlite3.connect(path)) as database, database:
        database.execute("PRAGMA journal_mode = WAL")
        database.execute(
            "CREATE TABLE traces (id, task_description, outcome, created_at, approach_summary, source, "
            "errors_encountered, dead_ends, files_read)"
        )
        database.executemany(
            "INSERT INTO traces VALUES (?, 'task', 'success', '2026-03-14T09:30:00.5', ?, ?, ?, ?, '[]')",
            [
                ("a", "one", "auto", json.dumps([YAML_ERROR]), 1),
                ("b", "two", "seed_pack", None, "null"),
                ("c", "three", "manual", "plain text", "1"),
            ],
        )
    return path


def test_agent_borg_rows_are_seeds_and_stay_so_through_an_export(borg, make_home, agent_borg_database, tmp_path):
    before = {path: path.read_bytes() for path in agent_borg_database.parent.iterdir()}
    report = borg.import_file(agent_borg_database)
    assert (report.seeds, report.organic, report.problems) == (3, 0, [])
    assert {path: path.read_bytes() for path in agent_borg_database.parent.iterdir()} == before
    with Borg(make_home()) as other:
        assert other.import_file(write_traces(tmp_path / "t.jsonl", *borg.export(seeds=True))).seeds == 3


def test_organic_admits_only_rows_without_a_seed_source(borg, agent_borg_database):
    borg.import_file(agent_borg_database, organic=True)
    found = [(item["id"], item["errors_encountered"], item["dead_ends"]) for item in borg.export()]
    assert found == [("a", [YAML_ERROR], []), ("c", ["plain text"], [])]


JSON = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.text(max_size=20),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.sampled_from(["id", "ratings", "x"]), inner),
    max_leaves=6,
)


@given(st.dictionaries(st.sampled_from([*trace(), "borg", "tool_calls", "helpfulness_score", "x"]), JSON, max_size=2))
def test_any_record_is_refused_clearly_or_normalised_for_good(fields):
    try:
        once = normalise(trace() | fields)
    except InvalidInput as error:
        assert str(error).startswith("field '")
    else:
        assert normalise(once) == once


@pytest.mark.parametrize(
    "layout",
    ["[{0}, 5, {1}]", "[{0},null,{1}]", '[{0}, {{"id": oops}}, {1}]', '{{"id": oops}}\n  {0}\n  {1}\n'],
)
def test_a_bad_record_never_takes_its_neighbours_with_it(borg, tmp_path, layout):
    (tmp_path / "t").write_text(layout.format(*map(json.dumps, TWO)))
    report = borg.import_file(tmp_path / "t")
    assert (report.organic, report.rejected) == (2, 1)


def test_an_endless_number_is_named_in_plain_words(borg, tmp_path):
    (tmp_path / "t").write_text(f'{{"id": {"9" * 5000}}}')
    assert borg.import_file(tmp_path / "t").problems[0].endswith("line 1: holds a number with too many digits")


@pytest.mark.parametrize("field", ["error", "fix"])
def test_a_record_that_is_only_private_data_is_refused_as_record_refuses_it(borg, tmp_path, field):
    texts = {"error": YAML_ERROR, "fix": YAML_FIX, field: "ann@corp-mail.com"}
    with pytest.raises(InvalidInput) as refusal:
        borg.record(**texts)
    file = write_traces(tmp_path / "t.jsonl", trace("private", **texts), trace("good"))
    assert borg.import_file(file).problems == [f"{file}, line 1: {refusal.value}"]
    assert [item["id"] for item in borg.export()] == ["good"]
