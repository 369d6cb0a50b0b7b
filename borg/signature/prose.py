"""Tells what a person or an agent wrote from what a tool printed."""

from borg.signature.patterns import regex

MAX_LINES = 4
# Four words or more, and no colon.
SENTENCE = r"[A-Za-z][\w'.+-]*+,?(?:\ [^\s:]++){3,}+$"
# "npm: ...", "error: ...", "a: b: c", "main -> main", "[INFO]"
TOOL_MARKS = r"^\S+:\s | (?i:error|exception|fatal|warning)[\])]?: | :\ [^:]*+:\  | \ ->\  | (?<!\S)\[(?!REDACTED)"
# "My build fails since ...", "Fix the failing login test", "Upgrading to Django 5"
REQUEST = r"(?:I|I'm|My|We|Our|Why|How|Fix|Debug|Investigate|Help|Get|Make|Trying|Add|Implement|[A-Z][a-z]+ing)\ "


def is_request(line: str) -> bool:
    """Whether a line reads as the statement of a task."""
    return bool(regex(SENTENCE).match(line) and regex(REQUEST).match(line))


def may_be_description(text: str) -> bool:
    """Whether the text is a few sentences without a tool's punctuation. Some tools' messages are so too."""
    rows = text.strip().split("\n", MAX_LINES)
    is_short = len(rows) <= 2 or (len(rows) <= MAX_LINES and all(regex(SENTENCE).match(row) for row in rows))
    return is_short and len(text.split(maxsplit=4)) > 3 and not regex(TOOL_MARKS).search(text)


def is_surely_description(sentence: str) -> bool:
    """False for "The virtual machine could not be started", which is a tool's."""
    if "\n" in sentence.strip():
        return False
    words = sentence.lower().split()
    is_personal = not {"i", "my", "our", "we"}.isdisjoint(words)
    is_long = len(words) >= 12 and sentence[0].isupper() and sentence.rstrip()[-1] in ".?" and ": " not in sentence
    return bool(regex(REQUEST).match(sentence)) or is_personal or is_long
