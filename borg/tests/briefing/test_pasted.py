"""An error that is pasted into a prompt."""

import pytest

from borg.service.capture.pasted import error_in
from borg.store import usage
from borg.tests.briefing.projects import GENERATE, LEDGER, NO_PYTEST, SET_UP
from borg.tests.helpers import YAML_ERROR, bytes_under


@pytest.mark.parametrize(
    "prompt",
    [
        LEDGER,
        f"The zebrawood job broke again, please look:\n\n{LEDGER}\n\nThanks!",
        f"The zebrawood job says `{LEDGER}`. Why?",
        f"The zebrawood job:\n```\n$ make close-books\n{LEDGER}\n```\nand this is my code:\n```py\nclose()\n```",
        f"I get {LEDGER} when I run the zebrawood job",
    ],
)
def test_it_is_answered_and_nothing_of_the_prompt_is_kept(shop, owner, home, prompt):
    shop.converse(SET_UP)
    lookups = usage.count_lookups(owner.open().database)
    assert GENERATE in shop.tell("UserPromptSubmit", "one", prompt=prompt)
    assert shop.tell("UserPromptSubmit", prompt="ZebrawoodError: the shelf is too short") == ""
    assert b"zebrawood" not in bytes_under(home) and usage.count_lookups(owner.open().database) == lookups


def test_a_detour_is_found_without_the_command(shop):
    shop.converse(NO_PYTEST)
    assert "uv run pytest" in shop.tell("UserPromptSubmit", prompt="Why this?\nzsh: command not found: pytest")


@pytest.mark.parametrize(
    "prompt",
    ["Carry on.", "Improve the error handling: no test may fail.", "Raise a ValueError if the file is not found", ""],
)
def test_talk_about_errors_is_not_looked_up(prompt):
    assert error_in(prompt) == ""


@pytest.mark.parametrize(
    "error",
    [
        YAML_ERROR,
        "src/cart.ts(3,7): error TS2307: Cannot find module './tax'",
        "npm error code ERESOLVE",
        "zsh: command not found: pnpm",
        "error[E0432]: unresolved import `serde`",
        "fatal: refusing to merge unrelated histories",
        " ERR_PNPM_OUTDATED_LOCKFILE  Cannot install with frozen-lockfile",
    ],
)
def test_what_programs_print_is(error):
    assert error in error_in(f"Help:\n{error}")
