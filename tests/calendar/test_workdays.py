from datetime import date, timedelta

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from rag.calendars.answerer import CalendarAnswerer
from rag.calendars.options import CalendarOptions
from rag.errors import PolicybotError
from tests.calendar.asking import HARBOUR, QUARRY, TODAY, ask, library


@pytest.mark.parametrize(
    ("question", "days"),
    [
        ("off 10 March to 21 March, how many days?", 10),
        ("2 weeks of leave from June 2: how many days?", 9),
        ("can I take 1-week leave from Sep 29, and how many working days is that?", 4),
        ("I work mon-sat. how many days is 10-16 March?", 5),
        ("working days between 1 and 6 June", 4),
        ("working days in June, excluding weekends and holidays", 20),
        ("my sister is getting married, so how many leave days do I need for 22 to 31 December?", 5),
        ("how many working days are left this month?", 15),
    ],
)
def test_working_days(question, days):
    answer = ask(question)
    assert answer.text.startswith(f"{days} working days from")
    assert answer.values == [f"{days} working days"]


def test_each_stretch_is_labelled_with_its_purpose():
    answer = ask("two weeks of home working from Jan 6 and then two of leave: how many days is each?")
    assert [line.partition(" from")[0] for line in answer.text.splitlines()] == [
        "Home working: 9 working days",
        "Leave: 10 working days",
        "19 working days in all.",
    ]


def test_a_part_takes_its_dates_from_the_rest_of_the_message():
    answer = ask("how many working days is that?", background="I want a week of leave from Sep 29.")
    assert answer.values == ["4 working days"]


def test_the_working_shows_the_sum_and_its_assumptions():
    answer = ask("how many working days from 13 January to 16 March 2031?")
    assert answer.text.endswith("Holidays not counted: Charter Day, 17 January 2031.")
    assert answer.working == [
        "63 calendar days − 18 weekend days − 1 holiday = 44",
        "Weekend: Saturday and Sunday.",
        "Optional, so counted as working days: Regatta Day, 20 January 2031.",
        "On a weekend: Lantern Day, 15 March 2031.",
    ]


@pytest.mark.parametrize(
    "question",
    [
        "working days from 9 June 2031 to 2 June 2031",
        "away from Dec 22, back on Dec 29. how many leave days?",
        "I don't work Fridays. how many working days in June?",
        "I don't work Tuesdays or Fridays. how many working days in June?",
        "I work weekends too. how many working days in June?",
        "how many days is 2 to 13 June, Saturdays and Sundays included?",
        "I am part-time, how many working days in June?",
        "how many days is 2 to 13 June, including weekends?",
        "how many days can I take from 2 to 13 June?",
        "I was sick from 2 to 13 June, how many days are paid?",
        "how many calendar days is 2 to 13 June?",
        "how many days of leave do I earn from 1 March to 30 June?",
        "how many working days from 2 to 13 June if I take the optional holiday?",
        "working days from 1 Jan 1950 to 1 Jan 2090",
    ],
)
def test_no_count_is_given_that_would_ignore_something(question):
    assert ask(question) is None


def test_a_holiday_on_a_weekend_is_not_taken_off_twice():
    contents = library(harbour_md=f"{HARBOUR}\nA holiday that falls on a weekend is not moved.\n")
    answer = ask("working days from 10 to 21 March", contents)
    assert answer.values == ["10 working days"]
    assert answer.working[-1] == "On a weekend: Lantern Day, 15 March 2031."


@pytest.mark.parametrize(
    ("rule", "day"),
    [
        ("A holiday that falls on a weekend is kept on the next Monday.", "17 March"),
        ("If one falls on a Saturday, we close on the Friday. If it falls on a Sunday, on the Monday.", "14 March"),
    ],
)
def test_a_holiday_is_moved_off_a_weekend_as_the_document_says(rule, day):
    answer = ask("working days from 10 to 21 March", library(harbour_md=f"{HARBOUR}\n{rule}\n"))
    assert answer.values == ["9 working days"]
    assert answer.text.endswith(f"Lantern Day, {day} 2031.")


@pytest.mark.parametrize(
    "text",
    [
        HARBOUR + "\nThe works are also closed on 5 June.\n",
        HARBOUR.replace("Founders' Day", "Founders' Day (half day)"),
        HARBOUR.replace("15 March", "1 June") + "\nA holiday that falls on a weekend is kept on the next Monday.\n",
    ],
)
def test_what_the_count_cannot_apply_stops_it_and_is_told_to_a_model(text):
    contents = library(harbour_md=text)
    assert ask("working days in June", contents) is None
    assert ask("working days in May", contents).values == ["22 working days"]
    result = look_up("workdays", contents, date(2031, 6, 1), date(2031, 6, 30))[-1]
    assert result.working[-1].startswith("Not applied: ")


@settings(max_examples=40, derandomize=True, deadline=None)
@given(
    holidays=st.lists(st.dates(date(2031, 2, 1), date(2031, 11, 30)), min_size=1, max_size=20),
    optional=st.lists(st.booleans(), min_size=20, max_size=20),
    first=st.dates(date(2031, 1, 1), date(2031, 10, 1)),
    length=st.integers(1, 90),
    spelling=st.sampled_from(["%Y-%m-%d", "%d.%m.%Y", "%d %B %Y", "%b %d, %Y", "%A, %B %d, %Y"]),
    weekend=st.sampled_from([("sat,sun", "1111100"), ("fri,sat", "1111001"), ("sun", "1111110")]),
)
def test_working_days_agree_with_numpy(holidays, optional, first, length, spelling, weekend):
    days = [(date(2031, 1, 1), False), *zip(holidays, optional, strict=False), (date(2031, 12, 25), False)]
    rows = [
        f"| Feast {chr(97 + n) * 4} | {day:{spelling}} | {'Optional' if is_optional else 'Mandatory'} |"
        for n, (day, is_optional) in enumerate(days)
    ]
    contents = library(a_md="\n".join(["# Holidays 2031", "", "| Holiday | Date | Type |", "|---|---|---|", *rows]))
    last, closed = first + timedelta(length), [day for day, is_optional in days if not is_optional]
    expected = np.busday_count(first, last + timedelta(1), weekmask=weekend[1], holidays=closed)
    answer = ask(f"how many working days from {first:{spelling}} to {last:{spelling}}?", contents, weekend=weekend[0])
    assert answer.text.startswith(f"{expected} working day")


def look_up(name, contents, first, last, place=""):
    return getattr(CalendarAnswerer(CalendarOptions()), name)(contents, first, last, place, TODAY)


def test_a_look_up_gives_the_rows_and_then_the_result():
    *rows, result = look_up("holidays", library(), date(2031, 6, 1), date(2031, 6, 30))
    assert [row.text for row in rows] == ["Founders' Day | 2 June", "Kite Day | 4 June"]
    assert result.basis == tuple(rows)
    assert "2 holidays in June 2031" in result.text
    assert "Kite Day (optional): Wednesday 4 June 2031" in result.text


def test_a_look_up_answers_for_each_calendar_unless_the_place_settles_it():
    both, june = library(harbour_md=HARBOUR, quarry_md=QUARRY), (date(2031, 6, 1), date(2031, 6, 30))
    results = [each.text.partition(" from")[0] for each in look_up("workdays", both, *june) if each.basis]
    assert results == ["Harbour Works Holidays 2031: 20 working days", "Quarry Works Holidays 2031: 21 working days"]
    assert {each.citation().document for each in look_up("workdays", both, *june, "quarry")} == {"quarry.md"}


@pytest.mark.parametrize(
    ("files", "first", "last", "why"),
    [
        ({"a_md": "# Dress\n\nWear what you like.\n"}, date(2031, 1, 1), date(2031, 1, 9), "no holiday calendar"),
        ({}, date(2031, 12, 20), date(2032, 1, 9), "covers 2031"),
        ({}, date(2031, 2, 1), date(2031, 1, 9), "in that order"),
        ({}, date.min, date.max, "five years"),
    ],
)
def test_a_look_up_that_cannot_be_computed_says_why(files, first, last, why):
    with pytest.raises(PolicybotError, match=why):
        look_up("workdays", library(**files), first, last)


def test_two_copies_that_spell_a_holiday_differently_give_one_count():
    contents = library(harbour_md=HARBOUR, copy_md=HARBOUR.replace("Charter Day", "Charter Feast"))
    assert ask("working days from 13 to 17 January 2031", contents).values == ["4 working days"]


def test_a_list_of_optional_days_under_another_heading_is_no_other_site():
    text = """# Holidays 2031\n\n## Notice\n\n- Charter Day: 17 January\n- Bell Day: 3 June\n- Rope Day: 4 August
\n## Registrar\n\nOptional holidays:\n\n- Kite Day: 15 January\n- Plum Day: 5 June\n- Reed Day: 6 August"""
    assert ask("working days from 13 to 17 January 2031", library(notice_md=text)).values == ["4 working days"]


def test_a_region_has_the_holidays_of_the_country_in_its_table():
    rows = ["Charter Day,2031-01-17,Ruritania", "Bell Day,2031-06-03,Ruritania", "Rope Day,2031-08-04,Ruritania"]
    contents = library(holidays_csv="\n".join(["Holiday,Date,Location", *rows, "Kite Day,2031-01-15,Zenda"]))
    counts = [ask(f"working days from 13 to 17 January 2031 in {place}", contents) for place in ("Zenda", "Ruritania")]
    assert [each.values for each in counts] == [["3 working days"], ["4 working days"]]
    assert ask("which holidays are Zenda only?", contents) is None


@pytest.mark.parametrize("read_lines", ["", "- Rope Day: 3 November\n- Keel Day: 4 November\n"])
def test_no_count_is_given_over_a_day_that_an_unread_line_names(read_lines):
    line = "- Mast Day is kept by all of the yards and all of the boats along the river on 9 June 2031\n"
    contents = library(harbour_md=HARBOUR.replace("## Optional", f"{line}{read_lines}\n## Optional"))
    assert ask("working days from 9 to 13 June", contents) is None
    assert ask("working days from 16 to 20 June", contents).values == ["5 working days"]
