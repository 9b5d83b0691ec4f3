"""The erasure log. It lies outside the database, so that a restore can carry out the erasures that a backup lacks.

An entry commits with its erasure, and is appended to the file after that. It holds hashes and offsets, and no words.
"""

import json
import os
from collections.abc import Iterator, Sequence
from dataclasses import asdict, dataclass, field
from functools import partial
from hashlib import sha256
from pathlib import Path

from recalld.domain.records import Span, new_id
from recalld.errors import StorageFull
from recalld.services.core import retries
from recalld.services.core.ledger import Ledger
from recalld.services.core.runtime import Runtime
from recalld.settings import Settings
from recalld.store import erasures
from recalld.store.database import Connection


@dataclass(kw_only=True)
class LogEntry:
    """One erasure within one owner. Records, documents and questions are named by their tombstones."""

    scope: str
    at: float
    installation: str = ""
    """Empty in the lines of format 0001, which have only a scope and a time."""
    id: str = field(default_factory=new_id)
    whole_owner: bool = False
    tombstones: dict[str, float | None] = field(default_factory=dict)
    """With the time at which each may be dropped, if any."""
    retries: list[str] = field(default_factory=list)
    """The digests of the requests that had written what was erased, and that may still be retried."""
    blanked: dict[str, tuple[str, list[Span]]] = field(default_factory=dict)
    """For each event, the digest of its text and the spans that were blanked."""
    revived: list[str] = field(default_factory=list)
    """The erased records that an import of an export has brought back."""


def installation_of(runtime: Runtime) -> str:
    """Return an id for this installation that does not reveal its secret."""
    return sha256(b"installation" + runtime.secret).hexdigest()[:16]


def record(ledger: Ledger, entry: LogEntry) -> None:
    """Store an erasure's tombstones and its entry, and log it once the transaction has committed."""
    entry.installation, entry.retries = installation_of(ledger.runtime), sorted(ledger.lost_retries)
    store(ledger.conn, entry, logged=False)
    ledger.afterwards.append(partial(_log, ledger.runtime, [entry]))


def store(conn: Connection, entry: LogEntry, *, logged: bool) -> None:
    """Store a log entry and its tombstones in the database."""
    if entry.whole_owner:
        # The owner may be filled anew, also with what they had erased before.
        erasures.remove_lasting_tombstones(conn, entry.scope)
    erasures.add_tombstones(conn, entry.scope, entry.tombstones, entry.at)
    erasures.add_tombstones(
        conn, retries.SCOPE, dict.fromkeys(entry.retries, entry.at + retries.KEPT_SECONDS), entry.at
    )
    erasures.add_entry(conn, entry.id, asdict(entry), logged=logged)


def log_pending(runtime: Runtime) -> None:
    """Append the entries that a crash or a full disk kept out of the file."""
    with runtime.database.read() as conn:
        pending = [LogEntry(**each) for each in erasures.entries(conn, only_unlogged=True)]
    if pending:
        _log(runtime, pending)


def append(settings: Settings, entries: Sequence[LogEntry]) -> None:
    """Append entries to the log file, and flush them to the disk."""
    try:
        with _path(settings).open("a") as file:
            # The leading line break closes a line that a crash cut short, and the dot marks a whole one.
            file.write("".join(f"\n{json.dumps(asdict(entry), separators=(',', ':'))} ." for entry in entries))
            file.flush()
            os.fsync(file.fileno())
    except OSError as error:
        raise StorageFull(f"The erasure log cannot be written ({error.strerror}). Free space.") from error


def read(settings: Settings) -> list[LogEntry]:
    """Return the file's entries in their order, each once."""
    return list({entry.id: entry for entry in _entries(_path(settings))}.values())


def _log(runtime: Runtime, entries: Sequence[LogEntry]) -> None:
    append(runtime.settings, entries)
    with runtime.database.write() as conn:
        erasures.mark_logged(conn, [entry.id for entry in entries])


def _entries(path: Path) -> Iterator[LogEntry]:
    lines = path.read_text().splitlines() if path.exists() else []
    for line in (each.removesuffix(" .") for each in lines if each.endswith(" .")):
        if line.startswith("{"):
            yield LogEntry(**json.loads(line))
        else:
            scope, at = line.split()
            yield LogEntry(scope=scope, at=float(at), id=line, whole_owner=True)


def _path(settings: Settings) -> Path:
    return settings.data_dir / "erased-owners.log"
