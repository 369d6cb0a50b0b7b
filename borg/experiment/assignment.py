"""Which arm an asker is in. Hooks import this, so it needs no statistics."""

from datetime import UTC, datetime, timedelta
from typing import Any, Literal, NamedTuple

from borg.text import digest

Arm = Literal["control", "treatment"]


class Assignment(NamedTuple):
    unit: str  # "" when the asker cannot be placed
    arm: Arm


def day_of(plan: dict[str, Any], moment: datetime | None = None) -> str:
    return ((moment or datetime.now(UTC)) - timedelta(hours=plan["day_starts_utc"])).date().isoformat()


def assign(plan: dict[str, Any], project_id: str, conversation: str, moment: datetime | None = None) -> Assignment:
    """An asker who cannot be placed may be in the control arm, and so is treated as if it were."""
    if plan["unit"] == "pair":  # Only the home of a trial's control run has such a plan.
        return Assignment("", "control")
    by_conversation = plan["unit"] == "conversation"
    if not (conversation if by_conversation else project_id):
        return Assignment("", "control")
    parts = [conversation] if by_conversation else [project_id, day_of(plan, moment)]
    unit = digest(plan["salt"], *parts)
    return Assignment(unit, "treatment" if int(unit, 16) % 2 else "control")
