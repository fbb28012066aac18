"""A figure belongs to the word beside it: "Clerk 2" is not "Step 2", and "3rd notch" is not year 3."""

import pytest

from tests.support.tables import Shelf, markdown, read

CLERKS = [["Class", "Weekly pay"], ["Clerk 1.1", "$810"], ["1.2", "$820"], ["Clerk 2.1", "$910"], ["2.2", "$920"]]
TRACKS = [["Step", "K", "M", "P"], *([n, f"${n}1,000", f"${n}2,000", f"${n}3,000"] for n in (1, 2, 3))]
NIGHTS = [["Band", "Day rate", "Night rate"], ["Band 4", "$140", "$170"], ["Band 5", "$150", "$190"]]
PAIRED = [["Post", "Step 1", "Hourly", "Step 2", "Hourly", "Step 3", "Hourly"]]
PAIRED += [["Cook", "41,600", "20.00", "43,680", "21.00", "45,760", "22.00"], ["Baker", *["52,000", "25.00"] * 3]]


def ask(rows, question):
    return Shelf(read("pay.md", f"# Pay\n\n{markdown(rows)}")).ask(question)


@pytest.mark.parametrize(
    ("rows", "question", "values"),
    [
        (CLERKS, "weekly pay of a Clerk 2.2", ["$920"]),
        (CLERKS, "weekly pay of a Clerk 2", ["$910", "$920"]),
        (TRACKS, "pay at step 2 in the M track", ["$22,000"]),
        (TRACKS, "pay at step 2 in all tracks", ["$21,000", "$22,000", "$23,000"]),
        (TRACKS, "list the 3 steps of M pay", ["$12,000", "$22,000", "$32,000"]),
        (NIGHTS, "band 5 night rate", ["$190"]),
        (PAIRED, "hourly pay of a cook at step 2", ["21.00"]),
    ],
)
def test_the_cells_that_are_meant(rows, question, values):
    assert ask(rows, question).values == values


def test_a_name_does_not_lend_its_number_to_another():
    answer = ask([["Post", "Pay"], ["Cook 1", "$400"], ["Cook 2", "$450"], ["Baker 1", "$500"]], "pay of a Baker 2")
    assert answer is None or answer.status == "not_found"


def test_a_yearly_figure_is_not_multiplied_by_hours_because_its_neighbour_is_hourly():
    rows = [["Post", "Hourly", "Retainer"], ["Cook", "$20.00", "$41,600"], ["Baker", "$25.00", "$52,000"]]
    answer = ask(rows, "a cook's retainer for 10 hours")
    assert answer is None or "416,000" not in answer.text


LETTERED = [["Range", *(f"Step {it}" for it in "ABCDE")], ["7", *(f"$7{n}0" for n in range(5))], ["8", *["$990"] * 5]]
INSPECTORS = [
    ["Post", "Floor"],
    *([f"Inspector/Field Aide {it}", f"$5{n},000"] for n, it in enumerate(("I", "II", "III"))),
]
NOTCHES = [["Code", "Class", "Notch", "Pay"], *([f"K{n}0", "Porter", n, f"$3{n},000"] for n in (1, 2, 3))]


@pytest.mark.parametrize(
    ("rows", "question", "values"),
    [
        (LETTERED, "pay in range 7, steps B to D", ["$710", "$720", "$730"]),
        (LETTERED, "pay in range 7, steps A through B", ["$700", "$710"]),
        (INSPECTORS, "floor for an Inspector II", ["$51,000"]),
        (INSPECTORS, "floor for an inspector I?", ["$50,000"]),
        (INSPECTORS, "floor for Inspector I, II and III", ["$50,000", "$51,000", "$52,000"]),
        (NOTCHES, "a porter's pay at notch 2", ["$32,000"]),
        (NOTCHES, "which notch is K30?", ["3"]),
        (NOTCHES, "difference between the top and bottom for a porter", ["$2,000"]),
    ],
)
def test_letters_numerals_and_small_figures_pick_their_own_cells(rows, question, values):
    assert ask(rows, question).values == values


def test_a_letter_that_the_table_lacks_is_not_passed_over():
    assert ask(LETTERED, "pay in range 7 step Q") is None


def test_a_numeral_in_a_list_is_not_the_figure_of_a_title():
    shelf = Shelf(read("pay.md", f"# Pay in year 2\n\n{markdown(INSPECTORS)}"))
    assert shelf.ask("floor for Inspector I, II and III").values == ["$50,000", "$51,000", "$52,000"]


def test_plus_does_not_add_up_a_column():
    rows = [["Rota", "Band 4 allowance", "Band 5 allowance"], ["Early", "$10", "$20"], ["Late", "$30", "$40"]]
    assert ask(rows, "total of band 5 basic plus the allowance") is None
    assert ask(rows, "total of the band 5 allowances").values == ["$60"]
