"""Which of an owner's names are one entity, worked out for as many as a request needs."""

import time
from collections import Counter, defaultdict
from collections.abc import Iterable
from hashlib import blake2b
from typing import Any

from recalld.domain.aliases import Alias, first_word, resolve
from recalld.domain.records import Scopes
from recalld.schemas.entities import Entity
from recalld.store import names
from recalld.store.database import Connection
from recalld.store.names import Name


class Naming:
    """Resolves an owner's names to entities on demand. An entity is identified by its canonical alias."""

    def __init__(
        self, conn: Connection, owner: int, secret: bytes, moment: float | None = None, scopes: Scopes | None = None
    ) -> None:
        self._scopes = scopes
        self.conn, self.owner, self._secret, self._now = conn, owner, secret, time.time()
        self.moment = self._now if moment is None else moment
        self.names: defaultdict[Alias, list[Name]] = defaultdict(list)
        self._canonical: dict[Alias, Alias] = {}
        """In the order in which they were first mentioned."""
        self._parts: dict[tuple[int, str], str] = {}
        self._read: set[str] = set()
        # Only these depend on each other, so they are resolved together. An entity that was split off has no key.
        self._interdependent = {"", *names.linked_words(conn, owner)}

    def read(self, keys: Iterable[str]) -> None:
        """Load and resolve the entities that these keys name."""
        if not (words := set(map(first_word, keys)) - self._read):
            return
        if words & self._interdependent:
            words |= self._interdependent
        self._read |= words
        found = names.starting_with(self.conn, self.owner, self._scopes, words, self._now, self.moment)
        sure = {name.key for name in found if name.sure}
        found = [name for name in found if name.key in sure]
        resolved = _resolved(found)
        self._canonical |= {alias: resolved[alias] for alias in map(_alias, found)}
        self._parts |= {(record, name.key): name.part for name in found if name.part for record in name.records}
        for name in found:
            self.names[self._canonical[_alias(name)]].append(name)

    def mentioned(self, record: int, key: str, role: str) -> Alias | None:
        """Return the entity that a mention refers to, or None until its key has been read."""
        return self._canonical.get(Alias(key, role, self._parts.get((record, key), "")))

    def find(self, entity_id: str) -> Alias | None:
        """Return the entity with this id, if any.

        An id follows its name through merges and splits. Of several with that name, the first keeps it.
        """
        every = "", *names.first_words(self.conn, self.owner)
        self.read(words := {word for word in every if entity_id.startswith(self._id_prefix(word))})
        known = {entity: entity for entity in self.names}
        for alias in sorted(self._canonical, key=lambda alias: bool(alias.part)):
            for role in (alias.role, ""):
                known.setdefault(Alias(alias.key, role, ""), self._canonical[alias])
        near = (alias for alias in known if first_word(alias.key) in words)
        return next((known[alias] for alias in near if self.id_of(alias) == entity_id), None)

    def best_name(self, entity: Alias) -> Name:
        """Return the name to show: a proper name before a role, then the longest."""
        return max(self.names[entity], key=lambda name: (name.key != name.role, len(name.key), name.sure))

    def records_of(self, entity: Alias) -> dict[int, str]:
        """Map each record that mentions the entity to the name that it uses."""
        return {record: name.name for name in self.names[entity] for record in name.records}

    def show(self, entity: Alias) -> Entity:
        """Return the entity as the API shows it."""
        own, best = self.names[entity], self.best_name(entity).name
        others = {*{name.key: name.name for name in own}.values(), *(name.role for name in own if name.holds)} - {""}
        aliases = sorted(each for each in others if each.casefold() != best.casefold())
        count = len(self.records_of(entity))
        return Entity(id=self.id_of(entity), name=best, type=_type(own), aliases=aliases, mentions=count)

    def id_of(self, entity: Alias) -> str:
        """Return the entity's id, a keyed hash.

        Ids appear in addresses and logs, so they must not give the name away.
        """
        return self._id_prefix(first_word(entity.key)) + self._digest(repr(tuple(entity)), 8)

    def _id_prefix(self, word: str) -> str:
        return f"{self.owner}-{self._digest(word, 4)}"

    def _digest(self, text: str, size: int) -> str:
        return blake2b(f"{self.owner} {text}".encode(), key=self._secret, digest_size=size).hexdigest()


def _alias(name: Name) -> Alias:
    return Alias(name.key, name.role, name.part)


def _resolved(found: list[Name]) -> dict[Alias, Alias]:
    aliases = set(map(_alias, found))
    people = {name.key for name in found if name.type == "person"}
    typed = {name.key for name in found if name.type or not name.name[:1].isupper()}
    first_names = set(map(first_word, people))
    others = {name.key for name in found} - people
    not_people = {key for key in others if key in typed or first_word(key) not in first_names}
    return resolve(aliases, not_people, aliases - {_alias(name) for name in found if name.holds})


def _type(own: list[Name]) -> Any:
    types: Counter[str] = Counter()
    for name in own:
        if name.type:
            types[name.type] += len(name.records)
    return max(types, key=lambda each: (each != "thing", types[each]), default="thing")
