import json

import pytest

from borg.bench.hook_payloads import payloads_of
from borg.bench.hook_time import hook_time
from borg.bench.processes import Install
from borg.capture.events import Command, Edit, Other, Start, ToolCall
from borg.errors import InvalidInput
from borg.integrations.hooks.calls import steps_of

YAML = "ModuleNotFoundError: No module named 'yaml'"


def write_run(path, prompt):
    call = {"type": "tool_use", "id": "toolu_1", "name": "Bash", "input": {"command": "python app.py"}}
    result = {"type": "tool_result", "tool_use_id": "toolu_1", "is_error": True, "content": f"Exit code 1\n{YAML}"}
    messages = [("user", prompt), ("assistant", [call]), ("user", [result])]
    common = {"sessionId": path.stem, "cwd": "/srv/shop"}
    lines = [common | {"type": role, "message": {"role": role, "content": content}} for role, content in messages]
    path.write_text("".join(json.dumps(line) + "\n" for line in lines))
    return path


def test_a_run_is_replayed_through_real_hooks_in_a_scratch_home_unless_it_is_private(tmp_path, home):
    private = write_run(tmp_path / "private.jsonl", "#private Start the app")
    result = hook_time([write_run(tmp_path / "public.jsonl", "Start the app"), private])
    assert [(row["event"], row["hooks"], row["replies"]) for row in result.tables["By event"]] == [
        ("PostToolUseFailure", 1, 1),
        ("SessionEnd", 1, 0),
        ("SessionStart", 1, 0),
        ("UserPromptSubmit", 1, 0),
    ]
    assert result.figures["conversation_median_s"].count == 1 and not home.exists()
    with pytest.raises(InvalidInput, match="private ones are left out"):
        hook_time([private])


def test_a_hook_reads_back_the_steps_that_it_is_wired_for_moved_to_the_scratch_project():
    def steps_in(folder):
        return [
            Command(f"make -C {folder}/app", "No rule to make target", 2, "1", folder),
            Edit(f"{folder}/Makefile", "-old:\n+new:", "update", "2"),
            ToolCall("Read", {"file_path": f"{folder}/gone"}, "File does not exist.", "3", folder),
            Command("make", "Done", 0, "4", f"{folder}/app"),
        ]

    events = [Start("codex", "one", "/srv/shop"), *steps_in("/srv/shop"), ToolCall("TodoWrite", {}), Other()]
    _, *calls, end = payloads_of(events, "/scratch")
    read = [step for call in calls for step in steps_of(Start("claude-code", "one", call["cwd"]), call)]
    assert read == steps_in("/scratch") and end["hook_event_name"] == "SessionEnd"


def test_a_process_that_is_slow_to_read_gets_all_of_a_long_input(home):
    program = "import sys, time; time.sleep(0.2); print(len(sys.stdin.read()))"
    assert Install(home).run("-c", program, stdin="x" * 500_000).output == "500000\n"
