"""Two things that a question sets against each other, and words that only look like a comparison."""

from tests.support.tables import Shelf, markdown, read
from tests.tables.test_neighbours import ask

SCALE = [["Post", "Weekly pay", "Annual pay"], ["Cook", "$400", "$20,800"], ["Baker", "$450", "$23,400"]]


def test_two_rows_are_compared_column_by_column():
    answer = ask(SCALE, "how much more does a baker get than a cook?")
    assert answer.text.splitlines()[1:] == [
        "- Weekly pay: Baker ($450) is $50 more than Cook ($400).",
        "- Annual pay: Baker ($23,400) is $2,600 more than Cook ($20,800).",
    ]
    assert answer.working == ["450 − 400 = 50", "23,400 − 20,800 = 2,600"]
    assert not answer.values


def test_two_columns_are_compared_row_by_row():
    rows = [["Meal", "Leeds", "York"], ["Dinner, first week", "$30", "$36"], ["Dinner, second week", "$20", "$21"]]
    answer = ask([*rows, ["Lunch", "$9", "$11"]], "difference between Leeds and York for dinner")
    assert answer.text.splitlines()[1:] == [
        "- Dinner, first week: York ($36) is $6 more than Leeds ($30).",
        "- Dinner, second week: York ($21) is $1 more than Leeds ($20).",
    ]


def test_two_tables_of_a_series_are_compared_column_by_column():
    grades = (
        f"## Grade K-{n}\n\n{markdown([['From', 'Entry', 'Skilled'], ['1 May 2030', f'${n}10', f'${2 * n}50']])}"
        for n in (3, 4)
    )
    answer = Shelf(read("pay.md", "# Pay\n\n" + "\n".join(grades))).ask("how much more is K-4 than K-3?")
    assert answer.working == ["410 − 310 = 100", "850 − 650 = 200"]


def test_a_column_that_cannot_be_compared_is_named():
    rows = [[*SCALE[0], "Bonus"], [*SCALE[1], "$90"], [*SCALE[2], "pending"]]
    rows += [[post, "$500", "$26,000", "$95"] for post in ("Chef", "Porter", "Butcher", "Grocer")]
    answer = ask(rows, "how much more does a baker get than a cook?")
    assert len(answer.working) == 2
    assert "Could not use" in answer.text and "Baker (pending)" in answer.text


def test_things_that_do_not_pair_off_are_not_compared():
    rows = [["Post", "Site", "Pay"], ["Cook", "Leeds", "$400"], ["Cook", "York", "$420"], ["Baker", "Hull", "$450"]]
    assert ask(rows, "what is the pay gap between a cook and a baker?") is None


def test_a_rise_that_says_when_is_not_asked_for():
    rows = [["Post", "Pay with 2%", "Pay with 4%"], ["Cook", "$408", "$424"], ["Baker", "$459", "$477"]]
    assert ask(rows, "a cook's pay after the 4% rise").values == ["$424"]
    assert ask(rows, "a cook's rise at 4%") is None


def test_an_old_scale_does_not_answer_for_a_later_rise():
    rows = [["Post", "Pay from 1 May 2028"], ["Cook", "$410"], ["Baker", "$520"]]
    assert ask(rows, "a cook's pay after the May 2029 rise") is None


def test_a_comma_does_not_part_the_words_of_one_name():
    rows = [["Post", "Phone"], ["Shift Lead (Cold Store)", "212-555-0170"], ["Shift Lead (Dock)", "212-555-0171"]]
    answer = ask([*rows, ["Shift Lead (Yard)", "212-555-0172"]], "phone for the cold store, the shift lead?")
    assert answer.values == ["212-555-0170"]


def scales(question):
    rows = [["Post", "Notch", "Salary"]]
    for rank, base in (("I", 20_100), ("II", 30_100), ("III", 40_100)):
        rows += [[f"Harbour Clerk {rank}", notch, base + 500 * notch] for notch in (2, 5, 1, 4, 3)]
    return Shelf(read("pay.md", f"# Pay\n\n{markdown(rows)}")).ask(question)


def test_the_ends_of_a_scale_are_its_lowest_and_highest_figures():
    assert scales("gap between the bottom and top of Harbour Clerk II").values == ["2,000"]


def test_a_rank_of_one_is_not_the_asker():
    answer = scales("salary of a Harbour Clerk I going to notch 3")
    assert answer.values == ["21600"]


def test_a_figure_that_goes_up_asks_for_a_difference():
    assert scales("how much does Harbour Clerk III go up at notch 4") is None
    assert scales("how much does Harbour Clerk III go up, notch 2 to notch 4").values == ["1,000"]
