"""Import rate, lookups over MCP, memory and hook times on a large store.

Borg and its baseline take turns on each query. Even so a busy machine delays a round trip between two processes more
than a search within one, so it is the ratios of CPU time that can be compared between runs.
"""

import json
import time
from collections.abc import Sequence
from statistics import fmean, median
from typing import Any

import numpy as np

from borg.bench.baselines import Search, bm25
from borg.bench.corpus import synthetic_traces
from borg.bench.datasets import Dataset
from borg.bench.homes import scratch_home
from borg.bench.processes import BARE_PYTHON, Install, cpu_seconds, peak_memory
from borg.bench.results import Figure, Result
from borg.errors import BorgError, InvalidInput
from borg.faults import read_faults

_HOOK_RUNS = 9
_MAX_QUERIES = 200


def scale(dataset: Dataset, traces: int, seed: int) -> Result:
    logs = logs_to_time(dataset)
    with scratch_home() as home:
        install = Install(home)
        figures = import_synthetic(install, dataset, traces, seed)
        baseline = bm25(map(_text_of, synthetic_traces(dataset.families, traces, seed)))
        figures |= _lookups(install, logs, baseline) | _hooks(install, logs)
    return Result(inputs=dataset.hashes, figures=figures)


def logs_to_time(dataset: Dataset) -> list[str]:
    logs = [query.text for family in dataset.families for query in family.queries if query.kind == "log"]
    if not logs:
        raise InvalidInput("this suite needs queries of the kind log")
    return logs[:_MAX_QUERIES]


def import_synthetic(install: Install, dataset: Dataset, traces: int, seed: int) -> dict[str, Figure]:
    """Fill the store through `borg import`. Returns the figures of that command."""
    file = install.home.parent / "traces.jsonl"
    with file.open("w", encoding="utf-8") as out:
        out.writelines(json.dumps(trace) + "\n" for trace in synthetic_traces(dataset.families, traces, seed))
    imported = install.borg("import", str(file))
    return {"import_per_s": machine_figure(traces / imported.seconds, 0)} | memory_figure("import_mb", imported.peak_mb)


def has_organic_result(lookup: dict[str, Any]) -> bool:
    return any(result["source_tier"] == "real" for result in lookup["results"])


def _lookups(install: Install, logs: Sequence[str], baseline: Search) -> dict[str, Figure]:
    answered, times, baseline_cpu = [], [], 0.0
    with install.mcp() as server:
        server.call("borg_observe", task="Error: warming up")
        cpu_before = cpu_seconds(server.pid)
        for log in logs:
            began = time.perf_counter()
            lookup = server.call("borg_observe", task=log)
            between, used = time.perf_counter(), time.thread_time()
            baseline(log)
            baseline_cpu += time.thread_time() - used
            times.append((between - began, time.perf_counter() - between))
            answered.append(has_organic_result(lookup))
        figures = memory_figure("server_mb", peak_memory(server.pid))
        figures |= _cpu_ratio("lookup_cpu_vs_fts5", cpu_seconds(server.pid) - cpu_before, baseline_cpu)
    p50, p95 = np.percentile(times, (50, 95), axis=0) * 1000
    return figures | {
        "answered": Figure(value=round(fmean(answered), 3), count=len(logs)),
        "lookup_p50_ms": machine_figure(p50[0], 1, {"FTS5": round(p50[1], 1)}),
        "lookup_p95_ms": machine_figure(p95[0], 1, {"FTS5": round(p95[1], 1)}),
        "p95_vs_fts5": machine_figure(p95[0] / p95[1], 3),
    }


def _hooks(install: Install, logs: Sequence[str]) -> dict[str, Figure]:
    rounds = [
        (
            install.run(*BARE_PYTHON),
            install.hook(f"failing-{run}", "make", logs[run % len(logs)], failed=True),
            install.hook(f"passing-{run}", "make", "ok", failed=False),
            install.hook_event(f"starting-{run}", "SessionStart", source="startup"),
        )
        for run in range(_HOOK_RUNS)
    ]
    if faults := read_faults(install.home):  # A broken hook exits 0 and seems fast, so its log is checked.
        raise BorgError(f"a hook failed while it was timed: {faults[-1]['message']}")
    (bare, bare_cpu), *hooks = (
        (median(run.seconds for run in runs) * 1000, sum(run.cpu_seconds for run in runs))
        for runs in zip(*rounds, strict=True)
    )
    # Reported beside the times, since a hook that no longer looks errors up would seem fast.
    hinted = [bool(failure.output.strip()) for _, failure, *_ in rounds]
    figures = {"hook_answered": Figure(value=round(fmean(hinted), 3), count=len(hinted))}
    for name, (milliseconds, cpu) in zip(("failure_hook", "success_hook", "start_hook"), hooks, strict=True):
        figures[f"{name}_ms"] = machine_figure(milliseconds, 0, {"bare Python": round(bare)})
        figures[f"{name}_vs_python"] = machine_figure(milliseconds / bare, 1)
        figures |= _cpu_ratio(f"{name}_cpu_vs_python", cpu, bare_cpu)
    return figures


def _cpu_ratio(name: str, ours: float, theirs: float) -> dict[str, Figure]:
    return {name: Figure(value=round(ours / theirs, 3), kind="ratio")} if ours and theirs else {}


def _text_of(trace: dict[str, Any]) -> str:
    notes = (trace[field] for field in ("task_description", "root_cause", "approach_summary"))
    return " ".join([*trace["errors_encountered"], *notes])


def machine_figure(value: float, digits: int, baselines: dict[str, float] | None = None) -> Figure:
    return Figure(value=round(value, digits), kind="machine", baselines=baselines or {})


def memory_figure(name: str, megabytes: float | None) -> dict[str, Figure]:
    return {} if megabytes is None else {name: machine_figure(megabytes, 0)}
