"""The documented commands, which do what they say whatever the network makes of the rest."""

import re
from collections.abc import Iterator

from recalld.understanding.reader import decoders
from recalld.understanding.reader.decoding import FoundFact, FoundRequest

_MAY_COMMAND = re.compile(r"remember|forget|in mind|memori[sz]e|a note|future reference", re.IGNORECASE)
_REMEMBER = re.compile(r"\s*(?:please,? )?(?:remember|keep in mind|don['’]?t forget)(?: that |(?: this)?: *)", re.I)
_FORGET = re.compile(r"\s*(?:please,? )?forget (?:that|about(?! it\b)|my) \w(?:[^,.!?;\n]|[,.]\w)*", re.IGNORECASE)
_FORGET_LAST = re.compile(r"\s*(?:please,? )?forget that[.!\s]*", re.IGNORECASE)
_YES = re.compile(r"(?:yes|yeah|yep|correct|right)\W*", re.IGNORECASE)


def may_command(text: str) -> bool:
    """Whether a message is worth reading before the reply. Any other wording is obeyed when its job runs."""
    return bool(_MAY_COMMAND.search(text))


def is_yes(words: str) -> bool:
    """Whether an answer only confirms its question."""
    return bool(_YES.fullmatch(words))


def obeyed(words: str, found: list[FoundFact | FoundRequest]) -> list[FoundFact | FoundRequest]:
    """Return what the network found in a message, made to agree with a command at its start."""
    if (command := _REMEMBER.match(words)) and not words.rstrip().endswith("?"):
        after = [each for each in found if each.span[0] >= command.end()] or _whole(words, command.end())
        return [
            each._replace(chance=1, flags=each.flags | {"remember"}) if isinstance(each, FoundFact) else each
            for each in after
        ]
    if (command := _FORGET.match(words)) and not any(isinstance(each, FoundRequest) for each in found):
        request = FoundRequest(command.span(), 1, {"named": 1, "last": 0, "all": 0})
        return [request, *(each for each in found if each.span[0] >= command.end())]
    if command := _FORGET_LAST.fullmatch(words):
        return [FoundRequest(command.span(), 1, {"named": 0, "last": 1, "all": 0})]
    return found


def _whole(words: str, start: int) -> Iterator[FoundFact]:
    for decoder in decoders(words[start:].rstrip()):
        for fact in decoder.whole():
            yield fact._replace(span=(start + fact.span[0], start + fact.span[1]), references=[])
