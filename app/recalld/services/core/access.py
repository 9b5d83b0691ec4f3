"""Who is calling, and the one way from a caller to an owner or a record."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from hashlib import sha256
from typing import Any, NamedTuple

from recalld.domain.conditions import Condition
from recalld.domain.provenance import Change
from recalld.domain.records import Kind, Owner, OwnerName, Record, by_owner
from recalld.errors import Forbidden, NotFound
from recalld.store import documents, owners, records
from recalld.store.database import Connection, Database
from recalld.store.documents import StoredDocument

ADMIN = "admin"
_PAGE = 500


class Retry(NamedTuple):
    """Hashes that stand for an `Idempotency-Key` and for the request that carried it."""

    digest: str
    fingerprint: str

    def covering(self, content: bytes) -> "Retry":
        return self._replace(fingerprint=sha256(self.fingerprint.encode() + content).hexdigest())


@dataclass(frozen=True, slots=True, kw_only=True)
class Caller:
    """Who sent a request, and which owners their key may read and write."""

    id: str
    tenant: str
    user_id: str | None = None
    space_ids: Sequence[str] = ()
    read_space_ids: Sequence[str] = ()
    read_only: bool = False
    metrics_only: bool = False
    retry: Retry | None = None

    @property
    def bound_to(self) -> list[OwnerName] | None:
        """List the only owners that the key reaches, or return None for the whole tenant."""
        names = [OwnerName("space", name) for name in (*self.space_ids, *self.read_space_ids)]
        return [OwnerName("user", self.user_id), *names] if self.user_id else names or None

    def may(self, owner: Owner | OwnerName, *, write: bool = False) -> bool:
        if self.metrics_only or (write and self.read_only):
            return False
        if not (self.user_id or self.space_ids or self.read_space_ids):
            return True
        if owner.kind == "user":
            return owner.name == self.user_id
        return owner.name in self.space_ids or (not write and owner.name in self.read_space_ids)

    def require(self, owner: Owner | OwnerName, *, write: bool = False) -> None:
        if write:
            self.require_writing()
        if not self.may(owner, write=write):
            verb = "write to" if write else "read"
            raise Forbidden(f"This key may not {verb} that {owner.kind}. Use a key that names it.")

    def require_writing(self) -> None:
        if self.read_only:
            raise Forbidden("This key is read-only. Use one that may write.")

    def require_control(self, owner: OwnerName) -> None:
        """Refuse a key that may not configure or erase the owner. A space's member only writes in it."""
        self.require(owner, write=True)
        if owner.kind == "space" and self.bound_to:
            raise Forbidden("Only a key for the whole tenant may configure or erase a space.")

    def require_admin(self) -> None:
        if self.id != ADMIN:
            raise Forbidden("This needs the admin key; `recalld keys show` gives it.")

    def may_see(self, owner: Owner, change: Change) -> bool:
        """Say whether the caller may see the change. A member of a space does not see how others voted."""
        is_anothers_vote = change.action == "feedback" and (change.author is None or change.author != self.user_id)
        return not (is_anothers_vote and owner.kind == "space" and self.bound_to)

    def voter(self, named: str | None) -> str:
        """Who gives feedback, or asks. A key that is bound to spaces alone is one voter, whatever names it gives."""
        if self.user_id or not self.bound_to:
            user = self.user_id or named
            return f"user:{user}" if user else ""
        return f"key:{self.id}"

    def author_in(self, owner: Owner | OwnerName, named: str | None) -> str | None:
        """Return the author of a write. A key that is bound to a user writes in that user's name alone."""
        if self.user_id and named not in (None, self.user_id):
            raise Forbidden("This key is bound to a user, so author must be that user. Leave author out.")
        return named or (self.user_id if owner.kind == "space" else None)


class Coverage(NamedTuple):
    """The records that meet a condition, in any scope, among several users and spaces."""

    user_ids: Collection[str] | None
    """None for every user that the key reaches."""
    space_ids: Collection[str]
    """Those that the key does not reach are passed over."""
    condition: Condition


def covered_owners(conn: Connection, caller: Caller, coverage: Coverage, *, write: bool = False) -> list[Owner]:
    """Return the owners among whom to look. A named user whom the key does not reach is refused."""
    if write:
        caller.require_writing()
    if coverage.user_ids is None:
        users: list[Owner | None] = [*page_of_owners(conn, caller, kind="user")]
    else:
        users = [find_owner(conn, caller, OwnerName("user", name), write=write) for name in coverage.user_ids]
    names = [OwnerName("space", name) for name in coverage.space_ids]
    spaces = [find_owner(conn, caller, name) for name in names if caller.may(name, write=write)]
    return [owner for owner in (*users, *spaces) if owner]


def find_owner(conn: Connection, caller: Caller, name: OwnerName, *, write: bool = False) -> Owner | None:
    """None for an owner who has stored nothing yet."""
    caller.require(name, write=write)
    return owners.named(conn, caller.tenant, name)


def find_owners(conn: Connection, caller: Caller, names: Sequence[OwnerName]) -> list[Owner]:
    """Return those of the named owners that exist."""
    return [owner for name in names if (owner := find_owner(conn, caller, name))]


def all_owners(conn: Connection, caller: Caller) -> list[Owner]:
    """Return every owner that the caller may read."""
    return owners.page(conn, caller.tenant, only=caller.bound_to)


def every_owner(database: Database, after: int = 0) -> Iterator[Owner]:
    """Of all tenants, for work that has no caller. Each page is a short read of its own."""
    while True:
        with database.read() as conn:
            page = owners.of_all_tenants(conn, after, _PAGE)
        if not page:
            return
        yield from page
        after = page[-1].number


def reach_owner(conn: Connection, caller: Caller, number: int) -> Owner | None:
    """Return the owner of a row that was found by its id, or None if the caller may not know of it."""
    owner = owners.numbered(conn, number)
    return owner if owner and owner.tenant == caller.tenant and caller.may(owner) else None


def spaces_with_work_of(conn: Connection, caller: Caller, user_id: str, numbers: Sequence[int]) -> list[Owner]:
    """Return the spaces from which the caller may export a user's work: all from which it can erase that."""
    may_erase = caller.may(OwnerName("user", user_id), write=True)
    found = (owners.numbered(conn, number) for number in numbers)
    spaces = (owner for owner in found if owner and owner.kind == "space" and owner.tenant == caller.tenant)
    return [space for space in spaces if may_erase or caller.may(space)]


def find_record(
    conn: Connection, caller: Caller, record_id: str, kind: Kind | None = None, *, write: bool = False
) -> tuple[Owner, Record]:
    """Return a record and its owner. One out of the caller's reach looks the same as one that does not exist."""
    for record in records.identified(conn, caller.tenant, [record_id]):
        if kind in (None, record.kind) and (owner := reach_owner(conn, caller, record.owner)):
            caller.require(owner, write=write)
            return owner, record
    raise no_such_record(kind)


def reach_records(conn: Connection, caller: Caller, ids: Collection[str]) -> dict[Owner, list[int]]:
    """Return, by owner, the numbers of those of these records that the caller may read."""
    found = by_owner((record.owner, record.number) for record in records.identified(conn, caller.tenant, ids))
    return {owner: numbers for each, numbers in found.items() if (owner := reach_owner(conn, caller, each))}


def no_such_record(kind: Kind | None) -> NotFound:
    """Build the error for a record that is missing or out of reach."""
    return NotFound(f"No {kind or 'record'} has this id. It may have been erased.")


def find_records(conn: Connection, among: Collection[Owner], ids: Collection[str]) -> list[Record]:
    """Return the records of these owners that have these ids."""
    return records.with_ids(conn, list(among), ids)


def find_keys(conn: Connection, among: Collection[Owner], ids: Collection[str]) -> frozenset[tuple[int, int]]:
    """Return the owner number and record number of each of these owners' records with these ids."""
    return records.keys_of(conn, list(among), ids)


def find_document(conn: Connection, caller: Caller, document_id: str) -> tuple[Owner, StoredDocument]:
    """Return a document and its owner, if the caller may read it."""
    document = documents.identified(conn, caller.tenant, document_id)
    if document and (owner := reach_owner(conn, caller, document.owner)):
        return owner, document
    raise NotFound("No document has this id. It may have been erased.")


def page_of_owners(conn: Connection, caller: Caller, **filters: Any) -> list[Owner]:
    """Return a page of the owners that the caller reaches."""
    return owners.page(conn, caller.tenant, only=caller.bound_to, **filters)


def lock_for_job(conn: Connection, number: int) -> Owner | None:
    """Lock the owner of some background work, which has no caller. None if the owner has been erased."""
    return owners.numbered(conn, number, lock=True)


def service_caller(tenant: str) -> Caller:
    """Return the caller as which the service itself acts on a whole tenant."""
    return Caller(id=ADMIN, tenant=tenant)
