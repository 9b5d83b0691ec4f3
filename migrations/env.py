"""Alembic's entry point. The service passes its own connection; `alembic revision --autogenerate` opens one."""

from alembic import context

from recalld.settings import load_settings
from recalld.store.database import Connection, open_database
from recalld.store.tables import whole_schema
from recalld.store.tables.base import is_declared


def run(conn: Connection) -> None:
    context.configure(connection=conn, target_metadata=whole_schema(), include_name=is_declared, render_as_batch=True)
    context.run_migrations()


if conn := context.config.attributes.get("connection"):
    run(conn)
else:
    with open_database(load_settings()).migrating() as conn:
        run(conn)
