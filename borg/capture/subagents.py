"""Puts a conversation's steps and its subagents' in one order, so that a subagent's fix meets its parent's failure."""

import heapq
from collections.abc import Iterable, Iterator

from borg.capture.events import Event, Other, Prompt, Start
from borg.capture.opening import UNIQUE_CALL_ID


def interleave(parent: Iterable[Event], subagents: Iterable[Iterable[Event]]) -> Iterator[tuple[Event, str]]:
    """Each event with its subagent's name, or "" for the parent's. Only the parent's `Start` is passed on."""
    # A conversation may have hundreds of subagents, so their files are read now and not all held open.
    others = [[timed for timed in _timed(events) if not isinstance(timed[1], Start)] for events in subagents]
    thread_of_call: dict[str, str] = {}
    for _, event, thread in heapq.merge(_timed(parent), *others, key=lambda timed: timed[0]):
        call = "" if isinstance(event, Start | Prompt) else event.call
        # A Codex subagent's rollout may begin with a copy of its parent's.
        if not others or len(call) < UNIQUE_CALL_ID or thread_of_call.setdefault(call, thread) == thread:
            yield event, thread


def _timed(events: Iterable[Event]) -> Iterator[tuple[str, Event, str]]:
    """An event with no time gets that of the one before it. One agent's times all have one format, and sort as text."""
    time = thread = ""
    for event in events:
        if isinstance(event, Start):
            thread = event.thread
        elif not isinstance(event, Prompt | Other):
            time = event.time or time
        yield time, event, thread
