"""Joining and leaving a team."""

import os
import re
from contextlib import suppress

from borg.errors import InvalidInput
from borg.service.core.workspace import Workspace
from borg.service.team.client import BACK_OFF_FILE, SYNC_SECONDS
from borg.sharing import folder
from borg.sharing.git import GitError, run_git
from borg.sharing.server import NOT_BORG, Server, Unreachable, server_url
from borg.sharing.settings import read_team, write_team
from borg.text import digest
from borg.trace.scrubbed import safe_id

_SHORTEST_TOKEN = 8


def connect(workspace: Workspace, address: str, token: str, *, allow_http: bool = False) -> dict[str, str]:
    """Check the token with the server, and keep both."""
    url, token = server_url(address, allow_http=allow_http), token.strip()
    if len(token) < _SHORTEST_TOKEN or not all("!" <= character <= "~" for character in token):
        raise InvalidInput("that is not a token; the server's operator makes one with `borg token create`")
    me = Server(url, token, SYNC_SECONDS).call("GET", "/v1/me")
    if not all(isinstance(me.get(field), str) for field in ("name", "role")):
        raise Unreachable(NOT_BORG)
    name, role = safe_id(me["name"], workspace.scrubber), workspace.scrubber.text(me["role"])
    write_team(workspace.home, read_team(workspace.home)._replace(url=url, token=token, name=name))
    (workspace.home / BACK_OFF_FILE).unlink(missing_ok=True)
    return {"url": url, "name": name, "role": role}


def set_repository(workspace: Workspace, address: str = "", author: str = "") -> None:
    """Remember either or both. The default author is git's user.name."""
    team = read_team(workspace.home)
    if address.startswith("-") or not address.isprintable():
        raise InvalidInput("the repository must be a git address or a path")
    if address and not re.match(r"[^/\\]{2,}:", address):  # Neither a URL nor host:path.
        address = os.path.abspath(os.path.expanduser(address))
    if not (address := address or team.repository):
        raise InvalidInput("name the team's repository: borg sync REPOSITORY --author NAME")
    if author and not folder.author_name(author):
        raise InvalidInput("an author's name needs some letters from a to z or digits")
    author = folder.author_name(author) or team.author or _default_author(workspace)
    write_team(workspace.home, team._replace(repository=address, author=safe_id(author, workspace.scrubber)))


def set_auto_sync(workspace: Workspace, is_on: bool) -> None:
    team = read_team(workspace.home)
    if is_on and not team.repository:
        raise InvalidInput("name the team's repository: borg sync REPOSITORY --auto")
    write_team(workspace.home, team._replace(auto_sync=is_on))


def _default_author(workspace: Workspace) -> str:
    with suppress(GitError):
        if name := folder.author_name(run_git("config", "user.name").decode(errors="replace")):
            return name
    return f"borg-{digest(workspace.rater)[:8]}"
