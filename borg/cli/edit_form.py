"""The text that `borg edit` opens in an editor: plain sections, so that a fix needs no quoting."""

import re

from borg.errors import InvalidInput
from borg.trace.fields import Document

_DEAD_END = "Dead end"
_SECTIONS = {
    "Fix": "approach_summary",
    "Cause": "root_cause",
    "Check": "verify",
    "Task": "task_description",
    "Technology": "technology",
    "Outcome": "outcome",
    "Reach": "reach",
}
_HEADING = re.compile(r"(?m)^=== (\w[\w ]*?) ===[ \t]*$")
_ADVICE = """\
Edit the text under the headings, then save and close. An empty file changes nothing.
Outcome is success, partial or failure. Reach is project or everywhere.
Repeat the heading "Dead end" for each attempt that failed. These first lines are ignored."""


def write(error: str, values: Document) -> str:
    sections = [(title, values[name]) for title, name in _SECTIONS.items()]
    sections[2:2] = [(_DEAD_END, attempt) for attempt in (*values["dead_ends"], "")]
    # A line of stored text that looks like a heading is indented, so that it cannot start a section.
    body = "".join(f"\n=== {title} ===\n{_HEADING.sub(_indented, text)}\n" for title, text in sections)
    return f"Error: {' '.join(error.split())}\n{_ADVICE}\n{body}"


def read(text: str) -> Document:
    """The values of the sections that are present. Removing every dead end's section removes the dead ends."""
    _, *parts = _HEADING.split(text.replace("\r\n", "\n"))
    if not parts:
        raise InvalidInput("the text has no heading such as === Fix ===, so nothing was changed")
    values: Document = {"dead_ends": []}
    for heading, body in zip(parts[::2], parts[1::2], strict=True):
        title, value = heading.capitalize(), body.strip("\n").rstrip()
        if title == _DEAD_END:
            values["dead_ends"] += [value] if value else []
        elif title not in _SECTIONS or _SECTIONS[title] in values:
            raise InvalidInput(f"the heading {heading!r} is unknown or is there twice")
        else:
            values[_SECTIONS[title]] = value.strip().lower() if title in ("Outcome", "Reach") else value
    return values


def _indented(heading: re.Match[str]) -> str:
    return f" {heading[0]}"
