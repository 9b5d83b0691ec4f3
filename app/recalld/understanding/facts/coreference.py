"""Spells out which thing "it" or "the course" is, from what the chat has said."""

import re
from collections.abc import Sequence
from itertools import takewhile

from recalld.text.terms import STOP_WORDS
from recalld.understanding.facts.fact import REACH, pattern
from recalld.understanding.statements.lexicon import NOUNS, term_of

STREET = (
    r"\d{1,5}[a-z]? (?:[\w'-]+ ){1,3}"
    r"(?:street|st|avenue|ave|road|rd|lane|drive|boulevard|blvd|square|terrace|crescent)\b"
)

_DELIVERY = pattern(r"\b(?:ship|deliver|parcel|package|my order)")
_GIVES_STREET = pattern(rf"(?:\w+ ){{0,3}}{STREET}")
_PROPERTY = pattern(r"\b(?P<whose>my|our|your|the) (?:new |old |current )?(?=(?P<words>[a-z-]+(?: [a-z-]+){0,2}))")
_GIVES_VALUE = pattern(
    r"(?:it's |its |it is |(?P<verb_follows>it ))(?=(?P<changed>now (?!\w+ing\b)|(?:has |just |been )?changed to )"
    r"|(?:should be |will be |at |on |called )?(?:(?-i:[A-Z\d])|\S{1,64}@))"
)
_BARE_MENTION = re.compile(
    r"\b(?P<the>[Tt]he )(?P<noun>[a-z]{3,})(?=$|[,;]| (?:is|was|are|were|has|have|had|and|but|for|on|to|last|so)\b)"
)
_DESCRIBED = re.compile(r"\b(?i:an?|my|the|our) (?=((?:[\w-]+ ){1,3}[\w-]+))")
_LAST_SENTENCE = 120


def with_property_named(remark: str, before: str, question: str, earlier: Sequence[str]) -> str:
    """After "my address has changed", "it's now 9 Oak Avenue" is "my address is now 9 Oak Avenue"."""
    if not (opening := _GIVES_VALUE.match(remark)):
        return remark
    value, recent = remark[opening.end() :], [text[-REACH:] for text in earlier]
    nearest = [before[-_LAST_SENTENCE:], question, *(recent[-1:] if opening["changed"] else [])]
    named = next(filter(None, map(_properties, nearest)), [])
    if _GIVES_STREET.match(value):
        named = [each for each in named if each.endswith("address")] or ["the address"]
    if not named:
        return remark
    thing = _in_full(named[-1], "\n".join([*recent, before]))
    return f"{thing} {value}" if opening["verb_follows"] else f"{thing} is {value}"


def _in_full(phrase: str, chat: str) -> str:
    """With the words that the chat has used to tell this property from others of its kind."""
    whose, *kind, noun = phrase.split()
    fuller = [each for each in _properties(chat) if each.split()[2:][-1:] == [noun]]
    if not kind and not fuller and noun == "address" and _DELIVERY.search(chat):
        return f"{whose} delivery address"
    return phrase if kind or not fuller else fuller[-1]


def with_things_described(remark: str, said: str) -> str:
    """After "I took a pottery course", "the course" is "the pottery course"."""

    def described(mention: re.Match[str]) -> str:
        kinds = _kinds_of(mention["noun"], said)
        is_clear = len(kinds) == 1 and not any(kind in remark for kind in kinds)
        return f"{mention['the']}{kinds.pop()} {mention['noun']}" if is_clear else mention[0]

    return _BARE_MENTION.sub(described, remark)


def _kinds_of(noun: str, text: str) -> set[str]:
    phrases = (_up_to_stop_word(words) for words in _DESCRIBED.findall(text))
    return {" ".join(words[: words.index(noun)]) for words in phrases if noun in words[1:]} - {""}


def _up_to_stop_word(words: str) -> list[str]:
    return list(takewhile(lambda word: word.lower() not in STOP_WORDS, words.split()))


def _properties(text: str) -> list[str]:
    """Phrases such as "my delivery address", which name something that has one value."""
    found = []
    for match in _PROPERTY.finditer(text):
        words, whose = _up_to_stop_word(match["words"].lower()), match["whose"].lower()
        ends = [at + 1 for at, word in enumerate(words) if term_of(word) in NOUNS["properties"]]
        if ends:
            found.append(" ".join([whose.replace("your", "my"), *words[: ends[-1]]]))
    return found
