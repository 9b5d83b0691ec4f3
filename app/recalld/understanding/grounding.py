"""Checks that text written by an LLM says only what its source says."""

import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from datetime import date, datetime, time, timedelta
from itertools import accumulate

from recalld.domain.facts import PINNED_TYPES, Fact, Turn
from recalld.domain.records import Span
from recalld.inference.prompts import MOST_MATERIAL_TOKENS, ExtractedFact, Material
from recalld.text.dates import has_time_expression
from recalld.text.secrets import redact
from recalld.text.sentences import sentence_spans, trimmed
from recalld.text.terms import terms
from recalld.text.tokens import count_tokens
from recalld.understanding.capture import as_fact, dated
from recalld.understanding.own_words import own_words
from recalld.understanding.reader import decoders

_LEAST_SHARE = 0.7
_CONFIDENCE = 0.85
_TURNS_SHOWN = 6
_TURN_CHARACTERS = 600
_FRAMING = frozenset(terms("user speaker person named called"))
_INNER_WORD = re.compile(r"(?<=[^.!?:\s] )[^\W\d_][\w-]+")
_NUMBER = re.compile(r"\d+(?:[.,]\d+)*")
_NEGATION = re.compile(r"(?i)\b(?:not|no|nope|never|cannot|without|dislikes?|stopped|quit|used to)\b|n['’]t\b")
_YES_OR_NO = re.compile(r"(?i)(?:yes|yeah|yep|sure|correct|no|nope)\b")
_CLAUSE_BREAK = re.compile(r"(?i)[;,] |[，；]|\b(?:but|and)\b")


def is_grounded(text: str, source: str) -> bool:
    """Most of its words, and every name and number, come from the source."""
    said, known = _words(text), _words(source)
    return bool(said) and _exact(text) <= known and len(said & known) >= _LEAST_SHARE * len(said)


def shown_to_llm(turn: Turn, memories: Sequence[str]) -> Material:
    """Return the speaker's own words with their dates resolved, and the last turns and first memories that fit."""
    message = dated(" ".join(own_words(turn.text).split()), turn)
    turns = [
        each._replace(text=own_words(each.text).strip()[-_TURN_CHARACTERS:]) for each in turn.earlier[-_TURNS_SHOWN:]
    ]
    room = (MOST_MATERIAL_TOKENS - count_tokens(message)) // 2
    chat = turns[len(turns) - _fitting([each.text for each in reversed(turns)], room) :]
    return Material(turn.time.date(), chat, memories[: _fitting(memories, room)], message)


def grounded_fact(proposed: ExtractedFact, turn: Turn, shown: Material) -> Fact | None:
    """Return an LLM's fact if the message states it."""
    content, words = proposed.content.strip(), own_words(turn.text)
    previous = next((each.text for each in shown.chat[-1:] if not each.is_own), "")
    # Words from another turn can give a label to a secret that had none in the message.
    if not (span := _source_span(content, words, previous)) or redact(content)[1]:
        return None
    said = f"{previous}\n{shown.message}"
    if not (is_grounded(content, said) or _fills_in_references(content, words[slice(*span)], said, shown)):
        return None
    found = next(next(decoders(content)).whole())
    fact = as_fact(turn, content, found._replace(span=span, chance=_CONFIDENCE, flags=found.flags - {"remember"}))
    if proposed.type == "safety":
        return replace(fact, type="safety", lapses_at=None)
    # A pinned instruction steers every reply, which the LLM's word alone does not justify.
    trusted = fact.type not in PINNED_TYPES and proposed.type not in PINNED_TYPES
    lapses_at = fact.lapses_at or (None if _is_lasting(proposed, turn) else _end_of_day(proposed.expires_at, turn))
    return replace(fact, type=proposed.type if trusted else fact.type, lapses_at=lapses_at)


def _words(text: str) -> set[str]:
    """Return the terms, with each number whole and apart from its unit, so that "50mg" is "50 mg" and not "5.0 mg"."""
    return {*terms(_NUMBER.sub(" ", text)), *_NUMBER.findall(text)} - _FRAMING


def _exact(text: str) -> set[str]:
    """Return the terms of the names and numbers."""
    names = " ".join(word for word in _INNER_WORD.findall(text) if word[0].isupper())
    return _words(names) | set(_NUMBER.findall(text))


def _fitting(texts: Sequence[str], room: int) -> int:
    """Count the first texts that fit."""
    return sum(total <= room for total in accumulate(map(count_tokens, texts)))


def _fills_in_references(text: str, stated: str, said: str, shown: Material) -> bool:
    """Whether a fact is what was stated, with words from earlier turns or memories in place of "he" or "there"."""
    own = [*shown.known, *(each.text for each in shown.chat if each.is_own)]
    # What another party said gives only names, as the rest may be its guesses.
    names = (word for each in shown.chat for word in re.findall(r"\w+", each.text) if word[0].isupper())
    if not is_grounded(text, "\n".join([said, *own, *names])) or not _exact(stated) <= _words(text):
        return False
    # Small models copy what they were shown.
    is_copy = any(_words(text) <= _words(each) for each in own)
    return not is_copy or _words(stated) <= _words(text)


def _source_span(text: str, words: str, previous: str) -> Span | None:
    """Find where the speaker's own words state the text: in the clauses closest to its own, or in a yes or no."""
    sentences = sentence_spans(words)
    clauses = {clause: _words(words[slice(*clause)]) for sentence in sentences for clause in _clauses(words, sentence)}
    matched = [(part, closest) for part in _parts(text) if (closest := _closest(_words(part), clauses))]
    if not matched and sentences and "?" in previous and _YES_OR_NO.match(words[slice(*sentences[0])]):
        matched = [(text, [_clauses(words, sentences[0])[0]])]
    # Terms cannot tell a denial, since "not" is a stop word.
    if not matched or any(_denies(part) != any(_denies(words[slice(*each)]) for each in own) for part, own in matched):
        return None
    spans = [own[0] for _, own in matched]
    return min(spans)[0], max(spans)[1]


def _parts(text: str) -> list[str]:
    return [text[slice(*clause)] for sentence in sentence_spans(text) for clause in _clauses(text, sentence)]


def _closest(said: set[str], clauses: dict[Span, set[str]]) -> list[Span]:
    """Return the clause with just these terms or, without one, all that share the most of them."""
    most = max((len(said & each) for each in clauses.values()), default=0)
    best = [span for span, each in clauses.items() if most and len(said & each) == most]
    return [span for span in best if clauses[span] == said] or best


def _clauses(words: str, sentence: Span) -> list[Span]:
    start, end = sentence
    cuts = [start, *(at for found in _CLAUSE_BREAK.finditer(words, start, end) for at in found.span()), end]
    return [trimmed(words, span) for span in zip(cuts[::2], cuts[1::2], strict=True) if words[slice(*span)].strip()]


def _denies(text: str) -> bool:
    return bool(_NEGATION.search(text))


def _is_lasting(proposed: ExtractedFact, turn: Turn) -> bool:
    """Small models give "I live in Oslo" an end too, and a true fact would leave the results."""
    return not has_time_expression(turn.text) and proposed.type != "plan"


def _end_of_day(day: str | None, turn: Turn) -> datetime | None:
    """None for a day that cannot be read or is past."""
    if day and not turn.narrative:
        with suppress(ValueError, OverflowError):
            end = datetime.combine(date.fromisoformat(day[:10]) + timedelta(days=1), time(), turn.time.tzinfo)
            return end if end > turn.time else None
    return None
