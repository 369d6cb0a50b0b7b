"""Takes back what a conversation gave before one of its prompts said `#private`."""

from borg.capture.events import Start
from borg.coherence.conflicts import reconsider
from borg.service.capture.episodes import rater_of
from borg.service.core import forget
from borg.service.session import Session
from borg.store import captures, lookups, team_links, traces, votes


def withdraw(session: Session, start: Start) -> None:
    """Its traces, its confirmations of others' and the errors that it looked up. Repeating this is harmless."""
    if not session.home.has_store:
        return
    workspace = session.open(seeds=False)
    database, rater = workspace.database, rater_of(start)
    with database.transaction():
        saved = captures.from_conversation(database, rater)
        confirmed = [kept for name in saved if (kept := votes.retract_confirmation(database, name, rater))]
        reconsider(database, confirmed)
        if lookups.erase_text_by(database, rater):
            database.schedule_purge()
    made = list(traces.by_ids(database, saved)) if saved else []
    # Forgetting also retracts a trace from the team, but bars another conversation from finding the same fix.
    if shared := [name for name in made if team_links.own_places(database, name)]:
        session.forget(shared)
    if local := [name for name in made if name not in shared]:
        forget.erase(workspace, local, tombstone=forget.Tombstone.ID, keep_others=True)
    database.finish_purge()
