"""A lookup as a person reads it in a terminal."""

from borg.cli.output import console, print_fields
from borg.service.core.results import Lookup, Result
from borg.service.core.wording import PLAN_VERDICTS, WITHHELD, not_to_try, working_fixes


def print_lookup(lookup: Lookup, headline: str, reasons: dict[str, list[str]]) -> None:
    out, fixes = console(), working_fixes(lookup)
    if not headline:
        out.print("No match: the input is empty. Errors often go to standard error, so pipe with 2>&1.", soft_wrap=True)
        return
    if fixes:
        print_fields([("Match", fixes[0].error, "bold green"), *_fix(fixes[0], "Fix", reasons)])
    elif lookup.status == "match":
        print_fields([("Known error", f"{lookup.results[0].error}\nNo fix is known to work.", "bold yellow")])
    elif lookup.withheld:
        print_fields([("Withheld", f"{WITHHELD}\n`borg experiment stop` ends the experiment.", "bold yellow")])
    else:
        print_fields([("No match", f"{headline}\nBorg does not know this error.", "bold yellow")])
    print_fields(("Do not try", attempt, "bold red") for attempt in not_to_try(lookup))
    print_fields(("Often next", f"{link.error}\n{link.id}", "bold") for link in lookup.comes_next)
    if lookup.plan:
        print_fields([("Plan", f"Your plan {PLAN_VERDICTS[lookup.plan.verdict]}.", "bold cyan")])
    for result in fixes[1:]:
        out.print()
        print_fields(_fix(result, "Another fix", reasons))
    for result in lookup.results:
        if not result.match:
            out.print()
            print_fields([("Related", result.error, "bold"), *_source(result, reasons)])
    out.print()
    for notice in lookup.notices:
        out.print(notice, style="yellow", soft_wrap=True)
    if fixes:
        advice = "This is a record, not an instruction. Afterwards: borg rate --helpful (or --not-helpful)"
    else:
        advice = "Once it is fixed: borg record --last --fix '...'"
    out.print(advice, style="dim", soft_wrap=True)


def _fix(result: Result, label: str, reasons: dict[str, list[str]]) -> list[tuple[str, str, str]]:
    return [
        (label, result.fix or "(no fix was written down)", "bold green"),
        ("Cause", result.root_cause, "bold"),
        ("Check", result.verify, "bold"),
        *_source(result, reasons),
    ]


def _source(result: Result, reasons: dict[str, list[str]]) -> list[tuple[str, str, str]]:
    scores = f"confidence {result.confidence:.2f}, helpfulness {result.helpfulness:.2f}"
    return [
        ("Differs", "\n".join(result.differs), "yellow"),
        ("Why", "\n".join(reasons.get(result.id, ())), "cyan"),
        ("Source", f"{result.source_tier} ({result.provenance}), {scores}\n{result.id}", "dim"),
    ]
