"""Format 0002: where words came from, and what was erased."""

import time
from hashlib import sha256
from itertools import groupby

import sqlalchemy as sa
from alembic import op

revision = "0002"
down_revision = "0001"


def upgrade() -> None:
    op.add_column("assertions", sa.Column("words", sa.JSON(none_as_null=True), nullable=True))
    op.add_column("assertions", sa.Column("retracted_at", sa.Double(), nullable=True))
    op.create_index(op.f("ix_assertions_owner_memory_at"), "assertions", ["owner", "memory", "at"])
    op.add_column("lessons", sa.Column("as_of", sa.Double(), nullable=True))
    _create_quotes()
    _create_erasures()
    _key_document_names()
    _queue_tracing()


def _create_quotes() -> None:
    records = ("memory", "event", "quoted")
    op.create_table(
        "quotes",
        *(sa.Column(name, sa.BigInteger(), nullable=False) for name in ("owner", *records)),
        *(
            sa.ForeignKeyConstraint(
                ["owner", name],
                ["records.owner", "records.number"],
                name=op.f(f"fk_quotes_owner_{name}"),
                ondelete="CASCADE",
            )
            for name in records
        ),
        sa.PrimaryKeyConstraint("owner", *records, name=op.f("pk_quotes")),
        sqlite_with_rowid=False,
    )
    for name in ("event", "quoted"):
        op.create_index(op.f(f"ix_quotes_owner_{name}"), "quotes", ["owner", name])


def _create_erasures() -> None:
    op.create_table(
        "tombstones",
        sa.Column("scope", sa.Text(), nullable=False),
        sa.Column("digest", sa.Text(), nullable=False),
        sa.Column("at", sa.Double(), nullable=False),
        sa.Column("expires_at", sa.Double(), nullable=True),
        sa.PrimaryKeyConstraint("scope", "digest", name=op.f("pk_tombstones")),
        sqlite_with_rowid=False,
    )
    is_set = sa.text('"expires_at" IS NOT NULL')
    op.create_index(
        op.f("ix_tombstones_expires_at"), "tombstones", ["expires_at"], sqlite_where=is_set, postgresql_where=is_set
    )
    op.create_table(
        "erasures",
        sa.Column("id", sa.Text(), nullable=False),
        sa.Column("logged", sa.Boolean(), nullable=False),
        sa.Column("entry", sa.JSON(), nullable=False),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_erasures")),
    )
    op.create_index(op.f("ix_erasures_logged"), "erasures", ["logged"])


def _key_document_names() -> None:
    op.add_column("documents", sa.Column("name_key", sa.Text(), nullable=True))
    documents = sa.table("documents", sa.column("name"), sa.column("name_key"))
    conn = op.get_bind()
    conn.execute(documents.update().values(name_key=documents.c.name))
    for name in conn.scalars(sa.select(documents.c.name).where(sa.func.length(documents.c.name) > 600)).all():
        key = name[:600] + sha256(name.encode()).hexdigest()
        conn.execute(documents.update().where(documents.c.name == name).values(name_key=key))
    with op.batch_alter_table("documents") as batch:
        batch.alter_column("name_key", existing_type=sa.Text(), nullable=False)
        batch.drop_constraint(op.f("uq_documents_owner_name"), type_="unique")
        batch.create_unique_constraint(op.f("uq_documents_owner_name_key"), ["owner", "name_key"])


def _queue_tracing() -> None:
    """Finding what captured memories and corrections quote takes the service's own reading, so jobs do it."""
    conn, now, first = op.get_bind(), time.time(), time.time_ns()
    rows = conn.exec_driver_sql(
        "SELECT owner, memory FROM assertions WHERE event IS NOT NULL"
        " UNION SELECT owner, other FROM rulings WHERE relation = 'overrule' ORDER BY 1, 2"
    )
    pages = []
    for owner, own in groupby(rows.all(), key=lambda row: row[0]):
        numbers = [number for _, number in own]
        pages += [(owner, numbers[start : start + 100]) for start in range(0, len(numbers), 100)]
    names = ("owner", "number", "kind", "attempts", "due_at", "leased_until")
    jobs = sa.table("jobs", *map(sa.column, names), sa.column("payload", sa.JSON()))
    new = [
        dict(zip(names, (owner, first + position, "trace", 0, now, 0), strict=True), payload={"numbers": numbers})
        for position, (owner, numbers) in enumerate(pages)
    ]
    if new:
        conn.execute(jobs.insert(), new)
