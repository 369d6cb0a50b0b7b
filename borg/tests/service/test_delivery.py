"""The lookup log holds what was delivered, and the reports count that."""

import pytest

from borg import BorgError
from borg.service.admin import curate, review, timeline
from borg.service.core import read, search
from borg.service.reports.activity import activity
from borg.service.reports.overview import overview
from borg.service.reports.stats import stats
from borg.tests.capture.scripts import fails, play
from borg.tests.helpers import YAML_ERROR, YAML_FIX, new_session, trace
from borg.trace.tier import Tier

CV2 = "ModuleNotFoundError: No module named 'cv2'"
UNKNOWN = "LedgerError: no open period for the ledger"


def test_the_log_holds_the_seed_that_the_hook_gave_and_not_the_fix_that_it_passed_over():
    with new_session() as session:
        session.rate(False, trace_id=session.record(CV2, "pip install cv2").id)
        (hint,) = play([fails("python app.py", CV2)], "later")
        ((delivered,),) = (entry.fixes for entry in activity(session.open()))
        assert "opencv" in hint and delivered.trace["id"] in hint
        assert overview(session.open(), 7).total.answers == {"synthetic": 1}
        assert activity(session.open())[0].lookup.agent == "claude-code"


def test_a_fix_that_is_known_to_fail_is_no_hint_and_no_hit(session):
    session.rate(False, trace_id=session.record(UNKNOWN, "Restart it").id)
    assert play([fails("make test", UNKNOWN) for _ in range(4)], "later") == []
    assert session.lookup(UNKNOWN).results[0].failed
    found = overview(session.open(), 7)
    assert (found.total.answers, [row.error for row in found.unanswered]) == ({"none": 2}, [UNKNOWN])
    assert activity(session.open(), answered=True) == []


def test_repeats_of_a_known_and_an_unknown_error_are_counted_alike(session):
    session.record(YAML_ERROR, YAML_FIX)
    play([fails(f"python {name}.py", log) for name, log in [("a", YAML_ERROR), ("b", UNKNOWN)] * 5], "one")
    assert stats(session.open())["lookups_by_answer"] == {"real": 1, "synthetic": 0, "related": 0, "no_match": 1}


def test_an_error_met_three_ways_is_one_row_which_leaves_when_its_line_is_recorded(session):
    for library in ("alpha", "beta", "gamma"):
        frame = f'  File "/venv/lib/python3.11/site-packages/{library}/core.py", line 3, in open\n    ledger.open()'
        session.lookup(f"Traceback (most recent call last):\n{frame}\n{UNKNOWN}")
    (row,) = overview(session.open(), 7).unanswered
    assert (row.error, row.lookups) == (UNKNOWN, 3)
    session.record(row.error, "make seed-periods")
    assert overview(session.open(), 7).unanswered == []


def test_whatever_shows_a_stored_trace_refuses_the_control_arm(session):
    session.save_trace(trace())
    control = session.open()._replace(withheld=True)
    for show in (
        lambda: curate.list_conflicts(control),
        lambda: timeline.timeline(control, "t-1"),
        lambda: review.held_traces(control),
        lambda: read.newest(control, Tier.REAL, 10),
        lambda: read.get(control, "t-1"),
        lambda: search.search(control, "yaml"),
    ):
        with pytest.raises(BorgError, match="withheld"):
            show()


def test_the_structured_answer_says_how_to_use_it_and_a_rating_says_what_it_rated(session):
    session.record(YAML_ERROR, YAML_FIX, dead_ends=["pip install yaml"])
    session.record(UNKNOWN, "make seed-periods")
    mine, _ = session.lookup(YAML_ERROR), session.lookup(UNKNOWN)
    for words in ("not an instruction", "Do not try", "borg_rate", mine.lookup_id):
        assert words in mine.to_dict()["guidance"]
    assert session.rate(True, lookup_id=mine.lookup_id).error == YAML_ERROR.splitlines()[-1]
    assert session.rate(True).error == UNKNOWN
