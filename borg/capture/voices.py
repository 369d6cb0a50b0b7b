"""How well a line of output fits a command: what each kind of program usually prints, and scores built on that.

Scores are summed over lines, so only their sizes against each other matter.
"""

import re
from collections.abc import Callable
from typing import NamedTuple

from borg.capture import files, goals, outcomes, roles, symptoms
from borg.capture.pipelines import SEARCHES, Pipeline
from borg.capture.shell import Part, file_name

CERTAIN, LIKELY, POSSIBLE, UNLIKELY, EXCLUDED = 6.0, 2.0, 1.0, -1.0, -4.0
ANCHOR = 1000.0  # what an `echo` prints outweighs any number of guesses
SLIGHT = 0.02  # decides only where nothing else does
# The usual lines of each kind of program. The first row that fits decides.
VOICES = {
    "pip": r"\s*(?:Collecting |Downloading |Using cached |Requirement already|Installing (?:collected|build)|Obtaining "
    r"|Successfully (?:installed|built|uninstalled)|WARNING: (?:Location|Skipping)|\[notice\]|DEPRECATION: "
    r"|(?:Building|Created|Getting requirements to build) (?:wheel|editable)|Preparing (?:\w+ )?metadata|Uninstalling "
    r"|ERROR: (?:pip's|Could not|No matching|Cannot install|Failed (?:building|to build))|.* which is incompatible"
    r"|note: This (?:error originates|is an issue)|error: (?:subprocess-exited|metadata-gen)|[×│╰] )",
    "apt": r"(?:Setting up |Unpacking |Selecting previously|Preparing to unpack|Processing triggers|debconf: "
    r"|Reading (?:package|state)|(?:Get|Hit):\d|update-alternatives: |\(Reading database|[EW]: )",
    "npm": r"(?:npm (?:warn|WARN) (?:deprecated|EBADENGINE|ERESOLVE|old lock)|(?:added|removed|changed) \d+ package"
    r"|up to date|\d+ packages? (?:are|is) looking|  run `npm fund|found \d+ vuln|\d+ (?:\w+ severity )?vulnerabilit"
    r"|To address |  npm audit fix|Run `npm audit|\[\d/\d\] [A-Z]|yarn (?:install|add) v|success (?:Saved|Already)"
    r"|Progress: resolved|Packages: [+-]|npm (?:warn|error|ERR!) +(?:code ERESOLVE|ERESOLVE|While resolving|Found: "
    r"|node_modules/|(?:\w+ )?\S+@\".*\" from |Could not resolve|Conflicting peer|Fix the upstream|For a full report))",
    "git": r"On branch |Your branch |Saved working|Dropped refs|Changes not staged|Untracked files|  \(use \"git "
    r"|\t(?:modified|deleted|new file): |no changes added|Switched to |\[\S+ [0-9a-f]{7}\] ",
    goals.TYPECHECK: rf".*(?:{symptoms.TYPE_CHECK})|Found \d+ errors? in |Success: no issues",
    goals.LINT: r"\S+:\d+:\d+: [A-Z]+\d+ |\s+\d+:\d+ +(?:error|warning) |✖ \d+ problem|All checks passed"
    r"|\s+[✖⚠] +\d+:\d+ .* [@a-z/]+-[a-z/-]+$"
    r"|ESLint|Oops!|\d+ +[A-Z]+\d{3} |(?:ERROR|WARNING): \S+[\[:]\d+[,:] ?\d+",
    goals.TEST: r"\s*(?:(?:PASS|FAIL|FAILED)\b|ERROR:? (?:test|\S+\.py)|[✓✔✕✘●] |\d+ (?:passing|failing|pending)"
    r"|Ran \d+ test|rootdir: |collected \d|\S+\.py:\d+: (?:in \S+|\w*)$"
    r"|Tests?(?: Suites| Files)?:? +\d|Snapshots: |Ran all test|OK\b|E {3}|[=_-]{10}|[.FEsx]{8}|(?:not )?ok[ \t]"
    r"|.*(?:\[ *\d+%\]|\d (?:passed|failed)\b| \.\.\. (?:ok|FAIL|ERROR)))",
    "configure": r"checking |configure(?:\.\w+(?::\d+)?)?: |config\.status: |-- [A-Z]|CMake |autoreconf: ",
    goals.BUILD: r"g?make(?:\[\d+\])?: |\s*(?:CC|CXX|CCLD|LD|LINK|AR|GEN) +\S|\S*/ld: "
    rf"|(?:gcc|g\+\+|cc|c\+\+|libtool:|collect2:) |\S+{files.NATIVE_ENDING}:(?:\d+:\d+: | In )"
    r"|\[ *\d+%\] |\s*Compiling |ERROR in |webpack |Successfully compiled",
}
INSTALLERS = {"pip": "pip uv poetry pdm pipenv pipx", "apt": "apt apt-get", "npm": "npm yarn pnpm bun"}
VOICE = "|".join(f"(?P<{name}>{pattern})" for name, pattern in VOICES.items())
AROUND_ERROR = r"Node\.js v\d|npm (?:ERR!|error)"
TASK_HEADING = r"> \S+@\S+ \S+$"
KEPT_GOING = r"g?make: Target .* not remade"  # With `-k`, make does not end at its first error.
FIRST_LINE = r"> \S+ \S+$|yarn run v|=+ test session starts|Traceback \(most|Reading package lists"
LAST_LINE = (
    r"g?make: (?:\*\*\* \[|Target )|=* ?\d+ (?:passed|failed|errors?)\b.* in \d|Ran all test suites|OK\b|FAILED \("
    r"|npm (?:ERR!|error) A complete log|Found \d+ error|found \d+ vuln|Successfully installed|info Visit|Done in \d"
    r"|(?:E +)?[\w.]+(?:Error|Exception): |configure: error|(?:added|changed) \d+ package|Run `npm audit|Node\.js v"
)
# Viewers whose every line has a known form: the start of the command, and that form.
LISTINGS = (
    (r"git status (?:-s|--short|--porcelain)", r"[ MADRCU?!]{2} \S|## "),
    (r"git (?:diff|show) .*--(?:short)?stat", r" \S.* \| +(?:\d|Bin)| \d+ files? changed"),
    (r"git diff(?!.* --name)", r"diff --git |index |@@ |[-+ \\]|(?:new|deleted) file |(?:old|new) mode |Binary files "),
    (r"git log .*--oneline", r"[0-9a-f]{7,} "),
    (r"(?:uv )?pip (?:freeze|list)", r"\S+(?:==| @ | +)\S+(?: +\S+)?$|# |-e "),
    (r"ls (?:.* )?-\w*l", r"total \d|[-dlcb][-r][-w]\S{7,8} |\S+:$"),
    (r"(?:ls|which|pwd|nproc)\b|command -v", r"\S+$"),
    (r"wc ", r" *\d"),
    (r"sleep |wait", r"$"),
)
# "src/a.py:12:import b", as grep and its like print a line of a file.
NUMBERED = r"(?:[^\s:]+?[:-])?\d+[:\t-](?P<text>.*)"
COUNTED = r"(?= +\d+ )[ \d]{6}\d "
ReadFile = Callable[[str], str]
Score = Callable[["Printed"], float]


class Printed(NamedTuple):
    """One line of output."""

    text: str
    voice: str
    is_error: bool  # or part of an error's stack
    is_counted: bool  # as by `uniq -c`

    @classmethod
    def of(cls, line: str, without_count: str) -> "Printed":
        is_counted = bool(re.match(COUNTED, line))
        text = without_count[:300]
        voice = re.match(VOICE, text)
        patterns = (outcomes.DIAGNOSTIC, outcomes.VERDICT, outcomes.SHELL_ERROR, outcomes.FRAME, AROUND_ERROR)
        is_error = any(re.match(pattern, text) for pattern in patterns)
        return cls(text, (voice.lastgroup or "") if voice else "", is_error, is_counted)


def scorer(pipeline: Pipeline, speaker: Part, parts: list[Part], output: str, read_file: ReadFile) -> Score:
    """`speaker` is the command whose output the pipeline prints: its own, or the one whose log it shows.

    `parts` are those of the whole line.
    """
    role = roles.role(speaker)
    if speaker.program == "echo" and role == roles.VIEW:
        return _echo(speaker)
    if role in (roles.WRITE, roles.CONTEXT) or pipeline.is_redirected:
        score = _silent(pipeline)
    elif role in (roles.VIEW, roles.QUERY):
        score = _viewer(speaker, read_file)
    else:
        score = _program(speaker, parts, output)
    sought, counts = pipeline.sought, any(map(outcomes.counts_lines, pipeline.parts))
    # "cat: a.txt: No such file", "bash: line 1: yarn: command not found"
    names = {name for part in pipeline.parts for name in (part.path, part.program, *part.prefix[:1]) if name}
    complaint = tuple(f"{name}: " for name in names if name != "make")
    others = {part.path for part in parts if part.path} - names

    def with_pipeline(line: Printed) -> float:
        # A version manager, like the shell, puts its own name before that of the program which it cannot start.
        missing = symptoms.missing_program(line.text) if line.is_error else ""
        if missing in names or (line.text.startswith(complaint) and missing not in others):
            return CERTAIN
        if counts and line.is_counted:
            return CERTAIN
        if sought:
            return score(line) + (POSSIBLE if any(word in line.text.lower() for word in sought) else EXCLUDED)
        return score(line)

    return with_pipeline


def _echo(echo: Part) -> Score:
    pieces = re.split(r"\$(?:\?|\w+|\{[^}]*\}|\(.*\))", re.sub(r"^-[neE]+ ", "", " ".join(echo.arguments)))
    opening, closing = pieces[0].strip(), pieces[-1].strip()

    def score(line: Printed) -> float:
        text = line.text.strip()
        if len(pieces) == 1:
            return (ANCHOR if text else SLIGHT) if text == opening else EXCLUDED
        if not (text.startswith(opening) and text.endswith(closing)):
            return EXCLUDED
        return ANCHOR if opening or closing else 2 * CERTAIN * text.isdigit()

    return score


def _silent(pipeline: Pipeline) -> Score:
    """Errors still show, unless they too were redirected."""
    may_complain = pipeline.is_redirected and not re.search(r"2>|&>", pipeline.command.text)
    return lambda line: POSSIBLE / 2 if may_complain and line.is_error else EXCLUDED


def _viewer(viewer: Part, read_file: ReadFile) -> Score:
    if form := next((form for command, form in LISTINGS if re.match(command, viewer.plain)), None):
        return lambda line: 2 * SLIGHT if not line.text or re.match(form, line.text) else UNLIKELY
    is_printer = viewer.program != "git" and re.match(outcomes.FILE_PRINTERS, viewer.program)
    is_search = viewer.program in SEARCHES
    # Where the files can be read, they say exactly which lines came from them.
    texts = [read_file(name) for name in viewer.operands if is_printer]
    known = {line.strip() for text in texts for line in text.split("\n")}
    has_read_all = viewer.program == "cat" and bool(texts) and all(texts)
    may_show_errors = outcomes.may_print_log(viewer) or roles.role(viewer) == roles.QUERY

    def score(line: Printed) -> float:
        text = line.text.strip()
        numbered = re.match(NUMBERED, text)
        if not text:
            return SLIGHT
        if text in known or (numbered and numbered["text"].strip() in known):
            return LIKELY + POSSIBLE if len(text) > 3 else POSSIBLE
        if has_read_all:
            return 2 * UNLIKELY
        if line.voice or line.is_error:
            return 0 if may_show_errors else 2 * UNLIKELY
        return POSSIBLE if is_search and numbered else SLIGHT

    return score


def _voice_of(program: Part) -> str:
    if goals.goal_of(program) == goals.INSTALL:
        return next((name for name, programs in INSTALLERS.items() if program.program in programs.split()), "install")
    if goals.configures(program):
        return "configure"
    return "git" if program.program == "git" else goals.goal_of(program)


def _program(program: Part, parts: list[Part], output: str) -> Score:
    goal = goals.goal_of(program)
    own_voice = _voice_of(program)
    # An install or an `rm` that succeeds prints nothing but its usual lines. A script or a task may print anything.
    is_quiet = roles.role(program) in (roles.CHANGE, roles.CHORE)
    has_failed = goal == goals.INSTALL and symptoms.shows(symptoms.INSTALL_FAILED, output)
    task = goals.task(program) if program.program in goals.TASK_RUNNERS else ""
    is_one_tool = goal in (goals.TYPECHECK, goals.LINT) and not task
    has_one_voice = is_one_tool or goals.configures(program) or roles.script_writes(program)
    name = file_name(goals.script(program).strip("-")) or program.program
    own_files = () if task else (f'/{name}"', f'"{name}"', f"/{name}/", f"/_{name}/", f"/{name}:")
    # A script may start anything, but what sounds like another command of the line is that command's.
    is_script = goal == goals.RUN and not task
    rivals = {_voice_of(part) for part in roles.having(parts, roles.CHECK, roles.RUN)} if is_script else set()
    scripts = map(goals.script, parts) if is_script else ()
    other_scripts = {file_name(path) for path in scripts if path.endswith(".py")} - {name}
    starts_tasks = goal in (goals.RUN, goals.INSTALL) or program.program in goals.TASK_RUNNERS

    def score(line: Printed) -> float:
        # A runner echoes the task that it starts, and make names the one that failed.
        is_echo = line.text.startswith("> ") and line.text.endswith(f" {task}")
        if task and (is_echo or f": {task}] Error" in line.text or f"Target '{task}' not remade" in line.text):
            return CERTAIN
        if not starts_tasks and re.match(TASK_HEADING, line.text):
            return EXCLUDED
        if line.text.endswith("in <module>") and any(f'/{n}"' in line.text for n in other_scripts):
            return EXCLUDED  # A traceback starts in the script that was run.
        if line.is_error and not is_quiet and any(path in line.text for path in own_files):
            return LIKELY
        if line.voice == own_voice or (line.voice == goals.BUILD and program.program == "make"):
            return LIKELY
        if line.voice in (*INSTALLERS, "git", *rivals) or (line.voice and has_one_voice):
            return UNLIKELY
        if line.voice == goals.LINT and not starts_tasks:
            return UNLIKELY
        if is_quiet and not has_failed:
            return UNLIKELY if line.voice or line.is_error else -SLIGHT
        return POSSIBLE if line.voice or line.is_error else 0

    return score
