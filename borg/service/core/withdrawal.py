"""Takes back what a conversation gave before one of its prompts said `#private`.

A withdrawal is first noted in a file, so that one which meets a locked or unreachable database is done later.
"""

from borg.coherence.conflicts import reconsider
from borg.service.core import forget
from borg.service.core.workspace import Workspace
from borg.store import cache, captures, episodes, lookups, privacy_marks, tombstones, traces, votes


def finish_withdrawals(workspace: Workspace, database_url: str) -> None:
    """Do those that wait for this database. Raises StorageError if it cannot be written now."""
    for rater in privacy_marks.withdrawals(workspace.home, database_url):
        _withdraw(workspace, rater)
        privacy_marks.remove_withdrawal(workspace.home, database_url, rater)


def repeat_withdrawals(workspace: Workspace) -> None:
    """After a restore, as the backup may be older than a conversation's `#private`."""
    for rater in captures.raters_with_text(workspace.database):
        if tombstones.has_any(workspace.database, tombstones.of_conversation(rater)):
            _withdraw(workspace, rater)


def _withdraw(workspace: Workspace, rater: str) -> None:
    """Its traces, its confirmations of others', its episodes and the errors that it looked up. It can be repeated."""
    database = workspace.database
    with database.transaction():
        tombstones.add(database, tombstones.of_conversation(rater))
        saved = captures.from_conversation(database, rater)
        confirmed = [kept for name in saved if (kept := votes.retract_confirmation(database, name, rater))]
        reconsider(database, confirmed)
        if lookups.erase_text_by(database, rater) + episodes.delete_conversation(database, rater):
            database.schedule_purge()
    cache.clear(workspace.home)
    if made := list(traces.by_ids(database, saved)) if saved else []:
        # Only their ids are kept out, as another conversation may find the same fix, or may have found it already.
        forget.erase(workspace, made, forget.Tombstone.ID, retract=True, keep_others=True)
    database.finish_purge()
