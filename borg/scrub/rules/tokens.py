"""Tokens that their shape gives away: a vendor's prefix, a password hash, or sheer randomness."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator

from borg.scrub.engine import Regex, Rule, Span, any_of, before, line_end, pattern_rule, span_of
from borg.scrub.randomness import UUID, has_digit, is_hex, is_mixed_case, looks_random, wordiness
from borg.scrub.rules import vendors
from borg.scrub.words import word_set

# Prefixes that also begin ordinary names: sk-learn-extra-utilities, npm_config_registry, hf_hub_download
_AMBIGUOUS_PREFIX = Regex(
    r"sk[_.-]|rk_|pk\.|npm_|pypi-|hf_|secret_|key-|re_|ops_|xai-|nvapi-|phx_|rubygems_|api_org_|[a-zA-Z]*$"
)


def _has_random_tail(token: bytes) -> bool:
    """A prefix alone stays readable, as in "classic tokens start with ghp_"."""
    parts = token.replace(b"_", b"-").replace(b".", b"-").split(b"-")
    longest = max(parts, key=len)
    if len(parts) == 1:
        return looks_random(token) or (token.startswith(b"dapi") and is_hex(token[4:]))
    if token.startswith((b"re_", b"key-", b"ops_", b"sk.", b"pk.")):
        return len(longest) > 19 and (looks_random(longest) or is_hex(longest))
    if UUID.search(token) or (len(longest) > 19 and has_digit(longest)):
        return True
    if not _AMBIGUOUS_PREFIX.at(token):
        return is_mixed_case(token[4:]) or (len(longest) > 9 and wordiness(longest) < 0.7)
    return (len(longest) > 15 or is_mixed_case(token)) and min(wordiness(token[4:]), wordiness(longest)) < 0.55


# Long paths match this too, so often that re2's wrapper is slow. It cannot backtrack far.
_LONG_RUN = rb"[\w+/-]{20,}={0,2}"
_CASE_CHANGE = (
    r"(?-i:[a-z][A-Z][a-z]?[A-Z0-9]|[0-9][A-Z][a-z]?[A-Z]|[A-Z][a-z][A-Z0-9]|[a-z][0-9]+[A-Z]|[A-Z][0-9]+[a-z])"
)
# Every random string has one of these in it.
_SIGN_OF_RANDOMNESS = rf"{_CASE_CHANGE}|[a-z0-9]{{20}}|\w[_-][0-9a-f]{{8}}-"
_MAY_BE_RANDOM = Regex(f"(?i){_SIGN_OF_RANDOMNESS}")
_BASE64 = Regex(r"(?:[a-z0-9]{1,8}[_-]){0,2}[A-Za-z0-9+/]+(?:_[A-Za-z0-9]{20,})?=*")
_SEGMENT = Regex(r"[\w+-]{20,}={0,2}")
_PATH = Regex(r"(?:^|/)(?:[a-z_-]{4,}\d?|[A-Z][a-z]{4,}|tmp|var|usr|src|lib|opt|com|org|api|v\d)/")
_ID_LABEL = Regex(
    r"(?i)(?:sha-?\d*|md5|h1|hash|digest|checksum|integrity|fingerprint|etag|commit|revision|symbol|nonce|cursor"
    r"|(?:\b|_|request|trace)id(?:-2)?|(?-i:[a-z](?:Id|ID|Sum))"
    r"""|reference to|\bref(?: [\w-]+)?)["']?[ :=]{1,3}(?:Some)?[\["'`(]?$"""
)
# Strings that look random and are facts. Each row is a pattern for the start of one, and an example.
RANDOM_LOOKING_FACTS = [
    (r"sha\d+-|md5-", "sha512-‹b64 86›=="),
    (r"_{1,2}Z[A-Z\d]|_R[INC]|ZN\d|_?_T0", "_ZN3c104cuda9SetDeviceEi"),
    (r"0[0-7][0-9A-HJKMNP-TV-Z]{24}$", "01ARZ3NDEKTSV4RRFFQ69G5FAV"),
    (r"Qm\w{44}$|baf[ky]", "Qm‹b62 44›"),
    (r"(?i:abcdefghijklmnop)", "abcdefghijklmnopqrstuvwxyz234567"),
    (r"\w*(?:With|Hmac)[A-Z]", "PBEWithHmacSHA256AndAES_128"),
    (r"[A-Z][a-z]\w*[0-9A-F]{8}$", "VpcPublicSubnet1NATGateway4D7517AA"),
    (r"fc_[0-9a-f]+$", "fc_‹hex 48›"),
    (
        r"(?:req|msg|toolu|srvtoolu|call|chatcmpl|cmpl|resp|run|thread|asst|file|org|proj|cus|ch|pi|pm|in|sub|evt|acct"
        r"|price|prod|txn|dpl|prj|job|task|trace|span|user|usr|order|batch|ftjob)[_-][A-Za-z0-9]+$",
        "req_‹b62 24›",
    ),
]
_RANDOM_LOOKING_FACT = Regex(any_of(RANDOM_LOOKING_FACTS))
# Words in a prefix that mark what follows as a key, and words that mark it as an id.
_KEY_WORDS = word_set("key api sk ak pk rk tok token secret pat live test prod auth access private")
_ID_WORDS = word_set("""
    sha md5 hash git rev commit build cache tmp temp req request trace span run job task id msg call rs resp user
    session pod container image layer chunk tx txn order event evt file block node test main index torch triton py
    pvc pv vol disk gpu mig ns vm net br dev app web db uuid guid doc item row rg sub pip npm go ci pr lock log src lib
    data snap csi sb wf op ws cid uid xid bin pkg out exec mr rule role plan file blob obj ref tag sig ext
""")
_PREFIXED_HEX = Regex(
    rf"([A-Za-z][A-Za-z0-9]{{1,11}}(?:[_-][a-z0-9]{{1,8}}){{0,2}}?)([_-])([0-9a-f]{{32,}}|{UUID.source})"
)


def _random_strings(data: bytes) -> Iterator[Span]:
    for run in re.finditer(_LONG_RUN, data):
        start, end = run.span()
        text = run[0]
        if _is_plainly_no_token(text) or not _MAY_BE_RANDOM.search(text):
            continue
        if b"/" not in text:
            found = [(start, end)]
        elif _BASE64.fits(text) and is_mixed_case(text) and not (_PATH.search(text) and _is_mostly_folders(text)):
            found = [(start, end)] if len(text) > 23 or text.endswith(b"=") or b"+" in text else []  # base64
        else:
            found = [segment.span() for segment in _SEGMENT.all(data, start, end)]
            if found and _is_id_or_symbol(data, start, text):
                continue
        yield from ((*span, "token") for span in found if _is_token(data, *span))


def _is_plainly_no_token(text: bytes) -> bool:
    """A quick test for the commonest long runs: digests, and paths with no long part."""
    if b"/" not in text:
        return not text.strip(b"0123456789abcdef")
    is_not_base64 = text.startswith((b"/Users/", b"/home/", b"/usr/")) or b"-" in text[20:]
    return max(map(len, text.split(b"/"))) < 20 and (is_not_base64 or not is_mixed_case(text))


def _is_mostly_folders(text: bytes) -> bool:
    """A long key holds something like /abcd/ now and then by chance."""
    return len(text) < 40 or text.startswith(b"/") or text.count(b"/") > len(text) / 12 or wordiness(text) > 0.35


def _is_token(data: bytes, start: int, end: int) -> bool:
    # A run that starts inside an escape is judged again once the text is unescaped.
    if data.endswith(b"%", 0, start):
        start += 2
        if data[start - 1] != ord("u"):
            return False
    elif data.endswith(b"\\", 0, start) and data[start] in b"nrtu":
        if data[start] in b"rt":
            return False
        start += 1
    text = data[start:end]
    in_path = data.endswith((b"/", b"\\"), 0, start) or _FILE_END.at(data, end, end + 8) is not None
    return _has_token_shape(text, in_path=in_path) and not _is_id_or_symbol(data, start, text)


def _has_token_shape(text: bytes, *, in_path: bool) -> bool:
    longest = max(text.replace(b"_", b"-").split(b"-"), key=len)
    if is_mixed_case(longest) or b"+" in text or b"/" in text:
        return len(text) >= (24 if in_path else 20) and any(map(looks_random, {text, longest}))
    if in_path:  # Build folders and store paths are named by hashes in one case.
        return False
    if prefixed := _PREFIXED_HEX.compiled.fullmatch(text):
        return _is_key_prefix(*prefixed.groups())
    return len(longest) >= (20 if has_digit(longest) else 28) and looks_random(longest)


def _is_key_prefix(prefix: bytes, separator: bytes, tail: bytes) -> bool:
    """Whether the prefix of a hexadecimal string or a UUID marks a key, as orbit_sk_ does and volume- does not."""
    words = set(prefix.lower().replace(b"-", b"_").split(b"_"))
    longest_vendor_prefix = 8 if separator == b"_" and is_hex(tail) else 3
    if len(prefix) <= longest_vendor_prefix and not words & _ID_WORDS:
        return True
    return bool(words & _KEY_WORDS) and not words <= {b"test", b"api", b"prod", b"auth"}


_FILE_END = Regex(r"/|\\[^nrt\"'\\]|\.[a-z]{1,5}\b")


def _is_id_or_symbol(data: bytes, start: int, text: bytes) -> bool:
    head = before(data, start, 40)
    is_symbol = head.endswith((b"$", b"@@", b"@?$")) or (head.endswith((b"?", b"@")) and b"@" in head[:-1])
    is_usage = head.endswith(b"[") and text.startswith(b"-")  # usage: grep [-abcdDEFGHhIiJL]
    return is_symbol or is_usage or _RANDOM_LOOKING_FACT.at(text) is not None or _ID_LABEL.search(head) is not None


def _is_unlabelled(data: bytes, start: int, end: int) -> bool:
    return not _ID_LABEL.search(before(data, start, 40))


def _is_not_named_as_id(data: bytes, start: int, end: int) -> bool:
    return not _ID_VARIABLE.search(before(data, start, 48))


_ID_VARIABLE = Regex(r"(?:ID|SHA|HASH|MD5|SUM|REV|COMMIT|DIGEST|VERSION|TAG|TRACE|BUILD|CACHE|PRINT)[A-Z0-9_]*=.?$")
_REFUSAL = Regex(r"(?i)\b40[13]\b|unauthori[sz]ed|unauthenticated|forbidden|revoked|bad credentials|auth\w* failed")
_OFFERED = Regex(
    rf"""\b(?:for|with|using|rejected|sent) ["'`]?((?:([A-Za-z]{{2,8}})[_.-])?(?:[0-9a-fA-F]{{32,}}|{UUID.source}))\b"""
)


def _refused_keys(data: bytes) -> Iterator[Span]:
    """What a server refused is a key, though it looks like a digest or an id: "401 for fc-0123abcd..."."""
    for match in _OFFERED.all(data):
        line = before(data, match.start(), 120) + data[match.start() : line_end(data, match.end(), 120)]
        if (match[2] or b"").lower() not in _ID_WORDS and _REFUSAL.search(line):
            yield span_of(match, 1, "token")


_BASE64_WORD = rb"\b[A-Za-z0-9+/]{11,}+={0,2}"
_NAME_AND_VALUE = Regex(r"""[\w.{" -]{2,}[:=@][ -~]{4,}\s*""")


def _encoded_logins(data: bytes) -> Iterator[Span]:
    """Base64 of `user:password` or `name=value` can be too short, or too regular, to look random."""
    from binascii import a2b_base64

    for word in re.finditer(_BASE64_WORD, data):
        text = word[0]
        if len(text) % 4 or not is_mixed_case(text[1:]):
            continue
        decoded = a2b_base64(text)
        if decoded.isascii() and _NAME_AND_VALUE.fits(decoded) and _is_unlabelled(data, *word.span()):
            yield span_of(word, 0, "secret")


def _shape_rules(
    kind: str, rows: list[tuple[str, str, str, str]], if_context: Callable[[bytes, int, int], bool] | None = None
) -> list[Rule]:
    return [
        pattern_rule(kind, example=f"got «{example}»", prefilter=prefilter, pattern=pattern, if_context=if_context)
        for _, pattern, prefilter, example in rows
    ]


_PREFIX = any_of(vendors.PREFIXES, 1)

RULES = [
    pattern_rule(
        "token",
        example="got «glpat-‹url 20›»",
        prefilter=rf"(?-i:\b(?:{_PREFIX}))[\w-]",
        pattern=rf"\b(?:{_PREFIX})[\w-]{{16,}}(?:\.[\w-]{{10,}}|[+=][\w-]+)*=*",
        if_value=_has_random_tail,
    ),
    *_shape_rules("token", vendors.SHAPES),
    *_shape_rules("token", vendors.AMBIGUOUS_SHAPES, _is_unlabelled),
    *_shape_rules("password-hash", vendors.PASSWORD_HASHES),
    pattern_rule(
        "token",
        example="«‹d 12›-‹b36 32›».apps.googleusercontent.com",
        prefilter=r"\.apps\.google",
        pattern=r"\b(\d+-\w{32})\.apps\.googleuser",
    ),
    Rule(_REFUSAL.source, _refused_keys, example="401 Unauthorized for «‹hex 32›»"),
    pattern_rule(
        "secret",
        example="export ALGOLIA_ADMIN=«‹hex 32›»",
        prefilter="=.?[0-9a-f]{12}",
        pattern=r"""\b[A-Z][A-Z0-9_]{3,}=["']?([0-9a-f]{32})\b""",
        if_context=_is_not_named_as_id,
    ),
    Rule(_SIGN_OF_RANDOMNESS, _random_strings, example="got «‹b62 40›»"),
    Rule(_SIGN_OF_RANDOMNESS, _encoded_logins, example="got «‹basic›»"),
]
