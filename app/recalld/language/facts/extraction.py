"""The built-in way from a message to its facts."""

from collections.abc import Iterator
from itertools import chain, islice

from recalld.language.facts import answers
from recalld.language.facts.fact import Fact, Turn
from recalld.language.facts.own_words import own_words
from recalld.language.facts.references import self_contained, with_work_named
from recalld.language.facts.remarks import Remark, remarks
from recalld.language.facts.selection import KEPT_FROM, confidence_in, separate
from recalld.language.facts.tucked import tucked_statements
from recalld.language.facts.wording import as_sentence, dated, lapse_of, type_of
from recalld.language.sentences import sentence_spans
from recalld.language.statements import read_statements
from recalld.records import Span

MOST_FACTS = 30
_IMPLIED_CONFIDENCE = 0.8


def extract(turn: Turn) -> list[Fact]:
    words = own_words(turn.text)
    stated = list(islice(chain.from_iterable(_of_remark(turn, words, each) for each in remarks(words)), MOST_FACTS))
    unique: dict[str, Fact] = {}
    for fact in (*_of_answer(turn, words, stated), *stated):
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
    text = None if remark.asks else self_contained(words[start:end], words[max(start - 400, 0) : start], turn.previous)
    text = text or (words[start:end] if remark.ordered else "")
    confidence = confidence_in(text, ordered=remark.ordered)
    if confidence < KEPT_FROM:
        yield from (make_fact(turn, *found, _IMPLIED_CONFIDENCE) for found in tucked_statements(words, remark.span))
        return
    parts = separate(text) if len(text) == end - start else [(text, (0, end - start))]
    for part, (first, last) in parts:
        worded = with_work_named(part, turn.earlier)
        yield make_fact(turn, worded, (start + first, start + last), confidence, confirmed=remark.ordered)


def _of_answer(turn: Turn, words: str, stated: list[Fact]) -> Iterator[Fact]:
    """A short answer counts only where the sentence that gives it states nothing by itself."""
    sentences = sentence_spans(words[:400]) if "?" in turn.previous else []
    if not sentences or any(fact.span[0] < sentences[0][1] for fact in stated):
        return
    question, reply = own_words(turn.previous), words[slice(*sentences[0])]
    confirmed = answers.confirmed_statement(question, reply)
    text = confirmed or answers.completed_statement(question, reply)
    if text and confidence_in(text) >= KEPT_FROM:
        yield make_fact(turn, text, sentences[0], _IMPLIED_CONFIDENCE, confirmed=confirmed is not None)
