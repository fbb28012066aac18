"""Tables whose figures hold for a school year, a season or a pay period."""

import pytest

from tests.support.tables import Shelf, markdown, read

SCALES = "# Tutors\n" + "".join(
    f"\n{year}-{year + 1} (+{rise}%)\n\n"
    + markdown([["Step", "Basic", "Senior"], *([n, f"${base + n}", f"${base + 100 + 3 * n}"] for n in (1, 2, 3))])
    for year, rise, base in ((2029, 2, 500), (2030, 3, 700), (2031, 4, 900))
)
CAPS = """Town,Shire,Season start,Season end,Lodging,Meals,Published
Ayr,Fife,05/01/2031,08/31/2031,210,40,07/15/2030
Ayr,Fife,09/01/2031,04/30/2031,160,40,07/15/2030
Fife,Kent,01/01/2031,12/31/2031,130,35,07/15/2030
Deal,Kent,01/01/2031,12/31/2031,120,30,07/15/2030
"""
RUNS = """Run,Period begins,Period ends,Check date
R1,5/18/2031,5/31/2031,6/6/2031
R2,6/1/2031,6/14/2031,6/20/2031
R3,6/15/2031,6/28/2031,7/4/2031
"""
TRAVEL = "# Rail\n\n" + markdown([["Grade", "Class"], ["M1 - M3", "Saloon"], ["T1 - T4", "Coach"]])


@pytest.fixture(scope="module")
def shelf():
    files = {"tutors.md": SCALES, "caps.csv": CAPS, "runs.csv": RUNS, "rail.md": TRAVEL}
    return Shelf(*(read(name, text) for name, text in files.items()))


@pytest.mark.parametrize(
    ("question", "value"),
    [
        ("senior step 2", "$806"),
        ("senior step 2 in 2029-30", "$606"),
        ("senior step 2 for 31-32", "$1006"),
        ("basic step 1 last school year", "$501"),
        ("top of senior in 2031/32", "$1009"),
        ("how much did basic step 1 go up from 2029-30 to 2031-32", "$400"),
        ("difference from basic step 3 to senior step 1", "$100"),
        ("hotel in Ayr in July", "210"),
        ("hotel in Ayr in January", "160"),
        ("2 nights of lodging in Deal", "240"),
        ("lodging plus meals in Deal", "150"),
        ("when does the current period end", "6/14/2031"),
        ("next check date", "6/20/2031"),
        ("check date for R3", "7/4/2031"),
        ("rail class for T3", "Coach"),
    ],
)
def test_the_figure_for_the_time_or_the_range_that_is_meant(shelf, question, value):
    assert shelf.ask(question).values == [value]


@pytest.mark.parametrize("question", ["senior step 2 in 2033-34", "rail class for T6", "3 weeks of lodging in Deal"])
def test_what_lies_outside_gets_no_figure(shelf, question):
    answer = shelf.ask(question)
    assert answer is None or answer.status == "not_found", answer.text


def test_a_header_says_which_column_a_name_is_in(shelf):
    text = shelf.ask("which towns are in Fife shire?").text
    assert ("Ayr" in text, "Kent" in text) == (True, False)


def test_a_period_holds_its_months_of_the_next_year_though_its_row_is_named_by_the_first():
    rows = [["Year", "Date start", "Date end", "Cook", "Baker"]]
    rows += [
        [year, f"{year}-10-01", f"{year + 1}-09-30", pay, pay + 5]
        for year, pay in ((2028, 310), (2029, 330), (2030, 350))
    ]
    assert Shelf(read("wages.md", markdown(rows))).ask("a cook's wages in March 2030").values == ["330"]


def test_a_fiscal_year_may_be_two_short_ones():
    rows = [
        ["Year", "Post", "Pay"],
        ["FY29-30", "Cook", "$310"],
        ["FY30-31", "Cook", "$510"],
        ["FY30-31", "Baker", "$9"],
    ]
    shelf = Shelf(read("pay.md", markdown(rows)))
    assert shelf.ask("cook's pay in 2029-30").values == ["$310"]
    assert shelf.ask("cook's pay in FY30-31").values == ["$510"]
