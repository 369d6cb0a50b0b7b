import re
import signal
import subprocess
import sys
from urllib.parse import urlsplit

import httpx2

from borg.tests.helpers import bytes_under, run_borg, trace
from borg.tests.web.examples import save_as
from borg.tests.web.running import Visitor

EXTRAS = ["fastapi", "prometheus_client", "psycopg", "scipy", "numpy", "pandas", "sklearn", "matplotlib"]


def every_page(method=None):
    from borg.web.app import PAGES

    return [page for page in PAGES if method in (None, page.method)]


def test_no_page_opens_without_the_cookie(owner, address):
    root, secret_path = address.partition("/open")[0], urlsplit(owner.base).path
    with httpx2.Client(trust_env=False, headers={"cookie": "borg_session=guess"}) as stranger:
        for page in every_page():
            for base in (root, owner.base):
                assert stranger.request(page.method, base + page.path, data={"csrf": owner.csrf}).status_code == 401
        for wrong in (f"{root}/", f"{root}/open", f"{root}/open?key=é", address + "x"):
            answer = stranger.get(wrong)
            assert (answer.status_code, answer.headers.get("set-cookie")) == (401, None)
            assert secret_path not in answer.text


def test_the_cookie_is_not_the_key_and_is_not_sent_to_other_paths(owner, address):
    cookie = owner.arrival.history[0].headers["set-cookie"]
    assert address.partition("key=")[2] not in cookie
    assert {"HttpOnly", "SameSite=lax", f"Path={urlsplit(owner.base).path}"} <= set(cookie.split("; "))
    assert len(urlsplit(owner.base).path) > 16


def test_another_host_name_is_refused_even_with_the_key(address):
    assert httpx2.get(address, trust_env=False, headers={"host": "rebound.example.org"}).status_code == 400


FORGERIES = [
    {"csrf": ""},
    {"csrf": "é" * 64},
    {"headers": {"origin": "https://other.example.org"}},
    {"headers": {"origin": "http://127.0.0.1:1"}},
    {"headers": {"origin": "null"}},
    {"headers": {"sec-fetch-site": "same-site"}},
]


def test_a_forged_write_changes_nothing(session, owner):
    save_as(session.home.path, "", trace())
    for page in every_page("POST"):
        for forged in FORGERIES:
            assert owner.post(page.path, "t-1", helpful="yes", **forged).status_code == 403, (page.path, forged)
    assert session.get("t-1")["helpfulness"] == 0.5


def test_every_answer_forbids_scripts_and_framing(owner):
    for answer in (owner.arrival, owner.get("/missing"), owner.post("/explain", csrf="")):
        policy = answer.headers["content-security-policy"]
        assert "default-src 'none'" in policy and "frame-ancestors 'none'" in policy and "script" not in policy


def test_the_command_serves_on_loopback_without_extras_and_keeps_its_key_out_of_logs_and_files(empty_home):
    without_extras = f"import sys; sys.modules.update(dict.fromkeys({EXTRAS})); from borg.cli import main; main(['ui'])"
    command = [sys.executable, "-c", without_extras]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True) as process:
        try:
            printed = next(found for line in process.stdout if (found := re.search(r"http://\S+key=(\S+)", line)))
            assert urlsplit(printed[0]).hostname == "127.0.0.1"
            visitor = Visitor(printed[0])
            assert "No lookups in this time" in visitor.arrival.text
            assert all(visitor.get(page.path).status_code < 500 for page in every_page("GET"))
            busy = run_borg("ui", "--port", urlsplit(printed[0]).port, check=False)
            assert busy.returncode == 1 and "cannot listen on port" in busy.stderr
        finally:
            process.send_signal(signal.SIGINT)
        assert process.stdout.read().strip() == "Keep the address to yourself. Ctrl+C stops it."
    assert process.returncode == 0
    assert printed[1].lower().encode() not in bytes_under(empty_home)
