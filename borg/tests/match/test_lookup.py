import pytest

from borg import Borg
from borg.service.core.wording import SEVERAL_CAUSES, as_text


@pytest.fixture(scope="module")
def fresh_install(tmp_path_factory):
    with Borg(tmp_path_factory.mktemp("home")) as borg:
        yield borg


def test_a_description_finds_its_seed(fresh_install):
    lookup = fresh_install.observe("pip install fails with externally managed environment on ubuntu")
    assert lookup.status == "match"
    assert "externally" in lookup.results[0].error


@pytest.mark.parametrize("task", ["Fix failing docker build", "The tests fail after my change", "npm is broken again"])
def test_a_vague_task_gets_no_seed(fresh_install, task):
    assert fresh_install.observe(task).results == []


ERROR = "Error: the widget gateway refused the handshake"
CLOCK = {
    "root_cause": "The system clock is hours behind, so the token looks premature.",
    "fix": "Run `chronyc makestep`.",
}
PROXY = {"root_cause": "A corporate proxy strips the upgrade header.", "fix": "Set NO_PROXY=gateway."}


@pytest.fixture
def borg(home):
    with Borg(home) as borg:
        yield borg


def test_two_causes_of_one_message_are_both_offered_and_neither_is_the_others_dead_end(borg):
    borg.record(ERROR, **CLOCK, dead_ends=[PROXY["fix"], "Restart the gateway."])
    borg.record(ERROR, **PROXY, dead_ends=[CLOCK["fix"]])
    lookup = borg.observe(ERROR)
    assert [result.works for result in lookup.results] == [True, True]
    assert [text for result in lookup.results for text in result.dead_ends] == ["Restart the gateway."]
    assert all(result.root_cause in result.differs[0] for result in lookup.results)
    assert SEVERAL_CAUSES in lookup.guidance
    assert as_text(lookup).startswith(SEVERAL_CAUSES)


def test_a_line_that_only_one_stored_log_has_is_given_to_tell_them_apart(borg):
    borg.record(f"{ERROR}\nreason: token used before it was issued", **CLOCK)
    borg.record(f"{ERROR}\nreason: upgrade header is absent", **PROXY)
    told = {result.fix: result.differs[0] for result in borg.observe(ERROR).results}
    assert "token used before it was issued" in told[CLOCK["fix"]]
    assert "upgrade header is absent" in told[PROXY["fix"]]


def test_two_fixes_of_one_cause_raise_no_doubt(borg):
    borg.record(ERROR, **CLOCK)
    borg.record(ERROR, "Enable NTP.", root_cause="The clock of the system drifted behind and the token is premature.")
    assert [result.differs for result in borg.observe(ERROR).results] == [[], []]
