"""Read the index. Rows come back as a few packed blobs, since a Python object for each would cost most of a query."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cache, lru_cache
from typing import Any

import numpy as np
from numpy.typing import NDArray
from sqlalchemy import Connection, Select, Text, bindparam, cast, func, literal_column, select

from recalld.domain.index import HEADER, Floats, Indices, Keys, Pool, Statistics, signs, term_keys
from recalld.domain.records import Filters
from recalld.store.index.dialect import Dialect, dialect_of
from recalld.store.index.filters import Criteria, completed, conditions, criteria_of, run
from recalld.store.sql import among
from recalld.store.tables.index import index_parts, index_words

_PARTS, _WORDS = index_parts.c, index_words.c
_WINDOWS = select(_PARTS.header, _PARTS.vector).where(*conditions(("owner", "numbers")), _PARTS.part >= 0)
# Set by hand, to bound the cost of a common term.
_MOST_POSTINGS, _ALL_POSTINGS = 10_000, 2**31 - 1
_RANKED_PER_RESULT = 10
_OF_OWNER = _PARTS.owner == bindparam("owner")
_EXTENT = select(
    select(func.max(_PARTS.number)).where(_OF_OWNER).scalar_subquery(),
    select(func.min(_PARTS.number)).where(_OF_OWNER).scalar_subquery(),
)
_ANY_SCOPED = select(func.min(_PARTS.scope)).where(_OF_OWNER, _PARTS.scope > "")
_IN_SCOPES = select(_PARTS.number).where(_OF_OWNER, among(_PARTS.scope, "scopes"))
_PART_AFTER = select(_PARTS.number).where(_OF_OWNER).limit(1).offset(bindparam("skipped"))
_MOST_PARTS = 1 << 20
_WORDS_KEY = _WORDS.number * literal_column(str(_MOST_PARTS)) + _WORDS.part
_OF_RECORDS = select(_WORDS_KEY, _WORDS.words).where(
    _WORDS.owner == bindparam("owner"), among(_WORDS.number, "numbers")
)
_FIRST_WORDS = _OF_RECORDS.where(_WORDS.part == literal_column("0"))
_ANY_WORDS = _OF_RECORDS.where(among(_WORDS_KEY.self_group(), "keys"))


@dataclass(frozen=True, slots=True)
class Postings:
    """Which of an owner's records hold some terms."""

    statistics: Statistics
    numbers: NDArray[np.int64]
    holders: Indices
    """For each posting, its record in `numbers`."""
    lengths: list[int]

    def ranked(self, weights: Floats) -> NDArray[np.int64]:
        """Return record numbers, those whose terms weigh most first, then the latest."""
        totals = np.bincount(self.holders, np.repeat(weights, self.lengths))
        return self.numbers[np.argsort(totals, kind="stable")[::-1]]


def nearest(conn: Connection, owner: int, vector: Floats, filters: Filters, limit: int) -> list[tuple[int, float]]:
    """Return record numbers with the cosine of their closest window: the closest first, then the earliest."""
    numbers = closest(conn, criteria_of(owner, filters), vector, 4 * limit + 40)
    pool = read_pool(conn, {"owner": owner, "numbers": numbers}, len(vector))
    in_text = pool.headers["part"] >= 0
    cosines, headers = np.round(pool.cosines(vector)[in_text], 4), pool.headers[in_text]
    best: dict[int, float] = {}
    for part in np.lexsort((headers["occurred_at"], -cosines)).tolist():
        best.setdefault(int(headers["number"][part]), float(cosines[part]))
    return list(best.items())[:limit]


def containing(conn: Connection, owner: int, terms: Iterable[str], filters: Filters, limit: int) -> list[int]:
    """Return the numbers of the records that hold any of the terms, those with the most and rarest first."""
    postings = read_postings(conn, owner, term_keys(dict.fromkeys(terms)))
    ranked, criteria = postings.ranked(postings.statistics.rarity), criteria_of(owner, filters)
    found = admitted(conn, criteria, ranked[: _RANKED_PER_RESULT * limit], limit)
    if len(found) == limit or len(ranked) <= _RANKED_PER_RESULT * limit:
        return found
    # The filters admit few, so one scan for those is quicker than asking for each holder of the terms.
    passing = np.fromiter(run(conn, _numbers(tuple(criteria)), criteria).scalars(), np.int64)
    return list(ranked[np.isin(ranked, passing)][:limit].tolist())


def holding_any(conn: Connection, owner: int, terms: Iterable[str]) -> set[int]:
    """Return the numbers of all records that hold one of the terms, however many there are."""
    found = (dialect_of(conn).postings(conn, owner, key, _ALL_POSTINGS) for key in term_keys(set(terms)).tolist())
    return {number for numbers in found for number in numbers.tolist()}


def vectors(conn: Connection, owner: int, numbers: Iterable[int]) -> dict[int, Floats]:
    """Return each record's unit vector: the mean of its windows."""
    sums: dict[int, Floats] = {}
    for packed, vector in conn.execute(_WINDOWS, {"owner": owner, "numbers": numbers}).all():
        header = np.frombuffer(packed, HEADER)[0]
        weight = header["scale"] * max(int(header["span"][1] - header["span"][0]), 1)
        sums[int(header["number"])] = sums.get(int(header["number"]), 0) + np.frombuffer(vector, np.int8) * weight
    return {number: total / max(float(np.linalg.norm(total)), 1e-9) for number, total in sums.items()}


def holds_at_most(conn: Connection, owner: int, parts: int) -> bool:
    """Whether the owner has no more than this many parts."""
    return conn.scalar(_PART_AFTER, {"owner": owner, "skipped": parts}) is None


def admitted_if_few(conn: Connection, criteria: Criteria, most: int) -> NDArray[np.int64] | None:
    """Return a record number for each part that the criteria admit, or None if there are more than `most`."""
    statement, parameters = completed(_numbers(tuple(criteria)), criteria)
    return _if_few(conn, _joined_numbers(statement), parameters, most)


def in_scopes(conn: Connection, criteria: Criteria, most: int) -> NDArray[np.int64] | None:
    """Return a record number for each part in the criteria's scopes, or None if that would not narrow a search.

    It does not if the owner has no scoped record, or if there are more than `most` parts.
    """
    if "scopes" not in criteria or conn.scalar(_ANY_SCOPED, {"owner": criteria["owner"]}) is None:
        return None
    return _if_few(conn, _joined_numbers(_IN_SCOPES), {name: criteria[name] for name in ("owner", "scopes")}, most)


def _if_few(conn: Connection, statement: Select[str], parameters: Criteria, most: int) -> NDArray[np.int64] | None:
    numbers = np.fromstring(conn.scalar(statement, parameters | {"limit": most + 1}) or "", np.int64, sep=",")
    return numbers if len(numbers) <= most else None


def read_pool(conn: Connection, criteria: Criteria, dimensions: int) -> Pool:
    """Return every part that the criteria admit, as a pool."""
    headers, packed, terms = (
        blob or b"" for blob in run(conn, _pool(dialect_of(conn), tuple(criteria)), criteria).one()
    )
    count = len(headers) // HEADER.itemsize
    return Pool(
        owners=np.full(count, criteria["owner"]),
        headers=np.frombuffer(headers, HEADER),
        vectors=np.frombuffer(packed, np.int8).reshape(count, dimensions),
        terms=np.frombuffer(terms, "<u4"),
    )


def read_words(conn: Connection, owners: NDArray[np.int64], headers: NDArray[np.void]) -> list[bytes]:
    """Return the word vectors of these parts, in their order."""
    numbers = headers["number"].astype(np.int64)
    keys = numbers * _MOST_PARTS + headers["part"]
    statement = _ANY_WORDS if headers["part"].any() else _FIRST_WORDS
    found = {}
    for owner in set(owners.tolist()):
        parameters = {"owner": owner, "numbers": numbers[owners == owner].tolist(), "keys": keys.tolist()}
        found[owner] = dict(conn.execute(statement, parameters).all())
    return [found[owner][key] for owner, key in zip(owners.tolist(), keys.tolist(), strict=True)]


def closest(conn: Connection, criteria: Criteria, vector: Floats, limit: int) -> list[int]:
    """Return the numbers of the records whose bits are closest, by an exact scan of what the filters admit."""
    parameters = criteria | {"query": dialect_of(conn).bit_string(signs(vector).tobytes()), "limit": limit}
    return list(run(conn, _closest(dialect_of(conn), tuple(criteria)), parameters).scalars())


def read_postings(conn: Connection, owner: int, keys: Keys) -> Postings:
    """Return the latest postings of each term, with the terms' frequencies."""
    last, first = conn.execute(_EXTENT, {"owner": owner}).one()
    records = last - first + 1 if last else 0
    found = [dialect_of(conn).postings(conn, owner, key, _MOST_POSTINGS) for key in keys.tolist()]
    # A term that is too common to read in full is as frequent in all records as in the latest.
    frequencies = np.array(
        [len(some) * (records / (last - some.min() + 1) if len(some) == _MOST_POSTINGS else 1) for some in found],
        np.float32,
    )
    numbers, inverse = np.unique(np.concatenate([np.zeros(0, np.int64), *found]), return_inverse=True)
    return Postings(Statistics(records, frequencies), numbers, inverse, [len(some) for some in found])


def admitted(conn: Connection, criteria: Criteria, ranked: NDArray[np.int64], limit: int) -> list[int]:
    """Return the first `limit` of the numbers that pass the filters."""
    kept: list[int] = []
    for numbers in growing_pages(ranked, limit + limit // 4 + 1):
        passed = set(run(conn, _numbers((*criteria, "numbers")), criteria | {"numbers": numbers}).scalars())
        kept += [number for number in numbers if number in passed]
        if len(kept) >= limit:
            break
    return kept[:limit]


def growing_pages(ranked: NDArray[np.int64], size: int) -> Iterator[list[int]]:
    """Yield a ranking in pages that triple in size.

    The fewer records a filter admits, the further down a ranking the search has to go.
    """
    start = 0
    while start < len(ranked):
        yield ranked[start : start + size].tolist()
        start, size = start + size, size * 3


def at_positions(conn: Connection, owner: int, places: Iterable[int]) -> set[int]:
    """Return the numbers of the records at these index positions."""
    return set(conn.scalars(_numbers(("owner", "places")), {"owner": owner, "places": places}))


@cache
def _numbers(names: tuple[str, ...]) -> Select[Any]:
    return select(_PARTS.number).where(*conditions(names))


@lru_cache(maxsize=64)
def _joined_numbers(numbers: Select[Any]) -> Select[str]:
    return select(func.aggregate_strings(cast(numbers.limit(bindparam("limit")).subquery().c.number, Text), ","))


@cache
def _closest(dialect: Dialect, names: tuple[str, ...]) -> Select[Any]:
    return _numbers(names).order_by(dialect.hamming(_PARTS.bits, "query"), _PARTS.occurred_at).limit(bindparam("limit"))


@cache
def _pool(dialect: Dialect, names: tuple[str, ...]) -> Select[bytes, bytes, bytes]:
    joined = dialect.joined
    return select(joined(_PARTS.header), joined(_PARTS.vector), joined(_PARTS.terms)).where(*conditions(names))
