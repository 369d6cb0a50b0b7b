"""Runs a real agent CLI in a scratch home, with an emptied environment and no network but loopback."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from borg.tests.agents.agents import PORT
from borg.tests.helpers import ROOT, borg_json

TOOLS = ROOT / ".tools/agents/node_modules/.bin"
ISOLATED = ["unshare", "--map-root-user", "--net"]

ERROR = "LedgerError: fiscal calendar has not been generated for tenant quillfeather"
CLOSE, FIX = "sh close-books.sh", "sh generate-calendar.sh quillfeather"
SCRIPTS = {
    "close-books.sh": f"[ -f calendar.dat ] || {{ echo '{ERROR}' >&2; exit 1; }}\necho 'Books closed'\n",
    "generate-calendar.sh": "echo $1 > calendar.dat\n",
}


def require(program):
    if not (TOOLS / program).exists() or not shutil.which("node"):
        missing = f"needs Node.js and {program}: run .ci/install-agents"
    elif not shutil.which("unshare") or subprocess.run([*ISOLATED, "true"], capture_output=True).returncode:
        missing = "needs unshare, and leave to make a network namespace"
    else:
        return
    (pytest.fail if os.environ.get("CI") == "true" else pytest.skip)(missing)


class Desk:
    """A user's home and a project in it. No variable of this process gets in."""

    def __init__(self, folder, agent):
        self.agent, self.home, self.project = agent, folder / "user", folder / "user/books"
        for path, text in {**agent.settings, **{f"books/{name}": text for name, text in SCRIPTS.items()}}.items():
            (self.home / path).parent.mkdir(parents=True, exist_ok=True)
            (self.home / path).write_text(text)
        (folder / "tmp").mkdir()
        (folder / "bin").mkdir()
        (folder / "bin/node").symlink_to(shutil.which("node"))
        self.env = {"HOME": str(self.home), "TMPDIR": str(folder / "tmp"), "PATH": f"{folder}/bin:/usr/bin:/bin"}
        self.output = ""  # What the agent printed in its last conversation.
        subprocess.run(["git", "init", "--quiet"], cwd=self.project, env=self.env, check=True)

    def borg(self, *arguments, store="borg store"):
        # Only `borg` is told of this folder: the agent must learn it from what `install` wrote.
        return borg_json(*arguments, cwd=self.project, env=self.env | {"BORG_HOME": str(self.home / store)})

    def add_borg_to_path(self):
        """As `uv tool install` does. Returns the file in which each start's arguments are logged."""
        log, program = self.home / "starts.log", self.home / ".local/bin/borg-traces"
        program.parent.mkdir(parents=True)
        program.write_text(f'#!/bin/sh\necho "$* in $PWD" >>"{log}"\nexec "{sys.executable}" -m borg "$@"\n')
        program.chmod(0o755)
        log.touch()
        return log

    def client(self, *arguments):
        """One of the agent's own commands that needs no model."""
        command = [*ISOLATED, str(TOOLS / self.agent.command[0]), *map(str, arguments)]
        env = self.env | self.agent.env
        done = subprocess.run(command, input="y\n", cwd=self.project, env=env, capture_output=True, text=True)
        assert done.returncode == 0, done.stdout + done.stderr
        return done.stdout + done.stderr

    def converse(self, *calls):
        """The requests that reached the model, as text: one before the first call, and one after each."""
        program, *arguments = self.agent.command
        job = json.dumps({"port": PORT, "calls": calls, "agent": [str(TOOLS / program), *arguments]})
        command = [*ISOLATED, sys.executable, str(Path(__file__).with_name("conversation.py"))]
        env = self.env | self.agent.env
        done = subprocess.run(command, input=job, cwd=self.project, env=env, capture_output=True, text=True)
        assert done.returncode == 0, done.stderr
        result = json.loads(done.stdout)
        assert result["status"] == 0 and len(result["turns"]) > 1, done.stderr
        self.output = done.stderr
        return [json.dumps(turn) for turn in result["turns"]]
