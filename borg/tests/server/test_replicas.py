"""Real `borg serve` processes."""

import os
import random
import subprocess
import sys
import threading
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing
from http.client import HTTPException

import pytest

from borg.store.postgres_url import open_postgres
from borg.tests.helpers import YAML_ERROR, new_session, run_borg, trace
from borg.tests.postgres import postgres_url, start_scratch  # noqa: F401
from borg.tests.server.running import Client, need_server, serving, token_for

pytestmark = pytest.mark.slow

CLIENTS, ROUNDS = 32, 3
GIVE_UP_SECONDS = 240
WAITING = "SELECT count(*) FROM pg_locks WHERE NOT granted"


@pytest.fixture
def stack():
    need_server()
    with ExitStack() as opened:
        yield opened


def launch(stack, home, *options):
    log = stack.enter_context(open(home / "log.txt", "w"))  # noqa: SIM115
    command = [sys.executable, "-m", "borg", "serve", "--port", "0", *options]
    environment = os.environ | {"BORG_HOME": str(home)}
    process = stack.enter_context(
        subprocess.Popen(command, env=environment, stdout=subprocess.PIPE, stderr=log, text=True)
    )
    stack.callback(process.kill)
    return process


def address(process):
    return process.stdout.readline().split()[-1]


def test_it_starts_with_no_set_up_and_says_how_to_make_a_token(stack, empty_home):
    server = launch(stack, empty_home)
    url = address(server)
    assert Client(url).call("GET", "/v1/me").status == 401
    assert "cannot listen" in run_borg("serve", "--port", url.rpartition(":")[2], check=False).stderr
    server.terminate()
    assert url.startswith("http://127.0.0.1:") and "borg token create NAME" in server.stdout.read()


def test_replicas_with_other_settings_do_not_undo_each_other(postgres_url, make_home):  # noqa: F811
    homes = [make_home(), make_home()]
    (homes[1] / "config.toml").write_text("[scrub]\npatterns = ['zanzibar']")
    token = token_for(homes[0], "ada", database=postgres_url)
    with (
        serving(homes[0], database=postgres_url) as one,
        serving(homes[1], database=postgres_url) as other,
        closing(open_postgres(postgres_url, 10)) as database,
    ):
        Client(one, token).share(trace(fix="pip install zanzibar"))
        stored = database.rows("SELECT * FROM traces")
        fixes = [Client(url, token).look_up(YAML_ERROR)["results"][0]["fix"] for url in (one, other, one, other)]
        assert database.rows("SELECT * FROM traces") == stored
    assert ["zanzibar" in fix for fix in fixes] == [True, False, True, False]


def test_lookups_are_answered_while_many_writers_wait(postgres_url, empty_home):  # noqa: F811
    token = token_for(empty_home, "ada", database=postgres_url)
    with serving(empty_home, database=postgres_url) as url, closing(open_postgres(postgres_url, 10)) as database:
        client = Client(url, token)
        client.share(trace())
        with ThreadPoolExecutor(48) as threads, database.transaction():
            votes = [threads.submit(client.tool, "borg_rate", helpful=True, trace_id="t-1") for _ in range(48)]
            while not any(vote.done() for vote in votes) and database.value(WAITING) < 4:
                time.sleep(0.05)
            assert [client.look_up(YAML_ERROR)["status"] for _ in range(3)] == ["match"] * 3
            assert not any(vote.done() for vote in votes)
    assert {vote.result()["structuredContent"]["helpfulness"] for vote in votes} == {0.6667}


def test_nothing_acknowledged_is_lost_or_doubled_when_a_replica_dies_and_the_database_restarts(stack, make_home):
    postgres, homes = start_scratch(stack), [make_home(), make_home()]
    replicas = [launch(stack, home, "--database", postgres.url) for home in homes]  # Both meet an empty database.
    urls = [address(replica) for replica in replicas]
    tokens = [token_for(homes[0], f"person{n}", database=postgres.url) for n in range(CLIENTS)]
    Client(urls[0], tokens[0]).share(trace("common"))
    answered, outcomes, deadline = threading.Semaphore(0), [], time.monotonic() + GIVE_UP_SECONDS

    def insist(person, path, body):
        """As an outbox does: repeat until a replica acknowledges, and never after that."""
        while time.monotonic() < deadline:
            try:
                response = Client(random.choice(urls), tokens[person]).call("POST", path, body)
            except (OSError, HTTPException):
                outcomes.append("unreachable")
            else:
                outcomes.append(response.status)
                if response.status != 503:
                    answered.release()
                    assert response.status == 200, response.text
                    return response.json
            time.sleep(0.2)
        raise TimeoutError

    def work(person):
        for step in range(ROUNDS):
            name = f"own-{person}-{step}"
            insist(person, "/v1/traces", trace(name, f"ImportError: cannot import name 'part_{person}x{step}'", name))
            insist(person, "/v1/ratings", {"trace_id": name, "helpful": True})
            insist(person, "/v1/traces", trace(f"again-{person}-{step}"))
            vote = {"trace_id": "common", "helpful": step == ROUNDS - 1, "at": f"2026-03-0{step + 1}T00:00:00Z"}
            insist(person, "/v1/ratings", vote)
        assert insist(person, "/v1/lookups", {"text": YAML_ERROR})["results"][0]["id"] == "common"

    def after_answers(count):
        assert all(answered.acquire(timeout=max(deadline - time.monotonic(), 0)) for _ in range(count))

    with ThreadPoolExecutor(CLIENTS) as threads:
        clients = [threads.submit(work, person) for person in range(CLIENTS)]
        after_answers(CLIENTS * ROUNDS)
        replicas[0].kill()
        after_answers(CLIENTS * ROUNDS)
        postgres.crash()
        down = Client(urls[1], tokens[0]).call("GET", "/v1/me")
        postgres.start()
        for client in clients:
            client.result()

    assert down.status == 503 and down.headers["Retry-After"] and "127.0.0.1" not in down.text
    assert Counter(outcomes).keys() == {200, 503, "unreachable"}
    steps = [(person, step) for person in range(CLIENTS) for step in range(ROUNDS)]
    own = [(f"own-{person}-{step}", f"person{person}") for person, step in steps]
    with new_session(homes[0], database=postgres.url) as session:
        rows = session.open().database.rows
        assert sorted(rows("SELECT id, author FROM traces")) == sorted([("common", "person0"), *own])
        votes = own + [("common", f"person{person}") for person in range(CLIENTS)]
        assert sorted(rows("SELECT trace_id, rater FROM ratings WHERE helpful")) == sorted(votes)
        assert sorted(rows("SELECT id FROM confirmations")) == sorted((f"again-{p}-{step}",) for p, step in steps)
        postings = rows("SELECT term, count(*) FROM traces_index GROUP BY term")
        assert sorted(postings) == sorted(rows("SELECT term, traces FROM traces_terms"))
    password = postgres.url.partition("@")[0].rpartition(":")[2]
    log = (homes[1] / "log.txt").read_text()
    assert "cannot use PostgreSQL" in log and password not in log and "Traceback" not in log
