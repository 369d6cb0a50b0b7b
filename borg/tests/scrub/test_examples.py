"""Runs the example in every row of the scrubber's tables."""

import pytest

from borg.capture import files
from borg.scrub import Scrubber, blocks, judge, names
from borg.scrub.engine import Regex, RuleSet, replace
from borg.scrub.rules import RULES, context, secret_files, tokens, values, vendors
from borg.tests.scrub import samples

scrub = Scrubber().text


def test_every_example_loses_its_secret():
    cases = [samples.fill(example) for example in samples.rule_examples()]
    assert [case for case in cases if not samples.survivors(case, samples.unmarked(case))] == []
    assert [case for case in cases if samples.survivors(case, scrub(samples.unmarked(case)))] == []


def test_every_rule_finds_its_example_without_the_others():
    def alone(rule):
        case = samples.fill(rule.example)
        data = samples.unmarked(case).encode()
        return not samples.survivors(case, replace(data, RuleSet([rule]).find(data)).decode())

    assert [rule.example for rule in [*blocks.RULES, *RULES] if not alone(rule)] == []


def test_a_token_with_any_vendors_prefix_goes():
    for vendor, pattern, prefix in vendors.PREFIXES:
        assert Regex(pattern).fits(prefix.encode()), vendor
        assert scrub(samples.fill(f"got {prefix}‹b62 40›")) == "got [REDACTED:token]", vendor


@pytest.mark.parametrize(
    "table",
    [judge.STAND_INS, judge.TECHNICAL_TERMS, context.EXPRESSIONS, tokens.RANDOM_LOOKING_FACTS],
    ids=["stand-ins", "terms", "expressions", "facts"],
)
def test_what_is_no_secret_fits_its_row_and_stays_beside_a_secrets_name(table):
    for pattern, example in table:
        text = samples.fill(example)
        assert Regex(pattern).at(text.encode()), example
        line = f"saw {text}" if table is tokens.RANDOM_LOOKING_FACTS else f"the token is {text}"
        assert scrub(line) == line


def test_a_value_without_quotes_ends_where_the_rows_say():
    for _, following in values.BARE_VALUE_ENDS:
        assert scrub(f"password=tuesday7{following}") == f"password=[REDACTED:secret]{following}"


def test_the_names_of_secrets_are_found_and_judged():
    for pattern, name in names.NAME_PARTS:
        assert Regex(f"(?i){pattern}").search(name.encode()) and names.level(name.encode()), name


def test_writing_to_any_file_of_secrets_is_noticed():
    for _, _, path in secret_files.SETTINGS_FILES + secret_files.VALUE_FILES:
        assert "tuesday" not in scrub(f"echo MAPS=tuesday > {path}"), path


def test_capture_records_no_edit_of_a_file_of_secrets():
    paths = [path for _, _, path in secret_files.SETTINGS_FILES + secret_files.VALUE_FILES]
    assert [path for path in paths if not files.is_secret(path)] == []
