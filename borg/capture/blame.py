"""Which part of a failed command line failed, and which part of the output is about it."""

import re
from itertools import pairwise

from borg.capture import findings, goals, outcomes, roles, symptoms
from borg.capture.shell import Part, file_name
from borg.capture.statuses import echoed_statuses

# A task runner's echo of the task that it starts or that failed: "> shop@1.0.0 build", "*** [Makefile:9: lint]".
TASK_ECHO = r"(?m)^> \S+ ([\w:-]+)|script \"([\w:-]+)\" exited|^\[([\w:-]+)\] ERROR|\*\*\* \[(?:\S+ )?([\w:-]+)\]"
YARNS_ADVICE = r"(?m)^info Visit \S+ for documentation.*"  # It ends every failure, and would become the headline.
MAKE_FAILED = r"\*\*\* |\bmake: "
REFUSED_OPTION = r"(?i)(?:unknown|unrecognized|unexpected) (?:flag|option|argument)s?:? ['\"`]?(--[\w-]+)"
# The heading after which a test runner reports its failures. What passing tests logged comes before it.
FAILURES_HEADING = r"(?m)^(?:=+ (?:FAILURES|ERRORS) =+|⎯+ Failed (?:Tests|Suites) .*| +\d+ failing|✖ failing tests:)$"
EARLIER_SUCCESS = r"(?m)^(?:Successfully installed |added \d+ package|All checks passed|100% tests passed)"
# Pytest's summary of warnings, whose heading a `tail` may have cut off, and the warnings of Django's system check.
WARNINGS = (
    r"(?m)^=+ warnings summary =+\n(?:(?!=).*\n)*|\A(?:(?!=).*\n)*-- Docs: \S+capture-warnings\S*\n"
    r"|^\S+: \(\w+\.W\d+\) .*\n(?:\tHINT: .*\n)?"
)
# Builds ask git for a version, and most go on without one.
GIT_GAVE_UP = r"(?m)^fatal: (?:No names found|No annotated tags|not a git repository).*\n(?:Stopping at .*\n)?"
MAKES_VERDICT = r"(?m)^(?:g?make\S*: |fatal: ).*"
STOPPED_BY_MISSING_PROGRAM = r"(?m)^.*not found\ng?make\S*: \*\*\* .* Error 127"
MINIFIED_SOURCE = r"(?<=js:1\n).{150,}"  # Node quotes the line that threw.
# Runners that print a test's output first and its verdict afterwards.
PASS_MARK = r"\s*(?:\(pass\) |--- PASS: |ok \d+ |[✓✔] |ok  \t)"
FAIL_MARK = r"\s*(?:\(fail\) |--- FAIL: |not ok \d+ |[✗✘] |FAIL\t)"


def locate(parts: list[Part], log: str) -> tuple[list[Part], str]:
    """The parts that failed, and the part of the log that is about them."""
    said = next((said for said in echoed_statuses(parts, log) if said.status and said.output.strip()), None)
    if said and roles.role(said.part) != roles.VIEW:
        failed, log = [said.part], said.output
    else:
        failed = failed_parts(parts, log)
    log = re.sub(YARNS_ADVICE, "", findings.without_task_prefixes(log))
    if len(failed) == 1 and roles.having(parts[: parts.index(failed[0])], roles.CHECK, roles.CHANGE):
        log = _after_earlier_success(log)
    return failed, _without_noise(relevant_output(log, failed), failed)


def failed_parts(parts: list[Part], log: str) -> list[Part]:
    """The parts that may be the one that failed. There are several only if the output does not tell them apart."""
    # Make always says when it fails, so in `make && ./shop -v` its silence leaves the command after it.
    followed = {id(part) for part, after in pairwise(parts) if part.program == "make" and after.joint == "&&"}
    parts = parts if re.search(MAKE_FAILED, log) else [part for part in parts if id(part) not in followed]
    acting = roles.having(parts, roles.CHECK, roles.RUN, roles.CHANGE, roles.CHORE, roles.QUERY)
    if re.search(outcomes.INSTALLED, log) and not symptoms.shows(symptoms.INSTALL_FAILED, log):
        acting = [part for part in acting if goals.goal_of(part) != goals.INSTALL]
    for find in (_failed_install, _refused_by_shell, _by_task_echo, _by_kind_of_output, _by_name):
        if found := find(parts if find is _refused_by_shell else acting, log):
            return [found]
    working = roles.having(parts, roles.CHECK, roles.RUN)
    working = [part for part in working if goals.script(part) != "-"] or working
    distinct = list({part.plain: part for part in working}.values())
    return (
        distinct
        or roles.having(parts, roles.CHANGE, roles.CHORE)[-1:]
        or roles.having(parts, roles.QUERY)[:1]
        or roles.having(parts, roles.VIEW, roles.WRITE)[:1]
        or parts[-1:]
    )


def relevant_output(log: str, failed: list[Part]) -> str:
    """The log without what later commands printed after a failed install, and without what passing tests logged."""
    if any(goals.goal_of(part) == goals.INSTALL for part in failed):
        signs = list(re.finditer(rf"{symptoms.INSTALL_FAILED}|^(?:ERROR|error|npm (?:ERR!|error))\b", log))
        if signs and (later := re.search(r"(?m)^(?:Package +Version|\S*sh: |Traceback )", log[signs[-1].end() :])):
            return log[: signs[-1].end() + later.start()]
        return log
    if heading := re.search(FAILURES_HEADING, log):
        # Pytest reports errors before failures, and a `tail` may have cut off their heading.
        return log if "___ ERROR " in log[: heading.start()] else log[heading.start() :]
    return _without_passed_tests(log)


def _without_noise(log: str, failed: list[Part]) -> str:
    """Without what would become the headline of a run whose real errors are cut short or plainly worded."""
    log = re.sub(MINIFIED_SOURCE, "", log)
    lacks_program = re.search(STOPPED_BY_MISSING_PROGRAM, log)
    if lacks_program and not re.search(outcomes.DIAGNOSTIC, log):
        return log[lacks_program.start() :]
    asked_git = re.search(GIT_GAVE_UP, log)
    went_on = asked_git and re.search(outcomes.GRAVE, re.sub(MAKES_VERDICT, "", log[asked_git.end() :]).lower())
    if went_on and all(part.program != "git" and goals.goal_of(part) != goals.INSTALL for part in failed):
        log = re.sub(GIT_GAVE_UP, "", log)
    quiet = re.sub(WARNINGS, "", log)
    return quiet if re.search(outcomes.DIAGNOSTIC, quiet) or re.search(outcomes.VERDICT, quiet) else log


def _after_earlier_success(log: str) -> str:
    """In `pip install . && pytest`, the install's report of success comes before the first error of the tests."""
    first_error = re.search(outcomes.DIAGNOSTIC, log) or re.search(outcomes.VERDICT, log)
    successes = list(re.finditer(f"{EARLIER_SUCCESS}.*", log[: first_error.start()])) if first_error else []
    return log[successes[-1].end() :] if successes else log


def _without_passed_tests(log: str) -> str:
    if re.search(r"(?m)^ ?FAIL +\S+\.\w+", log):  # Jest heads each file's output with its verdict.
        return re.sub(r"(?ms)^ ?PASS +\S+\.\w+.*?(?=^ ?(?:PASS|FAIL) +\S|^Test Suites:|\Z)", "", log)
    if not re.search(rf"(?m)^{FAIL_MARK}", log):
        return log
    kept: list[str] = []
    pending: list[str] = []
    follows_failure = False
    for line in log.split("\n"):
        pending.append(line)
        if re.match(FAIL_MARK, line):
            kept, pending, follows_failure = kept + pending, [], True
        elif re.match(PASS_MARK, line):
            # Go and TAP put a failure's details, indented, below its verdict.
            details = [text for text in pending[:-1] if text.startswith((" ", "\t"))] if follows_failure else []
            kept, pending, follows_failure = kept + details, [], False
    return "\n".join(kept + pending)


def _failed_install(parts: list[Part], log: str) -> Part | None:
    installs = [part for part in parts if goals.goal_of(part) == goals.INSTALL]
    if not installs or not symptoms.shows(symptoms.INSTALL_FAILED, log):
        return None
    failures = "\n".join(line for line in log.split("\n") if re.search(r"(?i)error|fail|err!", line))
    named = [part for part in installs if any(symptoms.mentions(failures, name) for name in _package_names(part))]
    of_project = [part for part in installs if not _package_names(part) or "-r" in part.arguments]
    return (named or of_project or installs)[-1]


def _package_names(install: Part) -> list[str]:
    """Build tools are left out, since every failed build mentions them."""
    names = [goals.package_name(word) for word in goals.packages(install) or () if not goals.is_local(word)]
    return [name for name in names if name not in ("pip", "wheel", "setuptools")]


def _refused_by_shell(parts: list[Part], log: str) -> Part | None:
    if glob := re.search(symptoms.UNMATCHED_GLOB, log):
        return next((part for part in parts if glob[1] in part.text), None)
    if folder := re.search(r"cd:\d+: no such file or directory: (\S+)|cd: (\S+): No such file", log):
        return next(
            (part for part in parts if part.program == "cd" and (folder[1] or folder[2]) in part.operands), None
        )
    missing = symptoms.missing_program(log)
    return next((part for part in parts if missing and missing in (part.path, part.program, *part.prefix[:1])), None)


def _by_task_echo(parts: list[Part], log: str) -> Part | None:
    echoed = {name for found in re.findall(TASK_ECHO, log) for name in found if name}
    runners = [part for part in parts if part.program in goals.TASK_RUNNERS and goals.task(part) in echoed]
    # An echo shows only that the task started, so it decides nothing if another check came after it.
    is_last = bool(runners) and not roles.having(parts[parts.index(runners[-1]) + 1 :], roles.CHECK)
    return runners[-1] if runners and (is_last or re.search(r"exited with|\] ERROR|\*\*\* \[", log)) else None


def _by_kind_of_output(parts: list[Part], log: str) -> Part | None:
    if findings.lint_findings(log):
        wanted = [goals.LINT, goals.FORMAT]
    elif symptoms.shows(symptoms.TYPE_CHECK, log):
        wanted = [goals.TYPECHECK, goals.BUILD]
    elif symptoms.shows(symptoms.NATIVE_COMPILER, log):
        builders = [part for part in parts if goals.goal_of(part) == goals.BUILD and not goals.configures(part)]
        return builders[0] if len(builders) == 1 else None
    else:
        wanted = [goals.TEST] if symptoms.shows(symptoms.TEST_RUN, log) else []
    for goal in wanted:
        if found := [part for part in parts if goals.goal_of(part) == goal]:
            return (roles.having(found, roles.CHECK) or found)[-1]
    return None


def _by_name(parts: list[Part], log: str) -> Part | None:
    """The output names the program, as in "Usage: slim", or quotes one of its arguments."""
    start = log.lstrip()[:400]
    if refusal := re.search(REFUSED_OPTION, log):
        given = [part for part in parts if refusal[1] in part.arguments]
        if len(given) == 1:
            return given[0]
    for part in parts:
        if re.search(rf"(?m)^(?:[Uu]sage:\s+{re.escape(part.program)}\b|{re.escape(part.program)}: )", log):
            return part
    quoted = set(re.findall(r"""['"`]([^\s'"`]{2,})['"`]|(?<!\S)(--[\w-]+)""", start))
    names = {name for pair in quoted for name in pair if name}
    if start.count("\n") < 6 and (found := [part for part in parts if not names.isdisjoint(part.arguments)]):
        return found[0]
    if re.search(r"(?m)^fatal: ", log) and (git := [part for part in parts if part.program == "git"]):
        return (roles.having(git, roles.CHANGE, roles.CHORE) or git)[-1]
    scripts = [part for part in parts if goals.script(part) not in ("", "-") and file_name(goals.script(part)) in log]
    return scripts[-1] if scripts and "Traceback" in log else None
