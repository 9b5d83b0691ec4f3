"""Dates named by the calendar: "5 March", "summer 2022", "29.12.2023"."""

from calendar import monthrange
from datetime import date, timedelta

from recalld.text.dates import days
from recalld.text.dates.days import Days
from recalld.text.dates.grammar import DIGITS, MONTHS, SEASONS, DateMatch, Rules, one_of, pattern

RULES = Rules(relative=False)

_MONTH = rf"(?P<month>{one_of(MONTHS)})\b"
_YEAR = r"(?P<year>(?:19|20)\d\d)(?![\w%]|[.,:/]\d)"
_DAYS = r"(?P<day>\d\d?)(?P<ordinal>st|nd|rd|th)?(?:(?: ?[-–] ?| to )(?P<last>\d\d?)(?:st|nd|rd|th)?)?"
_NOT_IN_A_CODE = r"(?<![\w#$€£/.=-])"
_CODE_ENDS = r"(?![\w%]|[./-]\w)"

_DATE_PREPOSITION = pattern(r"\b(?:in|on|of|since|until|till|by|from|during|before|after|through|early|late|mid)\W?$")
_DAY_PREPOSITION = pattern(r"\b(?:on|since|until|till|by|from|before|after|due)(?: the)? $")
_MONTH_PREPOSITION = pattern(
    r"\b(?:in|since|until|till|during|early|late|mid|(?:end|start|beginning|middle|month|week|weekend|half) of)\W$"
)
_LABEL = pattern(
    r"\b(?:v|version|release|build|firmware|order|invoice|ticket|serial|part|ref|id|no|number|sku)[.:]? ?$"
)
_COUNTED = pattern(
    r" (?:[a-z]{2,20}[^\Wsiua]s|people|feet|[kmg]b|ms|km|kg|px|rpm|usd|eur|gbp)\b(?<!\bhas)(?<!\bthings)"
)
_ALSO_WORDS = frozenset({"may", "march", "mar", "august", "jan", "sep", "dec"})
_WEEKS = {"first": 0, "second": 1, "third": 2, "fourth": 3, "last": -1}
_NAMES_AN_OCCASION = pattern(r"\b(?:christmas|easter|thanksgiving|halloween|year|between|around) $")


def _day_and_month(end: int) -> str:
    ordinal = "(?:st|nd|rd|th)?"
    month = rf"(?P<month{end}>{one_of(MONTHS)})\b"
    return rf"(?:(?P<before{end}>\d\d?){ordinal} )?{month}(?: (?P<after{end}>\d\d?){ordinal}\b)?"


@RULES.add(MONTHS, rf"{_NOT_IN_A_CODE}{_DAYS}(?: of |\.? |-)?{_MONTH}(?:(?:\.?,? |[,-]){_YEAR})?")
@RULES.add(MONTHS, rf"\b{_MONTH}\.? (?:the )?{_DAYS}(?![\w%]|[.:]\d|,\d{{3}}\b)(?:(?:,? |,){_YEAR})?")
def _day_of_month(mention: DateMatch) -> list[Days]:
    if not (mention["year"] or mention["ordinal"] or _is_month(mention)):
        return []
    month, first = MONTHS[mention["month"]], int(mention["day"])
    last = int(mention["last"] or first)
    candidates = [
        days.between(date(year, month, first), date(year, month, last), "day" if first == last else "range")
        for year in _years(mention)
        if last <= monthrange(year, month)[1]
    ]
    return _choose(mention, candidates)


@RULES.add(
    MONTHS,
    rf"\b(?:between|from) {_day_and_month(1)}(?:,? (?P<year1>\d{{4}}))? (?:and|to|until) {_day_and_month(2)},? {_YEAR}",
)
def _stretch(mention: DateMatch) -> list[Days]:
    """Resolve a range between two dates. The first may leave its year to the second."""
    return [_stretch_ending_in(mention, int(mention["year"]))]


@RULES.add(MONTHS, rf"\b(?:between|from) (?=.{{0,12}}\d){_day_and_month(1)} (?:and|to|until) {_day_and_month(2)}")
@RULES.add(
    MONTHS,
    rf"\bbetween {_day_and_month(1)} and (?:the )?(?P<after2>\d\d?)(?:st|nd|rd|th)?{_CODE_ENDS}(?:,? {_YEAR})?",
)
@RULES.add(MONTHS, rf"\bbetween (?:the )?(?P<before1>\d\d?)(?:st|nd|rd|th)? and {_day_and_month(2)}(?:,? {_YEAR})?")
def _stretch_of_days(mention: DateMatch) -> list[Days]:
    """Resolve a range that leaves out the year, or names its month once."""
    return _choose(mention, [_stretch_ending_in(mention, year) for year in _years(mention)])


@RULES.add(MONTHS, rf"\b(?P<which>{one_of(_WEEKS)}) week of {_MONTH},? {_YEAR}")
def _week_of_month(mention: DateMatch) -> list[Days]:
    month, skipped = days.month(date(int(mention["year"]), MONTHS[mention["month"]], 1)), _WEEKS[mention["which"]]
    first = (month.after if skipped < 0 else month.first) + timedelta(7 * skipped)
    return [days.between(first, first + timedelta(6))]


@RULES.add(MONTHS, rf"\b{_MONTH}(?:(?:\.?,? | of ){_YEAR})?")
def _month(mention: DateMatch) -> list[Days]:
    if not (mention["year"] or _is_month_alone(mention)):
        return []
    return _choose(mention, [days.month(date(year, MONTHS[mention["month"]], 1)) for year in _years(mention)])


@RULES.add(SEASONS, rf"\b(?P<season>{one_of(SEASONS)}),? (?:of )?{_YEAR}")
def _season(mention: DateMatch) -> list[Days]:
    """Resolve a season of a year. Its winter may be the one that it began with or the one that it ended with."""
    start = date(int(mention["year"]), SEASONS[mention["season"]], 1)
    return [days.three_months(start, shift) for shift in ((-12, 0) if mention["season"] == "winter" else (0,))]


@RULES.add({"q"}, rf"\bq(?P<quarter>[1-4]) (?:of )?{_YEAR}")
def _quarter(mention: DateMatch) -> list[Days]:
    return [days.quarter(date(int(mention["year"]), 1, 1), int(mention["quarter"]) - 1)]


@RULES.add(DIGITS, rf"\b{_YEAR}(?!-\d)")
def _year(mention: DateMatch) -> list[Days]:
    is_introduced = _DATE_PREPOSITION.search(mention.before) or _NAMES_AN_OCCASION.search(mention.before)
    is_in_a_name = mention.before.lower().endswith("the ") and mention.after[1:3].istitle()
    is_year = is_in_a_name or (is_introduced and not _COUNTED.match(mention.after))
    return [days.year(date(int(mention["year"]), 1, 1))] if is_year else []


@RULES.add(DIGITS, r"(?<!\d)(?P<year>(?:19|20)\d\d)年(?:(?P<month>\d\d?)月(?:(?P<day>\d\d?)[日号])?)?")
@RULES.add(DIGITS, rf"(?<=\bin\s)(?P<year>(?:19|20)\d\d)-(?P<month>\d\d){_CODE_ENDS}")
@RULES.add(
    DIGITS,
    rf"{_NOT_IN_A_CODE}(?P<year>(?:19|20)\d\d)(?P<mark>[-/.])(?P<month>\d\d?)(?P=mark)(?P<day>\d\d?)"
    rf"(?:(?=T\d\d)|{_CODE_ENDS})",
)
def _year_first(mention: DateMatch) -> list[Days]:
    if _LABEL.search(mention.before):
        return []
    start = date(int(mention["year"]), int(mention["month"] or 1), int(mention["day"] or 1))
    return [days.day(start) if mention["day"] else days.month(start) if mention["month"] else days.year(start)]


@RULES.add(
    DIGITS, rf"{_NOT_IN_A_CODE}(?P<a>\d\d?)(?P<mark>[-/.])(?P<b>\d\d?)(?P=mark)(?P<year>(?:19|20)?\d\d){_CODE_ENDS}"
)
def _year_last(mention: DateMatch) -> list[Days]:
    """Resolve a numeric date that ends with its year.

    Dots always put the day first; slashes and dashes may put either. Alone, 1.2.24 is a version.
    """
    is_short = len(mention["year"]) == 2
    if _LABEL.search(mention.before) or (is_short and not _DATE_PREPOSITION.search(mention.before)):
        return []
    a, b, year = int(mention["a"]), int(mention["b"]), int(mention["year"])
    if is_short:
        year += 2000 if 2000 + year <= mention.today.year + 20 else 1900
    orders = [(a, b)] if mention["mark"] == "." or a == b else [(a, b), (b, a)]
    return [days.day(date(year, month, day)) for day, month in orders if month <= 12]


@RULES.add(
    DIGITS,
    rf"{_NOT_IN_A_CODE}(?P<year>(?:19|20)\d\d)-(?P<month>\d\d)-(?P<day>\d\d)"
    r"(?:/|\.\.\.?|–|--| (?:to|until|-|–) (?=\d{4}-))"
    rf"(?:(?:(?P<year2>\d{{4}})-)?(?P<month2>\d\d)-)?(?P<last>\d\d){_CODE_ENDS}",
)
def _iso_range(mention: DateMatch) -> list[Days]:
    """Resolve 2026-07-24/26 and its like. The end leaves out what it shares with the start."""
    first = date(int(mention["year"]), int(mention["month"]), int(mention["day"]))
    last = date(int(mention["year2"] or first.year), int(mention["month2"] or first.month), int(mention["last"]))
    return [] if _LABEL.search(mention.before) else [days.between(first, last)]


@RULES.add(DIGITS, rf"{_NOT_IN_A_CODE}(?P<year>(?:19|20)\d\d)(?P<month>\d\d)(?P<day>\d\d){_CODE_ENDS}")
def _compact(mention: DateMatch) -> list[Days]:
    """Resolve 20260725, which is a number unless a preposition leads to it."""
    return _year_first(mention) if _DAY_PREPOSITION.search(mention.before) else []


@RULES.add(DIGITS, rf"{_NOT_IN_A_CODE}(?:(?P<first>\d\d?)[-–])?(?P<a>\d\d?)/(?P<b>\d\d?){_CODE_ENDS}")
@RULES.add(DIGITS, rf"{_NOT_IN_A_CODE}(?:(?P<first>\d\d?)\.?[-–])?(?P<a>\d\d?)(?P<mark>\.)(?P<b>\d\d?)\.(?![\w.])")
def _without_year(mention: DateMatch) -> list[Days]:
    """Resolve 25/07, 7/25 and 25.07. Without a preposition they are scores, fractions or versions."""
    a, b = int(mention["a"]), int(mention["b"])
    if mention["mark"]:  # The last dot of "It runs on 22.04." only ends the sentence.
        is_plain = mention.after[:1] in ("?", ",", "!") or mention.after[1:2].islower()
    else:  # Nor are "on 3/4 of the days" and "cut by 1/2" dates.
        is_plain = len(mention["b"]) == 2 or not (mention.after[1:2].isalpha() or mention.before.endswith("by "))
    if not (is_plain and _DAY_PREPOSITION.search(mention.before)):
        return []
    orders = [(a, b)] if mention["mark"] or mention["first"] or a == b else [(a, b), (b, a)]

    def stretch(year: int, month: int, last: int) -> Days:
        first = int(mention["first"] or last)
        return days.between(date(year, month, first), date(year, month, last), "day" if first == last else "range")

    return [
        chosen
        for day, month in orders
        if 1 <= month <= 12
        for chosen in _choose(
            mention, [stretch(year, month, day) for year in _years(mention) if day <= monthrange(year, month)[1]]
        )
    ]


def _stretch_ending_in(mention: DateMatch, year: int) -> Days:
    last, first = _end_of_stretch(mention, 2, year), _end_of_stretch(mention, 1, int(mention["year1"] or year))
    if first.first > last.last and not mention["year1"] and mention["month1"] and mention["month2"]:
        first = _end_of_stretch(mention, 1, year - 1)
    return days.between(first.first, last.last)


def _end_of_stretch(mention: DateMatch, end: int, year: int) -> Days:
    day = mention[f"before{end}"] or mention[f"after{end}"]
    start = date(year, MONTHS[mention[f"month{end}"] or mention[f"month{3 - end}"]], int(day or 1))
    return days.day(start) if day else days.month(start)


def _years(mention: DateMatch) -> range:
    if mention["year"]:
        return range(int(mention["year"]), int(mention["year"]) + 1)
    return range(mention.today.year - 1, mention.today.year + 2)


def _choose(mention: DateMatch, candidates: list[Days]) -> list[Days]:
    return candidates if mention["year"] else mention.nearest(candidates, mention.tense)


def _is_month(mention: DateMatch) -> bool:
    """Whether the word is a month, as in "May 5" and not in "those 5 may fail"."""
    is_capitalised = mention.match["month"][0].isupper()
    return mention["month"] not in _ALSO_WORDS or is_capitalised or bool(_DATE_PREPOSITION.search(mention.before))


def _is_month_alone(mention: DateMatch) -> bool:
    """Whether a word without a day or year is a month.

    Several months are also verbs or first names, so "from April" is too little.
    """
    if mention["month"] in {"january", "february", "july", "september", "october", "november", "december"}:
        return True
    return bool(_MONTH_PREPOSITION.search(mention.before)) and not mention.after.startswith(("'s", "’s"))
