"""Makes pairs by swapping values between lives, which teach where only one value can hold and where several can."""

import random
from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from recalld.understanding.reader.wording import as_memory
from training.marks import Life
from training.reader.data import Pair

PAIRS_PER_ATTRIBUTE = 30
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
_MOST_WORDS = 9


class _Frame(NamedTuple):
    before: str
    value: str
    after: str

    def saying(self, value: str) -> str:
        return as_memory(f"{self.before}{value}{self.after}")


def swapped_pairs(lives: Sequence[Life], rng: random.Random) -> Iterator[Pair]:
    frames = _frames(lives)
    frames["plain home"] = [_Frame(before, each.value, "") for each in frames["home"] for before in _PLAIN_HOMES]
    # "I use Vue" and then "I use React" may be either, and the network should say so.
    tools = [_Frame("I use ", each.value, "") for each in frames["uses"] if each.value[:1].isupper()]
    for one, other in (rng.sample(tools, 2) for _ in range(2 * PAIRS_PER_ATTRIBUTE)):
        yield Pair(one.saying(one.value), one.saying(other.value), (rng.choice(["adds", "replaces"]),))
    for attribute in (*_ONE_HOLDS, *_SEVERAL_HOLD, *["plain home"] * 5):
        for _ in range(PAIRS_PER_ATTRIBUTE if len(frames[attribute]) > 1 else 0):
            one, other = rng.sample(frames[attribute], 2)
            if one.value.lower() not in other.value.lower() and other.value.lower() not in one.value.lower():
                relation = "adds" if attribute in _SEVERAL_HOLD else "replaces"
                yield Pair(one.saying(one.value), one.saying(other.value), (relation,))


def _frames(lives: Sequence[Life]) -> dict[str, list[_Frame]]:
    """Short facts about the speaker that hold now and have one value. A home must be one named place."""
    frames = defaultdict(list)
    for life in lives:
        for fact in life.facts.values():
            if len(fact.values) != 1 or fact.subject or fact.references or fact.flags or fact.type == "happening":
                continue
            (attribute, (start, end)), text = fact.values[0], life.messages[fact.message].text
            is_place = ("place", (start, end)) in fact.entities
            if len(text[slice(*fact.span)].split()) <= _MOST_WORDS and (is_place or attribute != "home"):
                frames[attribute].append(_Frame(text[fact.span[0] : start], text[start:end], text[end : fact.span[1]]))
    return frames
