"""The class, function, test or section of a settings file that a line is in, told by indentation alone."""

import re
from itertools import takewhile

from borg.capture import files
from borg.capture.shell import file_name

SEPARATOR = " > "
MAX_LINES_ABOVE = 3000
DEFINITION = (
    r"(?:export |default |pub |async |abstract |public |static )*"
    r"(?:def|class|func|fn|function\*?|impl|struct|interface|trait) +(?:\([^)]*\) )?(?P<name>\w+)"
)
CODE_HEADINGS = (
    DEFINITION,
    r"""(?P<kind>it|test|describe|context)(?:\.\w+)*\((?P<quote>['"`])(?P<name>.+?)(?P=quote)""",
    r"(?:export )?(?:const |let |var )?(?:[\w.]+\.)?(?P<name>\w+) ?[=:] ?(?:async )?(?:function\b|\(.*\).* => \{)",
    # A function of C or Java, or a method of JavaScript.
    r"(?!(?:if|else|for|while|switch|catch|return)\b)(?:[\w<>\[\]:,]+[ *&]+)*(?P<name>\w+) ?\([^()]*\)[^();]*\{$",
)
SETTINGS_HEADING = r""""?(?P<name>[\w.@/-]+)"? ?[:=] ?[\[{(]?$"""
SECTION = r"\[+(?P<name>[\w.:-]+)\]+$"
# These lines do not end the block above them, however little they are indented.
NO_HEADING = r"$|[#{)]|//|/?\*"
TEST_NAME = r"[Tt]est[_A-Z\d]\w*|(?:it|test) '(?P<title>.+)'"


def scope_of(path: str, lines: list[str], first: int, last: int) -> str:
    """What holds all the lines from index `first` to `last`, such as "CartTests > test_total"; "" at the top level."""
    if files.is_prose(path) or not 0 <= first <= last < len(lines):
        return ""
    ends = [n for n in range(first, last + 1) if lines[n].strip()] or [first]
    pairs = zip(_names(path, lines, ends[0]), _names(path, lines, ends[-1]), strict=False)
    return SEPARATOR.join(name for name, _ in takewhile(lambda pair: pair[0] == pair[1], pairs))


def has_sections(path: str) -> bool:
    """It is made of sections and keys, as opposed to classes and functions."""
    return files.is_settings(path) and not path.endswith(("conftest.py", "js", "ts"))


def test_in(scope: str) -> str:
    """The name or title of the test that the scope is in, or ""."""
    for name in scope.split(SEPARATOR):
        is_class = name[:1].isupper() and name != scope  # A test of Go starts with a capital too, and holds no other.
        if (found := re.fullmatch(TEST_NAME, name)) and not is_class:
            return found["title"] or name
    return ""


def defined_names(lines: list[str]) -> set[str]:
    """Of the classes and functions that start on these lines."""
    return {_name(line.strip(), "") for line in lines} - {""}


def checksums(path: str, scope: str) -> list[str]:
    """Stand for the scope and for each one around it, the innermost first, without holding their names."""
    names = scope.split(SEPARATOR) if scope else []
    return [files.checksum(f"{file_name(path)} {names[:depth]}") for depth in range(len(names), 0, -1)]


def _names(path: str, lines: list[str], number: int) -> list[str]:
    while lines[number].lstrip().startswith("@") and number + 1 < len(lines):  # A decorator is part of what follows.
        number += 1
    names: list[str] = []
    indent = 0
    for n in range(number, max(number - MAX_LINES_ABOVE, -1), -1):
        line = lines[n].strip()[:300]
        if has_sections(path) and (section := re.match(SECTION, lines[n].rstrip())):
            return [section["name"], *names]
        if n < number and (_indent(lines[n]) >= indent or re.match(NO_HEADING, line)):
            continue
        indent = _indent(lines[n])
        opens_below = lines[n + 1 : n + 2] and lines[n + 1].strip() == "{"
        if name := _name(f"{line} {{" if opens_below else line, path):
            names.insert(0, name)
    return names


def _name(line: str, path: str) -> str:
    code_headings = (DEFINITION,) if path.endswith(".py") else CODE_HEADINGS
    patterns = (SETTINGS_HEADING,) if has_sections(path) else code_headings
    found = next(filter(None, (re.match(pattern, line) for pattern in patterns)), None)
    if found is None:
        return ""
    name = found["name"].replace(SEPARATOR, " ")
    return f"{found['kind']} '{name}'" if "kind" in found.groupdict() else name


def _indent(line: str) -> int:
    return len(line) - len(line.lstrip())
