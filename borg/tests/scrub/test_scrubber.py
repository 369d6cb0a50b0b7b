import json

import pytest

from borg.errors import InvalidInput
from borg.scrub import Scrubbed, Scrubber
from borg.tests.scrub.samples import fill

scrubber = Scrubber()
SECRET = "[REDACTED:secret]"


def test_terminal_noise_and_broken_unicode_are_removed():
    text = "\x1b[1;31merror\x1b[0m:\x00 \x1b]8;;http://a\x07link\x1b]8;;\x07\ud800\r\nnext\rlast"
    assert scrubber.text(text) == "error: link\nnext\nlast"
    assert isinstance(scrubber.text(text), Scrubbed)


def test_joiners_that_spell_a_word_are_kept():
    assert scrubber.text("نمی\u200cشود") == "نمی\u200cشود"


def test_a_users_pattern_is_applied_and_leaves_placeholders_whole():
    own = Scrubber([r"ACME-\d+", "[A-Z]{8}"])
    once = own.text(fill("ticket ACME-12, password=‹pw›"))
    assert once == f"ticket [REDACTED:custom], password={SECRET}"
    assert own.text(once) == once


@pytest.mark.parametrize(
    ("patterns", "message"),
    [
        (["ok", "(?<=hidden)b"], "pattern 2 is not valid RE2"),
        (["(hidden"], "pattern 1 is not valid RE2: missing"),
        (["(hidden)*"], "pattern 1 matches empty text"),
        ([7], "pattern 1 is not a string"),
        ("hidden", "list of strings"),
    ],
)
def test_a_bad_pattern_is_refused_without_being_repeated(patterns, message, capfd):
    with pytest.raises(InvalidInput, match=message) as refusal:
        Scrubber(patterns)
    assert "hidden" not in str(refusal.value) + capfd.readouterr().err


def test_a_pattern_that_never_settles_removes_the_whole_text():
    assert Scrubber([r"\]x", "^ax"]).text("a" + "x" * 50) == "[REDACTED:text]"


def test_the_digest_follows_the_patterns_but_not_their_order():
    digests = [Scrubber(patterns).patterns_digest for patterns in (["acme", "corp"], ["corp", "acme"], ["acme"])]
    assert digests[0] == digests[1] != digests[2]


@pytest.mark.parametrize(
    "pattern", ["[acme-internal]+", "[ACME]+", "[xyz]", r"\w+", r"\d+", ".+", "acme|e", r"\s", "(?i)error", "[a-z]{6,}"]
)
def test_a_pattern_that_would_wreck_ordinary_text_is_refused(pattern):
    with pytest.raises(InvalidInput, match="pattern 2 would remove ordinary words") as refusal:
        Scrubber(["acme", pattern])
    assert pattern not in str(refusal.value)


@pytest.mark.parametrize(
    "pattern", ["acme-internal", r"CUST-\d{6}", r"(?i)\b[\w.-]+\.corp\.example\b", r"\b\d{6,}\b", "[0-9a-f]{32}", "ada"]
)
def test_an_exact_pattern_is_accepted(pattern):
    assert Scrubber([pattern]).text("No module named 'yaml'") == "No module named 'yaml'"


def test_blocks_removes_only_what_spans_lines():
    text = "/home/ann a\n<\x1b[31mprivate\x1b[0m>b\nc</private>\nfrom\nd\nto"
    assert Scrubber([r"(?s)from\n.*to"]).blocks(text) == "/home/ann a\n[REDACTED:private]\n[REDACTED:custom]"


@pytest.mark.parametrize(
    ("value", "expected"),
    [
        ({"db": {"password": "plain", "port": 5432}}, {"db": {"password": SECRET, "port": 5432}}),
        ({"password": 123456, "max_tokens": 4096}, {"password": SECRET, "max_tokens": 4096}),
        ({"api_keys": ["first", "second"]}, {"api_keys": [SECRET, SECRET]}),
        ({"password": {"value": "plain"}}, {"password": {"value": SECRET}}),
        ([{"name": "DB_PASSWORD", "value": "plain"}], [{"name": "DB_PASSWORD", "value": SECRET}]),
        (["login", "--password", "plain", "host"], ["login", "--password", SECRET, "host"]),
        ({"kind": "Secret", "data": {"db": "plain"}}, {"kind": "Secret", "data": {"db": SECRET}}),
        ({"Cookie": "a=b", "Authorization": "Bearer plain"}, {"Cookie": SECRET, "Authorization": SECRET}),
        ({"pan": int(fill("‹visa›"))}, {"pan": "[REDACTED:card]"}),
        ({"cwd": "/home/zorvik/a", "owner": "zorvik"}, {"cwd": "/home/USER/a", "owner": "USER"}),
        ({"a@example.com": 1, "b@example.com": 2}, {"[REDACTED:email]": 1, "[REDACTED:email] (2)": 2}),
    ],
)
def test_json_values_are_scrubbed_deeply(value, expected):
    assert scrubber.value(value) == expected
    assert scrubber.value(expected) == expected


def test_json_values_without_secrets_are_unchanged():
    value = {
        "id": fill("‹uuid›"),
        "session_id": fill("‹uuid›"),
        "token": None,
        "password": "$DB_PASSWORD",
        "dead_ends": ["--password", "Passing the flag made no difference."],
        "numbers": [1.5, True, -3, 10**30],
    }
    assert json.dumps(scrubber.value(value)) == json.dumps(value)


def test_deep_nesting_and_foreign_types_are_refused():
    with pytest.raises(InvalidInput, match="100 levels"):
        scrubber.value(json.loads("[" * 200 + "]" * 200))
    with pytest.raises(InvalidInput, match="bytes"):
        scrubber.value({"a": b"raw"})


def test_a_long_log_is_remembered_only_as_it_was_scrubbed():
    scrubber, filler = Scrubber(), "compiling\n" * 2000
    once = scrubber.text(f"{filler}/home/bozuki/app")
    assert scrubber.value({"log": str(once)})["log"] is once
    assert scrubber.text(f"{filler}/home/bozuki/app") == once == f"{filler}/home/USER/app"


def test_numbers_that_each_come_to_light_only_when_the_last_is_removed_do_not_leak():
    text = "SMS 9891221+9891221+9891221+9891221+9891221 to 9891221\\9891221+9891221+9891221+9891221 to 9891221\\9891221"
    assert "9891221" not in scrubber.text(text)
