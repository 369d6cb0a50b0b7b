"""Rules find spans, and spans become placeholders. What counts as private is left to the rules.

Everything works on UTF-8 bytes: given a str, the re2 wrapper encodes all of it again on every call.
"""

from __future__ import annotations

from bisect import bisect_left, bisect_right
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cached_property
from typing import Any

import re2

Match = Any  # re2 publishes no types
Span = tuple[int, int, str]  # start, end, kind
USER = "user"  # This kind is replaced by the plain word USER, so that a path still looks like a path.


def options(*, utf8: bool = False) -> Any:
    chosen = re2.Options()
    chosen.log_errors = False
    if not utf8:  # byte-wise patterns compile several times faster
        chosen.encoding = re2.Options.Encoding.LATIN1
    return chosen


class Regex:
    """An RE2 pattern over bytes, compiled on first use."""

    def __init__(self, source: str, *, utf8: bool = False) -> None:
        self.source = source
        self._utf8 = utf8

    @cached_property
    def compiled(self) -> Any:
        return re2.compile(self.source.encode(), options(utf8=self._utf8))

    def all(self, data: bytes, start: int = 0, end: int | None = None) -> Iterator[Match]:
        found: Iterator[Match] = self.compiled.finditer(data, start, end)
        return found

    def search(self, data: bytes, start: int = 0, end: int | None = None) -> Match:
        return self.compiled.search(data, start, end)

    def at(self, data: bytes, start: int = 0, end: int | None = None) -> Match:
        return self.compiled.match(data, start, end)

    def next_start(self, data: bytes, start: int, limit: int) -> int:
        """Where the next match starts, looking no further than `limit` bytes."""
        match = self.compiled.search(data, start, start + limit)
        return int(match.start()) if match else min(len(data), start + limit)

    def fits(self, data: bytes) -> bool:
        return self.compiled.fullmatch(data) is not None


def span_of(match: Match, group: int, kind: str) -> Span:
    return match.start(group), match.end(group), kind


class Rule:
    """A function that finds spans. It runs only on text that matches `prefilter`, a short pattern that ignores case.

    `example` is written like a test case: «...» marks what must be removed, ‹...› is a value drawn at random, and ⏎
    is a line break. The tests run every example.
    """

    def __init__(self, prefilter: str, find: Callable[[bytes], Iterable[Span]], *, example: str) -> None:
        self.prefilter = prefilter
        self.find = find
        self.example = example


def pattern_rule(
    kind: str,
    *,
    example: str,
    pattern: str,
    prefilter: str,
    if_value: Callable[[bytes], bool] | None = None,
    if_context: Callable[[bytes, int, int], bool] | None = None,
) -> Rule:
    """A rule that finds the pattern's groups, or the whole match if it has none.

    `if_value` judges the found bytes. `if_context` is given the whole text, and where they start and end.
    """
    regex = Regex(pattern)

    def find(data: bytes) -> Iterator[Span]:
        groups = range(1, regex.compiled.groups + 1) or [0]
        for match in regex.all(data):
            for group in groups:
                start, end = match.span(group)
                if start == end or (if_value and not if_value(data[start:end])):
                    continue
                if not if_context or if_context(data, start, end):
                    yield start, end, kind

    return Rule(prefilter, find, example=example)


def any_of(rows: Iterable[Sequence[str]], column: int = 0) -> str:
    """One pattern for a column of a table of patterns."""
    return "|".join(dict.fromkeys(row[column] for row in rows))


class PatternSet:
    """Tells in one pass which of many patterns occur in a text. It is compiled on first use."""

    def __init__(self, patterns: Sequence[str]) -> None:
        self._patterns = patterns

    @cached_property
    def _automaton(self) -> Any:
        automaton = re2.Set.SearchSet(options())
        for pattern in self._patterns:
            automaton.Add(pattern.encode())
        automaton.Add(b"^")  # This always matches, which tells "nothing found" from RE2's running out of memory.
        automaton.Compile()
        return automaton

    def matching(self, data: bytes) -> list[int]:
        """The indexes of the patterns that occur, or of all patterns if RE2 runs out of memory."""
        found: list[int] | None = self._automaton.Match(data)
        if not found:
            return list(range(len(self._patterns)))
        found.remove(len(self._patterns))
        return found


class RuleSet:
    """Tests all prefilters in one pass, so that ordinary text compiles and runs hardly any rule."""

    def __init__(self, rules: Sequence[Rule]) -> None:
        self._rules = rules

    @cached_property
    def _groups(self) -> list[tuple[PatternSet, list[list[int]]]]:
        """Sets of prefilters, each with the numbers of the rules behind each prefilter."""
        rules_by_prefilter: dict[str, list[int]] = {}
        for number, rule in enumerate(self._rules):
            rules_by_prefilter.setdefault(f"(?i){rule.prefilter}", []).append(number)
        # A counted repeat such as {20} multiplies the states of an automaton that also tracks words.
        counting = [prefilter for prefilter in rules_by_prefilter if "{" in prefilter]
        others = [prefilter for prefilter in rules_by_prefilter if "{" not in prefilter]
        return [
            (PatternSet(prefilters), [rules_by_prefilter[prefilter] for prefilter in prefilters])
            for prefilters in (counting, others)
            if prefilters
        ]

    def find(self, data: bytes) -> list[Span]:
        to_run: list[int] = []
        for prefilters, rule_numbers in self._groups:
            for index in prefilters.matching(data):
                to_run += rule_numbers[index]
        return [span for number in sorted(to_run) for span in self._rules[number].find(data)]


PLACEHOLDER = Regex(r"\[REDACTED:[a-z-]{1,24}\]")


def placeholder(kind: str) -> str:
    return "USER" if kind == USER else f"[REDACTED:{kind}]"


def replace(data: bytes, spans: list[Span]) -> bytes:
    """Overlapping spans become one placeholder, named after the widest of those that start first."""
    if not spans:
        return data
    if b"[REDACTED:" in data:
        spans = list(_respecting_placeholders(data, spans))
    pieces: list[bytes] = []
    done = 0
    for start, end, kind in sorted(spans, key=lambda span: (span[0], -span[1])):
        if start >= done:
            pieces += data[done:start], placeholder(kind).encode()
        done = max(done, end)
    return b"".join([*pieces, data[done:]])


def _respecting_placeholders(data: bytes, spans: list[Span]) -> Iterator[Span]:
    """Never cut a placeholder: drop a span inside one, and widen a span that overlaps one."""
    placeholders = [match.span() for match in PLACEHOLDER.all(data)]
    starts, ends = [start for start, _ in placeholders], [end for _, end in placeholders]
    for start, end, kind in spans:
        first, last = bisect_right(ends, start), bisect_left(starts, end) - 1
        if first > last:
            yield start, end, kind
        elif start < starts[first] or end > ends[first]:
            yield min(start, starts[first]), max(end, ends[last]), kind


def occurrences(data: bytes, text: bytes) -> Iterator[int]:
    position = data.find(text)
    while position >= 0:
        yield position
        position = data.find(text, position + 1)


def before(data: bytes, position: int, limit: int = 80) -> bytes:
    """The line up to `position`. The limit keeps the work linear when a log is one long line."""
    return data[max(0, position - limit) : position].rpartition(b"\n")[2]


def line_end(data: bytes, position: int, limit: int | None = None) -> int:
    stop = len(data) if limit is None else min(len(data), position + limit)
    found = data.find(b"\n", position, stop)
    return stop if found < 0 else found
