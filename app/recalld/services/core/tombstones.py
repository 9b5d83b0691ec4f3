"""Recognises what was erased when it is sent again. A tombstone is a keyed hash, and holds no words."""

import json
import time
from collections.abc import Collection, Sequence
from hashlib import blake2b, sha256

from recalld.domain.records import BLANK, Owner, OwnerName, Record
from recalld.services.core.runtime import Runtime
from recalld.store import erasures
from recalld.store.database import Connection
from recalld.text.terms import normal_form

# How far the clocks of two replicas may differ. A tombstone from further ahead was set by a wrong clock.
_CLOCK_SKEW_SECONDS = 60


def scope_of(tenant: str, owner: Owner | OwnerName) -> str:
    """Return the hash that stands for an owner, in every installation."""
    return sha256(json.dumps([tenant, owner.kind, owner.name]).encode()).hexdigest()


class Tombstones:
    """The digests under which one owner's erased things are known."""

    def __init__(self, runtime: Runtime, tenant: str, owner: Owner | OwnerName) -> None:
        self._secret = runtime.secret
        self.scope = scope_of(tenant, owner)

    def of_owner(self) -> str:
        return self._digest("owner")

    def of_id(self, record_or_document: str) -> str:
        return self._digest("id", record_or_document)

    def of_chat(self, session_id: str) -> str:
        return self._digest("chat", session_id)

    def of_question(self, question: str) -> str:
        return self._digest("question", normal_form(question))

    def of_message(self, event: Record) -> str:
        """An id that is reused for other words is another message. Of a blanked one, only the length is known."""
        return self._of_message(event, len(event.text) if BLANK in event.text else event.text)

    def erased_messages(self, conn: Connection, sent: Sequence[Record]) -> set[str]:
        """Return the ids of those of these new events that were erased or blanked before."""
        digests = {
            self._of_message(event, content): event.id for event in sent for content in (event.text, len(event.text))
        }
        return {digests[digest] for digest in self.find(conn, digests)}

    def find(self, conn: Connection, digests: Collection[str]) -> dict[str, float]:
        return erasures.find_tombstones(conn, self.scope, digests)

    def any_since(self, conn: Connection, digests: Collection[str], started: float) -> bool:
        """Whether one of these things was erased after some work started."""
        return any(started <= at <= time.time() + _CLOCK_SKEW_SECONDS for at in self.find(conn, digests).values())

    def _of_message(self, event: Record, content: str | int) -> str:
        return self._digest("message", event.session_id, event.external_id or round(event.occurred_at, 3), content)

    def _digest(self, *parts: object) -> str:
        return blake2b(json.dumps([self.scope, *parts]).encode(), key=self._secret, digest_size=12).hexdigest()
