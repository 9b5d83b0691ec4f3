"""Reads a memory into its claims, and tells from those what the parts of the program that show or order it need."""

import re
from collections.abc import Sequence
from dataclasses import replace
from functools import lru_cache

from recalld.domain.claims import LASTING_TOPICS, Claim, Phrase, topics_of
from recalld.domain.facts import EarlierTurn
from recalld.domain.records import Record
from recalld.limits import NAME_CHARACTERS
from recalld.text.dates import find_periods
from recalld.text.sentences import sentence_spans
from recalld.text.terms import mentioned, terms
from recalld.understanding.questions.asking import is_negated
from recalld.understanding.reader import decoders, load_reader
from recalld.understanding.reader.decoding import FoundFact
from recalld.understanding.reader.wording import parts_of

LONGEST_READ = 1000
"""In characters. Of a longer memory only the start is read. It is a note, which no single fact retires."""
_IDENTITY = frozenset({"name", "home", "job", "employer"})
_SAFETY = frozenset({"allergy", "medication"})
ESSENTIAL_TOPICS = _IDENTITY | _SAFETY | {"type safety"}
_ONE_VALUE = _IDENTITY | {
    "age",
    "address",
    "car",
    "phone",
    "phone number",
    "manager",
    "salary",
    "school",
    "weight",
    "partner",
}
_TASTES = frozenset({"likes", "dislikes", "preference"})
_KEPT_WHOLE = frozenset({"instruction", "goal", "plan", "decision"})
# These say less than the memory's own word for them: "family" for "sister", "preference" for "favourite colour".
_BROAD = frozenset({"other", "when", "family", "children", "partner", "pet", "colleague", "friend", "preference"})
_CHOOSING = frozenset(terms("like love prefer enjoy want favourite favorite buy order wear choose pick"))
# A value says these without the word: "black" is a colour.
_UNSAID = _CHOOSING.union(terms("preference colour color size style brand flavour flavor genre cuisine kind type"))
_ARTICLE = re.compile(r"^(?:an?|the) ", re.IGNORECASE)


def read_memory(memory: Record) -> tuple[Claim, ...]:
    """Return a memory's claims. They depend on its text and its speaker alone."""
    return read_claims(*parts_of(memory.text[:LONGEST_READ], speaker_of(memory)))


def read_claims(words: str, about: str = "") -> tuple[Claim, ...]:
    """Return the claims of words that are known to be a fact, and that may point to something else."""
    return _claims_by(load_reader(), words, about)


@lru_cache(maxsize=256)
def _claims_by(_reader: object, words: str, about: str) -> tuple[Claim, ...]:
    claims = []
    for decoder in decoders(words, [EarlierTurn(about, is_own=not about.endswith(("?", "？")))] if about else []):
        facts = [each for each in decoder.found() if isinstance(each, FoundFact)] or decoder.whole()
        claims += [_with_subject_named(fact) for fact in facts]
    return tuple(claims)


def speaker_of(memory: Record) -> str | None:
    return memory.name or memory.author


def is_essential(memory: Record) -> bool:
    """Whether it is the speaker's name, home or job, or a fact that safety hangs on."""
    own = (claim for claim in memory.claims or () if claim.subject is None and not claim.is_past)
    return is_safety(memory) or any(claim.attributes & _IDENTITY for claim in own)


def is_lasting(memory: Record) -> bool:
    """Whether it tells of family, diet, health, home, work or pets, and so matters however long it goes unused."""
    states = [
        claim for claim in memory.claims or () if claim.type not in ("plan", "happening") and not has_ended(claim)
    ]
    return is_essential(memory) or (memory.lapses_at is None and not LASTING_TOPICS.isdisjoint(topics_of(states)))


def is_safety(memory: Record) -> bool:
    """Whether ignoring the memory could harm somebody."""
    return memory.type == "safety" or any(
        claim.type == "safety" or claim.attributes & _SAFETY for claim in memory.claims or ()
    )


def without_hazards(advice: str, safety: Sequence[Record]) -> str:
    """Return advice at its own length, with line breaks for each sentence that names what these memories warn of."""
    values = (value for memory in safety for claim in memory.claims or () for value in claim.values)
    hazards = {term for value in values if value.attribute in ("allergy", "diet") for term in terms(value.text)}
    for start, end in sentence_spans(advice) if mentioned(hazards, advice) else ():
        if hazards.intersection(terms(advice[start:end])):
            advice = advice[:start] + "\n" * (end - start) + advice[end:]
    return advice


def topic_keywords(wrong: str, heading: str | None, text: str) -> list[str]:
    """Return what "No, it's the 4th" is about: the wrong text's words without its value, or else its heading."""
    topic, claims = heading or "", read_claims(*parts_of(wrong)) if len(wrong) <= NAME_CHARACTERS else ()
    if values := [value.text for claim in claims for value in claim.values if value.text in wrong]:
        topic = wrong.partition(values[-1])[0].strip()
    wanted = set(terms(topic))
    return [topic[:NAME_CHARACTERS]] if 2 * len(wanted & set(terms(text))) < len(wanted) else []


def profile_entries(memory: Record, now: float) -> list[tuple[str, str]] | None:
    """Return a memory as keys and values, or None if it has not begun. What has no named attribute goes whole."""
    claims = memory.claims or ()
    if not memory.key and any(_starts_later(memory, claim, now) for claim in claims):
        return None
    if memory.key or memory.type in _KEPT_WHOLE:
        return [(memory.key or str(memory.type), memory.text)]
    holding = [claim for claim in claims if not (claim.type == "happening" or has_ended(claim))]
    keyed = [[(_key_of(claim, value, memory), bare(value)) for value in claim.values] for claim in holding]
    found = [(key, value) for entries in keyed for key, value in entries if key]
    is_covered = (
        bool(claims)
        and len(memory.text) <= LONGEST_READ
        and all(entries and all(key for key, _ in entries) for entries in keyed)
    )
    return found if is_covered else [*found, (memory.type or "note", memory.text)]


def has_one_value(key: str) -> bool:
    """Whether a key of the profile, such as "sister: home", names something of which people have one at a time."""
    return key.rpartition(": ")[2] in _ONE_VALUE


def has_ended(claim: Claim) -> bool:
    """Whether a claim says only that something has ended."""
    return claim.changes > 0.5 and all(is_denied(claim, value) for value in claim.values)


def is_denied(claim: Claim, value: Phrase) -> bool:
    """Whether a negation stands before a value. A dislike, a diet and an allergy are often put that way."""
    is_negative = value.attribute in ("dislikes", "diet", "allergy") and claim.changes <= 0.5
    return not is_negative and is_negated(claim.text.partition(value.text)[0].rpartition(",")[2])


def bare(phrase: Phrase) -> str:
    """Return a phrase without its article."""
    return phrase.text if phrase.names and phrase.text == phrase.names[0].text else _ARTICLE.sub("", phrase.text)


def are_rival_tastes(old: Record, new: Record, asked: Sequence[str]) -> bool:
    """Whether both are one person's tastes, and the new one names all that the question and the old one share."""
    named = mentioned(asked, old.text) - _UNSAID
    return _is_taste(old) and _is_taste(new) and named == mentioned(named, new.text) and _whose(old) == _whose(new)


def is_own_against_anothers(own: Record, other: Record) -> bool:
    """Whether the first memory is about the speaker, and the second about somebody or something of theirs."""
    first, second = ([claim.subject for claim in (each.claims or ())[:1]] for each in (own, other))
    return first == [None] and any(second)


def _with_subject_named(fact: FoundFact) -> Claim:
    """A subject such as "she" gives way to the words that it points to."""
    subject = fact.claim.subject
    if subject and fact.references and _is_pronoun(subject):
        return replace(fact.claim, subject=fact.references[-1].phrase)
    return fact.claim


def _is_pronoun(subject: Phrase) -> bool:
    if load_reader().multilingual:
        return not (subject.names or subject.labels)
    return not terms(subject.text)


def _starts_later(memory: Record, claim: Claim, now: float) -> bool:
    """As in "I start at Acme in March". In "the deadline is in March", the date is the value."""
    dates = [each for each in find_periods(claim.text, memory.local_time) if each.start.timestamp() > now]
    values = [value.text for value in claim.values if value.attribute != "when"]
    is_named = bool(claim.attributes - _BROAD)
    return is_named and any(all(claim.text[slice(*each.span)] not in value for value in values) for each in dates)


def _key_of(claim: Claim, value: Phrase, memory: Record) -> str:
    """Empty unless the value holds now, and has a name for what it is."""
    if (claim.is_past and value.attribute != "hometown") or is_denied(claim, value):
        return ""
    attribute = value.attribute.replace("_", " ")
    if value.attribute in _BROAD:
        attribute = claim.label.lower() or ("" if value.attribute in ("other", "when") else attribute)
    if not (subject := claim.subject):
        return f"{memory.name}: {attribute}" if memory.name and attribute else attribute
    if not terms(subject.text):
        return ""
    whose = bare(subject) if subject.names and subject.text.startswith(subject.names[0].text) else bare(subject).lower()
    return f"{whose}: {attribute}" if attribute else ""


def _whose(memory: Record) -> tuple[int, str | None, list[list[str]]]:
    subjects = (claim.subject for claim in (memory.claims or ())[:1])
    return memory.owner, memory.name, [terms(each.text) for each in subjects if each]


def _is_taste(memory: Record) -> bool:
    tastes = (claim.type == "preference" or claim.attributes & _TASTES for claim in memory.claims or ())
    is_choice = not _CHOOSING.isdisjoint(terms(memory.text))
    return not memory.pinned and (is_choice or any(tastes)) and not is_negated(memory.text)
