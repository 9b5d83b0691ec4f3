"""What a memory says, as the reader found it. It is stored with the memory, so that no query has to read again."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Literal, get_args

EntityType = Literal["person", "place", "organisation", "project", "thing"]
FactType = Literal[
    "fact", "safety", "instruction", "preference", "relationship", "goal", "decision", "convention", "plan", "happening"
]
Attribute = Literal[
    "other", "when", "name", "age", "birthday", "gender", "hometown", "nationality", "languages", "religion", "email",
    "phone_number", "home", "address", "household", "car", "phone", "bank", "owns", "job", "employer", "team",
    "manager", "colleague", "salary", "project", "uses", "school", "major", "partner", "family", "children", "friend",
    "pet", "allergy", "condition", "medication", "diet", "weight", "likes", "dislikes", "preference", "fears",
    "pastime",
]  # fmt: skip

TOPICS: tuple[str, ...] = (*get_args(Attribute), *(f"type {each}" for each in get_args(FactType)))
"""What memories are looked up by. The database keeps them as bits in this order, so only append."""
LASTING_TOPICS = frozenset({
    "name", "birthday", "hometown", "nationality", "languages", "religion", "home", "address", "household", "job",
    "employer", "manager", "school", "partner", "family", "children", "pet", "allergy", "condition", "medication",
    "diet", "type safety", "type relationship",
})  # fmt: skip
"""What stays true, and worth knowing, however long ago it was said."""
_BITS = {topic: 1 << position for position, topic in enumerate(TOPICS)}


@dataclass(frozen=True, slots=True)
class ProperName:
    """A whole proper name."""

    text: str
    type: EntityType


@dataclass(frozen=True, slots=True)
class Phrase:
    """A subject or a value, in the memory's own words."""

    text: str
    labels: tuple[str, ...] = ()
    """The roles that it names: "sister" and "dog" in "my sister's dog Rex"."""
    names: tuple[ProperName, ...] = ()
    attribute: Attribute = "other"
    """Of which it is a value."""


@dataclass(frozen=True, slots=True, kw_only=True)
class Claim:
    """One thing that a text says."""

    text: str
    type: FactType
    subject: Phrase | None = None
    """None for the speaker."""
    label: str = ""
    """The words that name the attribute: "shoe size", "depends on"."""
    values: tuple[Phrase, ...] = ()
    """A value that is denied or left behind is none."""
    names: tuple[ProperName, ...] = ()
    is_past: bool = False
    is_conditional: bool = False
    """An instruction that applies only to some messages: "when I ask about code, ..."."""
    changes: float = 0
    """The chance that it changes or ends something that was said before."""

    @property
    def attributes(self) -> set[Attribute]:
        return {value.attribute for value in self.values}


def topics_of(claims: Iterable[Claim]) -> set[str]:
    """Return the attributes and types of these claims."""
    return {topic for claim in claims for topic in (*claim.attributes, f"type {claim.type}")}


def topic_bits(topics: Iterable[str]) -> int:
    """Return topics as the database keeps them."""
    return sum(_BITS[topic] for topic in set(topics))
