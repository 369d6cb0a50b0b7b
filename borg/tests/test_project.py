import os
import shutil
import subprocess
from pathlib import Path

import pytest

from borg.project import all_ids, folder_in_project, project_id_of, project_of, project_of_run
from borg.scrub import Scrubber
from borg.text import derived_id


def git(folder, *arguments):
    identity = ["-c", "user.name=Test", "-c", "user.email=test@example.org"]
    subprocess.run(["git", *identity, "-C", folder, *arguments], check=True, capture_output=True)


@pytest.fixture
def project_id():
    return lambda path: project_of(path, Scrubber())["id"]


def test_clones_of_one_repository_are_one_project(tmp_path, project_id):
    remotes = [
        "git@git.example.org:Team/shop.git",
        "https://ci:pw@git.example.org/team/shop",
        "https://git.example.org/team/blog",
    ]
    for number, remote in enumerate(remotes):
        git(tmp_path, "init", str(number))
        git(tmp_path / str(number), "remote", "add", "origin", remote)
    assert project_id(tmp_path / "0") == project_id(tmp_path / "1" / "src") != project_id(tmp_path / "2")


def test_a_linked_work_tree_belongs_to_its_repository(tmp_path, project_id):
    git(tmp_path, "init", "shop")
    git(tmp_path / "shop", "commit", "--allow-empty", "-m", "first")
    git(tmp_path / "shop", "worktree", "add", "../branch")
    assert project_id(tmp_path / "branch") == project_id(tmp_path / "shop") != project_id(tmp_path)


def test_a_home_folder_does_not_give_its_name_to_a_project():
    assert project_of("/home/kavoruna", Scrubber())["name"] == "USER"


def repository(folder, origin="", **remotes):
    folder.mkdir(parents=True)
    git(folder, "init", "--initial-branch", "main")
    git(folder, "commit", "--allow-empty", "-m", f"Start {folder}")
    for name, url in ({"origin": origin} if origin else {}).items() | remotes.items():
        git(folder, "remote", "add", name, url)
    return folder


@pytest.fixture
def ids(tmp_path):
    """A folder's ids, the one for new traces first, as a Borg home that stays the same sees them."""
    (tmp_path / "borg home").mkdir()
    return lambda folder: all_ids(project_id_of(folder, tmp_path / "borg home"))


def address_id(address):
    return derived_id("project", address)


def test_a_fork_files_its_traces_with_the_original_and_finds_its_own_older_ones(tmp_path, ids):
    fork = repository(tmp_path / "a", "git@host.org:me/shop.git", upstream="https://host.org/acme/shop")
    assert ids(fork)[:2] == (address_id("host.org/acme/shop"), address_id("host.org/me/shop"))


def test_a_fork_with_no_upstream_is_known_by_its_history_but_a_templates_offspring_is_not(tmp_path, ids):
    original = ids(repository(tmp_path / "a", "git@host.org:acme/shop"))[0]
    for folder, origin in (("fork", "git@host.org:me/shop"), ("offspring", "git@host.org:acme/blog")):
        git(tmp_path, "clone", "a", folder)
        git(tmp_path / folder, "remote", "set-url", "origin", origin)
    assert original in ids(tmp_path / "fork")
    assert original not in ids(tmp_path / "offspring")
    assert original not in ids(repository(tmp_path / "namesake", "git@host.org:other/shop"))


def test_every_earlier_id_outlasts_a_rename_a_first_remote_and_a_move(tmp_path, ids):
    seen = [ids(repository(tmp_path / "draft"))[0]]
    shop = (tmp_path / "draft").rename(tmp_path / "shop")
    seen.append(ids(shop)[0])
    for verb, url in (("add", "git@host.org:me/shop"), ("set-url", "git@other.org:acme/store")):
        git(shop, "remote", verb, "origin", url)
        seen.append(ids(shop)[0])
    assert len(set(seen)) == 4 and set(seen) <= set(ids(shop))
    assert b"shop" not in b"".join(path.read_bytes() for path in (tmp_path / "borg home/projects").iterdir())


def test_a_folder_without_git_is_followed_through_a_rename_but_not_confused_with_its_successor(tmp_path, ids):
    (tmp_path / "a").mkdir()
    (tmp_path / "a/app.py").touch()
    os.utime(tmp_path / "a/app.py", (1, 1))
    first = ids(tmp_path / "a")[0]
    assert first in ids((tmp_path / "a").rename(tmp_path / "b"))
    shutil.rmtree(tmp_path / "b")
    (tmp_path / "c").mkdir()  # Many file systems give it the same inode.
    assert first not in ids(tmp_path / "c")


def test_an_ssh_alias_stands_for_its_host(tmp_path, ids):
    ssh = Path.home() / ".ssh"
    (ssh / "conf.d").mkdir(parents=True)
    (ssh / "config").write_text(
        "Include conf.d/*\nHost other\n  HostName wrong.org\nHost host.org\n HostName 10.0.0.5\n"
    )
    (ssh / "conf.d/work").write_text("Host work-* !work-old\n  Hostname=host.org  # at work\n")
    aliased = ids(repository(tmp_path / "a", "work-git:acme/shop.git"))
    assert aliased[:2] == (address_id("host.org/acme/shop"), address_id("work-git/acme/shop"))
    assert ids(repository(tmp_path / "b", "git@host.org:acme/shop"))[0] == aliased[0]
    assert aliased[0] not in ids(repository(tmp_path / "c", "work-old:acme/shop"))


def test_a_number_is_a_port_only_in_a_url(tmp_path, ids):
    one, other = (ids(repository(tmp_path / n, f"git@host:{n}/app")) for n in ("42", "99"))
    assert one[0] not in other and other[0] not in one
    assert address_id("host/app") in one, "what earlier releases stored must still be found"
    assert ids(repository(tmp_path / "url", "ssh://git@host:2222/42/app"))[0] == one[0]


def test_a_configured_id_comes_first(tmp_path, ids):
    git(repository(tmp_path / "a", "git@host.org:acme/shop"), "config", "borg.project", address_id("x"))
    assert ids(tmp_path / "a")[:2] == (address_id("x"), address_id("host.org/acme/shop"))


@pytest.mark.parametrize(
    ("place", "facts", "removal"),
    [
        ("code/x", {}, "by hand"),
        ("code/x", {"branch": "cart"}, "by git"),
        ("code/x", {"remote": "https://host.org/me/shop"}, "by git"),
        ("code/cart", {}, "by git"),
        ("code/shop-x", {}, "by git"),
        ("code/shop.worktrees/x", {}, "by git"),
        ("far/away/x", {}, "after Borg saw it"),
    ],
)
def test_a_removed_work_trees_runs_belong_to_its_repository(tmp_path, ids, place, facts, removal):
    shop = repository(tmp_path / "code/shop", "git@host.org:me/shop", upstream="git@host.org:acme/shop")
    repository(tmp_path / "code/blog")
    git(shop, "worktree", "add", "-b", "cart", tmp_path / place)
    if removal == "after Borg saw it":
        ids(tmp_path / place)
    shutil.rmtree(tmp_path / place)
    if removal != "by hand":
        git(shop, "worktree", "prune")
    found = project_of_run(f"{tmp_path}/{place}/src", Scrubber(), tmp_path / "borg home", **facts)
    assert found["id"] == ids(shop)[0]


@pytest.mark.parametrize("facts", [{"branch": "main"}, {"remote": "git@host.org:acme/shop-admin"}])
def test_a_removed_clone_is_not_given_to_a_neighbour_with_a_like_name(tmp_path, ids, facts):
    shop = repository(tmp_path / "shop")
    assert project_of_run(f"{tmp_path}/shop-admin", Scrubber(), **facts)["id"] not in ids(shop)


def test_a_folder_is_named_from_its_projects_root(tmp_path):
    shop = repository(tmp_path / "shop")
    assert (folder_in_project(shop / "apps/web"), folder_in_project(shop)) == ("apps/web", "")
