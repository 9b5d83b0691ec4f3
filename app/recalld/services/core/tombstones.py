"""Recognises what was erased when it is sent again. A tombstone is a keyed hash, and holds no words."""

import json
import time
from collections.abc import Collection, Sequence
from hashlib import blake2b, sha256

from recalld.domain.records import Owner, OwnerName, Record, blanked
from recalld.services.core.runtime import Runtime
from recalld.store import erasures
from recalld.store.database import Connection
from recalld.text.sentences import sentence_spans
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

    def of_text(self, text: str) -> str:
        return self._digest("text", text)

    def of_message(self, event: Record, text: str | None = None) -> str:
        """Return the digest of a message, or of a sentence in it. An id reused for other words is a new message."""
        return self._digest("message", *_identity(event), normal_form(event.text if text is None else text))

    def of_blanking(self, event: Record) -> str:
        """Return the digest which says that a message was blanked here, so that its words from before are known."""
        return self._digest("blanked", *_identity(event))

    def of_length(self, event: Record) -> str:
        """Return the digest for a message that was blanked elsewhere, of whose words only the length is known."""
        return self._digest("length", *_identity(event), len(event.text))

    def screen(self, conn: Connection, sent: Sequence[Record]) -> dict[str, str | None]:
        """Return, by id, the new events that bring erased words: with those blanked, or None if nothing is left."""
        digests = {event.id: (self.of_message(event), self.of_length(event), self.of_blanking(event)) for event in sent}
        found = self.find(conn, [digest for own in digests.values() for digest in own])
        screened: dict[str, str | None] = {}
        for event in sent:
            message, length, blanking = digests[event.id]
            if message in found or length in found:
                screened[event.id] = None
            elif blanking in found:
                sentences = {
                    span: self.of_message(event, event.text[slice(*span)]) for span in sentence_spans(event.text)
                }
                buried = self.find(conn, list(sentences.values()))
                screened[event.id] = blanked(event.text, (span for span in sentences if sentences[span] in buried))
        return screened

    def find(self, conn: Connection, digests: Collection[str]) -> dict[str, float]:
        return erasures.find_tombstones(conn, self.scope, digests)

    def any_since(self, conn: Connection, digests: Collection[str], started: float) -> bool:
        """Whether one of these things was erased after some work started."""
        return any(started <= at <= time.time() + _CLOCK_SKEW_SECONDS for at in self.find(conn, digests).values())

    def _digest(self, *parts: object) -> str:
        return blake2b(json.dumps([self.scope, *parts]).encode(), key=self._secret, digest_size=12).hexdigest()


def _identity(event: Record) -> tuple[object, ...]:
    return event.session_id, event.external_id or round(event.occurred_at, 3), *filter(None, [event.scope])
