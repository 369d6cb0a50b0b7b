"""Small mistakes that the next few calls put right: a wrong path, a wrong argument of a tool, a shell idiom."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from borg.capture import outcomes, paths, roles, symptoms
from borg.capture.command_run import Run
from borg.capture.episode import Episode
from borg.capture.events import Command
from borg.capture.extent import HAS_SUBCOMMANDS
from borg.capture.failures import tool_arguments
from borg.capture.shell import Part

MAX_CALLS = 7  # after which a successful call is no longer taken for the correction
MAX_CHANGED_ARGUMENTS = 2
QUOTED_PATTERN = r"""(['"])[\w./=&@!-]*[*?\[][\w./=&*\],{}-]+\1"""  # '*.go', "a?page=2", 'shop[dev]'
SEARCH_PROGRAMS = ("grep", "rg", "find", "fd")
PAGING = r"(?:offset|limit|head_limit|pages?|cursor|timeout)="


class Success(NamedTuple):
    """A call that worked."""

    paths: Sequence[str] = ()
    tool: str = ""
    arguments: Sequence[str] = ()
    parts: Sequence[Part] = ()

    @classmethod
    def of_tool(cls, name: str, arguments: dict[str, str]) -> "Success":
        return cls(paths.in_arguments(arguments), name, tool_arguments(arguments))

    @classmethod
    def of_run(cls, run: Run) -> "Success":
        """A check that ran and failed has still found its files."""
        if (run.failure and run.failure.missing_path) or (run.outcome == outcomes.UNCLEAR and run.step.status):
            return cls()
        readers = [part for part in run.line.parts if roles.role(part) not in (roles.WRITE, roles.CHANGE)]
        return cls(paths.in_command(readers), parts=run.line.parts if run.outcome == outcomes.PASSED else ())


def may_miss_path(step: Command) -> bool:
    return paths.COMPLAINT in step.output


def may_be_corrected_by_a_read(episode: Episode) -> bool:
    is_a_look = all(roles.role(part) in (roles.VIEW, roles.QUERY) for a in episode.attempts for part in a.parts)
    has_raw_api = any(part.program == "gh" for a in episode.attempts for part in a.parts)  # `gh api` counts as a read.
    return (
        bool(episode.missing_path or episode.path_from_root)
        or is_a_look
        or has_raw_api
        or symptoms.shows(symptoms.UNMATCHED_GLOB, episode.headline)
    )


def correct(episode: Episode, success: Success, call: int, moment: int) -> None:
    """Resolve the episode if this call is what its failed call should have been."""
    if call - episode.first_call >= MAX_CALLS or call == episode.first_call:
        return
    if episode.path_from_root:
        correction, is_guess = _without_that_path(episode.path_from_root, success.parts), False
    elif episode.missing_path:
        if episode.folder and not episode.tool:
            return  # The path may be right from the project's root.
        # A program that is missing is not one of the files that were then read.
        programs = [paths.normalised(part.path) for part in success.parts]
        used = programs if symptoms.missing_program(episode.headline) else success.paths
        # What the failed command already named beside the missing file is another file.
        named = paths.in_command([part for attempt in episode.attempts for part in attempt.parts])
        correction, is_guess = _right_path(episode.missing_path, [path for path in used if path not in named])
    elif episode.tool:
        correction, is_guess = _right_call(episode, success)
    else:
        correction, is_guess = _quoted_glob(episode, success.parts), False
    if correction:
        episode.correction, episode.is_guess = correction, is_guess
        episode.right_path = correction if episode.missing_path and not episode.path_from_root else ""
        episode.right_arguments = list(success.arguments) if episode.tool == success.tool else []
        episode.cleared_at, episode.calls, episode.resolved = moment, call - episode.first_call + 1, True


def _without_that_path(wrong: str, parts: Sequence[Part]) -> str:
    """The next command that works and does not use the path as it was, or first goes to an absolute one."""
    working = [part for part in parts if part.program != "pwd" and (part.folder or wrong not in part.operands)]
    return working[-1].shown if working and working[-1] is parts[-1] else ""


def _right_path(wrong: str, used: Sequence[str]) -> tuple[str, bool]:
    if same := [path for path in used if paths.is_same_file_elsewhere(wrong, path)]:
        return same[0], False
    return next((path for path in used if paths.has_similar_name(wrong, path)), ""), True


def _right_call(episode: Episode, success: Success) -> tuple[str, bool]:
    if success.tool == episode.tool:
        changed = {word.partition("=")[0] for word in set(episode.arguments) ^ set(success.arguments)}
        is_paging = any(re.match(PAGING, f"{name}=") for name in changed)
        is_same_call = bool(set(episode.arguments) & set(success.arguments)) and len(changed) <= MAX_CHANGED_ARGUMENTS
        is_named = any(symptoms.mentions(episode.error, name) for name in changed)
        if changed and not is_paging and (is_same_call or is_named):
            return f"{success.tool}({', '.join(success.arguments)})", not (is_same_call and is_named)
        return "", False
    if symptoms.shows(symptoms.BROKEN_TOOL, episode.error):
        return _same_search(episode, success.parts), False
    # The shell did what the tool was asked for: `git commit` after the unknown skill "commit".
    asked = {word.partition("=")[2] for word in episode.arguments}
    by_shell = [part for part in success.parts if part.program in HAS_SUBCOMMANDS and asked & set(part.operands[:1])]
    return (f"{by_shell[0].program} {by_shell[0].operands[0]}", True) if by_shell else ("", False)


def _same_search(episode: Episode, parts: Sequence[Part]) -> str:
    """A shell command that looks for what a search tool was asked to find."""
    patterns = " ".join(word.partition("=")[2] for word in episode.arguments if word.startswith("pattern="))
    sought = symptoms.telling_words(patterns)
    searches = (part for part in parts if part.program in SEARCH_PROGRAMS and part.joint != "|")
    return next((part.shown for part in searches if sought & symptoms.words(part.text)), "")


def _quoted_glob(episode: Episode, parts: Sequence[Part]) -> str:
    """After the shell refused a pattern, one that a later command passes on in quotes."""
    if not symptoms.shows(symptoms.UNMATCHED_GLOB, episode.headline):
        return ""
    quoted = (re.search(rf"(?:-[\w-]+[ =])?{QUOTED_PATTERN}", part.text) for part in parts)
    return next((found[0] for found in quoted if found), "")
