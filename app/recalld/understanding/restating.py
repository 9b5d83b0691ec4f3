"""Finds the sentences of a message that state or repeat a fact, so that they can be erased with it."""

import re
from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import NamedTuple, get_args

from recalld.domain.claims import Claim
from recalld.domain.records import Span, blanked
from recalld.domain.restatements import Restatement, Sense
from recalld.text.sentences import sentence_spans
from recalld.text.terms import Located, located_terms, terms
from recalld.understanding.echoes import claims_in, stated_spans
from recalld.understanding.graph.relations import role_in
from recalld.understanding.memories import LONGEST_READ, read_claims
from recalld.understanding.reader.wording import parts_of
from recalld.understanding.words.lexicon import TIMES
from recalld.understanding.words.tokens import OPEN, tokenize

_AMOUNT = re.compile(r"(?<![\w.])(\d+(?:\.\d+)?)([km])\b|\d+(?:[ ,.-]\d+)*", re.IGNORECASE)
_LEAST_DIGITS, _MOST_DIGITS = 3, 30
_LONG_WORD, _STEM = 7, 5
_MOST_SHARED = 0.7
_PERSON = {
    "user": re.compile(r"\b(?:i|im|ive|me|my|we|our)\b", re.IGNORECASE),
    "assistant": re.compile(r"\byou(?:rs?)?\b", re.IGNORECASE),
}
_SPEAKER = re.compile(r"\b(?:i|im|ive|me|my)\b", re.IGNORECASE)
_OWNS = re.compile(r"\b(?:my|our|your|with|(?:i|we|you)(?:['’]ve)? (?:have|had|got))(?: \w+)? \W?$", re.IGNORECASE)
_IS = re.compile(r"\b(?:as|i am|i['’]?m|you are|you['’]re)(?: \w+)?(?: in| on| at)?(?: an?)? $", re.IGNORECASE)
_OWNED = frozenset({"condition", "medication", "car", "phone", "owns", "pet"})
_STATES = frozenset({"home", "address", "job", "employer", "diet", "medication", "religion", "nationality"})


class _Value(NamedTuple):
    """Terms that stand for a fact's value when they occur together."""

    terms: frozenset[str]
    is_name: bool = False


class _Sought(NamedTuple):
    terms: frozenset[str]
    values: list[_Value]
    amounts: frozenset[str]
    subject: frozenset[str]
    """Empty for the speaker."""
    attributes: frozenset[str]


def restatements(text: str, role: str, wordings: Sequence[str], is_anothers: bool = False) -> list[Restatement]:
    """Return the parts of a message that bear on the fact, which has been put in these `wordings`.

    `is_anothers` says that the fact and the message have different speakers, so "I" is another person in each.
    """
    shared = [each for each in wordings if not (is_anothers and _SPEAKER.search(each))]
    found = [Restatement(span, "states") for each in shared for span in stated_spans(text, each, None, role)]
    rest = blanked(text, (mention.span for mention in found))
    for start, end in sentence_spans(text):
        is_personal = _SPEAKER.search(rest[start:end])
        senses = {_sense(rest[start:end], role, each) for each in (shared if is_personal else wordings)}
        found += [Restatement((start, end), sense) for sense in get_args(Sense) if sense in senses][:1]
    return found


def search_terms(wordings: Sequence[str]) -> set[str]:
    """Return index terms of which every message that mentions the fact has one."""
    found = set()
    for fact in map(_read, wordings):
        found |= {max(value.terms, key=len) for value in fact.values} or set(fact.terms)
        for digits in fact.amounts:
            spellings = f"{digits} {int(digits):,} {int(digits) / 1e3:g}k {int(digits) / 1e6:g}m"
            found |= {term for term in (*terms(spellings), *fact.terms) if term[0].isdigit() and term.strip("0")}
    return found


def where_named(text: str, wordings: Sequence[str]) -> list[Span]:
    """Return the places where the text holds the fact's value, in whichever sense."""
    located = list(located_terms(text))
    return sorted(place for each in wordings for place in _places(text, located, _read(each)))


def _sense(sentence: str, role: str, wording: str) -> Sense | None:
    fact, located = _read(wording), list(located_terms(sentence))
    said = {term for term, _, _ in located}
    if not (places := list(_places(sentence, located, fact))):
        return None
    if _is_anothers(sentence, role, places, fact) or all(_is_modifier(sentence, place, fact, role) for place in places):
        return "other"
    is_personal = role in _PERSON and _PERSON[role].search(sentence) is not None
    is_quoted = len(said) > 2 and sentence.strip().replace('"', "'") in wording
    is_unread_copy = not fact.attributes and len(fact.terms) > 1 and fact.terms <= said
    is_of_its_subject = bool(fact.subject & said) if fact.subject else is_personal
    is_assumed = is_of_its_subject and any(_takes_for_granted(sentence, located, place, fact) for place in places)
    if is_quoted or is_unread_copy or is_assumed:
        return "repeats"
    return "asks" if is_personal or "?" in sentence else "names"


def _places(text: str, located: list[Located], fact: _Sought) -> Iterator[Span]:
    """Where the text names one of the fact's values."""
    for amount in _AMOUNT.finditer(text) if fact.amounts else ():
        if _digits(amount) in fact.amounts:
            yield amount.span()
    # Someone who writes capitals means another thing by "apple" than by "Apple".
    has_capitals = not text[1:].islower() or text[:1].isupper()
    for value in fact.values:
        found = [each for each in located if each[0] in value.terms]
        if value.is_name and has_capitals:
            found = [each for each in found if not text[each[1]].islower()]
        needed = len(value.terms) * (1 if fact.attributes else _MOST_SHARED)
        if len({term for term, _, _ in found}) >= needed:
            yield from ((start, end) for _, start, end in found)


def _takes_for_granted(sentence: str, located: list[Located], place: Span, fact: _Sought) -> bool:
    start, end = place
    stems = {term[:_STEM] for term in fact.terms}
    if any(at == end + 1 and sentence[end] == " " and term[:_STEM] not in stems for term, at, _ in located):
        return False  # A coffee table is not coffee.
    in_values = {term[:_STEM] for value in fact.values for term in value.terms}
    has_more_of_it = any(term[:_STEM] in stems - in_values and not term[0].isdigit() for term, _, _ in located)
    before = sentence[max(start - 40, 0) : start]
    is_owned = bool((fact.attributes & _OWNED or sentence[start].isdigit()) and _OWNS.search(before))
    is_state = bool(fact.attributes & _STATES and _IS.search(before))
    return has_more_of_it or is_owned or is_state or not fact.attributes


def _is_modifier(sentence: str, place: Span, fact: _Sought, role: str) -> bool:
    """Whether the value is only the first part of another thing's name, as in "coffee table" or "Paris Hilton"."""
    following = tokenize(sentence, (place[1], len(sentence)))[:1] if sentence[place[1] : place[1] + 1] == " " else []
    stems = {term[:_STEM] for term in fact.terms}
    nouns = [
        each for each in following if each.tag in OPEN and each.term[:_STEM] not in stems and each.word not in TIMES
    ]
    return any(each.capital or (role == "user" and not each.verb) for each in nouns)


def _is_anothers(sentence: str, role: str, places: list[Span], fact: _Sought) -> bool:
    for (start, end), claim in claims_in(sentence, role):
        if claim.subject and any(start <= at < end for at, _ in places):
            subject = claim.subject
            is_person = bool((subject.names and claim.attributes & fact.attributes) or role_in(subject))
            if is_person and fact.terms.isdisjoint(terms(subject.text)[:1]):
                return True
    return False


@lru_cache(maxsize=64)
def _read(wording: str) -> _Sought:
    words, about = parts_of(wording)
    claims = read_claims(words[:LONGEST_READ], about)
    told = [value.text for claim in claims for value in claim.values if value.attribute != "when"]
    amounts = (_digits(amount) for text in told if re.search(r"\d\W?\d", text) for amount in _AMOUNT.finditer(text))
    values = [value for claim in claims for value in _values(claim)]
    if about.endswith("?") and not told:
        # A bare answer says nothing without its question.
        asked = terms(about)
        values = [
            _Value(frozenset(asked)),
            *(_Value(frozenset([each])) for each in asked[-1:] if len(each) >= _LONG_WORD),
        ]
    return _Sought(
        frozenset(terms(wording)),
        [value for value in values if value.terms],
        frozenset(digits for digits in amounts if _LEAST_DIGITS <= len(digits) <= _MOST_DIGITS),
        frozenset(terms(" ".join(claim.subject.text for claim in claims if claim.subject))),
        frozenset(attribute for claim in claims for attribute in claim.attributes),
    )


def _values(claim: Claim) -> Iterator[_Value]:
    told = [value for value in claim.values if value.attribute != "when"]
    if not told:
        # In "my chemotherapy is on Monday", what is left without the date is what tells.
        undated = claim.text.partition(claim.values[0].text)[0] if claim.values else ""
        yield _Value(frozenset(terms(undated) or terms(claim.text)))
    for name in claim.names:
        if not (claim.subject and name in claim.subject.names and told) and (words := terms(name.text)):
            yield _Value(frozenset([max(words, key=len)]), is_name=not name.text.islower())
    for value in (each for each in told if not each.names):
        yield _Value(frozenset(words := terms(value.text)))
        if len(longest := max(words, key=len, default="")) >= _LONG_WORD:
            yield _Value(frozenset([longest]))


def _digits(amount: re.Match[str]) -> str:
    if amount[2]:
        return f"{float(amount[1]) * (1e3 if amount[2] in 'kK' else 1e6):.0f}"
    return re.sub(r"\D", "", amount[0])
