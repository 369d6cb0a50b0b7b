"""Finds `#private` in a transcript, or in those that it carries on from.

A subagent's transcript, a Codex fork and a fork of a compacted Claude Code conversation all hold work of an earlier
conversation without holding its prompts.
"""

import os
import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from enum import Enum
from glob import escape
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from borg.capture.events import Prompt, Start
from borg.capture.fields import Record, content, record, string
from borg.capture.privacy import asks_privacy

MAX_ANCESTORS = 500
FIRST_LINES = 60
BLOCK_BYTES = 1 << 20
PLAIN_NAME = r"[\w.-]{1,200}"


class Verdict(Enum):
    PUBLIC = "public"
    PRIVATE = "private"
    UNKNOWN = "unknown"  # a transcript that might hold the prompt is missing, or damaged just where it has the word


class Parent(NamedTuple):
    conversation: str
    transcripts: list[Path]
    is_copied: bool = False  # the child begins with a copy of its prompts, so its own transcript can be done without


def verdict(transcript: Path, is_private: Callable[[str], bool], elsewhere: Mapping[str, Path]) -> Verdict:
    """For the file's first conversation.

    `is_private` knows conversations by id. `elsewhere` has, by id, transcripts that are not in their usual place.
    """
    waiting, seen, found = [transcript], {transcript}, Verdict.PUBLIC
    while waiting:
        path = waiting.pop()
        try:
            own, parents = next(iter(_verdicts(path).values()), Verdict.PUBLIC), list(_parents(path))
        except OSError:
            own, parents = Verdict.UNKNOWN, []
        if own is Verdict.PRIVATE:
            return own
        if own is Verdict.UNKNOWN:
            found = own
        for parent in parents:
            if parent.conversation and is_private(parent.conversation):
                return Verdict.PRIVATE
            paths = {*filter(os.path.isfile, parent.transcripts), elsewhere.get(parent.conversation, path)} - {path}
            if not (paths or parent.is_copied) or len(seen) > MAX_ANCESTORS:
                found = Verdict.UNKNOWN
            else:
                waiting += paths - seen
                seen |= paths
    return found


def private_conversations(path: Path) -> set[str]:
    """The conversations in this file that have such a prompt. OpenCode's database, for one, holds many."""
    return {name for name, found in _verdicts(path).items() if found is Verdict.PRIVATE}


def _verdicts(path: Path) -> dict[str, Verdict]:
    """For each conversation in the file, in order, from its own prompts; none if the file lacks the word.

    Hooks ask on every failure, so only the lines that hold the word are parsed.
    """
    # The bytes of a compressed file or a database do not show all its text. A "#" in UTF-16 is followed by a NUL.
    if path.is_dir() or (path.suffix not in (".gz", ".db") and not _contains(path, rb"#(?:(?i:private)|\x00)")):
        return {}
    from borg.capture import readers
    from borg.capture.readers.source import Source

    source = Source(path, only_lines_with="#private")
    asked: dict[str, bool] = {}
    conversation = ""
    for event in readers.read(source) or ():
        if isinstance(event, Start):
            asked.setdefault(conversation := event.conversation, False)
        elif isinstance(event, Prompt):
            asked[conversation] |= asks_privacy(event.text)
    otherwise = Verdict.UNKNOWN if source.damaged else Verdict.PUBLIC
    return {name: Verdict.PRIVATE if has_asked else otherwise for name, has_asked in asked.items()}


def _parents(path: Path) -> Iterator[Parent]:
    lines = _first_lines(path)
    yield from _codex_parents(path, lines)
    yield from _claude_code_parents(path, lines)
    if any(line.get("kind") == "subagent" and "sessionId" in line for line in lines):
        # Gemini CLI keeps chats/PARENT/OWN.jsonl beside chats/session-TIME-SHORT_PARENT.jsonl.
        parent = path.parent.name
        yield Parent(parent, list(path.parent.parent.glob(f"session-*{escape(parent[:8])}.json*")))


def _codex_parents(path: Path, lines: list[Record]) -> Iterator[Parent]:
    own, *copied = [record(line.get("payload")) for line in lines if line.get("type") == "session_meta"] or [{}]
    spawn = record(record(record(own.get("source")).get("subagent")).get("thread_spawn"))
    names = {string(own, "forked_from_id"), string(spawn, "parent_thread_id")} - {""}
    top = next((folder for folder in path.parents if folder.name in ("sessions", "archived_sessions")), None)
    for name in names:
        pattern = f"rollout-*{name}.jsonl*" if re.fullmatch(PLAIN_NAME, name) else "none"
        found = [*path.parent.glob(pattern)]
        if top and not found:
            found = [*top.parent.glob(f"sessions/**/{pattern}"), *top.parent.glob(f"archived_sessions/**/{pattern}")]
        yield Parent(name, found, is_copied=bool(copied))


def _claude_code_parents(path: Path, lines: list[Record]) -> Iterator[Parent]:
    messages = [line for line in lines if line.get("type") in ("user", "assistant") and "sessionId" in line]
    if not messages:
        return
    first, session = messages[0], string(messages[0], "sessionId")
    subagents = next((folder for folder in path.parents if folder.name == "subagents"), None)
    if subagents:  # SESSION/subagents/NAME.jsonl is beside SESSION.jsonl.
        yield Parent(session, [subagents.parent.with_name(f"{subagents.parent.name}.jsonl")])
    elif first.get("isSidechain") and path.stem != session:
        yield Parent(session, _beside(path, session))
    if forked_from := string(record(first.get("forkedFrom")), "sessionId"):
        yield Parent(forked_from, _beside(path, forked_from), is_copied=True)
    before = lines[: lines.index(first)]
    boundary = next((line for line in before if line.get("subtype") == "compact_boundary"), None)
    if not subagents and (boundary or first.get("isCompactSummary")):
        yield from _compacted(path, boundary or {}, content(record(first.get("message")).get("content")))


def _compacted(path: Path, boundary: Record, summary: str) -> Iterator[Parent]:
    """The conversation whose summary this transcript begins with. Recent versions name its file in the summary."""
    if names := re.findall(r"[/\\]([0-9a-f]{8}-[0-9a-f-]{27})\.jsonl", summary):
        yield Parent(names[-1], _beside(path, names[-1]))
        return
    others: Iterable[Path] = (other for other in path.parent.glob("*.jsonl") if other != path)
    if last_message := string(boundary, "logicalParentUuid"):
        holds_it = rb'"uuid": ?"%b"' % re.escape(last_message.encode(errors="replace"))
        others = (other for other in others if _contains(other, holds_it))
    yield from [Parent(other.stem, [other]) for other in others] or [Parent("", [])]


def _beside(path: Path, session: str) -> list[Path]:
    return [path.with_name(f"{session}.jsonl")] if re.fullmatch(PLAIN_NAME, session) else []


def _first_lines(path: Path) -> list[Record]:
    if path.is_dir():
        return []
    with open(path, "rb") as file:
        if file.peek(2)[:2] == b'{"':
            return [record(line.decode(errors="replace")) for line in islice(file, FIRST_LINES)]
    from borg.capture.readers.source import Source  # Slower to import, and needed only for a file that was resaved.

    return Source(path).sample


def _contains(path: Path, pattern: bytes) -> bool:
    with open(path, "rb") as file:
        overlap = b""
        while block := file.read(BLOCK_BYTES):
            if re.search(pattern, overlap + block):
                return True
            overlap = block[-100:]
    return False
