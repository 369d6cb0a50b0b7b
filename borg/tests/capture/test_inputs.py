"""What reaches the engine from hook payloads and saved runs, when the client cut, polled or wrapped the result."""

import json

import pytest

from borg.capture import cuts, readers
from borg.capture.events import Command, Edit, Other, ToolCall
from borg.capture.folders import local_path, starting_folder
from borg.integrations.hooks import calls, payloads
from borg.tests.capture import formats
from borg.tests.capture.scripts import INSTALL, PROJECT, hook, passes, payload, play, stored

LOG = "".join(f"line {n} of the log is fine\n" for n in range(20_000)) + "1 failed in 2s\n"
LINES = set(LOG.splitlines())
PATCH = "*** Begin Patch\n*** Update File: a.cfg\n@@\n-x=1\n+x=2\n*** End Patch"


def from_hook(agent, **fields):
    payload = {"hook_event_name": "PostToolUse", "tool_name": "Bash", "cwd": PROJECT, "tool_use_id": "c1"}
    payload |= {"tool_input": {"command": "make"}} | fields
    (step,) = calls.steps_of(payloads.start_of(agent, payload), payload)
    return step


def from_file(path, text):
    path.write_text(text)
    source = readers.Source(path)
    return [event for event in readers.read(source) if isinstance(event, Command | Edit | ToolCall)], source.notes


def completed(**item):
    return {"type": "event_msg", "payload": {"type": "item_completed", "item": item}}


def execution(call="c1", status=139, output="boom\n"):
    command = {"type": "CommandExecution", "id": call, "command": ["/bin/bash", "-c", "make"]}
    return completed(**command, cwd="file:///srv/shop/my%20app", exit_code=status, aggregated_output=output)


def response(**payload):
    return {"type": "response_item", "payload": payload}


META = {"type": "session_meta", "payload": {"id": "s1", "cwd": PROJECT}}
STARTED = [
    response(type="function_call", name="exec_command", call_id="c1", arguments='{"cmd": "make"}'),
    response(type="function_call_output", call_id="c1", output="Process running with session ID 7\nOutput:\nboom\n"),
]


@pytest.mark.parametrize("log", [LOG, LOG[-116_000:]])
def test_the_real_end_of_a_long_output_is_read_from_claude_codes_saved_copy(tmp_path, log):
    (tmp_path / "out.txt").write_text(log)
    result = {"stdout": log[:30_000], "stderr": "", "persistedOutputPath": str(tmp_path / "out.txt")}
    step = from_hook("claude-code", tool_response=result)
    assert step.output.endswith("1 failed in 2s\n") and not step.truncated
    assert set(step.output.splitlines()[1:]) <= LINES


@pytest.mark.parametrize("saved", ["gone.txt", "other.txt", ".", None])
def test_without_that_copy_the_output_is_marked_as_truncated(tmp_path, saved):
    (tmp_path / "other.txt").write_text("some other file of the user's\n" * 100)
    result = {"stdout": LOG[:30_000], "persistedOutputPath": saved and str(tmp_path / saved)}
    step = from_hook("claude-code", tool_response=result)
    assert step.truncated and set(step.output.splitlines()) <= LINES


def test_a_transcripts_preview_leads_to_the_saved_copy(tmp_path):
    (tmp_path / "out.txt").write_text(LOG)
    notice = f"Output too large (1KB). Full output saved to: {tmp_path}/out.txt\n\nPreview (first 2KB):"
    text = f"<persisted-output>\n{notice}\n{LOG[:2000]}\n...\n</persisted-output>"
    ((step,), _) = from_file(tmp_path / "run", formats.claude_code([Command("make", text, 0, cwd=PROJECT)]))
    assert step.output.endswith("1 failed in 2s\n")


@pytest.mark.parametrize(("length", "truncated"), [(30_000, True), (20_000, False)])
def test_a_claude_code_failure_that_reached_the_limit_lacks_its_end(length, truncated):
    error = f"Exit code 1\n{LOG[:length]}"
    error = f"{error[:5000]}\n\n... [{len(error) - 10_000} characters truncated] ...\n\n{error[-5000:]}"
    step = from_hook("claude-code", hook_event_name="PostToolUseFailure", error=error)
    assert (step.status, step.truncated) == (1, truncated)


@pytest.mark.parametrize(
    "mark",
    [
        "\n\n... [812 characters truncated] ...\n\n",
        "\n\n... [8,120 characters omitted] ...\n\n",
        "…812 tokens truncated…",
        "\n... command output truncated for persistence ...\n",
        "\n[... Observation truncated due to length ...]\n",
        "<response clipped><NOTE>Only part of this is shown.</NOTE>",
    ],
)
def test_a_cut_leaves_whole_lines_only(mark):
    assert cuts.repair(f"one\ntoken=ghp_ha{mark}e: in definition of macro\ntwo") == ("one\ntwo", False)
    assert cuts.repair(f"one\ntw{mark}") == ("one", True)


def test_a_codex_hook_gets_the_exit_code_and_whole_output_from_the_rollout(tmp_path):
    (tmp_path / "r").write_text(formats.lines([META, *STARTED, execution(), execution("c2", 0, "saw c1")]))
    step = from_hook("codex", tool_response="", transcript_path=str(tmp_path / "r"))
    assert (step.status, step.output, step.cwd) == (139, "boom\n", "/srv/shop/my app")


def test_a_polled_codex_command_with_no_record_cannot_show_a_pass(tmp_path):
    (tmp_path / "r").write_text(formats.lines([META, *STARTED]))
    assert from_hook("codex", tool_response="", transcript_path=str(tmp_path / "r")).truncated


@pytest.mark.parametrize("polled", [False, True])
def test_a_slow_codex_command_is_read_once_whether_or_not_it_was_polled(tmp_path, polled):
    poll = [
        response(type="function_call", name="write_stdin", call_id="c2", arguments='{"session_id": 7}'),
        response(type="function_call_output", call_id="c2", output="Process exited with code 139\nOutput:\n"),
    ]
    steps, _ = from_file(tmp_path / "r", formats.lines([META, *STARTED, execution(), *poll * polled]))
    assert [(step.command, step.status) for step in steps] == [("make", 139)]


def test_code_mode_edits_are_read_from_a_rollout(tmp_path):
    changes = {
        "/srv/shop/a.cfg": {"type": "update", "unified_diff": "@@ -1 +1 @@\n-x=1\n+x=2\n", "move_path": None},
        "/srv/shop/b.cfg": {"type": "add", "content": "y=1\n"},
        "/srv/shop/c.cfg": {"type": "delete", "content": "z=1\n"},
    }
    script = response(type="custom_tool_call", name="exec", call_id="c", input=f"tools.apply_patch({PATCH!r})")
    done = response(type="custom_tool_call_output", call_id="c", output="Script completed\nWall time 0 s\nOutput:\n")
    applied = completed(type="FileChange", id="e1", status="completed", changes=changes)
    refused = completed(type="FileChange", id="e2", status="declined", changes=changes)
    steps, _ = from_file(tmp_path / "r", formats.lines([META, script, applied, done, refused]))
    assert [step[:3] for step in steps] == [
        ("/srv/shop/a.cfg", "-x=1\n+x=2", "update"),
        ("/srv/shop/b.cfg", "+y=1", "create"),
        ("/srv/shop/c.cfg", "", "delete"),
    ]


def atif(*calls):
    steps = [
        {
            "source": "agent",
            "tool_calls": [{"tool_call_id": f"c{n}", "function_name": name, "arguments": arguments}],
            "observation": {"results": [{"content": text}]},
        }
        for n, (name, arguments, text) in enumerate(calls)
    ]
    return json.dumps({"schema_version": "ATIF-v1.7", "agent": {"extra": {"cwd": PROJECT}}, "steps": steps})


def script(code, *printed, seconds=0.1, as_repr=False):
    blocks = [f"Script completed\nWall time {seconds} seconds\nOutput:\n"]
    blocks += [text if isinstance(text, str) else json.dumps({"chunk_id": "a"} | text) for text in printed]
    text = repr([{"type": "input_text", "text": block} for block in blocks]) if as_repr else "\n".join(blocks)
    return "exec", {"input": code}, text


@pytest.mark.parametrize("as_repr", [False, True])
def test_code_mode_is_read_from_the_scripts_in_atif(tmp_path, as_repr):
    scripts = [
        ("const r = await tools.exec_command({cmd: 'echo \\'a\\'', \"workdir\": `sub`});\ntext(r.output)", "a"),
        (f"// tools.exec_command()\nconst patch = {json.dumps(PATCH)};\ntext(await tools.apply_patch(patch))", "{}"),
        (
            'const cmd = "make"; for (const r of [await tools.exec_command({cmd}), '
            'await tools.exec_command({cmd: "make test"})]) text(r)',
            {"exit_code": 2, "output": "no rule"},
            {"session_id": 7, "output": "bo"},
        ),
        ('text(await tools.write_stdin({session_id: 7, chars: ""}))', {"exit_code": 1, "output": "om"}),
    ]
    steps, notes = from_file(tmp_path / "r", atif(*(script(*entry, as_repr=as_repr) for entry in scripts)))
    assert [step[:3] for step in steps] == [
        ("echo 'a'", "a", None),
        ("/srv/shop/a.cfg", "-x=1\n+x=2", "update"),
        ("make", "no rule", 2),
        ("make test", "boom", 1),
    ]
    assert (steps[0].cwd, notes) == ("/srv/shop/sub", [])


def test_a_script_that_hides_the_status_of_a_slow_command_cannot_show_a_pass(tmp_path):
    code = 'text((await tools.exec_command({cmd: "make"})).output)'
    ((step,), _) = from_file(tmp_path / "r", atif(script(code, "building", seconds=10.1)))
    assert step.truncated


@pytest.mark.parametrize(
    ("call", "note"),
    [
        (script("for (const c of list) text(await tools.exec_command({cmd: `make ${c}`}))", "x"), "code-mode"),
        (("python", {"code": "1/0"}, "ZeroDivisionError"), "no shell command among the calls of 'python'"),
    ],
)
def test_calls_that_cannot_be_read_are_reported(tmp_path, call, note):
    assert note in from_file(tmp_path / "r", atif(call))[1][0]


@pytest.mark.parametrize(
    "result",
    [
        "Exit code: 2\nboom",
        "boom\n[exit code 2]",
        '{"stdout": "", "stderr": "boom", "returncode": 2}',
        {"output": "boom", "exit_code": 2},
    ],
)
def test_a_status_is_found_in_the_results_of_peoples_own_shell_tools(tmp_path, result):
    call = {"id": "1", "function": {"name": "runCommand", "arguments": '{"cmd": "make"}'}}
    chat = [{"role": "assistant", "tool_calls": [call]}, {"role": "tool", "tool_call_id": "1", "content": result}]
    ((step,), _) = from_file(tmp_path / "r", json.dumps({"cwd": PROJECT, "messages": chat}, indent=1))
    assert (step.command, step.output, step.status, step.cwd) == ("make", "boom", 2, PROJECT)


def test_another_tools_failure_is_an_event_without_file_contents():
    arguments = {"file_path": "/srv/shop/a.py", "old_string": "hush", "new_string": "hush"}
    error = "<tool_use_error>String to replace not found in file.\nString: hush</tool_use_error>"
    failure = {"hook_event_name": "PostToolUseFailure", "tool_name": "Edit", "tool_input": arguments}
    step = from_hook("claude-code", **failure, error=error)
    assert step[:3] == ("Edit", {"file_path": "/srv/shop/a.py"}, "String to replace not found in file.")
    assert from_hook("claude-code", **failure, error="The user doesn't want to proceed") == Other("c1")


def test_a_file_that_begins_like_an_error_was_still_read():
    step = from_hook("claude-code", tool_name="mcp__docs__get", tool_response=[{"text": "Error codes"}])
    assert step.error == ""


def test_gemini_reports_its_tools_failures_and_folders():
    failure = {"llmContent": "Could not read file", "error": {"type": "file_not_found"}}
    common = {"hook_event_name": "AfterTool", "tool_input": {"command": "make", "dir_path": "sub"}}
    assert from_hook("gemini", **common, tool_name="read_file", tool_response=failure).error == "Could not read file"
    result = {"llmContent": "Output: ok"}
    assert from_hook("gemini", **common, tool_name="run_shell_command", tool_response=result).cwd == "/srv/shop/sub"


@pytest.mark.parametrize(
    ("command", "ended_in", "started_in"),
    [
        ("cd apps/web && npm test", "/srv/shop/apps/web", "/srv/shop"),
        ("(cd web && npm test)", "/srv/shop", "/srv/shop"),
        ("cd web && make && cd ..", "/srv/shop", "/srv/shop"),
        ("(cd web && npm test); cd api", "/srv/shop/api", "/srv/shop"),
        ("cd web && make; cd -; pushd docs; popd; cd api", "/srv/shop/api", "/srv/shop"),
        ("cd ../api && make", "/srv/shop/api", "/srv/shop/api"),
        ("cd .. && make", "/srv/shop", "/srv/shop/_"),
        ("cd /srv/shop && make", "/srv/shop", "/srv/shop"),
        ("cd web && make", "C:\\shop\\web", "C:\\shop"),
    ],
)
def test_the_starting_folder_is_worked_out_from_where_claude_code_ended(command, ended_in, started_in):
    assert starting_folder(command, ended_in) == started_in
    step = from_hook("claude-code", tool_input={"command": command}, cwd=ended_in, tool_response={"stdout": ""})
    assert step.cwd == started_in


@pytest.mark.parametrize("path", ["/c:/work/shop", "/c%3A/work/shop", "file:///c%3A/work/shop", "c:\\work\\shop"])
def test_windows_folders_have_one_spelling(path):
    assert local_path(path) == "C:\\work\\shop"
    assert payloads.start_of("cursor", {"cwd": "", "workspace_roots": [path]}).cwd == "C:\\work\\shop"


@pytest.mark.usefixtures("empty_home")
@pytest.mark.parametrize("is_saved", [True, False])
def test_a_long_log_that_ends_in_a_failure_is_not_taken_for_a_pass(tmp_path, is_saved):
    (tmp_path / "out.txt").write_text(LOG)
    line = "sh check.sh 2>&1 | tee log"
    play([INSTALL[0]._replace(command=line, status=0), INSTALL[1]], "s")
    result = {"stdout": LOG[:30_000], "persistedOutputPath": str(tmp_path / ("out.txt" if is_saved else "gone"))}
    hook("claude-code", payload("claude-code", passes(line), "s") | {"tool_response": result})
    assert stored() == []
    play([passes(line, "3 passed in 2s")], "s")
    assert len(stored()) == 1


def test_a_long_line_that_only_resembles_a_preview_is_plain_output():
    text = "<persisted-output>\n" + "saved to: x " * 50_000  # This took time in the square of its length.
    assert from_hook("claude-code", tool_response={"stdout": text}).output == text
