from borg import Borg
from borg.service.admin import importing
from borg.service.core.wording import as_text
from borg.tests.helpers import YAML_ERROR, YAML_FIX, trace, write_traces


def order(borg, text=YAML_ERROR, **options):
    return [(result.id, result.failed) for result in borg.observe(text, **options).results if result.match]


def test_a_fix_that_is_another_traces_dead_end_sinks_and_is_shown_as_not_to_try(borg, tmp_path, monkeypatch):
    monkeypatch.setattr(importing, "_EXAMINED_AT_ONCE", 0)  # As after a bulk import, before anything is disputed.
    good = trace("good", dead_ends=["Tried `pip install yaml`: there is no such package."])
    bad = trace("bad", fix="pip install yaml", created_at="2026-12-01T00:00:00Z")
    borg.import_file(write_traces(tmp_path / "t.jsonl", good, bad))
    assert order(borg) == [("good", False), ("bad", True)]
    advice, warning = as_text(borg.observe(YAML_ERROR)).split("Do not try:")
    assert YAML_FIX in advice
    assert "pip install yaml" in warning
    assert "pip install yaml" not in advice


def test_a_fix_rated_unhelpful_fails_until_others_vouch_for_it(borg):
    borg.save_trace(trace())
    borg.observe(YAML_ERROR)
    borg.rate(False)
    assert order(borg) == [("t-1", True)]
    assert f"Do not try:\n- {YAML_FIX}" in as_text(borg.observe(YAML_ERROR))
    with Borg() as other:
        other.rate(True, trace_id="t-1")
    assert order(borg) == [("t-1", False)]


def test_a_failure_on_another_error_does_not_condemn_a_fix(borg):
    other = "fatal: refusing to merge unrelated histories"
    borg.save_trace(trace(errors_encountered=[YAML_ERROR, other]))
    borg.observe(other)
    borg.rate(False)
    assert (order(borg, other), order(borg)) == ([("t-1", True)], [("t-1", False)])


def test_a_trace_whose_outcome_is_failure_is_not_offered_as_a_fix(borg):
    borg.save_trace(trace(outcome="failure"))
    assert "What fixed it" not in as_text(borg.observe(YAML_ERROR))


def test_a_seeds_dead_end_does_not_sink_a_real_fix(borg, tmp_path):
    seed = trace("seed", fix="uv add pyyaml", dead_ends=[YAML_FIX], source="curated")
    borg.import_file(write_traces(tmp_path / "t.jsonl", seed, trace("real")))
    assert order(borg) == [("real", False), ("seed", False)]


def test_project_environment_and_age_order_matches(borg, session, tmp_path):
    borg.save_trace(trace("old", fix="apt install python3-yaml", created_at="2019-01-01T00:00:00Z"))
    borg.save_trace(trace("new", fix="uv add pyyaml"))
    assert order(borg)[0][0] == "new"
    here = {"project": session.open().project(tmp_path)}
    borg.save_trace(trace("here", fix="poetry add pyyaml", created_at="2026-03-01T00:00:00Z", borg=here))
    assert (order(borg)[0][0], order(borg, project_path=tmp_path)[0][0]) == ("new", "here")
    for version in ("3.9", "3.13"):
        borg.save_trace(
            trace(version, fix=f"python{version} -m pip install pyyaml", borg={"environment": {"python": version}})
        )
    for version in ("3.9", "3.13"):
        assert order(borg, YAML_ERROR.replace("/srv", f"/usr/lib/python{version}"))[0][0] == version


def test_ratings_never_make_a_match_of_a_look_alike(borg):
    borg.save_trace(trace())
    for n in range(10):
        with Borg(rater=f"rater-{n}") as fan:
            fan.rate(True, trace_id="t-1")
    assert order(borg, YAML_ERROR.replace("yaml", "cv2")) == []
