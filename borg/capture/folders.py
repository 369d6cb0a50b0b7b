"""Paths as agents report them: URIs, relative folders and Windows spellings, possibly from another machine."""

import ntpath
import posixpath
import re


def local_path(text: str) -> str:
    """Codex gives "file:///srv/my%20shop". On Windows, Cursor gives "/c:/shop" for C:\\shop."""
    if text.startswith("file://"):
        from urllib.parse import unquote

        text = unquote(text.removeprefix("file://"))
    if drive := re.match(r"/?([A-Za-z])(?::|%3[Aa])(?=[/\\]|$)", text):
        return ntpath.normpath(f"{drive[1].upper()}:\\{text[drive.end() :]}")
    return text


def resolve(folder: str, path: str) -> str:
    """`path` as seen from `folder`, by the rules of the system that they are from. Either may be empty."""
    path = local_path(path)
    if not folder or not path:
        return path or folder
    rules = ntpath if ntpath.splitdrive(folder)[0] or ntpath.splitdrive(path)[0] else posixpath
    return str(rules.normpath(rules.join(folder, path)))


def starting_folder(command: str, ended_in: str) -> str:
    """Where a command line started, given where it left the shell, which is what Claude Code's hooks report."""
    if not ended_in or not re.search(r"\b(?:cd|pushd) ", command):
        return ended_in
    from borg.capture.shell import parse

    moved = "".join(part.folder for part in parse(f"{command}\npwd")[-1:])
    if moved in ("", ".") or moved.startswith(("/", "~")):
        return ended_in
    steps = moved.split("/")
    down = [step for step in steps if step != ".."]
    up = len(steps) - len(down)
    parts = re.split(r"[/\\]", ended_in)
    if down and (parts[-len(down) :] != down or up == len(down)):
        return ended_in  # A `cd` that was never reached; or a move to a sibling, which ends there either way.
    # The names of the folders that `cd ..` left are unknown, and any name leads to the same end.
    return resolve(ended_in, "/".join([".."] * len(down) + ["_"] * up))
