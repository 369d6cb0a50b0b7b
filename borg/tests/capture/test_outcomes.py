import pytest
from hypothesis import given
from hypothesis import strategies as st

from borg.capture.events import Command
from borg.capture.outcomes import FAILED, PASSED, UNCLEAR, outcome
from borg.capture.shell import parse
from borg.tests.capture.scripts import MISSING

GO_FAIL = "--- FAIL: TestCart (0.00s)\nFAIL\nFAIL\texample.org/shop\t0.1s"


@pytest.mark.parametrize(
    ("command", "output", "status", "expected"),
    [
        ("go test ./... 2>&1 | tail -20", GO_FAIL, 0, FAILED),
        ("go test ./... | grep FAIL", GO_FAIL, 0, FAILED),
        ("python app.py || true", MISSING, 0, FAILED),
        ("python app.py > out.log 2>&1; cat out.log", MISSING, 0, FAILED),
        ("python app.py", MISSING, None, FAILED),
        ("pytest", "E  KeyError: 'id'\n", None, FAILED),
        ("rg cart", "bash: line 1: rg: command not found", None, FAILED),
        ("git status", "fatal: detected dubious ownership in repository at '/srv'", None, FAILED),
        ("sh -c 'echo broken >&2; exit 1'", "broken", 1, FAILED),
        ("grep -P x a.txt", "grep: invalid option -- P", 2, FAILED),
        ("cat a.txt", "cat: a.txt: No such file or directory", 1, UNCLEAR),
        ("./build.sh", "Build finished with 0 errors", None, PASSED),
        ("./deploy.sh", "nope", 3, FAILED),
        ("cat error.log", MISSING, None, PASSED),
        ("cat error.log", "bash: line 1: rg: command not found", None, PASSED),
        ("cd logs && grep -h -A3 Traceback app.log | head", MISSING, 0, PASSED),
        ("bash -lc 'tail -n 5 ci.log'", GO_FAIL, None, PASSED),
        ("docker logs web", MISSING, None, PASSED),
        ("echo 'Error: boom'", "Error: boom", None, PASSED),
        ("cat error.log && make", GO_FAIL, 0, PASSED),
        ("pytest -s", "ValueError: provoked\n=== 3 passed in 0.1s ===", None, PASSED),
        ("npm install", "npm warn deprecated x@1: no longer supported\nadded 3 packages", None, PASSED),
        ("pytest | tail -3", "=== 3 passed in 0.1s ===", 0, PASSED),
        ("git log -3", f"commit 1a2b\n\nFix this:\n{MISSING}", None, UNCLEAR),
        ("grep -r cart src", "", 1, UNCLEAR),
        ("pytest | grep passed", "", 1, UNCLEAR),
        ("pytest | head -2", "collecting\ntest_a.py", 0, UNCLEAR),
        ("python app.py 2>/dev/null || true", "", 0, UNCLEAR),
        ("pytest -k nothing | tail", "no tests ran in 0.1s", 0, UNCLEAR),
        ("tail old.log; timeout -k 2 9 jest | tail", "started\nTests: 5 failed, 8 total", 0, FAILED),
        ("timeout 9 npm i | tail", "npm error process terminated\nnpm error signal SIGTERM", 0, UNCLEAR),
        ("npm run typings | cut -c1-300", "a.ts:19: Expected error\n14 / 32 checks passed.", 0, UNCLEAR),
        ("npm run lint | tail", "src/error.js\n3 problems (0 errors, 3 warnings)", 0, PASSED),
        ("npm start", "^C", 130, UNCLEAR),
        ("autoreconf -i 2>&1 | tail", "fatal: No names found" + "\ninstalling 'config/missing'" * 6, 0, PASSED),
        ("autoreconf -i 2>&1 | tail", "installing 'config/missing'\nfatal: No names found", 0, FAILED),
        ("./configure 2>&1 | grep -i onig", "configure: Oniguruma was not found.", 0, UNCLEAR),
    ],
)
def test_the_output_is_read_unless_it_is_only_being_shown(command, output, status, expected):
    assert outcome(Command(command, output, status), parse(command)) == expected


def test_launchers_and_here_documents_are_not_taken_for_the_program():
    line = "cat > a.py <<'EOF'\nrm -rf x && y\nEOF\nFOO=1 timeout 60 uv run python3 -m pytest -k 'a b' 2>&1 | tail"
    assert [(part.program, part.arguments, part.writes) for part in parse(line)] == [
        ("cat", (), ("a.py",)),
        ("pytest", ("-k", "a b"), ()),
        ("tail", (), ()),
    ]


@given(
    st.lists(st.sampled_from([*"|&;<>()'\"\\\n #$=-", "<<A", "A", "bash -c ", "cat ", "sudo ", "make "])).map("".join)
)
def test_any_line_is_split_into_pieces_of_itself(line):
    parts = parse(line)
    assert all(part.text.strip() for part in parts if part.program.strip())
    assert outcome(Command(line, "", 0), parts) != FAILED
