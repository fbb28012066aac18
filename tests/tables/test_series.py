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
