import json
import re
import secrets
from html import unescape

import pytest

from borg.experiment.planning import make_plan
from borg.faults import read_faults
from borg.service.admin import editing
from borg.service.core import read
from borg.service.experiment import manage as experiment
from borg.store import traces
from borg.tests.helpers import YAML_ERROR, bytes_under, trace
from borg.tests.web.examples import LOCK_ERROR, NEW_FIX, OLD_FIX, hold, open_conflict, save_as
from borg.tests.web.running import need
from borg.web.fix_text import blocks, diff_lines, gist


def test_a_pasted_error_is_explained_and_not_logged(store, owner):
    save_as(store.home.path, "", trace(borg={"scope": "project", "project": {"id": "p1", "name": "shop"}}))
    assert "No match" in owner.post("/explain", error=YAML_ERROR).text
    answer = owner.post("/explain", error=YAML_ERROR.replace("shop", "pastedfolder"), project="p1").text
    assert "pip install pyyaml" in answer and "the same error" in answer
    assert store.open().database.value("SELECT count(*) FROM lookups") == 0
    assert b"pastedfolder" not in bytes_under(store.home.path)


def test_a_held_trace_s_text_is_only_in_the_review_queue(store, owner):
    from borg.web.app import PAGES

    save_as(store.home.path, "", trace("was-served", fix="Use the quarantined build", root_cause="quarantined"))
    for _ in range(2):
        store.lookup(YAML_ERROR)
    save_as(store.home.path, "", trace("other", dead_ends=["Use the quarantined build"]))
    store.open().database.run("UPDATE traces SET status = 'active'")
    store.rate(True, trace_id="was-served", comment="quarantined")
    store.open().database.run("UPDATE traces SET document = replace(document, 'quarantined', 'x') WHERE id = 'other'")
    assert "quarantined" in owner.get("/activity").text
    traces.set_status(store.open().database, read.resolve(store.open(), "was-served"), "held")
    hold(store.home.path)
    for page in PAGES:
        for trace_id in ("held", "was-served", "other") if page.method == "GET" else ():
            answer = owner.get(page.path, id=trace_id)
            assert answer.status_code < 500 and ("quarantined" in answer.text) == (page.path == "/review"), page.path
    assert "quarantined.sh" not in owner.post("/explain", error="SetupError: quarantined tool is missing").text
    assert "rejected and deleted" in owner.post("/review/reject", "held").text
    assert owner.get("/trace", id="held").status_code == 404


def test_bad_input_gets_a_message_and_changes_nothing(store, owner):
    save_as(store.home.path, "", trace())
    answers = {
        "offset must be a whole number": owner.get("/activity", offset="-1"),
        "from 0 to 1,000,000": owner.get("/search", offset="9" * 5000),
        "must be a date": owner.get("/search", since="soon"),
        "no attached log": owner.get("/trace/log", id="t-1"),
        "the id is empty": owner.get("/trace"),
        "no trace has the id": owner.get("/trace", id="\0"),
        "no longer open": owner.post("/conflicts", "\0", resolution="merge"),
        "helpful must be one of": owner.post("/trace/rate", "t-1", helpful="maybe"),
        "the box is empty": owner.post("/explain", error=" "),
        "over the limit": owner.post("/explain", error="x" * (4 * 1024 * 1024)),
        "typed cause": owner.post("/trace/edit", "t-1", task_description="Task", root_cause="typed cause"),
    }
    for message, answer in answers.items():
        assert 400 <= answer.status_code < 500 and message in answer.text.lower(), message
    assert owner.get("/search", q="\0", author="\0").status_code < 500
    assert owner.post("/explain", error="ValueError: \0", project="\0").status_code == 200
    assert "root_cause" not in store.get("t-1")


def test_an_edit_is_scrubbed(session, owner):
    save_as(session.home.path, "", trace())
    secret = f"ghp_{secrets.token_hex(18)}"
    answer = owner.post("/trace/edit", "t-1", task_description="Task", approach_summary=f"export GH_TOKEN={secret}")
    assert "[REDACTED:" in answer.text and secret.encode() not in bytes_under(session.home.path)


def test_merging_takes_the_fix_that_was_typed(session, owner):
    owner.post("/conflicts", open_conflict(session.home.path), resolution="merge", fix=f"{NEW_FIX}, or {OLD_FIX}")
    assert session.get("new")["fix"] == f"{NEW_FIX}, or {OLD_FIX}"


def test_the_next_page_of_a_search_keeps_its_words_and_filters(session, owner):

    for n in range(23):
        session.save_trace(trace(f"t{n}", f"E{n}00: gear {n} is stuck", technology="go" if n else "c"))
    first = owner.get("/search", q="gear", technology="go").text
    second = owner.http.get(owner.arrival.url.join(unescape(re.search(r'rel="next" href="(.+?)"', first)[1]))).text
    listed = re.findall(r"/trace\?id=(\w+)", first + second)
    assert sorted(listed) == sorted(f"t{n}" for n in range(1, 23)) and 'rel="next"' not in second


def test_a_fault_is_logged_without_its_message(empty_home, owner, monkeypatch):
    monkeypatch.setattr("borg.web.pages.usage.activity", lambda *_, **__: {}["private words"])
    answer = owner.get("/activity")
    (fault,) = read_faults(empty_home)
    assert answer.status_code == 500 and "KeyError on /activity" in fault["message"]
    assert "private words" not in answer.text + fault["message"]


def test_the_experiment_s_page_follows_its_state(store, owner):
    assert "No experiment has been run" in owner.get("/experiment").text
    experiment.start(store.open(), make_plan("tool-calls", "project-day", None, None, 40))
    assert all(text in owner.get("/experiment").text for text in ("HOLD", "0 of 40 project-days", "Running"))


def test_the_gates_page_shows_only_a_strict_snapshot(owner, tmp_path, monkeypatch):
    need("pandas")
    from borg.gates.verdict import Gate, GateRun, Obstacle

    gate = Gate(
        name="wild.hit", status="MISSED", value=0.61, interval=None, evidence_hash=None, floor=0.5, target=0.7,
        better="higher", label="Known errors found",
    )  # fmt: skip
    obstacles = [Obstacle(reason="No packet.", remedy="Run one.")]
    run = GateRun(mode="strict", verdict="NO-GO", obstacles=obstacles, gates=[gate], evidence_hashes={}, evidence={})
    run.titles = {"wild": "Public errors"}
    monkeypatch.chdir(tmp_path)
    (path := tmp_path / "eval" / "gate_run_snapshot.json").parent.mkdir()
    path.write_text(run.model_dump_json())
    assert all(text in owner.get("/gates").text for text in ("NO-GO", "No packet.", "MISSED", "0.61", "≥ 0.7"))
    assert all(text in owner.get("/gates").text for text in ("Known errors found", "Public errors"))
    for content, message in (("{", "cannot be read"), (json.dumps(run.model_dump() | {"mode": "relaxed"}), "relaxed")):
        path.write_text(content)
        answer = owner.get("/gates").text
        assert message in answer and "0.61" not in answer


@pytest.mark.parametrize(
    ("fix", "kinds"),
    [
        ("Steps:\n- stop it\n- start it", ["prose"]),
        ("Run `make`.\nEdit a.py:\n  x\n- y\n+ z\n…\nEdit b.py:\n+ w\nRun it.", ["prose", "diff", "diff", "prose"]),
        ("Apply:\n--- a/x\n+++ b/x\n@@ -1 +1 @@\n-y\n+z\nDone", ["prose", "diff", "prose"]),
        ("```diff\n-y\n\n+z\n```\nthen\n```sh\n- not a diff", ["diff", "prose", "code"]),
        ("1. Run:\r\n   ```sh\r\n   make\r\n   ```\r\n2. Retry", ["prose", "code", "prose"]),
        ("Edit README.md:\n  ```sh\n- a\n+ b\n  ```", ["diff"]),
    ],
)
def test_only_diffs_are_shown_as_diffs(fix, kinds):
    assert [block.kind for block in blocks(fix)] == kinds


def test_a_list_names_the_edited_file_in_place_of_its_diff():
    assert gist("Edit a.py:\n- x\n+ y\nThen:\n```sh\nmake\n```") == "Edit `a.py`.\nThen:\n`make`"


def test_a_removed_sql_comment_is_not_a_file_header():
    kinds = [kind for kind, _ in diff_lines(["--- a/x.sql", "+++ b/x.sql", "@@ -1 +1 @@", "--- note", "+select 1"])]
    assert kinds == ["header", "header", "header", "removed", "added"]


def test_a_pasted_error_shows_the_traces_that_a_lookup_passes_over(store, owner):
    save_as(store.home.path, "", trace(borg={"scope": "project", "project": {"id": "p1", "name": "shop"}}))
    assert "only in <bdi>shop" in owner.post("/explain", error=YAML_ERROR).text
    assert "not served here" not in owner.post("/explain", error=YAML_ERROR, project="p1").text
    assert "only in <bdi>shop" in owner.get("/search", q="yaml").text
    open_conflict(store.home.path)
    traces.set_status(store.open().database, read.resolve(store.open(), "new"), "held")
    answer = owner.post("/explain", error=LOCK_ERROR).text
    assert "Disputed" in answer and "id=new" not in answer


def test_a_form_left_open_does_not_undo_a_later_edit(session, owner):
    save_as(session.home.path, "", trace(root_cause="a private remark", verify="make\r\ncheck"))
    form = owner.get("/trace/edit", id="t-1").text
    fields = dict(re.findall(r'name="(seen_\w+)" value="(\w+)"', form))
    fields |= {name: unescape(text) for name, text in re.findall(r'(?s)<textarea.*?name="(\w+)".*?>\n(.*?)<', form)}
    editing.edit(session.open(), "t-1", {"root_cause": "a missing package"})
    before = session.get("t-1")
    owner.post("/trace/edit", "t-1", **fields | {"approach_summary": "uv add pyyaml"})
    after = session.get("t-1")
    assert (after["fix"], after["root_cause"]) == ("uv add pyyaml", "a missing package")
    assert after["verify"] == before["verify"]


def test_a_page_past_the_end_does_not_call_the_list_empty(session, owner):
    open_conflict(session.home.path)
    for path in ("/activity", "/search", "/conflicts", "/review"):
        assert "Go to the first page" in owner.get(path, offset="100").text, path


def test_seeds_do_not_hide_that_there_are_no_real_traces(session, owner):
    from borg.service.core.prepare import prepare

    traces.insert(
        session.open().database, [prepare(trace("seed", source="seed_pack"), session.home.scrubber)], "imported"
    )
    listed = owner.get("/search").text
    assert "No real traces yet" in listed and "id=seed" in listed
    save_as(session.home.path, "", trace())
    assert "No real traces yet" not in owner.get("/search").text


def test_the_gates_appear_only_with_a_snapshot(owner, tmp_path, monkeypatch):
    monkeypatch.setattr("borg.web.gate_snapshot._FOLDERS", [tmp_path])
    assert "/gates" not in owner.get("/").text and owner.get("/gates").status_code == 404


def test_the_overview_says_how_many_lookups_were_withheld(session, owner):
    session.lookup(YAML_ERROR)
    assert "withheld" not in owner.get("/").text
    session.open().database.run("UPDATE lookups SET status = 'withheld'")
    assert "Not counted: 1 lookup" in owner.get("/").text


def test_a_second_click_lands_where_the_first_did(store, owner):
    conflict = open_conflict(store.home.path)
    hold(store.home.path, "bad")
    hold(store.home.path, "good", suffix="2")
    for path, name, fields in [
        ("/conflicts", conflict, {"resolution": "replace"}),
        ("/conflicts/undo", conflict, {}),
        ("/review/reject", "bad", {}),
        ("/review/approve", "good", {}),
        ("/trace/forget", "old", {}),
    ]:
        first, second = (owner.post(path, name, **fields) for _ in range(2))
        assert (second.status_code, second.url.path) == (200, first.url.path), path


def test_a_rating_or_a_forget_applies_only_to_the_fix_that_was_shown(session, owner):
    save_as(session.home.path, "", trace())
    seen = re.search(r'name="seen" value="(\w+)"', owner.get("/trace", id="t-1").text)[1]
    editing.edit(session.open(), "t-1", {"approach_summary": "uv add pyyaml"})
    for path in ("/trace/rate", "/trace/forget"):
        answer = owner.post(path, "t-1", helpful="no", seen=seen)
        assert answer.status_code == 409 and "uv add pyyaml" in answer.text
    assert session.get("t-1")["helpfulness"] == 0.5


def test_a_page_outlasts_a_reconnection_in_the_middle_of_it(session, owner, monkeypatch):
    save_as(session.home.path, "", trace(borg={"project": {"id": "p1", "name": "shop"}}))
    # As when a hook writes to the store while the page is being made.
    monkeypatch.setattr("borg.store.sqlite.SqliteDatabase.must_reconnect", lambda _: True)
    answers = [
        owner.post("/trace/rate", "t-1", helpful="yes", comment="Quick"),
        owner.post("/trace/edit", "t-1", task_description="Task", approach_summary="uv add pyyaml"),
        owner.get("/project", id="p1"),
        owner.post("/trace/forget", "t-1"),
    ]
    assert [answer.status_code for answer in answers] == [200] * 4
