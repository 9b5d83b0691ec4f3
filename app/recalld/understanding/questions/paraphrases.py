"""Whether two questions ask the same. Their cosine cannot tell: any two questions about one person are close."""

import re
from difflib import SequenceMatcher
from itertools import product

from recalld.text.terms import located_terms, terms
from recalld.understanding.questions.asking import REQUESTING, ask_for_the_same_sort, is_negated
from recalld.understanding.words.lexicon import BEINGS, ORDINALS, POLES, term_of

_CLOSE = 0.55
_MOST_UNSHARED = 7
_LOOKS_ALIKE = 0.7

_TOKEN = re.compile(r"(?P<inside>(?<=[\w,] ))?(?P<word>[^\W_]+)")
_MINE = re.compile(r"\bmy (\w+)")
# "Spouse" may stand for "wife", where "sister" does not.
_PARTICULAR_BEINGS = BEINGS - set(terms("spouse partner parent child sibling pet family friend customer client"))


def may_ask_the_same(one: str, other: str, cosine: float) -> bool:
    """What the texts alone can rule out."""
    if cosine < _CLOSE or not ask_for_the_same_sort(one, other) or is_negated(one) != is_negated(other):
        return False
    first, second = (set(terms(text)) - REQUESTING for text in (one, other))
    if len(first ^ second) > _MOST_UNSHARED + len(first & second) // 2:
        return False
    return not _scales_beyond(one, other) & _scales_beyond(other, one)


def names_something_else(question: str, earlier_question: str, answer: str) -> bool:
    """Whether a question has a name, a number or a relative that an earlier one and its answer lack."""
    return _names_more(question, f"{earlier_question} {answer}") or _swaps_a_name(question, earlier_question, answer)


def _names_more(question: str, known: str) -> bool:
    """Whether the question has a name, a number or a relative that the known text lacks."""
    return not _scales_beyond(question, known).isdisjoint({"name", "number", "being"})


def _swaps_a_name(question: str, taught: str, record: str) -> bool:
    """Whether a word takes the place of a name that it looks like. To the model, "marla" is a synonym of "Marta"."""
    known, asked = f"{taught} {record}", set(terms(question))
    names = {term for term, start, _ in located_terms(known) if known[start].isupper()}
    pairs = product(names.intersection(terms(taught)) - asked, asked.difference(terms(known)))
    return any(SequenceMatcher(None, name, word).ratio() >= _LOOKS_ALIKE for name, word in pairs)


def relatives(text: str) -> set[str]:
    """The terms of the particular people and animals that a text calls "my"."""
    return {term_of(word) for word in _MINE.findall(text.lower())} & _PARTICULAR_BEINGS


def _scales_beyond(text: str, other: str) -> set[str | int]:
    """The scales on which the text takes a place that the other does not: "father", "third", "Oslo", "north"."""
    known = {term_of(token["word"].lower()) for token in _TOKEN.finditer(other)}
    poles = {pole for term in known for pole in POLES.get(term, {}).items()}
    scales: set[str | int] = set()
    for token in _TOKEN.finditer(text):
        word = token["word"]
        if (term := term_of(word.lower())) in known:
            continue
        scales.update(scale for scale, pole in POLES.get(term, {}).items() if (scale, pole) not in poles)
        if word.lower() in ORDINALS or any(map(str.isdigit, word)):
            scales.add("number")
        elif term in _PARTICULAR_BEINGS:
            scales.add("being")
        elif token["inside"] is not None and word.istitle() and word != "I":
            scales.add("name")
    return scales
