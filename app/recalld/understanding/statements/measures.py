"""Finds the amounts and times in a predicate, and what each of them measures."""

import re

from recalld.understanding.statements.lexicon import NOUNS, ORDINALS, TIMES, UNITS
from recalld.understanding.statements.tokens import OPEN, Token

WHEN = frozenset({"weekday", "date", "year", "daypart", "clock", "moment"})
Measures = dict[str, tuple[str, ...]]
"""The values under each dimension: {"money": ("40 dollar",), "rate": ("day",)}."""

_PARTS = re.compile(r"([$€£¥₹]?)([-+]?[\d.:/-]+?)([a-z%]*)(?:/([a-z]+))?")
_DATE = re.compile(r"\d{4}-\d\d-\d\d|\d\d?/\d\d?(?:/\d{2,4})?")
_YEAR = re.compile(r"(?:1[5-9]|2[01])\d\d")
_POINTERS = frozenset({"last", "this", "next"})
_NOTHING = Token(0, 0, "", "", "", "", "", "", False)


def mark_measures(tokens: list[Token]) -> None:
    """Set `dimension` on the tokens that are part of a measure, and `values` on one of each."""
    padded, measured = [_NOTHING, _NOTHING, *tokens, _NOTHING, _NOTHING], False
    for at, token in enumerate(tokens):
        if not token.dimension and (token.tag == "number" or token.word in _TRIGGERS):
            token.values = tuple(_read(padded[at], padded[at + 1], token, padded[at + 3], padded[at + 4], measured))
            token.dimension = token.values[0][0] if token.values else ""
            measured = measured or bool(token.values)


def _read(
    far: Token, before: Token, token: Token, after: Token, beyond: Token, measured: bool
) -> list[tuple[str, str]]:
    if token.tag == "number":
        return _numeral(before, token, after, beyond)
    if token.word in ORDINALS and (after.tag in OPEN or before.word == "the"):
        return [("ordinal", str(ORDINALS[token.word]))]
    if token.word == "last" and before.word == "the" and after.word in TIMES:
        return [("ordinal", "last")]
    dimension, value = UNITS.get(token.word) or TIMES.get(token.word) or ("", "")
    if not dimension or (dimension != "duration" and token.word not in TIMES):
        return []
    if before.word in _POINTERS and far.word != "the":
        before.dimension = "moment"
        return [("moment", f"{before.word} {value}")]
    if dimension == "duration" and (period := _period(far, before, value, after, measured)):
        return [period]
    return _time(before, token, after)


def _period(far: Token, before: Token, unit: str, after: Token, measured: bool) -> tuple[str, str] | None:
    if before.word == "other" and far.word == "every":
        far.dimension = before.dimension = "rate"
        return "rate", f"2 {unit}"
    if before.word in ("per", "every", "each") or (before.word in ("a", "an") and measured):
        before.dimension = "rate"
        return "rate", unit
    if before.word in ("a", "an"):
        before.dimension = "moment" if after.word == "ago" else "duration"
        return before.dimension, f"1 {unit}"
    return None


def _time(before: Token, token: Token, after: Token) -> list[tuple[str, str]]:
    modifies_noun = after.tag in OPEN and after.word not in TIMES and token.word not in ("once", "twice", "ago")
    is_person = token.word in ("april", "may", "june") and before.word in ("with", "called", "named")
    return [] if token.word not in TIMES or modifies_noun or is_person else [TIMES[token.word]]


def _numeral(before: Token, token: Token, after: Token, beyond: Token) -> list[tuple[str, str]]:
    parts = _PARTS.fullmatch(token.term)
    if before.term in NOUNS["numbered"] or (token.word == "one" and before.tag in ("determiner", "word")):
        return []
    if not parts or _DATE.fullmatch(token.term):
        return [("date" if parts else "count", token.term)]
    currency, number, suffix, per = parts.groups()
    unit = UNITS.get(suffix)
    if not suffix and (unit := UNITS.get(after.word)):
        after.dimension = "moment" if beyond.word == "ago" else unit[0]
    dimension = "money" if currency else after.dimension or (unit and unit[0]) or _bare(before, number, suffix, after)
    sign = UNITS[currency][1] if currency else ""
    value = " ".join(
        filter(
            None,
            (number, "" if dimension == "times" else unit[1] if unit else "" if dimension == "date" else suffix, sign),
        )
    )
    return [("rate" if before.word == "every" else dimension, value)] + [("rate", UNITS.get(per, ("", per))[1])] * bool(
        per
    )


def _bare(before: Token, number: str, suffix: str, after: Token) -> str:
    """The dimension of a number that has no unit."""
    counts = after.tag in OPEN and after.word not in TIMES
    by_month = "date" in (TIMES.get(before.word, ("",))[0], TIMES.get(after.word, ("",))[0])
    if _YEAR.fullmatch(number) and not counts and (by_month or before.dimension or before.word in ("in", "since", ",")):
        return "year"
    if by_month or suffix in ("st", "nd", "rd", "th"):
        return "ordinal" if counts else "date"
    if ":" in number or (before.word == "at" and not counts):
        return "clock"
    return "label" if before.tag in OPEN and not before.dimension and not counts else "count"


_TRIGGERS = frozenset(
    {"last", *TIMES, *ORDINALS, *(word for word, (dimension, _) in UNITS.items() if dimension == "duration")}
)
