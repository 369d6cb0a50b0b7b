"""One section of a command line, as it ran."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from borg.capture import outcomes, roles
from borg.capture.changes import Change
from borg.capture.events import Command
from borg.capture.failures import Failure
from borg.capture.pipelines import pipelines
from borg.capture.retries import Line
from borg.capture.shell import Part
from borg.capture.statuses import echoed_statuses

STOPS_EARLY = r"-[a-z]*x[a-z]*$|--(?:exitfirst|maxfail|bail|fail-?fast|sw|stepwise)\b|-failfast"


def stops_early(words: Sequence[str]) -> bool:
    """The command is told to stop at its first failures."""
    return any(re.match(STOPS_EARLY, word) for word in words)


class Section(NamedTuple):
    """Commands of a line that stand or fall together, such as `cd web && npm ci && npm test | tail`."""

    positions: list[int]  # of its parts in the line
    step: Command  # with its own output, and a status only if the line ends with it
    is_cut: bool = False  # a `head` or a `tail` has left out some of its output


@dataclass(eq=False, repr=False)
class Run:
    """One section of a command line, and how it went."""

    step: Command
    line: Line  # scrubbed
    outcome: str
    failure: Failure | None
    call: int
    hidden: bool  # it names a file in .borgignore
    positions: list[int]  # of its parts in the whole line
    is_cut: bool  # a `head` or a `tail` has left out some of its output
    is_redacted: bool = False  # the line held a secret, which its log may repeat where nothing marks it as one
    location: str = ""  # the absolute folder in which it ran
    moments: list[int] = field(default_factory=list)  # of the timeline, before each part
    others: list["Run"] = field(default_factory=list)  # the rest of the line

    @property
    def error(self) -> Failure | None:
        """The failure, unless it is only a viewer's wrong path."""
        return self.failure if self.outcome == outcomes.FAILED else None

    @property
    def held_secret(self) -> bool:
        return self.is_redacted or (self.failure is not None and "[REDACTED" in self.failure.log)

    @property
    def failed_at(self) -> int:
        """The position of the first part that may have failed."""
        return self.position(self.failure.parts[0]) if self.failure else len(self.line.parts)

    @property
    def has_ended_its_chain(self) -> bool:
        """It failed with no filter to hide that, so what follows it after `&&` never ran."""
        return bool(self.error) and all(part.joint != "|" for part in self.line.parts[self.failed_at + 1 :][:1])

    def position(self, part: Part) -> int:
        return next(n for n, other in enumerate(self.line.parts) if other is part)

    def search_after(self, part: Part) -> str:
        """The patterns of the `grep` that the part's output is piped to."""
        following = self.line.parts[self.position(part) + 1 :][:1]
        return " ".join(word for p in following if p.joint == "|" and "grep" in p.program for word in p.operands)

    def log_of(self, part: Part) -> str:
        """The file that the part's output is sent to, if it is safe to read later without the line."""
        if self.is_redacted:
            return ""
        return min(pipelines(self.line.parts[self.position(part) :])[0].logs, default="")

    def filters_out(self, line: str, part: Part) -> bool:
        """Had the part printed this line, a `grep -v` on its output or on its log may have removed it."""
        own, *later = pipelines(self.line.parts[self.position(part) :])
        return any(pipeline.drops(line) for pipeline in (own, *(other for other in later if other.shows(own.logs))))

    def may_hide_errors(self, search: str) -> bool:
        """An error that was seen through that `grep`, or through none, could be there without being printed."""
        if self.error is None:
            return False
        return (
            self.is_cut or stops_early(self.error.words) or self.search_after(self.error.parts[-1]) not in ("", search)
        )

    def has_printed_success(self, parts: list[Part]) -> bool:
        passed = [said.part for said in echoed_statuses(self.line.parts, self.line.output) if said.status == 0]
        return all(any(part is other for other in passed) for part in parts)

    def what_took_effect(self, position: int, made: list[Change]) -> list[Change]:
        """Of the changes that a part stands for, those that happened."""
        part = self.line.parts[position]
        if part.background or self.step.background:
            return [] if roles.role(part) == roles.CHECK else made
        if self.error and any(part is failed for failed in self.error.parts):
            return [change._replace(failed=True) for change in made if roles.role(part) == roles.CHANGE]
        if self.error and position > self.failed_at:
            joints = [other.joint for other in self.line.parts[self.failed_at + 1 : position + 1]]
            return [] if set(joints) == {"&&"} else made
        is_doubtful = self.outcome != outcomes.PASSED and self.step.status and not self.error
        return [] if is_doubtful and part is self.line.parts[-1] else made
