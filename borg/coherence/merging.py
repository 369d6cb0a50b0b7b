"""Make one trace of the two sides of a conflict."""

from borg.match.remedies import same_remedy
from borg.store.traces import MAX_ERRORS_MATCHED
from borg.trace.fields import Document, Outcome, Scope, TraceLike, errors_of, extras, fix_key, fix_of, merged, with_fix


def merge_traces(kept: TraceLike, other: TraceLike, fix: str = "") -> Document:
    """The kept trace with both sides' errors, causes and dead ends, and with `fix` or else both fixes.

    What a failed attempt tried is a dead end and not a fix. The result has the narrower of the two reaches.
    """
    sides = (kept, other)
    working = [side for side in sides if side["outcome"] != Outcome.FAILURE]
    fixes = [fix] if fix else _distinct([fix_of(side) for side in working or sides])
    whole = with_fix(merged(kept, other), "\nOr: ".join(fixes))
    if kept["outcome"] == Outcome.FAILURE and (working or fix):
        whole["outcome"] = working[0]["outcome"] if working else Outcome.SUCCESS.value
    failed = [fix_of(side) for side in sides if side["outcome"] == Outcome.FAILURE]
    attempts = _distinct([*whole.get("dead_ends", ()), *failed])
    whole["dead_ends"] = [attempt for attempt in attempts if not any(same_remedy(one, attempt) for one in fixes)]
    whole["errors_encountered"] = _distinct([*errors_of(kept), *errors_of(other)])[:MAX_ERRORS_MATCHED]
    if causes := _distinct([side.get("root_cause", "") for side in sides]):
        whole["root_cause"] = "\nOr: ".join(causes)
    if extras(other).get("scope") == Scope.PROJECT and "project" in extras(other):
        whole["borg"] = extras(whole) | {"scope": Scope.PROJECT.value, "project": extras(other)["project"]}
    return whole


def _distinct(texts: list[str]) -> list[str]:
    first: dict[str, str] = {}
    for text in filter(str.strip, texts):
        first.setdefault(fix_key(text), text)
    return list(first.values())
