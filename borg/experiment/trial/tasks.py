"""The task file: where each task starts, what the agent is asked, and what decides success."""

import re
import tomllib
from collections import Counter
from collections.abc import Sequence
from pathlib import Path, PurePosixPath
from typing import Annotated, Any, Self

from pydantic import BaseModel, ConfigDict, Field, StringConstraints, field_validator, model_validator

from borg.errors import InvalidInput
from borg.experiment.plan import validated
from borg.project import project_root
from borg.text import clip, decode

STARTER = "starter"
STARTER_FILE = Path(__file__).with_name("starter.toml")
MAX_FILE_BYTES = 10_000_000
MAX_TASKS = 1000
_SHARED_FIELDS = ("repository", "commit", "setup", "check", "timeout")
# A URL, or git's short form, user@host:path.
_REMOTE = re.compile(r"[\w+]+://|[^/]+:")

Text = Annotated[str, StringConstraints(strip_whitespace=True, pattern=r"^[^\x00]*$")]


class Task(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)

    name: Text = Field(min_length=1, max_length=100)
    prompt: Text = Field(min_length=1)
    check: Text = Field(min_length=1)
    repository: Text = ""
    commit: Text = ""
    files: dict[str, str] = {}  # Written over the commit, or the whole project if there is no repository.
    setup: Text = ""
    solution: Text = ""
    timeout: float = Field(default=900, gt=0, le=86_400)  # Seconds for the agent.
    seen: bool = False  # The user's store has learned from this very task.

    @field_validator("commit", mode="before")
    @classmethod
    def _is_quoted(cls, commit: object) -> object:
        if isinstance(commit, int | float):
            raise ValueError("put it in quotes, or TOML takes it for a number")
        return commit

    @field_validator("files", mode="before")
    @classmethod
    def _has_quoted_names(cls, files: object) -> object:
        if isinstance(files, dict) and any(isinstance(text, dict) for text in files.values()):
            raise ValueError('put each name in quotes, as in "app.py" = "...", or TOML splits it at its dots')
        return files

    @model_validator(mode="after")
    def _has_a_start(self) -> Self:
        if bool(self.repository) != bool(self.commit) or not (self.repository or self.files):
            raise ValueError("a task needs both `repository` and `commit`, or else `files`")
        for name in self.files:
            path = PurePosixPath(name.lower())
            if not path.parts or path.is_absolute() or {"..", ".git"} & set(path.parts):
                raise ValueError(f"the file {name!r} is not inside the project")
            if clash := next((parent for parent in map(str, PurePosixPath(name).parents) if parent in self.files), ""):
                raise ValueError(f"{clash!r} cannot be both a file and the folder of {name!r}")
        return self

    @property
    def is_remote(self) -> bool:
        return bool(_REMOTE.match(self.repository))

    def is_same_work(self, other: "Task") -> bool:
        """Errs toward yes, since a repeat that is taken for new work flatters Borg."""
        same_start = (self.repository, self.files) == (other.repository, other.files)
        return self.name == other.name or (same_start and self.prompt == other.prompt)


def read_tasks(source: str) -> list[Task]:
    """`source` is a file, or the word "starter"."""
    path = STARTER_FILE if source == STARTER else Path(source).expanduser()
    shared = _document(path)
    entries = shared.pop("task", None)
    if unknown := sorted(shared.keys() - set(_SHARED_FIELDS)):
        raise InvalidInput(
            f"{path}: {unknown[0]!r} is not known at the top of the file, which holds [[task]] tables "
            f"and their defaults: {', '.join(_SHARED_FIELDS)}"
        )
    if not entries or not isinstance(entries, list) or not all(isinstance(entry, dict) for entry in entries):
        raise InvalidInput(f"{path} has no tasks: each begins with the line [[task]]")
    if len(entries) > MAX_TASKS:
        raise InvalidInput(f"{path} has more than {MAX_TASKS:,} tasks")
    tasks = [
        _located(validated(Task, {"name": f"task {number}"} | shared | entry, f"{path}, task {number}"), path.parent)
        for number, entry in enumerate(entries, 1)
    ]
    _refuse_duplicates(tasks, path)
    return tasks


def has_starter_task(tasks: Sequence[Task]) -> bool:
    """Also in a copy of the starter file, whatever the task is called there."""
    starters = read_tasks(STARTER)
    return any(task.files == starter.files or task.prompt == starter.prompt for task in tasks for starter in starters)


def _document(path: Path) -> dict[str, Any]:
    try:
        if path.stat().st_size > MAX_FILE_BYTES:
            raise InvalidInput(f"{path} is larger than {MAX_FILE_BYTES:,} bytes")
        text = decode(path.read_bytes())
        return tomllib.loads(text)
    except OSError as error:
        raise InvalidInput(f"cannot read {path}: {error.strerror}") from None
    except tomllib.TOMLDecodeError as error:
        # The line's repr shows what an editor hides, such as a no-break space.
        number = re.search(r"at line (\d+)", str(error))
        line = ": " + repr(clip(text.split("\n")[int(number[1]) - 1], 80)) if number else ""
        raise InvalidInput(f"{path} is not valid TOML: {error}{line}") from None


def _located(task: Task, folder: Path) -> Task:
    """A local repository is named from the task file's folder."""
    if not task.repository or task.is_remote:
        return task
    repository = (folder / Path(task.repository).expanduser()).resolve()
    if not repository.is_dir():
        raise InvalidInput(f"{task.name}: there is no repository at {repository}")
    is_bare = (repository / "HEAD").is_file()
    if not is_bare and not (project_root(repository) / ".git").exists():
        raise InvalidInput(f"{task.name}: {repository} is not in a git repository, and runs start from a commit")
    return task.model_copy(update={"repository": str(repository)})


def _refuse_duplicates(tasks: Sequence[Task], path: Path) -> None:
    name, uses = Counter(task.name for task in tasks).most_common(1)[0]
    if uses > 1:
        raise InvalidInput(f"{path}: {uses} tasks are named {name!r}")
    # Copies would count as independent tasks, and make the intervals too narrow.
    first_with: dict[str, str] = {}
    for task in tasks:
        work = task.model_dump_json(include={"repository", "commit", "files", "setup", "prompt", "check"})
        if (first := first_with.setdefault(work, task.name)) != task.name:
            raise InvalidInput(f"{path}: {first!r} and {task.name!r} are the same task; --pairs runs a task again")
