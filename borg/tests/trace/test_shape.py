import json

import pytest

from borg import InvalidInput, Trace
from borg.tests.helpers import ROOT, trace
from borg.trace.normalise import normalise
from borg.trace.schema import SCHEMA_FILE, json_schema


def test_the_published_schema_is_current():
    assert json.loads(SCHEMA_FILE.read_text()) == json_schema(), "run: python -m borg.trace.schema"


def test_the_format_document_describes_every_field():
    schema, document = json_schema(), (ROOT / "BORG_TRACE_FORMAT_v1.md").read_text()
    names = [*schema["properties"], *schema["$defs"]["Extras"]["properties"]]
    assert [name for name in names if f"`{name}`" not in document] == []


def test_unknown_fields_survive_at_every_level():
    given = trace(mine=[1, None], borg={"mine": {"a": 1}, "project": {"id": "p", "mine": None}})
    assert normalise(given) == given


def test_other_spellings_are_read():
    given = trace(7, outcome=" Partial", toolCalls="3", dead_ends='["a"]', verify=None, borg={"Scope": "PROJECT"})
    assert normalise(given) == trace("7", outcome="partial", tool_calls=3, dead_ends=["a"], borg={"scope": "project"})


@pytest.mark.parametrize(
    ("fields", "message"),
    [
        ({"outcome": "hunter2"}, "field 'outcome' must be 'success', 'failure' or 'partial'"),
        ({"root_cause": ["hunter2"]}, "field 'root_cause' must be text"),
        ({"helpfulness_score": True}, "field 'helpfulness_score' must be a number"),
        ({"borg": {"ratings": [{"rater": "hunter2"}]}}, "field 'borg.ratings.helpful' is missing"),
        ({"borg": {"x": float("inf")}}, "field 'borg.x' holds NaN or an infinity, which JSON does not have"),
    ],
)
def test_a_refusal_names_the_field_and_does_not_quote_its_value(fields, message):
    with pytest.raises(InvalidInput) as refusal:
        normalise(trace(**fields))
    assert str(refusal.value) == message


def test_the_public_class_has_defaults_checks_types_and_keeps_further_fields():
    built = Trace(task_description="deploy", dead_ends=["retry"], mine=1)
    assert (built.outcome, built.root_cause) == ("success", None)
    assert normalise(built.model_dump(mode="json")).items() >= {"dead_ends": ["retry"], "mine": 1}.items()
    with pytest.raises(ValueError, match="tool_calls"):
        Trace(task_description="deploy", tool_calls="many")
