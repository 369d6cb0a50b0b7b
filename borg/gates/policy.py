"""eval/policy.toml: what is measured, and the floor and target of each gate."""

import tomllib
from pathlib import Path
from typing import Annotated, Literal

from pydantic import Field, model_validator

from borg.bench.results import Settings, Strict, read_bytes, validated
from borg.bench.tables import cell
from borg.errors import InvalidInput
from borg.text import decode

POLICY = "eval/policy.toml"
EXPERIMENT, USAGE = "experiment", "usage"

Name = Annotated[str, Field(pattern=r"^\w+$")]
# What a figure was measured on. A "check", such as a timing, has no data that Borg could have been fitted to.
Sample = Literal["held-out", "in-sample", "check"]


class Rule(Strict):
    better: Literal["higher", "lower"]
    floor: float
    target: float
    reason: str = ""  # Why the floor or the target was last lowered.

    @property
    def sign(self) -> str:
        return "≥" if self.better == "higher" else "≤"

    def reaches(self, value: float, limit: float) -> bool:
        return value >= limit if self.better == "higher" else value <= limit

    def is_easier_than(self, old: "Rule") -> bool:
        kept = old.reaches(self.floor, old.floor) and old.reaches(self.target, old.target)
        return self.better != old.better or not kept

    @model_validator(mode="after")
    def _floor_is_not_beyond_target(self) -> "Rule":
        if not self.reaches(self.target, self.floor):
            raise ValueError("the floor is harder to reach than the target")
        return self


class Evidence(Settings):
    """One run of a suite, and the gates on its figures."""

    title: str
    about: str = ""
    sample: Sample = "check"  # A figure that the suite marks as in-sample counts as that, whatever is said here.
    slow: bool = False  # `gate check` measures it again only with --all.
    gates: dict[Name, Rule] = Field(default_factory=dict)

    @property
    def settings(self) -> Settings:
        return Settings(**{name: getattr(self, name) for name in Settings.model_fields})


class Label(Strict):
    """A figure's name in plain words."""

    says: str
    unit: str = ""  # "%" shows a share as a percentage.

    def show(self, value: float) -> str:
        return cell(100 * value if self.unit == "%" else value) + self.unit


class ReportedFigure(Label):
    value: float
    target: float | None = None
    better: Literal["higher", "lower"] = "higher"

    @property
    def shown_target(self) -> str:
        sign = "≥" if self.better == "higher" else "≤"
        return "" if self.target is None else f"{sign} {self.show(self.target)}"


class Reported(Strict):
    """Figures whose data cannot be in the repository, or that take too long to measure. They are no gates."""

    title: str
    about: str
    commit: str
    figures: list[ReportedFigure] = Field(min_length=1)


# These two are part of every run, so that no policy can drop the experiment from the rollout rule.
_ALWAYS = {
    EXPERIMENT: Evidence(suite=EXPERIMENT, title="Experiment on live agents", about="The packets in `eval/packets/`."),
    USAGE: Evidence(suite=USAGE, title="Organic use"),
}


class Policy(Strict):
    ratio_tolerance: float = Field(gt=1)
    evidence: dict[Name, Evidence]
    retired: dict[str, str] = Field(default_factory=dict)  # Why each removed gate was removed.
    headlines: list[str] = Field(default_factory=list)  # The gates that the status page leads with.
    labels: dict[str, Label] = Field(default_factory=dict)  # By the figure's name.
    reported: dict[Name, Reported] = Field(default_factory=dict)

    def label(self, figure: str) -> Label:
        return self.labels.get(figure) or Label(says=figure.replace("_", " "))

    @property
    def rules(self) -> dict[str, Rule]:
        return {f"{name}.{figure}": r for name, entry in self.evidence.items() for figure, r in entry.gates.items()}


def read_policy(root: Path) -> Policy:
    try:
        policy = validated(Policy, tomllib.loads(decode(read_bytes(root / POLICY))), POLICY)
    except tomllib.TOMLDecodeError as error:
        raise InvalidInput(f"{POLICY} is not valid TOML: {error}") from None
    if reserved := policy.evidence.keys() & _ALWAYS.keys():
        raise InvalidInput(f"{POLICY}: the evidence {min(reserved)!r} is built in and cannot be declared")
    if unknown := [name for name in policy.headlines if name not in policy.rules]:
        raise InvalidInput(f"{POLICY}: the headline {unknown[0]!r} is not a gate")
    policy.evidence |= _ALWAYS
    return policy
