"""Issuing, checking and revoking API keys."""

import hmac
import time
from hashlib import sha256
from typing import Any

from recalld.admin_key import id_of_key, key_digest, new_key
from recalld.domain.records import optional_datetime, to_datetime
from recalld.errors import Conflict, Forbidden, Invalid, NotFound, Unauthorized
from recalld.schemas.common import Page, Paged
from recalld.schemas.keys import DEFAULT_TENANT, IssuedKey, Key, NewKey
from recalld.services.core.access import ADMIN, Caller
from recalld.services.core.cursors import cut_page, read_cursor
from recalld.services.core.runtime import Runtime
from recalld.store import keys

ADMIN_CALLER = Caller(id=ADMIN, tenant=DEFAULT_TENANT)
_TIMES = ("created_at", "expires_at", "last_used_at")
# Noting every use would make each request a write.
_USE_PRECISION_SECONDS = 60


async def authenticate(runtime: Runtime, authorization: str | None, *, for_metrics: bool = False) -> Caller:
    """Return the caller whose key is in the Authorization header, or refuse the request."""
    scheme, _, key = (authorization or "").partition(" ")
    # mem0's clients say Token.
    if scheme.lower() not in ("bearer", "token") or not (key := key.strip()):
        raise Unauthorized("Send the header `Authorization: Bearer KEY`. `recalld keys show` gives the admin key.")
    if hmac.compare_digest(key.encode(), runtime.admin_key.encode()):
        return ADMIN_CALLER
    # The tenant is not known yet, so keys take turns.
    caller = await runtime.pools.run("key", key_digest(key), lambda: _look_up(runtime, key))
    if caller.metrics_only and not for_metrics:
        raise Forbidden("This key reads /metrics and nothing else. Use another.")
    return caller


def issue(runtime: Runtime, caller: Caller, request: NewKey) -> IssuedKey:
    """Create a key and return it. Only its digest is stored."""
    caller.require_admin()
    key = _key_for_retry(runtime, caller) or new_key()
    now, expires_at = time.time(), request.expires_at.timestamp() if request.expires_at else None
    if expires_at is not None and expires_at <= now:
        raise Invalid("expires_at: this time has passed. Give a later one, or none.")
    row = {**request.model_dump(), "id": id_of_key(key), "created_at": now, "expires_at": expires_at}
    with runtime.database.write() as conn:
        keys.add(conn, {**row, "digest": key_digest(key)})
    return IssuedKey(**_show(row).model_dump(), key=key)


def page(runtime: Runtime, caller: Caller, listing: Paged) -> Page[Key]:
    """List one page of the keys."""
    caller.require_admin()
    (after,) = read_cursor(listing.cursor, str) or [""]
    write_uses(runtime)
    with runtime.database.read() as conn:
        rows, cursor = cut_page(keys.page(conn, after, listing.limit + 1), listing.limit, lambda row: [row["id"]])
    return Page[Key](items=[_show(row) for row in rows], next_cursor=cursor)


def revoke(runtime: Runtime, caller: Caller, key_id: str) -> None:
    """Delete a key, unless it is the admin key."""
    caller.require_admin()
    if key_id in (ADMIN, id_of_key(runtime.admin_key)):
        raise Conflict(
            "The admin key cannot be revoked. Set another RECALLD_API_KEY, or delete admin.key, and restart."
        )
    with runtime.database.write() as conn:
        if not keys.remove(conn, key_id):
            raise NotFound("No key has this id. It may have been revoked.")


def write_uses(runtime: Runtime) -> None:
    """Store the uses of keys that were noted in memory."""
    if times := runtime.key_uses.copy():
        with runtime.database.write() as conn:
            keys.note_uses(conn, times)
        for key_id in times:
            runtime.key_uses.pop(key_id, None)


def _look_up(runtime: Runtime, key: str) -> Caller:
    with runtime.database.read() as conn:
        row = keys.with_digest(conn, key_digest(key))
    if row is None:
        raise Unauthorized("This key is unknown or revoked. `recalld keys show` gives the admin key.")
    now = time.time()
    if row["expires_at"] is not None and row["expires_at"] <= now:
        raise Unauthorized(
            f"This key expired on {to_datetime(row['expires_at']):%Y-%m-%d at %H:%M} UTC. Use a new one."
        )
    if abs(now - (row["last_used_at"] or 0)) > _USE_PRECISION_SECONDS:
        runtime.key_uses[row["id"]] = now
    return Caller(**{name: value for name, value in row.items() if name not in ("name", *_TIMES)})


def _key_for_retry(runtime: Runtime, caller: Caller) -> str | None:
    """Only a key's hash is stored, so a retry can give the same key only by deriving it."""
    if caller.retry is None:
        return None
    digest = hmac.digest(runtime.admin_key.encode() + runtime.secret, "".join(caller.retry).encode(), sha256)
    return f"rk_{digest[:24].hex()}"


def _show(row: dict[str, Any]) -> Key:
    return Key.model_validate(row | {name: optional_datetime(row.get(name)) for name in _TIMES})
