"""Splits shell text into pipelines, commands and words, and remembers where each character of a word came from.

The text is a log or a sentence as often as a script, so any input is accepted and nothing is run. shlex would refuse
an unclosed quote, and it keeps no positions. Where this differs from a shell, it does so to read such text:

- An apostrophe in a word such as "didn't" opens no quote, and an unclosed quote ends with its line.
- `#` starts no comment, as it is also root's prompt.
- A backslash before a letter stays, for Windows paths. In quotes, \\n is a line break, as printf and JSON read it.
- A here-document is given to its command, and its lines are also read as commands of their own.

The patterns match every few bytes, where re2's wrapper is slow, so they use `re`, with possessive repeats.
"""

import re
from collections.abc import Iterator

MAX_NESTING = 6
_MAX_HERE_DOCUMENT = 32_768

_PARENTHESES = rb"\((?:[^()]++|\((?:[^()]++|\([^()]*+\))*+\))*+\)"
_SUBSTITUTION = rb"\$" + _PARENTHESES + rb"|`(?:[^`\n]|(?<=\\)\n)++`"
_BLANK = re.compile(rb"(?:[ \t]++|\\[ \t]*+\n|(?<= )[`^]\n|``++|[()](?=\s|$)|\((?=[a-z]++ ))*+")
_OPERATOR = re.compile(
    rb"(?P<pipe>\|(?!\|)&?\s*+)|(?P<separator>&&|\|\||;|&(?=\s|$))|(?P<duplicate>\d?[<>]&[\d-])"
    rb"|(?!<\(|<[A-Za-z][\w -]{0,40}+>)[\d&]?(?P<redirect><<<|<<-?|<|>>?(?:\||!(?= ))?)"
)
_PIECE = re.compile(
    rb"(?P<substitution>" + _SUBSTITUTION + rb"|<" + _PARENTHESES + rb")"
    rb"|(?P<plain>[^\s'\"\\`$;&|<>()]++|\$\{[^{}\n]*+\}|\$(?!')|<[A-Za-z][\w -]{0,40}+>|&(?=[^\s&>])|`(?!`)"
    rb"|\([^\s()'\";|]*+\)|\(|\)(?=[^\s;&|)'\".,])|\\(?=[\w.]|$)"
    rb"|(?<=[A-Za-z])'(?=(?:s|t|d|m|re|ve|ll) ))"
    rb"|(?P<escape>\\[^\n])|(?P<continuation>\\\n(?=\S))|(?P<quote>\$?'|\")"
)
_QUOTED_TEXT = {
    b"'": re.compile(rb"[^']*+"),
    b"$'": re.compile(rb"(?s)(?:[^'\\]++|\\.)*+"),
    b'"': re.compile(rb'(?s)(?:[^"\\$]++|\\.|\$' + _PARENTHESES + rb"|\$)*+"),
}
_QUOTED_ESCAPE = {b"'": rb"\\n", b"$'": rb"\\[n'\\]", b'"': rb'\\[n"\\$`]'}
_AFTER_WORD = b" \t\n;&|<>),.]}"

Range = tuple[int, int]


class Word:
    """One word. `text` is what the program receives, except that variables and substitutions stay as written."""

    __slots__ = ("_pieces", "end", "expands", "quoted", "redirect", "scripts", "start", "text")

    def __init__(self, start: int, redirect: bytes = b"") -> None:
        self.start = self.end = start
        self.text = b""
        self.redirect = redirect  # the operator that the word follows, such as b">>"; empty for an argument
        self.quoted = False
        self.expands = False  # whether it holds a $ that the shell acts on
        self.scripts: list[Range] = []  # the parts of `text` that are inside $(...), <(...) or backticks
        self._pieces: list[tuple[int, int, int]] = []  # start and end in the source, and length in `text`

    @classmethod
    def literal(cls, data: bytes, start: int, end: int, redirect: bytes = b"") -> "Word":
        """A word that needs no unquoting."""
        word = cls(start, redirect)
        word.append(data[start:end], start, end)
        word.quoted = True
        return word

    def append(self, text: bytes, start: int, end: int) -> None:
        self.text += text
        self._pieces.append((start, end, len(text)))
        self.end = end

    def source(self, start: int = 0, end: int | None = None) -> list[Range]:
        """Where text[start:end] stands in the source. Quotes are left out, so it can be several ranges."""
        end = len(self.text) if end is None else end
        ranges: list[Range] = []
        offset = 0
        for piece_start, piece_end, length in self._pieces:
            if length and start < offset + length and offset < end:
                first = piece_start + max(start - offset, 0)
                last = piece_end - max(offset + length - end, 0)
                if ranges and ranges[-1][1] == first:
                    first = ranges.pop()[0]
                ranges.append((first, last))
            offset += length
        return ranges

    def nested(self) -> list[Range]:
        """The parts of `text` that may be commands themselves, as in `ssh host "..."` or `$(...)`."""
        if self.redirect == b"<<":
            return []
        if self.quoted and (b" " in self.text or b"$(" in self.text):
            return [(0, len(self.text))]
        return self.scripts


Command = list[Word]
Pipeline = list[Command]


def program_name(word: Word) -> bytes:
    """The name that a word has as a program: `mysql` for /usr/bin/mysql, C:\\bin\\MySQL.exe and cmd=mysql."""
    name = word.text.lower()
    for separator in (b"/", b"\\", b"=", b"[", b"(", b":"):
        name = name.rpartition(separator)[2]
    return name.removesuffix(b".exe")


def parse(data: bytes) -> Iterator[Pipeline]:
    position = 0
    while position < len(data):
        pipelines, position = parse_line(data, position)
        yield from pipelines


def parse_line(data: bytes, position: int) -> tuple[list[Pipeline], int]:
    """The pipelines of the line at `position`, with its continuation lines, and where the next line starts."""
    pipelines: list[Pipeline] = [[[]]]
    redirect = b""
    while (position := _skip_blank(data, position)) < len(data) and data[position] != ord("\n"):
        if operator := _OPERATOR.match(data, position):
            position, redirect = operator.end(), (operator["redirect"] or b"").rstrip(b"-|!")
            if operator["pipe"]:
                pipelines[-1].append([])
            elif operator["separator"]:
                pipelines.append([[]])
            continue
        word = _read_word(data, position, redirect)
        if word.text or word.quoted:
            pipelines[-1][-1].append(word)
        position, redirect = max(word.end, position + 1), b""
    _attach_here_documents(data, position + 1, pipelines)
    without_empty = [[command for command in pipeline if command] for pipeline in pipelines]
    return [pipeline for pipeline in without_empty if pipeline], position + 1


def _skip_blank(data: bytes, position: int) -> int:
    blank = _BLANK.match(data, position)
    return blank.end() if blank else position


def _read_word(data: bytes, position: int, redirect: bytes) -> Word:
    word = Word(position, redirect)
    while piece := _PIECE.match(data, position):
        start, position = piece.span()
        if piece["quote"]:
            position = _read_quoted(data, word, piece["quote"], position)
        elif piece["escape"]:
            word.append(piece[0][1:], start, position)
        elif not piece["continuation"]:
            if piece["substitution"]:
                opener = 1 if piece[0].startswith(b"`") else 2
                word.scripts.append((len(word.text) + opener, len(word.text) + len(piece[0]) - 1))
            word.expands = word.expands or piece[0].startswith(b"$") or bool(piece["substitution"])
            word.append(piece[0], start, position)
    word.end = position
    return word


def _read_quoted(data: bytes, word: Word, quote: bytes, start: int) -> int:
    """Add the text after an opening quote to the word. Returns the position after the closing quote."""
    in_mid_word = bool(word.text) and not word.text.endswith((b"=", b":", b"(", b"["))
    may_be_closing = in_mid_word and data[start : start + 1] in _AFTER_WORD
    if may_be_closing and not word.text.startswith(b"-") and not word.quoted and data[start : start + 1].isspace():
        return start  # the end of a string whose start was cut off
    end = _QUOTED_TEXT[quote].match(data, start).end()  # type: ignore[union-attr]  # it matches empty text
    line_end = data[start:end].replace(b"\\\n", b"  ").find(b"\n")  # counted from `start`
    # A quote runs over several lines only if what closes it also ends a word.
    is_closed = data.startswith(quote[-1:], end) and (line_end < 0 or data[end + 1 : end + 2] in _AFTER_WORD)
    if not is_closed:
        if may_be_closing:
            return start
        if in_mid_word and not (word.text.startswith(b"-") and len(word.text) == 2):
            word.append(quote, start - len(quote), start)
            return start
        end = end if line_end < 0 else start + line_end
    word.quoted = True
    word.expands = word.expands or (quote == b'"' and bool(re.search(rb"(?<!\\)\$", data[start:end])))
    for escape in re.compile(_QUOTED_ESCAPE[quote]).finditer(data, start, end):
        word.append(data[start : escape.start()], start, escape.start())
        word.append(b"\n" if escape[0] == b"\\n" else escape[0][1:], *escape.span())
        start = escape.end()
    word.append(data[start:end], start, end)
    return end + is_closed


def _attach_here_documents(data: bytes, position: int, pipelines: list[Pipeline]) -> None:
    """Replace the delimiter after each << by the document, which starts at `position`."""
    for command in (command for pipeline in pipelines for command in pipeline):
        for index, delimiter in enumerate(command):
            if delimiter.redirect == b"<<":
                end, following = _document_end(data, position, delimiter.text)
                command[index] = Word.literal(data, position, max(end, position), b"<<")
                command[index].expands = not delimiter.quoted
                position = following


def _document_end(data: bytes, start: int, delimiter: bytes) -> Range:
    """Where a here-document ends, and where the text after it starts. One that was cut short ends at a blank line."""
    text = data[start : start + _MAX_HERE_DOCUMENT]
    offset = 0
    for line in text.split(b"\n") if delimiter in text else ():
        if line.strip(b" \t>+\"')") == delimiter:
            return start + offset - 1, start + offset + len(line) + 1
        offset += len(line) + 1
    end = start + len(text.partition(b"\n\n")[0].partition(b" <<")[0])
    return end, end


_STRING = rb""""(?:[^"\\\n]|\\.)*+"|'(?:[^'\\\n]|\\.)*+'"""
_INLINE_LIST = rb"(?:" + _STRING + rb")(?:,\s*+(?:" + _STRING + rb"|[\w.]++(?=,)))++"
_INLINE_ITEM = _STRING + rb"|[\w.]++"
_YAML_LIST = rb"(?m)(?:^[ \t]*+- [^\n]++\n?){2,}+"
_YAML_ITEM = rb"""(?m)^[ \t]*+- ["']?([^\n]*?)["']?$"""


def argument_lists(data: bytes) -> Iterator[Command]:
    """Commands written as lists: ['mysql', '-u', 'root'] in code and tracebacks, or one item a line in YAML."""
    for found in re.finditer(_INLINE_LIST, data) if b"'," in data or b'",' in data else ():
        items = re.compile(_INLINE_ITEM).finditer(data, *found.span())
        yield [_list_item(data, *item.span()) for item in items]
    for found in re.finditer(_YAML_LIST, data) if b"- " in data else ():
        yield [Word.literal(data, *item.span(1)) for item in re.compile(_YAML_ITEM).finditer(data, *found.span())]


def _list_item(data: bytes, start: int, end: int) -> Word:
    if data[start] in b"\"'":
        return Word.literal(data, start + 1, end - 1)
    variable = Word(start)
    variable.append(b"$VARIABLE", start, start)
    variable.expands = True
    return variable
