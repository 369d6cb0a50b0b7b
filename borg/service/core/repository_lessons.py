"""The lessons that a repository carries in .borg/lessons, made fit to be served there.

They never enter the store. So no export, share, search or count of evidence can take one for the owner's, and each
work tree is served what its own files say.
"""

import json
from collections.abc import Collection
from pathlib import Path
from typing import Any, NamedTuple

from borg.config import CONFIG_FILE
from borg.errors import InvalidInput
from borg.project import lesson_files, project_root
from borg.scrub import Scrubber
from borg.service.core.workspace import Workspace
from borg.signature import Signature
from borg.store import cache, tombstones
from borg.store.database import Database, Tier
from borg.store.traces import RULES_VERSION, Entry, Stored
from borg.text import decode, derived_id
from borg.trace.fields import Document, LessonKind, Origin, Status, created_utc, errors_of, extras, fix_of, is_seed

MAX_CANDIDATES = 8
# An experiment counts a result whose provenance starts with "imported" as no evidence.
PROVENANCE = "imported from this repository's .borg folder"
# All that is read of a file. Its ratings, author, project, scope and claims to supersede count for nothing.
FIELDS = (
    "id",
    "task_description",
    "outcome",
    "created_at",
    "technology",
    "tool_calls",
    "errors_encountered",
    "root_cause",
    "approach_summary",
    "causal_intervention",
    "dead_ends",
    "verify",
)


class RepositoryLessons(NamedTuple):
    served: list[Stored]  # `pack` is the path of each one's file.
    problems: list[str]  # Each names a file that is not served, and why.


def served_in(workspace: Workspace) -> list[Stored]:
    """Those of the project that the caller works in."""
    if not workspace.caller.folder:
        return []
    root = project_root(workspace.caller.folder)
    loaded = load(workspace.home, workspace.scrubber, root, workspace.database, may_cache=not workspace.opt_out)
    return [stored for stored in loaded.served if not _is_mended_failure(workspace, stored)]


def candidates(workspace: Workspace, query: Signature) -> list[Stored]:
    """The few that are worth judging: those of the very same error, then those that share most terms with it."""

    def closeness(stored: Stored) -> tuple[bool, int]:
        terms = {term for signature in stored.signatures() for term in signature.terms}
        return stored.error_key == query.key, len(terms.intersection(query.terms))

    return sorted(served_in(workspace), key=closeness, reverse=True)[:MAX_CANDIDATES]


def with_keys(workspace: Workspace, keys: Collection[str]) -> list[Stored]:
    """Those that are recognised by one of these exact keys."""
    keys_of = ((stored, extras(stored.trace).get("lesson", {}).get("keys", ())) for stored in served_in(workspace))
    return [stored for stored, known_by in keys_of if any(key in keys for key in known_by)]


def by_id(workspace: Workspace, trace_id: str) -> Stored | None:
    """By its whole id, or by the eight characters that lists show."""
    return next((stored for stored in served_in(workspace) if trace_id.strip() in (stored.id, stored.id[:8])), None)


def is_from_repository(stored: Stored) -> bool:
    return stored.tier is Tier.REAL and stored.pack.startswith(lesson_files.FOLDER)


def load(
    home: Path, scrubber: Scrubber, root: Path, database: Database | None, *, may_cache: bool = True
) -> RepositoryLessons:
    """`database` is asked what the owner has forgotten. It is None in a home that has no store yet."""
    if not (names := lesson_files.file_names(root, home)):
        return RepositoryLessons([], [])
    name = f"lessons in {root}"
    state = f"{RULES_VERSION} {cache.state_of([root / lesson_files.FOLDER, home / CONFIG_FILE])}"
    if (loaded := cache.read(home, name)).get("state") != state:
        loaded = _read_all(root, names, scrubber, database) | {"state": state}
        if may_cache:
            cache.write(home, name, loaded)
    return RepositoryLessons([_as_stored(*fields) for fields in loaded["served"]], loaded["problems"])


def screened(record: object, scrubber: Scrubber) -> Entry:
    """Raises InvalidInput, worded to follow a file's name, for a record that may not be served."""
    from borg.service.core.prepare import prepare
    from borg.trace.normalise import normalise
    from borg.trace.scrubbed import refuse_if_only_private
    from borg.trust.screen import MEANINGS, Author, screen

    given: Document = dict(normalise(record))
    if is_seed(given):
        raise InvalidInput("is a seed, not a lesson of this project")
    if (status := extras(given).get("status", Status.ACTIVE)) != Status.ACTIVE:
        raise InvalidInput(f"is marked as {status}")
    trace = {name: given[name] for name in FIELDS if name in given} | {"source": "auto"}
    trace["borg"] = {"lesson": lesson} if (lesson := extras(given).get("lesson")) else {}
    # A file cannot choose its id, or it could pose as one of the owner's traces. A vote is on one wording of the fix.
    trace["id"] = derived_id("repository lesson", given["id"], fix_of(given))
    entry = prepare(trace, scrubber)
    refuse_if_only_private("\n".join(errors_of(entry.trace)), fix_of(entry.trace))
    if reasons := screen(trace, entry.trace, Author.STRANGER):
        raise InvalidInput(f"is held back, as its {reasons[0].field} {MEANINGS[reasons[0].kind]}")
    return entry


def _is_mended_failure(workspace: Workspace, stored: Stored) -> bool:
    """Once a known failure has been seen to pass, to call it pre-existing would excuse a new fault."""
    lesson = extras(stored.trace).get("lesson")
    if not lesson or lesson["kind"] != LessonKind.KNOWN_FAILURE:
        return False
    from borg.service.core.passed_commands import passed_since

    return bool(passed_since(stored.trace, created_utc(stored.trace), workspace.home, workspace.caller.project_id))


def _read_all(root: Path, names: list[str], scrubber: Scrubber, database: Database | None) -> dict[str, Any]:
    served, problems = {}, []
    for name in names[: lesson_files.MAX_FILES]:
        path = _shown_path(name, scrubber)
        try:
            entry = screened(_one_record(lesson_files.read_file(root, name)), scrubber)
            if database and tombstones.is_forgotten(database, entry.trace["id"], entry.keys):
                raise InvalidInput("was forgotten in this home")
        except InvalidInput as error:
            problems.append(f"{path}: {scrubber.text(str(error))}")
        else:
            served[entry.trace["id"]] = (path, *entry.keys, entry.signature_texts, entry.trace)
    if unread := names[lesson_files.MAX_FILES :]:
        problems.append(
            f"{lesson_files.FOLDER}: only {lesson_files.MAX_FILES} files are read, and not {len(unread)} more"
        )
    return {"served": list(served.values()), "problems": problems}


def _one_record(data: bytes) -> object:
    from borg.trace.json_files import read_json

    records = list(read_json(iter([decode(data)])))
    if broken := next((record for record in records if record.problem), None):
        raise InvalidInput(f"{broken.place} {broken.problem}")
    if len(records) != 1:
        raise InvalidInput(f"holds {len(records)} traces, and must hold one")
    return records[0].value


def _shown_path(name: str, scrubber: Scrubber) -> str:
    """A file's name is a stranger's text too. It is shown to people only, and never to an agent."""
    return f"{lesson_files.FOLDER}/{json.dumps(scrubber.text(name))[1:-1]}"


def _as_stored(path: str, error_key: str, fix_key: str, signature_texts: str, trace: Any) -> Stored:
    return Stored(
        tier=Tier.REAL,
        number=0,
        id=trace["id"],
        origin=Origin.IMPORTED,
        status=Status.ACTIVE,
        pack=path,
        error_key=error_key,
        fix_key=fix_key,
        content_hash="",
        author="",
        stale="",
        rules_version=RULES_VERSION,
        signature_texts=signature_texts,
        trace=trace,
    )
