"""Dates in English text, relative dates in ten other languages and numeric dates in any, as of the time of speaking."""

import re
from collections.abc import Iterator
from datetime import UTC, datetime, time

from recalld.domain.records import Span
from recalld.text.dates import absolute, other_languages, relative
from recalld.text.dates.days import Days
from recalld.text.dates.grammar import DateMatch, Rule, pattern
from recalld.text.dates.naming import reworded
from recalld.text.dates.period import DatePeriod

__all__ = ["DatePeriod", "find_periods", "has_time_expression", "with_absolute_dates"]

_RULES = absolute.RULES + relative.RULES
_TRIGGERS = frozenset().union(*(rule.triggers for rule in _RULES))
_TOKEN = re.compile(r"[a-z]+|[0-9]")
_ANY_LEAP_YEAR = datetime(2024, 7, 1, tzinfo=UTC)
_VAGUE_TIME = pattern(
    r"\b(?:recently|lately|ago|a while back|years old|\d{1,2}(?::\d\d)? ?[ap]m"
    r"|(?:for|since) (?:\w{1,12} ){0,3}(?:day|week|month|year)s?)\b"
)
_VAGUE_TRIGGERS = frozenset({"recently", "lately", "while"}) | _TRIGGERS


def find_periods(text: str, now: datetime) -> list[DatePeriod]:
    """Return the periods that the text names, in order. An ambiguous 01/02/2024 gives two with one span."""
    zone = now.tzinfo or UTC
    return [
        DatePeriod(
            span, datetime.combine(days.first, time(), zone), datetime.combine(days.after, time(), zone), rule.relative
        )
        for span, rule, readings in _expressions(text, now)
        for days in readings
    ]


def has_time_expression(text: str) -> bool:
    """Whether the text says when, be it by a date, a duration or a word such as "recently"."""
    if _VAGUE_TRIGGERS.isdisjoint(_tokens(text)):
        return any(other_languages.matches(text))
    return bool(_VAGUE_TIME.search(text)) or any(_expressions(text, _ANY_LEAP_YEAR))


def with_absolute_dates(text: str, now: datetime) -> str:
    """Return the text with "tomorrow" and its like turned into dates, so that it can be read at any later time."""
    pieces, done = [], 0
    for span, rule, readings in _expressions(text, now):
        if rule.relative:
            write = reworded if rule in relative.RULES else other_languages.with_iso_date
            words, end = write(text, span, readings[0])
            pieces += [text[done : span[0]], words]
            done = end
    return "".join(pieces) + text[done:]


def _expressions(text: str, now: datetime) -> Iterator[tuple[Span, Rule, list[Days]]]:
    """Yield each date expression with its readings. Where they overlap, the first wins, and then the longest."""
    done = 0
    for rule, match in sorted(_matches(text), key=lambda found: (found[1].start(), -found[1].end())):
        if match.start() >= done and (readings := _readings(rule, DateMatch(match, now.date()))):
            done = match.end()
            yield match.span(), rule, readings


def _matches(text: str) -> list[tuple[Rule, re.Match[str]]]:
    present = _TRIGGERS.intersection(_tokens(text))
    rules = [rule for rule in _RULES if not present.isdisjoint(rule.triggers)] if present else []
    english = [(rule, match) for rule in rules for match in rule.pattern.finditer(text)]
    return [*english, *other_languages.matches(text)]


def _readings(rule: Rule, mention: DateMatch) -> list[Days]:
    try:
        return rule.read(mention)
    except (ValueError, OverflowError):  # 31 February, or a day outside the calendar's years
        return []


def _tokens(text: str) -> list[str]:
    return _TOKEN.findall(text.lower())
