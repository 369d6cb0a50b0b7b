import secrets

import pytest

from borg.capture.events import Edit, Other
from borg.tests.capture.scripts import INSTALL, MISSING, edit, episodes, fails, lesson, passes, taught_by

NO_PYTEST = fails("pytest", "bash: pytest: command not found", 127)
RED = fails(
    "pytest", "tests/test_cart.py:4: in test_total\nE   AssertionError: assert 1 == 2\n=== 1 failed in 0.1s ==="
)
BROKEN = fails("pytest", "shop/cart.py:9: in total\nE   KeyError: 'id'\n=== 1 failed in 0.1s ===")
GREEN = passes("pytest", "=== 1 passed in 0.1s ===")
CART = edit("/srv/shop/shop/cart.py", "row['id']", "row['sku']")


def test_a_trace_has_the_fix_the_dead_ends_the_check_and_the_cost():
    trace = lesson(INSTALL[0], passes("pip install quux"), INSTALL[0], Other(), passes("ls"), *INSTALL[1:])
    assert trace["approach_summary"] == "Run `pip install quuxlib`."
    assert trace["dead_ends"] == ["`pip install quux` (not enough to clear the error)"]
    assert (trace["verify"], trace["tool_calls"], trace["borg"]["scope"]) == ("python app.py", 7, "global")


@pytest.mark.parametrize(
    ("steps", "fix", "scope"),
    [
        ([NO_PYTEST, passes("python -m pytest -q | tail", "3 passed")], "`python -m pytest -q` instead", "project"),
        ([NO_PYTEST, passes("source .venv/bin/activate && pytest")], "source .venv/bin/activate", "project"),
        ([INSTALL[0], passes("pip install quuxlib && python app.py")], "pip install quuxlib", "global"),
        ([INSTALL[0], passes("pip install -e ."), INSTALL[2]], "pip install -e .", "project"),
        ([INSTALL[0], passes("PYTHONPATH=src python app.py")], "PYTHONPATH=src", "project"),
        ([fails("npm ci", "npm error code ERESOLVE"), passes("npm ci --legacy-peer-deps")], "--legacy", "project"),
        (
            [fails("./up.sh", "bash: ./up.sh: Permission denied"), passes("chmod +x up.sh"), passes("./up.sh")],
            "chmod",
            "project",
        ),
        (
            [fails("npm test", "npm error enoent Could not read package.json"), passes("cd web && npm test")],
            "cd web",
            "project",
        ),
        ([BROKEN, CART, GREEN], "Edit shop/cart.py:\n- row['id']\n+ row['sku']", "project"),
        ([BROKEN._replace(command="pytest tests/test_a.py -k one"), CART, GREEN], "row['sku']", "project"),
    ],
)
def test_a_fix_is_kept_and_is_global_only_if_it_would_hold_elsewhere(steps, fix, scope):
    trace = lesson(*steps)
    assert fix in trace["approach_summary"]
    assert trace["borg"]["scope"] == scope


@pytest.mark.parametrize(
    ("steps", "reason"),
    [
        ([BROKEN, passes("git status"), passes("sleep 5"), GREEN], "passed with no change"),
        ([BROKEN, edit("README.md", "a", "b"), passes("timeout 60 pytest -v")], "passed with no change"),
        ([RED, passes("rm tests/test_cart.py"), GREEN], "a test was removed or skipped"),
        ([BROKEN, Edit("tests/test_cart.py", "", "delete"), GREEN], "a test was removed or skipped"),
        (
            [BROKEN, edit("test_a.py", "def test_a():", "@pytest.mark.skip\ndef test_a():"), GREEN],
            "a test was removed or skipped",
        ),
        ([BROKEN, passes("git stash"), GREEN], "the work was undone"),
        ([edit("tests/test_cart.py", "", "def test_total(): ..."), BROKEN, CART, GREEN], "work in progress"),
        ([RED, CART, GREEN], "work in progress"),
        (
            [
                edit("try.py", "", "pritn(1)"),
                fails("python try.py", "TypeError: bad"),
                edit("try.py", "1", "2"),
                passes("python try.py"),
            ],
            "a scratch script",
        ),
        (
            [fails("go build", "./a.go:3:2: undefined: cfg"), edit("a.go", "cfg", "conf"), passes("go build")],
            "a slip that the error explains",
        ),
        ([BROKEN, CART, passes("pytest -k other")], "never passed"),
        ([BROKEN, CART, passes("pytest tests/test_other.py")], "never passed"),
        ([BROKEN, passes("pytest --deselect tests/test_cart.py")], "never passed"),
        ([BROKEN, CART, passes("cd ../other && pytest")], "never passed"),
        ([NO_PYTEST, passes("which pytest"), passes("pytest --version")], "never passed"),
        ([fails("git push", "error: hook declined"), passes("git push --no-verify")], "never passed"),
        (
            [fails("python ap.py", "python: can't open file 'ap.py': No such file"), passes("python app.py")],
            "a slip that the error explains",
        ),
        ([fails("pyhton app.py", "bash: pyhton: command not found", 127), INSTALL[2]], "never passed"),
        ([*INSTALL[:2], *[Other()] * 60, INSTALL[2]], "never passed"),
    ],
)
def test_junk_is_not_kept(steps, reason):
    assert lesson(*steps) == reason


def test_an_error_that_gave_way_to_another_is_kept_once_the_command_passes():
    second = fails("python app.py", MISSING.replace("quuxlib", "zorblib"))
    steps = [*INSTALL[:2], second, passes("pip install zorblib"), INSTALL[2]]
    first, then = episodes(*steps)
    assert (first.next_key, first.calls) == (then.key, 3)
    assert lesson(*steps)["approach_summary"] == "Run `pip install quuxlib`."
    assert lesson(*steps[:3]) == "never passed"


def test_a_form_that_cannot_start_is_a_dead_end():
    module = fails("python -m pytest", "/usr/bin/python: No module named pytest")
    trace = lesson(NO_PYTEST, module, passes("uv run pytest"))
    assert trace["approach_summary"] == "Run `uv run pytest` instead of `pytest`."
    assert "python -m pytest" in trace["dead_ends"][0]


def test_a_diff_applies_to_the_failing_code_and_not_to_a_failed_attempt():
    attempt, final = edit("shop/cart.py", "row['id']", "row.id"), edit("shop/cart.py", "row.id", "row['sku']")
    trace = lesson(BROKEN, attempt, BROKEN, final, GREEN)
    assert trace["approach_summary"] == "Edit shop/cart.py:\n- row['id']\n+ row['sku']"


@pytest.mark.parametrize("how", ["edit", "shell", "same line"])
def test_the_contents_of_a_secret_file_are_never_held(how):
    value = secrets.token_hex(3)
    failure, write = fails("python app.py", "KeyError: 'SHOP_NAME'"), f"echo SHOP_NAME={value} >> .env"
    steps = {
        "edit": [failure, edit("/srv/shop/.env", "A=1", f"SHOP_NAME={value}"), INSTALL[2]],
        "shell": [failure, passes(write), INSTALL[2]],
        "same line": [failure, passes(f"{write} && python app.py")],
    }[how]
    assert "Edit .env" in lesson(*steps)["approach_summary"]
    assert value not in repr(episodes(*steps))


@pytest.mark.parametrize("rule", ["cart.py", "shop/", "/shop/*.py", "**/cart.*", "*"])
def test_an_ignored_file_keeps_its_episode_out(tmp_path, rule):
    (tmp_path / ".borgignore").write_text(f"# closed source\r\n{rule}\r\n", "utf-8-sig")
    steps = [BROKEN, edit(f"{tmp_path}/shop/cart.py", "row['id']", "row['sku']"), GREEN]
    assert lesson(*steps, root=str(tmp_path)) == "opted out"
    assert "KeyError" not in repr(episodes(*steps, root=str(tmp_path)))


def test_an_ignored_file_is_known_from_a_subfolder(tmp_path):
    (tmp_path / ".git").mkdir()
    (tmp_path / ".borgignore").write_text("/shop/prices.py\n")
    assert lesson(BROKEN, edit("prices.py", "id", "sku"), GREEN, root=str(tmp_path / "shop")) == "opted out"


def test_other_files_are_still_captured_beside_ignored_ones(tmp_path):
    (tmp_path / ".borgignore").write_text("vendor/\n*.py\n!cart.py\n")
    assert "sku" in lesson(BROKEN, edit("shop/cart.py", "id", "sku"), GREEN, root=str(tmp_path))["approach_summary"]


def test_tests_that_run_show_that_an_import_or_a_build_now_works():
    old_import = 'File "<string>", line 1\n  File "shop/cart.py", line 1\nImportError: no Mapping in collections'
    mend = edit("shop/cart.py", "from collections import", "from collections.abc import")
    assert "collections.abc" in lesson(fails("python -c 'import shop'", old_import), mend, GREEN)["approach_summary"]
    build = fails("cargo build", "error[E0432]: unresolved import `rand`")
    assert "cargo add" in lesson(build, passes("cargo add rand"), passes("cargo test"))["approach_summary"]


def test_each_error_of_a_run_gets_the_change_that_was_made_for_it():
    errors = ["module 'time' has no attribute 'clock'", "module 'base64' has no attribute 'encodestring'"]
    log = "\n".join(f"E   AttributeError: {error}\n" + "    context\n" * 300 for error in errors) + "2 failed in 1s"
    edits = edit("a.py", "time.clock()", "time.monotonic()"), edit("b.py", "encodestring(s)", "encodebytes(s)")
    assert [taught_by(episode)["approach_summary"] for episode in episodes(fails("pytest", log), *edits, GREEN)] == [
        "Edit a.py:\n- time.clock()\n+ time.monotonic()",
        "Edit b.py:\n- encodestring(s)\n+ encodebytes(s)",
    ]


@pytest.mark.parametrize(
    "retry",
    [passes("make -C build check | tail", "100% tests passed"), passes("make -C build -k | grep -A4 error: | head")],
)
def test_a_build_has_cleared_when_its_tests_pass_or_the_search_for_errors_finds_none(retry):
    failure = passes("make -C build -k -j4 | grep error: | head", "load.c:108:29: error: output may be truncated")
    assert "[LENGTH + 32]" in lesson(failure, edit("load.c", "m[LENGTH]", "m[LENGTH + 32]"), retry)["approach_summary"]
    assert lesson(failure, edit("load.c", "a", "b"), passes("make -C build | grep Built")) == "never passed"


def test_an_environment_that_is_activated_on_every_line_is_no_part_of_the_fix():
    failure = passes(".venv/bin/pytest | sort | uniq -c", "      4 E   AttributeError: key has no attribute 'signer'")
    retry = passes(". .venv/bin/activate; sed -i s/signer/sign/ jwt.py; py.test -q", "9 passed in 1s")
    assert lesson(failure, retry)["approach_summary"] == "Run `sed -i s/signer/sign/ jwt.py`."


def test_a_line_from_the_middle_of_a_key_is_never_held():
    line = secrets.token_hex(32)
    steps = [BROKEN, edit("fixtures/signing", "A" * 64, line), GREEN]
    assert line not in repr(episodes(*steps))


@pytest.mark.parametrize(("retry", "is_learned"), [("tsc", False), ("tsc -p test/tsconfig.json", True)])
def test_a_type_check_of_another_project_clears_nothing(retry, is_learned):
    failure = fails("tsc -p test", "test/a.ts(1,1): error TS2307: Cannot find module 'quuxlib'.")
    assert (lesson(failure, passes("npm i quuxlib"), passes(retry)) != "never passed") == is_learned


def test_a_name_that_an_upgrade_changed_by_one_letter_is_no_typo():
    error = "ImportError: cannot import name 'ugettext' from 'web' (/opt/site-packages/web/__init__.py)"
    steps = passes("pip install -U web"), fails("pytest", error), edit("shop/a.py", "ugettext", "gettext"), GREEN
    assert "+ gettext" in lesson(*steps)["approach_summary"]


def test_asking_for_a_tools_version_is_no_retry_of_its_check():
    failure = fails("npx tsc", "a.ts(1,1): error TS2307: Cannot find module 'quuxlib'.")
    assert lesson(failure, passes("npm i quuxlib"), passes("npx tsc -v", "Version 5.9.3")) == "never passed"


def test_a_program_that_was_asked_for_its_version_and_missed_is_found_by_any_use():
    steps = fails("yarn -v", "bash: yarn: command not found", 127), passes("npx --yes yarn@1 install")
    assert lesson(*steps)["approach_summary"] == "Run `npx --yes yarn@1 -v` instead of `yarn -v`."


def test_the_file_in_which_an_error_shows_does_not_rule_out_other_repairs():
    failure = fails("npm run typings", "Expected error: test/types.ts (242, 3):")
    edits = edit("test/types.ts", "a.toString()", "String(a)"), edit("src/index.d.ts", "R[]", "NoInfer<R>[]")
    fix = lesson(passes("npm i typescript@5"), failure, *edits, passes("npm run typings"))["approach_summary"]
    assert "Edit src/index.d.ts" in fix


def test_edits_do_not_cure_a_missing_program():
    failure = fails("cat .babelrc; yarn -v", '{"presets": []}\nbash: line 1: yarn: command not found', 127)
    trace = lesson(failure, edit(".babelrc", "[]", '["env"]'), passes("npx -y yarn@1 install"))
    assert ".babelrc" not in trace["approach_summary"]
    assert trace["errors_encountered"] == ["bash: line 1: yarn: command not found"]


@pytest.mark.parametrize(("package", "is_learned"), [("libconfuse-dev", True), ("asciidoc", False)])
def test_a_build_of_one_target_counts_only_after_the_missing_package_was_installed(package, is_learned):
    log = "fatal: No names found\na.c:1:10: fatal error: confuse.h: No such file or directory\nmake: *** [a.o] Error 1"
    found = lesson(fails("make", log), passes(f"apt-get install {package}"), passes("make shop"))
    assert (found != "never passed") == is_learned


def test_a_variable_that_came_with_a_plain_fix_is_no_part_of_it():
    failure = fails("npm test", "Error: Cannot find module 'quuxlib'")
    trace = lesson(failure, passes("npm i quuxlib"), passes("NODE_NO_WARNINGS=1 npm test"))
    assert trace["approach_summary"] == "Run `npm i quuxlib`."


def test_a_package_that_the_fix_imports_is_part_of_it():
    failure = fails("pytest", "shop/a.py:1: in <module>\nE   ModuleNotFoundError: No module named 'web.contrib'")
    port = edit("shop/a.py", "from web.contrib import Cache", "from quuxlib import Cache")
    changes = passes("pip install quuxlib"), passes("pip install six"), edit("setup.py", "", "'quuxlib',"), port
    needed, also = lesson(failure, *changes, GREEN)["approach_summary"].split("Also done")
    assert "pip install quuxlib" in needed
    assert "Edit setup.py" in needed
    assert "six" in also


def test_another_program_that_prints_its_version_is_no_detour():
    missing = fails("autoconf --version", "bash: line 1: autoconf: command not found", 127)
    assert lesson(missing, passes("./shop --version", "shop 1.0")) == "never passed"
    missing = fails("python --version", "bash: line 1: python: command not found", 127)
    assert "python3" in lesson(missing, passes("python3 --version", "Python 3.11.7"))["approach_summary"]


def test_a_test_runner_says_nothing_of_the_linter_that_the_script_failed_in():
    output = (
        "> shop@1.0.0 lint\n> eslint .\n\nOops! Something went wrong!\nESLint couldn't find an eslint.config.* file."
    )
    steps = [fails("npm test", output, 2), edit("index.js", "a", "b"), passes("npx ava", "8 tests passed")]
    assert lesson(*steps) == "never passed"


def test_a_change_of_spaces_cures_no_exception():
    error = fails("node app.js", "app.js:3\nTypeError: total is not a function\n    at run (app.js:3:1)")
    layout, cure = edit("app.js", "function(a) {", "function (a) {"), edit("cart.js", "exports = a", "exports = b")
    assert "function (a)" not in lesson(error, layout, cure, passes("node app.js"))["approach_summary"]


def test_a_name_whose_import_a_repair_removed_is_a_slip():
    steps = [
        passes("pip install -U quuxlib"),
        fails("python app.py", "ModuleNotFoundError: No module named 'six'"),
        edit("app.py", "import six\nimport os", "import os"),
        fails("python app.py", "NameError: name 'six' is not defined"),
        edit("app.py", "six.next(rows)", "next(rows)"),
        passes("python app.py"),
    ]
    (slip,) = (episode for episode in episodes(*steps) if "NameError" in episode.headline)
    assert taught_by(slip) == "a slip that the error explains"


def test_the_program_that_make_missed_is_its_error():
    output = "* Ruby not found, so no docs *\n/bin/bash: line 1: flex: command not found\nmake: *** [lexer.c] Error 127"
    (episode,) = episodes(fails("make", output, 2))
    assert "flex" in episode.headline


def test_another_tests_message_is_none_for_a_test_that_is_only_named():
    summary = (
        "FAILED tests/test_a.py::test_a\nFAILED tests/test_b.py::test_b - AssertionError: ass...\n2 failed in 0.1s"
    )
    steps = [passes("pip install -U quuxlib"), fails("pytest -q", summary), edit("a.py", "x()", "y()")]
    assert lesson(*steps, passes("pytest -q", "2 passed in 0.1s")) == "the error's message was not seen"


def test_edits_that_cannot_all_be_shown_are_no_fix_unless_the_error_points_to_one():
    error = fails("./close", "ledger.c: error: the index is corrupt")
    long = [edit("ledger.c", f"old{n}()", "\n".join(f"new{n}_{m}()" for m in range(12))) for n in range(4)]
    assert lesson(error, *long, passes("./close")) == "too many changes to tell which mattered"
    assert "new0_0()" in lesson(error, *long[:3], passes("./close"))["approach_summary"]


def test_an_error_that_a_filter_removes_has_not_cleared():
    error = fails("npx tsc", "a.ts(4,9): error TS2339: Property 'should' does not exist on type 'Cart'.", 2)
    attempt, cure = edit("setup.ts", "a()", "should()"), edit("types.ts", "b", "chai/register-should")
    filtered = passes('npx tsc | grep -v "Property .should"')
    assert "register-should" in lesson(error, attempt, filtered, cure, passes("npx tsc"))["approach_summary"]


def test_an_edit_of_a_builds_settings_is_not_the_work_in_hand():
    error = fails("make", "load.c:105:29: error: 'size_t' is unknown\nmake: *** [Makefile:9: all] Error 1", 2)
    steps = [edit("configure.ac", "AC_PROG_LIBTOOL", "LT_INIT"), error, edit("load.c", "a", "b"), passes("make")]
    assert "load.c" in lesson(*steps)["approach_summary"]


def test_a_line_break_may_be_the_fix():
    error = fails("node app.js", "app.js:3\nTypeError: total is undefined\n    at run (app.js:3:1)")
    cure = edit("app.js", "return\n  sum;", "return sum;")
    assert "return sum" in lesson(error, cure, edit("b.js", "1", "2"), passes("node app.js"))["approach_summary"]


def test_another_commands_filter_hides_nothing():
    error = fails("npm test", "Error: Cannot find module 'node_modules/quux/index.js'")
    retry = passes("npm test && git status --short | grep -v node_modules", "3 passing")
    assert "npm ci" in lesson(error, passes("npm ci"), retry)["approach_summary"]


def test_a_program_that_was_not_built_is_no_wrong_path():
    missing = fails("./shop --help", "bash: line 1: ./shop: No such file or directory", 127)
    assert lesson(missing, passes("cat shop.h", "int total;")) == "never passed"


def test_ctests_verdict_is_read_behind_a_pipe_and_a_substitution_hides_no_failure():
    output = "1/2 Test #1: cart ***Exception: SegFault\n50% tests passed, 1 tests failed out of 2"
    retry = passes('ctest 2>&1 | sed "s/-D.*//" | tail', "Total Test time (real) = 0.04 sec")
    steps = [passes("pip install -U quuxlib"), passes("ctest 2>&1 | tail", output), edit("cart.c", "a()", "b()")]
    assert "cart.c" in lesson(*steps, retry)["approach_summary"]


def test_a_warning_beside_a_failure_in_plain_words_is_not_its_message():
    output = "FAIL plot()\nshop/core.py:12: RuntimeWarning: invalid value encountered in divide"
    steps = [fails("python smoke.py", output), edit("shop/core.py", "a()", "b()"), passes("python smoke.py")]
    assert lesson(*steps) == "the error's message was not seen"


@pytest.mark.parametrize(
    ("failed", "retry", "is_retry"),
    [
        ("make -C build -k", "make -C build all shop_check", True),
        ("make -C build shop_check", "make -C build all shop_check", True),
        ("make -C build", "make -C other all shop_check", False),
        ("make -C build all shop_check", "make -C build docs", False),
    ],
)
def test_more_targets_of_make_include_those_that_failed(failed, retry, is_retry):
    error = fails(failed, "cart.c:3:1: error: unknown type name 'size_t'\nmake: *** [Makefile:9: all] Error 1", 2)
    assert (lesson(error, edit("cart.c", "size_t n", "int n"), passes(retry)) != "never passed") == is_retry


def test_a_long_setting_that_npm_writes_is_shown():
    setting = f"""npm pkg set --json 'jest.testEnvironmentOptions={{"customExportConditions": ["{"node" * 10}"]}}'"""
    error = fails("npm test", "SyntaxError: Unexpected token 'export'")
    assert "customExportConditions" in lesson(error, passes(setting), passes("npm test"))["approach_summary"]


def test_small_edits_that_were_also_done_are_spelt_out_however_many_there_are():
    others = [edit(f"{name}.js", f"{name}()", f"{name}(1)") for name in ("a", "b", "c", "d", "e")]
    cure = edit("cart.js", "old_total()", "total()")
    broken = fails("make", "error: 'old_total' was removed")
    fix, also = lesson(broken, cure, *others, passes("make"))["approach_summary"].split("Also done")
    assert "+ total()" in fix
    assert "in e.js change `e()` to `e(1)`" in also
