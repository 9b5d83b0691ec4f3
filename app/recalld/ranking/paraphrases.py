"""Whether two questions ask the same. Their cosine cannot tell: any two questions about one person are close."""

import re

import numpy as np

from recalld.language.asking import REQUESTING, is_negated, sort_of
from recalld.language.terms import located_terms, terms
from recalld.ranking.question import Question

_CLOSE = 0.55
SMALL_GAP, WIDE_GAP = 1.9, 3.6
"""A paraphrase is within the first, or within the second and finds the same records."""
_MOST_UNSHARED = 7

_WORD = re.compile(r"[^\s.,;:!?'’\"¿？。]+")
_PARTICULAR = re.compile(r"\S{0,40}\d|(?<=[\w,] )[A-Z]|\w+['’]s\b")


def normal_form(question: str) -> str:
    return " ".join(_WORD.findall(question.casefold())) or question


def may_be_the_same(one: str, other: str, cosine: float) -> bool:
    """What the texts alone can rule out."""
    if cosine < _CLOSE or len({sort_of(one), sort_of(other)} - {None}) > 1 or is_negated(one) != is_negated(other):
        return False
    first, second = (set(terms(text)) - REQUESTING for text in (one, other))
    swaps_a_particular = particulars(one) - second and particulars(other) - first
    return not swaps_a_particular and len(first ^ second) <= _MOST_UNSHARED + len(first & second) // 2


def particulars(question: str) -> set[str]:
    """The terms of its numbers and names, and of whose something is."""
    return {term for term, start, _ in located_terms(question) if _PARTICULAR.match(question, start)}


def gap(one: Question, other: Question) -> float:
    """About how many words of either have no counterpart in the other. A synonym counts as a part of one."""
    if not (one.terms and other.terms):
        return float(len(one.terms) + len(other.terms))
    first, second = (each.words / (np.linalg.norm(each.words, axis=1, keepdims=True) + 1e-9) for each in (one, other))
    cosines = first @ second.T
    free = REQUESTING | (set(one.terms) & set(other.terms))
    closest = zip([*one.terms, *other.terms], [*cosines.max(axis=1), *cosines.max(axis=0)], strict=True)
    return float(sum(1 - cosine for term, cosine in closest if term not in free))
