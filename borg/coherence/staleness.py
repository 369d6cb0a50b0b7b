"""A fix is stale when it keeps failing on versions newer than those it was recorded on."""

from collections import defaultdict

from borg.store import history, traces, votes
from borg.store.database import Database
from borg.store.traces import Stored
from borg.trace.environment import is_newer, read_environment, version_of
from borg.trace.fields import extras

_FAILURES = 2


def review_staleness(database: Database, stored: Stored) -> None:
    """Set or clear `stale`, which names the oldest version that the fix keeps failing on."""
    recorded = extras(stored.trace).get("environment", {})
    failed: defaultdict[str, list[str]] = defaultdict(list)
    helped: defaultdict[str, list[str]] = defaultdict(list)
    for helpful, environment in votes.environments_of_votes(database, stored.id):
        # If a failure's lookup was pruned, its versions are unknown: assume the version already marked stale.
        assumed = "" if helpful else stored.stale.replace(" ", "=")
        for name, version in read_environment(assumed if environment is None else environment).items():
            if is_newer(version, recorded.get(name, "")):
                (helped if helpful else failed)[name].append(version)
    failing_version = ""
    for name, versions in sorted(failed.items()):
        unrefuted = [version for version in versions if all(is_newer(version, good) for good in helped[name])]
        if len(unrefuted) >= _FAILURES:
            failing_version = f"{name} {min(unrefuted, key=version_of)}"
            break
    if failing_version != stored.stale:
        traces.set_stale(database, stored, failing_version)
        history.note(database, stored.id, "marked stale" if failing_version else "no longer stale")
