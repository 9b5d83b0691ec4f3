"""Finds the places in a sentence where a clause can begin."""

from collections.abc import Iterator
from dataclasses import dataclass, field

from recalld.understanding.statements.finite import find_verb
from recalld.understanding.statements.lexicon import VERBS
from recalld.understanding.statements.tokens import AUXILIARY, MODIFIER, OPEN, Token

_SUBJECTS = frozenset({"i", "we", "he", "she", "they"})
_JOINING = frozenset({"punctuation", "coordinator", "subordinator"})
_JOINING_PREPOSITIONS = frozenset({"since", "as", "after", "before", "until", "like"})
GOVERNING = VERBS["supposing"] | VERBS["reporting"] | VERBS["knowing"]


@dataclass(slots=True)
class Clause:
    joint: list[Token]
    """The punctuation and conjunctions before it."""
    tokens: list[Token]
    verb: int | None = None
    lead: list[Token] = field(default_factory=list)
    """A phrase before the subject that limits the clause: "For the frontend,"."""
    cues: set[str] = field(default_factory=set)
    labelled: bool = False
    """Written as "label: value"; `verb` is the index of the colon."""

    def joined_by(self, words: frozenset[str] | tuple[str, ...]) -> bool:
        return any(token.word in words for token in self.joint)


def segments(tokens: list[Token]) -> Iterator[Clause]:
    """The runs of words between the places where a clause can begin."""
    segment = Clause([], [])
    for at, token in enumerate(tokens):
        joins = token.tag in _JOINING and not (
            token.word == "so" and at and tokens[at - 1].tag in (*AUXILIARY, "adverb")
        )
        joins = joins or _is_conjunction(tokens, at)
        if segment.tokens and (joins or _opens_clause(tokens, at, segment.tokens)):
            yield segment
            segment = Clause([], [])
        (segment.joint if joins else segment.tokens).append(token)
    if segment.tokens:
        yield segment


def _is_conjunction(tokens: list[Token], at: int) -> bool:
    word = tokens[at].word
    if word in _JOINING_PREPOSITIONS and at + 1 < len(tokens):
        return tokens[at + 1].word in _SUBJECTS | {"you", "it"} and (
            word != "like" or tokens[at - 1].verb in ("feel", "look", "seem", "sound")
        )
    return (
        word == "that"
        and at > 0
        and tokens[at - 1].verb in GOVERNING
        and find_verb(tokens[at + 1 : at + 9]) not in (None, 0)
    )


def _opens_clause(tokens: list[Token], at: int, run: list[Token]) -> bool:
    token, before = tokens[at], run[-1]
    if token.word in _SUBJECTS and token.tag == "pronoun":
        inverted = before.tag in AUXILIARY or (before.tag == "negation" and len(run) > 1)
        return not inverted and not (len(run) < 4 and all(each.tag in MODIFIER for each in run))
    if _turns_to_ask(tokens, at) and len(run) > 2 and run[0].word in ("i", "we", "my", "our"):
        return True
    if (
        before.verb in GOVERNING
        and before.form != "ing"
        and token.tag in ("pronoun", "possessive", "determiner", "name")
    ):
        is_noun = len(run) > 1 and run[-2].tag in ("determiner", "possessive")
        return not is_noun and _has_own_verb(tokens[at : at + 7])
    if token.word == "that" and before.tag in OPEN and at + 1 < len(tokens):
        return tokens[at + 1].tag == "pronoun" or bool(tokens[at + 1].verb)
    return token.tag == "question"


def _turns_to_ask(tokens: list[Token], at: int) -> bool:
    """ "I love dogs do you have any"."""
    return tokens[at].tag in AUXILIARY and [token.word for token in tokens[at + 1 : at + 2]] == ["you"]


def _has_own_verb(ahead: list[Token]) -> bool:
    verb = find_verb(ahead)
    if not verb or any(each.tag in _JOINING or each.word in _SUBJECTS for each in ahead[:verb]):
        return False
    return ahead[verb].tag in AUXILIARY or ahead[verb].form == "s"
