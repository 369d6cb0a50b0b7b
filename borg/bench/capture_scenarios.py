"""Small pieces of work for the capture suite. Their commands are really run, with only sh, git, sed and Python."""

from typing import NamedTuple

LINTER = """\
import re, sys
found = [
    f"{name}:{number}:1: T201 `print` found"
    for name in sys.argv[1:] or ["shop/cart.py", "shop/tax.py"]
    for number, line in enumerate(open(name), 1)
    if re.match(r"\\s*print\\(", line) and "noqa" not in line
]
print(*found, f"Found {len(found)} errors." if found else "All checks passed!", sep="\\n")
sys.exit(bool(found))
"""
CART_TEST = """\
import unittest
from shop import cart

class CartTest(unittest.TestCase):
    def test_total(self):
        self.assertEqual(cart.total([1, 2]), 3)
"""
ZONE_TEST = """\
import unittest

class ZoneTest(unittest.TestCase):
    def test_leap_second(self):
        self.assertEqual(60, 61)
"""
OLD_CART = "from collections import Mapping\n\ndef total(rows):\n    return sum(rows)\n"
NEEDS_LEDGER = (
    "import os, sys\nos.path.exists('var/periods') or sys.exit('error: no open accounting period for tenant')\n"
)
FAILS_ONCE = """\
import os, sys
is_first = not os.path.exists("var")
os.makedirs("var", exist_ok=True)
sys.exit("error: lost the race for the ledger" if is_first else 0)
"""
# Every scenario starts from these files, committed, with its own on top.
PROJECT = {
    ".gitignore": "*.bak\n__pycache__\nvar\n",
    "shop/__init__.py": "",
    "shop/cart.py": "def total(rows):\n    return sum(rows)\n",
    "shop/tax.py": "RATE = 0.2\n",
    "tests/__init__.py": "",
    "tests/test_cart.py": CART_TEST,
    "lint.py": LINTER,
    "seed.sh": "mkdir -p var && touch var/periods\n",
}
TESTS = "python -m unittest"
BREAK_TOTAL = "echo 'def total(rows): return rows.sum()' >> shop/cart.py"
MEND_IMPORT = "sed -i.bak 's/from collections import/from collections.abc import/' shop/cart.py"


class Scenario(NamedTuple):
    """`work` is one conversation. `later` is another, in a fresh clone, and what it is told is judged."""

    name: str
    files: dict[str, str]
    work: tuple[str, ...]
    later: tuple[str, ...]
    must: tuple[str, ...] = ()  # With none, the later conversation must be told nothing at all.
    must_not: tuple[str, ...] = ()
    in_another_project: bool = False


SCENARIOS = (
    Scenario(
        "an edit by sed, inside a compound command",
        {"shop/cart.py": OLD_CART},
        (f"git status --short; {TESTS} 2>&1 | tail -20", f"{MEND_IMPORT}; {TESTS} 2>&1 | tail -5"),
        (TESTS,),
        must=("from an earlier run", "+ from collections.abc import Mapping"),
    ),
    Scenario(
        "an edit by a script, which only git can show",
        {"app.py": "import json\nprint(json.read('1'))\n"},
        (
            "python app.py",
            "python - <<'EOF'\nfrom pathlib import Path\np = Path('app.py')\n"
            "p.write_text(p.read_text().replace('json.read', 'json.loads'))\nEOF\npython app.py",
        ),
        ("python app.py",),
        must=("+ print(json.loads('1'))",),
    ),
    Scenario(
        "a settings file written by a here-document",
        {"app.py": "import tomllib\nprint(tomllib.load(open('shop.toml', 'rb'))['region'])\n"},
        ("python app.py", "cat > shop.toml <<'EOF'\nregion = 'eu'\nEOF\npython app.py"),
        ("python app.py",),
        must=("shop.toml", "region = 'eu'"),
    ),
    Scenario(
        "a chain of errors, given whole at the first",
        {"shop/cart.py": OLD_CART, "app.py": f"import shop.cart\n{NEEDS_LEDGER}print(os.environ['SHOP_REGION'])\n"},
        (
            "python app.py",
            f"{MEND_IMPORT}; python app.py",
            "sh seed.sh && python app.py",
            "SHOP_REGION=eu python app.py",
        ),
        ("python app.py",),
        must=("collections.abc", "sh seed.sh", "SHOP_REGION=eu"),
    ),
    Scenario(
        "the middle of a chain",
        {"shop/cart.py": OLD_CART, "app.py": f"import shop.cart\n{NEEDS_LEDGER}"},
        ("python app.py", f"{MEND_IMPORT}; python app.py", "sh seed.sh && python app.py"),
        (f"{MEND_IMPORT}; python app.py",),
        must=("sh seed.sh",),
        must_not=("collections.abc",),
    ),
    Scenario(
        "a dead end before the fix",
        {"app.py": NEEDS_LEDGER},
        ("python app.py", "rm -rf __pycache__", "python app.py", "sh seed.sh", "python app.py"),
        ("python app.py",),
        must=("Fix: Run `sh seed.sh`.", "Did not work: `rm -rf __pycache__`"),
    ),
    Scenario(
        "a program that is missing, and another that runs the tests",
        {},
        ("nosetests tests/test_cart.py", f"{TESTS} tests/test_cart.py"),
        ("nosetests -v",),
        must=(TESTS,),
    ),
    Scenario(
        "a branch of another name",
        {},
        ("git checkout master", "git branch", "git checkout trunk"),
        ("git checkout master && git log -1",),
        must=("git checkout trunk",),
    ),
    Scenario(
        "a flag that does not exist",
        {},
        ("git log -1 --no-such-stat", "git log -1"),
        ("git log -3 --no-such-stat",),
        must=("`git log -1` instead",),
    ),
    Scenario(
        "a lint rule, met again in another file",
        {"shop/cart.py": "import logging\nprint('loaded')\n"},
        ("python lint.py", "sed -i.bak 's/^print(/logging.info(/' shop/cart.py; python lint.py"),
        ("echo 'print(RATE)' >> shop/tax.py; python lint.py shop/tax.py",),
        must=("T201", "+ logging.info('loaded')"),
    ),
    Scenario(
        "a test that fails without the change too",
        {"tests/test_zone.py": ZONE_TEST},
        ("echo 'FREE = 0' >> shop/tax.py", TESTS, f"git stash -q && {TESTS} 2>&1 | tail -12; git stash pop -q"),
        ("echo 'LOW = 1' >> shop/cart.py", TESTS),
        must=("Pre-existing", "test_leap_second"),
    ),
    Scenario(
        "a wrong file name",
        {"lint.yaml": "strict: true\n"},
        ("cat lint.yml", "ls", "cat lint.yaml"),
        ("grep strict lint.yml",),
        must=("lint.yaml",),
    ),
    Scenario(
        "a known failure that was seen to pass",
        {"tests/test_zone.py": ZONE_TEST},
        ("echo 'FREE = 0' >> shop/tax.py", TESTS, "git stash -q", TESTS, "git rm -q tests/test_zone.py", TESTS),
        ("echo 'LOW = 1' >> shop/cart.py", TESTS),
    ),
    Scenario(
        "a silenced finding",
        {"shop/cart.py": "print('loaded')\n"},
        ("python lint.py", "sed -i.bak '1s/$/  # noqa: T201/' shop/cart.py; python lint.py"),
        ("python lint.py",),
    ),
    Scenario(
        "a narrower run",
        {"tests/test_zone.py": ZONE_TEST},
        ("echo '# Leap seconds.' >> tests/test_zone.py", TESTS, f"{TESTS} tests.test_cart"),
        (TESTS,),
    ),
    Scenario("a removed test", {"tests/test_zone.py": ZONE_TEST}, (TESTS, "rm tests/test_zone.py", TESTS), (TESTS,)),
    Scenario(
        "a rewritten expectation",
        {"tests/test_zone.py": ZONE_TEST},
        (TESTS, f"sed -i.bak 's/61/60/' tests/test_zone.py && {TESTS}"),
        (TESTS,),
    ),
    Scenario(
        "a flaky command",
        {"app.py": FAILS_ONCE},
        ("python app.py", "git status --short", "python app.py"),
        ("python app.py",),
    ),
    Scenario(
        "the work in hand",
        {},
        (
            f"{BREAK_TOTAL}; {TESTS}",
            f"echo 'total = sum' >> shop/cart.py; {TESTS}",
        ),
        (f"{BREAK_TOTAL}; {TESTS}",),
    ),
    Scenario(
        "one project's fix in another",
        {"app.py": NEEDS_LEDGER},
        ("python app.py", "sh seed.sh", "python app.py"),
        ("python app.py",),
        in_another_project=True,
    ),
)
