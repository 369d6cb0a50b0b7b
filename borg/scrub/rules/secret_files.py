"""Files of secrets, such as .env: their values are removed whatever they look like.

This module finds the values in a file's text, and in diffs and listings of it. `command_lines` finds what a command
writes to one.
"""

from collections.abc import Iterator

from borg.scrub.engine import Regex, Rule, Span, any_of, line_end, pattern_rule
from borg.scrub.judge import is_credential, is_placeholder, is_variable
from borg.scrub.names import Level, level
from borg.scrub.words import is_common, word_set

Range = tuple[int, int]

# Each row is a pattern for a file's name, a word that every such name holds, and an example.
SETTINGS_FILES = [
    (r"\.env(?:[.-][\w.-]*\w)?", ".env", ".env.local"),
    (r"\.envrc", ".env", ".envrc"),
    (r"\w[\w.-]*\.env", ".env", "production.env"),
    (r"\.flaskenv", ".flaskenv", ".flaskenv"),
    (r"\.dev\.vars(?:\.\w+)?", ".dev.vars", ".dev.vars"),
    (r"\.secrets?", "secret", ".secrets"),
    (r"\.kamal/secrets(?:[.-]\w+)?", "secret", ".kamal/secrets"),
    (r"[\w.-]*secrets(?:\.\w+)?\.(?:ya?ml|toml|json|ini|properties|tfvars|conf|sh)", "secret", "secrets.auto.tfvars"),
]
# The whole text of these is one secret.
VALUE_FILES = [
    (r"\.?secrets/[\w-]+(?:\.txt)?", "secret", "/run/secrets/db"),
    (r"[\w.-]*(?:secret|token|password|passphrase|[_.-]pass|(?:api|secret)[_-]?key)\.txt", ".txt", "db_password.txt"),
    (r"[\w.-]*[._-]secret|\w+\.secrets|[cp]h?ap-secrets", "secret", "jwt.secret"),
    (r"(?:auth|creds|credentials)\.txt", ".txt", "credentials.txt"),
    (r"[\w.-]*[._-]token", "token", "~/.vault-token"),
    (r"(?:\.|vault)[\w.-]*pass|[\w.-]*pass(?:word|phrase)", "pass", ".vault_pass"),
    (r"[\w.-]*(?:api|secret|license)[_.-]?key", "key", "api_key"),
    (r"master\.key", "key", "config/master.key"),
]
SETTINGS_VARIABLE = "(?:env|secrets)_?(?:file|path)"  # how scripts name such a file: >> "$ENV_FILE"
_SETTINGS_NAME = any_of(SETTINGS_FILES)
_SETTINGS_PATH = Regex(rf"(?i)(?:.*[/\\])?(?:{_SETTINGS_NAME})")
_VALUE_PATH = Regex(rf"(?i)(?:.*[/\\])?(?:{any_of(VALUE_FILES)})")
_SETTINGS_VARIABLE = Regex(rf"(?i)\$\{{?\w*{SETTINGS_VARIABLE}\}}?")
_NOT_SECRET_FILE = Regex(
    r"(?i)[.-](?:example|sample|template|dist|defaults|schema|[jt]s)\b|^(?:process|import\.meta|os)\."
)

# A name that ends in one of these words is a setting, and often the fix itself: PORT=3001, NODE_ENV=test.
_SETTING_WORDS = word_set("""
    port host hostname env environment debug level mode region tz timezone lang locale timeout ttl size limit workers
    concurrency threads retries version driver connection adapter provider backend module options opts flags path
    pythonpath dir root home model platform enabled disabled format encoding ms seconds mb name database schema
    target targets arch type engine strategy
""")
_SWITCH = Regex(r"(?i)true|false|yes|no|on|off|[01]|null|none")
_LOCAL_URL = Regex(r"[a-z+]+://(?:localhost|127\.0\.0\.1|0\.0\.0\.0)(?::\d+)?(?:/[a-z_/]*\d?)?|sqlite:/[\w./:]*")


def holds_settings(path: bytes) -> bool:
    """Whether the file has one secret a line, each after a name."""
    if path.startswith(b"$") and _SETTINGS_VARIABLE.fits(path):
        return True
    return _SETTINGS_PATH.fits(path) and not _NOT_SECRET_FILE.search(path.rpartition(b"/")[2])


def holds_one_value(path: bytes) -> bool:
    return _VALUE_PATH.fits(path) and not _NOT_SECRET_FILE.search(path.rpartition(b"/")[2])


def is_secret_file(path: bytes) -> bool:
    return holds_settings(path) or holds_one_value(path)


def is_plain_setting(name: bytes, value: bytes) -> bool:
    """Whether both the name and the value show that a line of a secrets file holds no secret."""
    if level(name) >= Level.LIKELY:
        return False
    if _SWITCH.fits(value) or _LOCAL_URL.fits(value):
        return True
    last_word = name.lower().replace(b".", b"_").replace(b"-", b"_").rpartition(b"_")[2]
    return last_word in _SETTING_WORDS and (value.startswith(b"--") or not is_credential(value))


def is_secret_setting(name: bytes, value: bytes) -> bool:
    return not (is_placeholder(value) or is_variable(value) or is_plain_setting(name, value))


_MARGIN = r"[ \t]*(?:\d+(?:\t|: ?|\xe2\x86\x92| +))?(?:[-+<>|] *)?"  # a line number, a diff's mark
_NAME = r"""(?:export |set )?["']?([A-Za-z_][\w.-]*)["']?"""
_VALUE = r"""(?:"((?:[^"\\]|\\.)*)"|'([^']*)'|([^\n]*))"""
_ASSIGNMENT = Regex(rf"{_MARGIN}(?:# ?)?{_NAME}[ \t]*=[ \t]*{_VALUE}")
_MAPPING_ENTRY = Regex(rf"{_MARGIN}\{{? *{_NAME}:(?:[ \t]+{_VALUE}|(?m:$))")
_NEXT_JSON_ENTRY = Regex(rf", *{_NAME}: *{_VALUE}")
_MAX_VALUE = 8192


def secret_values(data: bytes, *, mappings: bool = True) -> Iterator[Range]:
    """The values in the text of a secrets file, or in a diff of it."""
    position = 0
    while position < len(data):
        found, end = _line_values(data, position, mappings=mappings)
        yield from found
        position = line_end(data, end) + 1


def _line_values(data: bytes, start: int, *, mappings: bool) -> tuple[list[Range], int]:
    """The secret values of the line at `start`, and where its entries end. That is `start` if it has none."""
    found: list[Range] = []
    end = start
    entry = _ASSIGNMENT.at(data, start, start + _MAX_VALUE)
    if not entry and mappings:
        entry = _MAPPING_ENTRY.at(data, start, start + _MAX_VALUE)
    while entry:
        end = entry.end()
        if entry.lastindex > 1:
            value = entry[entry.lastindex]
            if entry[4] is not None:
                value = value.partition(b" #")[0].rstrip(b" \t,")
            if is_secret_setting(entry[1], value):
                found.append((entry.start(entry.lastindex), entry.start(entry.lastindex) + len(value)))
        entry = _NEXT_JSON_ENTRY.at(data, end, end + _MAX_VALUE)
    return found, end


_MENTION = Regex(rf"""(?i)(?:^|[\s"'`/\\=(*])({_SETTINGS_NAME})(?:[\s"'`:,)*]|\.?$|\.\s)""")
_BETWEEN_ENTRIES = Regex(
    rf"(?:@@.*|```.*|index \w+\.\..*|new file .*|\\ No newline.*|[\d,]+[acd][\d,]+|---"
    rf"|{_MARGIN}(?:#.*|\[.*\]|[{{}}],?)?)"
)
_INLINE_ASSIGNMENT = r"""\b([A-Z][A-Z0-9_]*)=(?:"([^"\n]*)"|'([^'\n]*)'|([^\s"'`\\]*[^\s"'`\\,.;]))"""
_ASSIGNMENTS = Regex(_INLINE_ASSIGNMENT)
# What stands between an assignment and the file's name, in either order, when the one goes into the other.
_INTO_FILE = Regex(r"""[`"']? (?:to|in|into) (?:\w+ ){0,2}[`"']?\S*""")
_GROUP_REDIRECT = Regex(r"(?:^|[ ;])([})]) *>>? *\S*$")  # { echo A=b; echo C=d; } >> .env
# After these words the file is only being used, and the lines below are not its text.
_ONLY_USED = Regex(r"(?i)(?:\b(?:source|load\w*|from|env[-_]file[=:]?|cp \S+|using)|(?:^|[ ;])\.) \S*$")
# In code, self.env and app.env are attributes.
_ATTRIBUTE = Regex(
    r"(?:self|this|app|ctx|context|config|request|req|c|options|opts|args|builder|document|state)\.(?:\w+\.)*env"
)
_FROM_FILE = Regex(
    r"""[`"']?(?::|["'],|["']\)\.|(?: file)?,? (?:(?:I|and|then) )?"""
    r"""(?:with|to|has|had|contain|now|so that|set|add|chang|replac|updat|put|wrote))"""
)

# A line that names the file and has one of these writes its assignments there, in whatever syntax.
_WRITER = Regex(r"(?i)\b(?:(?:set|add)-content|out-file)\b|\| ?(?:sc|ac) ")
_OPENED_FOR_WRITING = Regex(r"""["'], ?(?:mode=)?["'][wa]\+?["'][^\n]*(?:\n[^\n]*(?:write|print|puts)[^\n]*){1,20}""")
_QUOTED_ASSIGNMENTS = Regex(rf"""(?:["']|\\n|`n){_INLINE_ASSIGNMENT}""")


def _shown_values(data: bytes) -> Iterator[Span]:
    """Values on a line that names a secrets file, and in the entries below it: a diff, a listing, an edit."""
    position = 0
    while mention := _MENTION.search(data, position):
        start, end = mention.span(1)
        if not holds_settings(mention[1]) or (_ATTRIBUTE.fits(mention[1]) and data[start - 1 : start] != b"/"):
            position = end
            continue
        line_start, position = data.rfind(b"\n", 0, start) + 1, line_end(data, end)
        found = list(_inline_values(data, line_start, (start, end), position))
        is_mapping = mention[1].endswith((b".yml", b".yaml", b".json"))
        if not _ONLY_USED.search(data[max(line_start, start - 80) : start]):
            below, position = _entries_below(data, position, mappings=is_mapping)
            found += below
        yield from ((*value, "secret") for value in found)


def _inline_values(data: bytes, start: int, file_name: Range, end: int) -> Iterator[Range]:
    """As in "add A=b to .env", ".env:3:A=b" and write(".env", "A=b")."""
    before = list(_ASSIGNMENTS.all(data, start, file_name[0]))
    entries = before if before and _INTO_FILE.fits(data[before[-1].end() : file_name[0]]) else []
    if group := _GROUP_REDIRECT.search(data[start : file_name[0]]):
        group_end = start + group.start()
        opener = data.rfind(b"{ " if group[1] == b"}" else b"(", max(group_end - _MAX_VALUE, 0), group_end)
        opener = max(opener, data.rfind(b"{\n", max(group_end - _MAX_VALUE, 0), group_end))
        entries += _ASSIGNMENTS.all(data, opener, group_end) if opener >= 0 else ()
    if _FROM_FILE.at(data, file_name[1], end):
        entries += _ASSIGNMENTS.all(data, file_name[1], end)
    if _WRITER.search(data, start, end):
        entries += _QUOTED_ASSIGNMENTS.all(data, start, end)
    if data.startswith((b'"@', b"'@"), start):  # the end of a PowerShell here-string
        opener = data.rfind(b"@" + data[start : start + 1], max(start - _MAX_VALUE, 0), start)
        entries += _ASSIGNMENTS.all(data, opener, start) if opener >= 0 else ()
    if writes := _OPENED_FOR_WRITING.at(data, file_name[1], end + _MAX_VALUE):
        entries += _QUOTED_ASSIGNMENTS.all(data, *writes.span())
    for entry in entries:
        if is_secret_setting(entry[1], entry[entry.lastindex]):
            yield entry.span(entry.lastindex)


def _entries_below(data: bytes, position: int, *, mappings: bool) -> tuple[list[Range], int]:
    """The values in the lines after `position`, up to the first line that cannot belong to the file."""
    found: list[Range] = []
    while (start := position + 1) < len(data):
        values, end = _line_values(data, start, mappings=mappings)
        line = data[start : line_end(data, start)]
        is_message = line.partition(b":")[0].lower().endswith((b"error", b"warning", b"exception", b"fatal"))
        if is_message or (end == start and not _BETWEEN_ENTRIES.fits(line)):
            break
        found += values
        position = line_end(data, end)
    return found, position


def _is_not_a_name(text: bytes) -> bool:
    """`A = b` in a .env file makes the shell look for a command A."""
    return not (text.isupper() and not is_credential(text)) and not is_common(text)


RULES = [
    Rule(
        "|".join(sorted({word.replace(".", r"\.") for _, word, _ in SETTINGS_FILES})),
        _shown_values,
        example="+++ b/.env⏎@@ -1 +1 @@⏎-MAPS=«monday»⏎+MAPS=«tuesday»",
    ),
    # A shell that reads an unquoted value with a space in it takes the rest for a command.
    pattern_rule(
        "secret",
        example=".env: line 4: «tuesday»: command not found",
        prefilter=r"\.env\S*:",
        pattern=r"\.env\S*: line \d+: ([^\s$]\S*): command not found|\.env\S*:\d+: command not found: ([^\s^]\S*)",
        if_value=_is_not_a_name,
    ),
    pattern_rule(
        "secret",
        example='.env: line 3: unexpected character "!" in variable name "«tues!day»"',
        prefilter="in variable name",
        pattern=r'''in variable name (?:near )?"(?:[^"=\n]*=)?([^"\n]+)"''',
        if_value=_is_not_a_name,
    ),
    pattern_rule(
        "secret",
        example='set_key(".env", "MAPS", "«tuesday»")',
        prefilter=r"set_key\(",
        pattern=r"""set_key\([^,\n]+, ?["']\w+["'], ?["']([^"'\n]+)""",
    ),
]
