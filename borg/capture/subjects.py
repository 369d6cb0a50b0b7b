"""The code that a runtime's message is about, where no line is cited and its names are too plain to be evidence."""

import re

from borg.capture.changes import Change

# Each row is a message and a pattern for its code, in which {0} and {1} stand for the message's groups.
# This code is no longer allowed, so its fix takes it out.
REFUSED = (
    (r"module '(?:[\w.]+\.)?(\w+)' has no attribute '(\w+)'", r"\b{0}\.{1}\b"),
    (r"(?<!NoneType') object has no attribute '(?!id')(\w\w)'", r"\.{0}\b"),
    (r"unexpected keyword argument '(\w+)'", r"\b{0}=(?!=)"),
    (r"'(\w\w?)' is (?:no longer|not supported|deprecated)", r"""['"]{0}['"]"""),
)
# This code is used the wrong way, so its fix rewrites a line that calls, defines or imports it.
MISUSED = (
    (r"(\w+)(?:\.__init__)?\(\) (?:missing \d|takes |got multiple)", r"(?<!\w){0}\("),
    (
        r"(?<![\w$.])([\w$]+)(?:\(\.\.\.\))? is not a (?:function|constructor)",
        r"(?<![\w$.])(?:{0}\(|{0}\b.*\brequire\(|import\b.*\b{0}\b)",
    ),
)


def is_about(headline: str, edit: Change) -> bool:
    removed, added = edit.lines("-"), edit.lines("+")
    if any(_count(code, removed) > _count(code, added) for code in _code_of(headline, REFUSED)):
        return True
    kept = {line.strip() for line in added}
    rewritten = [line for line in removed if line.strip() not in kept]
    return any(_count(code, rewritten) for code in _code_of(headline, MISUSED))


def _code_of(headline: str, table: tuple[tuple[str, str], ...]) -> list[str]:
    found = ((re.search(message, headline), code) for message, code in table)
    return [code.format(*map(re.escape, names.groups())) for names, code in found if names and not _is_common(names[1])]


def _is_common(name: str) -> bool:
    """Any file has calls of `get` or `update` that have nothing to do with the error."""
    return any(hasattr(kind, name) for kind in (dict, list, set, str))


def _count(code: str, lines: list[str]) -> int:
    return sum(len(re.findall(code, line)) for line in lines)
