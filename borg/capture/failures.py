"""A failed step, read into the facts that the engine and the choice of a hint need. Its text is scrubbed."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from borg.capture import blame, error_groups, files, findings, goals, outcomes, paths, symptoms
from borg.capture.changes import Clean
from borg.capture.events import ToolCall
from borg.capture.findings import Finding
from borg.capture.shell import Part

MAX_ERROR = 1500
MAX_ERRORS = 20  # that are followed, of the different errors of one run
MAX_ARGUMENT = 120
# An edit that does not apply is a slip of the moment, unless its file is missing.
EDITING_TOOL = r"(?i)edit|write|replace|patch"


class Failure(NamedTuple):
    command: str  # the parts that failed, or the tool call
    goal: str
    key: str  # equal for two sightings of one error
    headline: str
    error: str  # the decisive part of the log
    log: str
    parts: Sequence[Part] = ()
    findings: Sequence[Finding] = ()
    tests: Sequence[str] = ()
    passed_tests: int = 0
    all_tests: int = 0  # that the run counted
    missing_path: str = ""  # a path that the call named and that does not exist
    path_from_root: str = ""  # one that was written from the project's root while the shell was in a subfolder
    tool: str = ""
    arguments: Sequence[str] = ()  # of the tool call, as "name=value"
    is_search: bool = False  # it only looked for a file, so no general fix is wanted
    ignored: bool = False  # it names a file in .borgignore
    wording: str = ""  # equal for errors that are taken to have one cause, if the log is a list of errors
    several: Sequence["Failure"] = ()  # the different errors of that list, if there is more than one
    code: Sequence[str] = ()  # checksums of the lines of source that the log points to, and of their scopes

    @property
    def errors(self) -> list["Failure"]:
        return [error._replace(ignored=self.ignored) for error in self.several] or [self]

    @property
    def rules(self) -> list[str]:
        """The lint rules that were broken."""
        return list(dict.fromkeys(found.rule for found in self.findings if not findings.is_slip(found.rule)))

    @property
    def fingerprint(self) -> str:
        """Equal for two outputs that differ only in times, addresses and other numbers."""
        return files.checksum(re.sub(r"0x[0-9a-f]+|[\d.]+ ?m?s\b|/tmp/\S+|\d{3,}", "", self.log))

    @property
    def messages(self) -> str:
        """Each different error of the log with the file of its last frame, since one run may show several."""
        found = re.findall(rf"{outcomes.DIAGNOSTIC}.*|^\S+\.\w+:\d+: \w+$", self.log)
        return "\n".join(dict.fromkeys(line[:200] for line in found))[:MAX_ERROR]

    @property
    def words(self) -> list[str]:
        return [*self.arguments, *(word for part in self.parts for word in part.words)]


def of_command(parts: list[Part], log: str) -> Failure | None:
    """Both arguments are scrubbed. None if the output says nothing."""
    failed, relevant = blame.locate(parts, log)
    counts = findings.passed_count(log), findings.test_count(log)
    whole = _of_log(failed, relevant, *counts) if failed else None
    if whole is None or whole.findings or whole.goal == goals.INSTALL or whole.missing_path:
        return whole
    groups = error_groups.groups(relevant)
    if len(groups) < 2:
        text = "".join(groups.values())
        # A compiler's one error outranks a helper's complaint that came before it.
        is_outranked = re.match(error_groups.COMPILER_ERROR, text) and whole.headline not in text
        only = _of_log(failed, text, *counts) if is_outranked else None
        return (only or whole)._replace(wording="".join(groups))
    several = [
        error._replace(wording=wording)
        for wording, text in error_groups.most_different(groups, MAX_ERRORS).items()
        # With no better headline than the run's summary, an error could not be told from the others.
        if (error := _of_log(failed, text, *counts)) and not re.match(outcomes.VERDICT, error.headline)
    ]
    return whole._replace(several=several)


def _of_log(failed: list[Part], log: str, passed_tests: int, all_tests: int) -> Failure | None:
    from borg.signature import excerpt, extract

    signature = extract(log)
    if not signature.headline:
        return None
    goal = goals.goal_of(failed[-1])
    lacks_timeout = symptoms.missing_program(signature.headline) == "timeout"
    return Failure(
        command=" && ".join(part.text if lacks_timeout else part.shown for part in failed),
        goal=goal,
        key=signature.key,
        headline=signature.headline,
        error=excerpt(log, MAX_ERROR),
        log=log,
        parts=failed,
        findings=findings.lint_findings(log) if goal != goals.INSTALL else [],
        tests=findings.failed_tests(log),
        passed_tests=passed_tests,
        all_tests=all_tests,
        missing_path=paths.missing_in_command(failed, log)[0],
    )


def of_search(parts: list[Part], output: str, clean: Clean) -> Failure | None:
    """A viewer was given a path that does not exist. The rest of its output is other files' text, and is left out."""
    complaints = clean("\n".join(line for line in output.split("\n") if paths.COMPLAINT in line))[:MAX_ERROR]
    path, line = paths.missing_in_command(parts, complaints)
    if not path:
        return None
    viewer = next(part for part in parts if path in map(paths.normalised, part.words))
    return Failure(
        viewer.shown, goals.RUN, f"path:{path}", line, line, line, [viewer], missing_path=path, is_search=True
    )


def of_tool(call: ToolCall, arguments: dict[str, str], error: str) -> Failure | None:
    """`arguments` and `error` are the call's, scrubbed."""
    from borg.signature import excerpt, extract

    error = re.sub(r"</?tool_use_error>", "", error).strip()
    path = paths.missing_in_tool(arguments, error)
    signature = extract(error)
    if not signature.headline or (re.search(EDITING_TOOL, call.name.rpartition("__")[0] or call.name) and not path):
        return None
    named = tool_arguments(arguments)
    return Failure(
        command=f"{call.name}({path or ', '.join(named)})",
        goal=goals.TOOL,
        key=f"path:{path}" if path else signature.key,
        headline=f"{path} does not exist" if path else signature.headline,
        error=f"{path}: {error[:MAX_ERROR]}" if path else excerpt(error, MAX_ERROR),
        log=error,
        missing_path=path,
        tool=call.name,
        arguments=named,
        is_search=True,
    )


def tool_arguments(arguments: dict[str, str]) -> list[str]:
    """A long value is a message or a document, and no part of any lesson."""
    return [f"{name}={value if len(value) <= MAX_ARGUMENT else '…'}" for name, value in arguments.items()]
