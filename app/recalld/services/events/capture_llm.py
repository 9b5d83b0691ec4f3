"""Extraction by an LLM, held to what the message says, with the built-in way behind it."""

from contextlib import suppress
from dataclasses import replace
from datetime import date, datetime, time, timedelta

from recalld.inference import prompts
from recalld.inference.llm_errors import LLMError
from recalld.inference.prompts import ExtractedFact
from recalld.text.dates import has_time_expression
from recalld.understanding.facts import PINNED_TYPES
from recalld.understanding.facts import Fact
from recalld.understanding.facts import Turn
from recalld.understanding.facts import extract
from recalld.understanding.facts import is_command
from recalld.understanding.facts.grounding import is_grounded
from recalld.understanding.facts.grounding import source_span
from recalld.understanding.facts.own_words import own_words
from recalld.understanding.facts.wording import dated
from recalld.understanding.facts.wording import make_fact
from recalld.understanding.statements import read_statements
from recalld.text.tokens import count_tokens
from recalld.services.core.llm import consult
from recalld.services.core.llm import report
from recalld.services.core.runtime import Runtime

_CONFIDENCE = 0.85
_PREVIOUS_CHARACTERS = 600


def extract_with_llm(runtime: Runtime, owner: int, turn: Turn) -> list[Fact]:
    built_in, words = extract(turn), own_words(turn.text)
    # A command has been carried out already, and the LLM's wording would store it a second time.
    if not words.strip() or is_command(turn.text) or count_tokens(words) > prompts.MOST_MATERIAL_TOKENS:
        return built_in
    message, previous = dated(" ".join(words.split()), turn), own_words(turn.previous).strip()[-_PREVIOUS_CHARACTERS:]
    proposed = consult(runtime, owner, lambda llm: prompts.extract(llm, message, previous, turn.time.date()))
    if proposed is None:
        return built_in
    facts = [fact for each in proposed if (fact := _checked(each, turn, words, f"{previous}\n{message}"))]
    if doubted := len(facts) < len(proposed):
        report(runtime, owner, LLMError("ungrounded", "The LLM gave a fact that the message does not state."))
    needed = [fact for fact in built_in if doubted or fact.confirmed or fact.type in PINNED_TYPES]
    return needed + [fact for fact in facts if not any(is_grounded(fact.text, other.text) for other in needed)]


def _checked(proposed: ExtractedFact, turn: Turn, words: str, shown: str) -> Fact | None:
    content = proposed.content.strip()
    if not is_grounded(content, shown) or not (span := source_span(content, words, turn.previous)):
        return None
    fact = make_fact(turn, content, span, _CONFIDENCE)
    # A pin puts a memory into every context, which the LLM's word alone does not justify.
    trusted = fact.type not in PINNED_TYPES and proposed.type not in PINNED_TYPES
    lapses_at = fact.lapses_at or (None if _is_lasting(content, turn) else _end_of_day(proposed.expires_at, turn))
    return replace(fact, type=proposed.type if trusted else fact.type, lapses_at=lapses_at)


def _is_lasting(content: str, turn: Turn) -> bool:
    """Small models give "I live in Oslo" an end too, and a true fact would leave the results."""
    return not has_time_expression(turn.text) and any(each.single for each in read_statements(content))


def _end_of_day(day: str | None, turn: Turn) -> datetime | None:
    """None for a day that cannot be read or is past."""
    if day and not turn.narrative:
        with suppress(ValueError, OverflowError):
            end = datetime.combine(date.fromisoformat(day[:10]) + timedelta(days=1), time(), turn.time.tzinfo)
            return end if end > turn.time else None
    return None
