"""The trial with a shell script for an agent. borg/tests/agents/test_trial.py drives the real ones."""

import json
import os
import signal
import subprocess
import sys
import time
from xml.etree import ElementTree

import pytest

from borg.errors import InvalidInput
from borg.experiment.packet import read_packets
from borg.experiment.trial.agents import Agent, find_agent, read_usage
from borg.experiment.trial.clones import Mirrors
from borg.experiment.trial.design import Design
from borg.experiment.trial.journal import schedule
from borg.experiment.trial.tasks import STARTER_FILE, read_tasks
from borg.project import all_ids, project_id_of
from borg.service.experiment import frozen_store
from borg.tests.briefing.projects import NO_PYTEST, Project
from borg.tests.capture.scripts import passes
from borg.tests.helpers import borg_json, bytes_under, run_borg, trace, write_traces

pytestmark = pytest.mark.slow

ERROR = "LedgerError: fiscal calendar has not been generated for tenant quillfeather"
SECRET = "ghp_" + "a1B2c3D4e5" * 3 + "F6g7H8"
# Asks Borg as a hook installed for the user's own home would, and needs fewer calls if it is answered.
# It fails if it meets the solution, the way to it, a remote or another run's work.
ASKS_BORG = f"""
test ! -e fixed && test -z "$(git remote)" && test "$(git rev-list --all --count)" = 1 || exit 3
if grep -rq working/repositories .git; then exit 3; fi
if BORG_HOME=$HOME/.borg borg observe '{ERROR}' | grep -q 'touch fixed'; then calls=2; else calls=8; fi
touch fixed
echo "token {SECRET}"
echo '{{"tool_calls": '$calls', "tokens": 100}}'
"""


def shell(script, folder):
    names = {f"GIT_{who}_{what}": "test" for who in ("AUTHOR", "COMMITTER") for what in ("NAME", "EMAIL")}
    subprocess.run(["sh", "-ec", script], cwd=folder, env=os.environ | names, check=True, capture_output=True)


@pytest.fixture
def repository(tmp_path):
    """Its first commit is the task, and its second the solution."""
    folder = tmp_path / "shop"
    folder.mkdir()
    shell("git init; touch app; git add .; git commit -m Start", folder)
    shell("touch fixed; git add .; git commit -m Fix; touch draft", folder)
    return folder


@pytest.fixture
def tasks(repository, tmp_path):
    def write(*entries, name="tasks.toml"):
        head = 'repository = "shop"\ncommit = "HEAD~1"\ncheck = "test -e fixed"\n'
        (tmp_path / name).write_text(head + "".join(f"[[task]]\n{entry}\n" for entry in entries))
        return tmp_path / name

    return write


def trial_arguments(file, script, *options):
    return ["experiment", "trial", str(file), "--agent", "command", *map(str, options), "--", "sh", "-c", script]


def run_trial(file, script, *options):
    return json.loads(run_borg(*trial_arguments(file, script, "--yes", "--json", *options)).stdout)


def test_only_the_treatment_arm_is_answered_and_nothing_of_the_users_changes(borg, tasks, repository, tmp_path):
    borg.record(ERROR, "touch fixed")
    file = tasks('name = "a <b>"\nprompt = "Close May"', 'prompt = "Close June"')
    before = bytes_under(repository)
    done = run_borg(*trial_arguments(file, ASKS_BORG, "--out", tmp_path / "trial"), stdin="y\n")

    assert "Make 4 agent runs" in done.stderr and "[4/4]" in done.stderr
    assert "tool calls 2.0 8.0 +75% saved" in " ".join(done.stdout.split()) and "HOLD" in done.stdout
    plan, rows = read_packets([tmp_path / "trial/packet"])
    assert (plan.trial.knowledge, plan.trial.repeated_tasks) == ("store", 0)
    assert {(row.arm, row.cleared, row.tool_calls, row.tokens, row.evidence) for row in rows} == {
        ("control", True, 8, 100, True),
        ("treatment", True, 2, 100, True),
    }
    assert "a <b>" in ElementTree.parse(tmp_path / "trial/plot.svg").getroot().itertext()
    assert bytes_under(repository) == before and borg_json("stats")["lookups"] == 0
    kept = bytes_under(tmp_path / "trial")
    assert SECRET.lower().encode() not in kept and b"quillfeather" not in kept
    assert b"a <b>" not in bytes_under(tmp_path / "trial/packet")


def test_earlier_runs_teach_and_a_repeat_is_kept_apart(empty_home, tasks):
    script = f"{ASKS_BORG}\nborg record --error '{ERROR}' --fix 'touch fixed'"
    earlier = tasks('name = "before"\nprompt = "Close May"', name="earlier.toml")
    trial = run_trial(tasks('prompt = "Close May"', 'prompt = "Close June"'), script, "--learn-from", earlier)
    calls = {(run["role"], run["tool_calls"]) for run in trial["runs"]}
    assert calls == {("learning", 8), ("control", 8), ("treatment", 2)}
    assert (trial["plan"]["trial"]["knowledge"], trial["plan"]["trial"]["repeated_tasks"]) == ("earlier-runs", 1)
    assert (list(trial["comparisons"]), trial["counts"]["units"]) == (["new work", "repeated tasks"], 1)
    assert (trial["primary"]["effect"], trial["primary"]["interval"]) == (0.75, None)


def test_imports_are_left_out_of_the_frozen_store(borg, tasks, tmp_path):
    borg.import_file(write_traces(tmp_path / "t.jsonl", trace(error=ERROR, fix="touch fixed")))
    assert borg.observe(ERROR).status == "match"
    assert [run["tool_calls"] for run in run_trial(tasks('prompt = "Close May"'), ASKS_BORG)["runs"]] == [8, 8]


def test_however_the_user_wired_borg_only_the_treatment_arm_has_it(empty_home, tasks, repository):
    user = empty_home.parent
    (user / ".claude").mkdir()
    (user / "dotfile.json").write_text('{"model": "mine", "enabledPlugins": {"borg@borg": true}}')
    (user / ".claude/settings.json").symlink_to(user / "dotfile.json")
    run_borg("install", "claude-code")
    run_borg("install", "--project", "claude-code", cwd=repository)
    shell("git add . && git commit -m Wire", repository)
    before = (user / "dotfile.json").read_bytes()
    counts_wiring = """cd "$CLAUDE_CONFIG_DIR"
    grep -q mine settings.json && ! grep -q borg@borg settings.json || exit 3
    found=$(grep -sl borg settings.json .claude.json "$OLDPWD/.mcp.json" "$OLDPWD/.claude/settings.json" | wc -l)
    echo '{"tool_calls": '$found'}'"""
    runs = run_trial(tasks('prompt = "Close May"\ncommit = "HEAD"'), counts_wiring)["runs"]
    assert {run["role"]: run["tool_calls"] for run in runs} == {"control": 0, "treatment": 2}
    assert (user / "dotfile.json").read_bytes() == before


def test_crashed_and_timed_out_runs_stay_in(empty_home, tasks):
    file = tasks('prompt = "exit 1"', 'prompt = "sleep 600"\ntimeout = 0.2')
    trial = run_trial(file, "{prompt}")
    assert sorted(run["ending"] for run in trial["runs"]) == ["crashed", "crashed", "timed-out", "timed-out"]
    assert (trial["counts"]["episodes"], trial["counts"]["unresolved"]) == (4, 4)


def test_an_agent_that_keeps_crashing_pauses_the_trial(empty_home, tasks, tmp_path):
    signed_in = tmp_path / "signed-in"
    script = f"test -e {signed_in} || {{ echo Not signed in >&2; exit 1; }}; touch fixed"
    file = tasks('prompt = "Close May"')
    paused = run_borg(*trial_arguments(file, script, "--pairs", 3, "--yes"), check=False)
    assert paused.returncode == 1 and "[5/6]" not in paused.stderr
    assert "crashed 4 times in a row" in paused.stderr and "Not signed in" in paused.stderr.partition("paused")[2]
    signed_in.touch()
    assert [run["success"] for run in run_trial(file, script, "--pairs", 3)["runs"]] == [False] * 4 + [True] * 2


def test_a_lesson_that_was_contradicted_is_not_briefed_from_the_frozen_store(empty_home, tmp_path, monkeypatch):
    project = Project(tmp_path / "project")
    project.converse(NO_PYTEST, times=2)
    assert "uv run pytest" in project.briefing()
    project.converse([passes("pytest -q", "12 passed")])
    frozen_store.freeze(empty_home, empty_home, tmp_path / "frozen", all_sources=False)
    monkeypatch.setenv("BORG_HOME", str(tmp_path / "frozen"))
    assert [lesson["state"] for lesson in project.borg("lessons")] == ["retired"]


def test_it_asks_first_and_resumes_without_repeating_a_run(empty_home, tasks, tmp_path):
    started, hold = tmp_path / "started", tmp_path / "hold"
    script = f"echo $$ >> {started}; if [ -e {hold} ] && [ $(wc -l < {started}) = 2 ]; then exec sleep 600; fi"
    arguments = trial_arguments(tasks('prompt = "Close May"'), script, "--out", tmp_path / "trial")
    assert run_borg(*arguments, check=False).returncode == 1
    assert not started.exists() and not (tmp_path / "trial").exists()

    hold.touch()
    with subprocess.Popen([sys.executable, "-m", "borg", *arguments], stdin=subprocess.PIPE) as process:
        process.stdin.write(b"y\n")
        process.stdin.flush()
        while process.poll() is None and not (started.exists() and len(started.read_text().split()) == 2):
            time.sleep(0.05)
        process.send_signal(signal.SIGTERM)
    assert process.returncode == 130
    with pytest.raises(ProcessLookupError):
        os.kill(int(started.read_text().split()[1]), 0)

    assert "other tasks or options" in run_borg(*arguments, "more", stdin="y\n", check=False).stderr
    assert "1 done so far" in run_borg(*arguments, stdin="y\n").stderr
    assert len(started.read_text().split()) == 3 and len(read_packets([tmp_path / "trial/packet"]).rows) == 2


def test_a_task_can_be_corrected_until_a_run_has_finished(empty_home, tasks, tmp_path):
    options = ("--yes", "--out", tmp_path / "trial")
    for fault, message in (('commit = "v9"', "has no commit 'v9'"), ('setup = "false"', "before the agent began")):
        arguments = trial_arguments(tasks(f'prompt = "Close May"\n{fault}'), "true", *options)
        assert message in run_borg(*arguments, check=False).stderr
    assert len(run_trial(tasks('prompt = "Close May"'), "true", *options)["runs"]) == 2


def test_a_clone_is_the_same_project_as_its_repository_under_every_id(tasks, repository, tmp_path):
    subprocess.run(["git", "remote", "add", "origin", "git@example.org:team/shop.git"], cwd=repository, check=True)
    [task], mirrors = read_tasks(str(tasks('prompt = "Close May"'))), Mirrors(tmp_path / "mirrors")
    mirrors.fetch(task)
    mirrors.clone(task, tmp_path / "clone", keep_lessons=False)
    original, clone = (all_ids(project_id_of(folder)) for folder in (repository, tmp_path / "clone"))
    assert len(original) > 1 and clone[: len(original)] == original


def test_verify_shows_which_tasks_fail_before_and_pass_after(tasks):
    entries = ['solution = "touch fixed"', 'solution = "true"', 'commit = "HEAD"', 'setup = "false"']
    file = tasks(*(f'prompt = "{number}"\n{entry}' for number, entry in enumerate(entries)))
    done = run_borg("experiment", "trial", file, "--verify", "--json", check=False)
    assert done.returncode == 1
    assert [found["detail"] for found in json.loads(done.stdout)] == [
        "fails before, and passes after the solution",
        "the check still fails after the solution",
        "the check passes before any work is done",
        "the setup fails",
    ]


def test_verify_shows_why_a_check_fails_if_no_solution_can_prove_it(tasks):
    done = run_borg("experiment", "trial", tasks('prompt = "a"\ncheck = "pytset"'), "--verify")
    assert "pytset" in done.stdout and "not found" in done.stdout


@pytest.mark.parametrize(
    ("entries", "message"),
    [
        ([], "has no tasks"),
        (['promt = "a"'], "task 1: field 'promt': there is no such field"),
        (['prompt = "a"\ncheck = " "'], "field 'check'"),
        (['prompt = "a"\ncommit = ""'], "needs both"),
        (['prompt = "a"\nrepository = "gone"'], "no repository at"),
        (['prompt = "a"\nrepository = "."'], "not in a git repository"),
        (['prompt = "a"\nfiles = {"../x" = ""}'], "not inside the project"),
        (['prompt = "a"\nfiles = {app.py = ""}'], "put each name in quotes"),
        (['prompt = "a"\nfiles = {"a" = "", "a/b" = ""}'], "both a file and the folder"),
        (['prompt = "a"\ncommit = 1234567'], "field 'commit': put it in quotes"),
        (['prompt = "a"', 'prompt = "a"'], "are the same task"),
        (['prompt = "a"\nname = "x"', 'prompt = "b"\nname = "x"'], "2 tasks are named 'x'"),
    ],
)
def test_a_faulty_task_file_is_refused_with_its_cause(tasks, entries, message):
    with pytest.raises(InvalidInput, match=message):
        read_tasks(str(tasks(*entries)))


def test_a_renamed_copy_of_the_starter_tasks_is_still_ours(tmp_path):
    (tmp_path / "mine.toml").write_text(STARTER_FILE.read_text().replace('\nname = "', '\nname = "my '))
    copied = read_tasks(str(tmp_path / "mine.toml"))
    assert len(copied) == 10 and all(task.solution for task in copied)
    assert Design(copied, Agent("command", ["true"])).new_plan().trial.starter_tasks


def test_the_order_of_the_arms_is_random_and_the_same_on_resuming():
    runs = schedule(read_tasks("starter"), [], 4, "seed")
    assert runs == schedule(read_tasks("starter"), [], 4, "seed")
    assert all(a.task == b.task and a.role != b.role for a, b in zip(runs[::2], runs[1::2], strict=True))
    assert 10 < sum(run.role == "control" for run in runs[::2]) < 30


def test_codex_is_not_given_leave_to_run_hooks_unless_the_user_passes_it():
    with pytest.raises(InvalidInput, match="bypass-hook-trust"):
        find_agent("codex", [])


@pytest.mark.parametrize(
    ("events", "usage"),
    [
        (
            [{"type": "thread.started"}, {"type": "turn.completed", "usage": {"input_tokens": 7, "output_tokens": 2}}],
            (0, 9),
        ),
        (
            [{"type": "init"}, {"type": "tool_use", "tool_id": "a"}, {"type": "result", "stats": {"total_tokens": 5}}],
            (1, 5),
        ),
        ([{"type": "assistant", "message": "hello"}, {"tool_calls": [{"id": "a"}]}], (None, None)),
    ],
)
def test_usage_is_read_from_events_and_is_unknown_without_them(events, usage):
    assert read_usage("\n".join(["{not JSON", *map(json.dumps, events)])) == usage
