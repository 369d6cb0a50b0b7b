"""Check a planned fix against what is known of the error."""

from collections.abc import Iterator, Sequence
from typing import Literal, NamedTuple, Protocol

from borg.match.actions import given_up, restated, ways_of
from borg.match.remedies import Remedy, read_remedy, tried_in, words_in

PlanVerdict = Literal["known_to_work", "known_to_fail", "unknown"]
_UNKNOWN: tuple[PlanVerdict, str] = ("unknown", "")


class Match(Protocol):
    """What the check reads of a lookup's result."""

    @property
    def id(self) -> str: ...

    @property
    def fix(self) -> str: ...

    @property
    def dead_ends(self) -> Sequence[str]: ...

    @property
    def failed(self) -> bool: ...


class _Known(NamedTuple):
    remedy: Remedy
    works: bool
    trace_id: str

    def answer(self) -> tuple[PlanVerdict, str]:
        return "known_to_work" if self.works else "known_to_fail", self.trace_id


def check_plan(plan: str, matches: Sequence[Match]) -> tuple[PlanVerdict, str]:
    """The verdict and the id of the trace that gives it. Only true matches are asked, the best placed first."""
    failed_fixes = {match.fix for match in matches if match.failed}
    known = [item for match in matches for item in _known(match, failed_fixes)]
    in_fixes = {word for match in matches if not match.failed for word in words_in(match.fix[:2000])}
    answers = []
    for way in ways_of(plan):
        # Of "install the parser with `pip install x`", the command is what will be done.
        checked = (_check(read_remedy(text), known, in_fixes) for text in (way, *restated(way)[1:]))
        answers.append(next((answer for answer in checked if answer != _UNKNOWN), _UNKNOWN))
    return answers[0] if len({verdict for verdict, _ in answers}) == 1 else _UNKNOWN


def _check(plan: Remedy, known: Sequence[_Known], in_fixes: set[str]) -> tuple[PlanVerdict, str]:
    like = [item for item in known if item.remedy.is_like(plan)]
    # A fix that is still offered has outweighed the dead ends against it, whichever trace is placed first.
    if same := [item for item in like if item.remedy.details == plan.details]:
        return max(same, key=lambda item: item.works).answer()
    if len({item.works for item in like}) > 1:  # The details are what decides.
        return _UNKNOWN
    for item in like:
        added, left_out = plan.details - item.remedy.details, item.remedy.details - plan.details
        if item.works:
            if not (added and left_out) and "sudo" not in left_out:
                return item.answer()
        elif not left_out and not added & in_fixes:  # What the plan adds to a dead end may be what a fix adds.
            return item.answer()
    return _UNKNOWN


def _known(match: Match, failed_fixes: set[str]) -> Iterator[_Known]:
    fix, trace_id = match.fix, match.id
    for way in ways_of(fix):
        yield _Known(read_remedy(way), not match.failed, trace_id)
        if not match.failed:
            yield from (_Known(remedy, True, trace_id) for remedy in _implied(way))
    # A failed fix is also listed as the first result's dead end, but the verdict should name its own trace.
    dead_ends = [text for text in match.dead_ends if text not in failed_fixes]
    for dead_end in (*dead_ends, *(() if match.failed else given_up(fix))):
        yield from (_Known(attempt, False, trace_id) for attempt in tried_in(dead_end))


def _implied(way: str) -> Iterator[Remedy]:
    """Shorter ways to say a fix."""
    if halves := restated(way):
        prose, command = map(read_remedy, halves)
        yield command
        if prose.verbs and prose.verbs != command.verbs:  # "Install it with `pip install --no-deps x`" needs its flag.
            yield prose
    remedy = read_remedy(way)
    if remedy.verbs == ("install",) and len(remedy.things) == 2 and remedy.things[1].startswith(">="):
        name, oldest = remedy.things
        yield remedy._replace(verbs=("upgrade",), things=(name,))
        yield remedy._replace(things=(name, oldest.removeprefix(">=")))
