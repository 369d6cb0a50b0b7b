import pytest

from borg import Borg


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
