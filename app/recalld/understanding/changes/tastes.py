"""Whether a taste has turned. People name what they like loosely: "Ibsen", "Ibsen's plays", "the idea of Rome"."""

from recalld.domain.facts import Comparison
from recalld.understanding.changes.rivals import terms_under
from recalld.understanding.statements import Statement
from recalld.understanding.statements.lexicon import NOUNS

_SIGNS = {"like": 1, "prefer": 1, "dislike": -1}


def turned_taste(held: Statement, new: Statement) -> Comparison | None:
    if held.verb not in _SIGNS or new.verb not in _SIGNS or held.topic != new.topic or "ended" in held.cues:
        return None
    has_ended = "ended" in new.cues
    if not (_sign(held) == _SIGNS[new.verb] if has_ended else _sign(held) == -_sign(new)):
        return None
    old_thing, new_thing = _thing(held), _thing(new)
    if not new_thing or not new_thing <= old_thing or new.measures.keys() & {"clock", "daypart", "weekday"}:
        return None
    if held.phrases[0].listed and not held.phrases[0].terms - NOUNS["vehicles"] <= new_thing:
        return Comparison.PARTLY_DENIED
    is_named = any(token.tag == "name" for phrase in new.phrases for token in phrase.tokens)
    return Comparison.DENIED if old_thing == new_thing or (has_ended and (is_named or _is_topic_of(held))) else None


def _sign(statement: Statement) -> int:
    return -_SIGNS[statement.verb] if statement.negated else _SIGNS[statement.verb]


def _thing(statement: Statement) -> frozenset[str]:
    terms = terms_under(phrase for phrase in statement.phrases if phrase.role not in ("as", "since"))
    return terms - NOUNS["vehicles"]


def _is_topic_of(statement: Statement) -> bool:
    """As in "books that delve into war"."""
    return statement.phrases[0].terms <= NOUNS["vehicles"]
