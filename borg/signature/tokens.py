"""Cuts a message into tokens and says of each what kind of thing it is."""

from enum import StrEnum
from functools import lru_cache

from borg.signature.patterns import regex
from borg.signature.words import singular, space_out, word_set


class Kind(StrEnum):
    """What a token is. Each value is one letter, so that the kinds of a whole message can be stored as one string."""

    WORD = "w"  # connection
    NAME = "i"  # an identifier: max_map_count, libssl.so.3
    QUOTED = "q"  # 'yaml'
    EXCEPTION = "x"  # TypeError
    CODE = "c"  # E0382, ENOENT, the 403 of "status 403"
    PATH = "p"  # /srv/app.db
    NUMBER = "n"  # also a version, an address, a random id or a scrubber placeholder


MAX_TOKENS = 56

TOKEN = r"""
    (?<![\w'"`])['"`][^\s'"`]{1,160}+['"`](?!\w)                       # 'yaml', `Box<_>`, '<'
  | \[REDACTED:[a-z-]+\]
  | [\w@~$./\\+-]++(?:(?:::|://|:(?=[\d\\/])|'(?=[a-z]{1,2}\b))[\w@~$./\\+%?=&-]*+)*+(?:\(\d+,\d+\))?
"""
# Error codes: E0277, TS2345, ORA-00942, 0x80370102, ERR_REQUIRE_ESM, ENOENT, SIGSEGV
ERROR_CODE = (
    r"[A-Z]{1,7}-?\d{3,5} | 0x[8cC][0-9a-fA-F]{7} | (?:ERR|E)_[A-Z0-9_]+ | E[A-Z]{3,14} | SIG[A-Z]{3,4} | \d{3}/[A-Z_]+"
)
NOT_CODES = word_set("""
    ERROR ERRORS EXCEPTION EXEC EXISTS EXIT EXPECTED EXTENSION ENABLE ENABLED ENGINE ENUM ELSE EMPTY ENTRYPOINT EXPOSE
    EXECUTE EXPORT ELIFECYCLE EXTERNAL EVENT EACH SHA256 SHA512 SHA-256 AES256 AES-256 HS256 RS256 ISO-8859 SIGNAL
""")
BEFORE_CODE = word_set("error errno winerror code status http sqlstate state signal returned response exit statuscode")
SOURCE_FILE = r"""\.(?:py|[cm]?[jt]sx?|go|rs|java|kts?|scala|c|cc|cpp|cxx|cs|rb|php|swift|dart|exs?|vue|sh|o|log|txt|tf
  |ya?ml|json|csproj|sql|md|html|s?css|cmake|gradle|xml|csv)$"""
# 0.3.34, v1.2, 10s, 172.21.0.6:9300, 0x7f2dccd6db70, a digest, a UUID
NUMERIC = (
    r"v?\d[\d.,:_/+-]*+(?:[a-zA-Z%]{1,3}|(?<=[.-])[\w.+-]+)? | 0x[0-9a-fA-F]+ | (?:sha\d+:)?(?=\D*\d)[0-9a-f-]{7,}"
    r" | (?=\D*\d)[0-9A-F]{12,}"
)
# Inside a name: GLIBC_2.28, python3.11, Thread-7, build-3fa9c2d1, key_1692259681
VARYING = r"(?<=[-.@=/:\[])v?\d[0-9a-f.]*+(?![a-z]) | (?<=_)\d+\.[\d.]+ | (?<=\d)\.[\d.]+ | (?<=-)[0-9a-f]{8,} | \d{5,}"
# Each shell reports a missing command in its own way, behind its own name.
SHELL = r"""^(?:\S*/)?(?:\S+\.)?(?:(?:ba|z|da)?sh|\(eval\)):\ ?(?:(?:line\ )?\d+:\ )?
  (?:command\ not\ found:\ (\S+)$ | (\S+):\ not\ found$)?"""
# Persian is typed with Arabic or Persian letters and digits, and with half-spaces or spaces.
KEYBOARD_FORMS = str.maketrans("يىك\u200c۰۱۲۳۴۵۶۷۸۹٠١٢٣٤٥٦٧٨٩", "ییک " + "0123456789" * 2)
CONTRACTIONS = {"can't": "can", "cannot": "can", "won't": "will"}


def _is_random(text: str) -> bool:
    """An id such as gKMTPCdQQui26oDVZo, where letters and digits keep changing places."""
    return (
        len(text) > 9
        and text[0] != "_"
        and len(regex(r"\d[A-Za-z]|[a-z][A-Z]{2}").findall(text)) > 2
        and "." not in text
    )


def _kind(text: str) -> str:
    if text.isalpha() and (text.islower() or text[1:].islower() or len(text) == 1 or text.lower() == text.upper()):
        return Kind.WORD
    if regex(ERROR_CODE).fullmatch(text) and text not in NOT_CODES:
        return Kind.CODE
    if regex(NUMERIC).fullmatch(text):
        return Kind.NUMBER
    if "\\" in text and regex(r"\\?[A-Z]\w*(?:\\[A-Z]\w*)*(?:Error|Exception)").fullmatch(text):  # PHP's namespaces
        return Kind.EXCEPTION
    if "/" in text or "\\" in text:
        is_path = text[0] in "/.~$" or "\\" in text or ":/" in text or regex(SOURCE_FILE).search(text)
        return Kind.PATH if is_path else Kind.NAME  # github.com/ugorji/go and @babel/core are names
    if text.endswith(("Error", "Exception", "Warning")):
        return Kind.EXCEPTION
    if _is_random(text) or regex(r"[\w.-]+:\d{2,5} | [\w.-]+@[a-z][\w.-]*").fullmatch(text):  # db:5432, root@host
        return Kind.NUMBER
    return Kind.WORD if text.isalpha() and text.isupper() else Kind.NAME


def _is_location(text: str) -> bool:
    """src/main.c:12:5 says where, not what."""
    if regex(r"\.[A-Za-z]{1,7}(?::\d+:\d+|\(\d+,\d+\))$").search(text):
        return True
    line_number = regex(r":\d+(?::in)?$").search(text)
    return bool(line_number and regex(SOURCE_FILE + r"|\.hp*$|file$").search(text[: line_number.start()]))


@lru_cache(maxsize=16384)
def _read(chunk: str) -> tuple[tuple[str, str], ...]:
    """The tokens of one match of TOKEN, each with its kind: none, one, or two for "can't"."""
    if "[REDACTED:" in chunk[:11]:
        return (("*", Kind.NUMBER),)
    quoted = chunk[0] in "'\"`"
    if quoted and len(chunk) <= 6 and not chunk[1:-1].isdigit():
        return ((chunk[1:-1], Kind.QUOTED),)
    text = chunk[1:-1].removesuffix("()") if quoted else chunk
    text = text.rstrip(".:-+/\\").lstrip("+")
    if not regex(r"[^\W_]").search(text) or _is_location(text):
        return ()
    if not quoted and ((lower := text.lower()) in CONTRACTIONS or lower.endswith("n't")):
        return (CONTRACTIONS.get(lower, text[:-3]), Kind.WORD), ("not", Kind.WORD)
    if not quoted and (head := text.partition("'")[0]).isalpha():
        text = head  # it's, you're
    kind = _kind(text)
    if kind == Kind.EXCEPTION:
        text = text.replace("::", ".").replace("\\", ".").rpartition(".")[2]
    elif kind == Kind.PATH:
        text = "/" + "/".join(regex(r"[/\\]+").split(text)[-2:]).lstrip("/")
    elif quoted and kind in (Kind.WORD, Kind.NAME):
        kind = Kind.QUOTED
    return ((text[-100:], kind),)


def _normalize(text: str) -> str:
    """Take out the ways in which two programs differ when they say the same thing."""
    if not text.isascii():
        text = text.translate(KEYBOARD_FORMS)
    if "\\" in text:  # a message quoted inside another
        text = regex(r"""(?<!\\)\\++(?=['"]) | \\n(?![a-z])""").sub("", text)
    if "sh:" in text or "(eval):" in text:
        text = regex(SHELL).sub(lambda m: f"{m[1] or m[2]}: command not found" if m.lastindex else "", text)
    if "[Errno" in text:  # each system numbers its errors differently, and the words follow
        text = regex(r"\[Errno\ -?\d+\](?=\ \w)").sub("", text)
    if ":in " in text:  # Ruby's app.rb:3:in `find': ...
        text = regex(r"(?<=\d):in\ [`'][^']{0,200}+':").sub("", text)
    if "opera" in text:  # unsupported operand type(s) for |: ...
        text = regex(r"(?<=\ )([-|+*/%&^@<>]{1,2})=?(?=:)").sub(r"'\1'", text)
    return space_out(text)


def tokenize(text: str) -> tuple[list[str], str]:
    """The message's tokens, and one letter for the kind of each."""
    tokens: list[str] = []
    kinds = []
    for chunk in regex(TOKEN).findall(_normalize(text)):
        for token, kind in _read(chunk):
            if token.isdigit() and kind == Kind.NUMBER and tokens and token not in "012":
                kind = Kind.CODE if len(token) < 6 and tokens[-1].lower() in BEFORE_CODE else kind
            tokens.append(token)
            kinds.append(kind)
    if len(tokens) > MAX_TOKENS:  # a long chain of "failed to ...: " ends in its cause
        del tokens[MAX_TOKENS - 20 : -20], kinds[MAX_TOKENS - 20 : -20]
    return tokens, "".join(kinds)


def form(token: str, kind: str) -> str:
    """What must be equal for two tokens to be lined up: libssl.so.3 is libssl.so.#, any path is /, files is file."""
    if kind == Kind.NUMBER:
        return "#"
    if kind == Kind.PATH:
        return "/"
    lower = token.lower()
    if lower.isalpha():
        return singular(lower)
    return regex(VARYING).sub("#", lower) if kind in (Kind.NAME, Kind.QUOTED) else lower
