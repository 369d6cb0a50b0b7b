"""Add the vectors for search by meaning. The table stays empty until that is switched on."""

import sqlalchemy as sa
from alembic import op

revision = "0010"
down_revision = "0009"


def upgrade() -> None:
    is_sqlite = op.get_bind().dialect.name == "sqlite"
    op.create_table(
        "semantic_index",
        sa.Column("key", sa.Integer, primary_key=True, autoincrement=False),
        sa.Column("model", sa.Text, primary_key=True),
        sa.Column("embedding", sa.LargeBinary if is_sqlite else sa.ARRAY(sa.REAL), nullable=False),
    )
