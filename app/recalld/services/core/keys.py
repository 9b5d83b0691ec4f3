"""Issuing, checking and revoking API keys."""

import hmac
import time
from hashlib import sha256
from typing import Any

from recalld.admin_key import new_key
from recalld.domain.records import to_datetime
from recalld.errors import Conflict, NotFound, Unauthorized
from recalld.schemas.common import Page, Paged
from recalld.schemas.keys import DEFAULT_TENANT, IssuedKey, Key, NewKey
from recalld.services.core.access import ADMIN, Caller
from recalld.services.core.cursors import cut_page, read_cursor
from recalld.services.core.runtime import Runtime
from recalld.store import keys

ADMIN_CALLER = Caller(id=ADMIN, tenant=DEFAULT_TENANT)


async def authenticate(runtime: Runtime, authorization: str | None) -> Caller:
    """Return the caller whose key is in the Authorization header, or refuse the request."""
    scheme, _, key = (authorization or "").partition(" ")
    if scheme.lower() != "bearer" or not (key := key.strip()):
        raise Unauthorized("Send the header `Authorization: Bearer KEY`. `recalld keys show` gives the admin key.")
    if hmac.compare_digest(key.encode(), runtime.admin_key.encode()):
        return ADMIN_CALLER
    # The tenant is not known yet, so keys take turns.
    return await runtime.pools.run("key", _digest(key), lambda: _look_up(runtime, key))


def issue(runtime: Runtime, caller: Caller, request: NewKey) -> IssuedKey:
    """Create a key and return it. Only its digest is stored."""
    caller.require_admin()
    key = _key_for_retry(runtime, caller) or new_key()
    row = {**request.model_dump(), "id": _digest(_digest(key))[:24], "created_at": time.time()}
    with runtime.database.write() as conn:
        keys.add(conn, {**row, "digest": _digest(key)})
    return IssuedKey(**_show(row).model_dump(), key=key)


def page(runtime: Runtime, caller: Caller, listing: Paged) -> Page[Key]:
    """List one page of the keys."""
    caller.require_admin()
    (after,) = read_cursor(listing.cursor, str) or [""]
    with runtime.database.read() as conn:
        rows, cursor = cut_page(keys.page(conn, after, listing.limit + 1), listing.limit, lambda row: [row["id"]])
    return Page[Key](items=[_show(row) for row in rows], next_cursor=cursor)


def revoke(runtime: Runtime, caller: Caller, key_id: str) -> None:
    """Delete a key, unless it is the admin key."""
    caller.require_admin()
    if key_id == ADMIN:
        raise Conflict(
            "The admin key cannot be revoked. Set another RECALLD_API_KEY, or delete admin.key, and restart."
        )
    with runtime.database.write() as conn:
        if not keys.remove(conn, key_id):
            raise NotFound("No key has this id. It may have been revoked.")


def _look_up(runtime: Runtime, key: str) -> Caller:
    with runtime.database.read() as conn:
        row = keys.with_digest(conn, _digest(key))
    if row is None:
        raise Unauthorized("This key is unknown or revoked. `recalld keys show` gives the admin key.")
    del row["created_at"]
    return Caller(**row)


def _key_for_retry(runtime: Runtime, caller: Caller) -> str | None:
    """Only a key's hash is stored, so a retry can give the same key only by deriving it."""
    if caller.retry is None:
        return None
    digest = hmac.digest(runtime.admin_key.encode() + runtime.secret, "".join(caller.retry).encode(), sha256)
    return f"rk_{digest[:24].hex()}"


def _digest(key: str) -> str:
    # A key has 192 random bits, so a slow hash would add nothing.
    return sha256(key.encode()).hexdigest()


def _show(row: dict[str, Any]) -> Key:
    return Key(**{**row, "created_at": to_datetime(row["created_at"])})
