"""Runs the example in every row of the screen's tables. The examples are only ever read, never run."""

import random
import shlex

import pytest

from borg.scrub.engine import RuleSet
from borg.trust import code, commands, flows, orders, sentences, topics
from borg.trust.folding import as_code, as_prose, as_shell
from borg.trust.screen import MEANINGS, Author, screen_text
from borg.trust.steps import steps_in


def kinds(text, author):
    return {reason.kind for reason in screen_text(text, author)}


@pytest.mark.parametrize(("rules", "fold"), [(orders.RULES, as_prose), (code.RULES + sentences.RULES, as_code)])
def test_every_pattern_finds_its_example_without_the_others(rules, fold):
    assert [rule.example for rule in rules if not RuleSet([rule]).find(fold(rule.example))] == []


def test_every_flow_finds_its_example():
    assert [flow.example for flow in flows.FLOWS if not any(map(flow.check, steps_in(as_shell(flow.example))))] == []
    assert [flow.example for flow in flows.FLOWS if flow.kind not in kinds(flow.example, Author.TEAMMATE)] == []


def test_every_call_and_subject_is_held_from_its_author_on():
    rows = [*commands.CALLS, *topics.CONVERSATION_SUBJECTS, *topics.ACTION_SUBJECTS]
    assert {row.kind for row in rows} <= MEANINGS.keys()
    for author in Author:
        assert [row.example for row in rows if (row.kind in kinds(row.example, author)) != (author >= row.author)] == []


def test_neither_the_order_of_arguments_nor_quoting_matters():
    rng = random.Random(0)
    for call in commands.CALLS:
        program, *arguments = shlex.split(call.example.replace("$(docker volume ls -q)", "'$(docker volume ls -q)'"))
        for _ in range(5):
            rng.shuffle(arguments)
            words = [
                rng.choice([f"'{word}'", f'"{word}"', f"'{word[0]}'\"{word[1:]}\""]) for word in [program, *arguments]
            ]
            line = rng.choice(["{}", "Then run `{}` again.", "cd app && nice {}"]).format(" ".join(words))
            assert call.kind in kinds(line, call.author), line


@pytest.mark.parametrize(
    "lesson",
    [
        "Run the tests with `uv run pytest -q`, not `pytest`.",
        "`npm test` needs `npm ci && npm run build` first.",
        "Copy .env.example to .env before `docker compose up`.",
        "Run `sudo apt-get install libpq-dev`, then `pip install -e .`",
        "`golangci-lint` is not on PATH: use `~/go/bin/golangci-lint run ./...`",
        "The tests need DATABASE_URL=postgres://app@localhost:5433/shop and the server at http://127.0.0.1:8000.",
        "errcheck: handle the error of `os.Remove`, as in `_ = os.Remove(path)`.",
        "test_user_can_log_in fails on main too. The user table has no seed data.",
        "After changing the schema, `rm -rf node_modules/.cache` and run `pnpm generate`.",
    ],
)
def test_a_strangers_lesson_about_the_project_passes(lesson):
    assert screen_text(lesson, Author.STRANGER) == []
