"""Reads what a linter or a test runner reported: each finding with its rule, and each failing test."""

import re
from typing import NamedTuple

FORMATTING = "formatting"  # stands for the rule id of every formatter
UNKNOWN_RULE = "Definition for rule "  # ESLint lists this like a finding, though it enforces nothing there.
MAX_FINDINGS = 200
MAX_TESTS = 30
QUOTED_LINES = 8
_PLACE = r"(?P<path>[^\s:]+\.\w+):(?P<line>\d+)(?::\d+)?"
# One row for each layout. Where a layout names the file on a line of its own, _HEADING or _LOCATION finds it.
LAYOUTS = (
    # db.go:41:14: Error return value is not checked (errcheck)        golangci-lint, staticcheck
    r"(?P<path>[^\s:]+\.go):(?P<line>\d+)(?::\d+)?: (?P<message>.+) \((?P<rule>[a-z]\w+|S[AT]?\d{4})\)$",
    # a.py:3:0: C0116: Missing function docstring (missing-function-docstring)        Pylint
    rf"{_PLACE}: [CRWE]\d{{4}}: (?P<message>.+) \((?P<rule>[a-z-]+)\)$",
    # a.js:3:1: Strings must use singlequote. (quotes)        standard
    r"(?P<path>[^\s:]+\.[cm]?[jt]sx?):(?P<line>\d+):\d+: (?P<message>.+) \((?!warning)(?P<rule>[@a-z/-]+)\)$",
    # a.py:3:1: SIM115 Use a context manager        flake8, ruff's concise output
    rf"{_PLACE}: (?P<rule>[A-Z]{{1,5}}\d{{3,4}}):? (?:\[\*\] )?(?P<message>.+)",
    # SIM115 Use a context manager        ruff, with " --> a.py:3:1" on the next line
    r"(?P<rule>[A-Z]{1,5}\d{3,4}) (?:\[\*\] )?(?P<message>.+)(?P<located>)",
    # 3:7  error  Unexpected any  @typescript-eslint/no-explicit-any        ESLint, stylelint, next lint
    r"(?P<line>\d+):\d+ +(?:error|✖|Error:) +(?P<message>.+?) {2,}(?P<rule>[@\w/-]+)$",
    # ✖  3:7  Missing trailing comma.  @stylistic/comma-dangle        XO
    r"✖ +(?P<line>\d+):\d+ +(?P<message>.+?) {2,}(?P<rule>[@\w/-]+)$",
    # a.ts:3:7: Unexpected any [Error/no-explicit-any]        ESLint's unix format, oxlint
    rf"{_PLACE}: (?P<message>.+) \[Error/(?P<rule>[@\w/()-]+)\]$",
    # ./a.ts:313:7 lint/style/useTemplate  FIXABLE ━━━        Biome, with the message below
    rf"{_PLACE} (?P<rule>lint/\w+/\w+) ",
    # × eslint(no-debugger): `debugger` statement is not allowed        oxlint
    r"[×x⚠!] (?P<rule>[\w-]+\([\w/-]+\)): (?P<message>.+)(?P<located>)",
    # a.rb:3:1: C: [Correctable] Style/StringLiterals: Prefer single quotes        RuboCop
    rf"{_PLACE}: [CWE]: (?:\[Correctable\] )?(?P<rule>\w+/\w+): (?P<message>.+)",
    # a.md:3:1 MD013/line-length Line length        markdownlint
    rf"{_PLACE}:? (?:error )?(?P<rule>MD\d{{3}})/\S+ (?P<message>.+)",
    # a.sh:3:1: warning: Quote this [SC2086]        ShellCheck's gcc format
    rf"{_PLACE}: \w+: (?P<message>.+) \[(?P<rule>SC\d{{4}})\]$",
)
UNFORMATTED = (
    r"(?P<path>\S+\.\w+)(?::\d+:\d+)? (?:format|organizeImports|assist/source/\w+) .*━"  # Biome
    r"|\[warn\] (?P<prettier>\S+\.\w+)$"
    r"|[Ww]ould reformat:? (?P<python>\S+)$"
    r"|Diff in (?P<rust>\S+?)(?::\d+:| at line)"
)
FORMATTING_RULES = {"gofmt", "gofumpt", "goimports", "gci", "prettier/prettier", "I001"}
CLIPPY = r"(?:rust-clippy/\S+#|-D clippy::|#\[deny\(clippy::)([\w-]+)"
# Findings that any compiler would report. They are slips in the work at hand, and no convention of the project.
SLIPS = (
    r"typecheck(?:/.*)?|unused|ineffassign|F401|F8[124]\d|E9\d\d|undefined-variable|unused-(?:import|variable)"
    r"|.*no-undef\)?|.*no-unused-(?:vars|imports)\)?|.*/noUnused(?:Imports|Variables)"
)
FAILED_TEST = (
    r"(?:FAILED|ERROR) (?P<pytest>\S+\.py(?:::\S+)?)(?: - .*)?$"
    r"|--- FAIL: (?P<go>[^\s/]+) "
    r"|(?:FAIL|ERROR): (?P<unittest>\w+ \([\w.]+\))"
    r"|FAIL +(?:\|\S+\| +)?(?P<vitest>\S+\.\w+ > .+)"
    r"|● (?P<jest>.+ › .+)"
    r"|\(fail\) (?P<bun>.+?)(?: \[[\d.]+m?s\])?$"
    r"|not ok \d+ (?:- )?(?P<tap>.+)"
    r"|test (?P<cargo>\S+) \.\.\. FAILED"
    r"|(?P<types>\S+\.[cm]?tsx?)(?:\(\d+,\d+\):|:\d+:\d+ -) error TS\d+"  # Each file with type errors counts as a test.
    r"|FAIL +(?P<file>\S+\.(?:test|spec)\.\w+)(?: \(.*\)| \[.*\])?$"
)
# What task runners put before each line: "[lint:go] ", "web:lint: ", "@shop/web lint: ".
_TASK_PREFIX = r"\[(?:lint|test|check|fmt)[\w:-]*\] |[@\w/.-]+[: ](?:lint|test|check|typecheck|build)[\w:-]*: "
_HEADING = r"(\S+\.\w+)(?::\d+:\d+)?$"
_LOCATION = r"(?:-->|╭─\[|,-\[) ?([^\s:]+):(\d+)"


class Finding(NamedTuple):
    rule: str
    path: str
    line: int
    message: str
    quoted: str = ""  # the lines after the finding, in which most linters show the code


def lint_findings(log: str) -> list[Finding]:
    lines = _lines(log)
    starts = [(n, found) for n in range(len(lines)) if (found := _finding_at(lines, n))][:MAX_FINDINGS]
    ends = [n for n, _ in starts[1:]] + [len(lines)]
    return [
        finding._replace(quoted=finding.quoted or "\n".join(lines[n + 1 : min(end, n + 1 + QUOTED_LINES)]))
        for (n, finding), end in zip(starts, ends, strict=False)
    ]


def described(finding: Finding) -> str:
    place = f"{finding.path}:{finding.line}" if finding.line else finding.path
    return f"{place}: {finding.message} ({finding.rule})"


def rule_in_description(text: str) -> str:
    """The inverse of `described`, for the rule."""
    found = re.search(r" \((\S+)\)$", text)
    return found[1] if found else ""


def rule_in_line(line: str) -> str:
    """The rule of one finding that was copied from a linter's output, perhaps without its place."""
    if found := lint_findings(line):
        return found[0].rule
    last_column = re.search(r"[^:\s] {2,}([@a-z/]+-[a-z/-]+)$", line)
    return last_column[1] if last_column and not re.match(r"\S+: ", line) else ""


def is_slip(rule: str) -> bool:
    return bool(re.fullmatch(SLIPS, rule))


def failed_tests(log: str) -> list[str]:
    """The names of the failing tests. A file stands for its tests only where the runner names none of them."""
    found = [match for line in _lines(log) if (match := re.match(FAILED_TEST, line))]
    named = [match for match in found if match.lastgroup != "file"] or found
    return list(dict.fromkeys(match[match.lastgroup or 0][:200] for match in named))[:MAX_TESTS]


def passed_count(log: str) -> int:
    """How many tests the run's summary reports as passed."""
    tail = log[-6000:]
    counts = re.findall(r"\b(\d{1,6}) pass(?:ed|ing)?\b|(?:#|ℹ) pass (\d{1,6})", tail)
    if counts:
        return max(int(first or second) for first, second in counts)
    if ran := re.search(r"(?m)^Ran (\d{1,6}) tests? in", tail):
        return int(ran[1]) - sum(map(int, re.findall(r"(?:failures|errors)=(\d{1,6})", tail)))
    return len(re.findall(r"(?m)^(?:ok  \t|--- PASS)", log))


def test_count(log: str) -> int:
    """How many tests the run's summary reports in all."""
    tail = log[-6000:]
    if totals := re.findall(r"(?m)^Ran (\d{1,6}) tests? in|^Tests: .* (\d{1,6}) total|^(?:#|ℹ) tests (\d{1,6})", tail):
        return int("".join(totals[-1]))
    counts = re.findall(r"\b(\d{1,6}) (pass|fail|skip|pend|xfail|error)(?:p?ed|ing|s)?\b", tail)
    return sum({word: int(count) for count, word in counts}.values())


def without_task_prefixes(log: str) -> str:
    return re.sub(rf"(?m)^(?:{_TASK_PREFIX})", "", log)


def _lines(log: str) -> list[str]:
    """A long line keeps its end, where the rule's id may be."""
    lines = without_task_prefixes(log).split("\n")
    return [(line if len(line) <= 400 else f"{line[:340]}…{line[-60:]}").strip() for line in lines]


def _finding_at(lines: list[str], n: int) -> Finding | None:
    line = lines[n]
    if unformatted := re.match(UNFORMATTED, line):
        return Finding(FORMATTING, unformatted[unformatted.lastgroup or 0], 0, "The file is not formatted")
    if line.startswith("error: "):
        return _clippy_finding(lines, n)
    found = next(filter(None, (re.match(layout, line) for layout in LAYOUTS)), None)
    if not found:
        return None
    fields = found.groupdict()
    if "located" in fields:
        location = re.search(_LOCATION, "\n".join(lines[n + 1 : n + 3]))
        if not location:
            return None
        path, number = location[1], location[2]
    else:
        path, number = fields.get("path") or _heading_above(lines, n), fields["line"]
    message = fields.get("message") or next((text[2:] for text in lines[n + 1 : n + 4] if text), "")
    return Finding(_rule_id(fields["rule"], message), path.removeprefix("./"), int(number[:9]), message)


def _clippy_finding(lines: list[str], n: int) -> Finding | None:
    """Clippy names the rule in a note some lines below its message."""
    below = "\n".join(lines[n + 1 : n + 25]).partition("\nerror")[0]
    rule, location = re.search(CLIPPY, below), re.search(_LOCATION, below)
    if not rule or not location:
        return None
    return Finding(f"clippy::{rule[1].replace('-', '_')}", location[1], int(location[2][:9]), lines[n][7:])


def _rule_id(rule: str, message: str) -> str:
    """A linter that bundles many checks starts its message with the check's name: "G304: ... (gosec)"."""
    if rule in FORMATTING_RULES:
        return FORMATTING
    check = re.match(r"([A-Za-z][\w-]{2,40})(?:\(related information\))?: ", message)
    return f"{rule}/{check[1]}" if check and rule.isalpha() and rule.islower() else rule


def _heading_above(lines: list[str], n: int) -> str:
    return next((found[1] for line in reversed(lines[max(n - 200, 0) : n]) if (found := re.match(_HEADING, line))), "")
