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
USER = "user"  # the one kind that becomes a plain word, so that a path stays a path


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

    def first(self, data: bytes, start: int, limit: int) -> int:
        """Where the next match starts, looking no further than `limit` bytes."""
        match = self.compiled.search(data, start, start + limit)
        return int(match.start()) if match else min(len(data), start + limit)

    def fits(self, data: bytes) -> bool:
        return self.compiled.fullmatch(data) is not None


def span_of(match: Match, group: int, kind: str) -> Span:
    return match.start(group), match.end(group), kind


class Rule:
    """`find` runs only on text in which `gate`, a short pattern read without regard to case, occurs."""

    def __init__(self, gate: str, find: Callable[[bytes], Iterable[Span]], *, example: str = "") -> None:
        self.gate = gate
        self.example = example
        self.find = find


def rule(kind: str, gate: str, pattern: str, accept: Callable[[bytes, int, int], bool] | None = None) -> Rule:
    """A rule that removes the pattern's groups (the whole match if it has none) where `accept` agrees."""
    regex = Regex(pattern)

    def find(data: bytes) -> Iterator[Span]:
        for match in regex.all(data):
            for group in range(1, regex.compiled.groups + 1) or range(1):
                start, end = match.span(group)
                if start < end and (accept is None or accept(data, start, end)):
                    yield start, end, kind

    return Rule(gate, find)


def pattern_rule(
    kind: str, *, example: str, prefilter: str, pattern: str, accept: Callable[[bytes, int, int], bool] | None = None
) -> Rule:
    return Rule(prefilter, rule(kind, prefilter, pattern, accept).find, example=example)


class RuleSet:
    """Tests all gates at once, so that ordinary text compiles and runs hardly any rule."""

    def __init__(self, rules: Sequence[Rule]) -> None:
        self._rules = rules

    @cached_property
    def _groups(self) -> list[tuple[Any, list[int]]]:
        # Gates that count ({20}) multiply the states of an automaton that also tracks words, so they get their own.
        groups = []
        for counts in {"{" in each.gate for each in self._rules}:
            members = [index for index, each in enumerate(self._rules) if ("{" in each.gate) == counts]
            gates = re2.Set.SearchSet(options())
            for index in members:
                gates.Add(f"(?i){self._rules[index].gate}".encode())
            gates.Add(b"^")  # RE2 reports running out of memory as "no match"; this one always matches
            gates.Compile()
            groups.append((gates, members))
        return groups

    def find(self, data: bytes) -> list[Span]:
        opened: list[int] = []
        for gates, members in self._groups:
            found = gates.Match(data)
            if not found:
                opened += members
            elif len(found) > 1:
                opened += [members[index] for index in sorted(found)[:-1]]
        return [span for index in sorted(opened) for span in self._rules[index].find(data)] if opened else []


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
    held = [match.span() for match in PLACEHOLDER.all(data)]
    starts, ends = [start for start, _ in held], [end for _, end in held]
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
