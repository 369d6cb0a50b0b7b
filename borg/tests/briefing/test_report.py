"""`borg report`."""

import json

import pytest

from borg.errors import InvalidInput
from borg.project.instructions import Line
from borg.service.reports.instruction_sources import line_with_command
from borg.service.reports.project import Hints, Source, report
from borg.tests.briefing.projects import CLOSE, GENERATE, LEDGER, NO_PYTEST, SET_UP, Project
from borg.tests.capture.scripts import fails
from borg.tests.helpers import run_borg

DEPLOY = [fails("make deploy", "DeployError: the staging cluster has no capacity left")]


def test_it_counts_what_was_spent_said_and_not_learned(shop, owner, tmp_path, each_database):
    shop.write("CLAUDE.md", f"# Shop\n\nClose the books with `{CLOSE}`.\n")
    shop.converse(SET_UP, times=2)
    for name in ("heeds", "forgets"):
        shop.briefing(name)
    shop.converse(SET_UP, conversation="forgets")
    shop.converse(DEPLOY, times=2)
    shop.converse(NO_PYTEST)
    Project(tmp_path / "other", "https://git.example.org/team/other").converse(DEPLOY)
    owner.lookup(LEDGER)
    made = report(owner.open())
    ledger, deploy = made.errors
    assert (made.project, made.conversations, made.failures, made.briefings) == ("shop", 6, 6, 2)
    assert (ledger.error, ledger.conversations, ledger.calls) == (LEDGER, 3, 9)
    assert ledger.source == Source("CLAUDE.md", 3, f"Close the books with `{CLOSE}`.")
    assert (ledger.hints, ledger.briefed, ledger.met_though_briefed) == (Hints(2, 2, 0), 2, 1)
    assert GENERATE in ledger.lesson and (deploy.not_learned, deploy.source) == ("never passed", None)
    assert (made.not_learned, made.lookups, made.lookups_answered) == ({"never passed": 2}, 1, 1)


def test_it_takes_a_period(shop, owner):
    shop.converse(SET_UP, times=2)
    assert [report(owner.open(), *period).failures for period in (["7d"], ["2999-01-01"], ["", "7d"])] == [2, 0, 0]
    with pytest.raises(InvalidInput, match="since must be a date"):
        report(owner.open(), "lately")


@pytest.mark.parametrize(
    ("text", "is_source"),
    [
        ("Lint with `slim yarn lint`.", True),
        ("$ slim yarn lint  # before each commit", True),
        ("- `slim yarn lint <files>`", True),
        ("Always run slim yarn lint before you commit.", True),
        ("`cd web && slim yarn lint`", True),
        ("Never run `slim yarn lint`.", False),
        ("Use `yarn lint`, not `slim yarn lint`.", False),
        ("Test with `slim yarn test`.", False),
        ("We like `slim`.", False),
    ],
)
def test_the_instruction_that_gives_a_command_is_found(text, is_source):
    assert bool(line_with_command([Line("AGENTS.md", 1, text, False)], ["slim yarn lint --quiet"])) == is_source


def test_learn_ends_with_the_report_even_from_another_folder(shop, tmp_path):
    shop.write("AGENTS.md", f"{CLOSE}\n")
    for name in ("one", "two"):
        lines = []
        for number, step in enumerate(SET_UP):
            call = {
                "type": "tool_use",
                "id": f"toolu_{name}{number}",
                "name": "Bash",
                "input": {"command": step.command},
            }
            text = f"Exit code 1\n{step.output}" if step.status else step.output
            result = {"type": "tool_result", "tool_use_id": call["id"], "content": text, "is_error": bool(step.status)}
            for role, block in (("assistant", call), ("user", result)):
                lines.append(
                    {
                        "type": role,
                        "sessionId": name,
                        "cwd": str(shop.root),
                        "message": {"role": role, "content": [block]},
                    }
                )
        (tmp_path / f"{name}.jsonl").write_text("".join(json.dumps(line) + "\n" for line in lines))
    learned = run_borg("learn", *tmp_path.glob("*.jsonl"), cwd=tmp_path).stdout
    reported = run_borg("report", cwd=shop.root).stdout
    assert learned.endswith(reported) and "For another" not in learned
    assert "6 calls in 2 conversations" in reported and "AGENTS.md:1" in reported and "save" not in reported

    elsewhere = (tmp_path / "one.jsonl").read_text().replace(str(shop.root), "/srv/blog").replace("one", "three")
    (tmp_path / "three.jsonl").write_text(elsewhere)
    assert "For another, run `borg report`" in run_borg("learn", *tmp_path.glob("*.jsonl"), cwd=shop.root).stdout
