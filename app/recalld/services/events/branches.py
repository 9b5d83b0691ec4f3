"""Finds where a user's message belongs in the chats seen so far, from the turns that the client sent before it.

Each reply that was served can be continued once. A second, different message after the same reply is an edit.
Where the evidence fits an edit as well as a new message, it is a new message, so that nothing is lost.
"""

from dataclasses import dataclass, replace

from recalld.domain.records import new_id
from recalld.store import exchanges
from recalld.store.database import Connection
from recalld.store.exchanges import Exchange

TRAIL = 4
"""How many of the turns before a message are compared."""
_RESENT_WITHIN_SECONDS = 3600


@dataclass(frozen=True)
class Branch:
    """Where a proxied exchange belongs among the stored chats."""

    exchange: Exchange
    """Still to be saved."""
    parent: Exchange | None = None
    """The exchange that it is the first to continue."""
    resent: bool = False


def place(conn: Connection, owner: int, sent: Exchange) -> Branch:
    """Decide whether an exchange repeats, continues or edits a stored chat, or starts a new one."""
    alike = exchanges.saying(conn, owner, sent.scope, "asked", sent.asked)
    twins = [each for each in alike if (each.trail, each.depth) == (sent.trail, sent.depth)]
    parents = _best_parents(conn, owner, sent)
    likeliest = [parent for parent in parents if _is_whole_history(parent, sent)] or parents
    if twins and (_follows_again(twins[0], likeliest) if parents else _opens_again(conn, owner, twins, sent)):
        return _again(twins, sent)
    if not parents:
        return Branch(in_new_chat(sent))
    waiting = next((parent for parent in (*likeliest, *parents) if not parent.continued), None)
    if not waiting and _is_certain(likeliest, sent):
        for edited in exchanges.children(conn, owner, likeliest[0])[:1]:
            return Branch(_version_of(edited, sent))
    return after(waiting or likeliest[0], sent)


def place_after(conn: Connection, owner: int, parent: Exchange, sent: Exchange) -> Branch:
    """Place an exchange whose client names its parent. Programs fork a response freely, so none is an edit."""
    twins = [each for each in exchanges.children(conn, owner, parent) if each.asked == sent.asked]
    return _again(twins, sent) if twins else after(parent, sent)


def after(parent: Exchange, sent: Exchange) -> Branch:
    """Place an exchange after its parent, in the same chat."""
    return Branch(replace(sent, parent=parent.id, session_id=parent.session_id), parent)


def in_new_chat(exchange: Exchange) -> Exchange:
    """Return a copy of the exchange that starts a new chat."""
    session_id = None if exchange.scope else f"chat-{new_id()}"
    return replace(exchange, session_id=session_id, slot=new_id(), asked_id=None, reply_id=None)


def _best_parents(conn: Connection, owner: int, sent: Exchange) -> list[Exchange]:
    if not sent.trail:
        return []
    asked, replied = sent.trail[-1]
    found = exchanges.saying(conn, owner, sent.scope, "asked" if asked else "replied", asked or replied)
    best = max((_agreement(each, sent) for each in found), default=0)
    return [each for each in found if best and _agreement(each, sent) == best]


def _agreement(parent: Exchange, sent: Exchange) -> int:
    """The user's messages must agree. Replies only add weight, as clients trim them and keep aborted ones."""
    pairs = _aligned(parent, sent)
    if any(ours[0] and theirs[0] and ours[0] != theirs[0] for ours, theirs in pairs):
        return 0
    return sum(one == other for ours, theirs in pairs for one, other in zip(ours, theirs, strict=True))


def _is_whole_history(parent: Exchange, sent: Exchange) -> bool:
    return parent.depth + 1 == sent.depth and all(ours[0] == theirs[0] for ours, theirs in _aligned(parent, sent))


def _aligned(parent: Exchange, sent: Exchange) -> list[tuple[list[str], list[str]]]:
    return list(zip(reversed([*parent.trail, [parent.asked, parent.replied]]), reversed(sent.trail), strict=False))


def _is_certain(parents: list[Exchange], sent: Exchange) -> bool:
    parent = parents[0]
    same_reply = [parent.asked, parent.replied] == sent.trail[-1]
    same_chat = bool(sent.scope) or _is_whole_history(parent, sent)
    return same_reply and same_chat and len({each.slot for each in parents}) == 1


def _follows_again(twin: Exchange, parents: list[Exchange]) -> bool:
    """A reply that was served since the twin, and still waits, belongs to a later point or to another chat."""
    return all(parent.continued or parent.at < twin.at for parent in parents)


def _opens_again(conn: Connection, owner: int, twins: list[Exchange], sent: Exchange) -> bool:
    """With no turn before them, the same words are a regeneration, a new chat, or from a client without history."""
    went_on = any(twin.continued for twin in twins if twin.slot == twins[0].slot)
    if sent.scope:
        return went_on or exchanges.latest(conn, owner, sent.scope).slot == twins[0].slot
    return not went_on and sent.at - twins[0].at < _RESENT_WITHIN_SECONDS


def _again(twins: list[Exchange], sent: Exchange) -> Branch:
    # Without a session's name, each reply served may be another chat's, and keeps a row to be continued from.
    for twin in twins if sent.scope else ():
        if (twin.slot, twin.replied) == (twins[0].slot, sent.replied):
            return Branch(replace(twin, at=sent.at), resent=True)
    return Branch(_version_of(twins[0], sent), resent=True)


def _version_of(earlier: Exchange, sent: Exchange) -> Exchange:
    kept = {name: getattr(earlier, name) for name in ("session_id", "slot", "parent", "asked_id", "reply_id")}
    return replace(sent, **kept)
