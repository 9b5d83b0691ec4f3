"""Format 0006: a passage can be cited by its row or its slide."""

import sqlalchemy as sa
from alembic import op

revision = "0006"
down_revision = "0005"


def upgrade() -> None:
    op.add_column("records", sa.Column("location", sa.Text(), nullable=True))
