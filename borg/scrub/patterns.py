"""Checks and compiles the patterns that a user adds to the built-in rules.

Messages give a pattern's number and never its text, which may itself be the secret.
"""

from __future__ import annotations

import re2

from borg.errors import InvalidInput
from borg.scrub.engine import Regex

# Text with nothing private in it. It holds every letter, in both cases, and every digit.
_ORDINARY_TEXT = b"""\
Traceback (most recent call last):
  File "src/app/main.py", line 128, in <module>
    result = json.loads(response.text)["items"][0]
KeyError: 'items'
ModuleNotFoundError: No module named 'yaml'
npm ERR! code ERESOLVE: unable to resolve dependency tree for react@18.2.0
Error: connect ECONNREFUSED on port 5432 after 3 tries (exit status 1)
src/index.ts(47,9): error TS2345: Argument of type 'string' is not assignable to parameter of type 'number'.
error[E0382]: borrow of moved value: `config`; go: build failed in 6.7s
FAILED tests/test_query.py::test_size - AssertionError: expected 200, got 404
java.lang.NullPointerException at Worker.run(Worker.java:96)
WARNING: HTTP GET /v1/jobs?page=2 timed out. QUERY SIZE is over the MAX, so the JSON BLOCK was not read.
The error came back because the lock file was out of date. To fix the error, delete the build folder, then run
`pip install -r requirements.txt && make test` in the root of the project. Clearing the cache did not help.
"""
_MAX_MATCHES = 7
_MAX_SHARE = 0.15


def compile_pattern(number: int, pattern: object) -> Regex:
    """Raises InvalidInput if the pattern is not valid, or would remove ordinary text."""
    if not isinstance(pattern, str):
        raise InvalidInput(f"scrub pattern {number} is not a string")
    regex = Regex(f"(?m){pattern}", utf8=True)
    try:
        matches_empty_text = regex.fits(b"")
    except (re2.error, UnicodeError) as error:
        cause = error.args[0].decode(errors="replace") if isinstance(error.args[0], bytes) else "broken Unicode"
        raise InvalidInput(f"scrub pattern {number} is not valid RE2: {cause.partition(':')[0]}") from None
    if matches_empty_text:
        raise InvalidInput(f"scrub pattern {number} matches empty text")
    if _removes_ordinary_text(regex):
        advice = "Make it longer or more exact."
        if "[" in pattern:
            advice = "Square brackets match any one of the characters in them: write word, not [word]+."
        raise InvalidInput(
            f"scrub pattern {number} would remove ordinary words, letters or numbers from every trace. {advice} "
            "The patterns are under [scrub] in config.toml"
        )
    return regex


def _removes_ordinary_text(regex: Regex) -> bool:
    sizes = [len(match[0]) for match in regex.all(_ORDINARY_TEXT) if match[0]]
    return 1 in sizes or len(sizes) > _MAX_MATCHES or sum(sizes) > _MAX_SHARE * len(_ORDINARY_TEXT)
