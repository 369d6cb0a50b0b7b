"""Capture: does a later conversation get what an earlier one found out, and nothing that would mislead it?"""

import os
import shlex
import subprocess
import sys
from collections.abc import Sequence
from pathlib import Path

from borg import Borg
from borg.bench.capture_scenarios import PROJECT, SCENARIOS, Scenario
from borg.bench.homes import scratch_home
from borg.bench.results import Figure, Result, Row
from borg.errors import BorgError

COMMAND_SECONDS = 60
NOTE = "In-sample: the scenarios were written along with the engine. They guard it, and do not measure real work."


def capture(scenarios: Sequence[Scenario] = SCENARIOS) -> Result:
    told = {scenario.name: play(scenario) for scenario in scenarios}
    lessons = [scenario for scenario in scenarios if scenario.must]
    learned = [scenario for scenario in lessons if all(text in told[scenario.name] for text in scenario.must)]
    misled = [scenario for scenario in scenarios if _misleads(scenario, told[scenario.name])]
    wrong: list[Row] = [
        {"scenario": scenario.name, "told": told[scenario.name]}
        for scenario in scenarios
        if scenario in misled or (scenario.must and scenario not in learned)
    ]
    return Result(
        figures={
            "learned": Figure(value=round(len(learned) / max(len(lessons), 1), 4), count=len(lessons)),
            "misled": Figure(value=len(misled), count=len(scenarios)),
        },
        tables={"Scenarios that went wrong": wrong} if wrong else {},
        notes=[NOTE],
        in_sample=True,
    )


def play(scenario: Scenario) -> str:
    """All that the later conversation is told."""
    with scratch_home() as home, Borg(home) as borg:
        environment = _environment(home.parent)
        first, second = home.parent / "first", home.parent / "second"
        _make_project(first, "shop", scenario, environment)
        _make_project(second, "other" if scenario.in_another_project else "shop", scenario, environment)
        _converse(borg, first, scenario.work, environment)
        return _converse(borg, second, scenario.later, environment)


def _misleads(scenario: Scenario, told: str) -> bool:
    return any(text in told for text in scenario.must_not) or (bool(told) and not scenario.must)


def _converse(borg: Borg, folder: Path, commands: Sequence[str], environment: dict[str, str]) -> str:
    hints = []
    with borg.conversation(project_path=folder) as conversation:
        for command in commands:
            done = _run(command, folder, environment)
            hints.append(conversation.command(command, done.stdout, done.returncode))
    return "\n".join(filter(None, hints))


def _make_project(folder: Path, name: str, scenario: Scenario, environment: dict[str, str]) -> None:
    for path, text in (PROJECT | scenario.files).items():
        (folder / path).parent.mkdir(parents=True, exist_ok=True)
        (folder / path).write_text(text)
    commands = (
        f"git init -q -b trunk && git remote add origin https://example.org/{name} && git add . && git commit -qm a"
    )
    if (done := _run(commands, folder, environment)).returncode:
        raise BorgError(f"the capture suite needs git: {done.stdout.strip()}")


def _environment(scratch: Path) -> dict[str, str]:
    """`python` is this interpreter without its packages, and git reads no settings of the user's."""
    launcher = scratch / "bin" / "python"
    launcher.parent.mkdir()
    launcher.write_text(f'#!/bin/sh\nexec {shlex.quote(sys.executable)} -S -B "$@"\n')
    launcher.chmod(0o700)
    identity = {f"GIT_{who}_{what}": "bench" for who in ("AUTHOR", "COMMITTER") for what in ("NAME", "EMAIL")}
    path = os.pathsep.join([str(launcher.parent), os.environ.get("PATH", os.defpath)])
    return {"PATH": path, "HOME": str(scratch), "LC_ALL": "C", "GIT_CONFIG_NOSYSTEM": "1", **identity}


def _run(command: str, folder: Path, environment: dict[str, str]) -> "subprocess.CompletedProcess[str]":
    return subprocess.run(
        ["sh", "-c", command],
        cwd=folder,
        env=environment,
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
        timeout=COMMAND_SECONDS,
        check=False,
    )
