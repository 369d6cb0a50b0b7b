"""The one question of a conversation, about errors whose fix the rules cannot tell, and what an answer does."""

import re

import pytest

from borg import Borg, InvalidInput
from borg.tests.capture.scripts import (
    MISSING,
    PROJECT,
    edit,
    fails,
    hook,
    ok,
    passes,
    payload,
    play,
    recorded_episodes,
    told,
)

pytestmark = pytest.mark.usefixtures("empty_home")
CORRUPT = "error: the ledger index is corrupt"
DISORDER = "error: the journal is out of order"
INSTALL = ok("npm ci")
ANSWER = "Rebuild it with `make index`."


def edits(count, name="part"):
    return [("edit", f"{name}{n}.c", "a()", f"b{n}()") for n in range(count)]


def costly(error, command="./close"):
    """Six edits, too many for the rules to guess from."""
    return (command, error, 1), *edits(6), ok(command)


def guessed(error, name="part"):
    """Three edits, which are stored as done together."""
    return ("./close", error, 1), *edits(3, name), ok("ls"), ok("./close")


def asked(text):
    """The reference of each error in the question, by its headline."""
    return {headline: reference for reference, headline in re.findall(r"(?m)^(episode:\w+) (.*)", text)}


def answer(reference, fix=ANSWER):
    with Borg() as borg:
        return borg.record(reference, fix)


def active_fixes():
    with Borg() as borg:
        traces = list(borg.export())
    return [trace["approach_summary"] for trace in traces if trace["borg"].get("status", "active") == "active"]


def test_the_agent_is_asked_once_and_need_not_repeat_the_error():
    references = asked(told(*costly(CORRUPT), *costly(DISORDER)))
    assert list(references) == [CORRUPT]
    answer(references[CORRUPT])
    assert "make index" in told(("./close", CORRUPT, 1))
    assert told(("./close", CORRUPT, 1), project="/srv/other") == ""
    assert [record.rejection for record in recorded_episodes() if record.trace_id] == [""]


def test_an_unknown_reference_is_refused():
    with pytest.raises(InvalidInput, match="not known here"):
        answer("episode:0123456789abcdef")


def test_one_question_covers_all_errors_and_waits_until_none_is_in_hand():
    work = [("make", CORRUPT, 2), ("npm test", DISORDER, 1), *edits(6), ("npm test", DISORDER, 1), ok("make")]
    assert told(*work) == ""
    assert set(asked(told(*work, *edits(6, "other"), ok("npm test")))) == {CORRUPT, DISORDER}


def test_an_answer_replaces_the_guess_and_outlasts_later_guesses():
    references = asked(told(INSTALL, *guessed(CORRUPT)))
    assert "done together" in "".join(active_fixes())
    answer(references[CORRUPT])
    later = told(INSTALL, *guessed(CORRUPT, "other"))
    assert "make index" in later
    assert not asked(later)
    assert active_fixes() == [ANSWER]


def test_a_guess_that_an_answering_agent_passes_over_is_no_longer_served():
    work = [INSTALL, ("make", CORRUPT, 2), ("npm test", DISORDER, 1), *edits(3), ok("make && npm test")]
    references = asked(told(*work))
    assert len(active_fixes()) == 3  # one for each error, and a recipe
    answer(references[CORRUPT])
    assert active_fixes() == [ANSWER]
    answer(references[DISORDER], "Sort the journal.")
    assert sorted(active_fixes()) == [ANSWER, "Sort the journal."]


def test_answers_make_a_recipe_in_the_order_in_which_the_errors_appeared():
    third = "error: the seal is missing from the archive"
    work = [("python app.py", MISSING, 1), ok("pip install quuxlib"), ok("python app.py"), ("make", CORRUPT, 2)]
    work += [("npm test", DISORDER, 1), ("./close", third, 1), *edits(3), ok("make && npm test && ./close")]
    references = asked(told(*work))
    for error, fix in [(third, "Seal it."), (CORRUPT, "Delete it."), (DISORDER, "Sort it."), (CORRUPT, ANSWER)]:
        answer(references[error], fix)
    steps = told(("python app.py", MISSING, 1)).split("\n")[1:]
    assert steps == [
        "Fix: Run `pip install quuxlib`.",
        "Checked with: python app.py",
        f'That run then met "{CORRUPT}". Fix: {ANSWER}',
        f'That run then met "{DISORDER}". Fix: Sort it.',
        f'That run then met "{third}". Fix: Seal it.',
    ]
    assert len(active_fixes()) == 4


def answer_two(first, second):
    work = [INSTALL, ("make", CORRUPT, 2), ("npm test", DISORDER, 1), *edits(3), ok("make && npm test")]
    references = asked(told(*work))
    return answer(references[CORRUPT], first), answer(references[DISORDER], second)


def test_a_later_step_is_given_whole_or_not_at_all():
    answer_two(ANSWER, "Sort it. " * 250 + "Then run `rm -rf build/journal`.")
    assert "Sort it." not in told(("make", CORRUPT, 2))


def test_to_take_a_later_step_first_is_no_vote_against_the_first():
    answer_two("Run `npm i ledger-index`.", "Run `npm i journal-sort`.")
    for _ in range(3):
        assert "journal-sort" in told(("make", CORRUPT, 2), ok("npm i journal-sort"), ("make", CORRUPT, 2))


@pytest.mark.parametrize("withdraw", ["forget", "supersede", "rate down"])
def test_a_recipe_does_not_repeat_an_answer_that_no_longer_stands(withdraw):
    _, wrong = answer_two(ANSWER, "Burn the journal.")
    assert "Burn" in told(("make", CORRUPT, 2))
    with Borg() as borg:
        if withdraw == "forget":
            borg.forget(wrong.id)
        elif withdraw == "supersede":
            borg.record(DISORDER, "Sort the journal.", supersedes=wrong.id)
        else:
            borg.rate(False, trace_id=wrong.id)
    hint = told(("make", CORRUPT, 2))
    assert "make index" in hint
    assert "Burn" not in hint


def test_code_that_was_edited_for_an_upgrade_does_not_keep_the_question_away():
    ahead = ("edit", "main.js", "a()", "b()")
    assert not asked(told(ok("npm i left-pad dayjs"), ahead, *costly(CORRUPT, "npm test")))
    assert asked(told(ok("python -m venv .venv && pip install -e ."), ahead, *costly(DISORDER, "npm test")))
    assert asked(told(ok("npm i left-pad@2 dayjs@latest"), ahead, *costly(CORRUPT, "npm test")))


def test_in_a_set_up_one_error_in_doubt_is_worth_the_question():
    assert not asked(told(INSTALL, ("npm test", CORRUPT, 1), *edits(2), ok("npm test")))
    assert asked(told(ok("python -m venv .venv"), ("npm test", DISORDER, 1), *edits(2), ok("npm test")))


def test_in_a_set_up_a_program_of_any_name_is_the_project_s():
    work = ("shopcheck all", CORRUPT, 1), *edits(6), ok("shopcheck all")
    assert not asked(told(INSTALL, *work))
    assert asked(told(ok("python -m venv .venv"), *work))


def test_to_give_several_packages_new_versions_in_a_manifest_is_a_set_up():
    upgrade = ("edit", "package.json", '"jest": "^21.0.0",\n"chai": "^3.0.0"', '"jest": "^30.0.0",\n"chai": "^5.0.0"')
    ahead = ("edit", "main.js", "a()", "b()")
    assert asked(told(upgrade, ahead, *costly(CORRUPT, "npm test")))
    assert asked(told(ok("npm pkg set dependencies.a=^8.5.0 dependencies.b=^3.0.0"), ahead, *costly(DISORDER)))


def test_a_set_up_is_asked_at_its_first_pass_though_something_else_fails():
    both = ("npm test; ./audit", f"3 passing\n{DISORDER}", 1)
    assert list(asked(told(ok("python -m venv .venv"), ("npm test", CORRUPT, 1), *edits(2), both))) == [CORRUPT]


def test_a_set_up_is_asked_when_another_form_of_its_build_passes():
    broken = ("cc -o shop cart.c", "cart.c:3:1: error: expected a type", 1)
    assert asked(told(broken, *edits(2), ok("cc -o shop cart.c $FLAGS")))


def test_many_errors_that_went_out_of_sight_are_asked_about_with_no_pass():
    errors = [f"cart.c:3:1: error: {what} is wrong" for what in ("a cast", "a label", "a case", "a loop", "a jump")]
    other = ("cc -c till.c", "till.c:1:1: error: expected a type", 1)
    assert not asked(told(("cc -c cart.c", "\n".join(errors), 1), *edits(2), other))
    errors.append("cart.c:9:1: error: a macro is wrong")
    assert list(asked(told(("cc -c cart.c", "\n".join(errors), 1), *edits(2), other))) == errors


def test_a_project_that_does_not_compile_as_it_was_found_is_being_set_up():
    work = ("make test", "cart.c:3:1: error: expected a type", 2), *edits(2), ok("make test")
    assert not asked(told(("edit", "main.c", "a()", "b()"), *work))
    assert asked(told(*work, project="/srv/till"))


def test_a_scratch_file_that_does_not_compile_makes_no_set_up():
    probe = ("gcc /tmp/t.c", "/tmp/t.c:1:12: error: expected a type", 1)
    assert not asked(told(probe, ok("gcc /tmp/t.c"), ("edit", "main.js", "a()", "b()"), *costly(CORRUPT, "npm test")))


def test_a_few_edits_to_the_agent_s_own_code_are_not_asked_about_even_in_a_set_up():
    own = ("edit", "main.js", "a()", "b()")
    assert not asked(told(ok("python -m venv .venv"), own, ("npm test", CORRUPT, 1), *edits(2), ok("npm test")))


def test_an_answer_that_names_an_ignored_file_is_refused(tmp_path):
    (tmp_path / ".borgignore").write_text("payroll.csv\n")
    reference = asked(told(*costly(CORRUPT), project=tmp_path))[CORRUPT]
    with Borg() as borg, pytest.raises(InvalidInput, match="borgignore"):
        borg.record(reference, "Add Ada's row to payroll.csv.", project_path=tmp_path)
    assert active_fixes() == []


def test_of_two_answers_for_one_compiler_message_the_one_for_this_file_is_hinted():
    def error(path):
        return f"{path}:9:4: error: comparison of integer expressions of different signedness [-Werror=sign-compare]"

    with Borg() as borg:
        for path in ("cart.c", "till.c", "shelf.c"):
            borg.record(error(path), f"Make the index in {path} unsigned.")
    assert all(f"index in {path}" in told(("make", error(path), 2)) for path in ("cart.c", "till.c", "shelf.c"))


def test_a_chain_of_three_plain_fixes_is_asked_about_and_one_of_two_is_not():
    def plain(name):
        error = f"error: {name}_index is unknown"
        return ("make", error, 2), ("edit", "ledger.c", f"{name}_index", name), ok("make")

    assert not asked(told(*plain("one"), *plain("two")))
    assert len(asked(told(*plain("old"), *plain("new"), *plain("last")))) == 3


def test_the_answer_for_a_linter_s_finding_is_found_by_its_rule():
    def finding(path, name):
        return "ruff check .", f"{path}:3:1: UP006 Use `{name}` for type annotation\nFound 1 error.", 1

    work = [ok("pip install -U ruff"), finding("cart.py", "list"), *edits(6), ok("ruff check .", "All checks passed!")]
    (reference,) = asked(told(*work)).values()
    answer(reference, "Run `pyupgrade`.")
    assert "enforces UP006. How it was fixed: Run `pyupgrade`." in told(finding("till.py", "dict"))


def test_a_check_that_is_left_failing_does_not_put_the_question_off_for_ever():
    both = (
        "pytest -q; mypy .",
        "3 passed in 0.1s\nshop.py:3: error: Name 'x' is not defined\nFound 1 error in 1 file",
        1,
    )
    work = [("pytest -q", "E   ImportError: no ledger\n1 error in 0.1s", 1), *edits(6), both]
    assert not asked(told(*work))
    assert list(asked(told(*work, both))) == ["ImportError: no ledger"]


def test_a_second_answer_corrects_the_first():
    reference = asked(told(*costly(CORRUPT)))[CORRUPT]
    answer(reference, "Delete the ledger.")
    answer(reference)
    answer(reference)
    assert active_fixes() == [ANSWER]


def test_a_fix_whose_pass_was_not_recognised_is_asked_for_and_the_reference_outlives_the_conversation():
    text = told(("make", CORRUPT, 2), *edits(6), ok("npm test", "3 passing"))
    answer(asked(text)[CORRUPT])
    assert active_fixes() == [ANSWER]


def test_the_rules_add_no_second_trace_when_the_pass_follows_the_answer():
    with Borg() as borg, borg.conversation(project_path=PROJECT) as conversation:
        conversation.command("make", CORRUPT, 2)
        for _, *change in edits(3):
            conversation.edit(*change)
            conversation.edit(change[0], "c()", "d()")
        answer(asked(conversation.command("npm test", "3 passing", 0))[CORRUPT])
        conversation.command("make", "", 0)
    assert active_fixes() == [ANSWER]


@pytest.mark.parametrize(
    "calls",
    [
        pytest.param([INSTALL, ("./close", CORRUPT, 1), *edits(2), ok("./close")], id="cheap"),
        pytest.param([INSTALL, ("edit", "main.c", "a()", "b()"), *costly(CORRUPT)], id="the work in hand"),
        pytest.param([("make", CORRUPT, 2), *[ok("ls")] * 6, ok("npm test", "3 passing")], id="nothing was changed"),
        pytest.param(costly("E   assert 3 == 4\n1 failed in 0.1s", "pytest"), id="a verdict, and no upgrade"),
        pytest.param(
            [
                ok("pip install -U quuxlib"),
                ("pytest", "E   assert 3 == 4\n1 failed in 0.1s", 1),
                *edits(6),
                ("edit", "tests/test_cart.py", "assert total() == 4", "assert total() == 3"),
                ok("pytest"),
            ],
            id="nothing but a rewritten expectation",
        ),
        *(
            pytest.param([first, ("edit", "main.js", "a()", "b()"), *costly(CORRUPT, "npm test")], id=name)
            for name, first in {
                "one more package": ("edit", "package.json", '"a": "^1.0.0"', '"a": "^1.0.0",\n"b": "^3.0.0"'),
                "another tool's create": ok("tracker create 'Fix the cart'"),
                "one new version": ok("sed -i 's/flask==2.0/flask==2.1/' requirements.txt"),
            }.items()
        ),
        pytest.param(guessed(CORRUPT), id="a guess in everyday work"),
        pytest.param(
            [
                INSTALL,
                ("./close", "error: no_index is unknown", 1),
                *edits(6),
                ("edit", "x.c", "no_index", "b"),
                ok("./close"),
            ],
            id="the error names its fix",
        ),
    ],
)
def test_nothing_is_asked(calls):
    assert not asked(told(*calls))


def test_the_question_can_be_turned_off(empty_home):
    (empty_home / "config.toml").write_text("[hooks]\nask_for_fixes = false")
    assert told(*costly(CORRUPT)) == ""
    assert [record.excerpt for record in recorded_episodes()] == [""]


@pytest.mark.parametrize("times", [1, 2])
def test_an_answer_goes_when_its_conversation_turns_private(times):
    steps = [fails("./close", CORRUPT), *(edit(*change) for _, *change in edits(6)), passes("./close")]
    (question,) = play(steps, "s")
    for _ in range(times):
        answer(asked(question)[CORRUPT])
    prompt = {"hook_event_name": "UserPromptSubmit", "session_id": "s", "cwd": PROJECT, "prompt": "#private"}
    hook("claude-code", prompt)
    assert active_fixes() == []


def test_a_parent_is_not_asked_about_its_subagents_work():
    play([fails("make", DISORDER)], "s")
    for step in [fails("./close", CORRUPT), *(edit(*change) for _, *change in edits(2)), passes("./close")]:
        assert hook("claude-code", payload("claude-code", step, "s") | {"agent_id": "helper"}) is None
    (question,) = play([*(edit(*change) for _, *change in edits(6, "other")), passes("make")], "s")
    assert list(asked(question)) == [DISORDER]


def test_a_later_recipe_has_the_answer_in_place_of_a_guess():
    answer(asked(told(*costly(CORRUPT, "make")))[CORRUPT])
    second = ("npm test", DISORDER, 1), *edits(1, "journal"), ok("npm test")
    told(INSTALL, ("make", CORRUPT, 2), *edits(3, "wrong"), ok("make"), *second)
    hint = told(("make", CORRUPT, 2))
    assert "journal0.c" in hint
    assert "make index" in hint
    assert "wrong0.c" not in hint


def test_an_answer_that_was_seen_to_fail_does_not_keep_other_fixes_out():
    saved = answer(asked(told(*costly(CORRUPT)))[CORRUPT])
    with Borg() as borg:
        borg.rate(False, trace_id=saved.id)
    assert asked(told(INSTALL, *guessed(CORRUPT)))


def test_a_guess_that_someone_found_helpful_outlasts_an_answer():
    work = [INSTALL, ("make", CORRUPT, 2), ("npm test", DISORDER, 1), *edits(3), ok("make && npm test")]
    references = asked(told(*work))
    (guess,) = (record.trace_id for record in recorded_episodes() if record.error == DISORDER)
    with Borg() as borg:
        borg.rate(True, trace_id=guess)
    answer(references[CORRUPT])
    assert "done together" in told(("npm test", DISORDER, 1))
