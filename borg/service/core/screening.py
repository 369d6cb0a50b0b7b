"""Prepare a trace that someone else wrote, holding it for review if the screen objects."""

from collections.abc import Sequence

from borg.scrub import Scrubber
from borg.service.core.prepare import prepare, prepare_all
from borg.store.history import EDITED, MERGED_WITH
from borg.store.traces import Entry
from borg.text import derived_id
from borg.trace.fields import Document, Status, TraceLike, extras

APPROVED = "approved"  # The event in a trace's history.
HOLD = "hold"  # Under `borg` in a held trace: its reasons, and the status that it came with.


def screen_and_prepare(trace: Document, scrubber: Scrubber) -> Entry:
    """`prepare`, for a normalised trace that a teammate wrote: from the team's repository or a server's caller."""
    return screen_and_prepare_all([trace], scrubber, from_team=True)[0]


def screen_and_prepare_all(traces: Sequence[Document], scrubber: Scrubber, *, from_team: bool = False) -> list[Entry]:
    """Traces from a file have no known author, and are screened more strictly than a teammate's."""
    cleared = [_without_verdicts(trace, scrubber) for trace in traces]
    entries = prepare_all(cleared, scrubber)
    return [
        _hold_if_flagged(trace, entry, _status_before_hold(given), scrubber, from_team)
        for given, trace, entry in zip(traces, cleared, entries, strict=True)
    ]


def _without_verdicts(trace: Document, scrubber: Scrubber) -> Document:
    """Drop any hold or approval that the trace arrives with: only this home's screen and reviewers decide those."""
    trace = without_hold(trace)
    own = extras(trace)
    if "history" in own:
        trace["borg"] = own | {
            "history": [entry for entry in own["history"] if not _approves(entry["event"], scrubber)]
        }
    return trace


def _status_before_hold(trace: Document) -> str:
    """An exported trace that was retired before it was held stays retired when it is approved."""
    status, earlier = extras(trace).get("status", Status.ACTIVE), hold_of(trace).get("status")
    return str(earlier if status == Status.HELD and earlier in list(Status) else status)


def _hold_if_flagged(trace: Document, entry: Entry, status: str, scrubber: Scrubber, from_team: bool) -> Entry:
    from borg.trust.screen import Author, screen  # A hook that saves or rates has no use for the rules.

    if not (reasons := screen(trace, entry.trace, Author.TEAMMATE if from_team else Author.UNKNOWN)):
        return entry
    own = extras(trace)
    hold = {"reasons": [reason._asdict() for reason in reasons], "status": status}
    # The id is the one thing that is shown of a held trace.
    trace_id = derived_id("id", trace["id"]) if any(reason.field == "id" for reason in reasons) else trace["id"]
    return prepare(trace | {"id": trace_id, "borg": own | {"status": Status.HELD.value, HOLD: hold}}, scrubber)


def is_held(entry: Entry) -> bool:
    return extras(entry.trace).get("status") == Status.HELD


def hold_of(trace: TraceLike) -> Document:
    """Why a trace is held, and its earlier status. The trace format leaves this field unchecked."""
    hold = extras(trace).get(HOLD)
    return hold if isinstance(hold, dict) else {}


def without_hold(trace: TraceLike) -> Document:
    if HOLD not in extras(trace):
        return dict(trace)
    return dict(trace) | {"borg": {name: value for name, value in extras(trace).items() if name != HOLD}}


def is_approved(trace: Document) -> bool:
    """Whether a person here approved the trace as it now reads. It must carry its history."""
    events = [entry["event"] for entry in extras(trace).get("history", ())]
    return [event for event in events if event in (APPROVED, EDITED, MERGED_WITH)][-1:] == [APPROVED]


def is_harmless(text: str, scrubbed: str) -> bool:
    from borg.trust.screen import screen

    return not screen({"comment": text}, {"comment": scrubbed})


def _approves(event: str, scrubber: Scrubber) -> bool:
    return scrubber.text(event) == APPROVED
