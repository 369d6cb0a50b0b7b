"""Undoes what hides a secret from a pattern: terminal escapes, invisible characters and quoting.

These patterns can match every few bytes, where re2's wrapper is slow, and cannot backtrack far, so they use `re`.
"""

from __future__ import annotations

import re
from bisect import bisect_right

from borg.scrub.engine import Span

_MAX_ROUNDS = 8
_CONTROLS = bytes([*range(9), 11, 12, *range(14, 32), 127])
# A colour that was quoted on its way into the log: \x1b[31m, \u001b[0m, \033[K
_QUOTED_COLOUR = rb"(?<=[A-Za-z0-9_])(?:\\{1,2}(?:x1[bB]|u001[bB])\[[0-9;]{0,16}[mK]){1,4}(?=[A-Za-z0-9_])"
# Soft hyphen, zero-width and direction marks, word joiners, the byte order mark.
_INVISIBLE = rb"\xc2\xad|\xe2\x80[\x8b\x8e\x8f\xaa-\xae]|\xe2\x81[\xa0-\xa4\xa6-\xa9]|\xef\xbb\xbf"
# Persian spelling and emoji need the joiners, so they go only after ASCII.
_JOINERS = rb"(?<![\x80-\xff])(?:\xe2\x80[\x8c\x8d])+"
_ESCAPE = rb"""%[0-9A-Fa-f]{2}|\\(?:u[0-9A-Fa-f]{4}|[nrt"'/\\])|&(?:quot|amp|lt|gt|apos|#[0-9]{2,3});"""
_NAMED = {
    b"\\n": b"\n", b"\\r": b"\n", b"\\t": b"\t",
    b"&quot;": b'"', b"&amp;": b"&", b"&lt;": b"<", b"&gt;": b">", b"&apos;": b"'",
}  # fmt: skip


def clean(data: bytes) -> bytes:
    """The text as a terminal shows it, with LF line ends."""
    for _ in range(_MAX_ROUNDS):  # what was around a removed escape can form another
        data, previous = _clean_once(data), data
        if data == previous:
            return data
    return data.replace(b"\\", b"/").decode(errors="ignore").encode("ascii", errors="replace")


def _clean_once(data: bytes) -> bytes:
    if 0x1B in data:
        from borg.text import ANSI_ESCAPE  # Importing it takes as long as importing the scrubber.

        data = re.sub(ANSI_ESCAPE.encode(), b"", data)
    data = data.translate(None, _CONTROLS)
    if not data.isascii():
        data = re.sub(_JOINERS, b"", re.sub(_INVISIBLE, b"", data)).replace(b"\xc2\xa0", b" ")
    if 0x0D in data:
        data = data.replace(b"\r\r\n", b"\n").replace(b"\r\n", b"\n").replace(b"\r", b"\n")
    if 0x5C in data and (b"1b[" in data or b"1B[" in data):
        data = re.sub(_QUOTED_COLOUR, b"", data)
    return data


class Unescaped:
    """The text with one layer of percent, backslash and HTML escapes undone, and the way back to its offsets."""

    def __init__(self, data: bytes, offset: int) -> None:
        self._offset = offset
        self._ends = [0]  # where each unescaped character ends
        self._shifts = [0]  # how many bytes have gone by then
        self.data = re.sub(_ESCAPE, self._undo, data)

    def _undo(self, match: re.Match[bytes]) -> bytes:
        escape = match[0]
        if escape in _NAMED:
            plain = _NAMED[escape]
        elif escape.startswith(b"%"):
            code = int(escape[1:], 16)
            plain = bytes([code]) if code < 128 else b"x"  # stands for a letter; a lone high byte is no character
        elif escape.startswith(b"&"):
            plain = chr(int(escape[2:-1])).encode()
        else:
            plain = escape[1:] if len(escape) == 2 else chr(int(escape[2:], 16)).encode(errors="replace")
        self._shifts.append(self._shifts[-1] + len(escape) - len(plain))
        self._ends.append(match.end() - self._shifts[-1])
        return plain

    def original(self, span: Span) -> Span:
        start, end = (offset + self._shifts[bisect_right(self._ends, offset) - 1] for offset in span[:2])
        return self._offset + start, self._offset + end, span[2]
