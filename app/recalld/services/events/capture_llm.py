"""Extraction by an LLM, held to what the message says, with the built-in way behind it."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from typing import NamedTuple

from recalld.domain.facts import PINNED_TYPES, EarlierTurn, Fact, Turn
from recalld.domain.records import Filters, Owner, Record
from recalld.domain.timeline import Ruling
from recalld.inference import prompts
from recalld.inference.llm_errors import LLMError
from recalld.services.core.ledger import Ledger
from recalld.services.core.llm import consult, report
from recalld.services.core.runtime import Runtime
from recalld.services.memories.decisions import decide
from recalld.store import index, records
from recalld.text.tokens import count_tokens
from recalld.understanding import grounded_fact, is_command, is_grounded, shown_to_llm

_MOST_RELATED = 8
_LONGEST_RELATED = 300
_MOST_REPLACED = 3
_REPLACED = "The LLM read a later message as changing it."
_DISPUTED = "The LLM read a later message as perhaps changing it."


class Replacement(NamedTuple):
    """A stored memory that the LLM holds a new fact to replace."""

    old: Record
    is_sure: bool


class Extracted(NamedTuple):
    """A fact, and what it replaces."""

    fact: Fact
    replacements: Sequence[Replacement] = ()


def related_memories(runtime: Runtime, event: Record, earlier: Sequence[Record]) -> list[Record]:
    """Return the memories that held when a message was said, and are nearest to it or to the turn before it."""
    filters = Filters(kinds=("memory",), scopes=(event.scope,), until=event.occurred_at, ends_after=event.occurred_at)
    with runtime.database.read() as conn:
        vectors = index.vectors(conn, event.owner, [each.number for each in (event, *earlier[-1:])]).values()
        found = [
            each for vector in vectors for each in index.nearest(conn, event.owner, vector, filters, _MOST_RELATED)
        ]
        numbers = list(dict.fromkeys(number for number, _ in sorted(found, key=lambda each: -each[1])))
        stored = records.numbered(conn, event.owner, numbers)
    return [stored[n] for n in numbers if n in stored and len(stored[n].text) <= _LONGEST_RELATED][:_MOST_RELATED]


def extract_with_llm(
    runtime: Runtime, owner: int, turn: Turn, related: Sequence[Record], built_in: Sequence[Fact]
) -> list[Extracted]:
    """Extract a turn's facts with the LLM, falling back on the built-in reader."""
    material = shown_to_llm(turn, [memory.text for memory in related])
    # A command has been carried out already, and the LLM's wording would store it a second time.
    if not material.message or is_command(turn.text) or count_tokens(material.message) > prompts.MOST_MATERIAL_TOKENS:
        return list(map(Extracted, built_in))
    if (proposed := consult(runtime, owner, partial(prompts.extract, material=material))) is None:
        return list(map(Extracted, built_in))
    shown = dict(enumerate(related[: len(material.known)], 1))
    facts = [
        Extracted(
            fact, _confirmed(runtime, owner, fact, [shown[n] for n in dict.fromkeys(each.replaces) if n in shown])
        )
        for each in proposed
        if (fact := grounded_fact(each, turn, material))
    ]
    if doubted := len(facts) < len(proposed):
        report(runtime, owner, LLMError("ungrounded", "The LLM gave a fact that the message does not state."))
    return _merged([fact for fact in built_in if doubted or fact.confirmed or fact.type in PINNED_TYPES], facts)


def with_memories(turn: Turn, related: Sequence[Record]) -> Turn:
    """Return the turn with the related memories before its earlier turns, as a fact may take words from either."""
    return replace(turn, earlier=(*(EarlierTurn(memory.text, is_own=True) for memory in related), *turn.earlier))


def rule_on_replacements(ledger: Ledger, owner: Owner, number: int, replacements: Sequence[Replacement]) -> None:
    """Let the memory of this number replace those that the LLM named, or dispute those that a model may not end."""
    stored = records.numbered(ledger.conn, owner.number, [number, *(old.number for old, _ in replacements)])
    new, rulings = stored[number], []
    for shown, is_sure in replacements:
        old = stored.get(shown.number)
        if not old or old.number == number or old.text != shown.text or old.superseded_at is not None:
            continue
        if (old.namespace, old.scope) != (new.namespace, new.scope) or old.name not in (None, new.name):
            continue
        is_protected = old.pinned or owner.narrative or (owner.kind == "space" and not old.captured)
        if is_sure and not is_protected:
            rulings.append(Ruling(old.number, number, "replace", _REPLACED, "llm", ledger.now))
        else:
            rulings.append(Ruling(old.number, number, "dispute", _DISPUTED, "llm", ledger.now))
    decide(ledger, owner.number, rulings)


def _confirmed(runtime: Runtime, owner: int, fact: Fact, named: Sequence[Record]) -> list[Replacement]:
    """Ask about each pair alone, as a small model readily names a memory that is only on the same subject."""
    verdicts = (
        (old, consult(runtime, owner, partial(prompts.settle, earlier=old.text, later=fact.text)))
        for old in named[:_MOST_REPLACED]
    )
    return [Replacement(old, verdict == "replace") for old, verdict in verdicts if verdict in ("replace", "unsure")]


def _merged(needed: Sequence[Fact], extracted: Sequence[Extracted]) -> list[Extracted]:
    """Add the LLM's facts to the built-in ones. Of a fact that both found, the built-in wording stays."""
    merged = list(map(Extracted, needed))
    for fact, replacements in extracted:
        at = next((at for at, other in enumerate(needed) if is_grounded(fact.text, other.text)), None)
        if at is None:
            merged.append(Extracted(fact, replacements))
        else:
            kept = replace(merged[at].fact, type="safety", lapses_at=None) if fact.type == "safety" else merged[at].fact
            merged[at] = Extracted(kept, [*merged[at].replacements, *replacements])
    return merged
