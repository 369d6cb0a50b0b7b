"""Finds where a value ends, in syntaxes that we cannot parse because the log holds only a piece of them."""

from collections.abc import Iterator
from typing import NamedTuple

from borg.scrub.engine import Regex, before, line_end


class Value(NamedTuple):
    start: int
    end: int
    quoted: bool


_OPENING = Regex(
    r"(?:(?:Some|Secret\w*|String(?:::from)?|\w+\.String|\[\]byte|Buffer\.from|sensitive)\(|[\[(]\s*|[bruNL@])?"
    r"(\"\"\"|'''|[\"'`]|\xe2\x80[\x98\x9c])"
)
# A doubled quote stands for one, unless it is the end of two nested strings.
_BODIES = {
    b'"': Regex(r'(?:[^"\\\n]|\\.|""[^\s,)\]}])*'),
    b"'": Regex(r"(?:[^'\\\n]|\\.|''[^\s,)\]}])*"),
    b"`": Regex(r"[^`\n]*"),
}
_CURLY = Regex(r"[^\xe2\n]*")
# Whitespace, a quoted line end, the next pair of a query or connection string, a closing tag, an enclosing quote.
_BARE_END = Regex(
    r"""\s|\\[nr]|[&,;][\w.\[\]-]+=|;[A-Z][\w ]{1,24}=|&amp;|</|\\*["'`](?:[\s,;:)\]}>.]|\\n|$)|,["']|$"""
)
_LINE_VALUE_END = Regex(r"\s+#|\s+//|,?\s+[\w.-]+ ?[:=]|\s+[(\[]|\s\s|\\n|[\s,;]*(?:\n|$)")
LONGEST = 8192


def read(data: bytes, start: int) -> Value:
    """The quoted or bare value at `start`, without its quotes. It is empty where there is none."""
    if opening := _OPENING.at(data, start, start + 64):
        return _quoted(data, opening[1], opening.start(1), opening.end())
    if data.startswith((b'\\"', b"\\'", b"\\\\", b"&quot;", b"%22", b"%27"), start):
        return Value(start, start, False)  # read again once it is unescaped
    end = _BARE_END.first(data, start, LONGEST)
    word = data[start:end].rstrip(b",;.")
    for opener, closer in (b"()", b"[]", b"{}", b"()"):
        if word.count(closer) > word.count(opener):
            word = word.rstrip(bytes([closer])).rstrip(b",;")
    return Value(start, start + len(word), False)


def _quoted(data: bytes, quote: bytes, opens: int, start: int) -> Value:
    if len(quote) == 3 and quote.isascii():
        end = data.find(quote, start, start + LONGEST)
        return Value(start, end if end >= 0 else line_end(data, start, LONGEST), True)
    # input("Password: ") and "token=" + token: this quote closes a string
    if data[start : start + 1] in b" \n),;+.]}" and before(data, opens).count(quote) % 2:
        return Value(start, start, True)
    return Value(start, _BODIES.get(quote, _CURLY).at(data, start, start + LONGEST).end(), True)


def rest_of_line(data: bytes, start: int) -> int:
    """Where an unquoted YAML or ini value that may hold spaces ends."""
    return _LINE_VALUE_END.first(data, start, 256)


def indented(data: bytes, position: int) -> Iterator[tuple[int, int]]:
    """The lines that are nested under the one at `position`, each without its indentation."""
    margin = b" \t+-<>"  # a diff's markers count as indentation
    head = before(data, position, 200)
    depth = len(head) - len(head.lstrip(margin))
    position = line_end(data, position)
    while position < len(data):
        end = line_end(data, position + 1)
        line = data[position + 1 : end]
        content = line.lstrip(margin)
        if content:
            if len(line) - len(content) <= depth:
                return
            yield end - len(content), end
        position = end
