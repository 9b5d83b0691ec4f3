"""Gives a remark its final form: its type, its dates, when it lapses, and whose it is."""

import re
from collections.abc import Sequence
from datetime import datetime

from recalld.language.dates import find_periods, with_absolute_dates
from recalld.language.facts.fact import FactType, Turn, pattern
from recalld.language.facts.references import RELATIVES
from recalld.language.statements import GROUP, SPEAKER, Statement

_FILLER = pattern(r"(?<=\w) (?:actually|honestly|definitely)\b(?= \w)|,? (?:by the way|btw|you know|lol|haha|thanks)$")
_POLITENESS = pattern(r"^(?:please|pls),? (?:also )?")
_SAFETY_ATTRIBUTES = frozenset({"allergy", "medication"})
_SAFETY = pattern(r"\b(?:allerg(?:ic|y|ies)|anaphyla\w+|epi-?pen|c(?:o)?eliac|intoleran(?:t|ce))\b")
_DECISION = pattern(
    r"\b(?:decided|agreed|chose|settled on|(?:going|go|went) with)\b|^(?:let's|add|remove|update|change|revert)\b"
)
_GOAL = pattern(r"\b(?:goal|dream|aim(?:ing)?|wants? to|wanted to|hop(?:e|ing) to|trying to|saving for|training for)\b")
_PREFERENCE = pattern(
    r"\b(?:(?:I|to|really|n't|not|also|still) (?:like|love)|likes|loves|prefer\w*|enjoy\w*|hates?|dislikes?|adores?"
    r"|favou?rites?|fan of|can't stand|(?:'m|am|been|really) into|vegan|vegetarian)\b"
)
_RELATIONSHIP = pattern(rf"\b(?:my|our|have an?|have \w+) (?:\w+ )?{RELATIVES}s?\b|\b(?:married|engaged|divorced)\b")
_RULE = pattern(r"\b(?:must|always|never|requires?|convention|policy)\b")
_OUTLASTS_ITS_DATE = pattern(
    r"\b(?:birthday is|anniversary is|born|since|starting|start(?:s|ed)?|from now|as of|every|each|turn(?:s|ing)? \d)\b"
)


def type_of(text: str, statements: Sequence[Statement], *, lapses: bool) -> FactType:
    if any("instruction" in each.cues and each.subject not in (SPEAKER, GROUP) for each in statements):
        return "instruction"
    if any(_guards_safety(each, text) for each in statements):
        return "safety"
    if lapses or any(each.tense == "future" for each in statements[:1]):
        return "plan"
    worded: list[tuple[re.Pattern[str], FactType]] = [
        (_DECISION, "decision"),
        (_GOAL, "goal"),
        (_PREFERENCE, "preference"),
    ]
    if found := next((name for form, name in worded if form.search(text)), None):
        return found
    return _type_by_subject(text, statements[0]) if statements else "fact"


def lapse_of(text: str, statements: Sequence[Statement], turn: Turn) -> datetime | None:
    """The end of the last day that a passing fact names."""
    if turn.narrative or _OUTLASTS_ITS_DATE.search(text) or any(map(_stays_true, statements[:1])):
        return None
    end = max((period.end for period in find_periods(text, turn.time)), default=turn.time)
    return end if end > turn.time else None


def dated(text: str, turn: Turn) -> str:
    return text if turn.narrative else with_absolute_dates(text, turn.time)


def as_sentence(text: str, speaker: str | None) -> str:
    text = _POLITENESS.sub("", _FILLER.sub("", " ".join(text.split())))
    first = text.partition(" ")[0]
    text = text[0].upper() + text[1:] if first.replace("'", "").replace("’", "").isalpha() and first.islower() else text
    text = text if text.rstrip("\"'”").endswith((".", "!", "?", "。")) else f"{text}."
    return f"{speaker}: {text}" if speaker else text


def _guards_safety(statement: Statement, text: str) -> bool:
    named = statement.attribute in _SAFETY_ATTRIBUTES or _SAFETY.search(text[slice(*statement.span)])
    own = statement.subject == SPEAKER or statement.subject.startswith(("my ", "our "))
    return bool(named) and own and statement.asserted and not statement.negated


def _stays_true(statement: Statement) -> bool:
    return statement.tense == "past" or (
        bool(statement.cues & {"change", "ended"}) and "temporary" not in statement.cues
    )


def _type_by_subject(text: str, statement: Statement) -> FactType:
    if "happening" in statement.cues and "change" not in statement.cues:
        return "happening"
    if _RELATIONSHIP.search(text):
        return "relationship"
    shared = statement.subject == GROUP or statement.subject.startswith("our ")
    return "convention" if shared or (statement.subject != SPEAKER and _RULE.search(text)) else "fact"
