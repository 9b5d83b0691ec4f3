"""Groups a message's pieces into remarks: a piece that stands alone, with those after it that complete it."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace

from recalld.domain.records import Span
from recalld.text.sentences import sentence_spans
from recalld.understanding.facts.commands import asks_to_forget, remembered_from
from recalld.understanding.facts.fact import pattern
from recalld.understanding.facts.pieces import GIVES_REASON, Piece, pieces
from recalld.understanding.facts.references import stands_alone

_OPENS_WITH_PRONOUN = pattern(
    r"(?:(?:lately|now|then),? )?(?:(?:it|its|he|she|they|his|her|their|which|that|these|those)\b"
    r"|this(?:'s| is| was| has| will| one)\b)"
)
_SOMEBODY = pattern(r"\b(?:he|him|his|she|her)\b")
_NAME_OR_NUMBER = re.compile(r"\d|(?<=\w )(?!I\b)[A-Z]")
_ATTITUDE = pattern(
    r"\bI\b.{0,25}\b(?:lov|lik|hat|dislik|enjoy|prefer|can't stand|quit|stopp|sold|gave)|anymore|no longer|not my\b"
    r"|favou?rite"
)
_TAKES_BACK = pattern(r"n't\b|\b(?:not|never|no longer|quit|stopped|sold|gave)\b")
_ELLIPTIC = pattern(
    r"(?:now )?I (?:\w+ly )?(?:quit|stopped|gave up|(?:do|did|have|ca)n't|do|did|am|have)(?:$| (?:in \d|last|anymore"
    r"|now|yet))"
)
_GIVES_PARTICULAR = pattern(
    r"(?:it|they)(?:'s|'re| is| are| was| were) (?:called|named|with|at|on|in|from|by|due)\b"
    r"|it (?!was|has|sounds|seems|looks|feels)\w{2,}s\b"
    r"|I(?:'ve)? (?:\w+ ){1,2}(?:it|them) (?:for|since|at|on|in|from)\b"
)
_PERSON = pattern(r"(?:s?he|his|her)\b")
_QUESTION = pattern(
    r"(?:what|how|why|who|where|which|any|when (?:is|are|do|does|did|should|can|will)"
    r"|(?:can|could|would|will|do|does|did|is|are|was|were|have|has|should) (?:you|I|we|it|there|they|that|this|the"
    r"|my))\b"
)
_OWN = pattern(r"(?:I|we|my|our)\b")
_LONGEST_REMARK = 320


@dataclass(frozen=True, slots=True, kw_only=True)
class Remark:
    span: Span
    head: Span
    """The first piece."""
    turns: bool = False
    """A later piece may take some of the first back."""
    asks: bool = False
    ordered: bool = False
    """It follows "remember that"."""


def remarks(text: str) -> list[Remark]:
    found: list[Remark] = []
    for sentence in sentence_spans(text):
        new = _in_sentence(text, sentence)
        if found and new and _goes_on(text, found[-1], new[0]):
            found[-1] = replace(found[-1], span=(found[-1].span[0], new.pop(0).span[1]))
        found += new
    return found


def _goes_on(text: str, last: Remark, following: Remark) -> bool:
    """Whether the next sentence gives a particular of the thing just named: "I have an exam. It's in room 4"."""
    words, gap = text[slice(*following.span)], text[last.span[1] : following.span[0]]
    if last.asks or following.asks or gap.strip(" ") not in (".", "!") or last.span != last.head:
        return False
    fits = following.span[1] - last.span[0] <= _LONGEST_REMARK and not _leans_back(text[slice(*last.span)])
    return fits and _GIVES_PARTICULAR.match(words) is not None and has_name_or_number(words)


def _leans_back(remark: str) -> bool:
    """Whether it opens with a pronoun for something said before."""
    return _OPENS_WITH_PRONOUN.match(remark) is not None


def has_name_or_number(remark: str) -> bool:
    return _NAME_OR_NUMBER.search(remark) is not None


def _in_sentence(text: str, sentence: Span) -> list[Remark]:
    found: list[Remark] = []
    open_to_more = False
    for piece, remark in _classified(text, sentence):
        words = text[piece.span[0] : piece.span[1]]
        if open_to_more and not remark.asks and _completes(words, piece.joint):
            open_to_more = piece.span[1] - found[-1].span[0] <= _LONGEST_REMARK or remark.ordered
            if open_to_more:
                turns = found[-1].turns or piece.joint == "but" or _TAKES_BACK.search(words) is not None
                found[-1] = replace(found[-1], span=(found[-1].span[0], piece.span[1]), turns=turns)
        else:
            found.append(remark)
            open_to_more = not remark.asks and not _leans_back(words)
    return found


def _classified(text: str, sentence: Span) -> Iterator[tuple[Piece, Remark]]:
    start, end = sentence
    if asks_to_forget(text[start:end]):
        return
    order = remembered_from(text[start:end])
    parts = pieces(text, (start + (order or 0), end - (order is not None and text[end - 1] == "?")))
    asking = False
    for piece in parts:
        words = text[piece.span[0] : piece.span[1]]
        if piece.joint in GIVES_REASON and _OWN.match(words):
            span = (piece.span[0], piece.span[1] - words.endswith("?"))
            yield Piece(span, piece.joint), Remark(span=span, head=span, ordered=order is not None)
            continue
        asks = words.endswith("?") or (text[end - 1] == "?" and (asking or _QUESTION.match(words) is not None))
        asking = asks and not words.endswith("?")
        yield piece, Remark(span=piece.span, head=piece.span, asks=asks, ordered=order is not None and not asks)


def _completes(piece: str, joint: str) -> bool:
    """Whether it refers to the piece before and adds to it or takes some of it back, rather than commenting."""
    refers = (
        _leans_back(piece) or not stands_alone(piece) or (_SOMEBODY.search(piece) and not has_name_or_number(piece))
    )
    adds = joint == "but" or has_name_or_number(piece) or _ATTITUDE.search(piece) or _PERSON.match(piece)
    return bool(refers and adds) or _ELLIPTIC.match(piece) is not None
