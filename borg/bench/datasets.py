"""Datasets in the WILD format, and the background logs. eval/data/README.md describes both."""

import json
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Literal

from pydantic import BaseModel, Field

from borg.bench.provenance import CHECKOUT
from borg.bench.results import Model, read_bytes, sha256, validated
from borg.errors import InvalidInput
from borg.match.model import MODEL_FILE
from borg.text import decode

FOLDS = 3
BUILT_IN = {
    "dev": "dev.jsonl",
    "tail": "tail.jsonl",
    "reports": "reports-*.jsonl",
    "recipes": "recipes.jsonl",
    "fresh": "fresh.jsonl",
    "wild200": "wild200.jsonl",
}
TRAINING_DATA = ("dev", "tail", "reports", "recipes")
HELD_OUT = ("fresh", "wild200")
MAX_FILE_BYTES = 200_000_000

Text = Annotated[str, Field(pattern=r"\S")]


class Fix(BaseModel):
    error: Text
    fix: Text
    task: str = ""
    root_cause: str = ""
    dead_ends: list[str] = []
    source: str | None = Field(default=None, exclude=True)  # The report's address, which is not stored.


class Query(BaseModel):
    kind: Literal["log", "variant", "prose"]
    text: Text
    source: str | None = None


class Family(BaseModel):
    """One root cause: a trace to store, and other people's reports of it. A `group` holds look-alike families."""

    family: Text
    trace: Fix
    queries: list[Query] = Field(min_length=1)
    group: str = ""
    ecosystem: str = "other"
    fold: int | None = Field(default=None, ge=0, lt=FOLDS)
    answer_keys: list[Text] = []


class Log(BaseModel):
    kind: Literal["passing", "own-bug"]
    text: Text
    source: str = ""


@dataclass(frozen=True)
class Dataset:
    parts: list[list[Family]]  # One a file. Each is scored in its own store, since two files may hold one cause.
    hashes: dict[str, str]
    in_sample: bool  # The judge was trained on it.

    @property
    def families(self) -> list[Family]:
        return [family for part in self.parts for family in part]


@dataclass(frozen=True)
class Background:
    passing: list[Log]
    own_bugs: list[Log]
    hashes: dict[str, str]

    @property
    def in_sample(self) -> bool:
        return _was_trained_on(self.hashes)


def data_folder() -> Path:
    for root in (CHECKOUT, Path.cwd()):
        if (root / "eval" / "data").is_dir():
            return root / "eval" / "data"
    raise InvalidInput("the benchmark's data is not in the wheel: run this in a clone of Borg, which has eval/data")


def files(names: Sequence[str], folder: Path) -> list[Path]:
    """The files of these built-in datasets that the folder has."""
    return [path for name in names for path in sorted(folder.glob(BUILT_IN[name]))]


def load(name: str | Path, folder: Path | None = None) -> Dataset:
    """`name` is a built-in dataset or the path of a file."""
    if str(name) in BUILT_IN:
        folder = folder or data_folder()
        paths = files([str(name)], folder)
        if not paths:
            raise InvalidInput(f"{folder} has no {BUILT_IN[str(name)]}")
    elif Path(name).exists():
        paths = [Path(name)]
    else:
        raise InvalidInput(f"{name} is neither a file nor one of the datasets {', '.join(BUILT_IN)}")
    parts, hashes = [_families(path) for path in paths], {path.name: sha256(read_bytes(path)) for path in paths}
    return Dataset(parts, hashes, name in TRAINING_DATA or _was_trained_on(hashes))


def load_background(path: Path | None = None) -> Background:
    path = path or data_folder() / "background.jsonl"
    logs = _rows(Log, path)
    passing, own_bugs = ([log for log in logs if log.kind == kind] for kind in ("passing", "own-bug"))
    if not passing or not own_bugs:
        raise InvalidInput(f"{path} needs logs of both kinds, passing and own-bug")
    return Background(passing, own_bugs, {path.name: sha256(read_bytes(path))})


def _was_trained_on(hashes: dict[str, str]) -> bool:
    trained_on = json.loads(MODEL_FILE.read_bytes()).get("trained_on", {}).values()
    return any(digest in trained_on for digest in hashes.values())


def _families(path: Path) -> list[Family]:
    families = _rows(Family, path)
    for number, family in enumerate(families):
        family.group = family.group or family.family
        family.fold = number % FOLDS if family.fold is None else family.fold
    if len({family.fold for family in families}) < FOLDS:
        raise InvalidInput(f"{path} needs at least one family in each of the folds 0, 1 and 2")
    name, uses = Counter(family.family for family in families).most_common(1)[0]
    if uses > 1:
        raise InvalidInput(f"{path}: {uses} families are named {name!r}")
    return families


def _rows(model: type[Model], path: Path) -> list[Model]:
    if path.is_file() and path.stat().st_size > MAX_FILE_BYTES:
        raise InvalidInput(f"{path} is larger than the limit of {MAX_FILE_BYTES:,} bytes")
    lines = enumerate(decode(read_bytes(path)).split("\n"), 1)
    return [validated(model, line, f"{path}, line {number}") for number, line in lines if line.strip()]
