"""Turns a memory's claims into the names and relations of the graph."""

import re
from collections.abc import Iterator

from recalld.domain.claims import Claim, EntityType, Phrase
from recalld.domain.graph import LONGEST_NAME, Mention, Triple, me
from recalld.domain.records import Record
from recalld.text.terms import terms
from recalld.understanding.graph.names import mentions_in, role_of, type_of_being
from recalld.understanding.memories import bare, is_denied, speaker_of
from recalld.understanding.words.lexicon import BEINGS, term_of
from recalld.understanding.words.tokens import OPEN, tokenize

_US = Mention("We", "organisation")
_VALUE_TYPES: dict[str, EntityType] = {"home": "place", "hometown": "place"}
_VALUE_TYPES |= {"employer": "organisation", "school": "organisation", "bank": "organisation"}
_TIES = frozenset({"partner", "family", "children", "friend", "pet", "manager", "colleague"})
_OF_PEOPLE = _TIES | {"job", "employer", "school", "allergy", "diet", "likes", "dislikes", "hometown", "home"}
_NOT_ENTITIES = frozenset({"when", "age", "birthday", "salary", "weight", "phone_number", "email"})
_LISTED = re.compile(r", (?:and |or )?| and | or ")


def names_in(memory: Record) -> list[Mention]:
    """Return the proper names that the reader found in a memory, and any other that its capitals show."""
    names = (name for claim in memory.claims or () for name in claim.names)
    read = [Mention(name.text, name.type) for name in names if len(name.text) <= LONGEST_NAME]
    shown = (each for each in mentions_in(memory.text) if not any(_overlap(each, other) for other in read))
    return [*read, *shown]


def relations_in(memory: Record) -> list[Triple]:
    """Return the relations that a memory states."""
    found = (relation for claim in memory.claims or () for relation in _relations(claim, speaker_of(memory)))
    return [each for each in dict.fromkeys(found) if max(len(each.subject.name), len(each.object.name)) <= LONGEST_NAME]


def role_in(phrase: Phrase) -> str:
    """Return the role that a phrase gives somebody, such as "my sister" or "my sister's dog", or ""."""
    labels = [word for label in phrase.labels if term_of(word := label.lower().split()[-1]) in BEINGS]
    if not labels:
        return ""
    owners = [name.text.lower() for name in phrase.names if f"{name.text}'s" in phrase.text.replace("’", "'")]
    whose = f"{role_of('my', labels[-2])}'s" if len(labels) > 1 else f"{owners[0]}'s" if owners else "my"
    return role_of(whose, labels[-1])


def name_in(phrase: Phrase) -> str:
    """Return the name of what a phrase stands for, which is not that of its owner, or ""."""
    names = (name.text for name in phrase.names if f"{name.text}'s" not in phrase.text.replace("’", "'"))
    return next(names, "")


def _overlap(one: Mention, other: Mention) -> bool:
    return one.key in other.key or other.key in one.key


def _relations(claim: Claim, speaker: str | None) -> Iterator[Triple]:
    if not (subject := _subject(claim, speaker)):
        return
    stated = [
        Triple(subject, _type(claim, value), each)
        for value in claim.values
        if value.attribute not in _NOT_ENTITIES
        and not (value.attribute == "other" and claim.text.startswith(value.text))
        and not (value.attribute in _TIES and value.text == subject.name)
        for each in _objects(claim, value, subject)
    ]
    if subject.role.startswith("my ") and "'s " not in subject.role:
        # "My sister is called Maya" gives the sister her name, and no relation of her own.
        if named := next((each.object for each in stated if each.type == "name"), None):
            subject, stated = subject._replace(name=named.name), []
        yield Triple(me(speaker), subject.role.removeprefix("my "), subject)
    yield from stated


def _subject(claim: Claim, speaker: str | None) -> Mention | None:
    if not (phrase := claim.subject):
        is_shared = claim.type in ("convention", "decision") and claim.text.lower().startswith(("we", "our"))
        return None if claim.type == "instruction" else _US if is_shared else me(speaker)
    if not terms(phrase.text):
        return None
    name, role = name_in(phrase), role_in(phrase)
    if role:
        return Mention(name or role, type_of_being(term_of(role.split()[-1])), role)
    if name == bare(phrase):
        return Mention(name, phrase.names[0].type)
    return Mention(bare(phrase), "person" if claim.attributes & _OF_PEOPLE else None)


def _objects(claim: Claim, value: Phrase, subject: Mention) -> list[Mention]:
    if value.attribute in _TIES:
        whose = "my" if claim.subject is None else f"{subject.name.lower()}'s"
        noun = _noun(claim, value)
        role, kind = role_of(whose, noun), "thing" if value.attribute == "pet" else type_of_being(term_of(noun))
        return [Mention(name.text, kind, role) for name in value.names] or [Mention(role, kind, role)]
    if value.names:
        return [Mention(name.text, _VALUE_TYPES.get(value.attribute, name.type)) for name in value.names]
    items = (bare(Phrase(item)) for item in _LISTED.split(value.text))
    return [Mention(item, _VALUE_TYPES.get(value.attribute, "thing")) for item in items if item[:1].isalpha()]


def _noun(claim: Claim, value: Phrase) -> str:
    return next(filter(None, (*value.labels, claim.label)), value.attribute).lower().split()[-1]


def _type(claim: Claim, value: Phrase) -> str:
    """The attribute or, where the reader knows none, the words that lead to the value."""
    if value.attribute in _TIES:
        name = role_of("", _noun(claim, value)).strip()
    elif value.attribute == "other":
        subject = claim.subject.text if claim.subject else ""
        name = _in_base_form(claim.label or claim.text.partition(value.text)[0].removeprefix(subject)) or "is"
    else:
        name = value.attribute
    denied = is_denied(claim, value)
    moods = {
        "wish:": claim.type == "goal",
        "no longer": (denied and claim.changes > 0.5) or (claim.is_past and value.attribute != "hometown"),
        "not": denied and claim.changes <= 0.5,
        "future": claim.type == "plan",
    }
    return " ".join([*(mood for mood, holds in moods.items() if holds), name])[:LONGEST_NAME]


def _in_base_form(words: str) -> str:
    tokens = tokenize(words, (0, len(words)))
    kept = [each for each in tokens if each.tag in OPEN or (each is tokens[-1] and each.tag == "preposition")]
    return " ".join(each.verb or each.word for each in kept[-3:])
