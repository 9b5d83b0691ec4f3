"""What a query reads about the few records that it may return."""

from collections.abc import Collection
from typing import Any, NamedTuple

from sqlalchemy import (
    BigInteger,
    Column,
    ColumnElement,
    Connection,
    FromClause,
    Select,
    and_,
    bindparam,
    case,
    exists,
    literal_column,
    not_,
    or_,
    select,
    tuple_,
    union_all,
)

from recalld.domain.records import Filters, Record
from recalld.domain.results import Link, LinkKind
from recalld.store import records as stored
from recalld.store.index.filters import completed, conditions, criteria_of
from recalld.store.sql import Earliest, among
from recalld.store.tables.feedback import lessons, votes
from recalld.store.tables.index import index_parts
from recalld.store.tables.records import records
from recalld.store.tables.truth import assertions, rulings, spans

_OWNER = bindparam("owner", type_=BigInteger)


class Found(NamedTuple):
    """A record, with what a search must know before it reads more."""

    record: Record
    has_links: bool
    own_vote: float | None
    """What the asking reader's feedback adds to its weight."""
    owner_has_lessons: bool


def _mentions(column: Column[Any]) -> ColumnElement[bool]:
    return exists().where(column.table.c.owner == _OWNER, column == records.c.number)


_OWN_VOTE = select(votes.c.moved).where(
    votes.c.owner == _OWNER,
    votes.c.record == records.c.number,
    votes.c.voter == bindparam("voter"),
    not_(votes.c.shared),
)
# The added columns spare most queries every further statement.
_FOUND = stored.OWNED.where(among(records.c.number, "numbers")).add_columns(
    or_(*map(_mentions, (spans.c.event, spans.c.memory, rulings.c.record, rulings.c.other, rulings.c.event))),
    _OWN_VOTE.scalar_subquery(),
    exists().where(lessons.c.owner == _OWNER),
)


# A trip that is over was not wrong, but the words of an instruction whose time is up must not be shown again.
_LIMIT = case((records.c.type == literal_column("'instruction'"), records.c.lapses_at))
_LINKED: dict[str, ColumnElement[Any]] = {"expires_at": Earliest(records.c.expires_at, _LIMIT)}


def _links(
    kind: LinkKind,
    own: Column[Any],
    other: Column[Any],
    *conditions: ColumnElement[bool],
    through: FromClause | None = None,
) -> Select[*tuple[Any, ...]]:
    span = (spans.c.start, spans.c.end) if own.table is spans else (literal_column("0"), literal_column("0"))
    return (
        select(
            own, literal_column(f"'{kind}'"), *span, *(_LINKED.get(name, records.c[name]) for name in Link._fields[4:])
        )
        .join_from(
            own.table if through is None else through,
            records,
            and_(records.c.owner == own.table.c.owner, records.c.number == other),
        )
        .where(own.table.c.owner == _OWNER, among(own, "numbers"), *conditions)
    )


_TAKES_BACK = (rulings.c.relation == "overrule") | (rulings.c.relation == "forget")
_RULINGS_OF_SPANS = spans.join(rulings, and_(rulings.c.owner == spans.c.owner, rulings.c.record == spans.c.memory))
# The join implies this, but without it the planner starts with all of the owner's rulings.
_IS_STATED = rulings.c.record.in_(
    select(spans.c.memory).where(spans.c.owner == _OWNER, among(spans.c.event, "numbers")).correlate(None)
)
_FOLLOWED = (rulings.c.relation == "follow") | (rulings.c.relation == "dispute")
_LINKS = union_all(
    _links("states", spans.c.event, spans.c.memory),
    _links("source", assertions.c.memory, assertions.c.event),
    _links("dispute", rulings.c.record, rulings.c.other, rulings.c.relation == "dispute"),
    _links("dispute", rulings.c.other, rulings.c.record, rulings.c.relation == "dispute"),
    _links("follower", rulings.c.record, rulings.c.other, _FOLLOWED),
    _links("follower", spans.c.event, rulings.c.other, _FOLLOWED, _IS_STATED, through=_RULINGS_OF_SPANS),
    _links("forgets", rulings.c.event, rulings.c.record, rulings.c.event.is_not(None), rulings.c.relation == "forget"),
    _links("correction", rulings.c.record, rulings.c.other, _TAKES_BACK),
)
_TAKEN_BACK = select(rulings.c.record, rulings.c.relation).where(
    rulings.c.owner == _OWNER, among(rulings.c.record, "numbers"), _TAKES_BACK
)


def _current() -> Select[int, int]:
    link = (records.c.number, records.c.superseded_at, records.c.superseded_by)
    starts = select(records.c.number.label("start"), *link).where(
        records.c.owner == _OWNER, among(records.c.number, "numbers")
    )
    line = starts.cte("line", recursive=True)
    step = select(line.c.start, *link).where(
        records.c.owner == _OWNER, records.c.number == line.c.superseded_by, line.c.superseded_at <= bindparam("time")
    )
    line = line.union(step)
    holds = or_(line.c.superseded_at.is_(None), line.c.superseded_at > bindparam("time"))
    return select(line.c.start, line.c.number).where(holds)


_CURRENT = _current()
_PINNED = select(records.c.number).where(
    records.c.owner == _OWNER, records.c.kind == "memory", records.c.pinned == literal_column("true")
)
_POSITION = (records.c.occurred_at, records.c.number)
_HERE = tuple_(bindparam("occurred_at"), bindparam("number"))
_IN_CHAT = (
    select(records.c.number)
    .where(records.c.owner == _OWNER, records.c.session_id == bindparam("session_id"), records.c.kind == "event")
    .where(records.c.scope.is_not_distinct_from(bindparam("scope")))
    .limit(1)
)
_NEXT = _IN_CHAT.where(tuple_(*_POSITION) > _HERE).order_by(*_POSITION)
_PREVIOUS = _IN_CHAT.where(tuple_(*_POSITION) < _HERE).order_by(*(column.desc() for column in _POSITION))


_REPLACED = select(records.c.number).where(records.c.owner == _OWNER, among(records.c.superseded_by, "numbers"))
_LATEST_TURNS = (
    select(records.c.number)
    .where(records.c.owner == _OWNER, records.c.kind == "event", records.c.occurred_at <= bindparam("time"))
    .order_by(*(column.desc() for column in _POSITION))
    .limit(bindparam("limit"))
)


def found(conn: Connection, owner: int, numbers: Collection[int], voter: str) -> list[Found]:
    """Load the numbered records as this voter's search sees them."""
    rows = conn.execute(_FOUND, {"owner": owner, "numbers": numbers, "voter": voter}).all()
    return [Found(Record(*row[:-3]), *row[-3:]) for row in rows]


def links(conn: Connection, owner: int, numbers: Collection[int]) -> list[Link]:
    """Return the links from these records to others."""
    return [Link(*row) for row in conn.execute(_LINKS, {"owner": owner, "numbers": numbers}).all()]


def taken_back(conn: Connection, owner: int, numbers: Collection[int]) -> list[tuple[int, str]]:
    """Return those of these records that were corrected or forgotten, each with `overrule` or `forget`."""
    return [*map(tuple, conn.execute(_TAKEN_BACK, {"owner": owner, "numbers": numbers}))]


def current(conn: Connection, owner: int, numbers: Collection[int], time: float) -> dict[int, int]:
    """Return for each record the one that holds at that time: itself, or the end of its line of successors."""
    return dict(conn.execute(_CURRENT, {"owner": owner, "numbers": numbers, "time": time}).all())


def pinned(conn: Connection, owner: int) -> list[int]:
    """Return the numbers of the owner's pinned memories."""
    return list(conn.scalars(_PINNED, {"owner": owner}))


def replaced_by(conn: Connection, owner: int, numbers: Collection[int]) -> list[int]:
    """Return the numbers of the memories that these replaced."""
    return list(conn.scalars(_REPLACED, {"owner": owner, "numbers": numbers}))


def latest_turns(conn: Connection, owner: int, filters: Filters, time: float, limit: int) -> list[int]:
    """Return the numbers of the last events up to that time that the filters admit."""
    criteria = criteria_of(owner, filters)
    parts = select(index_parts.c.number).where(index_parts.c.number == records.c.number, *conditions(tuple(criteria)))
    parts, parameters = completed(parts, criteria)
    return list(conn.scalars(_LATEST_TURNS.where(parts.exists()), parameters | {"time": time, "limit": limit}))


def neighbour(conn: Connection, event: Record, *, after: bool) -> int | None:
    """Return the number of the turn before or after this one in its chat."""
    position = {name: getattr(event, name) for name in ("owner", "scope", "session_id", "occurred_at", "number")}
    number: int | None = conn.scalar(_NEXT if after else _PREVIOUS, position)
    return number
