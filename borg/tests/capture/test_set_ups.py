"""Old projects on a new machine: probes for tools, wrapper scripts, and ports that go wrong on the way."""

import pytest

from borg.tests.capture.repositories import GREEN, REWRITE, Work
from borg.tests.capture.scripts import edit, episodes, fails, lesson, passes

VENV = "python -m venv .venv && .venv/bin/pip install django"
NO_SHIM = (
    "pyenv: python3.12: command not found\n\nThe `python3.12' command exists in these Python versions:\n  3.12.1\n\n"
    "Note: See 'pyenv help global' for tips on allowing multiple\n      Python versions to be found at the same time."
)
NO_ENCODING = (
    "ERROR: test_load ({module}.Store.test_load)\nTraceback (most recent call last):\n"
    '  File "shop/store.py", line 2, in load\n    return unpack(data, encoding="utf-8")\n'
    "TypeError: unpack() got an unexpected keyword argument 'encoding'\n\nRan 9 tests in 0.1s\n\nFAILED (errors=1)"
)
RAW = edit("shop/store.py", 'unpack(data, encoding="utf-8")', "unpack(data, raw=False)")


def test_a_version_manager_s_complaint_is_about_the_program_that_it_could_not_start():
    probe = fails("pyenv versions; python3.12 -V", f"  system\n* 3.11.7\n  3.12.1\n{NO_SHIM}", 127)
    for step in (probe, passes("cat tox.ini; python3.12 -V; pyenv versions", f"[tox]\n{NO_SHIM}\n  system")):
        assert [episode.command for episode in episodes(step)] == ["python3.12 -V"]
    found = lesson(probe, passes("PYENV_VERSION=3.12.1 python3.12 -m venv .venv"))
    assert found["approach_summary"] == "Run `PYENV_VERSION=3.12.1 python3.12 -V` instead of `python3.12 -V`."


def test_a_sought_program_that_then_starts_as_it_is_needed_only_its_install():
    probe = fails("python3.12 -V", "bash: python3.12: command not found", 127)
    found = lesson(probe, passes("apt-get install python3.12"), passes("python3.12 -m venv .venv"))
    assert found["approach_summary"] == "Run `apt-get install python3.12`."


@pytest.mark.parametrize(("module", "is_learned"), [("tests.test_store", True), ("__main__", False)])
def test_a_wrapper_script_fails_with_the_errors_of_the_tests_that_it_starts(module, is_learned):
    command = "bash /tmp/run.sh"
    found = lesson(fails(command, NO_ENCODING.format(module=module)), RAW, passes(command, "Ran 9 tests in 0.1s\n\nOK"))
    assert (found != "a scratch script") == is_learned


def test_a_probe_beside_the_project_is_no_part_of_a_fix():
    probe = edit("../probe.py", "", "from shop.store import unpack\nunpack(b'', encoding='utf-8')")
    found = lesson(fails("pytest", NO_ENCODING.format(module="tests")), probe, RAW, passes("pytest", GREEN))
    assert "probe" not in found["approach_summary"]


@pytest.mark.parametrize(
    ("ported", "raised_in", "is_own_bug"),
    [
        ("import os", ".venv/lib/site-packages/pandas/series.py", False),
        ("def first(rows):", ".venv/lib/site-packages/pandas/series.py", True),
        ("import os", "shop/rows.py", True),
    ],
)
def test_what_a_port_has_overlooked_is_not_its_own_bug(tmp_path, ported, raised_in, is_own_bug):
    source = "import os\n\n\ndef first(rows):\n    return rows[0]\n"
    work = Work(tmp_path / "shop", {"shop/cart.py": source})
    work.run(VENV, "")
    source = source.replace(ported, f"{ported}  # ported")
    work.run("sed -i s/a/b/ shop/cart.py", "", files={"shop/cart.py": source})
    frames = f"shop/cart.py:5: in first\n    return rows[0]\n{raised_in}:9: in __getitem__"
    work.run("pytest", f"{frames}\nE   KeyError: 0\n1 failed in 0.1s", 1)
    work.run(f"{REWRITE}\npytest", GREEN, files={"shop/cart.py": source.replace("rows[0]", "rows.iloc[0]")})
    assert (work.lessons() == ["work in progress"]) == is_own_bug


def test_a_test_that_still_fails_behind_a_filter_has_not_lost_its_error():
    named = "FAILED tests/test_store.py::test_load\n1 failed, 9 passed in 0.1s"
    steps = [
        fails("pytest", f"E   LookupError: no codec for the store\n{named.replace('9 p', '8 p')}"),
        edit("shop/cart.py", "tax = 0", "tax = 1"),
        passes("pytest | tail -2", named),
        edit("shop/store.py", "codec = None", "codec = json"),
        passes("pytest", "10 passed in 0.1s"),
    ]
    assert "codec = json" in lesson(*steps)["approach_summary"]


def test_an_attempt_that_was_taken_back_before_the_pass_is_not_the_fix():
    steps = [
        passes(VENV),
        fails("pytest", "E   LookupError: no codec for the store\n1 failed in 0.1s"),
        edit("shop/cart.py", "load()", "load(load)"),
        fails("pytest", "E   RecursionError: maximum recursion depth exceeded\n1 failed in 0.1s"),
        passes("git checkout shop/cart.py"),
        edit("shop/store.py", "codec = None", "codec = json"),
        passes("pytest", GREEN),
    ]
    assert lesson(*steps)["approach_summary"] == "Edit shop/store.py:\n- codec = None\n+ codec = json"


def test_a_name_that_assertions_repeat_does_not_make_them_the_fix():
    steps = [
        passes(VENV),
        fails("pytest", "E   LookupError: no attribute named 'unit_price'\n1 failed in 0.1s"),
        edit("tests/test_cart.py", "assert cart.unit_price == []", "assert cart.unit_price == ()"),
        edit("shop/cart.py", "getattr(self, name)", "getattr(self, key)"),
        passes("pytest", GREEN),
    ]
    assert "+ getattr(self, key)" in lesson(*steps)["approach_summary"]


def test_a_file_that_did_not_load_points_neither_to_a_test_of_its_name_nor_to_a_warning(tmp_path):
    test = "from collections import Mapping\n\n\ndef test_cart():\n    run(loop=None)\n"
    source = "".join(f"def f{n}(x):\n    x is {n}\n\n\n" for n in range(6))
    work = Work(tmp_path / "shop", {"tests/test_cart.py": test, "shop/cart.py": source})
    work.run(VENV, "")
    failure = (
        "___ ERROR collecting tests/test_cart.py ___\ntests/test_cart.py:1: in <module>\n"
        "    from collections import Mapping\nE   ImportError: cannot import name 'Mapping' from 'collections'\n"
        'shop/cart.py:2: SyntaxWarning: "is" with a literal\nERROR tests/test_cart.py\n1 error in 0.1s'
    )
    work.run("pytest", failure, 2)
    ported = {
        "tests/test_cart.py": test.replace("collections", "collections.abc").replace("loop=None", ""),
        "shop/cart.py": source.replace(" is ", " == "),
    }
    work.run(f"{REWRITE}\npytest", GREEN, files=ported)
    [found] = work.lessons()
    assert found.partition("\nAlso done")[0].splitlines() == [
        "Edit tests/test_cart.py:",
        "- from collections import Mapping",
        "+ from collections.abc import Mapping",
    ]


def test_a_folder_that_both_runs_were_in_is_no_correction():
    failed = fails("cd shop && DB=sqlite3 python manage.py test", NO_ENCODING.format(module="tests"))
    found = lesson(failed, RAW, passes("cd shop && python manage.py test", "Ran 9 tests in 0.1s\n\nOK"))
    assert "instead" not in found["approach_summary"]


def test_an_exception_s_fix_leaves_out_the_expectation_that_was_loosened_in_its_test(tmp_path):
    source, test = (
        "def lag(n):\n    return n / 2\n",
        "def test_lag():\n    found = shift(lag(3))\n    assert found == 0.3\n",
    )
    work = Work(tmp_path / "shop", {"shop/cart.py": source, "tests/test_cart.py": test})
    work.run(VENV, "")
    frames = "tests/test_cart.py:2: in test_lag\nshop/cart.py:2: in lag"
    work.run("pytest", f"___ test_lag ___\n{frames}\nE   ValueError: periods must be whole\n1 failed in 0.1s", 1)
    mended = {"shop/cart.py": source.replace("/", "//"), "tests/test_cart.py": test.replace("0.3", "approx(0.3)")}
    work.run(f"{REWRITE}\npytest", GREEN, files=mended)
    assert work.lessons() == ["Edit shop/cart.py:\n- return n / 2\n+ return n // 2"]


def test_a_stack_at_the_end_of_filtered_output_is_a_failure():
    error = " Exception during run: Error: less version 4.9.1 is not currently supported"
    stack = "\n".join(f"    at load{n} (node_modules/accord/lib/index.js:33:13)" for n in range(15))
    [episode] = episodes(passes("npm test 2>&1 | tail -60", f"> shop@1.0.0 test\n> mocha\n\n{error}\n{stack}"))
    assert "less version 4.9.1" in episode.headline


def test_replacing_the_package_that_failed_is_not_work_in_progress():
    stack = "Error: less 4.9.1 is not supported\n    at load (node_modules/accord/lib/index.js:33:13)"
    steps = [
        passes("npm i less@latest mocha@latest"),
        edit("index.js", "new Buffer(css)", "Buffer.from(css)"),
        fails("npm test", stack),
        passes("npm rm accord"),
        edit("index.js", "accord.load('less')", "require('less')"),
        passes("npm test", "  6 passing"),
    ]
    assert "Run `npm rm accord`" in lesson(*steps)["approach_summary"]


def test_a_new_function_is_kept_whole():
    body = "\n".join(f"    step_{n}()" for n in range(30))
    failed = fails("pytest", "E   AttributeError: 'ZoneInfo' object has no attribute 'localize'\n1 failed in 0.1s")
    found = lesson(passes(VENV), failed, edit("shop/time.py", "zone.localize(day)", body), passes("pytest", GREEN))
    assert found["approach_summary"].endswith("+     step_29()")


def test_a_stack_that_passing_tests_logged_is_no_failure():
    logged = (
        "  12 passing\n[till] stopped by Error: closed\n    at stop (lib/till.js:3:1)\n    at run (lib/till.js:9:1)"
    )
    assert episodes(passes("npm test 2>&1 | tail", logged)) == []


@pytest.mark.parametrize(
    ("later", "fix"),
    [
        ("DB_HOST=db.example.org python3.12 -m pytest", "Run `apt-get install python3.12`."),
        ("uv run --python python3.12 pytest", "never passed"),
    ],
)
def test_a_probe_learns_only_what_finds_its_program(later, fix):
    probe = fails("python3.12 -V", "bash: python3.12: command not found", 127)
    found = lesson(probe, passes("apt-get install python3.12"), passes(later, GREEN))
    assert (found if isinstance(found, str) else found["approach_summary"]) == fix


def test_a_probe_keeps_the_options_of_the_launcher_that_found_its_program():
    probe = fails("pytest --version", "bash: pytest: command not found", 127)
    found = lesson(probe, passes("conda run -n shop pytest -q", GREEN))
    assert found["approach_summary"].startswith("Run `conda run -n shop pytest --version`")


def test_restoring_another_file_of_the_same_name_takes_nothing_back():
    failed = fails("pytest", "E   LookupError: no codec for the store\n1 failed in 0.1s")
    cure = edit("shop/store/__init__.py", "codec = None", "codec = json")
    second = fails("pytest", "E   RecursionError: maximum recursion depth exceeded\n1 failed in 0.1s")
    later = passes("git checkout shop/cart/__init__.py"), edit("shop/tax.py", "rate(rate)", "rate(0)")
    found = lesson(passes(VENV), failed, cure, second, *later, passes("pytest", GREEN))
    assert found["approach_summary"] == "Edit shop/store/__init__.py:\n- codec = None\n+ codec = json"


def test_an_assertion_s_line_stays_in_the_fix_if_nothing_else_explains_the_exception():
    failed = fails("pytest --tb=line", "tests/test_api.py:9: TypeError: 'method' object is not subscriptable\n1 failed")
    cure = edit("tests/test_api.py", "assert reply.json['id'] == 1", "assert reply.json()['id'] == 1")
    found = lesson(passes(VENV), failed, cure, edit("shop/log.py", "warn(", "warning("), passes("pytest", GREEN))
    assert "+ assert reply.json()['id'] == 1" in found["approach_summary"]


def test_a_fix_brings_the_helper_that_one_of_its_edits_calls(tmp_path):
    calls = "".join(f"def f{n}():\n    return {n}\n\n\n" for n in range(6))
    source = f"{calls}def fit(self):\n    check(self.data)\n    pass\n    run(self.count)\n"
    work = Work(tmp_path / "shop", {"shop/model.py": source, "shop/tools.py": "import os\n"})
    work.run(VENV, "")
    work.run("pytest", "shop/model.py:26: in fit\nE   LookupError: no features\n1 failed in 0.1s", 1)
    ported = source.replace("check(", "validate(").replace("return ", "return +")
    ported = ported.replace("return +0", "return validate(runs_needed())")
    tools = "import os\n\n\ndef runs_needed():\n    return 1\n"
    work.run(f"{REWRITE}\npytest", GREEN, files={"shop/model.py": ported, "shop/tools.py": tools})
    assert "+ def runs_needed():" in work.lessons()[0].partition("\nAlso done")[0]


def test_mending_a_slip_completes_the_fix_that_made_it(tmp_path):
    name = "tests/test_cart.py"
    work = Work(
        tmp_path / "shop", {name: "from tills.compat import basestring\n\n\ndef test_a():\n    of(basestring)\n"}
    )
    work.run(VENV, "")
    work.run("pytest", f"{name}:1: in <module>\nE   ModuleNotFoundError: No module named 'tills.compat'\n1 error", 2)
    work.run(REWRITE, "", files={name: "\n\ndef test_a():\n    of(basestring)\n"})
    work.run("pytest", "E   LookupError: no codec\nE   NameError: name 'basestring' is not defined\n2 failed in 1s", 1)
    work.edit(name, "of(basestring)", "of(str)")
    work.run("pytest", GREEN)
    assert "+ of(str)" in work.lessons()[0].partition("\nAlso done")[0]


@pytest.mark.parametrize(
    "trial",
    [
        "T=$(mktemp -d); cd $T; echo {} > package.json; npm i eslint; cd ..; rm -r $T",
        'cd "$(mktemp -d)" && echo {} > package.json && npm i eslint',
    ],
)
def test_a_trial_in_a_temporary_folder_is_no_part_of_a_fix(trial):
    failed = fails("yarn test", 'error hookified@3.3.1: The engine "node" in package.json is incompatible')
    found = lesson(failed, passes(trial), passes("npm pkg set resolutions.cacheable=2.5.0"), passes("yarn test"))
    assert found["approach_summary"] == "Run `npm pkg set resolutions.cacheable=2.5.0`."


def test_what_is_installed_from_a_temporary_folder_is_a_fix():
    failed = fails("python app.py", "ModuleNotFoundError: No module named 'quuxlib'")
    found = lesson(failed, passes('cd "$(mktemp -d)" && pip install quuxlib'), passes("python app.py"))
    assert found["approach_summary"] == "Run `pip install quuxlib`."


def test_a_project_that_misses_its_own_metadata_needed_its_install():
    failed = fails("pytest", "E   pkg_resources.DistributionNotFound: The 'shop' distribution was not found\n1 error")
    ported = [edit(f"shop/part{n}.py", f"old_{n}()", f"new_{n}()") for n in range(6)]
    found = lesson(passes(VENV), failed, *ported, passes("pip install -e ."), passes("pytest", GREEN))
    assert found["approach_summary"].startswith("Run `pip install -e .`.\nAlso done")
