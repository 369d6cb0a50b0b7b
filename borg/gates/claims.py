"""I2: a performance number in the README or the docs names its figure, and a passing snapshot backs it.

A number names its figure in a comment that follows it: 83%<!-- wild200.hit_log -->
"""

import re
from collections.abc import Iterator
from pathlib import Path

from borg.gates import files, prose
from borg.gates.measurements import MEASUREMENTS
from borg.gates.policy import EXPERIMENT, POLICY, read_policy
from borg.gates.verdict import GateRun

_QUOTE = re.compile(
    r"(?:(?P<number>\d[\d,]*(?:\.\d+)?)(?P<unit> ?[^\s\d<|]*) ?)?"
    r"<!-- *(?P<evidence>\w+)\.(?P<figure>\w+)(?::(?P<baseline>[^>]+?))? *-->"
)
# The units in which a figure may be quoted, by the ending of its name.
_UNITS = {"_per_s": ("/s", "traces"), "_ms": ("ms",), "_s": ("s", "seconds"), "_mb": ("MB",)}
_MAX_ROUNDING = 0.1
_MAX_DECIMALS = 9


class _Unbacked(Exception):
    """A quoted number has no figure behind it that may be quoted. The message says why."""


def unbacked(root: Path) -> list[str]:
    """Each number that may not stand, by file and line."""
    run = files.read_run(root)
    rules = read_policy(root).rules.values() if (root / POLICY).exists() else ()
    targets = {limit for rule in rules for limit in (rule.floor, rule.target)}
    problems = []
    for path in _pages(root):
        page = path.read_text(encoding="utf-8", errors="replace")
        found = list(_wrong_quotes(page, run))
        for line, text in prose.measurements(page, targets):
            advice = "name its figure, or mark it <!-- setting --> if it is one (docs/gates.md)"
            found.append((line, f"{text.strip()!r} reads as a measurement that no snapshot backs: {advice}"))
        problems += [f"{path.relative_to(root).as_posix()}:{line}: {problem}" for line, problem in sorted(found)]
    return problems


def refresh(root: Path, run: GateRun) -> None:
    """Bring every number that names a backed figure up to date."""

    def current(quote: re.Match[str]) -> str:
        try:
            return _number(quote, run) + quote[0].removeprefix(quote["number"])
        except _Unbacked:
            return quote[0]

    for path in _pages(root):
        page = path.read_bytes().decode(errors="surrogateescape")
        code = prose.code_lines(page)
        lines = [text if n in code else _QUOTE.sub(current, text) for n, text in enumerate(page.split("\n"), 1)]
        if (updated := "\n".join(lines)) != page:
            path.write_bytes(updated.encode(errors="surrogateescape"))


def _pages(root: Path) -> list[Path]:
    paths = [root / "README.md", *sorted((root / "docs").rglob("*.md"))]
    generated = (root / files.VALUE_REPORT, root / MEASUREMENTS)
    return [path for path in paths if path.is_file() and path not in generated]


def _wrong_quotes(page: str, run: GateRun | None) -> Iterator[tuple[int, str]]:
    code = prose.code_lines(page)
    for line, text in enumerate(page.split("\n"), 1):
        for quote in () if line in code else _QUOTE.finditer(text):
            name = f"{quote['evidence']}.{quote['figure']}"
            try:
                if (number := _number(quote, run)) != quote["number"]:
                    yield line, f"{name} is {number} in the snapshot, not {quote['number']}"
            except _Unbacked as reason:
                yield line, f"{name} cannot be quoted: {reason}"


def _number(quote: re.Match[str], run: GateRun | None) -> str:
    """The figure as this quote should print it: with as many decimals as it has, or more if those would mislead."""
    value, unit = _value(quote, run), quote["unit"].strip(" *_`")
    units = next((units for ending, units in _UNITS.items() if quote["figure"].endswith(ending)), None)
    if unit and (unit not in units if units else any(unit in known for known in (("ms", "s", "seconds"), ("MB",)))):
        raise _Unbacked(f"{unit} is not its unit")
    scale, name = 100 if unit == "%" else 1, f"{quote['evidence']}.{quote['figure']}"
    missed = [gate for gate in (run.gates if run else ()) if gate.name == name and gate.status == "MISSED"]

    def misleads(shown: float) -> bool:
        reaches_missed_target = not quote["baseline"] and any(
            gate.reaches(round(shown, 9), gate.target) for gate in missed
        )
        return reaches_missed_target or abs(shown - value) > _MAX_ROUNDING * abs(value)

    decimals = len(quote["number"].partition(".")[2])
    while decimals < _MAX_DECIMALS and misleads(round(value * scale, decimals) / scale):
        decimals += 1
    return f"{value * scale:,.{decimals}f}"


def _value(quote: re.Match[str], run: GateRun | None) -> float:
    name = quote["evidence"]
    if not quote["number"]:
        raise _Unbacked("no number comes before the comment")
    if run is None or run.mode != "strict":
        raise _Unbacked("there is no strict snapshot")
    if run.value(name, quote["figure"]) is None:
        raise _Unbacked("the snapshot has no such figure")
    if failed := run.failed(name):
        raise _Unbacked(f"the gate {failed[0].name} fails")
    if name == EXPERIMENT and not run.value(EXPERIMENT, "ship"):
        raise _Unbacked("the experiment has not given SHIP")
    result = run.evidence[name].result
    figure = result.figures[quote["figure"]]
    if (result.in_sample or figure.in_sample) and "in-sample" not in quote.string.lower():
        raise _Unbacked('it is in-sample, and its line must say "in-sample"')
    if quote["baseline"] and quote["baseline"] not in figure.baselines:
        raise _Unbacked(f"it has no baseline {quote['baseline']}")
    return figure.baselines[quote["baseline"]] if quote["baseline"] else figure.value
