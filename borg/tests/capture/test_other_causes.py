"""A hint gives one fix, so it must say when the log fits another stored cause."""

import pytest

from borg import Borg

UNREACHABLE = "Error: P1001: Can't reach database server at `db.internal:5432`"


@pytest.mark.parametrize("other_cause", ["Postgres had stopped", "The postgres container exited on a full disk volume"])
def test_a_hint_says_that_another_cause_fits(tmp_path, other_cause):
    def hint():
        with borg.conversation(project_path=tmp_path) as conversation:
            return conversation.command("pnpm prisma migrate dev", UNREACHABLE, 1)

    with Borg(home=tmp_path / "home") as borg:
        borg.record(error=UNREACHABLE, fix="Run tailscale up", root_cause="The VPN was down, so the host had no route")
        alone = hint()
        borg.record(error=UNREACHABLE, fix="Run docker compose up -d db", root_cause=other_cause)
        assert "tailscale up" in alone
        assert "Note:" not in alone
        assert "fits" in hint().partition("Note:")[2]
