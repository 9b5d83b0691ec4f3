"""Whose fact a clause states."""

from dataclasses import dataclass, replace

from recalld.domain.facts import SPEAKER
from recalld.understanding.statements.lexicon import BEINGS, NOUNS, SYNONYMS, WORDS, term_of
from recalld.understanding.statements.phrases import Phrase, phrase_of
from recalld.understanding.statements.statement import GROUP, LISTENER
from recalld.understanding.statements.tokens import MODIFIER, Token

_PERSONS = {"i": SPEAKER, "me": SPEAKER, "my": SPEAKER, "user": SPEAKER, "we": GROUP, "our": GROUP, "us": GROUP}
_PERSONS |= {"you": LISTENER, "your": LISTENER}
_THIRD = frozenset({"he", "she", "his", "her", "it", "its", "they", "their"})


@dataclass(slots=True)
class Subject:
    name: str
    terms: frozenset[str] = frozenset()
    phrase: Phrase | None = None
    owner: "Subject | None" = None
    """For "Maya's car", Maya."""
    owned: Phrase | None = None

    @property
    def is_speaker(self) -> bool:
        return self.name in (SPEAKER, GROUP, LISTENER) or (self.phrase is None and bool(self.terms))

    @property
    def is_being(self) -> bool:
        phrase = self.phrase
        if phrase is not None and len(phrase.tokens) == 1 and phrase.head in NOUNS["properties"] - BEINGS:
            return False
        return (
            phrase is None
            or self.is_speaker
            or phrase.head in BEINGS
            or (phrase.kind == "name" and (not phrase.determiner or bool(phrase.terms & BEINGS)))
        )


def person(name: str, speaker: str | None) -> Subject:
    if name == SPEAKER and speaker:
        return Subject(speaker.lower(), frozenset(map(term_of, speaker.lower().split())))
    return Subject(name)


def read_subject(tokens: list[Token], speaker: str | None, earlier: Subject | None) -> Subject:
    """`earlier` is what "she" or "it" would stand for."""
    tokens = [token for token in tokens if token.tag not in MODIFIER and token.word != ","][-24:]
    words = [token.word for token in tokens if token.word != "the"]
    if not words or (len(words) == 1 and words[0] in _PERSONS):
        return person(_PERSONS[words[0]] if words else SPEAKER, speaker)
    if len(words) == 1 and words[0] in _THIRD:
        return (
            earlier
            if earlier and earlier.is_being != words[0].startswith("it")
            else Subject(words[0], frozenset(words), phrase_of(tokens))
        )
    if words[-2:] in (["and", "i"], ["and", "me"]) or words[:2] == ["me", "and"]:
        return replace(person(GROUP, speaker), phrase=phrase_of(tokens))
    cut = max(
        (
            at
            for at, token in enumerate(tokens[:-1])
            if token.tag == "genitive" or (at == 0 and token.tag == "possessive")
        ),
        default=None,
    )
    if cut is None:
        phrase = phrase_of(tokens)
        return Subject(label(tokens), phrase.terms or frozenset(words), phrase)
    owner = read_subject(tokens[: cut or 1], speaker, earlier)
    owned = phrase_of(tokens[cut + 1 :])
    prefix = {SPEAKER: "my", GROUP: "our", LISTENER: "your", **{word: word for word in _THIRD}}.get(
        owner.name, f"{owner.name}'s"
    )
    terms = owner.terms | owned.terms | ({LISTENER} if owner.name == LISTENER else set())
    return Subject(
        f"{prefix} {label(owned.tokens)}",
        terms,
        replace(owned, span=(tokens[0].start, owned.span[1]), determiner="the"),
        owner,
        owned,
    )


def label(tokens: list[Token]) -> str:
    """The words in lower case and one spelling, without articles."""
    kept = [
        token.word
        for token in tokens
        if token.tag != "determiner" and (token.word not in WORDS["empty"] or token.tag == "name")
    ]
    return " ".join(
        SYNONYMS.get(word, word) if word.startswith(("fav", "color")) else word for word in kept or [tokens[0].word]
    ).replace(" 's", "'s")
