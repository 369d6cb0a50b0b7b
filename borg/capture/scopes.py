"""The class, function, test or section of a settings file that a line is in, told by indentation alone."""

import re
from itertools import takewhile

from borg.capture import files
from borg.capture.shell import file_name

SEPARATOR = " > "
MAX_HEADING = 300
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
    r"(?!(?:if|else|for|while|switch|catch|return)\b)(?:[\w<>\[\]:,]+[ *&]+)*(?P<name>\w+) ?\([^()]*\)[^();]*\{",
)
VALUE = r"\s*(?:export |pub )*(?:type|const) (\w+)"
SETTINGS_HEADING = r""""?(?P<name>[\w.@/-]+)"? ?[:=] ?[\[{(]?$"""
SECTION = r"\[+(?P<name>[\w.:-]+)\]+$"
# These lines do not end the block above them, however little they are indented.
NO_HEADING = r"$|[#{)]|//|/?\*"
TEST_NAME = r"[Tt]est[_A-Z\d]\w*|(?:it|test) '(?P<title>.+)'"


def headings_of(path: str, lines: list[str], first: int, last: int) -> str:
    """The lines that open what holds all those from index `first` to `last`, the outermost first.

    They stay as they are in the file, since the scrubber knows a secret by the lines around it.
    """
    if files.is_prose(path) or not 0 <= first <= last < len(lines):
        return ""
    ends = [n for n in range(first, last + 1) if lines[n].strip()] or [first]
    pairs = zip(_headings(path, lines, ends[0]), _headings(path, lines, ends[-1]), strict=False)
    return "\n".join(line for line, _ in takewhile(lambda pair: pair[0] == pair[1], pairs))


def scope_of(path: str, headings: str) -> str:
    """The names in those lines, such as "CartTests > test_total"."""
    return SEPARATOR.join(filter(None, (_name(line.strip(), path) for line in headings.split("\n"))))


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
    """Of the classes, functions, types and constants that start on these lines."""
    values = [re.match(VALUE, line) for line in lines if "require(" not in line]
    return {*(_name(line.strip(), "") for line in lines), *(found[1] for found in values if found)} - {""}


def checksums(path: str, scope: str) -> list[str]:
    """Stand for the scope and for each one around it, the innermost first, without holding their names."""
    names = scope.split(SEPARATOR) if scope else []
    return [files.checksum(f"{file_name(path)} {names[:depth]}") for depth in range(len(names), 0, -1)]


def _headings(path: str, lines: list[str], number: int) -> list[str]:
    while lines[number].lstrip().startswith("@") and number + 1 < len(lines):  # A decorator is part of what follows.
        number += 1
    found: list[str] = []
    indent, may_be_in_section = 0, has_sections(path)
    for n in range(number, max(number - MAX_LINES_ABOVE, -1), -1):
        line = lines[n].rstrip()
        if may_be_in_section and line.startswith("[") and re.match(SECTION, line):
            return [line, *found]
        if n < number and (_indent(line) >= indent or re.match(NO_HEADING, line.lstrip())):
            continue
        indent = _indent(line)
        opens_below = lines[n + 1 : n + 2] and lines[n + 1].strip() == "{"
        if len(line) <= MAX_HEADING:
            found.insert(0, f"{line} {{" if opens_below else line)
        if indent == 0 and not may_be_in_section:
            break
    return found


def _name(line: str, path: str) -> str:
    code_headings = (DEFINITION,) if path.endswith(".py") else CODE_HEADINGS
    patterns = (SECTION, SETTINGS_HEADING) if has_sections(path) else code_headings
    found = next(filter(None, (re.match(pattern, line) for pattern in patterns)), None)
    if found is None or line.startswith("[REDACTED"):
        return ""
    name = found["name"].replace(SEPARATOR, " ")
    return f"{found['kind']} '{name}'" if "kind" in found.groupdict() else name


def _indent(line: str) -> int:
    return len(line) - len(line.lstrip())
