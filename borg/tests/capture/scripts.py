"""Scripted agents: steps for the engine, and the same steps as each client's hook payloads."""

import io
import json
import os
import sys
import tempfile
from unittest.mock import patch

from borg import Borg
from borg.capture.cleaning import cleaner
from borg.capture.edits import difference
from borg.capture.engine import Engine
from borg.capture.events import Command, Edit
from borg.capture.kinds import learn
from borg.capture.lesson import Lesson, trace_of
from borg.integrations import hooks
from borg.scrub import Scrubber
from borg.store import episodes as store_episodes
from borg.tests.helpers import new_session

PROJECT = "/srv/shop"
MISSING = (
    'Traceback (most recent call last):\n  File "app.py", line 1, in <module>\n    import quuxlib\n'
    "ModuleNotFoundError: No module named 'quuxlib'"
)


def fails(command, output, status=1, **fields):
    return Command(command, output, status, **{"cwd": PROJECT, **fields})


def passes(command, output="", **fields):
    return fails(command, output, 0, **fields)


def edit(path, old, new):
    return Edit(path, difference(old, new), "update" if old else "create")


INSTALL = [fails("python app.py", MISSING), passes("pip install quuxlib"), passes("python app.py", "started")]


def episodes(*steps, root=PROJECT):
    engine = Engine({}, root, cleaner(Scrubber(), ()))
    return [episode for step in steps for episode in engine.feed(step).closed] + engine.finish()


def lesson(*steps, root=PROJECT):
    """The first failure's trace, or the reason why it has none."""
    return taught_by(min(episodes(*steps, root=root), key=lambda episode: episode.first_call))


def taught_by(episode):
    _, learned = learn(episode)
    if not isinstance(learned, Lesson):
        return learned.reason
    return "waiting for a second sighting" if learned.needs_second_sighting else trace_of(episode, learned)


def told(*calls, project=PROJECT):
    """The hints of one conversation. A call is (command, output, status), or a method's name and its arguments."""
    with Borg() as borg, borg.conversation(project_path=project) as conversation:
        hints = [
            getattr(conversation, call[0])(*call[1:]) if call[0] in ("edit", "tool") else conversation.command(*call)
            for call in calls
        ]
    return "\n".join(filter(None, hints))


def ok(command, output=""):
    return command, output, 0


def stored():
    with new_session() as session:
        return list(session.export(seeds=False))


def recorded_episodes(project=PROJECT):
    with new_session() as session:
        workspace = session.open(project, seeds=False)
        return store_episodes.in_project(workspace.database, workspace.caller.project_id)


def hook(agent, payload):
    """The reply, or None for silence."""
    data = payload if isinstance(payload, bytes) else json.dumps(payload).encode()
    with tempfile.TemporaryFile("w+") as out:
        with patch.object(sys, "stdin", io.TextIOWrapper(io.BytesIO(data))), patch.object(sys, "stdout", out):
            assert hooks.main([agent]) == 0
        out.seek(0)
        return json.loads(out.read() or "null")


def payload(agent, step, session, cwd=PROJECT):
    common = {"session_id": session, "cwd": str(cwd), "tool_use_id": step.call or os.urandom(4).hex()}
    if isinstance(step, Edit):
        old, new = ("\n".join(n[1:] for n in step.diff.split("\n") if n[0] != mark) for mark in "+-")
        change = {"file_path": step.path, "old_string": old, "new_string": new}
        patch_text = f"*** Begin Patch\n*** Update File: {step.path}\n@@\n{step.diff}\n*** End Patch"
        event, tool, arguments = {
            "claude-code": ("PostToolUse", "Edit", change),
            "codex": ("PostToolUse", "apply_patch", {"command": patch_text}),
            "copilot": ("PostToolUse", "Edit", {"path": step.path, "old_str": old, "new_str": new}),
            "cursor": ("afterFileEdit", "", {}),
            "opencode": ("PostToolUse", "edit", {"filePath": step.path, "oldString": old, "newString": new}),
            "gemini": ("AfterTool", "replace", change),
        }[agent]
        extra = {
            "copilot": {"tool_result": {"text_result_for_llm": "File updated with changes."}},
            "cursor": {"file_path": step.path, "edits": [change]},
            "opencode": {"tool_response": {"output": "Edit applied successfully."}},
        }.get(agent, {"tool_response": "Success."})
        return common | {"hook_event_name": event, "tool_name": tool, "tool_input": arguments} | extra
    common |= {"tool_name": "Bash", "tool_input": {"command": step.command}, "hook_event_name": "PostToolUse"}
    if agent == "codex":
        return common | {"tool_response": step.output}
    if agent == "copilot":
        text = f"{step.output}\n<shellId: 0 completed with exit code {step.status}>"
        return common | {"tool_use_id": None, "tool_result": {"text_result_for_llm": text}}
    if agent == "opencode":
        response = {"output": step.output, "metadata": {"exit": step.status}}
        return common | {"tool_name": "bash", "tool_response": response}
    if agent == "gemini":
        status = f"Exit Code: {step.status}\n" if step.status else ""
        text = f"<untrusted_context>\nOutput: {step.output}\n{status}Process Group PGID: 42\n</untrusted_context>"
        names = {"hook_event_name": "AfterTool", "tool_name": "run_shell_command", "tool_use_id": None}
        return common | names | {"tool_response": {"llmContent": text}}
    if agent == "cursor":
        common |= {"tool_name": "Shell", "cwd": "", "workspace_roots": [str(cwd)], "conversation_id": session}
        if step.status:
            return common | {"hook_event_name": "postToolUseFailure", "error_message": step.output}
        result = json.dumps({"exitCode": 0, "stdout": step.output})
        return common | {"hook_event_name": "postToolUse", "tool_output": result}
    if step.status:
        return common | {"hook_event_name": "PostToolUseFailure", "error": f"Exit code {step.status}\n{step.output}"}
    return common | {"tool_response": {"stdout": step.output, "stderr": ""}}


def play(steps, session, agent="claude-code", cwd=PROJECT):
    """The hints that reached the model."""
    replies = filter(None, (hook(agent, payload(agent, step, session, cwd)) for step in steps))
    return [reply.get("additional_context") or reply["hookSpecificOutput"]["additionalContext"] for reply in replies]
