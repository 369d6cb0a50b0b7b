"""How likely a line is to say what went wrong, from its wording alone. No rule here names a particular error."""

from borg.signature.patterns import regex
from borg.signature.vocabulary import (
    COMPLAINT_WORDS,
    EMPTY_WORDS,
    FAILURE_PHRASES,
    FAILURE_WORDS,
    FOREIGN_FAILURES,
    STEP_WORDS,
)

LABELLED_ERROR = 10  # labelled as an error
FAILURE = 8  # worded as one
DETAIL = 6  # follows one
COMPLAINT = 5
WARNING = 4
FAILED_STEP = 3  # names the step that failed
ADVICE = 2
PLAIN = 1
BANNER = 0  # says only that something failed
NOISE = -1

# Progress, passing tests and tallies.
ROUTINE = r"""
    (?:ok|PASS(?:ED)?|SKIP(?:PED)?|XFAIL|\?|✓|✔|√)(?:\s|$) | (?:---|===)\ (?:PASS|SKIP|RUN|CONT|PAUSE|NAME)
  | (?:Compiling|Checking|Downloading|Downloaded|Collecting|Fetching|Unpacking|Preparing|Requirement\ already
      |Using\ cached|Setting\ up|Selecting|Get:\d+|Hit:\d+|go:\ (?:downloading|finding|extracting)|copying|creating
      |Destroying|Finished|Successfully|(?:Enumerating|Counting|Compressing|Writing|Receiving)\ objects:?
    )\ (?!.*(?i:fail|error))
  | \S++\ (?:\(\S+\)\ )?(?:\.\.\.\ (?:ok|skipped|expected)|PASSED|SKIPPED|XFAIL)
  | test\ .{1,200}\ \.\.\.\ (?:ok|ignored)
  | (?:=+\ )?(?:[Tt]ests?(?:\ \w+)?:\ +(?:\w+\.\ )?)?\d+\ (?:passed|failed|passing|failing|examples
      |(?:error|warning|problem)s?(?:$|\ in\ |\ generated|\ \(|,))
  | Ran\ \d+\ tests? | Found\ \d+\ errors? | Checked\ \d | 0\ issues | Tests\ run: | System\ check\ identified\ no
  | Ran\ all\ test | (?:Snapshots|Time):\ +\d | Test\ (?:Suites:|Files)\ +\d
  | \.\.\.\ \d+\ (?:more|common) | g?make(?:\[\d+\])?:\ (?:Entering|Leaving) | cargo:(?!warning)
  | \d+\ +[|│] | [\W\d_]*+$                                            # quoted source code, rules and carets
  | (?:gyp|npm)\ (?:info|verb|notice|timing|http)
  | System\ \w+\ \d | cwd\ | path\ / | node(?:-gyp)?\ -v | Node\.js\ v\d | command\ (?:"|sh\ -c)   # npm's footer
  | (?:raise|throw\ new)\ [\w.]+(?:\(|$)                              # the source line that raised the error
  | Emitted\ 'error'\ event | \(pass\)\  | -+>\ \d+\                     # Node, Bun, IPython's marked source line
"""
LABEL = r"""
    (?:Error|Exception|Fault)(?:\]?:|\(|\ \[|$)                        # TypeError: x
  | (?:^|[\s:\[])(?i:error|fatal|panic|exception)(?:\[\w+\]|\ [A-Z]*-?\d+)?[:\]]   # error[E0277]: x, error CS0246: x
  | ^(?i:error|fatal)\b | ^E:\  | ^e:\ (?![a-z]+\ ) | \bERR_[A-Z] | level"?[=:]"?(?:error|fatal) | panicked\ at
  | ^Caused\ by | ^CMake\ Error
  | ^[A-Z]{1,4}\d{3,4}\ (?:\[\*\]\ )?[A-Z`]                            # SIM115 Use a context manager
  | ^(?:\w++(?:\.|::))*+(?:[A-Z][a-z]+){2,}+[A-Z]*:\ \w+\ \w           # django.urls.NoReverseMatch: x y
  | \([\w:]{1,80}(?:Error|::\w{1,40})\)$                               # Ruby: x (LoadError)
"""
HELP = r"""(?:=\ )?(?i:please | see\b | try\b | for\ (?:more|further|information|details|help) | note\b | hint\b
  | help\b | did\ you | you\ (?:can|may) | if\ you | run\ with | re-?run | consider | learn\ more | get\ more
  | to\ (?:see|fix|report|get) | this\ (?:error\ originates|is\ (?:likely|probably)\ not) | a\ complete\ log | usage:
  | visit | read\ more | make\ sure | check\ (?:the|your|that) | the\ full\ traceback | more\ info)"""
# A command as a shell, a CI runner or make echoes it.
COMMAND = r"""[$+]\  | [\w.-]++@[\w.-]++:\S*[$\#]\  | PS\ [A-Z]: | [A-Z]:\\[^>]*> | Run\ \S
  | (?:\S*/)?(?:gcc|g\+\+|cc|c\+\+|clang\+*)\ -"""
# "--- FAIL: TestLogin", "____ test_login ____", "test_login (app.Tests) ... FAIL"
FAILED_TEST = r"""\(fail\)\  | (?:---\ )?(?:FAIL(?:ED)?:?\s|ERROR:\ test)[^-]*$ | _{3,}\  | \S++\ \[FAIL\]
  | \S++\ (?:\(\S+\)\ \.\.\.\ )?(?:FAIL|ERROR)(?:ED)?\b[^:]*$"""
# Python's CalledProcessError. A status of three digits is a signal or a missing command, which does say something.
FAILED_COMMAND = r"returned\ non-zero\ exit\ status\ \d\d?\.?$"
# Anything quoted or bracketed, and any word with a digit or a separator in it.
NAMES = r"""(?<!\w)['"`(][^'"`)]{0,200}+['"`)] | (?<!\S)[^\s/\\_.@\d-]*+[/\\_.@\d-](?=\S)\S*"""

# "exit code 137" and "error 0x80370102" do say something, though their words do not.
SPECIFIC_CODE = r"(?i:code|status|error|errno)\W{1,3}(?:0x|\d{3}) | [A-Z]\d{3} | ^Assert\w+:\ "
WHOLE_WORD = r"(?<![\w./-])[^\W\d_]++(?:'t)?(?![\w/-]|\.\w)"  # not a part of a path or a name
LOCATED = r"\S+\.\w{1,5}:\d+:\d+:\ (?!note|warning)"  # Go and most linters give a place and no label
LETTERS = r"[^\W\d_]+"


def _level(prefix: str) -> int:
    """The grade that a log level or a mark in the prefix gives."""
    if regex(r"err|fatal|crit|severe|emerg|[×✖✗✘❌⨯]|^\ ?e\ \ |^\ *x\ ").search(prefix):
        return FAILURE if "npm " not in prefix and "gyp " not in prefix else COMPLAINT
    return WARNING if "warn" in prefix else PLAIN


def _grade_of_generic_line(text: str, words: list[str]) -> int | None:
    """BANNER or FAILED_STEP for a line that does not say why something failed, and None for any other."""
    if EMPTY_WORDS.issuperset(words):
        return None if regex(SPECIFIC_CODE).search(text) else BANNER
    if regex(r"g?make(?:\[\d+\])?:\ \*\*\*\ \[").match(text):
        return BANNER
    if regex(FAILED_TEST).match(text) or ("non-zero" in text and regex(FAILED_COMMAND).search(text)):
        return FAILED_STEP
    if regex(r"fail|FAIL|exit|could\ not\ compile|did\ not\ run|error'?$|CMake\ Error|panicked").search(text):
        bare = regex(NAMES).sub(" ", text)
        has_code = regex(r"[=\s]\d{3}\b(?<!101)").search(text)  # 101 is any Rust panic
        if len(text) - len(bare) < 160 and not has_code and STEP_WORDS.issuperset(regex(LETTERS).findall(bare.lower())):
            return FAILED_STEP
    return None


def grade_line(prefix: str, text: str) -> int:
    """One of the grades above, for a line that is not a stack frame."""
    if regex(ROUTINE).match(text):
        return NOISE
    lower = text.lower()
    if (generic := _grade_of_generic_line(text, regex(LETTERS).findall(lower))) is not None:
        return generic
    if regex(HELP).match(text):
        return ADVICE
    if regex(COMMAND).match(text):
        return PLAIN
    level = _level(prefix) if prefix else PLAIN
    if "warn" in lower and regex(r"(?i:warn(?:ing)?)(?:\]|:|\ [A-Z]+\d)|^warn").search(text):
        level = WARNING
    if level == WARNING and "deprecat" in lower:
        return ADVICE
    if regex(LABEL).search(text):
        return LABELLED_ERROR
    return _grade_of_unlabelled_line(prefix, text, level)


def _grade_of_unlabelled_line(prefix: str, text: str, level: int) -> int:
    lower = text.lower()
    words = regex(WHOLE_WORD).findall(lower)
    fails = not FAILURE_WORDS.isdisjoint(words) or regex(FAILURE_PHRASES).search(lower)
    if fails or (not text.isascii() and any(word in text for word in FOREIGN_FAILURES)):
        if level == WARNING or "info" in prefix or "debug" in prefix:
            return COMPLAINT
        return LABELLED_ERROR if level == FAILURE else FAILURE
    if regex(LOCATED).match(text):
        return FAILURE
    return level if level > PLAIN or COMPLAINT_WORDS.isdisjoint(words) else COMPLAINT
