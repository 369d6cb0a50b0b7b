"""Where in a file an edit is, and what that says about the error that it was for."""

import pytest

from borg.capture import scopes
from borg.tests.capture.repositories import GREEN, REWRITE, Work

CART = "def total(rows):\n    return sum(rows)\n\n\ndef count(rows):\n    return len(rows)\n"
TESTS = "def test_total():\n    assert total([1]) == 1\n\n\ndef test_title():\n    assert title() == 'Cart'\n"


@pytest.fixture
def work(tmp_path):
    work = Work(tmp_path / "shop", {"cart.py": CART, "test_cart.py": TESTS, "tox.ini": "[tox]\nenvlist = py27\n"})
    work.run("pip install -U shoplib", "")
    return work


def red(*reports):
    blocks = [f"___ {test} ___\n{place}: in f\nE   {error}" for test, place, error in reports]
    return "\n".join([*blocks, f"{len(reports)} failed, 5 passed in 0.10s"])


IN_TOTAL = ("test_total", "cart.py:1", "TypeError: unsupported operand")
IN_COUNT = ("test_count", "cart.py:5", "ValueError: too many values to unpack")
SUMMED = CART.replace("sum(rows)", "sum(map(int, rows))")
SUM_FIX = "Edit cart.py:\n- return sum(rows)\n+ return sum(map(int, rows))"


@pytest.mark.parametrize(
    ("path", "text", "scope"),
    [
        ("a.py", "class Cart:\n    def total(\n        self,\n    ):\n        if x:\n            HERE", "Cart > total"),
        ("a.py", "def total():\n    pass\n\nHERE", ""),
        ("a.py", "class Tests:\n    @HERE\n    def test_a(self):\n        pass", "Tests > test_a"),
        ("a.py", "def total():\n    add(a, {\n        HERE", "total"),
        ("a.c", "static char *\njoin(char *a)\n{\n#if X\n\tif (a) {\n\t\tHERE", "join"),
        ("a.go", "func (c *Cart) Total() int {\n\tfor {\n\t\tHERE", "Total"),
        ("a.js", "describe('cart', () => {\n  it.only('adds', () => {\n    HERE", "describe 'cart' > it 'adds'"),
        ("a.ts", "export class Cart {\n  async add(n: number): Promise<void> {\n    HERE", "Cart > add"),
        ("package.json", '{\n  "scripts": {\n    HERE', "scripts"),
        ("setup.cfg", "[flake8]\nx = 1\n[options]\ninstall_requires =\n    HERE", "options > install_requires"),
    ],
)
def test_the_scope_of_a_line(path, text, scope):
    lines = text.split("\n")
    number = next(n for n, line in enumerate(lines) if "HERE" in line)
    assert scopes.scope_of(path, scopes.headings_of(path, lines, number, number)) == scope


@pytest.mark.parametrize(
    ("scope", "test"),
    [("TestCart > test_a > Fake", "test_a"), ("TestCart > setUp", ""), ("describe 'a' > it 'adds'", "adds")],
)
def test_the_test_that_a_scope_is_in(scope, test):
    assert scopes.test_in(scope) == test


def test_each_error_gets_the_edit_in_the_function_that_it_passed_through(work):
    work.run("pytest", red(IN_TOTAL, IN_COUNT), 1)
    work.run(f"{REWRITE}\npytest", GREEN, files={"cart.py": SUMMED.replace("len(rows)", "len(set(rows))")})
    assert work.lessons() == [SUM_FIX, "Edit cart.py:\n- return len(rows)\n+ return len(set(rows))"]


@pytest.mark.parametrize(
    ("old", "new", "reason"),
    [
        ("'Cart'", "'Basket'", "the expected output was rewritten"),
        ("def test_title", "@pytest.mark.skip\ndef test_title", "a test was removed or skipped"),
    ],
)
def test_what_is_done_to_one_test_does_not_spoil_the_lesson_of_another(work, old, new, reason):
    wrong_total = ("test_total", "test_cart.py:2", "AssertionError: no total")
    work.run("pytest", red(wrong_total, ("test_title", "test_cart.py:6", "AssertionError: wrong title")), 1)
    work.run(f"{REWRITE}\npytest", GREEN, files={"cart.py": SUMMED, "test_cart.py": TESTS.replace(old, new)})
    assert work.lessons() == [SUM_FIX, reason]


def test_added_lines_say_where_they_go(work):
    work.run("pytest", red(IN_COUNT), 1)
    work.edit("cart.py", "    return len(rows)", "    rows = rows[:2]\n    return len(rows)")
    work.run("pytest", GREEN)
    assert work.lessons() == ["Edit cart.py:\n@@ in count\n+ rows = rows[:2]\n  return len(rows)"]


def test_a_secret_in_the_title_of_a_test_is_scrubbed(tmp_path):
    token = "ghp_" + "a1B2c3D4e5" * 3 + "f6G7h8"
    before = f"it('signs in with {token}', () => {{\n  login()\n}})\n"
    work = Work(tmp_path / "shop", {"login.js": before})
    work.run("node login.js", "login.js:2\nError: no session", 1)
    work.run(f"{REWRITE}\nnode login.js", "", files={"login.js": before.replace("  login", "  begin()\n  login")})
    (fix,) = work.lessons()
    assert "@@ in it 'signs in with" in fix
    assert "a1B2c3" not in fix


def test_the_settings_of_another_tool_are_no_part_of_the_fix(work):
    work.run("pytest", red(("test_total", "lib.py:1", "TypeError: unsupported operand")), 1)
    work.run(f"{REWRITE}\npytest", GREEN, files={"cart.py": SUMMED, "tox.ini": "[tox]\nenvlist = py311\n"})
    assert work.lessons() == [SUM_FIX]


def test_an_edit_beside_an_earlier_one_is_told_without_it(work):
    work.run("pytest", red(IN_TOTAL), 1)
    work.run(
        f"{REWRITE}\npytest", red(("test_b", "cart.py:2", "KeyError: 0")).replace("5 p", "6 p"), 1, {"cart.py": SUMMED}
    )
    work.run(
        f"{REWRITE}\npytest",
        GREEN,
        files={"cart.py": SUMMED.replace("    return sum", "    rows.pop(0)\n    return sum")},
    )
    assert work.lessons() == [SUM_FIX, "Edit cart.py:\n@@ in total\n+ rows.pop(0)"]


def test_an_error_that_outlived_the_edit_that_it_points_to_needs_the_later_one_too(work):
    work.run("pytest", red(IN_TOTAL), 1)
    work.run(f"{REWRITE}\npytest", red(IN_TOTAL), 1, {"cart.py": SUMMED})
    work.run(f"{REWRITE}\npytest", GREEN, files={"cart.py": SUMMED.replace("len(rows)", "len(set(rows))")})
    (fix,) = work.lessons()
    assert "+ return len(set(rows))" in fix


def test_changes_that_the_error_does_not_point_to_are_not_said_to_be_all_needed(work):
    work.run("pytest", red(("test_total", "lib.py:1", "TypeError: unsupported operand")), 1)
    work.edit("cart.py", "sum(rows)", "sum(map(int, rows))")
    work.run("make data; pytest", GREEN)
    (fix,) = work.lessons()
    assert fix.startswith("These were done together, and not all may be needed:\nEdit cart.py:")


def test_a_line_that_was_moved_is_shown_in_both_places(tmp_path):
    work = Work(tmp_path / "shop", {"cart.py": f"tick = time.clock\n{CART}"})
    work.run("pytest", red(("test_total", "cart.py:1", "AttributeError: module 'time' has no attribute 'clock'")), 1)
    work.run(f"{REWRITE}\npytest", GREEN, files={"cart.py": f"{CART}    tick = time.clock\n"})
    assert work.lessons() == ["Edit cart.py:\n- tick = time.clock\n@@ in count\n+ tick = time.clock"]


def test_a_long_hunk_shows_what_was_written(work):
    old = "".join(f"    step_{n}()\n" for n in range(20))
    work.run("git commit -am steps", "", files={"cart.py": f"def total(rows):\n{old}"})
    work.run("pytest", red(IN_TOTAL), 1)
    work.edit("cart.py", old, "    return all_steps()\n")
    work.run("pytest", GREEN)
    assert work.lessons()[0].endswith("…\n+ return all_steps()")


def test_edits_are_seen_on_a_line_that_also_restores_a_file(work):
    work.run("pytest", red(IN_TOTAL), 1)
    work.run(f"{REWRITE}\npytest", red(IN_TOTAL), 1, {"tox.ini": "[tox]\n"})
    restored = {"tox.ini": "[tox]\nenvlist = py27\n", "cart.py": SUMMED}
    work.run(f"git checkout tox.ini; {REWRITE}\npytest", GREEN, files=restored)
    assert work.lessons() == [SUM_FIX]


def test_a_key_that_is_a_secret_is_no_scope(tmp_path):
    before = "api_keys:\n  k9f3mq7zt2x8w4vb:\n    name: shop\n"
    work = Work(tmp_path / "shop", {"tenants.yml": before})
    work.run("./serve", "Error: tenants.yml: a tenant has no plan", 1)
    work.run(f"{REWRITE}\n./serve", "", files={"tenants.yml": f"{before}    plan: free\n"})
    assert work.lessons() == ["Edit tenants.yml:\n@@ in api_keys\n+ plan: free"]


def test_a_failing_test_that_was_renamed_is_still_the_failing_one(work):
    work.run("pytest", red(("test_title", "test_cart.py:6", "AssertionError: wrong title")), 1)
    renamed = TESTS.replace("test_title():\n", "test_name():\n    pass\n").replace("'Cart'", "'Basket'")
    work.run(f"{REWRITE}\npytest", GREEN, files={"cart.py": SUMMED, "test_cart.py": renamed})
    assert work.lessons() == ["the expected output was rewritten"]


def test_the_edit_of_a_helper_stays_with_the_fix_of_a_lone_error(work):
    work.run("pytest", red(IN_TOTAL), 1)
    work.run(f"{REWRITE}\npytest", GREEN, files={"cart.py": SUMMED.replace("len(rows)", "len(set(rows))")})
    assert work.lessons()[0].endswith("+ return len(set(rows))")


@pytest.mark.parametrize(
    "start", ["DB_PASSWORD=plumtree42x python sync.py", "export DB_PASSWORD=plumtree42x; python sync.py"]
)
def test_the_log_of_a_line_with_a_secret_is_not_read_again(tmp_path, start):
    work = Work(tmp_path / "shop", {"sync.py": ""})
    work.run(f"{start} > out.log 2>&1; tail -1 out.log", "KeyError: 'id'")
    work.run("head -1 out.log", "ValueError: cannot use plumtree42x here")
    assert len(work.lessons()) == 1


def test_a_log_that_names_an_ignored_file_is_not_read_again(tmp_path):
    work = Work(tmp_path / "shop", {".borgignore": "private/\n"})
    work.run("python sync.py > out.log 2>&1; tail -1 out.log", "KeyError: 'id'")
    work.run("head -1 out.log", "reading private/pay.csv")
    work.run("grep Value out.log", "ValueError: bad row Jane")
    assert len(work.lessons()) == 1


def test_one_replacement_in_several_files_is_kept_whole(tmp_path):
    files = {"requirements.txt": "quuxlib\n", "setup.py": "setup(\n    install_requires=[NEEDS, quuxlib],\n)\n"}
    work = Work(tmp_path / "shop", files)
    work.run("pip install -e .", "ERROR: Could not build wheels for quuxlib", 1)
    replaced = {name: text.replace("quuxlib", "quuxlib2") for name, text in files.items()}
    work.run(f"{REWRITE}\npip install -e .", "Successfully installed shop", files=replaced)
    assert "Edit setup.py" in work.lessons()[0]


def test_the_script_that_made_the_edits_is_not_the_fix(work):
    script = "text = open('cart.py').read()  # unsupported operand\nopen('cart.py', 'w').write(text)"
    work.run("pytest", red(("test_total", "lib.py:1", "TypeError: unsupported operand")), 1)
    work.run(f"cat > /var/fix.py <<E\n{script}\nE\npython /var/fix.py; pytest", GREEN, files={"cart.py": SUMMED})
    assert work.lessons() == [SUM_FIX]


def test_what_a_formatter_did_to_an_edited_file_is_left_out(work):
    work.run("pytest", red(IN_TOTAL), 1)
    formatted = SUMMED.replace("len(rows)", "len( rows )")
    work.run("sed -i s/a/b/ cart.py; black .; pytest", GREEN, files={"cart.py": formatted})
    assert work.lessons() == [SUM_FIX]


def test_an_exceptions_fix_does_not_carry_the_rewritten_expectation_of_another_error(work):
    raised = ("test_title", "cart.py:1", "TypeError: unsupported operand")
    work.run("pytest", red(raised, ("test_other", "test_cart.py:6", "AssertionError: wrong title")), 1)
    work.run(
        f"{REWRITE}\npytest", GREEN, files={"cart.py": SUMMED, "test_cart.py": TESTS.replace("'Cart'", "'Basket'")}
    )
    assert work.lessons() == [SUM_FIX, "the expected output was rewritten"]


def test_the_program_that_a_build_makes_is_not_an_edit_of_its_source(tmp_path):
    work = Work(tmp_path / "shop", {"shop.c": "int files;\n"})
    work.run("make", "shop.c:1:5: error: redefinition of 'files'", 2)
    work.run("sed -i s/int/extern/ shop.c; make", "", files={"shop.c": "extern files;\n", "shop": ""})
    assert work.lessons() == ["Edit shop.c:\n- int files;\n+ extern files;"]
