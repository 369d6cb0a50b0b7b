"""Decides whether the value beside a name is a secret. Syntax is left to the rules."""

from __future__ import annotations

from borg.scrub.engine import Regex, any_of
from borg.scrub.names import Level, level
from borg.scrub.randomness import UUID, has_digit, is_mixed_case, is_opaque, wordiness
from borg.scrub.words import NOT_VALUES, is_prose

# Text that stands where a secret would, and is none. Each row is a pattern and an example.
STAND_INS = [
    (r"\\?\$(?:[({].*|env:.*|\d|[A-Z_][A-Z0-9_]*(?:@.*)?)", "${{ secrets.TOKEN }}"),
    (r"\\?\$[a-z_][A-Za-z_]*(?:->.*|\[.*|\.[a-z].*)?", "$config->token"),
    (r"%(?:\w+%|\(\w+\)s|[sdvqr]|env\(.*)", "%TOKEN%"),
    (r"\?|:[a-z_]+", ":password"),
    (r"""[#{]\{.*|\{(?:[A-Z_]*|[a-z_][A-Za-z_.\[\]'"()]*)\d?\}?""", "{{ token }}"),
    (r"<[%?].*|@[\w.]+@|__[A-Z_]+__", "<%= token %>"),
    (r"<[A-Za-z_ ./:-]*>?|<\w+[ .].*", "<token>"),
    (r"\[[A-Za-z_ :-]*\]?|\(+[a-z -]*\)*", "(sensitive value)"),
    (r"![A-Z][a-z]+(?:[A-Z][a-z]+)?|!!?[a-z_]+", "!Ref"),
    (r"\$__\w+\{.*|ENC\[.*", "ENC[AES256_GCM,data:"),
    (r"[\w.-]{0,12}(?:\*{3,}\w{0,4}|\.{3}|\xe2\x80\xa6|(?i:x{4,}))", "sk-***abcd"),
    (r"(?i:x{3})|(?:\xe2\x80\xa2)+|\*+", "xxx"),
    (r"[a-z-]{1,8}[_-]", "sk-"),
    (r"(?i:(?:[a-z]+[_-])?your[a-z_ -]*|(?:insert|replace|enter)[_ -][a-z_ -]*|[a-z_ -]+[_ -]here)", "your-api-key"),
    (r"(?:~|\.\.?)/.*|/[a-z._-]{2,}(?:/[\w .@-]*)+|/[a-z]{3,9}|[A-Za-z]:\\.*", "/run/secrets/db"),
    (r"[\w./-]+\.(?:pem|key|json|txt|p12|crt|env)|id_(?:rsa|ecdsa|ed25519)", "server.key"),
    (r"(?:op|vault|file|arn|env|secretref|ssm|npm|workspace):.*", "op://dev/db/password"),
    (r"https?://[^@]*|projects/[\w-]+/secrets/.*", "https://example.com/token"),
    (r"(?:[A-Z][A-Z0-9]*_)+(?:KEY|TOKEN|SECRET|PASSWORD|PASS|PWD|PAT)|PGPASSWORD", "OPENAI_API_KEY"),
    (r"[\^~<>=]*\d{1,3}\.\d{1,3}(?:\.[\dx*]{1,3}(?:-[a-z]+\.?\d*)?)?", "^4.0.0"),
    (r"[[:punct:] ]{0,3}", "--"),
]
_STAND_IN = Regex(any_of(STAND_INS))
# Technical words that mix letters, digits and signs as a password does.
TECHNICAL_TERMS = [
    (r"v?\d+(?:\.\w+)+.*|[\w/@.-]+(?:@|[<>=~]=?)v?\d+\.[\w.]+", "numpy<2.0"),
    (r"\d{4}-\d\d-\d\d.*", "2026-03-14"),
    (
        r"(?i:(?:(?:scram-)?sha|md|aes|rsa|[hre]s|utf|base|ed|x|pkcs|argon|oauth|u?int|[ui])[#-]?\d+[\w-]{0,8})",
        "sha256",
    ),
    (r"\d+[a-z]{1,7}", "30days"),
    (r"[A-Z]{1,8}-?\d{3,6}", "E11000"),
    (r"#[0-9a-f]{6}", "#00ff7f"),
    (r"\**[A-Za-z]+:?\*\*", "**Note:**"),
    (r".*(?:[(\[]|://|::).*|\w+=.*", "sha1(data)"),
    (r"[a-z_]+(?:[./][a-z_0-9]+)+|[a-z]+(?:\.[A-Za-z]\w+){2,}", "google.oauth2"),
    (r"[a-z][a-z0-9]?[a-z]*\d?(?:[_-](?:[a-z]+\d?|v?\d\d?))+", "web-tls-v2"),
    (r"(?:[A-Z][a-z]+\d{0,3})+(?:Error|Exception)", "Oauth2Error"),
]
_TECHNICAL_TERM = Regex(any_of(TECHNICAL_TERMS))
_USER_AND_PASSWORD = Regex(r"[a-z][\w.-]*:[A-Za-z0-9]{6,}")
_PASSWORD_CHARACTERS = Regex(r"[\w!#$%&*@^+]{9,}")
# A validator's message in place of the value: {"password": ["This field is required."]}
_VALIDATION_MESSAGE = Regex(
    r"(?i)(?:[\w']+,? ){0,5}(?:(?:is|are|be|not|too) (?:required|blank|empty|missing|invalid|incorrect|expired|short"
    r"|long|weak|common|set|found|match|valid|provided|at least)|must (?:be|have|contain)|field required|try again)\b.*"
)
_CACHE_KEY = Regex(r"(?:[A-Za-z][\w.]*-){2,}(?:[\w.]+-)*[0-9a-f]{16,}")  # Linux-node-<digest>
_VARIABLE = Regex(
    r"(?s)(?:\$(?:\{[^{}]*\}|\{\{.*\}\}|\(.*\)|env:\w+|[A-Z_][A-Z0-9_]*|[a-z_][A-Za-z_]*|\d)[:/@ ]?)+|`.*`"
)
_PLACEHOLDER = Regex(
    r"(?:\[REDACTED:[a-z-]+\]\s*)+|<[A-Za-z][\w ./:-]*>|\$?\{\{.*\}\}|%[A-Z_]+%|%s|\{[a-z_]*\}"
    r"|[\w-]{0,8}(?:\.{3}|\*{3,}|\xe2\x80\xa6)"
    r"|(?i:x{3,}|your[_ -][a-z_ -]*)|[[:punct:]\s]{0,2}"
)


def is_variable(value: bytes) -> bool:
    """Whether a shell would fill in all of this: $TOKEN, ${A}:${B}, $(cat token)."""
    return _VARIABLE.fits(value)


def is_placeholder(value: bytes) -> bool:
    """Whether this only marks the place of a value: <token>, ***, or nothing. Far stricter than `not is_literal`."""
    return _PLACEHOLDER.fits(value)


def is_literal(value: bytes) -> bool:
    """Whether this is a value at all, and not a variable, a placeholder, a path or a keyword."""
    if value.lower() in NOT_VALUES or _STAND_IN.fits(value):
        return False
    return not (b" " in value and _VALIDATION_MESSAGE.fits(value))


def is_unusual_literal(value: bytes) -> bool:
    """Whether this is a value, and neither an everyday word nor a flag."""
    return is_literal(value) and not is_prose(value) and not value.startswith(b"-")


def is_credential(value: bytes) -> bool:
    """Whether a word looks like a password or key by itself: `hunter2` does, `expired` and `sha256` do not."""
    if len(value) < 6 or b" " in value or not is_literal(value):
        return False
    if is_opaque(value) and b"://" not in value:
        return True
    if _TECHNICAL_TERM.fits(value) or value.isdigit() or not value.isascii():
        return False
    symbols = len(value) - len(value.rstrip(b"!?").translate(None, b"!#$%&*@^+")) - value.endswith((b"!", b"?"))
    return has_digit(value) or symbols > 0 or (is_mixed_case(value[1:]) and wordiness(value) < 0.5)


def is_strong(value: bytes) -> bool:
    """Whether a word has what password rules ask for, and so needs little context: `Hunter2024x`, not `Wav2Vec2`."""
    return _PASSWORD_CHARACTERS.fits(value) and is_mixed_case(value) and has_digit(value) and is_credential(value)


def is_secret(name: bytes, value: bytes, *, assigned: bool) -> bool:
    """`assigned` says that the syntax is that of a setting, and not of a sentence with a colon in it."""
    name_level = level(name[-64:])
    if name_level == Level.NEVER or not is_literal(value):
        return False
    if name_level == Level.OPAQUE:
        return _is_generated_secret(name, value)
    if name_level == Level.LIKELY:
        return _is_likely_secret(name.lower(), value, assigned=assigned)
    if value.isdigit():
        return len(value) > 3 or name.lower().endswith((b"cvv", b"cvc")) or (assigned and len(value) > 2)
    return assigned or is_credential(value) or (name_level == Level.PASSWORD and not is_prose(value))


def _is_generated_secret(name: bytes, value: bytes) -> bool:
    if UUID.search(value):  # An agent's or a job's session_id is no secret, but a cookie's sessionid is.
        return b"session" not in name.lower() or b"sessionid" in name or name.isupper()
    return is_opaque(value) and not _CACHE_KEY.fits(value)


def _is_likely_secret(name: bytes, value: bytes, *, assigned: bool) -> bool:
    """For a name such as `token` or `auth`, in lower case, which has other meanings too."""
    if value.replace(b"-", b"").isdigit():
        return len(value) > 3 and name.endswith((b"pin", b"otp", b"code", b"pass", b"token"))
    if name == b"pin":  # "or pin numpy<2"
        return False
    if name.endswith((b"auth", b"creds", b"credentials", b"ident")) and _USER_AND_PASSWORD.fits(value):
        return True
    if is_credential(value):
        return True
    is_unusual_word = assigned and len(value) > 7 and value.islower() and not is_prose(value)
    if name.endswith((b"key", b"_credentials")):
        return is_unusual_word and value.isalpha()  # but not QUEUE_KEY=pending-jobs
    return is_unusual_word and name.endswith((b"pass", b"token", b"salt"))


def is_secret_field(name: str, value: str) -> bool:
    """The same question for a field of a JSON value."""
    key = name.encode(errors="ignore")
    if key.lower().endswith((b"cookie", b"authorization")):
        return is_literal(value.encode().rpartition(b" ")[2]) and "[REDACTED:" not in value
    return level(key[-64:]) > Level.NEVER and is_secret(key, value.encode(), assigned=True)
