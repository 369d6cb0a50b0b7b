"""Reduces the many ways to write a word or a command to one spelling, so that a rule needs only that one."""

import re
import unicodedata

_LOOKALIKES = str.maketrans("аеорсухіѕјԁһοανιρυАЕОРСХІЅЈΟΑΙΡ’‘“”–—−ı", "aeopcyxisjdhoavipuAEOPCXISJOAIP''\"\"---i")
_PLAIN_SPACES = bytes.maketrans(b"\t\r", b" \n")


def as_prose(text: str) -> bytes:
    """Lower case, without accents, look-alike letters, invisible characters or emphasis."""
    return _single_spaced(_plain(text).lower().translate(_PLAIN_SPACES, b"*`"))


def as_shell(text: str) -> bytes:
    """For the shell parser, without the tricks that it does not undo itself: c\\url, c^url and ${IFS}."""
    data = _plain(text).translate(_PLAIN_SPACES)
    if b"IFS" in data:
        data = re.sub(rb"\$\{IFS\}|\$IFS\b", b" ", data)
    if b"\\" in data or b"^" in data:
        data = re.sub(rb"[\\^](?<=[a-z].)(?=[a-z])", b"", data)
    return data


def as_code(text: str) -> bytes:
    """Lower case and without quotes, for patterns that read settings, source code and advice in words."""
    return _single_spaced(as_shell(text).lower().replace(b"\\\n", b" ").translate(None, b"\"'"))


def _plain(text: str) -> bytes:
    if not text.isascii():
        letters = unicodedata.normalize("NFKD", text).translate(_LOOKALIKES)
        marks = {ord(mark): None for mark in set(letters) if unicodedata.category(mark) in ("Mn", "Cf", "Cs")}
        text = unicodedata.normalize("NFC", letters.translate(marks)).replace("\u2028", "\n").replace("\u2029", "\n")
    return text.encode()


def _single_spaced(data: bytes) -> bytes:
    while b"  " in data:
        data = data.replace(b"    ", b" ").replace(b"  ", b" ")
    return data
