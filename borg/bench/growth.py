"""How much slower a lookup becomes as the store grows.

A server on a small store and one on a large store take turns on each log, so both meet the same machine.
"""

import time
from collections.abc import Sequence
from statistics import fmean

import numpy as np

from borg.bench.datasets import Dataset
from borg.bench.homes import scratch_home
from borg.bench.processes import Install, McpClient, peak_memory
from borg.bench.results import Figure, Result
from borg.bench.scale import has_organic_result, import_synthetic, logs_to_time, machine_figure, memory_figure

SMALL_STORE = 10_000


def growth(dataset: Dataset, traces: int, seed: int) -> Result:
    logs = logs_to_time(dataset)
    with scratch_home() as small_home, scratch_home() as large_home:
        small, large = Install(small_home), Install(large_home)
        import_synthetic(small, dataset, SMALL_STORE, seed)
        figures = import_synthetic(large, dataset, traces, seed) | compare_stores(small, large, logs)
    return Result(inputs=dataset.hashes, figures=figures)


def compare_stores(small: Install, large: Install, logs: Sequence[str]) -> dict[str, Figure]:
    """The figures of the large store, with the small one as their baseline."""
    with small.mcp() as small_server, large.mcp() as large_server:
        for server in (small_server, large_server):
            server.call("borg_observe", task="Error: warming up")
        turns = [(_timed_lookup(small_server, log), _timed_lookup(large_server, log)) for log in logs]
        figures = memory_figure("server_mb", peak_memory(large_server.pid))
    (small_times, small_answers), (large_times, large_answers) = (
        zip(*lookups, strict=True) for lookups in zip(*turns, strict=True)
    )
    baseline = f"{SMALL_STORE:,} traces"
    figures["answered"] = Figure(
        value=round(fmean(large_answers), 3), count=len(logs), baselines={baseline: round(fmean(small_answers), 3)}
    )
    for percentile in (50, 95):
        small_ms, large_ms = np.percentile(small_times, percentile), np.percentile(large_times, percentile)
        figures[f"lookup_p{percentile}_ms"] = machine_figure(large_ms, 1, {baseline: round(small_ms, 1)})
        figures[f"p{percentile}_vs_small_store"] = machine_figure(large_ms / small_ms, 2)
    return figures


def _timed_lookup(server: McpClient, log: str) -> tuple[float, bool]:
    """The milliseconds that it took, and whether it was answered."""
    began = time.perf_counter()
    lookup = server.call("borg_observe", task=log)
    return (time.perf_counter() - began) * 1000, has_organic_result(lookup)
