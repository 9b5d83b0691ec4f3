"""Each dialect's postings of terms."""

from alembic import op

revision = "0002"
down_revision = "0001"


def upgrade() -> None:
    if op.get_bind().dialect.name == "sqlite":
        op.execute("CREATE VIRTUAL TABLE index_postings USING fts5(terms, tokenize=ascii, detail=none, columnsize=0)")
