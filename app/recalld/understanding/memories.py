"""Reads a stored memory for the parts of the program that show or order it."""

import re
from collections.abc import Sequence

from recalld.domain.facts import Claim
from recalld.domain.records import Record
from recalld.limits import NAME_CHARACTERS
from recalld.text.dates import find_periods
from recalld.text.terms import mentioned, terms
from recalld.understanding.facts.fact import is_happening
from recalld.understanding.facts.safety import guards_safety
from recalld.understanding.questions.asking import is_negated
from recalld.understanding.statements import SPEAKER, Statement, read_statements

_IDENTITY = frozenset({"name", "home", "job", "employer"})
ESSENTIAL_TERMS = terms("name called live moved based work job allergic allergy intolerant medication mg")
_TASTES = frozenset({"likes", "dislikes", "preference", "fears"})
_WORD = re.compile(r"\w+")
_READ_CHARACTERS = 500
_KEPT_WHOLE = frozenset({"instruction", "goal", "plan", "decision"})
_VERBS = "like love prefer enjoy adore want fan favourite favorite buy bought order wear wore choose chose pick"
_TASTE = re.compile(
    rf"\b(?:{'|'.join(verb.removesuffix('e') for verb in _VERBS.split())})(?:e|e?s|ed|ing)?\b", re.IGNORECASE
)
# A value says these without the word: "black" is a colour.
_UNSAID = frozenset(terms(f"{_VERBS} preference colour color size style brand flavour flavor genre cuisine kind type"))


def is_essential(memory: Record) -> bool:
    """A name, home or job, or a fact that safety hangs on: it matters however long it has gone unused."""
    return memory.type == "safety" or any(
        (each.subject == SPEAKER and each.attribute in _IDENTITY and not each.negated)
        or guards_safety(each, memory.text)
        for each in _statements(memory)
    )


def _statements(memory: Record) -> list[Statement]:
    return read_statements(memory.text, memory.name) if len(memory.text) <= _READ_CHARACTERS else []


def _starts_later(memory: Record, statement: Statement, now: float) -> bool:
    """As in "I start at Acme in March". In "the deadline is in March", the date is the value."""
    text = memory.text[slice(*statement.span)]
    dates = (each for each in find_periods(text, memory.local_time) if each.start.timestamp() > now)
    is_value = any(phrase.kind == "when" for phrase in statement.phrases[:1])
    return statement.single and not is_value and any(text[slice(*each.span)] not in statement.value for each in dates)


def _key_of(statement: Statement, memory: Record) -> str:
    """Empty unless a noun names the attribute. A verb makes a poor key: "take", "have", "switch"."""
    attribute, subject = statement.attribute, _with_capitals(statement, memory)
    if not (statement.asserted and statement.value and statement.tense == "present"):
        return ""
    if statement.negated:
        attribute = "dislikes" if attribute == "likes" else ""
    if attribute == "is":
        return subject if statement.single and statement.subject != SPEAKER else ""
    if not attribute or not (statement.verb == "be" or attribute in _TASTES):
        return ""
    return attribute if statement.subject == SPEAKER else f"{subject}: {attribute}"


def _with_capitals(statement: Statement, memory: Record) -> str:
    """The subject, with the names in it as they were written."""
    holder = statement.holder
    named = memory.text[slice(*holder.span)] if holder and holder.kind == "name" else ""
    written = {word.lower(): word for word in _WORD.findall(f"{named} {memory.name or ''}") if terms(word)}
    return _WORD.sub(lambda word: written.get(word[0], word[0]), statement.subject)


# It only gives room to what is pinned already, so it can be wider than what capture pins by itself.
_SAFETY = re.compile(
    r"allerg|anaphyla|epi-?pen|c(?:o)?eliac|intoleran|medicat|prescri|diabet|epilep|asthma|pregnan|pacemaker"
    r"|\d ?mg\b|\btak(?:es?|ing) \w+(?:in|ol|ine|pril)\b",
    re.IGNORECASE,
)


def is_safety(memory: Record) -> bool:
    return memory.type == "safety" or bool(_SAFETY.search(memory.text))


def topic_keywords(wrong: Record, text: str) -> list[str]:
    """What "No, it's the 4th" is about: the wrong record's words without its value."""
    topic = wrong.heading or ""
    if len(wrong.text) <= NAME_CHARACTERS and (values := [s.value for s in read_statements(wrong.text) if s.value]):
        topic = wrong.text.partition(values[-1])[0].strip() if values[-1] in wrong.text else topic
    wanted = set(terms(topic))
    return [topic[:NAME_CHARACTERS]] if 2 * len(wanted & set(terms(text))) < len(wanted) else []


def read_claims(text: str, speaker: str | None = None) -> list[Claim]:
    """Return what a text says, clause by clause."""
    return [
        Claim(each.subject, each.attribute, each.value, bool(each.holder and each.holder.kind == "name"), each.asserted)
        for each in read_statements(text, speaker)
    ]


def profile_entries(memory: Record, now: float) -> list[tuple[str, str]] | None:
    """Return a memory as keys and values, or None if it has not begun. What has no named attribute goes whole."""
    statements = _statements(memory)
    if not memory.key and any(_starts_later(memory, each, now) for each in statements):
        return None
    if memory.key or memory.type in _KEPT_WHOLE:
        return [(memory.key or str(memory.type), memory.text)]
    holding = [each for each in statements if not ("ended" in each.cues or is_happening(each))]
    found = [(key, each.value) for each in holding if (key := _key_of(each, memory))]
    is_covered = bool(statements) and len(found) == len(holding)
    return found if is_covered else [*found, (memory.type or "note", memory.text)]


def are_rival_tastes(old: Record, new: Record, asked: Sequence[str]) -> bool:
    """Whether both are one person's tastes, and the new one names all that the question and the old one share."""
    named = mentioned(asked, old.text) - _UNSAID
    return _is_taste(old) and _is_taste(new) and named == mentioned(named, new.text) and _whose(old) == _whose(new)


def is_own_against_anothers(own: Record, other: Record) -> bool:
    """Whether the first memory is about the speaker, and the second about somebody or something of theirs."""
    of_another = (each.subject.startswith("my ") for each in read_statements(other.text[:200])[:1])
    return own.text.startswith(("I ", "I'", "I’")) and any(of_another)


def _whose(memory: Record) -> tuple[int, set[str]]:
    return memory.owner, {each.subject for each in read_statements(memory.text, memory.name)[:1]}


def _is_taste(memory: Record) -> bool:
    text = memory.text
    return len(text) <= 300 and not memory.pinned and bool(_TASTE.search(text)) and not is_negated(text)
