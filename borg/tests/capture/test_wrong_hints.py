"""Hints that would mislead a later conversation."""

import pytest

from borg import Borg
from borg.capture.hints import MAX_LONG_BYTES, Hint, text_of
from borg.tests.capture.everyday import cured
from borg.tests.capture.scripts import edit, fails, lesson, passes, play

REFUSED = "Error: connect ECONNREFUSED 127.0.0.1:6379"


def vitest_log(error):
    return f" FAIL  src/date.test.ts > formats\n{error}\n\n      Tests  1 failed | 15 passed (16)\n"


def test_a_known_failure_does_not_excuse_another_exception(tmp_path):
    known = vitest_log("AssertionError: expected '01:00' to be '00:00'")

    def hint(log):
        with borg.conversation(project_path=tmp_path) as conversation:
            return conversation.command("pnpm test", log, 1)

    with Borg(home=tmp_path / "home") as borg:
        hint(known)
        assert "Pre-existing" in hint(known)
        assert hint(vitest_log("TypeError: fmt.toZoned is not a function")) == ""


@pytest.mark.parametrize(
    ("install", "start", "is_needed"),
    [("pnpm add -D prettier", "docker compose up -d redis", False), ("brew install redis", "redis-server &", True)],
)
def test_an_install_beside_a_started_server_counts_only_if_it_is_used(install, start, is_needed):
    fix = lesson(*cured("pnpm test", REFUSED, install, start))["approach_summary"]
    assert (f"Run `{install}`" in fix) == is_needed
    assert start.removesuffix(" &") in fix


@pytest.mark.parametrize(
    ("old", "new", "is_rewritten"),
    [("const SIZE = 265;", "const SIZE = 221;", True), ("bundle({ level: 1 })", "bundle({ level: 2 })", False)],
)
def test_a_new_value_for_a_constant_that_a_test_compares_with_is_no_fix(old, new, is_rewritten):
    steps = cured("pnpm test", "AssertionError: expected 221 to be 265", edit("test/size.spec.ts", old, new))
    assert (lesson(*steps) == "the expected output was rewritten") == is_rewritten


def test_a_recipe_is_not_given_for_a_slip_that_resembles_its_error():
    def build(message):
        package = "github.com/acme/shop/cmd/shop/cart/strategy"
        return fails("go build ./...", f"# {package}\ncmd/shop/cart/strategy/manual_commit_rows.go:7:2: {message}")

    missing = build("could not import time (no required module provides package time)")
    chain = [missing, passes("go mod tidy"), build("cgo needs gcc"), passes("apt install gcc")]
    play([*chain, passes("go build ./...")], "first")
    assert "first of 2 errors" in play([missing], "second")[0]
    assert play([build('"time" imported and not used')], "third") == []


def test_a_long_fix_gets_the_room_that_short_ones_leave():
    long = "Edit cart.py:" + "\n+ total += price" * 60
    text = text_of([Hint("a", long), Hint("b", "Run `make clean`."), Hint("c", "Run `npm ci`.")])
    assert long in text


@pytest.mark.parametrize("count", [1, 3])
def test_a_fix_that_does_not_fit_its_hint_says_where_the_rest_is(count):
    trace_id = "5e0c41d2-9b7a-4f68-8d53-54f89b8156d0"
    text = text_of([Hint(trace_id, "Edit cart.py:\n" + "+ total += price\n" * 200)] * count)
    assert text.count("(Cut short. The whole fix: borg show 5e0c41d2)") == count
    assert len(text.encode()) <= MAX_LONG_BYTES
    assert "Cut short" not in text_of([Hint(trace_id, "Run `make clean`.")] * count)
