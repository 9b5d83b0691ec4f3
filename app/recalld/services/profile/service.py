"""An owner's current facts as keys and values."""

import re
import time

from recalld.text.dates import find_periods
from recalld.understanding.facts.fact import is_happening
from recalld.understanding.facts.safety import guards_safety
from recalld.understanding.statements import SPEAKER
from recalld.understanding.statements import Statement
from recalld.understanding.statements import read_statements
from recalld.text.terms import terms
from recalld.ranking.weights import strength
from recalld.domain.records import Filters
from recalld.domain.records import Owner
from recalld.domain.records import Record
from recalld.domain.records import to_datetime
from recalld.schemas.profile import Profile, ProfileItem, ProfileRequest
from recalld.services.core.access import Caller
from recalld.services.core.access import find_owner
from recalld.services.profile.lines import as_line
from recalld.services.profile.lines import lies_ahead
from recalld.services.core.runtime import Runtime
from recalld.store import current, index
from recalld.store.current import Scope
from recalld.store.database import Connection

_IDENTITY = frozenset({"name", "home", "job", "employer"})
_ESSENTIAL_TERMS = terms("name called live moved based work job allergic allergy intolerant medication mg")
_ESSENTIAL_CANDIDATES = 60
_KEPT_WHOLE = frozenset({"instruction", "goal", "plan", "decision"})
_TASTES = frozenset({"likes", "dislikes", "preference", "fears"})
_WORD = re.compile(r"\w+")
_READ_CHARACTERS = 500


def get(runtime: Runtime, caller: Caller, request: ProfileRequest) -> Profile:
    now, half_life = time.time(), runtime.settings.half_life_days
    with runtime.database.read() as conn:
        if not (owner := find_owner(conn, caller, request.owner)):
            return Profile()
        memories = strongest(conn, scope_of(owner, now, request.namespace), half_life, request.limit + 1)
    profile = Profile(truncated=len(memories) > request.limit)
    for memory in memories[: request.limit]:
        for key, value in _keys_and_values(memory, now):
            profile.items.append(_item(memory, key, value, strength(memory, owner, now, half_life), now))
            profile.facts[key] = list(dict.fromkeys([*profile.facts.get(key, ()), value]))
    return profile


def scope_of(owner: Owner, now: float, namespace: str | None = None) -> Scope:
    """What happened once says nothing about how things are."""
    return Scope(owner, now, namespace, without_types=("happening",))


def strongest(conn: Connection, scope: Scope, half_life_days: float, limit: int) -> list[Record]:
    """Pinned memories, then the essential ones, then the others by strength."""
    found = current.strongest(conn, scope, half_life_days, limit)
    if len(found) == limit:
        found = list({memory.number: memory for memory in (*found, *_maybe_essential(conn, scope))}.values())

    def rank(memory: Record) -> tuple[bool, bool, float, int]:
        return (
            memory.pinned,
            is_essential(memory),
            strength(memory, scope.owner, scope.now, half_life_days),
            memory.number,
        )

    return sorted(found, key=rank, reverse=True)[:limit]


def is_essential(memory: Record) -> bool:
    """A name, home or job, or a fact that safety hangs on: it matters however long it has gone unused."""
    return memory.type == "safety" or any(
        (each.subject == SPEAKER and each.attribute in _IDENTITY and not each.negated)
        or guards_safety(each, memory.text)
        for each in _statements(memory)
    )


def _maybe_essential(conn: Connection, scope: Scope) -> list[Record]:
    """An old name or allergy is weak, and so is looked for by its words."""
    filters = Filters(kinds=("memory",), ends_after=scope.now)
    numbers = index.containing(conn, scope.owner.number, _ESSENTIAL_TERMS, filters, _ESSENTIAL_CANDIDATES)
    return current.among_numbers(conn, scope, numbers)


def _statements(memory: Record) -> list[Statement]:
    return read_statements(memory.text, memory.name) if len(memory.text) <= _READ_CHARACTERS else []


def _keys_and_values(memory: Record, now: float) -> list[tuple[str, str]]:
    """What does not read as a named attribute with its value goes whole under the memory's type."""
    statements = _statements(memory)
    if lies_ahead(memory, now) or (not memory.key and any(_starts_later(memory, each, now) for each in statements)):
        return [("plan", as_line(memory, now))]
    if memory.key or memory.type in _KEPT_WHOLE:
        return [(memory.key or str(memory.type), memory.text)]
    holding = [each for each in statements if not ("ended" in each.cues or is_happening(each))]
    found = [(key, each.value) for each in holding if (key := _key_of(each, memory))]
    is_covered = bool(statements) and len(found) == len(holding)
    return found if is_covered else [*found, (memory.type or "note", memory.text)]


def _starts_later(memory: Record, statement: Statement, now: float) -> bool:
    """As in "I start at Acme in March". In "the deadline is in March", the date is the value."""
    text = memory.text[slice(*statement.span)]
    dates = (each for each in find_periods(text, memory.local_time) if each.start.timestamp() > now)
    is_value = any(phrase.kind == "when" for phrase in statement.phrases[:1])
    return statement.single and not is_value and any(text[slice(*each.span)] not in statement.value for each in dates)


def _key_of(statement: Statement, memory: Record) -> str:
    """Empty unless a noun names the attribute. A verb makes a poor key: "take", "have", "switch"."""
    attribute, subject = statement.attribute, _with_capitals(statement, memory)
    if not (statement.asserted and statement.value and statement.tense == "present"):
        return ""
    if statement.negated:
        attribute = "dislikes" if attribute == "likes" else ""
    if attribute == "is":
        return subject if statement.single and statement.subject != SPEAKER else ""
    if not attribute or not (statement.verb == "be" or attribute in _TASTES):
        return ""
    return attribute if statement.subject == SPEAKER else f"{subject}: {attribute}"


def _with_capitals(statement: Statement, memory: Record) -> str:
    """The subject, with the names in it as they were written."""
    holder = statement.holder
    named = memory.text[slice(*holder.span)] if holder and holder.kind == "name" else ""
    written = {word.lower(): word for word in _WORD.findall(f"{named} {memory.name or ''}") if terms(word)}
    return _WORD.sub(lambda word: written.get(word[0], word[0]), statement.subject)


def _item(memory: Record, key: str, value: str, strength_now: float, now: float) -> ProfileItem:
    return ProfileItem(
        key=key,
        value=value,
        id=memory.id,
        text=memory.text,
        status=memory.status(now),
        pinned=memory.pinned,
        strength=strength_now,
        occurred_at=to_datetime(memory.occurred_at),
    )
