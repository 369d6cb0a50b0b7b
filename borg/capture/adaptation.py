"""Carries a detour over from the command on which it was learned to the one that has just failed."""

import re

from borg.capture import symptoms
from borg.capture.failures import Failure
from borg.capture.wording import short


def for_this_command(fix: str, failure: Failure) -> str:
    """If the detour only left out an option that is refused again now, the fix also shows this command without it."""
    detour = re.fullmatch(r"Run `([^`]+)` instead of `([^`]+)`\.", fix)
    if not detour or not symptoms.shows(symptoms.WRONG_USAGE, failure.headline):
        return fix
    working, failed, present = detour[1].split(" "), detour[2].split(" "), failure.command.split(" ")
    dropped = [word for word in failed if word not in working]
    if len(dropped) != 1 or len(failed) != len(working) + 1 or present == failed:
        return fix
    option = dropped[0]
    if not option.startswith("--") or present.count(option) != 1 or not symptoms.mentions(failure.headline, option):
        return fix
    adapted = " ".join(word for word in present if word != option)
    return f"{fix} Without `{option}`, this command is `{adapted}`." if short(adapted) == adapted else fix
