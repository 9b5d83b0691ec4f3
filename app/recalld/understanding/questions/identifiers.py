"""Tells when a text is about another numbered or named thing than a question is: room 204 is not room 207."""

import re
from collections.abc import Callable
from itertools import compress, pairwise
from typing import NamedTuple

from recalld.domain.question import Question
from recalld.domain.records import Record
from recalld.text.terms import mentioned, terms
from recalld.understanding.questions import asking

_WORD = re.compile(r"[^\W_]+(?:[-_./][^\W_]+)*")
_DIGITS = re.compile(r"\d+")
_YEAR = re.compile(r"(?:19|20)\d\d")
_ASKED_NAME = re.compile(r"\b(?:does|did|is|was|has|will|can) ([A-Z][a-z]+)|(?<=\w )([A-Z][a-z]+)['’]s\b")
_LONGEST = 2000


class _Identifier(NamedTuple):
    text: str
    series: str
    """What it shares with others of its kind: `inv-#` for INV-0031, `room #` for the 204 of room 204."""


def about_another(question: Question) -> Callable[[Record], bool] | None:
    """Return the test for a record with another identifier, number, year or person, if the question names one."""
    text = question.text[-_LONGEST:]
    # A date in a question may be when something was said, which the text need not tell.
    dates = set(compress(question.terms, question.in_date))
    is_exact = question.purpose != "task" and _DIGITS.search(text)
    asked = [each for each in _identifiers(text) if each.text not in dates] if is_exact else []
    names = terms(" ".join(name for found in _ASKED_NAME.findall(text) for name in found))

    def test(record: Record) -> bool:
        return any(_has_another(question, each, record) for each in asked) or _is_anothers(question, names, record)

    return test if asked or names else None


def _has_another(question: Question, asked: _Identifier, record: Record) -> bool:
    whole = f"{record.heading or ''} {record.key or ''} {record.text}".casefold()
    if not _DIGITS.search(whole) or re.search(rf"(?<!\d){re.escape(asked.text)}(?!\d)", whole):
        return False
    others = [each.text for each in _identifiers(record.text[:_LONGEST]) if each.series == asked.series]
    subjects = " ".join(claim.subject.text for claim in record.claims or () if claim.subject).casefold()
    # "No, it is 15" answers "Do we use Postgres 16?", and "I'm moving to Python 3.13" needs to know of 3.11.
    return any(each in subjects or asking.asks_for_a_value(question.text) for each in others)


def _is_anothers(question: Question, names: list[str], record: Record) -> bool:
    if not (names and record.claims and all(claim.subject for claim in record.claims)):
        return False
    return not mentioned(names, f"{record.name} {record.key} {record.text}") and all(
        claim.subject
        and any(name.type == "person" and name.text == claim.subject.text for name in claim.names)
        and not mentioned(question.terms, claim.subject.text)
        for claim in record.claims
    )


def _identifiers(text: str) -> list[_Identifier]:
    words, found = ["", *_WORD.findall(text.casefold()), ""], []
    for (before, word), after in zip(pairwise(words), words[2:], strict=False):
        if word.isdigit():
            is_year = bool(_YEAR.fullmatch(word))
            found += [_Identifier(word, f"# {term}") for term in terms(after) if is_year]
            found += [_Identifier(word, f"{term} #") for term in terms(before) if asking.is_noun(before)]
        elif word[:1].isalpha() and _DIGITS.search(word):
            found.append(_Identifier(word, _DIGITS.sub("#", word)))
    return found
