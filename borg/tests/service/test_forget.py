import pytest

from borg import Borg, InvalidInput, NotFound
from borg.faults import log_fault
from borg.tests.capture.scripts import MISSING, fails, hook, passes, play, recorded_episodes, stored
from borg.tests.helpers import YAML_ERROR, YAML_FIX, borg_json, bytes_under, run_borg, trace, write_traces

ERROR = "LedgerError: the zanzibarite ledger cannot be balanced"
WORDS = [b"zanzibarite", b"quokkafix", b"wombatcause", b"numbattask", b"dingodead", b"bilbycomment"]


def test_forget_removes_the_text_from_every_file_while_another_process_has_them_open(borg, empty_home):
    kept = borg.record(YAML_ERROR, YAML_FIX)
    borg.observe(ERROR)
    borg.observe("What is wrong with zanzibarite today")
    log_fault(empty_home, "hook", ValueError("cannot handle quokkafix"))
    saved = borg.record(ERROR, "run quokkafix", task="numbattask", root_cause="wombatcause", dead_ends=["dingodead"])
    with Borg() as other:
        other.observe(ERROR)
        other.rate(True, comment="bilbycomment")
        assert [word for word in WORDS if word not in bytes_under(empty_home)] == []
        borg.forget(saved.id)
        # FTS5 stores a token without the prefix that it shares with the one before.
        assert [word for word in WORDS if word[3:] in bytes_under(empty_home)] == []
        assert other.observe(ERROR).status == "no_match"
        assert other.observe(YAML_ERROR).results[0].id == kept.id
    with pytest.raises(NotFound):
        borg.get(saved.id)


def test_an_import_does_not_bring_back_a_forgotten_trace_even_under_a_new_id(borg, empty_home, tmp_path):
    file = write_traces(tmp_path / "t.jsonl", trace("telltale-id"))
    borg.import_file(file)
    borg.forget("telltale-id")
    report = borg.import_file(write_traces(file, trace("telltale-id", fix="reworded"), trace("copy")))
    assert (report.forgotten, report.organic, report.rejected) == (2, 0, 0)
    assert b"telltale" not in bytes_under(empty_home)
    assert borg.record(YAML_ERROR, YAML_FIX).status == "created"


def test_a_new_pattern_guards_all_output_and_rewrites_stored_text_only_after_a_yes(borg, empty_home):
    borg.save_trace(trace("zanzibarite-7", error=ERROR, custom={"note": "zanzibarite"}))
    borg.observe(ERROR)
    borg.rate(True, comment="zanzibarite is fine")
    (empty_home / "config.toml").write_text("[scrub]\npatterns = ['za[n]zibar[a-z]+']\n")
    assert borg.observe(ERROR).results[0].helpfulness == 0.6667
    shown = [borg.observe("KeyError: 'other'"), borg_json("list"), borg_json("search"), list(borg.export())]
    shown.append(borg_json("search", "--typos", "zanziparite"))
    assert "zibarite" not in repr([borg.observe(ERROR), *shown])
    assert borg_json("scrub")["traces"] == 1
    assert b"zibarite" in bytes_under(empty_home)
    run_borg("scrub", "--yes")
    assert b"zibarite" not in bytes_under(empty_home)
    assert borg.observe(ERROR).results[0].helpfulness == 0.6667


def test_a_pattern_that_is_removed_again_has_changed_nothing(borg, empty_home):
    borg.save_trace(trace(error=ERROR))
    before = list(borg.export())
    (empty_home / "config.toml").write_text("[scrub]\npatterns = ['zanzibar[a-z]+']\n")
    run_borg("doctor")
    assert list(borg.export()) != before
    (empty_home / "config.toml").unlink()
    assert list(borg.export()) == before


@pytest.mark.parametrize(
    "settings",
    ["[scrub]\nenabled = false", "[scrub]\npatterns = ['(']", "[scrub]\npatterns = 'x'", "patterns = ['x']", "[scrub"],
)
def test_nothing_is_written_while_the_scrub_settings_are_wrong(borg, empty_home, settings):
    (empty_home / "config.toml").write_text(settings)
    with pytest.raises(InvalidInput):
        borg.record(ERROR, "run quokkafix")
    assert b"quokkafix" not in bytes_under(empty_home)


def test_forgetting_leaves_the_comments_on_other_traces(borg):
    gone = borg.save_trace(trace("gone", error=ERROR, agent_id="morgana", borg={"author": "morgana"}))
    comments = ["Great success", "morgana was right"]
    for number, comment in enumerate(comments):
        borg.rate(True, trace_id=borg.record(YAML_ERROR, f"fix {number}").id, comment=comment)
    borg.forget(gone.id)
    assert [item["borg"]["ratings"][0]["comment"] for item in borg.export()] == comments


def test_forgetting_leaves_other_errors_of_the_same_command(borg, empty_home):
    play([fails("sh go.sh", MISSING), passes("pip install quuxlib"), passes("sh go.sh")], "fixed")
    play([fails("sh go.sh", MISSING)], "same error")
    play([fails("sh go.sh", "fatal: bad frobnicator")], "other error")
    hook("claude-code", {"hook_event_name": "SessionEnd", "session_id": "other error", "cwd": "/srv/shop"})
    borg.forget(stored()[0]["id"])
    assert b"quuxlib" not in bytes_under(empty_home)
    assert [(episode.command, episode.error) for episode in recorded_episodes()] == [
        ("sh go.sh", "fatal: bad frobnicator")
    ]
    play([passes("apt-get install frobnicator"), passes("sh go.sh")], "other error")
    assert "apt-get install frobnicator" in stored()[0]["approach_summary"]
