"""A command that deleted the right thing in its own folder and shell may delete anything in another."""

import re

DESTRUCTIVE = r"(?<![\w./-])(?:rm|mv|rsync|chown|chmod|find|git clean) "
# A variable that the next agent's shell may not have.
VARIABLE = r"\$(?!\{?(?:HOME|PWD|USER)\b)(?:(?P<bare>[A-Za-z_]\w*)|\{(?P<braced>\w+)\})"
LITERAL_OR_VARIABLE = rf"'[^']*'|\\.|{VARIABLE}"
# `rm -r` of all that is in the present folder, or of what is below a variable that may be empty.
SWEEP = (
    r"`(?:sudo )?rm (?:-\S+ ){0,3}--?\w{0,8}[rR]\w{0,8} (?:[^`&;|\n]{0,400} )?"
    rf"""(?:(?:\./)?\*|\.\.?/?|"?(?:{VARIABLE}|\$\{{\w+[%#][^}}]*\}})"?/[^\s`]*)[ ;`]"""
)


def may_destroy(command: str) -> bool:
    return bool(re.search(DESTRUCTIVE, command))


def with_checked_variables(text: str) -> str:
    """The shell refuses `${BUILD:?}/*` if the variable is not set, where `$BUILD/*` would be everything."""

    def checked(found: re.Match[str]) -> str:
        name = found["bare"] or found["braced"]
        return f"${{{name}:?}}" if name else found[0]

    return re.sub(LITERAL_OR_VARIABLE, checked, text)


def advises_sweep(fix: str) -> bool:
    """One of the fix's commands, which stand in backticks, deletes broadly and does not say where."""
    return "rm " in fix and bool(re.search(SWEEP, fix))
