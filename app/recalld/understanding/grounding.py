"""Checks that text written by an LLM says only what its source says."""

import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from datetime import date, datetime, time, timedelta

from recalld.domain.facts import PINNED_TYPES, Fact, Turn
from recalld.domain.records import Span
from recalld.inference.prompts import ExtractedFact
from recalld.text.dates import has_time_expression
from recalld.text.sentences import sentence_spans, trimmed
from recalld.text.terms import terms
from recalld.understanding.capture import as_fact, dated
from recalld.understanding.own_words import own_words
from recalld.understanding.reader import decoders

_LEAST_SHARE = 0.7
_FRAMING = frozenset(terms("user speaker person named called"))
_NAME_OR_NUMBER = re.compile(r"(?<=[^.!?:\s] )[A-Z][\w-]+|\d[\d.,]*")
_NEGATION = re.compile(r"(?i)\b(?:not|no|nope|never|cannot|without|dislikes?|stopped|quit|used to)\b|n['’]t\b")
_YES_OR_NO = re.compile(r"(?i)(?:yes|yeah|yep|sure|correct|no|nope)\b")
_CLAUSE_BREAK = re.compile(r"(?i)[;,] |\b(?:but|and)\b")


def is_grounded(text: str, source: str) -> bool:
    """Most of its words, and every name and number, come from the source."""
    said, known = set(terms(text)) - _FRAMING, set(terms(source))
    exact = set(terms(" ".join(_NAME_OR_NUMBER.findall(text)))) - _FRAMING
    return bool(said) and exact <= known and len(said & known) >= _LEAST_SHARE * len(said)


def source_span(text: str, words: str, previous: str) -> Span | None:
    """Where the speaker's own words state the text: in a piece that shares most terms with it, or in a yes or no."""
    said = set(terms(text)) - _FRAMING
    sentences = sentence_spans(words)
    spans = [clause for sentence in sentences for clause in _clauses(words, sentence)]
    shared = {span: len(said.intersection(terms(words[slice(*span)]))) for span in spans}
    if any(shared.values()):
        span = max(shared, key=shared.__getitem__)
    elif sentences and "?" in previous and _YES_OR_NO.match(words[slice(*sentences[0])]):
        span = sentences[0]
    else:
        return None
    return span if _keeps_polarity(text, words[slice(*span)]) else None


def _clauses(words: str, sentence: Span) -> list[Span]:
    start, end = sentence
    cuts = [start, *(at for found in _CLAUSE_BREAK.finditer(words, start, end) for at in found.span()), end]
    return [trimmed(words, span) for span in zip(cuts[::2], cuts[1::2], strict=True) if words[slice(*span)].strip()]


def _keeps_polarity(text: str, source: str) -> bool:
    """Whether the text affirms or denies as the closest clause does. Terms cannot tell, since "not" is a stop word."""
    said = set(terms(text))
    clause = max(_CLAUSE_BREAK.split(source), key=lambda clause: len(said.intersection(terms(clause))))
    return bool(_NEGATION.search(source)) if _NEGATION.search(text) else not _NEGATION.search(clause)


def _is_lasting(proposed: ExtractedFact, turn: Turn) -> bool:
    """Small models give "I live in Oslo" an end too, and a true fact would leave the results."""
    return not has_time_expression(turn.text) and proposed.type != "plan"


_CONFIDENCE = 0.85
_PREVIOUS_CHARACTERS = 600


def _checked(proposed: ExtractedFact, turn: Turn, words: str, shown: str) -> Fact | None:
    content = proposed.content.strip()
    if not is_grounded(content, shown) or not (span := source_span(content, words, turn.previous)):
        return None
    found = next(next(decoders(content)).whole())
    fact = as_fact(turn, content, found._replace(span=span, chance=_CONFIDENCE, flags=found.flags - {"remember"}))
    # A pin puts a memory into every context, which the LLM's word alone does not justify.
    trusted = fact.type not in PINNED_TYPES and proposed.type not in PINNED_TYPES
    lapses_at = fact.lapses_at or (None if _is_lasting(proposed, turn) else _end_of_day(proposed.expires_at, turn))
    return replace(fact, type=proposed.type if trusted else fact.type, lapses_at=lapses_at)


def _end_of_day(day: str | None, turn: Turn) -> datetime | None:
    """None for a day that cannot be read or is past."""
    if day and not turn.narrative:
        with suppress(ValueError, OverflowError):
            end = datetime.combine(date.fromisoformat(day[:10]) + timedelta(days=1), time(), turn.time.tzinfo)
            return end if end > turn.time else None
    return None


def words_for_llm(turn: Turn) -> tuple[str, str]:
    """Return the speaker's own words with their dates resolved, and the end of the turn before."""
    return dated(" ".join(own_words(turn.text).split()), turn), own_words(turn.previous).strip()[-_PREVIOUS_CHARACTERS:]


def grounded_facts(proposed: Sequence[ExtractedFact], turn: Turn) -> list[Fact]:
    """Return those of an LLM's facts that the message states."""
    (message, previous), words = words_for_llm(turn), own_words(turn.text)
    return [fact for each in proposed if (fact := _checked(each, turn, words, f"{previous}\n{message}"))]
