"""Secrets that span lines: <private> blocks and private keys.

They are removed before a long log is shortened, which could separate them from their markers.
"""

from __future__ import annotations

from collections.abc import Iterator

from borg.scrub.engine import Regex, Rule, Span, line_end

_COLOUR = r"(?:\x1b\[[0-9;]*[mK])*"  # grep --color puts escapes around the word that it searched for
_TAG = Regex(rf"(?i)(?:<|&lt;|\\u003c)(/?) ?{_COLOUR}private{_COLOUR}(?: [^<>\n]*=[^<>\n]*| *)(?:>|&gt;|\\u003e)")
_KEY_MARK = Regex(
    rf"(?:-{{4,5}} ?{_COLOUR}(BEGIN|END){_COLOUR} (?:[A-Z0-9 ]|\x1b\[[0-9;]*[mK])*"
    rf"(?:(?:PRIVATE|SECRET){_COLOUR} {_COLOUR}KEY{_COLOUR}(?: BLOCK)?|OpenVPN Static key V1) ?-{{0,5}})"
    r"|Private-Lines: \d+"
)
_BASE64_LINE = Regex(r"[A-Za-z0-9+/]{16}|[A-Za-z0-9+/]=[\s\"']*$|(?:Proc-Type|DEK-Info|Version|Comment): |^\s*$")
_BASE64 = b"ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/="
_LONGEST_KEY = 65_536


def _private_blocks(data: bytes) -> Iterator[Span]:
    depth = start = 0
    tags = list(_TAG.all(data))
    closed = any(tag[1] for tag in tags)
    for tag in tags:
        if tag[0] == b"<Private>" and data[tag.start() - 1 : tag.start()].isalnum() and not closed:
            continue  # std::vector<Private>
        if not tag[1]:
            start = start if depth else tag.start()
            depth += 1
        elif depth:
            depth -= 1
            if not depth:
                yield start, tag.end(), "private"
    if depth:
        yield start, len(data), "private"


def _private_keys(data: bytes) -> Iterator[Span]:
    marks = list(_KEY_MARK.all(data))
    done = 0
    for mark, following in zip(marks, [*marks[1:], None], strict=False):
        limit = following.start() if following else len(data)
        if mark.start() < done:
            continue
        if mark[1] == b"END":
            start, end = _body_start(data, mark.start(), done), mark.end()
            has_body = start < mark.start()
        elif following and following[1] == b"END" and limit - mark.end() < _LONGEST_KEY:
            start, end = mark.start(), following.end()
            has_body = _KEY_BODY.search(data, mark.end(), limit) is not None
        else:
            start, end = mark.start(), _body_end(data, mark.end(), limit)
            has_body = end > mark.end()
        # A marker alone is advice: "the file must start with -----BEGIN RSA PRIVATE KEY-----".
        if has_body:
            yield start, end, "private-key"
        done = end if has_body else mark.end()


_KEY_BODY = Regex(r"[A-Za-z0-9+/]{16}|(?:\n|\\n)\s*[A-Za-z0-9+/=]{4,}\s*(?:\n|\\)")
_SAME_LINE = Regex(r"(?:(?:\\+[nr]|[ \t])*[A-Za-z0-9+/=]{16,})+(?:\\+n[A-Za-z0-9+/=]+)?")


def _body_end(data: bytes, position: int, limit: int) -> int:
    """Where a key without an END marker stops. Each line may carry a log prefix."""
    run = _SAME_LINE.at(data, position, limit)
    end: int = run.end() if run else position
    position = line_end(data, end, limit - end)
    while position < limit:
        stop = line_end(data, position + 1, limit - position - 1)
        line = data[position + 1 : stop]
        if not _BASE64_LINE.search(line) and not (line.strip().isalnum() and not line.strip().istitle()):
            break
        end, position = stop if line.strip() else end, stop
    return end


def _body_start(data: bytes, position: int, limit: int) -> int:
    """Where a key without a BEGIN marker starts, as in the output of `tail`."""
    start = position
    stop = data.rfind(b"\n", limit, position)
    shortest = 2  # only the last line of a key may be short
    while stop > limit:
        begin = max(data.rfind(b"\n", limit, stop) + 1, limit)
        line = data[begin:stop].rstrip()
        prefix = line.rstrip(_BASE64)
        word = line[len(prefix) :]
        if len(word) < shortest or (len(word) < 16 and prefix and b"=" not in word):
            break
        start, stop, shortest = begin + len(prefix), begin - 1, 16
    return start


RULES = [
    Rule(r"private(?:[> &\x1b]|\\u003e)", _private_blocks, example="a <private>«tuesday»</private> b"),
    Rule(r"---- ?(?:begin|end|\x1b)|private-lines", _private_keys, example="-----BEGIN EC PRIVATE KEY-----⏎«‹b64 64›»"),
]
