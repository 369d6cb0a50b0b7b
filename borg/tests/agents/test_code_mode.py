"""Codex's code mode, which most of its models use: the model calls its tools from a script."""

import json
from dataclasses import replace

import pytest

from borg.tests.agents.agents import AGENTS
from borg.tests.agents.desk import Desk, require

pytestmark = pytest.mark.slow

CODE_MODE_MODEL = "gpt-6-astra"
ERROR = "LedgerError: fiscal calendar is switched off for tenant quillfeather"
# It fails only after the first poll, and prints nothing more, so the hook's payload shows no sign of failure.
CLOSE = f"grep -q calendar=on books.cfg || {{ echo '{ERROR}'; sleep 1; exit 1; }}\necho 'Books closed'\n"
PATCH = "*** Begin Patch\n*** Update File: books.cfg\n@@\n-calendar=off\n+calendar=on\n*** End Patch"
RUN = """
const result = await tools.exec_command({cmd: "sh close-books.sh", login: false, yield_time_ms: 250});
text(result);
if (result.session_id) text(await tools.write_stdin({session_id: result.session_id, chars: ""}));
"""


def test_a_polled_failure_and_a_patch_are_learned_from_hooks_and_from_the_rollout(tmp_path, make_home):
    require("codex")
    codex = AGENTS["codex"]
    desk = Desk(tmp_path, replace(codex, command=[*codex.command, "--model", CODE_MODE_MODEL]))
    (desk.project / "close-books.sh").write_text(CLOSE)
    (desk.project / "books.cfg").write_text("calendar=off\n")
    assert desk.borg("install", "codex")["ok"]

    scripts = [RUN, f"await tools.apply_patch({json.dumps(PATCH)})", RUN]
    assert "Books closed" in desk.converse(*({"name": "exec", "input": script} for script in scripts))[-1]

    [from_hooks] = desk.borg("observe", ERROR)["results"]
    assert "calendar=on" in from_hooks["fix"]
    make_home(desk.home / "other store")
    [from_rollout] = desk.borg("learn", store="other store")["traces"]
    assert "calendar=on" in from_rollout["approach_summary"]
