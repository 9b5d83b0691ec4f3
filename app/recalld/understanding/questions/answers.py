"""Reads how a memory stands to a question: whom it is about, and whether it gives another answer than a second one."""

import re
from itertools import product
from typing import NamedTuple

from recalld.domain.claims import Claim
from recalld.domain.question import Intent, Question, Sort
from recalld.domain.records import Record
from recalld.text.terms import terms
from recalld.understanding.questions import asking
from recalld.understanding.questions.paraphrases import relatives
from recalld.understanding.words.lexicon import are_different_beings

_READ_CHARACTERS = 400
_POSSESSED = re.compile(r"\bmy \w+['’]s ((?:favou?rite )?\w+)", re.IGNORECASE)
_ADDS = re.compile(r"\b(?:also|too|as well|another|allerg\w+|intoleran\w+)\b", re.IGNORECASE)


class _AnswerText(NamedTuple):
    text: str
    terms: set[str]
    attributes: set[str]


def is_about_somebody_else(intent: Intent, memory: Record) -> bool:
    """Whether a memory is about another relative than the question names, or about the speaker."""
    text = memory.text[:_READ_CHARACTERS]
    if named := relatives(text):
        return text[:3].lower() == "my " and all(
            are_different_beings(*pair) for pair in product(named, intent.relatives)
        )
    asked = {term for phrase in _POSSESSED.findall(intent.text) for term in terms(phrase)}
    return any(not each.subject and asked.intersection(terms(" ".join(_named(each)))) for each in memory.claims or ())


def give_different_answers(question: Question, first: Record, second: Record) -> bool:
    """Whether the second memory meets the question as fully as the first, with another value of the attribute."""
    sort, asked = question.intent.sort, set(question.terms) - asking.REQUESTING
    leading, other = (_AnswerText(each.text, set(terms(each.text)), _attributes(each)) for each in (first, second))
    if not (
        _is_whole_answer(leading, sort) and _is_whole_answer(other, sort) and (leading.terms & asked) <= other.terms
    ):
        return False
    if leading.terms <= other.terms or other.terms <= leading.terms:
        return False
    if not leading.terms & asked:
        return _share_an_attribute(leading, other)
    return (
        sort == "time"
        or bool(leading.terms & other.terms - asked)
        or _share_an_attribute(leading, other)
        or (len(asked) > 1 and asked <= leading.terms)
    )


def wants_the_other_answer(question: str, earlier_question: str, answer: str, other: str) -> bool:
    """Whether a question asks for another sort of answer than the earlier one did, which only the other text has."""
    sort = asking.sort_of(question)
    return (
        asking.may_answer(other, sort)
        and not asking.may_answer(answer, sort)
        and sort != asking.sort_of(earlier_question)
    )


def _is_whole_answer(answer: _AnswerText, sort: Sort | None) -> bool:
    return not _ADDS.search(answer.text) and asking.may_answer(answer.text, sort)


def _share_an_attribute(one: _AnswerText, other: _AnswerText) -> bool:
    return bool(one.attributes & other.attributes)


def says_it_of_another(memory: Record, answer: Record) -> bool:
    """Whether a memory gives the answer's attribute to another party, who has a name."""
    subjects = {claim.subject.text.lower() for claim in answer.claims or () if claim.subject}
    return bool(memory.claims) and all(
        _named(claim) & _attributes(answer)
        and claim.subject
        and claim.subject.names
        and claim.subject.text.lower() not in subjects
        for claim in memory.claims or ()
    )


def _attributes(memory: Record) -> set[str]:
    return {each for claim in memory.claims or () for each in _named(claim)}


def _named(claim: Claim) -> set[str]:
    """Its attributes, and the words that name them."""
    return {*claim.attributes, claim.label.lower()} - {"other", "when", ""}
