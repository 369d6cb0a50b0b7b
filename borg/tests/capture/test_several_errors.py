"""One run often prints errors with different causes. Each has its own lesson, and is recognised again by itself."""

import pytest

from borg.capture.error_groups import groups
from borg.tests.capture.scripts import edit, episodes, fails, lesson, passes, play, taught_by

CLOCK = "AttributeError: module 'time' has no attribute 'clock'"
ENCODE = "AttributeError: module 'base64' has no attribute 'encodestring'"
NEW_CLOCK = edit("shop/timer.py", "time.clock()", "time.monotonic()")
NEW_ENCODE = edit("shop/codes.py", "base64.encodestring(s)", "base64.encodebytes(s)")
GREEN = passes("pytest -q", "9 passed in 0.10s")


def red(*errors, passed=5):
    reports = [f"_____ test_{n} _____\n    run()\nE   {error}" for n, error in enumerate(errors)]
    lines = ["===== FAILURES =====", *reports, f"{len(errors)} failed, {passed} passed in 0.10s"]
    return fails("pytest -q", "\n".join(lines))


def fixes(*steps):
    return {episode.headline: taught_by(episode)["approach_summary"] for episode in episodes(*steps)}


@pytest.mark.parametrize(
    ("log", "count"),
    [
        (red(CLOCK, ENCODE, CLOCK).output, 2),
        (red(CLOCK, "shop.db.AccessForbidden: not in this test").output, 2),
        (f'{CLOCK}\n{ENCODE}\n  File "a.py", line 1\nKeyError: 1', 2),
        (f"{CLOCK}\n{ENCODE}\nERROR: test_a (tests.Cart)\nERROR: test_b (tests.Cart)", 2),
        (red("assert 1 == 2", "assert 3 == 4", "AssertionError: no carts").output, 2),
        (red(*(f"AssertionError: no {letter}tag" for letter in "abcdefghij")).output, 8),
        (
            f"..E.a.py:1: RuntimeWarning: x\n{CLOCK}\n{ENCODE}\nERROR: test_a (tests.Cart)\nERROR: test_b (tests.Cart)",
            2,
        ),
        (f"E     ^^^\nE   {CLOCK}\nE   See the guide.\nE   {ENCODE}\n___ test_b ___\nE   {CLOCK}", 2),
        ("E       fixture 'loop' not found\nE       fixture 'client' not found", 2),
        ("  1) adds:\n     Uncaught TypeError: a is not a function\n  2) sums:\n     Uncaught Error: too long", 2),
        (f'{CLOCK}\n{ENCODE}\n  File "a.py", line 1\n{CLOCK}\nERROR: test_b (tests.Cart)\nKeyError: 1', 3),
        (f"a.py:1: in f\nE   {CLOCK}\n--\nb.py:1: in g\nE   {ENCODE}", 2),
        (f"FAILED test_a.py::test_a - {CLOCK}\nFAILED test_a.py::test_b - KeyError: 1\nFAILED a.py::c - OSErr...", 2),
        (f'___ ERROR at setup of test_a ___\nFixture "db" called directly.\n___ test_b ___\nE   {CLOCK}', 2),
        ("a.c:1:2: error: 'x' undeclared\nld: b.o: undefined reference to `y'\nld: undefined reference to `z'", 2),
        ("a.ts(1,1): error TS2339: No 'a'.\nb.ts(2,1): error TS2339: No 'b'.\nb.ts(3,1): error TS7006: Any 'c'.", 2),
        (
            "error: cannot find derive macro `A`\n --> a.rs:1:1\nerror[E0433]: no `B`\n --> b.rs:1:1\nerror: could not",
            2,
        ),
        ("./a.go:1:2: undefined: x\n./a.go:2:2: undefined: y\n./b.go:5:10: min requires go1.21 or later", 2),
        ("a.c:1:2: error: 'x' undeclared\n    1 | x\nb.c:3:4: error: 'y' undeclared", 1),
        ("  1) adds:\n     TypeError: a is not a function\n  2) sums:\n     RangeError: too long", 2),
        (f'Traceback:\n  File "a.py", line 1\n{CLOCK}\nDuring handling of the above exception:\n{ENCODE}', 0),
    ],
)
def test_errors_are_grouped_by_their_wording(log, count):
    assert len(groups(log)) == count


def test_a_tests_report_does_not_take_in_what_is_printed_after_it():
    first = "  ● sends a body\n\n    aborted\n      at test/send.js:4:1"
    later = "http-errors deprecated a status code\n FAIL  test/status.js\n  ● sets a status\n\n    TypeError: no status"
    assert groups(f"{first}\n{later}")["aborted"] == first


def test_errors_that_are_fixed_one_by_one_each_keep_their_own_edit():
    assert fixes(red(CLOCK, ENCODE), NEW_CLOCK, red(ENCODE, passed=6), NEW_ENCODE, GREEN) == {
        CLOCK: "Edit shop/timer.py:\n- time.clock()\n+ time.monotonic()",
        ENCODE: "Edit shop/codes.py:\n- base64.encodestring(s)\n+ base64.encodebytes(s)",
    }


def test_what_cleared_one_error_is_no_dead_end_of_another():
    missing = "ModuleNotFoundError: No module named 'quuxlib'"
    steps = red(CLOCK, missing), passes("pip install quuxlib"), red(CLOCK), NEW_CLOCK, GREEN
    trace = next(taught_by(episode) for episode in episodes(*steps) if episode.headline == CLOCK)
    assert "quuxlib" not in f"{trace['approach_summary']} {trace.get('dead_ends')}"


def test_errors_with_one_fix_are_one_trace():
    errors = "TypeError: open() got an unexpected keyword argument 'as_tuple'", "KeyError: 'environ_base'"
    steps = red(*errors), passes("pip install 'quuxweb<2'"), GREEN
    assert len(episodes(*steps)) == 1
    assert len(lesson(*steps)["errors_encountered"]) == 2


def test_a_later_conversation_is_helped_with_the_second_error_alone():
    play([red(CLOCK, ENCODE), NEW_CLOCK, NEW_ENCODE, GREEN], "first")
    (hint,) = play([red(ENCODE)], "second")
    assert "encodebytes" in hint
    assert "monotonic" not in hint


@pytest.mark.parametrize("command", ["pytest -q -x --ff", "pytest -q | grep -E 'base64|failed'", "pytest -q | tail -5"])
def test_an_error_that_is_only_out_of_sight_has_not_been_fixed(command):
    partial = red(ENCODE)._replace(command=command)
    assert lesson(red(CLOCK, ENCODE), passes("pip install six"), partial) == "never passed"


def test_an_error_that_may_have_gone_by_itself_does_not_share_its_neighbours_fix():
    reset = "ConnectionResetError: [Errno 104] Connection reset by peer"
    clock, flaky = episodes(red(CLOCK, reset), NEW_CLOCK, GREEN)
    assert not clock.other_views
    assert taught_by(flaky) == "passed with no change"


def test_an_error_that_a_recipe_does_not_cover_gets_its_own_hint():
    missing = "ModuleNotFoundError: No module named 'quuxlib'"
    play([red(missing), passes("pip install quuxlib"), GREEN], "first")
    play([red(CLOCK), NEW_CLOCK, red(ENCODE, passed=6), NEW_ENCODE, GREEN], "second")
    (hint,) = play([red(CLOCK, ENCODE, missing)], "third")
    assert "pip install quuxlib" in hint
    assert hint.count("encodebytes") == 1


def test_an_assertion_that_has_gone_does_not_wait_for_the_others():
    first, second = "AssertionError: 'http://a.example' != None", "AssertionError: True is not false"
    steps = red(CLOCK, first), NEW_CLOCK, red(second, passed=6), edit("shop/cors.py", "always()", "if_asked()"), GREEN
    assert all("cors.py" not in str(taught_by(episode)) for episode in episodes(*steps) if episode.first_call == 1)


def test_each_name_that_a_linker_lists_points_to_its_edit():
    log = "\n".join(f"/usr/bin/ld: b.o: multiple definition of `{name}'" for name in ("num_lock", "max_keys"))
    edits = [edit(f"{name}.h", f"int {name};", f"extern int {name};") for name in ("num_lock", "max_keys")]
    fix = lesson(fails("make", log), *edits, edit("a.c", "", "int num_lock;"), passes("make"))["approach_summary"]
    assert fix.count("+ extern") == 2


def test_a_remark_to_a_linter_silences_no_exception():
    mend = edit("shop/timer.py", "from time import clock", "from time import monotonic as clock  # noqa: F401")
    assert "monotonic" in lesson(red(CLOCK), mend, GREEN)["approach_summary"]


def test_a_fix_for_an_exception_is_not_given_where_it_was_not_raised():
    message = "sequence item 1 of the rendered widget list: expected str instance, BoundField found"
    play([red(f"TypeError: {message}"), edit("shop/tags.py", "return field", "return str(field)"), GREEN], "first")
    assert play([red(f"TypeError: {message}")], "second")
    assert not play([red(f"Failed: {message}")], "third")


def test_a_closer_look_at_one_error_is_no_view_of_the_others():
    closer = fails("pytest -q --tb=short", red("AttributeError: columns").output)
    found = episodes(red(CLOCK, ENCODE, "AttributeError: columns"), closer, NEW_CLOCK, NEW_ENCODE, GREEN)
    (clock,) = (episode for episode in found if episode.headline == CLOCK)
    assert len(taught_by(clock)["errors_encountered"]) == 1


def test_each_error_of_a_doctest_run_is_followed():
    def report(error):
        return f'File "shop.py", line 9, in shop.cart\nFailed example:\n    cart()\nException raised:\n    {error}'

    log = f"{report(CLOCK)}\n{report(ENCODE)}\n***Test Failed*** 2 failures."
    assert [episode.headline for episode in episodes(fails("python -m doctest shop.py", log))] == [CLOCK, ENCODE]
