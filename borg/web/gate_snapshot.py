"""Reads what `borg gate run` wrote. The snapshot lives in Borg's checkout, and the pages need only a part of it."""

import os
from datetime import datetime
from pathlib import Path
from typing import Literal

from pydantic import BaseModel, ValidationError

import borg
from borg.errors import InvalidInput

SNAPSHOT = "eval/gate_run_snapshot.json"
# The working folder, then the checkout that Borg runs from.
_FOLDERS = (Path(), Path(borg.__file__).parents[1])


class Gate(BaseModel):
    name: str
    status: Literal["PASS", "MISSED", "FAIL"]
    value: float | None
    interval: tuple[float, float] | None
    better: Literal["higher", "lower"]
    floor: float
    target: float
    label: str = ""
    sample: Literal["held-out", "in-sample", "check"] = "check"


class Obstacle(BaseModel):
    reason: str
    remedy: str


class Provenance(BaseModel):
    created_at: datetime
    commit: str | None = None


class Evidence(BaseModel):
    provenance: Provenance


class Snapshot(BaseModel):
    format: Literal[1]
    mode: str
    verdict: Literal["GO", "NO-GO"]
    obstacles: list[Obstacle]
    gates: list[Gate]
    evidence: dict[str, Evidence]
    titles: dict[str, str] = {}

    def by_evidence(self) -> dict[str, list[Gate]]:
        groups: dict[str, list[Gate]] = {}
        for gate in self.gates:
            groups.setdefault(gate.name.partition(".")[0], []).append(gate)
        return groups


def has_snapshot() -> bool:
    return any(os.path.isfile(folder / SNAPSHOT) for folder in _FOLDERS)


def read_snapshot() -> Snapshot | None:
    for folder in _FOLDERS:
        try:
            snapshot = Snapshot.model_validate_json((folder / SNAPSHOT).read_bytes())
        except (FileNotFoundError, NotADirectoryError):
            continue
        except (OSError, ValidationError):
            raise InvalidInput(f"the file {SNAPSHOT} cannot be read; `borg gate run` writes it again") from None
        if snapshot.mode != "strict":
            raise InvalidInput(f"the file {SNAPSHOT} is from a relaxed run, which is not evidence")
        return snapshot
    return None
