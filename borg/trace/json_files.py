"""Stream records out of JSON and JSON Lines, with line numbers, carrying on after a broken one.

A file is any number of objects, optionally inside an array. The standard `json` module parses each one; this module
only finds where the next one starts. Streaming parsers such as ijson cannot do that: they stop for good at the first
syntax error, and do not report its line.
"""

import json
import re
from collections.abc import Iterator
from typing import Any, NamedTuple

MAX_RECORD_CHARS = 100_000_000  # Room for the largest attachment, escaped.
_CHUNK = 65_536
_LOOK_AHEAD = 4096
# {"id": "a", "task_description"
_OPENS_TRACE = r'\{[^{\n]{0,4000}?"(?i:task.?description)"'
# What follows a stray value in an array: the `, {` after the 5 in [5, {...}]
_REST_OF_ARRAY = re.compile(r",\s*(?:\{|null|\d+,)")
# Besides JSON's punctuation: byte order marks, the DOS end-of-file mark and the record separator of JSON sequences.
_BETWEEN_RECORDS = re.compile(r"[\s,\[\]\ufeff\x1a\x1e]*")


class Record(NamedTuple):
    place: str  # "line 3" or "row 3"
    value: Any = None
    problem: str | None = None


def read_json(lines: Iterator[str]) -> Iterator[Record]:
    window = _Window(lines)
    while window.skip_to_record():
        place = f"line {window.line}"
        try:
            value = window.take_value()
        except ValueError as error:
            yield Record(place, problem=str(error))
            window.skip_broken_record()
            continue
        if not isinstance(value, dict):
            yield Record(place, problem="is not a JSON object")
        elif (wrapped := _wrapped(value)) is not None:
            yield from (Record(f"{place}, trace {n}", trace) for n, trace in enumerate(wrapped, 1))
        else:
            yield Record(place, value)


def _wrapped(value: dict[str, Any]) -> list[Any] | None:
    """The list in {"traces": [...]}, unless that is a field of a trace."""
    fields = {name.lower(): item for name, item in value.items()}
    traces = fields.get("traces")
    return traces if isinstance(traces, list) and "id" not in fields else None


def _cause(error: json.JSONDecodeError) -> str:
    if "control character" in error.msg:
        return "a string is cut short, or holds a tab or line break"
    return error.msg.removesuffix(" at").lower()


class _Window:
    """The part of the file around the record being read."""

    def __init__(self, lines: Iterator[str]) -> None:
        self.line = 1
        self._column = 0
        self._lines = lines
        self._text = ""
        self._at = 0  # The position in `_text`.
        self._decoder = json.JSONDecoder()

    def skip_to_record(self) -> bool:
        while True:
            gap = _BETWEEN_RECORDS.match(self._text, self._at)
            self._advance(gap.end() if gap else self._at)
            if self._at < len(self._text):
                return True
            if not self._read_more():
                return False

    def take_value(self) -> Any:
        """Parse the value at the current position and move past it. Raises ValueError."""
        value, end = self._parse()
        if not isinstance(value, dict) and not _REST_OF_ARRAY.match(self._text, end):
            raise ValueError("is not a JSON object")
        self._advance(end)
        return value

    def _parse(self) -> tuple[Any, int]:
        while True:
            try:
                return self._decoder.raw_decode(self._text, self._at)
            except RecursionError:
                raise ValueError("is nested too deeply") from None
            except json.JSONDecodeError as error:
                # No JSON token spans lines, so only an error in the window's last line can be due to its end.
                if self._text.find("\n", error.pos) >= 0 or not self._grow():
                    raise ValueError(f"is not valid JSON ({_cause(error)})") from None
            except ValueError:
                raise ValueError("holds a number with too many digits") from None

    def _grow(self) -> bool:
        if len(self._text) - self._at > MAX_RECORD_CHARS:
            raise ValueError(f"is longer than {MAX_RECORD_CHARS:,} characters")
        return self._read_more()

    def skip_broken_record(self) -> None:
        """Go to the next line that is indented no deeper than the record began and does not continue it.

        An object that opens with a trace's fields starts a record wherever it stands, as in an array on one line.
        """
        next_line = rf'\n(?=[ \t]{{0,{min(self._column, 200)}}}[^\s"}}\]])'
        next_record = re.compile(rf"{next_line}|(?:\n[ \t]*|\}}, ?)(?={_OPENS_TRACE})")
        while not (found := next_record.search(self._text, self._at)):
            self._advance(max(self._at, len(self._text) - _LOOK_AHEAD))
            if not self._read_more():
                self._advance(len(self._text))
                return
        self._advance(found.end())

    def _advance(self, to: int) -> None:
        newlines = self._text.count("\n", self._at, to)
        if newlines:
            self.line += newlines
            self._column = to - self._text.rfind("\n", self._at, to) - 1
        else:
            self._column += to - self._at
        self._at = to

    def _read_more(self) -> bool:
        """Drop what has been parsed and read on. Growing by half keeps the retries of a huge record linear."""
        pieces = [self._text[self._at :]]
        wanted = max(_CHUNK, len(pieces[0]) // 2)
        while wanted > 0 and (line := next(self._lines, None)) is not None:
            pieces.append(line)
            wanted -= len(line)
        self._text, self._at = "".join(pieces), 0
        return len(pieces) > 1
