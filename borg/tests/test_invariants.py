"""The invariants that docs/architecture.md lists."""

import json
import re
import sqlite3
from contextlib import closing
from importlib.resources import files

import jsonschema
import pytest

import borg as package
from borg.bench.canaries import cases, keeps
from borg.faults import log_fault
from borg.gates.claims import unbacked
from borg.signature import extract
from borg.store import traces
from borg.tests.helpers import ROOT, YAML_ERROR, YAML_FIX, borg_json, bytes_under, run_borg, trace, write_traces

SEED_SOURCES = ["seed_pack", "golden_seed", "curated", "SEED_PACK", "Golden_Seed", " Curated "]
UNTIDY_SOURCES = ["curated.", "Ｓｅｅｄ-Ｐａｃｋ"]


def test_i1_the_first_query_on_a_fresh_install_hits_within_30_seconds(home):
    assert not home.exists()
    answer = borg_json("observe", YAML_ERROR, timeout=30)
    assert (answer["status"], answer["results"][0]["source_tier"]) == ("match", "synthetic")
    assert "pyyaml" in answer["results"][0]["fix"].lower()


def test_i2_a_passing_snapshot_backs_every_performance_number():
    assert unbacked(ROOT) == []


@pytest.mark.parametrize("source", SEED_SOURCES + UNTIDY_SOURCES)
def test_i3_save_trace_rejects_a_seed_source(borg, source):
    for seed in (trace(source=source), package.Trace(**trace(source=source))):
        with pytest.raises(ValueError, match="seed"):
            package.save_trace(seed)
    assert list(borg.export(seeds=True)) == []
    assert package.save_trace(package.Trace(task_description="organic")).status == "created"


@pytest.mark.parametrize("source", SEED_SOURCES)
def test_i3_the_database_refuses_a_seed_among_the_organic_traces(borg, empty_home, tmp_path, source):
    borg.import_file(write_traces(tmp_path / "t.jsonl", trace("real"), trace("seed", source=source)))
    statements = [
        ("UPDATE traces SET source = ?", [source]),
        ("DELETE FROM traces", []),
        ("INSERT INTO traces SELECT * FROM seed_traces", []),
        ("UPDATE seed_traces SET source = 'auto'", []),
    ]
    refused = []
    with closing(sqlite3.connect(empty_home / "borg.db")) as database:
        for sql, parameters in statements:
            try:
                database.execute(sql, parameters)
            except sqlite3.IntegrityError as error:
                refused.append(str(error).split()[-1])
    assert refused == ["organic_source", "organic_source", "seed_source"]


def test_i3_neither_a_rating_nor_a_merge_makes_a_seed_organic(borg, tmp_path):
    borg.import_file(write_traces(tmp_path / "t.jsonl", trace("seed", source="curated")))
    assert borg.rate(True, trace_id="seed").helpfulness > 0.5
    assert list(borg.export()) == []
    saved = borg.record(YAML_ERROR, YAML_FIX)
    assert (saved.status, [item["id"] for item in borg.export()]) == ("created", [saved.id])
    seed = borg.get("seed")
    assert (seed["source_tier"], seed["confirmations"], borg.get(saved.id)["helpfulness"]) == ("synthetic", 0, 0.5)


@pytest.mark.parametrize("seed", [1, 2])
def test_i4_no_canary_reaches_the_disk_an_answer_a_log_or_an_export(borg, empty_home, tmp_path, seed):
    planted, said, imports = cases(seed), [], []
    for number, case in enumerate(planted):
        text = case.text
        saved = borg.record(
            f"StageError: stopped\n{text}",
            f"Restart {number}\n{text}",
            task=text,
            root_cause=text,
            dead_ends=[text],
            verify=text,
        )
        said.append(borg.observe(text, project_path=tmp_path).to_dict())
        borg.rate(True, trace_id=saved.id, comment=text)
        log_fault(empty_home, "test", RuntimeError(text))
        own = {
            "environment": {"tool": text},
            "ratings": [{"rater": text[:500], "helpful": True, "at": "2026-01-31", "comment": text}],
        }
        imports.append(
            trace(text[:500], agent_id=text, technology=text, source=text, unknown={text: [{"deep": text}]}, borg=own)
        )
    report = borg.import_file(write_traces(tmp_path / "t.jsonl", *imports))
    assert report.organic == len(planted)
    written = bytes_under(empty_home).decode(errors="ignore")
    everything = written + json.dumps([said, list(borg.export())], ensure_ascii=False).lower()
    secrets = {case.kind: re.sub(r"\x1b\[[0-9;]*[mK]", "", case.secret).lower() for case in planted}
    assert "stageerror" in written
    assert [kind for kind, secret in secrets.items() if secret[-16:] in everything] == []


def test_i4_what_makes_an_error_recognisable_is_kept(borg):
    stored = [borg.get(borg.record("StageError: stopped", fact.text).id)["fix"] for fact in keeps()]
    assert [fact.must_survive for fact, fix in zip(keeps(), stored, strict=True) if fact.must_survive not in fix] == []


def test_i4_the_store_accepts_only_scrubbed_traces(session):
    with pytest.raises(TypeError, match="Scrubbed"), session.open().database.transaction():
        traces.insert(session.open().database, [traces.Entry.of(trace(), [extract(YAML_ERROR)], ())], "recorded")


def test_i5_every_exported_trace_validates(tmp_path, monkeypatch):
    schema = json.loads((files("borg.trace") / "trace-v1.schema.json").read_text())
    jsonschema.Draft202012Validator.check_schema(schema)
    validator = jsonschema.Draft202012Validator(schema)
    untidy = {
        "ID": 7,
        "Task_Description": "x",
        "outcome": "PARTIAL",
        "created_at": "3 May 2026",
        "tool_calls": "4",
        "dead_ends": "one",
        "verify": None,
    }
    assert not validator.is_valid(untidy)

    monkeypatch.chdir(tmp_path)
    write_traces(tmp_path / "traces.jsonl", untidy)
    example = {}
    exec((ROOT / "BORG_TRACE_FORMAT_v1.md").read_text().split("```python")[1].split("```")[0], example)
    example["export_trace"]("Starting the shop", YAML_ERROR, "uv add pyyaml", ["reboot"])
    with package.Borg() as borg:
        assert borg.import_file("traces.jsonl").organic == 2
        old = borg.record(YAML_ERROR, "easy_install pyyaml", project_path=tmp_path)
        for _ in range(2):
            new = borg.record(YAML_ERROR, YAML_FIX, supersedes=old.id)
        borg.rate(True, trace_id=new.id, comment="quick")

    exported = [json.loads(line) for line in run_borg("export", "--seeds").stdout.splitlines()]
    assert len(exported) > 20
    assert [error.message for item in exported for error in validator.iter_errors(item)] == []
