"""A port changes code, manifests and the environment at once, and only some of that cures each error."""

import pytest

from borg.tests.capture.everyday import GREEN, cured, pytest_log, traceback
from borg.tests.capture.repositories import Work
from borg.tests.capture.scripts import edit, episodes, fails, lesson, passes

UPGRADE = passes("pip install -U tabulon")
IN_LIBRARY = pytest_log("tabulon.errors.LayoutError: rows differ", ".venv/lib/site-packages/tabulon/grid.py:9: in fit")
PORT = edit("shop/cart.py", "grid.fit(lines)", "grid.fit(padded(lines))")


def taught(error, *changes, command="pytest"):
    """The fix without what was only also done, and its scope. Or the reason why there is none."""
    found = lesson(UPGRADE, *cured(command, error, *changes, output=GREEN))
    if isinstance(found, str):
        return found
    return found["approach_summary"].partition("Also done")[0], found["borg"]["scope"]


@pytest.mark.parametrize(
    "note",
    [
        edit("setup.py", "'tabulon>=0.9',", "'tabulon>=2.0',"),
        edit("requirements.txt", "", "pytest"),
        edit("setup.py", "'Framework :: Tabulon :: 1.5',", "'Framework :: Tabulon :: 5.2',"),
    ],
)
def test_what_a_manifest_only_notes_does_not_take_the_credit_from_the_port(note):
    fix, scope = taught(IN_LIBRARY, PORT, note, "pip install -e .")
    assert "padded(lines)" in fix
    assert scope == "project"


def test_a_cap_is_served_everywhere_only_if_no_code_was_edited_beside_it():
    cap = edit("requirements.txt", "tabulon>=0.9", "tabulon<2"), "pip install -r requirements.txt"
    assert taught(IN_LIBRARY, *cap)[1] == "global"
    assert taught(IN_LIBRARY, PORT, *cap)[1] == "project"


def test_a_new_test_runner_is_not_named_by_a_test_that_fails_in_it():
    report = "  1 failing\n\n  1) Cart\n       totals:\n     Error: Request failed with status code 404"
    steps = edit("src/cart.js", "same(headers)", "same(headers.toJSON())"), "npm i mocha@12"
    assert "toJSON" in taught(report, *steps, command="npx mocha")[0]


def test_a_removed_tool_is_told_with_what_took_its_place_and_stays_in_its_project():
    error = traceback(
        "AttributeError: module 'collections' has no attribute 'Callable'", file="/v/site-packages/nose/a.py"
    )
    steps = passes("pip uninstall -y nose"), passes("pip install pytest"), passes("pytest", GREEN)
    found = lesson(fails("nosetests", error), *steps)
    assert "Run `pip install pytest`.\nRun `pytest` instead of `nosetests`." in found["approach_summary"]
    assert found["borg"]["scope"] == "project"


def test_a_missing_attribute_points_to_its_use_and_not_to_a_built_in_type():
    steps = edit("shop/cart.py", "rows.ix[0]", "rows.loc[0]"), edit("shop/tax.py", "name = n", "name = str(n)")
    fix, _ = taught("E   AttributeError: 'str' object has no attribute 'ix'\n1 failed in 0.1s", *steps)
    assert fix.strip() == "Edit shop/cart.py:\n- rows.ix[0]\n+ rows.loc[0]"


def test_the_setting_that_a_tool_advises_is_part_of_the_fix():
    error = "Error while parsing node_modules/tabulon/index.js\nDisable that check with requireConfigFile: false."
    steps = edit("eslint.config.js", "", "parserOptions: { requireConfigFile: false },"), "rm -rf node_modules"
    assert "requireConfigFile" in taught(error, *steps, command="npm run lint")[0]


def test_a_removal_does_not_supply_a_missing_program():
    steps = fails("yarn test", "bash: yarn: command not found", 127), passes("rm yarn.lock"), passes("npx yarn test")
    assert lesson(*steps)["approach_summary"] == "Run `npx yarn test` instead of `yarn test`."


def test_a_guess_that_would_leave_out_some_of_the_repairs_is_not_stored():
    repairs = [edit(name, "a", f"b{n}") for n, name in enumerate(("bootstrap", "cart.c", "tax.c", "Makefile"))]
    error = "autoheader: error: cannot rename config.hin as conf/config.h.in: No such file or directory"
    assert taught(error, *repairs, command="./build.sh") == "too many changes to tell which mattered"


def test_a_script_that_made_the_edits_is_no_evidence(tmp_path):
    """It quotes the name that an error is about, although that error has only gone out of sight."""
    work = Work(tmp_path / "shop", {"cart.py": "old_total()\n", "tax.py": "rate = 1\n"})
    work.run("pip install -U tabulon", "")
    work.run("pytest -q | grep ^E", "E   TypeError: old_total() takes no rows\nE   KeyError: 'rate'")
    script = "open('tax.py', 'w').write('rate = 2')\nopen('cart.py', 'w').write(text.replace('old_total(', ''))"
    write = f"cat > .port.py <<'EOF'\n{script}\nEOF\npython .port.py; rm .port.py"
    work.run(write, "", files={"tax.py": "rate = 2\n"})
    work.run("pytest -q | grep ^E | head -1", "E   OSError: the ledger is locked")
    work.edit("cart.py", "old_total()", "total()")
    work.run("pytest -q", "9 passed in 0.10s")
    assert "- old_total()\n+ total()" in work.lessons()[0]


def test_a_higher_minimum_is_a_fix_for_a_missing_interface():
    error = traceback("AttributeError: module 'tabulon' has no attribute 'grid_view'", 'print("Helo", grid_view())')
    greeting = edit("app.py", 'print("Helo", grid_view())', 'print("Hello", grid_view())')
    steps = greeting, edit("requirements.txt", "tabulon>=1.0", "tabulon>=2.1"), "pip install -r requirements.txt"
    assert "tabulon>=2.1" in taught(error, *steps, command="python app.py")[0]


def test_test_settings_that_write_a_file_are_no_editing_script():
    skip = "# for cart.py\nlog.write('x')\nitem.add_marker(pytest.mark.skip)"
    assert (
        taught(pytest_log("KeyError: 'rate'"), edit("conftest.py", "", skip), PORT) == "a test was removed or skipped"
    )


def test_an_install_that_stops_checking_engines_is_no_way_round():
    refused = fails("npm i --engine-strict eslint", "npm error code EBADENGINE\nnpm error engine Unsupported engine")
    assert lesson(refused, passes("npm i eslint"), passes("npm test", "  9 passing")) == "never passed"


def test_the_title_of_a_passing_test_is_no_error():
    report = "    getState\n      if it is not a function\n        ✓ returns the initial state"
    assert not episodes(passes("npm test 2>&1 | head -3", report))


def test_an_import_that_was_another_error_s_fix_stays_with_the_edit_that_uses_it():
    report = "  2 failing\n\n" + "\n\n".join(
        f"  {n}) Cart\n       opens:\n     TypeError: {name} is not a function\n      at open ({place}:3:9)"
        for n, name, place in ((1, "through.obj", "index.js"), (2, "through", "test/main.js"))
    )
    report = report.replace("(index.js:3:9)", "(index.js:3:9)\n      stream = through.obj(write)")
    imported = edit("index.js", "var through = require('through2');", "var transform = require('through2').transform;")
    used = edit("index.js", "stream = through.obj(write)", "stream = transform(write)")
    assert "require('through2').transform" in taught(report, imported, used, command="npm test")[0]
