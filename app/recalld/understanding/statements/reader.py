"""Reads a text sentence by sentence, carrying subjects and moods from one clause to the next."""

import re
from collections.abc import Iterator
from functools import lru_cache
from itertools import pairwise

from recalld.domain.records import Span
from recalld.text.sentences import sentence_spans
from recalld.understanding.statements.clauses import split_clauses
from recalld.understanding.statements.lexicon import VERBS
from recalld.understanding.statements.meaning import fragment, parse, statements_of
from recalld.understanding.statements.measures import mark_measures
from recalld.understanding.statements.parts import ClauseParts
from recalld.understanding.statements.segments import GOVERNING, Clause
from recalld.understanding.statements.statement import Statement
from recalld.understanding.statements.subjects import Subject
from recalld.understanding.statements.tokens import AUXILIARY, MODIFIER, OPEN, is_english, tokenize

_LONGEST_CACHED = 500
_LONGEST_SENTENCE = 400
_GOVERNING = (("supposing", "supposition"), ("reporting", "reported"), ("knowing", ""))
# The sentence splitter reads on where a small letter follows.
_STOP_IN_CHAT = re.compile(r"[!?] (?=(?:i|im|ive|my|we|our|do|what|how)\b)")
_SUPPOSING = ("if", "unless", "what if", "as if", "whether", "in case", "even if")


def read_statements(text: str, speaker: str | None = None) -> list[Statement]:
    """In the order of the text. What cannot be read comes back as a statement with the cue "fragment"."""
    return list((_read_short if len(text) <= _LONGEST_CACHED else _read_long)(text, speaker))


def _whole(text: str, speaker: str | None) -> tuple[Statement, ...]:
    return tuple(_read(text, speaker))


_read_short = lru_cache(maxsize=512)(_whole)
# One long message is searched for the facts of many memories in a row.
_read_long = lru_cache(maxsize=2)(_whole)


def _read(text: str, speaker: str | None) -> Iterator[Statement]:
    skipped = len(speaker) + 1 if speaker and text.startswith(f"{speaker}:") else 0
    earlier: Subject | None = None
    for start, end in _sentences(text):
        tokens = tokenize(text, (max(start, skipped), end))
        if tokens and (len(tokens) > _LONGEST_SENTENCE or not is_english(tokens)):
            yield fragment(Clause([], tokens), text)
            continue
        value = None
        for clause, parts in _parsed(split_clauses(tokens), speaker, earlier, bool(tokens) and tokens[-1].word == "?"):
            if parts is None:
                mark_measures(clause.tokens)
                yield fragment(clause, text)
                continue
            statements = statements_of(clause, parts, text, value)
            value = next((each for each in statements[0].phrases[:1] if each.terms), value)
            earlier = _antecedent(parts, statements[0]) or earlier
            yield from statements


def _sentences(text: str) -> Iterator[Span]:
    # Sentence splitting cannot encode a lone surrogate; the stand-in keeps the offsets.
    for start, end in sentence_spans(text.encode(errors="replace").decode()):
        yield from pairwise([start, *(stop.end() for stop in _STOP_IN_CHAT.finditer(text, start, end)), end])


def _parsed(
    clauses: list[Clause], speaker: str | None, earlier: Subject | None, asked: bool
) -> Iterator[tuple[Clause, ClauseParts | None]]:
    shared: Subject | None = None
    mood: set[str] = set()
    for at, clause in enumerate(clauses):
        is_run_on = (
            not clause.joint and clause.tokens[0].word == "i" and clauses[at - 1].tokens[-1].verb not in GOVERNING
        )
        ends_question = "question" in mood and (is_run_on or clause.joined_by((",",)))
        if ends_question or clause.joined_by(("but", ";", "because", "since", "although")):
            mood = set()
        if clause.joined_by(_SUPPOSING):
            mood = mood | {"supposition"}
        if _is_question(clause, asked and at == len(clauses) - 1 and not clause.joined_by(("because", "since")), asked):
            mood = mood | {"question"}
        clause.cues |= mood
        parts = parse(clause, speaker, shared, shared if shared and not shared.is_speaker else earlier)
        if parts is not None:
            following = clauses[at + 1] if at + 1 < len(clauses) else None
            if following and (cue := _introduced_mood(parts, following)) is not None:
                following.cues |= (
                    {"hedge"} if parts.predicate.verb in ("think", "guess", "believe") and not mood else set()
                )
                cue = "ended" if "ended" in parts.predicate.cues and parts.predicate.verb == "think" else cue
                mood = mood | {cue} - {""} | parts.predicate.cues & {"supposition", "question"}
                following.cues |= parts.predicate.cues & {"change", "replacement"}
                continue
            shared = parts.subject
            if (
                parts.predicate.cues & {"wish", "supposition"}
                and following
                and following.verb == 0
                and following.joined_by(("and", "or"))
            ):
                following.cues |= parts.predicate.cues & {"wish", "supposition"}
        yield clause, parts


def _is_question(clause: Clause, closes_question: bool, asked: bool) -> bool:
    words = [token for token in clause.tokens[:5] if token.tag not in MODIFIER]
    if not words:
        return closes_question
    inverted = (
        words[0].tag in AUXILIARY
        and len(words) > 1
        and (words[1].tag == "pronoun" or (asked and not clause.joined_by(("and",))))
    )
    return (
        closes_question
        or ((inverted and words[1].word != "it") or (inverted and asked))
        or (words[0].tag == "question" and words[0].word != "which" and (asked or not clause.joint))
    )


def _introduced_mood(parts: ClauseParts, following: Clause) -> str | None:
    """For a clause that only introduces the next, as "I think" does, the cue that it gives it."""
    predicate = parts.predicate
    is_open = not following.joint or following.joined_by(("that", "whether", "if", ":"))
    if not is_open or any(
        token.tag in OPEN and token.word not in ("glad", "sure", "happy", "sorry") for token in predicate.rest
    ):
        return None
    cue = next(
        (cue for name, cue in _GOVERNING if predicate.verb in VERBS[name]), "" if predicate.verb == "be" else None
    )
    return "supposition" if cue == "" and predicate.negated and predicate.verb != "forget" else cue


def _antecedent(parts: ClauseParts, statement: Statement) -> Subject | None:
    subject = parts.subject
    return (
        None
        if subject.is_speaker or not subject.terms or statement.subject in ("it", "that", "this", "there")
        else subject
    )
