import pytest

from borg.capture import blame, goals
from borg.capture.findings import failed_tests, lint_findings
from borg.capture.shell import parse

BIOME = "./src/a.ts:3:7 lint/style/useTemplate  FIXABLE  ━━━━━━━━━━\n\n  × Template literals are preferred.\n"
CLIPPY = (
    "error: unneeded `return` statement\n --> src/main.rs:2:5\n  |\n2 |     return 1;\n"
    "  = note: `-D clippy::needless-return` implied by `-D warnings`"
)


@pytest.mark.parametrize(
    ("log", "expected"),
    [
        ("[lint:go] db.go:41:14: Error return value is not checked (errcheck)", ("errcheck", "db.go", 41)),
        ("a.go:6:2: G306: Expect WriteFile permissions to be 0600 (gosec)", ("gosec/G306", "a.go", 6)),
        (f"a.go:6:2: string `{'x' * 900}` has 3 occurrences (goconst)", ("goconst", "a.go", 6)),
        ("shop/a.py:3:1: SIM115 Use a context manager", ("SIM115", "shop/a.py", 3)),
        ("SIM115 Use a context manager\n --> shop/a.py:3:1\n  |", ("SIM115", "shop/a.py", 3)),
        ("a.py:3:0: C0116: Missing docstring (missing-function-docstring)", ("missing-function-docstring", "a.py", 3)),
        ("src/a.ts\n  3:7  error  Unexpected any  @ts/no-explicit-any", ("@ts/no-explicit-any", "src/a.ts", 3)),
        ("web:lint: src/a.ts\nweb:lint:   3:7  error  Use const  prefer-const", ("prefer-const", "src/a.ts", 3)),
        ("  a.js:3:7\n  ✖  3:7  Use Array.from.  unicorn/no-new-array", ("unicorn/no-new-array", "a.js", 3)),
        ("  /srv/a.js:3:7: Strings must use singlequote. (quotes)", ("quotes", "/srv/a.js", 3)),
        (BIOME, ("lint/style/useTemplate", "src/a.ts", 3)),
        ("  × eslint(no-debugger): not allowed\n   ╭─[src/a.ts:3:1]", ("eslint(no-debugger)", "src/a.ts", 3)),
        ("a.rb:3:1: C: [Correctable] Style/StringLiterals: Prefer single", ("Style/StringLiterals", "a.rb", 3)),
        ("a.md:3:81 MD013/line-length Line length", ("MD013", "a.md", 3)),
        (CLIPPY, ("clippy::needless_return", "src/main.rs", 2)),
        ("Checking formatting...\n[warn] src/a.ts\n[warn] Code style issues found", ("formatting", "src/a.ts", 0)),
        ("Would reformat: shop/a.py", ("formatting", "shop/a.py", 0)),
    ],
)
def test_a_finding_is_read_with_its_rule_and_place(log, expected):
    assert [finding[:3] for finding in lint_findings(log)] == [expected]


@pytest.mark.parametrize(
    "log",
    [
        "src/a.ts(3,1): error TS2322: Type 'string' is not assignable to type 'number'.",
        "src/a.ts\n  3:7  warning  Unexpected any  @ts/no-explicit-any",
        "E501 is the code for a long line",
        "./a.go:3:2: undefined: cfg",
        "error: could not compile `shop`",
    ],
)
def test_other_errors_are_no_findings(log):
    assert lint_findings(log) == []


@pytest.mark.parametrize(
    ("log", "name"),
    [
        ("FAILED tests/test_a.py::test_sum - KeyError: 'a'", "tests/test_a.py::test_sum"),
        ("--- FAIL: TestSum (0.00s)\n    --- FAIL: TestSum/empty (0.00s)", "TestSum"),
        ("FAIL test/a.test.js\n  ● cart › sums", "cart › sums"),
        (" FAIL  src/a.test.ts > cart > sums", "src/a.test.ts > cart > sums"),
        (" FAIL  src/a.test.ts [ src/a.test.ts ]", "src/a.test.ts"),
        ("(fail) cart > sums [3.10ms]", "cart > sums"),
        ("test cart::sums ... FAILED", "cart::sums"),
    ],
)
def test_a_failing_test_is_named(log, name):
    assert failed_tests(log) == [name]


@pytest.mark.parametrize(
    ("command", "goal"),
    [
        ("uv pip install -r requirements.txt", "install"),
        ("yarn", "install"),
        ("pnpm --filter web run test:unit", "test"),
        ("yarn workspace web vitest run", "test"),
        ("python tests/runtests.py cart", "test"),
        ("npm run test:types", "typecheck"),
        ("cargo clippy", "lint"),
        ("ruff format .", "format"),
        ("make", "build"),
        ("bun scripts/test-data.ts", "run"),
        ("git add test", "run"),
    ],
)
def test_a_command_has_a_goal(command, goal):
    assert goals.goal_of(parse(command)[0]) == goal


@pytest.mark.parametrize(
    ("line", "log", "failed"),
    [
        ("pip install -e . | tail; pytest", "ERROR: Failed building wheel for x\nsh: pytest: not found", "pip"),
        ("gofmt -w . && golangci-lint run && go test", "a.go:1:1: Not checked (errcheck)", "golangci-lint"),
        ("tsc --noEmit && vitest run", "a.ts(1,1): error TS2322: No", "tsc"),
        ("make build && yarn test", "make: *** [Makefile:2: build] Error 1", "make"),
        ("ls; slim run && node a.js", "error: bad\n\nUsage: slim [OPTIONS]", "slim"),
    ],
)
def test_the_output_tells_which_part_failed(line, log, failed):
    assert [part.program for part in blame.failed_parts(parse(line), log)] == [failed]


@pytest.mark.parametrize(
    "log",
    [
        "error: Item 3 failed\n(pass) retries [1ms]\nerror: no ledger\n(fail) closes [1ms]",
        "PASS a.test.js\n  error: Item 3 failed\nFAIL b.test.js\n  Error: no ledger",
        "error: Item 3 failed\n--- PASS: TestA\n--- FAIL: TestB\n    b_test.go:9: no ledger\n--- PASS: TestC",
        "stderr | a.test.ts\nerror: Item 3 failed\n⎯⎯⎯ Failed Tests 1 ⎯⎯⎯\nError: no ledger",
    ],
)
def test_what_a_passing_test_logged_is_not_taken_for_the_error(log):
    relevant = blame.relevant_output(log, parse("make test"))
    assert "no ledger" in relevant
    assert "Item 3" not in relevant


def test_a_change_of_folder_ends_with_its_subshell():
    assert [part.folder for part in parse("cd apps && (cd web && make); make")] == ["", "apps", "apps/web", "apps"]
