"""The figures behind the overview and the activity page, on both databases."""

from datetime import UTC, datetime, timedelta

import pytest

from borg.service.core.prepare import prepare
from borg.service.core.projects import project_names
from borg.service.reports.activity import activity
from borg.service.reports.overview import overview
from borg.store import traces
from borg.tests.helpers import YAML_ERROR, new_session, trace
from borg.tests.web.examples import LOCK_ERROR, WIDGET_ERROR
from borg.text import timestamp

DISK_ERROR = "OSError: [Errno 28] No space left on device"


def ask(store, error, times=1):
    return [store.lookup(error).lookup_id for _ in range(times)][-1]


def change_lookup(store, lookup_id, column, value):
    store.open().database.run(f"UPDATE lookups SET {column} = ? WHERE id = ?", (value, lookup_id))


def days_ago(days):
    return timestamp(datetime.now(UTC) - timedelta(days=days))


def test_real_and_synthetic_are_counted_apart_and_by_period(store):
    store.save_trace(trace(borg={"project": {"id": "p1", "name": "shop"}}))
    with store.open().database.transaction():
        seed = prepare(trace("seed", LOCK_ERROR, "Upgrade", source="curated"), store.home.scrubber)
        traces.insert(store.open().database, [seed], "imported")
    for error in (YAML_ERROR, LOCK_ERROR, DISK_ERROR):
        ask(store, error)
    change_lookup(store, ask(store, YAML_ERROR), "created_at", days_ago(7))
    change_lookup(store, ask(store, YAML_ERROR), "created_at", days_ago(14))
    change_lookup(store, ask(store, DISK_ERROR), "status", "withheld")
    store.rate(True, trace_id="t-1")
    store.rate(False, trace_id="seed")
    with new_session(store.home.path, rater="hook") as agent:
        agent.rate(False, trace_id="t-1", weight=0.25)

    found = overview(store.open(), 2, 7)
    assert [dict(usage.answers) for usage in found.periods] == [{"real": 1}, {"real": 1, "synthetic": 1, "none": 1}]
    assert (found.total.hit_rate("real"), found.total.hit_rate("synthetic")) == (0.5, 0.25)
    assert (found.total.helpful_share("real"), found.total.helpful_share("synthetic")) == (pytest.approx(0.8), 0)
    assert found.periods[0].helpful_share("real") is None
    assert [(item.lookups, item.trace_id) for item in found.repeated] == [(2, "t-1")]
    assert (found.served, project_names(store.open())) == ({"real": 1, "synthetic": 1}, {"p1": "shop"})


def test_an_error_leaves_the_unanswered_once_it_is_recorded_and_leaves_no_text_once_forgotten(store):
    ask(store, LOCK_ERROR, 2)
    ask(store, DISK_ERROR, 3)
    assert [item[:2] for item in overview(store.open(), 7).unanswered] == [(DISK_ERROR, 3), (LOCK_ERROR, 2)]
    saved = store.record(DISK_ERROR, "Prune old images")
    assert [item.error for item in overview(store.open(), 7).unanswered] == [LOCK_ERROR]
    assert [entry.recorded for entry in activity(store.open(), answered=False)] == [saved.id] * 3 + [""] * 2
    ask(store, DISK_ERROR)
    store.forget([saved.id])
    found = overview(store.open(), 7)
    assert dict(found.total.answers) == {"none": 5, "real": 1}
    assert "space" not in repr((found, activity(store.open())))


def test_a_server_that_keeps_no_queries_names_a_repeated_error_by_its_trace(store):
    store.caller = store.caller._replace(log_query_text=False)
    store.save_trace(trace())
    ask(store, YAML_ERROR, 2)
    ask(store, DISK_ERROR, 2)
    found = overview(store.open(), 7)
    assert [item.error for item in found.repeated] == ["ModuleNotFoundError: No module named 'yaml'"]
    assert found.unanswered == []


def test_a_vote_is_shown_with_the_hint_that_led_to_it(store):
    store.save_trace(trace())
    store.save_trace(trace("t-2", fix="apt install python3-yaml"))
    with new_session(store.home.path, entry_point="hook", rater="one") as hook:
        ask(hook, YAML_ERROR, 2)
        hook.rate(False, trace_id="t-1", weight=0.3)
        ask(hook, YAML_ERROR)
    rated = ask(store, YAML_ERROR)
    ask(store, YAML_ERROR)
    store.rate(True, lookup_id=rated)
    ask(store, WIDGET_ERROR)

    entries = activity(store.open(), answered=True)[::-1]
    outcomes = [[hint.vote and (bool(hint.vote.helpful), hint.vote.weight) for hint in e.fixes] for e in entries]
    assert outcomes == [[None], [(False, 0.3)], [None], [(True, 1), None], [None, None]]
    assert [len(activity(store.open(), limit=4, offset=offset)) for offset in (0, 4)] == [4, 2]
