from datetime import date, timedelta
from decimal import Decimal as D

import pytest
from hypothesis import given
from hypothesis import strategies as st

from rag.text.values import (
    Blank,
    Code,
    Contact,
    DateSpan,
    Interval,
    Number,
    Text,
    Unreadable,
    find_values,
    infer_day_first,
    parse_value,
)


@pytest.mark.parametrize(
    ("cell", "value"),
    [
        ("48,210", Number(D(48210))),
        ("$ (1,234.50)", Number(D("-1234.50"), currency="$")),
        ("(5.2)%", Number(D("-5.2"), "%")),
        ("12,34,567", Number(D(1234567))),
        ("1.234,50 €", Number(D("1234.50"), currency="€")),
        ("48 210", Number(D(48210))),
        ("Rs. 5,000/-", Number(D(5000), currency="₹")),
        ("£1.2 million", Number(D("1.2"), currency="£", scale=10**6)),
        ("twenty-five days", Number(D(25), "day")),
        ("740 (1)", Number(D(740))),
        ("Over 6", Interval(D(6), low_open=True)),
        ("2 or less", Interval(high=D(2))),
        ("3-5 years", Interval(D(3), D(5), unit="year")),
        ("10+ years", Interval(D(10), unit="year")),
        ("6 months to 2 years", Interval(D(6), D(24), unit="month")),
        ("more than 2 but less than 5 years", Interval(D(2), D(5), True, True, "year")),
        ("26.01.2031", DateSpan(2031, 1, 26)),
        ("11/26/2031", DateSpan(2031, 11, 26)),
        ("Monday, 14th April 2031", DateSpan(2031, 4, 14)),
        ("26-Jan-31", DateSpan(2031, 1, 26)),
        ("1st July", DateSpan(month=7, day=1)),
        ("Third quarter 2031", DateSpan(2031, quarter=3)),
        ("2031/32", DateSpan(2031)),
        ("ab-03", Code("AB3")),
        ("(212) 555-0147", Contact("phone", "2125550147")),
        ("+44 20 7946 0011", Contact("phone", "442079460011")),
        ("Pay[at]example[dot]org", Contact("email", "pay@example.org")),
        ("https://www.example.org/leave/", Contact("link", "example.org/leave")),
        ("—", Blank()),
        ("n/a", Blank()),
        ("#REF!", Unreadable("#REF!")),
        ("1O5,300", Unreadable("1O5,300")),
        ("31.02.2031", Text("31.02.2031")),
        ("Step 4", Text("Step 4")),
    ],
)
def test_a_cell_is_read_as_one_value(cell, value):
    assert parse_value(cell) == value


@pytest.mark.parametrize(
    ("text", "found"),
    [
        ("may I take 10-14 Dec?", [DateSpan(month=12, day=10), DateSpan(month=12, day=14)]),
        ("anything in may?", [DateSpan(month=5)]),
        ("step 4 Dec 2031", [Number(D(4)), DateSpan(2031, 12)]),
        ("$2000 in 2000", [Number(D(2000), currency="$"), DateSpan(2000)]),
        ("seven and a half (7.5) hours", [Number(D("7.5"), "hour")]),
        ("one and a half days", [Number(D("1.5"), "day")]),
        ("my 8th year", [Number(D(8), "year", ordinal=True)]),
        ("from 2030-2031", [DateSpan(2030), DateSpan(2031)]),
    ],
)
def test_running_text_gives_its_values_in_order(text, found):
    assert [each.value for each in find_values(text)] == found


def test_a_bound_can_be_left_off():
    assert [each.value for each in find_values("up to 5 days", intervals=False)] == [Number(D(5), "day")]


def test_one_date_settles_the_order_for_its_column():
    assert infer_day_first(["03/04/2031", "25/04/2031"]) is True
    assert infer_day_first(["03/04/2031"]) is None
    assert parse_value("03/04/2031", day_first=True) == DateSpan(2031, 4, 3)
    assert parse_value("03/04/2031", day_first=False) == DateSpan(2031, 3, 4)


@given(
    st.dates(date(1990, 1, 1), date(2060, 1, 1)), st.sampled_from(["%Y-%m-%d", "%d %B %Y", "%a, %b %d, %Y", "%d.%m.%Y"])
)
def test_a_printed_date_reads_back(day, form):
    assert parse_value(day.strftime(form)) == DateSpan.of(day)


@given(st.decimals(0, 10**8, places=2))
def test_a_printed_amount_reads_back(amount):
    assert parse_value(f"${amount:,}") == Number(amount, currency="$")


@given(
    st.lists(
        st.sampled_from([*"0123456789 ,.-/()$%+@", "May", " to ", "Q1", "over ", "2031", "five", "é"]), max_size=14
    )
)
def test_any_text_gives_values_that_point_into_it(pieces):
    text, end = "".join(pieces), 0
    parse_value(text)
    for found in find_values(text):
        assert end <= found.start < found.end
        assert text[found.start : found.end] == found.text
        end = found.end


@pytest.mark.parametrize("gap", " -/")
@pytest.mark.parametrize("order", ["%d %b %Y", "%d %B %Y"])
def test_a_day_is_read_whatever_parts_it(order, gap):
    days = [date(2031, 1, 1) + timedelta(days=17 * n) for n in range(22)]
    assert [parse_value(day.strftime(order.replace(" ", gap))) for day in days] == list(map(DateSpan.of, days))


@pytest.mark.parametrize("text", ["2031-Mar-04", "Mar-04-2031"])
def test_a_named_month_may_stand_first_or_between_hyphens(text):
    assert parse_value(text) == DateSpan(2031, 3, 4)


def test_a_currency_code_may_end_in_a_full_stop():
    assert parse_value("INR. 5,000/-") == parse_value("Rs 5000")


@pytest.mark.parametrize(
    ("band", "inside", "outside"),
    [
        ("5 and less than 10", 7, 3),
        ("5 and under 10", 7, 10),
        ("$500 + under", 400, 600),
        ("15 years onwards", 20, 14),
        ("16th year and thereafter", 20, 15),
    ],
)
def test_a_band_lies_on_the_side_that_its_words_say(band, inside, outside):
    assert parse_value(band).contains(D(inside))
    assert not parse_value(band).contains(D(outside))


@pytest.mark.parametrize(
    ("cell", "value"),
    [
        ("3 ≤ years < 6", Interval(D(3), D(6), high_open=True)),
        ("3 < n ≤ 6", Interval(D(3), D(6), low_open=True)),
        ("9th –Aug-31", DateSpan(2031, 8, 9)),
    ],
)
def test_signs_between_the_parts_of_a_value(cell, value):
    assert parse_value(cell) == value


def test_an_address_may_follow_a_dash():
    assert [found.text for found in find_values("Email:-ida-may@example.org")] == ["ida-may@example.org"]


def test_a_weekday_that_ends_a_sentence_is_not_that_of_the_next_date():
    assert [each.text for each in find_values("We work on Friday. 14 April is free.")] == ["14 April"]
    assert [each.text for each in find_values("Fri. 14 April")] == ["Fri. 14 April"]
