"""From a home that does not exist yet to the first answer, process start and seed loading included."""

import json
import statistics

from borg.bench.homes import scratch_folder
from borg.bench.processes import Install
from borg.bench.results import Figure, Result
from borg.errors import BorgError

ERROR, FIX = "ModuleNotFoundError: No module named 'yaml'", "pyyaml"
_RUNS = 3


def ask_first(install: Install) -> tuple[bool, float]:
    """Whether a seed gave the right fix, and the seconds that the command took."""
    done = install.borg("observe", ERROR, "--json")
    first = next(iter(json.loads(done.output)["results"]), None)
    return bool(first and first["match"] and FIX in first["fix"].lower()), done.seconds


def first_hit() -> Result:
    with scratch_folder() as folder:
        installs = [Install(folder / f"home-{run}") for run in range(_RUNS)]
        first, second = ([ask_first(install) for install in installs] for _ in range(2))
    figures = {"hit": Figure(value=round(statistics.fmean(hit for hit, _ in first), 3), count=_RUNS)}
    for name, answers in (("first_query_s", first), ("second_query_s", second)):
        median = statistics.median(seconds for _, seconds in answers)
        figures[name] = Figure(value=round(median, 2), kind="machine", count=_RUNS)
    return Result(figures=figures | {"first_failure_vs_later": _first_failure_vs_later()})


def _first_failure_vs_later() -> Figure:
    """A cloud agent has a new home every time, so its first failure is the usual one."""
    ratios = []
    with scratch_folder() as folder:
        for run in range(_RUNS):
            install = Install(folder / f"home-{run}")
            first, later = (install.hook(name, "python app.py", ERROR, failed=True) for name in ("first", "later"))
            if not all(FIX in done.output.lower() for done in (first, later)):
                raise BorgError("a hook in a new home gave no hint, so its time means nothing")
            ratios.append(first.seconds / later.seconds)
    return Figure(value=round(statistics.median(ratios), 1), kind="machine", count=_RUNS)
