from datetime import UTC, date, datetime, timedelta
from uuid import uuid4

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from ingestion.options import ReadingOptions
from ingestion.reading import read_document
from rag.answers import Question
from rag.calendars.answerer import propose_from_calendars
from rag.calendars.options import CalendarOptions
from rag.library.view import Content, Version

TODAY = date(2031, 2, 10)
HARBOUR = """# Harbour Works Holidays 2031

## Mandatory holidays

| Holiday | Date |
|---|---|
| New Year's Day | 1 January |
| Charter Day | 17 January |
| Lantern Day | 15 March |
| Founders' Day | 2 June |
| Harvest Day | Last Monday in September |
| Winter Break | 24-26 December |

## Optional holidays

| Holiday | Date |
|---|---|
| Regatta Day | 20 January |
| Kite Day | 4 June |
"""
SITES = """Holiday,Date,Oslo,Lima
New Year's Day,01/01/2031,Yes,Yes
Charter Day,17/01/2031,Yes,No
Lantern Day,14/03/2031,No,Yes
Founders' Day,02/06/2031,Yes,Optional
Winter Day,25/12/2031,Yes,Yes
"""


def content(text, name="harbour.md"):
    document = read_document(text.encode(), name, ReadingOptions())
    return Content(Version(uuid4().hex, name, name, document.title, datetime.now(UTC)), document, [])


def ask(question, *contents, today=TODAY, weekend="sat,sun"):
    asked = Question(text=question, today=today)
    proposal = propose_from_calendars(asked, [], contents or [content(HARBOUR)], CalendarOptions(weekend=weekend))
    return proposal and proposal.answer


@pytest.mark.parametrize(
    ("question", "expected"),
    [
        ("mandatory holidays in Q1", ["New Year's Day", "Charter Day", "Lantern Day"]),
        ("optional holidays in June", ["Kite Day"]),
        ("which holidays fall on a weekend?", ["Lantern Day"]),
        ("when are we closed in september", ["Harvest Day"]),
        ("leave from Dec 10 for 3 weeks, which holidays fall in it?", ["Winter Break"]),
        ("when is the next holiday?", ["Lantern Day"]),
        ("when is kite day", ["Kite Day"]),
        ("is June 2 a holiday?", ["Founders' Day"]),
        ("holidays next month", ["Lantern Day"]),
    ],
)
def test_a_list_holds_all_that_match_and_no_others(question, expected):
    names = [line.split(" | ")[0][2:] for line in HARBOUR.splitlines() if " | " in line and "| Date" not in line]
    answer = ask(question)
    assert [name for name in names if name in answer.text] == expected
    assert answer.citations[0].document == "harbour.md"


def test_mandatory_and_optional_are_kept_apart_and_counted():
    assert ask("January holidays").text.splitlines() == [
        "3 holidays in January 2031.",
        "Mandatory (2): New Year's Day (1 January); Charter Day (17 January).",
        "Optional (1): Regatta Day (20 January).",
    ]


def test_a_long_list_is_a_table():
    answer = ask("all holidays this year", content(HARBOUR + "| Quiet Day | 5 June |\n"))
    assert answer.text == "9 holidays in 2031, 6 mandatory and 3 optional:"
    assert answer.table[5] == ["Harvest Day", "Last Monday in September: 29 September", "mandatory"]


def test_none_is_said_only_of_a_month_that_the_calendar_covers():
    assert (ask("holidays in February").status, ask("holidays in February").text) == (
        "answered",
        "No holidays in February 2031.",
    )
    for question in ("holidays in February 2032", "working days from 22 Dec 2031 to 9 Jan 2032"):
        answer = ask(question)
        assert answer.status == "not_found"
        assert "January 2031 to December 2031" in answer.text


def test_an_old_calendar_is_never_passed_off_as_this_years():
    later = date(2034, 5, 1)
    assert ask("holidays in June", today=later).notes == ["I have no calendar for 2034, so this is for 2031."]
    assert ask("holidays this year", today=later).status == "not_found"
    assert ask("how many working days from 1 June to 9 June", today=later).status == "not_found"


def test_a_holiday_without_a_date_is_not_hidden():
    calendar = content(HARBOUR.replace("15 March", "To be announced"))
    assert ask("holidays in March", calendar).working == ["The calendar gives no date for Lantern Day."]
    assert "would lower the count" in ask("working days in March", calendar).notes[0]


@pytest.mark.parametrize(
    "question",
    [
        "how many optional holidays can I take?",
        "what is the overtime rate on a holiday?",
        "how many days of holiday do I get in 2031?",
        "when is the staff survey?",
        "what is the dress code?",
        "I am moving house in June, any extra days off?",
    ],
)
def test_questions_about_rules_are_left_to_the_prose(question):
    assert ask(question) is None


@pytest.mark.parametrize(
    ("question", "start"),
    [
        ("off 10 March to 21 March, how many days?", "10 working days from Monday 10 March 2031"),
        ("2 weeks of leave from June 2: how many days?", "9 working days from Monday 2 June 2031 to Sunday 15 June"),
        ("away from Dec 22, back on Dec 29. how many leave days?", "2 working days"),
        ("I work mon-sat. how many days is 10-16 March?", "5 working days"),
        ("working days between 1 and 6 June", "4 working days"),
        ("how many days is a fortnight off from next Monday", "10 working days from Monday 17 February"),
        ("2 weeks WFH from Jan 10, then 2 weeks of leave: how many days?", "19 working days in all: 9 working days"),
    ],
)
def test_working_days(question, start):
    assert ask(question).text.startswith(start)


def test_the_working_names_what_was_and_was_not_taken_off():
    answer = ask("how many working days from 13 January to 16 March 2031?")
    assert "Holidays not counted: Charter Day (17 January)" in answer.text
    assert answer.working == [
        "63 calendar days − 18 weekend days − 1 holiday = 44",
        "Weekend: Saturday and Sunday.",
        "On a weekend, so not taken off twice: Lantern Day (15 March).",
        "Optional, so counted as working days: Regatta Day (20 January).",
    ]


def test_an_end_before_the_start_is_refused():
    assert ask("working days from 9 June 2031 to 2 June 2031").status == "not_found"


SITE_LAYOUTS = {
    "marks.csv": SITES,
    "locations.csv": "Holiday,Date,Location\nNew Year's Day,2031-01-01,All\nCharter Day,2031-01-17,Oslo\n"
    'Lantern Day,2031-03-14,Lima\nWinter Day,2031-12-25,"Oslo, Lima"\n',
    "columns.csv": "Holiday,Oslo,Lima\nNew Year's Day,1 Jan 2031,1 Jan 2031\nCharter Day,17 Jan 2031,-\n"
    "Lantern Day,-,14 Mar 2031\nWinter Day,25 Dec 2031,25 Dec 2031\n",
    "lists.md": "# Holidays 2031\n\n## Oslo\n\n- New Year's Day: 1 January\n- Charter Day: 17 January\n"
    "- Winter Day: 25 December\n\n## Lima\n\n- 1 January – New Year's Day\n- 14 March – Lantern Day\n"
    "- 25 December – Winter Day\n",
}


@pytest.mark.parametrize("name", SITE_LAYOUTS)
def test_two_sites_are_never_mixed(name):
    calendar = content(SITE_LAYOUTS[name], name)
    assert ask("Oslo working days in January", calendar).text.startswith("21 working days")
    assert ask("Lima working days in January", calendar).text.startswith("22 working days")
    assert ask("holidays for the Quito office", calendar).status == "not_found"
    unclear = ask("working days in January", calendar)
    assert [choice.label for choice in unclear.choices] == ["Oslo", "Lima"]
    assert ask(unclear.choices[1].question, calendar).text.startswith("22 working days")


def test_the_document_is_chosen_by_its_name_and_an_unknown_employer_is_refused():
    other = content(HARBOUR.replace("Harbour", "Quarry").replace("2 June", "9 July"), "quarry.md")
    assert ask("harbour working days in June", content(HARBOUR), other).text.startswith("20 working days")
    assert ask("working days in June at Quarry", content(HARBOUR), other).text.startswith("21 working days")
    assert ask("working days in June at Foundry", content(HARBOUR), other).status == "not_found"
    unclear = ask("working days in June", content(HARBOUR), other)
    assert ask(unclear.choices[1].question, content(HARBOUR), other).text.startswith("21 working days")


def test_an_academic_year_runs_on_into_its_second_year():
    days = "- Opening Day: 1 September\n- Winter Day: 25 December\n- Charter Day: 16 January\n- Kite Day: 4 June\n"
    calendar = content(f"# Holidays 2031-32\n\n{days}")
    assert "Charter Day" in ask("holidays in January 2032", calendar).text
    assert ask("holidays in January 2031", calendar).status == "not_found"


def test_the_observed_date_is_the_day_off():
    rows = "Holiday,Date,Observed\nOne Day,1 Jan 2031,\nLantern Day,15 Mar 2031,17 Mar 2031\nKite Day,4 Jun 2031,\n"
    assert ask("working days from 17 to 21 March", content(rows, "h.csv")).text.startswith("4 working days")


@settings(max_examples=60)
@given(
    holidays=st.lists(st.dates(date(2031, 1, 1), date(2031, 12, 31)), min_size=3, max_size=25),
    optional=st.lists(st.booleans(), min_size=25, max_size=25),
    first=st.dates(date(2031, 1, 1), date(2031, 10, 1)),
    length=st.integers(1, 90),
    spelling=st.sampled_from(["%Y-%m-%d", "%d.%m.%Y", "%d %B %Y", "%b %d, %Y", "%A, %B %d, %Y"]),
    weekend=st.sampled_from([("sat,sun", "1111100"), ("fri,sat", "1111001"), ("sun", "1111110")]),
)
def test_working_days_agree_with_numpy(holidays, optional, first, length, spelling, weekend):
    days = list(zip(holidays, optional, strict=False))
    rows = [
        f"| Feast {chr(97 + n) * 4} | {day:{spelling}} | {'Optional' if is_optional else 'Mandatory'} |"
        for n, (day, is_optional) in enumerate(days)
    ]
    calendar = content("\n".join(["# Holidays 2031", "", "| Holiday | Date | Type |", "|---|---|---|", *rows]))
    last = first + timedelta(length)
    closed = [day for day, is_optional in days if not is_optional]
    expected = np.busday_count(first, last + timedelta(1), weekmask=weekend[1], holidays=closed)
    answer = ask(f"how many working days from {first:{spelling}} to {last:{spelling}}?", calendar, weekend=weekend[0])
    assert answer.text.startswith(f"{expected} working day")


@pytest.mark.parametrize(
    ("line", "shown"),
    [
        ("Sat 15 Mar - Lantern Day (observed Mon 17 Mar)", "Lantern Day (Sat 15 Mar, observed Mon 17 Mar)"),
        ("Lantern Day: 15 March (observed 17 March)", "Lantern Day (15 March (observed 17 March))"),
        ("Lantern Monday, 17 March", "Lantern Monday (17 March)"),
        ("Lantern Day on Monday, March 17", "Lantern Day (Monday, March 17)"),
        ("Lantern Day (third Monday in March)", "Lantern Day (third Monday in March: 17 March)"),
    ],
)
def test_a_listed_holiday_is_read_however_it_is_written(line, shown):
    calendar = content(f"# Holidays 2031\n\n- New Year: 1 January\n- {line}\n- Winter Day: 25 December\n")
    answer = ask("working days from 17 to 21 March", calendar)
    assert answer.text.startswith("4 working days")
    assert shown in answer.text


def test_in_a_calendar_of_mixed_events_only_the_holidays_count():
    rows = [
        "From,To,Event,Type",
        "2031-06-02,,Founders' Day,Holiday",
        "2031-06-05,,Exams begin,Academic",
        "2031-06-09,2031-06-10,Summer Break,Closure",
        "2031-12-25,,Winter Day,Holiday",
    ]
    assert ask("working days in June", content("\n".join(rows), "dates.csv")).text.startswith("18 working days")


def test_holidays_named_in_a_sentence_are_a_calendar():
    days = "Charter Day (January 17), Founders' Day (June 2), the Regatta, and Winter Day (observed December 26)"
    calendar = content(f"# Agreement\n\nIn 2031 our offices are closed for {days}. Pay is not affected.\n")
    assert ask("list all holidays", calendar).text == (
        "4 holidays in 2031: Charter Day (January 17); Founders' Day (June 2); Winter Day (December 26); "
        "the Regatta (no date given)."
    )
    assert ask("holidays in 2032", calendar).status == "not_found"


def test_the_weekdays_decide_between_the_years_that_a_notice_names():
    rows = "| Charter Day | 17 January | Friday |\n| Kite Day | 4 June | Wed |\n| Winter Day | 25 Dec | Thu |"
    head = "# Notice 7 of 2030\n\nThese holidays are for 2031.\n\n## List\n\n| Holiday | Date | Day |\n|-|-|-|\n"
    assert "Kite Day" in ask("holidays in June 2031", content(head + rows)).text
    assert ask("when is kite day in 2030", content(head + rows)).status == "not_found"


def test_a_calendar_that_names_nobody_serves_the_employer_of_the_other_documents():
    handbook = content("# Quarry Handbook\n\nWelcome to Quarry.\n", "handbook.md")
    unnamed = content(HARBOUR.replace("Harbour Works ", ""), "holidays.md")
    assert ask("working days in June at Quarry", handbook, unnamed).text.startswith("20 working days")
    assert ask("quarry working days in June", handbook, content(HARBOUR)).status == "not_found"


def test_days_listed_under_their_months():
    autumn = "## November\n\n- 3 (Mon): Exams\n- 12 (Wed): Charter Day holiday\n- 24-25: Harvest recess, closed\n"
    calendar = content(f"# Term dates 2031-32\n\n{autumn}\n## January\n\n- 2: Winter closure\n- 5: Term begins\n")
    assert ask("working days in November 2031", calendar).text.startswith("17 working days")
    assert "Winter closure (2 January)" in ask("holidays in January 2032", calendar).text
