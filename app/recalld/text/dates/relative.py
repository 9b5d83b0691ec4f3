"""Dates counted from the time of speaking: "yesterday", "last summer", "in two weeks"."""

from datetime import date, timedelta

from recalld.text.dates import days
from recalld.text.dates.days import Days
from recalld.text.dates.grammar import MONTHS, SEASONS, WEEKDAYS, DateMatch, Rules, one_of, pattern

RULES = Rules(relative=True)

_SHORT_WEEKDAYS = ("mon", "tue", "tues", "wed", "thu", "thur", "thurs", "fri", "sat")
_WEEKDAY_NUMBERS = {name[:3]: number for number, name in enumerate(WEEKDAYS)}
_NAMED_DAYS = {
    "the day before yesterday": -2,
    "yesterday": -1,
    "last night": -1,
    "today": 0,
    "tonight": 0,
    "this morning": 0,
    "this afternoon": 0,
    "this evening": 0,
    "tomorrow": 1,
    "the day after tomorrow": 2,
}
_SHIFTS = {"last": -1, "this past": -1, "this": 0, "next": 1, "this coming": 1, "the coming": 1}
_CALENDAR = {"week": days.week, "month": days.month, "quarter": days.quarter, "year": days.year}
_LENGTHS = {"day": 1, "week": 7, "fortnight": 14, "month": 30.44, "year": 365.25, "decade": 3652.5}
_NUMBER_WORDS = (
    *("one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten", "eleven", "twelve"),
    *("thirteen", "fourteen", "fifteen", "sixteen", "seventeen", "eighteen", "nineteen"),
)
_TENS = {"twenty": 20, "thirty": 30, "forty": 40, "fifty": 50, "sixty": 60}
_NUMBERS = {word: number for number, word in enumerate(_NUMBER_WORDS, 1)} | _TENS | {"a": 1}
_VAGUE = {"couple": (2, 3), "few": (2, 5), "several": (3, 7), "some": (2, 7)}

_SHIFT = rf"\b(?P<shift>{one_of(_SHIFTS)})"
_UNITS = {unit + plural for unit in _LENGTHS for plural in ("", "s")}
_UNIT = rf"(?P<unit>{one_of(_LENGTHS)})s?\b"
_COUNT = (
    rf"(?:(?:a )?(?P<vague>{one_of(_VAGUE)})(?: of)?"
    rf"|(?P<count>\d{{1,3}}|(?:{one_of(_TENS)})(?:-| )(?:{one_of(_NUMBER_WORDS[:9])})|{one_of(_NUMBERS)}))"
)
_ROUGHLY = r"(?:(?:about|around|roughly|almost|nearly|over|just) )?"

_DETERMINER = pattern(r"\b(?:the|my|your|his|our|their|its|every|each|a|any|per) $")
_HABIT = pattern(r"\b(?:every|each|a|any|other|black|good|cyber|that) (?:on )?$|day(?: to | ?[-–] ?)$")
_WEEKDAY_IN_A_PHRASE = pattern(
    r"(?: to | through | ?[-–] ?)[a-z]{3,6}day|,? (?:the )?(?:\d\d?(?:st|nd|rd|th)|\d\d? [a-z]{3}(?<!the))"
    r"| (?:morning|lunchtime|afternoon|evening|night)s\b"
)
_MID_SENTENCE = pattern(r"\w $")
_USUALLY = pattern(r"\b(?:usually|always|normally|often|typically|never|weekly)\b")
_DAY_PREPOSITION = pattern(r"\b(?:on|by|until|till|since|before|after|for|from|is|was) $")
_PART_OF_DAY = pattern(r" (?:morning|afternoon|evening|night|at)\b")
_RATE = pattern(r"\b(?:once|twice|times|days|hours|can|could|how to)\b[^.!?]*$")
_DATE_FOLLOWS = pattern(rf",? (?:{one_of(MONTHS)})\.? \d")


@RULES.add({name.split()[-1] for name in _NAMED_DAYS}, rf"\b(?:earlier |later )?(?P<name>{one_of(_NAMED_DAYS)})\b")
def _named_day(mention: DateMatch) -> list[Days]:
    is_in_a_title = mention.match["name"].istitle() and _MID_SENTENCE.search(mention.before)
    if is_in_a_title or (mention["name"] == "last night" and _DETERMINER.search(mention.before)):
        return []
    return [days.day(mention.today, _NAMED_DAYS[mention["name"]])]


@RULES.add({"day"}, r"\bthe other day\b")
def _the_other_day(mention: DateMatch) -> list[Days]:
    return [days.around(mention.today - timedelta(4), 3)]


@RULES.add(_CALENDAR, rf"(?:\bearlier |\blater )?{_SHIFT} (?P<unit>{one_of(_CALENDAR)})\b")
def _calendar_unit(mention: DateMatch) -> list[Days]:
    """Resolve "last week" and its like, but not "my last year" at school, nor "the next week" of a story."""
    if _DETERMINER.search(mention.before):
        return []
    return [_CALENDAR[mention["unit"]](mention.today, _SHIFTS[mention["shift"]])]


@RULES.add(
    _CALENDAR,
    rf"\bthe (?P<unit>{one_of(_CALENDAR)}) (?:(?P<back>before last)|after next)\b(?! [a-z]*(?:day|week|month|year))",
)
def _two_units_away(mention: DateMatch) -> list[Days]:
    return [_CALENDAR[mention["unit"]](mention.today, -2 if mention["back"] else 2)]


@RULES.add({"weekend"}, rf"(?:{_SHIFT}|\b(?:over|at|during) the|\b(?P<past>the past)) weekend\b(?! of\b)")
def _weekend(mention: DateMatch) -> list[Days]:
    if mention["past"]:
        return [days.weekend(mention.today, -1)]
    if not (mention["shift"] or mention.tense):
        return []
    return _occurrence(mention, [days.weekend(mention.today, shift) for shift in (-1, 0, 1)])


@RULES.add({"weekends"}, rf"\b{_COUNT} weekends ago\b")
def _weekends_ago(mention: DateMatch) -> list[Days]:
    return [days.weekend(mention.today, -_counts(mention)[0])]


@RULES.add(WEEKDAYS, rf"\b(?:on )?(?P<weekday>{one_of(WEEKDAYS)}),? (?:of )?(?P<shift>last|this|next) week\b")
@RULES.add(WEEKDAYS, rf"\b(?P<shift>last|this|next) week,? (?:on )?(?P<weekday>{one_of(WEEKDAYS)})\b")
def _weekday_of_week(mention: DateMatch) -> list[Days]:
    return [_weekday_in(mention, _SHIFTS[mention["shift"]])]


@RULES.add(_SHORT_WEEKDAYS, rf"{_SHIFT} (?P<weekday>(?-i:{one_of(map(str.title, _SHORT_WEEKDAYS))}))\b")
@RULES.add(WEEKDAYS, rf"(?:{_SHIFT} |\b)(?P<weekday>{one_of(WEEKDAYS)})\b")
def _weekday(mention: DateMatch) -> list[Days]:
    if _DATE_FOLLOWS.match(mention.after) or not (mention["shift"] or _names_one_day(mention)):
        return []
    return _occurrence(mention, [_weekday_in(mention, shift) for shift in (-1, 0, 1)])


@RULES.add(SEASONS, rf"{_SHIFT} (?P<season>{one_of(SEASONS)})\b")
def _season(mention: DateMatch) -> list[Days]:
    start = date(mention.today.year, SEASONS[mention["season"]], 1)
    return _occurrence(mention, [days.three_months(start, 12 * shift) for shift in (-2, -1, 0, 1)])


@RULES.add(MONTHS, rf"{_SHIFT} (?P<month>{one_of(MONTHS)})\b(?! \d)")
def _month(mention: DateMatch) -> list[Days]:
    if mention["shift"] == "this" and mention.match["month"] in {"may", "march"}:
        return []
    start = date(mention.today.year, MONTHS[mention["month"]], 1)
    return _occurrence(mention, [days.month(start, 12 * shift) for shift in (-1, 0, 1)])


@RULES.add(
    MONTHS,
    rf"\b(?:(?P<before>\d\d?)(?:st|nd|rd|th)? (?:of )?)?(?P<month>{one_of(MONTHS)})"
    r"(?: (?P<after>\d\d?)(?:st|nd|rd|th)?)?,? (?:of )?(?P<shift>last|this|next) year\b",
)
def _date_of_year(mention: DateMatch) -> list[Days]:
    day = mention["before"] or mention["after"]
    start = date(mention.today.year + _SHIFTS[mention["shift"]], MONTHS[mention["month"]], int(day or 1))
    return [days.day(start) if day else days.month(start)]


@RULES.add({"half"}, rf"\b(?:half a year|{_COUNT} (?:and a half years|years? and a half)) ago\b")
def _half_years_ago(mention: DateMatch) -> list[Days]:
    whole_years = _counts(mention)[0] if mention["count"] else 0
    return [days.around(days.month(mention.today, -12 * whole_years - 6).first + timedelta(14), 60)]


@RULES.add(_UNITS, rf"(?<![\w.,-]){_ROUGHLY}{_COUNT} {_UNIT} (?:(?P<back>ago|back)|from (?:now|today))\b")
def _counted(mention: DateMatch) -> list[Days]:
    return [_units_away(mention, -1 if mention["back"] else 1)]


@RULES.add(_UNITS, rf"\bin {_ROUGHLY}{_COUNT} {_UNIT}(?:['’]s? time\b| from now\b)?")
def _in_units(mention: DateMatch) -> list[Days]:
    """Resolve "in two days", but not "I read it in two days" or "twice in a week", which say how long."""
    is_duration = mention.tense < 0 or _RATE.search(mention.before)
    return [] if is_duration else [_units_away(mention, 1)]


@RULES.add(_UNITS, rf"\b(?:the (?:(?P<back>past|last)|next|coming)|(?P<past>past)) (?:{_COUNT} )?{_UNIT}(?! of\b)")
def _rolling(mention: DateMatch) -> list[Days]:
    """Resolve a stretch that ends or starts today, unlike "the next day" of a story."""
    if mention["unit"] == "day" and not (mention["count"] or mention["vague"]):
        return []
    length = timedelta(round(_counts(mention)[1] * _LENGTHS[mention["unit"]]))
    if mention["back"] or mention["past"]:
        return [days.between(mention.today - length, mention.today)]
    return [] if mention.tense < 0 else [days.between(mention.today, mention.today + length)]


@RULES.add({"ago"}, r"\b(?:an|a few|a couple of|\d\d?) (?:hour|minute)s? ago\b")
def _hours_ago(mention: DateMatch) -> list[Days]:
    return [days.day(mention.today)]


def _occurrence(mention: DateMatch, candidates: list[Days]) -> list[Days]:
    """Choose which of a recurring period is meant. "Last" and "next" never mean the one under way."""
    if _DETERMINER.search(mention.before):
        return []
    if direction := _SHIFTS.get(mention["shift"], 0):
        return mention.nearest([each for each in candidates if each.distance(mention.today)], direction)
    return mention.nearest(candidates, mention.tense or 1)


def _names_one_day(mention: DateMatch) -> bool:
    """Whether a weekday means one day, and not a habit, a stretch of weekdays, or "Sunday school"."""
    if _HABIT.search(mention.before) or _USUALLY.search(mention.sentence) or _WEEKDAY_IN_A_PHRASE.match(mention.after):
        return False
    ends_a_clause = mention.tense and not mention.after[1:2].isalpha()
    return bool(ends_a_clause or _DAY_PREPOSITION.search(mention.before) or _PART_OF_DAY.match(mention.after))


def _weekday_in(mention: DateMatch, week_shift: int) -> Days:
    return days.day(days.week(mention.today, week_shift).first, _WEEKDAY_NUMBERS[mention["weekday"][:3]])


def _counts(mention: DateMatch) -> tuple[int, int]:
    """Return the least and the most that the count may mean."""
    if mention["vague"]:
        return _VAGUE[mention["vague"]]
    words = mention["count"].replace("-", " ").split() or ["a"]
    count = sum(int(word) if word.isdigit() else _NUMBERS[word] for word in words)
    return count, count


def _units_away(mention: DateMatch, direction: int) -> Days:
    unit, (least, most) = mention["unit"], _counts(mention)
    if least == most and unit in {"month", "year"}:
        return _CALENDAR[unit](mention.today, direction * least)
    middle = mention.today + timedelta(round(direction * _LENGTHS[unit] * (least + most) / 2))
    if least == most and unit == "day":
        return days.day(middle)
    return days.around(middle, int(_LENGTHS[unit] * (most - least + 1) / 2))
