"""Writes a project's lessons into its repository, and into a block of an instruction file."""

import json
import os
import re
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from borg.capture.privacy import Ignored
from borg.errors import InvalidInput, StorageError
from borg.project import instructions, lesson_files, project_root
from borg.project.checkout import MAX_FILE_BYTES, Checkout
from borg.service.briefing import selection, wording
from borg.service.briefing.briefing import find_lesson, prepare
from borg.service.briefing.lessons import Lesson
from borg.service.briefing.selection import Standing, State
from borg.service.core import repository_lessons
from borg.service.core.workspace import Workspace
from borg.signature import excerpt
from borg.store.lessons import Choice
from borg.text import derived_id, digest, encoding_of
from borg.trace.fields import Document, LessonKind, errors_of

MAX_ERRORS = 3
MAX_ERROR_CHARS = 600
BLOCK_HEADING = "What has failed in this project before (kept by `borg lessons write`, which replaces this block):"


class NewFile(NamedTuple):
    name: str
    text: str

    @property
    def path(self) -> str:
        return f"{lesson_files.FOLDER}/{self.name}"


class BlockChange(NamedTuple):
    file: str
    lines: list[str]  # Between the markers. With none, the block is removed.
    before: bytes
    after: bytes


class Plan(NamedTuple):
    """All that `write` would do, to be shown first."""

    root: Path
    files: list[NewFile]
    blocks: list[BlockChange]
    notes: list[str]  # On lessons that are left out, and on files that no longer hold.


def plan(workspace: Workspace, lesson_ids: Sequence[str] = (), block_file: str = "") -> Plan:
    """For the lessons named, or else those that are proven. A block that is there already is kept up to date too."""
    root = project_root(workspace.caller.folder or ".")
    if reason := lesson_files.why_unusable(root, workspace.home) or workspace.opt_out:
        raise InvalidInput(f"no lessons can be written here: {reason}")
    briefing = prepare(workspace)
    named = [find_lesson(briefing, lesson_id) for lesson_id in lesson_ids]
    room = lesson_files.MAX_FILES - len(lesson_files.file_names(root, workspace.home))
    files: list[NewFile] = []
    published, notes = [], list(briefing.problems)
    for standing in briefing.standings:
        lesson = standing.lesson
        if lesson.file and standing.state == State.RETIRED:
            notes.append(f"{lesson.file}: consider deleting it, as {standing.reason}")
        elif lesson.file:
            published.append(lesson)
        elif (lesson in named) if named else _is_worth_writing(standing):
            try:
                new = _file_of(workspace, lesson, root, has_room=len(files) < room)
            except InvalidInput as error:
                notes.append(f"lesson {lesson.id[:8]} is left out: it {str(error).removeprefix('it ')}")
            else:
                if not os.path.lexists(root / new.path):
                    files.append(new)
                published.append(lesson)
    return Plan(root, files, _block_changes(Checkout(root), published, block_file), notes)


def write(planned: Plan) -> None:
    checkout = Checkout(planned.root)
    for block in planned.blocks:
        if _read_instruction_file(checkout, block.file) != block.before:
            raise StorageError(f"{block.file} has changed since the preview, so nothing was written; try again")
    for file in planned.files:
        lesson_files.create_file(planned.root, file.name, file.text)
    for block in planned.blocks:
        _replace(Path(os.path.realpath(planned.root / block.file)), block.after)


def _is_worth_writing(standing: Standing) -> bool:
    lesson = standing.lesson
    is_wanted = selection.is_proven(lesson) or lesson.choice == Choice.PINNED
    return is_wanted and lesson.is_own and standing.state not in (State.MUTED, State.RETIRED)


def _file_of(workspace: Workspace, lesson: Lesson, root: Path, *, has_room: bool) -> NewFile:
    """Raises InvalidInput with the reason that the lesson must stay here."""
    if not lesson.is_own:
        raise InvalidInput("was imported, or learned in another project")
    if lesson.is_withdrawn:
        raise InvalidInput(f"is not served: {lesson.retired}")
    if not has_room:
        raise InvalidInput(f"would be beyond the {lesson_files.MAX_FILES} files that are read")
    # As a clone will read it: scrubbed under today's rules, and screened as a stranger's text.
    scrubbed = repository_lessons.screened(_portable(lesson), workspace.scrubber).trace
    content = {
        name: scrubbed[name] for name in (*repository_lessons.FIELDS, "borg") if scrubbed.get(name) and name != "id"
    }
    # Two branches then give one name only to files that are the same, which git merges.
    mark = digest(json.dumps(content, sort_keys=True))
    text = json.dumps({"id": derived_id("lesson", mark), **content}, indent=2, ensure_ascii=False) + "\n"
    if Ignored(str(root)).named_in(text.replace("\\n", "\n")):
        raise InvalidInput("names a file that .borgignore covers")
    if len(text.encode()) > lesson_files.MAX_FILE_BYTES:
        raise InvalidInput(f"is larger than {lesson_files.MAX_FILE_BYTES:,} bytes")
    details = content.get("borg", {}).get("lesson", {})
    subject = lesson.rule or details.get("command") or content["task_description"]
    words = re.findall(r"[a-z0-9]+", f"{lesson.kind} {subject}".lower())
    return NewFile(f"{'-'.join(words[:6])[:50]}-{mark[:8]}.json", text)


def _portable(lesson: Lesson) -> Document:
    """The lesson as a trace. The screen drops the rest of what says who learned it, and where."""
    trace = dict(lesson.trace)
    if lesson.details:
        trace["borg"] = {"lesson": lesson.details | {"statement": lesson.statement}}
    elif trace:  # A recorded fix. Cutting its error short can change the key by which it would be recognised.
        trace["borg"] = {"lesson": {"kind": LessonKind.FIX, "identity": lesson.full_identity}}
    else:
        details = {"identity": lesson.full_identity, "statement": lesson.statement, "command": lesson.command}
        trace = {
            "id": lesson.id,
            "task_description": f"Running `{lesson.command}`",
            "outcome": "partial",
            "created_at": lesson.last_met,
            "errors_encountered": [lesson.error],
            "approach_summary": lesson.statement,
            "borg": {"lesson": {"kind": LessonKind.RULE, **details, "keys": list(lesson.keys)}},
        }
    errors = [excerpt(error, MAX_ERROR_CHARS) for error in errors_of(trace)[:MAX_ERRORS]]
    day = f"{trace['created_at'][:10]}T00:00:00Z"
    return trace | {"errors_encountered": errors, "created_at": day, "tool_calls": lesson.calls}


def _block_changes(checkout: Checkout, published: list[Lesson], block_file: str) -> list[BlockChange]:
    names = [name for name in instructions.BLOCK_FILES if instructions.has_block(checkout.text(name))]
    by_real_path = {checkout.real_path(name): name for name in [*names, *filter(None, [block_file])]}
    if not by_real_path:
        return []
    written_by_people = [line for line in instructions.instruction_lines(checkout) if not line.is_borgs]
    changes = []
    for name in by_real_path.values():
        standings = selection.select(published, [line for line in written_by_people if line.file == name])
        text, _ = wording.fit(selection.in_order_of_claim(standings))
        # Sorted, so that a change of rank is no change to review.
        lines = [BLOCK_HEADING, "", *sorted(map(_inert, text.split("\n")[1:]))] if text else []
        before = _read_instruction_file(checkout, name)
        if (after := _with_block(name, before, lines)) != before:
            changes.append(BlockChange(name, lines, before, after))
    return changes


def _inert(line: str) -> str:
    """Outside code, "@path" would make an agent read that file, and "<!--" would hide the lines after it."""
    pieces = line.split("`")
    pieces[::2] = [re.sub(r"(?<!\S)@[\w./~-]+|<!--", r"`\g<0>`", prose) for prose in pieces[::2]]
    return "`".join(pieces)


def _read_instruction_file(checkout: Checkout, name: str) -> bytes:
    path = checkout.real_path(name)
    if path is None or path.suffix.lower() not in (".md", ".mdc"):
        raise InvalidInput(f"{name} must be a Markdown file in this project, and no link to anything else")
    if not path.exists():
        return b""
    if not path.is_file() or path.stat().st_size > MAX_FILE_BYTES:
        raise InvalidInput(f"{name} must be a file of at most {MAX_FILE_BYTES:,} bytes")
    return path.read_bytes()


def _with_block(name: str, data: bytes, lines: list[str]) -> bytes:
    """Every byte outside the block stays. Agents read anything but UTF-16 and UTF-32 as UTF-8."""
    codec = encoding_of(data).replace("cp1252", "utf-8")
    try:
        return instructions.with_block(data.decode(codec, "surrogateescape"), lines).encode(codec, "surrogateescape")
    except UnicodeError:
        raise InvalidInput(f"{name} is not valid {codec}") from None
    except InvalidInput as error:
        raise InvalidInput(f"{name} is left as it is: {error}") from None


def _replace(path: Path, data: bytes) -> None:
    """All or nothing, as the file may hold work that is not committed."""
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_name(f".{path.name}.{os.getpid()}")
    try:
        with open(partial, "xb") as file:
            file.write(data)
        if path.exists():
            partial.chmod(path.stat().st_mode)
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)
