"""Format 0003: each memory keeps what the reader found in it."""

import time
from itertools import groupby

import sqlalchemy as sa
from alembic import op

revision = "0003"
down_revision = "0002"


def upgrade() -> None:
    op.add_column("records", sa.Column("claims", sa.Text(), nullable=True))
    op.add_column("records", sa.Column("topics", sa.BigInteger(), nullable=True))
    is_set = sa.text('"topics" IS NOT NULL')
    op.create_index(
        op.f("ix_records_owner_number_topics"),
        "records",
        ["owner", "number", "topics"],
        sqlite_where=is_set,
        postgresql_where=is_set,
    )
    _queue_reading()


def _queue_reading() -> None:
    """Reading takes the network, so jobs do it while the service runs."""
    conn, now, first = op.get_bind(), time.time(), time.time_ns()
    rows = conn.exec_driver_sql("SELECT owner, number FROM records WHERE kind = 'memory' ORDER BY 1, 2")
    pages = []
    for owner, own in groupby(rows.all(), key=lambda row: row[0]):
        numbers = [number for _, number in own]
        pages += [(owner, numbers[start : start + 20]) for start in range(0, len(numbers), 20)]
    names = ("owner", "number", "kind", "attempts", "due_at", "leased_until")
    jobs = sa.table("jobs", *map(sa.column, names), sa.column("payload", sa.JSON()))
    new = [
        dict(zip(names, (owner, first + position, "read", 0, now, 0), strict=True), payload={"numbers": numbers})
        for position, (owner, numbers) in enumerate(pages)
    ]
    if new:
        conn.execute(jobs.insert(), new)
