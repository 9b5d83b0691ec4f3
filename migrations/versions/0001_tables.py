"""Format 0001: the first tables."""

import sqlalchemy as sa
from alembic import op
from sqlalchemy.dialects import postgresql

revision = "0001"
down_revision = None


def upgrade() -> None:
    op.create_table(
        "keys",
        sa.Column("id", sa.Text(), nullable=False),
        sa.Column("digest", sa.Text(), nullable=False),
        sa.Column("tenant", sa.Text(), nullable=False),
        sa.Column("user_id", sa.Text(), nullable=True),
        sa.Column("space_ids", sa.JSON(), nullable=False),
        sa.Column("read_space_ids", sa.JSON(), nullable=False),
        sa.Column("read_only", sa.Boolean(), nullable=False),
        sa.Column("created_at", sa.Double(), nullable=False),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_keys")),
        sa.UniqueConstraint("digest", name=op.f("uq_keys_digest")),
    )
    op.create_table(
        "owners",
        sa.Column("number", sa.BigInteger().with_variant(sa.Integer(), "sqlite"), nullable=False),
        sa.Column("tenant", sa.Text(), nullable=False),
        sa.Column("kind", sa.Text(), nullable=False),
        sa.Column("name", sa.Text(), nullable=False),
        sa.Column("narrative", sa.Boolean(), nullable=False),
        sa.Column("retention_days", sa.Double(), nullable=True),
        sa.Column("version", sa.BigInteger(), nullable=False),
        sa.Column("last_number", sa.BigInteger(), nullable=False),
        sa.PrimaryKeyConstraint("number", name=op.f("pk_owners")),
        sa.UniqueConstraint("tenant", "kind", "name", name=op.f("uq_owners_tenant_kind_name")),
        sqlite_autoincrement=True,
    )
    op.create_table(
        "state",
        sa.Column("name", sa.Text(), nullable=False),
        sa.Column("value", sa.Text(), nullable=False),
        sa.PrimaryKeyConstraint("name", name=op.f("pk_state")),
    )
    op.create_table(
        "counters",
        sa.Column("owner", sa.BigInteger(), nullable=False),
        sa.Column("name", sa.Text(), nullable=False),
        sa.Column("value", sa.BigInteger(), nullable=False),
        sa.ForeignKeyConstraint(["owner"], ["owners.number"], name=op.f("fk_counters_owner"), ondelete="CASCADE"),
        sa.PrimaryKeyConstraint("owner", "name", name=op.f("pk_counters")),
        sqlite_with_rowid=False,
    )
    op.create_table(
        "documents",
        sa.Column("owner", sa.BigInteger(), nullable=False),
        sa.Column("number", sa.BigInteger(), nullable=False),
        sa.Column("id", sa.Text(), nullable=False),
        sa.Column("name", sa.Text(), nullable=False),
        sa.Column("created_at", sa.Double(), nullable=False),
        sa.ForeignKeyConstraint(["owner"], ["owners.number"], name=op.f("fk_documents_owner"), ondelete="CASCADE"),
        sa.PrimaryKeyConstraint("owner", "number", name=op.f("pk_documents")),
        sa.UniqueConstraint("owner", "name", name=op.f("uq_documents_owner_name")),
    )
    op.create_index("ix_documents_id", "documents", ["id"])

    op.create_table(
        "exchanges",
        sa.Column("owner", sa.BigInteger(), nullable=False),
        sa.Column("id", sa.Text(), nullable=False),
        sa.Column("scope", sa.Text(), nullable=False),
        sa.Column("session_id", sa.Text(), nullable=True),
        sa.Column("slot", sa.Text(), nullable=False),
        sa.Column("parent", sa.Text(), nullable=True),
        sa.Column("depth", sa.Integer(), nullable=False),
        sa.Column("trail", sa.JSON(), nullable=False),
        sa.Column("asked", sa.Text(), nullable=False),
        sa.Column("replied", sa.Text(), nullable=False),
        sa.Column("asked_id", sa.Text(), nullable=True),
        sa.Column("reply_id", sa.Text(), nullable=True),
        sa.Column("continued", sa.Boolean(), nullable=False),
        sa.Column("at", sa.Double(), nullable=False),
        sa.ForeignKeyConstraint(["owner"], ["owners.number"], name=op.f("fk_exchanges_owner"), ondelete="CASCADE"),
        sa.PrimaryKeyConstraint("owner", "id", name=op.f("pk_exchanges")),
    )
    op.create_index("ix_exchanges_at", "exchanges", ["at"])
    op.create_index("ix_exchanges_owner_parent", "exchanges", ["owner", "parent"])
    op.create_index("ix_exchanges_owner_scope_asked_at", "exchanges", ["owner", "scope", "asked", "at"])
    op.create_index("ix_exchanges_owner_scope_at", "exchanges", ["owner", "scope", "at"])
    op.create_index("ix_exchanges_owner_slot", "exchanges", ["owner", "slot"])

    op.create_table(
        "graph_progress",
        sa.Column("owner", sa.BigInteger(), nullable=False),
        sa.Column("reader", sa.Text(), nullable=False),
        sa.Column("last_number", sa.BigInteger(), nullable=False),
        sa.ForeignKeyConstraint(["owner"], ["owners.number"], name=op.f("fk_graph_progress_owner"), ondelete="CASCADE"),
        sa.PrimaryKeyConstraint("owner", "reader", name=op.f("pk_graph_progress")),
    )
    op.create_table(
        "index_blocks",
        sa.Column("owner", sa.BigInteger(), nullable=False),
        sa.Column("block", sa.BigInteger(), nullable=False),
        sa.Column("width", sa.Integer(), nullable=False),
        sa.Column("packed", sa.LargeBinary(), nullable=False),
        sa.ForeignKeyConstraint(["owner"], ["owners.number"], name=op.f("fk_index_blocks_owner"), ondelete="CASCADE"),
        sa.PrimaryKeyConstraint("owner", "block", "width", name=op.f("pk_index_blocks")),
    )
    op.create_table(
        "jobs",
        sa.Column("owner", sa.BigInteger(), nullable=False),
        sa.Column("number", sa.BigInteger(), nullable=False),
        sa.Column("kind", sa.Text(), nullable=False),
        sa.Column("payload", sa.JSON(), nullable=False),
        sa.Column("attempts", sa.Integer(), nullable=False),
        sa.Column("due_at", sa.Double(), nullable=False),
        sa.Column("worker", sa.Text(), nullable=True),
        sa.Column("leased_until", sa.Double(), nullable=False),
        sa.Column("error", sa.Text(), nullable=True),
        sa.ForeignKeyConstraint(["owner"], ["owners.number"], name=op.f("fk_jobs_owner"), ondelete="CASCADE"),
        sa.PrimaryKeyConstraint("owner", "number", name=op.f("pk_jobs")),
        sqlite_with_rowid=False,
    )
    op.create_index("ix_jobs_due_at", "jobs", ["due_at"])
    op.create_index("ix_jobs_owner_kind_leased_until", "jobs", ["owner", "kind", "leased_until"])

    op.create_table(
        "records",
        sa.Column("owner", sa.BigInteger(), nullable=False),
        sa.Column("number", sa.BigInteger(), nullable=False),
        sa.Column("tenant", sa.Text(), nullable=False),
        sa.Column("id", sa.Text(), nullable=False),
        sa.Column("kind", sa.Text(), nullable=False),
        sa.Column("namespace", sa.Text(), nullable=True),
        sa.Column("session_id", sa.Text(), nullable=True),
        sa.Column("author", sa.Text(), nullable=True),
        sa.Column("name", sa.Text(), nullable=True),
        sa.Column("occurred_at", sa.Double(), nullable=False),
        sa.Column("utc_offset", sa.Integer(), nullable=False),
        sa.Column("created_at", sa.Double(), nullable=False),
        sa.Column("weight", sa.Double(), nullable=False),
        sa.Column("last_accessed_at", sa.Double(), nullable=False),
        sa.Column("superseded_at", sa.Double(), nullable=True),
        sa.Column("superseded_by", sa.BigInteger(), nullable=True),
        sa.Column("role", sa.Text(), nullable=True),
        sa.Column("external_id", sa.Text(), nullable=True),
        sa.Column("type", sa.Text(), nullable=True),
        sa.Column("key", sa.Text(), nullable=True),
        sa.Column("confidence", sa.Double(), nullable=False),
        sa.Column("pinned", sa.Boolean(), nullable=False),
        sa.Column("captured", sa.Boolean(), nullable=False),
        sa.Column("candidate", sa.Boolean(), nullable=False),
        sa.Column("dormant", sa.Boolean(), nullable=False),
        sa.Column("lapses_at", sa.Double(), nullable=True),
        sa.Column("expires_at", sa.Double(), nullable=True),
        sa.Column("document", sa.BigInteger(), nullable=True),
        sa.Column("page", sa.Integer(), nullable=True),
        sa.Column("offset", sa.BigInteger(), nullable=True),
        sa.Column("heading", sa.Text(), nullable=True),
        sa.Column("gaps", sa.JSON(), nullable=False),
        sa.Column("keywords", sa.JSON(), nullable=False),
        sa.Column("metadata", sa.JSON(), nullable=False),
        sa.Column("text", sa.Text(), nullable=False),
        sa.ForeignKeyConstraint(["owner"], ["owners.number"], name=op.f("fk_records_owner"), ondelete="CASCADE"),
        sa.PrimaryKeyConstraint("owner", "number", name=op.f("pk_records")),
        sa.UniqueConstraint("tenant", "id", "owner", name=op.f("uq_records_tenant_id_owner")),
    )
    op.create_index(
        "ix_records_expires_at",
        "records",
        ["expires_at"],
        sqlite_where=sa.text('"expires_at" IS NOT NULL'),
        postgresql_where=sa.text('"expires_at" IS NOT NULL'),
    )
    op.create_index(
        "ix_records_owner_document",
        "records",
        ["owner", "document"],
        sqlite_where=sa.text('"document" IS NOT NULL'),
        postgresql_where=sa.text('"document" IS NOT NULL'),
    )
    op.create_index(
        "ix_records_owner_external_id",
        "records",
        ["owner", "external_id"],
        sqlite_where=sa.text('"external_id" IS NOT NULL'),
        postgresql_where=sa.text('"external_id" IS NOT NULL'),
    )
    op.create_index(
        "ix_records_owner_key_superseded_at",
        "records",
        ["owner", "key", "superseded_at"],
        sqlite_where=sa.text('"key" IS NOT NULL'),
        postgresql_where=sa.text('"key" IS NOT NULL'),
    )
    op.create_index("ix_records_owner_kind_occurred_at_number", "records", ["owner", "kind", "occurred_at", "number"])
    op.create_index("ix_records_owner_kind_pinned_number", "records", ["owner", "kind", "pinned", "number"])
    op.create_index(
        "ix_records_owner_session_id_kind_occurred_at_number",
        "records",
        ["owner", "session_id", "kind", "occurred_at", "number"],
        sqlite_where=sa.text('"session_id" IS NOT NULL'),
        postgresql_where=sa.text('"session_id" IS NOT NULL'),
    )
    op.create_index(
        "ix_records_tenant_author",
        "records",
        ["tenant", "author"],
        sqlite_where=sa.text('"author" IS NOT NULL'),
        postgresql_where=sa.text('"author" IS NOT NULL'),
    )

    op.create_table(
        "assertions",
        sa.Column("owner", sa.BigInteger(), nullable=False),
        sa.Column("memory", sa.BigInteger(), nullable=False),
        sa.Column("number", sa.BigInteger(), nullable=False),
        sa.Column("at", sa.Double(), nullable=False),
        sa.Column("recorded_at", sa.Double(), nullable=False),
        sa.Column("event", sa.BigInteger(), nullable=True),
        sa.Column("session_id", sa.Text(), nullable=True),
        sa.Column("author", sa.Text(), nullable=True),
        sa.ForeignKeyConstraint(
            ["owner", "event"],
            ["records.owner", "records.number"],
            name=op.f("fk_assertions_owner_event"),
            ondelete="CASCADE",
        ),
        sa.ForeignKeyConstraint(
            ["owner", "memory"],
            ["records.owner", "records.number"],
            name=op.f("fk_assertions_owner_memory"),
            ondelete="CASCADE",
        ),
        sa.PrimaryKeyConstraint("owner", "memory", "number", name=op.f("pk_assertions")),
    )
    op.create_index(
        "ix_assertions_author_owner",
        "assertions",
        ["author", "owner"],
        sqlite_where=sa.text('"author" IS NOT NULL'),
        postgresql_where=sa.text('"author" IS NOT NULL'),
    )
    op.create_index(
        "ix_assertions_owner_event",
        "assertions",
        ["owner", "event"],
        sqlite_where=sa.text('"event" IS NOT NULL'),
        postgresql_where=sa.text('"event" IS NOT NULL'),
    )
    op.create_index(
        "ix_assertions_owner_memory_session_id",
        "assertions",
        ["owner", "memory", "session_id"],
        sqlite_where=sa.text('"session_id" IS NOT NULL'),
        postgresql_where=sa.text('"session_id" IS NOT NULL'),
    )

    op.create_table(
        "changes",
        sa.Column("owner", sa.BigInteger(), nullable=False),
        sa.Column("record", sa.BigInteger(), nullable=False),
        sa.Column("number", sa.BigInteger(), nullable=False),
        sa.Column("at", sa.Double(), nullable=False),
        sa.Column("action", sa.Text(), nullable=False),
        sa.Column("reason", sa.Text(), nullable=False),
        sa.Column("other", sa.BigInteger(), nullable=True),
        sa.Column("author", sa.Text(), nullable=True),
        sa.Column("previous", sa.JSON(), nullable=False),
        sa.ForeignKeyConstraint(
            ["owner", "other"],
            ["records.owner", "records.number"],
            name=op.f("fk_changes_owner_other"),
            ondelete="CASCADE",
        ),
        sa.ForeignKeyConstraint(
            ["owner", "record"],
            ["records.owner", "records.number"],
            name=op.f("fk_changes_owner_record"),
            ondelete="CASCADE",
        ),
        sa.PrimaryKeyConstraint("owner", "record", "number", name=op.f("pk_changes")),
    )
    op.create_index(
        "ix_changes_author_owner",
        "changes",
        ["author", "owner"],
        sqlite_where=sa.text('"author" IS NOT NULL'),
        postgresql_where=sa.text('"author" IS NOT NULL'),
    )
    op.create_index(
        "ix_changes_owner_other",
        "changes",
        ["owner", "other"],
        sqlite_where=sa.text('"other" IS NOT NULL'),
        postgresql_where=sa.text('"other" IS NOT NULL'),
    )

    op.create_table(
        "drafts",
        sa.Column("owner", sa.BigInteger(), nullable=False),
        sa.Column("document", sa.BigInteger(), nullable=False),
        sa.Column("kept", sa.Integer(), nullable=False),
        sa.Column("format", sa.Text(), nullable=False),
        sa.Column("sha256", sa.Text(), nullable=True),
        sa.Column("passages", sa.Integer(), nullable=False),
        sa.Column("created_at", sa.Double(), nullable=False),
        sa.Column("author", sa.Text(), nullable=True),
        sa.Column("warnings", sa.JSON(), nullable=False),
        sa.Column("metadata", sa.JSON(), nullable=False),
        sa.Column("content", sa.JSON(), nullable=False),
        sa.ForeignKeyConstraint(
            ["owner", "document"],
            ["documents.owner", "documents.number"],
            name=op.f("fk_drafts_owner_document"),
            ondelete="CASCADE",
        ),
        sa.PrimaryKeyConstraint("owner", "document", name=op.f("pk_drafts")),
    )
    op.create_table(
        "index_parts",
        sa.Column("owner", sa.BigInteger(), nullable=False),
        sa.Column("number", sa.BigInteger(), nullable=False),
        sa.Column("part", sa.Integer(), nullable=False),
        sa.Column("ends_at", sa.Double(), nullable=True),
        sa.Column("header", sa.LargeBinary(), nullable=False),
        sa.Column("vector", sa.LargeBinary(), nullable=False),
        sa.Column("terms", sa.LargeBinary(), nullable=False),
        sa.Column("bits", sa.LargeBinary().with_variant(postgresql.BIT(varying=True), "postgresql"), nullable=False),
        sa.Column("place", sa.BigInteger(), nullable=False),
        sa.Column("kind", sa.Text(), nullable=False),
        sa.Column("namespace", sa.Text(), nullable=True),
        sa.Column("session_id", sa.Text(), nullable=True),
        sa.Column("occurred_at", sa.Double(), nullable=False),
        sa.Column("tags", sa.Text(), nullable=False),
        sa.ForeignKeyConstraint(
            ["owner", "number"],
            ["records.owner", "records.number"],
            name=op.f("fk_index_parts_owner_number"),
            ondelete="CASCADE",
        ),
        sa.PrimaryKeyConstraint("owner", "number", "part", name=op.f("pk_index_parts")),
        sqlite_with_rowid=False,
    )
    op.create_index("ix_index_parts_owner_place", "index_parts", ["owner", "place"])
    op.create_index(
        "ix_index_parts_scan",
        "index_parts",
        ["owner", "kind", "number", "part", "ends_at", "bits", "occurred_at", "namespace", "session_id"],
    )

    op.create_table(
        "index_words",
        sa.Column("owner", sa.BigInteger(), nullable=False),
        sa.Column("number", sa.BigInteger(), nullable=False),
        sa.Column("part", sa.Integer(), nullable=False),
        sa.Column("words", sa.LargeBinary(), nullable=False),
        sa.ForeignKeyConstraint(
            ["owner", "number"],
            ["records.owner", "records.number"],
            name=op.f("fk_index_words_owner_number"),
            ondelete="CASCADE",
        ),
        sa.PrimaryKeyConstraint("owner", "number", "part", name=op.f("pk_index_words")),
    )
    op.create_table(
        "lessons",
        sa.Column("owner", sa.BigInteger(), nullable=False),
        sa.Column("record", sa.BigInteger(), nullable=False),
        sa.Column("voter", sa.Text(), nullable=False),
        sa.Column("digest", sa.Text(), nullable=False),
        sa.Column("shared", sa.Boolean(), nullable=False),
        sa.Column("bits", sa.LargeBinary().with_variant(postgresql.BIT(varying=True), "postgresql"), nullable=False),
        sa.Column("signal", sa.Double(), nullable=False),
        sa.Column("at", sa.Double(), nullable=False),
        sa.Column("author", sa.Text(), nullable=True),
        sa.Column("asker", sa.Text(), nullable=True),
        sa.Column("question", sa.Text(), nullable=False),
        sa.Column("vector", sa.LargeBinary(), nullable=False),
        sa.ForeignKeyConstraint(
            ["owner", "record"],
            ["records.owner", "records.number"],
            name=op.f("fk_lessons_owner_record"),
            ondelete="CASCADE",
        ),
        sa.PrimaryKeyConstraint("owner", "record", "voter", "digest", name=op.f("pk_lessons")),
    )
    op.create_index(
        "ix_lessons_asker_owner",
        "lessons",
        ["asker", "owner"],
        sqlite_where=sa.text('"asker" IS NOT NULL'),
        postgresql_where=sa.text('"asker" IS NOT NULL'),
    )
    op.create_index(
        "ix_lessons_author_owner",
        "lessons",
        ["author", "owner"],
        sqlite_where=sa.text('"author" IS NOT NULL'),
        postgresql_where=sa.text('"author" IS NOT NULL'),
    )
    op.create_index("ix_lessons_owner_voter_at", "lessons", ["owner", "voter", "at"])

    op.create_table(
        "links",
        sa.Column("owner", sa.BigInteger(), nullable=False),
        sa.Column("record", sa.BigInteger(), nullable=False),
        sa.Column("other", sa.BigInteger(), nullable=False),
        sa.ForeignKeyConstraint(
            ["owner", "other"],
            ["records.owner", "records.number"],
            name=op.f("fk_links_owner_other"),
            ondelete="CASCADE",
        ),
        sa.ForeignKeyConstraint(
            ["owner", "record"],
            ["records.owner", "records.number"],
            name=op.f("fk_links_owner_record"),
            ondelete="CASCADE",
        ),
        sa.PrimaryKeyConstraint("owner", "record", "other", name=op.f("pk_links")),
        sqlite_with_rowid=False,
    )
    op.create_index("ix_links_owner_other_record", "links", ["owner", "other", "record"])

    op.create_table(
        "mentions",
        sa.Column("owner", sa.BigInteger(), nullable=False),
        sa.Column("record", sa.BigInteger(), nullable=False),
        sa.Column("key", sa.Text(), nullable=False),
        sa.Column("role", sa.Text(), nullable=False),
        sa.Column("first_word", sa.Text(), nullable=False),
        sa.Column("name", sa.Text(), nullable=False),
        sa.Column("type", sa.Text(), nullable=True),
        sa.Column("sure", sa.Boolean(), nullable=False),
        sa.ForeignKeyConstraint(
            ["owner", "record"],
            ["records.owner", "records.number"],
            name=op.f("fk_mentions_owner_record"),
            ondelete="CASCADE",
        ),
        sa.ForeignKeyConstraint(["owner"], ["owners.number"], name=op.f("fk_mentions_owner"), ondelete="CASCADE"),
        sa.PrimaryKeyConstraint("owner", "record", "key", "role", name=op.f("pk_mentions")),
        sqlite_with_rowid=False,
    )
    op.create_index("ix_mentions_owner_first_word_role", "mentions", ["owner", "first_word", "role"])

    op.create_table(
        "receipts",
        sa.Column("owner", sa.BigInteger(), nullable=False),
        sa.Column("digest", sa.Text(), nullable=False),
        sa.Column("position", sa.Integer(), nullable=False),
        sa.Column("total", sa.Integer(), nullable=False),
        sa.Column("fingerprint", sa.Text(), nullable=False),
        sa.Column("record", sa.BigInteger(), nullable=True),
        sa.Column("document", sa.BigInteger(), nullable=True),
        sa.Column("created", sa.Boolean(), nullable=False),
        sa.Column("at", sa.Double(), nullable=False),
        sa.ForeignKeyConstraint(
            ["owner", "record"],
            ["records.owner", "records.number"],
            name=op.f("fk_receipts_owner_record"),
            ondelete="CASCADE",
        ),
        sa.ForeignKeyConstraint(
            ["owner", "document"],
            ["documents.owner", "documents.number"],
            name=op.f("fk_receipts_owner_document"),
            ondelete="CASCADE",
        ),
        sa.PrimaryKeyConstraint("owner", "digest", "position", name=op.f("pk_receipts")),
    )
    op.create_index("ix_receipts_at", "receipts", ["at"])
    op.create_index(
        "ix_receipts_owner_document",
        "receipts",
        ["owner", "document"],
        sqlite_where=sa.text('"document" IS NOT NULL'),
        postgresql_where=sa.text('"document" IS NOT NULL'),
    )
    op.create_index("ix_receipts_owner_record", "receipts", ["owner", "record"])

    op.create_table(
        "relations",
        sa.Column("owner", sa.BigInteger(), nullable=False),
        sa.Column("record", sa.BigInteger(), nullable=False),
        sa.Column("position", sa.Integer(), nullable=False),
        sa.Column("subject", sa.Text(), nullable=False),
        sa.Column("subject_role", sa.Text(), nullable=False),
        sa.Column("type", sa.Text(), nullable=False),
        sa.Column("object", sa.Text(), nullable=False),
        sa.Column("object_role", sa.Text(), nullable=False),
        sa.ForeignKeyConstraint(
            ["owner", "record"],
            ["records.owner", "records.number"],
            name=op.f("fk_relations_owner_record"),
            ondelete="CASCADE",
        ),
        sa.ForeignKeyConstraint(["owner"], ["owners.number"], name=op.f("fk_relations_owner"), ondelete="CASCADE"),
        sa.PrimaryKeyConstraint("owner", "record", "position", name=op.f("pk_relations")),
        sqlite_with_rowid=False,
    )
    op.create_table(
        "rulings",
        sa.Column("owner", sa.BigInteger(), nullable=False),
        sa.Column("record", sa.BigInteger(), nullable=False),
        sa.Column("other", sa.BigInteger(), nullable=False),
        sa.Column("relation", sa.Text(), nullable=False),
        sa.Column("reason", sa.Text(), nullable=False),
        sa.Column("judge", sa.Text(), nullable=False),
        sa.Column("at", sa.Double(), nullable=False),
        sa.Column("event", sa.BigInteger(), nullable=True),
        sa.ForeignKeyConstraint(
            ["owner", "event"],
            ["records.owner", "records.number"],
            name=op.f("fk_rulings_owner_event"),
            ondelete="CASCADE",
        ),
        sa.ForeignKeyConstraint(
            ["owner", "other"],
            ["records.owner", "records.number"],
            name=op.f("fk_rulings_owner_other"),
            ondelete="CASCADE",
        ),
        sa.ForeignKeyConstraint(
            ["owner", "record"],
            ["records.owner", "records.number"],
            name=op.f("fk_rulings_owner_record"),
            ondelete="CASCADE",
        ),
        sa.PrimaryKeyConstraint("owner", "record", "other", name=op.f("pk_rulings")),
    )
    op.create_index(
        "ix_rulings_owner_event",
        "rulings",
        ["owner", "event"],
        sqlite_where=sa.text('"event" IS NOT NULL'),
        postgresql_where=sa.text('"event" IS NOT NULL'),
    )
    op.create_index("ix_rulings_owner_other", "rulings", ["owner", "other"])

    op.create_table(
        "spans",
        sa.Column("owner", sa.BigInteger(), nullable=False),
        sa.Column("event", sa.BigInteger(), nullable=False),
        sa.Column("memory", sa.BigInteger(), nullable=False),
        sa.Column("start", sa.Integer(), nullable=False),
        sa.Column("end", sa.Integer(), nullable=False),
        sa.ForeignKeyConstraint(
            ["owner", "event"],
            ["records.owner", "records.number"],
            name=op.f("fk_spans_owner_event"),
            ondelete="CASCADE",
        ),
        sa.ForeignKeyConstraint(
            ["owner", "memory"],
            ["records.owner", "records.number"],
            name=op.f("fk_spans_owner_memory"),
            ondelete="CASCADE",
        ),
        sa.PrimaryKeyConstraint("owner", "event", "memory", "start", name=op.f("pk_spans")),
        sqlite_with_rowid=False,
    )
    op.create_index("ix_spans_owner_memory_end", "spans", ["owner", "memory", "end"])

    op.create_table(
        "splits",
        sa.Column("owner", sa.BigInteger(), nullable=False),
        sa.Column("record", sa.BigInteger(), nullable=False),
        sa.Column("key", sa.Text(), nullable=False),
        sa.Column("part", sa.Text(), nullable=False),
        sa.ForeignKeyConstraint(
            ["owner", "record"],
            ["records.owner", "records.number"],
            name=op.f("fk_splits_owner_record"),
            ondelete="CASCADE",
        ),
        sa.ForeignKeyConstraint(["owner"], ["owners.number"], name=op.f("fk_splits_owner"), ondelete="CASCADE"),
        sa.PrimaryKeyConstraint("owner", "record", "key", name=op.f("pk_splits")),
        sqlite_with_rowid=False,
    )
    op.create_table(
        "topics",
        sa.Column("owner", sa.BigInteger(), nullable=False),
        sa.Column("memory", sa.BigInteger(), nullable=False),
        sa.Column("topic", sa.BigInteger(), nullable=False),
        sa.ForeignKeyConstraint(
            ["owner", "memory"],
            ["records.owner", "records.number"],
            name=op.f("fk_topics_owner_memory"),
            ondelete="CASCADE",
        ),
        sa.ForeignKeyConstraint(
            ["owner", "topic"],
            ["records.owner", "records.number"],
            name=op.f("fk_topics_owner_topic"),
            ondelete="CASCADE",
        ),
        sa.PrimaryKeyConstraint("owner", "memory", name=op.f("pk_topics")),
        sqlite_with_rowid=False,
    )
    op.create_index("ix_topics_owner_topic", "topics", ["owner", "topic"])

    op.create_table(
        "versions",
        sa.Column("owner", sa.BigInteger(), nullable=False),
        sa.Column("document", sa.BigInteger(), nullable=False),
        sa.Column("version", sa.Integer(), nullable=False),
        sa.Column("format", sa.Text(), nullable=False),
        sa.Column("sha256", sa.Text(), nullable=True),
        sa.Column("passages", sa.Integer(), nullable=False),
        sa.Column("created_at", sa.Double(), nullable=False),
        sa.Column("author", sa.Text(), nullable=True),
        sa.Column("warnings", sa.JSON(), nullable=False),
        sa.Column("metadata", sa.JSON(), nullable=False),
        sa.ForeignKeyConstraint(
            ["owner", "document"],
            ["documents.owner", "documents.number"],
            name=op.f("fk_versions_owner_document"),
            ondelete="CASCADE",
        ),
        sa.PrimaryKeyConstraint("owner", "document", "version", name=op.f("pk_versions")),
    )
    op.create_index(
        "ix_versions_author_owner",
        "versions",
        ["author", "owner"],
        sqlite_where=sa.text('"author" IS NOT NULL'),
        postgresql_where=sa.text('"author" IS NOT NULL'),
    )

    op.create_table(
        "votes",
        sa.Column("owner", sa.BigInteger(), nullable=False),
        sa.Column("record", sa.BigInteger(), nullable=False),
        sa.Column("voter", sa.Text(), nullable=False),
        sa.Column("shared", sa.Boolean(), nullable=False),
        sa.Column("signal", sa.Double(), nullable=False),
        sa.Column("moved", sa.Double(), nullable=False),
        sa.Column("at", sa.Double(), nullable=False),
        sa.ForeignKeyConstraint(
            ["owner", "record"],
            ["records.owner", "records.number"],
            name=op.f("fk_votes_owner_record"),
            ondelete="CASCADE",
        ),
        sa.PrimaryKeyConstraint("owner", "record", "voter", name=op.f("pk_votes")),
    )
    op.create_index("ix_votes_voter_owner", "votes", ["voter", "owner"])
    _create_postings()


def _create_postings() -> None:
    """Each dialect keeps the postings of terms in its own way."""
    if op.get_bind().dialect.name == "sqlite":
        op.execute("CREATE VIRTUAL TABLE index_postings USING fts5(terms, tokenize=ascii, detail=none, columnsize=0)")
        return
    op.execute("CREATE EXTENSION IF NOT EXISTS vector")
    # An old pgvector fails here, and not at the first query.
    op.execute("SELECT hamming_distance(B'0', B'1')")
    op.execute(
        "CREATE TABLE index_postings (owner bigint, term bigint, number bigint, PRIMARY KEY (owner, term, number))"
    )
    op.execute("CREATE INDEX ix_index_postings_owner_number ON index_postings (owner, number)")
    # Bits do not compress, and trying would slow every write.
    op.execute("ALTER TABLE index_words ALTER words SET STORAGE EXTERNAL")
    op.execute("ALTER TABLE index_blocks ALTER packed SET STORAGE EXTERNAL")
