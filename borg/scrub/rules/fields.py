"""Values that stand beside a secret's name, in any syntax: settings, code, markup, flags and sentences."""

from collections.abc import Iterator

from borg.scrub.engine import Regex, Rule, Span, any_of, before
from borg.scrub.judge import is_credential, is_secret
from borg.scrub.names import NAME_PART, Level, level
from borg.scrub.rules.context import Field, is_loosely_linked_secret, unquoted_secret
from borg.scrub.rules.values import Value, indented_lines, read_value

_NAME = Regex(rf"(?i)[\w.-]*(?:{NAME_PART})(?:[\w.-]*\w)?")
_NAME_END = r"""["'`]?\]?\*{0,2}"""  # a closing quote, bracket or Markdown emphasis
_LATER_IN_SENTENCE = r"(?: [A-Za-z][\w.@'-]*){1,5}(?::| is| was) +"

# What can stand between a name and its value: the kind of link, a pattern and an example. The first that fits counts.
LINKS = [
    (
        "pair",
        r"""["']?,?\s+(?:[+-]\s+)?["']?(?:[Vv]alue|default)["']? *[:=] *""",
        "- name: DB_PASSWORD⏎  value: «‹name›»",
    ),
    ("pair", r"""["'],["'][Vv]alue["']:""", '{"name":"DB_PASSWORD","value":"«‹name›»"}'),
    ("pair", r"""" \{[^{}]*?default *= *""", 'variable "db_password" { default = "«‹name›»" }'),
    ("pair", r"</\w+>\s*<(?:value|string)>", "<key>Password</key><string>«‹name›»</string>"),
    ("pair", r""""\]=>\s+string\(\d+\) """, '["password"]=> string(8) "«‹name›»"'),
    ("pair", ", <<", '{password, <<"«‹name›»">>}'),
    ("element", r"""["']?(?: [\w:]+="[^"<>]*")*>\s*(?:<!\[CDATA\[)?""", "<password>«‹name›»</password>"),
    ("comparison", rf"{_NAME_END} *[!=]==? *", 'if password == "«‹name›»":'),
    (
        "typed",
        r"(?:: ?&?| | As )(?i:str|string|SecretStr|bytes|Optional\[str\]|str \| None) *= *",
        'password: str = "«‹name›»"',
    ),
    ("typed", r"\[\d*\] *= *", 'char password[] = "«‹name›»";'),
    ("fallback", r"""(?:["'][\])])? (?:\|\||\?\?|\?:|or) """, "process.env.JWT_SECRET || '«‹name›»'"),
    ("equals", rf"{_NAME_END}[ \t]*(?:=>|<- |[:?]?=)[ \t]*", "DB_PASSWORD=«‹name›»"),
    ("equals", ":-", "${DB_PASSWORD:-«‹name›»}"),
    ("colon", rf"{_NAME_END} ?(?::|\xef\xbc\x9a)(?:\*\* )?[ \t]*", "password: «‹name›»"),
    ("argument", r"""["'], ?|\(""", 'setPassword("«‹name›»")'),
    (
        "verb",
        r" (?:for|of|on) (?:[\w.@'-]+ ){0,2}[\w.@'-]+(?::| is| was| to) +",
        "The password for staging is «‹name›».",
    ),
    ("verb", r" (?:is|was)(?: now| set to| still)?:? +", "The password is now «‹name›»."),
    ("verb", r" (?:(?:set|changed|reset) )?to +", "Password changed to «‹pw›»"),
    ("later", _LATER_IN_SENTENCE, "Incorrect API key provided: «‹hex 32›»"),
    ("space", r"""["'`]?[ \t]+(?:(?:\||-+>?|\xe2\x86\x92|\xe2\x80[\x93\x94])[ \t]+)?""", "--api-key «‹name›»"),
]
_LINK_KINDS = list(dict.fromkeys(kind for kind, _, _ in LINKS))
_LINK = Regex("|".join(f"({any_of((row for row in LINKS if row[0] == kind), 1)})" for kind in _LINK_KINDS))
_LATER = Regex(_LATER_IN_SENTENCE)
_BLOCK_START = Regex(r"(?:[|>][+-]?|!vault \||<<-?[A-Z]+)? *\n")
_NEXT_ITEM = Regex(r"""["'](?: [-=]> |, ?)["']""")
_ELEMENT_END = Regex(r"\s*(?:</|\]\]>)")
_MAX_LINK_BYTES = 200


def _named_values(data: bytes) -> Iterator[Span]:
    last_value_end = 0
    for match in _NAME.all(data):
        start, end = match.span()
        name = data[max(start, end - 64) : end]
        if start < last_value_end or level(name) == Level.NEVER or data.endswith(b"[REDACTED:", 0, start):
            continue
        for value in _values_after(data, _with_qualifier(data, name, start), start, end):
            last_value_end = max(last_value_end, value.end)
            yield value.start, value.end, "secret"


def _with_qualifier(data: bytes, name: bytes, start: int) -> bytes:
    """In a sentence, the word before `key` says what kind it is: "API key", "duplicate key"."""
    if name.lower() != b"key" or data[start - 1 : start] != b" ":
        return name
    words = before(data, start, 16).split()
    return words[-1].lower() + b"_key" if words and words[-1].isalpha() else name


def _values_after(data: bytes, name: bytes, start: int, end: int) -> list[Value]:
    """Try the link that follows the name and, if that is made of words, the looser readings of it."""
    link = _LINK.at(data, end, end + _MAX_LINK_BYTES)
    if not link:
        return []
    kind = _LINK_KINDS[link.lastindex - 1]
    values = list(_secret_values(data, kind, name, start, link.end()))
    if not values and kind == "verb" and (link := _LATER.at(data, end, end + _MAX_LINK_BYTES)):
        values = list(_secret_values(data, "later", name, start, link.end()))
    if not values and kind in ("verb", "later", "fallback"):
        values = list(_secret_values(data, "space", name, start, end + 1))
    return values


def _secret_values(data: bytes, link: str, name: bytes, name_start: int, position: int) -> Iterator[Value]:
    if link == "element" or (link == "pair" and data[position - 1 : position] == b">"):
        yield from _element_text(data, name, position)
        return
    if link in ("colon", "equals", "pair") and (block := _BLOCK_START.at(data, position, position + 24)):
        yield from _indented_values(data, name, name_start, is_block_scalar=bool(block[0].strip()))
        return
    field = Field(data, name, name_start, link, read_value(data, position))
    if not field.text:
        return
    if link in ("verb", "later", "space", "argument"):
        if is_loosely_linked_secret(field):
            yield field.value
    elif field.value.quoted:
        yield from _quoted_values(field, in_list=data[position] == ord("["))
    elif link not in ("comparison", "typed", "fallback") and (value := unquoted_secret(field)):
        yield value


def _element_text(data: bytes, name: bytes, position: int) -> Iterator[Value]:
    closing_tag = _ELEMENT_END.search(data, position, position + 2048)
    text = data[position : closing_tag.start()] if closing_tag else b""
    if b"\n" not in text and not text.startswith(b"<") and is_secret(name, text, assigned=True):
        yield Value(position, position + len(text), True)


def _quoted_values(field: Field, *, in_list: bool) -> Iterator[Value]:
    """The value, and those that follow it in `password = "old" -> "new"` or `"api_keys": ["a", "b"]`."""
    after_word = field.head.endswith(b" ") and field.head.rstrip()[-1:].isalpha()  # unexpected token: 'x'
    assigned = field.link != "colon" or level(field.name) == Level.PASSWORD or not after_word
    if not is_secret(field.name, field.text, assigned=assigned):
        return
    value = field.value
    while value.start < value.end:
        yield value
        separator = _NEXT_ITEM.at(field.data, value.end)
        if not separator or not (in_list or b">" in separator[0]):
            return
        value = read_value(field.data, separator.end() - 1)


def _indented_values(data: bytes, name: bytes, name_start: int, *, is_block_scalar: bool) -> Iterator[Value]:
    """A YAML block scalar, or a value or list on the following lines."""
    for start, end in indented_lines(data, name_start):
        text = data[start:end].strip(b"\"', ")
        if is_block_scalar and level(name) >= Level.SECRET:
            yield Value(start, end, False)
        elif b": " not in text and is_credential(text) and is_secret(name, text, assigned=False):
            text_start = data.find(text, start)
            yield Value(text_start, text_start + len(text), False)
        else:
            return


RULES = [Rule(NAME_PART, _named_values, example="client_secret: «‹name›»")]
