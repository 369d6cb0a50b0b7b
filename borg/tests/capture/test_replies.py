"""Answers to Borg's question that come through the shell."""

import sqlite3
import subprocess
from contextlib import closing

import pytest

from borg.capture import replies
from borg.service.capture import live
from borg.tests.capture.scripts import (
    INSTALL,
    MISSING,
    PROJECT,
    edit,
    fails,
    hook,
    passes,
    play,
    recorded_episodes,
    stored,
    told,
)
from borg.tests.capture.test_question import ANSWER, CORRUPT, DISORDER, active_fixes, asked, edits

pytestmark = pytest.mark.usefixtures("empty_home")
UNSEEN = "gulp: the task 'bundle' is not in your gulpfile"
SECRET = "vX81kPq2-harbour"


def reply(*pairs):
    body = "".join(f"error: {error}\nfix: {fix}\n" for error, fix in pairs)
    return passes(f"true <<'borg_record'\n{body}borg_record")


def edit_steps(count, name="part"):
    return [edit(*change) for _, *change in edits(count, name)]


def question(*earlier, session="s", agent="claude-code", cwd=PROJECT):
    """The question's text, after an error that six edits cleared."""
    steps = [*earlier, fails("make", f"{CORRUPT}\nmake: *** [all] Error 1"), *edit_steps(6), passes("make")]
    return play(steps, session, agent, cwd)[-1]


def reference(*earlier, **options):
    return asked(question(*earlier, **options))[CORRUPT]


@pytest.mark.parametrize("agent", ["claude-code", "codex", "copilot", "cursor", "gemini", "opencode"])
def test_an_agent_with_only_a_shell_can_answer(agent):
    assert play([reply((reference(agent=agent), ANSWER))], "s", agent) == ["Borg has recorded 1 of 1 fixes."]
    assert "make index" in told(("make", CORRUPT, 2))
    assert told(("make", CORRUPT, 2), project="/srv/other") == ""


def test_the_command_that_is_shown_runs_nothing_of_what_the_agent_writes(tmp_path):
    form = replies.form_for(reference())
    command = form.replace("...", "Run `touch a` and $(touch b) > c")
    done = subprocess.run(["sh", "-c", command], cwd=tmp_path, capture_output=True, check=True)
    assert (done.stdout, [name for name in "abc" if (tmp_path / name).exists()]) == (b"", [])
    play([passes(command)], "s")
    assert active_fixes() == ["Run `touch a` and $(touch b) > c"]


def test_a_fix_may_have_several_lines_and_the_question_s_line_may_be_copied_whole():
    fix = "In ledger.c:\n- a()\n+ b()"
    play([reply((f"{reference()} {CORRUPT}", fix), (UNSEEN, "Export it."))], "s")
    assert sorted(active_fixes()) == ["Export it.", fix]


def test_an_error_that_capture_never_saw_is_taken_by_its_line():
    reference()
    play([reply((UNSEEN, "Export `bundle` from gulpfile.js."))], "s")
    assert "Export `bundle`" in told(("npx gulp bundle", f"Using gulpfile.js\n{UNSEEN}", 1))
    assert told(("npx gulp bundle", UNSEEN, 1), project="/srv/other") == ""


@pytest.mark.parametrize("line", ["  3:1  error  Unexpected var  no-var", "Unexpected var, use let instead  no-var"])
def test_a_linter_s_line_is_found_again_by_its_rule(line):
    reference()
    play([reply((line, "Run `npx eslint --fix .`"))], "s")
    log = "/srv/shop/till.js\n  9:4  error  Do not declare so  no-var\n\n✖ 1 problem (1 error, 0 warnings)"
    assert "enforces no-var. How it was fixed: Run `npx eslint --fix .`" in told(("npx eslint .", log, 1))


def test_a_line_replaces_the_guess_for_an_error_that_came_after_the_question():
    reference()
    play([fails("./close", DISORDER), *edit_steps(3, "journal"), passes("./close")], "s")
    assert "done together" in "".join(active_fixes())
    play([reply((DISORDER.removeprefix("error: "), "Sort the journal."))], "s")
    assert active_fixes() == ["Sort the journal."]


def test_an_answer_that_passes_over_a_later_error_discards_a_guess_and_keeps_a_plain_fix():
    known = reference(passes("npm ci"))
    plain = fails("./open", "error: old_index is unknown"), edit("ledger.c", "old_index", "index"), passes("./open")
    play([*plain, fails("./close", DISORDER), *edit_steps(3, "journal"), passes("./close")], "s")
    play([reply((known, ANSWER))], "s")
    assert sorted(active_fixes()) == ["Edit ledger.c:\n- old_index\n+ index", ANSWER]


def test_an_answer_covers_both_errors_that_the_question_lists_as_one():
    def red(name, passed):
        report = f"___ test_{name} ___\nE   assert 0 == 1\nE    +  where 0 = len({name}_rows)"
        return fails("pytest", f"{report}\n1 failed, {passed} passed in 0.1s")

    other = fails("pytest", "E   KeyError: 'sku'\n1 failed, 5 passed in 0.1s")
    steps = [passes("pip install -U quuxlib"), red("cart", 3), *edit_steps(3), other, *edit_steps(1, "sku")]
    *_, text = play([*steps, red("till", 7), *edit_steps(4, "shelf"), passes("pytest", "9 passed in 0.1s")], "s")
    assert len({record.trace_id for record in recorded_episodes() if record.error == "assert 0 == 1"} - {""}) == 2
    play([reply((asked(text)["assert 0 == 1"], ANSWER))], "s")
    assert active_fixes() == [ANSWER]


def test_nothing_is_taken_unasked():
    assert "recorded nothing" in play([reply((UNSEEN, ANSWER))], "s")[0]
    assert stored() == []


def test_a_file_that_is_written_with_such_a_text_is_no_answer():
    command = reply((reference(), ANSWER)).command
    assert play([passes(f"cat > notes.md <<'EOF'\n{command}\nEOF")], "s") == []
    assert stored() == []


def test_another_conversation_s_error_cannot_be_answered():
    other = reference(session="other")
    question()
    assert "not in this conversation" in play([reply((other, ANSWER))], "s")[0]
    assert stored() == []


def test_a_bad_answer_is_named_and_the_others_are_kept():
    (said,) = play([reply((UNSEEN, "..."), (reference(), ANSWER))], "s")
    assert said == f'Borg has recorded 1 of 2 fixes.\nNot "{UNSEEN}": it needs an error and a fix.'
    assert active_fixes() == [ANSWER]
    assert "takes 1 to 50 answers" in play([passes("true <<'borg_record'\nI fixed it.\nborg_record")], "s")[0]


def test_a_secret_that_one_answer_marks_is_taken_out_of_the_others_too():
    play(
        [reply((f"login: {SECRET} has expired", "Renew it."), (reference(), f"Run `login --password {SECRET}`."))], "s"
    )
    assert len(stored()) == 2
    assert SECRET not in str(stored())


@pytest.mark.parametrize(
    "step",
    [
        fails(f"login --password {SECRET}", f"error: {SECRET} has expired"),
        passes(f"export API_PASSWORD={SECRET}"),
        passes(f"psql postgres://app:{SECRET}@localhost/shop"),
        edit(".env", "", f"PIN={SECRET}"),
        passes("cat .env", f"PIN={SECRET}"),
        fails("./login", f"using password={SECRET}\nerror: {SECRET} has expired"),
    ],
)
def test_no_unseen_line_is_taken_once_a_step_may_have_held_a_secret(step):
    known = reference(step)
    (said,) = play([reply((f"error: {SECRET} has expired", "Renew it."), (known, ANSWER))], "s")
    assert "1 of 2" in said
    assert SECRET not in str(stored())


def test_beside_a_secret_a_line_still_finds_an_error_that_capture_saw_and_only_capture_s_text_is_stored():
    reference(passes(f"export API_PASSWORD={SECRET}"))
    play([fails("./close", DISORDER), *edit_steps(3, "journal"), passes("./close")], "s")
    assert "1 of 1" in play([reply((f"{SECRET}: {DISORDER}", "Sort the journal."))], "s")[0]
    assert active_fixes() == ["Sort the journal."]
    assert SECRET not in str(stored())


def test_an_answer_that_names_an_ignored_file_is_not_taken(tmp_path):
    (tmp_path / ".borgignore").write_text("payroll.csv\n")
    (said,) = play([reply((reference(cwd=tmp_path), "Add Ada's row to payroll.csv."))], "s", cwd=tmp_path)
    assert "0 of 1" in said
    assert stored() == []


def test_answers_go_when_the_conversation_turns_private_and_none_is_taken_later():
    step = reply((reference(), ANSWER), (UNSEEN, "Export it."))
    play([step], "s")
    assert len(active_fixes()) == 2
    prompt = {"hook_event_name": "UserPromptSubmit", "session_id": "s", "cwd": PROJECT, "prompt": "#private"}
    hook("claude-code", prompt)
    play([step], "s")
    assert stored() == []


@pytest.mark.parametrize("rules", ["*", "payroll.csv"])
def test_no_line_is_taken_once_a_borgignore_was_met_in_any_folder(tmp_path, rules):
    (tmp_path / ".borgignore").write_text(rules)
    private = "ValueError: bad row 'Ada Quill,91000'"
    play([fails("./pay payroll.csv", private, cwd=str(tmp_path))], "s", cwd=tmp_path)
    reference()
    assert "0 of 1" in play([reply((private, "Strip the comma."))], "s")[0]
    assert stored() == []


def test_an_answer_is_not_taken_where_its_project_s_borgignore_cannot_be_read(tmp_path):
    (tmp_path / ".borgignore").write_text("payroll.csv\n")
    assert "0 of 1" in play([reply((reference(cwd=tmp_path), "Add Ada's row to payroll.csv."))], "s")[0]
    assert stored() == []


def test_a_line_is_not_taken_for_a_longer_error_that_starts_the_same():
    short, long = (f"ImportError: cannot import name Mapping{ending}" for ending in ("", "Proxy"))
    reference()
    play([reply((long, "Use types."), (short, "Use collections.abc."))], "s")
    assert sorted(active_fixes()) == ["Use collections.abc.", "Use types."]


def test_a_line_does_not_take_a_general_fix_from_other_projects():
    reference(*INSTALL)
    play([reply((MISSING.rpartition("\n")[2], "I installed it."))], "s")
    assert "pip install quuxlib" in told(("python app.py", MISSING, 1), project="/srv/other")


def test_one_word_is_not_taken_for_an_error_nor_any_last_word_for_a_rule():
    reference()
    (said,) = play([reply(("KeyError", "Add the key."), ("npm ERR! Missing script:  build-prod", "Add it."))], "s")
    assert "whole line" in said
    assert active_fixes() == ["Add it."]


def test_a_fix_that_may_have_been_cut_at_a_line_of_its_own_is_not_stored():
    (said,) = play([reply((reference(), "Add the include, or gcc says\nerror: unknown type"))], "s")
    assert "recorded nothing" in said
    assert stored() == []


def test_two_answers_for_one_error_are_one_fix():
    known = reference()
    play([reply((known, "Add the include."), (known, "Rename the call."))], "s")
    assert active_fixes() == ["Add the include.\nRename the call."]


@pytest.mark.parametrize("line_end", ["\r\n", " \n"])
def test_the_commands_after_an_answer_are_no_part_of_it(line_end):
    command = f"{reply((f'`{reference()}`', ANSWER)).command}\ngit push\n"
    play([passes(command.replace("\n", line_end))], "s")
    assert active_fixes() == [ANSWER]


def test_an_agent_is_told_when_the_store_was_busy(empty_home, monkeypatch):
    monkeypatch.setattr(live, "LOCK_TIMEOUT", 0.01)
    known = reference()
    with closing(sqlite3.connect(empty_home / "borg.db")) as writer:
        writer.execute("BEGIN IMMEDIATE")
        assert "sent again" in play([reply((known, ANSWER))], "s")[0]
    assert "1 of 1" in play([reply((known, ANSWER))], "s")[0]


def test_an_answer_is_for_the_project_that_it_is_sent_from():
    reference()
    for project in (PROJECT, "/srv/other"):
        play([fails("./close", DISORDER), *edit_steps(3, "journal"), passes("./close")], "s", cwd=project)
    play([reply((DISORDER, "Sort the journal."))], "s", cwd="/srv/other")
    assert "Sort the journal." in told(("./close", DISORDER, 1), project="/srv/other")
    assert "journal0.c" in told(("./close", DISORDER, 1))


def test_two_findings_of_one_rule_keep_both_their_fixes():
    reference()
    lines = [f"cart.py:{number}:1: E305 expected 2 blank lines" for number in (21, 150)]
    play([reply((lines[0], "Add a line above the data."), (lines[1], "Add a line above main."))], "s")
    assert active_fixes() == [
        "This project's linter enforces E305. How it was fixed: Add a line above the data.\nAdd a line above main."
    ]


def test_a_weak_guess_about_the_agent_s_own_later_work_does_not_outlast_an_answer():
    asked_for = reference()
    later = [fails("npm test", DISORDER), edit("a.json", "a", "b"), edit("b.json", "c", "d"), passes("npm test")]
    play([edit("main.c", "a()", "b()"), *later], "s")
    assert "done together" in "".join(active_fixes())
    play([reply((asked_for, ANSWER))], "s")
    assert active_fixes() == [ANSWER]


def test_errors_in_a_row_share_the_fix_below_them():
    answers = f"error: {reference()}\nerror: {UNSEEN}\nfix: {ANSWER}"
    assert "2 of 2" in play([passes(f"true <<'borg_record'\n{answers}\nborg_record")], "s")[0]
    assert active_fixes() == [ANSWER, ANSWER]
