"""Memory for a chat whose client resends its history: what to add to the prompt, and what is new to record."""

import time
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from hashlib import blake2b, sha256
from math import inf
from typing import NamedTuple

from recalld import limits
from recalld.domain.records import BLANK, Owner, OwnerName, blanked, is_same_text, to_datetime
from recalld.schemas.context import Context, ContextRequest
from recalld.schemas.events import NewEvents
from recalld.schemas.queries import Result
from recalld.services.core.access import Caller, find_owner, find_owners, find_records
from recalld.services.core.ledger import Ledger, OwnerErased, transact
from recalld.services.core.redaction import texts_without_answers
from recalld.services.core.runtime import Runtime
from recalld.services.core.tombstones import Tombstones
from recalld.services.events import branches
from recalld.services.events import service as events
from recalld.services.events.branches import Branch
from recalld.services.search import context
from recalld.store import assertions, exchanges, records
from recalld.store.database import Connection
from recalld.store.exchanges import Exchange
from recalld.text.ends import ends
from recalld.text.secrets import redact
from recalld.understanding import restatements

_MOST_UNANSWERED = 100
# In the place of an event's id, it makes the turn count as erased when the client sends it again.
_NOT_STORED = "not stored"


class ChatTurn(NamedTuple):
    """`asked` is None for a reply that a cut-off history starts with."""

    asked: str | None
    replied: str = ""
    name: str | None = None


class ModelReply(NamedTuple):
    text: str
    response_id: str | None = None
    """By which a later request may go on from it."""
    is_stored: bool = True
    """Whether the upstream keeps the chat under that id."""


@dataclass(frozen=True, kw_only=True)
class ProxiedChat:
    """A conversation that was sent through the proxy."""

    user_id: str
    space_ids: Sequence[str]
    scope: str | None
    session_id: str | None
    message_id: str | None
    """The front end's id of the user's message."""
    previous_response_id: str | None
    turns: Sequence[ChatTurn]
    """The last is the one to be answered."""
    turns_at_risk: int
    """How many of the first turns the upstream may drop for lack of room."""
    is_recorded: bool
    max_tokens: int
    at: float

    @property
    def owner(self) -> OwnerName:
        return OwnerName("user", self.user_id)


def recall(runtime: Runtime, caller: Caller, chat: ProxiedChat) -> tuple[ProxiedChat, Context]:
    """Return the chat as it is to be recorded, and its context without the turns that the model will read anyway."""
    in_prompt: list[str] = []
    with runtime.database.read() as conn:
        if owner := find_owner(conn, caller, chat.owner):
            chat = _without_guidance(conn, owner.number, _key(runtime, chat), chat)
        redacted = _without_answers(chat)
        if owner:
            in_prompt = _ids_in_prompt(conn, owner, _key(runtime, chat), redacted)
    request = ContextRequest(
        user_id=chat.user_id,
        space_ids=list(chat.space_ids),
        scopes=[chat.scope] if chat.scope else [],
        text=ends(redacted.turns[-1].asked or ""),
        exclude_ids=in_prompt[-limits.BATCH :],
        max_tokens=chat.max_tokens,
        split=True,
    )
    return chat, context.assemble(runtime, caller, request)


def record(runtime: Runtime, caller: Caller, chat: ProxiedChat, reply: ModelReply, recalled: Sequence[Result]) -> None:
    """Store the user's unanswered messages and the reply. Earlier turns are never taken from a client's history."""
    chat = _without_answers(replace(chat, turns=[*chat.turns[:-1], chat.turns[-1]._replace(replied=reply.text)]))
    key, replied_at = _key(runtime, chat), time.time()
    sent = _unanswered(key, chat)
    tombstones = Tombstones(runtime, caller.tenant, chat.owner)

    def work(ledger: Ledger) -> None:
        # The lock comes first, so that an erasure under way has ended.
        ledger.open(caller, chat.owner)
        if tombstones.any_since(ledger.conn, [tombstones.of_owner()], chat.at):
            raise OwnerErased
        recorder = _Recorder(ledger, caller, chat, replied_at, _erased_since(ledger, caller, chat, recalled))
        recorder.record(key, sent, _exchange_id(key, chat, reply))

    with suppress(OwnerErased):
        transact(runtime, work)


def _erased_since(ledger: Ledger, caller: Caller, chat: ProxiedChat, recalled: Sequence[Result]) -> list[Result]:
    """Those of the recalled records that were erased or blanked while the model wrote its reply."""
    names = [chat.owner, *(OwnerName("space", name) for name in chat.space_ids)]
    found = (
        find_records(ledger.conn, find_owners(ledger.conn, caller, names), [each.id for each in recalled])
        if recalled
        else []
    )
    blanks = {record.id: record.text.count(BLANK) for record in found}
    return [each for each in recalled if blanks.get(each.id, inf) > each.text.count(BLANK)]


def _without_answers(chat: ProxiedChat) -> ProxiedChat:
    """Redact answers by the client's history, which may hold a question that was never stored."""
    texts = iter(texts_without_answers(text or "" for turn in chat.turns for text in (turn.asked, turn.replied)))
    return replace(chat, turns=[ChatTurn(next(texts) or turn.asked, next(texts), turn.name) for turn in chat.turns])


def _key(runtime: Runtime, chat: ProxiedChat) -> bytes:
    """Return the key of a user's digests. Each scope has its own, so that its chats are never taken for another's."""
    whose = f"{chat.user_id}\x00{chat.scope}" if chat.scope else chat.user_id
    return sha256(runtime.admin_key.encode() + runtime.secret + whose.encode()).digest()


def _exchange_id(key: bytes, chat: ProxiedChat, reply: ModelReply) -> str | None:
    """Return the id by which a later request finds this exchange, if the upstream or the front end gave it one."""
    if reply.response_id:
        return _response_mark(key, reply.response_id, reply.is_stored)
    return _message_mark(key, chat) if chat.message_id else None


def _response_mark(key: bytes, response_id: str, is_stored: bool) -> str:
    return _digest(key, ascii(("response", response_id, is_stored)))


def _message_mark(key: bytes, chat: ProxiedChat) -> str:
    return _digest(key, ascii(("message", chat.session_id, chat.message_id)))


def _previous(conn: Connection, owner: int, key: bytes, chat: ProxiedChat) -> tuple[Exchange | None, bool]:
    """Return the exchange that `previous_response_id` names, and whether the upstream has kept its chat."""
    for is_stored in (True, False) if chat.previous_response_id else ():
        if found := exchanges.get(conn, owner, _response_mark(key, chat.previous_response_id or "", is_stored)):
            return found, is_stored
    return None, False


def _without_guidance(conn: Connection, owner: int, key: bytes, chat: ProxiedChat) -> ProxiedChat:
    """Drop a last message that only says how to regenerate a reply. It comes under the id of the one before it."""
    first = exchanges.get(conn, owner, _message_mark(key, chat)) if chat.message_id and len(chat.turns) > 1 else None
    if first and first.depth != len(chat.turns) - 1:
        before = replace(chat, turns=chat.turns[:-1])
        if _digests(key, _without_answers(before).turns[-1])[0] == first.asked:
            return before
    return chat


def _unanswered(key: bytes, chat: ProxiedChat) -> list[Exchange]:
    turns, first = chat.turns, len(chat.turns) - 1
    while first > max(0, len(turns) - _MOST_UNANSWERED) and not turns[first - 1].replied:
        first -= 1
    start = max(0, first - branches.TRAIL)
    digests = [_digests(key, turn) for turn in turns[start:]]
    return [
        Exchange(
            scope=_digest(key, chat.session_id) if chat.session_id else "",
            depth=start + index,
            trail=digests[max(0, index - branches.TRAIL) : index],
            asked=digests[index][0],
            replied=digests[index][1],
            at=chat.at,
        )
        for index in range(first - start, len(digests))
    ]


def _digests(key: bytes, turn: ChatTurn) -> list[str]:
    # Taken after redaction, so that a password cannot be guessed from it, and of the ends alone, as that takes time.
    asked = "" if turn.asked is None else _digest(key, f"{len(turn.asked)} {redact(ends(turn.asked))[0]}")
    return [asked, turn.replied and _digest(key, turn.replied)]


def _digest(key: bytes, text: str) -> str:
    return blake2b(text.encode(), key=key, digest_size=8).hexdigest()


def _first_new(conn: Connection, owner: int, sent: list[Exchange], previous: Exchange | None) -> tuple[int, Branch]:
    """The last of these messages that is known or follows a known one, or else the first."""
    if previous:
        return 0, branches.place_after(conn, owner, previous, sent[0])
    for index in reversed(range(len(sent))):
        found = branches.place(conn, owner, sent[index])
        if found.resent or found.exchange.parent:
            break
    return index, found


def _ids_in_prompt(conn: Connection, owner: Owner, key: bytes, chat: ProxiedChat) -> list[str]:
    previous, is_stored = _previous(conn, owner.number, key, chat)
    own = _first_new(conn, owner.number, _unanswered(key, chat), previous)[1].exchange
    steps = (limits.BATCH // 2 if is_stored else 0) if previous else own.depth - chat.turns_at_risk
    line = exchanges.events_up_to(conn, owner.number, own.parent, steps) if own.parent and steps > 0 else []
    ids = [id for pair in (*line, (own.asked_id, own.reply_id)) for id in pair]
    starts_with_reply = chat.turns[0].asked is None and line and len(line) == own.depth
    shown = [id for id in (ids[1:] if starts_with_reply else ids) if id]
    return shown + (_stated_only_in(conn, owner, own.asked_id) if own.asked_id else [])


def _stated_only_in(conn: Connection, owner: Owner, event_id: str) -> list[str]:
    """Return the ids of the memories that rest on one message, as an edit must not be answered from its old words."""
    sources = {event.number for event in find_records(conn, [owner], [event_id])}
    stated = assertions.of(conn, owner.number, assertions.memories_from(conn, owner.number, sources))
    numbers = [number for number, own in stated.items() if all(each.event in sources for each in own)]
    return [memory.id for memory in records.numbered(conn, owner.number, numbers).values()]


class _Recorder:
    def __init__(
        self, ledger: Ledger, caller: Caller, chat: ProxiedChat, replied_at: float, erased: list[Result]
    ) -> None:
        self._ledger, self._caller, self._chat, self._replied_at = ledger, caller, chat, replied_at
        self._owner: Owner = ledger.open(caller, chat.owner)
        self._erased = erased

    def record(self, key: bytes, sent: list[Exchange], last_id: str | None) -> None:
        conn, owner = self._ledger.conn, self._owner.number
        first, found = _first_new(conn, owner, sent, _previous(conn, owner, key, self._chat)[0])
        for following in sent[first + 1 :]:
            found = branches.after(self._keep(found), following)
        if last_id and not exchanges.get(conn, owner, last_id):
            found = replace(found, exchange=replace(found.exchange, id=last_id))
        self._keep(found)

    def _keep(self, found: Branch) -> Exchange:
        exchange = replace(found.exchange)
        if found.parent:
            exchange.session_id = self._continue(found.parent, exchange).session_id
        if self._is_chat_erased(exchange):
            exchange.asked_id = _NOT_STORED
        elif not found.resent or self._is_whole(exchange):
            self._store(exchange, self._without_erased(self._chat.turns[exchange.depth]), self._replied_at)
        if self._erased:
            exchange.reply_id = _NOT_STORED
        exchanges.save(self._ledger.conn, self._owner.number, exchange)
        return exchange

    def _continue(self, parent: Exchange, child: Exchange) -> Exchange:
        """Of several versions of a turn, the one that the chat goes on from is the one to hold."""
        others = [each for each in exchanges.versions(self._ledger.conn, self._owner.number, parent) if each != parent]
        if others and child.trail[-1:] == [[parent.asked, parent.replied]] and self._is_whole(parent):
            if not (parent.scope or parent.parent or parent.continued) and any(each.continued for each in others):
                parent = branches.in_new_chat(parent)  # What looked like a regeneration was a second chat.
            self._store(parent, self._chat.turns[child.depth - 1], self._chat.at)
        parent.continued = True
        exchanges.save(self._ledger.conn, self._owner.number, parent)
        return parent

    def _is_chat_erased(self, exchange: Exchange) -> bool:
        tombstones = Tombstones(self._ledger.runtime, self._caller.tenant, self._owner)
        session_id = self._chat.session_id or exchange.session_id or ""
        return tombstones.any_since(self._ledger.conn, [tombstones.of_chat(session_id)], self._chat.at)

    def _without_erased(self, turn: ChatTurn) -> ChatTurn:
        """A reply that was written from erased words is left out, and so is what repeats them in the message."""
        if not self._erased:
            return turn
        facts = tuple(each.text for each in self._erased if each.kind == "memory")
        found = self._ledger.cache.call(restatements, turn.asked or "", "user", facts) or []
        spans = [mention.span for mention in found if mention.sense not in ("names", "other")]
        return turn._replace(asked=turn.asked and blanked(turn.asked, spans), replied="")

    def _is_whole(self, exchange: Exchange) -> bool:
        """Whether its events are as they were stored, with nothing erased or blanked."""
        ids = [id for id in (exchange.asked_id, exchange.reply_id) if id]
        found = find_records(self._ledger.conn, [self._owner], ids)
        return len(found) == len(ids) and not any(BLANK in event.text for event in found)

    def _set_aside_other_version(self, exchange: Exchange, turn: ChatTurn) -> None:
        """An edit in a chat program only starts another branch, so the old message and its reply are kept."""
        ids = [f"{exchange.slot}:{role}" for role in ("user", "assistant")]
        old = records.with_external_ids(self._ledger.conn, self._owner.number, ids)
        stored = next((event.text for event in old if event.role == "user"), None)
        if stored and turn.asked and not is_same_text(redact(turn.asked[: limits.TEXT_CHARACTERS])[0], stored):
            events.set_aside(self._ledger, old)

    def _store(self, exchange: Exchange, turn: ChatTurn, replied_at: float) -> None:
        sides = {"user": (turn.asked, turn.name, self._chat.at), "assistant": (turn.replied, None, replied_at)}
        messages = [
            {
                "role": role,
                "content": text[: limits.TEXT_CHARACTERS],
                "name": name,
                "external_id": f"{exchange.slot}:{role}",
                "occurred_at": to_datetime(at),
            }
            for role, (text, name, at) in sides.items()
            if text
        ]
        if messages:
            self._set_aside_other_version(exchange, turn)
            session_id = self._chat.session_id or exchange.session_id
            request = NewEvents.model_validate(
                {
                    "user_id": self._chat.user_id,
                    "scope": self._chat.scope,
                    "session_id": session_id,
                    "messages": messages,
                }
            )
            ids = {event.role: event.id for event in events.EventWrite(self._caller, request)(self._ledger).events}
            exchange.asked_id = ids.get("user", exchange.asked_id)
            exchange.reply_id = ids.get("assistant", exchange.reply_id)
