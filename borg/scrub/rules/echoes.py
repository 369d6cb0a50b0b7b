"""Secrets that an error repeats: a value that a validator refused, or a piece of a mistyped database URL."""

from collections.abc import Iterator

from borg.scrub.engine import Match, Regex, Rule, Span, any_of, before, line_end, pattern_rule
from borg.scrub.judge import is_credential, is_literal, is_placeholder, is_strong
from borg.scrub.names import NAME_PART, Level, level
from borg.scrub.rules.secret_files import is_plain_setting, is_secret_setting
from borg.scrub.words import NOT_VALUES, is_common

_QUOTED = r"""b?(?:'((?:[^'\\\n]|\\.)+)'|"((?:[^"\\\n]|\\.)+)"|`([^`\n]+)`)"""

# How validators quote a value: a pattern whose groups hold it, and an example.
REFUSED_VALUES = [
    (rf"input_value=(?:{_QUOTED}|(\d+))", "db_password⏎  Too short [input_value='«tuesday»']"),
    (r"rejected value \[([^\n]*?)\](?:;|\s|$)", "on field 'password': rejected value [«tuesday»]; codes"),
    (rf"(?i:value)(?: was| is| of)?:? \(?{_QUOTED}", '"password" with value "«tuesday»" fails to match'),
    (
        rf"""\b(?i:(?:rejected|attempted|invalid)_?)?(?i:value|input|received|given|data)["']?[:=] ?{_QUOTED}""",
        "{ value: '«tuesday»', msg: 'Too short', path: 'password' }",
    ),
    (
        rf"(?:\b|\B!)(?i:got|received|given|found|provided|supplied|converting|parsing"
        rf"|string|!str|entry|invalid argument|convert the|not|but was|too (?:short|long|weak)):? {_QUOTED}",
        "API_KEY must be 32 characters long, got '«tuesday»'",
    ),
    (
        r"\b(?i:got|received|given|value)(?: was)?: ([^\s\"'`]*[^\s\"'`,.)])",
        "JWT_SECRET is too short (received: «tuesday»)",
    ),
    (
        rf"(?:^|\n *|: |(?i:password|secret|key|token|value) ){_QUOTED} "
        r"(?:is (?:not|too|invalid|shorter|longer)|does not match|doesn't match|must |fail)",
        "Invalid value for '--api-key': '«tuesday»' is not a valid UUID",
    ),
    (
        r"(?i:invalid|rejected|attempted)_?[vV]alue(?:=|: )([^\s,}\"']+)",
        "{propertyPath=password, invalidValue=«tuesday»}",
    ),
    (rf"{_QUOTED} \(\w+\) (?:has|is) ", '"«tuesday»" (String) has invalid type for :password'),
    (
        rf"Received type \w+ \((?:{_QUOTED}|(\d+))\)",
        'The "password" argument must be of type string. Received type number («48291375»)',
    ),
    (rf"\({_QUOTED} (?:doesn't|given)\)", "'password' must match regex '^[A-Z]' ('«tuesday»' doesn't)"),
    (r"Path `\w+` \(`([^`\n]+)`", "Path `password` (`«tuesday»`) is shorter than the minimum"),
    (r"\)=\(([^\n]+?)\) (?:already|is not)", "Key (api_key)=(«tuesday») already exists."),
    (rf"On instance\S+:\s+{_QUOTED}", "On instance['password']:⏎    '«tuesday»'"),
]
_REFUSED_VALUE = Regex(any_of(REFUSED_VALUES))
_NAME = Regex(rf"(?i)[\w-]*(?:{NAME_PART})[\w-]*(?: key\b)?|[a-z]+ key\b")
_COMPLAINTS = (
    *b"valid error must should expected fail reject match exists duplicate short long weak constraint".split(),
    *(b"too small", b"too big", b"input_value", b"malformed", b"cannot", b"could not", b"on instance"),
    *(b"converting", b"unable to", b"illegal", b"not allowed"),
)
_TOKEN_FIELD = Regex(r"""--token["' ]|\(token ?\)=""")  # a flag or a column, and so no parser's token
_SCHEMA_PATH = Regex(r"\s*Failed validating [^\n]*")
_FIELD_LINE = Regex(r"""\n[ \t]*["']?(?:path|param|field|property|loc|name|key|propertyName)["']?: ?(?:\[\s*)?[^\n]*""")
# What "expected ..., got ..." names in place of a value: a type or an algorithm.
_TYPE = Regex(
    r"Buffer|Promise|Function|Symbol|Date|Number|Array|Long|Double|"
    r"number|array|float|dict|list|map|bcrypt|scrypt|argon2\w*|[HRE]S\d+|&?(?:[A-Z][a-z]+){2,}|.*\w[<\[][&\w].*[>\]]"
)


def _refused_values(data: bytes) -> Iterator[Span]:
    if not _has_complaint(data):
        return
    for match in _REFUSED_VALUE.all(data):
        start, end = match.span(match.lastindex)
        value = data[start:end]
        if is_placeholder(value) or value.lower() in NOT_VALUES or _TYPE.fits(value):
            continue
        context = _context(data, match, start, end)
        if _has_complaint(context) and _is_refused_secret(value, context):
            yield start, end, "secret"


def _has_complaint(text: bytes) -> bool:
    return any(map(text.lower().__contains__, _COMPLAINTS))


def _context(data: bytes, match: Match, start: int, end: int) -> bytes:
    """The value's line without the value, and the lines nearby in which validators name the field."""
    head, stop = before(data, start, 240), line_end(data, end, 240)
    lines = [before(data, match.start(), 240), data[match.start() : start], data[end:stop]]
    line_start = start - len(head)
    if head.startswith((b" ", b"\t")) and line_start:
        lines.append(before(data, line_start - 1, 120))
    if schema_path := _SCHEMA_PATH.at(data, stop, stop + 240):
        lines.append(schema_path[0])
    if head.lstrip(b" \t\"'").lower().startswith((b"value", b"input", b"received", b"rejected", b"attempted")):
        # One field a line: the rest of the object names the field.
        opening = data.rfind(b"{", max(start - 400, 0), start)
        closing = data.find(b"}", end, end + 400)
        if opening >= 0 and closing >= 0:
            lines += [field[0] + b" invalid" for field in _FIELD_LINE.all(data, opening, closing)]
    return b" ".join(lines)


def _is_refused_secret(value: bytes, context: bytes) -> bool:
    if level(value) >= Level.LIKELY and not is_credential(value):  # the field's name, not its value
        return False
    names = [name[0].replace(b" ", b"_") for name in _NAME.all(context.replace(b"[REDACTED:secret]", b""))]
    strongest = max(map(level, names), default=Level.NEVER)
    if strongest == Level.PASSWORD and (b"input_value" in context or b"rejected value" in context):
        return is_literal(value)  # These always quote the input, be it `admin`.
    if strongest >= Level.SECRET or _TOKEN_FIELD.search(context):
        return is_literal(value) and not is_common(value) and not (value.isdigit() and len(value) < 4)
    if b"extra_forbidden" in context:  # Pydantic repeats each line of .env for which it has no field.
        return not is_plain_setting(context.split()[-1], value)
    return is_credential(value) if strongest == Level.LIKELY else b"input_value" in context and is_strong(value)


_INPUT_DICT = Regex(r"input_value=\{([^\n]*?)\}, input_type")
# The middle of a long dictionary is cut out, and the name of the last value may go with it.
_DICT_VALUE = Regex(r"(?:'(\w+)'|\.\.\.\w*'): '([^']*[^'.])(?:\.\.\.[^']*)?'|\.\.\.([^']+)'(?:,|$)")


def _settings_dumps(data: bytes) -> Iterator[Span]:
    """When one setting is missing, Pydantic prints all the others."""
    is_settings = b"Settings\n" in data or b"Config\n" in data
    for dump in _INPUT_DICT.all(data):
        for entry in _DICT_VALUE.all(dump[1]):
            value = entry[entry.lastindex]
            if is_credential(value) or (is_settings and is_secret_setting(entry[1] or b"", value)):
                start, end = entry.span(entry.lastindex)
                yield dump.start(1) + start, dump.start(1) + end, "secret"


_SCHEME = r"(?:po[st]+g[a-z]*|psql|pg|m[ys]+ql2?|maria(?:db)?|mongo(?:db)?|rediss?|amqps?|sqlserver)"
_DATABASE_URL = Regex(
    rf"""(?i)\b{_SCHEME}(?:\+\w+)?(?:[:;]+ ?[/\\]+ ?/?|//+|:)"""
    r"""((?:[^\s"'`<>]| @|[:@] \b)+(?: [^\s"'`<>@]+@[\w.-]+[:/])?)"""
)
_PORT_AND_REST = Regex(r"\d{1,5}(?:[/?,;)\]:.].*)?|(?i:port)\b.*")
_REDIS_LOGIN = Regex(r"rediss?://([^:/@]+)@")  # Without a colon, this is the password and not a user.
_COLON = Regex(":")
_MISTYPED_COLON = Regex(r"(?::+|[;,/@|= ]) ?")
_USER = Regex(r"[\w-]*")
_HOST_AT_END = Regex(
    r"[/:#.]?(?:localhost|127\.0\.0\.1)\b|[/:#][\w.-]+:\d{2,5}\b|[/:#][\w-]+(?:\.[\w-]+)+(?:/|$)|/\w*(?:\?|$)"
)


def _mistyped_urls(data: bytes) -> Iterator[Span]:
    for url in _DATABASE_URL.all(data):
        rest = url[1]
        if b"[REDACTED:" in rest:
            continue
        has_slashes = data[url.start(1) - 1] in b"/\\ "
        login = _REDIS_LOGIN.at(url[0])
        if login and is_literal(login[1]) and not is_common(login[1]):
            yield url.start() + login.start(1), url.start() + login.end(1), "secret"
        for start, end in (
            _passwords_with_at(rest, has_slashes) if b"@" in rest else _password_without_at(rest, has_slashes)
        ):
            if is_literal(rest[start:end]):
                yield url.start(1) + start, url.start(1) + end, "secret"


def _passwords_with_at(rest: bytes, has_slashes: bool) -> Iterator[tuple[int, int]]:
    """In `rest`, the URL after its scheme: app:x@db, app;x@db, app@x:db, app@x@db or db:5432@app:x."""
    login, _, host = rest.partition(b"?")[0].rpartition(b"@")
    separator = (_MISTYPED_COLON if has_slashes else _COLON).search(login)
    if separator and not _PORT_AND_REST.fits(login[separator.end() :]) and not host.startswith(b"sha256:"):
        password = login[separator.end() :].rstrip()
        is_slip_for_colon = separator[0][:1] in b";,|= " and b"=" not in password  # but not db;user=ann@corp
        if separator[0].startswith(b":") or is_slip_for_colon or is_credential(password):
            yield separator.end(), separator.end() + len(password)
        return
    position = len(login) + 1
    for part in host.partition(b"/")[0].split(b":") if has_slashes else ():
        if is_strong(part):
            yield position, position + len(part)
        position += len(part) + 1


def _password_without_at(rest: bytes, has_slashes: bool) -> Iterator[tuple[int, int]]:
    """Where the port should be, something else stands: app:x/db, app:x:db:5432 or app:xlocalhost."""
    user, colon, tail = rest.partition(b":")
    if not has_slashes or not colon or not _USER.fits(user):
        return
    if _PORT_AND_REST.fits(tail) or tail.startswith((b" ", b"$", b"{", b"/")):
        return
    password = tail[: _HOST_AT_END.next_start(tail, 0, len(tail))].rstrip(b".,;:)")
    if len(password) > 5 and not is_common(password):
        yield len(user) + 1, len(user) + 1 + len(password)


def _is_password(value: bytes) -> bool:
    return is_credential(value) and not value[:4].isdigit()


def _is_password_for_port(value: bytes) -> bool:
    """A word is one too, unless it is a placeholder for the port or another part of an address."""
    is_word = len(value) > 5 and value.isalpha() and not is_common(value)
    return _is_password(value) or (is_word and not _PART_OF_ADDRESS.search(value))


_PART_OF_ADDRESS = Regex(rf"(?i)port|host|db|{_SCHEME}")

RULES = [
    pattern_rule(
        "secret",
        example="DATABASE_URL=//app:«‹name›»@db/shop",
        prefilter=r"(?:[^:]//|[^a-z0-9]://|\w:/)\w+:",
        pattern=r"""(?:[\s"'=]:?//|\w;?//|\w:/)[\w.-]+:([^\s/"']+)@[\w-]""",
        if_value=is_literal,
        if_context=lambda data, _, end: not data.startswith(b"@sha256:", end),
    ),
    pattern_rule(
        "secret",
        example="Enter a secret value: … «tuesday»",
        prefilter=r"(?:enter|paste) [\w ]*secret",
        pattern=r"(?i:(?:enter|paste) (?:a|the|your) secret(?: value)?): (?:\xe2\x80[\xa6\xba] )?(\S+)(?:\n|$)",
        if_value=is_literal,
    ),
    Rule("input_value|" + NAME_PART, _refused_values, example=REFUSED_VALUES[0][1]),
    Rule(
        "input_value=",
        _settings_dumps,
        example="Settings⏎db⏎  Field required [input_value={'maps': '«tuesday»'}, input_type=dict]",
    ),
    pattern_rule(
        "secret",
        example=r"Invalid header value b'«‹pw›»\n'",
        prefilter="header value",
        pattern=r"""header value:? b?["'](?:\w+ )?([^\s"'\\]+)""",
        if_value=_is_password,
    ),
    Rule(rf"\b{_SCHEME}(?:\+\w+)?(?:[:;]\S|: /|//)", _mistyped_urls, example="postgres//app:«‹name›»@db/shop"),
    pattern_rule(
        "secret",
        example="Could not parse URL from string 'app:«‹pw›»@db/shop'",
        prefilter=r":\S+@[\w.-]+/",
        pattern=r"""(?:^|[\s"'=(]/*)[\w.-]+:([^\s/"'][^\s"']*)@[\w.-]+/\w""",
        if_value=_is_password,
    ),
    pattern_rule(
        "secret",
        example="Input should be a valid URL [input_value='app:«tuesday»@db']",
        prefilter=r"""["'=]\w+:\w+@""",
        pattern=r"""(?i)(?:url|uri|dsn)[^\n]{0,80}?["'=](?:[\w.-]+):(\w+)@[a-z][\w-]*(?::\d+)?(?:["'/]|$)""",
        if_value=lambda value: is_literal(value) and not is_common(value),
        if_context=lambda data, start, _: not data.endswith((b"mailto:", b"npm:", b"jsr:", b"sip:"), 0, start),
    ),
    pattern_rule(
        "secret",
        example="mongodb://app:<«tuesday»>@db",  # the brackets of a template, left around the real password
        prefilter=r"[>\]]@",
        pattern=r"://[\w.-]+:[<\[]([\w!#%*^-]+)[>\]]@",
        if_value=lambda value: not (_NAME.search(value) or is_common(value) or is_placeholder(value)),
    ),
    # A URL parser takes the password for the port or the host when the @ is missing, or is part of the password.
    pattern_rule(
        "secret",
        example="Port could not be cast to integer value as '«‹pw›»'",
        prefilter="integer value |invalid port",
        pattern=r"""(?:integer value as |invalid port(?: number)?:? )["']:?([^\s"']+)"""
        r"""|invalid integer value "([^"\s]+)" for connection option "port\"""",
        if_value=_is_password_for_port,
    ),
    pattern_rule(
        "secret",
        example="invalid literal for int() with base 10: '«‹pw›»'",
        prefilter="with base 10",
        pattern=r"with base 10: '([^\s'@]+)",
        if_value=is_strong,
    ),
    pattern_rule(
        "secret",
        example='could not translate host name "«‹name›»@db" to address',
        prefilter="host name |server on |enotfound |lookup ",
        pattern=r"""(?:translate host name "|MySQL server on '|ENOTFOUND |dial tcp: lookup )([^\s"']+)@[\w.-]+""",
    ),
]
