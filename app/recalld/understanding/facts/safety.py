"""Facts that a person's safety hangs on, and the figures of speech that only look like them."""

from functools import cache
from importlib.resources import files

from recalld.text.terms import terms
from recalld.understanding.facts.fact import FIRST_PERSON, is_own, pattern
from recalld.understanding.statements import Statement

_ATTRIBUTES = frozenset({"allergy", "medication"})
_WORDS = pattern(
    r"\b(?:allergic to|(?:have|has|got) (?:[\w-]+ ){1,4}allerg(?:y|ies)|anaphyla\w+|epi-?pen|c(?:o)?eliac"
    r"|intoleran(?:t|ce))\b"
)
_REACTS_TO = pattern(r"\b(?:allergic|allergy|intolerant) (?:to|of) (?P<cause>.+?)(?= (?:so|because|these days)\b|$)")


def guards_safety(statement: Statement, text: str) -> bool:
    named = statement.attribute in _ATTRIBUTES or _WORDS.search(text[slice(*statement.span)])
    # "I can't take aspirin" matters as much as "I take aspirin".
    affirmed = not statement.negated or statement.modal == "can"
    holds = statement.asserted and affirmed and bool(statement.value) and "happening" not in statement.cues
    personal = FIRST_PERSON.search(text) or _WORDS.match(text)
    return bool(named and personal) and is_own(statement) and holds and not is_figure_of_speech(statement, text)


def is_figure_of_speech(statement: Statement, text: str) -> bool:
    """As "allergic to Mondays" is. A word that is not known, such as a drug's name, is taken literally."""
    reaction = _REACTS_TO.search(text[slice(*statement.span)])
    cause = terms(reaction["cause"]) if reaction else []
    return bool(cause) and _intangibles().issuperset(cause)


@cache
def _intangibles() -> frozenset[str]:
    """`bench/fit_intangibles.py` writes the list."""
    return frozenset(files(__package__).joinpath("intangibles.txt").read_text("utf-8").split())
