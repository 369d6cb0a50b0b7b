"""How strongly the name of a setting, field, flag or header calls for a secret."""

from __future__ import annotations

import re
from enum import IntEnum
from functools import lru_cache
from itertools import pairwise

from borg.scrub.engine import any_of
from borg.scrub.words import word_set


class Level(IntEnum):
    """What a value under a name must look like before it is removed."""

    NEVER = 0
    OPAQUE = 1  # `signature`, `MAPS_KEY`: only a long generated string
    LIKELY = 2  # `token`, `auth`: anything shaped like a credential
    SECRET = 3  # `client_secret`, `API_KEY`: any literal
    PASSWORD = 4  # as SECRET, and it may hold spaces


# Every name above NEVER holds one of these. Each row is a pattern and an example.
NAME_PARTS = [
    (r"pass|pasw|pwd|pw\b|_pw|psk", "db_password"),
    (r"kennwort|senha|contrase", "kennwort"),
    (r"mnemonic|phrase", "seed_phrase"),
    (r"secret|token|key|jwt|bearer|[_-]pat\b", "API_KEY"),
    (r"auth|cred", "credentials"),
    (r"cookie|sess|sid\b|csrf|xsrf", "sessionid"),
    (r"sig\b|signature|salt|pepper", "signature"),
    (r"pin\b|otp|cv[vc]|[_-]code\b", "mfa_code"),
    (r"r\.login", "sonar.login"),
]
NAME_PART = any_of(NAME_PARTS)
_PASSWORDS = (b"password", b"passwd", b"passphrase", b"passcode", b"passwort", b"kennwort", b"senha", b"contrasena")
_SHORT_PASSWORDS = word_set("""
    pwd pw psk pass dbpass dbpwd pgpass requirepass storepass keypass srcstorepass deststorepass sshpass rootpw bindpw
    srckeypass destkeypass
    authtok masterauth userpass adminpass rootpass mnemonic userpwd passin passout cvv cvc
    pasword passowrd passwrod passsword passwrd
""")
# Words that may follow the one that decides: DB_PASSWORD_PROD.
_QUALIFIERS = word_set("""
    prod production dev staging test live old new current b64 base64 hex value plain plaintext raw base hash data
    confirmation confirm str string enc encrypted primary secondary v local backup
""")
# Words before `key` that make it a secret, and words that make it none.
_SECRET_KEYS = word_set("""
    api secret private priv access auth signing sign encryption encrypt decryption master license licence account shared
    session client app application hmac jwt aes deploy subscription service admin write storage crypto consumer role
    preshared fernet webhook integration ingest recovery unseal activation security functions developer cipher
""")
_PLAIN_KEYS = word_set("""
    cache primary foreign public pub sort partition idempotency row object gpg host unique duplicate hash lock restore
    message group project dedup recv
""")
# Words before `token` and `pass` that give them another meaning: a parser's token, nginx's proxy_pass.
_PLAIN_TOKENS = word_set("""
    eos bos pad unk mask sep cls next page unexpected cancellation cancel start end stop last first per continuation
    image special current prev expected invalid bad unknown
""")
_NOT_PASSES = word_set("proxy fastcgi uwsgi grpc scgi render to first second forward backward single multi by llvm ssl")
# With one of these the name is about a secret, and holds none: show_password, token_file.
_SWITCHES = word_set("has is use show no allow min max num skip ask enable disable hide existing pull need get")
_DESCRIPTIONS = word_set("""
    id ids file path dir url uri name names type length len size count ref arn endpoint version policy expiry expires
    ttl timeout header field env fingerprint sha digest py js ts go rs rb java txt json yml yaml pem error exception
""")
_LIKELY = word_set("auth authentication credential credentials creds cred bearer jwt pat pin otp totp pepper salt")
_OPAQUE = word_set("sig signature cookie sid sessid sessionid session csrf xsrf tokens secrets authorization")


@lru_cache(maxsize=1024)
def level(name: bytes) -> Level:
    """The last word decides: `db_password` holds a secret, `password_file` and `max_tokens` do not."""
    words = [word.lower() for word in re.findall(rb"[A-Z]?[a-z]+|[A-Z]+(?![a-z])", name.replace(b"64", b""))]
    while len(words) > 1 and (words[-1] in _QUALIFIERS or words[-1] == b"b"):
        words.pop()
    if not words:
        return Level.NEVER
    last, previous = words[-1], words[-2] if len(words) > 1 else b""
    found = _word_level(last, previous, in_capitals=name.isupper())
    if found > Level.OPAQUE and (words[0] in _SWITCHES or previous in _SWITCHES or last == b"nopasswd"):
        return Level.OPAQUE
    if found != Level.NEVER or last in _DESCRIPTIONS:
        return found
    # An earlier word can name a secret too: PASSWORD_FOR_REPLICA, TOKEN_GITHUB.
    earlier_words = pairwise([b"", *words[:-1]])
    if any(_word_level(word, before, in_capitals=True) >= Level.SECRET for before, word in earlier_words):
        return Level.LIKELY if name.isupper() else Level.OPAQUE
    return Level.NEVER


_TWO_WORD_NAMES = {
    (b"secret", b"id"): Level.LIKELY,  # a credential in Vault, but a name in AWS
    (b"auth", b"ident"): Level.LIKELY,
    (b"rediscli", b"auth"): Level.PASSWORD,
    (b"session", b"id"): Level.OPAQUE,
    **{(word, b"phrase"): Level.PASSWORD for word in (b"pass", b"seed", b"recovery", b"secret")},
    **{(word, b"code"): Level.LIKELY for word in (b"auth", b"otp", b"mfa", b"verification", b"recovery")},
}


def _word_level(word: bytes, previous: bytes, *, in_capitals: bool) -> Level:
    if (previous, word) in _TWO_WORD_NAMES:
        return _TWO_WORD_NAMES[previous, word]
    if word == b"pass" and (not previous or previous in _NOT_PASSES):
        return Level.NEVER if previous else Level.LIKELY
    if word.endswith(_PASSWORDS) or word == b"passwords" or word in _SHORT_PASSWORDS:
        return Level.PASSWORD
    if word.endswith(b"secret"):
        return Level.SECRET
    if word.endswith(b"token"):
        return _token_level(word, previous, in_capitals=in_capitals)
    if word.endswith(b"key") or word == b"keys":
        return _key_level(word, previous, in_capitals=in_capitals)
    if word in _LIKELY or (word == b"login" and previous.endswith(b"sonar")):
        return Level.LIKELY
    if word in _OPAQUE or word.endswith((b"sessid", b"sessionid")):
        return Level.OPAQUE
    return Level.NEVER


def _token_level(word: bytes, previous: bytes, *, in_capitals: bool) -> Level:
    if previous == b"key" or word in (b"tiktoken", b"jsonwebtoken"):  # .NET's PublicKeyToken, and two packages
        return Level.NEVER
    if previous in _PLAIN_TOKENS:
        return Level.OPAQUE
    return Level.SECRET if previous or in_capitals or word != b"token" else Level.LIKELY


def _key_level(word: bytes, previous: bytes, *, in_capitals: bool) -> Level:
    purpose = word.rstrip(b"s").removesuffix(b"key") or previous  # apikey, api_key
    if purpose in _SECRET_KEYS:
        return Level.SECRET
    if purpose in _PLAIN_KEYS:
        return Level.NEVER
    return Level.LIKELY if in_capitals and previous else Level.OPAQUE
