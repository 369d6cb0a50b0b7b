import io
import subprocess
import sys

import pytest

from borg.tests.helpers import YAML_ERROR, borg_json, run_borg
from borg.text import decode, decode_lines, open_text, strip_ansi

LOG = f"{YAML_ERROR}\n“Réinstaller” – 5 €\n"
ENCODINGS = ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "utf-32-le", "cp1252"]


def stream(data):
    return io.BufferedReader(io.BytesIO(data))


@pytest.mark.parametrize("encoding", ENCODINGS)
def test_every_reader_gives_the_same_text(encoding):
    data = LOG.encode(encoding)
    assert decode(data) == open_text(stream(data)).read() == "".join(decode_lines(stream(data))) == LOG


def test_a_long_file_may_change_its_encoding_from_line_to_line():
    first = "خطا " * 50_000 + "\n"
    assert "".join(decode_lines(stream(first.encode() + LOG.encode("cp1252")))) == first + LOG


@pytest.mark.parametrize("count", [1, 3, 512])
def test_nul_bytes_in_front_of_a_log_do_not_change_its_encoding(count):
    assert decode(b"\0" * count + LOG.encode()).lstrip("\0") == LOG


def test_a_log_behind_nul_bytes_is_recorded_as_its_text(empty_home, monkeypatch):
    monkeypatch.setenv("BORG_HOME", str(empty_home))
    run_borg("record", "--error", "-", "--fix", "x", stdin=b"\0" * 512 + YAML_ERROR.encode())
    assert borg_json("export")["errors_encountered"] == [YAML_ERROR]


def test_utf_8_and_a_stored_trace_need_no_heavy_library():
    program = (
        "import sys, borg.text, borg.trace.normalise, borg.trace.scrubbed; borg.text.decode('é'.encode());"
        "print({'chardet', 'pydantic'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", program], text=True).strip() == "set()"


def test_colours_links_and_cursor_moves_are_stripped():
    assert strip_ansi("\x1b[1;31merror\x1b[0m\x1b[2K: \x1b]8;;file:///a\x07a.py\x1b]8;;\x1b\\\x1b(B") == "error: a.py"
