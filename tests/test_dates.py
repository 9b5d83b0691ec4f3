from datetime import UTC, datetime, timedelta, timezone

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from recalld.text.dates import find_periods, has_time_expression, with_absolute_dates

WEDNESDAY = datetime(2024, 5, 15, 12, tzinfo=UTC)


def days_of(text, now=WEDNESDAY):
    return " | ".join(f"{each.start:%F} {each.end - timedelta(1):%F}" for each in find_periods(text, now))


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("I saw her yesterday", "2024-05-14 2024-05-14"),
        ("I swim on Tuesday evenings", ""),
        ("on 2024-03-05/06?", "2024-03-05 2024-03-06"),
        ("2024-02-27..03-02", "2024-02-27 2024-03-02"),
        ("2023-12-30 to 2024-01-02", "2023-12-30 2024-01-02"),
        ("Where was I between April 3 and 9?", "2024-04-03 2024-04-09"),
        ("Where was I between the 3rd and 9th April?", "2024-04-03 2024-04-09"),
        ("I was away from 28 December to 3 January", "2023-12-28 2024-01-03"),
        ("Who called on 19/04?", "2024-04-19 2024-04-19"),
        ("on 4/19 we met", "2024-04-19 2024-04-19"),
        ("What did I buy on 3/4?", "2024-04-03 2024-04-03 | 2024-03-04 2024-03-04"),
        ("Who called on 17.-19.04.?", "2024-04-17 2024-04-19"),
        ("Who called on 20240419?", "2024-04-19 2024-04-19"),
        ("It runs on 22.04. It is rated 7/10 on 3/4 of the sites, so cut it by 1/2. Order 20240419", ""),
        ("the day after tomorrow", "2024-05-17 2024-05-17"),
        ("what did I do last week?", "2024-05-06 2024-05-12"),
        ("next month", "2024-06-01 2024-06-30"),
        ("LAST\u00a0YEAR", "2023-01-01 2023-12-31"),
        ("last quarter", "2024-01-01 2024-03-31"),
        ("the week before last", "2024-04-29 2024-05-05"),
        ("two months ago", "2024-03-01 2024-03-31"),
        ("twenty-one days ago", "2024-04-24 2024-04-24"),
        ("a few days ago", "2024-05-09 2024-05-13"),
        ("I leave in two weeks", "2024-05-26 2024-06-01"),
        ("in the past 10 days", "2024-05-05 2024-05-15"),
        ("last Wednesday", "2024-05-08 2024-05-08"),
        ("last Fri", "2024-05-10 2024-05-10"),
        ("We met on Monday", "2024-05-13 2024-05-13"),
        ("I have a test on Monday", "2024-05-20 2024-05-20"),
        ("Friday next week", "2024-05-24 2024-05-24"),
        ("last weekend", "2024-05-11 2024-05-12"),
        ("this weekend", "2024-05-18 2024-05-19"),
        ("We hiked over the weekend", "2024-05-11 2024-05-12"),
        ("last summer", "2023-06-01 2023-08-31"),
        ("last winter", "2023-12-01 2024-02-29"),
        ("summer of 2021", "2021-06-01 2021-08-31"),
        ("in March 2024", "2024-03-01 2024-03-31"),
        ("what did I buy in june?", "2023-06-01 2023-06-30"),
        ("I will move in March", "2025-03-01 2025-03-31"),
        ("in March last year", "2023-03-01 2023-03-31"),
        ("on Friday, May 3rd, 2019", "2019-05-03 2019-05-03"),
        ("on 8 May, 2023", "2023-05-08 2023-05-08"),
        ("3-5 Sept 2022", "2022-09-03 2022-09-05"),
        ("the 1st of June", "2024-06-01 2024-06-01"),
        ("back in 2019", "2019-01-01 2019-12-31"),
        ("between November and 5 May 2023", "2022-11-01 2023-05-05"),
        ("the last week of June 2023", "2023-06-24 2023-06-30"),
        ("on 5 March last year", "2023-03-05 2023-03-05"),
        ("half a year ago", "2023-09-16 2024-01-14"),
        ("the 2018 World Cup", "2018-01-01 2018-12-31"),
        ("Q3 2023", "2023-07-01 2023-09-30"),
        ("2023-12-29T10:00:00Z", "2023-12-29 2023-12-29"),
        ("on 29.12.2023.", "2023-12-29 2023-12-29"),
        ("12/29/2023", "2023-12-29 2023-12-29"),
        ("on 29/12/23", "2023-12-29 2023-12-29"),
        ("01/02/2024", "2024-02-01 2024-02-01 | 2024-01-02 2024-01-02"),
        ("我在2023年5月8日搬家", "2023-05-08 2023-05-08"),
    ],
)
def test_an_expression_gives_its_days(text, expected):
    assert days_of(text) == expected


@pytest.mark.parametrize(
    "text",
    [
        *("May I ask something?", "We march on", "this may help", "those 5 may fail", "a gift from April"),
        *("Python 3.11.12", "version 2024.1.5", "at 10.0.12.2024", "it costs $2019", "in 2000 words", "1/2 cup"),
        *("order 2023-11-12", "INV-2023-11-12", "ticket #2021", "2023-02-31", "13/13/2020"),
        *("USA Today", "Sunday school", "I usually swim on Saturday"),
        *("every Monday", "on Mondays", "Monday to Friday", "my last year at school", "the next day"),
        *("I read it in two days", "twice in a week", "I love summer", "Spring Boot", "I last sat there"),
    ],
)
def test_lookalikes_are_no_dates(text):
    assert days_of(text) == ""


def test_days_are_the_speakers_own():
    now = datetime(2025, 3, 9, 23, 30, tzinfo=timezone(timedelta(hours=-8)))
    (period,) = find_periods("I have an exam tomorrow", now)
    assert (period.start.isoformat(), period.span, period.relative) == ("2025-03-10T00:00:00-08:00", (15, 23), True)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("I have an exam tomorrow", "I have an exam on 16 May 2024"),
        ("Tomorrow is the exam", "16 May 2024 is the exam"),
        ("Last year I moved", "In 2023 I moved"),
        ("Away until next week.", "Away until the week of 20 May 2024."),
        ("I fly tomorrow morning", "I fly on the morning of 16 May 2024"),
        ("Yesterday's lunch was good", "The 14 May 2024 lunch was good"),
        ("I fly on Friday", "I fly on 17 May 2024"),
        ("I quit a few years ago", "I quit around 2020"),
        ("My birthday is on 5 March", "My birthday is on 5 March"),
    ],
)
def test_relative_dates_become_absolute(text, expected):
    assert with_absolute_dates(text, WEDNESDAY) == expected


def test_durations_and_vague_words_say_when():
    assert all(map(has_time_expression, ["for three years", "I recently moved", "on 29 February", "at 5pm"]))
    assert not any(map(has_time_expression, ["May I have 3?", "what a day"]))


WORDS = "last next this in on the ago a few two 999 31 0 2024 29.12.2023 1/2/24 may March week years Friday winter , İ"


@settings(derandomize=True, max_examples=300, deadline=None)
@given(
    st.lists(st.sampled_from(WORDS.split()) | st.text(max_size=3)).map(" ".join), st.datetimes(timezones=st.just(UTC))
)
def test_any_text_at_any_time_gives_ordered_periods(text, now):
    periods = find_periods(text, now)
    assert [period.span for period in periods] == sorted(period.span for period in periods)
    assert all(period.start < period.end and text[slice(*period.span)].strip() for period in periods)
    assert (with_absolute_dates(text, now) != text) == any(period.relative for period in periods)


@settings(derandomize=True, deadline=None)
@given(st.dates(datetime(1900, 1, 1, tzinfo=UTC).date(), datetime(2099, 12, 31, tzinfo=UTC).date()))
def test_every_written_form_of_a_day_reads_back(day):
    for form in ("%Y-%m-%d", "%d.%m.%Y", "%d %B %Y", "%b %d, %Y", "%m/%d/%Y"):
        assert day in [period.start.date() for period in find_periods(f"It was {day:{form}}.", WEDNESDAY)]
