"""Names and the relations between them."""

from typing import NamedTuple

from recalld.domain.claims import EntityType

LONGEST_NAME = 80
_TITLES = frozenset({"dr", "mr", "mrs", "ms", "prof", "sir", "queen", "king", "captain", "inspector", "lord", "lady"})


class Mention(NamedTuple):
    """A name or role by which a text refers to an entity."""

    name: str
    type: EntityType | None = None
    """None where the text does not tell."""
    role: str = ""
    """Who it is to someone: "my sister". A mention of "my sister" alone has this as its name too."""
    sure: bool = True
    """False for a sentence's first word, whose capital proves nothing."""

    @property
    def key(self) -> str:
        words = self.name.casefold().replace(".", " ").split()
        return " ".join(words[len(words) > 1 and words[0] in _TITLES :])


_SELF = Mention("Me", "person")


class Triple(NamedTuple):
    """A typed relation between two mentions."""

    subject: Mention
    type: str
    object: Mention


def me(speaker: str | None) -> Mention:
    """Return the mention that "I" stands for."""
    return Mention(speaker, "person") if speaker else _SELF
