"""Rewrites a question that describes someone ("my sister") with the name that a memory gives ("Maya")."""

import re
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

from recalld.domain.claims import Claim
from recalld.domain.question import Descriptions, Hop
from recalld.domain.records import Record
from recalld.text.terms import terms
from recalld.understanding.graph.relations import name_in, role_in
from recalld.understanding.memories import is_denied
from recalld.understanding.words.lexicon import BEINGS, SYNONYMS, term_of
from recalld.understanding.words.tokens import OPEN, Token, tokenize

_DESCRIBES = re.compile(r"\b(?:my|our|the)\b|\swhere\b|['’]s\b", re.IGNORECASE)
_OF_THE_SPEAKER = re.compile(r"\b(?:my|our|i)\b", re.IGNORECASE)
_ASKS_ITSELF = frozenset(map(term_of, ("name", "called", "tell", "remind", "know", "remember", "now")))
_LONGEST_QUESTION = 200
_LONGEST_BRIDGE = 300
# What a question may call an attribute's value, and how a memory of it begins.
_CALLED = {
    "home": ("live move home town city", "I live in"),
    "hometown": ("hometown born", "I am from"),
    "employer": ("work employer workplace company firm", "I work at"),
    "school": ("study attend school university college", "I study at"),
    "manager": ("report manager boss", "I report to"),
    "car": ("drive car vehicle", "I drive"),
    "bank": ("bank", "I bank with"),
    "partner": ("marry spouse wife husband partner", "I am married to"),
}
_OPENINGS = {term_of(word): opening for words, opening in _CALLED.values() for word in words.split()}
_WIDEST = 5
_BEFORE_A_DOER = ("determiner", "possessive", "genitive", "question")


class _Bridge(NamedTuple):
    name: str
    name_terms: frozenset[str]
    description: frozenset[str]
    """Terms that a question must have to mean this name."""
    predicate: frozenset[str]
    """Terms of which it must have one, if there are any."""
    is_doer: bool = False
    """The name is the subject, so the question must say "the leader of" or "who leads"."""


def hop(question: str, bridge: Record) -> Hop | None:
    """Return the question with the name that the memory gives for what it describes, if it gives one."""
    claims = bridge.claims if bridge.claims and len(bridge.text) <= _LONGEST_BRIDGE else ()
    if len(question) > _LONGEST_QUESTION or not (links := _links(claims, bridge.name)):
        return None
    tokens, asked = _read(question)
    found = (
        _rewritten(question, tokens, link)
        for link in links
        if link.description <= asked and not link.name_terms & asked
    )
    return max(filter(None, found), key=lambda each: each.matched, default=None)


def descriptions(question: str) -> Descriptions:
    """Ways to find the speaker's memory that says who or what is meant."""
    if len(question) > _LONGEST_QUESTION or not _OF_THE_SPEAKER.search(question):
        return Descriptions([], [])
    tokens = _read(question)[0]
    starts = [at for at, token in enumerate(tokens) if token.word in ("my", "our", "the")]
    nouns = [token for at in starts for token in tokens[at + 1 : at + 3] if token.tag == "word"]
    relatives = {noun.term for noun in nouns} & BEINGS
    words = [word for pair in SYNONYMS.items() if term_of(pair[1]) in relatives for word in pair] if relatives else []
    return Descriptions(
        [*relatives, *terms(" ".join(words))], [_OPENINGS[noun.term] for noun in nouns if noun.term in _OPENINGS][:2]
    )


@lru_cache(maxsize=64)
def _read(question: str) -> tuple[list[Token], frozenset[str]]:
    tokens = tokenize(question, (0, len(question)))
    return tokens, frozenset(token.term for token in tokens if token.tag in (*OPEN, "number"))


@lru_cache(maxsize=512)
def _links(claims: tuple[Claim, ...], speaker: str | None) -> tuple[_Bridge, ...]:
    return tuple(link for claim in claims for link in _links_of(claim, speaker))


def _links_of(claim: Claim, speaker: str | None) -> Iterator[_Bridge]:
    subject = claim.subject
    whose = _terms(subject.text if subject else speaker or "")
    if subject and (name := name_in(subject)) and (role := role_in(subject)):
        yield _Bridge(name, _terms(name), _terms(role), frozenset())
    if subject and claim.label and name_in(subject) == subject.text:
        # "Vida is Fin's mentor" says who the mentor of Fin is.
        yield _Bridge(subject.text, whose, _terms(claim.text) - whose - _terms(claim.label), _terms(claim.label))
    for value in (each for each in claim.values if not is_denied(claim, each)):
        lead = _terms(f"{claim.text.partition(value.text)[0]} {claim.label}") - whose - _ASKS_ITSELF
        called = _terms(_CALLED.get(value.attribute, ("",))[0])
        roles = _terms(" ".join([claim.label, *value.labels])) & BEINGS
        name = name_in(value) or (value.text if value.text[:1].isupper() and not value.names else "")
        if name and len(value.names) <= 1:
            yield _Bridge(
                name, _terms(name), whose, frozenset() if value.attribute == "name" else roles or lead | called
            )
            if roles and not subject:
                yield _Bridge(f"my {min(roles)}", roles, _terms(name), frozenset())
        if subject and name_in(subject) == subject.text:
            yield _Bridge(subject.text, whose, _terms(value.text), lead | called, is_doer=True)


def _terms(text: str) -> frozenset[str]:
    """As a question's words are compared: "led" is "lead", and "mum" is "mother"."""
    tokens = (each for each in tokenize(text, (0, len(text))) if each.tag in (*OPEN, "number"))
    return frozenset(
        term_of(each.verb) if each.form in ("past", "participle") and each.verb else each.term for each in tokens
    )


def _rewritten(question: str, tokens: list[Token], link: _Bridge) -> Hop | None:
    described = [at for at, token in enumerate(tokens) if token.term in link.description]
    related = [
        at
        for at, token in enumerate(tokens)
        if token.tag == "word" and token.term not in link.description and _is_form_of(token, link.predicate)
    ]
    if link.is_doer:
        related = [
            at for at in related if at and (tokens[at - 1].tag in _BEFORE_A_DOER or tokens[at - 1].word == "that")
        ]
    if ((link.predicate or link.is_doer) and not related) or not (described or related):
        return None
    if not link.name.startswith("my ") and not _DESCRIBES.search(question):
        return None
    anchor = described[0] if described else 0
    places = sorted(described + sorted(related, key=lambda at: abs(at - anchor))[:1])
    first, last = _widened(tokens, places[0], places[-1], is_relative=bool(related))
    left = {
        token.term
        for token in tokens[:first] + tokens[last + 1 :]
        if token.tag in OPEN or token.verb == "like" or token.word in ("where", "when")
    }
    has_verb = any(token.tag == "do" for token in tokens[last + 1 :])
    if first == 0 or not (left - _ASKS_ITSELF or has_verb) or (related and not _is_described(tokens, first, last)):
        return None
    return Hop(f"{question[: tokens[first].start]}{link.name}{question[tokens[last].end :]}", link.name, len(places))


def _is_form_of(token: Token, wanted: frozenset[str]) -> bool:
    """ "Leader" and "led" are forms of "lead"."""
    return token.term in wanted or any(
        term_of(word) in wanted
        for word in (
            token.verb,
            token.word.removesuffix("er"),
            token.word.removesuffix("r"),
            token.word.removesuffix("or"),
        )
        if word
    )


def _widened(tokens: list[Token], first: int, last: int, is_relative: bool) -> tuple[int, int]:
    """Take in the whole description: "my older sister", "the firm that Maya works for"."""
    for at in range(first - 1, max(first - 1 - (_WIDEST if is_relative else 2), 0), -1):
        if tokens[at].word in ("my", "our", "the", "where"):
            first = at
            break
    is_stranded = is_relative and last + 1 < len(tokens) and tokens[last + 1].word in ("for", "at", "in", "to", "with")
    return first, last + is_stranded


def _is_described(tokens: list[Token], first: int, last: int) -> bool:
    """ "Where does Maya work?" asks for the name; "where is Maya's employer?" asks past it."""
    return tokens[first].word in ("my", "our", "the", "where") or any(
        token.tag == "genitive" for token in tokens[first:last]
    )
