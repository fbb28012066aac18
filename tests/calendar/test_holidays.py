from datetime import date

import pytest

from tests.calendar.asking import HARBOUR, QUARRY, ask, library

NAMES = [line.split(" | ")[0][2:] for line in HARBOUR.splitlines() if " | " in line and "| Date" not in line]


@pytest.mark.parametrize(
    ("question", "expected"),
    [
        ("mandatory holidays in Q1", ["New Year's Day", "Charter Day", "Lantern Day"]),
        ("optional holidays in June", ["Kite Day"]),
        ("June holidays, not the optional ones", ["Founders' Day"]),
        ("which holidays fall on a weekend?", ["Lantern Day"]),
        ("holidays on Mondays in the first half of the year", ["Founders' Day", "Regatta Day"]),
        ("holidays after June", ["Harvest Day", "Winter Break"]),
        ("when are we closed in september", ["Harvest Day"]),
        ("leave from Dec 10 for 3 weeks, which holidays fall in it?", ["Winter Break"]),
        ("holidays next month", ["Lantern Day"]),
        (
            "how many fixed holidays are left this year?",
            ["Lantern Day", "Founders' Day", "Harvest Day", "Winter Break"],
        ),
        ("when is the next holiday?", ["Lantern Day"]),
        ("when is the next optional holiday?", ["Kite Day"]),
        ("next holiday on a Monday", ["Founders' Day"]),
        ("what was the most recent holiday?", ["Charter Day"]),
        ("what is the last holiday of the year?", ["Winter Break"]),
        ("when is kite day", ["Kite Day"]),
        ("when are Charter Day and Lantern Day?", ["Charter Day", "Lantern Day"]),
        ("is June 2 a holiday?", ["Founders' Day"]),
    ],
)
def test_an_answer_holds_all_that_match_and_no_others(question, expected):
    answer = ask(question)
    assert [name for name in NAMES if name in answer.text] == expected
    assert answer.citations[0].document == "harbour.md"
    assert all(value in answer.text for value in answer.values)


def test_optional_holidays_are_marked_and_counted_apart():
    assert ask("January holidays").text.splitlines() == [
        "3 holidays in January 2031, 2 mandatory and 1 optional:",
        "• New Year's Day: Wednesday 1 January 2031",
        "• Charter Day: Friday 17 January 2031",
        "• Regatta Day (optional): Monday 20 January 2031",
    ]


def test_a_rule_is_shown_with_its_date_and_its_row_is_cited():
    answer = ask("when is Harvest Day?")
    assert answer.text == "Harvest Day: Last Monday in September (Monday 29 September 2031)"
    assert answer.citations[0].quote == "Harvest Day | Last Monday in September"


def test_the_days_to_a_holiday():
    assert ask("how many days until Lantern Day?").text.endswith("15 March 2031, 33 days from today")


def test_a_closure_that_is_not_in_the_list_is_quoted_beside_it():
    answer = ask("holidays in June", library(harbour_md=HARBOUR + "\nThe works are also closed on 5 June.\n"))
    assert answer.notes == ["The document says: “The works are also closed on 5 June.”"]


def test_a_long_list_is_a_table():
    more = "".join(f"| Feast {letter * 3} | {day} May |\n" for day, letter in enumerate("bcdfg", 1))
    answer = ask("all holidays this year", library(harbour_md=HARBOUR + more))
    assert answer.text == "13 holidays in 2031, 6 mandatory and 7 optional:"
    assert len(answer.table) == 14


@pytest.mark.parametrize(
    ("question", "verdict"),
    [
        ("is 2 June a holiday?", "yes"),
        ("are we open on 2 June?", "no"),
        ("is 3 June a holiday?", "no"),
        ("is 3 June a working day?", "yes"),
        ("is 7 June a working day?", "no"),
        ("is 4 June a holiday?", None),
        ("do we get Charter Day off?", "yes"),
        ("do we work on Charter Day?", "no"),
        ("do we get Kite Day off?", None),
        ("is Charter Day on a Monday?", None),
        ("are there any holidays in April?", "no"),
    ],
)
def test_verdicts(question, verdict):
    assert ask(question).verdict == verdict


def test_none_is_said_only_of_a_month_that_the_calendar_covers():
    answer = ask("holidays in February")
    assert (answer.status, answer.text) == ("answered", "No holidays in February 2031.")
    for question in ("holidays in February 2032", "holidays next year", "when is Kite Day in 2030?"):
        assert ask(question).status == "not_found"
        assert "covers 2031" in ask(question).text


def test_an_old_calendar_is_never_passed_off_as_this_years():
    later = date(2034, 5, 1)
    assert ask("when is Kite Day?", today=later).notes == ["I have no calendar for today, so this is for 2031."]
    for question in ("holidays this year", "next holiday?", "how many working days from 1 June to 9 June"):
        assert ask(question, today=later).status == "not_found"


def test_a_holiday_without_a_date_is_not_hidden():
    contents = library(harbour_md=HARBOUR.replace("15 March", "To be announced"))
    for question in ("list the holidays", "working days in March", "next holiday", "is 3 March a holiday?"):
        assert "Lantern Day: To be announced" in ask(question, contents).notes[0]


@pytest.mark.parametrize(
    "question",
    [
        "how many optional holidays can I take?",
        "how many optional holidays do we get?",
        "what is the overtime rate on a holiday?",
        "how many days of holiday do I get in 2031?",
        "how much holiday is left this year?",
        "can I take holiday in March?",
        "are holidays paid?",
        "quito: what are the holidays?",
        "I would like flexible hours, what do I do first?",
        "is Charter Day paid?",
        "I am a contractor. do I get Charter Day off?",
        "is the last day of the year a holiday?",
        "who works on Charter Day?",
        "when is the staff survey?",
        "what is the dress code?",
        "holidays for the Quito office",
        "I am in quito, what are the holidays?",
        "holidays that are not on a Monday",
        "holidays other than Charter Day",
        "first holiday after Charter Day",
        "holidays between Charter Day and Kite Day",
        "which month has the most holidays?",
        "when is the next holiday and when is payday?",
    ],
)
def test_a_question_that_is_not_wholly_bound_gets_no_proposal(question):
    assert ask(question) is None


def test_the_question_then_the_background_then_the_profile_picks_the_calendar():
    both = library(harbour_md=HARBOUR, quarry_md=QUARRY)
    assert "9 July" in ask("when is Founders' Day at Quarry?", both, office="Harbour").text
    assert "2 June" not in ask("when is Founders' Day?", both, background="I work at Quarry.").text
    assert ask("when is Founders' Day?", both, background="I work at Foundry.") is None
    answer = ask("when is Founders' Day?", both, office="Quarry")
    assert "2 June" not in answer.text
    assert answer.notes == ["I used “Quarry Works Holidays 2031”, going by your profile."]


def test_calendars_that_differ_are_asked_about():
    both = library(harbour_md=HARBOUR, quarry_md=QUARRY)
    assert ask("when is Kite Day?", both).text == "Kite Day (optional): Wednesday 4 June 2031"
    unclear = ask("list the holidays", both)
    assert (unclear.status, unclear.choices[1].about) == ("clarify", "office")
    assert "9 July" in ask(unclear.choices[1].question, both).text


def test_each_years_file_answers_for_its_year():
    years = library(a_md=HARBOUR, b_md=HARBOUR.replace("2031", "2032").replace("4 June", "9 June"))
    assert "4 June 2031" in ask("when is Kite Day?", years).text
    assert "9 June 2032" in ask("when is Kite Day next year?", years).text
    assert ask("working days from 15 Dec 2031 to 20 Jan 2032", years) is None


@pytest.mark.parametrize(
    ("question", "expected"),
    [
        ("mandatory holidays from March to the end of September", ["Lantern Day", "Founders' Day", "Harvest Day"]),
        ("mandatory holidays from September to the end of 2031", ["Harvest Day", "Winter Break"]),
    ],
)
def test_a_stretch_may_run_to_the_end_of_a_month_or_year(question, expected):
    assert [name for name in NAMES if name in ask(question).text] == expected


def test_a_weekend_day_is_answered_with_the_holiday_beside_it():
    assert ask("is 1 June a holiday?").text.endswith("not a holiday on the list, which has Founders' Day, 2 June 2031.")


@pytest.mark.parametrize("limit", ["before the end of June", "by the end of June"])
def test_the_end_of_a_month_is_not_taken_for_the_month_outside_a_range(limit):
    assert ask(f"holidays in 2031 {limit}") is None
