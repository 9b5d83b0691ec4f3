"""Puts a period into words that fit where the relative expression stood."""

from datetime import date

from recalld.domain.records import Span
from recalld.text.dates.days import Days
from recalld.text.dates.grammar import MONTH_NAMES, pattern

_PREPOSITION_BEFORE = pattern(
    r"\b(?:on|in|at|of|for|by|from|to|since|until|till|before|after|during|over|within|through|about|than|early|late) $"
)
_IS_THE_SUBJECT = pattern(r" (?:is|was|will be)\b|['’]s\b")
_POSSESSIVE = pattern(r"['’]s\b(?! (?:a|an|the|my|our|been|going|not)\b)")
_PART_OF_DAY = pattern(r" (morning|afternoon|evening)\b")
_SENTENCE_START = pattern(r"(?:^|[.!?] |\n)$")
_REACH = 12


def reworded(text: str, span: Span, days: Days) -> tuple[str, int]:
    """Return the words for a period, and the end of what they replace: a following "'s" or "morning" is worked in."""
    start, end = span
    before = text[max(start - _REACH, 0) : start]
    preposition, words = _name(days)
    if possessive := _POSSESSIVE.match(text, end):
        words, end = f"the {words.removeprefix('the ')}", possessive.end()
    else:
        if days.shape == "day" and (part := _PART_OF_DAY.match(text, end)):
            words, end = f"the {part[1]} of {words}", part.end()
        if not (_PREPOSITION_BEFORE.search(before) or _IS_THE_SUBJECT.match(text, end)):
            words = f"{preposition} {words}"
    starts_a_sentence = text[start].isupper() and _SENTENCE_START.search(before)
    return words[0].upper() + words[1:] if starts_a_sentence else words, end


def _name(days: Days) -> tuple[str, str]:
    match days.shape:
        case "day":
            return "on", _day(days.first)
        case "week":
            return "in", f"the week of {_day(days.first)}"
        case "weekend":
            return "on", f"the weekend of {_day(days.first)}"
        case "month":
            return "in", _month(days.first)
        case "months":
            return "in", f"the period from {_month(days.first)} to {_month(days.last)}"
        case "year":
            return "in", str(days.first.year)
        case "range":
            return "in", f"the period from {_day(days.first)} to {_day(days.last)}"
        case "around":
            return "around", _middle(days)


def _middle(days: Days) -> str:
    """Name the middle of the period, no more exactly than the speaker did."""
    length = days.after - days.first
    middle = days.first + length // 2
    return _day(middle) if length.days < 40 else _month(middle) if length.days < 400 else str(middle.year)


def _day(day: date) -> str:
    return f"{day.day} {_month(day)}"


def _month(day: date) -> str:
    return f"{MONTH_NAMES[day.month - 1]} {day.year}"
