import subprocess
import sys

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from borg.capture.privacy import Ignored


def ignored(folder, *lines, encoding="utf-8"):
    folder.mkdir(parents=True, exist_ok=True)
    (folder / ".borgignore").write_text("\n".join(lines), encoding)
    return Ignored(str(folder))


PATTERNS = ["a", "a/", "/b", "b/*", "**/c.py", "*.py", "*.csv", "a/**/c.py", "d[^0-9].csv", "d?.csv", "e\\ f.csv", "*/"]
RULES = st.lists(st.builds(str.__add__, st.sampled_from(["", "", "!"]), st.sampled_from(PATTERNS)), max_size=4)
FILES = [
    f"{a}{b}{c}" for a in ("", "a/", "b/") for b in ("", "a/", "b/") for c in ("c.py", "d1.csv", "dx.csv", "e f.csv")
]


@settings(max_examples=40)
@given(RULES, RULES)
def test_whatever_git_would_ignore_is_covered_and_nothing_else(tmp_path_factory, top, nested):
    root = tmp_path_factory.mktemp("rules")
    for name in FILES:
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).touch()
    ignored(root / "a", *nested)
    rules = ignored(root, *top)
    script = "git init -q && git ls-files --others --ignored --exclude-per-directory=.borgignore"
    listed = subprocess.run(script, shell=True, cwd=root, capture_output=True, text=True, check=True).stdout
    assert set(filter(rules.covers, FILES)) == set(listed.splitlines()) & set(FILES)


@pytest.mark.parametrize(
    ("lines", "text"),
    [
        (["data[^0-9].csv"], "KeyError: 'id' in dataX.csv, row 3"),
        (["client\\ list.csv"], "FileNotFoundError: No such file: 'exports/client list.csv'"),
        (["client\\ list.csv"], "cannot parse client list.csv at line 3"),
        (["client list.csv"], "python load.py client\\ list.csv"),
        (["secret/", "!*.py"], 'File "secret/app.py", line 1'),
        (["pay[[:digit:]].csv"], "cannot read pay7.csv"),
        (["Vaultfile"], "Vaultfile:3: unknown directive"),
        (["*(final).xlsx"], "cannot open pay(final).xlsx."),
        (["./data", "  indented"], "cat data/a indented"),
        (["data\\raw\\"], "error in data\\raw\\a.csv"),
        (["مشتری.csv"], "bad row in مشتری.csv"),
    ],
)
def test_a_covered_file_is_recognised_in_a_text(tmp_path, lines, text):
    rules = ignored(tmp_path, *lines, encoding="utf-16")
    assert rules.named_in(text)
    assert not rules.named_in("the secret list of clients in src/app.py has no data1.csv")


def test_a_symbolic_link_does_not_lead_around_a_rule(tmp_path):
    ignored(tmp_path / "closed", "*")
    (tmp_path / "link").symlink_to(tmp_path / "closed")
    assert Ignored(str(tmp_path / "link")).everything
    assert Ignored(str(tmp_path)).named_in("cat link/a.txt") and not Ignored(str(tmp_path)).everything


def test_rules_that_cannot_be_read_cover_everything(tmp_path):
    (tmp_path / ".borgignore").symlink_to("unmounted/rules")
    assert Ignored(str(tmp_path)).everything


def test_letter_case_is_ignored_where_the_file_system_usually_does(tmp_path, monkeypatch):
    assert not ignored(tmp_path, "Secret.csv").covers("SECRET.csv") or sys.platform != "linux"
    monkeypatch.setattr(sys, "platform", "darwin")
    assert Ignored(str(tmp_path)).covers("SECRET.csv")


def test_a_rule_that_would_take_forever_to_match_covers_everything(tmp_path):
    assert ignored(tmp_path, "*!" * 80 + "*.py").named_in("!" * 100)
