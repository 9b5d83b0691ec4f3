"""Format 0005: keys have a name, an expiry and a last use, and owners a last activity."""

import sqlalchemy as sa
from alembic import op

revision = "0005"
down_revision = "0004"


def upgrade() -> None:
    op.add_column("keys", sa.Column("name", sa.Text(), nullable=True))
    op.add_column("keys", sa.Column("metrics_only", sa.Boolean(), nullable=False, server_default=sa.false()))
    op.add_column("keys", sa.Column("expires_at", sa.Double(), nullable=True))
    op.add_column("keys", sa.Column("last_used_at", sa.Double(), nullable=True))
    op.add_column("owners", sa.Column("last_active_at", sa.Double(), nullable=True))
    op.execute(
        "UPDATE owners SET last_active_at = "
        "(SELECT created_at FROM records WHERE records.owner = owners.number ORDER BY records.number DESC LIMIT 1)"
    )
