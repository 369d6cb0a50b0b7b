"""Places where a secret stands by convention, with no name directly before it."""

from __future__ import annotations

from collections.abc import Iterator

from borg.scrub.engine import Regex, Rule, Span, before, pattern_rule, span_of
from borg.scrub.judge import is_credential, is_literal, is_strong
from borg.scrub.randomness import has_digit, is_mixed_case
from borg.scrub.rules.values import indented_lines

_SECRET_KIND = Regex(r"""kind["']?: ?["']?Secret\b|\bstringData["']?:|patch secrets? """)
_SECRET_DATA = Regex(r"""(?m)^[\s+-]*(?:data|stringData):$|["'](?:data|stringData)["']: ?\{([^{}]*)""")
_JSON_ENTRY = Regex(r"""["']: ?["']([^"']+)""")


def _kubernetes_secret(data: bytes) -> Iterator[Span]:
    """Every value of a Kubernetes Secret is removed, whatever its name."""
    if not _SECRET_KIND.search(data):
        return
    line_end = 0
    for section in _SECRET_DATA.all(data):
        if section[1] is not None:
            yield from (span_of(entry, 1, "secret") for entry in _JSON_ENTRY.all(data, *section.span(1)))
        elif section.end() > line_end:
            for line_start, line_end in indented_lines(data, section.end()):
                key, colon, text = data[line_start:line_end].partition(b": ")
                if is_literal(text.strip(b"\"'")) if colon else not key.endswith(b":"):
                    yield line_end - len(text or key), line_end, "secret"


def _is_sql_password(data: bytes, start: int, end: int) -> bool:
    """SQL names an account first. Alembic's "can't locate revision identified by 'ae1027a6acf'" does not."""
    head = before(data, start, 200)
    return is_literal(data[start:end]) and (not head[:-1].endswith(b"identified by ") or bool(_ACCOUNT.search(head)))


_PASSWORD_LINE = Regex(r"(?i).*(?:passw(?:or)?d|_pass\b).*(?:\n.*)?")
_WORD = Regex(r"""[^\s"'`,]+""")
_IDENTIFIER = Regex(r"[@$#&*]?[a-z]*(?:[A-Z]+[a-z]{2,}|[A-Z][a-z]?\d|[A-Z]{3,}|[VvXx]?\d+|_[A-Za-z]*)+|.*[@_].*\d")


def _near_password(data: bytes) -> Iterator[Span]:
    """In syntax that no other rule knows, a word that can hardly be anything else: `passwd <<< Hunter42xQ`."""
    for lines in _PASSWORD_LINE.all(data):
        for word in _WORD.all(data, *lines.span()):
            if 8 < len(word[0]) < 20 and is_strong(word[0]) and not _IDENTIFIER.fits(word[0]):
                yield span_of(word, 0, "secret")


_ASSIGNMENT = Regex(r"""(?m)(?:^|[\s;&(`"'=])([A-Z][A-Z\d_]*)=(?:'([^'\s]+)'|"([^"\s]+)"|([^\s;&|)`'"]+))""")
# The values of these are names, which may well have digits and both letter cases: STM32F407xx, Ubuntu2204.
_HOLDS_A_NAME = Regex(
    r"(?:\w*_)?(?:TARGET|MODEL|TESTS?|CONFIG|PLATFORM|BOARD|MCU|DEVICE|ARCH|OS|DISTRO|IMAGE|CURVE|TYPE|VERSION|JDK|SDK)"
)
_WORD_AND_NUMBER = Regex(r"[A-Z][a-z]+\d+")
_WITH_SIGNS = Regex(r"[^/]*[!#$&*@^][^/]*")


def _assigned_password(data: bytes) -> Iterator[Span]:
    """A program may read a password from a variable of any name, so the value is judged by its looks."""
    for found in _ASSIGNMENT.all(data):
        group = next(n for n in (2, 3, 4) if found[n])
        if not _HOLDS_A_NAME.fits(found[1]) and _looks_like_password(found[group]):
            yield span_of(found, group, "secret")


def _looks_like_password(value: bytes) -> bool:
    if _WITH_SIGNS.fits(value):
        return len(value) > 8 and is_mixed_case(value) and has_digit(value) and is_credential(value)
    return value.isalnum() and is_strong(value) and (_WORD_AND_NUMBER.fits(value) or not _IDENTIFIER.fits(value))


_ACCOUNT = Regex(r"(?i)\b(?:user|role|grant)\b|@|^\W*identified")
_PASSWORD_TRANSLATED = "密码|密碼|密钥|パスワード|비밀번호|пароль|Пароль|رمز عبور|گذرواژه|ot de passe|ontraseña|hasło"

RULES = [
    # What a GitHub Actions job declares to be secret.
    pattern_rule(
        "secret",
        example="::add-mask::«‹name›»",
        prefilter="::add-mask::|evaluating: secrets",
        pattern=r"""::add-mask::([^\s"']+)|Evaluating: secrets\.\w+\n[^\n]*Result: '([^'\n]+)""",
        if_value=is_literal,
    ),
    pattern_rule(
        "secret",
        example="ftp -n host⏎user ci «‹pw›»",
        prefilter=r"\nuser ",
        pattern=r"(?s)\bl?ftp .*?\nuser [\w.@-]+ (\S+)",
        if_value=is_credential,
    ),
    Rule(r"kind\W+secret|stringdata|patch secret", _kubernetes_secret, example="kind: Secret⏎data:⏎  db: «‹name›»"),
    pattern_rule(
        "secret",
        example="密码：«‹name›»",
        prefilter=_PASSWORD_TRANSLATED,
        pattern=f"""(?:{_PASSWORD_TRANSLATED})["']? ?(?::|=|：|是|为|は) ?["']?([!#-&(-~]+)""",
        if_value=is_literal,
    ),
    Rule(r"passw|_pass\b", _near_password, example="password ~ «Hunter42xQ»"),
    Rule(r"(?-i:[A-Z\d]=\S*[a-z])", _assigned_password, example="export SHOP_LOGIN=«‹pw›»"),
    pattern_rule(
        "secret",
        example="Please use the following password to proceed:⏎⏎«‹hex 32›»",
        prefilter="following (?:password|token)",
        pattern=r"following (?:password|token)[^\n]*:\s+(\S+)",
        if_value=is_credential,
    ),
    pattern_rule(
        "secret",
        example="snmp-server community «‹name›» RO",
        prefilter="snmp-server",
        pattern=r"snmp-server community (\S+)",
    ),
    pattern_rule(
        "secret",
        example="X-Hub-Signature-256: sha256=«‹hex 64›»",
        prefilter=r"signature-?\d*: sha",
        pattern=r"(?i)signature-?\d*: sha\d+=(\S+)",
    ),
    pattern_rule(
        "secret",
        example="Sec-WebSocket-Protocol: access_token, «‹name›»",
        prefilter="protocol: ",
        pattern=r"(?i)websocket-protocol: \w*(?:token|bearer), (\S+)",
    ),
    pattern_rule(
        "secret",
        example="Log in as admin / «‹pw›»",
        prefilter=r"\b(?:admin|root) ?[/:]",
        pattern=r"(?i:log ?in|sign in|credentials?)[^\n]{0,24} (?:admin|root) ?[/:] ?([^\s,;]+)",
        if_value=is_credential,
    ),
    pattern_rule(
        "secret",
        example="Use «‹pw›» as the password.",
        prefilter=" (?:as|is) (?:the|my|your|our) ",
        pattern=r"""(?i)["'`]?([^\s"'`]+)["'`]? (?:as|is) (?:the|my|your|our) """
        r"(?:\w+ )?(?:password|token|secret|api key)",
        if_value=is_credential,
    ),
    pattern_rule(
        "secret",
        example="Your one-time code is «‹d 6›»",
        prefilter=r" code(?: is|:) \d",
        pattern=r"(?i)(?:verification|security|login|one-time|2fa|mfa|otp) code(?: is|:) (\d{4,8})\b",
    ),
    pattern_rule(
        "secret",
        example="ALTER USER app IDENTIFIED WITH mysql_native_password BY '«‹name›»'",
        prefilter="identified |set password",
        pattern=r"""(?i:identified (?:with \w+ )?(?:by|as) |set password for \S+ ?= ?)(?:'([^'\n]+)|"([^"\n]+))""",
        if_context=_is_sql_password,
    ),
    pattern_rule(
        "secret",
        example="CREATE USER app IDENTIFIED BY «‹name›»;",
        prefilter=r"identified |password\('",
        pattern=r"""IDENTIFIED BY ([^\s'";]+)|\bPASSWORD\('([^'\n]+)""",
        if_context=_is_sql_password,
    ),
    pattern_rule(
        "secret",
        example="PRAGMA key = '«‹name›»';",
        prefilter="pragma (?:re)?key",
        pattern=r"""(?i:pragma (?:re)?key ?= ?)["']([^"'\n]+)""",
        if_value=is_literal,
    ),
    pattern_rule(
        "secret",
        example="any-tool --key-stdin <<< «‹name›»",
        prefilter="<<< ",
        pattern=r"""(?:-stdin|-token|passwd|sudo -S)[^\n<]* <<< ["']?([^\s"']+)""",
        if_value=is_literal,
    ),
    pattern_rule(
        "secret",
        example='Content-Disposition: form-data; name="password"⏎⏎«‹name›»',
        prefilter="form-data; name",
        pattern=r'(?i)form-data; name="\w*(?:password|secret|token|api_?key)"\n\n(\S+)',
        if_value=is_literal,
    ),
    # A line of curl's cookie jar.
    pattern_rule(
        "secret",
        example="example.com⇥FALSE⇥/⇥TRUE⇥0⇥visit⇥«‹name›»",
        prefilter=r"\t(?:true|false)\t",
        pattern=r"\t(?:TRUE|FALSE)\t\d+\t\S+\t(\S{8,})",
    ),
    # A dialogue with an FTP, mail or Redis server.
    pattern_rule(
        "secret",
        example="> PASS «‹pw›»",
        prefilter="> pass |auth (?:plain|login|xoauth2) |acl setuser",
        pattern=r"""(?:> PASS |AUTH (?:PLAIN|LOGIN|XOAUTH2) |(?i:acl setuser) [^\n>]*>)([^\s"']+)""",
        if_value=is_credential,
    ),
    # A line of .pgpass.
    pattern_rule(
        "secret",
        example="db:5432:shop:app:«‹name›»",
        prefilter=r":(?:[56]\d\d\d|\*):[a-z*]",
        pattern=r"""(?m)(?:^|[\s"'`])[a-z*][\w.*-]*:(?:[56]\d{3}|\*):[a-z*][\w-]*:[\w.-]+:([^\s"'`]+)(?:["'`]|$)""",
    ),
]
