"""Whether an error is the conversation's own doing, or came from an upgrade that broke old code."""

from borg.capture import changes, files
from borg.capture.changes import Change
from borg.capture.episode import Episode
from borg.capture.events import Edit
from borg.capture.evidence import STRONG, bearing, identifiers
from borg.capture.worktree import MAX_FILES


def is_in_old_code(episode: Episode, uncommitted: list[Edit]) -> bool:
    """Git shows all that the conversation has written, and the error points to none of it.

    A failed assertion may follow from any change, and so may an error that points nowhere.
    """
    is_all_shown = set(episode.own_files) <= {files.tag(edit.path) for edit in uncommitted}
    points_somewhere = bool(episode.code or identifiers(episode)) and not episode.is_assertion
    if not (is_all_shown and points_somewhere and episode.is_at_run_time) or len(uncommitted) >= MAX_FILES:
        return False
    # These are not scrubbed, and are not kept.
    written = [Change(changes.EDIT, edit.diff, edit.path, scope=edit.scope) for edit in uncommitted]
    return not any(_is_cause(change, episode) for change in written if files.is_code(change.path))


def _is_cause(change: Change, episode: Episode) -> bool:
    cites_new_line = any(files.checksum(line.strip()) in episode.code for line in change.lines("+"))
    return cites_new_line or bearing(change, episode) == STRONG
