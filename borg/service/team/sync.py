"""`borg sync`: empty the outbox into the server and the repository, and take in what the repository holds."""

import random
import time

from borg.capture.opt_out import Reason
from borg.errors import InvalidInput, StorageError
from borg.service.core.workspace import Workspace
from borg.service.team import client
from borg.service.team.pull import SyncReport, pull
from borg.service.team.push import push
from borg.sharing.git import Clone, GitError, remove_clone
from borg.sharing.server import Unreachable
from borg.sharing.settings import TeamSettings, read_team, without_credentials
from borg.store import outbox
from borg.store.file_lock import file_lock
from borg.text import clip

_ATTEMPTS = 10
_CLONE = "sync.git"


def sync(workspace: Workspace) -> SyncReport:
    """What cannot be delivered stays in the outbox, and the report says why."""
    team, database, report = read_team(workspace.home), workspace.database, SyncReport()
    if not team.places:
        raise InvalidInput("there is nothing to sync with; run `borg sync REPOSITORY` or `borg connect URL`")
    if workspace.opt_out is Reason.WITHDRAWAL_WAITING:
        raise StorageError(f"nothing was synced: {workspace.opt_out}")
    outbox.retry_retractions(database)
    replies: client.Replies = {}
    try:
        client.send(workspace, team, replies, everything=True)
    except Unreachable as error:
        report.failures.append(str(error))
    report.sent = len(replies)
    if team.repository:
        try:
            _sync_git(workspace, team, report)
        except GitError as error:
            message = f"cannot sync with {without_credentials(team.repository)}: {error}"
            report.failures.append(clip(workspace.scrubber.text(message), 600))
    report.failures += outbox.take_refusals(database)
    report.waiting = outbox.count(database, team.places) + outbox.count(database, team.places, refused=True)
    return report


def _sync_git(workspace: Workspace, team: TeamSettings, report: SyncReport) -> None:
    with file_lock(workspace.home / "sync.lock", client.SYNC_SECONDS) as acquired:
        if not acquired:
            raise GitError("another `borg sync` is still running")
        try:
            clone, push_error = _clone_and_push(workspace, team, report)
            pull(workspace, team, clone, report)  # Someone who may not push can still read.
            if push_error:
                raise push_error
        finally:
            remove_clone(workspace.home / _CLONE)


def _clone_and_push(workspace: Workspace, team: TeamSettings, report: SyncReport) -> tuple[Clone, GitError | None]:
    """A push that loses a race with a teammate's is tried again on a new clone."""
    push_error, refused_tip = None, None
    for attempt in range(_ATTEMPTS):
        remove_clone(workspace.home / _CLONE)
        clone = Clone(team.repository, workspace.home / _CLONE)
        if clone.tip == refused_tip:  # Nobody else has pushed, so it was no race.
            break
        try:
            report.sent += push(workspace, team, clone)
        except GitError as error:
            push_error, refused_tip = error, clone.tip
            time.sleep(random.uniform(0, 0.1 * 1.5**attempt))
        else:
            return clone, None
    return clone, push_error
