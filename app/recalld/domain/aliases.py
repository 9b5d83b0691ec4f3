"""Which mentions are one entity. Worked out at each read, so that it always follows the records that are left."""

from collections import defaultdict
from collections.abc import Collection, Iterable
from typing import NamedTuple

# One person is often both of these and something else.
_LOOSE_ROLES = ("friend", "colleague", "neighbour", "partner", "roommate", "flatmate")


class Alias(NamedTuple):
    """A name and role under which an entity is mentioned."""

    key: str
    role: str
    part: str
    """Set where a person has split these mentions off."""


def first_word(key: str) -> str:
    return key.partition(" ")[0]


def resolve(aliases: Collection[Alias], not_people: Collection[str], ended: Collection[Alias]) -> dict[Alias, Alias]:
    """Return the alias that stands for each one's entity. What could be either of two entities stays one of its own.

    `not_people` are keys that no first name is short for; `ended` are aliases whose role no longer holds.
    """
    full_names = _full_names({each.key for each in aliases if each.key != each.role and not each.part}, not_people)
    named = [each for each in aliases if each.key != each.role and not each.part]
    full_names |= {key: key for key in _known_otherwise(named, full_names)}
    roles: defaultdict[str, set[str]] = defaultdict(set)
    for each in named:
        if each.role and each not in ended:
            roles[full_names[each.key]].add(each.role)
    found = {each: Alias("", "", each.part) for each in aliases if each.part}
    found |= {each: _person(full_names[each.key], each.role, roles[full_names[each.key]]) for each in named}
    holders: defaultdict[str, set[Alias]] = defaultdict(set)
    for each, entity in found.items():
        if each.role and each.key != each.role and each not in ended:
            holders[each.role].add(entity)
    for each in aliases:
        if each not in found:
            found[each] = next(iter(holders[each.role])) if len(holders[each.role]) == 1 else each
    return found


def _known_otherwise(named: list[Alias], full_names: dict[str, str]) -> set[str]:
    """Return the short names whose roles rule out their full name.

    "My sister Maya" is not short for "my colleague Maya Chen".
    """
    roles: defaultdict[str, set[str]] = defaultdict(set)
    for each in named:
        roles[each.key] |= {each.role} - {""}
    return {key for key, full in full_names.items() if roles[key] and roles[full] and not roles[key] & roles[full]}


def _person(name: str, role: str, roles: set[str]) -> Alias:
    """Return the alias of a named person, with the role if that tells two people apart.

    "My sister Maya" and "my dentist Maya" are two people, and "Maya" alone could be either.
    """
    mine = {each for each in roles if each.startswith("my ")}
    are_two = len(mine) > 1 and not all(each.endswith(_LOOSE_ROLES) for each in mine) and " " not in name
    return Alias(name, role if are_two and role in mine else "", "")


def _full_names(keys: Collection[str], not_people: Collection[str]) -> dict[str, str]:
    by_first: defaultdict[str, list[str]] = defaultdict(list)
    for key in keys:
        if key.count(" ") in (1, 2) and key not in not_people:
            by_first[first_word(key)].append(key)
    return {key: key if key in not_people else _sole_longer(key, by_first.get(first_word(key), ())) for key in keys}


def _sole_longer(key: str, others: Iterable[str]) -> str:
    if " " in key and len(key.rpartition(" ")[2]) > 1:
        return key
    longer = sorted((other for other in others if other.startswith(key)), key=len)
    is_one = all(
        longer[-1].startswith(other) and (other == longer[-1] or len(other.rpartition(" ")[2]) == 1) for other in longer
    )
    return longer[-1] if longer and is_one else key
