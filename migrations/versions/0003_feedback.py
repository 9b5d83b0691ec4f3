"""Lessons and votes."""

import sqlalchemy as sa
from alembic import op

revision = "0003"
down_revision = "0002"


def upgrade() -> None:
    _create(
        "lessons",
        sa.Column("digest", sa.Text(), primary_key=True),
        sa.Column("shared", sa.Boolean(), nullable=False),
        sa.Column("bits", sa.LargeBinary(), nullable=False),
        sa.Column("signal", sa.Double(), nullable=False),
        sa.Column("at", sa.Double(), nullable=False),
        sa.Column("author", sa.Text()),
        sa.Column("asker", sa.Text()),
        sa.Column("question", sa.Text(), nullable=False),
        sa.Column("vector", sa.LargeBinary(), nullable=False),
    )
    op.create_index("ix_lessons_owner_voter_at", "lessons", ["owner", "voter", "at"])
    for column in ("author", "asker"):
        is_set = sa.text(f'"{column}" IS NOT NULL')
        name = f"ix_lessons_{column}_owner"
        op.create_index(name, "lessons", [column, "owner"], sqlite_where=is_set, postgresql_where=is_set)
    _create(
        "votes",
        sa.Column("shared", sa.Boolean(), nullable=False),
        sa.Column("signal", sa.Double(), nullable=False),
        sa.Column("moved", sa.Double(), nullable=False),
        sa.Column("at", sa.Double(), nullable=False),
    )
    op.create_index("ix_votes_voter_owner", "votes", ["voter", "owner"])


def _create(table: str, *columns: sa.Column) -> None:
    op.create_table(
        table,
        sa.Column("owner", sa.BigInteger(), primary_key=True),
        sa.Column("record", sa.BigInteger(), primary_key=True),
        sa.Column("voter", sa.Text(), primary_key=True),
        *columns,
        sa.ForeignKeyConstraint(
            ["owner", "record"],
            ["records.owner", "records.number"],
            name=op.f(f"fk_{table}_owner_record"),
            ondelete="CASCADE",
        ),
    )
