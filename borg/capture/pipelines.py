"""A line's pipelines, and what can be told about each one's output before reading it."""

import re
from collections.abc import Iterable
from typing import NamedTuple

from borg.capture import roles
from borg.capture.shell import Part, file_name

DEFAULT_LINES = 10  # of `head` and `tail`
SED_RANGES = r"-n ((?:\d{1,7},\d{1,7}p;? ?)+)(?:\S+)?"
SEARCHES = ("grep", "egrep", "rg")
# These print no more lines than they read.
LINE_FOR_LINE = (*SEARCHES, "cut", "sort", "uniq", "tee", "cat", "tr", "rev")


class Pipeline(NamedTuple):
    """A command with the filters that its output passes through."""

    start: int  # the position of its first part in the line
    parts: list[Part]

    @property
    def command(self) -> Part:
        return self.parts[0]

    @property
    def positions(self) -> range:
        return range(self.start, self.start + len(self.parts))

    @property
    def logs(self) -> set[str]:
        """The files that a program's output is sent to."""
        if roles.role(self.command) in (roles.VIEW, roles.WRITE):
            return set()
        return {name for part in self.parts for name in (part.operands if part.program == "tee" else part.writes)}

    def shows(self, logs: Iterable[str]) -> bool:
        """It is given one of these files, by whatever path."""
        return not set(map(file_name, logs)).isdisjoint(map(file_name, self.command.operands))

    @property
    def is_redirected(self) -> bool:
        return bool(self.parts[-1].writes or re.search(r"(?<![2-9])> ?/dev/null", self.parts[-1].text))

    @property
    def limit(self) -> int | None:
        """The most lines that it can print, if a `head`, a `tail` or a `sed -n` says so."""
        found = None
        for part in self.parts:
            if count := _line_count(part):
                found = min(count, found or count)
            elif part.program not in LINE_FOR_LINE:
                found = None
        return found

    @property
    def sought(self) -> list[str]:
        """Words of which each printed line holds one, since it has passed a `grep`."""
        searches = [part for part in self.parts if part.program in SEARCHES and part.operands]
        for search in reversed(searches):
            if not any(
                re.match(r"-[a-zA-Z]*[vABCclLoe]|--(?:invert|context|files|count)", a) for a in search.arguments
            ):
                words = [re.findall(r"[A-Za-z_]{2,}", piece) for piece in _alternatives(search.operands[0])]
                return [max(found, key=len).lower() for found in words] if all(words) else []
        return []

    def drops(self, line: str) -> bool:
        """A `grep -v` may have removed this line: it holds all the words of one of the patterns."""
        inverted = filter(is_inverted_search, self.parts)
        patterns = [piece for part in inverted for word in part.operands for piece in _alternatives(word.lower())]
        words = [re.findall(r"\w{3,}", pattern) for pattern in patterns]
        return any(found and all(word in line.lower() for word in found) for found in words)


def pipelines(parts: list[Part]) -> list[Pipeline]:
    found: list[Pipeline] = []
    for position, part in enumerate(parts):
        if part.joint == "|" and found:
            found[-1].parts.append(part)
        else:
            found.append(Pipeline(position, [part]))
    return found


def is_inverted_search(part: Part) -> bool:
    """It takes out the lines that it names, as `grep -v` does."""
    return part.program in SEARCHES and any(re.fullmatch(r"-\w*v\w*|--invert.*", word) for word in part.arguments)


def _line_count(part: Part) -> int:
    if part.program == "sed" and (ranges := re.fullmatch(SED_RANGES, " ".join(part.arguments))):
        return sum(max(int(last) - int(first), 0) + 1 for first, last in re.findall(r"(\d+),(\d+)", ranges[1]))
    if part.program not in ("head", "tail"):
        return 0
    if part.joint == "|" and not part.arguments:
        return DEFAULT_LINES
    # Several files are each given a heading and their own count.
    found = re.fullmatch(r"(?:-n ?|-)(\d{1,5})(?: [^\s*]+)?", " ".join(part.arguments))
    return int(found[1]) if found else 0


def _alternatives(pattern: str) -> list[str]:
    return re.sub(r"\[[^\]]*\]|\\[a-zA-Z]|\w[*?]", " ", pattern).split("|")
