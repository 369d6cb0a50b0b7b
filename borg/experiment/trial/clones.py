"""Fresh clones for runs. The user's repository is read once, into a mirror, and never written."""

import os
import shutil
import subprocess
from pathlib import Path

from borg.config import find_home
from borg.errors import BorgError, InvalidInput
from borg.experiment.trial.tasks import Task
from borg.project import all_ids, project_id_of, project_root
from borg.text import derived_id, digest

# These would point git at the user's repository, as they do when a trial is started from a git hook.
GIT_LOCATION_VARIABLES = ("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR", "GIT_OBJECT_DIRECTORY")
_LESSON_FOLDER = ".borg"  # Lessons that came with a repository are never evidence.
_GIT_OPTIONS = ("core.hooksPath=/dev/null", "commit.gpgSign=false", "user.name=trial", "user.email=trial@localhost")


class Mirrors:
    """Copies of the tasks' repositories, as they were when the trial began."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder

    def fetch(self, task: Task) -> None:
        """Raises InvalidInput if the task's repository or commit cannot be had."""
        if not task.repository:
            return
        mirror = self._mirror(task)
        if not mirror.exists():
            partial = mirror.with_suffix(".partial")
            shutil.rmtree(partial, ignore_errors=True)
            partial.mkdir(parents=True)
            source = task.repository if task.is_remote else str(project_root(task.repository))
            try:
                _git(partial, "clone", "--quiet", "--mirror", "--no-hardlinks", "--", source, ".git")
            except BorgError as error:
                raise InvalidInput(f"{task.name}: cannot clone the repository: {error}") from None
            project_id = project_id_of(partial) if task.is_remote else project_id_of(source, find_home())
            _git(partial, "config", "borg.project", ",".join(all_ids(project_id)))
            _git(partial, "config", "--remove-section", "remote.origin")  # Its URL may hold a token.
            partial.rename(mirror)
        self._commit(task)

    def clone(self, task: Task, folder: Path, *, keep_lessons: bool) -> None:
        """The clone has no later commit, which might hold the solution, and no remote to push to."""
        folder.mkdir()
        _git(folder, "init", "--quiet", "--initial-branch=main")
        project_id = derived_id("trial task", task.name)
        if task.repository:
            mirror = self._mirror(task)
            branch = f"{self._commit(task)}:refs/heads/main"
            _git(folder, "fetch", "--quiet", "--update-head-ok", "--update-shallow", str(mirror / ".git"), branch)
            _git(folder, "reset", "--quiet", "--hard")
            # These name the mirror, which has the later commits.
            (folder / ".git/FETCH_HEAD").unlink()
            _git(folder, "reflog", "expire", "--expire=all", "--all")
            project_id = _git(mirror, "config", "borg.project")
        # Borg's lessons belong to a project, and it would take a clone with no remote for a new one.
        _git(folder, "config", "borg.project", project_id)
        if not keep_lessons:
            _git(folder, "rm", "-r", "--quiet", "--ignore-unmatch", "--", _LESSON_FOLDER)
        _add_files(task, folder)
        if not task.repository or _git(folder, "status", "--porcelain"):
            _git(folder, "add", "--all")
            _git(folder, "commit", "--quiet", "--allow-empty", "--message", "Start")

    def _mirror(self, task: Task) -> Path:
        return self._folder / digest(task.repository)

    def _commit(self, task: Task) -> str:
        try:
            return _git(self._mirror(task), "rev-parse", "--verify", "--end-of-options", f"{task.commit}^{{commit}}")
        except BorgError:
            raise InvalidInput(f"{task.name}: the repository has no commit {task.commit!r}") from None


def _add_files(task: Task, folder: Path) -> None:
    for name, text in task.files.items():
        path = folder / name
        if not path.resolve().is_relative_to(folder.resolve()):
            raise InvalidInput(f"{task.name}: the file {name!r} leads out of the project, through a link")
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text, encoding="utf-8")


def _git(folder: Path, *arguments: str) -> str:
    command = ["git", *(word for option in _GIT_OPTIONS for word in ("-c", option)), *arguments]
    env = {name: value for name, value in os.environ.items() if name not in GIT_LOCATION_VARIABLES}
    done = subprocess.run(command, cwd=folder, env=env, stdin=subprocess.DEVNULL, capture_output=True, check=False)
    if done.returncode:
        raise BorgError(f"git {arguments[0]} failed: {done.stderr.decode(errors='replace').strip()[-500:]}")
    return done.stdout.decode(errors="replace").strip()
