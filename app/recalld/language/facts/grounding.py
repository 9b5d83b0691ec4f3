"""Checks that text written by an LLM says only what its source says."""

import re

from recalld.language.facts.fact import pattern
from recalld.language.sentences import sentence_spans
from recalld.language.terms import terms
from recalld.records import Span

_LEAST_SHARE = 0.7
_FRAMING = frozenset(terms("user speaker person named called"))
_NAME_OR_NUMBER = re.compile(r"(?<=[^.!?:\s] )[A-Z][\w-]+|\d[\d.,]*")
_NEGATION = pattern(r"\b(?:not|no|nope|never|cannot|without|dislikes?|stopped|quit|used to)\b|n't\b")
_CLAUSE_BREAK = pattern(r"[;,] |\b(?:but|and)\b")


def is_grounded(text: str, source: str) -> bool:
    """Most of its words, and every name and number, come from the source."""
    said, known = set(terms(text)) - _FRAMING, set(terms(source))
    exact = set(terms(" ".join(_NAME_OR_NUMBER.findall(text)))) - _FRAMING
    return bool(said) and exact <= known and len(said & known) >= _LEAST_SHARE * len(said)


def closest_sentence(text: str, source: str) -> Span | None:
    """The sentence that shares most terms with the text, if any shares one."""
    said = set(terms(text)) - _FRAMING
    shared = {span: len(said.intersection(terms(source[span[0] : span[1]]))) for span in sentence_spans(source)}
    return max(shared, key=shared.__getitem__) if any(shared.values()) else None


def keeps_polarity(text: str, sentence: str) -> bool:
    """Whether the text affirms or denies as the closest clause does. Terms cannot tell, since "not" is a stop word."""
    said = set(terms(text))
    clause = max(_CLAUSE_BREAK.split(sentence), key=lambda clause: len(said.intersection(terms(clause))))
    denied = bool(_NEGATION.search(text))
    return bool(_NEGATION.search(sentence)) if denied else not _NEGATION.search(clause)
