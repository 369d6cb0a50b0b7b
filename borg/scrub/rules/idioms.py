"""Places where a secret stands by convention, with no name directly before it."""

from __future__ import annotations

from collections.abc import Iterator

from borg.scrub.engine import Regex, Rule, Span, before, rule, span_of
from borg.scrub.judge import is_credential, is_literal, is_strong
from borg.scrub.rules.values import indented

_SECRET_KIND = Regex(r"""kind["']?: ?["']?Secret\b|\bstringData["']?:|patch secrets? """)
_SECRET_DATA = Regex(r"""(?m)^[\s+-]*(?:data|stringData):$|["'](?:data|stringData)["']: ?\{([^{}]*)""")
_JSON_ENTRY = Regex(r"""["']: ?["']([^"']+)""")


def _kubernetes_secret(data: bytes) -> Iterator[Span]:
    """In a Secret every value is one, whatever its name."""
    if not _SECRET_KIND.search(data):
        return
    done = 0
    for section in _SECRET_DATA.all(data):
        if section[1] is not None:
            yield from (span_of(entry, 1, "secret") for entry in _JSON_ENTRY.all(data, *section.span(1)))
        elif section.end() > done:
            for begin, done in indented(data, section.end()):
                key, colon, text = data[begin:done].partition(b": ")
                if is_literal(text.strip(b"\"'")) if colon else not key.endswith(b":"):
                    yield done - len(text or key), done, "secret"


def _literal(data: bytes, start: int, end: int) -> bool:
    return is_literal(data[start:end])


def _credential(data: bytes, start: int, end: int) -> bool:
    return is_credential(data[start:end])


def _in_sql(data: bytes, start: int, end: int) -> bool:
    """Alembic "can't locate revision identified by 'ae1027a6acf'"."""
    head = before(data, start, 200)
    return is_literal(data[start:end]) and (not head[:-1].endswith(b"identified by ") or bool(_ACCOUNT.search(head)))


_PASSWORD_LINE = Regex(r"(?i).*(?:passw(?:or)?d|_pass\b).*(?:\n.*)?")
_WORD = Regex(r"""[^\s"'`,]+""")
_NAME = Regex(r"[@$#&*]?[a-z]*(?:[A-Z]+[a-z]{2,}|[A-Z][a-z]?\d|[A-Z]{3,}|[VvXx]?\d+|_[A-Za-z]*)+|.*[@_].*\d")


def _near_password(data: bytes) -> Iterator[Span]:
    """In syntax that no other rule knows, a word that can hardly be anything else: `passwd <<< Hunter42xQ`."""
    for lines in _PASSWORD_LINE.all(data):
        for word in _WORD.all(data, *lines.span()):
            if 8 < len(word[0]) < 20 and is_strong(word[0]) and not _NAME.fits(word[0]):
                yield span_of(word, 0, "secret")


_ACCOUNT = Regex(r"(?i)\b(?:user|role|grant)\b|@|^\W*identified")
_PASSWORD_ABROAD = "密码|密碼|密钥|パスワード|비밀번호|пароль|Пароль|رمز عبور|گذرواژه|ot de passe|ontraseña|hasło"

RULES = [
    rule("secret", r"\nuser ", r"(?s)\bl?ftp .*?\nuser [\w.@-]+ ([^\s]+)", _credential),
    Rule(r"kind\W+secret|stringdata|patch secret", _kubernetes_secret),
    rule("secret", _PASSWORD_ABROAD, rf"""(?:{_PASSWORD_ABROAD})["']? ?(?::|=|：|是|为|は) ?["']?([!#-&(-~]+)""",
         _literal),
    Rule(r"passw|_pass\b", _near_password),
    # Jenkins and others announce a password and print it on a line of its own.
    rule("secret", r"following (?:password|token)", r"following (?:password|token)[^\n]*:\s+(\S+)", _credential),
    rule("secret", r"snmp-server|signature-?\d*: sha|protocol: ",
         r"snmp-server community (\S+)|(?i:signature-?\d*: sha\d+=|websocket-protocol: \w*(?:token|bearer), )(\S+)"),
    # log in as admin / x
    rule("secret", r"\b(?:admin|root) ?[/:]",
         r"(?i:log ?in|sign in|credentials?)[^\n]{0,24} (?:admin|root) ?[/:] ?([^\s,;]+)", _credential),
    # use x as the password
    rule("secret", r" (?:as|is) (?:the|my|your|our) ",
         r"""(?i)["'`]?([^\s"'`]+)["'`]? (?:as|is) (?:the|my|your|our) (?:\w+ )?(?:password|token|secret|api key)""",
         _credential),
    rule("secret", r" code(?: is|:) \d",
         r"(?i)(?:verification|security|login|one-time|2fa|mfa|otp) code(?: is|:) (\d{4,8})\b"),
    # ALTER USER app IDENTIFIED WITH mysql_native_password BY 'x'    SET PASSWORD FOR app = PASSWORD('x')
    rule("secret", r"identified |set password|password\('",
         r"""(?i:identified (?:with \w+ )?(?:by|as) |set password for \S+ ?= ?)(?:'([^'\n]+)|"([^"\n]+))"""
         r"""|IDENTIFIED BY ([^\s'";]+)|\bPASSWORD\('([^'\n]+)""", _in_sql),
    rule("secret", r"pragma (?:re)?key|<<< ",
         r"""(?i:pragma (?:re)?key ?= ?)["']([^"'\n]+)|(?:-stdin|-token|passwd|sudo -S)[^\n<]* <<< ["']?([^\s"']+)""",
         _literal),
    # A field of a multipart form
    rule("secret", "form-data; name",
         r"""(?i)form-data; name="\w*(?:password|secret|token|api_?key)"\n\n(\S+)""", _literal),
    # A line of curl's cookie jar
    rule("secret", r"\t(?:true|false)\t", r"\t(?:TRUE|FALSE)\t\d+\t\S+\t(\S{8,})"),
    # A dialogue with an FTP, mail or Redis server
    rule("secret", r"> pass |auth (?:plain|login|xoauth2) |acl setuser",
         r"(?:> PASS |AUTH (?:PLAIN|LOGIN|XOAUTH2) |(?i:acl setuser) [^\n>]*>)([^\s\"']+)", _credential),
    # A line of .pgpass: host:5432:database:user:password
    rule("secret", r":(?:[56]\d\d\d|\*):[a-z*]",
         r"""(?m)(?:^|[\s"'`])[a-z*][\w.*-]*:(?:[56]\d{3}|\*):[a-z*][\w-]*:[\w.-]+:([^\s"'`]+)(?:["'`]|$)"""),
]  # fmt: skip
