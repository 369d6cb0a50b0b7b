"""A trace's reach: whether it is served in its own project or in every one."""

from collections.abc import Mapping
from enum import StrEnum

from borg.errors import InvalidInput
from borg.trace.fields import Document, Scope, TraceLike, extras


class Reach(StrEnum):
    """What people call the format's `scope`."""

    PROJECT = "project"
    EVERYWHERE = "everywhere"


def reach_of(trace: TraceLike) -> Reach:
    own = extras(trace)
    return Reach.PROJECT if own.get("scope") == Scope.PROJECT and "project" in own else Reach.EVERYWHERE


def with_reach(trace: TraceLike, reach: Reach, project: Mapping[str, object] | None) -> Document:
    """`project` is used only for a trace that has none."""
    own: Document = dict(extras(trace))
    if reach is Reach.EVERYWHERE:
        return dict(trace) | {"borg": own | {"scope": Scope.GLOBAL.value}}
    if not (project := own.get("project") or project):
        raise InvalidInput("this trace names no project; run `borg edit ID --reach project` in the project's folder")
    return dict(trace) | {"borg": own | {"scope": Scope.PROJECT.value, "project": project}}
