"""A store that is locked, read-only, replaced or damaged, and backups."""

import gzip
import json
import os
import shutil
import sqlite3
import subprocess
import sys
import tempfile
from contextlib import closing
from pathlib import Path

import pytest

from borg import Borg, InvalidInput, StorageError
from borg.errors import DamagedStore
from borg.service.admin import backup, editing, tokens
from borg.service.core import reindex
from borg.store import traces
from borg.tests.helpers import YAML_ERROR, YAML_FIX, bytes_under, new_session, run_borg, trace, write_traces
from borg.tests.store.test_released import RELEASED

PORT_ERROR = "Error: listen EADDRINUSE: address already in use :::3000"


def fixes(home=None):
    with Borg(home) as borg:
        return sorted(item["approach_summary"] for item in borg.export())


def fill(borg, tmp_path, count=120):
    many = [trace(f"t{n}", f"GearError: gear {n} is stuck " + "at rest " * 30, f"oil gear {n}") for n in range(count)]
    borg.import_file(write_traces(tmp_path / "many.jsonl", *many))
    borg.close()


def zero_a_page_of_traces(path):
    with closing(sqlite3.connect(path)) as connection:
        (size,) = connection.execute("PRAGMA page_size").fetchone()
    data = bytearray(path.read_bytes())
    start = data.index(b'"id":"t60"') // size * size
    data[start : start + size] = bytes(size)
    path.write_bytes(data)


def test_a_lookup_and_an_export_do_not_wait_for_a_writer(borg, empty_home):
    saved = borg.record(YAML_ERROR, YAML_FIX)
    with closing(sqlite3.connect(empty_home / "borg.db")) as writer, Borg() as reader:
        writer.execute("BEGIN IMMEDIATE")
        lookup = reader.observe(YAML_ERROR)
        assert len(list(reader.export())) == 1
        writer.rollback()
        assert (lookup.results[0].fix, "not logged" in lookup.notices[0]) == (YAML_FIX, True)
        assert reader.rate(True).id == saved.id


@pytest.mark.skipif(os.name != "posix", reason="uses modes and user ids")
@pytest.mark.parametrize("state", ["closed", "left with its log", "of an earlier release"])
def test_a_read_only_home_answers_and_exports(make_home, state):
    outer = Path(tempfile.mkdtemp())  # Not under pytest's folder, which only its owner can enter.
    error, source = "LedgerError: no open period for the ledger", make_home()
    with Borg(source) as borg:
        borg.record(error, "make seed-periods")
        if state == "left with its log":
            borg.observe(error)
            shutil.copytree(source, outer / "home", ignore=shutil.ignore_patterns("*-shm"))
    home = outer / "home" if state == "left with its log" else shutil.copytree(source, outer / "home")
    if state == "of an earlier release":
        (home / "borg.db").write_bytes(gzip.decompress((RELEASED / "0007.db.gz").read_bytes()))
    # Modes do not bind root, so the script gives up that user once it has imported all that it needs.
    script = f"""
import os, shutil, sys
from borg import Borg
from borg.store import schema
schema.MIGRATIONS = shutil.copytree(schema.MIGRATIONS, sys.argv[1] + "/migrations")
def use(home):
    with Borg(home) as borg:
        return borg.observe({error!r}).results[0].fix, len(list(borg.export())) > 0
use(shutil.copytree(sys.argv[1] + "/home", sys.argv[2]))
os.system("chmod -R a+rX,a-w " + sys.argv[1])
os.geteuid() or os.setuid(65534)
print(*use(sys.argv[1] + "/home"))
"""
    try:
        done = subprocess.run([sys.executable, "-c", script, outer, source / "warm"], capture_output=True, text=True)
    finally:
        subprocess.run(["chmod", "-R", "u+w", outer], check=True)
        shutil.rmtree(outer)
    assert done.stdout == "make seed-periods True\n", done.stderr


@pytest.mark.parametrize("replace", [shutil.move, shutil.copyfile])
def test_a_running_process_writes_to_the_file_that_is_the_store_now(borg, empty_home, make_home, replace):
    other = make_home()
    with Borg(other) as earlier:
        earlier.record(PORT_ERROR, "from the backup")
    borg.record(YAML_ERROR, "before")
    replace(other / "borg.db", empty_home / "borg.db")
    borg.record(YAML_ERROR, "after")
    assert fixes() == ["after", "from the backup"]
    run_borg("doctor")


def test_a_store_that_is_moved_away_stays_whole_and_a_new_one_is_begun(borg, empty_home, make_home):
    borg.record(YAML_ERROR, "before")
    borg.observe(YAML_ERROR)
    elsewhere = make_home()
    (empty_home / "borg.db").replace(elsewhere / "borg.db")
    borg.record(YAML_ERROR, "after")
    assert (fixes(elsewhere), fixes()) == (["before"], ["after"])


def test_a_write_is_not_acknowledged_if_the_file_goes_meanwhile(session, empty_home):
    database = session.open().database
    with pytest.raises(StorageError, match="nothing was written"), database.transaction():
        database.set_setting("name", "value")
        (empty_home / "borg.db").replace(empty_home / "moved.db")


def test_an_empty_file_is_reported_and_costs_no_export(borg, empty_home, tmp_path):
    borg.record(YAML_ERROR, YAML_FIX)
    borg.close()
    out = tmp_path / "export.jsonl"
    run_borg("export", "--out", out)
    before = out.read_bytes()
    (empty_home / "borg.db").write_bytes(b"")
    assert "the file is empty" in run_borg("export", "--out", out, check=False).stderr
    (empty_home / "borg.db").unlink()
    assert "no traces to export" in run_borg("export", "--out", out, check=False).stderr
    assert out.read_bytes() == before


def test_what_can_be_read_of_a_damaged_store_is_exported_beside_the_last_export(borg, empty_home, tmp_path):
    fill(borg, tmp_path)
    out = tmp_path / "export.jsonl"
    out.write_text("the last whole export\n")
    zero_a_page_of_traces(empty_home / "borg.db")
    done = run_borg("export", "--out", out, check=False)
    saved = [json.loads(line)["id"] for line in (tmp_path / "export.jsonl.partial").read_text().splitlines()]
    assert (done.returncode, out.read_text()) == (1, "the last whole export\n")
    assert 115 <= len(set(saved)) == len(saved) < 120
    assert f"could not be read: up to {120 - len(saved)}." in done.stderr


def test_restoring_mends_a_damaged_store_and_keeps_what_is_newer(borg, session, empty_home, tmp_path):
    fill(borg, tmp_path)
    borg.rate(True, trace_id="t60")
    run_borg("backup", tmp_path / "backup.db")
    borg.record(YAML_ERROR, YAML_FIX)
    borg.forget("t7")
    expected = {item["id"]: item for item in borg.export()}
    borg.close()
    zero_a_page_of_traces(empty_home / "borg.db")
    with pytest.raises(DamagedStore):
        backup.back_up(session.open(), tmp_path / "backup.db")
    report = backup.restore_backup(session, tmp_path / "backup.db")
    assert {item["id"]: item for item in borg.export()} == expected
    assert (report.salvaged + report.restored, report.forgotten) == (120, 1)
    session.open().database.check()


def test_a_backup_fills_a_new_store_while_a_process_uses_it(session, make_home, tmp_path, each_database):
    with new_session(make_home(), database="") as old:
        old.open().database.set_setting("owner", "of the old store")  # The tests' homes are copies of one.
        old.record(YAML_ERROR, YAML_FIX)
        old.lookup(YAML_ERROR)
        old.rate(True, comment="Quick.")
        token = tokens.create_token(old.open(), "ada", tokens.Role.WRITE)[1]
        backup.back_up(old.open(), tmp_path / "backup.db")
        expected = list(old.export())
    with Borg() as running:
        running.record(PORT_ERROR, "before")
        assert backup.restore_backup(session, tmp_path / "backup.db").restored == 1
        running.record(PORT_ERROR, "after")
        assert running.observe(YAML_ERROR).results[0].provenance.startswith("recorded")
    assert fixes() == ["after", "before", YAML_FIX]
    assert expected[0] in list(session.export())
    assert tokens.authenticate(session.open(), token).name == "ada"


def test_restoring_undoes_an_edit_only_if_asked_and_never_a_forget(session, empty_home, tmp_path):
    edited, forgotten = session.record(YAML_ERROR, YAML_FIX), session.record("QuokkaError: lost", "feed the quokka")
    backup.back_up(session.open(), tmp_path / "backup.db")
    editing.edit(session.open(), edited.id, {"approach_summary": "edited"})
    session.forget([forgotten.id])
    assert backup.restore_backup(session, tmp_path / "backup.db") == backup.RestoreReport(changed=1, forgotten=1)
    assert fixes() == ["edited"]
    backup.restore_backup(session, tmp_path / "backup.db", overwrite=True)
    assert fixes() == [YAML_FIX]
    assert b"quokka" not in bytes_under(empty_home)


@pytest.mark.parametrize("content", [b"", b'{"id": "an export"}\n', None])
def test_a_file_that_is_no_backup_changes_nothing(session, tmp_path, content):
    session.record(YAML_ERROR, YAML_FIX)
    if content is not None:
        (tmp_path / "backup.db").write_bytes(content)
    with pytest.raises(InvalidInput, match=r"backup\.db"):
        backup.restore_backup(session, tmp_path / "backup.db")
    assert fixes() == [YAML_FIX]


def test_two_releases_share_a_home_and_nothing_is_rebuilt_downward(session, monkeypatch):
    newer = session.record(YAML_ERROR, YAML_FIX)
    database = session.open().database
    database.run("UPDATE traces SET rules_version = 9999, signatures = '[\"another format\"]'")
    database.set_setting("rules_version", "9999")
    rebuilt = []
    monkeypatch.setattr(reindex, "rescrub_trace", lambda *arguments: rebuilt.append(arguments))
    with Borg() as older:
        assert older.observe(YAML_ERROR).results[0].id == newer.id
        older.record(PORT_ERROR, "Stop the other server")
    assert not rebuilt
    assert database.rows("SELECT rules_version FROM traces ORDER BY number") == [(9999,), (traces.RULES_VERSION,)]


def test_a_secret_that_an_earlier_release_stored_is_never_shown_and_is_then_wiped(session, empty_home):
    session.record("curl: (22) The requested URL returned error: 401", "curl -s -u admin:PLACEHOLDER localhost")
    database = session.open().database
    stored = json.loads(database.value("SELECT document FROM traces"))
    stored["approach_summary"] = "curl -s -u admin:tangerine77 localhost"
    database.run("UPDATE traces SET document = ?, rules_version = 0", (json.dumps(stored),))
    database.delete_setting("rules_version")
    session.close()
    with new_session(entry_point="hook") as hook:
        lookup = hook.lookup("curl: (22) The requested URL returned error: 401")
    assert lookup.status == "match" and "tangerine77" not in repr(lookup)
    assert b"tangerine77" in bytes_under(empty_home)
    run_borg("list")
    assert b"tangerine77" not in bytes_under(empty_home)


def test_new_homes_start_from_the_prebuilt_store_and_share_no_owner(tmp_path, monkeypatch):
    from borg.seeds import packs
    from borg.service.admin.prebuild import prebuild
    from borg.service.core import home, seed_loading

    (tmp_path / "packs").mkdir()
    shutil.copy(packs.BUILT_IN / "cloud.toml", tmp_path / "packs")
    monkeypatch.setattr(packs, "BUILT_IN", tmp_path / "packs")
    monkeypatch.setattr(home, "PREBUILT_STORE", tmp_path / "prebuilt.db")
    prebuild(home.PREBUILT_STORE)
    os.utime(tmp_path / "packs" / "cloud.toml", (0, 0))  # An installer gives files new times.
    monkeypatch.delattr(seed_loading, "read_pack")
    with new_session(tmp_path / "one") as one, new_session(tmp_path / "other") as other:
        seed = one.open().database.value("SELECT document FROM seed_traces")
        assert other.lookup(json.loads(seed)["errors_encountered"][0]).status == "match"
        assert one.open().rater != other.open().rater
