"""Open a file of traces, whichever of the formats it is in."""

import io
import os
import sys
from collections.abc import Iterator
from pathlib import Path

from borg.errors import InvalidInput
from borg.text import decode_lines
from borg.trace.agent_borg import read_database
from borg.trace.fields import Document, extras, is_seed
from borg.trace.json_files import Record, read_json
from borg.trace.normalise import normalise

STANDARD_INPUT = "-"
_SQLITE_HEADER = b"SQLite format 3\0"
_ARCHIVE_HEADERS = (b"\x1f\x8b", b"PK\x03\x04", b"\x28\xb5\x2f\xfd")


def read_traces(path: str | os.PathLike[str], *, organic: bool = False) -> Iterator[Record]:
    """Each record as a normalised trace or a problem. Raises InvalidInput if the file itself cannot be read.

    agent-borg's database mixes its seeds with real traces under one `source`, so its rows are taken as seeds
    unless `organic` is set.
    """
    try:
        with open(sys.stdin.fileno() if path == STANDARD_INPUT else path, "rb", closefd=path != STANDARD_INPUT) as file:
            yield from _read(file, Path(path), organic)
    except OSError as error:
        raise InvalidInput(f"cannot be read: {error.strerror}") from None


def _read(file: io.BufferedReader, path: Path, organic: bool) -> Iterator[Record]:
    start = file.peek(len(_SQLITE_HEADER))
    if start.startswith(_ARCHIVE_HEADERS):
        raise InvalidInput("is a compressed archive; unpack it first")
    is_database = start.startswith(_SQLITE_HEADER)
    for record in read_database(path) if is_database else read_json(decode_lines(file)):
        try:
            trace = None if record.problem else normalise(record.value)
        except InvalidInput as error:
            yield Record(record.place, problem=str(error))
            continue
        if trace and is_database and not organic:
            trace = _as_seed(trace)
        yield record._replace(value=trace)


def _as_seed(trace: Document) -> Document:
    """Change the trace's own `source`, so that it is still a seed after an export and an import."""
    if is_seed(trace):
        return trace
    original = {"original_source": trace["source"]} if "source" in trace else {}
    return trace | {"source": "seed_pack", "borg": extras(trace) | original}
