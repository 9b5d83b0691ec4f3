"""Cuts a sentence into clauses, each with one verb group."""

from collections.abc import Iterator
from dataclasses import dataclass, field

from recalld.language.statements.finite import find_verb
from recalld.language.statements.lexicon import CUES, NOUNLIKE, NOUNS, RELATIONAL, VERBS, WORDS
from recalld.language.statements.tokens import AUXILIARY, MODIFIER, OPEN, Token

_SUBJECTS = frozenset({"i", "we", "he", "she", "they"})
_JOINING = frozenset({"punctuation", "coordinator", "subordinator"})
_JOINING_PREPOSITIONS = frozenset({"since", "as", "after", "before", "until", "like"})
_GOVERNING = VERBS["supposing"] | VERBS["reporting"] | VERBS["knowing"]
_LONGEST_LABEL = 6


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


def split_clauses(tokens: list[Token]) -> list[Clause]:
    clauses: list[Clause] = []
    waiting: list[Clause] = []
    for segment in _segments(tokens):
        segment.verb = _verb_of(segment.tokens, tokens)
        if waiting and _is_label(waiting[-1], segment):
            clauses.append(_opened(waiting[:-1], _labelled(waiting[-1], segment)))
            waiting = []
        elif clauses and not waiting and _continues(clauses[-1], segment):
            _extend(clauses[-1], segment)
        elif segment.verb is None:
            waiting.append(segment)
        else:
            clauses += filter(_describes_speaker, waiting)
            clauses.append(_opened(waiting, segment))
            waiting = []
    return clauses + _verbless(waiting)


def _verb_of(run: list[Token], sentence: list[Token]) -> int | None:
    verb = find_verb(run)
    if (
        verb == 0
        and len(run) < 4
        and run[1:2]
        and run[1].tag in OPEN
        and any(token.word == ":" and token.start == run[-1].end for token in sentence[:5])
    ):
        return None
    if verb is None:
        for at, token in enumerate(run[:-1]):
            if token.tag == "genitive" and run[at + 1].tag in (
                "preposition",
                "determiner",
                "number",
                "adverb",
                "negation",
            ):
                token.word, token.tag, token.verb, token.form = "is", "be", "be", "s"
                return at
    return verb


def _segments(tokens: list[Token]) -> Iterator[Clause]:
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
        and tokens[at - 1].verb in _GOVERNING
        and find_verb(tokens[at + 1 : at + 9]) not in (None, 0)
    )


def _opens_clause(tokens: list[Token], at: int, run: list[Token]) -> bool:
    token, before = tokens[at], run[-1]
    if token.word in _SUBJECTS and token.tag == "pronoun":
        inverted = before.tag in AUXILIARY or (before.tag == "negation" and len(run) > 1)
        return not inverted and not (len(run) < 4 and all(each.tag in MODIFIER for each in run))
    if (
        before.verb in _GOVERNING
        and token.tag in ("pronoun", "possessive", "determiner", "name")
        and before.form != "ing"
    ):
        verb = find_verb(ahead := tokens[at : at + 7])
        plain = verb and not any(each.tag in _JOINING or each.word in _SUBJECTS for each in ahead[:verb])
        return bool(
            plain
            and verb
            and (ahead[verb].tag in AUXILIARY or ahead[verb].form == "s")
            and (len(run) == 1 or run[-2].tag not in ("determiner", "possessive"))
        )
    return token.tag == "question" or (
        token.word == "that"
        and before.tag in OPEN
        and at + 1 < len(tokens)
        and (tokens[at + 1].tag in (*AUXILIARY, "pronoun") or bool(tokens[at + 1].verb))
    )


def _continues(clause: Clause, segment: Clause) -> bool:
    """Whether a segment belongs to the clause before it: a list, an apposition, a condition, a relative clause."""
    first = segment.tokens[0]
    if segment.verb is None:
        is_asked_for = (
            segment.tokens[-1].word in ("please", "instead") and len(segment.tokens) > 1 and segment.joined_by((",",))
        )
        is_new_note = first.word == "no more" or (
            first.word == "now" and len(segment.tokens) > 2 and segment.tokens[1].form == "ing"
        )
        is_new_note |= (
            first.word in RELATIONAL
            and len(segment.tokens) > 2
            and segment.tokens[1].tag == "preposition"
            and any(token.tag == "be" for token in clause.tokens[:4])
        )
        return not (is_asked_for or is_new_note or segment.joined_by((";", "but", "so"))) or first.word == "not"
    if not segment.joint:
        return (
            not _introduces(clause)
            and clause.tokens[-1].tag not in MODIFIER
            and not clause.joined_by(WORDS["conditional"])
            and not _is_run_on(clause, segment)
        )
    if segment.joint[-1].word in WORDS["conditional"] or segment.joint[-1].word in ("after", "before", "until"):
        return len(segment.joint) == 1 or segment.joint[0].word == ","
    if (
        first.word in ("who", "which", "where", "whose")
        and segment.joined_by((",",))
        and segment.tokens[-1].word != "?"
    ):
        return clause.tokens[-1].tag in OPEN and first.word != "where"
    return segment.verb == 0 and not _is_second_predicate(clause, first, segment)


def _introduces(clause: Clause) -> bool:
    last = clause.tokens[-1]
    return last.verb in _GOVERNING or last.tag == "object" or last.word in ("glad", "sure", "happy", "sorry", "afraid")


def _is_run_on(clause: Clause, segment: Clause) -> bool:
    """A relative clause lacks its object ("the book I read"); a new sentence without its stop has one."""
    verb = segment.verb or 0
    return (
        segment.tokens[0].tag == "pronoun"
        and (clause.tokens[-1].tag == "name" or clause.tokens[-1].tag == "number")
        and len(segment.tokens) > verb + 2
    )


def _is_second_predicate(clause: Clause, first: Token, segment: Clause) -> bool:
    if first.tag in AUXILIARY or segment.joined_by((";", ":", "but", "so", "-", "—", "–")):
        return True
    if first.form == "ing":
        return False
    after = segment.tokens[1].tag if len(segment.tokens) > 1 else ""
    main = clause.tokens[clause.verb or 0]
    agrees = first.form == main.form or main.tag in AUXILIARY or first.form in ("past", "any")
    return (
        bool(after)
        and agrees
        and (
            first.verb not in NOUNLIKE
            or after not in ("word", "adverb")
            or first.form == "past"
            or first.verb in ("love", "like", "use", "play", "need")
        )
    )


def _extend(clause: Clause, segment: Clause) -> None:
    if all(token.tag in MODIFIER for token in segment.tokens):
        clause.cues |= _cues([segment])
        clause.tokens += [token for token in segment.tokens if token.tag == "adverb"]
    else:
        clause.tokens += segment.joint + segment.tokens


def _is_label(label: Clause, segment: Clause) -> bool:
    if not segment.joined_by((":", "=", "-", "–", "—")) or len(label.tokens) > _LONGEST_LABEL or _is_aside(label):
        return False
    if not segment.joined_by((":", "=")):
        return segment.verb is None and label.tokens[-1].term in NOUNS["properties"]
    return segment.verb is None or (segment.verb == 0 and segment.tokens[0].verb in NOUNLIKE - {"use"})


def _labelled(label: Clause, value: Clause) -> Clause:
    return Clause(label.joint, label.tokens + value.joint[:1] + value.tokens, len(label.tokens), labelled=True)


def _is_aside(segment: Clause) -> bool:
    words = [token for token in segment.tokens if token.tag not in MODIFIER]
    if not words or segment.tokens[0].word in ("speaking of", "talking of"):
        return True
    if words[0].word in ("new", "updated", "revised") and len(words) > 1:
        return len(words) < 4 and words[-1].word in ("policy", "rule", "plan", "convention", "decision")
    return len(words) <= 2 and words[-1].word in WORDS["heading"] | WORDS["correcting"]


def _describes_speaker(segment: Clause) -> bool:
    """As in "As a nurse, ..."."""
    return len(segment.tokens) > 2 and segment.tokens[0].word == "as" and segment.tokens[1].word in ("a", "an")


def _opened(waiting: list[Clause], clause: Clause) -> Clause:
    """Give a clause the verbless words before it: more of its subject, a limiting phrase, or only their cues."""
    if not waiting:
        return clause
    clause.cues |= _cues([segment for segment in waiting if _is_aside(segment)])
    kept = [segment for segment in waiting if not _is_aside(segment) and not _describes_speaker(segment)]
    words = [token for segment in kept for token in segment.joint + segment.tokens][len(kept[0].joint) if kept else 0 :]
    in_subject = (
        clause.joined_by(("and", "&", "or"))
        or not clause.joint
        or (clause.verb == 0 and clause.tokens[0].form != "base")
    )
    if (
        words
        and in_subject
        and words[0].tag not in ("preposition", *MODIFIER)
        and clause.verb is not None
        and not (clause.joined_by((",",)) and clause.verb)
    ):
        return _with_subject(words, clause, kept[0].joint)
    if words and words[0].word in WORDS["starting"]:
        words[0].word, words[0].tag = "as of", "preposition"
    clause.lead = words
    clause.joint = waiting[0].joint + clause.joint
    return clause


def _with_subject(words: list[Token], clause: Clause, joint: list[Token]) -> Clause:
    tokens = words + clause.joint + clause.tokens
    verb = len(words) + len(clause.joint) + (clause.verb or 0)
    if not clause.joint:
        # The verb found was that of a relative clause: "the book I read is long".
        later = (at for at in range(verb + 2, len(tokens)) if tokens[at].tag == "be")
        verb = next(later, verb + 1 if verb + 1 < len(tokens) and tokens[verb + 1].word in ("is", "are") else verb)
    return Clause(joint, tokens, verb, cues=clause.cues)


def _verbless(waiting: list[Clause]) -> list[Clause]:
    kept = [segment for segment in waiting if not _is_aside(segment)]
    if not kept:
        return []
    tokens = [token for segment in kept for token in segment.joint + segment.tokens][len(kept[0].joint) :]
    return [Clause(kept[0].joint, tokens, cues=_cues([segment for segment in waiting if _is_aside(segment)]))]


def _cues(asides: list[Clause]) -> set[str]:
    words = [token.word for segment in asides for token in segment.tokens]
    return {CUES[word] for word in words if word in CUES} | {"change" for word in words if word in WORDS["correcting"]}
