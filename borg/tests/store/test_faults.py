import json
import os
import shutil
import stat
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from borg import Borg, StorageError
from borg.service.core.search import search
from borg.store import privacy_marks
from borg.tests.capture.scripts import INSTALL, fails, hook, payload, play, stored
from borg.tests.helpers import YAML_ERROR, YAML_FIX, new_session, run_borg

pytestmark = pytest.mark.skipif(os.name != "posix", reason="uses signals, modes and user ids")

WRITER = """
import sys
from borg import Borg
with Borg() as borg:
    for n in range(int(sys.argv[2])):
        borg.record("SharedError: every writer meets this", "restart the service")
        print(borg.record(f"WriterError: writer {sys.argv[1]} stopped", f"fix {sys.argv[1]} {n}").id, flush=True)
"""


def start_writer(name, count):
    return subprocess.Popen([sys.executable, "-c", WRITER, str(name), str(count)], stdout=subprocess.PIPE, text=True)


@pytest.mark.slow
def test_eight_writers_starting_on_a_new_home_lose_nothing():
    writers = [start_writer(n, 15) for n in range(8)]
    acknowledged = [line for writer in writers for line in writer.communicate(timeout=280)[0].split()]
    assert [writer.returncode for writer in writers] == [0] * 8
    with Borg() as borg:
        stored = {trace["id"]: trace for trace in borg.export()}
    assert len(set(acknowledged)) == 120
    (shared,) = stored.keys() - set(acknowledged)
    assert len(stored) == 121
    assert len(stored[shared]["borg"]["confirmations"]) == 119


def test_two_conversations_that_fail_at_once_on_a_new_home_are_both_answered():
    def fail(conversation):
        event = payload("claude-code", fails("python app.py", YAML_ERROR), conversation)
        return run_borg("hook", "claude-code", stdin=json.dumps(event).encode()).stdout

    with ThreadPoolExecutor(2) as pool:
        assert ["pyyaml" in reply.lower() for reply in pool.map(fail, "ab")] == [True, True]


def test_no_event_is_lost_where_a_lock_keeps_readers_out_as_on_windows(empty_home, monkeypatch):
    read_bytes = Path.read_bytes

    def read_unless_locked(path):
        if path.parent.name == "conversations" and path.exists():
            raise PermissionError(path)
        return read_bytes(path)

    monkeypatch.setattr(Path, "read_bytes", read_unless_locked)
    play(INSTALL, "s")
    assert len(stored()) == 1


@pytest.mark.slow
def test_kill_9_loses_no_acknowledged_write(borg):
    acknowledged = []
    for round_number in range(3):
        with start_writer(round_number, 100_000) as writer:
            acknowledged += [writer.stdout.readline().strip() for _ in range(5 + 7 * round_number)]
            writer.kill()
    assert set(acknowledged) <= {trace["id"] for trace in borg.export()}
    run_borg("doctor")


def test_a_full_disk_is_named_loses_nothing_and_does_not_stop_lookups(session):
    kept = session.record(YAML_ERROR, YAML_FIX)
    session.open().database.rows("PRAGMA max_page_count = 1")  # SQLite then fails as it does on a full disk.
    with pytest.raises(StorageError, match="disk is full"):
        session.record("BigError: no room", "word " * 10_000)
    lookups = [session.lookup(YAML_ERROR) for _ in range(60)]
    assert lookups[-1].results[0].id == kept.id
    assert "disk is full" in lookups[-1].notices[0]


def on_a_full_disk(*arguments, payload=None):
    """Run a command that can create files but not write a byte to them."""
    import resource

    def forbid_writing():
        resource.setrlimit(resource.RLIMIT_FSIZE, (0, 0))

    command = [sys.executable, "-B", "-m", "borg", *arguments]
    options = {"capture_output": True, "text": True, "check": True, "preexec_fn": forbid_writing}
    return subprocess.run(command, input=json.dumps(payload), **options).stdout


def test_export_and_a_hook_answer_on_a_full_disk(borg):
    borg.record(YAML_ERROR, YAML_FIX)
    borg.close()
    failure = payload("claude-code", fails("python app.py", YAML_ERROR), "s")
    assert YAML_FIX in on_a_full_disk("export")
    assert YAML_FIX in on_a_full_disk("hook", "claude-code", payload=failure)


def test_a_hook_that_can_keep_no_state_still_hints_and_logs_nothing(session, empty_home):
    session.record(YAML_ERROR, YAML_FIX)
    (empty_home / "conversations").touch()  # No file can be made in it, not even by root.
    assert YAML_FIX in str(hook("claude-code", payload("claude-code", fails("python app.py", YAML_ERROR), "s")))
    assert session.open().database.value("SELECT count(*) FROM lookups") == 0


def test_private_on_a_full_disk_holds_at_once_and_withdraws_later(empty_home, tmp_path):
    play(INSTALL, "s")
    prompt = {"hook_event_name": "UserPromptSubmit", "session_id": "s", "cwd": str(tmp_path), "prompt": "#private"}
    on_a_full_disk("hook", "claude-code", payload=prompt)
    assert privacy_marks.private_is_open(empty_home, tmp_path)
    assert stored() == []
    hook("claude-code", {"hook_event_name": "SessionEnd", "session_id": "s", "cwd": str(tmp_path)})
    assert not privacy_marks.private_is_open(empty_home, tmp_path)


def test_a_search_that_cannot_index_finds_the_rest_and_says_why(session):
    indexed = session.record(YAML_ERROR, YAML_FIX)
    search(session.open(), "pyyaml")
    session.record(YAML_ERROR, "pin pyyaml")
    with session.open().database.transaction(), new_session(lock_timeout=0.05) as reader:
        answer = search(reader.open(), "pyyaml")
    assert [result["id"] for result in answer["results"]] == [indexed.id]
    assert "locked" in answer["notices"][0]


def test_a_read_only_home_is_named(make_home):
    outer = Path(tempfile.mkdtemp())  # Not under pytest's folder, which only its owner can enter.
    home = make_home(outer / "home")
    # Modes do not bind root, so the command gives up that user once it has loaded what it needs.
    script = (
        "import os, sys; from borg import Borg, cli; Borg(sys.argv[1]).record('WarmError: load', 'everything')\n"
        "cli.build_app(); os.geteuid() or os.setuid(65534)\n"
        "try: Borg().record('x', 'y')\nexcept Exception as error: print(type(error).__name__, error)"
    )
    try:
        outer.chmod(0o755)
        (home / "borg.db").chmod(0o444)
        home.chmod(0o555)
        command = [sys.executable, "-c", script, str(make_home())]
        done = subprocess.run(command, env=os.environ | {"BORG_HOME": str(home)}, capture_output=True, text=True)
    finally:
        home.chmod(0o700)
        shutil.rmtree(outer)
    assert done.stdout.startswith("StorageError"), done.stderr
    assert "read-only" in done.stdout


@pytest.mark.parametrize("command", [["observe", "boom"], ["record", "--error", "a", "--fix", "b"], ["doctor"]])
@pytest.mark.parametrize("kept_bytes", [0, 4096])
def test_a_corrupt_database_is_named_and_left_as_it_is(empty_home, command, kept_bytes):
    path = empty_home / "borg.db"
    damaged = path.read_bytes()[:kept_bytes].ljust(path.stat().st_size, b"\xa7")
    path.write_bytes(damaged)
    done = run_borg(*command, check=False)
    assert done.returncode == 1
    assert "corrupt" in done.stdout + done.stderr
    assert path.read_bytes() == damaged


def test_the_home_is_its_owners_alone_and_a_literal_tilde_is_expanded(home, monkeypatch):
    monkeypatch.setenv("BORG_HOME", "~/.borg")
    home.mkdir(mode=0o755)
    with Borg() as borg:
        borg.record(YAML_ERROR, YAML_FIX)
        modes = {path.name: stat.S_IMODE(path.stat().st_mode) for path in (home, *home.iterdir())}
    assert modes == {".borg": 0o700} | dict.fromkeys(("borg.db", "borg.db-wal", "borg.db-shm", "create.lock"), 0o600)


def test_a_home_that_is_a_file_is_named(home):
    home.touch()
    assert "must be a folder" in run_borg("list", check=False).stderr
