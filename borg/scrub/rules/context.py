"""Tells a secret from code and prose where no quotes mark it, or where only words join it to its name."""

from borg.scrub.engine import Regex, any_of, before
from borg.scrub.judge import is_credential, is_literal, is_secret, is_strong
from borg.scrub.names import Level, level
from borg.scrub.randomness import is_mixed_case, is_opaque
from borg.scrub.rules.values import Value, rest_of_line
from borg.scrub.words import is_everyday_word, is_prose, may_end_sentence

# Code that fetches a secret. Each row is a pattern and an example.
EXPRESSIONS = [
    (r"[&*]?[A-Za-z_][\w.:>-]*[(\[][\"'\])].*", "os.environ['TOKEN']"),
    (r"[&*]?[A-Za-z_][\w.:>-]*\.\w+[(\[].*", "secrets.token_hex(16)"),
    (r"&?[a-z]*\.?[A-Z]\w+\{(?:[A-Z]\w*:.*|\})?", "&http.BasicAuth{Username:"),
    (
        r"(?:self|this|os|env|process|config|cfg|conf|settings|args|opts|options|var|local|req|request|secrets|params"
        r"|import|data|module|user)\??\.[\w.?!]+",
        "process.env.TOKEN",
    ),
]
_EXPRESSION = Regex(any_of(EXPRESSIONS))
_CALL = Regex(r"[&*]?[A-Za-z_][\w:>-]*[(\[<](?:[A-Za-z_.]*|\d{1,3})(?:[,=(\[\])>].*)?")
_ATTRIBUTE = Regex(r"[A-Za-z_]+(?:\??\.[A-Za-z_]+)+!?")
_IDENTIFIER = Regex(r"[&*@]?[a-z_]+(?:[A-Z][a-z]+)*|[A-Z]+(?:_[A-Z]+)+|(?:[A-Z][a-z]{2,})+")
# Indentation, a diff's marks, a time or a log's prefix.
_LINE_PREFIX = Regex(r"(?:[\s+<>#*-]|\S+[:|]\s|\S+:\d+:|\d[\d:.,TZ+-]*\s|\S+\s+\|\s|\[[^\]]*\])*[\"']?")
_DIGEST_LABEL = Regex(r"(?i)(?:\bid|fingerprint|hash|name|file|commit)(?::| is| was) +$")
_REFUSAL = Regex(r"(?i)credential|unauthori[sz]ed|invalid|revoked|expired|\b40[13]\b|(?-i:\b[Uu]sing |with )$")
_SETTER_COMMAND = Regex(r"(?:\b(?:set|setx|ENV|SetEnv|put|add|define)|nmcli .*|set -\w+|machine \S+ login \S+) +$")
_SETTER_NAME = Regex(r"^--|(?:^|\.)(?:set|with)|^\.password$|[bB]uilder\.password$")
_SETTER_CALL = Regex(
    r"""(?i)(?:define|env|environmentvariable|environ\.get|setdefault|\.put|\.set|property|\.option|header)\(["']$"""
)
_ERROR_NAME = Regex(r"EOF|E(?:NO|ACC|PERM|INVAL|CONN|TIME)[A-Z]*|(?:invalid|missing|expired|ERR)_.*")
# Here a value is the name of a stored secret.
_STORE_REFERENCE = Regex(r"(?:\bsecrets versions access [^|;&]*--secret|--(?:set|update)-secrets[= ]\S*)$")
_DIRECTIVES = (b"requirepass", b"masterauth", b"rootpw", b"bindpw", b"auth_pass")


class Field:
    """A secret's name and the value after it. `link` is the kind of text between them: a key of `fields.LINKS`."""

    def __init__(self, data: bytes, name: bytes, name_start: int, link: str, value: Value) -> None:
        self.data = data
        self.name = name
        self.link = link
        self.value = value
        self.head = before(data, name_start)  # the line up to the name
        self.text = data[value.start : value.end]
        self.following = data[value.end : value.end + 2]
        self.after_space = data[value.start - 1 : value.start] in b" \t"


def unquoted_secret(field: Field) -> Value | None:
    """The secret in an unquoted value after a colon or an equals sign. A password may fill the rest of the line."""
    if _is_code(field) or _sign_has_other_meaning(field):
        return None
    is_setting = field.link == "colon" or field.after_space
    starts_line = is_setting and _starts_line(field.head)
    words_follow = is_setting and field.following[:1] == b" " and field.following[1:].isalpha()
    in_sentence = words_follow or (field.link == "colon" and field.after_space and not starts_line)
    if in_sentence and is_prose(field.text) and not (starts_line and _is_passphrase(field)):
        return None
    is_compact = not field.after_space and not field.text.isalpha()  # token:abc1
    assigned = field.link != "colon" or (starts_line and not words_follow) or is_compact
    found = is_secret(field.name, field.text, assigned=assigned)
    if starts_line and level(field.name) == Level.PASSWORD and (found or _is_passphrase(field)):
        return Value(field.value.start, max(field.value.end, rest_of_line(field.data, field.value.start)), False)
    return field.value if found else None


def _starts_line(head: bytes) -> bool:
    return _LINE_PREFIX.fits(head) or head.endswith((b' "', b" '", b" :")) or head == b":"


def _is_code(field: Field) -> bool:
    if _EXPRESSION.fits(field.text):
        return True
    if field.name.isupper() and not field.after_space:  # A shell assignment holds no expression.
        return False
    next_character = field.following[:1]
    is_statement = field.after_space and (field.link == "equals" or next_character in (b";", b" "))
    return _is_reference(field.name, field.text, in_code=is_statement or next_character in (b",", b")"))


def _is_reference(name: bytes, text: bytes, *, in_code: bool) -> bool:
    """Whether the text is a variable, an attribute or a call. `in_code`: the punctuation around it is a program's."""
    if _ATTRIBUTE.fits(text):
        return in_code or not text.replace(b".", b"").isalpha() or is_mixed_case(text) or level(text) > Level.NEVER
    if _IDENTIFIER.fits(text):  # connect(password=db_password)
        if name in (b"token", b"api_key") and text.endswith(b"_" + name):  # pass token=hf_token
            return True
        return text.lower() == name.lower() or (in_code and (len(text) < 4 or level(text) > Level.NEVER))
    return _CALL.fits(text)


def _sign_has_other_meaning(field: Field) -> bool:
    """Whether the colon or the equals sign does something else than give the name this value."""
    text, head = field.text, field.head
    if b"secrets" in head and _STORE_REFERENCE.search(head + field.name) and not is_strong(text):
        return True
    if text.endswith(b":") and is_prose(text):  # password: invalid: too short
        return True
    if field.link != "colon":  # set TOKEN= before starting
        start = field.value.start
        is_left_empty = field.after_space and field.data[start - 2] == ord("=") and field.data[start - 3] not in b" \t:"
        return is_left_empty and text.isalpha()
    if not field.after_space and (text[0] in b":?/" or (head.endswith(b":") and head[-2:-1].isalnum())):
        return True  # Token::Ident, ${TOKEN:?unset}, arn:aws:secret:name
    if field.name == b"PASS" or _ERROR_NAME.fits(text):  # --- PASS: TestV2
        return True
    if field.name.lower() == b"from_key" and b"ache " in head:  # Cache restored from key: ...
        return True
    return head.endswith(b"/") and (level(field.name) < Level.SECRET or not is_credential(text))  # /etc/passwd: ...


def _is_passphrase(field: Field) -> bool:
    """`correct horse battery staple` is one, and `must be at least 8 characters` is not."""
    words = field.data[field.value.start : rest_of_line(field.data, field.value.start)].split()
    return len(words) > 2 and all(map(bytes.isalpha, words)) and sum(map(is_prose, words)) <= len(words) / 3


def is_loosely_linked_secret(field: Field) -> bool:
    """Only a space, a comma or a verb links name and value, so the value or the context must say more."""
    if not is_literal(field.text):
        return False
    if not (field.value.quoted or _may_be_unquoted_value(field.text) or _is_word_in_command(field)):
        return False
    if field.link == "space" and field.head.endswith((b"$", b"${")):  # curl -u "ci:$PASS" localhost:8080
        return False
    if field.link == "space" and field.name.isupper() and field.head.endswith((b" -e ", b" --env ")):
        return False  # docker run -e DB_PASSWORD mysql:8.4
    if field.link == "argument":
        return _is_secret_argument(field)
    if field.link == "later":
        return _is_secret_later_in_sentence(field)
    if field.link == "space" and field.data[field.value.start - 1] == ord("`") and b" " in field.text:
        return False  # with a password `psql -h db` works
    if field.name.startswith(b"-") or field.name in _DIRECTIVES or _SETTER_COMMAND.search(field.head):
        return (
            field.link == "space" and not _is_variable_name(field) and is_secret(field.name, field.text, assigned=True)
        )
    return _is_secret_in_sentence(field)


def _may_be_unquoted_value(text: bytes) -> bool:
    if text.startswith((b"-", b"id=", b"type=")) or is_prose(text):
        return False
    return not _EXPRESSION.fits(text) and not _is_reference(b"", text, in_code=False)


def _is_word_in_command(field: Field) -> bool:
    """`holly` and `pudding` end as prose does, but after a flag on a line with no prose they are its value."""
    if not field.name.startswith(b"-") or not field.text.isalpha() or may_end_sentence(field.text):
        return False
    words = field.head.split()
    return bool(words) and not any(is_everyday_word(word) or word.endswith(b":") for word in words)


def _is_variable_name(field: Field) -> bool:
    return not field.value.quoted and field.text.isupper() and not is_credential(field.text)


def _is_secret_argument(field: Field) -> bool:
    """setPassword("x") and [("password", "x")] hold one, and ["password", "email"] does not."""
    if not field.value.quoted:
        return False
    in_pair = field.head.endswith((b"[('", b"), ('")) and field.following == b"')" and not is_prose(field.text)
    if in_pair or _SETTER_NAME.search(field.name) or _SETTER_CALL.search(field.head):
        return is_secret(field.name, field.text, assigned=True)
    return is_credential(field.text) and is_secret(field.name, field.text, assigned=False)


def _is_secret_later_in_sentence(field: Field) -> bool:
    """As in "Incorrect API key provided: x"."""
    text, name_level = field.text, level(field.name)
    is_name = name_level < Level.SECRET and not is_mixed_case(text) and field.name.lower() != b"token"
    is_digest = b":" in text or _DIGEST_LABEL.search(before(field.data, field.value.start, 16))
    if is_name or is_digest or not is_credential(text):
        return False
    return name_level == Level.PASSWORD or is_opaque(text) or (name_level == Level.SECRET and is_strong(text))


def _is_secret_in_sentence(field: Field) -> bool:
    """As in "the password is x" and "using token x"."""
    name, text, name_level = field.name.lower(), field.text, level(field.name)
    if name_level == Level.PASSWORD and field.value.quoted:
        return field.link == "verb" or len(name) > 7 or is_credential(text)
    if name_level == Level.PASSWORD and _is_stated_password(field):
        return True
    if (name_level == Level.OPAQUE or name == b"pass") and not (len(text) > 31 and _REFUSAL.search(field.head)):
        return False  # Good signature from key 3AA5C34371567BD2
    if name in (b"secret", b"token", b"auth", b"credentials", b"authentication") and field.link != "verb":
        # secret "web-tls-2024" not found
        return is_credential(text) and (is_opaque(text) or (len(text) > 7 and is_mixed_case(text)))
    return is_credential(text) and is_secret(field.name, text, assigned=False)


def _is_stated_password(field: Field) -> bool:
    """Whether a plain word ends a sentence such as "the password is x", or a line of .netrc."""
    if (
        _is_variable_name(field)
        or field.following[:1] not in b"\n.,"
        or not field.text.isalnum()
        or len(field.text) < 4
    ):
        return False
    start = field.value.start
    if field.link == "verb" and not field.data.endswith(b" to ", 0, start):
        return True
    starts_entry = not field.head.strip() or b"login " in field.head
    return field.name == b"password" and starts_entry and b"login " in field.data[max(0, start - 120) : start + 120]
