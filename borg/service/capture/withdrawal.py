"""Starts the withdrawal of a conversation that has said `#private`, from every database that it may have written to."""

from contextlib import closing, suppress

from borg.capture.events import Start
from borg.errors import StorageError
from borg.service.capture.episodes import rater_of
from borg.service.core.home import Home
from borg.service.core.withdrawal import finish_withdrawals
from borg.service.session import Session
from borg.store import privacy_marks


def withdraw(session: Session, start: Start) -> None:
    """What cannot be done now is done when the database is next opened."""
    # BORG_DATABASE may have been set only part of the time.
    homes = [Home(session.home.path, database=url) for url in dict.fromkeys([session.home.database_url, ""])]
    homes = [home for home in homes if home.has_store]
    for home in homes:
        privacy_marks.add_withdrawal(home.path, home.database_url, rater_of(start))
    for home in homes:
        with closing(home), suppress(StorageError):
            own = Session(session.caller, home)
            finish_withdrawals(own.open(seeds=False), home.database_url)  # Unlike `open`, this waits for a writer.
            own.open(seeds=False).team.send_queued()
