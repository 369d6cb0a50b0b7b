"""A saved run on disk, read a record at a time. A broken line or a cut-off end costs only what it held."""

import gzip
import json
import zlib
from collections.abc import Iterator
from functools import cached_property
from itertools import islice
from pathlib import Path
from typing import IO, Any

import ijson

from borg.capture.fields import Record, record, records
from borg.text import open_text

# A smaller JSON file is parsed whole by the standard parser, which is faster and also takes NaN.
MAX_WHOLE_BYTES = 16_000_000
MAX_LINE_CHARACTERS = 64_000_000
SAMPLE_LINES = 60
BROKEN_JSON = (ijson.JSONError, ValueError, RecursionError)
BROKEN_GZIP = (EOFError, zlib.error)


class Source:
    def __init__(self, path: Path, only_lines_with: str = "") -> None:
        """`only_lines_with` is lower-case text. `lines` then skips the others, which saves parsing them."""
        self.path, self._wanted = path, only_lines_with
        self.damaged = False
        self.notes: list[str] = []

    def note(self, problem: str) -> None:
        """For a reader, to tell the user about a part of the run that it could not use."""
        if problem not in self.notes:
            self.notes.append(problem)

    def lines(self) -> Iterator[Record]:
        """The objects of a JSON Lines file, or of the JSON list into which a tool such as `jq -s` has gathered them."""
        if self._is_list:
            yield from self.items("")
            return
        for line in self._lines():
            if self._wanted and self._wanted not in line.lower():
                continue
            if found := record(line):
                yield found
            elif line.strip():
                self.damaged = True

    @cached_property
    def sample(self) -> list[Record]:
        """The first objects, if this is JSON Lines. An indented line is part of a larger document."""
        if self._is_list:
            return list(islice(self.items(""), SAMPLE_LINES))
        lines = islice(self._lines(), SAMPLE_LINES)
        return [found for line in lines if not line.startswith(("    ", "\t")) and (found := record(line))]

    def value(self, name: str) -> Any:
        """A top-level field of a JSON document."""
        if self._whole is not None:
            return record(self._whole).get(name)
        return next(self._stream(name), None)

    def items(self, name: str) -> Iterator[Record]:
        """The objects in a top-level list; with no name, the document is that list."""
        if self._whole is not None:
            return iter(records(self.value(name) if name else self._whole))
        return (item for item in self._stream(f"{name}.item".lstrip(".")) if isinstance(item, dict))

    def first(self, name: str) -> Record:
        return next(self.items(name), {})

    @cached_property
    def _is_list(self) -> bool:
        try:
            with self._open() as file:
                return file.read(100).lstrip().startswith("[")
        except BROKEN_GZIP:
            return False

    @cached_property
    def _whole(self) -> Any:
        try:
            with self._open() as file:
                text = file.read(MAX_WHOLE_BYTES)
                return None if file.read(1) else json.loads(text)
        except BROKEN_JSON + BROKEN_GZIP:
            return None

    def _stream(self, prefix: str) -> Iterator[Any]:
        try:
            with self._open() as file:
                yield from ijson.items(_Utf8(file), prefix, use_float=True)
        except BROKEN_JSON + BROKEN_GZIP:
            self.damaged = True

    def _lines(self) -> Iterator[str]:
        try:
            with self._open() as file:
                while line := file.readline(MAX_LINE_CHARACTERS):
                    yield line.lstrip("\ufeff")
        except BROKEN_GZIP:
            self.damaged = True

    def _open(self) -> IO[str]:
        return open_text(gzip.open(self.path) if self.path.suffix == ".gz" else self.path.open("rb"))


class _Utf8:
    """ijson reads UTF-8 only."""

    def __init__(self, file: IO[str]) -> None:
        self._file = file

    def read(self, size: int) -> bytes:
        return self._file.read(size // 4).encode()
