"""Finds the verb that carries a clause, among words that can mostly be nouns as well."""

from recalld.understanding.statements.lexicon import BEINGS, NOUNLIKE, TIMES, UNITS, VERBS
from recalld.understanding.statements.tokens import AUXILIARY, MODIFIER, OPEN, Token

_INTRODUCING = VERBS["supposing"] | VERBS["reporting"] | VERBS["knowing"] | {"make", "let", "ensure", "check"}
CERTAIN = 9.0
_ENOUGH = 1.0
_OPENS_OBJECT = frozenset({"determiner", "possessive", "object", "name", "number"})
_NO_VERB_AFTER = frozenset({"determiner", "possessive", "genitive", "preposition"})
_STANDS_ALONE = frozenset({"this", "that", "these", "those", "both", "all", "each"})


def find_verb(tokens: list[Token]) -> int | None:
    """The index of the first word of the verb group."""
    best, best_score = None, _ENOUGH - 0.01
    opens_phrase = next((token.tag for token in tokens if token.tag not in MODIFIER), "") == "preposition"
    before = None
    for at, token in enumerate(tokens):
        if token.tag in MODIFIER:
            continue
        after = tokens[at + 1] if at + 1 < len(tokens) else None
        is_counted = before is not None and before.tag == "number" and token.form == "s" and token.tag == "word"
        score = 0 if is_counted and (at < 2 or tokens[at - 2].tag not in OPEN) else _score(before, token, after)
        if score >= CERTAIN:
            return best if best is not None and _governs(tokens, best, best_score, at) else at
        if score > best_score and not (opens_phrase and at and token.word == "like"):
            best, best_score = at, score + 1
        before = token
    return best


def _governs(tokens: list[Token], verb: int, score: float, auxiliary: int) -> bool:
    """Whether an earlier verb has the auxiliary in its complement, as in "Raj thinks the deal is off"."""
    between = tokens[verb + 1 : auxiliary]
    return (
        score >= 3.5
        and tokens[verb].verb in _INTRODUCING
        and tokens[verb].form != "past"
        and bool(between)
        and between[0].tag != "preposition"
    )


def _score(before: Token | None, token: Token, after: Token | None) -> float:
    if token.tag in AUXILIARY:
        follows_to = (
            before is not None
            and before.tag in ("preposition", "possessive", "number")
            and token.word in ("be", "have", "do", "am", "may", "will")
            and (before.tag != "number" or token.word in ("am", "may"))
        )
        return 0 if follows_to or token.form == "ing" else CERTAIN
    if token.tag != "word" and not token.verb:
        return 0
    if before is None:
        return _opening_score(token, after)
    if before.tag == "pronoun" or before.word in ("who", "which"):
        return CERTAIN if token.verb or before.word not in ("it", "you") or token.form else 0
    if before.tag in _NO_VERB_AFTER and not (before.word in _STANDS_ALONE and token.form == "s" and token.verb):
        return 0
    return _inner_score(before, token, after) if before.tag in (*OPEN, "number", "object", "determiner") else 0


def _opening_score(token: Token, after: Token | None) -> float:
    """An order, or a verb whose subject is left out."""
    if not token.verb and token.form in ("", "past") and after is not None and not token.family:
        return 1.0 if after.tag in ("possessive", "object") or after.word == "the" else 0
    if (
        not token.verb
        or token.form == "ing"
        or (after is not None and (after.tag in (*AUXILIARY, "genitive") or after.word == "of"))
    ):
        return 0
    if after is None:
        return (
            1.0
            if token.form == "past"
            or token.verb in _INTRODUCING - NOUNLIKE
            or token.word in ("quit", "hope", "guess", "wish")
            else 0
        )
    if after.tag in ("determiner", "possessive", "object", "pronoun"):
        return 5
    return (
        1.0
        + (token.verb not in NOUNLIKE)
        + 0.5 * (after.tag in ("preposition", "name"))
        - 0.5 * (after.tag == "number" and token.form == "base")
    )


def _inner_score(before: Token, token: Token, after: Token | None) -> float:
    if token.form in ("ing", "") or (
        after is not None and (after.tag in (*AUXILIARY, "genitive") or after.word == "of")
    ):
        return 0
    if (before.tag == "number" and (token.word in UNITS or not token.verb)) or token.word in TIMES:
        return 0
    plural_subject = before.form == "s" or before.word.endswith("s") or before.word in ("people", "staff", "children")
    if (token.form in ("base", "any") and not plural_subject and token.form != "any") or token.form == "participle":
        return 0
    score = (2.0 if token.verb not in NOUNLIKE else 1.0) if token.verb else -0.5
    score += 0.5 * (before.capital or before.term in BEINGS) + 0.5 * (token.form == "past")
    if after is None:
        return score - 0.5
    return score + (1.5 if after.tag in _OPENS_OBJECT else 1.0 if after.tag in ("preposition", "adverb") else 0.5)
