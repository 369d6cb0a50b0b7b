"""Correcting and listing from the terminal, and the line that a person sees for a hint."""

import io
import json
import shlex
import sys

import pytest

from borg.capture import hints
from borg.cli import edit_form, main
from borg.service.admin.editing import editable_values
from borg.service.team.settings import set_repository
from borg.tests.capture.scripts import INSTALL, MISSING, PROJECT, hook, play
from borg.tests.helpers import YAML_ERROR, YAML_FIX, trace
from borg.tests.web.examples import OLD_FIX, open_conflict

LOCK_ERROR = "LockfileError: shop.lock was written by a newer resolver"


@pytest.fixture
def cli(session, capsys, tmp_path, monkeypatch):
    """Runs a command in this process, in the folder "shop", and returns all that it printed."""
    for name in ("shop", "blog"):
        (tmp_path / name / ".git").mkdir(parents=True)
    monkeypatch.chdir(tmp_path / "shop")

    def run(*arguments, status=0):
        with pytest.raises(SystemExit) as ended:
            main(list(arguments))
        printed = "".join(capsys.readouterr())
        assert ended.value.code == status, printed
        return printed

    return run


def editor_replacing(old, new):
    script = (
        f"import sys, pathlib; p = pathlib.Path(sys.argv[1]); p.write_text(p.read_text().replace({old!r}, {new!r}))"
    )
    return shlex.join([sys.executable, "-c", script])


def test_edit_changes_what_its_flags_name(cli, session):
    session.save_trace(trace(fix="pip install yaml", root_cause="Unknown", dead_ends=["reboot"]))
    printed = cli("edit", "t-1", "--fix", YAML_FIX, "--dead-end", "pip install yaml", "--reach", "project")
    assert "The old fix keeps its votes" in printed and "Earlier fix pip install yaml" in cli("timeline", "t-1")
    edited = session.get("t-1")
    assert (edited["fix"], edited["dead_ends"]) == (YAML_FIX, ["reboot", "pip install yaml"])
    assert (edited["root_cause"], edited["borg"]["project"]["name"]) == ("Unknown", "shop")
    assert "told not to try it" in cli("edit", "t-1", "--outcome", "failure")
    assert "Nothing was changed" in cli("edit", "t-1", "--outcome", "failure")
    cli("edit", "t-1", "--drop-history")
    assert "Earlier fix" not in cli("timeline", "t-1")


def test_edit_opens_an_editor(cli, session, monkeypatch):
    session.save_trace(trace(root_cause="Two lines\n=== Fix ===\n"))
    monkeypatch.delenv("VISUAL", raising=False)
    monkeypatch.setenv("EDITOR", editor_replacing(YAML_FIX, "uv add pyyaml\nuv sync"))
    cli("edit", "t-1")
    edited = session.get("t-1")
    assert (edited["fix"], edited["root_cause"]) == ("uv add pyyaml\nuv sync", "Two lines\n=== Fix ===\n")
    monkeypatch.setenv("EDITOR", editor_replacing("=== Check ===", "=== Chek ==="))
    assert "'Chek' is unknown" in cli("edit", "t-1", status=1)
    monkeypatch.setenv("EDITOR", "false")
    assert "nothing was changed" in cli("edit", "t-1", status=1)


def test_the_editors_text_reads_the_same_with_windows_line_ends():
    values = editable_values(trace(dead_ends=["one\ntwo", "three"]))
    assert edit_form.read(edit_form.write(YAML_ERROR, values).replace("\n", "\r\n")) == values


def test_record_takes_the_last_error_of_this_project(cli):
    assert "no error in this project" in cli("record", "--last", "--fix", YAML_FIX, status=1)
    cli("observe", YAML_ERROR)
    cli("observe", LOCK_ERROR, "--project", "../blog")
    assert "for: ModuleNotFoundError" in cli("record", "--last", "--fix", YAML_FIX)
    assert YAML_FIX in cli("observe", YAML_ERROR)
    assert "--error" in cli("record", "--fix", YAML_FIX, status=2)


def test_supersedes_needs_no_error_and_undo_brings_the_old_trace_back(cli, session):
    session.save_trace(trace(fix="pip install yaml"))
    assert "replacement: t-1" in cli("record", "--supersedes", "t-1", "--fix", YAML_FIX)
    assert [result.fix for result in session.lookup(YAML_ERROR).results] == [YAML_FIX]
    assert "t-1 is active" in cli("undo", "t-1")


def test_merging_a_private_trace_into_a_shared_one_asks_first(cli, session, tmp_path, monkeypatch):
    conflict = open_conflict(session.home.path)
    set_repository(session.open(), str(tmp_path / "team.git"), "ada")
    cli("share", "new", "--yes")
    monkeypatch.setattr(sys, "stdin", io.StringIO("n\ny\n"))
    assert "--yes allows that" in cli("resolve", conflict, "merge", "--json", status=1)
    declined = cli("resolve", conflict, "merge", status=1)
    assert f"Or: {OLD_FIX}" in declined and "nothing was merged" in declined
    assert OLD_FIX not in session.get("new")["fix"]
    assert "old is superseded" in cli("resolve", conflict, "merge")
    undone = cli("undo", conflict)
    assert "does not have this text yet" in undone and "borg edit new --drop-history" in undone
    assert "the team gets this" not in cli("resolve", "old", "merge", "--yes")


@pytest.mark.parametrize("shared", [[], ["old"], ["old", "new"]])
def test_a_merge_that_sends_no_private_trace_does_not_ask(cli, session, tmp_path, shared):
    conflict = open_conflict(session.home.path)
    set_repository(session.open(), str(tmp_path / "team.git"), "ada")
    for trace_id in shared:
        cli("share", trace_id, "--yes")
    assert json.loads(cli("resolve", conflict, "merge", "--json"))["traces"]["old"] == "superseded"


def test_edit_says_where_an_old_fix_remains(cli, session, tmp_path):
    session.save_trace(trace(fix="pip install yaml"))
    private = cli("edit", "t-1", "--fix", YAML_FIX)
    assert "text stays in the history" in private and "borg edit t-1 --drop-history" in private
    assert "team" not in private
    set_repository(session.open(), str(tmp_path / "team.git"), "ada")
    cli("share", "t-1", "--yes")
    wiped = cli("edit", "t-1", "--drop-history")
    assert "reaches the team's copies" in wiped and "stays in git's history" in wiped


def test_record_says_when_it_takes_another_trace_out_of_service(cli, session):
    session.save_trace(trace(fix="pip install yaml"))
    printed = cli("record", "--error", YAML_ERROR, "--fix", YAML_FIX, "--dead-end", "pip install yaml")
    assert "t-1 is disputed by another trace, and is not served" in printed


def test_list_stats_export_and_share_take_a_project(cli, session, tmp_path):
    cli("record", "--error", YAML_ERROR, "--fix", YAML_FIX)
    cli("record", "--error", "GearError: jammed", "--fix", "oil it")
    cli("record", "--error", LOCK_ERROR, "--fix", "upgrade it", "--project", "../blog")
    cli("observe", LOCK_ERROR, "--project", "../blog")
    listed = cli("list", "--project", ".")
    assert "shop" in listed and f"Fix: {YAML_FIX}" in listed and "upgrade it" not in listed
    assert [json.loads(line)["approach_summary"] for line in cli("export", "--project", "blog").splitlines()] == [
        "upgrade it"
    ]
    counts = [json.loads(cli("stats", "--json", "--project", name)) for name in ("shop", "../blog")]
    assert [(found["traces"], found["lookups"]) for found in counts] == [(2, 0), (1, 1)]
    assert "Known: blog, shop" in cli("list", "--project", "shpo", status=1)

    set_repository(session.open(), str(tmp_path / "team.git"), "ada")
    assert len(json.loads(cli("share", "--project", "shop", "--yes", "--json"))) == 2
    assert "no traces of yours" in cli("share", "--project", "shop", "--yes")
    ids = [found["id"] for found in session.export()]
    assert "no trace has the id" in cli("share", ids[2], "absent", "--yes", status=1)
    assert "upgrade it" in cli("share", "--project", "blog", "--json", status=1)
    assert cli("share", *ids, "--yes").count("This is all that goes") == 3


def test_help_groups_every_command_with_the_everyday_ones_first(cli):
    printed = cli("--help")
    assert printed.index("Everyday") < printed.index(" edit ") < printed.index("With a team")
    last_group = printed.partition("maintainers")[2].splitlines()[1:]
    assert [line.split()[1] for line in last_group if line[2:3].isalpha()] == ["bench", "gate"]


def test_the_person_sees_one_line_for_a_hint_unless_that_is_switched_off(session, empty_home):
    play(INSTALL, "first")
    (captured,) = session.export()
    failure = {"hook_event_name": "PostToolUseFailure", "tool_name": "Bash", "cwd": PROJECT}
    failure |= {"tool_input": {"command": "python app.py"}, "error": f"Exit code 1\n{MISSING}"}
    line = hook("claude-code", failure | {"session_id": "second"})["systemMessage"]
    assert line.startswith("Borg gave a hint: ") and line.endswith(f"(borg show {captured['id'][:8]})")
    assert "\n" not in line and "pip install" in line
    (empty_home / "config.toml").write_text("[hooks]\nshow_hints = false")
    assert list(hook("claude-code", failure | {"session_id": "third"})) == ["hookSpecificOutput"]


def test_the_line_is_only_for_hints_and_counts_them():
    assert hints.line_for_person(hints.question_about([("episode:1", "KeyError: 'id'")])) == ""
    several = hints.text_of([hints.Hint("a-1", "\x1bsort imports\nsecond line"), hints.Hint("b-2", "add types")])
    assert hints.line_for_person(several) == "Borg gave 2 hints: sort imports (borg show a-1)"
