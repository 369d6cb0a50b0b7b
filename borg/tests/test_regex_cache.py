import re
import sys

import pytest

from borg import regex_cache

PATTERNS = [(r"(?P<name>\w+)(?<!x)Error: (.*)", 0), (r"naïve  # a comment", re.VERBOSE | re.I), (rb"[0-9a-f]{8}", 0)]


@pytest.fixture
def compiled_anew(tmp_path, monkeypatch):
    """Saves the patterns, and lists those that are compiled from their source afterwards."""
    monkeypatch.setattr(regex_cache, "CACHE_FILE", tmp_path / "regexes.cache")
    with regex_cache.saving():
        for pattern in PATTERNS:
            re.compile(*pattern)
    sources, compile_anew = [], re._compiler.compile
    monkeypatch.setattr(re._compiler, "compile", lambda *given: sources.append(given[0]) or compile_anew(*given))
    return sources


def test_a_saved_pattern_equals_a_fresh_one_and_any_other_is_compiled(compiled_anew):
    fresh = [re.compile(*pattern) for pattern in PATTERNS]
    re.purge()
    regex_cache.use_saved.__wrapped__()
    assert [re.compile(*pattern) for pattern in PATTERNS] == fresh
    assert re.match(PATTERNS[0][0], "KeyError: 'id'").groupdict() == {"name": "Key"}
    assert re.compile(PATTERNS[0][0], re.I).flags & re.I
    assert compiled_anew == [PATTERNS[0][0]]


def test_another_python_does_not_use_the_file(compiled_anew, monkeypatch):
    re.purge()
    monkeypatch.setattr(sys.implementation, "cache_tag", "cpython-399")
    regex_cache.use_saved.__wrapped__()
    re.compile(*PATTERNS[0])
    assert compiled_anew == [PATTERNS[0][0]]
