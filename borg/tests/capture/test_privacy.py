"""Each way to opt out, through each entry point. What must not be kept is the name `hushlib`."""

import json

import pytest

from borg import Borg
from borg.faults import read_faults
from borg.tests.capture import formats
from borg.tests.capture.scripts import INSTALL, edit, fails, hook, passes, payload, play, stored
from borg.tests.capture.test_copilot_and_opencode import opencode_call, opencode_database
from borg.tests.capture.test_learn import learn
from borg.tests.helpers import bytes_under
from borg.tests.test_project import git, repository

pytestmark = pytest.mark.usefixtures("empty_home")
SECRET = [
    step._replace(command=step.command.replace("quux", "hush"), output=step.output.replace("quux", "hush"))
    for step in INSTALL
]
PARENT, CHILD = "11111111-1111-4111-8111-111111111111", "22222222-2222-4222-8222-222222222222"


def is_kept(home):
    assert read_faults(home) == []
    return b"hushlib" in bytes_under(home)


def say(session, prompt, **fields):
    hook("claude-code", {"hook_event_name": "UserPromptSubmit", "session_id": session, "prompt": prompt} | fields)


def write(path, *texts):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text("".join(texts))
    return path


def codex_message(text):
    message = {"type": "message", "role": "user", "content": [{"type": "input_text", "text": text}]}
    return formats.lines([{"type": "response_item", "payload": message}])


def codex_with(meta, steps):
    first, *rest = map(json.loads, formats.codex(steps, CHILD).splitlines())
    return formats.lines([first | {"payload": first["payload"] | meta}, *rest])


# Each of these writes a conversation that has the prompt, and another that continues it and meets the error.


def codex_fork(folder, prompt):
    parent = write(folder / f"sessions/01/rollout-1-{PARENT}.jsonl", formats.codex([], PARENT), codex_message(prompt))
    return parent, write(
        folder / f"sessions/02/rollout-2-{CHILD}.jsonl", codex_with({"forked_from_id": PARENT}, SECRET)
    )


def codex_subagent_of_a_fork(folder, prompt):
    parent = write(folder / f"rollout-1-{PARENT}.jsonl", formats.codex([], PARENT), codex_message(prompt))
    write(folder / "rollout-2-fork.jsonl", codex_with({"id": "fork", "forked_from_id": PARENT}, []))
    spawn = {"source": {"subagent": {"thread_spawn": {"parent_thread_id": "fork"}}}}
    return parent, write(folder / f"rollout-3-{CHILD}.jsonl", codex_with(spawn, SECRET))


def compacted_fork(folder, prompt, summary=f"The full transcript is at /x/{PARENT}.jsonl"):
    last = formats.lines([{"type": "system", "uuid": "last"}])
    parent = write(folder / f"{PARENT}.jsonl", formats.claude_code(INSTALL[2:], PARENT, prompt), last)
    boundary = formats.lines([{"type": "system", "subtype": "compact_boundary", "logicalParentUuid": "last"}])
    return parent, write(folder / f"{CHILD}.jsonl", boundary, formats.claude_code(SECRET, CHILD, summary))


def older_compacted_fork(folder, prompt):
    return compacted_fork(folder, prompt, summary="This session is being continued.")


def claude_subagent(folder, prompt):
    parent = write(folder / f"{PARENT}.jsonl", formats.claude_code(INSTALL[2:], PARENT, prompt))
    return parent, write(folder / PARENT / "subagents/agent-1.jsonl", formats.claude_code(SECRET, PARENT))


def gemini_subagent(folder, prompt):
    chat = [{"sessionId": PARENT, "projectHash": "ab"}, {"type": "user", "content": [{"text": prompt}]}]
    parent = write(folder / f"chats/session-1-{PARENT[:8]}.jsonl", formats.lines(chat))
    own = [{"sessionId": CHILD, "projectHash": "ab", "kind": "subagent"}, *formats.gemini_messages(SECRET)]
    return parent, write(folder / f"chats/{PARENT}/{CHILD}.jsonl", formats.lines(own))


def typed_mid_turn(folder, prompt):
    queued = {"type": "attachment", "attachment": {"type": "queued_command", "prompt": prompt}}
    return None, write(folder / f"{CHILD}.jsonl", formats.claude_code(SECRET, CHILD), formats.lines([queued]))


WITH_PARENT = [
    codex_fork,
    codex_subagent_of_a_fork,
    compacted_fork,
    older_compacted_fork,
    claude_subagent,
    gemini_subagent,
]


def by_learn(transcript):
    return learn(transcript, "--json")


def by_hooks(transcript):
    for step in SECRET:
        hook("claude-code", payload("claude-code", step, CHILD) | {"transcript_path": str(transcript)})


@pytest.mark.parametrize("capture", [by_learn, by_hooks])
@pytest.mark.parametrize("continuation", [*WITH_PARENT, typed_mid_turn])
@pytest.mark.parametrize(("prompt", "kept"), [("Go on. #private", False), ("Go on.", True)])
def test_private_follows_a_conversation(tmp_path, home, capture, continuation, prompt, kept):
    capture(continuation(tmp_path / "runs", prompt)[1])
    assert is_kept(home) == kept


@pytest.mark.parametrize("continuation", WITH_PARENT)
def test_with_the_earlier_transcript_missing_nothing_is_kept_and_learn_says_why(tmp_path, home, continuation):
    parent, child = continuation(tmp_path / "runs", "Go on.")
    parent.unlink()
    by_hooks(child)
    assert "may be private" in by_learn(child)["problems"][0]
    assert not is_kept(home)


def test_a_damaged_line_that_holds_the_word_keeps_the_run_out(tmp_path, home):
    by_learn(write(tmp_path / "a.jsonl", formats.claude_code(SECRET), '{"type": "user", "message": "#private ple'))
    assert not is_kept(home)


def test_a_fork_is_private_if_hooks_saw_its_parents_prompt(tmp_path, home):
    say(PARENT, "#private")
    by_hooks(codex_fork(tmp_path / "runs", "The transcript lags behind.")[1])
    assert not is_kept(home)


@pytest.mark.parametrize(("source", "kept"), [("fork", False), ("resume", False), ("compact", False), ("clear", True)])
def test_a_new_id_with_no_transcript_may_continue_a_private_conversation(home, source, kept):
    say(PARENT, "#private")
    hook("claude-code", {"hook_event_name": "SessionStart", "session_id": CHILD, "source": source})
    play(SECRET, CHILD)
    assert is_kept(home) == kept


@pytest.mark.parametrize("order", [1, -1])
def test_in_a_database_of_many_conversations_only_the_private_one_is_left_out(tmp_path, home, order):
    def calls(steps):
        return [
            opencode_call("bash", {"command": s.command}, output=s.output, metadata={"exit": s.status}) for s in steps
        ]

    private, public = ("p", None, [{"type": "text", "text": "#private"}]), ("other", None, calls(INSTALL))
    report = by_learn(opencode_database(tmp_path, [*[private, public][::order], ("sub", "p", calls(SECRET))]))
    assert (report["private"], report["created"], is_kept(home)) == (2, 1, False)


def test_a_skill_that_explains_the_word_does_not_opt_out(tmp_path):
    skill = codex_message("<skill>\n<name>borg</name>\nWrite #private to opt out.\n</skill>")
    assert by_learn(write(tmp_path / "a.jsonl", formats.codex(INSTALL), codex_message("$borg"), skill))["created"] == 1


def test_a_subagents_error_goes_when_its_parent_opts_out(home):
    hook("claude-code", payload("claude-code", SECRET[0], "s") | {"agent_id": "helper"})
    assert is_kept(home)
    say("s", "#private")
    hook("claude-code", {"hook_event_name": "SessionEnd", "session_id": "s"})
    assert not is_kept(home)


@pytest.mark.parametrize(
    ("agent", "arguments"), [("gemini", {"dir_path": "closed"}), ("codex", {"workdir": "closed"}), ("claude-code", {})]
)
def test_an_ignored_folder_cannot_be_entered_unnoticed(tmp_path, home, agent, arguments):
    shop = repository(tmp_path / "shop")
    (shop / "closed").mkdir()
    write(shop / ".borgignore", "closed/\n")
    for step in SECRET:
        event = payload(agent, step if arguments else step._replace(command=f"cd closed && {step.command}"), "s", shop)
        hook(agent, event | {"tool_input": event["tool_input"] | arguments})
    assert not is_kept(home)


@pytest.mark.parametrize("place", ["code/shop-cart", "code/x", "far/away/x"])
@pytest.mark.parametrize(("rule", "kept"), [("*", False), ("*.sql", True)])
def test_a_work_tree_shares_its_projects_opt_out_even_once_removed(tmp_path, home, place, rule, kept):
    shop, tree = repository(tmp_path / "code/shop"), tmp_path / place
    git(shop, "worktree", "add", "-b", "cart", tree)
    write(shop / ".borgignore", rule)
    play(SECRET, "live", cwd=tree)
    assert is_kept(home) == kept
    git(shop, "worktree", "remove", tree)
    run = write(tmp_path / "run.jsonl", formats.claude_code([step._replace(cwd=str(tree)) for step in SECRET]))
    assert by_learn(run)["private"] == (not kept)
    assert is_kept(home) == kept


@pytest.mark.parametrize(
    "values",
    [
        "hunter2 other7",
        '"hunter2" "other 7"',
        "'hunter2' 'other7'",
        "other7  hunter2",
        "other7 \\\n hunter2",
        "a b c d e f g h i hunter2",
    ],
)
def test_a_secret_in_a_loops_list_reaches_no_file(values, empty_home):
    line = f'for p in {values}; do ./login --password "$p"; done'
    play([fails(line, "error: login with hunter2 refused"), edit("login.c", "a()", "b()"), passes(line)], "s")
    assert stored()
    assert b"hunter2" not in bytes_under(empty_home)


@pytest.mark.parametrize(
    "line",
    [
        'enter() { ./login --password "$1"; }; enter hunter2',
        'enter() { u=$1; shift; ./login --user $u --password "${1}"; }\nenter ada "hunter2"',
        'enter() { local password="$1"; ./login; }; enter hunter2',
        'seed() { ./seed.sh "$2"; }; seed --password hunter2',
        """r() { "$@" 2>&1 | tail -5; }; r curl -u admin:'hunter2' localhost/a.tgz""",
    ],
)
def test_a_secret_that_is_given_to_the_line_s_own_function_reaches_no_file(line, empty_home):
    play([fails("make", "error: no login"), fails(line, "error: login with hunter2 refused")], "s")
    assert b"hunter2" not in bytes_under(empty_home)
    play([edit("login.c", "a()", "b()"), passes(line), passes("make")], "s")
    assert b"hunter2" not in bytes_under(empty_home)


USE = './login --password "$P"'


@pytest.mark.parametrize(
    "steps",
    [
        [fails(f"P=hunter2; {USE}", "error: login with hunter2 refused"), edit("a.c", "a()", "b()"), passes(USE)],
        [fails(USE, "error: no password"), passes("export P=hunter2"), passes(USE)],
        [fails("make", "error: no login"), passes("export P=hunter2"), passes(USE), passes("make")],
        [fails("make", "error: no login"), passes(USE), passes("export P=hunter2"), passes("make")],
    ],
)
def test_a_secret_in_a_variable_of_any_name_reaches_no_file(steps, empty_home):
    play(steps, "s")
    assert stored()
    assert b"hunter2" not in bytes_under(empty_home)


def test_a_password_that_a_program_reads_from_its_environment_reaches_no_file(empty_home):
    play([fails("make", "error: no login"), passes("export SHOP_LOGIN=Hunter2024x"), passes("make")], "s")
    assert "export SHOP_LOGIN=" in stored()[0]["approach_summary"]
    assert b"hunter2024x" not in bytes_under(empty_home).lower()


def test_a_secret_that_only_a_here_document_marks_reaches_no_file(empty_home):
    line = "./load <<'EOF'\nuser: ci\npassword: hunter2\nEOF"
    play([fails(line, "error: login with hunter2 refused"), edit("load.c", "a()", "b()"), passes(line)], "s")
    assert b"login with" in bytes_under(empty_home)
    assert b"hunter2" not in bytes_under(empty_home)


def test_a_secret_argument_that_a_tool_s_error_repeats_reaches_no_file(empty_home):
    with Borg() as borg, borg.conversation(project_path="/srv/shop") as conversation:
        conversation.tool("db_login", {"password": "hunter2"}, error="Error: login with hunter2 was refused")
        assert b"was refused" in bytes_under(empty_home)
    assert b"hunter2" not in bytes_under(empty_home)


@pytest.mark.parametrize(
    "line",
    [
        "load() { ./load data/$1.csv; }; load payroll",
        "for t in payroll; do ./load data/$t.csv; done",
        "T=payroll; ./load data/$T.csv",
    ],
)
def test_an_ignored_file_is_recognised_where_a_variable_names_it(line, empty_home, tmp_path):
    (project := tmp_path / "shop").mkdir()
    (project / ".borgignore").write_text("payroll.csv\n")
    play([fails(line, "ValueError: bad row 'Ada Quill'"), edit("load.c", "a()", "b()"), passes(line)], "s", cwd=project)
    assert b"ada quill" not in bytes_under(empty_home)
