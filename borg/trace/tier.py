"""The two stores that a trace can be in."""

from enum import StrEnum


class Tier(StrEnum):
    REAL = "real"  # Organic traces, which come from real work.
    SYNTHETIC = "synthetic"  # Seeds.

    @property
    def table(self) -> str:
        return "traces" if self is Tier.REAL else "seed_traces"
