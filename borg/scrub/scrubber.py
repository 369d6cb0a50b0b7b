"""The scrubber: cleans text, applies the rules until nothing more is found, and walks JSON values."""

from __future__ import annotations

import zlib
from collections.abc import Sequence
from functools import cached_property, lru_cache
from typing import Any

from borg.errors import InvalidInput
from borg.scrub import blocks, variables
from borg.scrub.encoding import Unescaped, clean
from borg.scrub.engine import PLACEHOLDER, USER, Regex, Rule, RuleSet, Span, occurrences, placeholder, replace
from borg.scrub.judge import is_credential, is_secret_field
from borg.scrub.patterns import compile_pattern
from borg.scrub.rules import RULES
from borg.scrub.rules.users import user_mentions

# Raise this whenever the built-in rules give another result for some text, and never lower it. A store that was
# scrubbed under a lower version is scrubbed again.
RULES_VERSION = 15

MAX_DEPTH = 100
_MAX_PASSES = 12
_ESCAPE_LAYERS = 3
_MAX_REPEATED = 64
_LONG_LOG_CHARS = 16_000
_ESCAPED = "escaped"
_ESCAPE = r"""%[0-9a-f][0-9a-f]|\\[nrtu"'/]|&(?:quot|amp|lt|#\d+);"""
_ESCAPED_LINE = Regex(rf"(?i).*(?:{_ESCAPE}).*")
_BLOCK_RULES = RuleSet(blocks.RULES)
# The last rule only tells `_find` that the text is worth unescaping.
_ALL_RULES = RuleSet([*blocks.RULES, *RULES, Rule(_ESCAPE, lambda _: [(0, 0, _ESCAPED)], example="password%3D«‹pw›»")])


class Scrubbed(str):
    """Text that has been through the scrubber. The store accepts nothing else."""

    __slots__ = ()


class Scrubber:
    """The built-in rules, which cannot be switched off, and the user's own RE2 patterns."""

    def __init__(self, patterns: Sequence[str] = ()) -> None:
        if isinstance(patterns, str):
            raise InvalidInput("scrub patterns must be a list of strings, not one string")
        self._patterns = [compile_pattern(number, pattern) for number, pattern in enumerate(patterns, 1)]
        self._last_log = Scrubbed("")  # A long log is scrubbed again as a field of its trace, so it is remembered.
        self._field_name = lru_cache(maxsize=512)(self.text)  # an import repeats the same few names

    @cached_property
    def patterns_digest(self) -> str:
        """Identifies the set of the user's patterns, in any order, without revealing them."""
        sources = sorted({pattern.source for pattern in self._patterns})
        return f"{zlib.crc32(repr(sources).encode()):08x}"

    def text(self, text: str) -> Scrubbed:
        """Scrub one text. Scrubbing the result again changes nothing."""
        scrubbed = self._text(text, set())
        if len(scrubbed) > _LONG_LOG_CHARS:
            self._last_log = scrubbed
        return scrubbed

    def value(self, value: Any) -> Any:
        """Scrub a JSON value deeply. A user name found in one string goes from the others too."""
        users: set[bytes] = set()
        scrubbed = self._walk(value, "", users, 0)
        if users and user_mentions(repr(scrubbed).encode(errors="ignore").replace(b"\\n", b" "), users):
            return self._walk(scrubbed, "", users, 0)
        return scrubbed

    def blocks(self, text: str) -> str:
        """Remove only what can span lines. Run it before cutting a long log, and `text` afterwards."""
        data = text.encode(errors="ignore")
        return replace(data, _BLOCK_RULES.find(data) + self._user_pattern_spans(data)).decode(errors="ignore")

    def _text(self, text: str, users: set[bytes]) -> Scrubbed:
        if not users and text == self._last_log:
            return self._last_log
        data = clean(text.encode(errors="ignore"))
        for _ in range(_MAX_PASSES):  # a removal can bring a new match to light
            spans = _find(data) + variables.secrets_in(data, _find)
            if spans:
                spans += _repeats(data, spans)
            if self._patterns:
                spans += self._user_pattern_spans(data)
            if spans or users:
                users.update(data[start:end] for start, end, kind in spans if kind == USER and end - start < 64)
                spans += user_mentions(data, users)
            if not spans or (result := replace(data, spans)) == data:
                return Scrubbed(data.decode())
            data = clean(result.decode(errors="ignore").encode())
        return Scrubbed(placeholder("text"))

    def _user_pattern_spans(self, data: bytes) -> list[Span]:
        found = (match.span() for pattern in self._patterns for match in pattern.all(data))
        return [(start, end, "custom") for start, end in found if start < end]

    def _walk(self, value: Any, name: str, users: set[bytes], depth: int) -> Any:
        """`name` is the field, flag or header that the value stands under."""
        if depth > MAX_DEPTH:
            raise InvalidInput(f"a value is nested more than {MAX_DEPTH} levels deep")
        if isinstance(value, str):
            scrubbed = self._text(value, users)
            return Scrubbed(placeholder("secret")) if is_secret_field(name, scrubbed) else scrubbed
        if value is None or isinstance(value, bool):
            return value
        if isinstance(value, dict):
            return self._fields(value, name, users, depth + 1)
        if isinstance(value, list | tuple):
            value = _without_secret_arguments(value)
            names = [_preceding_name(value, index) or name for index in range(len(value))]
            return [self._walk(item, label, users, depth + 1) for item, label in zip(value, names, strict=True)]
        if not isinstance(value, int | float):
            raise InvalidInput(f"cannot scrub a {type(value).__name__}: it is not a JSON value")
        if isinstance(value, float) or not 100 <= value < 10**20:
            return value
        scrubbed = self._walk(str(value), name, users, depth)  # a PIN or a card number can be a JSON number
        return value if scrubbed == str(value) else scrubbed

    def _fields(self, fields: dict[Any, Any], parent: str, users: set[bytes], depth: int) -> dict[str, Any]:
        result: dict[str, Any] = {}
        for key, item in fields.items():
            name = self._field_name(str(key))
            if users and user_mentions(name.encode(), users):
                name = self._text(name, users)
            meaning = _meaning_of_key(name, fields, parent)
            if name in result:  # two e-mail addresses as keys must stay two entries
                name = Scrubbed(f"{name} ({len(result) + 1})")
                while name in result:
                    name = Scrubbed(f"{name}+")
            result[name] = self._walk(item, meaning, users, depth)
        return result


def _meaning_of_key(key: str, fields: dict[Any, Any], parent: str) -> str:
    """The name by which to judge a field's value. The object around it can say more than the field's own key."""
    if key in ("value", "default"):  # {"name": "DB_PASSWORD", "value": "..."}
        label = fields.get("name", fields.get("key"))
        return label if isinstance(label, str) else parent
    if parent in ("secrets", "passwords"):
        return "secret"
    if parent in ("tokens", "credentials") and key.isalpha():
        return f"{key}_token"
    if key in ("data", "stringData") and fields.get("kind") == "Secret":
        return "secrets"
    return key


def is_all_removed(scrubbed: str) -> bool:
    """Whether placeholders, and punctuation, are all that the scrubber left of a text."""
    rest, removed = PLACEHOLDER.compiled.subn(b"", scrubbed.encode(errors="ignore"))
    return bool(removed) and not any(map(str.isalnum, rest.decode()))


def _without_secret_arguments(items: Sequence[Any]) -> Sequence[Any]:
    """A list of strings may be a command line: ["redis-cli", "-a", "x"]."""
    if not all(isinstance(item, str) for item in items) or not any(item.startswith("-") for item in items[1:]):
        return items
    from borg.scrub.rules.command_lines import scrub_arguments

    return [item.decode(errors="ignore") for item in scrub_arguments([item.encode(errors="ignore") for item in items])]


def _preceding_name(items: Sequence[Any], index: int) -> str:
    """The name that precedes a value in ["--password", "x"] or ["X-Api-Key", "x"]."""
    previous = items[index - 1] if index else None
    item = items[index]
    if not isinstance(previous, str) or not isinstance(item, str) or " " in previous or "=" in previous:
        return ""
    if item.startswith("--") or item.count(" ") > 3:  # the next flag, or a sentence
        return ""
    return previous if previous.startswith("--") or (len(items) == 2 and not previous.isalpha()) else ""


def _repeats(data: bytes, spans: list[Span]) -> list[Span]:
    """Other places where a password that was found stands, with nothing beside it to say what it is."""
    found = {data[start:end] for start, end, kind in spans if kind == "secret" and end - start < 128}
    repeats = []
    for secret in sorted(found)[:_MAX_REPEATED]:
        if data.count(secret) > 1 and secret.lower() != secret.upper() and is_credential(secret):
            repeats += [(start, start + len(secret), "secret") for start in occurrences(data, secret)]
    return repeats


def _find(data: bytes, layers: int = _ESCAPE_LAYERS) -> list[Span]:
    """What the built-in rules find in the text, and under up to `layers` of escapes."""
    spans = _ALL_RULES.find(data)
    if spans and spans[-1][2] == _ESCAPED:
        spans.pop()
        for line in _ESCAPED_LINE.all(data) if layers else ():
            if (view := Unescaped(line[0], line.start())).data != line[0]:
                spans += map(view.original, _find(view.data, layers - 1))
    return spans
