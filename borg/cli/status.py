"""How things stand: `stats` and `doctor`."""

from dataclasses import asdict

import typer

from borg.cli.output import JsonOption, print_fields, print_json
from borg.cli.session import ProjectFilter, cli_session
from borg.service.admin.health import check_health
from borg.service.core.projects import find_project

app = typer.Typer()
_STYLES = {"ok": "green", "warning": "yellow", "error": "bold red"}


@app.command()
def stats(project: ProjectFilter = "", as_json: JsonOption = False) -> None:
    """Count traces, lookups and ratings, with real and synthetic apart."""
    from borg.service.reports.stats import stats

    with cli_session() as session:
        workspace = session.open()
        counts = stats(workspace, find_project(workspace, project))
    if as_json:
        print_json(counts)
        return
    fields = {
        "Traces": f"{counts['traces']:,} ({_parts(counts['traces_by_origin'])})",
        "Seeds": f"{counts['seed_traces']:,} ({_parts(counts['seed_traces_by_source'])})",
        "Lookups": f"{counts['lookups']:,} ({_parts(counts['lookups_by_answer'])})",
        "Ratings": "\n".join(f"{tier}: {_parts(votes)}" for tier, votes in counts["ratings"].items()),
        "Confirmed": f"{counts['confirmations']:,}",
    }
    print_fields((label, text, "bold") for label, text in fields.items())


@app.command()
def doctor(as_json: JsonOption = False) -> None:
    """Test the set-up and the agents' wiring, and show recent faults. The exit status is 1 if something is broken."""
    from borg.integrations.install.doctor import check_wiring

    with cli_session() as session:
        checks = check_health(session)
    checks += check_wiring()
    healthy = all(check.level != "error" for check in checks)
    if as_json:
        print_json({"ok": healthy, "checks": [asdict(check) for check in checks]})
    else:
        print_fields((check.level, f"{check.name}: {check.detail}", _STYLES[check.level]) for check in checks)
    raise typer.Exit(0 if healthy else 1)


def _parts(counts: dict[str, int]) -> str:
    return ", ".join(f"{count:,} {name.replace('_', ' ')}" for name, count in counts.items()) or "none"
