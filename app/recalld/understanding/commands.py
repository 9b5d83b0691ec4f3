"""The documented commands, which do what they say whatever the network makes of the rest."""

import re
from collections.abc import Iterable, Iterator
from itertools import islice

from recalld.text.terms import terms
from recalld.understanding.reader import decoders
from recalld.understanding.reader.decoding import FoundFact, FoundRequest

_MAY_COMMAND = re.compile(r"remember|forget|in mind|memori[sz]e|a note|future reference", re.IGNORECASE)
_REMEMBER = re.compile(
    r"\s*(?:(?:also|and|please),? |(?P<asks>can|could) you ){0,3}(?:remember|keep in mind|don['’]?t forget)"
    r"(?: that (?!(?:time|day|night|one)\b)|(?: this)?: *)",
    re.IGNORECASE,
)
_REMINDER = re.compile(r"remember to \w", re.IGNORECASE)
_FORGET = re.compile(r"\s*(?:please,? )?forget (?:that|about(?! it\b)|my) \w(?:[^,.!?;\n]|[,.]\w)*", re.IGNORECASE)
_FORGET_LAST = re.compile(r"\s*(?:please,? )?forget that[.!\s]*", re.IGNORECASE)
_OF_FORGETTING = frozenset(
    terms(
        "forget forgotten wipe delete erase clear remove drop lose purge reset scrap remember memory memories data"
        " information info records history profile everything every anything single thing things know known told tell"
        " said stored saved learned learnt got ever completely entirely whole start fresh scratch want like need please"
        " pls u ur just"
    )
)
_YES = re.compile(r"(?:yes|yeah|yep|correct|right)\W*", re.IGNORECASE)


def may_command(text: str) -> bool:
    """Whether a message is worth reading before the reply. Any other wording is obeyed when its job runs."""
    return bool(_MAY_COMMAND.search(text))


def names_nothing(request: str) -> bool:
    """Whether a request has only words of forgetting. "Lose everything about Rania" must never retire every memory."""
    return _OF_FORGETTING.issuperset(terms(request))


def is_yes(words: str) -> bool:
    """Whether an answer only confirms its question."""
    return bool(_YES.fullmatch(words))


def obeyed(words: str, found: list[FoundFact | FoundRequest]) -> list[FoundFact | FoundRequest]:
    """Return what the network found in a message, made to agree with a command at its start."""
    if (command := _REMEMBER.match(words)) and (command["asks"] or not words.rstrip().endswith("?")):
        after = [
            each._replace(span=(max(each.span[0], command.end()), each.span[1]))
            for each in found
            if each.span[1] > command.end()
        ] or _whole(words, command.end())
        return _as_asked_for(after)
    if _REMINDER.match(words) and not words.rstrip().endswith("?"):
        return _as_asked_for(found or _whole(words, 0))
    if (command := _FORGET.match(words)) and not any(isinstance(each, FoundRequest) for each in found):
        request = FoundRequest(command.span(), 1, {"named": 1, "last": 0, "all": 0})
        return [request, *(each for each in found if each.span[0] >= command.end())]
    if command := _FORGET_LAST.fullmatch(words):
        return [FoundRequest(command.span(), 1, {"named": 0, "last": 1, "all": 0})]
    return found


def _as_asked_for(found: Iterable[FoundFact | FoundRequest]) -> list[FoundFact | FoundRequest]:
    return [
        each._replace(chance=1, flags=each.flags | {"remember"}) if isinstance(each, FoundFact) else each
        for each in found
    ]


def _whole(words: str, start: int) -> Iterator[FoundFact]:
    """All that follows the command, as one fact of the type that its start has."""
    end = len(words.rstrip().removesuffix("?"))
    for decoder in islice(decoders(words[start:end]), 1):
        yield from (fact._replace(span=(start, end), references=[]) for fact in decoder.whole())
