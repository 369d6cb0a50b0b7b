"""An answer to Borg's question that comes through the shell, from an agent that has no `borg_record` tool.

It is a here-document given to `true`. The shell does nothing with it, so it needs no program on the PATH and no way out
of a sandbox, and the hook that watches commands reads it.
"""

import re
from typing import NamedTuple

from borg.capture.events import Command, Step
from borg.capture.shell import HEREDOC, MAX_INPUT

TAG = "borg_record"


class Reply(NamedTuple):
    error: str  # an episode's reference, or the error as printed
    fix: str  # "" if the agent gave none


def form_for(reference: str) -> str:
    """The command that an agent is shown. The quotes keep the shell from expanding what the agent writes."""
    return f"true <<'{TAG}'\nerror: {reference}\nfix: ...\n{TAG}"


def written_in(step: Step) -> list[str]:
    """The text of each here-document that is meant for Borg."""
    if not isinstance(step, Command) or TAG not in step.command:
        return []
    command = "\n".join(line.rstrip() for line in step.command[:MAX_INPUT].splitlines())
    documents = [found for found in re.finditer(HEREDOC, command) if found[2] == TAG]
    return [found[4] for found in documents if command[: found.start()].rstrip().endswith("true")]


def read(text: str) -> list[Reply]:
    """Each line that starts with "error:" starts a reply. Several in a row share the fix below them."""
    found = []
    for entry in re.split(r"(?m)^[ \t]*error:", text)[1:]:
        error, *fix = re.split(r"(?m)^[ \t]*fix:", entry)
        found.append(Reply(error.strip(), "\n".join(part.strip() for part in fix)))
    for n in reversed(range(len(found) - 1)):
        is_quoted_by_fix = n > 0 and found[n - 1].fix.endswith(":")
        if not (found[n].fix or is_quoted_by_fix):
            found[n] = found[n]._replace(fix=found[n + 1].fix)
    return found
