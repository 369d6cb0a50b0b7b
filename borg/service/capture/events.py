"""The entry points for a live conversation's tool calls and its end. turns.py has those for its start and prompts.

A hook is a new process for every event, and most events are passes, so the engine is imported only when it has work.
"""

from pathlib import Path

from borg.capture import outcomes, paths, replies, roles
from borg.capture.activity import Activity, is_worth_noting
from borg.capture.events import Command, Edit, Start, Step, ToolCall
from borg.capture.shell import folder_of, parse
from borg.service.capture import privacy
from borg.service.core.caller import EntryPoint
from borg.store import conversations, passes, tallies
from borg.store.conversations import Conversation


def on_steps(
    home: Path, start: Start, steps: list[Step], *, entry_point: EntryPoint = EntryPoint.HOOK, transcript: str = ""
) -> str:
    """Take in the steps of one tool call. Returns what the agent should be told, or ""."""
    conversation = Conversation(home, start.conversation)
    is_private = privacy.is_private(home, start)
    text, is_failing = "", False
    if _needs_engine(home, conversation, steps):
        from borg.service.capture.live import LiveCapture

        capture = LiveCapture(home, start, entry_point, transcript)
        text = capture.handle(steps)
        is_private, is_failing = capture.is_private, capture.is_failing
    elif not is_private and (conversation.has_open_episode or any(map(is_worth_noting, steps))):
        is_failing = _note_quietly(conversation, start, steps)
    if is_private:
        tallies.discard(home, start.conversation)
        return text
    for step in steps:
        if isinstance(step, Command) and not step.status:
            _note_if_said_to_fail(home, start, step)
    if entry_point == EntryPoint.HOOK:
        tallies.note_call(home, start.conversation, steps[0].call, error_open=is_failing)
    return text


def on_end(home: Path, start: Start) -> None:
    is_private = privacy.is_private(home, start)
    if not start.thread and Conversation(home, start.conversation).has_open_episode:
        from borg.service.capture.live import LiveCapture

        LiveCapture(home, start, EntryPoint.HOOK).pause()
    if not start.thread and not is_private:
        tallies.note_end(home, start.conversation)
    privacy.on_end(home, start)
    if not start.thread and not is_private:
        from borg.service.capture.briefing import refresh

        refresh(home, start)


def _needs_engine(home: Path, conversation: Conversation, steps: list[Step]) -> bool:
    only_looks = True
    for step in steps:
        if (isinstance(step, ToolCall) and step.error) or replies.written_in(step):
            return True
        if isinstance(step, Command):
            parts = parse(step.command)
            outcome = outcomes.outcome(step, parts)
            if outcome == outcomes.FAILED or outcomes.may_hold_failure(step, parts):
                return True
            if paths.COMPLAINT in step.output and paths.in_command(parts):
                return True
            if (
                outcome == outcomes.PASSED
                and roles.having(parts, roles.CHECK)
                and conversations.has_known_failures(home)
            ):
                return True
            only_looks &= len(roles.having(parts, roles.VIEW, roles.QUERY)) == len(parts)
        only_looks &= not isinstance(step, Edit)
    return conversation.has_open_episode and (not only_looks or conversation.reads_matter)


def _note_if_said_to_fail(home: Path, start: Start, command: Command) -> None:
    """Only a line's first command counts: a later one may owe its pass to what came before it."""
    parts = parse(command.command)
    first = next((part for part in parts if part.program != "cd"), None)
    if first is None or any(part.joint in (";", "||") for part in parts[parts.index(first) + 1 :]):
        return
    watched = [words for words in (first.words, (*first.prefix, first.path)) if passes.is_watched(home, words)]
    if watched and outcomes.outcome(command, parts) == outcomes.PASSED:
        from borg.project import folder_in_project, project_id_of

        folder = folder_of(first, command.cwd or start.cwd)
        for words in watched:
            passes.note(home, words, project_id_of(folder), folder_in_project(folder))


def _note_quietly(conversation: Conversation, start: Start, steps: list[Step]) -> bool:
    """Count the call and note which files it touched. Returns whether an error is waiting to be cleared."""
    with conversation.state() as state:
        activity = Activity(state, start.cwd)
        for step in steps if activity.is_new(steps) else ():
            activity.count(step)
            activity.note_edits(step)
            activity.note_results(step)
        return bool(state.get("is_failing"))
