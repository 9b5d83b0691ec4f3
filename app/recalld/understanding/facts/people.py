"""Spells out who "he" or "she" is."""

import re

from recalld.text.terms import STOP_WORDS
from recalld.understanding.facts.fact import pattern

_WOMEN = r"wife|girlfriend|gf|fianc[eé]e|daughter|(?:grand)?mother|mom|mum|grandma|sister|aunt|niece"
_MEN = r"husband|boyfriend|bf|fianc[eé]|son|(?:grand)?father|dad|grandpa|brother|uncle|nephew"
RELATIVES = (
    rf"(?:{_WOMEN}|{_MEN}|spouse|partner|kid|child|baby|cousin|friend|boss|manager|colleague|co-?worker|roommate"
    r"|neighbou?r|doctor|therapist|dog|cat|pup(?:py)?|kitten)"
)
_PRONOUN = pattern(r"\b(?:(?P<woman>she|her)|he|him|his)(?:\b|(?<=he)(?=s\b))")
_WOMAN, _MAN = pattern(rf"\b(?:{_WOMEN})\b"), pattern(rf"\b(?:{_MEN})\b")
_NAME = r"[A-Z][^\W\d_]+(?:[ -][A-Z][^\W\d_]+){0,2}"
_PERSON = re.compile(
    rf"\b(?i:(?:my|(?P<ours>our)|(?:have|got|adopted) an?) (?P<relative>(?:\w+ )??{RELATIVES}))\b"
    rf"(?:(?:,|(?:['’]s name)?(?: is)?(?: called| named)?)? {_NAME})?"
    rf"|(?P<place>\b(?i:in|at|on|to|from|the|near|visited) |[\"“'*])?{_NAME}"
)
_OPENS_WITH_NAME = re.compile(r"(?!We |They |It |That |This |You )[A-Z][a-z]+ (?:\w+ed|got|is|was|has|[a-z]+s) ")
_IS = pattern(r"^'?s\b(?! (?:\w+ly |just |always |never )?(?:been|got|had|\w+e[dn])\b)|^s\b")
_NO_NOUN_FOLLOWS = pattern(r"(?:yesterday|today|last|next|lately|recently|anymore|every|\w+ \w+ ago)\b|\W|$")


def with_person_named(remark: str, before: str, previous: str, own_last: str) -> str | None:
    """None unless the nearest text that names anybody names one person who fits."""
    pronoun = _PRONOUN.search(remark)
    if pronoun is None or _people(remark[: pronoun.start()]) or _OPENS_WITH_NAME.match(remark, 0, pronoun.start()):
        return remark
    people = _people(before) or _full_names(previous) or (set() if _people(previous) else _people(own_last))
    fitting = {person for person in people if not (_MAN if pronoun["woman"] else _WOMAN).search(person)}
    if len(fitting) != 1 or fitting & _people(remark):
        return None
    rest = _IS.sub(" is", remark[pronoun.end() :], count=1)
    return remark[: pronoun.start()] + _in_place_of(pronoun, fitting.pop()) + rest


def _people(text: str) -> set[str]:
    found = set()
    for match in _PERSON.finditer(text):
        if match["relative"]:
            found.add(f"{'our' if match['ours'] else 'my'} {match['relative'].lower()}")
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
