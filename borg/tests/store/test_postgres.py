"""What only PostgreSQL has to get right."""

import os
import random
import secrets
import socket
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest

from borg import Borg, StorageError
from borg.errors import BorgError, InvalidInput
from borg.service.admin import curate, tokens
from borg.service.admin.migrate_to_postgres import move_to_postgres
from borg.service.core import reindex as upkeep
from borg.service.core import search
from borg.store.database import Tier
from borg.store.postgres_url import open_postgres
from borg.tests.helpers import YAML_ERROR, YAML_FIX, new_session
from borg.tests.postgres import new_database, postgres_url  # noqa: F401

pytestmark = pytest.mark.slow

PACK = """name = "ours"
version = "2026.03.01"
description = "Ours"
source = "curated"
[[seed]]
id = "our-key"
technology = "python"
task = "Reading a row"
error = "KeyError: 'tenant'"
root_cause = "The row is old."
fix = "Run the backfill."
url = "https://example.org/backfill"
"""


@pytest.fixture
def url(postgres_url):  # noqa: F811
    return postgres_url


def test_candidates_are_ranked_as_on_sqlite(url, session):
    chance, words = random.Random(1), [f"w{n}" for n in range(300)]

    def some(most):
        return list(dict.fromkeys(chance.choices(words, [1 / n for n in range(1, 301)], k=chance.randint(1, most))))

    entries, queries = [(number, some(40)) for number in range(1, 600)], [some(20) for _ in range(100)]
    rankings = []
    with closing(open_postgres(url, 10)) as postgres:
        for database in (session.open().database, postgres):
            index = database.index(Tier.REAL)
            with database.transaction():
                index.add(entries)
                index.remove(range(1, 600, 7))
            rankings.append([index.search(query, 30) for query in queries])
    assert rankings[0] == rankings[1] and all(rankings[0])


def test_a_lookup_is_logged_while_a_writer_holds_the_lock(url, empty_home):
    with new_session(database=url) as writer, new_session(database=url, rater="ada", lock_timeout=0.2) as asker:
        writer.record(YAML_ERROR, YAML_FIX)
        with writer.open().database.transaction():
            lookup = asker.lookup(YAML_ERROR)
            with pytest.raises(StorageError, match="locked by another process"):
                asker.record("KeyError: 'id'", "Send the id")
        assert (lookup.status, lookup.notices) == ("match", [])
        assert writer.open().database.value("SELECT id FROM lookups") == lookup.lookup_id


def test_a_lost_connection_fails_its_transaction_and_is_then_replaced(url):
    with closing(open_postgres(url, 10)) as database, closing(open_postgres(url, 10)) as other:

        def cut():
            other.rows("SELECT pg_terminate_backend(?, 5000)", (database.value("SELECT pg_backend_pid()"),))

        with pytest.raises(StorageError), database.transaction():
            database.set_setting("first", "half")
            cut()
            with pytest.raises(StorageError):
                database.setting("first")
            database.set_setting("second", "half")
        cut()
        assert database.rows("SELECT * FROM settings") == []


def test_a_swallowed_fault_is_not_taken_for_a_commit(url):
    with closing(open_postgres(url, 10)) as database:  # noqa: SIM117
        with pytest.raises(StorageError, match="nothing was written"), database.transaction():
            database.set_setting("name", "value")
            with pytest.raises(StorageError):
                database.rows("SELECT 1 / 0")


def test_homes_whose_packs_differ_only_in_file_times_load_them_once(url, make_home, monkeypatch):
    homes, loads, together = [make_home() for _ in range(3)], [], threading.Barrier(3)
    for age, home in enumerate(homes):
        (home / "packs" / "ours.toml").write_text(PACK)
        os.utime(home / "packs" / "ours.toml", (age, age))
    insert = upkeep.traces.insert
    monkeypatch.setattr(upkeep.traces, "insert", lambda *args, **named: loads.append(insert(*args, **named)))

    def start(home):
        with new_session(home, database=url) as session:
            together.wait(30)
            return session.open().database.rows("SELECT id FROM seed_traces")

    with ThreadPoolExecutor(3) as threads:
        assert list(threads.map(start, homes * 2)) == [[("seed-our-key",)]] * 6
    assert len(loads) == 1


def test_an_older_release_leaves_a_newer_index_alone(url, empty_home):
    with closing(open_postgres(url, 10)) as database:
        database.set_setting("rules_version", "9999")
    with new_session(database=url) as session, pytest.raises(StorageError, match="newer release"):
        session.record(YAML_ERROR, YAML_FIX)


def test_another_programs_database_is_refused(request):
    url = new_database(request, migrated=False)
    import psycopg

    with psycopg.connect(url) as connection:
        connection.execute("CREATE TABLE orders (id integer)")
    with pytest.raises(StorageError, match="did not make"):
        open_postgres(url, 10)


def test_no_error_shows_the_password():
    secret = secrets.token_hex(8)
    with socket.socket() as unused:  # Bound and not listening, so connections are refused.
        unused.bind(("127.0.0.1", 0))
        place = f"127.0.0.1:{unused.getsockname()[1]}/borg"
        for password in (secret, f"a@{secret}", f"a/{secret}", f"%zz{secret}", f"a?{secret}", f"a {secret}"):
            for scheme in ("postgresql", "mysql"):
                with pytest.raises(BorgError) as caught:
                    open_postgres(f"{scheme}://localhost:{password}@{place}", 1)
                assert secret not in str(caught.value)


def test_the_variable_does_not_reach_a_home_that_is_named_in_code(url, make_home, monkeypatch):
    monkeypatch.setenv("BORG_DATABASE", url)
    with new_session(make_home()) as scratch:
        assert scratch.open().database.dialect == "sqlite"


def test_moving_keeps_traces_ratings_history_and_tokens(url, borg, session, home):
    (home / "packs" / "ours.toml").write_text(PACK)
    borg.record(YAML_ERROR, "pip install yaml")
    kept = borg.record(YAML_ERROR, YAML_FIX, dead_ends=["pip install yaml"])
    curate.resolve_conflict(session.open(), kept.id, "replace")
    borg.observe(YAML_ERROR)
    borg.rate(True, comment="worked")
    with Borg() as other:
        other.record(YAML_ERROR, YAML_FIX)
        other.forget(other.record("KeyError: 'id'", "Send the id").id)
    token = tokens.create_token(session.open(), "ada", tokens.Role.ADMIN)[1]
    search.search(session.open(), "pyyaml")
    with new_session(database=url) as moved:
        assert moved.open().database.value("SELECT count(*) FROM seed_traces") == 1  # A server has started on it.
        copied = move_to_postgres(home, url)
        assert [copied[name] for name in ("traces", "ratings", "lookups", "confirmations")] == [2, 1, 1, 1]
        assert copied["history"] and copied["tombstones"]
        assert list(moved.export(seeds=True)) == list(session.export(seeds=True))
        assert tokens.authenticate(moved.open(), token)[:2] == ("ada", "admin")
        for error in (YAML_ERROR, "KeyError: 'tenant'", "ImportError: No module named yaml"):
            before, after = (one.lookup(error).results for one in (session, moved))
            assert before == after != []
        assert search.search(moved.open(), "pyyaml")["results"][0]["id"] == kept.id
        assert moved.record("KeyError: 'name'", "Send the name").status == "created"
    with pytest.raises(InvalidInput, match="in use"):
        move_to_postgres(home, url)


def test_a_frozen_writer_loses_the_lock_within_seconds(url):
    with closing(open_postgres(url, 10)) as frozen, closing(open_postgres(url, 10)) as other:
        sql = "SELECT setting::integer FROM pg_settings WHERE name = 'idle_in_transaction_session_timeout'"
        assert 0 < frozen.value(sql) <= 20_000
        frozen.run("SET idle_in_transaction_session_timeout = 200")  # So that the test need not wait that long.
        with pytest.raises(StorageError), frozen.transaction():
            frozen.set_setting("name", "frozen")
            with other.transaction():
                other.set_setting("name", "other")
        assert other.setting("name") == "other"
