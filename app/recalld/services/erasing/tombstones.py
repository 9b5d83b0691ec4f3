"""Which owners were erased and when, kept outside the database so that restoring a backup cannot revive them."""

import json
import os
import time
from hashlib import sha256
from pathlib import Path

from recalld.errors import StorageFull
from recalld.records import OwnerName
from recalld.settings import Settings


def tombstone(tenant: str, owner: OwnerName) -> str:
    return sha256(json.dumps([tenant, owner.kind, owner.name]).encode()).hexdigest()


def add_tombstone(settings: Settings, tenant: str, owner: OwnerName) -> None:
    try:
        with _path(settings).open("a") as file:
            # The leading line break closes a line that a crash cut short.
            file.write(f"\n{tombstone(tenant, owner)} {time.time()} .")
            file.flush()
            os.fsync(file.fileno())
    except OSError as error:
        raise StorageFull(f"The data folder cannot be written ({error.strerror}), so nothing was erased.") from error


def read_tombstones(settings: Settings) -> dict[str, float]:
    """The time of each owner's last erasure."""
    lines = _path(settings).read_text().splitlines() if _path(settings).exists() else []
    return {digest: float(at) for digest, at, _ in (line.split() for line in lines if line.endswith(" ."))}


def _path(settings: Settings) -> Path:
    return settings.data_dir / "erased-owners.log"
