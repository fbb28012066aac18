"""Pay tables that are printed again for each date, with small differences between them."""

import pytest

from rag.answers import Question
from rag.question.ask import Ask
from rag.tables.answerer import look_up
from tests.support.tables import TODAY, Shelf, markdown, read

STEPS = ["Post", "Step 1", "Step 2", "Step 3", "Step 4"]


def scale(base, header=STEPS):
    rows = [[post, *(f"${base + more + 10 * n}" for n in range(len(header) - 1))] for post, more in POSTS.items()]
    return markdown([header, *rows])


def shelf(text):
    return Shelf(read("agreement.md", f"# Agreement\n\n{text}"))


POSTS = {"Cook": 0, "Baker": 100}
RENAMED = f"""## Wages, effective 1 July 2029\n\n{scale(300)}
## Effective 1 July 2030\n\n{scale(500, [*STEPS, "Step 5"])}
## Effective 1 July 2032\n\n{scale(700, [*STEPS, "Step 5"])}"""
FISCAL = "".join(f"## Wages FY{year}\n\n{scale(base)}\n" for year, base in ((2030, 300), (2031, 500), (2032, 700)))
CLAUSES = "".join(
    f"Effective the first pay period after 1 July {year}, wages shall be as follows:\n\n## Kitchen\n\n{scale(base)}\n"
    for year, base in ((2029, 300), (2030, 500), (2032, 700))
)
REMARKS = markdown(
    [
        ["Post", "Effective 1 July 2029, 2%", "1 July 2030, 3.5%", "1 July 2032"],
        ["Cook", "$310", "$510", "$710"],
        ["Baker", "$410", "$610", "$810"],
    ]
)
DAY_FIRST = "Signed on 25 June 2029.\n\n" + markdown(
    [["Post", "From 1/7/2029", "From 1/7/2030", "From 1/7/2031"], ["Cook", "$310", "$510", "$710"], ["Baker", 4, 5, 6]]
)


@pytest.mark.parametrize("text", [RENAMED, FISCAL, CLAUSES, REMARKS, DAY_FIRST])
def test_the_figure_in_force_is_given_however_the_series_is_dated(text):
    step = " at step 2" * ("Step" in text)
    assert shelf(text).ask(f"what are a cook's wages{step} now?").values == ["$510"]
    assert shelf(text).ask(f"what were a cook's wages{step} in March 2030?").values == ["$310"]


def test_a_date_in_figures_is_read_as_the_document_writes_its_own():
    assert shelf(DAY_FIRST).ask("a cook's wages on 2/6/2031").values == ["$510"]
    assert shelf(DAY_FIRST).ask("a cook's wages on 2/8/2031").values == ["$710"]


def test_a_rise_is_worked_out_between_tables_whose_columns_have_moved():
    later = scale(490, ["Post", "Trainee", *STEPS[1:]])
    text = f"## Wages, effective 1 July 2029\n\n{scale(300)}\n## Wages, effective 1 July 2030\n\n{later}"
    answer = shelf(text).ask("how much did a cook's step 2 wages go up from July 2029 to July 2030?")
    assert "$200" in answer.values


def test_a_year_of_the_agreement_is_not_the_number_of_a_table():
    text = "".join(f"## Table {n + 1}: Year {n} wages\n\n{scale(100 + 200 * n)}\n" for n in (1, 2, 3))
    assert shelf(text).ask("a cook's wages at step 2 in year 3").values == ["$710"]


def test_a_grid_is_found_by_its_labels_where_the_search_gave_only_prose():
    text = "## Cooks\n\nA cook moves up a step each year.\n\n" + "## Other\n\nNothing here.\n\n" * 5
    books = shelf(f"{text}## Wages\n\n{scale(500)}")
    question = "wages of a cook at step 2"
    prose = [each for each in books.passages(question) if "$" not in each.chunk.search_text][:1]
    assert look_up(Ask(Question(text=question, today=TODAY), question), prose).values == ["$510"]


def test_on_signing_is_neither_before_it_nor_a_year_after():
    header = ["Post", "Before signing", "On signing", "12 months after signing"]
    assert shelf(scale(300, header)).ask("a cook's rate on signing").values == ["$310"]


@pytest.mark.parametrize(
    "question",
    [
        "how much more were a cook's step 2 wages in July 2030 than in July 2029?",
        "rise in a cook's step 2 wages from July 2029 to July 2030",
    ],
)
def test_a_rise_is_worked_out_between_two_years_of_one_file_but_not_between_two_employers(question):
    def rise(*names):
        years = zip(names, (2029, 2030), (300, 500), strict=True)
        books = Shelf(*(read(name, f"# Wages, July {year}\n\n{scale(base)}") for name, year, base in years))
        return books.ask(question)

    assert rise("wages-29.md", "wages-30.md").values == ["$200"]
    assert rise("hotel.md", "school.md") is None


def test_a_year_of_two_in_a_files_name_dates_its_tables():
    books = Shelf(
        read("wages-2029-30.md", f"# Wages\n\n{scale(300)}"), read("wages-2030-31.md", f"# Wages\n\n{scale(500)}")
    )
    assert books.ask("a cook's step 2 wages in 2029/30").values == ["$310"]
    assert books.ask("rise in a cook's step 2 wages between 2029/30 and 2030/31").values == ["$200"]


def test_a_rise_over_the_years_never_compares_two_rows():
    rows = {2029: [["Day cook", "$310"]], 2030: [["Night cook", "$520"]]}
    text = "".join(
        f"## Effective 1 July {year}\n\n{markdown([['Post', 'Wage'], *rows[year], ['Baker', '$9']])}\n" for year in rows
    )
    assert shelf(text).ask("rise in a cook's wage from July 2029 to July 2030") is None


def test_tables_headed_by_the_year_of_the_agreement_are_one_series():
    def table(n, base):
        return markdown([[f"Year {n}, effective 1 July {2028 + n}", "Floor"], ["Cook", base], ["Baker", base + 5]])

    answer = shelf(f"{table(1, 300)}\n{table(2, 340)}").ask("rise in a cook's floor from July 2029 to July 2030")
    assert answer.values == ["40"]


def test_a_year_may_be_written_as_two_short_ones():
    rows = [["Year", "Post", "Pay"], ["2029-30", "Cook", "$310"], ["2030-31", "Cook", "$510"]]
    assert shelf(markdown(rows)).ask("a cook's pay in 29/30").values == ["$310"]


RUNS = [
    ["Run", "Run start", "Run end", "Check date"],
    ["R1", "2031-04-20", "2031-05-03", "2031-05-09"],
    ["R2", "2031-05-04", "2031-05-17", "2031-05-23"],
    ["R3", "2031-05-18", "2031-05-31", "2031-06-06"],
]


def test_a_period_that_runs_into_a_month_does_not_start_in_it():
    text = shelf(markdown(RUNS)).ask("which runs start in May 2031?").text
    assert ["R1" in text, "R2" in text, "R3" in text] == [False, True, True]


def test_the_askers_own_day_is_not_given_back():
    rows = [["Week #", "Week start", "Week end", "Cutoff date", "Check date"]]
    rows += [[n, *(f"05/{7 * n + more:02}/2031" for more in (-4, 2, 5, 9))] for n in (1, 2, 3)]
    assert shelf(markdown(rows)).ask("which check date covers the week ending 05/16/2031?").values == ["05/23/2031"]


def test_an_hourly_wage_is_not_given_as_the_salary_beside_a_yearly_one():
    hourly = markdown([["Post", "Hourly salary"], ["Cook", "$20.00"], ["Baker", "$25.00"]])
    yearly = markdown([["Post", "Annual pay"], ["Cook", "$41,600"], ["Baker", "$52,000"]])
    books = shelf(f"## Casual\n\n{hourly}\n## Permanent\n\n{yearly}")
    answer = books.ask("salary of a cook")
    assert answer is None or answer.values == ["$41,600"]
    assert books.ask("hourly salary of a cook").values == ["$20.00"]


def test_each_step_of_a_rise_comes_from_its_own_year():
    years = "".join(f"### {2029 + n}-{30 + n} wages\n\n{scale(300 + 200 * n)}\n" for n in range(3))
    books = shelf(f"## Schedules 2029-2032\n\n{years}")
    assert books.ask("a cook's rise from step 1 in 2029-30 to step 2 in 2030-31").values == ["$210"]
    assert books.ask("a cook's rise from step 1 in 2030-31 to step 3 in 2031-32").values == ["$220"]
