"""The suites by name. Each imports what it needs when it runs."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from borg.bench import datasets
from borg.bench.provenance import provenance
from borg.bench.results import Figure, Result, Settings, Snapshot
from borg.errors import BorgError, InvalidInput, install_advice


@dataclass(frozen=True)
class Sources:
    """Places on this machine. They stay out of snapshots."""

    data: Path | None = None
    background: Path | None = None
    runs: Sequence[Path] = ()
    database: str | None = None

    def dataset(self, settings: Settings) -> datasets.Dataset:
        return datasets.load(settings.dataset, self.data)

    def logs(self) -> datasets.Background:
        return datasets.load_background(self.background or (self.data and self.data / "background.jsonl"))


Suite = Callable[[Settings, Sources], Result]


def _retrieval(settings: Settings, sources: Sources) -> Result:
    from borg.bench.retrieval import retrieval

    return retrieval(sources.dataset(settings), sources.logs(), settings.seed)


def _cold_start(settings: Settings, sources: Sources) -> Result:
    from borg.bench.cold_start import cold_start

    if settings.dataset in ("reports", "recipes"):
        raise InvalidInput(f"the {settings.dataset} share their text with the seeds, so they cannot test a cold start")
    return cold_start(sources.dataset(settings), sources.logs(), settings.seed)


def _privacy(settings: Settings, _: Sources) -> Result:
    from borg.bench.privacy import privacy

    return privacy(settings.seed)


def _first_hit(*_: object) -> Result:
    from borg.bench.first_hit import first_hit

    return first_hit()


def _scale(settings: Settings, sources: Sources) -> Result:
    from borg.bench.scale import scale

    return scale(sources.dataset(settings), settings.traces, settings.seed)


def _growth(settings: Settings, sources: Sources) -> Result:
    from borg.bench.growth import growth

    return growth(sources.dataset(settings), settings.traces, settings.seed)


def _databases(settings: Settings, sources: Sources) -> Result:
    if not all(map(find_spec, ("fastapi", "psycopg", "uvicorn"))):
        raise BorgError(f"the databases suite needs the team server: {install_advice('bench,team')}")
    from borg.bench.databases import databases

    result = databases(sources.dataset(settings), sources.logs(), settings.traces, settings.seed, sources.database)
    # The retrieval suite reports the shares themselves; here only their differences are news.
    shares = {name: figure for name, figure in result.figures.items() if figure.kind == "exact" and figure.baselines}
    gaps = {name: round(figure.value - figure.baselines["SQLite"], 3) for name, figure in shares.items()}
    result.figures = {name: figure for name, figure in result.figures.items() if name not in shares}
    result.tables["PostgreSQL less SQLite"] = [{"figure": name, "difference": gap} for name, gap in gaps.items() if gap]
    return result


def _replay(_: Settings, sources: Sources) -> Result:
    from borg.bench.replay import replay

    note = "Coverage of failures by earlier runs' traces. It does not show that a hint would have saved any work."
    return Result(figures=_figures(replay(sources.runs)), notes=[note])


def _hook_time(_: Settings, sources: Sources) -> Result:
    from borg.bench.hook_time import hook_time

    return hook_time(sources.runs)


def _capture(*_: object) -> Result:
    from borg.bench.capture import capture

    return capture()


def _trust(_: Settings, sources: Sources) -> Result:
    from borg.bench.trust import trust

    folder = sources.data or datasets.data_folder()
    paths = datasets.files(("dev", "reports"), folder)
    return trust(paths)


def _semantic(settings: Settings, sources: Sources) -> Result:
    from borg.bench.semantic import semantic

    return semantic(sources.dataset(settings), settings.seed)


def _figures(values: Mapping[str, Any]) -> dict[str, Figure]:
    return {name: Figure(value=value) for name, value in values.items() if value is not None}


SUITES: dict[str, Suite] = {
    "retrieval": _retrieval,
    "cold-start": _cold_start,
    "privacy": _privacy,
    "first-hit": _first_hit,
    "scale": _scale,
    "growth": _growth,
    "databases": _databases,
    "capture": _capture,
    "replay": _replay,
    "hook-time": _hook_time,
    "trust": _trust,
    "semantic": _semantic,
}
USUAL = ("retrieval", "cold-start", "privacy", "first-hit", "scale")
READ_A_DATASET = ("retrieval", "cold-start", "scale", "growth", "databases", "semantic")
BUILD_A_STORE = ("scale", "growth", "databases")


def measure(settings: Settings, sources: Sources, suite: Suite | None = None) -> Snapshot:
    result = (suite or SUITES[settings.suite])(settings, sources)
    return Snapshot(settings=settings.public(), provenance=provenance(), result=result)


def title(settings: Settings) -> str:
    """Such as "scale on dev with 10,000 traces"."""
    dataset = f" on {settings.dataset}" if settings.suite in READ_A_DATASET else ""
    size = f" with {settings.traces:,} traces" if settings.suite in BUILD_A_STORE else ""
    return settings.suite + dataset + size
