"""Add the version of the rules that made each row, the agent of a lookup, and the record behind a confirmation."""

import sqlalchemy as sa
from alembic import op

revision = "0009"
down_revision = "0008"


def upgrade() -> None:
    for table in ("traces", "seed_traces"):
        op.add_column(table, sa.Column("rules_version", sa.Integer, nullable=False, server_default="0"))
        op.create_index(f"ix_{table}_rules_version", table, ["rules_version"])
    op.add_column("lookups", sa.Column("agent", sa.String, nullable=False, server_default=""))
    op.create_index("ix_lookups_rater", "lookups", ["rater", "error_key"])
    op.add_column("confirmations", sa.Column("document", sa.String, nullable=False, server_default=""))
