"""What Activity and Overview say is what the hooks printed."""

import re
from html import unescape

from borg.service.admin import editing
from borg.tests.capture.scripts import INSTALL, MISSING, fails, hook, passes, play
from borg.tests.helpers import trace

UNKNOWN = fails("python ledger.py", "LedgerError: no open period for the ledger")


def entries(owner, **query):
    """The text of each of Activity's entries, oldest first."""
    listed = owner.get("/activity", **query).text.split('<li class="entry">')[:0:-1]
    return [
        " ".join(unescape(re.sub(r"</?code>", "`", re.sub(r"<(?!/?code)[^>]+>", " ", entry))).split())
        for entry in listed
    ]


def test_the_pages_agree_with_what_the_hooks_printed(store, owner):
    store.save_trace(trace("elsewhere", MISSING, "apt install python3-quuxlib", outcome="failure"))
    assert play(INSTALL, "learns") == []
    another_way = [INSTALL[0], passes("python -m venv --clear .venv"), INSTALL[2]]
    printed = [
        *play([INSTALL[0], *INSTALL], "follows"),
        *play(another_way, "ignores", agent="gemini"),
        *play([INSTALL[0], UNKNOWN, UNKNOWN], "leaves"),
    ]
    hook("claude-code", {"session_id": "leaves", "cwd": UNKNOWN.cwd, "hook_event_name": "SessionEnd"})

    hints = entries(owner)
    assert len(hints) == len(printed) == 3
    for entry, text in zip(hints, printed, strict=True):
        trace_id, fix = re.search(r"trace ([\w-]+),.*\n(?:Fix: )?(.*)", text).groups()
        assert f"Trace {trace_id[:8]}" in entry and fix in entry and "python3-quuxlib" not in entry
    outcomes = ["Seen to work", "Cleared another way", "Not seen to clear"]
    assert [outcome in entry for entry, outcome in zip(hints, outcomes, strict=True)] == [True] * 3
    assert len(entries(owner, show="unanswered")) == 2
    overview = " ".join(re.sub(r"<[^>]+>", " ", owner.get("/").text).split())
    assert all(text in overview for text in ("5 in all", "2 no match", "60% real 3 of 5", "100% real 1 vote"))

    store.rate(False, trace_id=trace_id)
    editing.edit(store.open(), trace_id, {"approach_summary": "uv add quuxlib"})
    last = entries(owner)[-1]
    assert all(text in last for text in (fix, "rewritten since", "You rated it not helpful"))


def test_activity_is_filtered_by_project_conversation_and_agent(store, owner):
    play([UNKNOWN], "one")
    play([UNKNOWN], "two", agent="gemini")
    play([UNKNOWN._replace(cwd="/srv/blog")], "three", cwd="/srv/blog")
    conversation = re.search(r"conversation=([\w-]+)", owner.get("/activity", show="all").text)[1]
    shop = store.open(UNKNOWN.cwd).caller.project_id
    wanted = [{}, {"agent": "gemini"}, {"project": shop}, {"conversation": conversation}, {"agent": "\0"}]
    assert [len(entries(owner, show="all", **query)) for query in wanted] == [3, 1, 2, 1, 0]
