"""Fills in shell variables. In `P=hunter2; login --password $P`, only the use shows that the value is a secret."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Iterator
from itertools import islice, product
from typing import NamedTuple

from borg.scrub.engine import Regex, Span, line_end

MAX_FILLED = 400  # pairs of a use and a value, in one text
MAX_FUNCTIONS = 8
MAX_LINE = 1000  # bytes that are read on each side of a use
ARGUMENT = b"1"  # stands for $1 to $9 alike, since `shift` moves them
ALL_ARGUMENTS = b"@"

_WORD = r"""(?:'([^'\n]{1,500})'|"([^"\n]{1,500})"|([^\s;&|()`'"\\]{1,500}))"""
_LIST = r"((?:\\\n|[^;&|`\n])+)"
_USE = Regex(r"\$(?:([A-Za-z_]\w*|[1-9@*])|\{([A-Za-z_]\w*|[1-9@*])\})")
_WORDS = Regex(_WORD)
_ASSIGNMENT = Regex(rf"\b([A-Za-z_]\w*)={_WORD}")
_LOOP = Regex(rf"\bfor\s+(\w+)\s+in\s{_LIST}")
_FUNCTION = Regex(r"\b([A-Za-z_]\w{0,40}) ?\(\) ?\{")

Place = tuple[int, int]  # start and end in the text


class Filled(NamedTuple):
    """A line with one value in the place of its variable."""

    text: bytes
    pieces: tuple[Place, Place, Place]  # where its start, the value and its end were taken from

    def original(self, span: Span) -> Iterator[Span]:
        """The places that a span of the filled line was taken from."""
        first, last, kind = span
        offset = 0
        for start, end in self.pieces:
            inside = max(first - offset, 0), min(last - offset, end - start)
            if inside[0] < inside[1]:
                yield start + inside[0], start + inside[1], kind
            offset += end - start


def secrets_in(data: bytes, find: Callable[[bytes], list[Span]]) -> list[Span]:
    """What `find` takes for a secret once the variables are filled in."""
    found = ((line, span) for line in filled_lines(data) for span in find(line.text) if span[2] == "secret")
    return [place for line, span in found for place in line.original(span)]


def filled_lines(data: bytes) -> Iterator[Filled]:
    """Each line that uses a variable, once for each value that the text gives that variable."""
    if b"$" not in data or not _USE.search(data):
        return
    values = _values(data)
    pairs = (product([use.span()], values.get(_name(use[0]), ())) for use in _USE.all(data))
    for (start, end), value in islice((pair for each in pairs for pair in each), MAX_FILLED):
        pieces = (_line_start(data, start), start), value, (end, line_end(data, end, MAX_LINE))
        yield Filled(b"".join(data[first:last] for first, last in pieces), pieces)


def _values(data: bytes) -> dict[bytes, list[Place]]:
    """By variable. One that is given another variable has that one's values."""
    values: dict[bytes, list[Place]] = defaultdict(list)
    # A function's body stands before its calls, so arguments are read first.
    for name, (start, end) in islice((*_arguments(data), *_assigned(data)), 10 * MAX_FILLED):
        is_variable = _USE.fits(data[start:end])
        values[name] += values[_name(data[start:end])][:MAX_FILLED] if is_variable else [(start, end)]
        del values[name][MAX_FILLED:]
    return values


def _assigned(data: bytes) -> Iterator[tuple[bytes, Place]]:
    for loop in _LOOP.all(data):
        yield from ((loop[1], place) for place in _words(data, *loop.span(2)))
    for assignment in _ASSIGNMENT.all(data):
        yield assignment[1], assignment.span(assignment.lastindex)


def _arguments(data: bytes) -> Iterator[tuple[bytes, Place]]:
    """Of `set --`, and of each call of a function that the text defines."""
    names = [found[1].decode() for found in islice(_FUNCTION.all(data), MAX_FUNCTIONS)]
    if not names and b"set -- " not in data:
        return
    for call in Regex(rf"(?:^|[^\w./-])(?:{'|'.join(['set --', *names])}) +{_LIST}").all(data):
        if not call[1].startswith(b"("):
            yield ALL_ARGUMENTS, call.span(1)
            yield from ((ARGUMENT, place) for place in _words(data, *call.span(1)))


def _words(data: bytes, start: int, end: int) -> Iterator[Place]:
    """Without their quotes."""
    return (word.span(word.lastindex) for word in _WORDS.all(data, start, end))


def _name(use: bytes) -> bytes:
    name = use.strip(b"${}")
    return ARGUMENT if name.isdigit() else ALL_ARGUMENTS if name == b"*" else name


def _line_start(data: bytes, position: int) -> int:
    """A line that ends in a backslash goes on in the next."""
    earliest = max(position - MAX_LINE, 0)
    return earliest + data[earliest:position].replace(b"\\\n", b"  ").rfind(b"\n") + 1
