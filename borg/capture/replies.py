"""An answer to Borg's question that comes through the shell, from an agent that has no `borg_record` tool.

It is a here-document given to `true`. The shell does nothing with it, so it needs no program, permission or way out of
a sandbox, and the hook that watches commands reads it.
"""

import re
from typing import NamedTuple

from borg.capture.events import Command, Step
from borg.capture.shell import HEREDOC, MAX_INPUT

TAG = "borg_record"
MAX_REPLIES = 50
# A fix may go on over several lines.
_REPLY = r"(?ms)^[ \t]*error: *([^\n]+)\n\s*fix:(.*?)(?=^[ \t]*error: *[^\n]+\n\s*fix:|\Z)"


class Reply(NamedTuple):
    error: str  # an episode's reference, or a line of the error
    fix: str


def form_for(reference: str) -> str:
    """The command that an agent is shown. The quotes keep the shell from expanding what the agent writes."""
    return f"true <<'{TAG}'\nerror: {reference}\nfix: ...\n{TAG}"


def written_in(step: Step) -> list[str]:
    """The text of each here-document that is meant for Borg."""
    if not isinstance(step, Command) or TAG not in step.command:
        return []
    return [found[4] for found in re.finditer(HEREDOC, step.command[:MAX_INPUT]) if found[2] == TAG]


def read(text: str) -> list[Reply]:
    pairs = re.findall(_REPLY, text)[:MAX_REPLIES]
    return [Reply(error.strip(), fix.strip()) for error, fix in pairs]
