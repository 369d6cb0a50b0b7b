"""The files of a team's repository. Each has one author, so two people's pushes never touch the same file.

traces/AUTHOR/KEY.json    one trace; KEY is a digest of its id
ratings/AUTHOR.json       {"ratings": [...], "confirmations": [...]}
retractions/AUTHOR.json   {"retracted": [KEY, ...]}
revoked.txt               authors whose files are ignored, one a line
"""

import json
import re
from typing import Any

from borg.errors import InvalidInput
from borg.text import decode, digest

MAX_TRACE_BYTES = 1_000_000
MAX_LIST_BYTES = 16_000_000
REVOKED = "revoked.txt"
AUTHOR = r"[a-z0-9](?:[a-z0-9._-]{0,62}[a-z0-9])?"


def author_name(name: str) -> str:
    """The name reduced to characters that are safe in a path on any system. It may be empty."""
    import unicodedata

    letters = unicodedata.normalize("NFKD", name.partition("@")[0]).encode("ascii", "ignore").decode().lower()
    return re.sub(r"[^a-z0-9._]+", "-", letters)[:64].strip("._-")


def key_of(trace_id: str) -> str:
    return digest("trace", trace_id)


def trace_path(author: str, trace_id: str) -> str:
    return f"traces/{author}/{key_of(trace_id)}.json"


def list_path(folder: str, author: str) -> str:
    return f"{folder}/{author}.json"


def owner_of(path: str) -> tuple[str, str] | None:
    """The folder and the author; None for a file that Borg does not read. Raises InvalidInput if misplaced."""
    folder, _, rest = path.partition("/")
    if folder not in ("traces", "ratings", "retractions") or rest.endswith((".md", ".gitkeep")):
        return None
    if found := re.fullmatch(rf"({AUTHOR})/[^/]+\.json" if folder == "traces" else rf"({AUTHOR})\.json", rest):
        return folder, found[1]
    raise InvalidInput(f"is not named {folder}/AUTHOR{'/NAME' if folder == 'traces' else ''}.json")


def dumps(value: object) -> bytes:
    return (json.dumps(value, indent=2, ensure_ascii=False) + "\n").encode()


def loads(data: bytes) -> dict[str, Any]:
    try:
        value = json.loads(decode(data))
    except (ValueError, RecursionError):
        raise InvalidInput("is not valid JSON") from None
    if not isinstance(value, dict):
        raise InvalidInput("is not a JSON object")
    return value


def entries(data: bytes, name: str) -> dict[str, dict[str, Any]]:
    """The ratings or confirmations in an author's file, by trace: a second entry replaces the first."""
    listed = loads(data).get(name, [])
    if not isinstance(listed, list) or not all(
        isinstance(e, dict) and isinstance(e.get("trace_id"), str) for e in listed
    ):
        raise InvalidInput(f"'{name}' must be a list of objects with a trace_id")
    return {entry["trace_id"]: entry for entry in listed}


def retracted(data: bytes) -> set[str]:
    listed = loads(data).get("retracted", [])
    if not isinstance(listed, list) or not all(isinstance(key, str) for key in listed):
        raise InvalidInput("'retracted' must be a list of texts")
    return set(listed)


def revoked(data: bytes) -> set[str]:
    return {author_name(line.partition("#")[0]) for line in decode(data).splitlines()}
