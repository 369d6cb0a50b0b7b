"""Add the record of captured episodes, and an index by which a project's lessons are found."""

import sqlalchemy as sa
from alembic import op

revision = "0008"
down_revision = "0007"

TEXT_COLUMNS = (
    "created_at project_id conversation agent folder goal command error error_key "
    "kind identity trace_id rejection hint_id hint_outcome excerpt"
)


def upgrade() -> None:
    op.create_table(
        "episodes",
        sa.Column("id", sa.String, primary_key=True),
        *(sa.Column(name, sa.String, nullable=False) for name in TEXT_COLUMNS.split()),
        sa.Column("times", sa.Integer, nullable=False),
        sa.Column("calls", sa.Integer, nullable=False),
        sa.Column("cleared", sa.Boolean, nullable=False),
    )
    for column in ("project_id", "conversation", "identity"):
        op.create_index(f"ix_episodes_{column}", "episodes", [column])
    op.create_index("ix_traces_project", "traces", ["project_id"])
