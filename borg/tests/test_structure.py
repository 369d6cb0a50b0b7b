"""Rules of docs/architecture.md that import-linter cannot state."""

import ast
import graphlib
import re
from pathlib import Path

import grimp

import borg

PACKAGE = Path(borg.__file__).parent
SQL = re.compile(r"\s*(SELECT .*|INSERT INTO .*|UPDATE \S+ SET .*|DELETE FROM .*|PRAGMA [a-z_]+|WHERE .*)", re.DOTALL)
# These query databases that are not Borg's store: agent-borg's file, a baseline's index, and a scratch server.
OTHER_DATABASES = {"trace/agent_borg.py", "bench/baselines.py", "bench/scratch_postgres.py"}
EXAMPLES_OF_SQL = {"scrub/rules/sql.py"}


def has_sql(source):
    if not re.search("SELECT|INSERT|UPDATE|DELETE|PRAGMA|WHERE", source):  # Parsing every file would be slow.
        return False
    texts = (node.value for node in ast.walk(ast.parse(source)) if isinstance(node, ast.Constant))
    return any(isinstance(text, str) and SQL.fullmatch(text) for text in texts)


def test_only_the_store_has_sql():
    names = {path.relative_to(PACKAGE).as_posix() for path in PACKAGE.rglob("*.py")} - OTHER_DATABASES - EXAMPLES_OF_SQL
    sources = [name for name in names if not name.startswith(("tests/", "store/"))]
    assert [name for name in sources if has_sql((PACKAGE / name).read_text())] == []
    assert has_sql((PACKAGE / "store/traces.py").read_text())


def test_no_module_imports_itself_through_others_even_inside_a_function():
    graph = grimp.build_graph("borg", exclude_type_checking_imports=True, cache_dir=None)
    imports = {module: graph.find_modules_directly_imported_by(module) for module in graph.modules}
    assert "borg.service.core.record" in imports["borg.service.session"]  # One that is inside a function.
    graphlib.TopologicalSorter(imports).prepare()  # Raises CycleError.
