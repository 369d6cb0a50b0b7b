"""Decides whether something has opted out. Every entry point asks here, and what cannot be told counts as a yes."""

import os
from collections.abc import Callable, Mapping
from enum import StrEnum
from pathlib import Path

from borg.capture.events import Start
from borg.capture.privacy import Ignored
from borg.project import project_root, removed
from borg.store import privacy_marks


class Reason(StrEnum):
    """Each value is worded for the user. NONE is false."""

    NONE = ""
    PRIVATE = "this conversation is private"
    MAYBE_PRIVATE = "it may be private: a part of it, or of the conversation that it continues, is missing"
    PRIVATE_NEARBY = "a #private conversation is open in this project"
    IGNORED = ".borgignore covers this project or a file in the error"
    MAYBE_IGNORED = "its folder is gone, and may have been a work tree of a project that has opted out"
    WITHDRAWAL_WAITING = "a #private conversation is still to be withdrawn from the store, which is busy or read-only"
    UNKNOWN_PROJECT = "the project is not known, so its opt-outs cannot be checked; pass project_path"


def of_folder(folder: str, text: str = "") -> Reason:
    """For work in a folder. `text` is a command or an error, which may name an ignored file."""
    return Reason.IGNORED if Ignored(folder).named_in(text) else Reason.NONE


def of_anonymous_call(home: Path, folder: str, text: str = "") -> Reason:
    """For an entry point that is not told the conversation, which may then be any that is open in the project."""
    if reason := of_folder(folder, text):
        return reason
    return Reason.PRIVATE_NEARBY if privacy_marks.private_is_open(home, project_root(folder)) else Reason.NONE


def of_conversation(
    home: Path,
    conversation: str,
    transcript: Path | None = None,
    *,
    also_private: Callable[[str], bool] = lambda _: False,
    elsewhere: Mapping[str, Path] | None = None,
) -> Reason:
    """Whether `#private` was said in this conversation or in one that it continues.

    The transcript is read because the prompt may be older than the hooks, or another conversation's. `also_private`
    and `elsewhere` give what `borg learn` knows from its other files; see `lineage.verdict`.
    """

    def is_private(name: str) -> bool:
        return also_private(name) or privacy_marks.is_private(home, name)

    if conversation and is_private(conversation):
        return Reason.PRIVATE
    if not (transcript and os.path.exists(transcript)):
        return Reason.MAYBE_PRIVATE if privacy_marks.is_continued(home, conversation) else Reason.NONE
    from borg.capture.lineage import Verdict, verdict

    found = verdict(transcript, is_private, elsewhere or {})
    return {Verdict.PRIVATE: Reason.PRIVATE, Verdict.UNKNOWN: Reason.MAYBE_PRIVATE}.get(found, Reason.NONE)


def of_saved_folder(home: Path, start: Start, folder: str) -> Reason:
    """`of_folder` for a saved run, whose folder may be a work tree that has been removed since."""
    if not os.path.isabs(folder) or os.path.exists(root := project_root(folder)):
        return of_folder(folder)
    if of_folder(folder) or privacy_marks.is_in_marked_work_tree(home, root):
        return Reason.IGNORED
    if repository := removed.repository_of(root, start.remote, start.branch):
        return of_folder(str(repository.main_root))
    could_be = [] if start.remote else removed.neighbours(root)
    return Reason.MAYBE_IGNORED if any(of_folder(str(other.main_root)) for other in could_be) else Reason.NONE
