"""Whether a command line failed. A status of 0 can be a pipe's, and some agents report none, so output is read too."""

import re

from borg.capture import goals, roles
from borg.capture.events import Command
from borg.capture.pipelines import is_inverted_search, pipelines
from borg.capture.shell import Part
from borg.capture.statuses import echoed_statuses
from borg.text import strip_ansi

FAILED, PASSED, UNCLEAR = "failed", "passed", "unclear"
READ_CHARACTERS = 20_000  # from each end of the output
LAST_LINES = 12
LINES_AFTER_FATAL = 5
INTERRUPTED = (124, 130, 141, 143)
# A cheap test that spares most passing commands the patterns below.
TROUBLE = (
    "err", "fail", "fatal", "panic", "not ", "no ", "n't", "cannot", "denied", "exception", "unable",
    "fault", "refused", "invalid", "unknown", "missing", "undefined", "unexpected", "abort",
    "killed", "conflict", "timed out", ".go:", ".py:", "e: ", "traceback", "illegal", "found", "rejected", "requires",
    "***", "terminate", "[emerg", "too long", "exclude", "inconsistent", "go: ", "issues", "reformat", "wrong",
    "info visit", "ld: ",
)  # fmt: skip
# What a task runner may put before each line: "[lint:go] ", "web:test: ", "@shop/web test: ". Pytest has its own.
_START = r"(?m)^(?:\[(?!warn\])[\w:. /-]{1,40}\] |[@\w/.-]+[: ](?:lint|test|build|typecheck)[\w:-]*: |INTERNALERROR> )?"
# A tool's own verdict on its run.
VERDICT = (
    rf"{_START}(?:"
    r"FAIL(?:$|\t| +\S+\.\w+)|--- FAIL|FAILED (?:\(|\S+::)|test result: FAILED"
    r"|=* ?(?:\d+ \w+, )*[1-9]\d* (?:failed|errors?)\b.* in \d"  # === 2 failed, 1 passed in 1s ===
    r"| *Test(?:s| Suites| Files):? +[1-9]\d* failed| *[1-9]\d* fail(?:ing|ed)?$|(?:#|ℹ) fail [1-9]"
    r"|[1-9]\d* errors?, \d+ warn|Found [1-9]\d* (?:diagnostic|errors?(?! \(\d+ fixed, 0))|✖ \d+ problems? \([1-9]"
    r"|  [1-9]\d* (?:errors?|tests? failed|uncaught exceptions?)$"  # XO and AVA
    r"|[1-9]\d* issues:$|\[warn\] Code style issues|Would reformat: |Oops! Something went wrong"
    r"|npm (?:ERR!|error) | ?ELIFECYCLE | ?ERR_PNPM_|error Command failed|error: script \S+ exited|ERROR task failed"
    r"|info Visit \S+ for documentation about this command"
    r"|\d+% tests passed, [1-9]\d* tests failed"  # CTest
    r"|g?make\S*: \*\*\* |ninja: build stopped|BUILD FAIL|error: could not compile"
    r"|ERROR: (?:Could not (?:build wheels|find a version)|No matching distribution|ResolutionImpossible)"
    r"|error: (?:metadata-generation-failed|failed-wheel-build)| *× (?:Failed to (?:build|download)|No solution)"
    r")"
)
DIAGNOSTIC = (
    rf"{_START}(?:"
    r"Traceback \(most recent|(?:E {2,})?[\w.]*(?:Error|Exception)(?: \[\w+\])?: |re\.error: "
    r"|(?:[a-z_]+\.)*(?:exceptions?|errors?|exc)\.[A-Z]\w+: "
    r"|(?:error|ERROR|fatal|FATAL|panic|E)(?:\[\w+\])?: (?!pip's dependency resolver)|\[(?:ERROR|FATAL)\]"
    r"|(?:ERROR|FAILED:) |Exception in thread|thread '.*' panicked|CMake Error|An error occurred"
    r"|Execution failed for task|A problem occurred|\S+:\d+: \*\*\* |\*\*\*Test Failed|terminate called"
    r"|nginx: \[emerg\]|unknown (?:shorthand )?flag: |no main manifest|Segmentation fault"
    r"|go: .*(?:requires go|inconsistent vendoring|parsing go\.mod|updates to go\.mod)|.*build constraints exclude all"
    r"|Unable to (?:resolve|load|open) |Cannot find module | +✖ +\d+:\d+ "
    r"|(?:\S+: )?Permission denied \(publickey|\S+: No module named"
    r"|\S+\.py:\d+:\d+: [A-Z]+\d{3}|\S*ld: .*: (?:undefined reference to|multiple definition of) "
    r"|\S+\.go:\d+:\d+: |\S+?[:(]\d+(?:[:,]\d+)?\)?(?::| -) (?:fatal )?error\b|[\w./-]+: (?:fatal )?error: "
    r")"
)
# "bash: line 1: rg: command not found", "zsh:1: no matches found: *.go", "(eval):1: parse error near `('"
SHELL_ERROR = (
    r"(?m)^(?:(?:/[\w/]*/)?(?:ba|z|da)?sh|\(eval\)|pyenv|rbenv|nodenv|\S+\.sh(?=: (?:line )?\d)):.*(?:not found"
    r"|no matches found|parse error|syntax error|[Pp]ermission denied|[Nn]o such file|bad interpreter|list too long"
    r"|read-only variable|bad substitution)"
)
FRAME = r"(?m)^\s+(?:File \".*\", line \d|at .*[:(]\d|at .*\)$)"
MOCHA_REPORT = r"(?m)^  \d+\) .*\n(?: {7}.*\n){0,6} {5}[\w ]*Error"  # A `tail` cuts off the verdict above it.
PASSED_TEST = r"(?m)^ +[✓✔] "
FAILED_TEST = r"(?m)^ +(?:[✕✘✗✖×●]|\d+\)) "
TOOL_ERROR = r"(?i)\s*(?:fatal|error|cannot|could ?n[o']t|permission denied|unable to|failed to|the connection to)\b"
# For a diagnostic of no known shape: its decisive line must have one of the first words, and none of the second.
GRAVE = r"err|fail|fatal|exception|can ?n[o']t|could ?n[o']t|unable|denied|refused|rejected|invalid|illegal|\bnot? \w"
HARMLESS = (
    r"warn|notice|deprecat|as expected|expected error|pip's dependency resolver|which is (?:incompatible|not installed)"
    r"|\b(?:0|no|without) (?:\w+ )?(?:err|fail|issue|problem|change|vuln|broken|fixes|test files)"
)
COMPLAINT = r"(?i)(?<![\w./-])(?<!\b0 )(?<!no )(?:errors?|failed|failures?)(?![\w./-]|: 0| 0)"
SUCCESS = (
    r"(?m)^(?:ok\s|OK\b|PASS\b|Success(?!fully (?:built|uninstalled))|0 issues|All checks passed"
    r"|100% tests passed|(?:\[\w+\] )?BUILD SUCCESS|test result: ok| *Finished `|(?:#|ℹ) fail 0)"
    r"|\b[1-9]\d* (?:tests? )?pass(?:ed|ing)?\b|, 0 failed\b"
)
# These do not outweigh an error before them, but show that words such as "not found" were only remarks.
CALM_ENDING = (
    r"(?m)^(?:(?i:(?:tests? )?fail(?:ed|ures): 0)$|-- Build files have been written|config\.status: creating )"
)
INSTALLED = r"(?m)^(?:Successfully installed |Setting up \S+ \(|(?:added|Installed) \d+ package).*"
NOTHING_RAN = (
    r"no tests ran|Ran 0 tests|No tests found|\A[^\n]*\[no tests to run\]\s*\Z|(?m:^=* ?\d+ (?:skipped|deselected) in )"
)
SHOW_ALL_OR_AN_END = ("head", "tail", "tee", "cat", "cut")
FILE_PRINTERS = r"(?:z?cat|head|tail|nl|sed|awk|jq|[efz]?grep|rg|git|docker.*|kubectl|journalctl)$"


def outcome(command: Command, parts: list[Part]) -> str:
    if command.status in INTERRUPTED or command.background or not parts:
        return UNCLEAR
    output = without_counts(readable(command.output), parts)
    acting = [n for n, part in enumerate(parts) if roles.role(part) not in (roles.VIEW, roles.WRITE, roles.CONTEXT)]
    if not acting:
        if _shell_refused(output, command.status, parts) or (command.status and _viewer_failed(output, parts)):
            return FAILED
        return UNCLEAR if command.status else PASSED
    if _was_stopped(output):
        return UNCLEAR
    if command.status:
        return _with_failing_status(output, command.status, parts)
    echoed = echoed_statuses(parts, output)
    failed = [said for said in echoed if said.status and roles.role(said.part) != roles.VIEW]
    if failed:
        return FAILED if failed[0].output.strip() and failed[0].status not in INTERRUPTED else UNCLEAR
    # Only an unbroken chain of && hands a failure's status on to the end of the line.
    is_hidden = command.status is None or any(part.joint != "&&" for part in parts[acting[0] + 1 :])
    if any(word in output.lower() for word in TROUBLE) and (found := _told_by_output(output, parts, is_hidden)):
        return found
    if not is_hidden or any(said.part is parts[acting[-1]] for said in echoed):
        return PASSED
    return UNCLEAR if command.truncated or _may_hide_failure(output, parts[acting[-1] :]) else PASSED


def may_hold_failure(command: Command, parts: list[Part]) -> bool:
    """A line of several commands shows an error, which may be a program's or may come from a file that it printed."""
    if len(parts) < 2 or not roles.having(parts, roles.CHECK, roles.RUN, roles.CHANGE):
        return False
    output = without_counts(readable(command.output), parts)
    if any(said.status for said in echoed_statuses(parts, output)):
        return True
    if not any(word in output.lower() for word in TROUBLE):
        return False
    has_last_word = roles.role(next(part for part in reversed(parts) if part.joint != "|")) != roles.VIEW
    if has_last_word and re.search(GRAVE, _last_lines(output, 1).lower()):
        return True
    return any(re.search(pattern, output) for pattern in (VERDICT, DIAGNOSTIC, SHELL_ERROR, FRAME))


def readable(output: str) -> str:
    """Both ends of the output, without colours and overlong lines."""
    if len(output) > 2 * READ_CHARACTERS:
        output = f"{output[:READ_CHARACTERS]}\n{output[-READ_CHARACTERS:]}"
    return "\n".join(line[:500] for line in strip_ansi(output).splitlines())


def without_counts(output: str, parts: list[Part]) -> str:
    """Agents sum up a long run with `| sort | uniq -c`, which puts a number before each error."""
    return re.sub(r"(?m)^ +\d+ ", "", output) if any(map(counts_lines, parts)) else output


def counts_lines(part: Part) -> bool:
    return part.program == "uniq" and "-c" in part.arguments


def _was_stopped(output: str) -> bool:
    """A time limit ended it, and a pipe hid that status."""
    return "npm error signal SIG" in output or output.rstrip().endswith(("\nTerminated", "] Terminated"))


def _with_failing_status(output: str, status: int, parts: list[Part]) -> str:
    """`pytest | grep foo` and `make; grep foo log` end with the status of grep, which says nothing of the check."""
    last, quoted = parts[-1], _quoted_files(parts)
    is_own_status = roles.role(last) != roles.VIEW or last.program in ("exit", "false")
    if is_own_status or (status > 1 and not quoted) or (last.joint == "&&" and not quoted):
        return FAILED if output.strip() else UNCLEAR
    return FAILED if _told_by_output(output, parts, is_hidden=True) == FAILED else UNCLEAR


def _told_by_output(output: str, parts: list[Part], is_hidden: bool) -> str:
    """What the output alone says about a line that ran some program; "" if it shows no trouble."""
    quoted = _quoted_files(parts)
    work = roles.having(parts, roles.CHECK, roles.RUN, roles.CHANGE)
    if work and not quoted:
        if re.search(VERDICT, output) or (is_hidden and _reads_as_failure(output, parts)):
            return FAILED
        is_doubtful = is_hidden and roles.having(work, roles.CHECK) and _speaks_of_errors(output, work[-1])
        return UNCLEAR if is_doubtful or re.search(NOTHING_RAN, output) or _ends_in_traceback(output) else ""
    if not is_hidden:
        return ""
    if _shell_refused(output, None, parts):
        return FAILED
    if work and not any(map(may_print_log, quoted)):
        # Source code and settings rarely hold a line that starts like a tool's error.
        return FAILED if re.search(VERDICT, output) or _has_last_word(DIAGNOSTIC, output) else ""
    # A log that was shown first cannot have had the last word.
    if work and parts.index(quoted[-1]) < parts.index(work[-1]) and re.search(VERDICT, _last_lines(output, 2)):
        return FAILED
    # A tool gives up with its last line, but `git log` and the like may be quoting an error.
    signs = ("fatal: ", *(f"{part.program}: " for part in roles.having(parts, roles.QUERY, roles.CHORE)))
    if not quoted and (re.match(TOOL_ERROR, output) or output.rstrip().rpartition("\n")[2].startswith(signs)):
        return FAILED
    return UNCLEAR if re.search(VERDICT, output) or re.search(DIAGNOSTIC, output) else ""


def _reads_as_failure(output: str, parts: list[Part]) -> bool:
    if re.search(SHELL_ERROR, output) or re.search(MOCHA_REPORT, output) or _ends_in_stack(output):
        return True
    # An install that went through may have complained on the way, and says nothing of the command after it.
    *installs, output = re.split(INSTALLED, output)
    if re.search(DIAGNOSTIC, output):
        return _has_last_word(DIAGNOSTIC, output)
    if installs or any(re.search(pattern, output[-600:]) for pattern in (SUCCESS, CALM_ENDING)):
        return False
    if re.match(TOOL_ERROR, output) and not re.search(HARMLESS, output.lstrip().partition("\n")[0]):
        return True
    if any(part.joint == "|" and "grep" in part.program and not is_inverted_search(part) for part in parts):
        return False  # What a search leaves may come from anywhere in a run that passed.
    if re.search(PASSED_TEST, output) and not re.search(FAILED_TEST, output):
        return False  # The titles of tests are full of words such as "throws" and "not".
    from borg.signature import extract

    signature = extract(output[-3000:])
    headline = signature.headline.lower()
    # A listing may hold any words, but a program that gives up says so near its end.
    is_data = output.lstrip().startswith(("{", "[\n", "[{")) or signature.headline[:40] not in _last_lines(output)
    return signature.is_error and not is_data and bool(re.search(GRAVE, headline)) and not re.search(HARMLESS, headline)


def _speaks_of_errors(output: str, last: Part) -> bool:
    """A check that reports in a form of its own has not passed merely because no pattern knows that form."""
    ending = _last_lines(output, 2).lower()
    ends_badly = goals.goal_of(last) == goals.TEST and re.search(GRAVE, ending) and not re.search(HARMLESS, ending)
    return bool(ends_badly or re.search(COMPLAINT, output)) and not re.search(SUCCESS, output)


def _last_lines(output: str, count: int = LAST_LINES) -> str:
    return "\n".join(output.rstrip().split("\n")[-count:])


def _has_last_word(pattern: str, output: str) -> bool:
    """The pattern is found, and no report of success follows it: passing tests log the errors that they provoke."""
    found = list(re.finditer(pattern, output))
    if not found:
        return False
    rest = output[found[-1].end() :]
    # Configure scripts ask git for a version, and go on when it gives up.
    went_on = found[-1][0] == "fatal: " and len(re.findall(r"\n(?!hint:)\S", rest)) > LINES_AFTER_FATAL
    return not (went_on or re.search(SUCCESS, rest))


def _ends_in_traceback(output: str) -> bool:
    return "Traceback (most recent" in output and bool(re.search(DIAGNOSTIC, output.rstrip().rpartition("\n")[2]))


def _ends_in_stack(output: str) -> bool:
    """A JavaScript program died of an exception, whatever it put before the message."""
    last_frames = re.findall(FRAME, _last_lines(output, 2))
    if len(last_frames) < 2 or re.search(SUCCESS, output):
        return False
    return bool(re.search(r"(?m)^(?!\s+at ).*\b\w*Error(?: \[\w+\])?: ", output))


def _shell_refused(output: str, status: int | None, parts: list[Part]) -> bool:
    """The shell's own complaint about this line, as opposed to one found in a file."""
    if (status == 0 and len(parts) == 1) or not any(name in output for name in ("sh:", "env:", "(eval)")):
        return False
    for found in re.finditer(SHELL_ERROR + ".*", output):
        is_first = not output[: found.start()].strip()
        is_syntax = re.match(r"(?:\(eval\)|zsh):\d+: parse error|\S*bash: -c: ", found[0]) and output.count("\n") < 3
        named = found[0].split(": ")
        if is_first and (status or is_syntax):
            return True
        if any(part.path in named or named[-1] in part.arguments for part in parts):
            return True
    return False


def _viewer_failed(output: str, parts: list[Part]) -> bool:
    """The line gave up by itself, or a viewer complained of more than a wrongly guessed path."""
    if parts[-1].program in ("exit", "false"):
        return bool(output.strip())
    first = output.lstrip().partition("\n")[0]
    guessed = re.search(r"No such file|Is a directory|Not a directory", first)
    return first.startswith(("fatal: ", *(f"{part.program}: " for part in parts))) and not guessed


def _quoted_files(parts: list[Part]) -> list[Part]:
    """The parts that print stored text which this line did not produce."""
    found = pipelines(parts)
    logs = {name for pipeline in found for name in pipeline.logs}
    viewers = roles.having([pipeline.command for pipeline in found if not pipeline.shows(logs)], roles.VIEW)
    return [part for part in viewers if re.match(FILE_PRINTERS, part.program)]


def may_print_log(viewer: Part) -> bool:
    return bool(re.search(r"(?i)\blogs?\b|journalctl|\.(?:out|output|err)\b|/tmp/|\.(?:md|rst)\b", viewer.plain))


def _may_hide_failure(output: str, parts: list[Part]) -> bool:
    """A filter could have removed the failure: `| grep x`, `| head` cut short, or errors sent elsewhere."""
    pipeline, *later = pipelines(parts)
    filters, is_full = pipeline.parts[1:], output.count("\n") + 1 >= (pipeline.limit or 0)
    has_head = any(part.program == "head" for part in filters)
    if re.search(SUCCESS, output) and not has_head:
        return False
    # A test runner ends with its verdict, so a `tail` that shows none shows the end of some other trouble.
    lacks_verdict = goals.goal_of(parts[0]) == goals.TEST and parts[0].program not in goals.TASK_RUNNERS
    if is_full and (has_head or (lacks_verdict and pipeline.limit)):
        return True
    if not all(map(_keeps_errors, filters)):
        return True
    is_log_shown = any(viewer.shows(parts[0].writes) for viewer in later)
    return bool(re.search(r"> ?/dev/null", parts[0].text)) or (bool(parts[0].writes) and not is_log_shown)


def _keeps_errors(part: Part) -> bool:
    """The filter only shortens or rewrites lines, or takes out those that it names, as `grep -v` does."""
    if part.program == "sed":
        return "-n" not in part.arguments and all(re.fullmatch(r"s(\W).*\1g?", word) for word in part.operands)
    return part.program in SHOW_ALL_OR_AN_END or is_inverted_search(part)
