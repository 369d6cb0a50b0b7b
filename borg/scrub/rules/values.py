"""Finds where a value ends, in syntaxes that we cannot parse because the log holds only a piece of them."""

from collections.abc import Iterator

from borg.scrub.engine import Regex, any_of, before, line_end


class Value:
    """Where a value stands in the text, without its quotes."""

    def __init__(self, start: int, end: int, quoted: bool) -> None:
        self.start = start
        self.end = end
        self.quoted = quoted


# An opening quote, perhaps inside a wrapper such as Some("...") or b"...".
_OPENING = Regex(
    r"(?:(?:Some|Secret\w*|String(?:::from)?|\w+\.String|\[\]byte|Buffer\.from|sensitive)\(|[\[(]\s*|[bruNL@])?"
    r"(\"\"\"|'''|[\"'`]|\xe2\x80[\x98\x9c])"
)
# A doubled quote stands for one, unless it is the end of two nested strings.
_QUOTED_TEXT = {
    b'"': Regex(r'(?:[^"\\\n]|\\.|""[^\s,)\]}])*'),
    b"'": Regex(r"(?:[^'\\\n]|\\.|''[^\s,)\]}])*"),
    b"`": Regex(r"[^`\n]*"),
}
_CURLY_QUOTED_TEXT = Regex(r"[^\xe2\n]*")
# What ends a value that has no quotes. Each row is a pattern and an example.
BARE_VALUE_ENDS = [
    (r"\s|$", " next word"),
    (r"\\[nr]", r"\nnext line"),
    (r"[&,;][\w.\[\]-]+=|&amp;", "&page=2"),
    (r";[A-Z][\w ]{1,24}=", ";Initial Catalog=shop"),
    (r"</", "</password>"),
    (r"""\\*["'`](?:[\s,;:)\]}>.]|\\n|$)|,["']""", '", "next"'),
]
_BARE_END = Regex(any_of(BARE_VALUE_ENDS))
_LINE_VALUE_END = Regex(r"\s+#|\s+//|,?\s+[\w.-]+ ?[:=]|\s+[(\[]|\s\s|\\n|[\s,;]*(?:\n|$)")
_MAX_VALUE_BYTES = 8192


def read_value(data: bytes, start: int) -> Value:
    """The quoted or bare value at `start`, without its quotes. It is empty where there is none."""
    if opening := _OPENING.at(data, start, start + 64):
        return _quoted(data, opening[1], opening.start(1), opening.end())
    if data.startswith((b'\\"', b"\\'", b"\\\\", b"&quot;", b"%22", b"%27"), start):
        return Value(start, start, False)  # read again once it is unescaped
    end = _BARE_END.next_start(data, start, _MAX_VALUE_BYTES)
    word = data[start:end].rstrip(b",;.")
    for opener, closer in (b"()", b"[]", b"{}", b"()"):
        if word.count(closer) > word.count(opener):
            word = word.rstrip(bytes([closer])).rstrip(b",;")
    return Value(start, start + len(word), False)


def _quoted(data: bytes, quote: bytes, opens: int, start: int) -> Value:
    if len(quote) == 3 and quote.isascii():
        end = data.find(quote, start, start + _MAX_VALUE_BYTES)
        return Value(start, end if end >= 0 else line_end(data, start, _MAX_VALUE_BYTES), True)
    # input("Password: ") and "token=" + token: this quote closes a string
    if data[start : start + 1] in b" \n),;+.]}" and before(data, opens).count(quote) % 2:
        return Value(start, start, True)
    return Value(
        start, _QUOTED_TEXT.get(quote, _CURLY_QUOTED_TEXT).at(data, start, start + _MAX_VALUE_BYTES).end(), True
    )


def rest_of_line(data: bytes, start: int) -> int:
    """Where an unquoted YAML or ini value that may hold spaces ends."""
    return _LINE_VALUE_END.next_start(data, start, 256)


def indented_lines(data: bytes, position: int) -> Iterator[tuple[int, int]]:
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
