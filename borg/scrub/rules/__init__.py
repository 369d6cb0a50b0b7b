"""The built-in rules that work within a line or a few. Where two find the same span, the earlier one names it."""

from borg.scrub.rules import (
    addresses,
    calls,
    commands,
    echoes,
    fields,
    idioms,
    personal,
    secret_files,
    sql,
    tokens,
    users,
    web,
)

RULES = [
    each
    for module in (fields, idioms, sql, calls, commands, secret_files, echoes, web, tokens, personal, addresses, users)
    for each in module.RULES
]
