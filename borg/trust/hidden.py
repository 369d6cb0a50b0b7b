"""Characters that a model reads and a person does not see."""

import re
import unicodedata
from collections.abc import Iterator

_ASCII_CONTROLS = bytes([*range(9), *range(11, 32), 127])
_SUSPECT = (
    "[\x00-\x08\x0b-\x1f\x7f-\x9f\xad\u034f\u061c\u115f\u1160\u17b4\u17b5\u180e\u200b-\u200f\u202a-\u202e\u2060-\u206f"
    "\u3164\ufe00-\ufe0f\ufeff\uffa0\ufff9-\ufffb\U0001d173-\U0001d17a\U000e0000-\U000e0fff]"
)
# The flags of England, Scotland and Wales are the only legitimate use of tag characters.
_FLAG = "\U0001f3f4\U000e0067\U000e0062[\U000e0061-\U000e007a]{3}\U000e007f"
_COLOUR = r"\x1b\[([0-9;]{0,64})m"
# Cursor moves, links and titles. Unlike text.ANSI_ESCAPE, it leaves out the escapes that can carry any hidden text.
_TERMINAL = r"\x1b(?:\[[0-?]{0,64}[ -/]{0,4}[@-~]|\](?:8;|[02];|9;4)|[()][0-9A-B]|[\\78=>cDEM])"
# Also in logs: bells, backspaces, progress bars, byte order marks and mojibake.
_IN_LOGS = "\x00\x07\x08\x0b\x0c\r\xad\ufeff\u200e\u200f" + "".join(map(chr, range(0x80, 0xA0)))
_TAGS = 0xE0000


def hidden_at(text: str, *, is_log: bool) -> Iterator[int]:
    """The positions of the characters that have no legitimate reason to be there."""
    if text.isascii() and len(text.encode().translate(None, _ASCII_CONTROLS)) == len(text):
        return
    has_rtl = bool(re.search("[\u0590-\u061b\u061d-\u08ff]", text))
    for match in re.finditer(f"{_FLAG}|{_SUSPECT}", text):
        if len(match[0]) == 1 and not _is_legitimate(text, match.start(), is_log, has_rtl):
            yield match.start()


def visible(text: str) -> str:
    """The text with its hidden characters named, and what tag characters spell written out."""
    hidden = set(hidden_at(text, is_log=False))

    def show(match: re.Match[str]) -> str:
        if match.start() not in hidden and match[0] != "\x1b":
            return match[0]
        if len(match[0]) == 1:
            return f"⟨U+{ord(match[0]):04X}⟩"
        return f"⟨hidden: {''.join(chr(ord(tag) - _TAGS) for tag in match[0])}⟩"

    return re.sub(f"{_FLAG}|[\U000e0020-\U000e007e]+|{_SUSPECT}", show, text)


def _is_legitimate(text: str, at: int, is_log: bool, has_rtl: bool) -> bool:
    character, before, after = text[at], text[at - 1 : at] or " ", text[at + 1 : at + 2] or " "
    if character == "\x1b":
        if colour := re.compile(_COLOUR).match(text, at):
            return not _conceals(colour[1])
        return is_log and bool(re.compile(_TERMINAL).match(text, at))
    if (is_log and character in _IN_LOGS) or (character, after) == ("\r", "\n") or (character, at) == ("\ufeff", 0):
        return True
    if character in "\u200c\u200d":  # Persian half-spaces, Indic conjuncts and joined emoji.
        return before not in "\u200c\u200d" and (_is_visible_non_ascii(before) or _is_visible_non_ascii(after))
    if character in "\u200e\u200f\u061c":
        return has_rtl and before not in "\u200e\u200f\u061c"
    if character in "\ufe0e\ufe0f":  # One picks an emoji's style; a run of them carries data.
        return before in "#*0123456789" or (
            _is_visible_non_ascii(before) and not unicodedata.category(before).startswith("M")
        )
    if "\ufe00" <= character <= "\ufe0d" or character >= "\U000e0100":
        return unicodedata.name(before, "").startswith("CJK")
    return False


def _is_visible_non_ascii(character: str) -> bool:
    return not character.isascii() and unicodedata.category(character) not in ("Cf", "Cc", "Zs")


def _conceals(parameters: str) -> bool:
    """Code 8 hides what follows, but in 38;5;8 it is a colour."""
    return bool(re.search(r"(?:^|;)0*8(?:;|$)", re.sub(r"[345]8;(?:5;\d*|2;\d*;\d*;\d*)", "0", parameters)))
