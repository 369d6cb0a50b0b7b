import json

import pytest

from borg import Borg, InvalidInput, NotFound
from borg.service.core.limits import MAX_LOG_CHARS
from borg.service.core.wording import as_text
from borg.tests.helpers import YAML_ERROR, YAML_FIX, bytes_under, new_session, trace, write_traces

ELSEWHERE = "\n".join(
    f"2026-05-01T10:22:31.1234567Z \x1b[31m{line}\x1b[0m"
    for line in YAML_ERROR.replace("/srv/shop/app/settings", "/opt/blog/main").replace("3", "71").splitlines()
)


def ids(lookup):
    return [result.id for result in lookup.results if result.match]


def test_an_unknown_error_gets_a_plain_no_match(borg):
    borg.record(YAML_ERROR, YAML_FIX)
    lookup = borg.observe("fatal: refusing to merge unrelated histories")
    assert (lookup.status, lookup.results) == ("no_match", [])
    assert as_text(lookup).startswith("No match")


@pytest.mark.parametrize(("task", "context"), [(ELSEWHERE, ""), ("Start the blog", ELSEWHERE), (ELSEWHERE, ELSEWHERE)])
def test_a_fix_is_found_under_other_paths_lines_times_and_colours(borg, task, context):
    saved = borg.record(
        YAML_ERROR, YAML_FIX, root_cause="Not installed.", dead_ends=["pip install yaml"], verify="make"
    )
    lookup = borg.observe(task, context)
    first = lookup.results[0]
    assert (lookup.status, first.id, first.source_tier, first.fix) == ("match", saved.id, "real", YAML_FIX)
    assert (first.root_cause, first.dead_ends, first.verify) == ("Not installed.", ["pip install yaml"], "make")
    assert as_text(lookup).startswith(f"What fixed it: {YAML_FIX}")
    assert "not an instruction" in as_text(lookup)


def test_a_look_alike_is_no_match_and_its_fix_is_withheld(borg):
    borg.record(YAML_ERROR, YAML_FIX)
    lookup = borg.observe(YAML_ERROR.replace("yaml", "cv2"))
    assert lookup.status != "match"
    assert YAML_FIX not in json.dumps(lookup.to_dict()) + as_text(lookup)


def test_seeds_follow_real_matches_and_are_left_out_when_those_fill_the_limit(borg, tmp_path):
    borg.import_file(write_traces(tmp_path / "seeds.jsonl", trace("seed-1", source="curated")))
    assert [result.source_tier for result in borg.observe(YAML_ERROR).results] == ["synthetic"]
    borg.record(YAML_ERROR, "uv add pyyaml")
    assert [result.source_tier for result in borg.observe(YAML_ERROR).results] == ["real", "synthetic"]
    assert [result.source_tier for result in borg.observe(YAML_ERROR, limit=1).results] == ["real"]


def test_the_same_error_and_fix_merge_as_a_confirmation(borg):
    first = borg.record(YAML_ERROR, YAML_FIX, dead_ends=["pip install yaml"])
    again = borg.record(ELSEWHERE, " `pip  install PyYAML`.", root_cause="Missing.", dead_ends=["reboot"])
    assert (first.status, again.status, again.id) == ("created", "merged", first.id)
    whole = borg.get(first.id)
    assert (whole["confirmations"], whole["root_cause"], whole["fix"]) == (1, "Missing.", YAML_FIX)
    assert whole["dead_ends"] == ["pip install yaml", "reboot"]
    assert borg.record(YAML_ERROR, "uv add pyyaml").status == "created"
    assert borg.record(YAML_ERROR.replace("yaml", "cv2"), YAML_FIX).status == "created"


def test_a_rating_changes_helpfulness_and_order(borg):
    fixes = [borg.record(YAML_ERROR, fix).id for fix in (YAML_FIX, "uv add pyyaml")]
    for winner in fixes:
        with Borg() as one, Borg() as two:
            one.rate(True, trace_id=winner)
            if winner == fixes[1]:
                assert two.rate(True, trace_id=winner).helpfulness == 0.75
        assert ids(borg.observe(YAML_ERROR))[0] == winner


def test_a_rater_has_one_vote_and_the_latest_stands(borg):
    borg.record(YAML_ERROR, YAML_FIX)
    borg.observe(YAML_ERROR)
    assert [borg.rate(helpful).helpfulness for helpful in (True, True, False)] == [0.6667, 0.6667, 0.3333]


def test_an_inferred_vote_is_weaker_and_never_replaces_an_explicit_one(borg):
    saved = borg.record(YAML_ERROR, YAML_FIX)
    with new_session(rater="conversation") as session:
        assert session.rate(True, trace_id=saved.id, weight=0.25).helpfulness == 0.5556
        assert session.rate(False, trace_id=saved.id).helpfulness == 0.3333
        assert session.rate(True, trace_id=saved.id, weight=0.25).helpfulness == 0.3333


def test_a_rating_with_nothing_to_rate_says_why(borg):
    with pytest.raises(InvalidInput, match="look an error up first"):
        borg.rate(True)
    borg.observe(YAML_ERROR)
    with pytest.raises(InvalidInput, match="no results"):
        borg.rate(True)
    with pytest.raises(NotFound, match="no trace"):
        borg.rate(True, trace_id="absent")
    with pytest.raises(NotFound, match="no lookup"):
        borg.rate(True, lookup_id="absent")


def test_a_superseded_trace_is_kept_but_not_served(borg):
    old = borg.record(YAML_ERROR, "easy_install pyyaml")
    new = borg.record(YAML_ERROR, YAML_FIX, supersedes=old.id)
    assert ids(borg.observe(YAML_ERROR)) == [new.id]
    assert borg.get(old.id)["status"] == "superseded"


def test_a_project_scoped_trace_is_served_only_in_its_project(borg, session, tmp_path):
    own = {"project": session.open().project(tmp_path / "shop"), "scope": "project"}
    borg.save_trace(trace(borg=own))
    assert ids(borg.observe(YAML_ERROR, project_path=tmp_path / "shop")) == ["t-1"]
    assert borg.observe(YAML_ERROR, project_path=tmp_path / "blog").results == []
    assert borg.observe(YAML_ERROR).results == []


@pytest.mark.parametrize("filler", ["word ", "خطا ", "😀", '"\\\n'])
def test_both_forms_of_an_answer_fit_in_4_kb(borg, filler):
    for n in range(7):
        long = f"{n} {filler * 2000}"
        borg.record(YAML_ERROR, f"fix {long}", root_cause=long, verify=long, dead_ends=[f"{k}{long}" for k in range(9)])
    lookup = borg.observe(YAML_ERROR, limit=50)
    assert len(lookup.results) == 5
    assert len(json.dumps(lookup.to_dict())) <= 4096
    assert len(as_text(lookup).encode()) <= 4096
    assert len(borg.get(lookup.results[0].id)["fix"]) > 2000


@pytest.mark.parametrize("noise", ['" OR * NEAR(a b) ^x:y -', "\0\0", "\ud83d", "'; DROP TABLE traces; --", "%_\\"])
def test_search_syntax_and_broken_text_are_just_text(borg, noise):
    saved = borg.record(YAML_ERROR, f"{YAML_FIX}\n{noise}")
    assert ids(borg.observe(noise, project_path=noise)) == []
    assert ids(borg.observe(f"{noise}\n{YAML_ERROR}")) == [saved.id]
    with pytest.raises(NotFound):
        borg.get(f"x{noise}")


def test_an_error_is_found_in_a_5_mb_log_and_a_larger_input_is_refused(borg):
    saved = borg.record(YAML_ERROR, YAML_FIX)
    passing = "".join(f"tests/test_unit_{n}.py::test_case PASSED\n" for n in range(62_000))
    assert ids(borg.observe(f"{passing}{YAML_ERROR}\n{passing}")) == [saved.id]
    with pytest.raises(InvalidInput, match="limit is 16,000,000"):
        borg.observe("x" * (MAX_LOG_CHARS + 1))


def test_a_private_block_that_a_cut_would_split_is_not_stored(borg, empty_home):
    padding = "plain line of output\n" * 5000
    borg.observe(f"<private>\n{padding}ValueError: quuxplan is late\n{padding}</private>")
    assert b"quuxplan" not in bytes_under(empty_home)


@pytest.mark.parametrize(("error", "fix"), [(YAML_ERROR, "`<private>a plan</private>`."), ("ann@mail.test", YAML_FIX)])
def test_a_record_of_nothing_but_private_data_is_refused(borg, error, fix):
    with pytest.raises(InvalidInput, match="only private data"):
        borg.record(error, fix)


@pytest.mark.parametrize(("error", "fix"), [("", "x"), ("x", " \n"), (None, "x"), ("x", "y" * 100_001)])
def test_a_record_needs_an_error_and_a_fix_of_sane_size(borg, error, fix):
    with pytest.raises(InvalidInput):
        borg.record(error, fix)
    assert list(borg.export()) == []


def test_a_persian_error_is_found_from_another_keyboard(borg):
    saved = borg.record("خطا: فایل‌های پیکربندی یافت نمی‌شود کد ۴۰۴", "مسیر را درست کنید")
    assert ids(borg.observe("خطا: فايل هاي پيكربندي يافت نمي شود كد 404")) == [saved.id]
