"""The data that training may read, scrubbed as the judge will see it. The published benchmark is refused."""

import hashlib
import re
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from borg.bench import datasets
from borg.bench.datasets import Background, Family
from borg.bench.results import read_bytes
from borg.errors import InvalidInput
from borg.scrub import Scrubber

BENCHMARK_SHA256 = "f3c2fa21c380b11cdb0f0c295720383cb6a8e30783621e54a08aa9b9ad467059"


@dataclass(frozen=True)
class TrainingData:
    """Two files may hold one problem under two names, so a family is compared only with those of its own file."""

    files: dict[str, list[Family]]  # by the file's name without its suffix
    background: Background
    hashes: dict[str, str]

    @property
    def families(self) -> list[Family]:
        return [family for families in self.files.values() for family in families]


@cache
def _scrubber() -> Scrubber:
    return Scrubber()


def _scrub(text: str) -> str:
    return str(_scrubber().text(text))


def _refuse_the_benchmark(path: Path) -> None:
    has_its_name = any("wild200" in re.sub(r"[\W_]", "", name.lower()) for name in (path.name, path.resolve().name))
    content = read_bytes(path).replace(b"\r\n", b"\n").strip() + b"\n"
    if has_its_name or hashlib.sha256(content).hexdigest() == BENCHMARK_SHA256:
        raise InvalidInput(f"{path} is WILD-200, the published benchmark, and must not be trained on")


def read_families(path: Path) -> list[Family]:
    _refuse_the_benchmark(path)
    families = datasets.load(path).families
    for family in families:
        for field in ("error", "task", "root_cause", "fix"):
            setattr(family.trace, field, _scrub(getattr(family.trace, field)))
        for query in family.queries:
            query.text = _scrub(query.text)
    return families


def read(folder: Path) -> TrainingData:
    paths = datasets.files(datasets.TRAINING_DATA, folder)
    files = {path.stem: read_families(path) for path in paths}
    background = datasets.load_background(folder / "background.jsonl")
    for log in background.passing + background.own_bugs:
        log.text = _scrub(log.text)
    hashes = {path.name: hashlib.sha256(read_bytes(path)).hexdigest() for path in paths}
    return TrainingData(files, background, hashes | background.hashes)
