"""Relative dates in languages other than English: "mañana", "vor drei Tagen", "下周"."""

import re
from collections.abc import Iterator
from datetime import date, timedelta
from functools import cache, partial

from recalld.text.dates import days
from recalld.text.dates.days import Days
from recalld.text.dates.grammar import DateMatch, Rule
from recalld.text.dates.phrases import LANGUAGES, UNSPACED, Phrasebook, folded, key_of, phrases_of
from recalld.text.language import language_of

_UNITS = {"day": days.day, "week": days.week, "weekend": days.weekend, "month": days.month, "year": days.year}
_MID_SENTENCE = re.compile(r"\w $")


def matches(text: str) -> Iterator[tuple[Rule, re.Match[str]]]:
    """Yield the phrases of the text's own language only, since "hier" is a day in French and a place in German."""
    if (language := language_of(text)) not in LANGUAGES:
        return
    relative, written = _rules(language)
    for match in relative.pattern.finditer(folded(text)):
        start = match.start()
        # "Der Morgen" is a noun, and "Diario Hoy" a name.
        is_noun = text[start : start + 2].istitle() and _MID_SENTENCE.search(text[max(start - 2, 0) : start])
        if (match["phrase"] or match["count"]) and not is_noun:
            yield written if match["written"] else relative, match


def with_iso_date(text: str, span: tuple[int, int], period: Days) -> tuple[str, int]:
    """Return the phrase with its date in brackets, which suits any grammar, and the phrase's end."""
    first, words = period.first.isoformat(), text[slice(*span)]
    by_shape = {"day": first, "month": first[:7], "year": first[:4]}
    space = "" if language_of(text) in UNSPACED else " "
    return f"{words}{space}({by_shape.get(period.shape, f'{first}/{period.last}')})", span[1]


@cache
def _rules(language: str) -> tuple[Rule, Rule]:
    phrases = phrases_of(language)
    return (
        Rule(frozenset(), phrases.pattern, partial(_relative, phrases), relative=True),
        Rule(frozenset(), phrases.pattern, _written, relative=False),
    )


def _relative(phrases: Phrasebook, mention: DateMatch) -> list[Days]:
    match = mention.match
    if not (meaning := phrases.meanings.get(key_of(match["phrase"] or f"{match['before']}#{match['after']}"))):
        return []
    shift = meaning.shift * phrases.counts.get(key_of(match["count"]), 0) if match["count"] else meaning.shift
    if match["count"] and meaning.unit == "week":
        return [days.around(mention.today + timedelta(weeks=shift), 3)]
    period = _UNITS[meaning.unit](mention.today, shift)
    return [period if meaning.weekday is None else days.day(period.first, meaning.weekday)]


def _written(mention: DateMatch) -> list[Days]:
    """Read what `with_iso_date` wrote, which holds on whatever day it is read."""
    first, _, last = mention["written"].partition("/")
    start = date.fromisoformat(f"{first}-01-01"[:10])
    if last:
        return [days.between(start, date.fromisoformat(last))]
    return [(days.year, days.month, days.day)[first.count("-")](start)]
