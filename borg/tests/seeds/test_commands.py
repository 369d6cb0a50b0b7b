import json
import secrets
import subprocess
import sys

import pytest

from borg import cli
from borg.seeds import golden, packs
from borg.service.admin import seeds as service

ERROR = "FrobnicatorError: the flux ledger 'quux' was sealed by an older daemon"
PACK = f'''
name = "ours"
version = "2026.1.5"
source = "curated"

[[seed]]
id = "ours-ledger"
task = "Starting the frobnicator"
error = "{ERROR}"
root_cause = "The ledger predates the daemon."
fix = "Run frob reseal."
'''


@pytest.fixture(autouse=True)
def built_in(tmp_path, monkeypatch):
    """One small built-in pack, so that each test loads quickly."""
    folder = tmp_path / "built-in"
    folder.mkdir()
    (folder / "base.toml").write_text(PACK.replace("ours", "base").replace(ERROR, "fatal: bad zorp index header"))
    monkeypatch.setattr(packs, "BUILT_IN", folder)
    return folder


@pytest.fixture
def borg(capsys):
    def run(*arguments, status=0):
        with pytest.raises(SystemExit) as ended:
            cli.main([*map(str, arguments), "--json"])
        out, err = capsys.readouterr()
        assert (ended.value.code or 0) == status, err
        return json.loads(out) if out else err

    return run


@pytest.fixture
def pack(tmp_path):
    path = tmp_path / "pack.toml"
    path.write_text(PACK)
    return path


def test_an_added_pack_answers_until_it_is_disabled(borg, pack):
    assert borg("observe", ERROR)["status"] == "no_match"
    assert borg("seeds", "add", pack)["seeds"] == 1
    [result] = borg("observe", ERROR)["results"]
    assert (result["fix"], result["source_tier"]) == ("Run frob reseal.", "synthetic")
    borg("seeds", "disable", "ours")
    assert [(listed["name"], listed["enabled"]) for listed in borg("seeds", "list")] == [
        ("base", True),
        ("ours", False),
    ]
    assert borg("observe", ERROR)["status"] == "no_match"
    borg("seeds", "enable", "ours")
    assert borg("observe", ERROR)["status"] == "match"


def test_an_upgrade_replaces_the_seeds_and_keeps_their_ratings(borg, built_in):
    from borg.service.api import Borg

    with Borg() as library:
        library.rate(True, trace_id="seed-base-ledger")
    path = built_in / "base.toml"
    path.write_text(path.read_text().replace("frob reseal", "frob reseal --all"))
    [result] = borg("observe", "fatal: bad zorp index header")["results"]
    assert result["fix"] == "Run frob reseal --all."
    assert result["helpfulness"] == pytest.approx(2 / 3, abs=0.01)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("name = ", "not TOML"),
        ("a = " + "[" * 5000, "nested too deeply"),
        (PACK.replace("fix =", "fixes ="), "seed 1: unknown key 'fixes'"),
        (PACK.replace('"Run frob reseal."', "3"), "'fix' must be a string"),
        (PACK.replace("2026.1.5", "one"), "'version' must be a date"),
        (PACK.replace('"curated"', '"auto"'), "'source' must be one of"),
        (PACK + 'url = "javascript:alert(1)"', "'url' must start with"),
        (PACK + PACK[PACK.index("[[seed]]") :], "used 2 times"),
        (PACK + '[[template]]\nid = "t-{{tool}}"\nrows = [{ name = "x" }]', "rows 1: 'tool' is missing"),
    ],
    ids=lambda value: value[:20],
)
def test_a_bad_pack_is_refused_and_breaks_no_lookup(borg, pack, home, content, message):
    pack.write_text(content)
    assert message in borg("seeds", "add", pack, status=1)
    (home / "packs").mkdir(parents=True)
    pack.rename(home / "packs" / "ours.toml")
    assert borg("observe", "fatal: bad zorp index header")["status"] == "match"
    assert message in borg("seeds", "list")[1]["problem"]


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ('"ours"', '"base"', "built-in pack"),
        ('"ours"', '"../ours"', "'name' must be"),
        ("ours-ledger", "base-ledger", "already has the id"),
        ('"curated"', '"golden_seed"', "only `borg seeds verify`"),
    ],
)
def test_a_pack_cannot_pass_for_another(borg, pack, old, new, message):
    pack.write_text(PACK.replace(old, new) + 'verified_at = "2026-01-05"')
    assert message in borg("seeds", "add", pack, status=1)


def test_the_copy_of_a_pack_is_scrubbed(borg, pack, home):
    token = "ghp_" + secrets.token_hex(18)
    pack.write_text(PACK.replace("frob reseal", f"frob reseal {token}"))
    borg("seeds", "add", pack)
    [copy] = (home / "packs").iterdir()
    assert "frob reseal" in copy.read_text()
    assert token not in copy.read_text()


def test_unknown_names_are_reported(borg):
    assert "no pack is named 'nope'" in borg("seeds", "disable", "nope", status=1)
    assert "'nope' is not a recipe" in borg("seeds", "verify", "nope", status=1)


@pytest.mark.parametrize(
    ("changes", "result", "status"),
    [({}, "pass", 0), ({"check": "false"}, "fail", 1), ({"needs": ["nope"]}, "skip", 3)],
)
def test_verify_succeeds_only_on_a_pass(borg, make_recipe, tmp_path, changes, result, status):
    make_recipe(**changes)
    assert borg("seeds", "verify", tmp_path / "shell/demo.toml", status=status)[result] == 1


def test_changed_runs_unproved_recipes_and_the_sample(borg, make_recipe, tmp_path, monkeypatch):
    (tmp_path / "pyproject.toml").touch()
    checkout = golden.Checkout(tmp_path)
    recipes = {name: make_recipe(name, task=name) for name in ("same", "sampled", "edited")}
    monkeypatch.setattr(golden, "Checkout", lambda: checkout)
    monkeypatch.setattr(service, "all_recipes", lambda: recipes)
    monkeypatch.setattr(service, "SAMPLE", ["sampled"])
    assert borg("seeds", "verify", "--write")["pass"] == 3
    recipes["edited"] = make_recipe("edited", setup="true")
    assert [done["id"] for done in borg("seeds", "verify", "--changed")["results"]] == ["sampled", "edited"]


def test_a_lookup_never_imports_the_recipe_runner():
    script = "import sys, borg.service.api as api; api.Borg().observe('fatal: no'); print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True).stdout.split()
    assert "borg.seeds.packs" in loaded
    assert not {"borg.seeds.verify", "borg.seeds.workspace", "borg.seeds.recipe"} & set(loaded)
