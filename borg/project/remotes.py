"""Gives a git remote one address, `host/owner/name`, however it is spelt."""

import os
import re
from collections.abc import Iterator
from fnmatch import fnmatchcase

MAX_INCLUDE_DEPTH = 3


def addresses(remote: str) -> list[str]:
    """The address, followed by the others that may stand for this remote in stored ids. None holds credentials."""
    scheme, _, rest = remote.rpartition("://")
    rest = rest.rpartition("@")[2].rstrip("/").removesuffix(".git").lower()
    # A port is left out. Only a URL has one: in "git@host:42/app", 42 is a folder.
    without_port = re.sub(r":(\d+/)?", "/", rest, count=1)
    written = without_port if scheme else re.sub(r":/?", "/", rest, count=1)
    host, slash, path = written.partition("/")
    is_ssh = "ssh" in scheme or (not scheme and ":" in rest)
    resolved = f"{_ssh_host_name(host) if is_ssh else host}{slash}{path}"
    # "github-work" means nothing on a teammate's machine, while a domain name is what they use too.
    is_domain = re.search(r"\.[a-z]{2,}$", host)
    return list(dict.fromkeys([written if is_domain else resolved, written, resolved, without_port]))


def name(remote: str) -> str:
    """The repository's own name: "shop" for "git@host:acme/Shop.git"."""
    return re.split(r"[/:\\]", remote.rstrip("/").removesuffix(".git").rstrip("/"))[-1].lower()


def _ssh_host_name(host: str) -> str:
    """The host behind an alias in ~/.ssh/config. `ssh -G` would be slower, and may run the file's `Match exec`."""
    applies = True
    for keyword, values in _ssh_settings("config", MAX_INCLUDE_DEPTH):
        if keyword in ("host", "match"):
            matching = [value for value in values if fnmatchcase(host, value.lower().removeprefix("!"))]
            applies = keyword == "host" and bool(matching) and not any(value[0] == "!" for value in matching)
        elif keyword == "hostname" and applies:
            # GitHub and GitLab take ssh on port 443 under these names.
            return re.sub(r"^(?:alt)?ssh\.(?=git)", "", values[0].lower().replace("%h", host))
    return host


def _ssh_settings(pattern: str, depth: int) -> Iterator[tuple[str, list[str]]]:
    path = os.path.join(os.path.expanduser("~/.ssh"), os.path.expanduser(pattern))
    if "*" in path:
        from glob import glob

        paths = sorted(glob(path))
    else:
        paths = [path]
    for line in (line for path in paths for line in _lines(path)):
        keyword, *values = re.findall(r'[^\s="]+', line.partition("#")[0]) or [""]
        if keyword.lower() == "include" and depth:
            yield from (setting for value in values for setting in _ssh_settings(value, depth - 1))
        elif values:
            yield keyword.lower(), values


def _lines(path: str) -> list[str]:
    try:
        with open(path, encoding="utf-8-sig", errors="replace") as file:
            return file.readlines()
    except OSError:
        return []
