"""What clears a linter's finding, and what only seems to."""

import pytest

from borg.tests.capture.scripts import edit, fails, lesson, passes

ESCAPE = (
    "src/cart.js\n  3:9  error  Unnecessary escape character  no-useless-escape\n\n✖ 1 problem (1 error, 0 warnings)"
)
UNESCAPE = edit("src/cart.js", r"split('\/')", "split('/')")


def test_a_test_runner_does_not_stand_for_the_linter_that_ran_before_it():
    steps = fails("npm test", ESCAPE), passes("npx mocha", "  12 passing"), UNESCAPE
    assert lesson(*steps) == "never passed"
    assert "+ split('/')" in lesson(*steps, passes("npm test", "  12 passing"))["approach_summary"]


@pytest.mark.parametrize(
    "setting",
    [
        edit("eslint.rules.js", "'no-useless-escape': 'error',", "'no-useless-escape': ['error', {allow: ['/']}],"),
        passes("npm pkg set eslintConfig.rules.no-useless-escape=0"),
    ],
)
def test_a_fixer_gets_no_credit_for_a_rule_that_was_relaxed_beside_it(setting):
    failed, fixer, passed = fails("eslint .", ESCAPE), passes("eslint . --fix"), passes("eslint .")
    assert "`eslint . --fix` fixes it" in lesson(failed, fixer, passed)["approach_summary"]
    assert lesson(failed, setting, fixer, passed) == "a check was silenced"


def test_a_rule_that_the_linter_does_not_know_is_not_said_to_be_enforced():
    unknown = "src/cart.js\n  3:1  error  Definition for rule 'import/named' was not found  import/named"
    removal = edit("src/cart.js", "// eslint-disable-next-line import/named\nopen()", "open()")
    found = lesson(fails("eslint .", unknown), removal, passes("eslint ."))
    assert found["borg"]["lesson"]["kind"] == "fix"
    assert "- // eslint-disable-next-line import/named" in found["approach_summary"]


@pytest.mark.parametrize(
    ("echoed", "is_learned"),
    [("flake8 shop\n", True), ("", False), ("flake8 not installed\n", False), ("flake8 --select=E9 shop\n", False)],
)
def test_make_stands_for_the_linter_whose_command_it_echoes(echoed, is_learned):
    steps = (
        fails("flake8 shop", "shop/cart.py:3:9: E711 comparison to None"),
        edit("shop/cart.py", "a == None", "a is None"),
    )
    found = lesson(*steps, passes("make test", f"{echoed}pytest\n9 passed in 0.1s"))
    assert (found != "never passed") == is_learned


def test_a_fixer_gets_no_credit_for_what_it_printed_itself():
    steps = fails("eslint . --fix", ESCAPE), passes("npx eslint --fix src"), passes("eslint . --fix")
    assert lesson(*steps) == "no short example of the rule"


def test_a_fixer_that_is_told_to_do_more_is_the_example():
    failed = fails("ruff check --fix .", "shop/cart.py:3:9: E711 Comparison to `None`\nFound 1 error.")
    found = lesson(failed, passes("ruff check --fix --unsafe-fixes ."), passes("ruff check --fix ."))
    assert "`ruff check --fix --unsafe-fixes .` fixes it" in found["approach_summary"]


def test_a_fixer_gets_no_credit_beside_an_edit_if_a_filter_hid_the_finding_s_file():
    failed = fails("eslint . | tail -3", ESCAPE.partition("\n")[2], 0)
    assert isinstance(lesson(failed, UNESCAPE, passes("eslint . --fix"), passes("eslint .")), str)
