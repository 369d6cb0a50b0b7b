"""Looks up an error that the user has pasted into a prompt. Nothing of a prompt is stored, logged or sent to a team.

Every prompt passes through here and few hold an error, so the rest of Borg is imported only for those.
"""

import re

TYPE_CHECKING = False
if TYPE_CHECKING:
    from pathlib import Path

    from borg.capture.events import Start
    from borg.capture.failures import Failure

MAX_PROMPT_CHARS = 200_000
# A prompt must have one of these too. Testing for them spares most prompts the pattern's compilation.
_SIGNS = (
    "error:|error[|error [|: error|- error|error ts|npm err|err_|exception:|exception [|traceback (|fatal|panic|failed"
    "|not found|no such|no module|denied|refused|cannot find"
)
# How programs word an error, as opposed to people who talk about one.
ERROR_LINE = (
    r"\w(?:Error|Exception)\b(?: \[\w+\])?: \S|Traceback \(most recent"
    r"|(?m:^)\W{0,4}(?i:error|fatal|panic)(?:\[\w+\])?: \S|: (?:fatal )?error\b[^\n]{0,12}: "
    r"|\b(?:Error|ERROR|fatal): \S"
    r"|\berror [A-Z]+\d+: |npm (?:ERR!|error) |\bERR_[A-Z_]{4}|\bFAILED:? \S"
    r"|command not found|No such file or directory|Permission denied|[Cc]onnection refused"
    r"|Cannot find (?:module|package) ['\"]|No module named "
)


def hint_for(home: "Path", start: "Start", prompt: str) -> str:
    if not (error := error_in(prompt)):
        return ""
    from borg.capture.cleaning import cleaner
    from borg.capture.hints import text_of
    from borg.service.capture.hinting import hints_for
    from borg.service.core.caller import Caller, EntryPoint
    from borg.service.session import Session
    from borg.store.conversations import LOCK_TIMEOUT
    from borg.text import conversation_rater

    rater = conversation_rater(start.conversation)
    # A private caller's lookups are neither logged nor sent.
    caller = Caller(
        EntryPoint.HOOK, rater, agent=start.agent, folder=start.cwd, lock_timeout=LOCK_TIMEOUT, private=True
    )
    with Session(caller, home) as session:
        failure = _as_failure(cleaner(session.home.scrubber, ())(error))
        hints = [hint for _, hint in hints_for(session, [failure], start.cwd, was_given=lambda _: False)]
    return text_of(hints) if hints else ""


def _as_failure(log: str) -> "Failure":
    """The command is known only if the paste shows it after a `$`, or the error says that it is missing."""
    from borg.capture import findings, goals, symptoms
    from borg.capture.failures import Failure
    from borg.capture.shell import parse
    from borg.signature import extract

    signature = extract(log)
    typed = re.findall(r"(?m)^\S{0,80} ?[$%] (\S.*)", log)
    command = typed[-1] if typed else symptoms.missing_program(signature.headline)
    failure = Failure(command, goals.RUN, signature.key, signature.headline, log, log, parse(command))
    return failure._replace(findings=findings.lint_findings(log), tests=findings.failed_tests(log))


def may_hold_error(prompt: str) -> bool:
    lowered = prompt[:MAX_PROMPT_CHARS].lower()
    return any(sign in lowered for sign in _SIGNS.split("|")) and bool(re.search(ERROR_LINE, prompt[:MAX_PROMPT_CHARS]))


def error_in(prompt: str) -> str:
    """The pasted part of the prompt, as far as it can be told from the user's own words, or ""."""
    prompt = prompt[:MAX_PROMPT_CHARS]
    if not may_hold_error(prompt):
        return ""
    for quoted in (r"(?s)```[^\n`]*\n(.*?)(?:```|\Z)", r"`([^`\n]+)`"):
        if found := [text for text in re.findall(quoted, prompt) if re.search(ERROR_LINE, text)]:
            return "\n".join(found)
    return re.sub(r"(?m)^> ?", "", prompt)
