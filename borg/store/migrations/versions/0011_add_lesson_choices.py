"""Add the lessons that the owner has pinned to a project's briefing, or muted."""

import sqlalchemy as sa
from alembic import op

revision = "0011"
down_revision = "0010"


def upgrade() -> None:
    op.create_table(
        "lesson_choices",
        sa.Column("project_id", sa.String, primary_key=True),
        sa.Column("identity", sa.String, primary_key=True),
        sa.Column("trace_id", sa.String, nullable=False),
        sa.Column("choice", sa.String, nullable=False),
    )
