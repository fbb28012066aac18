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
