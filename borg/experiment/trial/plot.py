"""A trial's plot: each metric's benefit with its interval, then each task's cost in the two arms.

It is SVG written by hand, since a default install has no plotting library.
"""

import math
from collections.abc import Mapping, Sequence
from html import escape
from statistics import fmean

from borg.experiment.estimate import Estimate, outcomes
from borg.experiment.packet import Packet
from borg.experiment.plan import Metric, Plan, Row
from borg.experiment.report import comparison
from borg.experiment.verdict import Evaluation
from borg.text import clip

_WIDTH, _LEFT, _RIGHT, _LINE = 860, 240, 610, 24
_WITH, _WITHOUT, _GRID = "#0072b2", "#d55e00", "#dddddd"


class _Canvas:
    """Drawn from the top down, a line at a time."""

    def __init__(self) -> None:
        self.y, self._parts = 8, list[str]()

    def next_line(self, lines: int = 1) -> None:
        self.y += lines * _LINE

    def text(self, x: float, text: str, anchor: str = "start", style: str = "") -> None:
        self._parts.append(f'<text x="{x:.1f}" y="{self.y + 4}" text-anchor="{anchor}" {style}>{escape(text)}</text>')

    def heading(self, text: str, size: int = 14) -> None:
        self.next_line()
        self.text(16, text, style=f'font-weight="bold" font-size="{size}"')

    def line(self, x1: float, y1: float, x2: float, y2: float, colour: str, width: int = 1) -> None:
        ends = f'x1="{x1:.1f}" y1="{y1}" x2="{x2:.1f}" y2="{y2}"'
        self._parts.append(f'<line {ends} stroke="{colour}" stroke-width="{width}"/>')

    def dot(self, x: float, colour: str, *, hollow: bool = False) -> None:
        look = f'r="7" fill="none" stroke="{colour}" stroke-width="2"' if hollow else f'r="4.5" fill="{colour}"'
        self._parts.append(f'<circle cx="{x:.1f}" cy="{self.y}" {look}/>')

    def axis(self, ticks: Mapping[float, str], lines: int, zero: float) -> None:
        """Labels on the next line, and a grid behind the `lines` after that."""
        self.next_line()
        for x, label in ticks.items():
            self.text(x, label, "middle", 'fill="#555555"')
            self.line(x, self.y + 10, x, self.y + lines * _LINE + 10, "#555555" if x == zero else _GRID)

    def svg(self) -> str:
        size = f'width="{_WIDTH}" height="{self.y + _LINE}"'
        head = f'<svg xmlns="http://www.w3.org/2000/svg" {size} font-family="sans-serif" font-size="13">'
        return "\n".join([head, f'<rect {size} fill="white"/>', *self._parts, "</svg>\n"])


def plot(packet: Packet, evaluation: Evaluation, task_names: Mapping[str, str]) -> str:
    """`task_names` has the name of each unit."""
    canvas = _Canvas()
    canvas.heading(f"Borg trial: {evaluation.verdict}", 18)
    for reason in evaluation.reasons:
        canvas.next_line()
        canvas.text(16, reason)
    for kind, estimates in evaluation.comparisons.items():
        if estimates:
            canvas.next_line()
            canvas.heading(f"Benefit on {kind}, with its 95% interval (right of zero, Borg helps)")
            _benefits(canvas, packet.plan, estimates)
    metric: Metric = "tool-calls" if packet.plan.metric == "resolution" else packet.plan.metric
    if not any(outcomes(packet.rows, metric, packet.plan)):
        metric = "time"
    canvas.next_line()
    canvas.heading(f"Mean {packet.plan.metric_name(metric)} by task")
    _legend(canvas)
    _tasks(canvas, packet, metric, task_names)
    return canvas.svg()


def _benefits(canvas: _Canvas, plan: Plan, estimates: Sequence[Estimate]) -> None:
    def position(share: float) -> float:
        return _LEFT + (max(-1, min(share, 1)) + 1) / 2 * (_RIGHT - _LEFT)

    canvas.axis({position(share): f"{share:.0%}" for share in (-1, -0.5, 0, 0.5, 1)}, len(estimates), position(0))
    for estimate in estimates:
        words, (low, high) = comparison(plan, estimate), estimate.interval()
        canvas.next_line()
        canvas.text(_LEFT - 16, words.metric, "end")
        canvas.line(position(low), canvas.y, position(high), canvas.y, _WITH, 2)
        canvas.dot(position(estimate.effect), _WITH)
        canvas.text(_RIGHT + 16, f"{words.benefit} ({words.interval})")


def _legend(canvas: _Canvas) -> None:
    for x, label, colour in ((_RIGHT + 22, "with Borg", _WITH), (_RIGHT + 122, "without", _WITHOUT)):
        canvas.dot(x, colour, hollow=colour == _WITHOUT)
        canvas.text(x + 12, label)


def _tasks(canvas: _Canvas, packet: Packet, metric: Metric, task_names: Mapping[str, str]) -> None:
    costs: dict[tuple[str, str], list[float]] = {}
    for row, value in outcomes(packet.rows, metric, packet.plan):
        costs.setdefault((row.unit, row.arm), []).append(value)
    means = {key: fmean(values) for key, values in costs.items()}
    repeats = {row.unit for row in packet.rows if row.repeat}
    units = sorted({unit for unit, _ in means}, key=lambda unit: (unit in repeats, unit))
    step = _round_up(max(*means.values(), 1) / 4)

    def position(cost: float) -> float:
        return _LEFT + cost / (4 * step) * (_RIGHT - _LEFT)

    canvas.axis({position(n * step): f"{n * step:,.10g}" for n in range(5)}, len(units), position(0))
    for unit in units:
        rows = [row for row in packet.rows if row.unit == unit]
        with_borg, without = position(means[unit, "treatment"]), position(means[unit, "control"])
        canvas.next_line()
        canvas.text(_LEFT - 16, clip(task_names[unit], 22) + (" (repeat)" if unit in repeats else ""), "end")
        canvas.line(with_borg, canvas.y, without, canvas.y, "#999999", 2)
        canvas.dot(without, _WITHOUT, hollow=True)
        canvas.dot(with_borg, _WITH)
        canvas.text(_RIGHT + 16, f"passed {_passes(rows, 'treatment')} with, {_passes(rows, 'control')} without")


def _passes(rows: Sequence[Row], arm: str) -> str:
    passed = [row.cleared for row in rows if row.arm == arm]
    return f"{sum(passed)}/{len(passed)}"


def _round_up(value: float) -> float:
    """To 1, 2 or 5 times a power of ten."""
    power = 10.0 ** math.floor(math.log10(value))
    return next(factor * power for factor in (1, 2, 5, 10) if factor * power >= value)
