"""A command is told so that it does in the next agent's shell what it did in the first one's."""

import os
import subprocess

import pytest

from borg import Borg
from borg.capture.removals import advises_sweep
from borg.tests.capture.scripts import PROJECT, fails, lesson, passes, told

CONFIGURE = "cmake -S . -B build"
STALE = "CMake Error: The current CMakeCache.txt directory build is different than the directory where it was created."


def taught(step):
    found = lesson(fails(CONFIGURE, STALE), step, passes(CONFIGURE))
    return found if isinstance(found, str) else found["approach_summary"]


@pytest.mark.parametrize(
    ("step", "fix"),
    [
        (passes("cd build && rm -rf *"), "cd build && rm -rf *"),
        (passes("(cd build; rm -rf ./*)"), "cd build && rm -rf ./*"),
        (passes("rm -rf *", cwd=f"{PROJECT}/build"), "cd build && rm -rf *"),
        (passes(f"cd {PROJECT}/build && rm -rf *"), "cd build && rm -rf *"),
        (passes('cd "my build" && rm -rf *'), 'cd "my build" && rm -rf *'),
        (passes("B=build; cd $B && rm -rf *"), "cd ${B:?} && rm -rf *"),
        (passes("B=build; rm -rf $B/*"), "rm -rf ${B:?}/*"),
        (passes(f"cd {PROJECT} && rm -rf build"), "rm -rf build"),
        (passes("cd .. && rm -rf build", cwd=f"{PROJECT}/src"), "rm -rf build"),
    ],
)
def test_a_command_is_told_with_the_folder_that_it_ran_in(step, fix):
    assert taught(step) == f"Run `{fix}`."


def test_a_fix_whose_variable_is_not_set_deletes_nothing(tmp_path):
    (tmp_path / "cart.c").touch()
    command = taught(passes('B=build; cd "$B" && rm -rf *')).split("`")[1]
    done = subprocess.run(["sh", "-c", command], cwd=tmp_path, env={"PATH": os.environ["PATH"]}, check=False)
    assert done.returncode
    assert (tmp_path / "cart.c").exists()


def test_deleting_everything_in_the_root_is_no_fix():
    assert taught(passes("rm -rf *")) == "a safeguard was overridden"


@pytest.mark.parametrize(
    "command", ["rm -rf *", "sudo rm -f -R ./*", "rm -r log .", 'rm -rf "$OUT"/*', "rm -rf ${OUT}/"]
)
def test_a_removal_that_names_no_place_is_a_sweep(command):
    assert advises_sweep(f"Run `{command}`.")


@pytest.mark.parametrize("command", ["rm -rf build/*", "rm -rf *.egg-info", "rm -rf $HOME/.cache/pip", "rm -rf .venv"])
def test_a_removal_that_names_its_place_is_not(command):
    assert not advises_sweep(f"Run `{command}`.")


@pytest.mark.parametrize(("command", "is_told"), [("rm -rf *", False), ("rm -rf build", True)])
def test_a_stored_sweep_is_not_told_unasked(command, is_told):
    with Borg() as borg:
        borg.record(STALE, f"Run `{command}`.", project_path=PROJECT)
    assert (command in told((CONFIGURE, STALE, 1))) == is_told
