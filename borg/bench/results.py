"""What a suite reports, and the snapshot that holds it. eval/bench-snapshot.schema.json is made from these models."""

import hashlib
import json
from pathlib import Path
from typing import Literal, TypeVar

from pydantic import BaseModel, ConfigDict, Field, ValidationError

from borg.errors import InvalidInput

Row = dict[str, str | int | float | None]
Model = TypeVar("Model", bound=BaseModel)


class Strict(BaseModel):
    model_config = ConfigDict(extra="forbid", allow_inf_nan=False)


class Figure(Strict):
    value: float
    kind: Literal["exact", "ratio", "machine"] = Field(
        default="exact",
        description="exact: repeats anywhere. ratio: CPU time over a baseline's in the same run. machine: neither.",
    )
    interval: tuple[float, float] | None = Field(default=None, description="95%, resampled by group.")
    count: int | None = Field(default=None, description="The cases behind the value.")
    baselines: dict[str, float] = {}
    in_sample: bool = Field(default=False, description="Set where this figure is in-sample and its result is not.")


class Result(Strict):
    inputs: dict[str, str] = Field(default={}, description="The SHA-256 of each data file that was read.")
    figures: dict[str, Figure] = {}
    tables: dict[str, list[Row]] = {}
    notes: list[str] = []
    in_sample: bool = Field(default=False, description="Whether Borg was built from the data that it was measured on.")


class Settings(Strict):
    """What a suite is asked to do. Each suite reads the ones that concern it."""

    suite: str
    dataset: str = "dev"
    traces: int = Field(default=10_000, ge=1, le=10_000_000)
    seed: int = Field(default=0, ge=0, lt=2**31)

    def public(self) -> "Settings":
        """With only the dataset's file name, since its folders may hold the user's name."""
        return self.model_copy(update={"dataset": Path(self.dataset).name})


class Provenance(Strict):
    created_at: str
    commit: str | None
    dirty: bool | None = Field(description="Whether the measured code or data differed from the commit.")
    versions: dict[str, str]
    hardware: str


class Snapshot(Strict):
    format: Literal[1] = 1
    settings: Settings
    provenance: Provenance
    result: Result


def as_json(model: BaseModel) -> str:
    return json.dumps(model.model_dump(mode="json"), indent=1, ensure_ascii=False) + "\n"


def sha256(content: bytes) -> str:
    """The same whichever line endings a checkout uses."""
    return hashlib.sha256(content.replace(b"\r\n", b"\n")).hexdigest()


def read_bytes(path: Path) -> bytes:
    try:
        return path.read_bytes()
    except OSError as error:
        raise InvalidInput(f"cannot read {path}: {error.strerror}") from None


def validated(model: type[Model], value: object, place: object) -> Model:
    """`value` is JSON text or parsed data. The error names the field, and never repeats its content."""
    try:
        return model.model_validate_json(value) if isinstance(value, str | bytes) else model.model_validate(value)
    except ValidationError as error:
        first = error.errors()[0]
        field = f"field '{'.'.join(map(str, first['loc']))}': " if first["loc"] else ""
        raise InvalidInput(f"{place}: {field}{first['msg'].removeprefix('Value error, ')}") from None
