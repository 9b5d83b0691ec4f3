"""Makes a remark readable without the chat around it, or finds that it cannot be."""

import re
from collections.abc import Sequence

from recalld.language.facts.fact import pattern
from recalld.language.terms import STOP_WORDS

RELATIVES = (
    r"(?:wife|husband|spouse|partner|(?:girl|boy)friend|fianc[eé]e?|son|daughter|kid|child|baby|(?:grand)?(?:mother"
    r"|father)"
    r"|mom|mum|dad|grandma|grandpa|sister|brother|aunt|uncle|cousin|niece|nephew|friend|boss|manager|colleague"
    r"|co-?worker"
    r"|roommate|neighbou?r|doctor|therapist|dog|cat|pup(?:py)?|kitten)"
)
FIRST_PERSON = pattern(r"\b(?:I|im|ive|me|my|we|us|our)\b")
_PERSONAL = pattern(r"\b(?:he|she|him|his|her)\b")
_IMPERSONAL = pattern(
    r"^(?:which|that|there)\b|^this(?:'s| is| was| has| will)\b|\b(?:this|that) one\b"
    r"|\b(?:from|of|in|on|for|about|with|into|at|like) that\b|\bthe one\b|"
    r"\b(?:it(?! (?:when|if) you)|its|them|they|their|'em)\b|\b(?:these|those|the (?:former|latter|same|other one))\b"
    r"|\b(?:that|this|there|here|one|some|more|any|both|a few)"
    r"(?=$|,| (?:too|a lot|now|anymore|again|for|with|in|on|out|up|last|next|as|to|at|recently|yesterday|before|from"
    r"|and)\b)"
)
# The last is a sentence that was cut at an abbreviation.
_POINTS_ELSEWHERE = pattern(
    r"\b(?:that (?:time|age|day|night|place)|this (?:topic|subject|pic|photo|picture)|like that|in one$|(?:mr|mrs|ms"
    r"|dr|st)$)(?!\w)"
)
_NAMES_SOMETHING = re.compile(r"(?i:\b(?:an?|the|my|our|and|but|because) |[,;\"“])|\s(?!I\b)[A-Z0-9]")
_SEVERAL = re.compile(r"\w{2}[^\W'’is]s\b|\w{3}ies\b|\b(?:people|children|family|team)\b|\s(?!I\b)[A-Z]")
_NAME = r"[A-Z][^\W\d_]+(?:[ -][A-Z][^\W\d_]+){0,2}"
_PERSON = re.compile(
    rf"\b(?i:my (?:\w+ )?{RELATIVES})\b(?:(?:,|(?:['’]s name)? is(?: called| named)?)? {_NAME})?"
    rf"|(?P<place>\b(?i:in|at|on|to|from|the|near|visited) |[\"“'*])?{_NAME}"
)
_RELATIVE = pattern(rf"my (?:\w+ )??{RELATIVES}\b")
_NO_NOUN_FOLLOWS = pattern(r"(?:yesterday|today|last|next|lately|recently|anymore|every|\w+ \w+ ago)\b|\W|$")
WORK = r"(?:meeting notes|(?:project )?proposal|project|meeting|e-?mail|(?:blog )?post|report|presentation)"
_WORK_AT_HAND = pattern(rf"\b(?:the|this|that|an?|my|our|your) (?:new |social media )?(?P<work>{WORK})\b")
_ANY_WORK = pattern(rf"\b{WORK}\b")
_PART_OF_WORK = pattern(
    r"^(?:the|(?:(?:please|also|let's|I(?: also)? (?:need|want|'d like) to|I'd like to) )*"
    rf"(?:add|remove|update|change|include|revert) (?!my ))\b|^(?:please |also )*(?:add|remove) |\bthis {WORK}\b"
)
_TITLED = pattern(
    rf"\b(?P<work>{WORK}),? (?:(?:is |was )?(?:titled|called|named)|for|title is|is),?:? "
    r"(?:[\"“]|')(?P<title>[^\"“”\n]{3,240}?)(?:[\"”]|')(?!\w)"
)
_REACH = 400


def self_contained(remark: str, before: str, previous: str, own_turn: str = "") -> str | None:
    """The remark with "he" or "she" spelled out; None if it points at something that it does not name."""
    person = _PERSONAL.search(remark)
    if person and not _people(remark[: person.start()]):
        people = _people(before[-_REACH:]) or _full_names(previous[-_REACH:])
        if not people and not _people(previous[-_REACH:]):
            people = _people(own_turn[-_REACH:])
        if len(people) != 1 or people & _people(remark):
            return None
        remark = remark[: person.start()] + _in_place_of(person, people.pop()) + remark[person.end() :]
    thing = _IMPERSONAL.search(remark)
    antecedent = _SEVERAL if thing and thing[0].lower() in ("they", "them", "their") else _NAMES_SOMETHING
    dangling = thing and not antecedent.search(remark[: thing.start()])
    return None if dangling or _POINTS_ELSEWHERE.search(remark) else remark


def with_work_named(remark: str, earlier: Sequence[str]) -> str:
    """A budget or an agenda says of what only when the document or meeting under discussion is added."""
    if not _PART_OF_WORK.search(remark) or _TITLED.search(remark):
        return remark
    recent = [text[-_REACH:] for text in reversed(earlier)]
    if titled := next(filter(None, map(_TITLED.search, recent)), None):
        return f'{remark} ({titled["work"].lower()} "{titled["title"].rstrip(".,")}")'
    work = None if _ANY_WORK.search(remark) else next(filter(None, map(_WORK_AT_HAND.search, recent)), None)
    return f"{remark} ({work['work'].lower()})" if work else remark


def _people(text: str) -> set[str]:
    found = set()
    for match in _PERSON.finditer(text):
        if relative := _RELATIVE.match(match[0]):
            found.add(relative[0].lower())
        elif not match["place"] and _is_surely_a_name(match):
            found.add(match[0])
    return {name for name in found if not any(name != other and name in other.split() for other in found)}


def _full_names(text: str) -> set[str]:
    """In another speaker's turn, "my sister" is not this speaker's, and a first name is mostly the listener's."""
    return {person for person in _people(text) if " " in person and person[0].isupper()}


def _is_surely_a_name(match: re.Match[str]) -> bool:
    """A capital says nothing at the start of a sentence, and a name after a comma is mostly the listener's."""
    lead = match.string[: match.start()].rstrip()
    if match[0].split()[0].lower() in STOP_WORDS or re.match(r"(?:Hey|Hi|Thanks|Yeah|Wow|Oh)\b", match[0]):
        return False
    return " " in match[0] or (lead != "" and lead[-1] not in ".!?:,")


def _in_place_of(pronoun: re.Match[str], person: str) -> str:
    rest = pronoun.string[pronoun.end() :].lstrip()
    before_noun = not _NO_NOUN_FOLLOWS.match(rest) and rest.split()[0].lower() not in STOP_WORDS
    return f"{person}'s" if pronoun[0].lower() == "his" or (pronoun[0].lower() == "her" and before_noun) else person
