"""Reaching a team: its settings, its server, its git repository, and what waits to be sent."""

from pathlib import Path

TEAM_FILE = "team.json"


def has_team(home: Path) -> bool:
    """True if team.json exists. A home without one imports none of the team's code."""
    return (home / TEAM_FILE).exists()
