"""The work on a store that hooks leave to others: migrating it, loading changed seed packs, and reindexing.

Every command does it on opening the store. A hook that finds some waiting runs this module in the background.
"""

from borg.errors import BorgError
from borg.faults import log_fault
from borg.service.core.home import UPGRADE_STAMP
from borg.service.core.reindex import reindex
from borg.service.session import Session


def upgrade(session: Session) -> None:
    home, database = session.home, session.open().database
    reindex(database, home.path, float("inf"))
    # If work is left, as in a locked store, the stamp keeps each hook from starting another attempt.
    if not home.is_behind(database):
        (home.path / UPGRADE_STAMP).unlink(missing_ok=True)


def main() -> None:
    with Session() as session:
        try:
            upgrade(session)
        except BorgError as error:
            log_fault(session.home.path, "upgrade", error)


if __name__ == "__main__":
    main()
