"""Makes pairs by swapping values and names between lives. They teach where only one value can hold, and for whom."""

import random
import re
from bisect import bisect
from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import partial
from typing import NamedTuple

from recalld.text.terms import word_count
from recalld.understanding.reader.wording import as_memory
from training.marks import Life
from training.reader.data import Pair

PAIRS_PER_ATTRIBUTE, _PAIRS_IN_ANOTHER_LANGUAGE = 30, 4
_ONE_HOLDS = (
    "home",
    "address",
    "employer",
    "job",
    "car",
    "phone",
    "bank",
    "name",
    "age",
    "manager",
    "weight",
    "school",
)
_SEVERAL_HOLD = ("allergy", "likes", "dislikes", "languages", "pastime", "condition", "fears")
# Few lives state a home twice without saying that it changed, though programs often post it so.
_PLAIN_HOMES = ("I live in ", "I live in ", "I'm based in ", "User lives in ", "We live in ", "My sister lives in ")
# The lives favour small towns.
_CITIES = """
Paris London Berlin Madrid Rome Vienna Oslo Stockholm Lisbon Dublin Munich Milan Lyon Zurich Amsterdam Warsaw
Prague Athens Tokyo Seoul Delhi Sydney Toronto Chicago Boston Seattle Austin Denver Cairo Lagos Lima Manchester
"""
_MOST_WORDS = 9
_PAIRS_OF_NAMED_SUBJECTS = 500
_RENAMED_SHARE = 0.5


class _Frame(NamedTuple):
    before: str
    value: str
    after: str

    def saying(self, value: str) -> str:
        return as_memory(f"{self.before}{value}{self.after}")


def swapped_pairs(lives: Sequence[Life], rng: random.Random) -> Iterator[Pair]:
    """Yield pairs within each language, and where there are several, changes that are told in another."""
    languages = sorted({life.language for life in lives})
    for language in languages:
        own = [life for life in lives if life.language == language]
        frames = _frames(own)
        if language == "en":
            yield from _of_tools(frames, rng)
            frames["plain home"] = _plain_homes(frames)
        yield from _of_values(frames, rng, PAIRS_PER_ATTRIBUTE if language == "en" else _PAIRS_IN_ANOTHER_LANGUAGE)
        yield from _of_named_subjects(own, frames, rng)
    if len(languages) > 1:
        yield from _across_languages(_frames(lives), rng)


def _across_languages(frames: dict[str, list[_Frame]], rng: random.Random) -> Iterator[Pair]:
    for attribute in ("home", "home", "employer", "car", "phone", *_SEVERAL_HOLD[:2]):
        for _ in range(3 * PAIRS_PER_ATTRIBUTE if len(frames[attribute]) > 1 else 0):
            one, other = rng.sample(frames[attribute], 2)
            if one.value.lower() != other.value.lower():
                relation = "adds" if attribute in _SEVERAL_HOLD else "replaces"
                yield Pair(one.saying(one.value), other.saying(other.value), (relation,))


def _plain_homes(frames: dict[str, list[_Frame]]) -> list[_Frame]:
    towns = [*(each.value for each in frames["home"]), *_CITIES.split() * 8]
    return [_Frame(before, town, "") for town in towns for before in _PLAIN_HOMES]


def _of_tools(frames: dict[str, list[_Frame]], rng: random.Random) -> Iterator[Pair]:
    # "I use Vue" and then "I use React" may be either, and the network should say so.
    tools = [_Frame("I use ", each.value, "") for each in frames["uses"] if each.value[:1].isupper()]
    for one, other in (rng.sample(tools, 2) for _ in range(2 * PAIRS_PER_ATTRIBUTE)):
        yield Pair(one.saying(one.value), one.saying(other.value), (rng.choice(["adds", "replaces"]),))


def _of_values(frames: dict[str, list[_Frame]], rng: random.Random, count: int) -> Iterator[Pair]:
    for attribute in (*_ONE_HOLDS, *_SEVERAL_HOLD, *["plain home"] * 5):
        for _ in range(count if len(frames[attribute]) > 1 else 0):
            one, other = rng.sample(frames[attribute], 2)
            if one.value.lower() not in other.value.lower() and other.value.lower() not in one.value.lower():
                relation = "adds" if attribute in _SEVERAL_HOLD else "replaces"
                yield Pair(one.saying(one.value), one.saying(other.value), (relation,))


def names_by_type(lives: Sequence[Life]) -> dict[str, list[str]]:
    """Return the marked names of each type of entity."""
    names = defaultdict(set)
    for life in lives:
        for fact in life.facts.values():
            for kind, span in fact.entities:
                names[kind].add(life.messages[fact.message].text[slice(*span)])
    return {kind: sorted(each) for kind, each in names.items()}


def renamed(pair: Pair, names: dict[str, list[str]], rng: random.Random) -> Pair:
    """Now and then give the people of a pair other names, so that it cannot be learned by them."""
    if rng.random() > _RENAMED_SHARE:
        return pair
    people = names["person"]
    words = {*re.findall(r"\b[A-Z][a-z]{2,}", f"{pair.earlier} {pair.later}")}
    for name in sorted(word for word in words if people[bisect(people, word) - 1] == word):
        swap = partial(re.sub, rf"(?i)\b{name}\b", rng.choice(people).split()[0].title())
        pair = Pair(swap(pair.earlier), swap(pair.later), pair.relations)
    return pair


def _of_named_subjects(lives: Sequence[Life], frames: dict[str, list[_Frame]], rng: random.Random) -> Iterator[Pair]:
    """Another value said of another name is an addition. Said of the same name it replaces, if only one can hold."""
    names, facts = names_by_type(lives), []
    for life in lives:
        for fact in life.facts.values():
            named = [each for each in fact.entities if each[1] == fact.subject]
            if named and len(fact.values) == 1 and not (fact.references or fact.relations or fact.flags):
                facts.append((life.messages[fact.message].text, fact, named[0][0]))
    for text, fact, kind in rng.sample(facts, min(len(facts), _PAIRS_OF_NAMED_SUBJECTS)):
        attribute, span = fact.values[0]
        others = next((names[of] for of, at in fact.entities if at == span), [each.value for each in frames[attribute]])
        words, subject, value = text[slice(*fact.span)], text[slice(*fact.subject)], text[slice(*span)]
        changed = words.replace(value, rng.choice(others)) if others and attribute != "other" else words
        if (other := rng.choice(names[kind])).lower() not in words.lower():
            yield Pair(as_memory(words), as_memory(changed.replace(subject, other)), ("adds",))
        if attribute in _ONE_HOLDS and changed.lower() != words.lower():
            yield Pair(as_memory(words), as_memory(changed), ("replaces",))


def _frames(lives: Sequence[Life]) -> dict[str, list[_Frame]]:
    """Short facts about the speaker that hold now and have one value. A home must be one named place."""
    frames = defaultdict(list)
    for life in lives:
        for fact in life.facts.values():
            if len(fact.values) != 1 or fact.subject or fact.references or fact.flags or fact.type == "happening":
                continue
            (attribute, (start, end)), text = fact.values[0], life.messages[fact.message].text
            is_place = ("place", (start, end)) in fact.entities
            if word_count(text[slice(*fact.span)]) <= _MOST_WORDS and (is_place or attribute != "home"):
                frames[attribute].append(_Frame(text[fact.span[0] : start], text[start:end], text[end : fact.span[1]]))
    return frames
