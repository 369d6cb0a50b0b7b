"""Whether an agent went on to do what a hint described."""

import re
from collections.abc import Sequence

from borg.capture import changes, goals
from borg.capture.changes import Change
from borg.capture.shell import parse
from borg.capture.symptoms import words


def follows_hint(
    fix: str, made: Sequence[Change], failed_command: str, correction: str = "", *, unsandboxed: bool = False
) -> bool:
    """Some change did what the fix describes: all that is new in the change is named there."""
    described = words(fix)
    if unsandboxed and "sandbox" in described:
        return True
    # "docker compose" has no word that "docker-compose" lacks.
    if correction and (correction in fix or set() < words(correction) - words(failed_command) <= described):
        return True
    wanted = _wanted_packages(fix)
    for change in made:
        installs = [part for part in change.parts if goals.packages(part) is not None]
        if wanted and installs:
            given = goals.packages(installs[0]) or []
            if not goals.removes_packages(installs[0]) and any(_installs(named, given) for named in wanted):
                return True
        elif set() < _new_words(change) <= described:
            return True
    return False


def _wanted_packages(fix: str) -> list[list[str]]:
    """What each install in the fix asks for."""
    commands = [part for quoted in re.findall(r"`([^`]+)`", fix) or [fix] for part in parse(quoted)]
    found = [
        named for part in commands if (named := goals.packages(part)) is not None and not goals.removes_packages(part)
    ]
    return found if "`" in fix else [named for named in found if len(named) == 1]  # More words may be prose.


def _new_words(change: Change) -> set[str]:
    if change.kind == changes.EDIT:
        added, removed = (words(" ".join(change.lines(mark))) for mark in "+-")
        return (added - removed) or (removed - added)
    return words(" ".join(word for part in change.parts for word in (part.program, *part.operands)))


def _installs(named: list[str], packages: list[str]) -> bool:
    """With any package manager, but `pip install -U werkzeug` does not follow `pip install 'werkzeug<3'`."""
    given = [words(package) for package in packages]
    asked = [words(package) for package in named]
    return all(any(want == got or _pins(want, got) for got in given) for want in asked) if asked else not given


def _pins(want: set[str], got: set[str]) -> bool:
    """A version is added to a package that was asked for without one."""
    return want < got and all(map(str.isdigit, got - want)) and not any(map(str.isdigit, want))
