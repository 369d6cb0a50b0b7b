"""The figures behind the overview and the activity page, on both databases."""

from datetime import UTC, datetime, timedelta

import pytest

from borg.service.core import forget, rate
from borg.service.core import record as save
from borg.service.core.lookup import observe
from borg.service.core.prepare import prepare
from borg.service.core.workspace import Workspace
from borg.service.reports.activity import activity
from borg.service.reports.overview import overview, project_names
from borg.store import traces
from borg.tests.helpers import YAML_ERROR, trace
from borg.tests.web.examples import LOCK_ERROR, WIDGET_ERROR
from borg.text import timestamp

DISK_ERROR = "OSError: [Errno 28] No space left on device"


def ask(store, error, times=1):
    return [observe(store, error).lookup.lookup_id for _ in range(times)][-1]


def change_lookup(store, lookup_id, column, value):
    store.database.run(f"UPDATE lookups SET {column} = ? WHERE id = ?", (value, lookup_id))


def days_ago(days):
    return timestamp(datetime.now(UTC) - timedelta(days=days))


def test_real_and_synthetic_are_counted_apart_and_by_period(store):
    save.save(store, trace(borg={"project": {"id": "p1", "name": "shop"}}), "recorded")
    with store.database.transaction():
        seed = prepare(trace("seed", LOCK_ERROR, "Upgrade", source="curated"), store.scrubber)
        traces.insert(store.database, [seed], "imported")
    for error in (YAML_ERROR, LOCK_ERROR, DISK_ERROR):
        ask(store, error)
    change_lookup(store, ask(store, YAML_ERROR), "created_at", days_ago(7))
    change_lookup(store, ask(store, YAML_ERROR), "created_at", days_ago(14))
    change_lookup(store, ask(store, DISK_ERROR), "status", "withheld")
    rate.rate(store, True, trace_id="t-1")
    rate.rate(store, False, trace_id="seed")
    with Workspace(store.home, rater="hook") as agent:
        rate.rate(agent, False, trace_id="t-1", weight=0.25)

    found = overview(store, 2, 7)
    assert [dict(usage.answers) for usage in found.periods] == [{"real": 1}, {"real": 1, "synthetic": 1, "none": 1}]
    assert (found.total.hit_rate("real"), found.total.hit_rate("synthetic")) == (0.5, 0.25)
    assert (found.total.helpful_share("real"), found.total.helpful_share("synthetic")) == (pytest.approx(0.8), 0)
    assert found.periods[0].helpful_share("real") is None
    assert [(item.lookups, item.trace_id) for item in found.repeated] == [(2, "t-1")]
    assert (found.served, project_names(store)) == ({"real": 1, "synthetic": 1}, {"p1": "shop"})


def test_an_error_leaves_the_unanswered_once_it_is_recorded_and_leaves_no_text_once_forgotten(store):
    ask(store, LOCK_ERROR, 2)
    ask(store, DISK_ERROR, 3)
    assert [item[:2] for item in overview(store, 7).unanswered] == [(DISK_ERROR, 3), (LOCK_ERROR, 2)]
    saved = save.record(store, DISK_ERROR, "Prune old images")
    assert [item.error for item in overview(store, 7).unanswered] == [LOCK_ERROR]
    assert [entry.recorded for entry in activity(store, answered=False)] == [saved.id] * 3 + [""] * 2
    ask(store, DISK_ERROR)
    forget.forget(store, [saved.id])
    found = overview(store, 7)
    assert dict(found.total.answers) == {"none": 5, "forgotten": 1}
    assert "space" not in repr((found, activity(store)))


def test_a_server_that_keeps_no_queries_names_a_repeated_error_by_its_trace(store):
    store.keeps_queries = False
    save.save(store, trace(), "recorded")
    ask(store, YAML_ERROR, 2)
    ask(store, DISK_ERROR, 2)
    found = overview(store, 7)
    assert [item.error for item in found.repeated] == ["ModuleNotFoundError: No module named 'yaml'"]
    assert found.unanswered == []


def test_a_vote_is_shown_with_the_hint_that_led_to_it(store):
    save.save(store, trace(), "recorded")
    save.save(store, trace("t-2", fix="apt install python3-yaml"), "recorded")
    with Workspace(store.home, door="hook", rater="one") as hook:
        ask(hook, YAML_ERROR, 2)
        rate.rate(hook, False, trace_id="t-1", weight=0.3)
        ask(hook, YAML_ERROR)
    rated = ask(store, YAML_ERROR)
    ask(store, YAML_ERROR)
    rate.rate(store, True, lookup_id=rated)
    ask(store, WIDGET_ERROR)

    entries = activity(store, answered=True)[::-1]
    outcomes = [[hint.vote and (bool(hint.vote.helpful), hint.vote.weight) for hint in e.hints] for e in entries]
    assert outcomes == [[None], [(False, 0.3)], [None], [(True, 1), None], [None, None]]
    assert [len(activity(store, limit=4, offset=offset)) for offset in (0, 4)] == [4, 2]
