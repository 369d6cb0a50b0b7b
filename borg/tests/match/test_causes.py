"""What in a log decides its cause, and what only looks as if it did."""

import json

import pytest

from borg.match.judge import Candidate, explain, judge
from borg.signature import excerpt, extract
from borg.tests.helpers import ROOT

TAIL = {row["family"]: row for row in map(json.loads, (ROOT / "eval/data/tail.jsonl").read_text("utf-8").splitlines())}
MANIFEST = """An error has occurred: InvalidManifestError:
==> File /home/USER/.cache/pre-commit/repo1/.pre-commit-hooks.yaml
==> At Hook(id='{}')
==> At key: {}
=====> Expected one of {} but got: '{}'"""


def stored(family):
    trace = TAIL[family]["trace"]
    return Candidate(extract(trace["error"]), trace["task"], trace["root_cause"], trace["fix"])


def logs_of(family):
    return [query["text"] for query in TAIL[family]["queries"] if query["kind"] == "log"]


def verdict(candidate, text):
    return judge(extract(text), [candidate])[0]


@pytest.mark.parametrize(
    "family",
    [
        "setuptools-flat-layout-multiple-packages",
        "npm-provenance-repository-url",
        "mise-config-not-trusted",
        "turbo2-needs-packagemanager-field",
        "pre-commit4-python-venv-language",
        "pre-commit-too-old-for-stage-names",
        "bun-older-than-lockfile",
    ],
)
def test_own_names_prefixes_repeats_and_plurals_leave_it_the_same_problem(family):
    assert [verdict(stored(family), log).match for log in logs_of(family)] == [True] * len(logs_of(family))


@pytest.mark.parametrize(
    ("family", "look_alike"),
    [
        ("pre-commit-too-old-for-stage-names", "pre-commit4-python-venv-language"),
        ("pre-commit4-python-venv-language", "pre-commit-too-old-for-stage-names"),
        ("bun-frozen-lockfile-stale", "bun-older-than-lockfile"),
        ("bun-frozen-lockfile-stale", "bun-cannot-migrate-yarn-berry-lock"),
    ],
)
def test_a_detail_line_or_an_earlier_error_makes_it_another_problem(family, look_alike):
    assert not any(verdict(stored(family), log).match for log in logs_of(look_alike))


def test_a_shared_consequence_is_related_and_points_to_the_cause():
    found = verdict(stored("bun-frozen-lockfile-stale"), logs_of("bun-older-than-lockfile")[0])
    assert found.related
    assert "yours first says" in found.differs[0]


def test_a_list_of_the_users_folders_is_no_cause_even_if_the_notes_have_the_word():
    error = "error: Multiple top-level packages discovered in a flat-layout: {}."
    notes = (
        "Installing the project",
        "Setuptools finds several top-level folders, such as data.",
        "List the packages.",
    )
    assert verdict(Candidate(extract(error.format(["data", "shop"])), *notes), error.format(["assets", "cli"])).match


def test_detail_lines_are_part_of_the_key():
    one, other = MANIFEST.format("a", "language", "node, rust", "venv"), MANIFEST.format("b", "stages", "push", "x")
    assert extract(one).key != extract(other).key


def test_equal_keys_are_no_certainty_when_the_texts_go_on_to_differ():
    error = "Error: the widget could not be deployed\nwhile applying the plan\n{}"
    one, other = error.format("quota for gadgets is at zero"), error.format("signing profile belongs to team blue")
    candidate = Candidate(extract(one), "", "The quota for gadgets is used up.", "Raise the gadget quota.")
    assert extract(one).key == extract(other).key
    assert verdict(candidate, one).confidence == 1
    assert not verdict(candidate, other).match


@pytest.mark.parametrize("name", ["thing{}", "Widget_{}", "x{}y"])
def test_repetition_adds_nothing(name):
    line = "src/part{0}.ts({0},3): error TS2304: Cannot find name '{1}'."
    error = "\n".join(line.format(n, missing) for n, missing in enumerate(["Disposable", "AsyncDisposable"]))
    candidate = Candidate(extract(error), "", "@types/node uses types that this TypeScript lacks.", "Upgrade it.")
    logs = ["\n".join(line.format(n, name.format(n)) for n in range(count)) for count in (3, 300, 3000)]
    signatures = [extract(excerpt(log, 16_000)) for log in logs]
    assert {signature.headline for signature in signatures} == {logs[0].partition("\n")[0]}
    assert not any(judge(signature, [candidate])[0].match for signature in signatures)


def test_a_description_with_the_deciding_facts_matches_and_is_explained():
    text = "Moving our project from Yarn to Bun, the import of the lockfile is refused since it is from Yarn 2."
    right, look_alike = stored("bun-cannot-migrate-yarn-berry-lock"), stored("bun-frozen-lockfile-stale")
    assert [found.match for found in judge(extract(text), [right, look_alike])] == [True, False]
    lines = explain(extract(text), right)
    assert lines[0].startswith("Match")
    assert any(line.startswith("In the trace") and "Yarn" in line for line in lines)


@pytest.mark.parametrize("text", ["Fix the failing install", "My package does not build", "Why is CI so slow today"])
def test_a_vague_description_gets_nothing(text):
    verdicts = judge(extract(text), [stored(family) for family in TAIL])
    assert not any(found.match or found.related for found in verdicts)
