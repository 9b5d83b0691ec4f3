"""Reads what a query asks for."""

from recalld.domain.question import Intent
from recalld.text.terms import terms
from recalld.understanding.questions import asking
from recalld.understanding.questions.paraphrases import relatives

_GENERIC = frozenset(terms("day time kind sort much many long"))


def read_question(text: str) -> Intent:
    """Return what a query's text asks for."""
    text = asking.in_first_person(text)
    lowered = text.lower()
    return Intent(
        text=text,
        cues=asking.cues_in(lowered),
        sort=asking.sort_of(text),
        looks_back=asking.looks_back(text),
        seeks_one=asking.seeks_one(text),
        relatives=frozenset(relatives(text) if "my " in lowered else ()),
        requesting_terms=asking.REQUESTING,
        generic_terms=_GENERIC,
    )
