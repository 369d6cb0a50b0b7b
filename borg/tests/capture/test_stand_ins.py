"""Errors that are seen, or seen to clear, in other ways than by running one command twice."""

import pytest

from borg.tests.capture.scripts import edit, episodes, fails, lesson, passes, play, taught_by

CLOCK = "AttributeError: module 'time' has no attribute 'clock'"
NEW_CLOCK = edit("shop/timer.py", "time.clock()", "time.monotonic()")
NOT_LOADED = f"___ ERROR collecting tests/test_a.py ___\nE   {CLOCK}\n1 error in 0.10s"
RED = f"___ test_a ___\nE   {CLOCK}\n1 failed, 29 passed in 0.10s"


@pytest.mark.parametrize(
    ("log", "retry", "output", "has_cleared"),
    [
        (NOT_LOADED, "pytest tests -k 'not slow'", "4 passed in 0.10s", True),
        (NOT_LOADED, "python tools/run.py", "4 passed in 0.10s", True),
        (NOT_LOADED, "pytest tests/test_b.py", "4 passed in 0.10s", False),
        (NOT_LOADED, "pytest tests --ignore tests/test_a.py", "4 passed in 0.10s", False),
        (RED, "python tools/run.py", "30 passed in 0.10s", True),
        (RED, "env -u DEBUG python -u -m pytest tests", "30 passed in 0.10s", True),
        (RED, "pytest examples/test_b.py", "30 passed in 0.10s", False),
        (RED, "pytest tests -u", "30 passed in 0.10s", False),
        (RED, "python tools/run.py", "50 passed in 0.10s", False),
        (RED, "pytest --doctest-modules lib", "50 passed in 0.10s", False),
        (RED, "pytest tests -k 'not test_a'", "29 passed, 1 deselected in 0.10s", False),
    ],
)
def test_the_output_shows_whether_the_same_tests_ran(log, retry, output, has_cleared):
    learned = lesson(fails("pytest tests", log), NEW_CLOCK, passes(retry, output))
    assert (learned != "never passed") == has_cleared


def test_the_same_count_of_tests_shows_that_an_option_s_value_was_no_target():
    retry = passes("pytest --cov-config setup.cfg", "30 passed in 0.10s")
    assert lesson(fails("pytest", RED), NEW_CLOCK, retry) != "never passed"


def test_a_dry_run_is_no_step_and_no_install_that_went_another_way():
    conflict = fails("pip install --dry-run -r new.txt", "ERROR: ResolutionImpossible: quuxlib")
    assert lesson(conflict, passes("pip install quuxlib"), passes("pytest", "3 passed")) == "never passed"
    steps = [passes("apt-get -s install jq"), passes("apt-get install jq"), passes("jq . a.json")]
    learned = lesson(fails("jq . a.json", "bash: jq: command not found", 127), *steps)
    assert learned["approach_summary"] == "Run `apt-get install jq`."


def test_a_removal_that_made_room_for_an_install_is_a_step():
    conflict = fails("npm i jest@29", "npm error code ERESOLVE\nnpm error peer jest@22 from ts-jest@22")
    learned = lesson(conflict, passes("npm rm ts-jest"), passes("npm i jest@29"))
    assert learned["approach_summary"] == "Run `npm rm ts-jest`."


def test_to_remove_what_would_not_install_is_no_fix():
    conflict = fails("npm i jest@29", "npm error code ERESOLVE")
    assert lesson(conflict, passes("npm rm jest"), passes("npm test", "3 passing")) == "never passed"


def test_a_script_s_last_step_says_nothing_of_a_crash_in_its_first():
    crash = fails("npm test", "> shop@1.0.0 test\n> xo && ava\n\nTypeError: mapTypes.union is not a function")
    assert lesson(crash, passes("npx ava", "3 tests passed")) == "never passed"


def test_make_has_passed_if_it_did_not_say_that_it_failed():
    broken = "a.c:1:10: fatal error: zlib.h: No such file or directory\nmake: *** [Makefile:2: shop] Error 1"
    steps = [fails("make", broken, 2), passes("apt-get install zlib1g-dev"), fails("make && ./shop -v", "not a tty")]
    assert lesson(*steps)["approach_summary"] == "Run `apt-get install zlib1g-dev`."


def test_a_tail_that_shows_no_verdict_of_the_tests_is_no_pass():
    noise = "\n".join(f"shop.Cart{n}: (models.W042) Auto-created primary key" for n in range(3))
    assert lesson(fails("pytest", RED), NEW_CLOCK, passes("pytest 2>&1 | tail -3", noise)) == "never passed"


def test_a_second_look_at_a_log_shows_more_errors_of_the_same_run():
    line = "pytest > run.log 2>&1; tail -3 run.log"
    missing = "ModuleNotFoundError: No module named 'quuxlib'"
    steps = [passes(line, RED), passes("grep Error run.log", missing), passes("pip install quuxlib"), NEW_CLOCK]
    play([*steps, passes(line, "30 passed in 0.10s")], "first")
    (hint,) = play([fails("pytest", f"___ test_b ___\nE   {missing}\n1 failed in 0.10s")], "second")
    assert "Fix: Run `pip install quuxlib`." in hint


def test_a_log_is_not_believed_after_something_was_changed():
    steps = [passes("pytest > run.log 2>&1; tail -3 run.log", RED), NEW_CLOCK, passes("cat run.log", "KeyError: 1")]
    assert [episode.headline for episode in episodes(*steps)] == [CLOCK]


def test_an_error_that_was_first_seen_only_by_its_tests_name_is_told_by_its_message():
    cut = passes("pytest | tail -2", "FAILED test_a.py::test_a\n1 failed, 29 passed in 0.10s")
    (episode,) = episodes(cut, fails("pytest", RED), NEW_CLOCK, passes("pytest", "30 passed in 0.10s"))
    assert episode.headline == CLOCK
    assert "time.monotonic()" in taught_by(episode)["approach_summary"]


def test_a_warning_is_not_taken_for_the_error():
    warnings = "=== warnings summary ===\n  a.py:1: DeprecationWarning: clock is deprecated\n=== short test summary ==="
    (episode,) = episodes(fails("pytest", f"{warnings}\nERROR tests/test_a.py\n1 error in 0.10s"))
    assert "Deprecation" not in episode.error


@pytest.mark.parametrize(("search", "has_cleared"), [("error|undefined", True), ("undefined|warning", False)])
def test_a_search_that_would_show_the_error_and_does_not_is_a_pass(search, has_cleared):
    broken = "a.c:1:10: fatal error: zlib.h: No such file or directory\nmake: *** [Makefile:2: shop] Error 1"
    retry = passes(f"make 2>&1 | grep -E '{search}'")
    assert (
        lesson(fails("make", broken, 2), passes("apt-get install zlib1g-dev"), retry) != "never passed"
    ) == has_cleared


def test_an_error_that_is_only_out_of_sight_has_not_cleared():
    other = "___ test_b ___\nE   KeyError: 'id'"
    still = f"{other}\nFAILED test_a.py::test_a - {CLOCK[:45]}...\n2 failed, 29 passed in 0.10s"
    first = fails("pytest", f"___ test_a ___\nE   {CLOCK}\n{other}\n3 failed, 28 passed in 0.10s")
    rest = [NEW_CLOCK, passes("pytest", "31 passed in 0.10s")]
    assert "monotonic" in lesson(first, passes("pip install rich"), fails("pytest", still), *rest)["approach_summary"]


def test_a_builds_failed_look_for_a_tag_does_not_hide_its_error():
    missing = "Package dbus-1 was not found in the pkg-config search path."
    log = f"fatal: No names found, cannot describe anything.\n{missing}\nmake: *** [Makefile:2: shop] Error 1"
    assert [episode.headline for episode in episodes(fails("make", log, 2))] == [missing]


def test_a_scripts_missing_program_is_seen_among_other_output():
    line = "bash run.sh test 2>&1 | tail; grep -n six cart.py"
    (episode,) = episodes(passes(line, "run.sh: line 20: shop-admin: command not found\n3:import six"))
    assert "shop-admin" in episode.headline


def test_a_run_with_more_tests_than_the_whole_suite_had_is_no_narrower():
    red = fails("pytest", f"{RED}\nFAILED tests/test_a.py::test_a")
    retry = passes("pytest --doctest-modules tests shop", "50 passed in 0.10s")
    assert "monotonic" in lesson(red, NEW_CLOCK, retry)["approach_summary"]


@pytest.mark.parametrize(
    ("first", "retry"),
    [
        ("pytest -x", "pytest tests/test_b.py"),
        ("pytest", "pytest -k api"),
        ("pytest tests/test_a.py", "pytest tests/test_b.py"),
    ],
)
def test_as_many_other_tests_clear_nothing(first, retry):
    assert lesson(fails(first, RED), NEW_CLOCK, passes(retry, "30 passed in 0.10s")) == "never passed"


def test_a_program_that_a_failed_build_did_not_make_is_no_error_of_its_own():
    broken = "a.c:1:2: error: 'x' undeclared\nmake: *** [Makefile:2: shop] Error 1"
    step = fails("make; ./shop -v", f"{broken}\nbash: line 1: ./shop: No such file or directory", 127)
    assert [episode.command for episode in episodes(step)] == ["make"]


def test_to_restore_the_broken_file_and_edit_it_anew_is_no_fix():
    steps = [fails("pytest", RED), passes("git checkout shop/timer.py"), NEW_CLOCK, passes("pytest", "30 passed in 1s")]
    assert lesson(*steps) == "the work was undone"


def test_a_command_that_needs_the_missing_program_is_no_step_of_the_fix():
    line = "yarn -v; echo ---; yarn install > /dev/null 2>&1"
    steps = [
        fails(line, "bash: line 1: yarn: command not found\n---", None),
        passes("npx yarn@1 install", "Done in 1s."),
    ]
    assert lesson(*steps)["approach_summary"] == "Run `npx yarn@1 -v` instead of `yarn -v`."


MOCHA = "  1) cart\n       adds:\n     Error: no total\n      at Context.run (test/cart.js:5:8)"


@pytest.mark.parametrize(
    ("line", "output", "headline"),
    [
        ("pytest > /srv/shop/run.log 2>&1; tail run.log", RED, CLOCK),
        ("npm test 2>&1 | tail -4", MOCHA, "Error: no total"),
        ("npx mocha 2>&1 | grep -v at; sed -n 1,2p cart.js", f"  1 failing\n{MOCHA}\nlet a\nlet b", "Error: no total"),
    ],
)
def test_an_error_is_found_however_the_output_was_cut(line, output, headline):
    assert [episode.headline for episode in episodes(passes(line, output))] == [headline]


def test_another_command_that_runs_the_same_failing_tests_is_no_detour():
    epilogue = 'Tests: 4 passed, 4 total\nThe script called "test" which runs "jest" failed with exit code 1'
    again = fails("npx jest", "FAIL src/a.test.ts\n  SyntaxError: Unexpected token\nTests: 4 passed, 4 total")
    assert lesson(fails("npm test", epilogue), again) == "never passed"


def test_a_list_of_outdated_packages_is_no_error():
    assert episodes(fails("npm outdated", "Package  Current  Wanted  Latest\nsupertest  1.1.0  1.1.0  7.3.2")) == []
