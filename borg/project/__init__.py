"""Which project a folder belongs to, under an id that reveals nothing and is the same in every clone.

An id is derived from the repository's address, or from its path if it has no remote. Both can change, so a project
has one id for new traces and any number of aliases under which older ones are found. docs/projects.md has the rules.
"""

import os
import re
from collections.abc import Iterable
from functools import lru_cache
from pathlib import Path
from typing import TYPE_CHECKING, Self

from borg.project import memory, remotes, removed
from borg.project.repository import Folder, Repository, project_root, repository_at
from borg.text import derived_id

if TYPE_CHECKING:
    from borg.scrub import Scrubber

__all__ = ["ProjectId", "all_ids", "folder_in_project", "project_id_of", "project_of", "project_of_run", "project_root"]


class ProjectId(str):
    """The id for new traces. It carries its aliases to the store's queries, which read them with `all_ids`."""

    aliases: tuple[str, ...] = ()

    @classmethod
    def first_of(cls, ids: Iterable[str]) -> Self:
        first, *others = dict.fromkeys(ids)
        project_id = cls(first)
        project_id.aliases = tuple(others)
        return project_id


def all_ids(project_id: str) -> tuple[str, ...]:
    """Every id that the project's traces may be stored under. A plain string, such as a client's, has no aliases."""
    return (str(project_id), *(project_id.aliases if isinstance(project_id, ProjectId) else ()))


def project_id_of(path: Folder, home: Path | None = None) -> ProjectId:
    """With a Borg home, the ids that the project had when it was seen before are remembered there."""
    root = project_root(path)
    repository = repository_at(root)
    ids = _ids_of_repository(repository) if repository else [_id(repr(str(root)))]
    if home is None:
        return ProjectId.first_of(ids)
    if not os.path.exists(root):
        return ProjectId.first_of([*memory.ids_of_removed(home, root), *ids])
    return ProjectId.first_of([*ids, *memory.exchange(home, root, repository, ids[0])])


def project_of(path: Folder, scrubber: "Scrubber", home: Path | None = None) -> dict[str, str]:
    """The `borg.project` value of a trace made in this folder."""
    root = project_root(path)
    repository = repository_at(root)
    # The whole path is scrubbed first: the last part of /home/NAME is a user name.
    name = re.split(r"[/\\]", scrubber.text(f"{repository.main_root if repository else root}/"))[-2:][0]
    return {"id": project_id_of(root, home), "name": name}


def project_of_run(
    folder: str, scrubber: "Scrubber", home: Path | None = None, *, remote: str = "", branch: str = ""
) -> dict[str, str]:
    """`project_of` for a saved run, whose folder may be gone or on another machine. The run gives the other facts."""
    if folder and os.path.exists(project_root(folder) / ".git"):
        return project_of(folder, scrubber, home)
    is_gone = bool(folder) and not os.path.exists(folder)
    if is_gone and (repository := removed.repository_of(project_root(folder), remote, branch)):
        return project_of(repository.main_root, scrubber, home)
    if re.search(r"/\w", (spellings := remotes.addresses(remote))[0]):
        return {"id": ProjectId.first_of(map(_id, spellings)), "name": remotes.name(remote)}
    if not folder:
        return {"id": _id(""), "name": "unknown"}
    return project_of(re.sub(r"/(?:\.worktrees|\.claude/worktrees)/.*", "", folder), scrubber, home)


def folder_in_project(path: Folder) -> str:
    """Where a folder is in its project, such as "apps/web"; "" for the root."""
    relative = os.path.relpath(os.path.abspath(path), project_root(path))
    return "" if relative == "." else relative.replace(os.sep, "/")


def _ids_of_repository(repository: Repository) -> list[str]:
    own = repository.own_remote
    upstream = repository.remotes.get("upstream", "")
    copies = [url for url in repository.remotes.values() if remotes.name(url) == remotes.name(own)]
    # A fork files its traces with the original. An upstream of another name may be a template, so it is only read.
    urls = [upstream, *copies] if upstream in copies else [own, *copies, upstream]
    names = [address for url in urls if url for address in remotes.addresses(url)]
    ids = [_id(name) for name in (*names, os.path.realpath(repository.git_folder))]
    return [*repository.configured_ids, *ids]


@lru_cache(maxsize=256)
def _id(name: str) -> str:
    return derived_id("project", name)
