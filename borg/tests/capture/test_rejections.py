"""Each rule of the table of rejections, with episodes that it must catch and near ones that must give a lesson."""

import pytest

from borg.capture.events import Edit, Other
from borg.capture.rejections import REJECTIONS
from borg.tests.capture.everyday import GREEN, MAPPING, NO_YAML, RED, TIMEOUT, cured, pytest_log, traceback
from borg.tests.capture.scripts import edit, fails, lesson, passes

LOCKED = pytest_log("RuntimeError: database is locked by db.lock.pid")
KEY_ERROR = pytest_log("KeyError: 'id'")
CART = edit("shop/cart.py", "row['id']", "row['sku']")
TYPE_ERROR = "a.ts(3,1): error TS2322: Type 'string' is not assignable to type 'number'."
ENGINE = 'error shop@1.0.0: The engine "node" is incompatible with this module.'
UNCHECKED = "db.go:41:14: Error return value is not checked (errcheck)\n\trows.Close()\n\t^\n1 issues:"
IN_LIBRARY = traceback("ImproperlyConfigured: call settings.configure() first", file="/opt/site-packages/web/conf.py")
UNSEEN_EDIT = "python - <<'EOF'\nopen('shop.cfg', 'w').write('a')\nEOF"
RENAMED_MATCHER = "TypeError: expect(...).toBeCalled is not a function\nTests: 5 failed, 8 total"
COVERAGE = 'Jest: "global" coverage threshold for branches (80%) not met: 76.2%'
STALE_CACHE = "CMake Error: The current CMakeCache.txt directory is different than where it was created."
BEHIND = "! [rejected] main -> main (fetch first)\nerror: failed to push some refs to 'origin'"
SELF_SIGNED = "Error: self-signed certificate in certificate chain"
PORT_IN_USE = "Error: listen EADDRINUSE: address already in use :::3000"
NO_FLUSH = "FAIL  src/queue.test.ts > drains\nTypeError: queue.flush is not a function"
IMPORT_TESTS = "from .test_db import *"
PATTERN = r"total: \d+ items?"
OTHER_COUNT = "● counts\n  expect(received).toBe(expected)\n  Expected: 12\n  Received: 14\nTests: 1 failed, 2 total"
CORRUPT = "error: the ledger index is corrupt"


def lint(*changes):
    return cured("make lint", UNCHECKED, *changes, output="0 issues.")


def script(error, old, new):
    return cured("npm run check", error, edit("package.json", f'"check": "{old}"', f'"check": "{new}"'))


def lines(count):
    return "\n".join(f"step_{n}()" for n in range(count))


# Reason: (episodes that it must reject, episodes that must give a lesson)
EXAMPLES = {
    "never passed": (
        [
            [fails("pytest", KEY_ERROR), CART, passes("pytest -k other", GREEN)],
            [fails("npx jest", "Tests: 1 failed, 2 total"), passes("npx jest -u", "Tests: 2 passed, 2 total")],
            [fails("pytest -W error", KEY_ERROR), CART, passes("pytest", GREEN)],
            [fails("vitest run", NO_FLUSH), CART, passes("vitest run --changed", "Tests  4 passed (4)")],
            [*cured("pytest", KEY_ERROR, CART)[:2], *[Other()] * 60, passes("pytest", GREEN)],
        ],
        [[fails("pytest tests/test_a.py", KEY_ERROR), CART, passes("pytest", GREEN)]],
    ),
    "a test was removed or skipped": (
        [
            cured("pytest", KEY_ERROR, "rm tests/test_cart.py"),
            cured("pytest", RED, edit("test_a.py", "assert total()", "if CI:\n    assert total()")),
            cured(
                "go test",
                "--- FAIL: TestA (0.00s)\n    a_test.go:3: off",
                edit("a_test.go", 't.Errorf("off")', 't.Logf("off")'),
            ),
            cured("pytest", KEY_ERROR, edit("tests/test_cart.py", "run()\nassert row['id']", "run()")),
            cured("pytest", KEY_ERROR, edit("tests/all.py", IMPORT_TESTS, f"if db:\n    {IMPORT_TESTS}")),
            cured("pytest", KEY_ERROR, Edit("tests/test_cart.py", "", "delete")),
            cured("pytest", KEY_ERROR, edit("test_a.py", "def test_a():", "@pytest.mark.skip\ndef test_a():")),
        ],
        [
            cured("pytest", LOCKED, "rm tests/db.lock.pid"),
            cured("pytest", KEY_ERROR, edit("tests/test_cart.py", "assert row.called()", "row.assert_called()")),
            cured("pytest", KEY_ERROR, edit("tests/test_cart.py", "assert row\nassert row['id']", "assert row['sku']")),
            cured("make deps", ENGINE, edit("Makefile", "\tyarn install", "\tyarn install --ignore-engines")),
            cured("make deps", ENGINE, edit(".yarnrc", "", "--ignore-engines true")),
        ],
    ),
    "a check was silenced": (
        [
            lint(edit("db.go", "\trows.Close()", "\trows.Close() //nolint:errcheck")),
            lint(edit("db.go", "\trows.Close() //nolint:gosec", "\trows.Close() //nolint:gosec,errcheck")),
            lint(edit(".golangci.yml", "linters:", "linters:\n  disable: [errcheck]")),
            cured("tsc", TYPE_ERROR, edit("tsconfig.json", '"strict": true', '"strict": false')),
            cured("pytest", KEY_ERROR, edit("setup.cfg", "error", "error\nignore::DeprecationWarning")),
            cured("tsc", TYPE_ERROR, edit("a.ts", "n = s;", "n = s as any;")),
            cured("tsc", TYPE_ERROR, edit("a.ts", "n = s;", "// It is one.\nn = s as Count;")),
            lint(
                edit("db.go", "\trows.Close()", "\t_ = rows.Close()"),
                edit(".golangci.yml", "errcheck: 1", "errcheck: 0"),
            ),
            cured("tsc", TYPE_ERROR, edit("a.ts", "let n: number = s;", "let n: any = s;")),
            cured("tsc", TYPE_ERROR, edit("tsconfig.json", '"exclude": ["dist"]', '"exclude": ["dist", "a.ts"]')),
            cured("tsc", f"src/old/{TYPE_ERROR}", edit("tsconfig.json", "{", '{\n"exclude": ["src/old/**"],')),
            cured("npx jest --coverage", COVERAGE, edit("jest.config.js", "branches: 80", "branches: 75")),
            cured(
                "npx jest --coverage", COVERAGE, edit("jest.config.js", "{", "{ coveragePathIgnorePatterns: ['lib'],")
            ),
            cured("npm test", NO_FLUSH, edit("vitest.config.ts", "include: ['src/**/*.ts']", "include: ['src/a*.ts']")),
            script(NO_FLUSH, "vitest run", "vitest run src/tax.test.ts"),
            cured("tsc", TYPE_ERROR, "sed -i 's/n = s/n = s as any/' a.ts"),
            [fails("tsc", TYPE_ERROR), passes("tsc --noCheck")],
            script(TYPE_ERROR, "tsc && vite build", "vite build"),
            [fails("npm audit", "1 high severity vulnerability"), passes("npm audit --audit-level critical")],
        ],
        [
            lint(edit("db.go", "\trows.Close()", "\treturn rows.Close()")),
            cured("tsc", TYPE_ERROR, edit("a.ts", "n = s; // eslint-disable-line", "n = +s; // eslint-disable-line")),
            cured("tsc", TYPE_ERROR, edit("a.ts", "n = f(x as any, s);", "n = f(x as any, +s);")),
            cured("tsc", f"dist/{TYPE_ERROR}", edit("tsconfig.json", '"exclude": []', '"exclude": ["dist"]')),
            cured("tsc", TYPE_ERROR, "sed -i 's/s as any/+s/' a.ts"),
            script(NO_FLUSH, "vitest run", "tsc -b && vitest run"),
            script(NO_FLUSH, "vitest run", "vitest run --config vitest.node.ts"),
        ],
    ),
    "a safeguard was overridden": (
        [
            [fails("git push", BEHIND), passes("git push --force")],
            [fails("node sync.js", SELF_SIGNED), passes("NODE_TLS_REJECT_UNAUTHORIZED=0 node sync.js")],
            cured("npm install", SELF_SIGNED, "npm config set strict-ssl false"),
            cured("git checkout main", "error: Your local changes would be overwritten", "git reset --hard"),
        ],
        [
            cured("git push", BEHIND, "git pull --rebase"),
            [fails("node sync.js", SELF_SIGNED), passes("NODE_EXTRA_CA_CERTS=ca.crt node sync.js")],
        ],
    ),
    "a removal could do harm elsewhere": (
        [
            cured("cmake .", STALE_CACHE, "rm -rf *"),
            cured("cmake .", STALE_CACHE, f"rm -rf CMakeCache.txt {'build/old ' * 30}"),
        ],
        [cured("cmake .", STALE_CACHE, "cd build && rm -rf *")],
    ),
    "a process was ended by its id": (
        [cured("npm start", PORT_IN_USE, "kill -9 48211")],
        [cured("npm start", PORT_IN_USE, "lsof -ti:3000 | xargs kill -9")],
    ),
    "the work was undone": (
        [cured("pytest", KEY_ERROR, "git stash"), cured("pytest", KEY_ERROR, "git checkout shop/cart.py")],
        [
            cured("pytest", KEY_ERROR, CART, "git stash", "git stash pop"),
            cured("pytest", KEY_ERROR, edit("shop/tax.py", "1", "2"), "git checkout shop/tax.py", CART),
        ],
    ),
    "no short example of the rule": (
        [lint(edit("db.go", "\trows.Close()", lines(30))), lint(edit("other.go", "a()", "b()")), lint()],
        [lint("golangci-lint run --fix")],
    ),
    "the expected output was rewritten": (
        [
            cured(
                "pytest --doctest-glob=README.rst",
                pytest_log("KeyError: README.rst"),
                edit("README.rst", "<type 'int'>", "<class 'int'>"),
            ),
            cured(
                "pytest",
                pytest_log("AssertionError: 'a cart of nine rows' != ''"),
                edit("test_a.py", "(", "('a cart of nine'"),
            ),
            cured("python -m doctest shop.py", KEY_ERROR, edit("shop.py", ">>> cart.rows\n[]", ">>> cart.size\n0")),
            cured("pytest", KEY_ERROR, edit("test_a.py", "load()", "with pytest.raises(KeyError):\n    load()")),
            cured("npm test", "Error: expected 404 to equal 400", edit("test/a.js", ".expect(400)", ".expect(404)")),
            cured("npx vitest run", "Error: Snapshot `renders 1` mismatched", "rm -rf src/__snapshots__"),
            cured("pytest", RED, edit("tests/test_cart.py", "assert t == 100", "assert t == 90")),
            cured("npm test", "Tests: 1 failed, 2 total", edit("__snapshots__/cart.snap", "90", "100")),
            cured("npm test", "Tests: 1 failed, 2 total", "npm run update-snapshots"),
            cured("pytest", pytest_log(f"AssertionError: no {PATTERN}"), edit("tests/test_cart.py", PATTERN, ".*")),
            cured("pytest", RED, edit("tests/test_cart.py", "price = 100", "price = 90")),
            cured(
                "pytest",
                pytest_log("AssertionError: the texts differ\nE   - total nine rows of it"),
                edit("tests/test_cart.py", "total nine rows of it", "total: nine rows, of it"),
            ),
            cured(
                "pytest",
                pytest_log("AssertionError: {1: ['no such country']} != ['no such country']"),
                edit("tests/test_cart.py", "['no such country'])", "{1: ['no such country']})"),
            ),
            cured("npm test", OTHER_COUNT, edit("cart.test.js", "const rows = 12", "const rows = 14")),
        ],
        [
            cured("pytest", RED, "pip install 'babel<2.12'"),
            cured("jest", RENAMED_MATCHER, edit("a.test.js", "expect(f).toBeCalled()", "expect(f).toHaveBeenCalled()")),
        ],
    ),
    "a scratch script": (
        [
            cured(
                "python /tmp/t.py", traceback("TypeError: bad operand", file="/tmp/t.py"), edit("/tmp/t.py", "-x", "-y")
            )
        ],
        [
            cured("python repro.py", NO_YAML, "pip install pyyaml"),
            cured(
                "python repro.py", IN_LIBRARY, edit("repro.py", "import web", "import web\nweb.settings.configure()")
            ),
        ],
    ),
    "a slip that the error explains": (
        [cured("go build", "./a.go:3:2: undefined: cfg", edit("a.go", "cfg", "conf"))],
        [
            [
                passes("pip install -U shoplib"),
                *cured(
                    "python app.py",
                    traceback("NameError: name 'unicode' is not defined"),
                    edit("app.py", "unicode", "str"),
                ),
            ]
        ],
    ),
    "work in progress": (
        [[edit("shop/cart.py", "a", "b"), *cured("pytest", KEY_ERROR, CART)], cured("pytest", RED, CART)],
        [
            [
                edit("app.py", "a", "b"),
                *cured("python app.py", MAPPING, edit("app.py", "collections", "collections.abc")),
            ],
            [passes("pip install -U shoplib"), *cured("pytest", RED, CART)],
        ],
    ),
    "the error's message was not seen": (
        [cured("pytest", "FAILED test_cart.py::test_total\n1 failed in 0.1s", "pip install -U shoplib", CART)],
        [
            cured(
                "pytest",
                "FAILED test_cart.py::test_total - KeyError: 'id'\n1 failed in 0.1s",
                "pip install -U shoplib",
                CART,
            )
        ],
    ),
    "the change was not seen": (
        [cured("./close", CORRUPT, UNSEEN_EDIT)],
        [cured("./close", CORRUPT, "python - <<'EOF'\nprint(1)\nEOF", "make index")],
    ),
    "passed with no change": (
        [cured("pytest", TIMEOUT), cured("pytest", TIMEOUT, "npm run build", edit("README.md", "a", "b"))],
        [cured("pytest", TIMEOUT, edit("pytest.ini", "timeout = 1", "timeout = 60"))],
    ),
    "too many changes to tell which mattered": (
        [cured("./close", CORRUPT, *(edit(f"part{n}.c", "a()", f"b{n}()") for n in range(6)))],
        [
            cured("./close", CORRUPT, *(edit(f"part{n}.c", "a()", f"b{n}()") for n in range(6)), "make ledger"),
            cured("./close", CORRUPT, *(edit(f"part{n}.c", f"a({n})", f"b({n})") for n in range(6))),
        ],
    ),
    "the fix is too long to show": (
        [cured("./close", CORRUPT, edit("books.c", "a()", lines(60)))],
        [cured("./close", CORRUPT, edit("books.c", "a()", lines(10)))],
    ),
}


def cases(side):
    return [
        pytest.param(reason, steps, id=f"{reason} {number}")
        for reason, sides in EXAMPLES.items()
        for number, steps in enumerate(sides[side])
    ]


def test_every_rule_has_examples_of_both_kinds():
    """Opting out needs files, and is tested with the lessons."""
    assert {"opted out", *(reason for reason, sides in EXAMPLES.items() if all(sides))} == {
        r.reason for r in REJECTIONS
    }


@pytest.mark.parametrize(("reason", "steps"), cases(0))
def test_a_rule_rejects_what_it_is_for(reason, steps):
    assert lesson(*steps) == reason


@pytest.mark.parametrize(("reason", "steps"), cases(1))
def test_a_rule_lets_a_near_case_through(reason, steps):
    assert isinstance(lesson(*steps), dict), lesson(*steps)
