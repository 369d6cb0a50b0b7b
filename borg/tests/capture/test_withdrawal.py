"""What a conversation gave before `#private` is taken back, from any database, and later if need be."""

import pytest

from borg.capture.events import Start
from borg.errors import StorageError
from borg.service.admin import backup
from borg.service.capture.withdrawal import withdraw
from borg.service.team.share import share
from borg.service.team.sync import sync
from borg.sharing.settings import TeamSettings, write_team
from borg.tests.capture.scripts import INSTALL, hook, play, recorded_episodes, stored
from borg.tests.helpers import bytes_under, new_session
from borg.tests.postgres import each_database, postgres_url  # noqa: F401
from borg.tests.sharing.stand_in import standing_in


@pytest.mark.usefixtures("each_database", "ready_home")
def test_earlier_traces_are_withdrawn_from_either_database(home):
    play(INSTALL, "s")
    assert len(stored()) == 1
    hook("claude-code", {"hook_event_name": "UserPromptSubmit", "session_id": "s", "prompt": "#private"})
    assert stored() == []
    assert b"quuxlib" not in bytes_under(home)


def test_a_withdrawal_that_meets_a_locked_store_waits_and_nothing_is_synced_until_it_is_done(empty_home, tmp_path):
    play(INSTALL, "s")
    write_team(empty_home, TeamSettings(repository=str(tmp_path / "team.git")))
    with new_session() as writer, writer.open().database.transaction(), new_session(lock_timeout=0.05) as other:
        withdraw(other, Start("claude-code", "s"))
        assert len(stored()) == 1
        with pytest.raises(StorageError, match="still to be withdrawn"):
            sync(other.open())
    assert stored() == []
    assert b"quuxlib" not in bytes_under(empty_home / "withdrawals") + (empty_home / "borg.db").read_bytes()
    assert not any((empty_home / "withdrawals").iterdir())


def test_a_shared_trace_is_retracted_and_another_conversations_record_of_it_stays(session, empty_home):
    play(INSTALL, "private")
    play(INSTALL, "public")
    (first,) = stored()
    with standing_in(empty_home) as server:
        share(session.open(), first["id"])
        hook("claude-code", {"hook_event_name": "UserPromptSubmit", "session_id": "private", "prompt": "#private"})
    assert [request.path for request in server.requests if request.method == "DELETE"] == [f"/v1/traces/{first['id']}"]
    assert [item["id"] for item in stored()] == [first["borg"]["confirmations"][0]["id"]]


def test_mending_a_damaged_store_from_an_older_backup_brings_nothing_private_back(session, empty_home, tmp_path):
    play(INSTALL, "public")
    play(INSTALL, "private")
    backup.back_up(session.open(), tmp_path / "backup.db")
    hook("claude-code", {"hook_event_name": "UserPromptSubmit", "session_id": "private", "prompt": "#private"})
    expected = stored(), recorded_episodes()
    database = session.open().database
    page = database.value("SELECT rootpage FROM sqlite_master WHERE name = 'tokens'")
    size = database.value("PRAGMA page_size")
    session.close()
    with open(empty_home / "borg.db", "r+b") as file:
        file.seek((page - 1) * size)
        file.write(bytes(size))
    assert backup.restore_backup(session, tmp_path / "backup.db").damaged_file
    assert (stored(), recorded_episodes()) == expected
