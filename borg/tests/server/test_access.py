import logging
import re
from urllib.parse import urlsplit

import pytest

from borg.server.settings import Operation
from borg.server.throttle import Throttle
from borg.service.admin.tokens import revoke
from borg.tests.helpers import YAML_ERROR, borg_json, bytes_under, trace

READING_TOOLS = {"borg_observe", "error_lookup", "borg_get", "borg_search"}


def test_no_route_gives_data_without_a_valid_token(team):
    team.ada.share(trace())
    description = team.stranger.ok("GET", "/openapi.json")
    routes = [(method.upper(), path) for path, methods in description["paths"].items() for method in methods]
    assert {("GET", "/metrics"), ("GET", "/v1/search"), ("DELETE", "/v1/traces/{id}")} < set(routes)
    routes.remove(("GET", "/health"))
    for method, path in [*routes, ("POST", "/mcp"), ("GET", "/docs"), ("GET", "/health/../v1/me"), ("GET", "/uix")]:
        for header in ("", "Bearer", "Bearer borg_wrong", "Bearer é", team.ada.token, f"Basic {team.ada.token}"):
            response = team.stranger.call(method, path.format(id="t-1"), authorization=header)
            assert (response.status, list(response.json)) == (401, ["detail"]), (path, header)
    assert team.stranger.ok("GET", "/health") == {"status": "ok"}
    assert "://" not in str(description)


def test_the_pages_open_with_a_token_and_close_with_its_revocation(team, session):
    team.ada.share(trace())
    assert team.stranger.call("GET", "/").headers["Location"] == "/ui/"
    form = {"content-type": "application/x-www-form-urlencoded", "origin": team.url}
    signed_in = team.stranger.call("POST", "/ui/sign-in", f"token={team.rita.token}", **form)
    cookie = signed_in.headers["Set-Cookie"].partition(";")[0]
    page = team.stranger.call("GET", "/ui/trace?id=t-1", cookie=cookie)
    assert page.status == 200 and "No module named" in page.text
    assert team.stranger.call("GET", "/v1/me", cookie=cookie).status == 401
    assert team.stranger.call("GET", "/ui/trace?id=t-1", cookie=cookie, host="other.example.org").status == 421
    revoke(session.open(), "rita")
    for page in (team.stranger.call("GET", "/ui/trace?id=t-1", **headers) for headers in ({}, {"cookie": cookie})):
        assert page.status == 401 and "No module named" not in page.text


def test_tokens_are_stored_hashed_and_revoked_at_once(team, home):
    made = borg_json("token", "create", "ADA", "--role", "read")
    second = type(team.ada)(team.url, made["token"])
    assert second.ok("GET", "/v1/me") == {"name": "ada", "role": "read"}
    assert made["token"].encode() not in bytes_under(home)
    assert borg_json("token", "revoke", made["id"])["tokens"] == 1
    assert [client.call("GET", "/v1/me").status for client in (second, team.ada)] == [401, 200]


def test_a_reader_can_neither_write_nor_rate(team):
    team.ada.share(trace())
    assert team.rita.look_up(YAML_ERROR)["status"] == "match"
    assert team.rita.call("POST", "/v1/traces", trace("t-2")).status == 403
    assert team.rita.call("POST", "/v1/ratings", {"trace_id": "t-1", "helpful": False}).status == 403
    assert team.rita.call("DELETE", "/v1/traces/t-1").status == 403
    assert team.rita.tool_names() == READING_TOOLS
    assert team.rita.tool("borg_rate", helpful=False, trace_id="t-1")["isError"]
    assert team.ada.tool_names() == READING_TOOLS | {"borg_rate", "borg_record"}
    assert team.rita.ok("GET", "/v1/traces/t-1")["helpfulness"] == 0.5


def test_a_refused_operation_is_closed_to_admins_and_leaves_the_tool_list(start):
    team = start(refused=[Operation.DELETE, Operation.RATE])
    team.root.share(trace())
    response = team.root.call("DELETE", "/v1/traces/t-1")
    assert response.status == 403 and "operator" in response.json["detail"]
    assert team.root.tool_names() == READING_TOOLS | {"borg_record"}
    assert team.root.tool("borg_rate", helpful=True, trace_id="t-1")["isError"]


@pytest.mark.parametrize("bind", ["127.0.0.1", "0.0.0.0"])
def test_host_and_origin_are_checked_on_every_bind_address(start, bind):
    team = start(host=bind, allowed_hosts=["Borg.example.org"])
    port = urlsplit(team.url).port
    cases = [
        ({"host": f"localhost:{port}"}, 200),
        ({"host": "borg.example.org", "origin": "https://borg.example.org"}, 200),
        ({"origin": team.url}, 200),
        ({"host": "other.example.org"}, 421),
        ({"host": "localhost.example.org"}, 421),
        ({"host": "other.example.org@localhost"}, 421),
        ({"host": ""}, 421),
        ({"origin": "https://other.example.org"}, 403),
        ({"origin": f"http://127.0.0.1:{port + 1}"}, 403),
        ({"origin": "null"}, 403),
    ]
    listing = {"jsonrpc": "2.0", "id": 1, "method": "tools/list"}
    for headers, status in cases:
        assert team.ada.call("GET", "/v1/me", **headers).status == status, headers
        assert team.ada.call("POST", "/mcp", listing, **headers).status == status, headers


def test_a_large_body_gets_413_with_or_without_a_length(start):
    team = start(max_body=2000)
    for path in ("/v1/lookups", "/mcp"):
        for body in ({"text": "x" * 2000}, iter([b" " * 700] * 3)):
            response = team.ada.call("POST", path, body)
            assert response.status == 413 and "2,000 bytes" in response.json["detail"]
    assert team.ada.call("POST", "/v1/traces", b" " * 20_000_000, connection="close").status == 413
    assert team.ada.call("POST", "/v1/lookups", iter([b'{"text":', b'"boom"}'])).status == 200


def test_the_rate_limit_is_for_each_person_and_says_when_to_return(start):
    team = start(rate_limit=2)
    responses = [client.call("GET", "/v1/me") for client in (team.ada, team.ada, team.join("ada"), team.bob)]
    assert [response.status for response in responses] == [200, 200, 429, 200]
    assert 1 <= int(responses[2].headers["Retry-After"]) <= 30
    assert [team.stranger.call("GET", "/v1/me").status for _ in range(3)] == [401, 401, 429]
    assert team.rita.call("GET", "/v1/me").status == 200


def test_a_mistake_in_the_servers_settings_asks_clients_to_come_back(team, home):
    (home / "config.toml").write_text("[scrub]\npatterns = ['(']")
    assert team.ada.call("POST", "/v1/traces", trace()).status == 503
    (home / "config.toml").write_text("[scrub]\npatterns = ['pyyaml']")
    team.ada.share(trace())
    assert "pyyaml" not in team.ada.call("GET", "/v1/traces/t-1").text


def test_an_allowance_comes_back_evenly_and_does_not_pile_up():
    now = [0.0]
    throttle = Throttle(2, lambda: now[0])
    waits = []
    for now[0] in (0, 0, 0, 15, 30, 30, 9000, 9000, 9000):
        waits.append(throttle.spend("ada"))
    assert waits == [0, 0, 30, 15, 0, 30, 0, 0, 30]


@pytest.mark.parametrize("kept", [False, True])
def test_query_text_is_kept_only_if_the_operator_asks_and_is_never_logged(start, home, caplog, kept):
    team, error = start(keep_queries=kept), "KeyError: 'zanzibar'"
    with caplog.at_level(logging.INFO):
        team.ada.look_up(error, plan=error)
        team.ada.tool("error_lookup", input=error)
        team.ada.ok("GET", "/v1/search?q=zanzibar")
        team.ada.call("GET", "/zanzibar")
        refusals = [
            team.ada.call("POST", "/v1/lookups", {"text": [error], "limit": error, "environment": {error: 1}}),
            team.ada.call("POST", "/v1/lookups", '{"text": "zanzibar'),
            team.ada.call("POST", "/v1/lookups", [error]),
            team.ada.call("GET", "/v1/search?tier=zanzibar"),
            team.ada.call("POST", "/mcp", {"jsonrpc": "2.0", "id": 1, "params": error}),
            team.ada.call("POST", "/mcp", '{"method": "zanzibar'),
        ]
        metrics = team.rita.call("GET", "/metrics").text
    assert [response.status for response in refusals] == [422] * 4 + [400] * 2
    assert "zanzibar" not in "".join(response.text for response in refusals)
    assert "zanzibar" not in str(team.ada.tool("error_lookup", input=[error]))
    assert "ada POST /v1/lookups 200" in caplog.text and "zanzibar" not in caplog.text + metrics
    assert re.search(r'borg_requests_total\{method="POST",route="/v1/lookups",status="422"\} 3', metrics)
    assert (b"zanzibar" in bytes_under(home)) == kept
