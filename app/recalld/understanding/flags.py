"""What a record is like, whatever the question. Worked out once, when it is written."""

import re

from recalld.domain.index import FLAGS
from recalld.domain.records import Record
from recalld.text.dates import has_time_expression
from recalld.text.sentences import sentence_spans
from recalld.text.terms import terms
from recalld.understanding.memories import is_denied

_FIRST_PERSON = re.compile(r"\b(?:i|my|me|we|our)\b", re.IGNORECASE)
_SECOND_PERSON = re.compile(r"\b(?:you|your)\b", re.IGNORECASE)
_NUMBER = re.compile(r"\d|\b(?:two|three|four|five|six|seven|eight|nine|ten|twice|dozen|hundred)\b", re.IGNORECASE)
_QUESTION_MARK = re.compile("[?？؟]")
_MOST = 255
_SHORT_FACT = 200
# Attributes that people ask for in other words than their names. The model does not relate an allergy to a meal.
_EATING = "food and meals that I can eat"
_ASKED_AS = {"home": "where I live", "employer": "where I work", "allergy": _EATING, "diet": _EATING}


_ASKED_BY_NAME = frozenset(
    {"name", "age", "birthday", "hometown", "address", "car", "phone", "bank", "job", "manager", "salary", "school"}
    | {"major", "partner", "weight"}
)


def read_flags(record: Record) -> tuple[int, ...]:
    text = record.text
    found = {
        "memory": record.kind == "memory",
        "passage": record.kind == "passage",
        "assistant": record.role == "assistant",
        "machine": record.role not in (None, "user", "assistant"),
        "question": bool(_QUESTION_MARK.search(text)),
        "first_person": len(_FIRST_PERSON.findall(text)),
        "second_person": len(_SECOND_PERSON.findall(text)),
        "timed": has_time_expression(text),
        "numeric": bool(_NUMBER.search(text)),
    }
    return tuple(min(int(found[flag]), _MOST) for flag in FLAGS)


def unspoken_subject(record: Record) -> str | None:
    """What a fact such as "I'm Priya" is about, in the words of a question for it: "my name"."""
    claims = record.claims if record.claims and len(record.text) <= _SHORT_FACT else ()
    if len(claims) != 1 or (said := claims[0]).subject or said.is_past or not said.values:
        return None
    attribute = "" if is_denied(said, said.values[0]) else said.values[0].attribute
    subject = _ASKED_AS.get(attribute, f"my {attribute}" if attribute in _ASKED_BY_NAME else "")
    return None if set(terms(subject)) <= set(terms(record.text)) else subject


def asks(text: str) -> bool:
    """Whether a turn ends on a question."""
    return any(mark in text[-80:] for mark in "?？؟")


def says_something(text: str) -> bool:
    """Whether a text has a sentence of several terms that is no question."""
    sentences = (text[start:end] for start, end in sentence_spans(text))
    return any(len(terms(each)) + bool(_FIRST_PERSON.search(each)) > 2 and not asks(each) for each in sentences)
