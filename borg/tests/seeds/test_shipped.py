"""What must hold for the packs and recipes in the wheel."""

import re
from collections import Counter
from dataclasses import replace

import pytest

from borg.seeds import golden
from borg.seeds.neutral import REGISTRY_HOST
from borg.seeds.pack_format import parse_pack
from borg.seeds.packs import BUILT_IN
from borg.seeds.row_recipes import ROW_ECOSYSTEM
from borg.seeds.verify import verify
from borg.service.admin.seeds import SAMPLE, all_recipes

SWITCHES_OFF_SECURITY = (
    r"(?i)verify ?= ?false|sslverify[ =]false|strict-ssl[ =]false|reject_unauthorized=0|--insecure|--trusted-host"
    r"|--no-check-certificate|stricthostkeychecking[ =]no|chmod (?:-r )?777|--break-system-packages|setenforce 0"
)


@pytest.fixture(scope="module")
def packs():
    return {path.stem: parse_pack(path) for path in BUILT_IN.glob("*.toml")}


@pytest.fixture(scope="module")
def seeds(packs):
    return [seed for pack in packs.values() for seed in pack.traces]


@pytest.fixture(scope="module")
def recipes():
    return all_recipes()


def test_a_pack_is_named_as_its_file(packs):
    assert [name for name, pack in packs.items() if pack.name != name] == []


def test_ids_are_unique_across_packs(seeds):
    assert [name for name, uses in Counter(seed["id"] for seed in seeds).items() if uses > 1] == []


def test_every_recipe_and_table_row_has_a_pass_under_its_current_hash(recipes):
    record = golden.Checkout().read_record()
    assert [name for name, recipe in recipes.items() if not golden.is_proved(recipe, record)] == []


def test_golden_seeds_say_what_their_recipes_proved(seeds, recipes):
    shipped = {seed["id"].removeprefix("seed-"): seed for seed in seeds if seed["source"] == "golden_seed"}
    assert set(shipped) == {name for name, recipe in recipes.items() if recipe.ecosystem != ROW_ECOSYSTEM}
    assert len(shipped) >= 150
    for name, seed in shipped.items():
        recipe = recipes[name]
        assert (seed["root_cause"], seed["approach_summary"]) == (recipe.root_cause, recipe.fix.text)
        assert seed["dead_ends"] == [dead_end.text for dead_end in recipe.dead_ends]
        assert recipe.expect in seed["errors_encountered"][0], name


def test_every_template_seed_has_a_check(seeds, recipes):
    filled = {seed["id"].removeprefix("seed-") for seed in seeds if seed["source"] == "seed_pack"}
    assert filled == {name for name, recipe in recipes.items() if recipe.ecosystem == ROW_ECOSYSTEM}


@pytest.mark.parametrize(("provided", "result"), [("yaml/__init__.py", "pass"), ("yamlish/__init__.py", "fail")])
def test_a_row_passes_only_if_the_package_holds_the_name(recipes, provided, result):
    row = recipes["import-yaml"]
    unpack = replace(row.fix, run=f"mkdir -p $(dirname unpacked/{provided}); touch unpacked/{provided}")
    assert verify(replace(row, fix=unpack)).result == result


def test_curated_seeds_name_their_source(seeds):
    assert [seed["id"] for seed in seeds if seed["source"] == "curated" and not seed["borg"]["references"]] == []


def test_no_fix_switches_off_a_security_check(seeds):
    assert [seed["id"] for seed in seeds if re.search(SWITCHES_OFF_SECURITY, seed["approach_summary"])] == []


def test_no_captured_error_names_a_registry_or_the_temporary_folder(seeds):
    captured = {seed["id"]: str(seed["errors_encountered"]) for seed in seeds if seed["source"] == "golden_seed"}
    assert [name for name, text in captured.items() if re.search(rf"{REGISTRY_HOST}|/borg-\w{{8}}", text)] == []


def test_the_sample_needs_only_common_tools(recipes):
    assert {tool for name in SAMPLE for tool in recipes[name].needs} <= {"python3", "git", "cc", "gcc", "node", "npm"}
