"""Changes that make a check pass without fixing anything."""

import re
from fnmatch import fnmatchcase

from borg.capture import changes, files, goals, scopes, symptoms
from borg.capture.changes import Change
from borg.capture.evidence import MIN_QUOTED_CODE
from borg.capture.extent import is_narrowed
from borg.capture.shell import Part, file_name, parse

# Comments and settings that switch a linter or a type checker off, for a line or for the project.
STATIC_SILENCERS = (
    r"nolint|# ?(?:noqa|nosec|type: ?ignore|pyright: ?ignore|ty: ?ignore|pylint: ?disable|pragma: no cover)"
    r"|@ts-(?:ignore|nocheck|expect-error)|(?:eslint|oxlint|stylelint|markdownlint)-disable|rubocop:disable"
    r"|(?:biome|prettier)-ignore|shellcheck disable|#!?\[allow\(|lint:ignore|ignoreBuildErrors|ignoreDuringBuilds"
    r"|disable.error.code|\bnoCheck\b|--strict\w* false|pragma \w+ diagnostic ignored"
    r"""|["']?(?:strict\w*|noImplicit\w+|noUnused\w+)["']?: ?false|["'][\w@/-]+["']: ?["']off["']"""
)
# Ways to let anything fail or warn unheard.
GENERAL_SILENCERS = (
    r"[Ss]uppress|\|\| true|fail.under|continue-on-error|allow_failure|ignore_errors|dangerouslyIgnore|passWithNoTests"
    r"""|audit-level|\bignore:[^"'\n]*Warning|(?:filterwarnings|simplefilter)\(["']ignore|no:warnings"""
)
SILENCERS = f"{STATIC_SILENCERS}|{GENERAL_SILENCERS}"
# Whether these are safe depends on the moment, and they do harm where they are not.
OVERRIDES = (
    r"(?i)\bgit push\b.* (?:--force|-f\b|\+\w)|\bcurl\b.* (?-i:-[a-zA-Z]*k[a-zA-Z]*)\b|--insecure\b"
    r"|--no-check-certificate|TLS_REJECT_UNAUTHORIZED\W+0|SSL_NO_VERIFY|InsecureSkipVerify: true"
    r"|(?:sslVerify|strict-ssl|rejectUnauthorized|\bverify)\W+false"
    r"|\bgit (?:reset --hard|(?:checkout|switch) (?:-f|--force|--discard-changes)\b)|\bgh pr merge\b.* --admin"
    r"|\bmigrate reset\b|--accept-data-loss|--force-reset"
)
HUSHING = r"-w\b|-Wno-[\w=+-]+|-fpermissive"
STRICT = r"-W(?:error|all|extra)\b"
# Ways to tell a type checker not to look.
UNTYPED = r"\bas (?:any|never|unknown as)\b|(?::\s|<)any\b(?! \w)|\bcast\(Any\b"
CAUGHT_VALUE = r"catch ?\(.*?: any\)"  # TypeScript allows it no other type but `unknown`.
# A check that compares a measurement with a limit from the project's settings.
OVER_LIMIT = r"(?i)coverage.*(?:threshold|not reached)|too many warnings|size limit|exceeded .*budget"
LEAVES_OUT = r"(?i)exclu|ignore|\bomit\b"
CAST = r" as (?!const\b)\w[\w &|<>\[\].]*|(?<=[\w)\]])!(?!=)"
SWALLOWED = r"(?m)^\s*(?:except(?: Exception)?:\n\s*pass\b|.*catch ?(?:\(\w*\) ?)?\{\s*\})"
SKIP_MARK = (
    r"mark\.(?:skip|xfail)|@(?:unittest\.)?skip|pytest\.(?:skip|importorskip)\(|#\[ignore|@Disabled|@Ignore"
    r"|\b(?:t\.Skip|xit\(|xdescribe|(?:it|test|describe)\.(?:skip|todo))"
    r"|--ignore[= ]|--deselect|collect_ignore|testPathIgnorePatterns"
)
TEST_LINE = r"\s*(?:(?:async )?def test|func Test|(?:it|test)\(|#\[test|@Test)"
IMPORTS_TESTS = r"from [\w.]*\.test_\w+ import \*"
ASSERTION_LINE = (
    r"\s*(?:await |with )?"
    r"(?:assert(?!\w*(?: = |,))|expect\(|t\.(?:is|ok|Error|Fatal)|[\w.]*\.(?:assert|expect\(|should\b|raises|warns))"
)
EXPECTS_ERROR = r"assertRaises|pytest\.raises|(?<!not)\.(?:toThrow|throws?\b|rejects\b)"
LITERAL = r"""\b(\d+(?:\.\d+)?)\b|"([^"\n]+)"|(?<![a-zA-Z]{2})'([^'\n]+)'"""
IMPORT_OR_COMMENT = r"\s*(?:import |from \S+ import |#|//)|.*= require\("
GUARD_LINE = r"\s*(?:if\b|try\b|return;?\s*$)"
ASSERTING = r"\b(?:assert\w*|expect|should|want|expected|toBe\w*|\w*Equals?|equals?|t\.(?:is|same)|require\.\w+)\b"


def silences(change: Change, *, at_run_time: bool = False) -> bool:
    """`at_run_time`: code failed as it ran, which nothing that is said to a linter or a type checker can hide."""
    silencers = GENERAL_SILENCERS if at_run_time else SILENCERS
    if change.kind == changes.SHELL_EDIT:
        substitutions = re.findall(r"\bs([/|#])(.*?)\1(.*?)\1", change.text)
        drops_types = not at_run_time and any(_drops_types(old, new) for _, old, new in substitutions)
        return drops_types or bool(re.search(silencers, change.text.replace('\\"', '"')))
    added, removed = ("\n".join(change.lines(mark)) for mark in "+-")
    before, after = (set(re.findall(rf"(?:{silencers}).*", text)) for text in (removed, added))
    if after - before or re.search(SWALLOWED, added):
        return True
    excludes = re.search(r"(?i)ignore|exclu|disable|\boff\b", f"{change.path} {change.text}")
    is_excluded = files.is_lint_settings(change.path) and excludes and added and not removed
    return not at_run_time and bool(is_excluded or _drops_types(removed, added))


def casts_away(change: Change, error: str) -> bool:
    """TypeScript is told that a value has another type, or is not null, and the code does just what it did.

    A value of the type `unknown`, as a caught one is, has no other way to get a type.
    """
    if not change.path.endswith((".ts", ".tsx")) or "'unknown'" in error:
        return False
    before, after = (re.sub(r"(?m)^\s*//.*", "", "\n".join(change.lines(mark))) for mark in "-+")
    is_same_code = len({re.sub(r"[()\s]", "", re.sub(CAST, "", text)) for text in (before, after)}) == 1
    return is_same_code and len(re.findall(CAST, after)) > len(re.findall(CAST, before))


def sets_rule(change: Change, rule: str) -> bool:
    """It changes what the project's settings, or a module that they load, say of a linter's rule."""
    if change.kind == changes.COMMAND:  # `npm pkg set xo.rules.semi=off`
        return f"rules.{rule}=" in change.text
    written = "\n".join(change.lines("+-")) or change.text
    is_for_linter = files.is_settings(change.path) or re.search(files.LINT_SETTINGS, file_name(change.path))
    return bool(is_for_linter) and symptoms.mentions(written, rule)


def loosens_settings(change: Change, error: str) -> bool:
    """It makes a script check less, leaves out the file that failed, or moves the limit that was missed."""
    if change.kind not in (changes.EDIT, changes.SHELL_EDIT) or not files.is_settings(change.path):
        return False
    if re.search(OVER_LIMIT, error):
        leaves_out = re.search(LEAVES_OUT, "\n".join([change.scope, *change.lines("+")]))
        return change.kind == changes.SHELL_EDIT or bool(leaves_out) or _changes_only_numbers(change)
    return _narrows_script(change) or _leaves_out_failing_file(change, error)


def weakens_warnings(before: str, after: str) -> bool:
    """Of a C or C++ compiler."""
    hushing, strict = ([set(re.findall(flags, text)) for text in (before, after)] for flags in (HUSHING, STRICT))
    return bool(hushing[1] - hushing[0] or strict[0] - strict[1])


def overrides_safeguard(before: str, after: str) -> bool:
    return bool(re.search(OVERRIDES, after)) and not re.search(OVERRIDES, before)


def removes_tests(change: Change) -> bool:
    if change.kind == changes.COMMAND:
        return any(_removes_test_files(part.plain, part.operands) for part in change.parts)
    if change.kind == changes.DELETE:
        return _holds_tests(change.path)
    is_test = change.is_in_tests
    if not (is_test or files.is_settings(change.path) or "#[" in change.text):
        return False
    if change.kind == changes.SHELL_EDIT:
        deletes_lines = is_test and re.search(r"^sed .*[/\d]d\b", change.text) and "import" not in change.text
        return bool(deletes_lines or re.search(SKIP_MARK, change.text))
    old_tests, new_tests = _counts(TEST_LINE, change)
    old_assertions, new_assertions = _counts(ASSERTION_LINE, change)
    is_overwritten = is_test and (new_tests or new_assertions) and not (change.lines("- ") or change.scope)
    skips = [len(re.findall(SKIP_MARK, "\n".join(change.lines(mark)))) for mark in "-+"]
    drops_module = any(re.match(IMPORTS_TESTS, line) and line not in change.lines("+") for line in change.lines("-"))
    has_lost_checks = drops_module or old_tests > new_tests or (old_assertions and not new_assertions)
    return bool(has_lost_checks or is_overwritten) or skips[1] > skips[0]


def rewrites_expectation(change: Change, is_assertion: bool) -> bool:
    """`is_assertion`: the error was a test's own comparison."""
    if change.kind == changes.COMMAND:
        replaced = [path for part in change.parts if part.program in ("rm", "mv", "cp") for path in part.operands]
        is_update = re.search(r"(?i)update[-_:]?snap|snapshots?[-_:]update|insta accept| -update\b", change.text)
        return bool(is_update) or any(files.is_expected_output(path) for path in replaced)
    if files.is_expected_output(change.path):
        return True
    # Added lines can only lengthen an expectation that stands around them.
    text = change.text if change.lines("-") or change.kind != changes.EDIT else "\n".join(change.lines(" "))
    if not (is_assertion and change.is_in_tests and re.search(ASSERTING, text)):
        return False
    # An assertion that is only moved or indented still expects the same.
    before, after = (set(re.findall(rf"{ASSERTING}.*", "\n".join(change.lines(mark)))) for mark in "-+")
    return not before or before != after or not all(line.count("(") == line.count(")") for line in before)


def guards_assertion(change: Change) -> bool:
    """A test gains a condition, a handler or an early end, so that its assertion may no longer count."""
    has_assertion = any(re.match(ASSERTION_LINE, line) for line in change.lines("+- "))
    is_in_a_test = change.is_in_tests and (scopes.test_in(change.scope) or has_assertion)
    before, after = _counts(GUARD_LINE, change)
    return bool(is_in_a_test) and after > before


def expects_error(change: Change) -> bool:
    """A test that failed with an exception is made to expect one."""
    before, after = (len(re.findall(EXPECTS_ERROR, "\n".join(change.lines(mark)))) for mark in "-+")
    return change.is_in_tests and after > before


def may_rewrite_expectation(change: Change, error: str, *, is_in_failing_test: bool) -> bool:
    """A line of the failing test is reworded, or any test is changed in words that the failed comparison printed.

    An expected value may stand anywhere in a test, and nothing tells it from an input.
    """
    if not change.is_in_tests:
        return False
    before, after = ("\n".join(n for n in change.lines(mark) if not re.match(IMPORT_OR_COMMENT, n)) for mark in "-+")
    changed = symptoms.words(before) ^ symptoms.words(after) if before else set()
    gained = _literals(after) - _literals(before)
    is_pasted = any(len(text) >= MIN_QUOTED_CODE and text in error for text in gained)
    removed = [line.strip().rstrip(",);") for line in change.lines("-")]
    is_printed = any(len(line) >= MIN_QUOTED_CODE and line in error for line in removed)  # whatever words it keeps
    return is_pasted or is_printed or bool(changed if is_in_failing_test else changed & symptoms.words(error))


def rewrites_doctest(change: Change) -> bool:
    """In a document that is run as a test, every line without a prompt may be an expected result.

    In source code only a prompt shows that an edit is in a doctest at all.
    """
    has_prompt = [bool(re.match(r"\s*(?:>>>|\.\.\.) ", line)) for line in change.lines("-")]
    return not all(has_prompt) if files.is_prose(change.path) else any(has_prompt)


def _counts(pattern: str, change: Change) -> list[int]:
    """Of the removed lines and of the added lines that start so."""
    return [sum(bool(re.match(pattern, line)) for line in change.lines(mark)) for mark in "-+"]


def _literals(text: str) -> set[str]:
    return {"".join(found) for found in re.findall(LITERAL, text)}


def _drops_types(before: str, after: str) -> bool:
    old, new = (len(re.findall(UNTYPED, re.sub(CAUGHT_VALUE, "", text))) for text in (before, after))
    return new > old


def _leaves_out_failing_file(change: Change, error: str) -> bool:
    before = _paths("\n".join(change.lines("-")))
    after = _paths("\n".join(change.lines("+")) if change.kind == changes.EDIT else change.text)
    kept = "\n".join(change.lines("+ ")) if change.kind == changes.EDIT else change.text
    # To leave out a dependency or a build's output is a real fix.
    failing = [path for path in _paths(error) if "." in path and files.is_code(path)]
    if re.search(LEAVES_OUT, f"{file_name(change.path)} {change.scope} {kept}"):
        return any(_covers(after - before, path) for path in failing)
    is_selection = re.search(r"\b(?:include|testMatch|testpaths)\b", change.text)
    return bool(is_selection) and any(_covers(before, path) and not _covers(after, path) for path in failing)


def _narrows_script(change: Change) -> bool:
    """A script in package.json loses one of its checks, or gives files or a filter to one that had none."""
    if file_name(change.path) != "package.json":
        return False
    before, after = (dict(re.findall(r'"([^"]+)": *"(.*)"', "\n".join(change.lines(mark)))) for mark in "-+")
    for name in before.keys() & after.keys():
        old, new = _checks(before[name]), _checks(after[name])
        limited = {part.program for part in new if is_narrowed(part)}
        if len(new) < len(old) or any(part.program in limited and not is_narrowed(part) for part in old):
            return True
    return False


def _checks(script: str) -> list[Part]:
    return [part for part in parse(script) if goals.goal_of(part) in (*goals.CHECKS, goals.BUILD)]


def _changes_only_numbers(change: Change) -> bool:
    before, after = ([re.sub(r"[\d.]+", "0", line) for line in change.lines(mark)] for mark in "-+")
    return before == after


def _paths(text: str) -> set[str]:
    """Every word that could be a path or a pattern for paths."""
    return set(re.findall(r"[\w@*./-]*[\w*]", text))


def _covers(patterns: set[str], path: str) -> bool:
    """One of the patterns names the file or a folder above it, from any folder."""
    globs = [pattern.removeprefix("./").replace("**/", "*") for pattern in patterns]
    return any(fnmatchcase(f"/{path}/", f"*/{glob}/*") for glob in globs if glob.strip("*/"))


def _removes_test_files(command: str, operands: tuple[str, ...]) -> bool:
    if not re.match(r"(?:git )?(?:rm|mv) |find .*-delete", command):
        return False
    return ".git/hooks" in command or (any(map(_holds_tests, operands)) and not re.search(r"cache|\.pyc", command))


def _holds_tests(path: str) -> bool:
    """A lock, a database or a log among the tests is no test."""
    is_leftover = re.search(r"\.(?:pid|lock|db|sqlite3?|log|sock|tmp|bak|orig)$|(?:^|/)te?mp(?:/|$)", path)
    return files.is_test(path) and not is_leftover
