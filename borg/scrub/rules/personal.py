"""E-mail addresses, and phone, card, bank and social security numbers."""

from __future__ import annotations

from collections.abc import Iterator

from borg.scrub.engine import Regex, Rule, Span, any_of, before, pattern_rule, span_of
from borg.scrub.words import word_set

_LETTER = r"\xc3-\xdf\xe0\xe1\xe4-\xed\x80-\xbf"  # bytes of UTF-8 letters; \xe2 and \xe3 start punctuation
_EMAIL = Regex(
    rf"[\w{_LETTER}](?:[\w.+%{_LETTER}-]|'[A-Za-z])*(?:@| ?[\[(]at[\])] ?)"
    rf"((?:[A-Za-z0-9{_LETTER}-]+(?:\.| ?[\[(]dot[\])] ?))+(xn--\w+|[A-Za-z{_LETTER}]{{2,}}))"
)
# logo@2x.png, postgresql@14-main.service
_NOT_DOMAINS = word_set("""
    png jpg jpeg gif svg webp avif ico js mjs cjs jsx ts tsx css scss json py rb go yml yaml toml txt log lock html vue
    service socket timer target mount slice scope tgz gz tar zip whl jar dll exe conf patch plist bundle wasm UTF
""")
_NOT_MAILBOX = Regex(r"(?:root|ubuntu|ec2-user)@|.*@(?:openssh\.com|libssh\.org|self\.|v?\d+\.\d|.*\.cluster\.local)")
_MEMBER = Regex(r"\w+\.[a-z]*[A-Z][a-z]")  # this@Outer.Inner, Main@1234.onCreate
# git asks for `user.email "you@example.com"`.
_NOBODY = Regex(r"(?:you|your[._-]?(?:name|email)?)@example\.com|no-?reply@github\.com|(?:git|hg)@.*")
_IN_URL = Regex(r"://[^\s/?\"',]*$")


def _emails(data: bytes) -> Iterator[Span]:
    for match in _EMAIL.all(data):
        start, end = match.span()
        if not _is_mailbox(match[0], match[1], match[2]) or _is_part_of_other_syntax(data, start, end):
            continue
        while 0x80 <= data[start] < 0xC0:  # Skip the last bytes of a curly quote.
            start += 1
        if data[start] != ord("@"):
            yield start, end, "email"


def _is_mailbox(address: bytes, domain: bytes, top_level: bytes) -> bool:
    if top_level in _NOT_DOMAINS or address.endswith(b"@libssh.org") or _NOBODY.fits(address):
        return False
    if _NOT_MAILBOX.at(address) and top_level.lower() not in (b"org", b"net"):
        return False
    return not _MEMBER.at(domain) or top_level.lower() in (b"com", b"org", b"net", b"edu", b"io", b"uk", b"de")


def _is_part_of_other_syntax(data: bytes, start: int, end: int) -> bool:
    following = data[end : end + 1]
    if following in (b"(", b"_") or _IN_URL.search(before(data, start)):
        return True
    if following == b":" and data.endswith((b".internal", b".local"), 0, end):  # scp's user@host:path
        return True
    return data.endswith(b"\\", 0, start) and data[start] in b"nrtu"  # "\n@pytest.fixture" is read again, unescaped.


def _stands_alone(data: bytes, start: int, end: int) -> bool:
    """Not a piece of a version, a decimal, a UUID or a longer name."""
    head, tail = data[max(0, start - 2) : start], data[end : end + 2]
    if head[-1:].isalnum() or tail[:1].isalnum() or head[-1:] == b"_" or tail[:1] == b"_":
        return False
    return not (head[-1:] in (b".", b"-") and head[:1].isalnum()) and not (tail[:1] in b".-" and tail[1:].isalnum())


def _digits(text: bytes) -> bytes:
    return text.translate(None, b" .-()/+")


_ISSUERS = Regex(r"4\d{15}(?:\d{3})?|(?:5[0-8]|2[2-7]|35|6\d)\d{14}|3[47]\d{13}|3[068]\d{12}|62\d{15,17}")
_QUANTITY = Regex(r"(?i)(?:size|bytes|offset|seed|inode|(?:\b|_|[acm])time(?:stamp|_\w+)?|[_ ]id|[a-z]Id)\W{1,4}$")


def _is_card(data: bytes, start: int, end: int) -> bool:
    digits = _digits(data[start:end])
    if not _ISSUERS.fits(digits) or not _stands_alone(data, start, end):
        return False
    luhn = sum(sum(divmod((digit - 48) * (1 + place % 2), 10)) for place, digit in enumerate(reversed(digits)))
    return luhn % 10 == 0 and not (len(digits) == end - start and _QUANTITY.search(before(data, start, 16)))


_IBAN = Regex(
    r"\b(?:IBAN)?(?:[A-Z]{2}\d\d(?:[ -]?[A-Z0-9]{4}){2,7}(?:[ -]?[A-Z0-9]{1,3})?|[a-z]{2}\d\d(?:[a-z]{4})?\d{10,26})\b"
)


def _ibans(data: bytes) -> Iterator[Span]:
    for match in _IBAN.all(data):
        text = match[0]
        while len(iban := _digits(text).removeprefix(b"IBAN")) >= 15:
            if _has_valid_check_digits(iban) and iban[:2].upper() not in (b"CC", b"DD", b"FF") and _is_country(iban):
                yield match.start(), match.start() + len(text), "iban"
                break
            text = text.rpartition(b" ")[0]  # The last group may be the next word: "... 3000 EUR".


def _has_valid_check_digits(iban: bytes) -> bool:
    number = "".join(str(int(char, 36)) for char in (iban[4:] + iban[:4]).decode())
    return int(number) % 97 == 1


def _is_country(iban: bytes) -> bool:
    """One hexadecimal digest in 97 passes the check too."""
    return bool(iban[:2].upper().strip(b"ABCDEF")) or iban[2:].isdigit()


# Each row is a pattern and an example.
PHONE_FORMATS = [
    (r"\(?\+[1-9]\d{0,2}\)?(?:[ .-]?\(\d{1,4}\))?(?:(?:[ .-]| / )?\d){6,13}", "«+44 (0)20 7946 0958»"),
    (r"\b00[1-9]\d{0,2}(?:[ -]\d{1,8}){2,5}", "«0044 20 7946 0958»"),
    (r"(?:\b[18][ -]?)?\(\d{2,5}\)[ -]?\d{3,5}[ .-]?\d\d-?\d\d", "«(415) 555-0132»"),
    (r"\b(?:1[.-])?[2-9]\d\d(?:-\d{3}-|\.\d{3}\.| [2-9]\d\d )\d{4}", "«415-555-0132»"),
    (r"\b0[1-9](?:[ .]\d\d){4}", "«01 99 00 12 34»"),
    (r"\b0[1-9]\d{0,3}[ /-](?:\d{3,4}[ -]?\d{3,4}|\d{3} \d\d \d\d)", "«020 7946 0958»"),
    (r"\b0[1-9]\d{8,9}", "«07700900123»"),
    (r"\b00[1-9]\d{10,11}", "«00447700900123»"),
    (r"\b1[3-9]\d[ -]\d{4}[ -]\d{4}", "«138 0013 8000»"),
]
# A signed number, a date, an integer limit, or a row of HTTP statuses.
_NOT_PHONE = Regex(
    r"\+\d+\.\d+|\+\d{4}-\d\d-\d\d.*|\+\d{1,9}|\+21474836\d\d|\+42949672\d\d|0123456789|(?:\d00|40[134]|30[124]|502) .*"
)


def _is_phone(data: bytes, start: int, end: int) -> bool:
    text = data[start:end]
    if not 9 <= len(_digits(text)) <= 15 or _NOT_PHONE.fits(text) or not _stands_alone(data, start, end):
        return False
    if text[0] in b"+(":
        return True
    # One stretch of a table or a hex dump
    head, tail = data[max(0, start - 3) : start], data[end : end + 3]
    in_row = (head[-1:] == b" " and head[:2].isdigit()) or (tail[:1] == b" " and tail[1:].isdigit())
    return not (in_row and b" " in text) and not head.endswith(b"/")


def _is_whole_number(data: bytes, start: int, end: int) -> bool:
    return (
        7 <= len(_digits(data[start:end])) <= 19
        and _stands_alone(data, start, end)
        and data.count(b".", start, end) != 3
    )


_OTHER_DIGITS = Regex(r"\+?\p{Nd}(?:[ ().-]{0,2}\p{Nd}){8,}", utf8=True)


def _numbers_in_other_scripts(data: bytes) -> Iterator[Span]:
    """No program prints its own numbers in Persian or full-width digits, so a long one came from a person."""
    for match in _OTHER_DIGITS.all(data):
        if not match[0].isascii():
            yield span_of(match, 0, "phone" if sum(map(str.isdigit, match[0].decode())) < 15 else "card")


_AFTER_LABEL = r"""(?:[ _-]?(?:number|num|no|nr))?["']?(?: is| to| at| on| me| us|\W){1,4}?"""

RULES = [
    Rule(r"[^\s]@[\w\x80-\xff]|[\[(]at[\])]", _emails, example="«‹name›@example.org»"),
    pattern_rule(
        "card",
        example="charged «‹visa›»",
        prefilter=r"\d{4}[ .-]?\d{4}\d?\d?[ .-]?\d{4}",
        pattern=r"\b[2-6]\d{3}(?:\d{10,15}|(?:[ .-]\d{4}){3}|[ -]\d{6}[ -]\d{4,5})\b",
        if_context=_is_card,
    ),
    Rule(r"\b(?:iban)?[a-z]{2}\d\d[ -]?\w{4}", _ibans, example="pay «‹iban›»"),
    pattern_rule(
        "ssn",
        example="«2‹d 2›-‹d 2›-‹d 4›»",
        prefilter=r"\d{3}-\d\d-\d{4}",
        pattern=r"\b[0-8]\d\d-\d\d-\d{4}\b",
        if_context=_stands_alone,
    ),
    pattern_rule(
        "phone",
        example=PHONE_FORMATS[0][1],
        prefilter=r"\+\d+[ ().-]*\d|\d{3}[ .)/-]+\d{3}|0\d{9}|0\d(?:[ .]\d\d){3}|\d\d[ -]\d{4}[ -]\d{3}",
        pattern=any_of(PHONE_FORMATS),
        if_context=_is_phone,
    ),
    pattern_rule(
        "phone",
        example="phone: «‹d 8›»",
        prefilter=r"phone|\btel|mobile|\bcell|\bfax|whatsapp|msisdn|\bsms|call (?:me|us)|otp ",
        pattern=r"(?i)(?:phone|\btel(?:efono?)?|mobile|\bcell|\bfax|whatsapp|msisdn|\bsms|call (?:me|us)|\botp for)"
        rf"{_AFTER_LABEL}(\+?\(?\d[\d ().-]{{5,18}}\d)",
        if_context=_is_whole_number,
    ),
    pattern_rule(
        "ssn",
        example="passport number «X‹d 8›»",
        prefilter="ssn|social.sec|passport|national.id|tax.id",
        pattern=rf"(?i)(?:\bssn|_ssn|social.security|passport|national.id|tax.id)"
        rf"{_AFTER_LABEL}([A-Z]?\d[\d -]{{6,12}}\d)",
        if_context=_is_whole_number,
    ),
    # Brazil's taxpayer number.
    pattern_rule(
        "ssn",
        example="«‹d 3›.‹d 3›.‹d 3›-‹d 2›»",
        prefilter=r"\.\d\d\d-\d\d\b",
        pattern=r"\b\d{3}\.\d{3}\.\d{3}-\d\d\b",
    ),
    # Britain's National Insurance number.
    pattern_rule(
        "ssn", example="«QQ 12 34 56 C»", prefilter=r"\d\d \d\d [a-d]\b", pattern=r"\b[A-Z]{2}(?: \d\d){3} [A-D]\b"
    ),
    pattern_rule(
        "iban",
        example="account number: «‹d 10›»",
        prefilter="(?:account|routing).?n",
        pattern=r"(?i)(?:account|routing).?(?:number|no)\W{1,4}(\d{8,17})\b",
    ),
    pattern_rule(
        "birth-date",
        example="dob: «1990-04-12»",
        prefilter=r"birth|\bdob\b",
        pattern=rf"(?i)(?:birth(?:.?da(?:te|y))?|\bdob){_AFTER_LABEL}(\d+[./-]\d+[./-]\d+)",
    ),
    pattern_rule(
        "card", example="card_«4‹d 15›»", prefilter=r"card_|%b\d", pattern=r"(?i)(?:card_|%B)([2-6]\d{14,15})\b"
    ),
    pattern_rule(
        "card",
        example="card number «9‹d 15›»",
        prefilter="card",
        pattern=rf"(?i)card{_AFTER_LABEL}(\d{{4}}(?:[ -]?\d){{9,15}})",
        if_context=_is_whole_number,
    ),
    Rule(
        r"[\xd9\xdb][\xa0-\xb9]|\xe0[\xa5-\xbc][\x90-\xaf]|\xef\xbc[\x90-\x99]",
        _numbers_in_other_scripts,
        example="«۰۹۱۲۳۴۵۶۷۸۹»",
    ),
]
