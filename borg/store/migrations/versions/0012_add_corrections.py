"""Add the fixes that edits have replaced, and the resolutions that can still be undone."""

import sqlalchemy as sa
from alembic import op

revision = "0012"
down_revision = "0011"


def upgrade() -> None:
    op.create_table(
        "earlier_fixes",
        sa.Column("id", sa.String, primary_key=True),
        sa.Column("trace_id", sa.String, nullable=False, index=True),
        *(sa.Column(name, sa.String, nullable=False) for name in ("replaced_at", "actor", "fix")),
    )
    op.create_table(
        "resolutions",
        sa.Column("id", sa.String, primary_key=True),
        *(
            sa.Column(name, sa.String, nullable=False)
            for name in ("kind", "trace_id", "challenger_id", "resolution", "created_at", "document")
        ),
    )
