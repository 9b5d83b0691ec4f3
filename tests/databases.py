"""With `RECALLD_TEST_DATABASE_URL` set, the whole suite runs on PostgreSQL, each service in a database of its own."""

import os
from contextlib import contextmanager
from secrets import token_hex

import psycopg
from sqlalchemy import make_url

POSTGRESQL_URL = os.environ.get("RECALLD_TEST_DATABASE_URL")


@contextmanager
def scratch_database(server_url):
    name = f"recalld_test_{token_hex(6)}"
    with psycopg.connect(server_url, autocommit=True) as conn:
        conn.execute(f"CREATE DATABASE {name}")
    try:
        yield make_url(server_url).set(database=name).render_as_string(hide_password=False)
    finally:
        with psycopg.connect(server_url, autocommit=True) as conn:
            conn.execute(f"DROP DATABASE {name} WITH (FORCE)")
