"""Secrets on command lines: finds the lines that are worth parsing, and has patterns for what is not shell syntax."""

from collections.abc import Iterable, Iterator
from itertools import pairwise

from borg.scrub.engine import Regex, Rule, Span, before, line_end, occurrences, pattern_rule, span_of
from borg.scrub.judge import is_credential, is_literal, is_unusual_literal
from borg.scrub.names import Level, level
from borg.scrub.randomness import UUID
from borg.scrub.rules.programs import USAGES, USAGES_BY_KEYWORD, Usage
from borg.scrub.rules.secret_files import SETTINGS_FILES, SETTINGS_VARIABLE, VALUE_FILES, is_secret_file
from borg.scrub.words import is_common, may_end_sentence, word_set

_FILE_WORDS = "|".join(
    [SETTINGS_VARIABLE, *sorted({word.replace(".", r"\.") for _, word, _ in SETTINGS_FILES + VALUE_FILES})]
)
_WRITERS = r"\b(?:tee|sponge|ac|save|g?sed|perl|yq) |-content |out-file "
_WRITE_TO_SECRET_FILE = Regex(rf"""(?i)(?:>[!|]? *(?:\S*|["'][^"'\n]*)|(?:{_WRITERS})[^\n]*)(?:{_FILE_WORDS})""")
# Lowers the case, and turns all that is no part of a word or a flag into spaces.
_ONLY_WORDS = bytes(
    code if code < 128 and (chr(code).isalnum() or code in b"-_") else 32 for code in range(256)
).lower()
_ONLY_PATHS = bytes.maketrans(b"<>|;&()\"'`,", b" " * 11)
_KEYWORDS = frozenset(USAGES_BY_KEYWORD)
# Most usages need a flag or a pipe. The others are known by their keywords.
_NEED_NO_FLAG = "|".join(
    sorted({word.decode() for usage in USAGES if not usage.needs_flag_or_pipe for word in usage.keywords})
)
_SIGN_OF_A_COMMAND = rf"""[\s"'\\]-["']?[-a-z#]|\||<<|\b(?:{_NEED_NO_FLAG})\b"""
_MAX_COMMAND_BYTES = 2048  # on either side of the line


def _program_secrets(data: bytes) -> Iterable[Span]:
    """Parsing is slow, so it is left for texts that have all the words of some usage."""
    spaced = data.replace(b"://", b"___").translate(_ONLY_WORDS)
    keywords = _KEYWORDS.intersection(spaced.split())
    positions = [position for keyword in keywords for position in _possible_uses(data, spaced, keyword)]
    return _parse_lines(data, positions) if positions else ()


def _possible_uses(data: bytes, spaced: bytes, keyword: bytes) -> Iterator[int]:
    checked_up_to = 0
    for position in occurrences(b" " + spaced + b" ", b" " + keyword + b" "):
        if position >= checked_up_to:
            checked_up_to = line_end(data, position)
            start, end = _command_bounds(data, position)
            words = set(spaced[position:end].split())
            if any(_may_be_used(usage, data[start:end], words) for usage in USAGES_BY_KEYWORD[keyword]):
                yield position


def _command_bounds(data: bytes, position: int) -> tuple[int, int]:
    """What a command at `position` can take up: its line and, if that may be continued, the text around it."""
    start = position - len(before(data, position, _MAX_COMMAND_BYTES))
    end = line_end(data, position)
    line = data[start:end].strip()
    if line.endswith((b"\\", b"`", b"^", b",")) or line.startswith(b"- ") or data.endswith((b"|\n", b"\\\n"), 0, start):
        return max(start - _MAX_COMMAND_BYTES, 0), end + _MAX_COMMAND_BYTES
    return start, end


def _may_be_used(usage: Usage, data: bytes, words: set[bytes]) -> bool:
    if any(words.isdisjoint(step) for step in usage.subcommand):
        return False
    if usage.needs and not usage.needs.search(data):
        return False
    if usage.operands or usage.assignments or (usage.stdin and (b"|" in data or b"<<" in data)):
        return True
    if b"-" not in data and usage.has_only_dashed_flags:
        return False
    unquoted = b" " + data.replace(b",", b" ").replace(b"\t", b" ").replace(b"\n", b" ").translate(None, b"\"'\\`")
    flags = (*usage.flags, *usage.attached, *usage.pairs, b"--pass")
    without_switches = unquoted.translate(None, usage.switches)  # -sSu becomes -u
    return any(
        b" " + flag in without_switches or (len(flag) > 2 and flag.lower() in unquoted.lower()) for flag in flags
    )


def _written_secrets(data: bytes) -> Iterator[Span]:
    positions = []
    for write in _WRITE_TO_SECRET_FILE.all(data):
        words = data[write.start() : line_end(data, write.end(), 200)].translate(_ONLY_PATHS).split()
        if any(is_secret_file(word.rstrip(b".")) for word in words):
            positions.append(write.start())
    return _parse_lines(data, positions)


def _parse_lines(data: bytes, positions: list[int]) -> Iterator[Span]:
    if positions:
        from borg.scrub.rules.command_lines import secrets_in_lines  # Most hooks never need the parser.

        yield from ((start, end, "secret") for start, end in secrets_in_lines(data, positions))


def _is_password(value: bytes) -> bool:
    is_port = value.translate(None, b".:-/tcpud").isdigit()
    return is_credential(value) and not value.startswith(b"-") and not is_port


_COMMAND_GOES_ON = Regex(r"""["']?(?:$|\n|@| *[;&|]| +[-/])""")


def _is_argument(data: bytes, start: int, end: int) -> bool:
    """Whether a word is a value. One that ends as prose does is a value if no sentence goes on after it."""
    value = data[start:end]
    if is_unusual_literal(value):
        return True
    is_word = value.isalpha() and is_literal(value) and not may_end_sentence(value)
    return is_word and bool(_COMMAND_GOES_ON.at(data, end))


# These take a port, a priority, a profile or nothing after -p or -P.
_OTHER_USE_OF_P = word_set("""
    journalctl systemctl systemd-run ps top pgrep pkill lsof ss netstat sar strace nmap nc rsync cp diff patch tar sort
    git mvn mvnw gradle gradlew cargo pip conda pytest psql pg_dump pg_restore docker-compose compose mkdir mktemp
    npm npx pnpm yarn tsc go find gcc clang make
""")
_ASKS_AFTER_P = word_set("mysql mysqldump mariadb")  # What follows `-p ` is a database, or a password by mistake.
_COMMAND_START = Regex(r".*(?:[|;&] | (?:exec|run) )")
_SCRIPT_AFTER_U = Regex(r" -u \S+\.(?:py|sh)\b")  # python -u train.py


def _is_login_password(data: bytes, start: int, end: int) -> bool:
    """Whether the value of -p, beside a user's name, is a password."""
    value, line = data[start:end], before(data, start, 240)
    if _is_password(value):
        return True
    earlier = _COMMAND_START.at(line)
    words = set(line[earlier.end() if earlier else 0 :].translate(_ONLY_WORDS).split())
    if not words.isdisjoint(_OTHER_USE_OF_P) or _SCRIPT_AFTER_U.search(line):
        return False
    shortest = 4 if words.isdisjoint(_ASKS_AFTER_P) else 8
    return len(value) >= shortest and value.isalpha() and _is_argument(data, start, end) and not is_common(value)


_CONFIG_COMMAND = r"\w config(?:ure)? (?:set|add|create|update|--[a-z]+) "
_CONFIG_ARGUMENTS = Regex(rf"(?i){_CONFIG_COMMAND}([^\n|;&`]*)")
_ARGUMENT = Regex(r"""'([^'\n]+)'|"([^"\n]+)"|([^\s"']+)""")


def _names_secret(word: bytes) -> bool:
    if b"=" in word or word.lower() == b"user.signingkey":  # git's setting names a public key
        return False
    return word == b"pass" or level(word[-64:]) >= Level.SECRET


def _configured_secrets(data: bytes) -> Iterator[Span]:
    """The word after a secret's name in any program's `config` command."""
    for command in _CONFIG_ARGUMENTS.all(data):
        for name, value in pairwise(_ARGUMENT.all(data, *command.span(1))):
            if _names_secret(name[0]) and _is_argument(data, *value.span(value.lastindex)):
                yield span_of(value, value.lastindex, "secret")


_WORD = r"""(?:'([^'\n]+)'|"([^"\n]+)"|([^\s"'`|;]+))"""
_USER_FLAG = r"(?:-[uU]|--user(?:name)?)[ =]\S+"
_OTHER_FLAGS = r"(?: -[^pP\s]\S*(?: [^\s|;&-]\S*)?)*"

RULES = [
    pattern_rule(
        "secret",
        example="""sops --set '["db"] "«tuesday»"' app.yaml""",
        prefilter="sops ",
        pattern=r"""sops [^\n]*?"\]'? '?"([^"\n]+)""",
        if_context=_is_argument,
    ),
    Rule(_SIGN_OF_A_COMMAND, _program_secrets, example="curl -s -u admin:«‹pw›» localhost"),
    Rule(_FILE_WORDS, _written_secrets, example="echo MAPS=«tuesday» >> .env"),
    pattern_rule(
        "secret",
        example="any-tool -u admin -v -p «‹pw›»",
        prefilter=" -p ",
        pattern=rf" {_USER_FLAG}{_OTHER_FLAGS} -[pP] {_WORD}| -[pP] {_WORD}{_OTHER_FLAGS} {_USER_FLAG}",
        if_context=_is_login_password,
    ),
    pattern_rule(
        "secret",
        example="any-tool -uroot -p«tuesday»",
        prefilter=r" -u ?(?:root|admin|sa) ",
        pattern=rf" -[uU] ?(?:root|admin|sa){_OTHER_FLAGS} -[pP]{_WORD}",
        if_context=_is_login_password,
    ),
    pattern_rule(
        "secret",
        example="any-tool -auth ci:«tuesday»",
        prefilter=r"-(?:auth|creds|credentials) |auth=",
        pattern=r"""(?: --?(?:(?:proxy|basic|src|dest)-)?(?:auth|creds|credentials) |proxyauth=)"""
        r"""["']?[\w.@-]+:([^\s"',/][^\s"',]*)""",
        if_value=lambda value: is_unusual_literal(value) and not is_common(value) and not value.isdigit(),
    ),
    pattern_rule(
        "secret",
        example="any-tool -U CORP/ci%«tuesday»",
        prefilter=r" -u \S+%",
        pattern=r""" -U ["']?[\w./\\@-]+%([^\s"']+)""",
        if_context=_is_argument,
    ),
    pattern_rule(
        "secret",
        example="(echo «monday»; echo «tuesday») | smbpasswd -s ci",
        prefilter=r"[)}] *\|",
        pattern=rf"[({{] *echo {_WORD}(?: *(?:;|&&) *echo {_WORD})?(?:;[^\n|]*| *)[)}}] *\| *(?:sudo )?\w*passwd",
        if_context=_is_argument,
    ),
    pattern_rule(
        "secret",
        example=r'expect "password:"; send "«tuesday»\r"',
        prefilter=r"\bsend(?:line)?[ (]",
        pattern=r"""expect[^\n;]*ass(?:word|phrase)[^\n;]*?[;{\s]+(?:\w+\.)?send(?:line)?[ (](?:-- )?"""
        r"""\\?["']([^\n"'\\]+)""",
        if_value=is_literal,
    ),
    pattern_rule(
        "secret",
        example="ftp -n host <<END⏎user ci «tuesday»⏎END",
        prefilter=r"ftp[ >]",
        pattern=r"(?:ftp [^\n]*<<[^\n]*\n(?:open [^\n]*\n)?|ftp> )(?:quote )?user \S+ (\S+)",
        if_context=_is_argument,
    ),
    pattern_rule(
        "secret",
        example='db.changeUserPassword("app", "«tuesday»")',
        prefilter=r"password\(",
        pattern=r"""(?i)(?:change|set|reset|update)_?user_?password\(["'][\w.@-]+["'], ?["']([^"'\n]+)""",
        if_value=is_literal,
    ),
    pattern_rule(
        "secret",
        example="pt-archiver --source h=db,u=ci,p=«tuesday»",
        prefilter=r",p=",
        pattern=r"""\bu=[\w.-]+(?:,\w=[^\s,]+)*,p=([^\s,"']{4,})""",
        if_value=is_literal,
    ),
    pattern_rule(
        "secret",
        example="etcdctl user add ci:«tuesday»",
        prefilter=r"user add \w+:",
        pattern=r""" user add \w+:([^\s"']+)""",
        if_context=_is_argument,
    ),
    # No row in `programs`, as the word "open" would send most source code to the shell parser's checks.
    pattern_rule(
        "secret",
        example="lftp -e 'open -u ci,«tuesday» host'",
        prefilter="open -u ",
        pattern=r"""open -u ["']?[\w.@-]+,["']?([^\s"']+)""",
        if_value=is_literal,
    ),
    Rule(_CONFIG_COMMAND, _configured_secrets, example="any-tool config set smtp.password «tuesday»"),
    pattern_rule(
        "secret",
        example="mount -t cifs //nas/a /mnt -o user=ci,pass=«tuesday»",
        prefilter="[ ,]pass=",
        pattern=r"""(?:-o |,)pass=([^\s,"']{3,})""",
        if_context=_is_argument,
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
        if_value=_is_password,
    ),
    pattern_rule(
        "secret",
        example="bundle config gems.example.com ci:«‹name›»",
        prefilter=r"bundle(?: config|_)",
        pattern=r"""(?:bundle config (?:set )?(?:-\S+ )*\S+\.\S+ |BUNDLE_\w+__\w+(?:=|: ))["']?[\w.@-]+:([^\s/"']+)""",
        if_context=_is_argument,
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
        if_context=_is_argument,
    ),
    pattern_rule(
        "secret",
        example="composer config -g github-oauth.github.com «‹name›»",
        prefilter=r"(?:oauth|token|bearer)\.",
        pattern=rf"config (?:-\S+ )*(?:github-oauth|gitlab-token|bearer|pypi-token)\.\S+ +{_WORD}",
        if_context=_is_argument,
    ),
    pattern_rule(
        "secret",
        example=r"net use Z: \\nas\a /user:ci «‹name›»",
        prefilter="net use ",
        pattern=rf"""net use (?:[^\n]*/user:\S+|(?:\S+ )*?(?:"\\\\[^"\n]+"|\\\\\S+))(?: +/\S+)* +{_WORD}""",
        if_value=lambda value: not value.startswith((b"/", b"\\", b"2>")),
        if_context=_is_argument,
    ),
    pattern_rule(
        "secret",
        example="127.0.0.1:6379> AUTH «‹name›»",
        prefilter="auth ",
        pattern=rf"(?:> |\n|^)AUTH(?: default)? +{_WORD}",
        if_context=_is_argument,
    ),
    pattern_rule(
        "secret",
        example="openssl rsa -passin pass:«‹name›»",
        prefilter="pass:",
        pattern=r"""-pass\w*[ =](?:pass:([^\s"']+)|["']pass:([^\n"']+)|pass:["']([^\n"']+))""",
        if_context=_is_argument,
    ),
    pattern_rule(
        "secret",
        example="sqlplus -S app/«‹name›»@db",
        prefilter=r"sqlplus|sqlldr|rman |userid=|[mx]pdp |connect \w+/|:thin:",
        pattern=r"""(?:(?:sqlplus|sqlldr|expdp|impdp|CONNECT|rman target)(?: -\w+)* ["']?|:thin:|userid=)"""
        r"""\w+/([^\s@]+)""",
        if_context=_is_argument,
    ),
    pattern_rule(
        "secret",
        example="xfreerdp /u:app /p:«‹name›» /v:host",
        prefilter="freerdp|cmdkey",
        pattern=r"(?:freerdp|cmdkey) [^\n]*?/p(?:ass)?:(\S+)",
        if_context=_is_argument,
    ),
]
