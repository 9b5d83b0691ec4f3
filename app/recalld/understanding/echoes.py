"""Finds where a message states the fact of a memory."""

import re
from collections.abc import Iterator
from functools import lru_cache

from recalld.domain.claims import Claim
from recalld.domain.records import Span
from recalld.text.sentences import sentence_spans
from recalld.text.terms import is_identical, terms
from recalld.understanding.memories import LONGEST_READ, has_ended, is_denied, read_claims
from recalld.understanding.questions.asking import is_negated
from recalld.understanding.reader import decoders
from recalld.understanding.reader.decoding import FoundFact
from recalld.understanding.reader.wording import parts_of

# The network knows people's own words, so a reply is read as if the user had said it. Each pair has one length.
_TURNED = {"you": "I  ", "your": "my  ", "you're": "I'm   ", "you've": "I've  ", "you are": "I am   "}
_TURNED |= {"i": "U", "my": "ur", "i'm": "U'r"}
_PERSON = re.compile(r"\b(?:you(?:r|['’]re|['’]ve| are)?|i(?:['’]m)?|my)\b", re.IGNORECASE)
_OF_THE_ASSISTANT = re.compile(r"(?i:your?|ur?)\b")
_LEAST_SHARED = 0.75


def stated_spans(event_text: str, memory_text: str, speaker: str | None = None, role: str = "user") -> list[Span]:
    """Return the places that state it. An assistant states a user's fact with "you"."""
    words, about = parts_of(memory_text, speaker)
    facts = read_claims(words, about) if len(memory_text) <= LONGEST_READ else ()
    marked = [(fact, marks) for fact in facts if (marks := _marks(fact))]
    is_copyable = not about and (role == "user" or not _PERSON.search(words))
    whole, found = set(terms(words)), []
    for (start, end), held in _sentences(event_text):
        sentence = event_text[start:end]
        if held == whole and is_copyable and is_identical(sentence.casefold(), words.casefold()):
            found.append((start, start + len(sentence.rstrip(".!"))))
        elif sought := [fact for fact, marks in marked if marks <= held]:
            said = claims_in(sentence, role)
            found += [(start + a, start + b) for (a, b), each in said if any(_states(each, fact) for fact in sought)]
    return found


@lru_cache(maxsize=4)
def _sentences(text: str) -> list[tuple[Span, set[str]]]:
    """One long message is searched for many memories in a row."""
    return [(span, set(terms(text[slice(*span)]))) for span in sentence_spans(text)]


@lru_cache(maxsize=256)
def claims_in(sentence: str, role: str) -> tuple[tuple[Span, Claim], ...]:
    """Return what a sentence of a user or an assistant says about the user, with the place of each claim."""
    if role != "user":
        sentence = _PERSON.sub(lambda found: _TURNED.get(found[0].lower().replace("’", "'"), found[0]), sentence)
    return tuple(each for each in _claims(sentence) if not _is_the_assistants(sentence, each[0][0]))


def _is_the_assistants(sentence: str, start: int) -> bool:
    """The network may leave the turned "I" out of the claim that it begins."""
    return bool(_OF_THE_ASSISTANT.match(sentence, start)) or sentence[:start].split()[-1:] in (["U"], ["U'r"])


def _claims(sentence: str) -> Iterator[tuple[Span, Claim]]:
    for decoder in decoders(sentence):
        yield from ((each.span, each.claim) for each in decoder.found() if isinstance(each, FoundFact))


def _marks(fact: Claim) -> set[str]:
    """The terms without which a sentence cannot state the fact. Capture writes "tomorrow" as a date."""
    values = " ".join(value.text for value in fact.values if value.attribute != "when")
    return set(terms(values)) or {term for term in terms(fact.text) if term.isalpha()}


def _states(said: Claim, fact: Claim) -> bool:
    if _stance(said) != _stance(fact) or not _marks(fact) <= set(terms(said.text)):
        return False
    ours, theirs = (set(terms(each.subject.text if each.subject else "")) for each in (said, fact))
    if (ours or theirs) and not (ours & set(terms(fact.text)) or theirs & set(terms(said.text))):
        return False
    wanted = set(terms(fact.text))
    is_worded_alike = len(wanted & set(terms(said.text))) >= _LEAST_SHARED * len(wanted)
    named = fact.attributes - {"other", "when"}
    has_the_value = _marks(fact) <= set(terms(" ".join(value.text for value in said.values)))
    return (is_worded_alike and said.changes <= max(fact.changes, 0.5)) or bool(
        has_the_value and named & said.attributes
    )


def _stance(claim: Claim) -> tuple[bool, bool, bool]:
    denies = any(is_denied(claim, value) for value in claim.values) if claim.values else is_negated(claim.text)
    return claim.is_past, has_ended(claim), denies
