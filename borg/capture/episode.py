"""One error and what came of it. All its text is scrubbed, so it may be kept between hook events."""

import re
from dataclasses import asdict, dataclass, field
from typing import Any, NamedTuple

from borg.capture import files, goals, roles, symptoms
from borg.capture.changes import COMMAND, Change, sets_up
from borg.capture.error_groups import ASSERTION_WORDING
from borg.capture.failures import Failure
from borg.capture.findings import Finding
from borg.capture.retries import Attempt
from borg.text import digest

# A test's name, a file's, a warning, a success, a number, or a runner's counts and last words.
NO_MESSAGE = (
    r"(?:(?:FAILED|FAIL|ERROR):? +)?(?:\S+\.\w{1,4}(?::\S+)?(?: - \w*\.\.\.)?|test\w+ \([\w.]+\))"
    r"|W(?:ARNING)?: .*|\S+:\d+: \w+Warning: .*|\w+Warning: Enable tracemalloc .*|\S+: OK"
    r"|(?:\S*make\S*: )?(?:(?:Entering|Leaving) directory .*|Target '.*' not remade because of errors\.)"
    r"|\d+ failing|(?:› )?\d+ \w+ failed\.|=* ?\d+ failed, .*|FAILED \(\w+=.*"
    r"|(?:Snapshot|Expected|Received)(?: name: .*| +[-+] \d+)"
    r"|The script called .* failed with exit code .*|For a full report see:|Failed example:|[\d\W]*"
)
HELPED, FAILED = "helped", "failed"


class Link(NamedTuple):
    """One cleared error of a chain, as a recipe needs it."""

    kind: str
    key: str
    headline: str
    error: str
    command: str
    steps: list[str]
    summary: str
    rests_on: list[str]
    calls: int
    cleared_in_call: int
    time: str


@dataclass(eq=False, repr=False)
class Episode:
    """One error, from its first appearance until it clears or is left."""

    # The failure. See `Failure` for the fields of the same names.
    key: str
    headline: str
    error: str
    command: str
    goal: str
    first_call: int
    attempts: list[Attempt] = field(default_factory=list)  # the different commands that showed this error
    root: str = ""  # of the project in which it failed
    folder: str = ""  # relative to that root
    thread: str = ""
    time: str = ""
    marks: list[str] = field(default_factory=list)  # digests that a copy of the run would share
    has_unique_call: bool = False  # the first mark comes from a call id that no other run has
    occurrence: int = 1  # of this error in the conversation
    error_key: str = ""  # of the whole failure, which for a linter's findings is not `key`
    all_findings: str = ""  # likewise, the whole failure's `error`
    environment: dict[str, str] = field(default_factory=dict)
    other_views: dict[str, str] = field(default_factory=dict)  # by key: the same failure, filtered another way
    rule: str = ""  # for a linter's findings, each rule has its own episode
    findings: list[Finding] = field(default_factory=list)
    messages: str = ""
    wording: str = ""
    code: list[str] = field(default_factory=list)
    beside: list[str] = field(default_factory=list)  # the wordings of the run's other errors
    tests: list[str] = field(default_factory=list)
    passed_tests: int = 0
    all_tests: int = 0
    missing_path: str = ""
    path_from_root: str = ""
    tool: str = ""
    arguments: list[str] = field(default_factory=list)
    is_search: bool = False
    ignored: bool = False

    # The conversation when it appeared.
    unsandboxed: bool = False
    is_scratch: bool = False  # what failed is a throwaway script
    is_fresh_slip: bool = False  # a syntax error or the like, in a line that was written to fix another error
    is_attempted_fix: bool = False  # what failed was meant to fix another error
    search: str = ""  # the `grep` through which the error was seen
    log: str = ""  # the file that the command's output was sent to
    context: list[str] = field(default_factory=list)  # what its line did to the shell first, such as `export`
    own_files: list[str] = field(default_factory=list)
    wrote_code: bool = False
    changed_dependencies: bool = False
    has_installed: bool = False
    is_setting_up: bool = False  # it made a virtual environment, upgraded several packages, or found the build broken
    before_any_edit: bool = False
    failed_when_stashed: bool = False

    # What followed. Moments are counts of the changes made so far in the conversation.
    started_at: int = 0
    last_seen_at: int = 0
    cleared_at: int | None = None  # when the goal was tried again and the error was gone
    no_effect: list[list[int]] = field(default_factory=list)  # spans after which the output was just the same
    cleared_others: list[list[int]] = field(default_factory=list)  # spans after which only another error was gone
    claimed: list[int] = field(default_factory=list)  # the numbers of changes that other errors point to more plainly
    may_have_stayed: bool = False  # it cleared in cut or filtered output, so it may only have been out of sight
    fingerprint: str = ""  # of the latest output
    changes: list[Change] = field(default_factory=list)  # filled in from the timeline when the episode closes
    failed_forms: list[str] = field(default_factory=list)  # corrections of the command that did not help
    correction: str = ""  # the form of the command, or the path, that worked
    is_guess: bool = False  # the correction may have been another job
    moved_by: str = ""  # a `cd` on a line of its own, after an error that was about the folder
    right_path: str = ""
    right_arguments: list[str] = field(default_factory=list)
    by_another_road: bool = False  # the failed install was never repeated, and a check ran without it
    needed_approval: bool = False  # it passed outside the agent's sandbox
    times: int = 1  # that the error was printed
    calls: int = 1  # from the failure until the error cleared, or else until it was last worked on
    next_key: str = ""  # the error that took its place
    resolved: bool = False  # the goal passed, or plainly got further
    verify: str = ""  # the command that passed
    passed_at: str = ""
    recipe: list[Link] = field(default_factory=list)  # the chain that this episode ends, if it has several links

    hint_id: str = ""
    hint_fix: str = ""
    hint_outcome: str = ""

    location: str = ""  # the absolute folder of the step that opened or closed it; never kept between events

    @property
    def cleared(self) -> bool:
        return self.cleared_at is not None

    @property
    def last_call(self) -> int:
        """In which it cleared, or else was last seen."""
        return self.first_call + self.calls - 1

    @property
    def programs(self) -> set[str]:
        return {part.program for attempt in self.attempts for part in attempt.parts}

    @property
    def frames(self) -> list[str]:
        """The files of a Python traceback, the innermost last."""
        return re.findall(r'File "([^"]+)"', self.error)

    @property
    def is_import_probe(self) -> bool:
        """Code on the command line failed to import the project's code, which the conversation has not worked on."""
        code = "".join(roles.inline_code(part) for attempt in self.attempts[:1] for part in attempt.parts)
        frames = self.frames
        if not code or self.wrote_code or len(frames) < 2:
            return False
        only_imports = re.fullmatch(r"\s*import [\w., ]+(?:; ?print\([\w., ]+\))?\s*", code)
        ends_in_project = not re.match(r"[/<]|.*-packages/", frames[-1])
        return bool(only_imports) or (ends_in_project and symptoms.shows(symptoms.CHANGED_INTERFACE, self.headline))

    @property
    def is_assertion(self) -> bool:
        """It is a test's own comparison that failed, and not a library's check of how it is used."""
        is_exception = re.match(r"[\w.]+Error: ", self.headline)
        compares = not is_exception and symptoms.shows(symptoms.COMPARISON, self.error)
        if not (compares or self.wording.startswith(ASSERTION_WORDING) or symptoms.is_assertion(self.headline)):
            return False
        last_place = "".join(path for path, _ in re.findall(files.PLACE, self.error.partition(self.headline)[0])[-1:])
        return "-packages/" not in last_place or bool(
            re.search(r"test|mock|assert", last_place.partition("-packages")[2])
        )

    @property
    def is_at_run_time(self) -> bool:
        """Code failed as it ran. No linter, type checker or compiler objected to it."""
        has_run = self.goal == goals.TEST and (self.wording or symptoms.shows(symptoms.TEST_RUN, self.error))
        is_static = self.rule or symptoms.shows(symptoms.STATIC_CHECK, self.error)
        return not is_static and bool(has_run or re.match(r"[\w.]+(?:Error|Exception): ", self.headline))

    @property
    def has_stopped_tests(self) -> bool:
        """It came while tests were being loaded, before any ran."""
        return symptoms.shows(symptoms.TESTS_NOT_LOADED, self.error)

    @property
    def lacks_message(self) -> bool:
        """All that was seen is that something failed, and not how."""
        if not re.fullmatch(NO_MESSAGE, self.headline):
            return False
        # Pytest's summary may also have the messages of other tests.
        lines = self.error.split("\n")
        own = [line for line in lines if line.startswith(self.headline) or not line.startswith("FAILED ")]
        return not symptoms.shows(symptoms.MESSAGE, "\n".join(own))

    @property
    def whole_error(self) -> str:
        return self.all_findings or self.error

    @property
    def was_left_at_refused_pattern(self) -> bool:
        """The refusal itself shows how this shell treats patterns, so no retry is needed to learn that."""
        return not self.resolved and symptoms.shows(symptoms.REFUSED_BY_ZSH, self.headline)

    @property
    def may_have_been_fixed(self) -> bool:
        """Since the error was last seen, something was changed that could have cleared it."""
        later = [change for change in self.changes if change.number > self.last_seen_at]
        edited = [change.path for change in later if change.kind != COMMAND]
        return any(map(sets_up, later)) or not all(files.is_prose(path) or files.is_scratch(path) for path in edited)

    @property
    def may_have_been_supplied(self) -> bool:
        """Something was missing, and an install or the like followed."""
        return symptoms.shows(symptoms.MISSING, self.headline) and any(map(sets_up, self.changes))

    def describe_as(self, failure: Failure) -> None:
        """Take the text of a plainer sighting of the error. The earlier one still finds it."""
        self.other_views[self.key] = self.error
        self.key, self.headline, self.error = failure.key, failure.headline, failure.error
        self.messages, self.wording, self.code = failure.messages, failure.wording, list(failure.code)

    def to_json(self) -> dict[str, Any]:
        return asdict(self) | {"location": ""}

    @classmethod
    def from_json(cls, fields: dict[str, Any]) -> "Episode":
        episode = cls(**fields)
        episode.attempts = [Attempt(*attempt) for attempt in episode.attempts]
        episode.findings = [Finding(*finding) for finding in episode.findings]
        episode.changes = [Change(*change) for change in episode.changes]
        episode.recipe = [Link(*link) for link in episode.recipe]
        return episode


def without_text(episode: Episode) -> Episode:
    """All that is kept of an episode that touches a file in .borgignore."""
    kept = Episode(digest(episode.key), "", "", "", episode.goal, episode.first_call, ignored=True)
    kept.started_at, kept.marks, kept.thread = episode.started_at, episode.marks, episode.thread
    return kept
