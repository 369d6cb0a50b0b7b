"""Get a long-lived process ready for its first lookup."""

from borg.match.remedies import same_remedy
from borg.service.core import lookup
from borg.service.core.query import read_query
from borg.service.core.team import Team
from borg.service.core.workspace import Workspace
from borg.store import queries
from borg.store.database import Tier
from borg.trace.fields import errors_of, fix_of

_LOOKUPS = 30


def warm_up(workspace: Workspace) -> None:
    """Compile the rules and fill the caches that lookups use, by looking up some seeds' errors. Nothing is logged."""
    local = workspace._replace(team=Team())
    for seed in queries.sample(workspace.database, Tier.SYNTHETIC, _LOOKUPS):
        query = read_query(workspace.scrubber, workspace.caller, errors_of(seed.trace)[0])
        lookup.find(local, query)
        same_remedy(fix_of(seed.trace), query.signature.headline)
