import pytest
from hypothesis import given
from hypothesis import strategies as st

from borg.signature import Signature, extract

PASSING = "collected 3 items\ntests/test_errors.py::test_invalid_input PASSED\n===== 3 passed in 0.12s =====\n"
YAML = "ModuleNotFoundError: No module named 'yaml'"

# For each tool: its output, and part of the line that matters.
LOGS = {
    "python": (
        f'Traceback (most recent call last):\n  File "a.py", line 1, in <module>\n    raise Error()\n{YAML}',
        YAML,
    ),
    "chained": (
        "KeyError: 'url'\n\nDuring handling of the above exception, another exception occurred:\n\n"
        "ValueError: the setting url is absent",
        "setting url",
    ),
    "pytest": ("____ test_load ____\n>       load()\nE       OSError: disk quota exceeded\n1 failed in 0.1s", "quota"),
    "pip": (
        "Collecting pg\n  error: subprocess-exited-with-error\n  Error: pg_config executable not found.\n"
        "  note: This error originates from a subprocess, and is likely not a problem with pip.",
        "pg_config",
    ),
    "node": ("/app/a.js:3\n  x()\n  ^\n\nTypeError: x is not a function\n    at f (/app/a.js:3:3)", "not a function"),
    "node-throw": ("/app/a.js:3\n  throw new Error(\n  ^\n\nError: the widget is absent", "widget is absent"),
    "mysql": ("2024-05-01T10:00:00Z 0 [ERROR] [MY-000067] [Server] unknown variable 'skip-x'.", "unknown variable"),
    "ld": (
        "cc -o app a.o b.o\nld: b.o: multiple definition of `count'\ncollect2: ld returned 1 exit status",
        "multiple",
    ),
    "npm": ("npm ERR! code 1\nnpm ERR! gyp ERR! stack Error: not found: make\nnpm ERR! command failed", "found: make"),
    "tsc": ("src/a.ts(3,1): error TS2304: Cannot find name 'vi'.\nFound 1 error.", "TS2304"),
    "rust": (
        "   Compiling app v0.1.0\nerror[E0382]: borrow of moved value: `v`\n --> src/main.rs:4:5\n"
        "error: could not compile `app` (bin) due to 1 previous error",
        "E0382",
    ),
    "go": ("# example.org/app\n./main.go:7:2: declared and not used: x\nmake: *** [all] Error 1", "not used"),
    "jvm": (
        'Exception in thread "main" java.lang.IllegalStateException: startup went badly\n\tat a.B.c(B.java:1)\n'
        "Caused by: java.net.BindException: Address already in use\n\t... 3 more",
        "BindException",
    ),
    "c": ("gcc -Werror -c a.c\na.c:1:10: fatal error: zlib.h: No such file\ncompilation terminated.", "zlib.h"),
    "cmake": (
        "CMake Error at CMakeLists.txt:4 (find_package):\n  Could NOT find ZLIB\n"
        "-- Configuring incomplete, errors occurred!",
        "ZLIB",
    ),
    "dotnet": ("A.cs(3,7): error CS0246: The type 'Dapper' could not be found\n\nBuild FAILED.", "CS0246"),
    "ruby": ("a.rb:1:in `require': cannot load such file -- pg (LoadError)\n\tfrom a.rb:1:in `<main>'", "-- pg"),
    "docker": ("#8 [3/4] RUN apt-get install x\n#8 0.41 E: Unable to locate package x\n#8 DONE 0.5s", "locate"),
    "kubernetes": ('service/web created\nError from server (NotFound): namespaces "shop" not found', "namespaces"),
    "git": (
        "To example.org:a/b.git\n ! [rejected] main -> main (fetch first)\n"
        "error: failed to push some refs to 'example.org:a/b.git'",
        "fetch first",
    ),
    "postgres": ('db-1  | 2024-03-01 08:46:20.785 UTC [1] FATAL:  role "app" does not exist', "role"),
    "ci": ("Run make\n##[error]No space left on device\n##[error]Process completed with exit code 1.", "No space"),
    "unknown tool": ("loading widgets\nwidget 7 could not be frobnicated\nshutting down", "frobnicated"),
    "chinese": ("正在启动\n错误：无法连接到数据库\n正在退出", "数据库"),
}


@pytest.mark.parametrize(("log", "part"), LOGS.values(), ids=LOGS)
@pytest.mark.parametrize(
    "before", ["", PASSING * 500, "Fix the failing release job\n"], ids=["alone", "buried", "task"]
)
def test_the_headline_is_the_decisive_line(log, part, before):
    signature = extract(before + log)
    assert part in signature.headline
    assert signature.is_error


@pytest.mark.parametrize(
    "other",
    [
        "\x1b[1;31m{}\x1b[0m",
        "2024-05-01T10:11:12.1234567Z {}",
        "web-1  | {}",
        "#12 3.141 {}",
        "[2024-05-01 10:11:12,345] [ERROR] {}",
        "May  1 10:11:12 box app[77]: {}",
        "E       {}",
        'Traceback (most recent call last):\n  File "/srv/x.py", line 9, in <module>\n    import yaml\n{}',
    ],
)
def test_prefixes_and_frames_leave_the_key_alone(other):
    assert extract(other.format(YAML)).key == extract(YAML).key


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("src/a.c:3:1: error: unknown type name 'u8'", "/b/lib/c.c:90:7: error: unknown type name 'u8'"),
        ("Error: listen EADDRINUSE 0.0.0.0:3000", "Error: listen EADDRINUSE 0.0.0.0:8080"),
        ("cannot open /home/USER/a/app.db after 1.5 s", "cannot open /srv/app.db after 12.25 s"),
        ("bash: line 3: jq: command not found", "zsh: command not found: jq"),
        ("sh: 1: jq: not found", "/bin/bash: jq: command not found"),
    ],
)
def test_one_error_in_two_places_has_one_key(one, other):
    assert extract(one).key == extract(other).key


@pytest.mark.parametrize(
    ("one", "other"),
    [
        (YAML, YAML.replace("yaml", "cv2")),
        ("No module named 'plugin_1'", "No module named 'plugin_2'"),
        ("invalid load key, '<'.", "invalid load key, 'v'."),
        ("worker exited with code 137", "worker exited with code 139"),
        ("Error: version 3.7 was not found", "Error: version 3.1 was not found"),
        ("E   assert 3 == 4", "E   assert 1 == 2"),
        (
            '  File "a.py", line 1, in f\n    assert a\nAssertionError',
            '  File "a.py", line 1, in f\n    assert b\nAssertionError',
        ),
        ("Build failed", "exit status 1"),
    ],
)
def test_different_errors_have_different_keys(one, other):
    assert extract(one).key != extract(other).key


def test_a_wrapped_sentence_is_one_message():
    whole = "Error: Could not retrieve the list of available versions for the provider named in your module"
    assert extract(whole.replace(" provider", "\n│ provider")).key == extract(whole).key


@pytest.mark.parametrize(
    "text",
    ["", PASSING, "Ran 12 tests in 0.3s\n\nOK", "ok  \texample.org/app\t0.2s", "My build cannot find its compiler."],
)
def test_prose_and_passing_runs_are_not_errors(text):
    assert not extract(text).is_error


def test_unspaced_scripts_give_terms():
    assert "数据" in extract("错误：无法连接到数据库").terms


def test_the_library_nearest_to_the_error_is_known():
    log = "TypeError: bad hook\n    at run (/app/node_modules/@scope/vite/a.js:1:1)\n    at (/node_modules/x/b:1)"
    assert extract(log).libraries[0] == "vite"


PIECES = st.sampled_from([*"\n\r\t '\"`:/\\[]()|#.", "Error", "at ", "错误", "\x1b[", "1", "E  ", "[REDACTED:key]"])


@given(st.lists(PIECES | st.text(max_size=5)).map("".join))
def test_any_text_gives_a_well_formed_signature(text):
    signature = extract(text)
    assert Signature.loads(signature.dumps()) == signature
    assert len(signature.headline) <= 300
    assert len(set(signature.terms)) == len(signature.terms)
    assert all(term.isalnum() and term == term.lower() for term in signature.terms)
    assert all(len(message.tokens.split(" ")) == len(message.kinds) for message in signature.messages)


NOISE, REAL = "error: Item 3 failed", "error: expected a total of 12 but got 15"
RUNS = {
    "bun": f"{NOISE}\n(pass) batch > goes on [1ms]\n{REAL}\n(fail) cart > total [2ms]\n 1 pass\n 1 fail",
    "go": f"=== RUN   TestBatch\n{NOISE}\n--- PASS: TestBatch (0.00s)\n--- FAIL: TestCart (0.00s)\n    {REAL}\n"
    "--- PASS: TestLast (0.00s)\nFAIL",
    "pytest": f"test_a.py::test_batch\n{NOISE}\nPASSED\ntest_a.py::test_cart FAILED\n____ test_cart ____\nE   {REAL}",
    "tap": f"# {NOISE}\n{NOISE}\nok 1 - goes on\nnot ok 2 - total\n  {REAL}\nok 3 - last",
    "vitest": f"stderr | batch\n{NOISE}\n ✓ batch.test.ts (1 test)\n FAIL  cart.test.ts > total\n{REAL}",
}


@pytest.mark.parametrize("log", RUNS.values(), ids=RUNS)
def test_what_a_passing_test_logged_is_not_the_error(log):
    assert extract(log).headline == REAL
    assert extract(log).key == extract(log.replace("Item 3 failed", "the gadget is absent")).key


def test_an_error_above_passing_tests_counts_when_nothing_else_failed():
    assert extract(f"{NOISE}\n(pass) batch > goes on").headline == NOISE


def test_the_rest_of_a_cut_line_is_not_taken_for_a_label():
    log = "e: in definition of macro 'CHECK'\na.c:3:1: error: unknown type name 'u8'"
    assert extract(log).headline == "a.c:3:1: error: unknown type name 'u8'"


def test_a_wrapper_that_only_reports_the_exit_status_is_not_the_error():
    wrapper = "subprocess.CalledProcessError: Command '['bash', 'step.sh']' returned non-zero exit status 1."
    assert extract(f"cannot open the ledger\n{wrapper}").headline == "cannot open the ledger"


def test_a_long_headline_ends_with_a_whole_word():
    assert extract("Error: " + "frobnicated " * 40).headline.endswith(" frobnicated")


def test_a_long_name_in_capitals_with_a_backslash_is_read_at_once():
    assert "OCKFILE" in extract("s\n ERR_PN\\OCKFILE_WITH_OUTDATED_LOCKFILE_AND_SO_ON_AND_ON  C").messages[0].tokens
