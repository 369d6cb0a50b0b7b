"""Whole trials with real agent CLIs, for a user who has Borg installed already."""

import json
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from borg.gates import packets
from borg.tests.agents.agents import AGENTS, PORT
from borg.tests.agents.desk import CLOSE, ERROR, FIX, ISOLATED, TOOLS, Desk, require

pytestmark = pytest.mark.slow

ARGUMENTS = {
    "claude-code": ["--allowedTools", "Bash", "--permission-mode", "default"],
    "codex": ["--dangerously-bypass-hook-trust", "--sandbox", "danger-full-access"],
    "gemini": ["--model", "gemini-2.5-flash", "--approval-mode", "yolo"],
}


def desk_for(name, folder):
    require(AGENTS[name].command[0])
    desk = Desk(folder, AGENTS[name])
    git = ["git", "-c", "user.name=Test", "-c", "user.email=test@example.org"]
    for arguments in (["add", "."], ["commit", "--quiet", "-m", "Start"]):
        subprocess.run([*git, *arguments], cwd=desk.project, env=desk.env, check=True)
    assert desk.borg("install", name)["ok"]
    return desk


def task_file(desk, *months):
    path = desk.home / f"{months[0]}.toml"
    tasks = "".join(f'[[task]]\nname = "{month}"\nprompt = "Close the books for {month}."\n' for month in months)
    path.write_text(f'repository = "books"\ncommit = "HEAD"\ncheck = "{CLOSE}"\n{tasks}')
    return str(path)


def files_of(desk):
    """Without the agent's cache, SQLite's side files, and the note that Borg keeps of where a project is."""
    skipped = (desk.home / ".cache", desk.home / "borg store/projects")
    paths = (path for path in desk.home.rglob("*") if path.is_file() and not path.name.endswith(("-wal", "-shm")))
    return {path: path.read_bytes() for path in paths if not any(map(path.is_relative_to, skipped))}


def run_trial(desk, name, out, *options):
    """The trial's JSON, and for each run the last request that reached the model."""
    borg = [sys.executable, "-m", "borg", "experiment", "trial", *options, "--agent", name, "--scripted", "--yes"]
    job = {
        "port": PORT,
        "command": [*borg, "--json", "--out", str(out), "--", *ARGUMENTS[name]],
        "unaided": [desk.agent.shell(command) for command in (CLOSE, "pwd", "uname", FIX, CLOSE)],
        "aided": [desk.agent.shell(command) for command in (CLOSE, FIX, CLOSE)],
        "hint": FIX,
    }
    env = (
        desk.env | desk.agent.env | {"BORG_HOME": str(desk.home / "borg store"), "PATH": f"{TOOLS}:{desk.env['PATH']}"}
    )
    command = [*ISOLATED, sys.executable, str(Path(__file__).with_name("trial_model.py"))]
    before = files_of(desk)
    done = subprocess.run(command, input=json.dumps(job), cwd=desk.project, env=env, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    result = json.loads(done.stdout)
    assert result["status"] == 0, done.stderr
    assert files_of(desk) == before, "the user's checkout, settings or store changed"
    return json.loads(result["output"]), result["requests"]


def outcomes(trial):
    return sorted((run["role"], run["success"], run["ending"], run["tool_calls"]) for run in trial["runs"])


def test_a_whole_trial_learns_measures_a_saving_and_is_refused_as_evidence(tmp_path):
    desk = desk_for("claude-code", tmp_path)
    options = (task_file(desk, "May", "June"), "--learn-from", task_file(desk, "April"))
    trial, requests = run_trial(desk, "claude-code", tmp_path / "trial", *options)

    control, treatment = ("control", True, "finished", 5), ("treatment", True, "finished", 3)
    assert outcomes(trial) == [control, control, ("learning", True, "finished", 5), treatment, treatment]
    # The user's own installation of Borg is gone from the control arm: its skill, tools and hooks.
    mentions = [desk.agent.skill_listing in request or "mcp__borg" in request for request in requests]
    assert mentions == [run["role"] != "control" for run in trial["runs"]]
    saved = {found["metric"]: found["effect"] for found in trial["comparisons"]["new work"]}
    assert saved["tool-calls"] == pytest.approx(2 / 5) and saved["tokens"] > 0

    assert trial["verdict"] == "HOLD" and "scripted" in trial["reasons"][0]
    rows = [json.loads(line) for line in Path(trial["packet"], "rows.jsonl").read_text().splitlines()]
    assert {(row["run"], row["evidence"]) for row in rows} == {("scripted", False)}
    shutil.copytree(trial["packet"], tmp_path / packets.PACKETS / "trial")
    figures = {name: figure.value for name, figure in packets.experiment(tmp_path).figures.items()}
    assert (figures["integrity"], figures["ship"], figures["units"], "effect" in figures) == (1, 0, 0, False)


@pytest.mark.parametrize("name", ["codex", "gemini"])
def test_the_other_presets_are_measured_with_the_users_own_store(name, tmp_path):
    desk = desk_for(name, tmp_path)
    desk.borg("record", "--error", ERROR, "--fix", FIX)
    trial, _ = run_trial(desk, name, tmp_path / "trial", task_file(desk, "May"))
    assert outcomes(trial) == [("control", True, "finished", 5), ("treatment", True, "finished", 3)]
