"""A known failure holds until its test or finding is seen to pass."""

from collections.abc import Sequence

from borg.capture.extent import covers
from borg.capture.shell import Part, parse
from borg.store import episodes, traces
from borg.store.database import Database
from borg.trace.fields import LessonKind, Status, created_utc, extras


def expire(database: Database, project_id: str, passed: Sequence[Part], moment: str = "") -> None:
    """Retire the project's known failures that one of the passed checks includes. `moment` is when they passed."""
    for stored in episodes.lessons(database, project_id, LessonKind.KNOWN_FAILURE):
        lesson = extras(stored.trace)["lesson"]
        tests = [key.removeprefix("test:") for key in lesson.get("keys", ()) if key.startswith("test:")]
        failed = parse(lesson.get("command", ""))
        has_passed = bool(failed) and all(any(covers(old, new, tests) for new in passed) for old in failed)
        if has_passed and (not moment or created_utc(stored.trace) <= moment):
            with database.transaction():
                traces.set_status(database, stored, Status.DISCARDED)
