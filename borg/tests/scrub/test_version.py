"""Stored traces get new rules only when RULES_VERSION goes up, so the rules must not change while it stands still."""

import hashlib

from borg.scrub import RULES_VERSION, Scrubber
from borg.tests.scrub import samples

# What each version makes of the case files and of the rules' own examples. Add rows, and never change one.
RESULTS = {
    2: "df533cf3c1b0deba",
    3: "7863ceac8b94c3d7",
    4: "30bcb1a270099422",
    5: "953d9c4725550aa5",
    6: "8348c061d6b3c475",
    7: "e870fd5f8392b5dd",
    8: "2fb1eb1b4fdf8e03",
    9: "662fbd5adfee618a",
    10: "9e11d0a37288a9ed",
    11: "4584ffb37dd1b466",
    12: "a100b016b98334f8",
    13: "5e76110be8d6679b",
    14: "f88c80fc074b4be0",
    15: "8ffce625f9bcca74",
}


def results_digest():
    scrubber = Scrubber()
    cases = [case for path in sorted(samples.FOLDER.glob("*.txt")) for case in samples.read(path.name)]
    cases += [samples.fill(example) for example in samples.rule_examples()]
    results = sorted(scrubber.text(samples.unmarked(case)) for case in cases)
    return hashlib.sha256("\0".join(results).encode()).hexdigest()[:16]


def test_the_rules_do_not_change_without_a_new_version():
    digest = results_digest()
    assert RESULTS.get(RULES_VERSION) == digest, f"raise RULES_VERSION, and add it to RESULTS with {digest!r}"


def test_the_version_only_goes_up():
    assert list(RESULTS) == sorted(RESULTS)
    assert max(RESULTS) == RULES_VERSION
