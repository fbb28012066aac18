"""The ways in which pay tables save ink, and what dates them."""

import pytest

from tests.formats.test_table_roles import only
from tests.support.reading import markdown_table, read, tables

PAY = markdown_table("Post|Pay", "Cook|$410", "Baker|$520")


def names(table):
    return [row.cells[0] for row in table.data_rows()]


@pytest.mark.parametrize(
    ("rows", "expected"),
    [
        (["Clerk 1.1|$810", "1.2|$820", "Cook 1|$700", "2|$710"], ["Clerk 1.1", "Clerk 1.2", "Cook 1", "Cook 2"]),
        (["Clerk 1|$810", "7|$820"], ["Clerk 1", "7"]),
        (["Porter|$810", "(under 18)|$620", "Cook|$900"], ["Porter", "Porter (under 18)", "Cook"]),
    ],
)
def test_a_name_that_is_printed_once_is_given_to_the_rows_that_it_covers(rows, expected):
    assert names(only("Post|Pay", *rows)) == expected


def test_a_name_in_the_middle_of_three_rows_covers_the_row_above_too():
    posts = ["Cook", "Baker", "Porter"]
    rows = [row for post in posts for row in ("|Hourly|$20.10", f"{post}|Weekly|$804", "|Yearly|$41,808")]
    assert names(only("Post|Period|Pay", *rows)) == [post for post in posts for _ in range(3)]


@pytest.mark.parametrize(
    ("rows", "expected"),
    [
        (["Post|Day|Night|Sunday", "(1)|(2)|(3)|(4)", "Cook|$410|$450|$500", "Baker|$520|$560|$610"], "Sunday"),
        (["Post|Now|At the start|12 months|24 months", "Cook|$41|$45|$50|$55", "Baker|$52|$56|$61|$66"], "24 months"),
        (["Post|Step 1|Hourly|Step 2|Hourly|Step 3|Hourly", "Cook|800|20.00|840|21.00|880|22.00"], "Step 3 Hourly"),
    ],
)
def test_the_last_column_s_label(rows, expected):
    assert only(*rows).column_labels()[-1] == [expected]


def test_a_bracket_that_only_pads_an_amount_is_dropped_and_a_negative_keeps_its_own():
    table = only("Post|Pay|Extra", "Cook|41,600.00)|1,200.00)", "Baker|52,000.00|(300.00)")
    assert table.rows[1:] == [["Cook", "41,600.00", "1,200.00"], ["Baker", "52,000.00", "(300.00)"]]


def test_pay_points_that_are_partly_words_name_their_rows():
    points = [*range(1, 9), *(f"Long service {n}" for n in range(1, 7))]
    table = only("Point|Pay", *(f"{point}|${400 + n}" for n, point in enumerate(points)))
    assert (table.kinds[0], table.naming_columns) == ("code", [0])


def test_a_heading_that_is_only_a_date_continues_the_series_before_it():
    text = f"# Deal\n\n## Kitchen wages, effective 1 July 2030\n\n{PAY}\n\n## Effective 1 July 2031\n\n{PAY}"
    assert tables(read(text, "deal.md"))[1].context == ["Kitchen wages"]


@pytest.mark.parametrize(
    ("first", "second"), [("Table 1: Cooks", "Table 2: Porters"), ("Rates from 1 July 2030", "Effective 1 July 2031:")]
)
def test_one_table_s_title_does_not_head_the_next_that_has_its_own(first, second):
    document = read(f"# Deal\n\n## {first}\n\n{PAY}\n\n{second}\n\n{PAY}", "deal.md")
    assert [first in block.path for block in document.blocks if block.table] == [True, False]


@pytest.mark.parametrize(
    ("words", "expected"),
    [("Signed 25 June 2030.", True), ("Signed June 25, 2030.", False), ("Due 25/6/2030.", True), ("Unsigned.", None)],
)
def test_whether_a_document_writes_the_day_first(words, expected):
    assert read(f"# Deal\n\n{words} Rates change on 1/7/2031.", "deal.md").day_first is expected
