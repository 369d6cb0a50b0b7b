import pytest

from borg.bench.capture import capture
from borg.bench.capture_scenarios import SCENARIOS

pytestmark = pytest.mark.slow


def test_the_capture_suite_counts_what_was_learned_and_what_misled():
    right = SCENARIOS[0]
    result = capture([right, right._replace(name="lacks", must=("zorb",)), right._replace(name="speaks", must=())])
    assert (result.figures["learned"].value, result.figures["misled"].value) == (0.5, 1)
    assert [row["scenario"] for row in result.tables["Scenarios that went wrong"]] == ["lacks", "speaks"]
