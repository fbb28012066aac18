"""Plans made from outside, by label, as a model makes them."""

from decimal import Decimal

import pytest

from rag.tables.check import check
from rag.tables.executor import execute
from rag.tables.gaps import NotCovered
from rag.tables.plans import Operation, Plan, Refused, Select, select
from rag.text.values import Number
from tests.support.tables import Shelf, markdown, read

RATES = "# Hourly rates\n" + markdown(
    [
        ["Post", "Effective", "Step 1", "Step 2"],
        ["Warden", "1 May 2029", "$20.00", "$21.00"],
        ["Warden", "1 May 2030", "$22.00", "$23.00"],
        ["Warden", "1 May 2032", "$24.00", "$25.00"],
        ["Deputy Warden", "1 May 2030", "$18.00", "$19.00"],
    ]
)


@pytest.fixture(scope="module")
def run():
    shelf = Shelf(read("rates.md", RATES))

    def run(question, row, column, operation=Operation.LOOKUP, **inputs):
        search = shelf.search(question)
        [sheet] = search.sources
        plan = Plan(operation, tuple(select([sheet], Select(sheet.name, row, column))), **inputs)
        check(plan, search)
        return execute(plan)

    return run


def test_the_named_cell_passes(run):
    assert "$23.00" in run("warden step 2", ["warden", "2030-05-01"], ["Step 2"]).text


@pytest.mark.parametrize(
    ("question", "row", "column"),
    [
        ("warden step 2", ["Warden", "1 May 2030"], ["Step 1"]),
        ("warden step 2", ["Deputy Warden"], ["Step 2"]),
        ("deputy warden step 2", ["Warden", "1 May 2030"], ["Step 2"]),
        ("warden step 2", ["Warden", "1 May 2029"], ["Step 2"]),
        ("warden step 2", ["Warden", "1 May 2032"], ["Step 2"]),
        ("warden step 2 in June 2029", ["Warden", "1 May 2030"], ["Step 2"]),
        ("warden step 2", ["Head Warden"], ["Step 2"]),
        ("deputy warden step 2", ["Deputy Warden", "1 May 2029"], ["Step 2"]),
    ],
)
def test_any_other_cell_is_refused(run, question, row, column):
    with pytest.raises(Refused):
        run(question, row, column)


def test_the_nearest_cell_is_not_an_answer(run):
    with pytest.raises(NotCovered, match="step 3"):
        run("warden step 3", ["Warden", "1 May 2030"], ["Step 2"])


def test_a_quantity_must_come_from_the_question(run):
    asked = ("10 hours as deputy warden step 1", ["Deputy Warden"], ["Step 1"], Operation.PRODUCT)
    assert "$180.00" in run(*asked, quantity=Number(Decimal(10), "hour")).text
    with pytest.raises(Refused):
        run(*asked, quantity=Number(Decimal(12), "hour"))


def test_a_comparison_needs_two_cells(run):
    with pytest.raises(Refused, match="two cells"):
        run("deputy warden step 1", ["Deputy Warden"], ["Step 1"], Operation.DIFFERENCE)
