"""Copilot CLI and OpenCode, in the shapes that versions 1.0.102 and 1.19.5 wrote."""

import json
import sqlite3
from contextlib import closing

import pytest

from borg.capture import readers
from borg.capture.events import Command, Edit, Other, Start, ToolCall
from borg.capture.readers.source import Source
from borg.tests.capture.scripts import INSTALL, MISSING, hook, payload, play, stored
from borg.tests.helpers import borg_json

pytestmark = pytest.mark.usefixtures("empty_home")
HINT = "ValueError: an earlier error that Borg quotes"


def copilot_call(name, arguments, text, agent="", success=True):
    result = {"result": {"content": text}} if success else {"error": {"message": text}}
    thread = {"agentId": agent} if agent else {}
    return [
        {"type": "tool.execution_start", "data": {"toolCallId": "c", "toolName": name, "arguments": arguments}}
        | thread,
        {"type": "tool.execution_complete", "data": {"toolCallId": "c", "success": success, **result}} | thread,
    ]


def copilot_session(user, lines, prompt="go", cwd="/srv/shop"):
    start = {"type": "session.start", "data": {"sessionId": "s", "context": {"cwd": str(cwd)}}}
    lines = [start, {"type": "user.message", "data": {"content": prompt}}, *lines]
    path = user / ".copilot/session-state/s/events.jsonl"
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text("".join(json.dumps(line) + "\n" for line in lines))
    return path


def opencode_call(tool, arguments, **state):
    status = "error" if "error" in state else "completed"
    return {"type": "tool", "tool": tool, "state": {"status": status, "input": arguments, **state}}


def opencode_database(user, sessions, cwd="/srv/shop"):
    """`sessions` holds (id, parent, parts)."""
    path = user / ".local/share/opencode/opencode.db"
    path.parent.mkdir(parents=True)
    with closing(sqlite3.connect(path)) as database, database:
        database.execute("CREATE TABLE session (id, parent_id, directory, time_created)")
        database.execute("CREATE TABLE message (id, time_created, data)")
        database.execute("CREATE TABLE part (id, message_id, session_id, data)")
        for order, (name, parent, parts) in enumerate(sessions):
            database.execute("INSERT INTO session VALUES (?, ?, ?, ?)", (name, parent, str(cwd), order))
            database.execute("INSERT INTO message VALUES (?, 0, ?)", (name, '{"role": "user"}'))
            rows = [(number, name, name, json.dumps(part)) for number, part in enumerate(parts)]
            database.executemany("INSERT INTO part VALUES (?, ?, ?, ?)", rows)
    return path


def save_fix_by_subagent(agent, user, prompt, cwd):
    if agent == "copilot":
        texts = [(step, f"{step.output}\n<shellId: 0 completed with exit code {step.status}>") for step in INSTALL]
        calls = [copilot_call("bash", {"command": step.command}, text, "sub") for step, text in texts]
        copilot_session(user, [line for call in calls for line in call], prompt, cwd)
    else:
        parts = [
            opencode_call("bash", {"command": step.command}, output=step.output, metadata={"exit": step.status})
            for step in INSTALL
        ]
        sessions = [("s", None, [{"type": "text", "text": prompt}]), ("sub", "s", []), ("subsub", "sub", parts)]
        opencode_database(user, sessions, cwd)


def steps_in(path):
    return [event for event in readers.read(Source(path)) if isinstance(event, Command | Edit | ToolCall | Other)]


@pytest.mark.parametrize(("prompt", "ignore", "created"), [("go", "", 1), ("go #private", "", 0), ("go", "*", 0)])
@pytest.mark.parametrize("agent", ["copilot", "opencode"])
def test_learn_finds_the_history_and_opt_outs_cover_subagents(agent, prompt, ignore, created, home, tmp_path):
    (tmp_path / ".borgignore").write_text(ignore)
    save_fix_by_subagent(agent, home.parent, prompt, tmp_path)
    report = borg_json("learn")
    assert report["runs"] and report["created"] == created == len(stored())


def test_copilot_results(home, tmp_path):
    log = tmp_path / "output.txt"
    log.write_text("line\n" * 200 + "boom")
    preview = (
        f"Output too large to read at once (1 KB). Saved to: {log}\nConsider grep.\n\nPreview (first 500 chars):\n"
    )
    guidance = f'\n\nTool "bash" succeeded. Additional guidance from postToolUse hooks:\n{HINT}'
    lines = [
        *copilot_call("bash", {"command": "a"}, f"boom\n<shellId: 0 completed with exit code 3>{guidance}"),
        *copilot_call("bash", {"command": "b"}, preview + "line\n" * 100 + "\n<shellId: 1 completed with exit code 1>"),
        *copilot_call("bash", {"command": "c"}, "early\n<command with shellId: 2 is still running after 30 seconds.>"),
        *copilot_call("read_bash", {"shellId": "2"}, "late\n<shellId: 2 completed with exit code 1>"),
        *copilot_call("bash", {"command": "d"}, "The user rejected this tool call.", success=False),
        *copilot_call("view", {"path": "/srv/no"}, "Path does not exist", success=False),
        *copilot_call("create", {"path": "a.py", "file_text": "x = 1\n"}, "Created file"),
        *copilot_call("apply_patch", "*** Begin Patch\n*** Update File: a.py\n@@\n-x = 1\n+x = 2\n", "Modified"),
    ]
    plain, large, waiting, slow, refused, missing, created, patched = steps_in(copilot_session(home.parent, lines))
    assert (plain.output, plain.status) == ("boom", 3)
    assert large.output.endswith("boom") and not large.truncated
    assert (slow.command, slow.output, slow.status) == ("c", "early\nlate", 1)
    assert type(waiting) is type(refused) is Other
    assert (missing.name, missing.error) == ("Read", "Path does not exist")
    assert (created.path, created.diff, patched.diff) == ("/srv/shop/a.py", "+x = 1", "-x = 1\n+x = 2")


def test_opencode_results_in_an_export(tmp_path):
    cut = "...output truncated...\n\nFull output saved to: /x\n\nlf a line\nboom"
    parts = [
        opencode_call("bash", {"command": "a"}, output=f"boom\n\n<borg>\n{HINT}\n</borg>", metadata={"exit": 3}),
        opencode_call("bash", {"command": "b", "workdir": "web"}, output=cut, metadata={"exit": 1}),
        opencode_call("bash", {"command": "c"}, output="(no output)\n\n<shell_metadata>", metadata={"exit": None}),
        opencode_call("edit", {"filePath": "a.py"}, error="The user rejected permission to use this tool call."),
        opencode_call("read", {"filePath": "no"}, error="File not found: no"),
        opencode_call("edit", {"filePath": "a.py", "oldString": "1", "newString": "2"}, output="Edit applied."),
    ]
    export = {"info": {"id": "ses_1", "directory": "/srv/shop"}, "messages": [{"info": {}, "parts": parts}]}
    path = tmp_path / "session.json"
    path.write_text(json.dumps(export, indent=2))
    assert next(readers.read(Source(path))) == Start("opencode", "ses_1", "/srv/shop")
    plain, large, timed_out, refused, missing, edited = steps_in(path)
    assert (plain.output, plain.status) == ("boom", 3)
    assert (large.output, large.cwd) == ("boom", "/srv/shop/web")
    assert type(timed_out) is type(refused) is Other
    assert (missing.error, edited.diff) == ("File not found: no", "-1\n+2")


def test_a_broken_opencode_database_is_reported(tmp_path):
    (tmp_path / "opencode.db").write_text("not a database " * 100)
    [problem] = borg_json("learn", tmp_path, check=False)["problems"]
    assert "opencode.db: cannot be read" in problem


@pytest.mark.parametrize(("parent", "prompt", "traces"), [("s", "go", 1), ("s", "#private", 0), ("subagent", "go", 0)])
def test_a_copilot_subagent_is_captured_only_in_a_conversation_known_to_be_open(home, parent, prompt, traces):
    copilot_session(home.parent, [])
    hook("copilot", {"hook_event_name": "UserPromptSubmit", "session_id": "s", "prompt": prompt})
    for step in INSTALL:
        hook("copilot", payload("copilot", step, "own id") | {"agent_id": "own id", "parent_agent_id": parent})
    assert len(stored()) == traces


def test_a_slow_copilot_command_gets_its_hint_when_it_is_polled(home):
    play(INSTALL, "first", "copilot")
    started = "<command with shellId: 2 is still running after 30 seconds.>"
    copilot_session(home.parent, copilot_call("bash", {"command": INSTALL[0].command}, started))
    result = {"text_result_for_llm": f"{MISSING}\n<shellId: 2 completed with exit code 1>"}
    poll = {"tool_name": "read_bash", "tool_input": {"shellId": "2"}, "tool_result": result}
    assert "pip install quuxlib" in hook("copilot", payload("copilot", INSTALL[0], "s") | poll)["additionalContext"]


def test_claude_codes_hooks_do_nothing_when_copilot_runs_them(monkeypatch):
    monkeypatch.setenv("COPILOT_PROJECT_DIR", "/srv/shop")
    play(INSTALL, "s", "claude-code")
    assert stored() == []
