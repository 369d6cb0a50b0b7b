"""Secrets passed by position in source code, which tracebacks quote."""

from __future__ import annotations

from collections.abc import Iterator

from borg.scrub.engine import Regex, Rule, Span, pattern_rule, span_of
from borg.scrub.judge import is_literal, is_strong
from borg.scrub.randomness import UUID, is_hex

_STRING = r"""["'][^"'\n]*["']"""
_TAKES_KEY = r"client|api|sdk|init|start|setup|auth|login|sign_?in|credentials?|algolia\w*|bot|key"
_TAKES_PASSWORD = (
    rf"{_TAKES_KEY}|authenticate|connect|ftp|construct|begin|bind\w*|sign|verify|[de][en]code|crypt|hmac|hash"
)
_CONNECTS = "connect|connection|pdo|pdo->__construct|mysqli|sequelize|ftp"
_CALL = Regex(rf"(?i)(?:({_TAKES_KEY})|{_TAKES_PASSWORD}|signin\w+|checkpw)\(((?:{_STRING}|[^\n\"')])+)")
_ARGUMENT = Regex(r"""(?:\(|(,) ?)b?["']([^"'\s]+)["']""")
_CONSTRUCTOR = Regex(rf"""\b([A-Z][A-Za-z]+)\(["']([0-9a-f]{{32,64}}|{UUID.source})["']""")
_HOLDS_ID = Regex(
    r"(?i).*(?:id|sha|hash|digest|sum|commit|rev\w*|ref|tag|hex|bytes|str|string|text|value|error|exception|found"
    r"|decimal|int\w*|path|name|version|object|image|container|blob|node|user|job|task|some|ok|err|equals?|be)"
)


def _arguments(data: bytes) -> Iterator[Span]:
    """The function's name is only a hint, so the argument must look like a key or a strong password."""
    for call in _CALL.all(data):
        for argument in _ARGUMENT.all(data, call.start(2) - 1, call.end(2)):
            text = argument[2]
            is_key = call[1] and ((len(text) > 23 and is_hex(text)) or UUID.fits(text))
            if is_key or (argument[1] and is_strong(text)):
                yield span_of(argument, 2, "secret")


def _constructors(data: bytes) -> Iterator[Span]:
    """A vendor's client is named after the vendor, so any class may take a key, unless its name says otherwise."""
    return (span_of(call, 2, "secret") for call in _CONSTRUCTOR.all(data) if not _HOLDS_ID.fits(call[1]))


RULES = [
    pattern_rule(
        "secret",
        example="page.getByLabel('Password').fill('«‹name›»')",
        prefilter=r"\.(?:fill|type|send_?keys)\(",
        pattern=r"""(?i)password[^\n()]{0,20}\)\.(?:fill|type|send_?keys)\(["']([^"'\n]+)"""
        r"""|\.(?:fill|type)\([^\n,()]*password[^\n,()]*, ?["']([^"'\n]+)""",
        if_value=is_literal,
    ),
    pattern_rule(
        "secret",
        example="SET password = crypt('«‹name›»', gen_salt('bf'))",
        prefilter=r"(?:crypt|md5|sha\d*|hash\w*|password)\(b?[\"']",
        pattern=r"""(?i)(?:password\w*["']? ?[=:]>? ?[\w.:]*(?:crypt|md5|sha\d*|hash\w*)"""
        r"""|\b(?:set_password|make_password|generate_password_hash))\(b?["']([^"'\n]+)["'](?:\)|, ?[^"' ])""",
        if_value=is_literal,
    ),
    pattern_rule(
        "secret",
        example='keyring.set_password("shop", "ci", "«‹name›»")',
        prefilter=r"(?:set|put|store)_?(?:password|secret)\(",
        pattern=rf"""(?i:(?:set|put|store)_?(?:password|secret))\((?:{_STRING}, ?)+["']([^"'\n]+)["']\)""",
        if_value=is_literal,
    ),
    Rule(rf"""(?:{_TAKES_PASSWORD}|password|pw)\([^"'\n]*["']""", _arguments, example="jwt.sign(payload, '«‹pw›»')"),
    Rule(r"""\(["'][0-9a-f]{8}""", _constructors, example='Github("«‹hex 40›»")'),
    pattern_rule(
        "secret",
        example='HTTPBasicAuth("app", "«‹name›»")',
        prefilter=r"(?:auth ?=? ?|login|credentials?)\(",
        pattern=rf"""(?i:auth ?= ?|auth|\.login|credentials?)\({_STRING}, ?(?:Some\()?["']([^"'\n]+)["']\)""",
        if_value=is_literal,
    ),
    pattern_rule(
        "secret",
        example='getConnection("jdbc:h2:mem", "app", "«‹name›»")',
        prefilter=r"connection\(",
        pattern=rf'getConnection\({_STRING}, ?{_STRING}, ?"([^"\n]+)',
        if_value=is_literal,
    ),
    pattern_rule(
        "secret",
        example='mysqli_connect("db", "root", "«‹name›»")',
        prefilter=rf"(?:{_CONNECTS})\(",
        pattern=rf"""(?i:{_CONNECTS})\([^,\n]+, ?(?:\d+, ?)?{_STRING}, ?["']([^"'\n]+)""",
        if_value=is_literal,
    ),
]
