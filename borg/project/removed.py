"""Finds the repository of a work tree that was deleted before its runs were read."""

import os
import re
from itertools import islice
from pathlib import Path

from borg.project import remotes
from borg.project.repository import Repository, repository_at

MAX_NEIGHBOURS = 500
# Nearly every repository has one of these, and it is checked out in the main work tree.
DEFAULT_BRANCHES = ("main", "master", "develop", "trunk", "HEAD")


def neighbours(folder: Path) -> list[Repository]:
    """The repositories beside a removed folder, or beside the folder of work trees that it was in."""
    parent = removed_part(folder).parent
    places = [parent, parent.parent] if re.search(r"(?i)trees?$|\bwt$", parent.name) else [parent]
    found = (repository_at(child) for place in places for child in _children(place))
    return list({repository.git_folder: repository for repository in found if repository}.values())


def repository_of(folder: Path, remote: str = "", branch: str = "") -> Repository | None:
    """The one neighbour that the strongest evidence points to. `remote` and `branch` are what the run recorded."""
    near, removed = neighbours(folder), removed_part(folder)
    if remote:
        address = remotes.addresses(remote)[0]
        return next((r for r in near if any(address in remotes.addresses(url) for url in r.remotes.values())), None)
    still_listed = [r for r in near if not {folder, *folder.parents}.isdisjoint(r.linked_roots())]
    if still_listed or branch in DEFAULT_BRANCHES:
        return still_listed[0] if still_listed else None
    # `git worktree add ../NAME` makes a branch of that name.
    branch = branch or removed.name
    with_branch = [r for r in near if branch not in DEFAULT_BRANCHES and r.has_branch(branch)]
    # "shop-cart" and "shop.worktrees/cart" are what people and their tools call a work tree of "shop".
    names = (removed.name, removed.parent.name)
    named = [r for r in near if any(re.match(rf"{re.escape(r.main_root.name)}[-_.+@]", name) for name in names)]
    candidates = [r for r in with_branch if r in named] or with_branch or named
    return candidates[0] if len(candidates) == 1 else None


def removed_part(folder: Path) -> Path:
    """The topmost folder of the path that no longer exists."""
    while not os.path.exists(folder.parent) and folder.parent != folder:
        folder = folder.parent
    return folder


def _children(folder: Path) -> list[Path]:
    try:
        with os.scandir(folder) as entries:
            return sorted(Path(entry) for entry in islice(entries, MAX_NEIGHBOURS) if entry.is_dir())
    except OSError:
        return []
