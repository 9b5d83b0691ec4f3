"""What a record is like, whatever the question. Worked out once, when it is written."""

import re

from recalld.domain.index import FLAGS
from recalld.domain.records import Record
from recalld.text.dates import has_time_expression
from recalld.text.terms import terms
from recalld.understanding.statements import SPEAKER, read_statements

_FIRST_PERSON = re.compile(r"\b(?:i|my|me|we|our)\b", re.IGNORECASE)
_SECOND_PERSON = re.compile(r"\b(?:you|your)\b", re.IGNORECASE)
_NUMBER = re.compile(r"\d|\b(?:two|three|four|five|six|seven|eight|nine|ten|twice|dozen|hundred)\b", re.IGNORECASE)
_QUESTION_MARK = re.compile("[?？؟]")
_MOST = 255
_SHORT_FACT = 200
# Attributes that people ask for in other words than their names. The model does not relate an allergy to a meal.
_EATING = "food and meals that I can eat"
_ASKED_AS = {"home": "where I live", "employer": "where I work", "allergy": _EATING, "diet": _EATING}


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
    statements = read_statements(record.text) if record.kind == "memory" and len(record.text) <= _SHORT_FACT else []
    if len(statements) != 1 or (said := statements[0]).subject != SPEAKER or said.negated:
        return None
    subject = _ASKED_AS.get(said.attribute, f"my {said.attribute}" if said.single else "")
    return None if set(terms(subject)) <= set(terms(record.text)) else subject


def asks(text: str) -> bool:
    """Whether a turn ends on a question."""
    return any(mark in text[-80:] for mark in "?？؟")
