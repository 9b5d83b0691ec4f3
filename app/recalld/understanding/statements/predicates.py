"""Reads a clause's verb group: its main verb, tense, polarity and mood."""

from dataclasses import dataclass, field

from recalld.understanding.statements import lexicon
from recalld.understanding.statements.lexicon import CUES, PHRASAL, POLES, RELATIONAL, VERBS, WORDS
from recalld.understanding.statements.tokens import AUXILIARY, MODIFIER, Token

_CATENATIVE = frozenset({"like", "love", "go"}).union(
    *(VERBS[name] for name in ("wishing", "stopping", "starting", "continuing"))
)
_DONE = ("past", "participle", "any")


@dataclass(slots=True)
class Predicate:
    verb: str = "be"
    word: Token | None = field(default=None, kw_only=True)
    rest: list[Token] = field(default_factory=list)
    """The words after the verb."""
    tense: str = "present"
    negated: bool = False
    modal: str = ""
    perfect: bool = False
    progressive: bool = False
    passive: bool = False
    bygone: bool = False
    """Set in an earlier time of life: "as a child"."""
    cues: set[str] = field(default_factory=set)

    @property
    def done(self) -> bool:
        """Whether it tells of something that has taken place."""
        return (self.tense == "past" or self.perfect) and not self.progressive


def read_predicate(tokens: list[Token], at: int) -> Predicate:
    predicate = Predicate(tense="past" if _is_past(tokens, at) else "present")
    predicate.progressive = tokens[at].form == "ing"
    while True:
        token = tokens[at]
        following = _next_word(tokens, at + 1)
        inner = None if following is None else _inner_verb(predicate, tokens, at, following)
        if inner is None:
            break
        for skipped in tokens[at + 1 : inner]:
            predicate.negated ^= skipped.tag == "negation"
        at = inner
    predicate.verb, length = _main_verb(tokens, at)
    predicate.word, predicate.rest = token, tokens[at + length :]
    if predicate.verb == "be" and [each.word for each in predicate.rest[:2]] == ["all", "about"]:
        predicate.verb, predicate.rest = "like", predicate.rest[2:]
    if predicate.modal == "can" and predicate.negated and predicate.verb in ("stand", "bear", "handle", "stomach"):
        predicate.verb, predicate.modal = "like", ""
    if token.tag in AUXILIARY:
        _take_negation(predicate)
    return predicate


def _is_past(tokens: list[Token], at: int) -> bool:
    """ "Quit" and "cut" look the same in the past, and are mostly used in it."""
    token = tokens[at]
    if token.form == "any" and at and token.verb in ("quit", "cut", "set", "hit", "put", "shut", "split"):
        return tokens[at - 1].tag in ("pronoun", "adverb", "name") or tokens[at - 1].capital
    return (token.form in ("past", "participle") and token.word != "been") or token.word == "quit"


def note_adverbs(predicate: Predicate, tokens: list[Token]) -> None:
    for token in tokens:
        if token.tag == "name":
            continue
        if (cue := CUES.get(token.word)) and (token.tag != "modal" or token.word == predicate.modal):
            predicate.cues.add(cue)
        elif token.word in WORDS["bygone"]:
            predicate.bygone = True
        elif token.word in WORDS["no_longer"]:
            predicate.cues.add("ended")


def _next_word(tokens: list[Token], at: int) -> int | None:
    """Past any adverbs, and past the subject of a question."""
    while at < len(tokens) and (
        tokens[at].tag in MODIFIER
        or tokens[at].word in ("all", "both")
        or (tokens[at].word in ("more", "much", "so", "myself") and _precedes_taste(tokens, at))
    ):
        at += 1
    return at if at < len(tokens) else None


def _precedes_taste(tokens: list[Token], at: int) -> bool:
    return any(token.word in RELATIONAL or token.word == "into" for token in tokens[at + 1 : at + 4])


def _inner_verb(predicate: Predicate, tokens: list[Token], at: int, following: int) -> int | None:
    """The verb to which this one hands on its meaning, if any. What it adds is noted in the predicate."""
    token, after = tokens[at], tokens[following]
    if token.tag == "modal" or (
        token.tag == "do" and token.form != "ing" and (after.verb or following > at + 1) and after.form != "ing"
    ):
        return _after_modal(predicate, token, after, following)
    if (
        token.tag == "have"
        and after.form in _DONE
        and (after.verb or after.form == "past")
        and not _is_adjective(tokens, following)
    ):
        predicate.perfect = True
        return following
    if token.verb == "find" and tokens[at + 1].word == "myself":
        token.verb, token.tag, predicate.tense, predicate.perfect = "be", "be", "present", False
    if (
        (token.tag == "be" or token.verb == "get")
        and after.tag != "name"
        and _after_be(predicate, token, tokens, following)
    ):
        return following
    return _after_catenative(predicate, tokens, at)


def _after_modal(predicate: Predicate, token: Token, after: Token, following: int) -> int | None:
    if after.tag not in ("word", *AUXILIARY) and not after.verb:
        return None
    if token.tag == "modal":
        predicate.modal = token.word
        predicate.tense = "future" if token.word in ("will", "shall", "gonna") else predicate.tense
    return following


def _is_adjective(tokens: list[Token], at: int) -> bool:
    """As in "has rounded corners"."""
    return not tokens[at].verb and at + 1 < len(tokens) and tokens[at + 1].tag == "word"


def _after_be(predicate: Predicate, token: Token, tokens: list[Token], following: int) -> bool:
    after = tokens[following]
    beyond = tokens[following + 1] if following + 1 < len(tokens) else None
    if (
        after.word in RELATIONAL
        and beyond is not None
        and (beyond.tag == "preposition" or beyond.word == "more" or after.word in ("due", "worth"))
    ):
        return True
    if after.form == "ing":
        predicate.progressive = predicate.progressive or token.tag == "be"
        return token.tag == "be" and after.word not in lexicon.NOT_PROGRESSIVE
    if after.form in _DONE and (after.verb or beyond is not None) and after.tag != "preposition":
        is_state = (
            after.term in POLES
            and after.verb not in VERBS["ceasing"]
            and (beyond is None or beyond.word not in ("to", "by", "as", "from", "with"))
        )
        predicate.passive = not is_state and (bool(after.verb) or (beyond is not None and beyond.tag == "preposition"))
        if predicate.passive and token.verb == "get" and predicate.done and after.verb in ("marry", "engage"):
            predicate.tense = "present"
            predicate.cues.add("change")
        return predicate.passive
    return False


def _after_catenative(predicate: Predicate, tokens: list[Token], at: int) -> int | None:
    verb, length = _main_verb(tokens, at)
    inner = _complement(tokens, at + length) if verb in _CATENATIVE else None
    if inner is None:
        return None
    infinitive = tokens[inner].form != "ing"
    if verb in VERBS["wishing"] or (verb in ("like", "love") and predicate.modal == "would"):
        predicate.cues.add("wish")
        predicate.modal = ""
    elif verb in VERBS["stopping"] and not infinitive:
        predicate.cues.add("ended" if not predicate.negated else "supposition")
    elif verb in VERBS["starting"] and (verb not in ("come", "grow") or predicate.done):
        predicate.cues |= {"change", "replacement"} if verb in VERBS["reassigning"] else {"change"}
    elif verb == "go" and not infinitive and inner == at + 1:
        return inner
    elif verb == "go" and infinitive and predicate.progressive:
        predicate.tense, predicate.progressive = "future", False
        return inner
    elif verb in VERBS["continuing"] and infinitive != (verb == "keep"):
        predicate.modal = "must" if verb in ("have", "need") else predicate.modal
        return inner
    else:
        return None
    predicate.tense = "present" if predicate.tense == "past" else predicate.tense
    predicate.perfect = predicate.progressive = False
    return inner


def _complement(tokens: list[Token], at: int) -> int | None:
    """Where the verb is in "to run", "running" or "about running"."""
    linked = at < len(tokens) and tokens[at].word in ("to", "about", "of", "on")
    inner = _next_word(tokens, at + linked)
    if (
        inner is None
        or not (token := tokens[inner]).verb
        or (token.tag in ("modal", "preposition") and token.word not in ("like", "using"))
    ):
        return None
    infinitive = linked and tokens[at].word == "to" and token.form in ("base", "any")
    return inner if infinitive or token.form == "ing" else None


def _main_verb(tokens: list[Token], at: int) -> tuple[str, int]:
    token = tokens[at]
    verb = token.word if token.word in RELATIONAL else token.verb or token.term
    for length in (3, 2):
        if at + length <= len(tokens) and tokens[at + length - 1].tag != "name":
            phrasal = " ".join([verb] + [each.word for each in tokens[at + 1 : at + length]])
            if phrasal in PHRASAL:
                return phrasal, length
    if at + 1 < len(tokens) and tokens[at + 1].word in ("up to", "down to", "back to") and verb == "go":
        return "go up", 1
    return verb, 1


def _take_negation(predicate: Predicate) -> None:
    start = _next_word(predicate.rest, 0)
    for token in predicate.rest[:start]:
        predicate.negated ^= token.tag == "negation"
    kept = [token for token in predicate.rest[:start] if token.tag != "negation"]
    predicate.rest = kept + (predicate.rest[start:] if start is not None else [])
