"""The index terms of memories that a statement may replace although they share few words with it."""

from functools import cache

from recalld.domain.records import Record
from recalld.text.terms import terms
from recalld.understanding.changes.pairs import ComparedMemory
from recalld.understanding.statements import Statement
from recalld.understanding.statements.frames import words_for
from recalld.understanding.statements.lexicon import FAMILIES, RIVAL_FAMILIES

_MOST_TERMS = 64
_GOES_WITH = {"job": "employer", "employer": "job"}


def probe_terms(memory: Record) -> list[str]:
    statements = ComparedMemory(memory).read()
    found = [term for statement in statements if statement.asserted for term in _terms(statement)]
    return list(dict.fromkeys(found))[:_MOST_TERMS]


def _terms(statement: Statement) -> list[str]:
    found: list[str] = []
    is_change = bool(statement.cues & {"change", "ended"})
    given_up = statement.former or (statement.phrases[0] if statement.phrases and statement.negated else None)
    if given_up:
        found += terms(" ".join(token.word for token in given_up.tokens))
    if statement.single:
        found += _of_attribute(statement.attribute)
    if is_change and statement.attribute in _GOES_WITH:
        found += _of_attribute(_GOES_WITH[statement.attribute])
    if is_change and statement.phrases and statement.phrases[0].family in RIVAL_FAMILIES:
        found += _of_family(statement.phrases[0].family)
    return found


def _of_attribute(attribute: str) -> list[str]:
    return terms(" ".join(words_for(attribute)))


@cache
def _of_family(family: str) -> list[str]:
    return terms(" ".join(word for word, name in FAMILIES.items() if name == family))
