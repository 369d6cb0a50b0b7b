"""Kinds of error, as far as they decide which changes can explain a later pass. None names a library or a server."""

import re

from borg.capture.files import NATIVE_ENDING

# Something is absent from the machine or from this folder.
MISSING = (
    r"(?i)not found|no such file|no module named|cannot find (?:module|package)"
    r"|(?:could ?n[o']t|can't|failed to) (?:find|load|open|resolve)|not installed|unable to locate"
    r"|is not recognized|not a git repo|ENOENT|no required module|missing (?:go\.sum|script)|does ?n[o']t exist"
    r"|cannot open shared|no rule to make|no configuration file"
)
WRONG_FOLDER = (
    r"(?i)no such file|ENOENT|not a git repo|go\.mod file not found|could not find `Cargo|no configuration file"
    r"|no rule to make|no makefile|no POM in|missing script|script not found|no test files found"
)
# The command line itself is at fault, so the program never started on its work.
WRONG_USAGE = (
    r"(?i)(?:unknown|unrecognized|unexpected|invalid|illegal|unsupported|no such|bad) "
    r"(?:shorthand |JSON )?(?:flag|option|argument|switch|(?:sub)?command|field|task|file type)"
    r"|flag provided but not defined|missing script|(?:script|command|task) (?:\S+ )?not found|no rule to make target"
    r"|couldn't find a script|no task \S+ found|cannot be directly executed|did not match any file|^usage: "
    r"|is not a \S+ command|required (?:flag|option|argument)|arguments are required"
)
# A task runner or a test runner found nothing to do with the command as it was given.
NOT_STARTED = (
    r"(?i)no tests? (?:files )?found|did not match any test files|missing script|(?:script|command) \S* ?not found"
    r"|couldn't find a script|is configured to use|could not find task|no projects matched|no \w+ targets found"
)
BLOCKED = (
    r"(?i)permission denied|not permitted|read-only file system|EACCES|EPERM|no such host|could not resolve host"
    r"|error connecting|network is unreachable|name resolution|ENOTFOUND|EAI_AGAIN|sandbox"
)
SURROUNDINGS = (
    r"(?i)already in use|EADDRINUSE|connection refused|ECONNREFUSED|certificate|out of memory|no space left"
    r"|environment variable|externally.managed|ERESOLVE|no such table|\.lock\b|ERR_OSSL|binary incompat"
    r"|bad interpreter|\\r': command|codec can't"
)
NO_SERVER = r"(?i)connection refused|ECONNREFUSED|(?:failed to|could ?n[o']t|cannot|can't) connect"
# The error says that an interface has changed, or misses a name in a module that is not the project's own.
CHANGED_INTERFACE = (
    r"cannot import name .*(?:-packages|/lib/python)|module '[\w.]+' has no attribute"
    r"|(?:was|has been) (?:removed|moved|renamed)|(?i:deprecat)|no longer (?:supported|available|accepts)"
    r"|ERR_REQUIRE_ESM|ERR_PACKAGE_PATH_NOT_EXPORTED|not defined in ES module|outside a module"
    r"|cannot find \w+ `\w+` in crate"
)
INSTALL_FAILED = (
    r"(?m)Failed (?:building|to build) |Could not build wheels|No matching distribution|ResolutionImpossible"
    r"|metadata-generation-failed|subprocess-exited-with-error|externally-managed|No solution found"
    r"|Could not (?:install packages|open requirements)|requires a different Python|gyp ERR!|ERR_PNPM_(?!RECURSIVE)"
    r"|^npm (?:ERR!|error) code (?!ELIFECYCLE|\d)|^E: Unable to|lockfile (?:is frozen|needs to be updated)"
)
# An installer found no set of versions, which only the manifests and its own settings can change.
UNRESOLVED = r"ERESOLVE|ResolutionImpossible|No matching distribution|No solution found|ETARGET"
# A slip of the hand, which the message itself explains.
SLIP = (
    r"SyntaxError|IndentationError|TabError|NameError|UnboundLocalError|ReferenceError|syntax error|parse error"
    r"|undefined: \w+(?![\w.])|(?:imported(?: as \w+)?|declared) and not used|no new variables|expected '.', found"
    r"|Cannot find name|cannot find (?:value|function|symbol)|undeclared|F821|F401|is declared but"
    r"|no-unused-vars|\(unused\)"
)
ASSERTION = (
    r"(?m)AssertionError|^E +assert |--- FAIL|expect\((?!\.\.\.)|assertion.*failed|AssertionFailed|^FAIL: |Expected:"
    r"|DID NOT RAISE"
)
# How test runners set what was wanted against what came: on two lines, or in the legend of a diff.
COMPARISON = (
    r"(?im)^[\s+-]*(?:expected|snapshot)(?::| +- \d|$).*\n(?:.*\n){0,8}?[\s+-]*(?:actual|received)(?::| +\+ \d|$)"
    r"|\+ expected - actual|- actual, \+ expected"
)
TEST_RUN = rf"{ASSERTION}|^FAILED |^ ?FAIL\b|\d+ (?:failed|failing|fail$)|errors? during collection|^Ran \d+ tests? "
TYPE_CHECK = r"error TS\d+|\.pyi?:\d+: error: "
NATIVE_COMPILER = rf"(?m)^\S+{NATIVE_ENDING}:\d+:(?:\d+:)? (?:fatal )?error: |: undefined reference to "
UNKNOWN_TO_COMPILER = (
    r"undefined|undeclared|not (?:been )?declared|implicit decl|(?:no|not a) member|unknown type|not name a"
)
FATAL_WARNING = r"\[-Werror[=,]"
STATIC_CHECK = rf"{TYPE_CHECK}|\bTS\d{{4}}\b|\S:\d+:\d+: |\d:\d+ +error |(?i:lint|flake8)|error\[E\d"
TESTS_NOT_LOADED = (
    r"ERROR collecting|during collection|while loading conftest|Failed to import test module|suite failed to run"
    r"|Failed Suites|(?:Indentation|Tab)Error|\[(?:setup|build) failed\]"
)
MESSAGE = r"(?m)(?:Error|Exception)(?: \[\w+\])?: |\berror(?: \w+)?: |^E {2}| - assert |Expected"
BAD_IMPORT_AT_LOAD = r"in <module>\n(?: .*\n)*(?:E +)?(?:ImportError|ModuleNotFoundError): "
STUB = r"(?m)NotImplementedError\s*$|(?i:not (?:yet )?implemented|unimplemented)['\"]?\s*$|(?:Error|panic): TODO"
TRANSIENT = (
    r"(?i)timed? ?out|deadline exceeded|ECONNRESET|connection reset|temporar(?:y|ily)|rate limit|socket hang up"
    r"|\b50[234]\b|try again"
)
UNMATCHED_GLOB = r"no matches found: (\S+)"
REFUSED_BY_ZSH = rf"^(?:zsh|\(eval\)):(?:\d+:)? {UNMATCHED_GLOB}"
# An agent's tool could not start the program behind it, whatever its arguments.
BROKEN_TOOL = r"spawn\b.*\b(?:ENOENT|EACCES)|(?:ENOENT|EACCES)\b.*spawn\b"
# Words that an error and a change can share by chance.
COMMON_WORDS = frozenset(
    str.split(
        "error no not found such file or directory the a an to in of is for and with from at on as be by it py js ts "
        "go run install src github com https out tmp import name module has cannot failed e s self return const if"
    )
)


def shows(kind: str, error: str) -> bool:
    return bool(re.search(kind, error))


def is_assertion(headline: str) -> bool:
    is_comparison = re.match(r"assert |Error: [Ee]xpected .*(?: to |, (?:but )?got )", headline)
    return bool(is_comparison) or shows(ASSERTION, headline)


def is_environmental(error: str) -> bool:
    return any(shows(kind, error) for kind in (MISSING, BLOCKED, SURROUNDINGS, CHANGED_INTERFACE, INSTALL_FAILED))


def cannot_start(error: str) -> bool:
    return bool(missing_program(error)) or shows(WRONG_USAGE, error) or shows(NOT_STARTED, error)


def missing_program(error: str) -> str:
    """The program in "bash: pytest: command not found" and its like."""
    found = re.search(
        r"(?m)command not found: (\S+)|(?<![^\s:])([^\s:]+): (?:command )?not found$|'([^\s']+)' is not recognized"
        r"|^\S*python[\d.]*: No module named ([\w.]+)$|^\S*sh: (?:line \d+: )?(?!cd:)(\S+): No such file"
        r"|(?<!cd):\d+: no such file or directory: (\S+)",
        error,
    )
    return next(filter(None, found.groups())) if found else ""


def is_typo(old: str, new: str) -> bool:
    """Letters swapped, or one dropped or doubled: "pyhton", "requets"."""
    shorter, longer = sorted((old, new), key=len)
    dropped = any(longer[n].isalpha() and longer[:n] + longer[n + 1 :] == shorter for n in range(len(longer[:100])))
    return dropped or (old != new and sorted(old) == sorted(new) and not any(map(str.isdigit, old)))


def words(text: str) -> set[str]:
    return set(re.findall(r"[a-z0-9]+", text.lower()))


def telling_words(text: str) -> set[str]:
    return {word for word in words(text) if len(word) > 1 and not word.isdigit()} - COMMON_WORDS


def mentions(text: str, name: str) -> bool:
    """The name stands in the text as a whole word, in any letter case and with "-" or "_"."""
    pattern = re.escape(name.lower().replace("_", "-"))
    return bool(name) and bool(re.search(rf"(?<![\w.-]){pattern}(?![a-z0-9]|-[a-z])", text.lower().replace("_", "-")))
