"""Secrets on command lines: finds the lines that are worth parsing, and has patterns for what is not shell syntax."""

from collections.abc import Iterator

from borg.scrub.engine import Regex, Rule, Span, occurrences, pattern_rule
from borg.scrub.judge import is_credential, is_literal
from borg.scrub.randomness import UUID
from borg.scrub.rules.programs import USAGES_BY_KEYWORD, Usage
from borg.scrub.rules.secret_files import SETTINGS_FILES, VALUE_FILES
from borg.scrub.words import is_prose

_FILE_WORDS = "|".join(sorted({word.replace(".", r"\.") for _, word, _ in SETTINGS_FILES + VALUE_FILES}))
_WRITE_TO_SECRET_FILE = Regex(rf"(?i)(?:>|\b(?:tee|sponge|ac|g?sed|perl) |-content |out-file )[^\n]*(?:{_FILE_WORDS})")
_ONLY_WORDS = bytes(code if chr(code).isalnum() or chr(code) in "-_" else ord(" ") for code in range(256))


def _program_secrets(data: bytes) -> Iterator[Span]:
    """Parsing is slow, so it is left for texts that have all the words of some usage."""
    spaced = data.lower().replace(b"://", b"___").translate(_ONLY_WORDS)
    words = set(spaced.split())
    positions = [
        position
        for keyword in USAGES_BY_KEYWORD.keys() & words
        if any(_may_be_used(usage, data, words) for usage in USAGES_BY_KEYWORD[keyword])
        for position in occurrences(b" " + spaced + b" ", b" " + keyword + b" ")
    ]
    return _parse_lines(data, positions)


def _may_be_used(usage: Usage, data: bytes, words: set[bytes]) -> bool:
    if any(words.isdisjoint(step) for step in usage.subcommand):
        return False
    if usage.operands or usage.assignments or (usage.stdin and (b"|" in data or b"<<" in data)):
        return True
    unquoted = data.translate(None, b"\"'")
    flags = (*usage.flags, *usage.attached, *usage.pairs)
    without_switches = unquoted.translate(None, usage.switches)  # -sSu becomes -u
    return any(flag in without_switches or (len(flag) > 2 and flag.lower() in unquoted.lower()) for flag in flags)


def _written_secrets(data: bytes) -> Iterator[Span]:
    return _parse_lines(data, [write.start() for write in _WRITE_TO_SECRET_FILE.all(data)])


def _parse_lines(data: bytes, positions: list[int]) -> Iterator[Span]:
    if positions:
        from borg.scrub.rules.command_lines import secrets_in_lines  # Most hooks never need the parser.

        yield from ((start, end, "secret") for start, end in secrets_in_lines(data, positions))


def _is_value(data: bytes, start: int, end: int) -> bool:
    text = data[start:end]
    return is_literal(text) and not is_prose(text) and not text.startswith(b"-")


def _is_password(data: bytes, start: int, end: int) -> bool:
    text = data[start:end]
    return is_credential(text) and not text.startswith(b"-") and not text.translate(None, b".:-/tcpud").isdigit()


def _may_be_password(data: bytes, start: int, end: int) -> bool:
    """Other programs take a port, a priority or a folder after -p."""
    text = data[start:end]
    return _is_password(data, start, end) or (len(text) > 7 and text.isalpha() and _is_value(data, start, end))


_WORD = r"""(?:'([^'\n]+)'|"([^"\n]+)"|([^\s"'`|;]+))"""
_USER_FLAG = r"(?:-[uU]|--user(?:name)?)[ =]\S+"
_OTHER_FLAGS = r"(?: -[^pP\s]\S*(?: [^\s|;&-]\S*)?)*"

RULES = [
    pattern_rule(
        "secret",
        example="""sops --set '["db"] "«tuesday»"' app.yaml""",
        prefilter="sops ",
        pattern=r"""sops [^\n]*?"\]'? '?"([^"\n]+)""",
        accept=_is_value,
    ),
    Rule(r"[ ,]", _program_secrets, example="curl -s -u admin:«‹pw›» localhost"),
    Rule(_FILE_WORDS, _written_secrets, example="echo MAPS=«tuesday» >> .env"),
    pattern_rule(
        "secret",
        example="any-tool -u admin -v -p «‹pw›»",
        prefilter=" -p ",
        pattern=rf" {_USER_FLAG}{_OTHER_FLAGS} -[pP] {_WORD}| -[pP] {_WORD}{_OTHER_FLAGS} {_USER_FLAG}",
        accept=_may_be_password,
    ),
    pattern_rule(
        "secret",
        example="curl -u «‹b36 18›»: https://api.example.com",
        prefilter=r"curl |wget ",
        pattern=r""" (?:-[a-zA-Z]*u ?|--user[ =])["']?([\w-]{16,}):["']?(?:\s|$)""",
    ),
    pattern_rule(
        "secret",
        example="echo -n «‹pw›» | base64",
        prefilter=r"\| *base64",
        pattern=rf"echo -n {_WORD} *\| *base64",
        accept=_is_password,
    ),
    pattern_rule(
        "secret",
        example="bundle config gems.example.com ci:«‹name›»",
        prefilter=r"bundle(?: config|_)",
        pattern=r"""(?:bundle config (?:set )?(?:-\S+ )*\S+\.\S+ |BUNDLE_\w+__\w+(?:=|: ))["']?[\w.@-]+:([^\s/"']+)""",
        accept=_is_value,
    ),
    pattern_rule(
        "secret",
        example="codecov -t «‹uuid›»",
        prefilter=r" -[tk] [0-9a-f][0-9a-f]",
        pattern=rf" -[tk] ({UUID.source})",
    ),
    pattern_rule(
        "secret",
        example="poetry config http-basic.corp ci «‹name›»",
        prefilter=r"http-basic\.",
        pattern=rf"config (?:-\S+ )*http-basic\.\S+ \S+ +{_WORD}",
        accept=_is_value,
    ),
    pattern_rule(
        "secret",
        example="composer config -g github-oauth.github.com «‹name›»",
        prefilter=r"(?:oauth|token|bearer)\.",
        pattern=rf"config (?:-\S+ )*(?:github-oauth|gitlab-token|bearer|pypi-token)\.\S+ +{_WORD}",
        accept=_is_value,
    ),
    pattern_rule(
        "secret",
        example=r"net use Z: \\nas\a /user:ci «‹name›»",
        prefilter="net use ",
        pattern=rf"net use [^\n]*/user:\S+ +{_WORD}",
        accept=_is_value,
    ),
    pattern_rule(
        "secret",
        example="127.0.0.1:6379> AUTH «‹name›»",
        prefilter="auth ",
        pattern=rf"(?:> |\n|^)AUTH(?: default)? +{_WORD}",
        accept=_is_value,
    ),
    pattern_rule(
        "secret",
        example="openssl rsa -passin pass:«‹name›»",
        prefilter="pass:",
        pattern=r"""-pass\w*[ =](?:pass:([^\s"']+)|["']pass:([^\n"']+)|pass:["']([^\n"']+))""",
        accept=_is_value,
    ),
    pattern_rule(
        "secret",
        example="sqlplus -S app/«‹name›»@db",
        prefilter=r"sqlplus|[mx]pdp |connect \w+/|:thin:",
        pattern=r"""(?:(?:sqlplus|expdp|impdp|CONNECT)(?: -\w+)* ["']?|:thin:)\w+/([^\s@]+)""",
        accept=_is_value,
    ),
    pattern_rule(
        "secret",
        example="xfreerdp /u:app /p:«‹name›» /v:host",
        prefilter="freerdp|cmdkey",
        pattern=r"(?:freerdp|cmdkey) [^\n]*?/p(?:ass)?:(\S+)",
        accept=_is_value,
    ),
]
