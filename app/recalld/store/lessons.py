"""Lessons as rows, found by the vector of their question."""

from collections.abc import Sequence
from dataclasses import fields
from functools import cache
from hashlib import sha256
from typing import Any, NamedTuple

import numpy as np
from sqlalchemy import Connection, Select, bindparam, delete, or_, select, tuple_

from recalld.domain.index import Floats, signs
from recalld.domain.lessons import Lesson
from recalld.domain.records import Owner
from recalld.store.index.dialect import Dialect, dialect_of
from recalld.store.sql import upsert
from recalld.store.tables.feedback import lessons
from recalld.store.tables.records import owners
from recalld.text.terms import normal_form

_FIELDS = [field.name for field in fields(Lesson)]
_COLUMNS = [lessons.c[name] for name in _FIELDS]
_KEY = (lessons.c.record, lessons.c.voter, lessons.c.digest)
# Set by hand, to bound the lessons that one query reads.
_MOST_NEAR = 64
# The signs of two vectors at a cosine of 0.5 differ in a third of their bits. Set by hand, just above that.
_HAMMING_THRESHOLD = 0.36


class LessonQuestion(NamedTuple):
    """A lesson's key, and its question."""

    owner: int
    record: int
    voter: str
    digest: str
    question: str


def put(conn: Connection, owner: int, lesson: Lesson, vector: Floats, *, replace: bool = True) -> None:
    """Store a lesson, by default replacing the voter's earlier one on that record and question."""
    row = {name: getattr(lesson, name) for name in _FIELDS}
    row |= {"bits": _bits(conn, vector), "vector": vector.astype("<f2").tobytes()}
    statement = upsert(conn, lessons).values(owner=owner, digest=_digest(lesson.question, lesson.as_of), **row)
    key = [lessons.c.owner, *_KEY]
    conn.execute(
        statement.on_conflict_do_update(index_elements=key, set_=row) if replace else statement.on_conflict_do_nothing()
    )


def near(conn: Connection, owner: int, voter: str, question: str, vector: Floats) -> list[tuple[Lesson, Floats]]:
    """Return the lessons that count for this voter and whose question is not far from this one."""
    parameters = {"owner": owner, "voter": voter, "digest": _digest(question), "query": _bits(conn, vector)}
    rows = conn.execute(_near(dialect_of(conn)), parameters | {"most": _HAMMING_THRESHOLD * len(vector)})
    return [(Lesson(*values), np.frombuffer(packed, "<f2").astype(np.float32)) for *values, packed in rows]


def keep_latest(conn: Connection, owner: int, voter: str, most: int) -> None:
    """Delete a voter's lessons that are older than their latest `most`."""
    theirs = lessons.c.owner == owner, lessons.c.voter == voter
    last_kept = conn.scalar(select(lessons.c.at).where(*theirs).order_by(lessons.c.at.desc()).offset(most - 1).limit(1))
    if last_kept is not None:
        conn.execute(delete(lessons).where(*theirs, lessons.c.at < last_kept))


def page(conn: Connection, owner: int, after: Lesson | None, limit: int) -> list[Lesson]:
    """Return the owner's next lessons, in the order of their keys."""
    query = select(*_COLUMNS).where(lessons.c.owner == owner).order_by(*_KEY).limit(limit)
    if after:
        query = query.where(tuple_(*_KEY) > (after.record, after.voter, _digest(after.question, after.as_of)))
    return [Lesson(*row) for row in conn.execute(query)]


def asked_by(conn: Connection, owner: Owner) -> list[LessonQuestion]:
    """Return the questions of an owner's lessons and, for a user, of those that their queries left in spaces."""
    query = select(lessons.c.owner, *_KEY, lessons.c.question)
    found = conn.execute(query.where(lessons.c.owner == owner.number)).all()
    if owner.kind == "user":
        in_tenant = query.join(owners, owners.c.number == lessons.c.owner).where(owners.c.tenant == owner.tenant)
        found = [*found, *conn.execute(in_tenant.where(lessons.c.asker == owner.name))]
    return [LessonQuestion(*row) for row in found]


def remove(conn: Connection, going: Sequence[LessonQuestion]) -> None:
    if going:
        statement = delete(lessons).where(*(lessons.c[name] == bindparam(name) for name in LessonQuestion._fields[:4]))
        conn.execute(statement, [each._asdict() for each in going])


def forget_user(conn: Connection, tenant: str, user: str) -> None:
    """Delete the lessons that a user gave or asked for, throughout the tenant."""
    in_tenant = lessons.c.owner.in_(select(owners.c.number).where(owners.c.tenant == tenant))
    for column in (lessons.c.author, lessons.c.asker):
        conn.execute(delete(lessons).where(column == user, in_tenant))


def _bits(conn: Connection, vector: Floats) -> object:
    return dialect_of(conn).bit_string(signs(vector).tobytes())


def _digest(question: str, as_of: float | None = None) -> str:
    return sha256((normal_form(question) + ("" if as_of is None else f"@{as_of:.0f}")).encode()).hexdigest()[:24]


@cache
def _near(dialect: Dialect) -> Select[*tuple[Any, ...]]:
    distance, is_own = dialect.hamming(lessons.c.bits, "query"), lessons.c.voter == bindparam("voter")
    return (
        select(*_COLUMNS, lessons.c.vector)
        .where(lessons.c.owner == bindparam("owner"), or_(lessons.c.shared, is_own))
        .where(or_(distance <= bindparam("most"), lessons.c.digest == bindparam("digest")))
        .order_by(distance, is_own.desc(), lessons.c.at.desc())
        .limit(_MOST_NEAR)
    )
