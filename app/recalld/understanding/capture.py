"""Reads a message into the facts that are worth keeping and its requests to forget."""

import re
from collections.abc import Sequence
from dataclasses import replace
from datetime import datetime, timedelta

from recalld.domain.facts import EarlierTurn, Fact, ForgetRequest, ForgetTarget, Reading, Turn
from recalld.text.dates import find_periods, with_absolute_dates
from recalld.text.language import ENGLISH, language_of
from recalld.text.secrets import redact
from recalld.text.terms import word_count
from recalld.understanding import commands
from recalld.understanding.markup import without_markup
from recalld.understanding.reader import decoders, load_reader
from recalld.understanding.reader.decoding import FoundFact, FoundRequest
from recalld.understanding.reader.inputs import CONTEXT_TURNS, MESSAGE
from recalld.understanding.reader.wording import as_memory

MOST_FACTS = 30
_MOST_REQUESTS = 5
# Set on the development lives.
_FACT_THRESHOLD = 0.35
# Set by hand, high because a mistake retires every memory.
_FORGET_ALL_THRESHOLD = 0.8
# Set on the lives in other languages. Under it, the multilingual reader takes "forget my salary" for "forget that".
_FORGET_LAST_THRESHOLD = 0.935
_WITHHELD = re.compile(r"█|\[redacted ")
_WITHHELD_NEXT = re.compile(rf"(?: is| was)?[ :=]*(?:{_WITHHELD.pattern})")
# A request that is less sure may be a remark on a fact, such as "my number is blocked".
_REQUEST_THRESHOLD = 0.7
_FOR_A_WHILE = re.compile(r"\bfor the next (?:\w+ ){0,2}(?:min(?:ute)?|hour)s?\b", re.IGNORECASE)
_SUREST = 0.99
_DAY = timedelta(days=1)


def read_message(turn: Turn) -> Reading:
    """Return what a person's message states and asks to forget."""
    words = without_markup(turn.text)
    context = [at for at, each in enumerate(turn.earlier) if each.text != turn.text][-CONTEXT_TURNS:]
    earlier = [turn.earlier[at]._replace(text=without_markup(turn.earlier[at].text)) for at in context]
    facts: dict[str, Fact] = {}
    requests: list[ForgetRequest] = []
    follows_fact = False
    for found in _found(words, earlier):
        follows_fact |= isinstance(found, FoundFact)
        if isinstance(found, FoundRequest):
            text = as_memory(words[slice(*found.span)], (), turn.speaker)
            requests.append(ForgetRequest(text, _target(found, words), found.span[0], follows_fact))
        elif _is_worth_keeping(found) and len(facts) < MOST_FACTS:
            texts = {MESSAGE: words} | {at: each.text for at, each in enumerate(earlier)}
            about = [texts[each.source][slice(*each.span)] for each in found.references]
            fact = as_fact(turn, words[slice(*found.span)], found, about)
            # An answer beside its question can give a label to a secret that had none in the message.
            is_withheld = _WITHHELD.search(fact.text) or _WITHHELD_NEXT.match(words, found.span[1])
            if not (is_withheld or redact(fact.text)[1]):
                quoted = frozenset(context[each.source] for each in found.references if each.source != MESSAGE)
                facts.setdefault(fact.text.casefold(), replace(fact, quoted=quoted))
    return Reading(list(facts.values()), requests[:_MOST_REQUESTS])


def is_command(text: str) -> bool:
    """Whether a message asks for something to be remembered or forgotten, in a wording that is obeyed at once."""
    return commands.may_command(text) and any(
        isinstance(found, FoundRequest) or "remember" in found.flags for found in _found(without_markup(text), ())
    )


def as_fact(turn: Turn, words: str, found: FoundFact, about: Sequence[str] = ()) -> Fact:
    """Return words of a turn as a fact, with their dates made absolute."""
    return Fact(
        text=as_memory(dated(words, turn), about, turn.speaker),
        span=found.span,
        type=found.claim.type,
        confidence=1 if found.chance == 1 else min(round(found.chance, 2), _SUREST),
        lapses_at=None if turn.narrative else _lapse(words, found, turn.time),
        confirmed="remember" in found.flags or found.claim.is_conditional or bool(about and commands.is_yes(words)),
        is_conditional=found.claim.is_conditional,
    )


def dated(text: str, turn: Turn) -> str:
    """Return the text with dates in place of "tomorrow" and the like, unless it is part of a story."""
    return text if turn.narrative else with_absolute_dates(text, turn.time)


def _is_worth_keeping(found: FoundFact) -> bool:
    """A single word tells something only beside the question that it answers."""
    stands = bool(found.references) or word_count(found.claim.text) > 1 or found.chance == 1
    return stands and found.chance >= _FACT_THRESHOLD


def _found(words: str, earlier: Sequence[EarlierTurn]) -> list[FoundFact | FoundRequest]:
    found = [each for decoder in decoders(words, earlier) for each in decoder.found()]
    least = _FACT_THRESHOLD if commands.may_command(words) else _REQUEST_THRESHOLD
    return commands.obeyed(words, [each for each in found if isinstance(each, FoundFact) or each.chance >= least])


def _target(request: FoundRequest, words: str) -> ForgetTarget:
    asked, is_multilingual = words[slice(*request.span)], load_reader().multilingual
    if request.targets["all"] >= _FORGET_ALL_THRESHOLD:
        # Only an English request can be checked for a name.
        is_unchecked = is_multilingual and language_of(asked) != ENGLISH
        return "all" if is_unchecked or commands.names_nothing(asked) else "named"
    if request.targets["last"] <= request.targets["named"]:
        return "named"
    return "named or last" if is_multilingual and request.targets["last"] < _FORGET_LAST_THRESHOLD else "last"


def _lapse(words: str, found: FoundFact, now: datetime) -> datetime | None:
    """The end of the last day that a passing fact names. An allergy never lapses by a guess."""
    claim = found.claim
    if claim.type == "instruction" and _FOR_A_WHILE.search(words):
        return now + _DAY
    is_dated = claim.type == "plan" or ("when" in claim.attributes and claim.attributes <= {"when", "other"})
    if claim.type == "safety" or not (found.until or is_dated or "passing" in found.flags):
        return None
    if claim.type == "happening" or (claim.type == "instruction" and not found.until):
        return None
    periods = find_periods(found.until, now) or find_periods(words, now)
    # "In the past three months" reaches to the end of today, and still tells of the past.
    ahead = (each for each in periods if found.until or each.end > now + _DAY or each.start > now - _DAY)
    end = max((period.end for period in ahead), default=now)
    # A limit that names no day must not stand for good.
    return end if end > now else now + _DAY if claim.type == "instruction" else None
