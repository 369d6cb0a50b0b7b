"""A hook neither migrates nor loads packs, and what it leaves is done without the user."""

import gzip
import sqlite3
import sys
import time
from contextlib import closing

import pytest

from borg import Borg
from borg.faults import read_faults
from borg.seeds.packs import disabled_marker
from borg.service.core.home import UPGRADE_STAMP
from borg.store.schema import revisions
from borg.store.traces import RULES_VERSION
from borg.tests.capture.scripts import INSTALL, MISSING, PROJECT, fails, hook, play, stored
from borg.tests.helpers import borg_json, new_session, run_borg
from borg.tests.store.test_released import EXPORTS

LEDGER = [fails("make books", "LedgerError: no open period for the ledger")]
YAML = [fails("python app.py", "ModuleNotFoundError: No module named 'yaml'")]


@pytest.fixture
def old_home(empty_home):
    (empty_home / "borg.db").write_bytes(gzip.decompress(EXPORTS[-2].with_suffix(".db.gz").read_bytes()))
    return empty_home


def is_migrated(home):
    with closing(sqlite3.connect(home / "borg.db")) as connection:
        return connection.execute("SELECT version_num FROM alembic_version").fetchone() == (revisions()[-1],)


def wait_until(is_done):
    deadline = time.monotonic() + 120
    while not is_done():
        assert time.monotonic() < deadline
        time.sleep(0.1)


def wait_for_upgrade(home):
    wait_until(lambda: not (home / UPGRADE_STAMP).exists() or read_faults(home))
    assert not read_faults(home)


def test_a_hook_has_an_old_store_migrated_in_the_background(old_home):
    assert not any(play(LEDGER, "one"))
    wait_for_upgrade(old_home)
    assert "make seed-periods" in play(LEDGER, "two")[0]
    assert not read_faults(old_home)


def test_a_hook_has_traces_from_older_rules_reindexed_in_the_background(session):
    session.record("LedgerError: no open period for the ledger", "make seed-periods")
    database = session.open().database
    database.run("UPDATE traces SET rules_version = 0")
    assert "make seed-periods" in play(LEDGER, "one")[0]
    wait_for_upgrade(session.home.path)
    assert database.value("SELECT rules_version FROM traces") == RULES_VERSION


def test_an_upgrade_that_fails_is_logged_and_not_tried_by_every_hook(old_home):
    with closing(sqlite3.connect(old_home / "borg.db")) as connection:
        connection.executescript("DROP TABLE settings")
    play(LEDGER, "one")
    started = (old_home / UPGRADE_STAMP).stat().st_mtime_ns
    wait_until(lambda: read_faults(old_home))
    play(LEDGER, "two")
    assert [fault["where"] for fault in read_faults(old_home)][:1] == ["upgrade"]
    assert (old_home / UPGRADE_STAMP).stat().st_mtime_ns == started


def test_a_fix_that_was_seen_before_the_upgrade_is_saved_after_it(old_home):
    (old_home / UPGRADE_STAMP).touch()  # As if one were running.
    play(INSTALL, "one")
    assert not is_migrated(old_home)
    run_borg("stats")
    play(LEDGER, "one")
    assert any(MISSING.splitlines()[-1] in "".join(trace.get("errors_encountered", [])) for trace in stored())


def test_a_fix_is_saved_if_its_conversation_ends_before_the_upgrade(old_home):
    (old_home / UPGRADE_STAMP).touch()
    play(INSTALL, "one")
    hook("claude-code", {"hook_event_name": "SessionEnd", "session_id": "one", "cwd": PROJECT})
    assert any("pip install quuxlib" in trace.get("approach_summary", "") for trace in stored())


def test_a_frameworks_conversation_works_at_once_on_an_old_store(old_home, tmp_path):
    with Borg() as borg, borg.conversation(project_path=tmp_path) as conversation:
        assert "make seed-periods" in conversation.command(LEDGER[0].command, LEDGER[0].output, 1)


def test_a_hook_that_can_start_no_process_migrates_by_itself(old_home, monkeypatch):
    monkeypatch.setattr(sys, "executable", str(old_home / "no-python"))
    assert "make seed-periods" in play(LEDGER, "one")[0]


def test_installing_migrates_unless_it_is_a_dry_run(old_home):
    borg_json("install", "claude-code", "--dry-run")
    assert not is_migrated(old_home)
    borg_json("install", "claude-code")
    assert is_migrated(old_home)


def test_packs_follow_a_command_at_once_and_a_change_by_hand_in_the_background(home):
    assert any(play(YAML, "one"))
    with new_session() as session:
        pack = session.open().database.value("SELECT pack FROM seed_traces WHERE id = 'seed-import-yaml'")
    run_borg("seeds", "disable", pack)
    assert "seed-import-yaml" not in "".join(play(YAML, "two")) and not (home / UPGRADE_STAMP).exists()
    disabled_marker(home, pack).unlink()
    assert "seed-import-yaml" not in "".join(play(YAML, "three"))
    wait_for_upgrade(home)
    assert "seed-import-yaml" in "".join(play(YAML, "four"))
