import json
import subprocess
import sys

import pytest

from borg.tests.helpers import YAML_ERROR, YAML_FIX, borg_json, run_borg, trace, write_traces

pytestmark = pytest.mark.usefixtures("empty_home")


def test_the_loop_in_a_terminal():
    assert run_borg("observe", "-", stdin=YAML_ERROR).stdout.startswith("No match")
    saved = borg_json(
        "record", "--error", "-", "--fix", "pip install [bold]pyyaml", "--dead-end", "reboot", stdin=YAML_ERROR
    )
    shown = run_borg("observe", "-", "--explain", stdin=YAML_ERROR.encode("utf-16")).stdout
    assert shown.startswith("Match")
    assert all(part in shown for part in ("pip install [bold]pyyaml", "Do not try  reboot", "Why", saved["id"]))
    assert borg_json("rate", "--helpful") == {
        "id": saved["id"],
        "helpfulness": 0.6667,
        "error": YAML_ERROR.splitlines()[-1],
    }
    assert borg_json("rate", saved["id"][:8], "--not-helpful")["helpfulness"] == 0.3333
    assert "No module named 'yaml'" in run_borg("list").stdout
    assert "[bold]pyyaml" in run_borg("show", saved["id"]).stdout
    counts = borg_json("stats")
    assert (counts["traces"], counts["lookups"], counts["lookups_by_answer"]["real"]) == (1, 2, 1)
    assert counts["ratings"]["real"] == {"helpful": 0, "unhelpful": 1}
    assert borg_json("forget", saved["id"]) == {"forgotten": [saved["id"]]}
    assert borg_json("list") == []


def test_import_keeps_the_good_records_and_its_exit_status_tells_of_the_bad(tmp_path):
    file = write_traces(tmp_path / "t.jsonl", trace(), trace("bad", created_at="01/02/2026"))
    done = run_borg("import", file, tmp_path / "absent.json", check=False)
    assert done.returncode == 1
    assert f"{file}, line 2: field 'created_at'" in done.stderr
    assert "absent.json: cannot be read" in done.stderr
    exported = run_borg("export").stdout
    assert json.loads(exported)["approach_summary"] == YAML_FIX
    assert borg_json("import", "-", stdin=exported)["unchanged"] == 1
    run_borg("export", "--out", tmp_path / "out.jsonl")
    assert (tmp_path / "out.jsonl").read_text() == exported


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["show", "absent"], "no trace has the id absent"),
        (["forget", "absent"], "no trace has the id absent"),
        (["record", "--error", "x", "--fix", " "], "fix is empty"),
        (["export", "--out", "absent/out.jsonl"], "cannot write absent/out.jsonl"),
    ],
)
def test_bad_input_names_its_cause(arguments, cause):
    done = run_borg(*arguments, check=False)
    assert (done.returncode, done.stdout) == (1, "")
    assert cause in done.stderr


def test_a_lookup_imports_no_heavy_library():
    script = (
        "import sys, borg; borg.Borg().observe('ValueError: boom'); "
        "print(sorted({'pydantic', 'sqlalchemy', 'alembic', 'mcp', 'rich', 'typer', 'numpy'} & set(sys.modules)))"
    )
    assert subprocess.run([sys.executable, "-c", script], capture_output=True, text=True).stdout == "[]\n"
