from dataclasses import replace
from datetime import date

import pytest

from rag.calendars.dates import read_when
from rag.documents import Block, Document
from tests.calendar.asking import HARBOUR, ask, library
from tests.support.reading import markdown_table

SITES = {
    "codes_html": "<table><tr><th rowspan=2>Holiday<th rowspan=2>Date<th colspan=2>Location<tr><th>Oslo<th>Lima"
    "<tr><td>New Year<td>1 Jan 2031<td>NH<td>NH<tr><td>Charter Day<td>17 Jan 2031<td>LH<td>"
    "<tr><td>Lantern Day<td>14 Mar 2031<td><td>LH<tr><td>Winter Day<td>25 Dec 2031<td>NH<td>NH</table>",
    "marks_csv": "Holiday,Date,Oslo,Lima\nNew Year's Day,01/01/2031,Yes,Yes\nCharter Day,17/01/2031,Yes,No\n"
    "Lantern Day,14/03/2031,No,Yes\nFounders' Day,02/06/2031,Yes,Optional\nWinter Day,25/12/2031,Yes,Yes\n",
    "locations_csv": "Holiday,Date,Location\nNew Year's Day,2031-01-01,All\nCharter Day,2031-01-17,Oslo\n"
    'Lantern Day,2031-03-14,Lima\nWinter Day,2031-12-25,"Oslo, Lima"\n',
    "columns_csv": "Holiday,Oslo,Lima\nNew Year's Day,1 Jan 2031,1 Jan 2031\nCharter Day,17 Jan 2031,-\n"
    "Lantern Day,-,14 Mar 2031\nWinter Day,25 Dec 2031,25 Dec 2031\n",
    "export_csv": "Date,Holiday,Jurisdiction\n20310101,New Year,Oslo\n20310117,Charter Day,Oslo\n"
    "20311225,Winter Day,Oslo\n20310101,New Year,Lima\n20310314,Lantern Day,Lima\n20311225,Winter Day,Lima\n",
    "lists_md": "# Holidays 2031\n\n## Oslo\n\n- New Year's Day: 1 January\n- Charter Day: 17 January\n"
    "- Winter Day: 25 December\n\n## Lima\n\n- 1 January – New Year's Day\n- 14 March – Lantern Day\n"
    "- 25 December – Winter Day\n",
}


def table(*rows, heading="Holidays 2031"):
    return library(a_md=f"# {heading}\n\n{markdown_table(*rows)}")


@pytest.mark.parametrize("name", SITES)
def test_two_sites_are_never_mixed(name):
    contents = library(**{name: SITES[name]})
    assert ask("Oslo working days in January", contents).values == ["21 working days"]
    assert ask("working days in January in lima", contents).values == ["22 working days"]
    assert ask("holidays for the Quito office", contents) is None
    assert [choice.label for choice in ask("working days in January", contents).choices] == ["Oslo", "Lima"]


@pytest.mark.parametrize(
    "body",
    [
        "1 January 2031 – New Year\n\n17 January 2031 – Charter Day\n\n2 June 2031 – Kite Day\n\nDated 6 January 2031",
        markdown_table("Holiday|Month|Date", "New Year|January|1", "Charter Day|January|17", "Kite Day|June|2"),
    ],
)
def test_holidays_a_paragraph_each_or_with_a_column_for_the_month(body):
    contents = library(list_md=f"# Holidays 2031\n\nHarbour Works, Pier 4\n\n{body}\n")
    assert ask("working days in January at Harbour Works", contents).values == ["21 working days"]


@pytest.mark.parametrize(
    ("written", "days"),
    [
        ("Third Monday in January", ["01-20"]),
        ("last Friday of May", ["05-30"]),
        ("Monday before May 25th", ["05-19"]),
        ("Monday on or before May 26", ["05-26"]),
        ("Friday before Easter", ["04-11"]),
        ("Friday after the fourth Thursday in November", ["11-28"]),
        ("Fourth Thursday in November and the day after", ["11-27", "11-28"]),
        ("24 & 26 December", ["12-24", "12-26"]),
        ("Dec 30 - Jan 1", ["12-30", "12-31", "01-01"]),
        ("15 March (observed 17 March)", ["03-17"]),
        ("17 March (in lieu of 15 March)", ["03-17"]),
        ("December 24, 25, 26", ["12-24", "12-25", "12-26"]),
        ("Mid August", []),
    ],
)
def test_how_a_holiday_is_dated(written, days):
    assert [f"{day:%m-%d}" for day in read_when(written).days(2031)] == days


@pytest.mark.parametrize(
    "line",
    [
        "Lantern Day: 15 March (observed 17 March)",
        "Monday 17 March - Lantern Day",
        "Lantern Day on Monday, March 17",
        "Lantern Day (third Monday in March)",
    ],
)
def test_a_listed_holiday_is_read_however_it_is_written(line):
    contents = library(a_md=f"# Holidays 2031\n\n- New Year: 1 January\n- {line}\n- Winter Day: 25 December\n")
    assert ask("working days from 17 to 21 March", contents).text.endswith("counted: Lantern Day, 17 March 2031.")


@pytest.mark.parametrize(
    "body",
    [
        markdown_table("2030|2031", "1 January|1 January", "18 March|17 March", "25 December|25 December"),
        "- 2031-01-01\n- 2031-03-15 - 2031-03-17\n- 2031-12-25",
        markdown_table(
            "Holiday|2030|2031",
            "One January 1|Jan 1|Jan 1",
            "Kite March 16|Mar 18|Mar 17",
            "Yule December 25|Dec 25|Dec 25",
        ),
    ],
)
def test_days_without_plain_names_are_still_days_off(body):
    contents = library(a_md=f"# Holidays\n\nOur staff in Tarn have these days off.\n\n{body}\n")
    question = "I'm in Tarn, away 17 to 21 March. how many days come off my allowance?"
    assert ask(question, contents).values == ["4 working days"]
    assert ask(question.replace("Tarn", "Quito"), contents) is None


def test_a_holiday_may_be_dated_by_another():
    rows = (
        "Holiday|Date",
        "New Year|1 January",
        "Harvest Day|First Thursday in October",
        "Rest Day|Friday after Harvest",
    )
    assert "Friday 3 October 2031" in ask("when is Rest Day?", table(*rows, heading="Holidays")).text


def test_observed_and_closing_dates_have_their_own_columns():
    observed = table("Holiday|Date|Observed", "One|1 Jan|1 Jan", "Lantern|15 Mar|17 Mar", "Winter|25 Dec|25 Dec")
    ranges = table("Holiday|From|To", "One|1 Jan|1 Jan", "Lantern|17 Mar|19 Mar", "Winter|25 Dec|26 Dec")
    counts = [ask("working days from 17 to 21 March", each).values for each in (observed, ranges)]
    assert counts == [["4 working days"], ["2 working days"]]


def test_a_column_for_each_year():
    contents = table(
        "Holiday|2031|2032", "One|1 Jan|1 Jan", "Kite Day|4 Jun|9 Jun", "Winter|25 Dec|25 Dec", heading="Holidays"
    )
    assert "Wednesday 9 Jun 2032" in ask("when is Kite Day in 2032?", contents).text
    assert "9 Jun 2032" in ask("when is Kite Day?", contents, today=date(2031, 8, 1)).text


@pytest.mark.parametrize("year", ["2031-32", "2031-2032", "FY2032"])
def test_a_fiscal_year_runs_on_into_the_next(year):
    rows = "Holiday|Date", "Opening Day|1 September", "Winter Day|25 December", "Charter Day|16 January", "Kite|4 June"
    contents = table(*rows, heading=f"Holidays {year}")
    assert "Charter Day" in ask("holidays in January 2032", contents).text
    assert "25 December 2031" in ask("when is Winter Day in 2031?", contents).text
    assert ask("holidays in January 2031", contents).status == "not_found"


def test_a_sites_lists_for_two_years_are_one_calendar_in_whatever_order():
    days = "- Winter Day: 25 December\n- Kite Day: {} June\n- New Year: 1 January\n\n"
    lists = [("## Lima\n\n### Lima 2031", 4), ("### Lima 2030", 5), ("## Oslo\n\n### Oslo 2031", 6)]
    contents = library(a_md="# Holidays\n\n" + "".join(f"{head}\n\n{days.format(day)}" for head, day in lists))
    assert ask("Lima working days from 23 Dec 2030 to 3 Jan 2031", contents).values == ["8 working days"]
    assert ask("when is Kite Day in Oslo?", contents).text == "Kite Day: Friday 6 June 2031"


def test_a_mistyped_year_does_not_hide_its_holiday():
    contents = table("Holiday|Date", "One|1 Jan 2031", "Kite Day|4 Jun 2013", "Yule|25 Dec 2031")
    assert "Kite Day: 4 Jun 2013" in ask("holidays in June", contents).notes[0]
    assert ask("holidays in 2020", contents).status == "not_found"


def test_stated_weekdays_must_bear_out_the_year_though_one_may_be_a_slip():
    rows = "Holiday|Date|Day", "Charter Day|17 January|Friday", "Kite Day|4 June|Sun", "Winter Day|25 Dec|Thu"
    assert "Kite Day" in ask("holidays in June 2031", table(*rows)).text
    assert ask("holidays in June 2030", table(*rows, heading="Holiday notice 7 of 2030")) is None
    assert ask("holidays in June", table(*rows, heading="Holidays")) is None


def test_a_holiday_named_like_a_date_is_listed():
    rows = '"Wednesday, January 1, 2031",New Year\n"Friday, March 14, 2031",March 14th\n"Dec 25, 2031",Yule\n'
    assert "• March 14th: Friday, March 14, 2031" in ask("list the holidays", library(closures_csv=rows)).text


def test_a_remark_marks_or_limits_its_row_and_no_other():
    rows = (
        "Name|Date|Remarks",
        "One|1 Jan|",
        "Kite|4 Jun|Restricted Holiday",
        "Leek|3 Mar|Only in Wales",
        "Yule|25 Dec|",
    )
    assert ask("list the holidays", table(*rows)).text.splitlines() == [
        "4 holidays in 2031, 3 mandatory and 1 optional:",
        "• One: Wednesday 1 Jan 2031",
        "• Leek: Monday 3 Mar 2031 – Only in Wales",
        "• Kite (optional): Wednesday 4 Jun 2031",
        "• Yule: Thursday 25 Dec 2031",
    ]
    assert ask("working days in March", table(*rows)) is None


@pytest.mark.parametrize(
    "rows",
    [
        ("Pay date|Holiday", "3 Jan|New Year", "6 Jun|Kite Day", "26 Dec|Winter Day"),
        ("Holiday|Date|Day off", "One|1 Jan|2 Jan", "Kite Day|4 Jun|6 Jun", "Winter Day|25 Dec|26 Dec"),
        ("Event|Date", "Term begins|6 Jan", "Kite Day|4 Jun", "Term ends|19 Dec"),
    ],
)
def test_dates_that_may_not_be_days_off_are_not_taken_for_holidays(rows):
    assert ask("holidays in June", table(*rows, heading="Dates and holidays 2031")) is None


def test_a_documents_own_dates_are_not_holidays():
    text = HARBOUR.replace("\n\n", "\n\nEffective: 3 March 2031  \nUpdated: 4 March 2031\n\n", 1)
    assert ask("holidays in March", library(a_md=text)).values == ["1 holiday"]


def test_a_table_stored_without_its_column_kinds_is_still_read():
    ((key, content),) = library().items()
    bare = {"kinds": [], "naming_columns": [], "sections": []}
    blocks = [
        block.model_copy(update={"table": block.table and block.table.model_copy(update=bare)})
        for block in content.document.blocks
    ]
    old = replace(content, document=content.document.model_copy(update={"blocks": blocks}))
    assert ask("working days in June", {key: old}).values == ["20 working days"]


def test_a_diary_export_ends_each_holiday_on_the_day_that_it_starts():
    rows = [("New Year", "01-01", "01-02"), ("Charter Day", "01-17", "01-18"), ("Kite Day", "06-04", "06-05")]
    lines = [f"hw_{n},{name},2031-{start},2031-{end}" for n, (name, start, end) in enumerate(rows, 10)]
    answer = ask("working days in January", library(holidays_csv="\n".join(["UID,Summary,Start,End", *lines])))
    assert answer.values == ["21 working days"]
    assert "Charter Day" in answer.text and "hw_" not in answer.text


def test_a_month_with_one_holiday_is_read():
    march = ["3 March: Oak Day", "14 March: Lantern Day", "17 March: End of Fast"]
    months = {"January": ["1 January: New Year"], "March": march, "June": ["4 June: Kite Day"]}
    text = "".join(f"\n## {month}\n\n" + "".join(f"- {day}\n" for day in days) for month, days in months.items())
    assert ask("list the holidays", library(a_md=f"# Holidays 2031\n{text}")).values == ["5 holidays"]


def test_a_line_without_a_date_is_named_as_left_out():
    lines = ["New Year (1 January)", "Mayor's Day", "Lantern Day (14 March)", "Kite Day (4 June)"]
    answer = ask("list the holidays", library(a_md="# Holidays\n\nWe close on these days:\n\n" + "\n\n".join(lines)))
    assert answer.values == ["3 holidays"]
    assert "Mayor's Day" in answer.notes[0]


@pytest.mark.parametrize(
    ("question", "count"),
    [
        ("holidays in March, weekends too", "1 holiday"),
        ("holidays in January, weekends as well", "3 holidays"),
        ("which holidays are still to come this year?", "5 holidays"),
        ("holidays may-september", "3 holidays"),
    ],
)
def test_words_that_widen_or_narrow_a_list(question, count):
    assert ask(question).values == [count]


def test_a_named_holiday_in_a_year_that_is_not_covered_is_not_found():
    other = "# Mill holidays 2031\n\n- Oak Day: 3 March\n- Elm Day: 4 April\n- Ash Day: 5 May\n"
    assert ask("when is Lantern Day in 2034?", library(harbour_md=HARBOUR, mill_md=other)).status == "not_found"


def test_among_other_events_the_days_off_are_those_marked_closed():
    text = """# Course calendar 2031

| Date | Event |
|---|---|
| 6 January | Teaching begins |
| 17 January | Charter Day (campus closed) |
| 20 January | Regatta Day (campus open) |
| 2 June | Founders' Day (campus closed) |
| 16 June | Exams begin |
| 25 December | Midwinter (campus closed) |
"""
    assert ask("working days from 13 January to 24 January", library(a_md=text)).values == ["9 working days"]


def test_a_month_and_a_day_in_two_cells_are_one_date():
    rows = "Oak Day,March,3\nKite Day,June,4\nAsh Day,June,18\n"
    contents = library(holidays_csv=f"Holiday,When,\n{rows}")
    assert ask("working days from 2 June to 6 June", contents).values == ["4 working days"]


def test_a_count_beside_a_month_is_no_date():
    rows = "Oak Day,March,3\nKite Day,June,2\nAsh Day,July,1\n"
    assert ask("working days from 2 June to 6 June", library(holidays_csv=f"Holiday,Month,Days off\n{rows}")) is None


def test_pupils_holidays_are_not_taken_off_a_count():
    text = "# Holidays 2031\n\n- Oak Day: 3 March\n- School holidays: 7 April to 18 April\n- Kite Day: 4 June\n"
    assert ask("working days from 7 April to 11 April", library(a_md=text)) is None
    assert ask("working days from 2 June to 6 June", library(a_md=text)).values == ["4 working days"]


def test_optional_holidays_that_are_declined_stay_working_days():
    assert ask("working days from 2 June to 6 June, not using an optional holiday").values == ["4 working days"]


@pytest.mark.parametrize(
    "lines",
    [
        "New Year 1 January\nThe Day of the First Harbour Charter of the Town 4 July (observed)\nKite Day 2 September",
        "- New Year 1 January\n- Lantern Day 14 March\n- Charter Day 4 July (observed) Kite Day 2 September",
    ],
)
def test_holidays_on_one_line_or_on_unparted_lines_all_count(lines):
    contents = library(a_md=f"# Holidays 2031\n\n{lines}\n")
    assert ask("working days from 30 June to 4 July", contents).values == ["4 working days"]
    assert ask("working days from 1 to 5 September", contents).values == ["4 working days"]


def test_a_cell_may_hold_two_closures():
    closures = "Works closure | 7 July to 9 July; 14 July through 16 July"
    contents = table("Holiday | Date", "New Year | 1 January", closures, "Winter Day | 25 December")
    assert ask("working days from 7 to 18 July", contents).values == ["4 working days"]


def test_a_list_that_opens_with_its_year_does_not_hold_for_every_year():
    lines = ["2030: Charter Day, 4 July\nKite Day, 2 September", "Lantern Day, 1 October\nWinter Day, 25 December"]
    [content] = library().values()
    blocks = [Block(type="paragraph", text=text, path=["Holidays"]) for text in lines]
    contents = {"a": replace(content, document=Document(name="a.pdf", blocks=blocks))}
    assert ask("working days in October 2030", contents).values == ["22 working days"]
    assert ask("working days in October 2031", contents).status == "not_found"


def test_a_year_that_opens_a_list_does_not_reach_into_the_next_section():
    old = Block(type="paragraph", text="2030: the list was last changed", path=["History"])
    days = Block(
        type="paragraph", text="Kite Day, 2 July\nLantern Day, 1 October\nWinter Day, 25 December", path=["Holidays"]
    )
    [content] = library().values()
    contents = {"a": replace(content, document=Document(name="a.pdf", blocks=[old, days]))}
    assert ask("working days in October 2031", contents).values == ["22 working days"]


def test_no_count_is_given_for_a_month_with_a_holiday_whose_day_cannot_be_read():
    rows = ["New Year | 1 January", "Kite Day | 1Oh July", "Lantern Day | 1 October", "Winter Day | 25 December"]
    assert ask("working days in July", table("Holiday | Date", *rows)) is None
    assert ask("working days in October", table("Holiday | Date", *rows)).values == ["22 working days"]


@pytest.mark.parametrize("day", ["22d July", "22{d July", '22" July'])
def test_a_garbled_ending_of_a_day_does_not_hide_it(day):
    assert read_when(day).days(2031) == [date(2031, 7, 22)]


def test_what_every_row_says_names_the_calendar():
    days = {"2031-01-01": "New Year", "2031-03-17": "Lantern Day", "2031-06-02": "Kite Day", "2031-12-25": "Yule"}
    rows = "\n".join(f"{day},westmarch,{name}" for day, name in days.items())
    contents = library(holidays_csv=f"date,zone,title\n{rows}")
    assert ask("how many working days in March 2031 in Westmarch", contents).values == ["20 working days"]
    assert ask("how many working days in March 2031 in Eastmarch", contents) is None


def test_a_calendar_that_could_not_be_read_is_not_said_to_be_missing():
    question = "which holidays are in June 2033?"
    assert ask(question).status == "not_found"
    unread = library(next_md="# Holidays 2033\n\nSee the poster in the canteen.")
    assert ask(question, library() | unread) is None


def test_an_optional_day_with_only_a_month_is_not_among_the_mandatory():
    contents = library(harbour_md=HARBOUR.replace("| Kite Day | 4 June |", "| Kite Day | June |\n| Fair | 9 May |"))
    answer = ask("mandatory holidays in June 2031", contents)
    assert "Founders" in answer.text and "Kite" not in answer.text


def test_a_date_that_is_repeated_in_another_script_is_one_day():
    contents = table("Holiday|Date", "New Year|१ 1 January", "Charter Day|१७ 17 January", "Kite Day|२ 2 June")
    assert ask("working days in January", contents).values == ["21 working days"]


def test_sites_in_brackets_after_the_names_get_their_own_calendars():
    days = ["New Year (All)|1 January", "Kite Day (Chile, Peru)|3 March", "Harvest Day (Chile)|4 March"]
    days += ["Lantern Day (Chile Peru)|5 March", "Regatta Day (Peru: Lima)|2 June"]
    contents = table("Holiday|Date", *days)
    assert ask("working days in March in Chile", contents).values == ["18 working days"]
    assert ask("working days in March in Peru", contents).values == ["19 working days"]
    assert ask("working days in January in Peru", contents).values == ["22 working days"]
    assert ask("working days in March", contents).status == "clarify"
    assert ask("working days in June in Peru", contents) is None


def test_other_names_in_brackets_are_no_sites():
    days = ["Kite Day (Basant)|3 March", "Harvest Day (Lohri)|4 March", "Lantern Day (Deepam)|5 March"]
    assert ask("working days in March", table("Holiday|Date", *days)).values == ["18 working days"]


def test_dates_with_no_year_are_read_only_where_their_order_shows():
    def holidays(last):
        contents = table("Date|Holiday", "01/01|New Year", "03/04|Lantern Day", f"{last}|Winter Day")
        return ask("holidays in March", contents)

    assert "Lantern Day: Tuesday 4 March 2031" in holidays("12/25").text
    assert holidays("25/12").text.startswith("No holidays")
    assert holidays("12/12") is None
