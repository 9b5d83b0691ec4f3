"""Reads a message into the facts that are worth keeping and its requests to forget."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from datetime import datetime

from recalld.domain.facts import EarlierTurn, Fact, ForgetRequest, Reading, Turn
from recalld.text.dates import find_periods, with_absolute_dates
from recalld.text.secrets import redact
from recalld.understanding.markup import without_markup
from recalld.understanding.reader import decoders
from recalld.understanding.reader.decoding import FoundFact, FoundRequest
from recalld.understanding.reader.inputs import CONTEXT_TURNS, MESSAGE
from recalld.understanding.reader.wording import as_memory

MOST_FACTS = 30
_MOST_REQUESTS = 5
# Set on the development lives.
_FACT_THRESHOLD = 0.45
# Set by hand, high because a mistake retires every memory.
_FORGET_ALL_THRESHOLD = 0.8
_WITHHELD = re.compile(r"█|\[redacted ")
# The documented commands. They only say when a message is read at once, and that "remember that" keeps anything.
_MAY_COMMAND = re.compile(r"remember|forget|in mind|memori[sz]e|a note|future reference", re.IGNORECASE)
_REMEMBER = re.compile(r"\s*(?:please,? )?(?:remember|keep in mind|don['’]?t forget)(?: that |(?: this)?: *)", re.I)


def read_message(turn: Turn) -> Reading:
    """Return what a person's message states and asks to forget."""
    words = without_markup(turn.text)
    earlier = [each._replace(text=without_markup(each.text)) for each in turn.earlier[-CONTEXT_TURNS:]]
    facts: dict[str, Fact] = {}
    requests: list[ForgetRequest] = []
    for found in _found(words, earlier):
        if isinstance(found, FoundRequest):
            request = _request(found, words, turn.speaker)
            if request.target == "last" and facts:
                facts.popitem()
            else:
                requests.append(request)
        elif _is_worth_keeping(found) and len(facts) < MOST_FACTS:
            texts = {MESSAGE: words} | {at: each.text for at, each in enumerate(earlier)}
            about = [texts[each.source][slice(*each.span)] for each in found.references]
            fact = as_fact(turn, words[slice(*found.span)], found, about)
            # An answer beside its question can give a label to a secret that had none in the message.
            if not (_WITHHELD.search(fact.text) or redact(fact.text)[1]):
                facts.setdefault(fact.text.casefold(), fact)
    return Reading(list(facts.values()), requests[:_MOST_REQUESTS])


def is_command(text: str) -> bool:
    """Whether a message asks for something to be remembered or forgotten, in a wording that is obeyed at once."""
    return bool(_MAY_COMMAND.search(text)) and any(
        isinstance(found, FoundRequest) or "remember" in found.flags for found in _found(without_markup(text), ())
    )


def as_fact(turn: Turn, words: str, found: FoundFact, about: Sequence[str] = ()) -> Fact:
    """Return words of a turn as a fact, with their dates made absolute."""
    return Fact(
        text=as_memory(dated(words, turn), about, turn.speaker),
        span=found.span,
        type=found.claim.type,
        confidence=round(found.chance, 2),
        lapses_at=None if turn.narrative else _lapse(words, found, turn.time),
        confirmed="remember" in found.flags,
    )


def dated(text: str, turn: Turn) -> str:
    """Return the text with dates in place of "tomorrow" and the like, unless it is part of a story."""
    return text if turn.narrative else with_absolute_dates(text, turn.time)


def _is_worth_keeping(found: FoundFact) -> bool:
    """A single word tells something only beside the question that it answers."""
    stands = bool(found.references) or len(found.claim.text.split()) > 1 or found.chance == 1
    return stands and found.chance >= _FACT_THRESHOLD


def _found(words: str, earlier: Sequence[EarlierTurn]) -> list[FoundFact | FoundRequest]:
    found = [each for decoder in decoders(words, earlier) for each in decoder.found()]
    if (command := _REMEMBER.match(words)) and not words.rstrip().endswith("?"):
        found = found or list(_whole(words, command.end()))
        return [
            each._replace(chance=1, flags=each.flags | {"remember"}) if isinstance(each, FoundFact) else each
            for each in found
        ]
    return found


def _whole(words: str, start: int) -> Iterator[FoundFact]:
    for decoder in decoders(words[start:].rstrip()):
        for fact in decoder.whole():
            yield fact._replace(span=(start + fact.span[0], start + fact.span[1]), references=[])


def _request(found: FoundRequest, words: str, speaker: str | None) -> ForgetRequest:
    request = ForgetRequest(as_memory(words[slice(*found.span)], (), speaker), "named")
    if found.targets["all"] >= _FORGET_ALL_THRESHOLD:
        return replace(request, target="all")
    return replace(request, target="last") if found.targets["last"] > found.targets["named"] else request


def _lapse(words: str, found: FoundFact, now: datetime) -> datetime | None:
    """The end of the last day that a passing fact names. An allergy never lapses by a guess."""
    claim = found.claim
    if claim.type == "safety" or not (found.until or claim.type == "plan" or "passing" in found.flags):
        return None
    if claim.type == "happening" or (claim.type == "instruction" and not found.until):
        return None
    periods = find_periods(found.until, now) or find_periods(words, now)
    end = max((period.end for period in periods), default=now)
    return end if end > now else None
