"""Fills in shell variables. In `P=hunter2; login --password $P`, only the use shows that the value is a secret."""

from __future__ import annotations

from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Callable, Iterator
from itertools import accumulate, chain, islice, zip_longest
from typing import NamedTuple

from borg.scrub.engine import Regex, Span, line_end

MAX_FILLED_BYTES = 60_000  # for one text
MAX_MATCHES = 1000  # that are read of each kind: uses, assignments, loops, calls, and the words of a list
MAX_FUNCTIONS = 8
MAX_LINE = 1000  # bytes on each side of a use, and of a function's body
MAX_NESTING = 3  # of variables in the values of others

_WORD = r"""(?:\$\([^()\n]*\)|'[^'\n]*'|"(?:\\.|[^"\\\n])*"|\\.|[^\s;&|()<>`'"\\])+"""
_LIST = rf"(?:(?:[ \t]|\\\n)+{_WORD})+"
_NAME = r"[A-Za-z_]\w*"
_USE = Regex(rf"\$(?:({_NAME}|[1-9@*])|\{{({_NAME}|[1-9@*])(?::?-[^{{}}\n]*)?\}})")
_WORDS = Regex(_WORD)
_QUOTED = Regex(r"""\$?'([^']*)'|"([^"]*)\"""")
_ASSIGNMENT = Regex(rf"""(?:^|[\s;&|(`'"])({_NAME})=({_WORD})""")
_DEFAULT = Regex(rf"\$\{{({_NAME}):?-([^{{}}\n]+)\}}")
_LOOP = Regex(rf"\bfor\s+({_NAME})\s+in({_LIST})")
_FUNCTION = Regex(rf"(?:\b({_NAME}) ?\(\)|\bfunction ({_NAME}))\s*\{{")
_END_OF_BODY = Regex(r"[;\n]\s*\}")
_BEFORE_CALL = r"(?:^[ \t]*|[^\w./: -]|[^:] )"  # After a colon, the function's name is a word of a message.
_SCRIPT = b"set --"  # gives the arguments of what is outside any function

Place = tuple[int, int]  # start and end in the text


class Filled(NamedTuple):
    """The lines that use a variable, with one value in its place."""

    text: bytes
    pieces: list[Place]  # that the text was put together from

    def originals(self, spans: list[Span]) -> Iterator[Span]:
        """The places that these spans of the filled text were taken from."""
        offsets = [0, *accumulate(end - start for start, end in self.pieces)]
        for first, last, kind in spans:
            for n in range(bisect_right(offsets, first) - 1, bisect_left(offsets, last)):
                start, end = self.pieces[n]
                if start < end:
                    yield start + max(first - offsets[n], 0), min(start + last - offsets[n], end), kind


def secrets_in(data: bytes, find: Callable[[bytes], list[Span]]) -> list[Span]:
    """What `find` takes for a secret once the variables are filled in."""
    found: set[Span] = set()
    for filled in filled_lines(data):
        found.update(filled.originals([span for span in find(filled.text) if span[2] == "secret"]))
    return sorted(found)


def filled_lines(data: bytes) -> Iterator[Filled]:
    """The variables take turns, so that one with many values does not use up the limit."""
    if b"$" not in data or not _USE.search(data):
        return
    script = _Script(data)
    room = MAX_FILLED_BYTES
    for filled in filter(None, chain.from_iterable(zip_longest(*map(script.fillings, script.uses)))):
        yield filled
        if (room := room - len(filled.text)) <= 0:
            return


class _Script:
    """A text's variables. An argument is named with its function, as in "login 2"."""

    def __init__(self, data: bytes) -> None:
        self._data = data
        self._joined = data.replace(b"\\\n", b"  ").replace(b"|\n", b"| ")  # A line that ends so goes on in the next.
        self._bodies = dict(islice(self._functions(), MAX_FUNCTIONS))
        self._values: dict[bytes, list[Place]] = defaultdict(list)
        for name, place in chain(self._assigned(), self._arguments()):
            is_code = data.startswith(b"(", place[1]) or b"$(" in data[slice(*place)]
            if not is_code:
                self._values[name].append(self._unquoted(place))
        self.uses: dict[bytes, list[Place]] = defaultdict(list)
        for name, place in self._uses_in((0, len(data))):
            self.uses[name].append(place)

    def fillings(self, name: bytes) -> Iterator[Filled]:
        for value in self._values_of(name, MAX_NESTING):
            size = sum(end - start for start, end in value)
            pieces = list(self._with_value(self.uses[name][: MAX_FILLED_BYTES // (size + 1) + 1], value))
            yield Filled(b"".join(self._data[start:end] for start, end in pieces), pieces)

    def _with_value(self, uses: list[Place], value: list[Place]) -> Iterator[Place]:
        done = 0
        for (start, end), (following, _) in zip(uses, [*uses[1:], (len(self._data), 0)], strict=True):
            earliest = max(start - MAX_LINE, done)
            yield max(self._joined.rfind(b"\n", earliest, start) + 1, earliest), start
            yield from value
            done = min(line_end(self._joined, end, MAX_LINE) + 1, following)
            yield end, done

    def _values_of(self, name: bytes, nesting: int) -> Iterator[list[Place]]:
        """Each in pieces, as a value may hold another variable."""
        for start, end in self._values[name]:
            inner = [use for use in self._uses_in((start, end)) if use[0] != name] if nesting else []
            if not inner:
                yield [(start, end)]
            for other, (before, after) in inner:
                yield from ([(start, before), *value, (after, end)] for value in self._values_of(other, nesting - 1))

    def _uses_in(self, place: Place) -> Iterator[tuple[bytes, Place]]:
        """Of the variables that the text gives a value."""
        for use in islice(_USE.all(self._data, *place), MAX_MATCHES):
            name = (use[1] or use[2]).replace(b"*", b"@")
            if name.isdigit() or name == b"@":
                around = (function for function, (start, end) in self._bodies.items() if start <= use.start() < end)
                name = b"%s %s" % (next(around, _SCRIPT), name)
            if name in self._values:
                yield name, use.span()

    def _functions(self) -> Iterator[tuple[bytes, Place]]:
        for found in _FUNCTION.all(self._data):
            yield found[1] or found[2], (found.end(), _END_OF_BODY.next_start(self._data, found.end(), MAX_LINE))

    def _assigned(self) -> Iterator[tuple[bytes, Place]]:
        for assignment in islice(chain(_ASSIGNMENT.all(self._data), _DEFAULT.all(self._data)), MAX_MATCHES):
            yield assignment[1], assignment.span(2)
        for loop in islice(_LOOP.all(self._data), MAX_MATCHES):
            yield from ((loop[1], word) for word in self._words(loop.span(2)))

    def _arguments(self) -> Iterator[tuple[bytes, Place]]:
        if not self._bodies and _SCRIPT not in self._data:
            return
        calls = Regex(rf"{_BEFORE_CALL}({b'|'.join([_SCRIPT, *self._bodies]).decode()})({_LIST})")
        for call in islice(calls.all(self._data), MAX_MATCHES):
            function, words = call[1], self._words(call.span(2))
            shifts = b"shift" in self._data[slice(*self._bodies.get(function, (0, 0)))]
            yield b"%s @" % function, (words[0][0], words[-1][1])
            for position, word in enumerate(words, 1):
                numbers = range(1, min(position, 9) + 1) if shifts else [position]
                yield from ((b"%s %d" % (function, number), word) for number in numbers)

    def _words(self, place: Place) -> list[Place]:
        return [word.span() for word in islice(_WORDS.all(self._data, *place), MAX_MATCHES)]

    def _unquoted(self, place: Place) -> Place:
        quoted = _QUOTED.at(self._data, *place)
        return quoted.span(quoted.lastindex) if quoted and quoted.end() == place[1] else place
