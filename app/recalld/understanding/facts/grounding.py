"""Checks that text written by an LLM says only what its source says."""

import re

from recalld.understanding.facts.answers import is_yes_or_no
from recalld.understanding.facts.fact import pattern
from recalld.understanding.facts.pieces import pieces
from recalld.text.sentences import sentence_spans
from recalld.text.terms import terms
from recalld.domain.records import Span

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


def source_span(text: str, words: str, previous: str) -> Span | None:
    """Where the speaker's own words state the text: in a piece that shares most terms with it, or in a yes or no."""
    said = set(terms(text)) - _FRAMING
    sentences = sentence_spans(words)
    spans = [piece.span for sentence in sentences for piece in pieces(words, sentence)]
    shared = {span: len(said.intersection(terms(words[slice(*span)]))) for span in spans}
    if any(shared.values()):
        span = max(shared, key=shared.__getitem__)
    elif sentences and "?" in previous and is_yes_or_no(words[slice(*sentences[0])]):
        span = sentences[0]
    else:
        return None
    return span if _keeps_polarity(text, words[slice(*span)]) else None


def _keeps_polarity(text: str, source: str) -> bool:
    """Whether the text affirms or denies as the closest clause does. Terms cannot tell, since "not" is a stop word."""
    said = set(terms(text))
    clause = max(_CLAUSE_BREAK.split(source), key=lambda clause: len(said.intersection(terms(clause))))
    return bool(_NEGATION.search(source)) if _NEGATION.search(text) else not _NEGATION.search(clause)
