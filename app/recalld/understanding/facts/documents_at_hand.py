"""The document or meeting that a chat is working on, without which a budget or an agenda does not say of what."""

from collections.abc import Sequence
from itertools import pairwise

from recalld.understanding.facts.fact import REACH, pattern

WORK = r"(?:meeting notes|(?:project )?proposal|project|meeting|e-?mail|(?:blog )?post|report|presentation)"

_IN_THE_MAKING = pattern(
    r"\b(?:draft|writ|creat|updat|prepar|organi[sz]|structur|captur|record|edit|add|help|modif|sav|log)\w* "
    r"(?:[\w']+ ){0,5}?"
    rf"(?:the|this|that|an?|my|our|your) (?:new |social media )?(?P<work>{WORK})\b"
)
_PART_OF_WORK = pattern(
    r"^(?:the|(?:(?:please|also|let's|I(?: also)? (?:need|want|'d like) to|I'd like to) )*"
    rf"(?:add|remove|update|change|include|revert) (?!my ))\b|^(?:please |also )*(?:add|remove) |\bthis {WORK}\b"
)
_TITLED = pattern(
    rf"\b(?P<work>{WORK}),? (?:(?:is |was )?(?:titled|called|named)|for|title is|is),?:? "
    r"(?:[\"“]|')(?P<title>[^\"“”\n]{3,240}?)(?:[\"”]|')(?!\w)"
)
_ASKS_NAME = pattern(r"\b(?:title|purpose|subject|topic|is about|was about)\b[^?]*\?$")
_GIVES_NAME = pattern(
    rf"(?![^.]*(?:\byour?\b|\?))"
    rf"(?:[^.]{{0,50}}?(?:\b(?:is|was|be|an? {WORK})|'s):? )?(?:\w+ly )?(?:(?:titled|called):? )?"
    r"[\"“]?(?P<name>[^,.\"”\n]{6,100})(?<=\w{4})(?<!their)(?<!with)\b(?![-'])"
)


def work_at_hand(earlier: Sequence[str]) -> str:
    """The document or meeting under discussion, by its title or purpose if it has been given one."""
    recent = [text[-REACH:] for text in reversed(earlier)]
    if titled := next(filter(None, map(_TITLED.search, recent)), None):
        return f'{titled["work"].lower()} "{titled["title"].rstrip(".,")}"'
    if not (work := next(filter(None, map(_IN_THE_MAKING.search, recent)), None)):
        return ""
    names = (_GIVES_NAME.match(answer) for asked, answer in pairwise(earlier) if _ASKS_NAME.search(asked[-REACH:]))
    named = next(filter(None, names), None)
    return f"{work['work'].lower()}: {named['name']}" if named else work["work"].lower()


def is_part_of_work(remark: str) -> bool:
    return _PART_OF_WORK.search(remark) is not None


def names_work(remark: str, work: str) -> bool:
    """Whether the remark says as much as `work` would add."""
    return bool(_TITLED.search(remark)) or work.rpartition(": ")[2].lower() in remark.lower()
