import os

from borg.store import tallies
from borg.tests.helpers import bytes_under


def test_a_call_counts_once_and_leaves_no_text(home):
    tallies.note_activity(home, "quillfeather")
    for call_id, error_open in (("toolu_1", True), ("toolu_1", True), ("", True), ("", False)):
        tallies.note_call(home, "quillfeather", call_id, error_open=error_open)
    [tally] = tallies.read_tallies(home)
    assert (tally.calls, tally.error_open, tally.ended, tally.scripted) == (3, False, False, False)
    assert b"toolu" not in bytes_under(home) and "quillfeather" not in tally.conversation


def test_old_and_private_conversations_leave_no_tally(home):
    tallies.note_call(home, "old", "", error_open=False)
    os.utime(next((home / tallies.FOLDER).iterdir()), (0, 0))
    tallies.note_call(home, "private", "", error_open=False)
    tallies.discard(home, "private")
    tallies.note_call(home, "recent", "", error_open=True)
    tallies.note_end(home, "recent")
    assert [(tally.ended, tally.error_open) for tally in tallies.read_tallies(home)] == [(True, True)]
