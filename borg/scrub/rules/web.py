"""Credentials in URLs and HTTP headers."""

from __future__ import annotations

from collections.abc import Iterator

from borg.scrub.engine import USER, Regex, Rule, Span, any_of, before, pattern_rule, span_of
from borg.scrub.judge import is_credential, is_literal
from borg.scrub.randomness import has_digit, is_opaque
from borg.scrub.words import is_common, is_prose

_URL = Regex(r"://((?:[^\s\"'<>:]|:[^\s/]|:/[^\s/]|[\"'<>][^\s,:;)\]}])*@[^\s\"'<>,]*)")
_PORT = Regex(r"\d{1,5}(?:[/?,\"']|#/|$)")
_DATABASE = Regex(r"(?:postgres\w*|mysql|mariadb|redis|mongodb|amqp)[\w+]*://$")
_HOST = Regex(r"@(?:(?:[\w-]+\.)+[\w-]+(?::\d+)?|[\w-]+:\d+|localhost|\[[\w:-]+\](?::\d+)?)(?:[/?;)]|$)")


def _is_database_login(data: bytes, start: int, tail: bytes) -> bool:
    """postgres://app:123/abc@db: what looks like a port and a path is a password, as such paths hold no @."""
    return _DATABASE.search(before(data, start, 24)) is not None and b"=" not in tail.partition(b"@")[0]


def _url_logins(data: bytes) -> Iterator[Span]:
    for match in _URL.all(data):
        start = match.start(1)
        user, _, tail = match[1].partition(b":")
        if user.startswith(b"["):
            continue
        is_port = _PORT.at(tail) and not _is_database_login(data, start, tail)
        if b"@" in tail and b"/" not in user and not is_port:
            yield from _user_and_password(start, user, tail)
        elif b"@" in user:
            yield from _user_alone(data, start, user.partition(b"@")[0])


def _user_and_password(start: int, user: bytes, tail: bytes) -> Iterator[Span]:
    # The password may hold @, / and #, so it runs to the first real host or else to the last @.
    host = _HOST.search(tail)
    password = tail[: host.start() if host else tail.rindex(b"@")]
    user_end = start + len(user)
    if is_literal(password) and not tail.startswith(b"@sha256:", len(password)):
        yield user_end + 1, user_end + 1 + len(password), "secret"
    if b"@" in user:
        yield start, user_end, "email"
    elif is_opaque(user):
        yield start, user_end, "secret"


def _user_alone(data: bytes, start: int, user: bytes) -> Iterator[Span]:
    """With no password, what stands before the @ is a token or an account's name."""
    if b"/" in user or not is_literal(user):
        return
    if is_opaque(user) or (len(user) > 11 and is_credential(user)):
        yield start, start + len(user), "secret"
    elif not is_common(user) and data.endswith((b"ssh://", b"ftp://", b"https://"), 0, start):
        yield start, start + len(user), USER


_AUTHORIZATION = Regex(
    r"""(?i)authorization["']?\]?(?: ?(?:=>|[:=,]) *)\[?(?:[bf]?["'`])?(?:([a-z][\w-]{1,18}) +)?([^\s"'`,;)\\]+)"""
)


def _authorization(data: bytes) -> Iterator[Span]:
    for match in _AUTHORIZATION.all(data):
        scheme, text = (match[1] or b"").lower(), match[2]
        if text.count(b"]") > text.count(b"["):
            text = text.rstrip(b"]")
        if match[1] and is_credential(match[1]) and not scheme.startswith((b"aws4", b"oauth")):
            yield span_of(match, 1, "secret")
        elif scheme in (b"bearer", b"basic", b"token", b"apikey", b"bot", b"negotiate", b"ntlm"):
            if is_literal(text) and not is_prose(text) and not (text.isupper() and not has_digit(text)):
                yield match.start(2), match.start(2) + len(text), "secret"
        elif is_credential(text):
            yield match.start(2), match.start(2) + len(text), "secret"


_COOKIES = Regex(
    r"""(?i)(?:cookies?["']?\]? ?(?:=>|[:=,]) ?\[?b?|--cookie[ =]| -b )["']?"""
    r"""((?:[^\s=;"']+=(?:"[^"\s]*"|[^\s;"']*);? ?|(?:secure|httponly); ?)+)"""
)
_COOKIE = Regex(r"""([^\s=;]+)="?([^\s;"\\]+)""")
_COOKIE_JAR = Regex(r"""(?i)cookies["']? ?[:=] ?\{([^{}\n]*)""")
_JAR_VALUE = Regex(r""": ?["']([^"']{8,})""")
_COOKIE_ATTRIBUTES = (b"path", b"domain", b"expires", b"max-age", b"samesite", b"priority")


def _cookies(data: bytes) -> Iterator[Span]:
    for jar in _COOKIE_JAR.all(data):
        yield from (span_of(entry, 1, "secret") for entry in _JAR_VALUE.all(data, *jar.span(1)) if is_literal(entry[1]))
    for header in _COOKIES.all(data):
        for cookie in _COOKIE.all(data, *header.span(1)):
            text = cookie[2]
            is_setting = len(text) < 6 or (len(text) < 8 and text.isalpha())  # theme=dark
            if cookie[1].lower() not in _COOKIE_ATTRIBUTES and not is_setting and is_literal(text):
                yield span_of(cookie, 2, "secret")


def _is_password(value: bytes) -> bool:
    return is_literal(value) and not value.isdigit()


# Whoever has a webhook's address can post to it. Each row is the start of one, a word in it, and an example.
WEBHOOKS = [
    (r"hooks\.slack\.com/\w+", "hook", "hooks.slack.com/services/«T0A/B0B/‹name›»"),
    (r"discord(?:app)?\.com/api/(?:v\d+/)?webhooks", "hook", "discord.com/api/webhooks/«‹d 9›/‹name›»"),
    (r"office\.com/webhook\w*", "hook", "office.com/webhookb2/«‹uuid›»"),
    (r"hooks\.zapier\.com/hooks/catch", "hook", "hooks.zapier.com/hooks/catch/«‹d 7›/‹name›»"),
    (r"hc-ping\.com", r"ping\.com", "hc-ping.com/«‹uuid›»"),
    (r"/trigger/\w+/with/key", "/trigger/", "maker.ifttt.com/trigger/built/with/key/«‹name›‹name›»"),
]

RULES = [
    Rule(r"[^\s]@[\w\[]", _url_logins, example="postgres://app:«‹name›»@db/shop"),
    Rule("authorization", _authorization, example="Authorization: Bearer «‹name›»"),
    Rule(r"cookie| -b ", _cookies, example="Cookie: theme=dark; visit=«‹name›»"),
    pattern_rule(
        "secret",
        example="sent Basic «‹pw›»",
        prefilter="bearer |basic ",
        pattern=r"\b(?:[Bb]earer|Basic) ([\w.~+/-]{8,}=*)",
        if_value=is_credential,
    ),
    pattern_rule(
        "secret",
        example='Digest username="app", response="«‹hex 32›»"',
        prefilter="response=",
        pattern=r'Digest [^\n]*?response="?([0-9a-f]{32,})',
    ),
    pattern_rule(
        "secret",
        example="app:«‹name›»@tcp(db:3306)/shop",
        prefilter=r"@(?:tcp\(|unix\(|[\w.-]+:\d)",
        pattern=r"""(?:^|[\s"'=(])[\w.-]+:([^\s/"'][^\s"']*)@(?:tcp\(|unix\(|[\w.-]+:\d{2,5}(?:[/\s"']|$))""",
        if_value=_is_password,
    ),
    pattern_rule(
        "secret",
        example="smtp://app:«‹name› ‹name›»@mail:587",
        prefilter="[a-z] [a-z]+@",
        pattern=r"://[\w.%@-]+:([a-z]+(?: [a-z]+){1,5})@[\w-]+[.:]",
    ),
    pattern_rule(
        "token",
        example=WEBHOOKS[0][2],
        prefilter=any_of(WEBHOOKS, 1),
        pattern=rf"(?:{any_of(WEBHOOKS)})/([\w@/-]{{12,}})",
    ),
    pattern_rule(
        "token",
        example="GET /reset/«‹hex 32›»",
        prefilter="hook|/(?:token|key|reset|invite|verify|confirm)",
        pattern=r"(?i)(?:://|GET |POST )\S*?(?:hook|/(?:token|key|reset|invite|verify|confirm))\S*?/([\w-]{20,})",
        if_value=is_opaque,
    ),
    # Hosted blockchain nodes take the key as the path.
    pattern_rule(
        "token",
        example="https://mainnet.example.com/v3/«‹hex 32›»",
        prefilter=r"/v\d/[0-9a-f][0-9a-f][0-9a-f]|quiknode",
        pattern=r"(?:https|wss)://[\w.-]+(?:/(?:ws/)?v\d|quiknode\.pro)/([0-9a-f]{32,}|[0-9A-F]{32,})\b",
    ),
    pattern_rule(
        "token",
        example="rtmp://live.example.com/app/«‹name›-‹name›»",
        prefilter="rtmps?:",
        pattern=r"rtmps?://[\w.:-]+/\w+/([\w-]{16,})",
    ),
    pattern_rule(
        "secret",
        example="/callback?code=«‹hex 20›»",
        prefilter="[?&](?:code|ticket|hmac|appid)=",
        pattern=r"[?&](?:code|ticket|hmac|appid)=([\w%./=+-]{16,})",
        if_value=is_opaque,
    ),
]
