"""Whether the form of the command that passed was part of the fix, or only how the agent chose to look at it."""

from borg.capture import goals, symptoms
from borg.capture.changes import Change, makes_venv
from borg.capture.episode import Episode
from borg.capture.evidence import NONE, STRONG, bearing, changes_dialect
from borg.capture.extent import launch
from borg.capture.packages import uninstalls
from borg.capture.retries import start_of_sought_program
from borg.capture.shell import Part, parse


def correction_in(episode: Episode, needed: list[Change]) -> str:
    """The command that passed, or "" if the needed changes would have done with the one that failed."""
    if not episode.correction:
        return ""
    if episode.goal == goals.INSTALL or not needed:
        return _as_first_asked(episode)
    if symptoms.shows(symptoms.FATAL_WARNING, episode.headline) and not changes_dialect(episode):
        return ""  # Other flags could only have hidden it.
    old, new = parse(episode.command)[-1], parse(episode.correction)[-1]
    evidence = max(bearing(change, episode) for change in needed)
    if old.program == new.program:
        matters = _starts_it_differently(old, new, episode, needed) or (evidence < STRONG and _adds_variable(old, new))
    else:
        # A task runner most often starts the very program that failed.
        is_other_runner = {old.program, new.program}.isdisjoint(goals.TASK_RUNNERS)
        needs_variable = symptoms.is_environmental(episode.headline) and _adds_variable(old, new)
        is_replacement = is_other_runner and any(map(uninstalls, needed))
        matters = evidence == NONE or is_replacement or (evidence < STRONG and (is_other_runner or needs_variable))
    has_moved = new.folder not in ("", episode.attempts[0].folder)
    return _as_first_asked(episode) if matters or has_moved or symptoms.cannot_start(episode.headline) else ""


def _as_first_asked(episode: Episode) -> str:
    """`yarn -v` only asked whether yarn is there, so what `npx yarn` was then told to do is no part of the answer."""
    if episode.tool:
        return episode.correction
    old, new = parse(episode.command)[-1], parse(episode.correction)[-1]
    start = start_of_sought_program(old, new, episode.headline)
    return episode.correction.replace(new.shown, " ".join([*start, *old.arguments])) if start else episode.correction


def is_about_environment(episode: Episode, made: list[Change]) -> bool:
    is_made = any(makes_venv(part) for change in made for part in change.parts)
    return is_made or any(symptoms.shows(kind, episode.headline) for kind in (symptoms.MISSING, symptoms.BLOCKED))


def _starts_it_differently(old: Part, new: Part, episode: Episode, needed: list[Change]) -> bool:
    """With an option that the error names, or from another install."""
    options = set(new.arguments) - set(old.words)
    # `.venv/bin/pytest` and `pytest` are one program unless something was missing or a new environment was made.
    has_other_path = any(not goals.is_setting(word) for word in launch(old) ^ launch(new))
    is_other_install = has_other_path and is_about_environment(episode, needed)
    return is_other_install or any(symptoms.mentions(episode.error, word) for word in options)


def _adds_variable(old: Part, new: Part) -> bool:
    return any(map(goals.is_setting, set(new.words) - set(old.words)))
