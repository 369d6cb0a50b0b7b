"""One suite for both databases."""

import pkgutil
import random
import threading
from concurrent.futures import ThreadPoolExecutor
from importlib import import_module

import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext
from sqlalchemy import inspect
from sqlmodel import SQLModel

from borg import Borg, StorageError
from borg.errors import NotFound
from borg.service.admin import curate, prune, rescrub, timeline
from borg.service.admin.health import check_health
from borg.service.core import search
from borg.service.reports.stats import stats
from borg.store import tables
from borg.store.database import Tier
from borg.tests.helpers import YAML_ERROR, YAML_FIX, new_session, trace, write_traces
from borg.tests.postgres import each_database  # noqa: F401

PORT_ERROR = "Error: listen EADDRINUSE: address already in use :::3000"


@pytest.fixture
def borg(each_database):  # noqa: F811
    with Borg() as opened:
        yield opened


@pytest.fixture
def session(each_database):  # noqa: F811
    with new_session() as opened:
        assert opened.open().database.dialect == each_database
        yield opened


def all_text(database):
    with database.engine() as engine:
        names = inspect(engine).get_table_names()
    return str([database.rows(f"SELECT * FROM {name}") for name in names]).lower()


def test_a_recorded_fix_is_found_and_another_error_is_not(borg):
    saved = borg.record(YAML_ERROR, YAML_FIX, dead_ends=["pip install yaml"])
    borg.record(PORT_ERROR, "Stop the other server: 100% of the time it's `npm run dev` ('?' $1)")
    (found,) = borg.observe("E   ModuleNotFoundError: No module named 'yaml'").results
    assert (found.id, found.match, found.dead_ends) == (saved.id, True, ["pip install yaml"])
    assert "100% of the time it's" in borg.observe(PORT_ERROR).results[0].fix
    assert borg.observe("ModuleNotFoundError: No module named 'numpy'").status != "match"


def test_the_same_fix_merges_as_a_confirmation(borg):
    first = borg.record(YAML_ERROR, YAML_FIX)
    again = borg.record(YAML_ERROR, f"`{YAML_FIX}`.")
    assert (again.id, again.status, borg.get(first.id[:8])["confirmations"]) == (first.id, "merged", 1)


def test_a_rater_has_one_vote_and_the_latest_stands(borg):
    saved = borg.record(YAML_ERROR, YAML_FIX)
    borg.observe(YAML_ERROR)
    assert [borg.rate(helpful).helpfulness for helpful in (True, True, False)] == [0.6667, 0.6667, 0.3333]
    with Borg() as other:
        assert other.rate(True, trace_id=saved.id).helpfulness == 0.5


def test_an_export_comes_back_the_same_through_import(borg, tmp_path):
    rating = {"rater": "ada", "helpful": False, "weight": 0.25, "at": "2026-03-15T09:30:00.000000Z"}
    original = trace(unknown={"kept": ["naïve 🙂", 1.5]}, borg={"ratings": [rating], "log": "line\n" * 4000})
    assert borg.import_file(write_traces(tmp_path / "in.jsonl", original)).organic == 1
    (exported,) = borg.export()
    assert (exported["unknown"], exported["borg"]["ratings"]) == (original["unknown"], [rating])
    assert borg.get("t-1", page=3)["log"] == "line\n" * 800
    assert borg.import_file(write_traces(tmp_path / "again.jsonl", exported)).unchanged == 1
    assert list(borg.export()) == [exported]


def test_a_forgotten_trace_leaves_no_text_and_stays_out(borg, session, tmp_path):
    file = write_traces(tmp_path / "in.jsonl", trace(error="KeyError: 'zanzibar'", fix="Rename quokka"))
    borg.import_file(file)
    borg.observe("KeyError: 'zanzibar'")
    borg.rate(True, comment="quokka it was")
    assert search.search(session.open(), "quokka")["total"] == 1
    assert "zanzibar" in all_text(session.open().database)
    borg.forget("t-1")
    assert "zanzibar" not in all_text(session.open().database) and "quokka" not in all_text(session.open().database)
    assert borg.import_file(file).forgotten == 1
    with pytest.raises(NotFound):
        borg.get("t-1")


def test_a_contradiction_is_queued_and_resolved(borg, session):
    old = borg.record(YAML_ERROR, "pip install yaml")
    new = borg.record(YAML_ERROR, YAML_FIX, dead_ends=["pip install yaml"])
    (conflict,) = curate.list_conflicts(session.open())
    resolved = curate.resolve_conflict(session.open(), conflict["id"], "replace")
    assert resolved["traces"] == {old.id: "superseded", new.id: "active"}
    assert [result.id for result in borg.observe(YAML_ERROR).results] == [new.id]
    assert "replaced by" in [event["event"] for event in timeline.timeline(session.open(), old.id)["events"]]


def test_pruning_drops_lookups_and_remembers_the_last_use(borg, session):
    used, unused = borg.record(YAML_ERROR, YAML_FIX), borg.record(PORT_ERROR, "Stop the other server")
    session.open().database.run("UPDATE traces SET stored_at = '2020'")
    borg.observe(YAML_ERROR)
    assert prune.prune_lookups(session.open(), 0) == 1
    assert [found["id"] for found in prune.unused_traces(session.open(), 1)] == [unused.id] != [used.id]


def test_stats_and_doctor_count_seeds_apart(borg, session, tmp_path):
    borg.import_file(write_traces(tmp_path / "seed.jsonl", trace("s", PORT_ERROR, "Stop it", source="curated")))
    borg.record(YAML_ERROR, YAML_FIX)
    borg.observe(PORT_ERROR)
    borg.rate(True)
    counts = stats(session.open())
    assert (counts["traces"], counts["seed_traces"], counts["lookups_by_answer"]["synthetic"]) == (1, 1, 1)
    assert counts["ratings"] == {"real": {"helpful": 0, "unhelpful": 0}, "synthetic": {"helpful": 1, "unhelpful": 0}}
    assert [check.detail for check in check_health(session) if check.level == "error"] == []


@pytest.mark.parametrize(("table", "source"), [("traces", " Golden-Seed"), ("seed_traces", "auto")])
def test_the_database_itself_keeps_the_two_stores_apart(borg, session, tmp_path, table, source):
    borg.import_file(write_traces(tmp_path / "in.jsonl", trace(), trace("s", source="curated")))
    with pytest.raises(StorageError, match="constraint"):
        session.open().database.run(f"UPDATE {table} SET source = ?", (source,))


def test_a_failed_transaction_leaves_nothing(session):
    with pytest.raises(KeyError), session.open().database.transaction():
        session.open().database.set_setting("half", "done")
        raise KeyError
    assert session.open().database.setting("half") is None


def test_concurrent_writers_of_one_fix_make_one_trace(borg):
    borg.observe(YAML_ERROR)
    together = threading.Barrier(6)

    def record(_):
        with Borg() as own:
            together.wait(30)
            return own.record(YAML_ERROR, YAML_FIX).status

    with ThreadPoolExecutor(6) as threads:
        assert sorted(threads.map(record, range(6))) == ["created"] + ["merged"] * 5


def test_a_new_scrub_pattern_reaches_what_is_stored(borg, session, home):
    borg.record("KeyError: 'zanzibar'", "Rename the key")
    (home / "config.toml").write_text("[scrub]\npatterns = ['zanzibar']")
    rescrub.apply(session.open())
    assert "zanzibar" not in all_text(session.open().database)


def test_a_very_long_word_is_stored_and_found(borg):
    error = "NameError: name 'loader' is not defined in " + "".join(random.Random(0).choices("αβγδεζηθικλμνξ", k=5000))
    assert borg.record(error, "Import it").id == borg.observe(error).results[0].id


def test_when_every_term_is_common_the_traces_with_most_of_them_come_first(session):
    database = session.open().database
    index, terms = database.index(Tier.REAL), ["connect", "refus", "redis"]
    with_one_term = [(number, [terms[number % 3]]) for number in range(1, 15_000)]
    with database.transaction():
        index.add([*with_one_term, (15_000, terms[1:]), (15_001, [*terms, "in", "a", "longer", "log"])])
    assert index.search(terms, 4) == [15_001, 15_000, 1, 2]


def test_the_migrations_build_the_tables_that_the_models_declare(session):
    for module in pkgutil.iter_modules(tables.__path__):
        import_module(f"{tables.__name__}.{module.name}")
    # Full-text indexes differ by database and have no model.
    options = {"include_name": lambda name, kind, _: kind != "table" or "_index" not in name}
    with session.open().database.engine() as engine, engine.connect() as connection:
        assert compare_metadata(MigrationContext.configure(connection, opts=options), SQLModel.metadata) == []


def test_a_newer_schema_is_refused_by_old_and_new_connections(borg, session):
    borg.record(YAML_ERROR, YAML_FIX)
    database = session.open().database
    database.run("UPDATE alembic_version SET version_num = '9999'")
    for client in (borg, Borg()):
        with pytest.raises(StorageError, match="newer release"):
            client.record(PORT_ERROR, "Stop the other server")
    assert database.value("SELECT count(*) FROM traces") == 1
