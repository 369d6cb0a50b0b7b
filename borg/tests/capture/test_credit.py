"""Which changes a fix is told with, when several were made."""

import pytest

from borg.capture import subjects
from borg.capture.changes import EDIT, Change
from borg.tests.capture.everyday import GREEN, cured, pytest_log
from borg.tests.capture.scripts import edit, episodes, fails, lesson, passes

TWICE = "/usr/bin/ld: b.o:cart.h:3: multiple definition of `cart_rows'; a.o:cart.h:3: first defined here"
CIRCULAR = "src/index.ts(16,14): error TS2313: Type parameter 'AA' has a circular constraint."


def fix(*steps):
    """Without what was only also done."""
    return lesson(*steps)["approach_summary"].partition("Also done")[0]


def test_a_definition_that_leaves_a_header_is_shown_where_it_went():
    moves = [
        edit("cart.h", "int cart_rows;\nchar *last_error;", "extern int cart_rows;\nextern char *last_error;"),
        edit("errors.c", "", "char *last_error;"),
    ]
    assert "Edit errors.c" in fix(*cured("make", TWICE, *moves))


def test_a_package_is_replaced_in_every_manifest():
    error = "ERROR: Could not build wheels for pycrypto"
    swaps = edit("requirements.txt", "pycrypto", "pycryptodome"), edit("setup.py", "crypto,", "'pycryptodome',")
    assert "Edit setup.py" in fix(*cured("pip install -e .", error, *swaps))


def test_a_script_that_is_run_for_the_fix_is_shown_with_its_edit():
    steps = edit("tools/make-config.sh", "read line", "read -r line"), "sh tools/make-config.sh"
    assert "read -r line" in fix(*cured("./shop", "shop: Error in built-in config", *steps))


def test_a_document_is_no_fix_for_a_test_that_does_not_read_it():
    command = "pytest --doctest-glob=README.rst README.rst tests"
    edits = edit("README.rst", "<type 'int'>", "<class 'int'>"), edit("shop/cart.py", "row['id']", "row['sku']")
    told = fix(*cured(command, pytest_log("KeyError: 'id'"), *edits, output=GREEN))
    assert told == "Edit shop/cart.py:\n- row['id']\n+ row['sku']"


def test_a_package_that_npm_pkg_declares_is_an_upgrade():
    upgrade = passes("npm pkg set devDependencies.typescript=5"), edit("tools/check.js", "", "run()")
    assert "Exact<T, X>" in fix(*upgrade, *cured("tsc", CIRCULAR, edit("src/index.ts", "Exact<T>", "Exact<T, X>")))


def test_index_files_of_two_folders_are_two_files():
    steps = cured("tsc", CIRCULAR, edit("src/index.ts", "Exact<T>", "Exact<T, X>"))
    upgrade = passes("npm i typescript@5")
    assert "Exact<T, X>" in fix(upgrade, edit("/srv/shop/types/index.ts", "a", "b"), *steps)
    assert lesson(upgrade, edit("/srv/shop/src/index.ts", "a", "b"), *steps) == "work in progress"


def test_two_conflicts_under_one_heading_are_two_errors():
    def conflict(peer):
        return fails("npm install", f"npm error Could not resolve dependency:\nnpm error peer {peer}")

    assert len(episodes(conflict('rollup@"1" from rollup-babel@4'), conflict('flow-bin@"0.6" from glow@1'))) == 2


def test_a_linkers_error_is_seen_behind_a_filter():
    (episode,) = episodes(passes("./configure | tail -1; make 2>&1 | grep multiple", f"config.status: done\n{TWICE}"))
    assert (episode.command, episode.headline) == ("make", TWICE)


def test_an_exception_of_any_name_is_seen_when_its_traceback_was_cut_off():
    error = "django.core.exceptions.ImproperlyConfigured: STORAGES is set twice."
    (episode,) = episodes(passes("pytest 2>&1 | tail -2", f"    raise ImproperlyConfigured(\n{error}"))
    assert episode.headline == error


def test_a_package_that_a_new_script_starts_is_part_of_the_fix():
    steps = "npm i -D nyc", 'npm pkg set scripts.cover="nyc _mocha"'
    assert "npm i -D nyc" in fix(*cured("npm run cover", "Unable to resolve file [_mocha]", *steps))


def test_a_long_port_is_told_by_the_edit_of_the_line_that_failed():
    errors = "tls.c:9:5: error: invalid use of incomplete typedef 'SSL'\n    9 | if (ssl->state == 3)"
    others = [edit("tls.c", f"SSL *ssl_{n} = ssl->state_{n}", f"SSL *ssl_{n} = get_{n}(ssl)") for n in range(25)]
    named = edit("tls.c", "if (ssl->state == 3)", "if (SSL_get_state(ssl) == 3)")
    assert "SSL_get_state" in fix(*cured("make", errors, *others, named))


@pytest.mark.parametrize(
    ("working", "told"),
    [
        ("PATH=/opt/go/bin:$PATH go build ./...", "PATH=/opt/go/bin:$PATH go version"),
        ("mise exec -- go test ./...", "mise exec -- go version"),
    ],
)
def test_a_program_that_was_only_asked_for_is_told_with_its_launcher_and_not_its_later_job(working, told):
    steps = fails("go version", "bash: go: command not found", 127), passes(working)
    assert fix(*steps) == f"Run `{told}` instead of `go version`."


@pytest.mark.parametrize(
    ("other", "is_in_doubt"),
    [
        (edit("shop/cart.py", "label = smart_text(name)", "label = smart_str(name)"), True),
        (edit("shop/cart.py", "from functools import wraps", "from functools import partial, wraps"), False),
    ],
)
def test_a_fix_says_when_it_holds_an_edit_that_the_error_does_not_explain(other, is_in_doubt):
    error = pytest_log("AttributeError: module 'web.utils' has no attribute 'curry'")
    told = fix(*cured("pytest", error, edit("shop/cart.py", "utils.curry(f)", "partial(f)"), other))
    assert told.startswith("These were done together") == is_in_doubt


def test_another_check_that_passes_is_no_retry():
    """A bundler checks no types, so its pass says nothing of this edit."""
    wrong = edit("src/index.ts", "AA extends A", "AA extends B")
    assert lesson(fails("npx tsc", CIRCULAR), wrong, passes("pnpm build", "> vite build")) == "never passed"


def test_an_error_that_stops_pytest_itself_is_seen():
    error = "ImportError: cannot import name 'ugettext_lazy' from 'web.translation'"
    (episode,) = episodes(passes("pytest 2>&1 | tail -9; cat cart.py", f"INTERNALERROR> {error}\nimport web"))
    assert error in episode.headline


def test_to_expect_an_exception_cannot_hide_one_that_kept_the_tests_from_loading():
    error = "___ ERROR collecting test_a.py ___\nE   ModuleNotFoundError: No module named 'nose'\n1 error in 0.1s"
    ported = edit("test_a.py", "from nose.tools import assert_raises", "assert_raises = TestCase().assertRaises")
    assert "assertRaises" in fix(*cured("pytest", error, ported, output=GREEN))


@pytest.mark.parametrize(
    ("command", "output"),
    [
        ("npx ava", "  ✘ [fail]: adds a row\n  ─\n\n  1 test failed"),
        ("npx xo", "  ✖  3:7  Bad name.  naming\n\n  1 error"),
    ],
)
def test_the_verdicts_of_ava_and_xo_are_read_behind_a_pipe(command, output):
    assert [episode.command for episode in episodes(passes(f"{command} | tail", output))] == [command]


def test_one_fix_that_two_errors_share_is_no_recipe():
    moved = edit("cart.go", '"old.io/ledger"', '"new.io/ledger"')
    other = edit("cart.go", "open(name)", "open(name, mode)")
    lint = fails("make lint", 'cart.go:7:2: could not import old.io/ledger (typecheck)\n\t"old.io/ledger"')
    tests = fails("make test", "cart.go:7:2: no required module provides package old.io/ledger")
    found = episodes(lint, tests, moved, other, passes("make lint"), passes("make test"))
    assert [(episode.resolved, episode.recipe) for episode in found] == [(True, [])] * 2


def test_the_linters_fixer_gets_no_credit_for_a_file_that_was_renamed_and_edited():
    finding = "test.js\n  3:7  error  Use Array.from  unicorn/no-new-array\n\n✖ 1 problem (1 error, 0 warnings)"
    steps = "git mv test.js test.mjs", edit("test.mjs", "new Array(3)", "Array.from({length: 3})"), "npx eslint --fix ."
    assert lesson(*cured("npx eslint .", finding, *steps)) == "no short example of the rule"


def others():
    return [edit(f"shop/part{n}.py", f"one{n}.size", f"one{n}.length") for n in range(6)]


@pytest.mark.parametrize(
    ("error", "old", "new"),
    [
        ("AttributeError: module 'frames.util' has no attribute 'testing'", "fr.util.testing.same", "fr.testing.same"),
        ("TypeError: read() got an unexpected keyword argument 'squeeze'", "p, squeeze=True)", "p).squeeze()"),
        ("ValueError: 'M' is no longer supported. Please use 'ME' instead.", "freq='M'", "freq='ME'"),
        ("TypeError: load() missing 1 required positional argument: 'Loader'", "cfg.load(t)", "cfg.safe_load(t)"),
        ("TypeError: mm is not a function", "const mm = require('m2')", "const { mm } = require('m2')"),
        ("TypeError: Parser is not a constructor", "new Parser(head)", "Parser(head)"),
    ],
)
def test_a_message_about_a_piece_of_code_points_to_the_edit_of_that_code(error, old, new):
    steps = cured("pytest", pytest_log(error), *others(), edit("shop/rates.py", old, new), output=GREEN)
    assert fix(passes("pip install -U frames"), *steps) == f"Edit shop/rates.py:\n- {old}\n+ {new}\n"


@pytest.mark.parametrize(
    ("error", "old", "new"),
    [
        ("TypeError: read() got an unexpected keyword argument 'squeeze'", "p, squeeze=True", "q, squeeze=True"),
        ("TypeError: read() got an unexpected keyword argument 'label'", "label = row[0]", "label: str = row[0]"),
        ("TypeError: get() takes 1 positional argument but 2 were given", "cfg.get('x')", "cfg.get('y')"),
        ("ValueError: 'id' is not in list", "row['id']", "row[0]"),
    ],
)
def test_code_that_only_looks_like_the_subject_of_a_message_is_not_taken_for_it(error, old, new):
    assert not subjects.is_about(error, Change(EDIT, f"-{old}\n+{new}", "shop/rates.py"))


def test_a_script_that_was_put_out_of_the_way_is_no_part_of_the_fix():
    script = passes("cat > .venv/port.py <<'EOF'\n" + "step()\n" * 40 + "EOF")
    steps = cured("pytest", pytest_log("KeyError: 7"), script, edit("shop/cart.py", "a[7]", "a.at[7]"), output=GREEN)
    assert fix(passes("pip install -U frames"), *steps) == "Edit shop/cart.py:\n- a[7]\n+ a.at[7]"


@pytest.mark.parametrize(
    ("command", "is_kept"), [("git reset -q", True), ("git restore --staged .", True), ("git restore .", False)]
)
def test_to_take_files_out_of_the_index_undoes_nothing(command, is_kept):
    steps = cured("make", TWICE, command, edit("cart.h", "int cart_rows;", "extern int cart_rows;"))
    assert (lesson(*steps) != "the work was undone") == is_kept


@pytest.mark.parametrize(
    ("command", "log"),
    [
        ("pytest -q | tail -2", "FAILED tests/test_cart.py::test_total - Runt...\n1 failed in 0.1s"),
        ("python -W default run.py", "ResourceWarning: Enable tracemalloc to get the object allocation traceback"),
        ("make -k", "make: Target 'all' not remade because of errors."),
    ],
)
def test_a_line_that_only_says_that_something_failed_is_no_error_to_store(command, log):
    steps = cured(command, log, edit("shop/cart.py", "a[7]", "a.at[7]"), output=GREEN)
    assert lesson(passes("pip install -U frames"), *steps) == "the error's message was not seen"


def test_bad_indentation_is_a_slip_even_after_an_upgrade():
    error = pytest_log("IndentationError: expected an indented block after 'if' statement on line 9")
    steps = cured("pytest", error, edit("shop/cart.py", "if old:", "pass"), output=GREEN)
    assert lesson(passes("pip install -U frames"), *steps) == "a slip that the error explains"


def test_assertions_beyond_those_that_are_followed_join_no_other_s_error():
    things = ["coat", "boot", "sock", "belt", "ring", "vest", "gown", "cape", "robe", "mask"]
    log = "".join(f"E   AssertionError: no {thing} in the cart\n" for thing in things) + "10 failed in 0.1s"
    errors = [episode.error for episode in episodes(fails("pytest -q | grep -E '^E|failed'", log))]
    assert [error.count("AssertionError") for error in errors] == [1] * 8


@pytest.mark.parametrize(
    ("look", "missing", "read", "is_corrected"),
    [
        ("cat setup.py setup.cfg", "setup.cfg", "cat setup.py", False),
        ("cat .babelrc", ".babelrc", "cat test/babel/.babelrc", False),
        ("cat lint.yml", "lint.yml", "cat lint.yaml", True),
    ],
)
def test_a_look_for_an_optional_file_is_not_corrected_by_another_file(look, missing, read, is_corrected):
    taught = lesson(fails(look, f"cat: {missing}: No such file or directory"), passes(read, "text"))
    assert (taught != "never passed") == is_corrected
