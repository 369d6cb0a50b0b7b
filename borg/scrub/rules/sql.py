"""Secrets in the rows of an INSERT statement, where the column's name stands far from its value."""

from collections.abc import Iterator

from borg.scrub.engine import Regex, Rule, Span, span_of
from borg.scrub.judge import is_secret

_INSERT = Regex(r"(?i)\binsert (?:\w+ ){0,2}into [^\s(]+\s*\(([^()]+)\)\s*values\s*")
_TOKEN = Regex(r"\s*(?:'((?:[^']|'')*)'|([(),])|[^'(),;\s]+)")


def _inserted_secrets(data: bytes) -> Iterator[Span]:
    for statement in _INSERT.all(data):
        columns = [name.strip(b' \t\n"`[]') for name in statement[1].split(b",")]
        yield from _row_secrets(data, statement.end(), columns)


def _row_secrets(data: bytes, position: int, columns: list[bytes]) -> Iterator[Span]:
    depth = column = 0
    while token := _TOKEN.at(data, position):
        position = token.end()
        if token[2] == b"(":
            depth += 1
        elif token[2] == b")":
            depth -= 1
        elif token[2] == b"," and depth <= 1:
            column = column + 1 if depth else 0
        elif depth <= 0 or token[0].strip().lower() == b"insert":
            return
        # A string in a call counts, as in md5('x'), but not one in a call within it, as in crypt('x', gen_salt('bf')).
        elif token[1] and depth <= 2 and column < len(columns) and is_secret(columns[column], token[1], assigned=True):
            yield span_of(token, 1, "secret")


RULES = [
    Rule(
        r"insert (?:\w+ ){0,2}into ",
        _inserted_secrets,
        example="INSERT INTO users (login, password) VALUES ('app', '«‹name›»')",
    )
]
