"""Each dialect's postings of terms."""

from alembic import op

revision = "0002"
down_revision = "0001"


def upgrade() -> None:
    if op.get_bind().dialect.name == "sqlite":
        op.execute("CREATE VIRTUAL TABLE index_postings USING fts5(terms, tokenize=ascii, detail=none, columnsize=0)")
        return
    op.execute("CREATE EXTENSION IF NOT EXISTS vector")
    op.execute(
        "CREATE TABLE index_postings (owner bigint, term bigint, number bigint, PRIMARY KEY (owner, term, number))"
    )
    op.execute("CREATE INDEX ix_index_postings_owner_number ON index_postings (owner, number)")
    # Bits do not compress, and trying would slow every write.
    op.execute("ALTER TABLE index_words ALTER words SET STORAGE EXTERNAL")
    op.execute("ALTER TABLE index_blocks ALTER packed SET STORAGE EXTERNAL")
