"""What is learned when the work tree can be asked: which hunks were the fix, and what a script of package.json runs."""

import json

import pytest

from borg.capture.package_scripts import commands_of
from borg.capture.shell import parse
from borg.tests.capture.repositories import GREEN, REWRITE, Work


@pytest.fixture
def repository(tmp_path):
    return lambda files: Work(tmp_path / "shop", files)


def red(error, passed=5):
    return f"___ test_cart ___\ncart.py:1: in total\nE   {error}\n1 failed, {passed} passed in 0.10s"


def test_a_file_that_the_command_generates_is_no_part_of_the_fix(repository):
    notice = "/* config.h.in.  Generated from configure.ac by autoheader.  */\n"
    work = repository({"config.h.in": f"{notice}#undef HAVE_MEMORY_H\n"})
    work.run("sh autogen.sh", "autogen.sh: 2: autoreconf: not found", 127)
    work.run("apt-get install -y autoconf", "")
    work.run("sh autogen.sh", "", files={"config.h.in": f"{notice}#undef HAVE_STDIO_H\n"})
    assert work.lessons() == ["Run `apt-get install -y autoconf`."]


def test_what_a_build_leaves_behind_is_no_edit(repository):
    work = repository({"Makefile": "shop:\n"})
    work.run("make", "bash: line 1: flex: command not found\nmake: *** [Makefile:1: shop] Error 127", 2)
    work.run("./configure --disable-lexer; make; ./shop --version", "1.0", files={"shop": "#!/bin/sh\n"})
    assert work.lessons() == ["Run `./configure --disable-lexer`."]


def test_a_hunk_from_the_middle_of_a_private_key_is_never_kept(repository):
    def key(middle):
        return f"-----BEGIN EC PRIVATE KEY-----\n{middle}\n-----END EC PRIVATE KEY-----\n"

    work = repository({"signer": key("first words")})
    work.run("pytest", red("ValueError: the value in signer is too short"), 1)
    work.run(f"{REWRITE}\npytest", GREEN, files={"signer": key("other words")})
    assert work.lessons() == ["the change was not seen"]


def test_a_later_edit_of_a_file_is_seen_after_one_that_removed_a_blank_line(repository):
    work = repository({"cart.py": "import time\n\nx = 1\ny = time.clock()\n"})
    error = red("AttributeError: module 'time' has no attribute 'clock'")
    work.run("pytest", error, 1)
    work.run(f"{REWRITE}\npytest", error, 1, {"cart.py": "import time\nx = 1\ny = time.clock()\n"})
    work.run(f"{REWRITE}\npytest", GREEN, 0, {"cart.py": "import time\nx = 1\ny = time.monotonic()\n"})
    assert work.lessons() == ["Edit cart.py:\n- y = time.clock()\n+ y = time.monotonic()"]


def test_an_edit_that_breaks_the_syntax_clears_nothing(repository):
    work = repository({"cart.py": "assert name is not ''\n"})
    work.run("flake8", "./cart.py:1:8: F632 use ==/!= to compare constant literals", 1)
    broken = "./cart.py:1:16: E999 SyntaxError: invalid syntax"
    work.run(f"{REWRITE}\nflake8", broken, 1, {"cart.py": "assert name == not ''\n"})
    work.run(f"{REWRITE}\nflake8", "", 0, {"cart.py": "assert name != ''\n"})
    rule, slip = work.lessons()
    assert rule.endswith("- assert name is not ''\n+ assert name != ''")
    assert slip == "a slip that the error explains"


def test_of_a_sweep_through_one_file_only_the_hunks_for_the_error_are_its_fix(repository):
    others = [f"limit_{n} = 1" for n in range(7)]
    before = ["import os", *others, "web.set_cookie(domain, name)"]
    after = ["import os, jars", *(line.replace("= 1", "= 2") for line in others), "web.set_cookie(jars.of(name))"]
    work = repository({"cart.py": "\npass\n".join(before)})
    work.run("pytest", red("TypeError: Client.set_cookie() takes 2 positional arguments but 3 were given"), 1)
    work.run(f"{REWRITE}\npytest", GREEN, files={"cart.py": "\npass\n".join(after)})
    (fix,) = work.lessons()
    assert "+ import os, jars" in fix
    assert "+ web.set_cookie(jars.of(name))" in fix
    assert "limit" not in fix
    assert fix.endswith("Also done, and perhaps not needed: edit cart.py.")


def test_a_pin_that_was_never_installed_fixed_nothing(repository):
    work = repository({"requirements.txt": "quuxlib>=1.0\n", "cart.py": "key.signer()\n"})
    work.run("pytest", red("AttributeError: 'quuxlib.Key' object has no attribute 'signer'"), 1)
    work.run(f"{REWRITE}\npytest", GREEN, files={"requirements.txt": "quuxlib>=1.5\n", "cart.py": "key.sign()\n"})
    assert work.lessons() == ["Edit cart.py:\n- key.signer()\n+ key.sign()"]


@pytest.mark.parametrize(("prepare", "fix"), [("npm run lint && npm test", "quuxlib"), ("tsc", "never passed")])
def test_a_script_that_runs_the_failed_one_shows_that_it_passes(repository, prepare, fix):
    work = repository({"package.json": json.dumps({"scripts": {"test": "mocha", "prepare": prepare}})})
    work.run("npm test", "Error: Cannot find module 'quuxlib'", 1)
    work.run("npm install quuxlib", "added 1 package")
    work.run("npm run prepare > prepare.log 2>&1; echo rc=$?", "rc=0")
    assert fix in work.lessons()[0]


@pytest.mark.parametrize(
    ("command", "scripts", "runs_mocha"),
    [
        ("yarn ci", {"ci": "run-s lint unit", "unit": "mocha"}, True),
        ("npm run build", {"prebuild": "mocha", "build": "tsc"}, True),
        ("npm run ci", {"ci": "mocha || true"}, False),
        ("npm run ci", {"ci": "cd docs && mocha"}, False),
        ("npm run ci -- one.js", {"ci": "mocha"}, False),
        ("npm run ci", {"ci": "npm run ci"}, False),
        ("npm run ci", "mocha", False),
    ],
)
def test_only_what_must_pass_counts_as_run_by_a_script(command, scripts, runs_mocha):
    found = commands_of(parse(command)[0], json.dumps({"scripts": scripts}))
    assert any(part.program == "mocha" for part in found) == runs_mocha


def test_a_script_that_runs_another_kind_of_check_is_no_retry(repository):
    work = repository({"package.json": json.dumps({"scripts": {"test-api": "tsc -p api"}})})
    work.run("npx jest", "Error: Cannot find module 'quuxlib'", 1)
    work.run("npm run test-api", "")
    assert work.lessons() == ["never passed"]


def test_two_equal_lines_with_different_replacements_are_both_kept(repository):
    work = repository({"cart.py": "t = time.clock()\npass\nt = time.clock()\n"})
    work.run("pytest", red("AttributeError: module 'time' has no attribute 'clock'"), 1)
    work.run(f"{REWRITE}\npytest", GREEN, files={"cart.py": "t = time.monotonic()\npass\nt = time.process_time()\n"})
    (fix,) = work.lessons()
    assert "monotonic" in fix
    assert "process_time" in fix


def test_an_ignored_file_that_any_command_of_the_line_prints_opts_the_line_out(repository):
    work = repository({".borgignore": "private/\n"})
    work.run("python read.py; echo ---; pytest", f"reading private/pay.csv\n---\n{red('ValueError: bad row Jane')}", 1)
    assert work.lessons() == ["opted out"]


def test_an_edit_is_found_when_its_line_ends_outside_the_repository(repository, tmp_path):
    work = repository({"cart.py": "time.clock()\n"})
    work.run("pytest", red("AttributeError: module 'time' has no attribute 'clock'"), 1)
    work.run(f"sh /tmp/fix.sh; cd {tmp_path} && ./probe", "", files={"cart.py": "time.monotonic()\n"})
    work.run("pytest", GREEN)
    assert work.lessons() == ["Edit cart.py:\n- time.clock()\n+ time.monotonic()"]


def test_a_test_that_is_added_beside_the_fix_removes_none(repository):
    tests = "def test_rows():\n    assert rows()\n"
    work = repository({"cart.py": "import imp\n", "test_cart.py": tests})
    work.run("python cart.py", "ModuleNotFoundError: No module named 'imp'", 1)
    added = {"cart.py": "import importlib\n", "test_cart.py": f"{tests}\n\ndef test_load():\n    assert load()\n"}
    work.run(f"{REWRITE}\npython cart.py", "", files=added)
    assert "importlib" in work.lessons()[0]


@pytest.mark.parametrize(("message", "is_kept"), [("no attribute 'clock'", True), ("timer is broken", False)])
def test_a_weakened_test_spoils_only_an_error_that_names_no_fix_of_its_own(repository, message, is_kept):
    work = repository({"cart.py": "time.clock()\n", "test_form.py": "def test_form():\n    assert form()\n"})
    work.run("pytest | grep '^E'", f"E   AttributeError: {message}\n1 failed, 5 passed in 0.10s")
    edits = {"cart.py": "time.monotonic()\n", "test_form.py": "def test_form():\n    form()\n"}
    work.run(f"{REWRITE}\npytest", GREEN, files=edits)
    fix = "Edit cart.py:\n- time.clock()\n+ time.monotonic()"
    assert work.lessons()[0].startswith(fix if is_kept else "a test was removed or skipped")
