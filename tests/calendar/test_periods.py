from datetime import date

import pytest

from rag.question.periods import read_periods

TODAY = date(2025, 9, 1)


def days(text):
    return [(str(stretch.first), str(stretch.last)) for stretch in read_periods(text, TODAY).stretches]


@pytest.mark.parametrize(
    ("text", "first", "last"),
    [
        ("in March", "2025-03-01", "2025-03-31"),
        ("in January", "2026-01-01", "2026-01-31"),
        ("March next year", "2026-03-01", "2026-03-31"),
        ("2024 holidays in May", "2024-05-01", "2024-05-31"),
        ("april-june 2021", "2021-04-01", "2021-06-30"),
        ("the first half of the year", "2025-01-01", "2025-06-30"),
        ("H2 2026", "2026-07-01", "2026-12-31"),
        ("Q3", "2025-07-01", "2025-09-30"),
        ("next quarter", "2025-10-01", "2025-12-31"),
        ("next week", "2025-09-08", "2025-09-14"),
        ("last month", "2025-08-01", "2025-08-31"),
        ("tomorrow", "2025-09-02", "2025-09-02"),
        ("this Friday", "2025-09-05", "2025-09-05"),
        ("the rest of the year", "2025-09-01", "2025-12-31"),
        ("between 10 and 14 Nov", "2025-11-10", "2025-11-14"),
        ("Dec 22 to Jan 2", "2025-12-22", "2026-01-02"),
        ("Dec 22 to Jan 2 2026", "2025-12-22", "2026-01-02"),
        ("Dec 22 2025 to Jan 2", "2025-12-22", "2026-01-02"),
        ("1 Feb to 30 Apr", "2026-02-01", "2026-04-30"),
        ("1-week leave from Sep 29", "2025-09-29", "2025-10-05"),
        ("from Mon 6 Oct for a week", "2025-10-06", "2025-10-12"),
        ("before June", "0001-01-01", "2025-05-31"),
        ("after 3 October", "2025-10-04", "9999-12-31"),
        ("since January", "2025-01-01", "2025-09-01"),
    ],
)
def test_a_stretch(text, first, last):
    assert days(text) == [(first, last)]


@pytest.mark.parametrize("text", ["how much leave may I take?", "two weeks of leave", "20 Oct to 6 Oct", "Tue 6 Oct"])
def test_what_cannot_be_placed_is_no_stretch(text):
    assert days(text) == []


def test_one_stretch_follows_another_and_each_keeps_its_purpose():
    periods = read_periods("two weeks of home working from Oct 6 and then two of leave", TODAY)
    assert [(str(each.first), str(each.last), each.purpose) for each in periods.stretches] == [
        ("2025-10-06", "2025-10-19", "home working"),
        ("2025-10-20", "2025-11-02", "leave"),
    ]
    assert periods.purposes == ["home working", "leave"]


def test_a_length_that_is_not_used_stays_outside_the_spans():
    text = "5 days off from Sep 29"
    periods = read_periods(text, TODAY)
    assert periods.used(text.index("Sep"))
    assert not periods.used(0)


def test_limits_on_days_of_the_week():
    assert read_periods("on Mondays or at weekends", TODAY).days == {"monday", "weekend"}
    assert not read_periods("from Monday 1 September", TODAY).days
    assert read_periods("in June, but not at the weekend", TODAY).days == {"weekday"}
    assert not read_periods("in June, including those on a weekend", TODAY).days
    assert not read_periods("in June, and also any that fall at a weekend", TODAY).days
    assert read_periods("on Mondays, including the optional ones", TODAY).days == {"monday"}


@pytest.mark.parametrize(
    "text",
    [
        "holidays on Mondays including the optional ones",
        "also which holidays fall on Mondays",
        "on Mondays list the optional ones too",
    ],
)
def test_a_weekday_stays_a_limit_where_something_else_is_added(text):
    assert read_periods(text, TODAY).days == {"monday"}


def test_the_last_year_of_something_is_not_last_year():
    assert not read_periods("the rate in the last year of our agreement", TODAY).stretches
    assert read_periods("the rate last year", TODAY).stretches[0].first.year == TODAY.year - 1
