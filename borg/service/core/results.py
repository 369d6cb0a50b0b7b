"""What a lookup hands back. These classes are public; their fields are those of the JSON and MCP results."""

import json
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import Any, Literal

from borg.text import clip

MAX_ANSWER_BYTES = 4000
# Characters allowed to the first result's fix, tried in turn until the answer fits.
_ALLOWANCES = (1800, 1200, 800, 500, 300, 160, 80, 40, 10)


@dataclass(frozen=True)
class Link:
    id: str
    kind: str
    error: str


@dataclass(frozen=True)
class PlanCheck:
    verdict: Literal["known_to_work", "known_to_fail", "unknown"]
    trace_id: str = ""


@dataclass(frozen=True)
class Result:
    """One trace in an answer."""

    id: str
    source_tier: Literal["real", "synthetic"]
    match: bool  # If not, the trace is only related, and comes without its fix, which is for another problem.
    confidence: float
    helpfulness: float
    error: str
    root_cause: str = ""
    fix: str = ""
    dead_ends: list[str] = field(default_factory=list)
    verify: str = ""
    differs: list[str] = field(default_factory=list)
    failed: bool = False  # The fix is known to fail for this error.
    provenance: str = ""
    author: str = ""
    confirmed_by: int = 0
    stale: str = ""

    @property
    def works(self) -> bool:
        """Whether this is a fix to try."""
        return self.match and not self.failed

    def map_text(self, change: Callable[[str], str]) -> "Result":
        return replace(
            self,
            error=change(self.error),
            root_cause=change(self.root_cause),
            fix=change(self.fix),
            dead_ends=[change(text) for text in self.dead_ends],
            verify=change(self.verify),
            differs=[change(text) for text in self.differs],
        )


@dataclass(frozen=True)
class Lookup:
    status: Literal["match", "related", "no_match"]
    lookup_id: str
    results: list[Result]
    notices: list[str] = field(default_factory=list)
    comes_next: list[Link] = field(default_factory=list)
    plan: PlanCheck | None = None
    withheld: bool = False  # An experiment kept the answer back, so "no_match" says nothing of what Borg knows.
    guidance: str = ""  # How to read the results and what to do next, for a model that is shown only this structure.

    def to_dict(self) -> dict[str, Any]:
        # Several times quicker than dataclasses.asdict, which would show in a lookup's time.
        return vars(self) | {
            "results": [dict(vars(result)) for result in self.results],
            "comes_next": [dict(vars(link)) for link in self.comes_next],
            "plan": self.plan and dict(vars(self.plan)),
        }


def fit_to_size(lookup: Lookup) -> Lookup:
    """The lookup with its texts shortened until its JSON fits, the first result least. `borg_get` has the rest."""
    shorter = lookup
    for allowance in (MAX_ANSWER_BYTES, *_ALLOWANCES):
        results = [_shorten(r, allowance if n == 0 else allowance // 3) for n, r in enumerate(lookup.results)]
        following = [replace(link, error=clip(link.error, allowance // 4 + 8)) for link in lookup.comes_next]
        shorter = replace(lookup, results=results, comes_next=following)
        if _fits(shorter):
            return shorter
    while shorter.results and not _fits(shorter):  # Very long ids, which cannot be cut.
        shorter = replace(shorter, results=shorter.results[:-1])
    return shorter


def _fits(lookup: Lookup) -> bool:
    return len(json.dumps(lookup.to_dict())) <= MAX_ANSWER_BYTES


def _shorten(result: Result, allowance: int) -> Result:
    """The fix gets the whole allowance, and each other text half of it."""
    items, half = max(allowance // 150, 1), max(allowance // 2, 8)
    return replace(
        result,
        error=clip(result.error, half),
        root_cause=clip(result.root_cause, half),
        fix=clip(result.fix, allowance),
        dead_ends=[clip(text, half) for text in result.dead_ends[:items]],
        verify=clip(result.verify, half),
        differs=[clip(text, half) for text in result.differs[:items]],
    )
