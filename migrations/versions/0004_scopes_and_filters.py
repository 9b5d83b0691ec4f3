"""Format 0004: records and documents have a scope, and metadata is kept in the forms that operators compare."""

import sqlalchemy as sa
from alembic import op

from recalld.store.metadata import comparable_values

revision = "0004"
down_revision = "0003"

_SCANNED = ["owner", "kind", "number", "part", "ends_at", "bits", "occurred_at", "namespace", "session_id", "scope"]
_PAGE = 500


def upgrade() -> None:
    op.add_column("documents", sa.Column("scope", sa.Text(), nullable=True))
    op.add_column("records", sa.Column("scope", sa.Text(), nullable=True))
    is_set = sa.text('"scope" IS NOT NULL')
    op.create_index(
        op.f("ix_records_owner_scope_kind_occurred_at_number"),
        "records",
        ["owner", "scope", "kind", "occurred_at", "number"],
        sqlite_where=is_set,
        postgresql_where=is_set,
    )

    op.drop_index("ix_index_parts_scan", "index_parts")
    op.execute("ALTER TABLE index_parts DROP COLUMN tags")
    op.add_column("index_parts", sa.Column("scope", sa.Text(), nullable=False, server_default=""))
    op.create_index("ix_index_parts_scan", "index_parts", _SCANNED)
    op.create_index(
        op.f("ix_index_parts_owner_scope_number_part_ends_at"),
        "index_parts",
        ["owner", "scope", "number", "part", "ends_at"],
    )

    values = op.create_table(
        "metadata_values",
        *(sa.Column(name, sa.BigInteger(), nullable=False) for name in ("owner", "record", "key", "value")),
        sa.Column("as_number", sa.Double(), nullable=True),
        sa.Column("as_text", sa.Text().with_variant(sa.Text(collation="C"), "postgresql"), nullable=True),
        sa.ForeignKeyConstraint(
            ["owner", "record"],
            ["records.owner", "records.number"],
            name=op.f("fk_metadata_values_owner_record"),
            ondelete="CASCADE",
        ),
        sa.PrimaryKeyConstraint("owner", "record", "key", "value", name=op.f("pk_metadata_values")),
        sqlite_with_rowid=False,
    )
    _fill(values)


def _fill(values: sa.Table) -> None:
    conn, after = op.get_bind(), (0, 0)
    records = sa.table("records", sa.column("owner"), sa.column("number"), sa.column("metadata", sa.JSON()))
    position = records.c.owner, records.c.number
    query = sa.select(records).where(sa.cast(records.c.metadata, sa.Text) != "{}").order_by(*position).limit(_PAGE)
    while page := conn.execute(query.where(sa.tuple_(*position) > after)).all():
        rows = [{"owner": owner, "record": n, **row} for owner, n, held in page for row in comparable_values(held)]
        conn.execute(values.insert(), rows)
        after = tuple(page[-1][:2])
