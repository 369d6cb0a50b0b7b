"""SQLite against PostgreSQL: the WILD figures, lookup times on a large store, and a server's throughput.

The two take turns on each query, so that a busy machine slows both and their ratio holds.
"""

import json
import subprocess
import time
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing, contextmanager
from functools import partial
from http.client import HTTPConnection
from itertools import cycle, islice
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from borg.bench import figures
from borg.bench.corpus import synthetic_traces
from borg.bench.datasets import Background, Dataset, Family
from borg.bench.homes import scratch_home
from borg.bench.processes import Install
from borg.bench.protocol import Ask, Found, ask_all
from borg.bench.results import Figure, Result
from borg.bench.scratch_postgres import ScratchPostgres, scratch_database
from borg.errors import BorgError, InvalidInput
from borg.service.admin import tokens
from borg.service.admin.importing import import_records
from borg.service.admin.migrate_to_postgres import move_to_postgres
from borg.service.core.home import Home
from borg.service.session import Session
from borg.trace.json_files import Record
from borg.trace.normalise import normalise

CLIENTS = 8
_REQUESTS = 200
_PASSES = 2


def databases(dataset: Dataset, background: Background, traces: int, seed: int, url: str | None = None) -> Result:
    """`url` is a server on which scratch databases may be made. Without one, a throwaway server is started."""
    logs = [query.text for family in dataset.families for query in family.queries if query.kind == "log"][:_REQUESTS]
    if not logs:
        raise InvalidInput("the databases suite needs queries of the kind log")
    with ExitStack() as stack:
        server = url or stack.enter_context(ScratchPostgres()).url
        measured = _wild(dataset, background, server) | _speed(dataset.families, logs, traces, seed, server)
    return Result(inputs=dataset.hashes | background.hashes, figures=measured)


def _wild(dataset: Dataset, background: Background, server: str) -> dict[str, Figure]:
    with scratch_home() as home, scratch_database(server) as seeded:
        move_to_postgres(home, seeded)
        sqlite, postgresql = (
            figures.shares(pd.concat([ask_all(system, part, background) for part in dataset.parts], ignore_index=True))
            for system in (partial(_system, None, None), partial(_system, server, seeded))
        )
    measured = {name: Figure(value=value, baselines={"SQLite": sqlite[name]}) for name, value in postgresql.items()}
    return measured | {"wild_gap": Figure(value=round(max(abs(sqlite[name] - postgresql[name]) for name in sqlite), 3))}


@contextmanager
def _system(server: str | None, template: str | None, families: Sequence[Family]) -> Iterator[Ask]:
    with ExitStack() as stack:
        url = stack.enter_context(scratch_database(server, template)) if server else ""
        session = stack.enter_context(Session(home=Home(stack.enter_context(scratch_home()), database=url)))
        names = {session.record(**family.trace.model_dump()).id: family.family for family in families}
        yield lambda text: [
            Found(names[result.id], result.match, result.confidence)
            for result in session.lookup(text).results
            if result.source_tier == "real"
        ]


def _speed(families: Sequence[Family], logs: Sequence[str], traces: int, seed: int, server: str) -> dict[str, Figure]:
    with scratch_home() as home, scratch_database(server) as url:
        corpus = synthetic_traces(families, traces + _REQUESTS, seed)
        with Session(home=home) as session:
            workspace = session.open()
            import_records(workspace, (Record("", normalise(trace)) for trace in islice(corpus, traces)))
            token = tokens.create_token(workspace, "bench", tokens.Role.WRITE)[1]
        move_to_postgres(home, url)
        p50, p95 = np.percentile(_lookup_times(home, url, logs), (50, 95), axis=0) * 1000
        questions, new = [{"text": log} for log in islice(cycle(logs), _REQUESTS)], list(corpus)
        rates = []
        for database in ("", url):
            with _serving(home, database) as address:
                _rate(address, token, "/v1/lookups", questions[: CLIENTS * 2])  # Opens the server's connections.
                rates.append(
                    (_rate(address, token, "/v1/lookups", questions), _rate(address, token, "/v1/traces", new))
                )
    pairs = {"lookup_p50_ms": p50, "lookup_p95_ms": p95}
    pairs |= dict(zip(("lookups_per_s", "writes_per_s"), np.transpose(rates), strict=True))
    measured = {
        name: Figure(value=round(postgresql, 1), kind="machine", baselines={"SQLite": round(sqlite, 1)})
        for name, (sqlite, postgresql) in pairs.items()
    }
    return measured | {"p95_vs_sqlite": Figure(value=round(p95[1] / p95[0], 2), kind="machine", count=len(logs))}


def _lookup_times(home: Path, url: str, logs: Sequence[str]) -> list[list[float]]:
    """Seconds on SQLite and on PostgreSQL, in this process: HTTP would add the same to both and flatter the ratio."""

    def timed(session: Session, log: str) -> float:
        began = time.perf_counter()
        session.lookup(log)
        return time.perf_counter() - began

    with Session(home=home) as sqlite, Session(home=Home(home, database=url)) as postgresql:
        times = [[timed(one, log) for one in (sqlite, postgresql)] for log in [*logs] * (_PASSES + 1)]
    return times[len(logs) :]  # The first pass fills caches, of which the second database would get the benefit.


@contextmanager
def _serving(home: Path, url: str) -> Iterator[str]:
    options = ["--port", "0", "--rate-limit", "1000000", *(["--database", url] if url else [])]
    with Install(home).start(
        "-m", "borg", "serve", *options, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL
    ) as server:
        try:
            if not (greeting := server.stdout.readline() if server.stdout else ""):
                raise BorgError("`borg serve` did not start; it needs the extra 'team'")
            yield greeting.rpartition("http://")[2].strip()
        finally:
            server.terminate()


def _rate(address: str, token: str, path: str, bodies: Sequence[dict[str, Any]]) -> float:
    """Requests answered in a second, with CLIENTS asking at once."""
    headers = {"Authorization": f"Bearer {token}", "Content-Type": "application/json"}

    def send(share: Sequence[dict[str, Any]]) -> None:
        with closing(HTTPConnection(address, timeout=120)) as connection:
            for body in share:
                connection.request("POST", path, json.dumps(body), headers)
                response = connection.getresponse()
                answer = response.read()
                if response.status != 200:
                    raise BorgError(f"{path} answered {response.status} while it was timed: {answer[:200]!r}")

    began = time.perf_counter()
    with ThreadPoolExecutor(CLIENTS) as threads:
        list(threads.map(send, [bodies[start::CLIENTS] for start in range(CLIENTS)]))
    return len(bodies) / (time.perf_counter() - began)
