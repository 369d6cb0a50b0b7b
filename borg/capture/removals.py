"""A command that deleted the right thing in its own folder and shell may delete anything in another."""

import re

# A variable that the next agent's shell may not have.
VARIABLE = r"\$(?!\{?(?:HOME|PWD)\b)(?:([A-Za-z_]\w*)|\{(\w+)\})"
# `rm -r` of all that is in the present folder, or of what is below a variable that may be empty.
SWEEP = rf"""`(?:sudo )?rm (?:-\S+ )*-\w*[rR]\S* (?:[^`]* )?(?:(?:\./)?\*|\.\.?/?|"?{VARIABLE}"?/[^\s`]*)[ `]"""


def with_checked_variables(text: str) -> str:
    """The shell refuses `${BUILD:?}/*` if the variable is not set, where `$BUILD/*` would be everything."""
    return re.sub(VARIABLE, lambda found: f"${{{found[1] or found[2]}:?}}", text)


def advises_sweep(fix: str) -> bool:
    """One of the fix's commands, which stand in backticks, deletes broadly and does not say where."""
    return "rm " in fix and bool(re.search(SWEEP, fix))
