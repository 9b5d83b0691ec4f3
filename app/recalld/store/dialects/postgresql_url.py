"""Reads RECALLD_DATABASE_URL."""

import re
from contextlib import suppress

import psycopg
from psycopg.conninfo import conninfo_to_dict
from sqlalchemy import URL, make_url
from sqlalchemy.exc import ArgumentError

from recalld.errors import StartupError

_DEFAULTS = {"connect_timeout": "10", "application_name": "recalld", "client_encoding": "utf8"}
_SEVERAL_HOSTS = re.compile(r"(?P<start>[\w+]+://(?:[^:/]*(?::[^@]*)?@)?+)(?P<hosts>[^/?]*,[^/?]*)(?P<rest>.*)")


def engine_url(text: str) -> URL:
    """Return the URL for SQLAlchemy, with our defaults for the options that it leaves out."""
    with suppress(ArgumentError, ValueError, psycopg.ProgrammingError):
        if (url := _parsed(text)).get_backend_name() in ("postgresql", "postgres"):
            return url.set(drivername="postgresql+psycopg", query={**_DEFAULTS, **url.query})
    raise StartupError("RECALLD_DATABASE_URL must read postgresql://user:password@host/name. Unset it for SQLite.")


def _parsed(text: str) -> URL:
    if not (parts := _SEVERAL_HOSTS.fullmatch(text)):
        return make_url(text)
    # SQLAlchemy takes libpq's `host1:port,host2:port` only as options. A standby among them is of no use to us.
    url = make_url(parts["start"] + parts["rest"])
    hosts = {name: str(value) for name, value in conninfo_to_dict(f"postgresql://{parts['hosts']}").items()}
    return url.set(query={"target_session_attrs": "read-write", **hosts, **url.query})
