"""A command that failed and was never repeated is believed to be fixed only on plain evidence and a wider pass."""

import pytest

from borg.tests.capture.scripts import PROJECT, edit, episodes, fails, hook, lesson, passes, play

CHECKS = "src/cart.ts(9,5): error TS2339: Property 'refinements' does not exist on type 'Rule'."
TYPE_CHECK = fails("npx tsc -p lib", CHECKS, 2)
RENAME = edit("src/cart.ts", "rule.refinements", "rule.checks")
BUILD = passes("yarn build", "Done in 3.1s.")
NO_NOSE = "___ ERROR collecting tests/test_a.py ___\nE   ModuleNotFoundError: No module named 'nose'\n1 error in 0.1s"
NO_PCRE = "Package libpcre was not found in the pkg-config search path."


@pytest.mark.parametrize(
    ("steps", "fix"),
    [
        ([TYPE_CHECK, RENAME, BUILD], "rule.checks"),
        ([fails("pytest", NO_NOSE), passes("pip install pynose"), passes("nosetests tests", "OK")], "pynose"),
        ([fails("pkg-config libpcre", NO_PCRE), passes("apt-get install libpcre3-dev"), passes("make")], "pcre3-dev"),
    ],
)
def test_the_lesson_says_which_command_passed_instead(steps, fix):
    trace = lesson(*steps)
    assert fix in trace["approach_summary"]
    assert f"was not seen to pass. `{steps[-1].command}` passed instead." in trace["approach_summary"]


@pytest.mark.parametrize(
    "later",
    [
        [edit("src/cart.ts", "rows", "items"), BUILD],
        [edit("src/till.ts", "rule.refinements", "rule.checks"), BUILD],
        [BUILD, RENAME],
        [RENAME, passes("yarn test", "Tests: 4 passed, 4 total")],
        [RENAME, passes("yarn build src/till.ts")],
        [RENAME, passes("cd web && yarn build")],
        [RENAME, passes("yarn build --dry-run")],
        [RENAME, passes("yarn build | grep Done")],
        [RENAME, BUILD, TYPE_CHECK],
        [RENAME, BUILD, fails("yarn bundle", CHECKS)],
    ],
)
def test_weaker_evidence_teaches_nothing(later):
    assert lesson(TYPE_CHECK, *later) == "never passed"


def test_a_real_retry_needs_no_such_remark():
    trace = lesson(TYPE_CHECK, RENAME, BUILD, passes("npx tsc -p lib"))
    assert (trace["verify"], "instead" in trace["approach_summary"]) == ("npx tsc -p lib", False)


def test_what_was_changed_after_that_pass_is_no_part_of_the_fix():
    (episode,) = episodes(TYPE_CHECK, RENAME, BUILD, passes("npm i left-pad"), BUILD)
    assert [change.path for change in episode.changes] == ["src/cart.ts"]


def test_the_lesson_is_saved_when_the_conversation_ends():
    play([TYPE_CHECK, RENAME, BUILD], "first")
    hook("claude-code", {"hook_event_name": "SessionEnd", "session_id": "first", "cwd": PROJECT})
    (hint,) = play([TYPE_CHECK], "second")
    assert "rule.checks" in hint
