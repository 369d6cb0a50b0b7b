"""Everything that one operation works with."""

import os
from pathlib import Path
from typing import Any, NamedTuple

from borg.config import scrub_patterns
from borg.project import project_id_of, project_of
from borg.scrub import Scrubber
from borg.service.core.caller import Caller
from borg.service.core.team import Team
from borg.store.database import Database
from borg.store.traces import RULES_VERSION, Stored


class Workspace(NamedTuple):
    """An open store, and who is using it. `Session.open` makes one for each operation."""

    home: Path
    config: dict[str, Any]
    scrubber: Scrubber
    database: Database
    caller: Caller
    rater: str  # The caller's, or else the owner's.
    team: Team = Team()
    # Why the caller has opted out, or "". Its lookups are then not logged, and nothing is sent to the team.
    opt_out: str = ""
    # True in an experiment's control arm, where no stored fix may be shown.
    withheld: bool = False

    @property
    def author(self) -> str:
        """The name that new traces are stored under. Empty for the home's owner."""
        return self.caller.remote_user

    def project(self, folder: str | os.PathLike[str] | None) -> dict[str, str] | None:
        return project_of(folder, self.scrubber, self.home) if folder and not self.caller.remote_user else None

    def project_id(self, folder: str | os.PathLike[str] | None) -> str:
        return project_id_of(folder, self.home) if folder and not self.caller.remote_user else ""

    def must_rescrub(self, stored: Stored) -> bool:
        """Whether the trace may hold text that today's rules remove, and so must be scrubbed to be shown."""
        return stored.rules_version < RULES_VERSION or bool(scrub_patterns(self.config))

    def headline(self, stored: Stored) -> str:
        """The decisive line of the trace's error, fit to be shown."""
        return self.scrubber.text(stored.headline) if self.must_rescrub(stored) else stored.headline
