import json
import secrets
from concurrent.futures import ThreadPoolExecutor

import pytest

from borg.errors import BorgError, InvalidInput
from borg.service.team import share, sync
from borg.service.team.settings import connect
from borg.sharing.settings import read_team
from borg.tests.helpers import YAML_ERROR, YAML_FIX, borg_json, bytes_under, new_session, run_borg, trace
from borg.tests.sharing.stand_in import agreeable, standing_in


def away(*_):
    return 503, {}


def come_back(server):
    server.requests.clear()
    server.answer = agreeable


def writes(server):
    return [(request.method, request.path) for request in server.requests if request.path != "/v1/lookups"]


def test_writes_wait_and_then_arrive_once_and_in_order(server, session):
    server.answer = away
    trace_id = session.record(YAML_ERROR, YAML_FIX).id
    assert share.share(session.open(), trace_id)["server"] == "waiting"
    session.rate(False, trace_id=trace_id)
    session.rate(True, trace_id=trace_id)
    assert sync.sync(session.open()).waiting == 3
    come_back(server)

    def look_up(_):
        with new_session() as other:
            other.lookup(YAML_ERROR)

    with ThreadPoolExecutor(4) as pool:
        list(pool.map(look_up, range(4)))
    assert writes(server) == [("POST", "/v1/traces"), ("POST", "/v1/ratings"), ("POST", "/v1/ratings")]
    assert [r.body["helpful"] for r in server.requests if r.path == "/v1/ratings"] == [False, True]
    assert sync.sync(session.open()).sent == 0


def test_a_write_whose_answer_was_lost_is_repeated_unchanged(server, session):
    server.answer = lambda *_: None
    share.share(session.open(), session.record(YAML_ERROR, YAML_FIX).id)
    server.answer = agreeable
    assert sync.sync(session.open()).sent == 1
    first, second = server.requests
    assert first == second


def test_the_log_votes_and_raters_stay_at_home(server, session):
    session.save_trace(trace(borg={"log": "the whole log"}))
    session.rate(True, trace_id="t-1", comment="a private remark")
    shown = share.preview(session.open(), "t-1")["trace"]
    assert server.requests == []
    share.share(session.open(), "t-1")
    session.rate(True, trace_id="t-1")
    assert server.requests[0].body == shown
    assert not any(text in str(server.requests) for text in ("whole log", "private remark", session.open().rater))


def test_a_new_scrub_pattern_reaches_what_is_waiting(server, session):
    server.answer = away
    share.share(session.open(), session.record(YAML_ERROR, "pip install zephyrcorp-yaml").id)
    (session.home.path / "config.toml").write_text("[scrub]\npatterns = ['zephyrcorp']\n")
    come_back(server)
    with new_session() as later:
        assert sync.sync(later.open()).sent == 1
    assert "zephyrcorp" not in str(server.requests)


def test_forget_replaces_what_waits_with_a_retraction(server, session):
    server.answer = away
    session.save_trace(trace("a/../b", fix="pip install zephyrcorp"))
    share.share(session.open(), "a/../b")
    session.rate(True, trace_id="a/../b", comment="zephyrcorp works")
    session.forget(["a/../b"])
    assert b"zephyrcorp" not in bytes_under(session.home.path)
    come_back(server)
    sync.sync(session.open())
    assert writes(server) == [("DELETE", "/v1/traces/a%2F%2E%2E%2Fb")]


def test_a_refusal_is_reported_once_and_blocks_nothing(server, session):
    server.answer = away
    for name in ("bad", "good"):
        share.share(session.open(), session.save_trace(trace(name, fix=f"install {name}")).id)
    refusal = (422, {"detail": f"too odd for {server.token}"})
    server.answer = lambda request, _: refusal if request.body.get("id") == "bad" else agreeable(request, _)
    assert "refused 1" in session.lookup(YAML_ERROR).notices[0]
    report = sync.sync(session.open())
    assert (report.waiting, len(report.failures)) == (0, 1)
    assert "too odd" in report.failures[0]
    assert server.token not in report.failures[0]
    assert sync.sync(session.open()).failures == []
    with pytest.raises(BorgError, match="too odd"):
        share.share(session.open(), "bad")


def test_an_item_that_always_breaks_the_server_is_given_up(server, session):
    server.answer = lambda *_: (500, {})
    share.share(session.open(), session.record(YAML_ERROR, YAML_FIX).id)
    assert [sync.sync(session.open()).waiting for _ in range(9)] == [1] * 8 + [0]


def test_what_waits_for_one_server_never_goes_to_the_next(server, session):
    server.answer = away
    share.share(session.open(), session.record(YAML_ERROR, YAML_FIX).id)
    with standing_in(session.home.path) as other:
        sync.sync(session.open())
    assert other.requests == []


def test_a_project_shares_its_own_new_traces_and_no_others(server, session, tmp_path):
    share.set_project(session.open(), tmp_path / "open", shares=True)
    session.record(YAML_ERROR, "kept here", folder=tmp_path / "closed")
    assert session.record(YAML_ERROR, "kept here", folder=tmp_path / "open").status == "merged"
    session.record(YAML_ERROR, "sent away", folder=tmp_path / "open")
    share.set_project(session.open(), tmp_path / "open", shares=False)
    session.record(YAML_ERROR, "kept too", folder=tmp_path / "open")
    assert [request.body["approach_summary"] for request in server.requests] == ["sent away"]


@pytest.mark.parametrize(
    "url",
    ["http://borg.example.org", "borg.example.org", "https://a:b@borg.example.org", "https://x:port", "file:///x"],
)
def test_an_unsafe_address_is_refused_before_anything_is_sent(session, url):
    with pytest.raises(InvalidInput):
        connect(session.open(), url, secrets.token_hex(16))
    assert read_team(session.home.path).url == ""


def test_connect_share_and_disconnect_on_the_command_line(session):
    trace_id = session.record(YAML_ERROR, YAML_FIX).id
    with standing_in() as server:
        connected = run_borg("connect", server.url, stdin=f"{server.token}\n")
        assert "as ada" in connected.stdout
        assert server.token not in connected.stdout + connected.stderr
        assert (session.home.path / "team.json").stat().st_mode & 0o077 == 0
        declined = run_borg("share", trace_id[:8], check=False)
        assert (declined.returncode, YAML_FIX in declined.stdout, writes(server)) == (1, True, [("GET", "/v1/me")])
        assert borg_json("share", trace_id, "--yes")["server"] == "created"
    assert json.loads(run_borg("connect", "--disconnect", "--json").stdout)["url"] == ""
    assert server.token.lower().encode() not in bytes_under(session.home.path)


def test_a_write_outlasts_a_server_that_does_not_yet_know_its_host_name(server, session):
    server.answer = lambda *_: (421, {"detail": "unknown Host"})
    assert share.share(session.open(), session.record(YAML_ERROR, YAML_FIX).id)["server"] == "waiting"
    come_back(server)
    assert sync.sync(session.open()).sent == 1


@pytest.mark.parametrize(
    "answer",
    [(404, {"detail": "no route"}), (401, {"detail": "revoked"}), (403, {"detail": "no"}), (200, {"ok": True})],
)
def test_a_retraction_waits_until_the_server_itself_acknowledges_it(server, session, answer):
    saved = session.record(YAML_ERROR, YAML_FIX)
    share.share(session.open(), saved.id)
    server.answer = lambda *_: answer
    assert "The team still has it" in run_borg("forget", saved.id).stdout
    for _ in range(2):
        report = sync.sync(session.open())
        assert report.waiting == 1 and report.failures
    come_back(server)
    assert (sync.sync(session.open()).waiting, writes(server)) == (0, [("DELETE", f"/v1/traces/{saved.id}")])
