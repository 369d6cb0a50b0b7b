"""Small text helpers: decoding users' files, terminal escapes, clipping, ids and times."""

import io
import os
import re
from collections.abc import Iterator
from contextlib import suppress
from hashlib import sha256

TYPE_CHECKING = False
if TYPE_CHECKING:
    from datetime import datetime
    from gzip import GzipFile

# One terminal escape sequence. Repeats are bounded, so that an unfinished sequence cannot swallow the log.
ANSI_ESCAPE = (
    r"\x1b(?:\[[0-?]{0,64}[ -/]{0,4}[@-~]"  # colours and cursor moves
    r"|[\]P_^][^\x07\x1b\n]{0,2048}(?:\x07|\x1b\\)"  # window titles and hyperlinks
    r"|[()][0-9A-B]|[78=>cDEM])"  # character sets, saved cursors and resets
)
_ENCODINGS = ("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "utf-32-le", "utf-32-be", "cp1252")
_BLOCK_SIZE = 65_536


def encoding_of(data: bytes) -> str:
    """The codec for a user's file: UTF-8, UTF-16, UTF-32 or Windows-1252."""
    # Hooks read the settings on every agent command and cannot afford to load chardet for plain UTF-8.
    if b"\0" not in data:
        with suppress(UnicodeDecodeError):
            return "utf-8-sig" if data.decode().startswith("\ufeff") else "utf-8"
    import chardet

    found = chardet.detect(data, max_bytes=len(data), include_encodings=_ENCODINGS, compat_names=False)
    return found["encoding"] or "utf-8"


def decode(data: bytes) -> str:
    """The text of a file that a user saved. Data that is UTF-8 by definition needs only `bytes.decode`."""
    return data.decode(encoding_of(data), "replace")


def open_text(file: "io.BufferedReader | GzipFile") -> io.TextIOWrapper:
    """A stream as text, in the encoding that its start shows."""
    return io.TextIOWrapper(file, encoding_of(file.peek(_BLOCK_SIZE)), "replace")


def decode_lines(file: io.BufferedReader) -> Iterator[str]:
    """The lines of a stream, long ones in pieces.

    Each is decoded separately, as a large file may show only near its end that it is Windows-1252.
    """
    encoding = encoding_of(file.peek(_BLOCK_SIZE))
    if encoding.startswith(("utf-16", "utf-32")):
        text = io.TextIOWrapper(file, encoding, "replace")
    else:
        text = io.TextIOWrapper(file, "utf-8", "surrogateescape")
    while line := text.readline(_BLOCK_SIZE):
        yield decode(line.encode("utf-8", "surrogateescape"))


def strip_ansi(text: str) -> str:
    return re.sub(ANSI_ESCAPE, "", text) if "\x1b" in text else text


def clip(text: str, limit: int) -> str:
    return text if len(text) <= limit else text[: max(limit - 1, 0)].rstrip() + "…"


def digest(*parts: str) -> str:
    return sha256("\0".join(parts).encode("utf-8", "surrogatepass")).hexdigest()[:32]


def derived_id(*parts: str) -> str:
    """A UUID-shaped id that is always the same for the same parts."""
    return _as_uuid(digest(*parts), version=8)


def conversation_rater(conversation: str) -> str:
    """The id under which a conversation's votes, lookups and tallies are stored."""
    return derived_id("conversation", conversation)


def new_id() -> str:
    """A random UUID, without the `uuid` module's import time."""
    return _as_uuid(os.urandom(16).hex(), version=4)


def _as_uuid(digits: str, version: int) -> str:
    return f"{digits[:8]}-{digits[8:12]}-{version}{digits[13:16]}-a{digits[17:20]}-{digits[20:]}"


def timestamp(moment: "datetime | None" = None) -> str:
    """UTC in a fixed width, so that stored times sort as text. The default is now."""
    from datetime import UTC, datetime  # Most hooks need no time, and would pay for this import.

    return (moment or datetime.now(UTC)).astimezone(UTC).isoformat(timespec="microseconds").replace("+00:00", "Z")
