"""Making keys, and the admin key: from the settings, or made once and kept in the data folder."""

import os
import secrets
from hashlib import sha256
from pathlib import Path
from tempfile import mkstemp

from recalld.locations import key_path, stored_key
from recalld.settings import Settings


def new_key() -> str:
    return f"rk_{secrets.token_hex(24)}"


def key_digest(key: str) -> str:
    """Return what is stored in a key's place."""
    # A key has 192 random bits, so a slow hash would add nothing.
    return sha256(key.encode()).hexdigest()


def id_of_key(key: str) -> str:
    return key_digest(key_digest(key))[:24]


def find_admin_key(settings: Settings) -> str | None:
    """Return the admin key from the settings or the data folder, or None if there is none yet."""
    if settings.api_key:
        return settings.api_key.get_secret_value()
    return stored_key(settings.data_dir)


def make_admin_key(settings: Settings) -> str:
    """Generate an admin key, store it in the data folder and return it."""
    key = new_key()
    # A temporary file is private from the start, and renaming it leaves no half-written key.
    descriptor, temporary = mkstemp(dir=settings.data_dir)
    with os.fdopen(descriptor, "w") as file:
        file.write(f"{key}\n")
        file.flush()
        os.fsync(descriptor)
    Path(temporary).replace(key_path(settings.data_dir))
    return key
