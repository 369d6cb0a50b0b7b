"""Make the pulled traces and votes here mirror the repository's tip. A trace that was made here is never touched."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field

from borg.coherence import conflicts
from borg.errors import InvalidInput
from borg.service.core import rewrite
from borg.service.core.forget import Tombstone, erase
from borg.service.core.screening import is_harmless, is_held, screen_and_prepare, without_hold
from borg.service.core.workspace import Workspace
from borg.service.team import pulled_votes
from borg.sharing import folder
from borg.sharing.git import Clone, File
from borg.sharing.outgoing import travelling
from borg.sharing.settings import TeamSettings
from borg.store import team_links, tombstones, traces, votes
from borg.store.team_links import Relation, TeamLink
from borg.store.traces import Entry, Stored
from borg.text import clip
from borg.trace.fields import Origin, content_hash, is_seed
from borg.trace.normalise import normalise
from borg.trace.scrubbed import safe_id
from borg.trust.hidden import visible

_MAX_PROBLEMS = 1000
_BATCH = 100
_EXAMINING_SECONDS = 10


@dataclass
class SyncReport:
    """`held` is part of `pulled`. `problems` are skipped files; `failures` are what could not be done."""

    sent: int = 0
    waiting: int = 0
    pulled: int = 0
    held: int = 0
    withdrawn: int = 0
    problems: list[str] = field(default_factory=list)
    failures: list[str] = field(default_factory=list)


def pull(workspace: Workspace, team: TeamSettings, clone: Clone, report: SyncReport) -> None:
    _Pull(workspace, team, clone, report).run()


class _Pull:
    def __init__(self, workspace: Workspace, team: TeamSettings, clone: Clone, report: SyncReport) -> None:
        self._workspace, self._team, self._clone, self._report = workspace, team, clone, report
        self._database, self._place = workspace.database, team.git_place
        self._retracted: set[tuple[str, str]] = set()  # Author and key: nobody retracts for another.
        self._present: set[tuple[str, str]] = set()  # Author and blob of each trace file.

    def run(self) -> None:
        files = self._usable_files()
        for path, author, data, _ in self._read(files["retractions"]):
            with self._reporting(path):
                self._retracted |= {(author, key) for key in folder.retracted(data)}
        self._present = {(author, file.blob) for _, author, file in files["traces"]}
        known = {(link.author, link.mark) for link in team_links.in_place(self._database, self._place).values()}
        new = [(path, author, file) for path, author, file in files["traces"] if (author, file.blob) not in known]
        for path, author, data, file in self._read(new):
            with self._reporting(path):
                self._import_file(author, data, file)
        self._withdraw()
        opinions = {}
        for path, author, data, _ in self._read(files["ratings"]):
            with self._reporting(path):
                opinions[author] = pulled_votes.read(data, author, self._workspace.scrubber)
        pulled_votes.mirror(self._database, self._team, opinions)
        self._database.finish_purge()
        conflicts.examine_imports(self._database, _EXAMINING_SECONDS)

    def _usable_files(self) -> dict[str, list[tuple[str, str, File]]]:
        files, revoked = self._clone.files(), set()
        if listed := files.get(folder.REVOKED):
            with self._reporting(folder.REVOKED):
                _check_file(listed, folder.MAX_LIST_BYTES)
                revoked = folder.revoked(self._clone.read([listed])[0])
        usable: dict[str, list[tuple[str, str, File]]] = {"traces": [], "ratings": [], "retractions": []}
        harmless_names: dict[str, bool] = {}
        for path, file in files.items():
            with self._reporting(path):
                if (owner := folder.owner_of(path)) and owner[1] not in revoked:
                    kind, author = owner
                    _check_file(file, folder.MAX_TRACE_BYTES if kind == "traces" else folder.MAX_LIST_BYTES)
                    if author not in harmless_names:
                        harmless_names[author] = is_harmless(author, author)
                    if not harmless_names[author]:
                        raise InvalidInput("has an author whose name gives orders")
                    usable[kind].append((path, safe_id(author, self._workspace.scrubber), file))
        return usable

    def _read(self, files: list[tuple[str, str, File]]) -> Iterator[tuple[str, str, bytes, File]]:
        for start in range(0, len(files), _BATCH):
            batch = files[start : start + _BATCH]
            for (path, author, file), data in zip(batch, self._clone.read([file for *_, file in batch]), strict=True):
                yield path, author, data, file

    def _import_file(self, author: str, data: bytes, file: File) -> None:
        trace = travelling(normalise(folder.loads(data)))
        if is_seed(trace):
            raise InvalidInput("is a seed, and only organic traces are shared")
        team_id = safe_id(trace["id"], self._workspace.scrubber)
        if (author, folder.key_of(team_id)) not in self._retracted:
            entry = screen_and_prepare(trace | {"borg": trace["borg"] | {"author": author}}, self._workspace.scrubber)
            with self._database.transaction(durable=False):
                is_own = author == self._team.author
                link = TeamLink(entry.trace["id"], self._place, Relation.PULLED, team_id, author, file.blob, is_own)
                self._store(entry, link)

    def _store(self, entry: Entry, link: TeamLink) -> None:
        database = self._database
        stored = traces.by_id(database, link.trace_id)
        earlier = team_links.of_trace(database, link.trace_id).get(self._place)
        if not stored:
            if tombstones.is_forgotten(database, link.trace_id, entry.keys) or votes.merged_into(
                database, link.trace_id
            ):
                return
            traces.insert(database, [entry], Origin.IMPORTED)
        elif earlier and earlier.relation == Relation.PULLED and (earlier.author, earlier.mark) not in self._present:
            if content_hash(without_hold(entry.trace)) == content_hash(without_hold(stored.trace)):
                team_links.put(database, link)  # Only the file's layout differs, or the correction was made here.
                return
            rewrite.correct(self._workspace, stored, entry, link.author)
        elif _is_copy(stored, entry, earlier, link):
            team_links.put(database, link._replace(relation=earlier.relation if earlier else Relation.SEEN))
            return
        else:
            raise InvalidInput("has the id of another trace, which is kept")
        team_links.put(database, link)
        self._report.pulled += 1
        self._report.held += is_held(entry)

    def _withdraw(self) -> None:
        """A retracted id stays out for good. A trace whose file is only missing may come back."""
        retracted, missing = [], []
        for link in team_links.in_place(self._database, self._place).values():
            if link.relation == Relation.PULLED and (link.author, folder.key_of(link.team_id)) in self._retracted:
                retracted.append(link.trace_id)
            elif link.relation == Relation.PULLED and (link.author, link.mark) not in self._present:
                missing.append(link.trace_id)
        if retracted:
            erase(self._workspace, retracted, Tombstone.ID, keep_others=True)
        if missing:
            erase(self._workspace, missing, Tombstone.NONE, keep_others=True)
        self._report.withdrawn += len(retracted) + len(missing)

    @contextmanager
    def _reporting(self, path: str) -> Iterator[None]:
        """Report a bad file and carry on with the others."""
        try:
            yield
        except InvalidInput as error:
            if len(self._report.problems) < _MAX_PROBLEMS:
                problem = self._workspace.scrubber.text(f"{path}: {error}")
                self._report.problems.append(clip(" ".join(visible(problem).split()), 300))


def _is_copy(stored: Stored, entry: Entry, earlier: TeamLink | None, link: TeamLink) -> bool:
    """The file is of a trace that was shared from here, or that came another way."""
    if earlier:
        return earlier.relation != Relation.PULLED and earlier.author == link.author
    return (stored.error_key, stored.fix_key) == entry.keys


def _check_file(file: File, limit: int) -> None:
    if not file.is_regular:
        raise InvalidInput("is a link or a submodule")
    if file.size > limit:
        raise InvalidInput(f"is larger than {limit:,} bytes")
