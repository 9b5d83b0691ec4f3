"""Finds the words by which a remark points outside itself: "it", "them", "that place", "went there", "a new one"."""

from collections.abc import Sequence
from itertools import takewhile

from recalld.text.terms import terms
from recalld.understanding.facts.fact import pattern
from recalld.understanding.statements import GROUP, SPEAKER, read_statements
from recalld.understanding.statements.lexicon import BEINGS, TIMES, entries
from recalld.understanding.statements.tokens import AUXILIARY, OPEN, Token, tokenize

_SINGULAR = frozenset({"it", "its"})
_PLURAL = frozenset({"they", "them", "their", "em"})
_DEMONSTRATIVES = frozenset({"this", "that", "these", "those"})
_OBJECTS = frozenset({"it", "them", "em", "this", "that", "there"})
_OPENS_PHRASE = ("determiner", "possessive", "number")
_RELATIVE = frozenset({"that", "who", "which", "where"})
_PLACES = frozenset({"there", "here"})
# Each stands for a noun when none follows it.
_QUANTIFIERS = frozenset({"one", "ones", "some", "any", "both", "a few", "another", "either", "several"})
_COMPARES = frozenset({"same", "former", "latter"})
_TIMES = frozenset(entries("day days week month year years semester season quarter time past coming ages hours"))
_PARTS_CLAUSES = frozenset({"punctuation", "coordinator", "subordinator", "question", "pronoun"})
_WHEN = frozenset({"today", "yesterday", "tomorrow", "last", "next"})
_GROUPS = frozenset({"people", "children", "family", "team", "company", "band"})
_POINTS_NOWHERE = pattern(
    r"\b(?:ma[dk](?:e|es|ing) it (?:to|a (?:point|habit|goal|priority))|it (?:when|if) you|take it easy"
    r"|find it \w+ to|(?:when|if) it (?:rains|snows|comes to)|(?:is|was) it about|(?:one|some|any|both|several) of"
    r"|loved ones|one day|no one|out there|at the same time|same(?= \w+ as)|t?here(?= (?:in|at) (?-i:[A-Z]))"
    r"|keep it (?:short|brief|simple|casual|formal)|it(?:'s| is) my(?= birthday)|it t(?:akes|ook) (?:me|us))\b"
)
_NEEDS_OBJECT = frozenset({"start", "begin", "finish", "go", "play", "try", "manage", "watch", "practise", "win"})
_LEAST_TERMS, _LONGEST_QUOTE = 3, 200
_AT_HAND = pattern(r"^(?:this|here)\b|\b(?:this one|(?:this|that) (?:pic|picture|photo))\b")
_LACKS_NOUN = pattern(r"^(?:my (?:\w+ )?(?:favou?rites?|faves?)|mine) (?:is|are|was|has to)\b|\bever since$")
_IS_CUT_OUT = pattern(
    r"^(?:which|that|who|where|and|or|then|like th\w+)\b"
    r"|\b(?:since|back|until|by) then\b|\b(?:and|or|but|the|my|mrs?|ms|dr|st)$"
)


def stands_alone(remark: str) -> bool:
    if _IS_CUT_OUT.search(remark):
        return False
    tokens = _tokens(remark)
    return all(_is_named(tokens, at) for at in range(len(tokens)) if _points(tokens, at))


def names_what_is_meant(before: str, remark: str) -> bool:
    """Whether the remark stands alone once it follows `before`, which must be more than a word of chatter."""
    is_weighty = len(terms(before)) >= _LEAST_TERMS and len(before) <= _LONGEST_QUOTE
    return is_weighty and not _IS_CUT_OUT.search(remark) and stands_alone(f"{before.rstrip('?')}; {remark}")


def points_at_hand(remark: str) -> bool:
    """Whether it points at something shown, such as a picture, which no question before it names."""
    return _AT_HAND.search(remark) is not None


def is_elliptic(remark: str) -> bool:
    """Whether it leaves out what it is about: "I started in May", "my favourite is blue"."""
    first = next(iter(read_statements(remark)), None)
    if first is None or _LACKS_NOUN.search(remark):
        return first is not None
    says_only_when = all(phrase.kind in ("when", "measure", "clause") for phrase in first.phrases)
    return first.subject in (SPEAKER, GROUP) and first.verb in _NEEDS_OBJECT and says_only_when


def _tokens(text: str) -> list[Token]:
    """With a word that neither points nor names in place of each idiom."""
    plain = _POINTS_NOWHERE.sub("of", text)
    return tokenize(plain, (0, len(plain)))


def _points(tokens: Sequence[Token], at: int) -> bool:
    token, before = tokens[at], tokens[at - 1] if at else None
    after = tokens[at + 1] if at + 1 < len(tokens) else None
    if token.tag == "name":
        return False
    if token.word in _QUANTIFIERS:
        return after is None or after.tag not in (*OPEN, *_OPENS_PHRASE) or after.word in _WHEN
    if token.word in _PLACES:
        return after is None or after.tag not in AUXILIARY or token.word == "here"
    if token.word == "that":
        return not _opens_clause(before, after)
    if token.word in _DEMONSTRATIVES:
        return after is None or not _is_time(after)
    return token.word in _SINGULAR or token.word in _PLURAL or token.word in _COMPARES


def _opens_clause(before: Token | None, after: Token | None) -> bool:
    """As "that" does in "a dog that barks" and "I found that I like tea"."""
    if before is None or after is None or _is_time(after) or after.tag in ("punctuation", "preposition", "coordinator"):
        return False
    if after.tag in (*_OPENS_PHRASE, "pronoun", "name"):
        return True
    if before.tag not in (*OPEN, "object", "number", "be", "adverb"):
        return False
    return not before.verb or before.form == "s" or _is_finite(after) or after.form == "ing"


def _is_finite(token: Token) -> bool:
    return token.tag in AUXILIARY or (bool(token.verb) and token.form in ("s", "past"))


def _is_named(tokens: Sequence[Token], at: int) -> bool:
    """Whether the remark holds a noun that the word can stand for."""
    word, following = tokens[at].word, tokens[at + 1 : at + 7]
    noun = list(takewhile(lambda token: token.tag in OPEN and not _is_finite(token), following))
    if word in _DEMONSTRATIVES and noun:
        return _is_brought_in(word, noun, following) or any(each.term == noun[-1].term for each in tokens[:at])
    return word != "here" and any(
        _is_noun(tokens, place) and _agrees(word, tokens[place]) and _is_apart(tokens, place, at) for place in range(at)
    )


def _agrees(word: str, noun: Token) -> bool:
    if word in _PLURAL:
        return noun.word.endswith("s") or noun.word in _GROUPS or noun.tag == "name"
    return word in _QUANTIFIERS or noun.term not in BEINGS


def _is_brought_in(word: str, noun: Sequence[Token], following: Sequence[Token]) -> bool:
    """As in "this lovely little cafe" and "that class I took", but not in "that cafe"."""
    after = following[len(noun)] if len(following) > len(noun) else None
    if any(token.tag == "name" for token in noun) or (after and (after.tag == "pronoun" or after.word in _RELATIVE)):
        return True
    return word == "this" and (len(noun) > 1 or (after is not None and after.word in ("near", "by", "to", "called")))


def _is_noun(tokens: Sequence[Token], at: int) -> bool:
    token, before = tokens[at], tokens[at - 1].tag if at else ""
    if token.tag not in OPEN or _is_time(token):
        return False
    if token.tag == "name" or before in (*_OPENS_PHRASE, "genitive"):
        return True
    could_be_noun = not token.verb or token.form in ("s", "base" if before in OPEN else "ing")
    return could_be_noun and before in (*OPEN, "preposition", "")


def _is_apart(tokens: Sequence[Token], noun: int, pointer: int) -> bool:
    """An object cannot stand for a noun of its own clause: "it" is not the case in "the case protects it"."""
    between = tokens[noun + 1 : pointer]
    if tokens[pointer].word in _QUANTIFIERS:
        return any(each.tag not in OPEN for each in between)
    if tokens[pointer].word not in _OBJECTS or any(each.tag in _PARTS_CLAUSES for each in between):
        return True
    return any(each.verb for each in between) and any(each.tag == "pronoun" for each in tokens[:noun])


def _is_time(token: Token) -> bool:
    return token.word in TIMES or token.word in _TIMES
