import pytest

from rag.errors import PolicybotError
from rag.tables.rows import MOST_ROWS, RowFilter, RowsRequest, look_up_rows
from tests.support.tables import content_of, read

ORDERS = """Order,Team,Placed,Cost
Desks,Yard,14/03/2031,"$1,200"
Lamps,Stores,02/04/2031,$300
Chairs,Yard,20/04/2031,to follow
Shelves,Yard,01/06/2031,$450.50
Total,,,"$1,950.50"
"""


def look(*filters, text=ORDERS, **request):
    filters = [RowFilter(column=column, operator=operator, value=value) for column, operator, value in filters]
    *rows, result = look_up_rows(content_of(read("orders.csv", text)), 0, RowsRequest(filters=filters, **request))
    return [row.row.cells[0] for row in rows], result


@pytest.mark.parametrize(
    ("test", "names"),
    [
        (("team", "=", "yard"), ["Desks", "Chairs", "Shelves"]),
        (("Placed", "=", "April"), ["Lamps", "Chairs"]),
        (("Placed", "<", "2031-04-20"), ["Desks", "Lamps"]),
        (("Placed", ">", "April 2031"), ["Shelves"]),
        (("Cost", "<=", "450.5"), ["Lamps", "Shelves"]),
        (("Order", "contains", "hel"), ["Shelves"]),
    ],
)
def test_rows_are_filtered_by_text_number_and_date(test, names):
    assert look(test)[0] == names


def test_a_sum_leaves_out_the_total_and_names_the_row_that_it_could_not_use():
    names, result = look(compute="sum", column="Cost")
    assert names == ["Desks", "Lamps", "Shelves"]
    assert "is $1,950.50" in result.text
    assert "Could not use: Chairs (to follow)" in result.text
    assert result.working == ("$1,200 + $300 + $450.50 = $1,950.50",)


def test_a_row_that_a_filter_cannot_judge_is_named():
    assert "Chairs (to follow)" in look(("Cost", ">", "400"), compute="count")[1].text


def test_sorting_limits_and_distinct_values():
    assert look(("Team", "=", "Yard"), sort_by="Cost", descending=True, limit=2)[0] == ["Desks", "Shelves"]
    assert look(compute="max", column="Cost")[0] == ["Desks"]
    assert "2 values: Yard; Stores" in look(compute="distinct", column="Team")[1].text


def test_a_long_table_is_totalled_whole_and_shown_in_part():
    text = "Badge,Fee\n" + "".join(f"B-{n},{n}\n" for n in range(1, 501))
    names, result = look(text=text, compute="average", column="Fee")
    assert (len(names), "is 250.5." in result.text, "500 of 500 rows" in result.text) == (MOST_ROWS, True, True)


def test_an_unknown_column_lists_the_real_ones():
    with pytest.raises(PolicybotError, match="Order; Team; Placed; Cost"):
        look(("Delivery cost", ">", "1"))
