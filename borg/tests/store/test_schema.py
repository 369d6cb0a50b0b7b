import sqlite3
from contextlib import closing

import pytest

from borg import Borg, StorageError
from borg.tests.helpers import YAML_ERROR, YAML_FIX


def test_the_database_is_in_wal_mode(session):
    assert session.open().database.value("PRAGMA journal_mode") == "wal"


def change(path, sql):
    with closing(sqlite3.connect(path)) as database, database:
        database.execute(sql)


def test_a_database_from_a_newer_release_is_refused_untouched(empty_home):
    change(empty_home / "borg.db", "UPDATE alembic_version SET version_num = '9999'")
    before = (empty_home / "borg.db").read_bytes()
    with Borg() as borg, pytest.raises(StorageError, match="newer release"):
        borg.record(YAML_ERROR, YAML_FIX)
    assert (empty_home / "borg.db").read_bytes() == before


def test_a_running_process_stops_when_a_newer_release_migrates(borg, empty_home):
    borg.record(YAML_ERROR, YAML_FIX)
    change(empty_home / "borg.db", "UPDATE alembic_version SET version_num = '9999'")
    with pytest.raises(StorageError, match="newer release"):
        borg.observe(YAML_ERROR)


def test_another_programs_database_is_refused_untouched(home):
    home.mkdir()
    change(home / "borg.db", "CREATE TABLE traces (id)")
    before = (home / "borg.db").read_bytes()
    with Borg() as borg, pytest.raises(StorageError, match="not made by Borg"):
        borg.observe(YAML_ERROR)
    assert (home / "borg.db").read_bytes() == before


def test_signatures_of_another_version_are_rebuilt_from_the_text(borg, empty_home):
    saved = borg.record(YAML_ERROR, YAML_FIX)
    change(empty_home / "borg.db", """UPDATE traces SET signatures = '["old"]', error_key = 'old', rules_version = 1""")
    assert borg.observe(YAML_ERROR).results[0].id == saved.id
    with Borg() as upgraded:
        assert upgraded.record(YAML_ERROR, YAML_FIX).status == "merged"
