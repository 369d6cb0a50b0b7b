"""Geometry of the overview's charts. Positions are percentages, so a chart can stretch while its text does not."""

import math
from collections.abc import Callable, Sequence
from itertools import pairwise
from typing import NamedTuple

from borg.service.reports.overview import Usage
from borg.trace.tier import Tier
from borg.web.display import percent

ANSWERS = {"real": "Real", "synthetic": "Synthetic", "forgotten": "Since forgotten", "none": "No match"}


class Mark(NamedTuple):
    """An SVG shape at (x, y). The size is a rectangle's extent, or the offset of a line's end."""

    shape: str
    series: str
    x: float
    y: float
    width: float = 0
    height: float = 0
    label: str = ""


class Chart(NamedTuple):
    marks: list[Mark]
    scale: tuple[str, str, str]  # Top, middle, bottom.
    dates: list[tuple[float, str]]
    legend: dict[str, str]


def lookups_chart(periods: Sequence[Usage]) -> Chart:
    top, slot = _round_up(max(usage.lookups for usage in periods)), 100 / len(periods)
    marks = []
    for n, usage in enumerate(periods):
        y = 100.0
        for series, name in ANSWERS.items():
            if count := usage.answers[series]:
                y -= (height := 100 * count / top)
                label = f"{day(usage)}: {name} {count:,}"
                marks.append(Mark("rect", series, (n + 0.15) * slot, y, 0.7 * slot, height, label))
    has_forgotten = any(usage.answers["forgotten"] for usage in periods)
    legend = {series: name for series, name in ANSWERS.items() if series != "forgotten" or has_forgotten}
    return Chart(marks, (f"{top:,}", f"{top // 2:,}", "0"), _dates(periods), legend)


def share_chart(periods: Sequence[Usage], share: Callable[[Usage, str], float | None]) -> Chart:
    """A period without data is left out, not drawn as zero."""
    marks = []
    for tier in reversed(Tier):
        points = [
            Mark("circle", tier, _centre(n, periods), 100 * (1 - value), label=f"{day(usage)}: {tier} {percent(value)}")
            for n, usage in enumerate(periods)
            if (value := share(usage, tier)) is not None
        ]
        marks += [Mark("line", tier, a.x, a.y, b.x - a.x, b.y - a.y) for a, b in pairwise(points)] + points
    return Chart(marks, ("100%", "50%", "0%"), _dates(periods), {tier.value: ANSWERS[tier] for tier in Tier})


def day(usage: Usage) -> str:
    return f"{usage.start.day} {usage.start:%b}"


def _centre(n: int, periods: Sequence[Usage]) -> float:
    return 100 * (n + 0.5) / len(periods)


def _dates(periods: Sequence[Usage]) -> list[tuple[float, str]]:
    last = len(periods) - 1
    return [(_centre(n, periods), day(periods[n])) for n in (round(last * part / 3) for part in range(4))]


def _round_up(value: int) -> int:
    """Round up to an even, round number, so that the axis's middle label is a whole number."""
    step = max(2, 10 ** (len(str(value)) - 1))
    return int(max(1, math.ceil(value / step)) * step)
