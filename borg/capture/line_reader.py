"""Reads a command line and its output into runs: which of its commands passed, and what went wrong in the others."""

import os
import re
from collections.abc import Callable
from functools import cache
from typing import TYPE_CHECKING

from borg.capture import changes, failures, files, goals, mistakes, outcomes, package_scripts, paths, scopes, symptoms
from borg.capture.changes import Clean
from borg.capture.command_run import Run, Section
from borg.capture.events import Command
from borg.capture.failures import Failure
from borg.capture.privacy import Ignored
from borg.capture.retries import Line
from borg.capture.shell import Part, folder_of, parse, split_heredocs
from borg.project import project_root
from borg.scrub.variables import filled_lines
from borg.text import strip_ansi

if TYPE_CHECKING:
    from borg.capture.worktree import WorkTree

MAX_LINE = 6000
MAX_LOG = 40_000
MAX_QUOTED_FINDINGS = 48
MAX_SOURCE_LINES = 12
PLACE_OF_WARNING = r"(?m)^ *\S+:\d+: (?:\w+W|w)arning: "  # The error did not pass through this place.
END_OF_CONTEXT = "\n\n(output)\n\n"


class LineReader:
    def __init__(
        self, root: str, clean: Clean, ignored: Ignored, work_tree: Callable[[str], "WorkTree | None"]
    ) -> None:
        self._root, self._clean, self._ignored, self._work_tree = root, clean, ignored, work_tree

    def runs(self, step: Command, raw_parts: list[Part], call: int) -> tuple[list[Part], list[Run]]:
        """The line's parts, scrubbed, and a run for each section of the line."""
        for part in raw_parts:
            self._ignored.visit(folder_of(part, step.cwd))
        scrubbed = self.relative(changes.without_contents(step.command, raw_parts))
        parts = parse(scrubbed[:MAX_LINE])
        filled = _with_values(step.command)
        hidden = self._ignored.named_in(filled)
        cwd = self._clean(step.cwd)
        runs: list[Run] = []
        for section in self._sections(step, raw_parts, parts):
            own_parts = [parts[n] for n in section.positions]
            if runs and runs[-1].has_ended_its_chain and own_parts[0].joint == "&&":
                continue
            # Scrubbing can change how a line is parsed, and the line is then one section.
            own_raw_parts = [raw_parts[n] for n in section.positions] if len(parts) == len(raw_parts) else raw_parts
            outcome = outcomes.outcome(section.step, own_raw_parts)
            output, inner = outcomes.readable(section.step.output), self._inner_commands(own_parts, step.cwd)
            line = Line(own_parts, cwd, output, inner)
            failure = self._failure(section.step, line, outcome, filled, step.output)
            if failure and _lacks_what_was_not_made(failure, runs):
                outcome, failure = outcomes.UNCLEAR, None
            run = Run(section.step, line, outcome, failure, call, hidden, section.positions, section.is_cut)
            run.is_redacted = "[REDACTED" in scrubbed or "echo … > " in scrubbed
            run.location = _location(run, own_raw_parts)
            run.failure = self._with_source_lines(failure, run.location) if failure else None
            runs.append(run)
        return parts, runs

    def relative(self, text: str) -> str:
        return self._clean(files.relative(text, self._root))

    def beside(self, context: list[str], text: str) -> str:
        """The text, scrubbed together with what may be all that marks a value in it as a secret."""
        _, found, cleaned = self.relative("\n".join(context) + END_OF_CONTEXT + text).partition(END_OF_CONTEXT)
        return cleaned if found else self.relative(text)

    def relative_folder(self, location: str) -> str:
        if not os.path.isabs(location):
            return ""
        folder = files.relative(location, self._root_of(location))
        return "" if os.path.isabs(folder) else self._clean(folder)

    def project_of(self, location: str) -> str:
        return self._clean(self._root_of(location))

    def _root_of(self, location: str) -> str:
        return (
            str(project_root(location)) if os.path.isabs(location) and files.is_in_repository(location) else self._root
        )

    def _sections(self, step: Command, raw_parts: list[Part], parts: list[Part]) -> list[Section]:
        if len(parts) < 2 or len(parts) != len(raw_parts):
            return [Section(list(range(len(parts))), step)]
        from borg.capture.sections import sections  # A single command need not pay for this import.

        tree = self._work_tree(step.cwd)
        return sections(step, raw_parts, tree.text if tree else lambda _: "")

    def _inner_commands(self, parts: list[Part], cwd: str) -> list[tuple[Part, Part]]:
        runners = [part for part in parts if part.program in package_scripts.RUNNERS]
        tree = self._work_tree(cwd) if runners else None
        if tree is None:
            return []
        manifests = {part: tree.text(f"{folder_of(part, cwd)}/package.json") for part in runners}
        return [(part, inner) for part in runners for inner in package_scripts.commands_of(part, manifests[part])]

    def _failure(self, step: Command, line: Line, outcome: str, filled: str, whole_output: str) -> Failure | None:
        """`step` has the section's own output. Privacy rests on that of the whole line, as the division is a guess.

        `filled` is the whole line with its variables filled in.
        """
        if outcome != outcomes.FAILED and not mistakes.may_miss_path(step):
            return None
        output = outcomes.without_counts(strip_ansi(step.output), line.parts)
        if outcome == outcomes.FAILED:
            failure = failures.of_command(line.parts, self._cleaned_output(step.command, output))
        else:
            failure = failures.of_search(line.parts, output, self.relative)
        if failure is None:
            return None
        shown = failure.error if failure.is_search else f"{strip_ansi(whole_output[-MAX_LOG:])}\n{failure.error}"
        return failure._replace(
            path_from_root=paths.from_the_root(line.parts, failure.log, self.relative_folder(step.cwd)),
            ignored=self._ignored.named_in(f"{filled}\n{shown}"),
        )

    def _cleaned_output(self, command: str, output: str) -> str:
        """The line and its here-documents are taken in turn, so that a long one leaves room for the other."""
        line, bodies = split_heredocs(command)
        output = self.beside([line[:MAX_LINE]], output)
        return self.beside(["\n".join(bodies)[:MAX_LINE]], output) if bodies else output

    def _with_source_lines(self, failure: Failure, location: str) -> Failure:
        """Not every tool shows the line that it objects to, and the edit that fixed it is found by that line."""
        has_places = failure.rules or re.search(files.PLACE, failure.error)
        tree = self._work_tree(location) if has_places and not (failure.ignored or failure.is_search) else None
        if tree is None:
            return failure

        @cache
        def located(path: str) -> str:
            return tree.locate(path, location)

        def source(path: str, number: int) -> str:
            return self._clean(tree.source_line(located(path), number))

        def with_code(error: Failure) -> Failure:
            log = re.sub(PLACE_OF_WARNING, "", error.log)
            places = [(path, int(number)) for path, number in dict.fromkeys(re.findall(files.PLACE, log))]
            code = []
            for path, number in [place for place in places if not files.is_generated(place[0])][:MAX_SOURCE_LINES]:
                if line := source(path, number):
                    scope = scopes.scope_of(path, self._clean(tree.headings_at(located(path), number)))
                    code += [files.checksum(line), *scopes.checksums(path, scope)[:1]]
            return error._replace(code=code)

        if not failure.rules:
            return with_code(failure)._replace(several=[with_code(error) for error in failure.several])
        found = list(failure.findings)
        for n, finding in enumerate(found[:MAX_QUOTED_FINDINGS]):
            found[n] = finding._replace(quoted=source(finding.path, finding.line) or finding.quoted)
        return failure._replace(findings=found)


def _with_values(command: str) -> str:
    """A file's name may show only where a variable is filled in."""
    line = command[:MAX_LINE].encode(errors="ignore")
    return b"\n".join([line, *(filled.text for filled in filled_lines(line))]).decode(errors="ignore")


def _lacks_what_was_not_made(failure: Failure, earlier: list[Run]) -> bool:
    """An install or a build failed earlier on the line, so this is no error of its own."""
    failed = {run.error.goal for run in earlier if run.error}
    if goals.BUILD in failed and "/" in symptoms.missing_program(failure.headline):
        return True
    return goals.INSTALL in failed - {failure.goal} and symptoms.shows(symptoms.MISSING, failure.headline)


def _location(run: Run, raw_parts: list[Part]) -> str:
    """The absolute folder of the part that failed, or else of the last part."""
    position = run.failed_at if run.failure and len(raw_parts) == len(run.line.parts) else len(raw_parts) - 1
    folder = folder_of(raw_parts[position], run.step.cwd) if raw_parts else run.step.cwd
    return run.step.cwd if "$" in folder else folder
