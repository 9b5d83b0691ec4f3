"""Carries out, in a restored database, the erasures that came after its backup."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from functools import partial

from recalld.domain.records import OwnerName
from recalld.services.core import erasure_log
from recalld.services.core.access import every_owner, find_owner, service_caller
from recalld.services.core.erasure_log import LogEntry
from recalld.services.core.ledger import Ledger, transact
from recalld.services.core.runtime import Runtime
from recalld.services.core.tombstones import Tombstones, scope_of
from recalld.services.erasure import service as erasure
from recalld.services.erasure.owners import erase_owner
from recalld.services.memories import removal
from recalld.store import backups, documents, erasures, lessons, records


class Replayed:
    """How many owners and single records were erased again."""

    def __init__(self) -> None:
        self.owners = self.records = 0


def replay(runtime: Runtime, entries: Sequence[LogEntry], taken_at: float, counts: Replayed) -> None:
    """Carry out the entries that the database lacks, and add to `counts`.

    A database knows which of its own installation's entries it has. Only for others does the backup's time decide.
    """
    own = erasure_log.installation_of(runtime)
    with runtime.database.read() as conn:
        done = erasures.entry_ids(conn)
    missing = defaultdict(list)
    for entry in entries:
        if entry.id not in done and (entry.installation == own or (entry.whole_owner and entry.at >= taken_at)):
            missing[entry.scope].append(entry)
    names = _names_by_scope(runtime) if missing else {}
    for scope, of_owner in missing.items():
        erased_owners, erased_records = transact(runtime, partial(_replay, names.get(scope), of_owner))
        counts.owners += erased_owners
        counts.records += erased_records


def _names_by_scope(runtime: Runtime) -> dict[str, tuple[str, OwnerName]]:
    """Also users who have no records of their own, but wrote in a space."""
    with runtime.database.read() as conn:
        named = {(tenant, OwnerName("user", author)) for tenant, author in backups.contributors(conn)}
    named |= {(owner.tenant, OwnerName(owner.kind, owner.name)) for owner in every_owner(runtime.database)}
    return {scope_of(tenant, name): (tenant, name) for tenant, name in named}


def _replay(named: tuple[str, OwnerName] | None, entries: Sequence[LogEntry], ledger: Ledger) -> tuple[int, int]:
    for entry in entries:
        erasure_log.store(ledger.conn, entry, logged=True)
    if named is None:
        return 0, 0
    buried: set[str] = set()
    # After the owner's erasure: the only records that are to stay.
    survivors: set[str] | None = None
    for entry in entries:
        buried = (buried | entry.tombstones.keys()) - set(entry.revived)
        survivors = set() if entry.whole_owner else None if survivors is None else survivors | set(entry.revived)
    if survivors is not None and not survivors:
        erase_owner(ledger, *named)
        return 1, 0
    return 0, _erase_records(
        ledger, *named, entries, lambda digest: digest in buried or digest not in (survivors or [digest]), buried
    )


def _erase_records(
    ledger: Ledger,
    tenant: str,
    name: OwnerName,
    entries: Sequence[LogEntry],
    is_erased: Callable[[str], bool],
    buried: set[str],
) -> int:
    conn, tombstones = ledger.conn, Tombstones(ledger.runtime, tenant, name)
    if not (owner := find_owner(conn, service_caller(tenant), name)):
        return 0
    ledger.lock(owner.number)
    numbers = {tombstones.of_id(id): number for id, number in records.numbers_by_id(conn, owner.number).items()}
    going = {number for digest, number in numbers.items() if is_erased(digest)}
    for document in documents.page(conn, owner.number, prefix=None, after=None, limit=None):
        if is_erased(tombstones.of_id(document.id)):
            going.update(documents.passage_numbers(conn, document))
            documents.remove(conn, document)
    for entry in entries:
        blanked = {numbers[digest]: each for digest, each in entry.blanked.items() if digest in numbers}
        events = records.numbered(conn, owner.number, blanked).values()
        # An event that was edited after the backup has the erased words at other places, so its old version goes.
        going.update(event.number for event in events if tombstones.of_text(event.text) != blanked[event.number][0])
        erasure.blank(ledger, [(event, blanked[event.number][1]) for event in events if event.number not in going])
    erasure.blank_history(ledger, owner.number, tombstones, buried)
    asked = lessons.asked_by(conn, owner)
    lessons.remove(conn, [each for each in asked if tombstones.of_question(each.question) in buried])
    erased = removal.erase(ledger, owner.number, going)
    return erased.events + erased.memories + erased.passages
