"""The team's server and repository, and the projects that share by themselves. The file holds a token."""

import json
import os
from pathlib import Path
from typing import NamedTuple

from borg.config import open_private, prepare_home
from borg.errors import StorageError
from borg.sharing import TEAM_FILE
from borg.text import digest, new_id


class TeamSettings(NamedTuple):
    url: str = ""
    token: str = ""
    name: str = ""  # The token's owner.
    repository: str = ""
    author: str = ""  # The name used in the repository.
    projects: tuple[str, ...] = ()
    auto_sync: bool = False

    def __repr__(self) -> str:
        return f"TeamSettings({self.url})"

    # A "place" names one server or repository in the store, so that what was queued for one never goes to the next.
    @property
    def server_place(self) -> str:
        return self.url and f"server {digest(self.url)}"

    @property
    def git_place(self) -> str:
        return self.repository and f"git {digest(without_credentials(self.repository))}"

    @property
    def places(self) -> list[str]:
        return [place for place in (self.server_place, self.git_place) if place]


def without_credentials(address: str) -> str:
    scheme, slashes, rest = address.partition("://")
    return scheme + slashes + rest.rpartition("@")[2].partition("?")[0]


def read_team(home: Path) -> TeamSettings:
    path = home / TEAM_FILE
    try:
        fields = json.loads(path.read_bytes())
        texts = {name: str(fields.get(name, "")) for name in ("url", "token", "name", "repository", "author")}
        projects, auto_sync = tuple(fields.get("projects", ())), fields.get("auto_sync") is True
        return TeamSettings(**texts, projects=projects, auto_sync=auto_sync)
    except (FileNotFoundError, NotADirectoryError):
        return TeamSettings()
    except OSError as error:
        raise StorageError(f"cannot read {path}: {error.strerror}") from None
    except (ValueError, TypeError, AttributeError):
        raise StorageError(f"{path} is damaged; delete it and run `borg connect` or `borg sync` again") from None


def write_team(home: Path, team: TeamSettings) -> None:
    prepare_home(home)
    path, partial = home / TEAM_FILE, home / f".{TEAM_FILE}.{new_id()}"
    try:
        if team == TeamSettings():
            path.unlink(missing_ok=True)
            return
        with open(partial, "x", opener=open_private) as file:
            json.dump(team._asdict(), file, indent=2)
        os.replace(partial, path)
    except OSError as error:
        partial.unlink(missing_ok=True)
        raise StorageError(f"cannot write {path}: {error.strerror}") from None
