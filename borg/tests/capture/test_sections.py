"""A line of several commands gives one output, and each command is judged by its own part of it."""

import random

import pytest

from borg.capture.sections import sections
from borg.capture.shell import parse
from borg.tests.capture.scripts import MISSING, edit, episodes, fails, lesson, passes, taught_by

INSTALLED = "Collecting quuxlib\nSuccessfully installed quuxlib-1.0"
RED = "E   ModuleNotFoundError: No module named 'quuxlib'\n1 error in 0.10s"
GREEN = "........\n8 passed in 0.10s"
TYPE_ERROR = "src/cart.ts(4,9): error TS2339: Property 'substr' does not exist on type 'Name'."
LINKER = "/usr/bin/ld: cart.o: multiple definition of `total'\nmake: *** [Makefile:9: shop] Error 1"


def divided(command, output, files=None):
    found = sections(passes(command, output), parse(command), lambda path: (files or {}).get(path, ""))
    return [section.step.output for section in found]


@pytest.mark.parametrize(
    ("command", "outputs"),
    [
        ("pip install quuxlib 2>&1 | tail -2; pytest -q | tail", [INSTALLED, GREEN]),
        ("pip install -q quuxlib; pytest -q | tail", ["", RED]),
        ("git status --short; make 2>&1 | tail; ls", [" M cart.c\n?? cart.o", LINKER, "cart.c\ncart.o"]),
        ("python a.py; echo ---; python b.py", [MISSING, "---", "started"]),
        ("grep -n substr src/cart.ts; npx tsc", ["4:  name.substr(1)", TYPE_ERROR]),
        ("yarn --version; pytest -q", ["bash: line 1: yarn: command not found", GREEN]),
        (
            "npm run build 2>&1 | tail; npm test 2>&1 | tail",
            [f"> shop@1.0.0 build\n> tsc\n{TYPE_ERROR}", "> shop@1.0.0 test\n> mocha\n  8 passing"],
        ),
        (
            "npm test | tail -3; npm run cover | tail -4",
            ["    ✔ opens\n\n  17 passing (16ms)", "  17 passing (20ms)\nFile | Lines\nAll | 100\nindex.js | 100"],
        ),
        ("python port.py; pytest -q | sort", ["", "1 failed, 7 passed in 0.10s\nE   KeyError: 1"]),
        (
            "npx mocha 2>&1 | grep -E 'passing|Error' | sort | uniq -c; npx eslint . 2>&1 | grep -v indent | tail -60",
            [
                "     38      TypeError: mime.lookup is not a function\n      1   28 passing",
                "[plugin]: old rule\nsrc/a.js",
            ],
        ),
        (
            "make -k | tail; make -k doc | tail",
            ["", "sh: 1: xsl: not found\nmake: *** [Makefile:9: a.xml] Error 127\nmake: Target 'doc' not remade"],
        ),
        (
            "npm test | tail; npx ava | tail",
            [
                "> shop@1.0.0 pretest\n> npm run lint\n> shop@1.0.0 lint\n  2:1  error  No var  no-var",
                "  8 tests passed",
            ],
        ),
    ],
)
def test_each_command_gets_what_it_printed(command, outputs):
    assert divided(command, "\n".join(filter(None, outputs))) == outputs


def test_a_loop_is_unrolled_beside_a_here_document_and_over_quoted_words():
    parts = parse('cat > a.js <<E\nlet a\nE\nfor task in test "run lint"; do npm $task; done')
    assert [part.text for part in parts[1:]] == ["npm test", "npm run lint"]


def test_a_function_that_the_line_defines_is_no_step_of_a_fix():
    look = passes('p(){ sed -n "$2p" $1; }; p cart.c 3,4; p till.c 9,12')
    steps = fails("make", LINKER, 2), look, edit("cart.h", "int total;", "extern int total;"), passes("make")
    assert lesson(*steps)["approach_summary"] == "Edit cart.h:\n- int total;\n+ extern int total;"


def test_commands_in_parallel_may_print_in_any_order():
    assert divided("npx tsc & pytest -q & wait", f"{GREEN}\n{TYPE_ERROR}")[:2] == [TYPE_ERROR, GREEN]


def test_a_log_and_a_status_belong_to_the_command_that_wrote_them():
    command = "make > /tmp/make.log 2>&1; echo rc=$?; tail /tmp/make.log; pytest -q"
    assert divided(command, f"rc=2\n{LINKER}\n{GREEN}") == [f"{LINKER}\nrc=2", GREEN]


def test_a_file_that_can_be_read_says_which_lines_are_its_own():
    notes = "If it fails with\nImportError: no quuxlib\nthen install it."
    assert divided("cat NOTES; python app.py", f"{notes}\nstarted", {"/srv/shop/NOTES": notes}) == [notes, "started"]


@pytest.mark.parametrize("command", ["set -e; make; pytest -q", "if make; then pytest -q; else ls; fi"])
def test_a_line_is_left_whole_if_some_of_it_may_not_have_run(command):
    assert divided(command, LINKER) == [LINKER]


def test_no_line_of_output_is_lost_or_doubled():
    rng = random.Random(12)
    commands = ["make", "pytest -q | tail -3", "ls", "echo ---", "cat a.txt", "pip install -q a", "npx tsc | head"]
    lines = "\n".join([INSTALLED, RED, GREEN, TYPE_ERROR, LINKER, "---"]).split("\n")
    for _ in range(100):
        printed = rng.choices(lines, k=rng.randint(1, 20))
        outputs = divided("; ".join(rng.choices(commands, k=rng.randint(2, 6))), "\n".join(printed))
        assert "\n".join(filter(None, outputs)).split("\n") == printed


def test_two_checks_that_fail_on_one_line_each_get_their_own_fix():
    both = "npx tsc 2>&1 | tail; pytest -q 2>&1 | tail"
    mend = edit("src/cart.ts", "name.substr(1)", "name.slice(1)")
    found = episodes(passes(both, f"{TYPE_ERROR}\n{RED}"), mend, passes("pip install quuxlib"), passes(both, GREEN))
    assert {episode.command: taught_by(episode)["approach_summary"] for episode in found} == {
        "npx tsc": "Edit src/cart.ts:\n- name.substr(1)\n+ name.slice(1)",
        "pytest -q": "Run `pip install quuxlib`.",
    }


def test_an_error_can_appear_and_clear_on_one_line():
    line = passes(
        "pytest -q | tail -2; pip install quuxlib | tail -2; pytest -q | tail -2", f"{RED}\n{INSTALLED}\n{GREEN}"
    )
    assert lesson(line)["approach_summary"] == "Run `pip install quuxlib`."


def test_a_failure_is_seen_between_looks_at_files():
    line = passes("cat setup.cfg; pytest -q 2>&1 | tail; git log --oneline -1", f"[flake8]\n{RED}\n1a2b3c4 Add carts")
    trace = lesson(line, passes("pip install quuxlib"), passes("pytest -q", GREEN))
    assert "flake8" not in trace["errors_encountered"][0]
    assert trace["approach_summary"] == "Run `pip install quuxlib`."


def test_a_check_has_not_passed_if_its_error_was_taken_for_another_commands_output():
    error = "shop/cart.ts:19: Expected error did not occur"
    line = passes("grep -n total shop/*; npm i -D tslint@5 | tail -1; npm run -s typings | cut -c1-300", error)
    assert lesson(fails("npm run -s typings", error), line) == "never passed"


def test_what_a_failed_install_leaves_missing_is_no_error_of_its_own():
    failed = "ERROR: No matching distribution found for quuxlib"
    line = passes("pip install -r requirements.txt 2>&1 | tail -1; pytest -q 2>&1 | tail -2", f"{failed}\n{RED}")
    assert [episode.goal for episode in episodes(line)] == ["install"]


def test_a_run_that_a_time_limit_ended_has_not_failed():
    assert not episodes(passes("timeout 9 make check 2>&1 | tail", "make[3]: *** Deleting file 'a.log'\nTerminated"))


@pytest.mark.parametrize(
    ("line", "earlier", "own", "later"),
    [
        (
            "ctest | tail -1; make test 2>&1 | tail -2; grep -rn error src",
            "100% tests passed, 0 tests failed",
            "make: ./: Permission denied\nmake: *** [Makefile:63: test] Error 127",
            "src/a.c:3:error handler failed",
        ),
        ("git stash && go test | tail -2 && git stash pop", "", "--- FAIL: TestSum (0s)\nFAIL", "On branch main\na\nb"),
        ("npm run cov | tail; npm run lint", "", "> a@1.0.0 cov\nUnable to resolve file b", "> a@1.0.0 lint\nchecked"),
        ("pip install quuxlib && pytest -q | tail", INSTALLED, RED, ""),
    ],
)
def test_what_the_other_commands_printed_is_not_taken_for_the_error(line, earlier, own, later):
    (episode,) = episodes(passes(line, f"{earlier}\n{own}\n{later}".strip()))
    assert episode.error.strip() == own


def test_a_later_command_of_the_same_line_is_no_correction():
    line = passes("npx jest | tail -1; npm run unit-test | tail -1", "Error: Cannot find module 'quuxlib'\n8 passing")
    assert lesson(line) == "never passed"


def test_a_password_that_the_line_sets_is_scrubbed_from_its_error():
    line = fails("export DB_PASSWORD=hunter2swordfish; python app.py", "ValueError: login refused for hunter2swordfish")
    assert "hunter2" not in str([episode.to_json() for episode in episodes(line)])


@pytest.mark.parametrize("option", ["-w ", "--workspace=", "--prefix "])
def test_a_pass_in_another_workspace_clears_nothing(option):
    failure = fails(f"npm test {option}web", "ReferenceError: document is not defined")
    other = passes(f"npm test {option}api", "> shop@1.0.0 test\n8 passing")
    assert lesson(failure, passes("npm i -D left-pad"), other) == "never passed"


def test_output_that_is_kept_in_a_variable_belongs_to_its_command():
    line = 'out=$(pytest -q 2>&1); echo rc=$?; echo "$out" | tail'
    trace = lesson(passes(line, f"rc=1\n{RED}"), passes("pip install quuxlib"), passes(line, f"rc=0\n{GREEN}"))
    assert trace["task_description"] == "Running `pytest -q`"


def test_a_traceback_belongs_to_the_script_in_which_it_starts():
    line = 'python port.py; python app.py 2>&1 | tail -60; for a in "" x; do python app.py $a 2>&1 | tail -2; done'
    failure = MISSING.replace('"app.py"', '"/srv/shop/app.py"')
    assert divided(line, "\n".join([failure] * 3))[0] == ""
