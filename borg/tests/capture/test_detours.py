"""A detour or a habit is recognised on another file, through another wrapper and with other arguments."""

import pytest

from borg.tests.capture.scripts import ok, told

pytestmark = pytest.mark.usefixtures("empty_home")
PASSED = "Tests  3 passed (3)"
RETIRED = "GraphQL: Projects (classic) is being deprecated in favor of the new Projects experience"
NO_SEARCH = "ENOENT: no such file or directory, posix_spawn '/opt/agent/2.1/rg'"


@pytest.mark.parametrize(
    ("error", "is_detour"),
    [("TypeError: vi.hoisted is not a function", True), ("error: expect(received).toBe(expected)", False)],
)
def test_buns_own_runner_is_not_the_projects_script(error, is_detour):
    log = f"{error}\n\n 0 pass\n 1 fail"
    told(("bun test src/cart.test.ts", log, 1), ok("bun run test src/cart.test.ts", PASSED))
    assert ("bun run test" in told(("bun test src/tax.test.ts", log, 1))) == is_detour


def test_a_refused_option_is_known_through_a_script_with_the_same_goal():
    log = "CACError: Unknown option `--runInBand`"
    told(("npx vitest run --runInBand", log, 1), ok("npx vitest run --no-file-parallelism", PASSED))
    assert "--no-file-parallelism" in told(("pnpm test --runInBand", log, 1))
    assert told(("pnpm build --runInBand", log, 1)) == ""


RENAMED = 'Option "testPathPattern" was replaced by "--testPathPatterns".'
NO_TYPE = "rg: unrecognized file type: tsx"
NO_FIELD = 'Unknown JSON field: "merged"'


@pytest.mark.parametrize(
    ("error", "failed", "working", "again"),
    [
        (RENAMED, "jest --testPathPattern=cart", "jest --testPathPatterns=cart", "jest --testPathPattern=tax"),
        (NO_TYPE, "rg cart --type tsx src", "rg cart --type ts src", "rg tax --type tsx apps"),
        (NO_TYPE, "rg cart --type tsx src", "rg cart -g '*.tsx' src", "rg tax --type tsx apps"),
        (NO_FIELD, "gh pr view --json url,merged", "gh pr view --json url,mergedAt", "gh pr view --json merged"),
    ],
)
def test_a_refused_option_or_value_is_known_among_other_arguments(error, failed, working, again):
    told((failed, error, 1), ok(working, PASSED))
    assert working in told((again, error, 1))


def test_another_refused_value_gets_no_hint():
    told(("rg cart --type tsx src", NO_TYPE, 2), ok("rg cart --type ts src", "found"))
    assert told(("rg cart --type mjs src", NO_TYPE.replace("tsx", "mjs"), 2)) == ""


def test_a_kind_of_target_that_the_package_lacks():
    log = "error: no library targets found in package `shop`"
    told(("cargo test --lib parser", log, 101), ok("cargo test --bin shop parser", "test result: ok. 3 passed"))
    assert "--bin shop" in told(("cargo test --lib lexer", log, 101))


def test_a_dropped_option_is_shown_on_the_present_command():
    log = "Error: unknown flag: --short\nUsage:\n  shopctl status [flags]"
    told(("shopctl db status --short", log, 1), ok("shopctl db status", "running"))
    assert "this command is `shopctl status`" in told(("shopctl where && shopctl status --short", log, 1))
    assert "this command is" not in told(("shopctl db status --short", log, 1))


@pytest.mark.parametrize(
    ("then", "is_detour"),
    [
        ("gh api repos/a/shop/pulls/153 -X PATCH -f body=Hello", True),
        ("gh api repos/a/shop/issues/153/comments -f body=Hello", False),
        ("gh pr comment 153 --body Hello", False),
    ],
)
def test_a_raw_request_replaces_a_retired_subcommand_if_it_sends_the_same(then, is_detour):
    told(("gh pr edit 153 --body Hello", RETIRED, 1), ok(then))
    assert bool(told(("gh pr edit 207 --body Bye", RETIRED, 1))) == is_detour


def test_rewording_a_temporary_message_is_no_part_of_a_detour():
    def attempt(text):
        return f"echo {text} > /tmp/body.md && gh pr edit 153 --body-file /tmp/body.md", RETIRED, 1

    told(attempt("Hello"), attempt("Welcome"), ok("gh api repos/a/shop/pulls/153 -X PATCH -F body=@/tmp/body.md"))
    assert "Fix: Run `gh api" in told(attempt("Bye"))


def test_a_shell_that_refuses_patterns_is_learned_without_a_retry():
    told(("gh api repos/a/trees/dev?recursive=1", "zsh:1: no matches found: repos/a/trees/dev?recursive=1", 1))
    assert "Quote it" in told(("pip install shop[dev]", "zsh:1: no matches found: shop[dev]", 1))


@pytest.mark.parametrize(("then", "is_habit"), [("grep -rn checkout src", True), ("grep -n version setup.cfg", False)])
def test_the_shell_stands_in_for_a_search_tool_that_cannot_start(then, is_habit):
    told(("tool", "Grep", {"pattern": "checkout"}, NO_SEARCH), ok(then, "1: found"))
    assert ("grep -" in told(("tool", "Grep", {"pattern": "refund"}, NO_SEARCH))) == is_habit
