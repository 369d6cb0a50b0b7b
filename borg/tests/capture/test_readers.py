import gzip
import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from borg.capture import readers
from borg.capture.events import Command
from borg.capture.readers import source
from borg.tests.capture import formats
from borg.tests.capture.scripts import INSTALL

EXPECTED = [(step.command, step.output) for step in INSTALL]


def commands(path):
    events = readers.read(readers.Source(path))
    return [(event.command, event.output) for event in events if isinstance(event, Command)]


@pytest.mark.parametrize("write", formats.ALL)
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize("streamed", [False, True])
def test_each_format_is_detected_and_gives_the_same_commands(tmp_path, monkeypatch, write, encoding, streamed):
    if streamed:
        monkeypatch.setattr(source, "MAX_WHOLE_BYTES", 10)
    (tmp_path / "run").write_text(write(INSTALL), encoding, newline="\r\n")
    assert commands(tmp_path / "run") == EXPECTED


@pytest.mark.parametrize("write", [write for write in formats.ALL if write is not formats.mini_swe_agent_2])
def test_a_cut_file_gives_what_came_before_the_cut(tmp_path, write):
    text = write([*INSTALL, INSTALL[0]._replace(output="CUT HERE, mid-record")])
    (tmp_path / "run").write_text(text[: text.index("ERE, mid")])
    assert commands(tmp_path / "run")[:3] == EXPECTED


def test_json_lines_that_were_gathered_into_a_list_are_read(tmp_path):
    records = [json.loads(line) for line in formats.claude_code(INSTALL).splitlines()]
    (tmp_path / "run.json").write_text(json.dumps(records, indent=2))
    assert commands(tmp_path / "run.json") == EXPECTED


def test_a_compressed_run_is_read(tmp_path):
    (tmp_path / "run.jsonl.gz").write_bytes(gzip.compress(formats.codex(INSTALL).encode()))
    assert commands(tmp_path / "run.jsonl.gz") == EXPECTED


def test_a_folder_of_openhands_sdk_events_is_one_run(tmp_path):
    for n, step in enumerate(INSTALL):
        action = {"id": f"a{n}", "source": "agent", "kind": "ActionEvent", "action": {"command": step.command}}
        seen = {"content": [{"type": "text", "text": step.output}], "exit_code": step.status}
        (tmp_path / f"event-{n}0-a.json").write_text(json.dumps(action))
        (tmp_path / f"event-{n}1-b.json").write_text(json.dumps({"action_id": f"a{n}", "observation": seen}))
    assert [commands(path) for path in readers.files([tmp_path])] == [EXPECTED]


@pytest.mark.parametrize("data", [b"", b"\0\xff\xfe\x01", b'{"name": "shop"}', b"[1, 2]", b"[" * 5000, b"a,b\n1,2\n"])
def test_other_files_are_declined(tmp_path, data):
    (tmp_path / "other.json").write_bytes(data)
    assert readers.read(readers.Source(tmp_path / "other.json")) is None


def places(value):
    for key in list(value) if isinstance(value, dict) else range(len(value)) if isinstance(value, list) else ():
        yield value, key
        yield from places(value[key])


@given(st.sampled_from(formats.ALL), st.integers(0, 10_000), st.sampled_from([None, 7, "x", [], [[]], {}, True]))
def test_a_field_of_another_type_never_reaches_an_event(tmp_path_factory, write, place, value):
    text = write(INSTALL)
    records = [json.loads(line) for line in text.splitlines()] if text.endswith("\n") else [json.loads(text)]
    spots = list(places(records))
    holder, key = spots[place % len(spots)]
    holder[key] = value
    path = tmp_path_factory.mktemp("run") / "run"
    path.write_text(formats.lines(records))
    for event in readers.read(readers.Source(path)) or ():
        fields = [value for field in event for value in (field.values() if isinstance(field, dict) else [field])]
        assert all(isinstance(field, str | int | None) for field in fields)
