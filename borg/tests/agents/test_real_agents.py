"""Real agent CLIs after `borg install`: a scratch home, an emptied environment, and no network but loopback."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from borg.tests.agents.agents import AGENTS, PORT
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
        subprocess.run(["git", "init", "--quiet"], cwd=self.project, env=self.env, check=True)

    def borg(self, *arguments, store="borg store"):
        # Only `borg` is told of this folder: the agent must learn it from what `install` wrote.
        return borg_json(*arguments, cwd=self.project, env=self.env | {"BORG_HOME": str(self.home / store)})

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
        return [json.dumps(turn) for turn in result["turns"]]


@pytest.mark.parametrize("name", AGENTS)
def test_a_fix_from_one_conversation_reaches_the_model_in_the_next(name, tmp_path, make_home):
    agent = AGENTS[name]
    require(agent.command[0])
    desk = Desk(tmp_path, agent)
    assert desk.borg("install", name)["ok"]
    assert desk.borg("observe", ERROR)["status"] == "no_match", "a seed knows the error"

    first = desk.converse(*map(agent.shell, (CLOSE, FIX, CLOSE)))
    assert ERROR in first[1] and FIX not in first[1] and "Books closed" in first[3]
    [trace] = desk.borg("observe", ERROR)["results"]
    assert trace["source_tier"] == "real" and FIX in trace["fix"]

    (desk.project / "calendar.dat").unlink()
    get = agent.get_tool | {"args": {"id": trace["id"]}}
    before, after, *_, last = desk.converse(agent.shell(CLOSE), *agent.wait_for_server, get)
    assert trace["id"] not in before and FIX not in before
    assert trace["id"] in after and FIX in after
    assert agent.skill_listing is None or agent.skill_listing in before
    for tool in ("borg_observe", "error_lookup", "borg_rate", "borg_record", "borg_get"):
        assert agent.tool_listing.format(tool) in last
    assert "approach_summary" in last and "approach_summary" not in after, "borg_get gave no trace"
    assert not (desk.home / ".borg").exists()
    assert not (desk.home / "borg store/faults.jsonl").exists()

    # The transcripts that the agent wrote teach the same fix, and do not count twice beside the hooks.
    make_home(desk.home / "other store")
    learned = desk.borg("learn", store="other store")
    assert (learned["runs"], learned["created"]) == (2, 1)
    assert FIX in learned["traces"][0]["approach_summary"]
    again = desk.borg("learn")
    assert (again["created"], again["merged"], again["unchanged"]) == (0, 0, 1)
