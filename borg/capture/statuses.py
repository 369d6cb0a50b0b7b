"""Reads the exit statuses that a line prints for itself, as in `make; echo "make: $?"`."""

import re
from typing import NamedTuple

from borg.capture.shell import Part

OWN_STATUS = r"\$\{(?:PIPESTATUS\[0\]|pipestatus\[1\])\}"


class Echoed(NamedTuple):
    part: Part  # whose status it is
    status: int
    output: str  # what was printed since the status before


def echoed_statuses(parts: list[Part], output: str) -> list[Echoed]:
    """In the order of the line."""
    found, start = [], 0
    for position, echo in enumerate(parts):
        if position == 0 or echo.program != "echo" or "$" not in echo.text:
            continue
        first = position - 1
        while first > 0 and parts[first].joint == "|":
            first -= 1
        # After a pipe, `$?` is the filter's status.
        pieces = re.split(OWN_STATUS if first < position - 1 else rf"\$\?|{OWN_STATUS}", " ".join(echo.operands))
        if len(pieces) != 2:
            continue
        pattern = re.compile(rf"(?m)^{re.escape(pieces[0])}(\d{{1,3}}){re.escape(pieces[1])}$")
        if printed := pattern.search(output, start):
            found.append(Echoed(parts[first], int(printed[1]), output[start : printed.start()].strip("\n")))
            start = printed.end()
    return found
