"""Reading the graph. Names are read by their first word, as those that share it may be one entity."""

from collections.abc import Collection, Sequence
from typing import NamedTuple

from sqlalchemy import (
    BigInteger,
    Connection,
    Text,
    and_,
    bindparam,
    case,
    cast,
    false,
    func,
    or_,
    select,
    true,
    tuple_,
    union,
)

from recalld.domain.records import Record, Scopes
from recalld.store import records as stored
from recalld.store.graph import RelationRow
from recalld.store.sql import among
from recalld.store.tables.graph import mentions, relations, splits
from recalld.store.tables.records import records


class Name(NamedTuple):
    """Mentions that are alike in all but their record."""

    key: str
    role: str
    part: str
    name: str
    type: str | None
    sure: bool
    holds: bool
    """Whether any of its records does."""
    records: list[int]


class StatedRelation(NamedTuple):
    """A relation with its memory's id and period."""

    relation: RelationRow
    id: str
    occurred_at: float
    gaps: list[list[float]]
    ends_at: float | None


_OWNER = bindparam("owner", type_=BigInteger)
_WORDS = select(mentions.c.first_word).where(mentions.c.owner == _OWNER)
_SPLIT = and_(splits.c.owner == _OWNER, splits.c.record == mentions.c.record, splits.c.key == mentions.c.key)
_LINKED_WORDS = union(_WORDS.where(mentions.c.role != ""), _WORDS.join_from(splits, mentions, _SPLIT))
_ALIKE = mentions.c.key, mentions.c.role, splits.c.part, mentions.c.name, mentions.c.type, mentions.c.sure
_NAMES = (
    select(
        *_ALIKE,
        func.max(case((stored.ends_at() <= bindparam("moment"), 0), else_=1)),
        func.aggregate_strings(cast(mentions.c.record, Text), ","),
    )
    .join_from(mentions, records, and_(records.c.owner == _OWNER, records.c.number == mentions.c.record))
    .outerjoin(splits, _SPLIT)
    .where(mentions.c.owner == _OWNER, among(mentions.c.first_word, "words"))
    # Unpublished and replaced passages are left out.
    .where(
        or_(records.c.kind != "passage", records.c.superseded_at.is_(None), records.c.superseded_at > bindparam("now"))
    )
    .group_by(*_ALIKE)
    .order_by(func.min(mentions.c.record))
)
_STATED = (
    select(*(relations.c[name] for name in RelationRow._fields))
    .add_columns(records.c.id, records.c.occurred_at, records.c.gaps, stored.ends_at())
    .join_from(relations, records, and_(records.c.owner == _OWNER, records.c.number == relations.c.record))
    .where(relations.c.owner == _OWNER, among(relations.c.record, "numbers"))
    .order_by(relations.c.record, relations.c.position)
)
_LATEST = (
    select(records.c.number)
    .where(records.c.owner == _OWNER, among(records.c.number, "numbers"))
    .order_by(records.c.occurred_at.desc(), records.c.number.desc())
    .limit(bindparam("limit"))
)


def first_words(conn: Connection, owner: int) -> list[str]:
    """Return the distinct first words of the owner's names."""
    return list(conn.scalars(_WORDS.distinct(), {"owner": owner}))


def linked_words(conn: Connection, owner: int) -> list[str]:
    """Return the first words of names that a role or a split may join to a name with another first word."""
    return list(conn.scalars(_LINKED_WORDS, {"owner": owner}))


def words_from(
    conn: Connection, owner: int, first: str, limit: int, *, holding: Collection[str], type: str | None
) -> list[str]:
    """Return first words in order, of names that may hold one of these texts and have this type."""
    columns = mentions.c.key, mentions.c.role, func.lower(mentions.c.name)
    holds = or_(false(), *(column.contains(text, autoescape=True) for column in columns for text in holding))
    query = _WORDS.where(mentions.c.first_word >= first, holds if holding else true())
    query = query.where(mentions.c.type == type if type else mentions.c.sure)
    return list(conn.scalars(query.distinct().order_by(mentions.c.first_word).limit(limit), {"owner": owner}))


def starting_with(
    conn: Connection, owner: int, scopes: Scopes | None, words: Collection[str], now: float, moment: float
) -> list[Name]:
    """Return the names with these first words, in the order in which they were first mentioned."""
    rows = conn.execute(
        _NAMES.where(stored.in_scopes(scopes)), {"owner": owner, "words": words, "now": now, "moment": moment}
    ).all()
    return [
        Name(key, role, part or "", name, type, sure, bool(holds), list(map(int, numbers.split(","))))
        for key, role, part, name, type, sure, holds, numbers in rows
    ]


def stated_in(conn: Connection, owner: int, numbers: Collection[int]) -> list[StatedRelation]:
    """Return the relations that these records state."""
    rows = conn.execute(_STATED, {"owner": owner, "numbers": numbers}).all()
    return [StatedRelation(RelationRow._make(row[:-4]), *row[-4:]) for row in rows]


def latest(
    conn: Connection, owner: int, numbers: Collection[int], limit: int, before: Sequence[float] | None = None
) -> list[Record]:
    """Return the latest `limit` of these records, oldest first. `before` is a record's time and number."""
    query = _LATEST.where(tuple_(records.c.occurred_at, records.c.number) < tuple(before)) if before else _LATEST
    last = conn.scalars(query, {"owner": owner, "numbers": numbers, "limit": limit}).all()
    found = stored.numbered(conn, owner, last)
    return [found[number] for number in reversed(last)]
