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
        (passes("B=build; find $B -mindepth 1 -delete"), "find ${B:?} -mindepth 1 -delete"),
        (passes("rm -f 'Cart$Line.class'"), "rm -f 'Cart$Line.class'"),
        (passes("cd /opt/sdk && ls && cd - && rm -rf build"), "rm -rf build"),
        (passes("pushd ../tax && ls && popd && rm -rf build"), "rm -rf build"),
        (passes("[ -L build ] && rm -rf build"), "[ -L build ] && rm -rf build"),
        (passes('env --chdir=build sh -c "find . -delete"'), "env --chdir=build find . -delete"),
        (passes("cd tools && uv venv --clear"), "cd tools && uv venv --clear"),
        (passes(f"cd build && rm -rf {PROJECT}/out"), "rm -rf out"),
        (passes(f"cd {PROJECT} && rm -rf build"), "rm -rf build"),
        (passes("cd .. && rm -rf build", cwd=f"{PROJECT}/src"), "rm -rf build"),
    ],
)
def test_a_command_is_told_with_the_folder_that_it_ran_in(step, fix):
    assert taught(step) == f"Run `{fix}`."


def test_a_removal_with_paths_from_two_folders_is_not_told():
    assert taught(passes(f"cd build && rm -rf src {PROJECT}/out")) == "the change was not seen"


def test_a_fix_whose_variable_is_not_set_deletes_nothing(tmp_path):
    (tmp_path / "cart.c").touch()
    command = taught(passes('B=build; cd "$B" && rm -rf *')).split("`")[1]
    done = subprocess.run(["sh", "-c", command], cwd=tmp_path, env={"PATH": os.environ["PATH"]}, check=False)
    assert done.returncode
    assert (tmp_path / "cart.c").exists()


@pytest.mark.parametrize(
    ("moves", "told_as"), [("cd ../libtax/src", "cd {top}/libtax/src"), ("cd vendor/zlib", "cd vendor/zlib")]
)
def test_a_folder_in_another_repository_is_not_taken_for_the_project_s_own(tmp_path, moves, told_as):
    for name in ("shop", "libtax", "shop/vendor/zlib"):
        (tmp_path / name / ".git").mkdir(parents=True)
    cwd = str(tmp_path / "shop")
    steps = fails(CONFIGURE, STALE, cwd=cwd), passes(f"{moves} && rm -rf *", cwd=cwd), passes(CONFIGURE, cwd=cwd)
    assert lesson(*steps, root=cwd)["approach_summary"] == f"Run `{told_as.format(top=tmp_path)} && rm -rf *`."


def test_the_same_command_in_two_folders_is_two_steps_and_two_lessons():
    assert taught(passes("cd a && rm -rf out; cd ../b && rm -rf out")).count("rm -rf out") == 2
    steps = [passes(f"cd {folder} && rm -rf *") for folder in ("bin", "build")]
    found = [lesson(fails(CONFIGURE, STALE), step, passes(CONFIGURE)) for step in steps]
    assert len({trace["borg"]["lesson"]["identity"] for trace in found}) == 2


def test_a_program_is_told_with_the_variables_that_its_line_exported():
    export, error = "export RAILS_ENV=test && ", "ActiveRecord::PendingMigrationError: Migrations are pending"
    steps = passes(f"{export}bin/rails db:drop db:setup"), passes(f"{export}bin/rails test")
    found = lesson(fails(f"{export}bin/rails test", error), *steps)["approach_summary"]
    assert found == "Run `export RAILS_ENV=test`.\nRun `bin/rails db:drop db:setup`."


def test_a_secret_in_a_folder_s_name_is_not_stored():
    assert "hunter2xyz" not in taught(passes("P=hunter2xyz; mysql -p$P; cd /opt/hunter2xyz && rm -rf out"))


@pytest.mark.parametrize(
    "command", ["rm -rf *", "sudo rm -f -R ./*", "rm --recursive log .", 'rm -rf "$OUT"/*', "rm -rf ${OUT}/"]
)
def test_a_removal_that_names_no_place_is_a_sweep(command):
    assert advises_sweep(f"Run `{command}`.")


@pytest.mark.parametrize(
    "command",
    ["rm -rf build/*", "rm -rf *.egg-info", "rm -rf $HOME/.cache/pip", "rm -rf build && cmake .", "rm -rf .venv"],
)
def test_a_removal_that_names_its_place_is_not(command):
    assert not advises_sweep(f"Run `{command}`.")


@pytest.mark.parametrize(("command", "is_told"), [("rm -rf *", False), ("rm -rf build", True)])
def test_a_stored_sweep_is_not_told_unasked_and_a_lookup_warns_of_it(command, is_told):
    with Borg() as borg:
        borg.record(STALE, f"Run `{command}`.", project_path=PROJECT)
        assert ("caution" in borg.observe(STALE, project_path=PROJECT).results[0].provenance) != is_told
    assert (command in told((CONFIGURE, STALE, 1))) == is_told
