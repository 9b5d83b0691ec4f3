"""The built-in way from a message to its facts."""

from collections.abc import Iterator
from itertools import islice

from recalld.language.facts import answers
from recalld.language.facts.fact import PINNED_TYPES, Fact, Turn
from recalld.language.facts.own_words import own_words
from recalld.language.facts.references import self_contained, with_work_named
from recalld.language.facts.remarks import Remark, remarks
from recalld.language.facts.selection import KEPT_FROM, confidence_in
from recalld.language.facts.separating import separate
from recalld.language.facts.tucked import tucked_statements
from recalld.language.facts.wording import as_sentence, dated, lapse_of, type_of
from recalld.language.sentences import sentence_spans
from recalld.language.statements import read_statements
from recalld.records import Span

MOST_FACTS = 30
_MOST_REMARKS = 500
_REACH = 400
_IMPLIED_CONFIDENCE = 0.8


def extract(turn: Turn) -> list[Fact]:
    words = own_words(turn.text)
    found = (fact for remark in remarks(words)[:_MOST_REMARKS] for fact in _of_remark(turn, words, remark))
    stated = list(islice(found, MOST_FACTS))
    if answer := _of_answer(turn, words):
        stated = _with_answer(answer, stated)
    unique: dict[str, Fact] = {}
    for fact in stated:
        unique.setdefault(fact.text.casefold(), fact)
    return list(unique.values())


def make_fact(turn: Turn, text: str, span: Span, confidence: float, *, confirmed: bool = False) -> Fact:
    statements = read_statements(text)
    lapses_at = lapse_of(text, statements, turn)
    return Fact(
        text=as_sentence(dated(text, turn), turn.speaker),
        span=span,
        type=type_of(text, statements, lapses=lapses_at is not None),
        confidence=round(confidence, 2),
        lapses_at=lapses_at,
        confirmed=confirmed,
    )


def _of_remark(turn: Turn, words: str, remark: Remark) -> Iterator[Fact]:
    start, end = remark.span
    before = words[max(start - _REACH, 0) : start]
    text = None if remark.asks else self_contained(words[start:end], before, turn.previous, turn.own_last)
    text = text or (words[start:end] if remark.ordered else "")
    confidence = confidence_in(text, ordered=remark.ordered, narrative=turn.narrative)
    if confidence < KEPT_FROM:
        yield from (make_fact(turn, *found, _IMPLIED_CONFIDENCE) for found in tucked_statements(words, remark.span))
        return
    parts = separate(text) if len(text) == end - start else [(text, (0, end - start))]
    for part, (first, last) in parts:
        worded = with_work_named(part, turn.earlier)
        yield make_fact(turn, worded, (start + first, start + last), confidence, confirmed=remark.ordered)


def _of_answer(turn: Turn, words: str) -> Fact | None:
    if "?" not in turn.previous or not (sentences := sentence_spans(words[:_REACH])):
        return None
    question, reply = own_words(turn.previous[-10 * _REACH :]), words[slice(*sentences[0])]
    if confirmed := answers.confirmed_statement(question, reply):
        text, span = confirmed[0], (sentences[0][0], sentences[0][0] + confirmed[1])
    else:
        text, span = with_work_named(answers.completed_statement(question, reply) or "", turn.earlier), sentences[0]
    if confidence_in(text) < KEPT_FROM:
        return None
    return make_fact(turn, text, span, _IMPLIED_CONFIDENCE, confirmed=confirmed is not None)


def _with_answer(answer: Fact, stated: list[Fact]) -> list[Fact]:
    """The answer takes the place of what was read in it. "Yes, I have two cats" needs no "I have pets" beside it."""
    later = [fact for fact in stated if fact.span[1] > answer.span[1]]
    spelled_out = any(fact.span[0] <= answer.span[1] + 1 for fact in later) and answer.type not in PINNED_TYPES
    return later if spelled_out else [answer, *later]
