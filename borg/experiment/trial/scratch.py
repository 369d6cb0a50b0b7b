"""The throwaway folder of one run: a clone, a Borg home, the agent's settings and a temporary folder."""

import os
import shlex
import shutil
import site
import stat
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from borg.errors import BorgError
from borg.experiment.trial import processes
from borg.experiment.trial.agent_settings import copy_settings
from borg.experiment.trial.agents import ANY_COMMAND, PRESETS, Agent
from borg.experiment.trial.clones import GIT_LOCATION_VARIABLES, Mirrors
from borg.experiment.trial.processes import Finished
from borg.experiment.trial.tasks import Task

SCRIPT_TIMEOUT_SECONDS = 1800  # For a task's setup, solution and check.
_NOT_INHERITED = (*GIT_LOCATION_VARIABLES, "BORG_DATABASE", "BORG_TOKEN", "VIRTUAL_ENV", "OLDPWD")
_BORG = (sys.executable, "-P", "-m", "borg")


class Scratch:
    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self.project, self.home = folder / "project", folder / "borg"
        self._env = {name: value for name, value in os.environ.items() if name not in _NOT_INHERITED}
        self._env |= {"PWD": str(self.project), "TMPDIR": str(folder / "tmp"), "PATH": self._search_path()}
        # The second also overrides the BORG_HOME that `borg install` may have written into a hook's command.
        self._env |= {"BORG_HOME": str(self.home), "BORG_TRIAL_HOME": str(self.home)}
        (folder / "tmp").mkdir()

    def prepare(self, task: Task, mirrors: Mirrors, *, keep_lessons: bool = False) -> Finished:
        """Returns the outcome of the task's setup."""
        mirrors.clone(task, self.project, keep_lessons=keep_lessons)
        return self.script(task.setup)

    def script(self, commands: str) -> Finished:
        return processes.run(["sh", "-ec", commands], self.project, self._env, SCRIPT_TIMEOUT_SECONDS)

    def configure(self, agent: Agent, *, with_borg: bool) -> None:
        """Give the agent a copy of the user's settings with Borg taken out, and put Borg back if `with_borg`.

        Any command may wrap a known agent, so it gets the settings of each one that the user has.
        """
        clients = []
        for name, preset in PRESETS.items():
            self._env[preset.variable] = str(self._folder / "settings" / name)
            if agent.name in (name, ANY_COMMAND):
                has_settings = copy_settings(preset, Path(self._env[preset.variable]))
                clients += [name] if has_settings or agent.name == name else []
        if self.script("git grep --quiet borg -- '.*'").passed:  # The repository may commit Borg's settings.
            self._borg("uninstall", "--project", *PRESETS)
        if clients:
            self._borg("uninstall", *clients)
            if with_borg:
                self._borg("install", *clients)

    def converse(self, agent: Agent, task: Task) -> Finished:
        return processes.run(agent.command_for(task.prompt), self.project, self._env, task.timeout, task.prompt)

    def _borg(self, *arguments: str) -> None:
        # With HOME moved too, the installer has no way to reach the user's own settings.
        env = self._env | {"HOME": str(self._folder / "settings"), "PYTHONUSERBASE": site.getuserbase()}
        done = processes.run([*_BORG, *arguments], self.project, env, SCRIPT_TIMEOUT_SECONDS)
        if not done.passed:
            raise BorgError(f"`borg {arguments[0]}` failed on a copy of your agent's settings: {done.stderr.strip()}")

    def _search_path(self) -> str:
        """Without the user's active virtual environment, into which one run could install for the next."""
        shims = self._folder / "bin"
        shims.mkdir()
        (shims / "borg").write_text(f'#!/bin/sh\nexec {shlex.join(_BORG)} "$@"\n')
        (shims / "borg").chmod(0o700)
        active = os.environ.get("VIRTUAL_ENV")
        kept = [part for part in os.get_exec_path() if not (active and Path(part).is_relative_to(active))]
        return os.pathsep.join([str(shims), *kept])


@contextmanager
def scratch_at(folder: Path) -> Iterator[Scratch]:
    remove_tree(folder)  # Left by a trial that was killed.
    folder.mkdir(mode=0o700)
    try:
        yield Scratch(folder)
    finally:
        remove_tree(folder)


def remove_tree(folder: Path) -> None:
    """Also one with read-only folders in it, such as Go's module cache."""
    if not folder.exists():
        return
    for parent, names, _ in os.walk(folder):
        for path in (Path(parent, name) for name in names):
            if not path.is_symlink() and not os.access(path, os.R_OK | os.W_OK | os.X_OK):
                path.chmod(stat.S_IRWXU)
    shutil.rmtree(folder)
