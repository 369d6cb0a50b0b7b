"""Takes back what a conversation gave before one of its prompts said `#private`."""

from borg.capture.events import Start
from borg.coherence.conflicts import reconsider
from borg.service.capture.episodes import rater_of
from borg.service.core import forget
from borg.service.core.workspace import Workspace
from borg.store import captures, traces, votes
from borg.store import team_links as links
from borg.store.sqlite import DATABASE_FILE


def withdraw(workspace: Workspace, start: Start) -> None:
    """Its traces, its confirmations of others' and the errors that it looked up. Repeating this is harmless."""
    if not (workspace.home / DATABASE_FILE).exists():
        return
    database, rater = workspace.database, rater_of(start)
    with database.transaction():
        saved = captures.from_conversation(database, rater)
        confirmed = [kept for name in saved if (kept := votes.retract_confirmation(database, name, rater))]
        reconsider(database, confirmed)
        blank = "UPDATE lookups SET headline = '', environment = '' WHERE rater = ? AND headline <> ''"
        if database.run(blank, (rater,)):
            database.set_setting("purge", "due")
    made = list(traces.by_ids(database, saved)) if saved else []
    # Forgetting also retracts a trace from the team, but bars another conversation from finding the same fix.
    if shared := [name for name in made if links.own_places(database, name)]:
        forget.forget(workspace, shared)
    if local := [name for name in made if name not in shared]:
        forget.erase(workspace, local, bar="id")
    forget.finish_purge(database)
